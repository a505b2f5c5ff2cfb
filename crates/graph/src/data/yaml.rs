//! YAML. Of several documents, the last counts.

use rustc_hash::FxHashMap;
use saphyr_parser::{Event, Parser};

use super::{Data, Malformed, Shape};

/// Aliases of aliases grow a small file without bound, so they may copy only this many values in all.
const MAX_COPIED: usize = 1 << 20;
const MAX_DEPTH: usize = 200;

/// A list or a table whose items are still coming.
struct Open {
    line: u32,
    anchor: usize,
    /// How many values there were before it.
    first: usize,
    items: Vec<Data>,
}

pub fn parse(text: &str) -> Result<Data, Malformed> {
    let mut open: Vec<Open> = Vec::new();
    let mut anchors: FxHashMap<usize, (Data, usize)> = FxHashMap::default();
    let (mut document, mut values) = (Data::default(), 0);
    for event in Parser::new_from_str(text) {
        let (event, span) = event.map_err(|error| {
            Malformed::at(error.marker().line() as u32, format!("not valid YAML: {}", error.info()))
        })?;
        let line = span.start.line() as u32;
        if open.len() > MAX_DEPTH || values > MAX_COPIED + text.len() {
            return Err(Malformed::at(line, "YAML that is too deep or repeats too much"));
        }
        let (value, anchor, first) = match event {
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                open.push(Open { line, anchor, first: values, items: Vec::new() });
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let Some(done) = open.pop() else { continue };
                let shape = if event == Event::MappingEnd { table(done.items) } else { Shape::List(done.items) };
                (Data { line: done.line, shape }, done.anchor, done.first)
            }
            Event::Scalar(text, _, anchor, _) => {
                (Data { line, shape: Shape::Scalar(text.into_owned()) }, anchor, values)
            }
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
            None => document = value,
        }
    }
    document.into_table()
}

fn table(items: Vec<Data>) -> Shape {
    let mut items = items.into_iter();
    let pairs = std::iter::from_fn(|| items.next().zip(items.next()));
    Shape::Table(
        pairs
            .map(|(key, value)| (key.text().unwrap_or_default().to_owned(), Data { line: key.line, ..value }))
            .collect(),
    )
}
