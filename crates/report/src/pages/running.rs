//! What runs and what it needs: processes, entry points, stores, variables, flags and operational
//! files.

use std::collections::BTreeMap;

use coderec_facts::{Registered, Store};
use coderec_packs::{EntryKind, StoreKind};
use coderec_semantic::{FileRole, is_sample_or_script};
use coderec_source::prose::{code, count, some_of};
use coderec_source::{Anchor, path};

use super::{INFERRED, Report, entry};
use crate::markdown::{Page, text};
use crate::names::word;

/// The kinds of entry that are listed, each with its noun.
const ARRIVALS: [(EntryKind, &str); 8] = [
    (EntryKind::Start, "start"),
    (EntryKind::Operation, "API operation"),
    (EntryKind::Command, "command"),
    (EntryKind::Job, "job"),
    (EntryKind::Schedule, "timer"),
    (EntryKind::Listener, "listener"),
    (EntryKind::Middleware, "middleware"),
    (EntryKind::Component, "component"),
];

fn anchors(anchors: &[Anchor], most: usize) -> String {
    some_of(anchors.iter().map(code), most)
}

pub(super) fn registered(report: &Report, it: &Registered) -> String {
    let name = it
        .symbol
        .map(|symbol| symbol.qualified(&report.graph.project))
        .filter(|name| !["", "default", "Command"].contains(&name.as_str()));
    name.map(|name| code(name) + " ").unwrap_or_default()
        + &code(Anchor::line(report.path(it.file), it.line))
}

/// The entries of the product that `keep` accepts, by their kind's noun.
pub(super) fn arrivals<'r>(
    report: &'r Report,
    keep: impl Fn(&Registered) -> bool,
) -> Vec<(&'static str, Vec<&'r Registered>)> {
    let is_own = |it: &&Registered| {
        !it.is_detail
            && report.graph.project[it.file].role == FileRole::Product
            && !is_sample_or_script(report.path(it.file))
    };
    let all: Vec<&Registered> = report
        .wiring
        .registered
        .iter()
        .filter(|it| keep(it))
        .filter(is_own)
        .collect();
    let kinds = ARRIVALS.iter().map(|(kind, noun)| {
        (
            *noun,
            all.iter()
                .copied()
                .filter(|it| it.kind == *kind)
                .collect::<Vec<_>>(),
        )
    });
    kinds.filter(|(_, entries)| !entries.is_empty()).collect()
}

/// One line for a kind of entry.
pub(super) fn arrival(
    report: &Report,
    (noun, entries): (&str, Vec<&Registered>),
    most: usize,
) -> String {
    let label = match noun {
        "start" => "Started by a framework or a server".to_owned(),
        "middleware" => "Middleware".to_owned(),
        "component" => "Otherwise loaded by a framework".to_owned(),
        _ => count(entries.len(), noun),
    };
    format!(
        "{label}: {}",
        some_of(entries.into_iter().map(|it| registered(report, it)), most)
    )
}

pub(super) fn processes(report: &Report, page: &mut Page) {
    let rows = report.wiring.processes.iter().map(|it| {
        [
            code(&it.name),
            code(&it.command),
            format!("{} {}", it.source, code(&it.anchor)),
            it.program.as_ref().map(code).unwrap_or_default(),
        ]
    });
    page.table_section(
        "Processes",
        "",
        ["Process", "Command", "Started by", "File"],
        rows,
    );
    let entries = |auxiliary| {
        report
            .outline
            .entries
            .iter()
            .filter(move |it| it.is_sample_or_script == auxiliary)
            .map(entry)
    };
    let side = Some(some_of(entries(true), 12)).filter(|list| !list.is_empty());
    let loaded = arrivals(report, |_| true)
        .into_iter()
        .map(|kind| arrival(report, kind, 40));
    page.list_section(
        "Entry points",
        entries(false)
            .chain(loaded)
            .chain(side.map(|list| format!("Examples, scripts and build steps: {list}"))),
    );
}

/// The names of the stores, or of the services, each with a place.
pub(super) fn store_names<'s>(
    stores: impl Iterator<Item = &'s Store>,
    are_services: bool,
    most: usize,
) -> String {
    let mut chosen: Vec<&Store> = stores
        .filter(|it| (it.kind == StoreKind::Service) == are_services)
        .collect();
    // A host says less than a client library.
    chosen.sort_by_key(|it| {
        (
            it.kind == StoreKind::Browser,
            !it.used,
            it.name.contains('.'),
        )
    });
    some_of(
        chosen
            .iter()
            .map(|it| format!("{} {}", text(&it.name), code(&it.evidence[0]))),
        most,
    )
}

pub(super) fn stores(report: &Report, page: &mut Page) {
    let rows = report.wiring.stores.iter().map(|it| {
        [
            text(&it.name),
            word(it.kind),
            if it.used { "used" } else { "installed" }.to_owned(),
            anchors(&it.evidence, 4),
        ]
    });
    let note = "What is *used* is imported, called or configured. What is *installed* is only in a manifest or a compose file. Some may be alternatives.";
    page.table_section(
        "Data stores and outside services",
        note,
        ["Name", "Kind", "State", "Seen at"],
        rows,
    );
}

pub(super) fn environment(report: &Report, page: &mut Page) {
    let env = &report.wiring.env;
    if !(env.variables.is_empty() && env.unknown.is_empty()) {
        page.section("Environment variables");
    }
    let rows = env.variables.iter().map(|it| {
        let default = it.default.as_ref().map_or_else(
            || if it.required { "required" } else { "" }.to_owned(),
            |it| code(if it.is_empty() { "\"\"" } else { it }),
        );
        let reads = if it.reads.is_empty() {
            "no read seen".to_owned()
        } else {
            anchors(&it.reads, 3)
        };
        let grade = if it.inferred {
            format!(" {INFERRED}")
        } else {
            String::new()
        };
        [
            code(&it.name),
            default,
            if it.secret { "yes" } else { "" }.to_owned(),
            reads + &grade,
            anchors(&it.declared, 2),
        ]
    });
    page.table(["Variable", "Default", "Secret", "Read at", "Set in"], rows);
    let unknown = some_of(
        env.unknown
            .iter()
            .map(|it| format!("{} at {}", code(&it.name), code(&it.read))),
        50,
    );
    page.list(super::labelled([(
        "Names that are computed, and not known",
        unknown,
    )]));
    let rows = env.flags.iter().map(|it| {
        [
            code(&it.name),
            it.default
                .as_ref()
                .filter(|it| !it.is_empty())
                .map(code)
                .unwrap_or_default(),
            anchors(&it.reads, 3),
        ]
    });
    let note = format!(
        "Variables that are named like switches, and flags that a library looks up {INFERRED}."
    );
    page.table_section("Feature flags", &note, ["Flag", "Default", "Read at"], rows);
}

pub(super) fn operations(report: &Report, page: &mut Page) {
    let kinds = report.wiring.operations.iter().map(|it| {
        let mut folders: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for file in it.files.iter().map(|file| report.path(*file)) {
            folders.entry(path::parent(file)).or_default().push(file);
        }
        let told = folders.into_iter().flat_map(|(folder, files)| {
            match files.len() > 8 || it.kind == "Migrations" && files.len() > 1 {
                true => vec![format!(
                    "{} in {}",
                    count(files.len(), "file"),
                    code(path::shown(folder))
                )],
                false => files.into_iter().map(code).collect(),
            }
        });
        format!("**{}:** {}", text(&it.kind), some_of(told, 12))
    });
    let tests = some_of(
        report
            .wiring
            .test_commands
            .iter()
            .map(|it| format!("{} at {}", code(&it.command), code(&it.anchor))),
        6,
    );
    page.list_section(
        "Operational files",
        kinds.chain(super::labelled([("CI tests with", tests)])),
    );
}
