//! YAML, with its aliases and `<<` merges resolved.

use rustc_hash::{FxHashMap, FxHashSet};
use saphyr_parser::{Event, Parser, ScalarStyle};

use super::{Data, Malformed, Shape};
use crate::Parsed;

/// Aliases of aliases grow a small file without bound, so they may copy only this many values in
/// all.
const MAX_COPIED: usize = 1 << 20;
const MAX_DEPTH: usize = 200;
const MERGE_KEY: &str = "<<";

/// A list or a table whose items are still coming.
struct Open {
    line: u32,
    anchor: usize,
    /// How many values there were before it.
    first: usize,
    items: Vec<Data>,
}

/// All documents as one table, in which a later document overrides an earlier one key by key, as
/// Compose has it.
pub fn parse(text: &str) -> Result<Data, Malformed> {
    let mut documents = Vec::new();
    read(text, &mut documents)?;
    let mut merged = Data::default();
    for document in documents {
        // A `---` at the end of a file opens a document that is empty.
        if !matches!(document.text(), Some("" | "~")) {
            overlay(&mut merged, document.into_table()?);
        }
    }
    Ok(merged)
}

/// Each document by itself, up to the first fault.
pub fn documents(text: &str) -> Parsed<Vec<Data>> {
    let mut value = Vec::new();
    let fault = read(text, &mut value).err();
    Parsed {
        value,
        faults: Vec::from_iter(fault),
    }
}

fn overlay(base: &mut Data, later: Data) {
    match (&mut base.shape, later.shape) {
        (Shape::Table(entries), Shape::Table(later_entries)) => {
            let keys = entries.iter().map(|(key, _)| key.clone());
            let positions: FxHashMap<String, usize> = keys.zip(0..).collect();
            for (key, value) in later_entries {
                match positions.get(&key) {
                    Some(&position) => overlay(&mut entries[position].1, value),
                    None => entries.push((key, value)),
                }
            }
        }
        (_, shape) => {
            *base = Data {
                line: later.line,
                shape,
            }
        }
    }
}

fn read(text: &str, documents: &mut Vec<Data>) -> Result<(), Malformed> {
    let mut open: Vec<Open> = Vec::new();
    let mut anchors: FxHashMap<usize, (Data, usize)> = FxHashMap::default();
    let mut values = 0;
    for event in Parser::new_from_str(text) {
        let (event, span) = event.map_err(|error| {
            Malformed::at(
                error.marker().line() as u32,
                format!("not valid YAML: {}", error.info()),
            )
        })?;
        let line = span.start.line() as u32;
        if open.len() > MAX_DEPTH || values > MAX_COPIED + text.len() {
            return Err(Malformed::at(
                line,
                "YAML that is too deep or repeats too much",
            ));
        }
        let (value, anchor, first) = match event {
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                open.push(Open {
                    line,
                    anchor,
                    first: values,
                    items: Vec::new(),
                });
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let Some(done) = open.pop() else { continue };
                let shape = if event == Event::MappingEnd {
                    table(done.items)
                } else {
                    Shape::List(done.items)
                };
                (
                    Data {
                        line: done.line,
                        shape,
                    },
                    done.anchor,
                    done.first,
                )
            }
            Event::Scalar(text, ScalarStyle::Literal, anchor, _) => {
                // The span starts after the empty lines that the text starts with.
                let empty_lines = text.bytes().take_while(|byte| *byte == b'\n').count();
                let first_line = line.saturating_sub(empty_lines as u32);
                let shape = Shape::Block(text.into_owned(), first_line);
                (Data { line, shape }, anchor, values)
            }
            Event::Scalar(text, _, anchor, _) => (
                Data {
                    line,
                    shape: Shape::Scalar(text.into_owned()),
                },
                anchor,
                values,
            ),
            Event::Alias(anchor) => {
                let (value, size) = anchors.get(&anchor).cloned().unwrap_or_default();
                values += size;
                (value, 0, values)
            }
            _ => continue,
        };
        values += 1;
        if anchor != 0 {
            anchors.insert(anchor, (value.clone(), values - first));
        }
        match open.last_mut() {
            Some(parent) => parent.items.push(value),
            None => documents.push(value),
        }
    }
    Ok(())
}

/// `items` are keys and values in turn.
fn table(items: Vec<Data>) -> Shape {
    let mut entries = Vec::new();
    let mut items = items.into_iter();
    while let (Some(key), Some(value)) = (items.next(), items.next()) {
        entries.push((
            key.text().unwrap_or_default().to_owned(),
            Data {
                line: key.line,
                ..value
            },
        ));
    }
    if entries.iter().any(|(key, _)| key == MERGE_KEY) {
        entries = with_merges(entries);
    }
    Shape::Table(entries)
}

/// Puts the entries of the tables under `<<` in its place. They keep the lines where they are
/// written.
fn with_merges(entries: Vec<(String, Data)>) -> Vec<(String, Data)> {
    let mut taken: FxHashSet<String> = entries.iter().map(|(key, _)| key.clone()).collect();
    let mut merged = Vec::new();
    for (key, value) in entries {
        if key != MERGE_KEY {
            merged.push((key, value));
            continue;
        }
        let sources = match value.shape {
            Shape::List(sources) => sources,
            _ => vec![value],
        };
        for source in sources {
            if let Shape::Table(inherited) = source.shape {
                merged.extend(
                    inherited
                        .into_iter()
                        .filter(|(key, _)| taken.insert(key.clone())),
                );
            }
        }
    }
    merged
}
