//! An export that only its own file uses.

use coderec_facts::liveness::{Idle, Usage};

use super::prelude::*;
use super::unused;

pub(crate) const RULE: Rule = Rule::finding(
    "needless-export",
    Kind::DeadCode,
    Check::Repository(check),
)
.claiming_absence()
.finds("In TypeScript and JavaScript, something that is exported but used in its own file alone.")
.spares("What a test imports, and all that `unused-export` spares. It is at most DOWNGRADED.");

fn check(context: &Context) -> Vec<Diagnostic> {
    let idle = context.liveness.idle.iter();
    idle.filter(|idle| matches!(idle.usage, Usage::OwnFile))
        .map(|idle| diagnostic(context, idle))
        .collect()
}

fn diagnostic(context: &Context, idle: &Idle) -> Diagnostic {
    let at = context.declared_at(idle.symbol);
    let file = code(&at.file);
    let title = format!(
        "{} is exported, but used in its own file alone",
        unused::describe(context, idle)
    );
    let steelman =
        format!("{file} does use it, so only the export is spare, and a later caller may want it.");
    let evidence = format!(
        "No live file or test imports {} from {file}.",
        shown(&idle.name)
    );
    let judgement = Judgement::downgraded(steelman, NO_IMPACT);
    Diagnostic::new(unused::subject(context, idle), title, at, judgement)
        .evidence([evidence])
        .symbol(&idle.name)
        .group("exports that only their own file uses".to_owned())
}
