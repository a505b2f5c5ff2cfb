//! Gives an anchor the columns that GitHub requires of a region.

use std::path::Path;

use coderec_source::{Anchor, Mode, Options, Source};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

/// Where the text of a line starts and ends, without the white space around it. Columns count
/// UTF-16 code units from 1, and `end` is the one after the last character.
#[derive(Clone, Copy)]
struct Columns {
    start: usize,
    end: usize,
}

impl Columns {
    fn of(line: &str) -> Self {
        let width = |text: &str| text.encode_utf16().count();
        let line = line.trim_end();
        let end = width(line) + 1;
        Self {
            start: end - width(line.trim_start()),
            end,
        }
    }
}

pub(super) struct Regions {
    folder: Option<Source>,
    lines_by_file: FxHashMap<String, Vec<Columns>>,
}

impl Regions {
    pub fn in_folder(dir: &Path) -> Self {
        // Files are only read by name, which needs no git.
        let options = Options {
            mode: Some(Mode::Snapshot),
            ..Options::default()
        };
        Self {
            folder: Source::bind(dir, options).ok(),
            lines_by_file: FxHashMap::default(),
        }
    }

    /// The whole lines of `anchor`. In a file that is not text, the region is empty.
    pub fn of(&mut self, anchor: &Anchor) -> Value {
        let lines = self
            .lines_by_file
            .entry(anchor.file.clone())
            .or_insert_with(|| {
                let text = self
                    .folder
                    .as_ref()
                    .and_then(|folder| folder.file(&anchor.file).ok().flatten());
                text.unwrap_or_default().lines().map(Columns::of).collect()
            });
        let columns = |line: u32| {
            lines
                .get(line as usize - 1)
                .copied()
                .unwrap_or(Columns::of(""))
        };
        let first = anchor.line.max(1);
        let last = anchor.end_line.max(first);
        json!({
            "startLine": first,
            "startColumn": columns(first).start,
            "endLine": last,
            "endColumn": columns(last).end,
        })
    }
}
