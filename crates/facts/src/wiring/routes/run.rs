//! Decides what to run: the files and functions that make routers, and whatever leads to them.

use std::collections::BTreeSet;

use coderec_packs::Dialect;
use coderec_semantic::value::{Closure, RouterKind, Site, Unit, Val};
use coderec_semantic::{FileId, Symbol, Via};
use coderec_source::path;
use coderec_syntax::{DeclKind, Family, Flags, Kind, Node};
use rustc_hash::{FxHashMap, FxHashSet};

use super::builder::RouteBuilder;
use super::tree::Position;
use crate::wiring::scan::Scans;
use crate::wiring::world::World;

/// Routers are followed through this many callers, and this many levels of inner functions.
const MAX_LEVELS: usize = 6;

/// The lines in `newest`, and those of the calls that lead to them.
pub(super) fn relevant_lines(
    world: &World,
    mut newest: Vec<(FileId, u32)>,
) -> FxHashMap<FileId, Vec<u32>> {
    let mut relevant: FxHashMap<FileId, Vec<u32>> = FxHashMap::default();
    let mut seen = FxHashSet::default();
    for _ in 0..=MAX_LEVELS {
        for (file, line) in std::mem::take(&mut newest) {
            relevant.entry(file).or_default().push(line);
            let (Some(unit), Some(summary)) = (world.unit(file), world.summary(file)) else {
                continue;
            };
            let inner = unit.span_of(line).and_then(|span| summary.around(span));
            for symbol in summary.outward(inner).map(|decl| Symbol { file, decl }) {
                if seen.insert(symbol) {
                    let callers = world.calls.to(world.graph, symbol);
                    let callers =
                        callers.filter(|call| !call.is_auxiliary && call.via <= Via::Value);
                    newest.extend(callers.map(|call| (call.from, call.line)));
                }
            }
        }
    }
    for lines in relevant.values_mut() {
        lines.sort_unstable();
    }
    relevant
}

/// The functions of a file that stand in no other, and in no test.
pub(super) fn outermost_functions(unit: &Unit) -> Vec<Node<'_>> {
    let mut found: Vec<Node> = Vec::new();
    for node in unit.body.root().walk() {
        let is_wanted =
            matches!(node.kind(), Kind::Function | Kind::Lambda) || node.has(Flags::TEST);
        if is_wanted && found.last().is_none_or(|last| last.after() <= node.id()) {
            found.push(node);
        }
    }
    found.retain(|node| !node.has(Flags::TEST));
    found
}

/// Whether a file is run again wherever it is included, and not once as a module is.
fn runs_in_place(unit: &Unit) -> bool {
    unit.family == Family::Php
}

fn root_of(unit: &Unit) -> Site<'_> {
    unit.site(unit.body.root().id())
}

impl<'g> RouteBuilder<'_, 'g> {
    /// The top levels of the files in `first` are run before all else.
    pub fn run_routers(&mut self, scans: &Scans, first: &BTreeSet<FileId>) {
        let world = self.world;
        let mut routing = super::generated::calling_lines(world);
        for (file, found) in scans {
            routing.extend(found.routing.iter().map(|line| (*file, *line)));
        }
        self.host.relevant_lines = relevant_lines(world, routing);
        for (file, found) in scans {
            let rewrites = found.rewrites.iter().map(|pack| (*file, pack.clone()));
            self.host.rewrites.extend(rewrites);
        }
        let mut waiting: Vec<FileId> = self.host.relevant_lines.keys().copied().collect();
        waiting.retain(|file| !world.project[*file].is_sample());
        waiting.sort_unstable();
        let mut done: FxHashSet<FileId> = waiting.iter().copied().collect();
        for unit in first.iter().filter_map(|file| world.unit(*file)) {
            self.fuelled(unit, |this| this.load(unit, true));
        }
        for &kind in &world.rules.routers {
            self.run_root_settings(kind);
            self.run_route_files(kind);
        }
        self.run_class_routers();
        self.run_rest_controllers();
        let mut tried = FxHashSet::default();
        while !waiting.is_empty() {
            let units: Vec<&Unit> = waiting
                .drain(..)
                .filter_map(|file| world.unit(file))
                .collect();
            self.run_units(&units);
            for _ in 0..MAX_LEVELS {
                for function in std::mem::take(&mut self.host.inner_functions) {
                    if tried.insert(function.site.key()) {
                        self.run_function(&function);
                    }
                }
            }
            for unit in units {
                waiting.extend(
                    self.router_users(unit)
                        .into_iter()
                        .filter(|file| done.insert(*file)),
                );
            }
        }
        let mut files: Vec<FileId> = done.into_iter().collect();
        files.sort_unstable();
        self.run_discovered_classes();
        self.add_files_of_heirs(&mut files);
        for unit in files.into_iter().filter_map(|file| world.unit(file)) {
            self.fuelled(unit, |this| this.annotated_routes(unit));
        }
        self.add_generated_controllers();
    }

    /// Runs the top levels of `units`, and then their relevant functions that nothing has called.
    fn run_units(&mut self, units: &[&'g Unit]) {
        for unit in units {
            if runs_in_place(unit) {
                self.run_unless_reached(root_of(unit), |this| this.run_file(unit));
            } else {
                self.fuelled(unit, |this| this.load(unit, true));
            }
        }
        for unit in units {
            self.note_calls_on_own_routers(unit);
            for node in outermost_functions(unit) {
                let function = Closure::new(Site { unit, node }, self.top(unit).frame);
                if self.host.is_relevant(function.site) {
                    self.run_function(&function);
                }
            }
        }
    }

    fn run_function(&mut self, function: &Closure<'g>) {
        self.run_unless_reached(function.site, |this| {
            let result = this.invoke(function, None);
            this.note_result(function.site, result);
        });
    }

    pub fn run_unless_reached(
        &mut self,
        site: Site<'g>,
        work: impl FnOnce(&mut RouteBuilder<'_, 'g>),
    ) {
        if !self.host.reached.contains(&site.key()) {
            self.host.position.run = Some(site.key());
            self.fuelled(site.unit, work);
            self.host.position = Position::default();
        }
    }

    /// Notes that a function or a file is run. Unless this is its own run, that is superseded.
    pub fn note_run(&mut self, site: Site<'g>) {
        if self.host.position.run != Some(site.key()) {
            self.host.reached.insert(site.key());
        }
    }

    /// Makes relevant the lines that name a variable of `unit` which holds a router, and gives
    /// their files.
    fn router_users(&mut self, unit: &'g Unit) -> Vec<FileId> {
        let world = self.world;
        let mut users = Vec::new();
        let summary = world.summary(unit.id);
        for (id, decl) in summary.into_iter().flat_map(|summary| summary.declared()) {
            let symbol = Symbol {
                file: unit.id,
                decl: id,
            };
            if decl.kind != DeclKind::Variable || self.symbol(symbol).as_router().is_none() {
                continue;
            }
            for reference in world.graph.imports.references_to(symbol) {
                if !reference.is_auxiliary
                    && !world.project[reference.file].is_sample()
                    && let Some(user) = world.unit(reference.file)
                {
                    let nodes = user.body.root().walk();
                    let named =
                        nodes.filter(|node| node.kind() == Kind::Name && node.text() == decl.name);
                    let lines = self.host.relevant_lines.entry(user.id).or_default();
                    lines.extend(named.map(|node| user.line(node.span())));
                    lines.sort_unstable();
                    users.push(user.id);
                }
            }
        }
        users
    }

    /// Runs the top level of a module once, if it may make routes or `is_needed`.
    pub fn load(&mut self, unit: &'g Unit, is_needed: bool) {
        let is_wanted = is_needed || self.host.relevant_lines.contains_key(&unit.id);
        if is_wanted && !runs_in_place(unit) && self.host.loaded.insert(unit.id) {
            let at = self.top(unit);
            self.apart(unit, |evaluator| evaluator.eval(unit.body.root(), at));
        }
    }

    /// Runs the top level of a file again, in the group that is open.
    pub fn run_file(&mut self, unit: &'g Unit) {
        let root = root_of(unit);
        if !self.running.contains(&root.key()) {
            self.note_run(root);
            self.running.push(root.key());
            let at = self.fresh_top(unit);
            self.eval(root.node, at);
            self.running.pop();
        }
    }

    /// The file that a path names: from the root if it starts with `/`, or else from a folder above
    /// `site`. The path may be the argument of a helper such as `base_path`.
    pub fn file_named(&self, val: &Val<'g>, site: Site<'g>) -> Option<&'g Unit> {
        let written = match val {
            Val::Opaque(helper) => helper.arguments().first()?.val.known()?,
            _ => val.known()?,
        };
        let start = if written.starts_with('/') {
            ""
        } else {
            path::parent(&site.unit.path)
        };
        let relative = written.trim_start_matches('/');
        let in_dir = |dir| self.world.project.id(&path::join(dir, relative)?);
        self.world.unit(path::ancestors(start).find_map(in_dir)?)
    }

    pub fn include(&mut self, source: &Val<'g>, site: Site<'g>) {
        // The tree leaves out the `__DIR__` before a path.
        let beside = source
            .known()
            .filter(|_| site.node.text().contains("__DIR__"));
        let beside = beside.map(|path| Val::text(path.trim_start_matches('/')));
        let named = beside.and_then(|path| self.file_named(&path, site));
        if let Some(unit) = named.or_else(|| self.file_named(source, site))
            && self.host.relevant_lines.contains_key(&unit.id)
        {
            self.run_file(unit);
        }
    }

    /// Runs the files that are all routes of this kind.
    fn run_route_files(&mut self, kind: RouterKind<'g>) {
        let world = self.world;
        let files = world.project.files().filter(|(_, file)| {
            file.is_product()
                && kind.router.dialect != Some(Dialect::Symfony)
                && kind.framework.has_file(&kind.router.files, &file.path)
        });
        for unit in files.filter_map(|(id, _)| world.unit(id)) {
            self.run_unless_reached(root_of(unit), |this| {
                if kind.router.dialect == Some(Dialect::Rails) {
                    return this.rails_file(kind, unit);
                }
                let root = this.add_top_branch(kind, root_of(unit), true);
                this.host.position.groups.push((kind, root));
                this.run_file(unit);
            });
        }
    }
}
