//! A route whose controller or action does not exist.

use std::collections::BTreeSet;

use coderec_facts::{Lineage, Route};

use super::prelude::*;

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
    let routes = &context.wiring.routes.known;
    // One line may declare all the routes of a resource.
    let by_line = group_by(routes, |route| (&route.declared.file, route.declared.line));
    let mut diagnostics = Vec::new();
    for declared in by_line.values() {
        let mut missing = declared.clone();
        missing.retain(|route| route.handler_missing);
        if let Some(first) = missing.first()
            && !may_come_from_package(context, first)
            && !may_be_inherited(context, first)
        {
            let is_partial = missing.len() < declared.len();
            diagnostics.push(diagnostic(&missing, is_partial));
        }
    }
    diagnostics
}

/// Whether the controller is not in the repository, and is named after a dependency or after Rails.
fn may_come_from_package(context: &Context, route: &Route) -> bool {
    let mut names = route.handler_name.split(['.', '#', ':', '/']);
    let namespace = names.next().unwrap_or_default();
    let owner = namespace.trim_end_matches("Controller").replace('_', "");
    let mut dependencies = context.graph.packages.dependencies.iter();
    route.symbol.is_none()
        && dependencies.any(|dependency| {
            let package = dependency.name.replace(['-', '_'], "");
            owner.eq_ignore_ascii_case(&package) || owner.eq_ignore_ascii_case("rails")
        })
}

/// Whether the controller extends one from a library. Laravel's own has no actions.
fn may_be_inherited(context: &Context, route: &Route) -> bool {
    let Some(controller) = route.symbol else {
        return false;
    };
    let has_actions = |base: &String| {
        base.ends_with("Controller") && base.contains('.') && !base.contains("Illuminate")
    };
    controller.get(context.project()).kind.is_type()
        && Lineage::of(context, controller)
            .outside
            .iter()
            .any(has_actions)
}

/// `is_partial` says that the line which declares the `missing` routes declares working ones too.
fn diagnostic(missing: &[&Route], is_partial: bool) -> Diagnostic {
    let first = missing[0];
    let at = code(&first.declared);
    let file = code(&first.declared.file);
    let request = shown(&format!("{} {}", first.method, first.path));
    let names: BTreeSet<&String> = missing.iter().map(|route| &route.handler_name).collect();
    let names = listed(names);
    let impact = format!(
        "{request} is routed, and then fails for want of {}.",
        shown(&first.handler_name)
    );
    let searched = match first.symbol {
        Some(_) => format!(
            "{} and its ancestors have no such method, and no view has the action's name.",
            code(&first.handler)
        ),
        None => format!("No file declares the controller that {at} names."),
    };
    let title = if is_partial {
        format!("{file} routes to actions that do not exist: {names}")
    } else {
        format!("The route {request} has no handler")
    };
    let judgement = if is_partial {
        let steelman = format!(
            "{at} declares a whole resource, of which the rest exists, so nothing may link to \
             these. {searched}"
        );
        Judgement::downgraded(steelman, impact)
    } else {
        let steelman = format!("It could be inherited or implied. {searched}");
        Judgement::confirmed(Severity::Medium, steelman, impact)
    };
    let group = format!("declarations in {file} with routes that have no handler");
    Diagnostic::new(
        &first.handler_name,
        title,
        first.declared.clone(),
        judgement,
    )
    .evidence([format!("{at} routes to {names}.")])
    .see(first.handler.clone())
    .group(group)
}
