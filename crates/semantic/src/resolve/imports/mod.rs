//! The import graph: the edges between files, and the declarations that each file uses from others.

mod linker;
mod nominal;

use coderec_syntax::{Name, Timing};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use self::linker::Linker;
use super::{Names, Search, Symbol, UnresolvedKind};
use crate::{FileId, Project, run_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum EdgeKind {
    Import,
    /// An import that passes names on.
    Reexport,
    /// An import that only the type checker sees.
    Type,
    /// `import()`.
    Dynamic,
    /// Rust's `mod x;`, or a `/// <reference path>`.
    Module,
    /// A name that needs no import: one of the same package or namespace, or a full path.
    Name,
    /// A framework makes it, from a string or from the place of a file.
    Convention,
}

/// A dependency of one file on another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edge {
    pub from: FileId,
    pub line: u32,
    pub to: FileId,
    pub timing: Timing,
    pub kind: EdgeKind,
    /// Whether the importing code is a test, a migration or anything else that is not the product.
    pub is_auxiliary: bool,
}

/// An import that should lead to a file of the repository, and does not.
#[derive(Clone, Debug)]
pub struct Unresolved {
    pub file: FileId,
    pub line: u32,
    pub specifier: String,
    pub kind: UnresolvedKind,
    pub is_auxiliary: bool,
}

/// An import of a package outside the repository.
#[derive(Clone, Debug)]
pub struct External {
    pub file: FileId,
    pub line: u32,
    pub package: Name,
    pub is_auxiliary: bool,
}

/// One file's use of a declaration in another.
#[derive(Clone, Copy, Debug)]
pub struct Reference {
    pub symbol: Symbol,
    pub file: FileId,
    /// The line that needs the declaration earliest at run time.
    pub line: u32,
    /// When that line runs.
    pub timing: Timing,
    pub is_auxiliary: bool,
}

/// The import graph of a repository. The public lists are sorted by file, and then by line.
#[derive(Debug, Default)]
pub struct Imports {
    pub edges: Vec<Edge>,
    pub unresolved: Vec<Unresolved>,
    pub externals: Vec<External>,
    /// Sorted by symbol.
    references: Vec<Reference>,
    /// How many of the product's imports were resolved to a file of the repository.
    resolved: usize,
    /// How many of those went through an alias.
    resolved_by_alias: usize,
}

impl Imports {
    pub(crate) fn build(project: &Project, names: &Names) -> Self {
        let parsed = project
            .par_files()
            .filter(|(_, file)| file.summary().is_some());
        let parts: Vec<Self> = parsed
            .map(|(file, _)| Linker::link(Search::new(names, project), file))
            .collect();
        let mut all = Self::default();
        for part in parts {
            all.edges.extend(part.edges);
            all.unresolved.extend(part.unresolved);
            all.externals.extend(part.externals);
            all.references.extend(part.references);
            all.resolved += part.resolved;
            all.resolved_by_alias += part.resolved_by_alias;
        }
        all.references
            .sort_unstable_by_key(|reference| (reference.symbol, reference.file));
        all
    }

    /// The edges that start at `file`.
    pub fn from(&self, file: FileId) -> &[Edge] {
        run_of(&self.edges, file, |edge| edge.from)
    }

    /// The outside packages that `file` imports.
    pub fn externals_of(&self, file: FileId) -> &[External] {
        run_of(&self.externals, file, |external| external.file)
    }

    /// The uses, in other files, of the declarations of `file`.
    pub fn references_into(&self, file: FileId) -> &[Reference] {
        run_of(&self.references, file, |reference| reference.symbol.file)
    }

    pub fn references_to(&self, symbol: Symbol) -> &[Reference] {
        run_of(&self.references, symbol, |reference| reference.symbol)
    }

    fn faults(&self) -> impl Iterator<Item = &Unresolved> {
        self.unresolved
            .iter()
            .filter(|import| import.kind.is_fault() && !import.is_auxiliary)
    }

    /// Returns how many of the product's imports of its own files are unresolved, and their total.
    pub fn unresolved_share(&self) -> (usize, usize) {
        let lost = self.faults().count();
        (lost, lost + self.resolved)
    }

    /// Like [`Self::unresolved_share`], for the imports that go through an alias.
    pub fn unresolved_alias_share(&self) -> (usize, usize) {
        let lost = self
            .faults()
            .filter(|import| import.kind == UnresolvedKind::Alias)
            .count();
        (lost, lost + self.resolved_by_alias)
    }
}
