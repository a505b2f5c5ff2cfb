//! Files that are nearly the same, or that could be mistaken for each other.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;

use coderec_facts::snapshot::{FileEntry, FileKind, Snapshot, SymbolKind};
use coderec_facts::{Facts, Reach};
use coderec_semantic::FileRole;
use coderec_source::{path, pattern};
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use super::backups::Backup;
use super::context::users;
use super::leftovers::Mark;

/// Files with this share of their lines in common are nearly the same.
pub(super) const NEAR: f64 = 0.85;

/// A leftover with this much in common with the file of its plain name was made from that file.
const DERIVED: f64 = 0.5;

/// Namesakes with the same exports need only this much in common to mislead.
const RELATED: f64 = 0.3;

/// Shorter files are alike by chance, unless a name says that one is a leftover.
const MIN_LINES: usize = 8;

/// Each file is compared with so many of the next sizes, which keeps a huge folder cheap.
const NEIGHBOURS: usize = 40;

/// More files than this with one name follow a convention.
const MAX_NAMESAKES: usize = 4;

/// A file that is near to more others than this follows a pattern, and is no copy.
const MAX_TWINS: usize = 2;

/// Names that a language or a framework gives to one file in each folder.
const CONVENTIONAL_STEMS: [&str; 13] = [
    "index", "mod", "lib", "main", "__init__", "page", "layout", "route", "loading", "Program",
    "program", "apps", "urls",
];

/// Exports that a framework asks of many files.
const CONVENTIONAL_EXPORTS: [&str; 5] = ["default", "Command", "GET", "POST", "main"];

/// The translations of one text have most of their lines in common.
const TRANSLATION_FOLDERS: [&str; 5] = ["lang", "locale", "locales", "i18n", "translations"];

/// What is compared of one file.
pub(crate) struct Fingerprint<'a> {
    /// Its position in the snapshot.
    pub file: u32,
    pub path: &'a str,
    /// Its name without the mark of a leftover.
    plain_name: String,
    /// Sorted hashes of its lines.
    lines: Vec<u64>,
    exports: BTreeSet<&'a str>,
    pub is_leftover: bool,
    pub is_in_backup: bool,
    /// Whether its language names a file after its class, and it is named after none of its own.
    pub is_misnamed: bool,
    /// Whether it may be built only for some platforms or features.
    is_conditional: bool,
    /// Whether live code outside any backup uses it, or it is an entry point.
    pub runs: bool,
}

impl Fingerprint<'_> {
    /// The share of the lines of two files that both have.
    fn similarity(&self, other: &Self) -> f64 {
        let mut theirs = other.lines.iter().peekable();
        let mut shared = 0;
        for line in &self.lines {
            while theirs.next_if(|their| *their < line).is_some() {}
            if theirs.next_if_eq(&line).is_some() {
                shared += 1;
            }
        }
        f64::from(shared * 2) / (self.lines.len() + other.lines.len()).max(1) as f64
    }

    pub fn shares_exports(&self, other: &Self) -> bool {
        let shared = self.exports.intersection(&other.exports).count();
        shared * 2 > self.exports.len().max(other.exports.len())
    }
}

/// Sorted hashes of the lines of `text`, without comments and lines that are only punctuation.
fn line_hashes(text: &str) -> Vec<u64> {
    let is_telling =
        |line: &&str| line.len() > 3 && !line.starts_with(['*', '/']) && !line.starts_with("# ");
    let lines = text.lines().map(str::trim).filter(is_telling);
    let mut hashes: Vec<u64> = lines.map(|line| FxBuildHasher.hash_one(line)).collect();
    hashes.sort_unstable();
    hashes
}

fn is_misnamed(snapshot: &Snapshot, file: u32) -> bool {
    let path = snapshot.path(file);
    if !["java", "cs", "php", "rb"].contains(&path::extension(path)) {
        return false;
    }
    let plain = |name: &str| name.to_lowercase().replace('_', "");
    let stem = plain(path::stem(path));
    let symbols = snapshot.symbols_in(file).map(|(_, symbol)| symbol);
    let mut types = symbols
        .filter(|symbol| symbol.kind == SymbolKind::Type)
        .peekable();
    types.peek().is_some() && types.all(|symbol| plain(symbol.bare()) != stem)
}

/// Rust's conditions stand at the `mod` line, and Go's in a comment or in the file's name.
fn is_conditional(path: &str, text: &str) -> bool {
    match path::extension(path) {
        "rs" => true,
        "go" => {
            text.contains("//go:build")
                || pattern!(r"(?-u)_(linux|darwin|windows|\w*bsd|js|wasm|amd64|arm\w*|386)\.go$")
                    .is_match(path)
        }
        _ => false,
    }
}

/// Gives `None` for a file that is not compared with others.
fn fingerprint<'a>(
    snapshot: &'a Snapshot,
    facts: &Facts,
    backups: &[Backup],
    file: u32,
) -> Option<Fingerprint<'a>> {
    let entry: &FileEntry = &snapshot.files[file as usize];
    if !matches!(entry.kind, FileKind::Source | FileKind::Other) {
        return None;
    }
    let in_backup = |path: &str| {
        backups
            .iter()
            .any(|backup| path::is_within(path, backup.folder))
    };
    let folder = path::parent(&entry.path);
    let mark = Mark::of(path::name(&entry.path));
    let is_marked = mark.as_ref().is_some_and(|mark| {
        !mark.is_ambiguous
            || snapshot
                .file(&path::child(folder, &mark.original))
                .is_some()
    });
    let is_leftover = is_marked || in_backup(&entry.path);

    let id = facts.project().id(&entry.path)?;
    let source = &facts.project()[id];
    let is_compared = if entry.kind == FileKind::Source {
        source.is_source()
            && source.role == FileRole::Product
            && !folder
                .split('/')
                .any(|name| TRANSLATION_FOLDERS.contains(&name))
            && (is_leftover || !source.is_sample())
    } else {
        is_marked
    };
    if !is_compared {
        return None;
    }

    let text = facts.project().read_text(id)?;
    let is_live = |user: &u32| {
        snapshot.files[*user as usize].reach == Reach::Product && !in_backup(snapshot.path(*user))
    };
    // Go builds every file of a package that it builds.
    let is_loaded = (entry.is_entry || entry.path.ends_with(".go")) && !is_leftover;
    let exports = snapshot
        .symbols_in(file)
        .filter(|(_, symbol)| symbol.is_top_level() && symbol.is_exported)
        .map(|(_, symbol)| symbol.name.as_str())
        .filter(|name| !CONVENTIONAL_EXPORTS.contains(name));
    Some(Fingerprint {
        file,
        path: &entry.path,
        plain_name: mark.map_or_else(|| path::name(&entry.path).to_owned(), |mark| mark.original),
        lines: line_hashes(&text),
        exports: exports.collect(),
        is_leftover,
        is_in_backup: in_backup(&entry.path),
        is_misnamed: is_misnamed(snapshot, file),
        is_conditional: is_conditional(&entry.path, &text),
        runs: entry.reach == Reach::Product
            && (is_loaded || users(snapshot, file).iter().any(is_live)),
    })
}

/// Two files that could be mistaken for each other, or that are nearly the same.
pub(crate) struct Pair {
    /// Positions in [`Copies::files`].
    pub ends: [usize; 2],
    pub similarity: f64,
    pub is_mistakable: bool,
}

pub(crate) struct Copies<'a> {
    /// In the order of their paths.
    pub files: Vec<Fingerprint<'a>>,
    pub pairs: Vec<Pair>,
}

impl<'a> Copies<'a> {
    pub(super) fn find(snapshot: &'a Snapshot, facts: &Facts, backups: &[Backup]) -> Self {
        let files: Vec<Fingerprint> = (0..snapshot.files.len() as u32)
            .into_par_iter()
            .filter_map(|file| fingerprint(snapshot, facts, backups, file))
            .collect();
        let mut pairs: Vec<Pair> = candidates(&files)
            .into_par_iter()
            .filter_map(|ends| compare(&files, facts, ends))
            .collect();

        let has_leftover = |pair: &Pair| pair.ends.iter().any(|end| files[*end].is_leftover);
        let mut twins = vec![0; files.len()];
        for pair in pairs.iter().filter(|pair| !has_leftover(pair)) {
            for end in pair.ends {
                twins[end] += 1;
            }
        }
        pairs.retain(|pair| {
            has_leftover(pair) || pair.ends.iter().all(|end| twins[*end] <= MAX_TWINS)
        });
        Self { files, pairs }
    }

    pub fn ends(&self, pair: &Pair) -> [&Fingerprint<'a>; 2] {
        pair.ends.map(|end| &self.files[end])
    }
}

/// The pairs that are worth comparing: files of one name, and files of one folder.
fn candidates(files: &[Fingerprint]) -> Vec<[usize; 2]> {
    let mut by_name: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    let mut by_folder: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (position, file) in files.iter().enumerate() {
        by_name.entry(&file.plain_name).or_default().push(position);
        by_folder
            .entry(path::parent(file.path))
            .or_default()
            .push(position);
    }
    let mut pairs = Vec::new();
    let mut add = |mut bucket: Vec<usize>, needs_leftover: bool| {
        bucket.sort_by_key(|position| files[*position].lines.len());
        for (rank, &first) in bucket.iter().enumerate() {
            for &second in bucket[rank + 1..].iter().take(NEIGHBOURS) {
                if !needs_leftover || files[first].is_leftover || files[second].is_leftover {
                    pairs.push([first.min(second), first.max(second)]);
                }
            }
        }
    };
    for (name, bucket) in by_name {
        // A name that every folder has says nothing of its file. SvelteKit's start with `+`.
        let stem = name.split('.').next().unwrap_or_default();
        let is_conventional = bucket.len() > MAX_NAMESAKES
            || CONVENTIONAL_STEMS.contains(&stem)
            || stem.starts_with('+');
        add(bucket, is_conventional);
    }
    for bucket in by_folder.into_values() {
        add(bucket, false);
    }
    pairs.par_sort_unstable();
    pairs.dedup();
    pairs
}

fn compare(files: &[Fingerprint], facts: &Facts, ends: [usize; 2]) -> Option<Pair> {
    let [a, b] = ends.map(|end| &files[end]);
    let is_namesake = a.plain_name == b.plain_name;
    let has_leftover = a.is_leftover != b.is_leftover;
    let shorter = a.lines.len().min(b.lines.len());
    let could_be_near = (shorter * 2) as f64 >= NEAR * (a.lines.len() + b.lines.len()) as f64;
    if !is_namesake && (shorter < MIN_LINES || !could_be_near) {
        return None;
    }
    let similarity = a.similarity(b);
    let is_near = similarity >= NEAR && (shorter >= MIN_LINES || has_leftover && is_namesake);
    let shares_exports = a.shares_exports(b);
    let in_one_package =
        || facts.graph.packages.home_of(a.path) == facts.graph.packages.home_of(b.path);
    let is_mistakable = if a.runs && b.runs && !has_leftover {
        // Files that both run may be platforms, drivers or packages side by side. They mislead only
        // if they are the same.
        is_near
            && shares_exports
            && in_one_package()
            && (is_namesake || !a.is_conditional && !b.is_conditional)
            && !is_parallel(files, a, b)
    } else {
        let only_one_runs = a.runs != b.runs;
        let is_derived = has_leftover && is_namesake && (shares_exports || similarity >= DERIVED);
        let is_replaced = is_namesake
            && only_one_runs
            && shares_exports
            && similarity >= RELATED
            && in_one_package();
        is_derived || is_replaced || is_near && (only_one_runs || shares_exports)
    };
    (is_near || is_mistakable).then_some(Pair {
        ends,
        similarity,
        is_mistakable,
    })
}

/// Whether two namesakes lie in folders side by side that share further names.
fn is_parallel(files: &[Fingerprint], a: &Fingerprint, b: &Fingerprint) -> bool {
    let names_in = |folder: &str| -> BTreeSet<&str> {
        files
            .iter()
            .filter(|file| path::parent(file.path) == folder)
            .map(|file| path::name(file.path))
            .collect()
    };
    let first = path::parent(a.path);
    let second = path::parent(b.path);
    first != second
        && path::parent(first) == path::parent(second)
        && names_in(first).intersection(&names_in(second)).count() > 2
}
