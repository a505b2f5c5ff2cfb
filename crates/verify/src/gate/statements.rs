//! Compares every statement with what the analysis gives now, so that no count, order or omission
//! goes unchecked.
//!
//! A difference fails the gate that owns its section. If the source has changed, it marks the page
//! stale instead.

use coderec_source::prose::{code, cut};
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::Context;
use super::tally::{Id, Tallies};
use crate::documents::{Page, array};
use crate::markdown::{self, Statement};
use crate::{JSON_FILE, TRIAGE_FILE};

/// The parts of `cid.json`, each with the gate that owns it.
const JSON_PARTS: [(&str, Id); 12] = [
    ("dependencies", Id::Versions),
    ("artifacts", Id::CrossReferences),
    ("findings", Id::CrossReferences),
    ("decisions", Id::CrossReferences),
    ("env", Id::Paths),
    ("routes", Id::Paths),
    ("unknown_env", Id::Paths),
    ("unknown_routes", Id::Paths),
    ("library_routes", Id::Paths),
    ("flags", Id::Paths),
    ("processes", Id::Paths),
    ("stores", Id::Paths),
];

fn owner(page: &Page, statement: &Statement) -> Id {
    match (page.is_card(), &*statement.section) {
        (true, "Exports") => Id::Contracts,
        (true, "Types") => Id::Schemas,
        (true, "CSS tokens") => Id::Css,
        (true, "Behaviour contracts") => Id::Behaviour,
        (true, "Assumptions" | "Quality flags") => Id::Contracts,
        (true, "Provenance") | (false, "Run state") => Id::CrossReferences,
        (false, "Dependencies") => Id::Versions,
        (false, _) if page.name == "README.md" && statement.text().starts_with("Stack") => {
            Id::Versions
        }
        _ => Id::Paths,
    }
}

pub(super) fn brief(text: &str) -> String {
    code(cut(&coderec_source::redact::clean(text.trim()), 100))
}

impl Context<'_> {
    fn differs(
        &self,
        tallies: &mut Tallies,
        id: Id,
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
    let Some(documents) = context
        .analysis
        .documents()
        .filter(|_| page.name != TRIAGE_FILE)
    else {
        return;
    };
    let Some(text) = documents.get(&page.name) else {
        return context.differs(tallies, Id::CrossReferences, &page.name, || {
            format!("{}: the source has no such module.", page.name)
        });
    };
    let parsed = (text.as_str() != page.text).then(|| markdown::parse(text));
    let expected = parsed.as_ref().unwrap_or(&page.statements);
    let mut missing: FxHashMap<_, Vec<usize>> = FxHashMap::default();
    for (at, it) in expected.iter().enumerate().rev() {
        missing
            .entry((&it.section, &it.cells))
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
        misplaced = misplaced.or((found.is_some() && found < last).then_some(statement));
        (last, is_exact) = (found.or(last), is_exact && found.is_some());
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
                tallies[id].rederived += usize::from(matches!(id, Id::Paths | Id::CrossReferences))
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
    if let Some(statement) = misplaced.filter(|_| is_exact && absent.is_empty()) {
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
        let tally = &mut tallies[Id::Paths];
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
        context.differs(tallies, Id::CrossReferences, name, || {
            format!("{name}: the source gives this file, which is missing.")
        });
    }
    let expected: Value = documents
        .get(JSON_FILE)
        .and_then(|text| serde_json::from_str(text).ok())
        .unwrap_or_default();
    for (key, id) in JSON_PARTS {
        let ours = &context.cid.json[key];
        let theirs = &expected[key];
        if ours != theirs {
            let at = array(ours)
                .iter()
                .zip(array(theirs))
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
