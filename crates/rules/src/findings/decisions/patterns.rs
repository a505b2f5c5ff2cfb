//! The choices that the code repeats and nothing states: a shared base type, and a package behind
//! one file.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use coderec_semantic::{FileId, Graph, Modules, Symbol, is_sample_or_script};
use coderec_source::prose::{code, count, letters};
use coderec_source::{Anchor, path};
use rustc_hash::FxHashMap;

use super::{Confidence, Decision, Evidence, EvidenceKind};
use crate::findings::finding::id;

const LEAST_FILES: usize = 3;
/// Of each kind, the widest are kept.
const MAX_EACH: usize = 6;

/// A statement, where it is rooted, and the files that follow it with a line of each.
struct Pattern {
    about: String,
    title: String,
    home: (FileId, u32),
    files: BTreeMap<FileId, u32>,
}

pub(super) fn find(graph: &Graph, modules: &Modules) -> Vec<Decision> {
    let anchor = |(file, line): (FileId, u32)| Anchor::line(&graph.project[file].path, line);
    let widest = |mut all: Vec<Pattern>| {
        all.retain(|it| it.files.len() >= LEAST_FILES);
        all.sort_by_key(|it| (Reverse(it.files.len()), it.home));
        all.into_iter().take(MAX_EACH)
    };
    let decision = |it: Pattern| Decision {
        id: id("DEC", &[&it.about, &graph.project[it.home.0].path]),
        title: it.title,
        confidence: Confidence::InferredHigh,
        anchor: anchor(it.home),
        evidence: it
            .files
            .into_iter()
            .take(LEAST_FILES)
            .map(|at| Evidence::at(EvidenceKind::Pattern, "", anchor(at)))
            .collect(),
        module: modules
            .of(it.home.0)
            .map(|module| modules[module].path().to_owned()),
    };
    widest(wrapped(graph))
        .chain(widest(bases(graph)))
        .map(decision)
        .collect()
}

fn is_own(graph: &Graph, file: FileId) -> bool {
    graph.project[file].is_product() && !is_sample_or_script(&graph.project[file].path)
}

fn bases(graph: &Graph) -> Vec<Pattern> {
    let mut types: FxHashMap<&str, Vec<Symbol>> = FxHashMap::default();
    let mut heirs: BTreeMap<&str, Vec<(FileId, u32)>> = BTreeMap::new();
    for (file, it) in graph.project.files().filter(|it| is_own(graph, it.0)) {
        for (decl, own) in it
            .summary()
            .into_iter()
            .flat_map(|it| it.declared())
            .filter(|it| it.1.kind.is_type())
        {
            types
                .entry(&own.name)
                .or_default()
                .push(Symbol { file, decl });
            for base in own.bases.iter().filter_map(|it| it.rsplit('.').next()) {
                heirs.entry(base).or_default().push((file, own.line));
            }
        }
    }
    let pattern = |(name, heirs): (&str, Vec<(FileId, u32)>)| {
        let [base] = types.get(name)?[..] else {
            return None;
        };
        // A base from outside may have the same name.
        let users: BTreeSet<FileId> = graph
            .imports
            .references_to(base)
            .iter()
            .map(|it| it.file)
            .collect();
        let files: BTreeMap<FileId, u32> = heirs
            .into_iter()
            .rev()
            .filter(|it| users.contains(&it.0))
            .collect();
        let about = base.qualified(&graph.project);
        let title = format!(
            "Types in {} build on {}",
            count(files.len(), "file"),
            code(&about)
        );
        Some(Pattern {
            about,
            title,
            home: (base.file, base.get(&graph.project).line),
            files,
        })
    };
    heirs.into_iter().filter_map(pattern).collect()
}

/// The packages that one file alone imports, if that file is named after the package.
fn wrapped(graph: &Graph) -> Vec<Pattern> {
    let mut importers: BTreeMap<&str, BTreeMap<FileId, u32>> = BTreeMap::new();
    for it in graph
        .imports
        .externals
        .iter()
        .filter(|it| !it.is_auxiliary && is_own(graph, it.file))
    {
        importers
            .entry(&it.package)
            .or_default()
            .entry(it.file)
            .or_insert(it.line);
    }
    let pattern = |(package, files): (&str, BTreeMap<FileId, u32>)| {
        let (file, line) = files.first_key_value().filter(|_| files.len() == 1)?;
        let own = &graph.project[*file].path;
        let stem = letters(path::stem(own)).to_lowercase();
        let is_named = stem.len() > 2 && package.to_lowercase().contains(&stem);
        let is_declared = || {
            graph
                .packages
                .dependencies
                .iter()
                .any(|it| it.is_imported_as(package))
        };
        let users = graph
            .imports
            .references_into(*file)
            .iter()
            .filter(|it| !it.is_auxiliary && is_named && is_own(graph, it.file));
        let files: BTreeMap<FileId, u32> = users.map(|it| (it.file, it.line)).collect();
        let title = format!(
            "Only {} imports {}, and {} go through it",
            code(own),
            code(package),
            count(files.len(), "file")
        );
        (is_named && is_declared()).then(|| Pattern {
            about: package.to_owned(),
            title,
            home: (*file, *line),
            files,
        })
    };
    importers.into_iter().filter_map(pattern).collect()
}
