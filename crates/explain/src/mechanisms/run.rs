//! From files to a ledger, within the budgets.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use coderec_facts::Facts;
use coderec_rules::findings::{Finding, id};
use coderec_semantic::{FileId, Quote};
use coderec_source::history::{Origins, Tracer, Wanted, is_race_fix};
use coderec_source::path;
use coderec_source::prose::{cut, flat_code};
use coderec_syntax::Span;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::mechanisms::effects::WrapperCalls;
use crate::mechanisms::file::SearchedFile;
use crate::mechanisms::probes::Probes;
use crate::mechanisms::rows::Row;
use crate::mechanisms::writer::Writer;
use crate::mechanisms::{
    Coverage, Ledger, Mechanism, Target, comments, filters, grouping, places, selection, shapes,
};

/// The first line of a row's code is cut after this many bytes.
const MAX_CODE: usize = 120;
/// Only this many rows of a file add to its need to be traced, so that a large file does not win by
/// its size.
const COUNTED_ROWS: usize = 4;
/// So many fixes of races in a file add to its need, each by as much as a row of middling risk.
const COUNTED_RACES: usize = 3;
const RACE_NEED: u32 = 10;

#[derive(Clone, Copy)]
pub struct Sources<'a> {
    pub layers: Facts<'a>,
    pub findings: &'a [Finding],
    /// Without one, no line is traced through history.
    pub tracer: Option<&'a Tracer<'a>>,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Files or folders, from the root. With none, the whole application.
    pub scope: Vec<String>,
    pub target: Option<Target>,
    pub max_files: Option<usize>,
    pub max_bytes: Option<u64>,
    pub max_rows: Option<usize>,
}

impl Options {
    pub(crate) fn covers(&self, file: &str) -> bool {
        let has_file = |part: &String| part == file || path::below(file, part).is_some();
        self.scope.is_empty() || self.scope.iter().any(has_file)
    }
}

type FilesById<'f> = FxHashMap<FileId, &'f SearchedFile<'f>>;

impl Ledger {
    pub fn of(sources: Sources, options: &Options) -> Self {
        let facts = sources.layers;
        let probes = Probes::of(facts.graph);
        let mut coverage = Coverage {
            scope: options.scope.clone(),
            packs: probes.pack_names(),
            history: match facts.log.absence() {
                Some(reason) => format!("absent ({reason})"),
                None => "present".to_owned(),
            },
            commits: facts.log.commits().len(),
            is_history_cut: facts.log.is_cut(),
            ..Coverage::default()
        };
        let files = selection::select(facts, &probes, options, &mut coverage);
        let rows = find_rows(facts, &probes, &files);
        let files: FilesById = files.iter().map(|file| (file.id, file)).collect();
        let comments: Vec<Option<Quote>> = rows
            .par_iter()
            .map(|row| comments::best(facts, row))
            .collect();
        let origins = trace(sources, &rows, &comments, &files);

        let writer = Writer::new(facts, sources.findings);
        let write = |(row, comment): (&Row, &Option<Quote>)| {
            let (file, line) = row.home(facts);
            let trail = origins
                .lines
                .get(&(facts.graph.project[file].path.clone(), line));
            let trail = trail.map_or(&[][..], Vec::as_slice);
            writer.mechanism(row, comment.as_ref(), trail, first_line(row, &files))
        };
        let mut mechanisms: Vec<Mechanism> = rows.par_iter().zip(&comments).map(write).collect();
        assign_ids(&mut mechanisms);
        if let Some(target) = &options.target {
            for mechanism in &mut mechanisms {
                target.judge(mechanism);
            }
        }
        let implied =
            probes.implied(|kind| mechanisms.iter().any(|mechanism| mechanism.kind == kind));
        mechanisms.sort_by_key(|mechanism| Reverse(mechanism.risk));
        coverage.add_frontier("--max-rows", keep_first(&mut mechanisms, options.max_rows));
        coverage.add_frontier("--blame", origins.left);
        coverage.blamed_files = origins.traced;
        coverage.missing_objects = origins.incomplete;
        Self {
            target: options.target.as_ref().map(|target| target.name.clone()),
            mechanisms,
            implied,
            coverage,
        }
    }
}

fn find_rows<'p>(facts: Facts, probes: &Probes<'p>, files: &[SearchedFile]) -> Vec<Row<'p>> {
    let guards = filters::guards(facts);
    let wrapper_calls = WrapperCalls::of(facts);
    let search = |file: &SearchedFile| {
        let is_source = selection::is_source(facts.graph, &facts.graph.project[file.id]);
        let mut found = places::find(facts, probes, &wrapper_calls, file, is_source);
        if is_source {
            found.extend(shapes::find(facts, file));
            found.extend(filters::find(file, &guards));
        }
        found
    };
    grouping::gather(facts, files.par_iter().flat_map_iter(search).collect())
}

fn first_line(row: &Row, files: &FilesById) -> String {
    let first = &row.places[0];
    let file = files[&first.file];
    let line = file.lines(Span::new(first.span.start, first.span.start));
    cut(&flat_code(&file.excerpt(line)), MAX_CODE)
}

/// An id comes from a mechanism's file and name, and from how many namesakes are before it there.
fn assign_ids(mechanisms: &mut [Mechanism]) {
    let mut counts: FxHashMap<String, u32> = FxHashMap::default();
    for mechanism in mechanisms {
        let about = format!("{} {}", mechanism.anchors[0].file, mechanism.name);
        let earlier = counts.entry(about.clone()).or_default();
        mechanism.id = id("M", &[&about, &earlier.to_string()]);
        *earlier += 1;
    }
}

/// Drops the mechanisms after the first `count`, and gives their files.
fn keep_first(mechanisms: &mut Vec<Mechanism>, count: Option<usize>) -> Vec<String> {
    let dropped = mechanisms.split_off(count.unwrap_or(usize::MAX).min(mechanisms.len()));
    let mut files: Vec<String> = dropped
        .iter()
        .map(|mechanism| mechanism.anchors[0].file.clone())
        .collect();
    let mut seen = BTreeSet::new();
    files.retain(|file| seen.insert(file.clone()));
    files
}

/// Traces the lines of the rows. The files of risky rows that no comment explains come first.
fn trace<'a>(
    sources: Sources<'a>,
    rows: &[Row],
    comments: &[Option<Quote>],
    files: &FilesById,
) -> Origins<'a> {
    let facts = sources.layers;
    let Some(tracer) = sources.tracer else {
        return Origins::default();
    };
    // For each file, how much each of its rows needs a reason, and their lines.
    let mut by_file: BTreeMap<FileId, (Vec<u32>, Vec<u32>)> = BTreeMap::new();
    if facts.log.absence().is_none() {
        for (row, comment) in rows.iter().zip(comments) {
            let (file, line) = row.home(facts);
            let (needs, lines) = by_file.entry(file).or_default();
            needs.push(row.kind.risk.pow(2) / if comment.is_some() { 2 } else { 1 });
            lines.push(line);
        }
    }
    let mut ranked: Vec<(u32, Wanted)> = Vec::new();
    for (id, (mut needs, lines)) in by_file {
        let Some(file) = files.get(&id) else {
            continue;
        };
        needs.sort_by_key(|need| Reverse(*need));
        let races = facts.log.fixes(file.path).filter(|fix| is_race_fix(fix));
        let races = races.take(COUNTED_RACES).count() as u32;
        let need = needs[0] * 2 + needs.iter().take(COUNTED_ROWS).sum::<u32>() + races * RACE_NEED;
        let wanted = Wanted {
            file: file.path,
            text: file.raw(),
            lines,
        };
        ranked.push((need, wanted));
    }
    ranked.sort_by_key(|(need, _)| Reverse(*need));
    let wanted: Vec<Wanted> = ranked.into_iter().map(|(_, wanted)| wanted).collect();
    tracer.origins(facts.log, &wanted)
}
