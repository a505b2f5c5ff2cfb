//! A Python import that was moved into a function to break a cycle.

use coderec_semantic::{Edge, EdgeKind};
use coderec_syntax::{Family, Timing};

use super::prelude::*;

pub(crate) const RULE: Rule = Rule::finding(
    "deferred-import",
    Kind::Coupling,
    Check::Repository(check),
)
.finds(
    "A Python import that stands inside a function because the module that it names imports \
     this one as it loads.",
)
.spares(
    "Deferred imports that close no cycle, and imports for the type checker. It is at most \
     DOWNGRADED, since the code works as it is.",
);

fn check(context: &Context) -> Vec<Diagnostic> {
    let deferred = context.graph.imports.edges.iter().filter(|edge| {
        let file = context.file(edge.from);
        edge.timing == Timing::Deferred
            && edge.kind == EdgeKind::Import
            && file.family() == Some(Family::Python)
            && file.is_core()
    });
    let mut diagnostics = Vec::new();
    for ((from, to), edges) in group_by(deferred, |edge| (edge.from, edge.to)) {
        if let Some(back) = import_at_load(context, to, from)
            && import_at_load(context, from, to).is_none()
            && context.modules.of(from) != context.modules.of(to)
        {
            diagnostics.push(diagnostic(context, &edges, back));
        }
    }
    diagnostics
}

fn import_at_load<'g>(context: &Context<'g>, from: FileId, to: FileId) -> Option<&'g Edge> {
    let mut edges = context.graph.imports.from(from).iter();
    edges.find(|edge| edge.to == to && edge.timing == Timing::Load)
}

/// `back` is the import that closes the cycle with the `deferred` ones.
fn diagnostic(context: &Context, deferred: &[&Edge], back: &Edge) -> Diagnostic {
    let subject = format!("{} {}", context.path(back.to), context.path(back.from));
    let here = code(context.path(back.to));
    let there = code(context.path(back.from));
    let sites: Vec<Anchor> = deferred.iter().map(|edge| context.anchor(edge)).collect();
    let title = format!("An import inside a function hides a cycle between {here} and {there}");
    let steelman = format!(
        "It works, because {} runs only once both files are loaded. But the top of {here} does \
         not show that it needs {there}.",
        code(&sites[0])
    );
    let impact = format!("Moving the import to the top of {here} makes the two fail as they load.");
    let evidence = format!(
        "{} imports {here} as it loads, and the way back is deferred at {}.",
        code(context.anchor(back)),
        listed(&sites)
    );
    let judgement = Judgement::downgraded(steelman, impact);
    Diagnostic::new(subject, title, sites[0].clone(), judgement)
        .evidence([evidence])
        .see(context.anchor(back))
        .related(sites)
        .group("import cycles that an import inside a function hides".to_owned())
}
