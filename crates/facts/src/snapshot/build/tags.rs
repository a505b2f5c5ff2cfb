//! Tags, from what a file imports and does.

use std::collections::BTreeSet;

use coderec_packs::{EntryKind, MarkKind, Protocol, StoreKind, TagRule};
use coderec_semantic::{FileId, FileRole, Framework};
use coderec_source::{Anchor, path};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::Facts;
use crate::snapshot::{DocClass, FileEntry, FileKind, Snapshot};

/// Every tag, and what earns it.
pub const TAGS: [(&str, &str); 20] = [
    ("api", "Declares or handles a route or an API operation"),
    (
        "auth",
        "Imports a library for sessions, tokens or permissions",
    ),
    ("cache", "Uses a cache"),
    ("cli", "Is a command, or imports a parser of arguments"),
    (
        "concurrency",
        "Takes a lock, or imports threads or synchronisation",
    ),
    ("config", "Is configuration, or reads the environment"),
    (
        "crypto",
        "Imports a library for hashing, signing or encryption",
    ),
    ("data-model", "Declares a model"),
    ("db", "Reads or writes a database, or opens a transaction"),
    ("documentation", "Is a document"),
    ("events", "Emits or listens for events"),
    ("external-api", "Sends requests, or uses an outside service"),
    ("middleware", "Is middleware"),
    ("migration", "Is a migration"),
    (
        "schema",
        "Declares a schema of validation, of a database or of an API",
    ),
    (
        "security-sensitive",
        "Has `auth` or `crypto`, reads a secret, turns a protection off, or takes data for code",
    ),
    ("spec", "Is a document of the class `spec`"),
    ("test", "Belongs to the tests"),
    (
        "ui",
        "Is a page, a layout, a component, a template or a style",
    ),
    ("worker", "Is a job or a schedule, or enqueues one"),
];

type Tags = BTreeSet<&'static str>;

/// `ids` are those of the snapshot's files.
pub(super) fn add(snapshot: &mut Snapshot, facts: &Facts, ids: &[FileId]) {
    let wired = from_wiring(facts);
    let files = snapshot.files.par_iter_mut().zip(ids);
    files.for_each(|(entry, id)| {
        let mut tags = Tags::new();
        if facts.project()[*id].role == FileRole::Test {
            tags.insert("test");
        } else {
            tags.extend(wired.get(id).into_iter().flatten());
            add_from_imports(&mut tags, facts, *id);
            add_from_language(&mut tags, facts, *id);
        }
        add_from_kind(&mut tags, entry);
        entry.tags = tags.into_iter().map(str::to_owned).collect();
    });
}

fn from_wiring(facts: &Facts) -> FxHashMap<FileId, Tags> {
    let wiring = facts.wiring;
    let project = facts.project();
    let file_of = |anchor: &Anchor| project.id(&anchor.file);
    let mut by_file: FxHashMap<FileId, Tags> = FxHashMap::default();
    let mut tag = |file: FileId, tag: &'static str| {
        by_file.entry(file).or_default().insert(tag);
    };

    for entry in &wiring.registered {
        if let Some(name) = tag_of_entry(entry.kind) {
            tag(entry.file, name);
        }
    }
    for mark in &wiring.marks {
        if let Some(name) = tag_of_mark(mark.kind) {
            tag(mark.file, name);
        }
    }
    for store in &wiring.stores {
        let name = match store.kind {
            StoreKind::Database => "db",
            StoreKind::Cache => "cache",
            StoreKind::Service => "external-api",
            _ => continue,
        };
        for file in store.evidence.iter().filter_map(file_of) {
            if project[file].is_source() {
                tag(file, name);
            }
        }
    }
    for route in wiring.routes.own().filter(|route| !route.is_page) {
        let name = match route.protocol {
            Protocol::Cli => "cli",
            Protocol::Queue => "worker",
            Protocol::Page => "ui",
            _ => "api",
        };
        for file in [&route.declared, &route.handler]
            .into_iter()
            .filter_map(file_of)
        {
            tag(file, name);
        }
    }
    for variable in &wiring.env.variables {
        for file in variable.reads.iter().filter_map(file_of) {
            tag(file, "config");
            if variable.secret {
                tag(file, "security-sensitive");
            }
        }
    }
    by_file
}

fn tag_of_entry(kind: EntryKind) -> Option<&'static str> {
    match kind {
        EntryKind::Command => Some("cli"),
        EntryKind::Job | EntryKind::Schedule => Some("worker"),
        EntryKind::Listener => Some("events"),
        EntryKind::Operation => Some("api"),
        EntryKind::Middleware => Some("middleware"),
        EntryKind::Page | EntryKind::Layout => Some("ui"),
        EntryKind::Model => Some("data-model"),
        EntryKind::Config => Some("config"),
        EntryKind::Start | EntryKind::Component | EntryKind::Test => None,
    }
}

fn tag_of_mark(kind: MarkKind) -> Option<&'static str> {
    match kind {
        MarkKind::Read | MarkKind::Write | MarkKind::Transaction | MarkKind::Callback => Some("db"),
        MarkKind::Lock => Some("concurrency"),
        MarkKind::Enqueue => Some("worker"),
        MarkKind::Emit | MarkKind::Listen => Some("events"),
        MarkKind::Request => Some("external-api"),
        MarkKind::Schema => Some("schema"),
        MarkKind::Unguarded | MarkKind::Unsafe => Some("security-sensitive"),
        MarkKind::Redirect | MarkKind::Flag | MarkKind::Reflection => None,
    }
}

/// Adds the tags that the packs give for the libraries that a file imports.
fn add_from_imports(tags: &mut Tags, facts: &Facts, id: FileId) {
    let file = &facts.project()[id];
    let Some(summary) = file.summary() else {
        return;
    };
    let frameworks = facts.graph.frameworks.iter();
    let rules: Vec<&TagRule> = frameworks
        .filter(|framework| framework.speaks(file.family()))
        .flat_map(|framework| &framework.pack.tag)
        .collect();
    let own_imports = facts.graph.imports.from(id);
    for import in &summary.imports {
        if own_imports.iter().any(|own| own.line == import.line) {
            continue;
        }
        for rule in &rules {
            if Framework::names_package(&rule.packages, &import.source)
                || rule.modules.has(&import.source)
                || rule.has_word_of(&import.source)
            {
                tags.insert(rule.tag.name());
            }
        }
    }
    if tags.contains("auth") || tags.contains("crypto") {
        tags.insert("security-sensitive");
    }
}

fn add_from_language(tags: &mut Tags, facts: &Facts, id: FileId) {
    let file = &facts.project()[id];
    match file.language.map(|language| language.name) {
        Some("Vue" | "Svelte" | "Astro" | "HTML" | "CSS" | "Templates") => {
            tags.insert("ui");
        }
        Some("SQL" | "Prisma" | "GraphQL" | "Protocol Buffers") => {
            tags.insert("schema");
        }
        _ => {}
    }
    if matches!(path::extension(&file.path), "tsx" | "jsx") {
        tags.insert("ui");
    }
    if file.role == FileRole::Migration {
        tags.insert("migration");
    }
}

fn add_from_kind(tags: &mut Tags, entry: &FileEntry) {
    if entry.kind == FileKind::Config {
        tags.insert("config");
    }
    if let Some(doc) = &entry.doc {
        tags.insert("documentation");
        if doc.doc_class == DocClass::Spec {
            tags.insert("spec");
        }
    }
}
