//! Gate 6: each behaviour contract is in the source, and a card lacks none that its module
//! requires.

use coderec_source::Anchor;
use coderec_source::prose::code;
use rustc_hash::FxHashMap;

use super::Context;
use super::excerpts::{collapse_whitespace, contains_in_order, holds, row};
use super::statements::brief;
use super::tally::{GateId, Tallies};
use crate::documents::Page;

/// A piece of code that a card quotes as a behaviour contract.
struct BehaviourClaim {
    place: String,
    anchor: Anchor,
    text: String,
    /// Whether the text is an outline of nested elements, and not a quotation.
    is_tree: bool,
}

impl BehaviourClaim {
    /// Whether `source` has the contract. For a render tree, its elements must be opened in the
    /// same order.
    fn is_in(&self, source: &str) -> bool {
        if self.is_tree {
            let names = self
                .text
                .lines()
                .map(|line| line.trim().trim_end_matches('>'));
            contains_in_order(source, names)
        } else {
            holds(source, &collapse_whitespace(&self.text))
        }
    }
}

/// The contracts on a page. Each is a table row, or a code block under a line with its anchor.
fn claims(page: &Page, tallies: &mut Tallies) -> Vec<BehaviourClaim> {
    let mut claims = Vec::new();
    let mut heading = None;
    for statement in page.section("Behaviour contracts") {
        let place = page.place(statement);
        match (row(statement, "Code"), heading.take()) {
            (Some((text, anchor)), _) => claims.push(BehaviourClaim {
                place,
                anchor,
                text,
                is_tree: false,
            }),
            (_, Some((anchor, is_tree))) if statement.is_code_block => {
                claims.push(BehaviourClaim {
                    place,
                    anchor,
                    text: statement.text().trim_end_matches('\n').to_owned(),
                    is_tree,
                })
            }
            _ if statement.is_code_block => {
                tallies[GateId::Behaviour].check(false, || format!("{place}: code with no anchor."))
            }
            _ => {
                heading = statement
                    .anchors()
                    .pop()
                    .map(|anchor| (anchor, statement.text().ends_with("render tree")))
            }
        }
    }
    claims
}

pub(super) fn check_page(context: &Context, page: &Page, tallies: &mut Tallies) {
    let path = if page.is_card() {
        page.provenance("Path")
    } else {
        None
    };
    let module = path.and_then(|path| context.modules.get(&path));
    // How many times each contract is required, and not yet claimed.
    let mut unclaimed: FxHashMap<(&str, &str), usize> = FxHashMap::default();
    let required = module.map_or(&[][..], |module| &module.behaviours);
    for (file, text) in required.iter() {
        *unclaimed.entry((file, text)).or_default() += 1;
    }
    let claims = claims(page, tallies);
    for claim in &claims {
        let Some(file) = context.sources.get(&claim.anchor.file) else {
            tallies[GateId::Behaviour].not_checked += 1;
            continue;
        };
        let subject = format!(
            "{}: {} at {}",
            claim.place,
            brief(&claim.text),
            code(&claim.anchor)
        );
        let is_at_anchor = file
            .at(&claim.anchor)
            .is_some_and(|lines| claim.is_in(lines));
        let is_there = is_at_anchor || claim.is_in(&file.text);
        tallies[GateId::Behaviour]
            .check(is_there, || format!("{subject} differs from the source."));
        let is_required =
            match unclaimed.get_mut(&(claim.anchor.file.as_str(), claim.text.as_str())) {
                Some(count) if *count > 0 => {
                    *count -= 1;
                    true
                }
                _ => false,
            };
        // The text may still be there as a part of a longer one, in a comment, or in another
        // handler.
        let is_live = is_required || module.is_none() || !context.can_compare(&claim.anchor.file);
        if is_there {
            tallies[GateId::Behaviour].compare(is_live, || {
                format!("{subject} is not a contract of the source.")
            });
        }
        if is_there && is_live && !is_at_anchor {
            context.moved(
                tallies,
                GateId::Behaviour,
                &page.name,
                &claim.anchor.file,
                format!("{subject} is on another line."),
            );
        }
    }
    for (file, text) in required
        .iter()
        .filter(|(file, text)| unclaimed[&(file.as_str(), text.as_str())] > 0)
    {
        let message = format!(
            "{}: the contract {} of {} is missing.",
            page.name,
            brief(text),
            code(file)
        );
        match context.analysis.documents() {
            // What another build would quote is not known, but it would quote something.
            None if !claims.is_empty() => tallies[GateId::Behaviour].not_checked += 1,
            _ => context.moved(tallies, GateId::Behaviour, &page.name, file, message),
        }
    }
}
