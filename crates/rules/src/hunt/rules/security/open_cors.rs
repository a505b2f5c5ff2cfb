use super::debug_mode::is_for_development;
use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "open-cors",
    Finder::Security,
    Low,
    Check::Nodes(&[Kind::Pair, Kind::Var, Kind::Call, Kind::Assign], check),
)
.finds(
    "CORS that allows every origin. It is high where the same options allow credentials and \
         the library then echoes the origin.",
)
.spares("Settings under a condition, and files for development.");

fn check<'g>(code: &Code<'g>, node: Node<'g>) -> Option<Diagnostic> {
    let is_any = |it: Node| among(it.text(), "\"*\" '*' [\"*\"] ['*'] []string{\"*\"}");
    let is_true = |it: Node| it.text().eq_ignore_ascii_case("true");
    let (name, value) = match node.kind() {
        Kind::Call if node.called() == Some("AllowAnyOrigin") => ("AllowAnyOrigin", node),
        Kind::Call => (node.arg(0)?.of(Kind::Str)?.identifier(), node.arg(1)?),
        Kind::Pair => (node.key()?, node.value()?),
        _ => (
            node.get(Role::Target)
                .map(|it| it.value().unwrap_or(it))?
                .identifier(),
            node.value()?,
        ),
    };
    let echoes = match name {
        "CORS_ALLOW_ALL_ORIGINS" | "CORS_ORIGIN_ALLOW_ALL" if is_true(value) => true,
        "allow_origins" if is_any(value) => true,
        "origin"
            if (is_true(value) || is_any(value))
                && code
                    .within(node)
                    .any(|it| it.is_call() && it.callee().to_lowercase().contains("cors")) =>
        {
            is_true(value)
        }
        "AllowAnyOrigin" => false,
        "AllowedOrigins" | "AllowOrigins" | "Access-Control-Allow-Origin" if is_any(value) => false,
        _ => return None,
    };
    need(!is_for_development(code, node))?;
    let has_credentials =
        echoes && pattern!(r"(?i-u)credentials\s*[=:]\s*true").is_match(code.parent(node).text());
    let impact = if has_credentials {
        "Any site can call these routes with a visitor's cookies, and read the replies."
    } else {
        "A page of any site can read these replies. That does harm only if the network is what protects them."
    };
    let diagnostic = code.report(
        node,
        "CORS allows every origin",
        impact,
        "List the origins that need it.",
    );
    Some(if has_credentials {
        diagnostic.at(High)
    } else {
        diagnostic
    })
}
