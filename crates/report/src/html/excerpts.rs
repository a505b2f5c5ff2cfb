//! The lines of source behind every anchor that a page shows.

use std::collections::BTreeMap;

use coderec_semantic::{FileId, Project};
use coderec_source::{Anchor, prose, redact};
use rayon::prelude::*;
use serde_json::{Value, json};

const CONTEXT: u32 = 3;
/// Of a longer anchor, the start is shown.
const MOST_LINES: u32 = 24;
const MOST_BYTES_OF_A_LINE: usize = 200;

/// Every anchor in `value`: an object with a file and a line, a string that is one, or a code span
/// in a string.
fn anchors(value: &Value, found: &mut Vec<Anchor>) {
    match value {
        Value::String(text) if text.contains(":L") => {
            found.extend(text.split('`').filter_map(|it| Anchor::parse(it.trim())))
        }
        Value::Array(all) => all.iter().for_each(|it| anchors(it, found)),
        Value::Object(all) => {
            let number = |key: &str| u32::try_from(all.get(key)?.as_u64()?).ok();
            let place = all.get("file").and_then(Value::as_str).zip(number("line"));
            found.extend(
                place.map(|(file, line)| {
                    Anchor::new(file, line, number("end_line").unwrap_or(line))
                }),
            );
            for it in all.values() {
                anchors(it, found);
            }
        }
        _ => {}
    }
}

fn of_file(
    project: &Project,
    file: FileId,
    mut ranges: Vec<(u32, u32)>,
) -> Option<(String, Value)> {
    let path = &project[file].path;
    let text = project.tree().read_text(&project[file].path).ok()?;
    let secrets = project.secrets(file, &text);
    let lines = coderec_source::text::Lines::new(&text);
    ranges.sort_unstable();
    ranges.dedup_by(|next, kept| {
        let joins = next.0 <= kept.1.saturating_add(1);
        kept.1 = if joins { kept.1.max(next.1) } else { kept.1 };
        joins
    });
    let run = |(first, last): (u32, u32)| {
        let shown = redact::excerpt(
            &text,
            &secrets,
            lines.bytes_of(first, last.min(lines.count()))?,
        );
        let shown = shown
            .lines()
            .map(|line| prose::cut(line.trim_end(), MOST_BYTES_OF_A_LINE));
        Some(json!([first, shown.collect::<Vec<_>>().join("\n")]))
    };
    Some((
        redact::clean(path).into_owned(),
        ranges.into_iter().filter_map(run).collect(),
    ))
}

/// By file, each run of lines as its first number and its text. `more` are lines that need no
/// context.
pub(super) fn of(project: &Project, data: &Value, more: Vec<(FileId, (u32, u32))>) -> Value {
    let (mut found, mut files) = (Vec::new(), BTreeMap::<FileId, Vec<(u32, u32)>>::new());
    anchors(data, &mut found);
    let around = |it: Anchor| {
        let file = project.id(&it.file)?;
        let context = if project[file].is_source() {
            CONTEXT
        } else {
            0
        };
        Some((
            file,
            (
                it.line.saturating_sub(context).max(1),
                it.end_line
                    .clamp(it.line, it.line.saturating_add(MOST_LINES))
                    .saturating_add(context),
            ),
        ))
    };
    for (file, range) in found.into_iter().filter_map(around).chain(more) {
        files.entry(file).or_default().push(range);
    }
    let all: Vec<(String, Value)> = files
        .into_par_iter()
        .filter_map(|(file, ranges)| of_file(project, file, ranges))
        .collect();
    Value::Object(all.into_iter().collect())
}
