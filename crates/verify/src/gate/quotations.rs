//! Part of gate 3: the words of each quotation are at its anchor.

use coderec_source::prose::{self, code};
use coderec_source::redact;

use super::Context;
use super::excerpts::contains_in_order;
use super::tally::{GateId, Tallies};
use crate::TRIAGE_FILE;
use crate::documents::Page;

/// Whether `source` has the words of `quoted`. A mask stands for anything, since a sentence is
/// redacted once more when its lines are joined.
fn holds(source: &str, quoted: &str) -> bool {
    let source: String = source
        .lines()
        .map(|line| prose::letters(&prose::flatten(prose::uncomment(line))))
        .collect();
    contains_in_order(
        &source,
        prose::letters(quoted).split(&prose::letters(redact::MASK)),
    )
}

pub(super) fn check_page(context: &Context, page: &Page, tallies: &mut Tallies) {
    if page.name == TRIAGE_FILE {
        return;
    }
    for statement in &page.statements {
        for quotation in statement.parts().quotations {
            let place = page.place(statement);
            let Some(anchor) = quotation.anchor else {
                tallies[GateId::Contracts]
                    .check(false, || format!("{place}: a quotation with no anchor."));
                continue;
            };
            let Some(file) = context.sources.get(&anchor.file) else {
                tallies[GateId::Contracts].not_checked += 1;
                continue;
            };
            tallies[GateId::Contracts].against_source += 1;
            // Prose is no contract: if its file was edited, the CID is behind, not wrong.
            if !file
                .at(&anchor)
                .is_some_and(|lines| holds(lines, &quotation.text))
            {
                context.moved(
                    tallies,
                    GateId::Contracts,
                    &page.name,
                    &anchor.file,
                    format!("{place}: the quotation is not at {}.", code(&anchor)),
                );
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::holds;

    #[test]
    fn a_mask_stands_for_anything_and_the_words_around_it_must_hold() {
        let source = "// We keep the password\n// quokka66 here.";
        assert!(holds(source, "We keep the password [REDACTED] here."));
        assert!(!holds(source, "We keep the password [REDACTED] elsewhere."));
    }
}
