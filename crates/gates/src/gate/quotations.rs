//! Part of gate 3: the words of each quotation are at its anchor.

use coderec_source::prose::{self, code};
use coderec_source::redact;

use super::Context;
use super::tally::{Id, Tallies};
use crate::TRIAGE_FILE;
use crate::documents::Page;

fn holds(source: &str, quoted: &str) -> bool {
    let (quoted, lines) = (prose::letters(quoted), source.lines().map(|line| prose::flatten(prose::uncomment(line))));
    let joined = lines.collect::<Vec<_>>().join(" ");
    // Joining the lines of a comment may bring a name and its secret together.
    prose::letters(&joined).contains(&quoted) || prose::letters(&redact::clean(&joined)).contains(&quoted)
}

pub(super) fn check_page(context: &Context, page: &Page, tallies: &mut Tallies) {
    for statement in page.statements.iter().filter(|_| page.name != TRIAGE_FILE) {
        for quotation in statement.parts().1 {
            let place = page.place(statement);
            let Some(anchor) = quotation.anchor else {
                tallies[Id::Contracts].check(false, || format!("{place}: a quotation with no anchor."));
                continue;
            };
            let Some(file) = context.sources.get(&anchor.file) else {
                tallies[Id::Contracts].not_checked += 1;
                continue;
            };
            tallies[Id::Contracts].against_source += 1;
            // Prose is no contract: if its file was edited, the CID is behind, not wrong.
            if !file.at(&anchor).is_some_and(|lines| holds(lines, &quotation.text)) {
                context.moved(
                    tallies,
                    Id::Contracts,
                    &page.name,
                    &anchor.file,
                    format!("{place}: the quotation is not at {}.", code(&anchor)),
                );
            }
        }
    }
}
