//! Decides what to run: the files and functions that make routers, and whatever leads to them.

use coderec_packs::Dialect;
use coderec_semantic::{FileId, Symbol, is_sample_or_script};
use coderec_source::path;
use coderec_syntax::{DeclKind, Family, Flags, Kind, Node};
use rustc_hash::{FxHashMap, FxHashSet};

use super::tree::{Branch, Routing};
use crate::wiring::eval::{Closure, FunctionId, Item, Machine, Val, World};
use crate::wiring::rules::Make;
use crate::wiring::scan::Found;
use crate::wiring::units::{Site, Unit};

/// Routers are followed through this many callers.
const MAX_CALLERS: usize = 6;

/// The lines that make routers, and those of the calls that lead to them.
fn hot_lines(world: &World, found: &[Found]) -> FxHashMap<FileId, Vec<u32>> {
    let mut new: Vec<(FileId, u32)> = found
        .iter()
        .flat_map(|it| it.routing.iter().filter_map(|line| Some((it.file?, *line))))
        .collect();
    let (mut hot, mut seen) = (
        FxHashMap::<FileId, Vec<u32>>::default(),
        FxHashSet::default(),
    );
    for _ in 0..=MAX_CALLERS {
        for (file, line) in std::mem::take(&mut new) {
            hot.entry(file).or_default().push(line);
            let Some((unit, summary)) = world.unit(file).zip(world.summary(file)) else {
                continue;
            };
            let inner = unit.span_of(line).and_then(|span| summary.around(span));
            for symbol in summary
                .outward(inner)
                .map(|decl| Symbol { file, decl })
                .filter(|it| seen.insert(*it))
            {
                let callers = world
                    .calls
                    .to(world.graph, symbol)
                    .filter(|it| !it.is_auxiliary && it.via <= coderec_semantic::Via::Value);
                new.extend(callers.map(|it| (it.from, it.line)));
            }
        }
    }
    for lines in hot.values_mut() {
        lines.sort_unstable();
    }
    hot
}

/// The functions of a file that stand in no other.
fn outermost(unit: &Unit) -> Vec<Node<'_>> {
    let mut found: Vec<Node> = Vec::new();
    for node in unit
        .body
        .root()
        .walk()
        .filter(|it| matches!(it.kind(), Kind::Function | Kind::Lambda) || it.has(Flags::TEST))
    {
        found.extend(
            found
                .last()
                .is_none_or(|last| last.after() <= node.id())
                .then_some(node),
        );
    }
    found.retain(|it| !it.has(Flags::TEST));
    found
}

impl<'g> Machine<'g> {
    pub(super) fn routing(&mut self) -> &mut Routing<'g> {
        self.routing.get_or_insert_default()
    }

    pub(super) fn branch_at(&mut self, branch: usize) -> &mut Branch<'g> {
        &mut self.routing().branches[branch]
    }

    pub(super) fn run_routers(&mut self, found: &[Found]) {
        let world = self.world;
        let project = self.world.project();
        self.routing().hot = hot_lines(world, found);
        self.routing().rewrites = found
            .iter()
            .flat_map(|it| {
                it.rewrites
                    .iter()
                    .filter_map(|pack| Some((it.file?, pack.clone())))
            })
            .collect();
        let mut waiting: Vec<FileId> = self
            .routing()
            .hot
            .keys()
            .copied()
            .filter(|it| !is_sample_or_script(&project[*it].path))
            .collect();
        waiting.sort_unstable();
        let mut done: FxHashSet<FileId> = waiting.iter().copied().collect();
        for &make in &world.rules.routers {
            self.run_root_settings(make);
            let files = project.files().filter(|(_, it)| {
                it.is_product() && make.framework.has_file(&make.router.files, &it.path)
            });
            for unit in files.filter_map(|(id, _)| world.unit(id)) {
                self.run_own_file(make, unit);
            }
        }
        let mut inner = FxHashSet::default();
        while !waiting.is_empty() {
            let units: Vec<&Unit> = waiting
                .drain(..)
                .filter_map(|file| world.unit(file))
                .collect();
            for unit in &units {
                let root = Site {
                    unit,
                    node: unit.body.root(),
                };
                match unit.family {
                    Family::Php => self.run_unless_reached(root, |this| this.run_file(unit)),
                    _ => self.fuelled(unit, |this| this.load(unit, true)),
                }
            }
            for unit in &units {
                for site in outermost(unit).into_iter().map(|node| Site { unit, node }) {
                    let closure = Closure {
                        site,
                        frame: self.top(unit).frame,
                        this: None,
                    };
                    if self.routing().is_hot(site) {
                        self.run_unless_reached(site, |this| _ = this.invoke(&closure, None));
                    }
                }
            }
            for _ in 0..MAX_CALLERS {
                for closure in std::mem::take(&mut self.routing().made) {
                    if inner.insert(closure.site.key()) {
                        self.run_unless_reached(closure.site, |this| {
                            _ = this.invoke(&closure, None)
                        });
                    }
                }
            }
            waiting = units
                .iter()
                .flat_map(|unit| self.router_users(unit))
                .filter(|file| done.insert(*file))
                .collect();
        }
        let mut files: Vec<FileId> = done.into_iter().collect();
        files.sort_unstable();
        for unit in files.into_iter().filter_map(|file| world.unit(file)) {
            self.fuelled(unit, |this| this.annotated_routes(unit));
        }
    }

    fn run_unless_reached(&mut self, site: Site<'g>, work: impl FnOnce(&mut Self)) {
        if !self.routing().reached.contains(&site.key()) {
            self.routing().place.run = Some(site.key());
            self.fuelled(site.unit, work);
            self.routing().place = Default::default();
        }
    }

    pub(crate) fn note_run(&mut self, site: Site<'g>) {
        let key: FunctionId = site.key();
        if let Some(routing) = self.routing.as_mut().filter(|it| it.place.run != Some(key)) {
            routing.reached.insert(key);
        }
    }

    /// Makes hot the lines that name a variable of `unit` which holds a router, and gives their
    /// files.
    fn router_users(&mut self, unit: &'g Unit) -> Vec<FileId> {
        let world = self.world;
        let mut users = Vec::new();
        let variables = world
            .summary(unit.id)
            .into_iter()
            .flat_map(|it| it.declared())
            .filter(|(_, it)| it.kind == DeclKind::Variable);
        for (symbol, decl) in variables.map(|(id, decl)| {
            (
                Symbol {
                    file: unit.id,
                    decl: id,
                },
                decl,
            )
        }) {
            if matches!(self.symbol(symbol), Val::Router(..)) {
                let references = world
                    .graph
                    .imports
                    .references_to(symbol)
                    .iter()
                    .filter(|it| !it.is_auxiliary);
                for user in references
                    .filter_map(|it| world.unit(it.file))
                    .filter(|it| !is_sample_or_script(&it.path))
                {
                    let named = user
                        .body
                        .root()
                        .walk()
                        .filter(|it| it.kind() == Kind::Name && it.text() == decl.name);
                    let lines = self.routing().hot.entry(user.id).or_default();
                    lines.extend(named.map(|it| user.line(it.span())));
                    lines.sort_unstable();
                    users.push(user.id);
                }
            }
        }
        users
    }

    /// Runs the top level of a file once, if it may make routes or `is_needed`.
    pub(crate) fn load(&mut self, unit: &'g Unit, is_needed: bool) {
        let Some(routing) = self.routing.as_mut().filter(|_| unit.family != Family::Php) else {
            return;
        };
        if (is_needed || routing.hot.contains_key(&unit.id)) && routing.loaded.insert(unit.id) {
            let at = self.top(unit);
            self.apart(unit, |this| this.eval(unit.body.root(), at));
        }
    }

    /// Runs the top level of a file again, in the group that is open.
    pub(super) fn run_file(&mut self, unit: &'g Unit) {
        let site = Site {
            unit,
            node: unit.body.root(),
        };
        if !self.running.contains(&site.key()) {
            self.note_run(site);
            self.running.push(site.key());
            let at = self.fresh_top(unit);
            self.eval(site.node, at);
            self.running.pop();
        }
    }

    /// The file that a path names: from the root if it starts with `/`, or else from a folder above
    /// `site`.
    pub(super) fn file_named(&self, val: &Val<'g>, site: Site<'g>) -> Option<&'g Unit> {
        let given = if let Val::CallResult(made) = val {
            &made.args.as_ref()?.first()?.val
        } else {
            val
        };
        let written = given.known()?;
        let project = self.world.project();
        let mut dirs = path::ancestors(if written.starts_with('/') {
            ""
        } else {
            path::parent(&site.unit.path)
        });
        self.world.unit(
            dirs.find_map(|dir| project.id(&path::join(dir, written.trim_start_matches('/'))?))?,
        )
    }

    /// PHP's `require`.
    pub(crate) fn include(&mut self, source: &Val<'g>, site: Site<'g>) {
        let unit = self.file_named(source, site).filter(|it| {
            self.routing
                .as_ref()
                .is_some_and(|routing| routing.hot.contains_key(&it.id))
        });
        if let Some(unit) = unit {
            self.run_file(unit);
        }
    }

    /// Runs a file that is all routes.
    fn run_own_file(&mut self, make: Make<'g>, unit: &'g Unit) {
        let site = Site {
            unit,
            node: unit.body.root(),
        };
        self.run_unless_reached(site, |this| {
            if make.router.dialect == Some(Dialect::Rails) {
                return this.rails_file(make, unit);
            }
            let root = this.sprout(make, site, None);
            this.branch_at(root).is_root = true;
            this.routing().place.groups.push((make, root));
            this.run_file(unit);
        });
    }

    /// The declarations of the setting `name`, in the files that declare one of `marks` or lie
    /// beside one that does.
    pub(crate) fn settings(&self, marks: &[String], name: &str) -> Vec<Symbol> {
        let project = self.world.project();
        let declaring = |name: &str| -> Vec<Symbol> {
            let summaries = project
                .summaries(Family::Python)
                .filter(|(file, _)| project[*file].is_product());
            let found = summaries.filter_map(|(file, summary)| {
                summary
                    .declared()
                    .find(|(_, it)| it.parent.is_none() && it.name == name)
                    .map(|(decl, _)| Symbol { file, decl })
            });
            found
                .filter(|it| {
                    !is_sample_or_script(&project[it.file].path)
                        && !path::name(&project[it.file].path).contains("test")
                })
                .collect()
        };
        let marked: Vec<FileId> = marks
            .iter()
            .flat_map(|mark| declaring(mark))
            .map(|it| it.file)
            .collect();
        let dir = |file: FileId| path::parent(&project[file].path);
        let mut found = declaring(name);
        found.retain(|it| marked.iter().any(|file| dir(*file) == dir(it.file)));
        found.sort_by_key(|it| {
            marked
                .iter()
                .position(|file| *file == it.file)
                .unwrap_or(usize::MAX)
        });
        found
    }

    /// Mounts the modules that a setting names as the root.
    fn run_root_settings(&mut self, make: Make<'g>) {
        let (Some(name), Some(settings)) =
            (&make.router.root_setting, &make.framework.pack.settings)
        else {
            return;
        };
        for symbol in self.settings(&settings.declares, name) {
            let Some(site) = self.world.site(symbol) else {
                continue;
            };
            self.fuelled(site.unit, |this| {
                let root = this.sprout(make, site, None);
                let module = Item::new(this.symbol(symbol), site);
                this.branch_at(root).is_root = true;
                this.mount(root, &module);
                let listed = make
                    .router
                    .guard_setting
                    .as_ref()
                    .and_then(|name| this.setting(&settings.declares, name));
                let guards = listed
                    .iter()
                    .flat_map(Item::each)
                    .filter(|it| it.val.known().is_some())
                    .map(super::guards::guard);
                this.branch_at(root).guards = guards.collect();
            });
        }
    }
}
