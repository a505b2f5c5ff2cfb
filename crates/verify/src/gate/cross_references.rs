//! Gate 7: modules, cards, findings and decisions have the same ids and paths in every file, both
//! ways.

use std::collections::BTreeSet;

use coderec_source::prose::code;
use coderec_source::{hash, path};
use serde_json::Value;

use super::Context;
use super::tally::{GateId, Tallies, Tally};
use crate::documents::{COHERENCE_FILE, MAP_FILE, PAGES, Page, REGISTER_FILE, array};
use crate::markdown::Statement;
use crate::{DIGESTS_FILE, JSON_FILE, TRIAGE_FILE};

type IdSet = BTreeSet<String>;

/// The ids of findings and decisions that the statements mention.
fn ids<'s>(statements: impl IntoIterator<Item = &'s Statement>) -> IdSet {
    statements
        .into_iter()
        .flat_map(Statement::codes)
        .filter(|span| hash::id_prefix(span).is_some())
        .map(str::to_owned)
        .collect()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Fails each entry that only one of two sets has. Each set comes with the name of its file.
fn agree(tally: &mut Tally, (first, ours): (&str, &IdSet), (second, theirs): (&str, &IdSet)) {
    for entry in ours.union(theirs) {
        let (has, lacks) = if ours.contains(entry) {
            (first, second)
        } else {
            (second, first)
        };
        tally.check(ours.contains(entry) && theirs.contains(entry), || {
            format!("{} is in {has}, but not in {lacks}.", code(entry))
        });
    }
}

pub(super) fn check_page(context: &Context, page: &Page, tallies: &mut Tallies) {
    if page.name == TRIAGE_FILE {
        return;
    }
    for statement in &page.statements {
        for link in statement.links() {
            let target = path::join(
                path::parent(&page.name),
                link.split('#').next().unwrap_or_default(),
            );
            let exists = target.is_some_and(|target| {
                context.cid.pages.contains_key(&target) || context.cid.has(&target)
            });
            tallies[GateId::CrossReferences].check(exists, || {
                format!(
                    "{}: the link {} leads to no file of the CID.",
                    page.place(statement),
                    code(link)
                )
            });
        }
    }
}

pub(super) fn check(context: &Context, tallies: &mut Tallies) {
    let cid = context.cid;
    let tally = &mut tallies[GateId::CrossReferences];
    for name in PAGES.iter() {
        tally.check(cid.pages.contains_key(*name), || {
            format!("{name} is missing.")
        });
    }
    for card in cid.stale.iter() {
        tally.check(cid.has(card), || {
            format!("{card} is listed as stale, and is missing.")
        });
    }
    tally.check(cid.digests.is_some(), || {
        format!("{DIGESTS_FILE} is missing.")
    });

    let listed = |key: &str, keep: fn(&Value) -> bool| {
        array(&cid.json[key])
            .iter()
            .filter(|entry| keep(entry))
            .map(|entry| text(&entry["id"]).to_owned())
            .collect::<IdSet>()
    };
    let findings = listed("findings", |_| true);
    let decisions = listed("decisions", |_| true);
    let open = listed("findings", |finding| finding["verdict"] != "DROPPED");
    let triaged = cid
        .statements(TRIAGE_FILE)
        .iter()
        .filter(|row| &*row.section == "Findings")
        .filter_map(|row| row.cell("ID"))
        .collect();
    // The register also mentions the findings that a decision is about.
    let registered = ids(cid.statements(REGISTER_FILE))
        .difference(&findings)
        .cloned()
        .collect();
    let groups: IdSet = array(&cid.json["findings"])
        .iter()
        .filter_map(|finding| finding["group"]["id"].as_str())
        .map(str::to_owned)
        .collect();
    let reported = ids(cid.statements(COHERENCE_FILE))
        .difference(&groups)
        .cloned()
        .collect();
    agree(tally, (JSON_FILE, &findings), (COHERENCE_FILE, &reported));
    agree(tally, (JSON_FILE, &open), (TRIAGE_FILE, &triaged));
    agree(tally, (JSON_FILE, &decisions), (REGISTER_FILE, &registered));
    for page in cid.pages.values().filter(|page| page.name != TRIAGE_FILE) {
        for id in ids(&page.statements) {
            tally.check(
                findings.contains(&id) || decisions.contains(&id) || groups.contains(&id),
                || format!("{}: {} is no finding or decision.", page.name, code(&id)),
            );
        }
    }
    check_modules(context, tallies);
}

/// Checks that `cid.json`, the system map and the cards list the same modules, and that each card's
/// hashes are those of the source.
fn check_modules(context: &Context, tallies: &mut Tallies) {
    let cid = context.cid;
    let tally = &mut tallies[GateId::CrossReferences];
    let entry = |path: &str, id: &str, card: &str| format!("{path} ({id}, {card})");
    let modules = array(&cid.json["artifacts"]["modules"]);
    for (path, id) in modules
        .iter()
        .map(|module| (text(&module["path"]), text(&module["module_id"])))
    {
        tally.check(hash::module_id(path) == id, || {
            format!("{JSON_FILE}: {} is not the id of {}.", code(id), code(path))
        });
    }
    let listed: IdSet = modules
        .iter()
        .map(|module| {
            entry(
                text(&module["path"]),
                text(&module["module_id"]),
                text(&module["card"]),
            )
        })
        .collect();
    let rows = cid
        .statements(MAP_FILE)
        .iter()
        .filter(|row| &*row.section == "Modules");
    let mapped: IdSet = rows
        .filter_map(|row| {
            Some(entry(
                &row.cell("Module")?,
                &row.cell("Id")?,
                row.links().next()?,
            ))
        })
        .collect();
    let cards = || cid.pages.values().filter(|page| page.is_card());
    let field = |card: &Page, name| card.provenance(name).unwrap_or_default();
    let carded: IdSet = cards()
        .map(|card| entry(&field(card, "Path"), &field(card, "Module id"), &card.name))
        .collect();
    agree(tally, (JSON_FILE, &listed), (MAP_FILE, &mapped));
    agree(tally, (JSON_FILE, &listed), ("the cards", &carded));

    for card in cards() {
        let is_current = context
            .modules
            .get(&field(card, "Path"))
            .is_some_and(|module| {
                module.sources_hash == field(card, "Sources hash")
                    && module.footprint_hash == field(card, "Footprint hash")
            });
        match (context.changed.is_empty(), context.analysis.documents()) {
            (false, _) if !is_current => tallies.stale(&card.name),
            // Another build may draw other modules from the same source.
            (true, None) if !is_current => tallies[GateId::CrossReferences].not_checked += 1,
            _ => tallies[GateId::CrossReferences].compare(is_current, || {
                format!("{}: its hashes are not those of the source.", card.name)
            }),
        }
    }
}
