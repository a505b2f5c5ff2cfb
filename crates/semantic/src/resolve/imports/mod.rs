//! The edges between files, and which declarations each file uses across them.

mod nominal;

use coderec_source::redact;
use coderec_syntax::{
    DeclId, DeclKind, Family, Flags, Import, ImportForm, ItemForm, Name, Space, Timing, Use,
};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Names, Search, Source, Symbol, Target, UnresolvedKind, python};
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edge {
    pub from: FileId,
    pub line: u32,
    pub to: FileId,
    pub timing: Timing,
    pub kind: EdgeKind,
    /// Whether it is made by a test, a migration or any other code that is not the product's.
    pub is_auxiliary: bool,
}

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
    /// The line that needs it soonest, and when that is.
    pub line: u32,
    pub timing: Timing,
    pub is_auxiliary: bool,
}

/// Each list is in the order of files, then of lines.
#[derive(Debug, Default)]
pub struct Imports {
    pub edges: Vec<Edge>,
    pub unresolved: Vec<Unresolved>,
    pub externals: Vec<External>,
    /// In the order of their symbols.
    references: Vec<Reference>,
    /// How many of the product's imports were resolved to the repository, and how many of those by
    /// an alias.
    resolved: (usize, usize),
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
            all.resolved = (
                all.resolved.0 + part.resolved.0,
                all.resolved.1 + part.resolved.1,
            );
        }
        all.references
            .sort_unstable_by_key(|it| (it.symbol, it.file));
        all
    }

    /// The edges that start at `file`.
    pub fn from(&self, file: FileId) -> &[Edge] {
        run_of(&self.edges, file, |edge| edge.from)
    }

    /// The outside packages that `file` imports.
    pub fn externals_of(&self, file: FileId) -> &[External] {
        run_of(&self.externals, file, |it| it.file)
    }

    /// The uses, in other files, of the declarations of `file`.
    pub fn references_into(&self, file: FileId) -> &[Reference] {
        run_of(&self.references, file, |it| it.symbol.file)
    }

    pub fn references_to(&self, symbol: Symbol) -> &[Reference] {
        run_of(&self.references, symbol, |it| it.symbol)
    }

    fn faults(&self) -> impl Iterator<Item = &Unresolved> {
        self.unresolved
            .iter()
            .filter(|it| it.kind.is_fault() && !it.is_auxiliary)
    }

    /// Of the product's imports of its own files: how many are unresolved, and how many there are.
    pub fn unresolved_share(&self) -> (usize, usize) {
        let lost = self.faults().count();
        (lost, lost + self.resolved.0)
    }

    /// The same for those that go through an alias.
    pub fn unresolved_alias_share(&self) -> (usize, usize) {
        let lost = self
            .faults()
            .filter(|it| it.kind == UnresolvedKind::Alias)
            .count();
        (lost, lost + self.resolved.1)
    }
}

/// Links one file.
struct Linker<'g> {
    search: Search<'g>,
    file: FileId,
    family: Option<Family>,
    found: Imports,
    references: FxHashMap<Symbol, Reference>,
}

/// Where a dependency is written.
#[derive(Clone, Copy)]
struct Site {
    line: u32,
    timing: Timing,
    is_auxiliary: bool,
}

impl<'g> Linker<'g> {
    fn link(search: Search<'g>, file: FileId) -> Imports {
        let summary = search.summary(file);
        let family = search.project[file].family();
        let mut this = Self {
            search,
            file,
            family,
            found: Imports::default(),
            references: FxHashMap::default(),
        };
        let values = summary.uses.iter().filter(|it| it.timing != Timing::Types);
        let values: FxHashSet<&str> = values.filter_map(|it| it.path.split('.').next()).collect();
        for (index, import) in summary.imports.iter().enumerate() {
            let mut site = this.site(
                import.line,
                import.timing,
                import.flags.contains(Flags::TEST),
            );
            // The compiler drops an import of which only types are used.
            let is_unused = !import.items.is_empty()
                && !import
                    .items
                    .iter()
                    .any(|item| values.contains(item.local.as_str()));
            if is_unused && this.is_typescript() && !import.flags.contains(Flags::PUBLIC) {
                site.timing = Timing::Types;
            }
            if family == Some(Family::Rust) && import.form != ImportForm::Module {
                this.rust_use(index, import, site);
            } else if family.is_some_and(Family::is_nominal) && !import.items.is_empty() {
                this.nominal_import(index, import, site);
            } else {
                this.import(index, import, site);
            }
        }
        for it in summary.uses.iter() {
            this.use_(it);
        }
        this.finish()
    }

    fn is_typescript(&self) -> bool {
        self.search.project[self.file]
            .language
            .is_some_and(|language| language.name == "TypeScript")
    }

    fn site(&self, line: u32, timing: Timing, is_test: bool) -> Site {
        let role = self.search.project[self.file].role;
        Site {
            line,
            timing,
            is_auxiliary: is_test || !role.ships(),
        }
    }

    fn edge(
        &mut self,
        to: FileId,
        kind: EdgeKind,
        Site {
            line,
            timing,
            is_auxiliary,
        }: Site,
    ) {
        if to != self.file {
            self.found.edges.push(Edge {
                from: self.file,
                line,
                to,
                timing,
                kind,
                is_auxiliary,
            });
        }
    }

    fn refer(
        &mut self,
        target: Option<Target>,
        Site {
            line,
            timing,
            is_auxiliary,
        }: Site,
    ) {
        let Some(Target::Decl(symbol)) = target else {
            return;
        };
        // A use of a member is a use of its type too.
        let summary = self.search.summary(symbol.file);
        let is_nominal = self.family.is_some_and(Family::is_nominal);
        let is_owned = |id: &DeclId| !is_nominal || summary.decl(*id).kind != DeclKind::Namespace;
        for decl in summary
            .outward(Some(symbol.decl))
            .filter(|id| symbol.file != self.file && is_owned(id))
        {
            let new = Reference {
                symbol: Symbol { decl, ..symbol },
                file: self.file,
                line,
                timing,
                is_auxiliary,
            };
            let kept = self.references.entry(new.symbol).or_insert(new);
            *kept = std::cmp::min_by_key(*kept, new, |it| (it.is_auxiliary, it.timing, it.line));
        }
    }

    fn lost(&mut self, import: &Import, kind: UnresolvedKind, site: Site) {
        let written = if self.family == Some(Family::Rust) {
            import.source.replace('.', "::")
        } else {
            import.source.to_string()
        };
        let specifier = redact::clean(&written).into_owned();
        self.found.unresolved.push(Unresolved {
            file: self.file,
            line: site.line,
            specifier,
            kind,
            is_auxiliary: site.is_auxiliary,
        });
    }

    fn outside(&mut self, package: &str, site: Site) {
        if !package.is_empty()
            && !self
                .found
                .externals
                .iter()
                .any(|known| known.package == package && known.is_auxiliary <= site.is_auxiliary)
        {
            let package = redact::clean(package).into();
            self.found.externals.push(External {
                file: self.file,
                line: site.line,
                package,
                is_auxiliary: site.is_auxiliary,
            });
        }
    }

    fn count(&mut self, by_alias: bool, site: Site) {
        self.found.resolved.0 += usize::from(!site.is_auxiliary);
        self.found.resolved.1 += usize::from(!site.is_auxiliary && by_alias);
    }

    fn kind_of(&self, import: &Import, site: Site) -> EdgeKind {
        match import.form {
            _ if self.family == Some(Family::Template) => EdgeKind::Convention,
            ImportForm::Module if self.family.is_some_and(Family::is_nominal) => EdgeKind::Import,
            ImportForm::Module => EdgeKind::Module,
            ImportForm::Dynamic => EdgeKind::Dynamic,
            ImportForm::Located => EdgeKind::Convention,
            _ if site.timing == Timing::Types => EdgeKind::Type,
            _ if import.flags.contains(Flags::PUBLIC) => EdgeKind::Reexport,
            _ => EdgeKind::Import,
        }
    }

    fn import(&mut self, index: usize, import: &Import, site: Site) {
        let (module, by_alias) = match self.search.source(self.file, index) {
            Source::Found { target, by_alias } => (*target, *by_alias),
            Source::External(package) => return self.outside(package, site),
            Source::Lost(kind) => return self.lost(import, *kind, site),
        };
        self.count(by_alias, site);
        let project = self.search.project;
        let kind = self.kind_of(import, site);
        let files: Vec<FileId> = match self.family {
            Some(Family::Rust) => self
                .search
                .names
                .rust
                .module_files(self.file, index)
                .to_vec(),
            Some(Family::Python) if !import.items.is_empty() => {
                let submodule = |name: &str| {
                    python::submodule(project, module, name)
                        .filter(|found| matches!(found, Target::File(_)))
                };
                let modules = import.items.iter().map(|item| {
                    Some(item)
                        .filter(|it| it.form == ItemForm::Named)
                        .and_then(|it| submodule(&it.name))
                });
                modules
                    .filter_map(|found| file_of(found.unwrap_or(module)))
                    .collect()
            }
            _ => file_of(module).into_iter().collect(),
        };
        for to in files {
            self.edge(to, kind, site);
        }
        // Python reads each name as it imports it. A script's import only binds, and its uses tell
        // when.
        let timing = if self.family == Some(Family::Python) {
            site.timing
        } else {
            Timing::Types
        };
        for item in (0..import.items.len()).filter(|_| !import.flags.contains(Flags::PUBLIC)) {
            let target = self.search.item(
                self.file,
                index,
                item,
                if import.items[item].is_type {
                    Space::Type
                } else {
                    Space::Value
                },
            );
            self.refer(target, Site { timing, ..site });
        }
    }

    fn rust_use(&mut self, index: usize, import: &Import, site: Site) {
        let spaces = [Space::Type, Space::Value, Space::Macro];
        let found: Vec<(Target, usize)> = spaces
            .into_iter()
            .filter_map(|space| self.search.rust_import_prefix(self.file, index, space))
            .collect();
        let mut targets: Vec<Target> = found
            .iter()
            .filter(|(_, left)| *left == 0)
            .map(|(target, _)| *target)
            .collect();
        if let ([], Some((module, _))) = (&targets[..], found.first()) {
            match self.search.unseen_origin(*module) {
                Some(origin) => targets.push(origin),
                None => return self.lost(import, UnresolvedKind::Missing, site),
            }
        }
        self.rust_crate(&import.source, site);
        if targets.iter().any(|target| *target != Target::External) {
            self.count(false, site);
        }
        for target in targets
            .into_iter()
            .flat_map(|target| self.search.with_twins(target))
            .collect::<Vec<_>>()
        {
            if let Some(to) = file_of(target) {
                self.edge(to, self.kind_of(import, site), site);
            }
            self.refer(
                Some(target).filter(|_| !import.flags.contains(Flags::PUBLIC)),
                site,
            );
        }
    }

    /// Records the outside crate that `path` starts with, if it starts with one.
    fn rust_crate(&mut self, path: &str, site: Site) {
        let first = path.split('.').next().unwrap_or_default();
        if let Some(package) = self.search.names.rust.outside_package(self.file, first) {
            self.outside(package, site);
        }
    }

    fn use_(&mut self, it: &Use) {
        let site = self.site(it.line, it.timing, it.is_test);
        if self.family == Some(Family::Go) {
            return self.go_use(it, site);
        }
        if self.family.is_some_and(Family::is_nominal) {
            return self.nominal_use(it, site);
        }
        let Some((target, length)) = self.search.use_(self.file, it) else {
            return;
        };
        if self.family == Some(Family::Script) && it.import.is_none() {
            let imported = self.search.auto_imported(
                self.file,
                it.path.split('.').next().unwrap_or_default(),
                it.space,
            );
            if let Some(to) = imported.and_then(file_of) {
                self.edge(to, EdgeKind::Convention, site);
            }
        }
        if self.family != Some(Family::Rust) {
            return self.refer(Some(target), site);
        }
        if target == Target::External && length > 1 {
            self.rust_crate(&it.path, site);
        }
        if length == it.path.split('.').count() || matches!(target, Target::Decl(_)) {
            for target in self.search.with_twins(target) {
                self.refer(Some(target), site);
                if let Some(to) = file_of(target) {
                    self.edge(to, EdgeKind::Name, site);
                }
            }
        }
    }

    /// An edge to each file that declares the name, on the line of the import that brings it.
    fn go_use(&mut self, it: &Use, site: Site) {
        let mut path = it.path.split('.');
        let first = path.next().unwrap_or_default();
        let (name, packages) = match self.search.go_import(self.file, first) {
            Some(import) => match self.search.source(self.file, import).target() {
                Some(Target::Package(package)) => (
                    path.next().unwrap_or_default(),
                    vec![(package, Some(import))],
                ),
                _ => return,
            },
            None => (first, self.search.go_scopes(self.file)),
        };
        for (package, import) in packages {
            let line = import.map(|import| self.search.summary(self.file).imports[import].line);
            for symbol in
                self.search
                    .names
                    .go
                    .declarations(package, name, self.search.project, self.file)
            {
                let kind = if line.is_some() {
                    EdgeKind::Import
                } else {
                    EdgeKind::Name
                };
                self.edge(
                    symbol.file,
                    kind,
                    line.map_or(site, |line| Site {
                        line,
                        timing: Timing::Load,
                        ..site
                    }),
                );
                self.refer(Some(Target::Decl(symbol)), site);
            }
        }
    }

    fn finish(mut self) -> Imports {
        // A Go import of which no declaration is named still runs its package.
        for (index, import) in self.search.summary(self.file).imports.iter().enumerate() {
            if let Some(Target::Package(package)) = self.search.source(self.file, index).target()
                && !self
                    .found
                    .edges
                    .iter()
                    .any(|edge| edge.line == import.line && edge.kind == EdgeKind::Import)
                && let Some(to) = self.search.names.go.any_file(self.search.project, package)
            {
                self.edge(
                    to,
                    EdgeKind::Import,
                    self.site(import.line, Timing::Load, false),
                );
            }
        }
        let edges = &mut self.found.edges;
        // A name adds an edge only where no import, and no earlier name, has made one.
        edges.sort_unstable_by_key(|edge| {
            (
                edge.to,
                edge.is_auxiliary,
                edge.kind == EdgeKind::Name,
                *edge,
            )
        });
        edges.dedup_by(|next, kept| {
            next.to == kept.to && (next.kind == EdgeKind::Name || next.line == kept.line)
        });
        edges.sort_unstable();
        self.found.externals.sort_by_key(|it| it.line);
        self.found.references = self.references.into_values().collect();
        self.found
    }
}

fn file_of(target: Target) -> Option<FileId> {
    match target {
        Target::File(file) | Target::Decl(Symbol { file, .. }) => Some(file),
        _ => None,
    }
}
