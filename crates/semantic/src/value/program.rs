//! The code that an evaluator can see.

use coderec_packs::Pack;
use coderec_syntax::{DeclKind, Summary};

use super::{Site, Unit, Units};
use crate::{FileId, Graph, Project, Symbol};

#[derive(Clone, Copy)]
enum Extent<'g> {
    /// One file, for manifests and configs that are read before imports can be resolved.
    File(&'g Unit),
    Whole(&'g Graph, &'g Units),
}

#[derive(Clone, Copy)]
pub struct Program<'g> {
    pub project: &'g Project,
    extent: Extent<'g>,
}

impl<'g> Program<'g> {
    pub fn whole(graph: &'g Graph, units: &'g Units) -> Self {
        Self {
            project: &graph.project,
            extent: Extent::Whole(graph, units),
        }
    }

    pub(super) fn of_file(project: &'g Project, unit: &'g Unit) -> Self {
        Self {
            project,
            extent: Extent::File(unit),
        }
    }

    pub(super) fn graph(self) -> Option<&'g Graph> {
        match self.extent {
            Extent::File(_) => None,
            Extent::Whole(graph, _) => Some(graph),
        }
    }

    /// The packs that apply to the repository.
    pub(super) fn packs(self) -> impl Iterator<Item = &'g Pack> {
        let frameworks = self.graph().into_iter().flat_map(|graph| &graph.frameworks);
        frameworks.map(|framework| &framework.pack)
    }

    pub fn unit(self, file: FileId) -> Option<&'g Unit> {
        match self.extent {
            Extent::File(unit) => (unit.id == file).then_some(unit),
            Extent::Whole(_, units) => units.get(self.project, file),
        }
    }

    pub fn summary(self, file: FileId) -> Option<&'g Summary> {
        self.project[file].summary()
    }

    /// The node that declares `symbol`.
    pub fn site(self, symbol: Symbol) -> Option<Site<'g>> {
        Some(self.unit(symbol.file)?.site(symbol.get(self.project).node))
    }

    /// The innermost declaration around a node.
    pub fn around(self, site: Site) -> Option<Symbol> {
        let file = site.unit.id;
        let decl = self.summary(file)?.around(site.node.span())?;
        Some(Symbol { file, decl })
    }

    /// The type that `symbol` is, or is a member of.
    pub fn class_around(self, symbol: Symbol) -> Option<Symbol> {
        let summary = self.summary(symbol.file)?;
        summary.outward(Some(symbol.decl)).find_map(|id| {
            let outer = Symbol { decl: id, ..symbol };
            let decl = summary.decl(id);
            if decl.kind.is_type() {
                Some(outer)
            } else if decl.kind == DeclKind::Impl || decl.is_attached() {
                self.graph()?.names.subject(self.project, outer)
            } else {
                None
            }
        })
    }
}
