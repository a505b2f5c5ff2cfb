//! Follows a path of names through scopes, imports and members.

use coderec_syntax::{DeclId, DeclKind, Family, Name, Space, Summary, Use};
use rustc_hash::FxHashMap;

use super::index::{Definition, FileIndex};
use super::{ImportSource, Names, Symbol, Target, python, summary};
use crate::{FileId, Project};

/// The top level of a file, or the inside of a declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Scope {
    pub file: FileId,
    pub inner: Option<DeclId>,
}

impl Scope {
    pub fn top(file: FileId) -> Self {
        Self { file, inner: None }
    }

    /// The body of the declaration `owner`.
    pub fn inside(owner: Symbol) -> Self {
        Self {
            file: owner.file,
            inner: Some(owner.decl),
        }
    }
}

/// A run of lookups, with a cache that saves repeated work and ends cycles. Each language adds its
/// rules to this type in its own file.
pub(crate) struct Search<'g> {
    pub(super) names: &'g Names,
    pub(super) project: &'g Project,
    /// The result of each query. A query that is still in progress has the result `None`.
    cache: FxHashMap<Query, Option<Target>>,
    /// The queries that found nothing while another was in progress.
    provisional_misses: Vec<Query>,
    depth: u32,
}

#[derive(PartialEq, Eq, Hash)]
struct Query {
    scope: Scope,
    name: Name,
    space: Space,
    /// Whether the query comes from another module, which sees only what is exported.
    is_outside: bool,
}

/// A chain of re-exports is followed no deeper than this, which protects the stack.
const MAX_DEPTH: u32 = 200;

impl<'g> Search<'g> {
    pub fn new(names: &'g Names, project: &'g Project) -> Self {
        Self {
            names,
            project,
            cache: FxHashMap::default(),
            provisional_misses: Vec::new(),
            depth: 0,
        }
    }

    pub fn summary(&self, file: FileId) -> &'g Summary {
        summary(self.project, file)
    }

    pub fn index(&self, file: FileId) -> &'g FileIndex {
        &self.names.indexes[file.index()]
    }

    pub(super) fn source(&self, file: FileId, import: usize) -> &'g ImportSource {
        &self.names.sources[file.index()][import]
    }

    /// Runs `answer` unless the same query has a cached result. While it runs, the same query finds
    /// nothing, which ends a cycle of imports.
    pub(super) fn once(
        &mut self,
        scope: Scope,
        name: &str,
        space: Space,
        is_outside: bool,
        answer: impl FnOnce(&mut Self) -> Option<Target>,
    ) -> Option<Target> {
        let query = || Query {
            scope,
            name: name.into(),
            space,
            is_outside,
        };
        if let Some(known) = self.cache.get(&query()) {
            return *known;
        }
        if self.depth >= MAX_DEPTH {
            return None;
        }
        self.cache.insert(query(), None);
        self.depth += 1;
        let found = answer(self);
        self.depth -= 1;
        self.cache.insert(query(), found);
        if self.depth == 0 {
            // A nested query may have failed only because it ran into the cycle guard, so its
            // result is not kept.
            for query in self.provisional_misses.drain(..) {
                self.cache.remove(&query);
            }
        } else if found.is_none() {
            self.provisional_misses.push(query());
        }
        found
    }

    pub(super) fn resolve_use(&mut self, file: FileId, usage: &Use) -> Option<(Target, usize)> {
        let path: Vec<&str> = usage.path.split('.').collect();
        self.path(
            Scope {
                file,
                inner: usage.namespace,
            },
            usage.import.map(|index| index as usize),
            &path,
            usage.space,
        )
    }

    /// Follows `path` as far as it resolves. Returns the last target and the number of names that
    /// led to it. If `import` is given, that import binds the first name.
    pub fn path(
        &mut self,
        scope: Scope,
        import: Option<usize>,
        path: &[&str],
        space: Space,
    ) -> Option<(Target, usize)> {
        // Every name but the last must be a module or a type.
        let space_at = |at: usize| {
            if at + 1 == path.len() {
                space
            } else {
                Space::Type
            }
        };
        let first = *path.first()?;
        let mut target = match import {
            Some(import) => {
                let item = self.summary(scope.file).imports[import]
                    .items
                    .iter()
                    .position(|item| item.local == first)?;
                self.item(scope.file, import, item, space_at(0))?
            }
            None => self.first(scope, first, space_at(0))?,
        };
        for (at, name) in path.iter().enumerate().skip(1) {
            match self.member(scope, target, name, space_at(at)) {
                Some(Target::External) => return Some((Target::External, at + 1)),
                Some(member) => target = member,
                None => return Some((target, at)),
            }
        }
        Some((target, path.len()))
    }

    /// Resolves the first name of a path in `scope`.
    pub fn first(&mut self, scope: Scope, name: &str, space: Space) -> Option<Target> {
        match self.project[scope.file].family()? {
            Family::Script => self
                .script_local(scope, name, space)
                .or_else(|| self.auto_imported(scope.file, name, space)),
            Family::Python => self.python_name(scope.file, name),
            Family::Go => self.go_name(scope.file, name),
            Family::Rust => self.rust_first(scope, name, space),
            Family::Template => self.template_name(scope.file, name),
            _ => self.nominal_first(scope, name, space),
        }
    }

    /// Resolves one item of an import.
    pub(super) fn item(
        &mut self,
        file: FileId,
        import: usize,
        item: usize,
        space: Space,
    ) -> Option<Target> {
        match self.project[file].family()? {
            Family::Script => self.script_item(file, import, item, space),
            Family::Python => self.python_item(file, import, item),
            Family::Go => self.source(file, import).target(),
            Family::Rust => self.rust_import(file, import, space),
            _ => None,
        }
    }

    /// Resolves a definition from a file's index.
    pub(super) fn define(
        &mut self,
        file: FileId,
        definition: Definition,
        space: Space,
    ) -> Option<Target> {
        match definition {
            Definition::Decl(decl) => Some(Target::Decl(Symbol { file, decl })),
            Definition::Item { import, item } => {
                self.item(file, import as usize, item as usize, space)
            }
        }
    }

    /// Resolves the member `name` of `target`, as seen from the scope `from`.
    pub fn member(
        &mut self,
        from: Scope,
        target: Target,
        name: &str,
        space: Space,
    ) -> Option<Target> {
        match target {
            Target::External => Some(Target::External),
            Target::Package(package) => self
                .names
                .go
                .declarations(package, name, self.project, from.file)
                .next()
                .map(Target::Decl),
            Target::Folder { .. } => python::submodule(self.project, target, name),
            Target::Namespace(_) => self.nominal_member(from, target, name, space),
            Target::Decl(symbol) if self.family(symbol.file).is_nominal() => {
                self.nominal_member(from, target, name, space)
            }
            Target::File(file) => match self.project[file].family()? {
                Family::Script => self.script_export(file, name, space),
                Family::Python => self
                    .python_name(file, name)
                    .or_else(|| python::submodule(self.project, target, name)),
                Family::Rust => self.rust_member(Scope::top(file), name, space),
                _ => None,
            },
            Target::Decl(symbol) => {
                let inside = Scope::inside(symbol);
                if symbol.get(self.project).kind == DeclKind::Namespace
                    && self.project[symbol.file].family() == Some(Family::Rust)
                {
                    return self.rust_member(inside, name, space);
                }
                self.once(inside, name, space, true, |this| {
                    this.type_member(from, symbol, name, space)
                })
            }
        }
    }

    fn type_member(
        &mut self,
        from: Scope,
        symbol: Symbol,
        name: &str,
        space: Space,
    ) -> Option<Target> {
        let is_rust = self.project[symbol.file].family() == Some(Family::Rust);
        let own = self
            .index(symbol.file)
            .decls(Some(symbol.decl), name)
            .map(|decl| Symbol {
                file: symbol.file,
                decl,
            });
        let attached = self.attached(symbol, name).iter().copied();
        // A path never names a field in Rust, and a method of the same name is common.
        if let Some(found) = own
            .chain(attached)
            .find(|member| !is_rust || member.get(self.project).kind != DeclKind::Field)
        {
            return Some(Target::Decl(found));
        }
        let decl = symbol.get(self.project);
        if decl.kind != DeclKind::Alias {
            return None;
        }
        let aliased = decl.subject.as_ref()?;
        let (target, _) = self.path(
            Scope {
                file: symbol.file,
                inner: decl.parent,
            },
            None,
            &aliased.split('.').collect::<Vec<_>>(),
            Space::Type,
        )?;
        self.member(from, target, name, space)
            .filter(|member| *member != Target::External)
    }
}
