use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "debug-mode",
    Finder::Security,
    Low,
    Check::Nodes(&[Kind::Var, Kind::Pair], check),
)
.languages(&[Python])
.finds(
    "`DEBUG = True` in the settings of Django, or `debug=True` for a server. It is high in a \
         file named for production.",
)
.spares("Settings under a condition or that are set again, and files for development.")
.known_as(&["S201", "B201"]);

pub(super) fn is_for_development<'g>(code: &Code<'g>, node: Node<'g>) -> bool {
    pattern!(r"(?i-u)(^|[/_.-])(dev|develop|development|local|test|testing|debug|ci|e2e)([/_.-]|$)")
        .is_match(&code.unit.path)
        || code
            .above(node)
            .any(|it| it.is(Kind::If) && it.tag() != Tag::Main)
}

fn check<'g>(code: &Code<'g>, node: Node<'g>) -> Option<Diagnostic> {
    need(node.value()?.text() == "True")?;
    need(match node.binding() {
        Some(name) => {
            name.text() == "DEBUG"
                && code.unit.path.contains("settings")
                && code.parent(node).is(Kind::File)
                && !code.is_reassigned(name)
                && !code.text().contains("import *")
                || name.text() == "DEBUG" && path::stem(&code.unit.path).starts_with("prod")
        }
        None => {
            node.key() == Some("debug")
                && among(
                    code.parent(node).callee(),
                    "app.run application.run FastAPI Starlette",
                )
        }
    })?;
    need(!is_for_development(code, node))?;
    let diagnostic = code.report(
        node,
        "Debug mode is on, whatever the environment",
        "If it is deployed so, an error page shows source and settings to any visitor.",
        "Read the flag from the environment, and default to off.",
    );
    Some(if path::stem(&code.unit.path).starts_with("prod") {
        diagnostic.at(High)
    } else {
        diagnostic
    })
}
