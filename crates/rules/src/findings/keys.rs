//! Catalogs of translations, and the calls that look keys up in them.

use std::collections::BTreeMap;

use coderec_formats::data::{self, Data};
use coderec_formats::ini::{self, Continuation};
use coderec_semantic::{FileId, FileRole, is_sample_or_script};
use coderec_source::path;
use coderec_source::text::Lines;
use coderec_syntax::{Kind, Node, Role};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::findings::context::pattern;
use coderec_facts::Facts;
use coderec_facts::words::{Words, base};

/// The English texts of one file.
pub(crate) struct Catalog {
    pub file: FileId,
    /// Each with `.` between its names, and its line.
    pub keys: BTreeMap<String, u32>,
}

/// A call with a plain key.
pub(crate) struct Lookup {
    pub function: String,
    pub key: String,
    pub file: FileId,
    pub line: u32,
    pub has_default: bool,
}

#[derive(Default)]
pub(crate) struct Catalogs {
    pub all: Vec<Catalog>,
    /// The calls of the functions that are nearly always given a key of a catalog.
    pub lookups: Vec<Lookup>,
    /// Every key, and every part of one that ends at a dot.
    known: FxHashSet<String>,
}

/// Whether a framework has `key` in a catalog of its own, and looks it up itself.
pub(crate) fn is_frameworks(key: &str) -> bool {
    let form = pattern!(
        r"^(activerecord|activemodel|attributes|date|time|datetime|number|support|helpers|devise|doorkeeper|simple_form|views\.pagination|validation|pagination|passwords|errors\.(messages|format|attributes|template)|auth\.(failed|password|throttle)|typeMismatch)(\.|$)"
    );
    form.is_match(key)
}

/// `key` without the ending that picks a plural or a variant.
pub(crate) fn singular(key: &str) -> &str {
    pattern!(r"[._](zero|one|two|few|many|other|plural|male|female|\d+)$")
        .find(key)
        .map_or(key, |it| &key[..it.start()])
}

/// Whether a table is a text with notes for its translators.
fn is_one_text(table: &Data) -> bool {
    table["description"].exists()
        && table.entries().all(|(key, _)| {
            ["defaultMessage", "message", "description", "placeholders"].contains(&key)
        })
}

fn flatten(data: &Data, prefix: &str, keys: &mut BTreeMap<String, u32>) {
    for (name, value) in data.entries() {
        let key = if prefix.is_empty() {
            name.to_owned()
        } else {
            format!("{prefix}.{name}")
        };
        match value.entries().next() {
            Some(_) if !is_one_text(value) => flatten(value, &key, keys),
            _ => drop(keys.insert(key, value.line)),
        }
    }
}

fn flatten_code(
    map: Node,
    prefix: &str,
    line: &dyn Fn(Node) -> u32,
    keys: &mut BTreeMap<String, u32>,
) {
    for pair in map.children().filter(|it| it.kind() == Kind::Pair) {
        let Some(name) = pair.get(Role::Name).and_then(|it| it.string()) else {
            continue;
        };
        match pair
            .get(Role::Value)
            .filter(|it| it.children().any(|it| it.kind() == Kind::Pair))
        {
            Some(inner) => flatten_code(inner, &format!("{prefix}.{name}"), line, keys),
            None => drop(keys.insert(format!("{prefix}.{name}"), line(pair))),
        }
    }
}

fn read(facts: &Facts, file: FileId) -> Option<Catalog> {
    let name = facts.path(file);
    let mut keys = BTreeMap::new();
    match path::extension(name) {
        "json" => flatten(&data::json(&facts.read(file)?).ok()?, "", &mut keys),
        "yml" | "yaml" => {
            let all = data::yaml(&facts.read(file)?).ok()?;
            flatten(
                if all["en"].exists() { &all["en"] } else { &all },
                "",
                &mut keys,
            );
        }
        "php" => {
            let unit = facts.unit(file)?;
            let map = unit
                .body
                .root()
                .children()
                .find(|it| it.kind() == Kind::Return)?
                .get(Role::Value)?;
            flatten_code(map, base(name), &|it| unit.line(it.span()), &mut keys);
        }
        _ => {
            let text = facts.read(file)?;
            let is_key = |key: &str| {
                !key.is_empty()
                    && key
                        .chars()
                        .all(|c| c.is_alphanumeric() || "._-".contains(c))
            };
            for entry in ini::parse(&text, Continuation::Backslash)
                .iter()
                .filter(|entry| is_key(entry.key))
            {
                keys.insert(entry.key.to_owned(), entry.line);
            }
        }
    }
    Some(Catalog { file, keys })
}

impl Catalogs {
    pub fn of(facts: &Facts, words: &Words) -> Self {
        let form = pattern!(
            r"(?i)(^|/)(_?locales?|translations?|i18n|l10n|langs?|languages|messages)/(.*/)?(([\w-]+\.)?en([_-]US)?(/[^/]+)?\.(json|ya?ml|php)|messages(_en)?\.properties)$"
        );
        let files = facts.project().files().filter(|(_, it)| {
            it.role != FileRole::Test
                && !is_sample_or_script(&it.path)
                && form.is_match(&it.path)
                && !pattern!(r"/(\w+Bundle|validators|security)\.en\.").is_match(&it.path)
        });
        let all: Vec<Catalog> = files
            .filter_map(|(id, _)| read(facts, id))
            .filter(|it| !it.keys.is_empty())
            .collect();
        let keys = || all.iter().flat_map(|it| it.keys.keys());
        let parts = keys().flat_map(|key| {
            key.match_indices('.')
                .map(|(at, _)| &key[..at])
                .chain([key.as_str(), singular(key)])
        });
        let mut this = Self {
            known: parts.map(str::to_owned).collect(),
            ..Self::default()
        };
        let users: FxHashSet<FileId> = keys()
            .filter(|it| it.contains(['.', '_']))
            .flat_map(|it| words.active(singular(it)))
            .map(|it| it.file)
            .collect();
        let is_read = |(id, file): &(FileId, &coderec_semantic::File)| {
            file.language.is_some()
                && file.role == FileRole::Product
                && !users.is_empty()
                && !pattern!(r"(^|/)lang/.*\.php$").is_match(&file.path)
                && (users.contains(id) || file.summary().is_some())
        };
        let mut lookups: Vec<Lookup> = facts
            .project()
            .par_files()
            .filter(is_read)
            .flat_map_iter(|(id, _)| lookups(facts, id))
            .collect();
        let mut hits: FxHashMap<String, (usize, usize)> = FxHashMap::default();
        for it in &lookups {
            let (known, all) = hits.entry(it.function.clone()).or_default();
            (*known, *all) = (*known + usize::from(this.has(&it.key)), *all + 1);
        }
        lookups.retain(|it| {
            hits[&it.function].0 >= 3 && hits[&it.function].0 * 4 >= hits[&it.function].1 * 3
        });
        (this.all, this.lookups) = (all, lookups);
        this
    }

    pub fn has(&self, key: &str) -> bool {
        self.known.contains(key)
    }

    /// Whether a key ends in `last`, which a function with a scope of its own would then find.
    pub fn has_ending(&self, last: &str) -> bool {
        self.known
            .iter()
            .any(|key| key.strip_suffix(last).is_some_and(|it| it.ends_with('.')))
    }
}

/// `rest` up to the end of the call that it starts in.
fn arguments(rest: &str) -> &str {
    let mut depth = 0;
    let ends = |(at, c): &(usize, char)| {
        depth += i32::from("([{".contains(*c)) - i32::from(")]}".contains(*c));
        depth < 0
            || *at > 600
            || *c == '\n' && depth == 0 && !rest[..*at].trim_end().ends_with([',', '\\'])
    };
    let end = rest
        .char_indices()
        .find(ends)
        .map_or(rest.len(), |(at, _)| at);
    rest[..end].split_once(',').map_or("", |(_, others)| others)
}

fn lookups(facts: &Facts, file: FileId) -> Vec<Lookup> {
    let text = facts.read(file).unwrap_or_default();
    let lines = Lines::new(&text);
    let unit = facts.unit(file);
    let call = pattern!(
        r#"([A-Za-z_$][\w$]*)(?:\(\s*(?:[\w$.]+, *)?| )["']([A-Za-z][\w-]*(?:\.[\w-]+)*[A-Za-z0-9])["']\s*([+.~|]|,\s*["'`])?"#
    );
    let read = |found: regex::Captures| {
        let at = found.get(2)?.start();
        let after = found.get(3).map_or("", |it| it.as_str());
        let is_plain = !(after.starts_with(['+', '~'])
            || after == "." && facts.path(file).ends_with(".php"))
            && unit.is_none_or(|it| !it.is_comment(at as u32));
        is_plain.then(|| Lookup {
            function: found[1].to_owned(),
            key: found[2].to_owned(),
            file,
            line: lines.line_of(at),
            has_default: after.starts_with(',') || arguments(&text[at..]).contains("default"),
        })
    };
    call.captures_iter(&text).filter_map(read).collect()
}
