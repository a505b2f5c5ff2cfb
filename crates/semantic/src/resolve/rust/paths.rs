//! What a name means in a module: its items, its imports, its globs, then the crates.

use coderec_syntax::{DeclKind, Flags, ImportForm, ItemForm, Space};

use crate::FileId;
use crate::resolve::index::Definition;
use crate::resolve::{Scope, Search, Symbol, Target};

const STANDARD: [&str; 5] = ["std", "core", "alloc", "proc_macro", "test"];

fn is_in(kind: DeclKind, space: Space) -> bool {
    match kind {
        DeclKind::Macro => space == Space::Macro,
        DeclKind::Function | DeclKind::Variable => space == Space::Value,
        DeclKind::Namespace | DeclKind::Interface => space == Space::Type,
        _ => space != Space::Macro,
    }
}

impl Scope {
    fn target(self) -> Target {
        self.inner.map_or(Target::File(self.file), |decl| {
            Target::Decl(Symbol {
                file: self.file,
                decl,
            })
        })
    }
}

impl Search<'_> {
    fn parent(&self, scope: Scope) -> Option<Scope> {
        match scope.inner {
            Some(inner) => Some(Scope {
                inner: self.summary(scope.file).decl(inner).parent,
                ..scope
            }),
            None => self.names.rust.places.get(&scope.file)?.parent,
        }
    }

    fn extern_crate(&self, file: FileId, name: &str) -> Option<Target> {
        match self.names.rust.of(file)?.externs.get(name) {
            Some(root) => Some(
                root.as_ref()
                    .map_or(Target::External, |root| Target::File(*root)),
            ),
            None => STANDARD.contains(&name).then_some(Target::External),
        }
    }

    pub(in crate::resolve) fn rust_first(
        &mut self,
        scope: Scope,
        name: &str,
        space: Space,
    ) -> Option<Target> {
        let krate = self.names.rust.of(scope.file)?;
        match name {
            "crate" => Some(Target::File(krate.root)),
            "self" => Some(scope.target()),
            _ => self
                .rust_member(scope, name, space)
                .or_else(|| match space {
                    Space::Macro => self
                        .names
                        .rust
                        .macro_in(self.project, scope.file, name)
                        .map(Target::Decl)
                        .or_else(|| self.macro_use(krate.root, name)),
                    // An `extern crate` at the root is seen everywhere, under the name that it
                    // gives.
                    Space::Type => self.extern_crate(scope.file, name).or_else(|| {
                        let is_crate = |import: u32| {
                            self.summary(krate.root).imports[import as usize].form
                                == ImportForm::Crate
                        };
                        let found = self.index(krate.root).get(None, name).find(
                            |it| matches!(it, Definition::Item { import, .. } if is_crate(*import)),
                        )?;
                        self.define(krate.root, found, space)
                    }),
                    Space::Value => None,
                }),
        }
    }

    /// A macro that an `extern crate` at the root brings.
    fn macro_use(&mut self, root: FileId, name: &str) -> Option<Target> {
        let crates = self.summary(root).imports.iter().filter(|import| {
            import.form == ImportForm::Crate
                && import
                    .items
                    .iter()
                    .any(|item| item.form == ItemForm::Macros)
        });
        crates
            .into_iter()
            .find_map(|import| match self.extern_crate(root, &import.source)? {
                Target::File(other) => self.exported_macro(other, name),
                _ => None,
            })
    }

    /// A `#[macro_export]` macro, which stands at the root of its crate wherever it is written.
    fn exported_macro(&self, root: FileId, name: &str) -> Option<Target> {
        let all = self
            .names
            .rust
            .of(root)
            .filter(|krate| krate.root == root)?
            .macros
            .get(name)?;
        all.iter()
            .copied()
            .find(|symbol| symbol.get(self.project).flags.contains(Flags::PUBLIC))
            .map(Target::Decl)
    }

    pub(in crate::resolve) fn rust_member(
        &mut self,
        scope: Scope,
        name: &str,
        space: Space,
    ) -> Option<Target> {
        if name == "super" {
            return self.parent(scope).map(Scope::target);
        }
        self.lookup(scope, name, space, false)
    }

    fn lookup(
        &mut self,
        scope: Scope,
        name: &str,
        space: Space,
        is_outside: bool,
    ) -> Option<Target> {
        self.once(scope, name, space, is_outside, |this| {
            let index = this.index(scope.file);
            let summary = this.summary(scope.file);
            let is_seen = |flags: Flags| !is_outside || flags.contains(Flags::PUBLIC);
            let definitions = index
                .get(scope.inner, name)
                .filter(|definition| match *definition {
                    Definition::Decl(id) => {
                        is_in(summary.decl(id).kind, space) && is_seen(summary.decl(id).flags)
                    }
                    Definition::Item { import, .. } => {
                        is_seen(summary.imports[import as usize].flags)
                    }
                });
            // An outside item may be in any namespace, so one that is known to be in this one wins.
            let found = definitions.filter_map(|it| this.define(scope.file, it, space));
            found
                .min_by_key(|target| *target == Target::External)
                .or_else(|| {
                    this.exported_macro(scope.file, name)
                        .filter(|_| space == Space::Macro && scope.inner.is_none())
                })
                .or_else(|| {
                    let mut globs = index
                        .globs(scope.inner)
                        .filter(|import| is_seen(summary.imports[*import].flags));
                    globs.find_map(|import| this.through_glob(scope, import, name, space))
                })
        })
    }

    fn through_glob(
        &mut self,
        scope: Scope,
        import: usize,
        name: &str,
        space: Space,
    ) -> Option<Target> {
        let from = match self.glob_source(scope.file, import)? {
            Target::File(file) => Scope::top(file),
            Target::Decl(symbol) if symbol.get(self.project).kind == DeclKind::Namespace => Scope {
                file: symbol.file,
                inner: Some(symbol.decl),
            },
            Target::Decl(symbol) => {
                let variant = self
                    .index(symbol.file)
                    .decls(Some(symbol.decl), name)
                    .next()
                    .filter(|_| space != Space::Macro)?;
                return Some(Target::Decl(Symbol {
                    decl: variant,
                    ..symbol
                }));
            }
            _ => return None,
        };
        // A module sees the private names of the modules around it.
        let is_around = std::iter::successors(Some(scope), |inner| self.parent(*inner))
            .any(|outer| outer == from);
        self.lookup(from, name, space, !is_around)
    }

    /// The module or enum whose names a glob brings.
    fn glob_source(&mut self, file: FileId, import: usize) -> Option<Target> {
        self.once(
            Scope::top(file),
            &format!("*{import}"),
            Space::Type,
            false,
            |this| this.rust_import(file, import, Space::Type),
        )
    }

    pub(in crate::resolve) fn rust_import(
        &mut self,
        file: FileId,
        import: usize,
        space: Space,
    ) -> Option<Target> {
        let (target, rest) = self.rust_import_prefix(file, import, space)?;
        (rest == 0 || target == Target::External).then_some(target)
    }

    /// Follows an import's path as far as it leads. Gives the last target, and how many names are
    /// left.
    pub(in crate::resolve) fn rust_import_prefix(
        &mut self,
        file: FileId,
        import: usize,
        space: Space,
    ) -> Option<(Target, usize)> {
        let it = &self.summary(file).imports[import];
        let krate = self.names.rust.of(file)?;
        let mut path: Vec<&str> = it.source.split('.').collect();
        let scope = Scope {
            file,
            inner: it.namespace,
        };
        let start = match (it.form, path[0]) {
            (ImportForm::Module | ImportForm::Crate, _) if space != Space::Type => return None,
            (ImportForm::Module, _) => return Some((self.source(file, import).target()?, 0)),
            (ImportForm::Crate, "self") => Target::File(krate.root),
            (ImportForm::Crate, name) => self.extern_crate(file, name).unwrap_or(Target::External),
            (_, "crate" | "self" | "super") => self.rust_first(scope, path[0], Space::Type)?,
            (form, name) => {
                let space = if path.len() == 1 { space } else { Space::Type };
                let found = match (krate.is_2015, form) {
                    (true, _) => self.rust_first(Scope::top(krate.root), name, space),
                    (false, ImportForm::Absolute) => self.extern_crate(file, name),
                    (false, _) => self.rust_first(scope, name, space),
                };
                found?
            }
        };
        path.remove(0);
        let mut target = start;
        for (at, name) in path.iter().enumerate() {
            let left = path.len() - at;
            match self.member(
                scope,
                target,
                name,
                if left == 1 { space } else { Space::Type },
            ) {
                Some(member) => target = member,
                None => return Some((target, left)),
            }
        }
        Some((target, 0))
    }

    /// `target`, and what takes its place in the files that other configurations compile.
    pub(in crate::resolve) fn with_twins(&self, target: Target) -> Vec<Target> {
        let twins = match target {
            Target::File(file) => self
                .names
                .rust
                .twins(self.project, file)
                .into_iter()
                .map(Target::File)
                .collect(),
            Target::Decl(symbol) if symbol.get(self.project).parent.is_none() => {
                let namesake = |file| {
                    Some(Target::Decl(Symbol {
                        file,
                        decl: self
                            .index(file)
                            .decls(None, &symbol.get(self.project).name)
                            .next()?,
                    }))
                };
                self.names
                    .rust
                    .twins(self.project, symbol.file)
                    .into_iter()
                    .filter_map(namesake)
                    .collect()
            }
            _ => Vec::new(),
        };
        [vec![target], twins].concat()
    }

    /// Where a name that a module seems to lack may come from: a glob, which may lead outside, or a
    /// macro that it calls.
    pub(in crate::resolve) fn unseen_origin(&mut self, module: Target) -> Option<Target> {
        let scope = match module {
            Target::File(file) => Scope::top(file),
            Target::Decl(symbol) => Scope {
                file: symbol.file,
                inner: Some(symbol.decl),
            },
            _ => return None,
        };
        let calls_macro = self.summary(scope.file).uses.iter().any(|it| {
            it.space == Space::Macro
                && it.namespace == scope.inner
                && it.timing == coderec_syntax::Timing::Load
        });
        let has_glob = self.index(scope.file).globs(scope.inner).next().is_some();
        if has_glob {
            Some(Target::External)
        } else {
            calls_macro.then_some(module)
        }
    }
}
