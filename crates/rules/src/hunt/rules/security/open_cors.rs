//! Options of CORS that let a page of any site read the replies.

use super::is_for_development;
use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "open-cors",
    Finder::Security,
    Low,
    Check::Nodes(&[Kind::Pair, Kind::Var, Kind::Call, Kind::Assign], check),
)
.needing_attacker()
.finds(
    "CORS that allows every origin. It is high where the same options allow credentials and \
         the library then echoes the origin.",
)
.spares("Settings under a condition, and files for development.");

/// How a server tells the browser that every origin is allowed.
#[derive(PartialEq)]
enum Allowance {
    /// With `*`, for which a browser sends no cookies.
    Wildcard,
    /// By sending the request's origin back, which works with cookies too.
    Echo,
}

fn check<'g>(code: &Code<'g>, node: Node<'g>) -> Option<Diagnostic> {
    let allowance = allowance(code, node)?;
    if is_for_development(code, node) {
        return None;
    }
    let allows_credentials = |other: Node| {
        option(other)
            .is_some_and(|(name, value)| value.is_true() && ends_with_word(name, &["credentials"]))
    };
    let (severity, impact) = if allowance == Allowance::Echo
        && code.parent(node).walk().any(allows_credentials)
    {
        (
            High,
            "Any site can call these routes with a visitor's cookies, and read the replies.",
        )
    } else {
        (
            Low,
            "A page of any site can read these replies. That does harm only if the network is what protects them.",
        )
    };
    let diagnostic = code.report(
        node,
        "CORS allows every origin",
        impact,
        "List the origins that need it.",
    );
    Some(diagnostic.at(severity))
}

fn allowance<'g>(code: &Code<'g>, node: Node<'g>) -> Option<Allowance> {
    if node.is(Kind::Call) && code.is_spelled_as(KnownKind::CorsAllowAll, node) {
        return Some(Allowance::Wildcard);
    }
    let (name, value) = option(node)?;
    // The word is too common to mean anything outside a call such as `cors({ origin })`.
    let is_origin_option = || {
        name == "origin"
            && code
                .ancestors_in_function(node)
                .any(|outer| outer.is_call() && has_word(outer.callee(), &["cors"]))
    };
    if value.is_true() {
        let allows_all = code.is_known_name(KnownKind::CorsAllowAll, name) || is_origin_option();
        return allows_all.then_some(Allowance::Echo);
    }
    if !is_wildcard(value) {
        return None;
    }
    if code.is_known_name(KnownKind::CorsEchoedOrigins, name) {
        return Some(Allowance::Echo);
    }
    (code.is_known_name(KnownKind::CorsOrigins, name) || is_origin_option())
        .then_some(Allowance::Wildcard)
}

/// The name and the value of an entry, of an assignment, or of a call that sets a header.
fn option(node: Node<'_>) -> Option<(&str, Node<'_>)> {
    match node.kind() {
        Kind::Call => Some((node.arg(0)?.of(Kind::Str)?.identifier(), node.arg(1)?)),
        Kind::Pair => Some((node.key()?, node.value()?)),
        Kind::Var | Kind::Assign => {
            let target = node.get(Role::Target)?;
            // The name in `headers["name"] = …` is the value of the index.
            Some((target.value().unwrap_or(target).identifier(), node.value()?))
        }
        _ => None,
    }
}

/// Whether `value` is `"*"`, alone or as the only item of a list.
fn is_wildcard(value: Node) -> bool {
    if !matches!(value.kind(), Kind::List | Kind::Record) {
        return value.is(Kind::Str) && value.identifier() == "*";
    }
    let mut items = value.children().filter(|item| item.role() != Role::Type);
    items.next().is_some_and(is_wildcard) && items.next().is_none()
}
