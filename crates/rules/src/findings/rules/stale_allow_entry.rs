//! An entry of an allow-list that names no endpoint.

use coderec_facts::AllowList;

use super::prelude::*;

pub(crate) const RULE: Rule = Rule::finding(
    "stale-allow-entry",
    Kind::Contradiction,
    Check::Repository(check),
)
.project_wide()
.claiming_absence()
.finds("An entry of a guard's list of public endpoints, where no endpoint has that path or name.")
.spares(
    "Prefixes, patterns and the paths of files. It is SPECULATIVE where some endpoints were not \
     explained.",
);

fn check(context: &Context) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    for list in &context.endpoints().allow_lists {
        for (entry, anchor) in &list.stale {
            let diagnostic = diagnostic(list, entry, anchor);
            diagnostics.push(if context.coverage().gaps.is_empty() {
                diagnostic
            } else {
                diagnostic.speculative()
            });
        }
    }
    diagnostics
}

fn diagnostic(list: &AllowList, entry: &str, anchor: &Anchor) -> Diagnostic {
    let name = shown(entry);
    let title = format!("The list of public endpoints names {name}, which is no endpoint");
    let steelman = "A library or a proxy may serve it. But no endpoint that the guard stands \
                    before has this name.";
    let impact = format!(
        "An endpoint that is later called {name} will be public, though nobody decided so. If one \
         was renamed, it is closed to strangers now."
    );
    let judgement = Judgement::downgraded(steelman.to_owned(), impact);
    let evidence = format!("The list at {} has {name}.", code(&list.anchor));
    Diagnostic::new(entry, title, anchor.clone(), judgement).evidence([evidence])
}
