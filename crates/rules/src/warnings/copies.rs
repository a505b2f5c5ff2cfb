//! Files that could be mistaken for each other, and which of them is the one that runs.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;

use coderec_facts::{Facts, Reach};
use coderec_semantic::{FileRole, is_sample_or_script};
use coderec_source::prose::some_of;
use coderec_source::{path, pattern};
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use super::names::mark;
use super::{Designation, DuplicateBasename, Level, NearDuplicate, Reason, Warnings, users};
use coderec_facts::snapshot::{FileKind, Snapshot, SymbolKind};

const NEAR: f64 = 0.85;

/// Shorter files are alike by chance, unless a name says that one is a leftover.
const MIN_LINES: usize = 8;

/// So many files of the next sizes are compared with each, which keeps a huge folder cheap.
const NEIGHBOURS: usize = 40;

struct Print<'i> {
    file: u32,
    path: &'i str,
    /// Its name without the mark of a leftover.
    plain_name: String,
    /// Sorted hashes of its lines.
    lines: Vec<u64>,
    names: BTreeSet<&'i str>,
    is_leftover: bool,
    is_in_backup: bool,
    /// Whether its language names a file after its class, and it is named after none of its own.
    is_misnamed: bool,
    /// Whether it is built only for some platforms or features.
    is_conditional: bool,
    /// Whether live code outside any backup uses it, or it is an entry point.
    runs: bool,
}

impl Print<'_> {
    /// The share of the lines of two files that both have.
    fn similarity(&self, other: &Self) -> f64 {
        let mut rest = &other.lines[..];
        let mut both = 0;
        for line in &self.lines {
            rest = &rest[rest.iter().take_while(|it| *it < line).count()..];
            if rest.first() == Some(line) {
                (rest, both) = (&rest[1..], both + 1);
            }
        }
        f64::from(both * 2) / (self.lines.len() + other.lines.len()).max(1) as f64
    }

    fn shares_names(&self, other: &Self) -> bool {
        self.names.intersection(&other.names).count() * 2 > self.names.len().max(other.names.len())
    }
}

fn prints<'i>(snapshot: &'i Snapshot, facts: &Facts, backups: &[&str]) -> Vec<Print<'i>> {
    let project = &facts.graph.project;
    let in_backup = |file: &str| backups.iter().any(|dir| file.starts_with(dir));
    let print = |(at, it): (usize, &'i coderec_facts::snapshot::FileEntry)| {
        let marked = mark(path::name(&it.path));
        let file = at as u32;
        let is_marked = marked.as_ref().is_some_and(|(_, plain, is_ordinary)| {
            !is_ordinary
                || snapshot
                    .file(&path::child(path::parent(&it.path), plain))
                    .is_some()
        });
        let id = project.id(&it.path)?;
        let own = &project[id];
        let is_code = it.kind == FileKind::Source
            && own.is_source()
            && own.role == FileRole::Product
            && !pattern!(r"(^|/)(lang|locales?|i18n|translations)/").is_match(&it.path);
        let is_leftover = is_marked || in_backup(&it.path);
        if !(is_code && (is_leftover || !is_sample_or_script(&it.path))
            || is_marked && it.kind == FileKind::Other)
        {
            return None;
        }
        let text = project.read_text(id)?;
        let mut lines: Vec<u64> = text
            .lines()
            .map(str::trim)
            .filter(|it| it.len() > 3 && !it.starts_with(['*', '/']) && !it.starts_with("# "))
            .map(|it| FxBuildHasher.hash_one(it))
            .collect();
        lines.sort_unstable();
        let is_live = |user: &u32| {
            snapshot.files[*user as usize].reach == Reach::Product
                && !in_backup(snapshot.path(*user))
        };
        // Go builds every file of a package that it builds.
        let runs = it.reach == Reach::Product
            && (users(snapshot, file).iter().any(is_live)
                || (it.is_entry || it.path.ends_with(".go")) && !is_leftover);
        let plain = |name: &str| name.to_lowercase().replace('_', "");
        let mut types = snapshot
            .symbols_in(file)
            .map(|it| it.1)
            .filter(|it| it.kind == SymbolKind::Type)
            .peekable();
        let is_misnamed = ["java", "cs", "php", "rb"].contains(&path::extension(&it.path))
            && types.peek().is_some()
            && !types.any(|own| plain(own.bare()) == plain(path::stem(&it.path)));
        let is_conditional = it.path.ends_with(".rs")
            || text.contains("//go:build")
            || pattern!(r"_(linux|darwin|windows|\w*bsd|js|wasm|amd64|arm\w*|386)\.go$")
                .is_match(&it.path);
        let names = snapshot
            .symbols_in(file)
            .map(|it| it.1)
            .filter(|it| it.is_top_level() && it.is_exported)
            .map(|it| it.name.as_str());
        Some(Print {
            file,
            path: &it.path,
            plain_name: marked.map_or_else(|| path::name(&it.path).to_owned(), |it| it.1),
            lines,
            names: names
                .filter(|it| !["default", "Command", "GET", "POST", "main"].contains(it))
                .collect(),
            is_leftover,
            is_in_backup: in_backup(&it.path),
            is_misnamed,
            is_conditional,
            runs,
        })
    };
    snapshot
        .files
        .par_iter()
        .enumerate()
        .filter_map(print)
        .collect()
}

/// Two files that could be mistaken for each other, or that are nearly the same.
struct Pair {
    ends: [usize; 2],
    similarity: f64,
    is_mistakable: bool,
}

fn pairs(all: &[Print], facts: &Facts) -> Vec<Pair> {
    let mut buckets: BTreeMap<(bool, String), Vec<usize>> = BTreeMap::new();
    for (at, it) in all.iter().enumerate() {
        buckets
            .entry((true, it.plain_name.clone()))
            .or_default()
            .push(at);
        buckets
            .entry((false, path::parent(it.path).to_owned()))
            .or_default()
            .push(at);
    }
    let mut candidates = Vec::new();
    for ((is_by_name, name), mut files) in buckets {
        files.sort_by_key(|at| all[*at].lines.len());
        // A name that every folder has says nothing of its file.
        let is_conventional = is_by_name
            && (files.len() > 4
                || pattern!(r"^(index|mod|lib|main|__init__|page|layout|route|loading|\+\w+|[Pp]rogram|apps|urls)\.")
                    .is_match(&name));
        for (at, a) in files.iter().enumerate() {
            let near = files[at + 1..]
                .iter()
                .take(NEIGHBOURS)
                .filter(|b| !is_conventional || all[*a].is_leftover || all[**b].is_leftover);
            candidates.extend(near.map(|b| [*a.min(b), *a.max(b)]));
        }
    }
    candidates.par_sort_unstable();
    candidates.dedup();
    let home = |file| facts.graph.packages.home_of(file);
    let judge = |ends: [usize; 2]| {
        let [a, b] = ends.map(|it| &all[it]);
        let is_namesake = a.plain_name == b.plain_name;
        let has_leftover = a.is_leftover != b.is_leftover;
        let shorter = a.lines.len().min(b.lines.len());
        let both = a.lines.len() + b.lines.len();
        if !is_namesake && (shorter < MIN_LINES || ((shorter * 2) as f64) < NEAR * both as f64) {
            return None;
        }
        let similarity = a.similarity(b);
        let is_long = shorter >= MIN_LINES;
        let is_near = similarity >= NEAR && (is_long || has_leftover && is_namesake);
        let is_original = has_leftover && is_namesake && (a.shares_names(b) || similarity >= 0.5);
        // Files that both run may be platforms, drivers or packages side by side. They mislead only
        // if they are the same.
        let is_mistakable = match a.runs && b.runs && !has_leftover {
            true => {
                is_near
                    && a.shares_names(b)
                    && home(a.path) == home(b.path)
                    && (is_namesake || !a.is_conditional && !b.is_conditional)
                    && !is_parallel(all, a, b)
            }
            false => {
                is_original
                    || is_near && (a.runs != b.runs || a.shares_names(b))
                    || is_namesake
                        && a.runs != b.runs
                        && a.shares_names(b)
                        && similarity >= 0.3
                        && home(a.path) == home(b.path)
            }
        };
        (is_near || is_mistakable).then_some(Pair {
            ends,
            similarity,
            is_mistakable,
        })
    };
    let pairs: Vec<Pair> = candidates.into_par_iter().filter_map(judge).collect();
    // Files that are near to several others follow a pattern.
    let mut twins = vec![0; all.len()];
    for at in pairs
        .iter()
        .filter(|it| it.ends.iter().all(|at| !all[*at].is_leftover))
        .flat_map(|it| it.ends)
    {
        twins[at] += 1;
    }
    pairs
        .into_iter()
        .filter(|it| {
            it.ends.iter().any(|at| all[*at].is_leftover)
                || it.ends.iter().all(|at| twins[*at] <= 2)
        })
        .collect()
}

/// Whether two namesakes lie in folders side by side that share further names.
fn is_parallel(all: &[Print], a: &Print, b: &Print) -> bool {
    let names = |file: &str| {
        all.iter()
            .filter(|it| path::parent(it.path) == path::parent(file))
            .map(|it| path::name(it.path))
            .collect::<BTreeSet<_>>()
    };
    let first = path::parent(a.path);
    let second = path::parent(b.path);
    first != second
        && path::parent(first) == path::parent(second)
        && names(a.path).intersection(&names(b.path)).count() > 2
}

pub(super) fn add(snapshot: &Snapshot, facts: &Facts, warnings: &mut Warnings) {
    let backups: Vec<&str> = warnings
        .backup_directories
        .iter()
        .map(|it| it.path.as_str())
        .collect();
    let all = prints(snapshot, facts, &backups);
    let (mut clusters, mut namesakes) = (
        Vec::<BTreeSet<usize>>::new(),
        BTreeMap::<&str, BTreeSet<usize>>::new(),
    );
    for Pair {
        ends,
        similarity,
        is_mistakable,
    } in pairs(&all, facts)
    {
        let [a, b] = ends.map(|it| &all[it]);
        if similarity >= NEAR {
            warnings.near_duplicates.push(NearDuplicate {
                files: vec![a.path.to_owned(), b.path.to_owned()],
                similarity: (similarity * 100.0).round() / 100.0,
                // The warning on a backup folder stands for all that is in it.
                severity: if is_mistakable && !a.is_in_backup && !b.is_in_backup {
                    Level::High
                } else {
                    Level::Low
                },
                concern: format!(
                    "{} and {} have {:.0}% of their lines in common.",
                    a.path,
                    b.path,
                    similarity * 100.0
                ),
                suggested_action: if is_mistakable {
                    "Keep one, and point the other's users at it."
                } else {
                    "A fix to one may belong in the other too."
                }
                .to_owned(),
            });
        }
        if is_mistakable {
            if path::name(a.path) == path::name(b.path) {
                namesakes
                    .entry(path::name(a.path))
                    .or_default()
                    .extend(ends);
            }
            let joined = clusters
                .extract_if(.., |it| ends.iter().any(|end| it.contains(end)))
                .flatten()
                .chain(ends)
                .collect();
            clusters.push(joined);
        }
    }
    for (name, files) in namesakes {
        let locations: Vec<String> = files.iter().map(|it| all[*it].path.to_owned()).collect();
        let is_split = files.iter().filter(|it| all[**it].runs).count() > 1;
        warnings.duplicate_basenames.push(DuplicateBasename {
            basename: name.to_owned(),
            severity: if is_split { Level::High } else { Level::Medium },
            concern: format!(
                "{} share their name and much of what they hold, so an edit or an import may pick the wrong one.",
                some_of(locations.iter().cloned(), 4)
            ),
            suggested_action: "Keep one, or rename them for what tells them apart.".to_owned(),
            locations,
        });
    }
    clusters.sort();
    warnings.canonical_designations = clusters
        .iter()
        .map(|it| designate(snapshot, facts, it.iter().map(|at| &all[*at]).collect()))
        .collect();
}

fn designate(snapshot: &Snapshot, facts: &Facts, cluster: Vec<&Print>) -> Designation {
    let changed = |it: &Print| facts.log.of_file(it.path).next().map(|it| it.time);
    // A name that two files declare may be resolved to either, but the language loads the one that
    // is named after it.
    let runs = |it: &Print| {
        it.runs
            && !(it.is_misnamed
                && cluster
                    .iter()
                    .any(|other| !other.is_misnamed && other.shares_names(it)))
            || !it.is_misnamed
                && !it.is_leftover
                && cluster
                    .iter()
                    .any(|other| other.runs && other.is_misnamed && other.shares_names(it))
    };
    let is_numbered = |it: &Print| {
        cluster.iter().any(|other| {
            other.file != it.file
                && path::stem(other.path) == path::stem(it.path).trim_end_matches(char::is_numeric)
                && path::stem(other.path) != path::stem(it.path)
        })
    };
    // Of several that run, the one with the longer history is the one that was copied.
    let history = |it: &Print| facts.log.of_file(it.path).filter(|_| runs(it)).count();
    let mut ranked = cluster.clone();
    // A leftover is often the later commit, since making it is a change too. So a plain name
    // outranks a date.
    ranked.sort_by_key(|it| {
        std::cmp::Reverse((
            runs(it),
            !it.is_leftover,
            !is_numbered(it),
            history(it),
            changed(it),
            snapshot.files[it.file as usize].lines,
        ))
    });
    let first = ranked[0];
    let second = ranked[1];
    let user = |it: &Print| {
        users(snapshot, it.file)
            .iter()
            .find(|user| cluster.iter().all(|own| own.file != **user))
            .map_or("is loaded".to_owned(), |user| {
                format!("is used by {}", snapshot.path(*user))
            })
    };
    let others = some_of(ranked[1..].iter().map(|it| it.path.to_owned()), 3);
    let (reason, why) = match () {
        () if runs(second) => (
            Reason::Ambiguous,
            format!(
                "Two copies run: {} {}, and {} {}.",
                first.path,
                user(first),
                second.path,
                user(second)
            ),
        ),
        () if runs(first) => (
            Reason::ImportGraphReachability,
            format!(
                "{} {}. Nothing that runs uses {others}, so an edit there changes nothing.",
                first.path,
                user(first)
            ),
        ),
        () if first.is_leftover == second.is_leftover && changed(first) != changed(second) => (
            Reason::MostRecentCommit,
            format!(
                "No import tells them apart, and {} changed later than {others}.",
                first.path
            ),
        ),
        () if first.is_leftover != second.is_leftover
            || snapshot.files[first.file as usize].lines
                != snapshot.files[second.file as usize].lines =>
        {
            (
                Reason::LocAndNaming,
                format!(
                    "No import tells them apart, and {} is longer or more plainly named than {others}.",
                    first.path
                ),
            )
        }
        () => (
            Reason::AlphabeticalTiebreak,
            format!(
                "Nothing tells {} from {others}; the choice is arbitrary.",
                first.path
            ),
        ),
    };
    Designation {
        cluster: cluster.iter().map(|it| it.path.to_owned()).collect(),
        canonical: first.path.to_owned(),
        stale_candidates: cluster
            .iter()
            .filter(|it| it.file != first.file)
            .map(|it| it.path.to_owned())
            .collect(),
        designation_reason: reason,
        severity: if matches!(reason, Reason::MostRecentCommit | Reason::LocAndNaming)
            || reason == Reason::ImportGraphReachability
                && ranked[1..].iter().all(|it| it.is_in_backup)
        {
            Level::Medium
        } else {
            Level::High
        },
        concern: why,
        suggested_action: if reason == Reason::Ambiguous {
            "Merge them, and point every user at one.".to_owned()
        } else {
            format!("Delete {others}, once you have checked that nothing in it is wanted.")
        },
    }
}
