//! Looks a name up in a Rust module: among its items, its imports and its globs, and then among the
//! crates.

use coderec_syntax::{DeclKind, Flags, ImportForm, ItemForm, Space};

use crate::FileId;
use crate::resolve::index::Definition;
use crate::resolve::{Scope, Search, Symbol, Target};

const STANDARD_CRATES: [&str; 5] = ["std", "core", "alloc", "proc_macro", "test"];

/// Whether an item of this kind is in `space`. A struct or a variant is both a type and a value.
fn is_in_space(kind: DeclKind, space: Space) -> bool {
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
            None => STANDARD_CRATES.contains(&name).then_some(Target::External),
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
                    // An `extern crate` at the root is visible everywhere, under the name that it
                    // gives.
                    Space::Type => self.extern_crate(scope.file, name).or_else(|| {
                        let is_crate = |import: u32| {
                            self.summary(krate.root).imports[import as usize].form
                                == ImportForm::Crate
                        };
                        let found = self.index(krate.root).get(None, name).find(
                            |definition| matches!(definition, Definition::Item { import, .. } if is_crate(*import)),
                        )?;
                        self.define(krate.root, found, space)
                    }),
                    Space::Value => None,
                }),
        }
    }

    /// Finds a macro that a `#[macro_use] extern crate` at the root brings in.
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

    /// Finds a `#[macro_export]` macro, which belongs to its crate's root wherever it is written.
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
            let is_visible = |flags: Flags| !is_outside || flags.contains(Flags::PUBLIC);
            let definitions = index
                .get(scope.inner, name)
                .filter(|definition| match *definition {
                    Definition::Decl(id) => {
                        is_in_space(summary.decl(id).kind, space)
                            && is_visible(summary.decl(id).flags)
                    }
                    Definition::Item { import, .. } => {
                        is_visible(summary.imports[import as usize].flags)
                    }
                });
            // An external item may be in any namespace, so an item that is known to be in this one
            // wins.
            let found =
                definitions.filter_map(|definition| this.define(scope.file, definition, space));
            found
                .min_by_key(|target| *target == Target::External)
                .or_else(|| {
                    if space == Space::Macro && scope.inner.is_none() {
                        this.exported_macro(scope.file, name)
                    } else {
                        None
                    }
                })
                .or_else(|| {
                    let mut globs = index
                        .globs(scope.inner)
                        .filter(|import| is_visible(summary.imports[*import].flags));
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
            Target::Decl(symbol) if symbol.get(self.project).kind == DeclKind::Namespace => {
                Scope::inside(symbol)
            }
            Target::Decl(symbol) if space != Space::Macro => {
                let variant = self
                    .index(symbol.file)
                    .decls(Some(symbol.decl), name)
                    .next()?;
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

    /// Resolves the module or the enum whose names a glob brings in.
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

    /// Follows an import's path as far as it resolves. Returns the last target and the number of
    /// names that are left over.
    pub(in crate::resolve) fn rust_import_prefix(
        &mut self,
        file: FileId,
        import: usize,
        space: Space,
    ) -> Option<(Target, usize)> {
        let statement = &self.summary(file).imports[import];
        let krate = self.names.rust.of(file)?;
        let mut path: Vec<&str> = statement.source.split('.').collect();
        let scope = Scope {
            file,
            inner: statement.namespace,
        };
        let start = match (statement.form, path[0]) {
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

    /// Returns `target` and whatever takes its place under other `cfg` settings.
    pub(in crate::resolve) fn with_cfg_alternatives(&self, target: Target) -> Vec<Target> {
        let cfg_alternatives = match target {
            Target::File(file) => self
                .names
                .rust
                .cfg_alternatives(self.project, file)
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
                    .cfg_alternatives(self.project, symbol.file)
                    .into_iter()
                    .filter_map(namesake)
                    .collect()
            }
            _ => Vec::new(),
        };
        [vec![target], cfg_alternatives].concat()
    }

    /// Explains a name that `module` seems to lack. It may come from a glob, which may lead to an
    /// external crate, or be declared by a macro that the module calls.
    pub(in crate::resolve) fn possible_origin(&mut self, module: Target) -> Option<Target> {
        let scope = match module {
            Target::File(file) => Scope::top(file),
            Target::Decl(symbol) => Scope::inside(symbol),
            _ => return None,
        };
        let calls_macro = self.summary(scope.file).uses.iter().any(|usage| {
            usage.space == Space::Macro
                && usage.namespace == scope.inner
                && usage.timing == coderec_syntax::Timing::Load
        });
        let has_glob = self.index(scope.file).globs(scope.inner).next().is_some();
        if has_glob {
            Some(Target::External)
        } else {
            calls_macro.then_some(module)
        }
    }
}
