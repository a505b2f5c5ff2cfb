use std::collections::BTreeMap;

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
    let project = context.project();
    let imports = &context.graph.imports;
    let mut pairs: BTreeMap<(FileId, FileId), Vec<&Edge>> = BTreeMap::new();
    let is_deferred = |it: &&Edge| {
        it.timing == Timing::Deferred
            && it.kind == EdgeKind::Import
            && project[it.from].family() == Some(Family::Python)
            && is_core(&project[it.from])
    };
    for it in imports.edges.iter().filter(is_deferred) {
        pairs.entry((it.from, it.to)).or_default().push(it);
    }
    let loads = |from: FileId, to: FileId| {
        imports
            .from(from)
            .iter()
            .find(|it| it.to == to && it.timing == Timing::Load)
    };
    let diagnostic = |((from, to), edges): ((FileId, FileId), Vec<&Edge>)| {
        let back = context.anchor(loads(to, from).filter(|_| {
            loads(from, to).is_none() && context.modules.of(from) != context.modules.of(to)
        })?);
        let sites: Vec<Anchor> = edges.iter().map(|it| context.anchor(it)).collect();
        let here = code(context.path(from));
        let there = code(context.path(to));
        let steelman = format!(
            "It works, because {} runs only once both files are loaded. But the top of {here} does not show that it needs {there}.",
            code(&sites[0])
        );
        let impact =
            format!("Moving the import to the top of {here} makes the two fail as they load.");
        let diagnostic = Diagnostic::new(
            format!("{} {}", context.path(from), context.path(to)),
            format!("An import inside a function hides a cycle between {here} and {there}"),
            sites[0].clone(),
            Judgement::downgraded(steelman, impact),
        );
        let diagnostic = diagnostic.evidence([format!(
            "{} imports {here} as it loads, and the way back is deferred at {}.",
            code(&back),
            listed(&sites)
        )]);
        Some(
            diagnostic
                .related([back])
                .related(sites)
                .group("import cycles that an import inside a function hides".to_owned()),
        )
    };
    pairs.into_iter().filter_map(diagnostic).collect()
}
