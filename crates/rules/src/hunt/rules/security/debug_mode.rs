//! A web application whose debug mode is always on.

use super::is_for_development;
use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "debug-mode",
    Finder::Security,
    Low,
    Check::Nodes(&[Kind::Var, Kind::Pair], check),
)
.languages(&[Python])
.needing_attacker()
.finds(
    "`DEBUG = True` in the settings of Django, or `debug=True` for a server. It is high in a \
         file named for production.",
)
.spares("Settings under a condition or that are set again, and files for development.")
.known_as(&["S201", "B201"]);

fn check<'g>(code: &Code<'g>, setting: Node<'g>) -> Option<Diagnostic> {
    if !setting.value()?.is_true() {
        return None;
    }
    let is_for_production = path::stem(&code.unit.path).starts_with("prod");
    let is_debug_flag = match setting.binding() {
        Some(name) => name.text() == "DEBUG" && (is_for_production || is_final_setting(code, name)),
        None => {
            setting.key() == Some("debug")
                && code.is_spelled_as(KnownKind::DebugServer, code.parent(setting))
        }
    };
    if !is_debug_flag || is_for_development(code, setting) {
        return None;
    }
    let diagnostic = code.report(
        setting,
        "Debug mode is on, whatever the environment",
        "If it is deployed so, an error page shows source and settings to any visitor.",
        "Read the flag from the environment, and default to off.",
    );
    Some(diagnostic.at(if is_for_production { High } else { Low }))
}

/// Whether `name` is set at the top of a file of settings, and nothing there can override it.
fn is_final_setting(code: &Code, name: Node) -> bool {
    let is_top_level = code.parent(code.parent(name)).is(Kind::File);
    code.unit.path.contains("settings")
        && is_top_level
        && !code.is_reassigned(name)
        && !code.has_star_import()
}
