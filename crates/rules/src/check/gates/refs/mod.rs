//! What a document names is there.

pub(super) mod links;
mod paths;
mod symbols;

use super::prelude::*;

pub(crate) const RULE: Rule = Rule::gate("refs", 1, look)
    .finds("Links, heading anchors, file paths and code symbols that Markdown names resolve.")
    .spares(
        "Addresses on the web, links that a site generator resolves, examples, what git ignores, \
         changelogs, plans, templates and generated files.",
    );

fn look(context: &Context) -> Vec<Look> {
    let of_document = |document: &Document| {
        let spans = document
            .spans
            .iter()
            .filter(|it| !it.is_label)
            .filter_map(|it| paths::look(context, document, it));
        let looks = links::look(context, document).into_iter().chain(spans);
        looks.map(|look| context.excused(document, look)).collect()
    };
    context
        .each(of_document)
        .into_iter()
        .chain(symbols::look(context))
        .collect()
}
