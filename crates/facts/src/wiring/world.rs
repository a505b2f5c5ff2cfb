//! What all evaluators of one repository share.

use std::ops::Deref;

use coderec_semantic::value::{Evaluator, Host, Program, Site, Unit, Units};
use coderec_semantic::{Calls, FileId, Framework, Gap, GapKind, Graph, Symbol};
use coderec_source::path;
use coderec_syntax::{DeclKind, Role};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::wiring::rules::Rules;

pub(crate) struct World<'g> {
    pub program: Program<'g>,
    pub graph: &'g Graph,
    pub calls: &'g Calls,
    pub rules: Rules<'g>,
    /// The templates, by their names up to the first dot.
    pub templates: FxHashMap<&'g str, Vec<FileId>>,
    /// The functions that the call graph binds on each line of the product.
    bound: FxHashMap<(FileId, u32), Vec<Symbol>>,
    /// The last name of each type that some class lists as a base.
    base_names: FxHashSet<&'g str>,
}

impl<'g> Deref for World<'g> {
    type Target = Program<'g>;

    fn deref(&self) -> &Program<'g> {
        &self.program
    }
}

impl<'g> World<'g> {
    pub fn new(graph: &'g Graph, calls: &'g Calls, units: &'g Units) -> Self {
        let mut bound: FxHashMap<_, Vec<Symbol>> = FxHashMap::default();
        for call in &calls.bound {
            if !call.is_auxiliary && call.callee.get(&graph.project).kind == DeclKind::Function {
                let on_line = bound.entry((call.from, call.line)).or_default();
                on_line.push(call.callee);
            }
        }
        let mut base_names = FxHashSet::default();
        for (_, file) in graph.project.files().filter(|(_, file)| file.is_product()) {
            let decls = file
                .summary()
                .into_iter()
                .flat_map(|summary| &summary.decls);
            let bases = decls.flat_map(|decl| &decl.bases);
            base_names.extend(bases.map(|base| coderec_packs::Names::last(base)));
        }
        Self {
            program: Program::whole(graph, units),
            graph,
            calls,
            rules: Rules::of(graph),
            templates: crate::wiring::links::templates(graph),
            bound,
            base_names,
        }
    }

    /// The packs for the language of `unit`.
    pub fn frameworks_of(&self, unit: &'g Unit) -> impl Iterator<Item = &'g Framework> + use<'g> {
        let frameworks = self.graph.frameworks.iter();
        frameworks.filter(|framework| framework.speaks(Some(unit.family)))
    }

    /// The function called `name` that the call graph binds on the line of the callee at `site`.
    pub fn bound_method(&self, site: Site, name: &str) -> Option<Symbol> {
        let written = site.node.get(Role::Name).unwrap_or(site.node);
        let line = site.unit.line(written.span());
        let mut on_line = self.bound.get(&(site.unit.id, line))?.iter().copied();
        on_line.find(|function| function.get(self.project).name == name)
    }

    /// Whether some class may inherit from `class`.
    pub fn may_have_subclass(&self, class: Symbol) -> bool {
        self.base_names
            .contains(class.get(self.project).name.as_str())
    }

    pub fn is_same_package(&self, one: &str, other: &str) -> bool {
        let package_at = |dir: &str| {
            let mut packages = self.graph.packages.all.iter();
            packages.position(|package| package.dir == dir && package.is_boundary)
        };
        path::ancestors(one).find_map(package_at) == path::ancestors(other).find_map(package_at)
    }

    /// Does a piece of work on `unit`. If that takes too many steps, the file has a gap.
    pub fn fuelled<H: Host<'g>>(
        &self,
        evaluator: &mut Evaluator<'g, H>,
        unit: &Unit,
        work: impl FnOnce(&mut Evaluator<'g, H>),
    ) {
        if !evaluator.with_fuel(work) {
            self.project.report(Gap {
                kind: GapKind::Wiring,
                file: unit.path.clone(),
                line: None,
                cause: "too much to evaluate, so it may have more routes and variables".to_owned(),
            });
        }
    }
}
