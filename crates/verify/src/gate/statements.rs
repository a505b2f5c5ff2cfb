//! Compares every statement with what the analysis gives now, so that no count, order or omission
//! goes unchecked.
//!
//! A difference fails the gate that owns its section. If the source has changed, it marks the page
//! stale instead.

use coderec_source::prose::{code, cut};
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::Context;
use super::tally::{GateId, Tallies};
use crate::documents::{Page, array};
use crate::markdown::{self, Statement};
use crate::{JSON_FILE, TRIAGE_FILE};

/// The parts of `cid.json`, each with the gate that owns it.
const JSON_PARTS: [(&str, GateId); 16] = [
    ("dependencies", GateId::Versions),
    ("artifacts", GateId::CrossReferences),
    ("findings", GateId::CrossReferences),
    ("decisions", GateId::CrossReferences),
    ("env", GateId::Paths),
    ("endpoints", GateId::Paths),
    ("default_access", GateId::Paths),
    ("allow_lists", GateId::Paths),
    ("routes", GateId::Paths),
    ("unknown_env", GateId::Paths),
    ("unknown_routes", GateId::Paths),
    ("library_routes", GateId::Paths),
    ("flags", GateId::Paths),
    ("processes", GateId::Paths),
    ("stores", GateId::Paths),
    ("coverage", GateId::Coverage),
];

/// The gate that fails if this statement is wrong.
fn owner(page: &Page, statement: &Statement) -> GateId {
    match (page.is_card(), &*statement.section) {
        (true, "Exports") => GateId::Contracts,
        (true, "Types") => GateId::Schemas,
        (true, "CSS tokens") => GateId::Css,
        (true, "Behaviour contracts") => GateId::Behaviour,
        (true, "Assumptions" | "Quality flags") => GateId::Contracts,
        (true, "Provenance") | (false, "Run state") => GateId::CrossReferences,
        (false, "Dependencies") => GateId::Versions,
        (false, _) if page.name == "README.md" && statement.text().starts_with("Stack") => {
            GateId::Versions
        }
        _ => GateId::Paths,
    }
}

/// A statement is cut to this length in a message, which needs only enough to recognise it.
const MAX_BRIEF_BYTES: usize = 100;

/// The start of `text` as a code span, for a message.
pub(super) fn brief(text: &str) -> String {
    code(cut(
        &coderec_source::redact::clean(text.trim()),
        MAX_BRIEF_BYTES,
    ))
}

impl Context<'_> {
    /// Records that a document differs from what the source gives. That is a failure only if the
    /// source has not changed.
    fn differs(
        &self,
        tallies: &mut Tallies,
        id: GateId,
        document: &str,
        message: impl FnOnce() -> String,
    ) {
        if self.changed.is_empty() {
            tallies[id].compare(false, message);
        } else {
            tallies[id].not_checked += 1;
            tallies.stale(document);
        }
    }
}

pub(super) fn check_page(context: &Context, page: &Page, tallies: &mut Tallies) {
    if page.name == TRIAGE_FILE {
        return;
    }
    let Some(documents) = context.analysis.documents() else {
        return;
    };
    let Some(text) = documents.get(&page.name) else {
        return context.differs(tallies, GateId::CrossReferences, &page.name, || {
            format!("{}: the source has no such module.", page.name)
        });
    };
    // Most pages are as they would be written now, and need not be parsed twice.
    let parsed = (text.as_str() != page.text).then(|| markdown::parse(text));
    let expected = parsed.as_ref().unwrap_or(&page.statements);
    // The positions of the expected statements that are not yet matched. Each list is reversed, so
    // that `pop` gives the earliest.
    let mut missing: FxHashMap<_, Vec<usize>> = FxHashMap::default();
    for (at, statement) in expected.iter().enumerate().rev() {
        missing
            .entry((&statement.section, &statement.cells))
            .or_default()
            .push(at);
    }
    let mut last = None;
    let mut is_exact = true;
    let mut misplaced = None;
    for statement in &page.statements {
        let id = owner(page, statement);
        let found = missing
            .get_mut(&(&statement.section, &statement.cells))
            .and_then(Vec::pop);
        match found {
            Some(_) if found < last => {
                misplaced.get_or_insert(statement);
            }
            Some(_) => last = found,
            None => is_exact = false,
        }
        match found {
            None => context.differs(tallies, id, &page.name, || {
                format!(
                    "{}: the source does not give {}.",
                    page.place(statement),
                    brief(&statement.text())
                )
            }),
            // Versions and contracts are counted where they are checked.
            Some(_) => {
                tallies[id].rederived +=
                    usize::from(matches!(id, GateId::Paths | GateId::CrossReferences))
            }
        }
    }
    let mut absent: Vec<usize> = missing.into_values().flatten().collect();
    absent.sort_unstable();
    for statement in absent.iter().map(|at| &expected[*at]) {
        context.differs(tallies, owner(page, statement), &page.name, || {
            format!(
                "{}: the source gives {}, which is missing.",
                page.name,
                brief(&statement.text())
            )
        });
    }
    // A statement under another heading says something else.
    if is_exact
        && absent.is_empty()
        && let Some(statement) = misplaced
    {
        context.differs(tallies, owner(page, statement), &page.name, || {
            format!(
                "{}: {} is out of its place.",
                page.place(statement),
                brief(&statement.text())
            )
        });
    }
}

pub(super) fn check(context: &Context, tallies: &mut Tallies) {
    let Some(documents) = context.analysis.documents() else {
        let tally = &mut tallies[GateId::Paths];
        tally.not_checked += context
            .cid
            .pages
            .values()
            .map(|page| page.statements.len())
            .sum::<usize>();
        return tally
            .note("Another build of coderec wrote this CID, so its counts and wording were not derived again.");
    };
    for name in documents
        .keys()
        .filter(|name| name.ends_with(".md") && !context.cid.pages.contains_key(*name))
    {
        context.differs(tallies, GateId::CrossReferences, name, || {
            format!("{name}: the source gives this file, which is missing.")
        });
    }
    let expected: Value = documents
        .get(JSON_FILE)
        .and_then(|text| serde_json::from_str(text).ok())
        .unwrap_or_default();
    for (key, id) in JSON_PARTS {
        let written = &context.cid.json[key];
        let derived = &expected[key];
        if written != derived {
            let at = array(written)
                .iter()
                .zip(array(derived))
                .take_while(|(a, b)| a == b)
                .count();
            context.differs(tallies, id, JSON_FILE, || {
                format!(
                    "{JSON_FILE}: {} differs from what the source gives, from entry {}.",
                    code(key),
                    at + 1
                )
            });
        }
    }
}
