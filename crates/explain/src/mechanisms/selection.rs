//! Chooses the files to search, within the scope and the budgets.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use coderec_facts::Facts;
use coderec_semantic::{File, FileId, FileRole, Framework, Graph};
use coderec_syntax::Family;
use rayon::prelude::*;

use crate::mechanisms::file::SearchedFile;
use crate::mechanisms::probes::Probes;
use crate::mechanisms::{Coverage, Options};

/// Whether the probes of its language apply to a file.
pub(crate) fn is_source(graph: &Graph, file: &File) -> bool {
    let is_fixture =
        |framework: &Framework| framework.has_file(&framework.pack.fixtures, &file.path);
    file.is_product()
        && !file.is_sample()
        && file
            .family()
            .is_some_and(|family| family != Family::Template)
        && !graph.frameworks.iter().any(is_fixture)
}

/// The files to search: those with the most fixes first, as far as the budgets go.
pub(crate) fn select<'a>(
    facts: Facts<'a>,
    probes: &Probes,
    options: &Options,
    coverage: &mut Coverage,
) -> Vec<SearchedFile<'a>> {
    let Facts { graph, log, .. } = facts;
    let naming: Vec<_> = probes
        .all
        .iter()
        .filter(|active| !active.probe.files.is_empty())
        .collect();
    let is_named = |file: &File| {
        file.role != FileRole::Test
            && !file.is_sample()
            && naming.iter().any(|active| active.names_file(&file.path))
    };
    let wanted = graph
        .project
        .par_files()
        .filter(|(_, file)| is_source(graph, file) || is_named(file));
    let (mut files, outside): (Vec<(FileId, &File)>, Vec<_>) =
        wanted.partition(|(_, file)| options.covers(&file.path));
    if log.absence().is_none() && (options.max_files.is_some() || options.max_bytes.is_some()) {
        files.sort_by_cached_key(|(_, file)| Reverse(log.fixes(&file.path).count()));
    }
    let (within, beyond) = files.split_at(options.max_files.unwrap_or(usize::MAX).min(files.len()));
    let mut opened: Vec<SearchedFile> = within
        .par_iter()
        .filter_map(|(id, _)| SearchedFile::open(facts, *id))
        .collect();
    for file in &opened {
        let total = coverage.bytes + file.raw().len() as u64;
        if options.max_bytes.is_some_and(|max| total > max) {
            break;
        }
        coverage.bytes = total;
        coverage.files += 1;
    }
    let mut left: Vec<String> = opened
        .drain(coverage.files..)
        .map(|file| file.path.to_owned())
        .collect();
    let flag = if left.is_empty() {
        "--max-files"
    } else {
        "--max-bytes"
    };
    left.extend(beyond.iter().map(|(_, file)| file.path.clone()));
    coverage.add_frontier(flag, left);
    coverage.out_of_scope = outside.len();
    note_blind_spots(graph, probes, options, coverage);
    opened
}

/// Notes the files that were not parsed, and the languages that no pack has probes for.
fn note_blind_spots(graph: &Graph, probes: &Probes, options: &Options, coverage: &mut Coverage) {
    let mut languages = BTreeSet::new();
    for (_, file) in graph.project.files() {
        if !file.is_product() || !options.covers(&file.path) {
            continue;
        }
        if file.summary().is_none() && file.lines > 0 {
            coverage.unparsed.push(file.path.clone());
        }
        let has_probes = |framework: &&Framework| {
            framework.pack.language.is_some() && framework.speaks(file.family())
        };
        if !probes.frameworks.iter().any(has_probes) && is_source(graph, file) {
            languages.extend(file.language.map(|language| language.name.to_owned()));
        }
    }
    coverage.generic_only = languages.into_iter().collect();
}
