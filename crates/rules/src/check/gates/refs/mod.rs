//! What a document names is there.

mod links;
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
    let mut looks = context.each_unless_excused(|document| {
        let mut looks = links::look(context, document);
        looks.extend(paths::look(context, document));
        looks
    });
    looks.extend(symbols::look(context));
    looks
}

/// The message for a line that a file does not have.
fn past_the_end(written: &str, line_count: usize) -> String {
    let length = count(line_count, "line");
    format!("points to {}, past the end of its {length}", code(written))
}

fn does_not_exist(written: &str) -> String {
    format!("points to {}, which does not exist", code(written))
}
