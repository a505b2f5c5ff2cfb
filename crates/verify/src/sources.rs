//! The source's files, read afresh and redacted as the CID's quotations were.

use std::sync::OnceLock;

use coderec_source::text::Lines;
use coderec_source::{Anchor, Tree, redact};

pub(crate) struct Redacted {
    pub text: String,
    pub lines: Lines,
}

impl Redacted {
    /// The lines of `anchor`, if the file has them.
    pub fn at(&self, anchor: &Anchor) -> Option<&str> {
        Some(&self.text[self.lines.bytes_of(anchor.line, anchor.end_line)?])
    }
}

/// Reads each file at most once.
pub(crate) struct Sources<'t> {
    pub tree: &'t dyn Tree,
    files: Vec<OnceLock<Option<Redacted>>>,
}

impl<'t> Sources<'t> {
    pub fn new(tree: &'t dyn Tree) -> Self {
        Self {
            tree,
            files: tree
                .listing()
                .files()
                .iter()
                .map(|_| OnceLock::new())
                .collect(),
        }
    }

    /// The redacted text of a file, if the tree lists it and it is text. No path outside the root
    /// is listed.
    pub fn get(&self, file: &str) -> Option<&Redacted> {
        let read = || {
            let text = redact::clean_in(file, &self.tree.read_text(file).ok()?).into_owned();
            Some(Redacted {
                lines: Lines::new(&text),
                text,
            })
        };
        self.files[self.tree.listing().position(file)?]
            .get_or_init(read)
            .as_ref()
    }

    /// Whether `path` is a listed file, or a folder that holds one.
    pub fn exists(&self, path: &str) -> bool {
        path == "." || self.tree.listing().has_file(path) || self.tree.listing().has_folder(path)
    }
}
