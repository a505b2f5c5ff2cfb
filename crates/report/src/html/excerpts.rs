//! The lines of source behind every anchor that a page shows.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use coderec_semantic::{FileId, Project};
use coderec_source::text::Lines;
use coderec_source::{Anchor, prose, redact};
use rayon::prelude::*;
use serde_json::{Map, Value};

/// How many lines are shown before and after an anchor in source code.
const CONTEXT_LINES: u32 = 3;
/// Of a longer anchor, the start is shown.
const MAX_LINES: u32 = 24;
const MAX_LINE_BYTES: usize = 200;

type LineRange = RangeInclusive<u32>;

/// For each file, each run of lines as its first number and its text. The lines are those around
/// the anchors in `data`, and those of `extra`.
pub(super) fn of(
    project: &Project,
    data: &Value,
    extra: impl IntoIterator<Item = (FileId, LineRange)>,
) -> Value {
    let mut anchors = Vec::new();
    collect_anchors(data, &mut anchors);
    let around_anchors = anchors
        .iter()
        .filter_map(|anchor| with_context(project, anchor));
    let mut by_file: BTreeMap<FileId, Vec<LineRange>> = BTreeMap::new();
    for (file, lines) in around_anchors.chain(extra) {
        by_file.entry(file).or_default().push(lines);
    }
    let files: Vec<(String, Value)> = by_file
        .into_par_iter()
        .filter_map(|(file, ranges)| {
            let runs = runs(project, file, ranges)?;
            Some((redact::clean(&project[file].path).into_owned(), runs))
        })
        .collect();
    Value::Object(files.into_iter().collect())
}

/// Finds each object with a file and a line, and each string that has the form of an anchor.
fn collect_anchors(value: &Value, anchors: &mut Vec<Anchor>) {
    match value {
        Value::String(text) if text.ends_with(|last: char| last.is_ascii_digit()) => {
            anchors.extend(Anchor::parse(text));
        }
        Value::Array(items) => {
            for item in items {
                collect_anchors(item, anchors);
            }
        }
        Value::Object(fields) => {
            anchors.extend(anchor_of(fields));
            for field in fields.values() {
                collect_anchors(field, anchors);
            }
        }
        _ => {}
    }
}

fn anchor_of(fields: &Map<String, Value>) -> Option<Anchor> {
    let number = |key: &str| u32::try_from(fields.get(key)?.as_u64()?).ok();
    let file = fields.get("file")?.as_str()?;
    let line = number("line")?;
    Some(Anchor::new(file, line, number("end_line").unwrap_or(line)))
}

fn with_context(project: &Project, anchor: &Anchor) -> Option<(FileId, LineRange)> {
    let file = project.id(&anchor.file)?;
    // The lines beside an anchor in a config or a document are about something else.
    let context = if project[file].is_source() {
        CONTEXT_LINES
    } else {
        0
    };
    let first = anchor.line.saturating_sub(context).max(1);
    let last = anchor
        .end_line
        .clamp(anchor.line, anchor.line.saturating_add(MAX_LINES));
    Some((file, first..=last.saturating_add(context)))
}

/// Joins the ranges that overlap or touch.
fn merged(mut ranges: Vec<LineRange>) -> Vec<LineRange> {
    ranges.sort_unstable_by_key(|range| *range.start());
    let mut merged: Vec<LineRange> = Vec::new();
    for range in ranges {
        match merged.last_mut() {
            Some(last) if *range.start() <= last.end().saturating_add(1) => {
                *last = *last.start()..=*last.end().max(range.end());
            }
            _ => merged.push(range),
        }
    }
    merged
}

fn runs(project: &Project, file: FileId, ranges: Vec<LineRange>) -> Option<Value> {
    let text = project.tree().read_text(&project[file].path).ok()?;
    let secrets = project.secrets(file, &text);
    let lines = Lines::new(&text);
    let mut runs = Vec::new();
    for range in merged(ranges) {
        let (first, last) = range.into_inner();
        let Some(bytes) = lines.bytes_of(first, last.min(lines.count())) else {
            continue;
        };
        let shown: Vec<String> = redact::excerpt(&text, &secrets, bytes)
            .lines()
            .map(|line| prose::cut(line.trim_end(), MAX_LINE_BYTES))
            .collect();
        runs.push(Value::Array(vec![first.into(), shown.join("\n").into()]));
    }
    Some(Value::Array(runs))
}
