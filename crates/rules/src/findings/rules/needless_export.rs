use super::unused::{described, subject};
use coderec_facts::liveness::{Idle, Usage};

use super::prelude::*;

pub(crate) const RULE: Rule = Rule::finding(
    "needless-export",
    Kind::DeadCode,
    Check::Repository(check),
)
.claiming_absence()
.finds("In TypeScript and JavaScript, something that is exported but used in its own file alone.")
.spares("What a test imports, and all that `unused-export` spares. It is at most DOWNGRADED.");

fn check(context: &Context) -> Vec<Diagnostic> {
    let diagnostic = |it: &Idle| {
        let at = context.declared_at(it.symbol);
        let steelman = format!(
            "{} does use it, so only the export is spare, and a later caller may want it.",
            code(&at.file)
        );
        let title = format!(
            "{} is exported, but used in its own file alone",
            described(context, it)
        );
        Diagnostic::new(
            subject(context, it),
            title,
            at.clone(),
            Judgement::downgraded(steelman, NO_IMPACT),
        )
        .evidence([format!(
            "No live file or test imports {} from {}.",
            shown(&it.name),
            code(&at.file)
        )])
        .symbol(&it.name)
        .group("exports that only their own file uses".to_owned())
    };
    context
        .liveness
        .idle
        .iter()
        .filter(|it| matches!(it.usage, Usage::OwnFile))
        .map(diagnostic)
        .collect()
}
