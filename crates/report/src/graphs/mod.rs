//! The graphs of files, calls and modules, as JSON, TSV, DOT and Mermaid.

mod around;
mod calls;
mod imports;
mod modules;

use coderec_source::Redacted;
use serde::Serialize;

pub use self::around::{Around, Direction};
pub use self::calls::{CallEdge, CallGraph, CallKind, Grade, SiteCounts, UnresolvedSite};
pub use self::imports::{ImportEdge, ImportGraph, UnresolvedImport};
pub use self::modules::{ModuleEdge, ModuleGraph, ModuleNode};
use crate::document::Diagram;

/// A graph that can be printed in every format.
pub trait Printable: Serialize {
    /// A line of headings, then a line for each edge.
    fn tsv(&self) -> Redacted;
    fn diagram(&self) -> Diagram;
}

/// Lines of cells with tabs between them.
struct Tsv<const N: usize>(Redacted);

impl<const N: usize> Tsv<N> {
    fn new(headings: [&str; N]) -> Self {
        let mut table = Self(Redacted::new());
        table.push(headings);
        table
    }

    fn push(&mut self, cells: [&str; N]) {
        for (index, cell) in cells.into_iter().enumerate() {
            self.0
                .push_escaped(cell, |cell, out| out.push_str(&on_one_line(cell)));
            self.0.push_literal(if index + 1 < N { "\t" } else { "\n" });
        }
    }

    fn finish(self) -> Redacted {
        self.0
    }
}

/// `text` with nothing in it that would end a cell.
fn on_one_line(text: &str) -> String {
    text.replace(['\t', '\n'], " ")
}
