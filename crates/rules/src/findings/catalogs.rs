//! The English catalogs of translations, and which calls look keys up in them.

use std::collections::BTreeMap;

use coderec_facts::words::{Words, base};
use coderec_facts::{Facts, Unit};
use coderec_formats::data::{self, Data};
use coderec_formats::ini::{self, Continuation};
use coderec_semantic::{File, FileId, FileRole};
use coderec_source::{path, pattern};
use coderec_syntax::{Kind, Node, Role};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::findings::libraries::Libraries;
use crate::findings::lookups::{self, KeyLookup};

const CATALOG_EXTENSIONS: [&str; 5] = ["json", "yml", "yaml", "php", "properties"];

/// The last words of a key that pick a plural form or a gender.
const VARIANTS: [&str; 9] = [
    "zero", "one", "two", "few", "many", "other", "plural", "male", "female",
];

/// The entries of a table that holds one text, with notes for its translators.
const MESSAGE_FIELDS: [&str; 4] = ["defaultMessage", "message", "description", "placeholders"];

/// A function translates if it is given a key of a catalog this many times,
const MIN_KNOWN_KEYS: usize = 3;
/// and in at least this share of its calls. Other functions meet such a key by chance.
const MIN_KNOWN_PERCENT: usize = 75;

/// Keys, each with `.` between its names, and their lines.
type Keys = BTreeMap<String, u32>;

/// The English texts of one file.
pub(crate) struct Catalog {
    pub file: FileId,
    pub keys: Keys,
}

#[derive(Default)]
pub(crate) struct Catalogs {
    pub all: Vec<Catalog>,
    /// The calls of the functions that translate.
    pub lookups: Vec<KeyLookup>,
    /// Every key, with and without its variant, and every section around one.
    known: FxHashSet<String>,
}

impl Catalogs {
    pub fn of(facts: &Facts, words: &Words, libraries: Libraries) -> Self {
        let mut catalogs = Self::default();
        for (id, file) in facts.project().files() {
            if is_catalog(file)
                && !libraries.owns_catalog(&file.path)
                && let Some(keys) = read_keys(facts, id)
                && !keys.is_empty()
            {
                catalogs.add(Catalog { file: id, keys });
            }
        }
        let calls = catalogs.calls_with_keys(facts, words);
        catalogs.lookups = catalogs.keep_translating(calls);
        catalogs
    }

    /// Whether `key` is a key or a section of any catalog.
    pub fn has(&self, key: &str) -> bool {
        self.known.contains(key)
    }

    /// Whether a key ends in `last`, which a function with a scope of its own would then find.
    pub fn has_ending(&self, last: &str) -> bool {
        let mut scopes = self.known.iter().filter_map(|key| key.strip_suffix(last));
        scopes.any(|scope| scope.ends_with('.'))
    }

    fn add(&mut self, catalog: Catalog) {
        for key in catalog.keys.keys() {
            let sections = key.match_indices('.').map(|(dot, _)| &key[..dot]);
            for name in sections.chain([key, without_variant(key)]) {
                self.known.insert(name.to_owned());
            }
        }
        self.all.push(catalog);
    }

    /// Every call of the product that is given something in the form of a key.
    fn calls_with_keys(&self, facts: &Facts, words: &Words) -> Vec<KeyLookup> {
        // A key of one plain word is written in many files that translate nothing.
        let keys = self.all.iter().flat_map(|catalog| catalog.keys.keys());
        let users: FxHashSet<FileId> = keys
            .filter(|key| key.contains(['.', '_']))
            .flat_map(|key| words.active(without_variant(key)))
            .map(|mention| mention.file)
            .collect();
        if users.is_empty() {
            return Vec::new();
        }
        let may_translate = |(id, file): &(FileId, &File)| {
            file.language.is_some()
                && file.role == FileRole::Product
                && !is_php_catalog(&file.path)
                && (users.contains(id) || file.summary().is_some())
        };
        let files = facts.project().par_files().filter(may_translate);
        files
            .flat_map_iter(|(id, _)| lookups::in_file(facts, id))
            .collect()
    }

    /// Keeps the calls of the functions that are nearly always given a key of a catalog.
    fn keep_translating(&self, mut calls: Vec<KeyLookup>) -> Vec<KeyLookup> {
        let mut counts: FxHashMap<&str, (usize, usize)> = FxHashMap::default();
        for call in &calls {
            let (known, total) = counts.entry(&call.function).or_default();
            *known += usize::from(self.has(&call.key));
            *total += 1;
        }
        let mut translating = FxHashSet::default();
        for (function, (known, total)) in counts {
            if known >= MIN_KNOWN_KEYS && known * 100 >= total * MIN_KNOWN_PERCENT {
                translating.insert(function.to_owned());
            }
        }
        calls.retain(|call| translating.contains(&call.function));
        calls
    }
}

/// `key` without a last word that picks a plural form, a gender or a number.
pub(crate) fn without_variant(key: &str) -> &str {
    let is_number = |word: &str| !word.is_empty() && word.bytes().all(|c| c.is_ascii_digit());
    match key.rsplit_once(['.', '_']) {
        Some((stem, last)) if VARIANTS.contains(&last) || is_number(last) => stem,
        _ => key,
    }
}

/// Whether `key` has only the characters of a name, and so is no sentence that is its own key.
pub(crate) fn is_plain_key(key: &str) -> bool {
    key.chars()
        .all(|c| c.is_alphanumeric() || "._-".contains(c))
}

fn is_catalog(file: &File) -> bool {
    let extension = path::extension(&file.path);
    if file.role == FileRole::Test || file.is_sample() || !CATALOG_EXTENSIONS.contains(&extension) {
        return false;
    }
    let english_catalog = pattern!(
        r"(?xi) (^|/) (_?locales? | translations? | i18n | l10n | langs? | languages | messages)
          / (.*/)?
          ( ([\w-]+\.)? en ([_-]US)? (/[^/]+)? \. (json|ya?ml|php)
          | messages (_en)? \.properties ) $"
    );
    english_catalog.is_match(&file.path)
}

/// Whether `file` is a catalog that is written as code, in any language.
fn is_php_catalog(file: &str) -> bool {
    path::extension(file) == "php" && path::parent(file).split('/').any(|name| name == "lang")
}

fn read_keys(facts: &Facts, file: FileId) -> Option<Keys> {
    let path = facts.path(file);
    let mut keys = Keys::new();
    match path::extension(path) {
        "json" => add_data_keys(&data::json(&facts.read(file)?).ok()?, "", &mut keys),
        "yml" | "yaml" => {
            let document = data::yaml(&facts.read(file)?).ok()?;
            let english = &document["en"];
            let texts = if english.exists() { english } else { &document };
            add_data_keys(texts, "", &mut keys);
        }
        "php" => {
            let unit = facts.unit(file)?;
            let mut statements = unit.body.root().children();
            let returned = statements.find(|statement| statement.kind() == Kind::Return)?;
            add_code_keys(unit, returned.get(Role::Value)?, base(path), &mut keys);
        }
        _ => {
            let text = facts.read(file)?;
            for entry in ini::parse(&text, Continuation::Backslash) {
                if !entry.key.is_empty() && is_plain_key(entry.key) {
                    keys.insert(entry.key.to_owned(), entry.line);
                }
            }
        }
    }
    Some(keys)
}

fn add_data_keys(table: &Data, prefix: &str, keys: &mut Keys) {
    for (name, value) in table.entries() {
        let key = if prefix.is_empty() {
            name.to_owned()
        } else {
            format!("{prefix}.{name}")
        };
        if value.entries().next().is_some() && !is_one_message(value) {
            add_data_keys(value, &key, keys);
        } else {
            keys.insert(key, value.line);
        }
    }
}

fn is_one_message(table: &Data) -> bool {
    let mut names = table.entries().map(|(name, _)| name);
    table["description"].exists() && names.all(|name| MESSAGE_FIELDS.contains(&name))
}

fn add_code_keys(unit: &Unit, map: Node, prefix: &str, keys: &mut Keys) {
    let is_pair = |node: &Node| node.kind() == Kind::Pair;
    for pair in map.children().filter(is_pair) {
        let Some(name) = pair.get(Role::Name).and_then(|name| name.string()) else {
            continue;
        };
        let key = format!("{prefix}.{name}");
        if let Some(value) = pair.get(Role::Value)
            && value.children().any(|child| is_pair(&child))
        {
            add_code_keys(unit, value, &key, keys);
        } else {
            keys.insert(key, unit.line(pair.span()));
        }
    }
}
