//! The choices that the code repeats and nothing states: a shared base type, and a package behind
//! one file.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use coderec_semantic::{FileId, Graph, Modules, Symbol};
use coderec_source::prose::{code, count, letters};
use coderec_source::{Anchor, path};
use rustc_hash::FxHashMap;

use super::{Confidence, Decision, Evidence, EvidenceKind};
use crate::findings::finding::id;

/// Two files may be alike by chance. This many are also quoted as the evidence.
const MIN_FILES: usize = 3;
/// Of each kind, only the patterns with the most files are kept.
const MAX_PER_KIND: usize = 6;
/// A shorter name of a file is part of a package's name by chance.
const MIN_STEM_LETTERS: usize = 3;

struct Pattern {
    /// The name of the type or the package.
    subject: String,
    title: String,
    /// The file and the line of the base type, or of the import of the package.
    origin: (FileId, u32),
    /// The files that follow the pattern, with a line of each.
    followers: BTreeMap<FileId, u32>,
}

pub(super) fn find(graph: &Graph, modules: &Modules) -> Vec<Decision> {
    let mut decisions = Vec::new();
    for mut patterns in [wrapped_packages(graph), shared_bases(graph)] {
        patterns.retain(|pattern| pattern.followers.len() >= MIN_FILES);
        patterns.sort_by_key(|pattern| (Reverse(pattern.followers.len()), pattern.origin));
        for pattern in patterns.into_iter().take(MAX_PER_KIND) {
            decisions.push(decision(graph, modules, pattern));
        }
    }
    decisions
}

fn decision(graph: &Graph, modules: &Modules, pattern: Pattern) -> Decision {
    let anchor = |(file, line): (FileId, u32)| Anchor::line(&graph.project[file].path, line);
    let (file, _) = pattern.origin;
    let quoted = pattern.followers.into_iter().take(MIN_FILES);
    Decision {
        id: id("DEC", &[&pattern.subject, &graph.project[file].path]),
        title: pattern.title,
        confidence: Confidence::InferredHigh,
        anchor: anchor(pattern.origin),
        evidence: quoted
            .map(|place| Evidence::at(EvidenceKind::Pattern, "", anchor(place)))
            .collect(),
        module: modules
            .of(file)
            .map(|module| modules[module].path().to_owned()),
    }
}

/// The types of the product that others of it derive from.
fn shared_bases(graph: &Graph) -> Vec<Pattern> {
    let mut types: FxHashMap<&str, Vec<Symbol>> = FxHashMap::default();
    let mut subtypes: BTreeMap<&str, Vec<(FileId, u32)>> = BTreeMap::new();
    for (file, source) in graph.project.files() {
        if !source.is_core() {
            continue;
        }
        for (decl, declared) in source
            .summary()
            .into_iter()
            .flat_map(|summary| summary.declared())
        {
            if !declared.kind.is_type() {
                continue;
            }
            types
                .entry(&declared.name)
                .or_default()
                .push(Symbol { file, decl });
            for base in declared
                .bases
                .iter()
                .filter_map(|base| base.rsplit('.').next())
            {
                subtypes
                    .entry(base)
                    .or_default()
                    .push((file, declared.line));
            }
        }
    }
    let mut patterns = Vec::new();
    for (name, places) in subtypes {
        let Some(&[base]) = types.get(name).map(Vec::as_slice) else {
            continue;
        };
        // A base from outside may have the same name.
        let references = graph.imports.references_to(base).iter();
        let users: BTreeSet<FileId> = references.map(|reference| reference.file).collect();
        let mut followers = BTreeMap::new();
        for (file, line) in places {
            if users.contains(&file) {
                followers.entry(file).or_insert(line);
            }
        }
        let subject = base.qualified(&graph.project);
        patterns.push(Pattern {
            title: format!(
                "Types in {} build on {}",
                count(followers.len(), "file"),
                code(&subject)
            ),
            subject,
            origin: (base.file, base.get(&graph.project).line),
            followers,
        });
    }
    patterns
}

/// The packages that one file alone imports, if that file is named after the package.
fn wrapped_packages(graph: &Graph) -> Vec<Pattern> {
    let mut importers: BTreeMap<&str, BTreeMap<FileId, u32>> = BTreeMap::new();
    for import in &graph.imports.externals {
        if !import.is_auxiliary && graph.project[import.file].is_core() {
            let files = importers.entry(&import.package).or_default();
            files.entry(import.file).or_insert(import.line);
        }
    }
    let mut patterns = Vec::new();
    for (package, files) in importers {
        let [(file, line)] = Vec::from_iter(files)[..] else {
            continue;
        };
        let wrapper = &graph.project[file].path;
        let stem = letters(path::stem(wrapper)).to_lowercase();
        let is_named_after =
            stem.len() >= MIN_STEM_LETTERS && package.to_lowercase().contains(&stem);
        let mut dependencies = graph.packages.dependencies.iter();
        if !is_named_after || !dependencies.any(|dependency| dependency.is_imported_as(package)) {
            continue;
        }
        let references = graph.imports.references_into(file).iter();
        let followers: BTreeMap<FileId, u32> = references
            .filter(|reference| !reference.is_auxiliary && graph.project[reference.file].is_core())
            .map(|reference| (reference.file, reference.line))
            .collect();
        patterns.push(Pattern {
            subject: package.to_owned(),
            title: format!(
                "Only {} imports {}, and {} go through it",
                code(wrapper),
                code(package),
                count(followers.len(), "file")
            ),
            origin: (file, line),
            followers,
        });
    }
    patterns
}
