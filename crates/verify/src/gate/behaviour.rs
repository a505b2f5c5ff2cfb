//! Gate 6: each behaviour contract is in the source, and a card lacks none that its module
//! requires.

use coderec_source::Anchor;
use coderec_source::prose::code;
use rustc_hash::FxHashMap;

use super::Context;
use super::excerpts::{holds, row};
use super::statements::brief;
use super::tally::{Id, Tallies};
use crate::documents::Page;

struct Claim {
    place: String,
    anchor: Anchor,
    text: String,
    is_tree: bool,
}

impl Claim {
    /// A render tree holds if its elements are opened in its order.
    fn is_in(&self, source: &str) -> bool {
        let mut names = self
            .text
            .lines()
            .map(|line| line.trim().trim_end_matches('>'));
        match self.is_tree {
            true => names
                .try_fold(source, |rest, name| {
                    Some(&rest[rest.find(name)? + name.len()..])
                })
                .is_some(),
            false => holds(
                source,
                &self.text.split_whitespace().collect::<Vec<_>>().join(" "),
            ),
        }
    }
}

fn claims(page: &Page, tallies: &mut Tallies) -> Vec<Claim> {
    let mut claims = Vec::new();
    let mut heading = None;
    for statement in page.section("Behaviour contracts") {
        let place = page.place(statement);
        match (row(statement, "Code"), heading.take()) {
            (Some((text, anchor)), _) => claims.push(Claim {
                place,
                anchor,
                text,
                is_tree: false,
            }),
            (_, Some((anchor, is_tree))) if statement.is_code_block => claims.push(Claim {
                place,
                anchor,
                text: statement.text().trim_end_matches('\n').to_owned(),
                is_tree,
            }),
            _ if statement.is_code_block => {
                tallies[Id::Behaviour].check(false, || format!("{place}: code with no anchor."))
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
    let module = page
        .provenance("Path")
        .filter(|_| page.is_card())
        .and_then(|path| context.modules.get(&path));
    // How many times each contract is required, and not yet claimed.
    let mut open: FxHashMap<(&str, &str), usize> = FxHashMap::default();
    let required = module.map_or(&[][..], |it| &it.behaviours);
    for (file, text) in required.iter() {
        *open.entry((file, text)).or_default() += 1;
    }
    let claims = claims(page, tallies);
    for claim in &claims {
        let Some(file) = context.sources.get(&claim.anchor.file) else {
            tallies[Id::Behaviour].not_checked += 1;
            continue;
        };
        let told = format!(
            "{}: {} at {}",
            claim.place,
            brief(&claim.text),
            code(&claim.anchor)
        );
        let is_at_anchor = file
            .at(&claim.anchor)
            .is_some_and(|lines| claim.is_in(lines));
        let is_there = is_at_anchor || claim.is_in(&file.text);
        tallies[Id::Behaviour].check(is_there, || format!("{told} differs from the source."));
        let left = open
            .get_mut(&(claim.anchor.file.as_str(), claim.text.as_str()))
            .filter(|left| **left > 0);
        // The text may still be there as a part of a longer one, in a comment, or in another
        // handler.
        let is_live = left.map(|left| *left -= 1).is_some()
            || module.is_none()
            || !context.can_compare(&claim.anchor.file);
        if is_there {
            tallies[Id::Behaviour].compare(is_live, || {
                format!("{told} is not a contract of the source.")
            });
        }
        if is_there && is_live && !is_at_anchor {
            context.moved(
                tallies,
                Id::Behaviour,
                &page.name,
                &claim.anchor.file,
                format!("{told} is on another line."),
            );
        }
    }
    for (file, text) in required
        .iter()
        .filter(|(file, text)| open[&(file.as_str(), text.as_str())] > 0)
    {
        let message = format!(
            "{}: the contract {} of {} is missing.",
            page.name,
            brief(text),
            code(file)
        );
        match context.analysis.documents() {
            // What another build would quote is not known, but it would quote something.
            None if !claims.is_empty() => tallies[Id::Behaviour].not_checked += 1,
            _ => context.moved(tallies, Id::Behaviour, &page.name, file, message),
        }
    }
}
