//! What runs and what it needs: processes, entry points, stores, variables, flags and operational
//! files.

use std::collections::BTreeMap;

use coderec_facts::{Registered, Store};
use coderec_packs::{EntryKind, StoreKind};
use coderec_semantic::{FileId, FileRole, Symbol};
use coderec_source::path;
use coderec_source::prose::count;
use rustc_hash::FxHashSet;

use super::{Report, phrases};
use crate::document::{Document, Spans, Table, code, emphasis, labelled, some_of, text};
use crate::names::word;
use crate::phrases::inferred;
use crate::{row, spans};

/// The kinds of entry that are listed, each with its noun.
const ENTRY_KINDS: [(EntryKind, &str); 8] = [
    (EntryKind::Start, "start"),
    (EntryKind::Operation, "API operation"),
    (EntryKind::Command, "command"),
    (EntryKind::Job, "job"),
    (EntryKind::Schedule, "timer"),
    (EntryKind::Listener, "listener"),
    (EntryKind::Middleware, "middleware"),
    (EntryKind::Component, "component"),
];

/// Names that a framework gives every entry of a kind, and that so tell none from another.
const UNINFORMATIVE_NAMES: [&str; 3] = ["", "default", "Command"];

/// A folder with more operational files than this is counted, and not listed.
const MAX_FILES_OF_A_FOLDER: usize = 8;

/// The entries of one kind that frameworks call or load.
pub(super) struct EntryGroup<'r> {
    kind: EntryKind,
    noun: &'static str,
    pub entries: Vec<&'r Registered>,
}

impl EntryGroup<'_> {
    /// Such as `3 jobs`.
    pub fn count(&self) -> String {
        count(self.entries.len(), self.noun)
    }

    /// One line that names at most `limit` of the entries.
    pub fn line(&self, report: &Report, limit: usize) -> Spans {
        let label = match self.kind {
            EntryKind::Start => "Started by a framework or a server".to_owned(),
            EntryKind::Middleware => "Middleware".to_owned(),
            EntryKind::Component => "Otherwise loaded by a framework".to_owned(),
            _ => self.count(),
        };
        let entries = self.entries.iter().map(|entry| registered(report, entry));
        spans![label, ": ", some_of(entries, limit)]
    }
}

fn registered(report: &Report, entry: &Registered) -> Spans {
    let anchor = report.anchor(entry.file, entry.line);
    match entry
        .symbol
        .map(|symbol| symbol.qualified(&report.graph.project))
    {
        Some(name) if !UNINFORMATIVE_NAMES.contains(&name.as_str()) => {
            spans![code(name), " ", anchor]
        }
        _ => anchor.into(),
    }
}

/// The handlers of endpoints. A job, a command or an operation that is one of them is counted as an
/// endpoint, and not a second time.
pub(super) struct Handlers {
    /// The declared ones, and the types that they are in.
    symbols: FxHashSet<Symbol>,
    /// Where each endpoint is declared.
    lines: FxHashSet<(FileId, u32)>,
}

impl Handlers {
    pub fn of(report: &Report) -> Self {
        let project = &report.graph.project;
        let mut symbols = FxHashSet::default();
        let mut lines = FxHashSet::default();
        for route in report.wiring.routes.own() {
            let declared = &route.declared;
            lines.extend(project.id(&declared.file).map(|file| (file, declared.line)));
            if let Some(Symbol { file, decl }) = route.symbol
                && route.closure.is_none()
                && let Some(summary) = project[file].summary()
            {
                let around = summary.outward(Some(decl));
                symbols.extend(around.map(|decl| Symbol { file, decl }));
            }
        }
        Self { symbols, lines }
    }

    pub fn has(&self, entry: &Registered) -> bool {
        let is_handler = entry
            .symbol
            .is_some_and(|symbol| self.symbols.contains(&symbol))
            || self.lines.contains(&(entry.file, entry.line));
        is_handler
            && matches!(
                entry.kind,
                EntryKind::Operation | EntryKind::Command | EntryKind::Job | EntryKind::Listener
            )
    }
}

/// The entries of the product that `is_wanted` accepts, by their kind.
pub(super) fn entry_groups<'r>(
    report: &'r Report,
    is_wanted: impl Fn(&Registered) -> bool,
) -> Vec<EntryGroup<'r>> {
    let mut groups = Vec::from(ENTRY_KINDS.map(|(kind, noun)| EntryGroup {
        kind,
        noun,
        entries: Vec::new(),
    }));
    for entry in &report.wiring.registered {
        let is_listed = is_wanted(entry)
            && !entry.is_detail
            && report.graph.project[entry.file].role == FileRole::Product
            && !report.graph.project[entry.file].is_sample();
        if is_listed && let Some(group) = groups.iter_mut().find(|group| group.kind == entry.kind) {
            group.entries.push(entry);
        }
    }
    groups.retain(|group| !group.entries.is_empty());
    groups
}

pub(super) fn processes(report: &Report, page: &mut Document) {
    let mut table = Table::new(["Process", "Command", "Started by", "File"]);
    for process in &report.wiring.processes {
        table.push(row![
            code(&process.name),
            code(&process.command),
            spans![process.source.to_string(), " ", &process.anchor],
            process.program.as_ref().map(code),
        ]);
    }
    page.table_section("Processes", "", table);
}

pub(super) fn entry_points(report: &Report, page: &mut Document) {
    let mut lines = Vec::new();
    let mut scripts = Vec::new();
    for entry in &report.outline.entries {
        if entry.is_sample_or_script {
            scripts.push(phrases::entry_point(entry));
        } else {
            lines.push(phrases::entry_point(entry));
        }
    }
    for group in entry_groups(report, |_| true) {
        lines.push(group.line(report, 40));
    }
    if !scripts.is_empty() {
        lines.push(spans![
            "Examples, scripts and build steps: ",
            some_of(scripts, 12)
        ]);
    }
    page.list_section("Entry points", lines);
}

/// The names of at most `limit` of `stores`, each with a place, and the most telling first.
pub(super) fn store_names(mut stores: Vec<&Store>, limit: usize) -> Spans {
    stores.sort_by_key(|store| {
        // A host says less than a client library.
        let is_host = store.name.contains('.');
        (store.kind == StoreKind::Browser, !store.used, is_host)
    });
    let names = stores
        .iter()
        .map(|store| spans![&store.name, " ", &store.evidence[0]]);
    some_of(names, limit)
}

pub(super) fn stores(report: &Report, page: &mut Document) {
    let mut table = Table::new(["Name", "Kind", "State", "Seen at"]);
    for store in &report.wiring.stores {
        table.push(row![
            &store.name,
            word(store.kind),
            if store.used { "used" } else { "installed" },
            some_of(&store.evidence, 4),
        ]);
    }
    let note = spans![
        "What is ",
        emphasis("used"),
        " is imported, called or configured. What is ",
        emphasis("installed"),
        " is only in a manifest or a compose file. Some may be alternatives.",
    ];
    page.table_section("Data stores and outside services", note, table);
}

pub(super) fn environment(report: &Report, page: &mut Document) {
    let env = &report.wiring.env;
    if env.variables.is_empty() && env.unknown.is_empty() {
        return;
    }
    page.section("Environment variables");
    let mut table = Table::new(["Variable", "Default", "Secret", "Read at", "Set in"]);
    for variable in &env.variables {
        let default = match variable.default.as_deref() {
            Some("") => code("\"\""),
            Some(default) => code(default),
            None if variable.required => text("required"),
            None => Spans::new(),
        };
        let mut reads = some_of(&variable.reads, 3).or("no read seen");
        if variable.inferred {
            reads.push(spans![" ", inferred()]);
        }
        table.push(row![
            code(&variable.name),
            default,
            if variable.secret { "yes" } else { "" },
            reads,
            some_of(&variable.declared, 2),
        ]);
    }
    page.table(table);
    let computed = env
        .unknown
        .iter()
        .map(|variable| spans![code(&variable.name), " at ", &variable.read]);
    page.list(labelled([(
        "Names that are computed, and not known",
        some_of(computed, 50),
    )]));
}

pub(super) fn feature_flags(report: &Report, page: &mut Document) {
    let mut table = Table::new(["Flag", "Default", "Read at"]);
    for flag in &report.wiring.env.flags {
        let default = flag.default.as_ref().filter(|default| !default.is_empty());
        table.push(row![
            code(&flag.name),
            default.map(code),
            some_of(&flag.reads, 3)
        ]);
    }
    let note = spans![
        "Variables that are named like switches, and flags that a library looks up ",
        inferred(),
        ".",
    ];
    page.table_section("Feature flags", note, table);
}

pub(super) fn operations(report: &Report, page: &mut Document) {
    let mut facts = Vec::new();
    for operation in &report.wiring.operations {
        let mut by_folder: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for file in operation.files.iter().map(|file| report.path(*file)) {
            by_folder.entry(path::parent(file)).or_default().push(file);
        }
        // The names of migrations say nothing that their folder does not.
        let limit = if operation.kind == "Migrations" {
            1
        } else {
            MAX_FILES_OF_A_FOLDER
        };
        let mut entries = Vec::new();
        for (folder, files) in by_folder {
            if files.len() > limit {
                entries.push(spans![
                    count(files.len(), "file"),
                    " in ",
                    code(path::shown(folder))
                ]);
            } else {
                entries.extend(files.into_iter().map(code));
            }
        }
        facts.push((&*operation.kind, some_of(entries, 12)));
    }
    let tests = report
        .wiring
        .test_commands
        .iter()
        .map(|test| spans![code(&test.command), " at ", &test.anchor]);
    facts.push(("CI tests with", some_of(tests, 6)));
    page.list_section("Operational files", labelled(facts));
}
