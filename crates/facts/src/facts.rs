//! All that is known of one tree, and the questions that many readers ask of it.

use coderec_semantic::{Calls, Edge, FileId, Graph, ModuleId, Modules, Project, Symbol, run_of};
use coderec_source::Anchor;
use coderec_source::history::Log;
use coderec_syntax::Node;
use coderec_syntax::Span;
use rayon::prelude::*;

use crate::{Coverage, Endpoints, Mark, Registered, Unit, Units, Wiring};

/// The results of every layer of analysis, which rules, explanations and the snapshot read.
#[derive(Clone, Copy)]
pub struct Facts<'g> {
    pub graph: &'g Graph,
    pub modules: &'g Modules,
    pub calls: &'g Calls,
    pub wiring: &'g Wiring,
    pub units: &'g Units,
    pub log: &'g Log,
}

impl<'g> Facts<'g> {
    pub fn project(&self) -> &'g Project {
        &self.graph.project
    }

    /// Every way into the system, with who may use it.
    pub fn endpoints(&self) -> &'g Endpoints {
        self.wiring.endpoints.get_or_init(|| Endpoints::of(*self))
    }

    /// What the analysis leaves out, as far as witnesses that depend on no pack can show.
    pub fn coverage(&self) -> &'g Coverage {
        self.wiring.coverage.get_or_init(|| Coverage::of(*self))
    }

    pub fn path(&self, file: FileId) -> &'g str {
        &self.project()[file].path
    }

    pub fn unit(&self, file: FileId) -> Option<&'g Unit> {
        self.units.get(self.project(), file)
    }

    pub fn at(&self, file: FileId, line: u32) -> Anchor {
        Anchor::line(self.path(file), line)
    }

    pub fn anchor(&self, edge: &Edge) -> Anchor {
        self.at(edge.from, edge.line)
    }

    pub fn declared_at(&self, symbol: Symbol) -> Anchor {
        self.at(symbol.file, symbol.get(self.project()).line)
    }

    /// The text of any file, with its secrets.
    pub fn read(&self, file: FileId) -> Option<String> {
        self.project().read_text(file)
    }

    /// What `find` gives for each parsed file of the product proper, in the order of files.
    pub fn in_units<T: Send>(&self, find: impl Fn(&'g Unit) -> Vec<T> + Sync + Send) -> Vec<T> {
        let files = self
            .project()
            .par_files()
            .filter(|(_, file)| file.is_core());
        files
            .filter_map(|(id, _)| self.unit(id))
            .flat_map_iter(find)
            .collect()
    }

    /// The name of the declaration around `node`, or nothing at the top level.
    pub fn around(&self, unit: &Unit, node: Node) -> &'g str {
        let Some(summary) = self.project()[unit.id].summary() else {
            return "";
        };
        summary
            .around(node.span())
            .map_or("", |id| &summary.decl(id).name)
    }

    /// What the calls in `file` do, in the order of their lines.
    pub fn marks(&self, file: FileId) -> &'g [Mark] {
        run_of(&self.wiring.marks, file, |mark| mark.file)
    }

    /// The declaration around `span` that other files could name, as the subject of a sentence.
    pub fn owner(&self, file: FileId, span: Span) -> String {
        match self.owner_name(file, span) {
            Some(name) => coderec_source::prose::code(name),
            None => "The file".to_owned(),
        }
    }

    /// The qualified name of the declaration around `span` that other files could name.
    pub fn owner_name(&self, file: FileId, span: Span) -> Option<String> {
        let summary = self.project()[file].summary()?;
        let decl = summary
            .outward(summary.around(span))
            .find(|id| !summary.decl(*id).is_local)?;
        Some(Symbol { file, decl }.qualified(self.project()))
    }

    /// What frameworks load from `file`.
    pub fn registered(&self, file: FileId) -> &'g [Registered] {
        run_of(&self.wiring.registered, file, |entry| entry.file)
    }

    /// The module of a source file, or the one around any other file.
    pub fn module_around(&self, file: FileId) -> Option<ModuleId> {
        self.modules
            .of(file)
            .or_else(|| self.modules.around(self.path(file)))
    }

    /// The declaration's decorators that may hand it to a framework, by their last names.
    pub fn decorators(&self, symbol: Symbol) -> Vec<&'g str> {
        crate::liveness::active_decorators(self, symbol)
    }
}
