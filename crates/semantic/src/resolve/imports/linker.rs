//! Turns the imports and the uses of one file into edges and references.

use coderec_source::redact;
use coderec_syntax::{
    DeclId, DeclKind, Family, Flags, Import, ImportForm, ItemForm, Space, Timing, Use,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Edge, EdgeKind, External, Imports, Reference, Unresolved};
use crate::FileId;
use crate::resolve::{ImportSource, Search, Symbol, Target, UnresolvedKind, python};

/// Collects the edges and the references of one file.
pub(super) struct Linker<'g> {
    pub search: Search<'g>,
    pub file: FileId,
    pub family: Option<Family>,
    found: Imports,
    /// For each declaration, the use that needs it earliest.
    references: FxHashMap<Symbol, Reference>,
}

/// Where a dependency is written, and when it is needed.
#[derive(Clone, Copy)]
pub(super) struct Site {
    line: u32,
    timing: Timing,
    is_auxiliary: bool,
}

impl<'g> Linker<'g> {
    pub fn link(search: Search<'g>, file: FileId) -> Imports {
        let summary = search.summary(file);
        let family = search.project[file].family();
        let mut this = Self {
            search,
            file,
            family,
            found: Imports::default(),
            references: FxHashMap::default(),
        };
        let value_uses = summary
            .uses
            .iter()
            .filter(|usage| usage.timing != Timing::Types);
        let values: FxHashSet<&str> = value_uses
            .filter_map(|usage| usage.path.split('.').next())
            .collect();
        for (index, import) in summary.imports.iter().enumerate() {
            let mut site = this.site(
                import.line,
                import.timing,
                import.flags.contains(Flags::TEST),
            );
            // The TypeScript compiler drops an import whose names are only used as types.
            let is_unused = !import.items.is_empty()
                && !import
                    .items
                    .iter()
                    .any(|item| values.contains(item.local.as_str()));
            if is_unused && this.is_typescript() && !import.flags.contains(Flags::PUBLIC) {
                site.timing = Timing::Types;
            }
            if family == Some(Family::Rust) && import.form != ImportForm::Module {
                this.link_rust_import(index, import, site);
            } else if family.is_some_and(Family::is_nominal) && !import.items.is_empty() {
                this.link_nominal_import(index, import, site);
            } else {
                this.link_import(index, import, site);
            }
        }
        for usage in summary.uses.iter() {
            this.link_use(usage);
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

    pub fn add_edge(&mut self, to: FileId, kind: EdgeKind, site: Site) {
        if to != self.file {
            self.found.edges.push(Edge {
                from: self.file,
                line: site.line,
                to,
                timing: site.timing,
                kind,
                is_auxiliary: site.is_auxiliary,
            });
        }
    }

    /// Records a use of `target`, if that is a declaration in another file.
    pub fn add_reference(&mut self, target: Target, site: Site) {
        let Target::Decl(symbol) = target else {
            return;
        };
        if symbol.file == self.file {
            return;
        }
        // A use of a member is also a use of the types around it. It is not a use of a namespace
        // that spans files, since no one file owns that.
        let summary = self.search.summary(symbol.file);
        let is_nominal = self.family.is_some_and(Family::is_nominal);
        let is_owned = |id: &DeclId| !is_nominal || summary.decl(*id).kind != DeclKind::Namespace;
        for decl in summary.outward(Some(symbol.decl)).filter(is_owned) {
            let new = Reference {
                symbol: Symbol { decl, ..symbol },
                file: self.file,
                line: site.line,
                timing: site.timing,
                is_auxiliary: site.is_auxiliary,
            };
            let kept = self.references.entry(new.symbol).or_insert(new);
            *kept = std::cmp::min_by_key(*kept, new, |reference| {
                (reference.is_auxiliary, reference.timing, reference.line)
            });
        }
    }

    pub fn add_unresolved(&mut self, import: &Import, kind: UnresolvedKind, site: Site) {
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

    /// Records an import of an external package, unless the file already has one that counts for as
    /// much. An empty name stands for the standard library, which is not recorded.
    pub fn add_external(&mut self, package: &str, site: Site) {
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

    /// Counts an import that was resolved, if it is the product's.
    pub fn count_resolved(&mut self, by_alias: bool, site: Site) {
        if !site.is_auxiliary {
            self.found.resolved += 1;
            self.found.resolved_by_alias += usize::from(by_alias);
        }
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

    fn link_import(&mut self, index: usize, import: &Import, site: Site) {
        let (module, by_alias) = match self.search.source(self.file, index) {
            ImportSource::Found { target, by_alias } => (*target, *by_alias),
            ImportSource::External(package) => return self.add_external(package, site),
            ImportSource::Unresolved(kind) => return self.add_unresolved(import, *kind, site),
        };
        self.count_resolved(by_alias, site);
        let project = self.search.project;
        let kind = self.kind_of(import, site);
        let files: Vec<FileId> = match self.family {
            Some(Family::Rust) => self
                .search
                .names
                .rust
                .module_files(self.file, index)
                .to_vec(),
            // In `from package import name`, the name may be a module of its own.
            Some(Family::Python) if !import.items.is_empty() => {
                let submodule = |name: &str| {
                    python::submodule(project, module, name)
                        .filter(|found| matches!(found, Target::File(_)))
                };
                let module_of = |item: &coderec_syntax::Item| match item.form {
                    ItemForm::Named => submodule(&item.name).unwrap_or(module),
                    _ => module,
                };
                import
                    .items
                    .iter()
                    .filter_map(|item| module_of(item).file())
                    .collect()
            }
            _ => module.file().into_iter().collect(),
        };
        for to in files {
            self.add_edge(to, kind, site);
        }
        // A re-export passes names on without using them.
        if import.flags.contains(Flags::PUBLIC) {
            return;
        }
        // Python reads each name as it imports it. A JavaScript import only binds the name, and its
        // uses tell when it is needed.
        let timing = if self.family == Some(Family::Python) {
            site.timing
        } else {
            Timing::Types
        };
        for (position, item) in import.items.iter().enumerate() {
            let space = if item.is_type {
                Space::Type
            } else {
                Space::Value
            };
            if let Some(target) = self.search.item(self.file, index, position, space) {
                self.add_reference(target, Site { timing, ..site });
            }
        }
    }

    fn link_rust_import(&mut self, index: usize, import: &Import, site: Site) {
        // One `use` imports a name from every namespace that has it.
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
            match self.search.possible_origin(*module) {
                Some(origin) => targets.push(origin),
                None => return self.add_unresolved(import, UnresolvedKind::Missing, site),
            }
        }
        self.add_external_crate(&import.source, site);
        if targets.iter().any(|target| *target != Target::External) {
            self.count_resolved(false, site);
        }
        for target in targets
            .into_iter()
            .flat_map(|target| self.search.with_cfg_alternatives(target))
            .collect::<Vec<_>>()
        {
            if let Some(to) = target.file() {
                self.add_edge(to, self.kind_of(import, site), site);
            }
            if !import.flags.contains(Flags::PUBLIC) {
                self.add_reference(target, site);
            }
        }
    }

    /// Records the external crate that `path` starts with, if there is one.
    fn add_external_crate(&mut self, path: &str, site: Site) {
        let first = path.split('.').next().unwrap_or_default();
        if let Some(package) = self.search.names.rust.external_package(self.file, first) {
            self.add_external(package, site);
        }
    }

    fn link_use(&mut self, usage: &Use) {
        let site = self.site(usage.line, usage.timing, usage.is_test);
        if self.family == Some(Family::Go) {
            return self.link_go_use(usage, site);
        }
        if self.family.is_some_and(Family::is_nominal) {
            return self.link_nominal_use(usage, site);
        }
        let Some((target, length)) = self.search.resolve_use(self.file, usage) else {
            return;
        };
        if self.family == Some(Family::Script) && usage.import.is_none() {
            let imported = self.search.auto_imported(
                self.file,
                usage.path.split('.').next().unwrap_or_default(),
                usage.space,
            );
            if let Some(to) = imported.and_then(Target::file) {
                self.add_edge(to, EdgeKind::Convention, site);
            }
        }
        if self.family != Some(Family::Rust) {
            return self.add_reference(target, site);
        }
        if target == Target::External && length > 1 {
            self.add_external_crate(&usage.path, site);
        }
        if length == usage.path.split('.').count() || matches!(target, Target::Decl(_)) {
            for target in self.search.with_cfg_alternatives(target) {
                self.add_reference(target, site);
                if let Some(to) = target.file() {
                    self.add_edge(to, EdgeKind::Name, site);
                }
            }
        }
    }

    /// Adds an edge to each file that declares the used name. A Go import names a whole folder, so
    /// only the uses tell which files are needed. The edge is put on the line of the import.
    fn link_go_use(&mut self, usage: &Use, site: Site) {
        let mut path = usage.path.split('.');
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
                match line {
                    Some(line) => {
                        let import_site = Site {
                            line,
                            timing: Timing::Load,
                            ..site
                        };
                        self.add_edge(symbol.file, EdgeKind::Import, import_site);
                    }
                    None => self.add_edge(symbol.file, EdgeKind::Name, site),
                }
                self.add_reference(Target::Decl(symbol), site);
            }
        }
    }

    fn finish(mut self) -> Imports {
        // A Go import still runs its package's `init` functions, even if no declaration is used.
        for (index, import) in self.search.summary(self.file).imports.iter().enumerate() {
            if let Some(Target::Package(package)) = self.search.source(self.file, index).target()
                && !self
                    .found
                    .edges
                    .iter()
                    .any(|edge| edge.line == import.line && edge.kind == EdgeKind::Import)
                && let Some(to) = self.search.names.go.any_file(self.search.project, package)
            {
                self.add_edge(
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
        self.found.externals.sort_by_key(|external| external.line);
        self.found.references = self.references.into_values().collect();
        self.found
    }
}
