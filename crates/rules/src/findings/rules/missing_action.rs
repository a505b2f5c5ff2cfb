use std::collections::{BTreeMap, BTreeSet};

use coderec_facts::Route;

use super::prelude::*;
use coderec_facts::liveness::Lineage;

pub(crate) const RULE: Rule = Rule::finding(
    "missing-action",
    Kind::Contradiction,
    Check::Repository(check),
)
.project_wide()
.claiming_absence()
.also_a_bug(
    Finder::Semantic,
    Severity::Medium,
    "Add the action, or remove the route.",
)
.finds("A route whose controller, or whose action in that controller, does not exist.")
.spares(
    "Actions that a view or a base class from outside may provide. Spare routes of a resource \
         that has other actions are at most DOWNGRADED.",
);

fn check(context: &Context) -> Vec<Diagnostic> {
    let mut lines: BTreeMap<(&str, u32), Vec<&Route>> = BTreeMap::new();
    for it in context.wiring.routes.known.iter() {
        lines
            .entry((&it.declared.file, it.declared.line))
            .or_default()
            .push(it);
    }
    let diagnostic = |routes: Vec<&Route>| {
        let missing: Vec<&Route> = routes
            .iter()
            .copied()
            .filter(|it| it.handler_missing)
            .collect();
        let first = missing.first()?;
        // A gem or a package may bring the controller.
        let owner = first
            .handler_name
            .split(['.', '#', ':', '/'])
            .next()
            .unwrap_or_default()
            .trim_end_matches("Controller");
        let is_brought = first.symbol.is_none()
            && context.graph.packages.dependencies.iter().any(|it| {
                it.name
                    .replace(['-', '_'], "")
                    .eq_ignore_ascii_case(&owner.replace('_', ""))
                    || owner.eq_ignore_ascii_case("rails")
            });
        let request = shown(&format!("{} {}", first.method, first.path));
        let at = &first.declared;
        let names: BTreeSet<&str> = missing.iter().map(|it| it.handler_name.as_str()).collect();
        let impact = format!(
            "{request} is routed, and then fails for want of {}.",
            shown(&first.handler_name)
        );
        let searched = match first.symbol {
            Some(_) => format!(
                "{} and its ancestors have no such method, and no view has the action's name.",
                code(&first.handler)
            ),
            None => format!("No file declares the controller that {} names.", code(at)),
        };
        let (title, judgement) = match missing.len() == routes.len() {
            true => (
                format!("The route {request} has no handler"),
                Judgement::confirmed(
                    Severity::Medium,
                    format!("It could be inherited or implied. {searched}"),
                    impact,
                ),
            ),
            false => (
                format!(
                    "{} routes to actions that do not exist: {}",
                    code(&at.file),
                    listed(&names)
                ),
                Judgement::downgraded(
                    format!(
                        "{} declares a whole resource, of which the rest exists, so nothing may link to these. {searched}",
                        code(at)
                    ),
                    impact,
                ),
            ),
        };
        let diagnostic = Diagnostic::new(&first.handler_name, title, at.clone(), judgement)
            .evidence([format!("{} routes to {}.", code(at), listed(&names))]);
        let may_inherit = first.symbol.is_some_and(|it| {
            it.get(context.project()).kind.is_type()
                && Lineage::of(context, it).outside.iter().any(|base| {
                    base.ends_with("Controller")
                        && base.contains('.')
                        && !base.contains("Illuminate")
                })
        });
        (!is_brought && !may_inherit).then(|| {
            diagnostic.related([first.handler.clone()]).group(format!(
                "declarations in {} with routes that have no handler",
                code(&at.file)
            ))
        })
    };
    lines.into_values().filter_map(diagnostic).collect()
}
