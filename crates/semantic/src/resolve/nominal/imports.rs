//! Resolves the names that imports bring into scope: by name, by wildcard, through an alias, or
//! from another file's shared `using` lines.

use coderec_source::path;
use coderec_syntax::{Family, Flags, ItemForm, Space};

use super::is_razor;
use crate::FileId;
use crate::resolve::index::Definition;
use crate::resolve::{Scope, Search, Symbol, Target};

impl Search<'_> {
    /// Resolves the short name of a module inside an Elixir module. It comes from an `alias`, or
    /// from a module that is nested there.
    pub(super) fn aliased(&mut self, module: Symbol, name: &str) -> Option<Target> {
        let nested = self
            .index(module.file)
            .decls(Some(module.decl), name)
            .next();
        let alias = self.imported(Scope::inside(module), name, Space::Type);
        alias.or(nested.map(|decl| Target::Decl(Symbol { decl, ..module })))
    }

    /// Resolves a name that Elixir's `use` brings in, through the aliases and imports that the used
    /// module quotes.
    pub(super) fn brought_by_use(
        &mut self,
        scope: Scope,
        name: &str,
        space: Space,
    ) -> Option<Target> {
        let imports = self.summary(scope.file).imports.iter().enumerate();
        let mut uses = imports.filter(|(_, import)| {
            import.namespace == scope.inner
                && import
                    .items
                    .iter()
                    .any(|item| item.form == ItemForm::Macros)
        });
        uses.find_map(|(import, _)| {
            let Target::Decl(module) = self.nominal_import(scope.file, import, Space::Type)? else {
                return None;
            };
            let body = Scope::inside(module);
            self.once(body, &format!("use {name}"), space, true, |this| {
                let quoted = this.summary(module.file).imports.iter().any(|import| {
                    import.flags.contains(Flags::STATIC)
                        && import.items.iter().any(|item| item.local == name)
                });
                let aliased = if quoted {
                    this.imported(body, name, space)
                } else {
                    None
                };
                aliased
                    .or_else(|| this.glob_imported(body, scope.file, name, space))
                    .or_else(|| this.brought_by_use(body, name, space))
            })
        })
    }

    /// Resolves `name` through the imports of `scope` that bind it explicitly.
    pub(super) fn imported(&mut self, scope: Scope, name: &str, space: Space) -> Option<Target> {
        let imports = self.index(scope.file).get(scope.inner, name);
        let mut imports = imports.filter_map(|definition| {
            if let Definition::Item { import, .. } = definition {
                Some(import as usize)
            } else {
                None
            }
        });
        imports.find_map(|import| self.nominal_import(scope.file, import, space))
    }

    /// Resolves `name` through the wildcard imports of `scope`, on behalf of the file `to`.
    pub(super) fn glob_imported(
        &mut self,
        scope: Scope,
        to: FileId,
        name: &str,
        space: Space,
    ) -> Option<Target> {
        let summary = self.summary(scope.file);
        let is_razor = is_razor(self.project, scope.file);
        // Only some imports apply outside their own file, such as C#'s `global using`.
        let holds = |import: &usize| {
            scope.file == to || is_razor || summary.imports[*import].flags.contains(Flags::STATIC)
        };
        self.index(scope.file)
            .globs(scope.inner)
            .filter(holds)
            .find_map(|import| {
                let source = self
                    .nominal_import(scope.file, import, Space::Type)
                    .filter(|target| *target != Target::External)?;
                let found = self.nominal_member(Scope::top(to), source, name, space)?;
                // A wildcard brings in types and members, but not namespaces. In Elixir it does not
                // bring in modules either.
                let is_module =
                    self.family(to) == Family::Elixir && name.starts_with(char::is_uppercase);
                (matches!(found, Target::Decl(_)) && !is_module || self.family(to) == Family::C)
                    .then_some(found)
            })
    }

    /// Lists the other files whose `using` lines apply to `file`.
    pub(super) fn shared_with(&self, file: FileId) -> Vec<FileId> {
        let all = path::ancestors(&self.project[file].path)
            .filter_map(|dir| self.names.nominal.shared.get(dir))
            .flatten();
        let holds = |other: &FileId| {
            self.family(file) == Family::CSharp
                && (is_razor(self.project, file) || !is_razor(self.project, *other))
        };
        all.copied().filter(holds).collect()
    }

    pub(super) fn shared_name(
        &mut self,
        other: FileId,
        to: FileId,
        name: &str,
        space: Space,
    ) -> Option<Target> {
        self.imported(Scope::top(other), name, space)
            .or_else(|| self.glob_imported(Scope::top(other), to, name, space))
    }

    /// Resolves an import. One that matches nothing in the repository is external.
    pub(in crate::resolve) fn nominal_import(
        &mut self,
        file: FileId,
        import: usize,
        space: Space,
    ) -> Option<Target> {
        // The `*` keeps the cache key apart from real names.
        self.once(
            Scope::top(file),
            &format!("*{import}"),
            space,
            false,
            |this| {
                let (targets, length) = this.import_steps(file, import, space);
                let other = if space == Space::Type {
                    Space::Value
                } else {
                    Space::Type
                };
                match targets.last() {
                    Some(last) if targets.len() == length => Some(*last),
                    // The import resolves in the other namespace, so it is not external.
                    _ if this.import_steps(file, import, other).0.len() == length => None,
                    _ => Some(Target::External),
                }
            },
        )
    }

    /// Resolves each name of an import's path, as far as possible. Also returns the number of names
    /// in the path.
    pub(in crate::resolve) fn import_steps(
        &mut self,
        file: FileId,
        import: usize,
        space: Space,
    ) -> (Vec<Target>, usize) {
        let statement = &self.summary(file).imports[import];
        let namespaces = &self.names.nominal;
        let path: Vec<&str> = statement.source.split('.').collect();
        let scope = Scope {
            file,
            inner: statement.namespace,
        };
        let space_at = |at: usize| {
            if at + 1 == path.len() {
                space
            } else {
                Space::Type
            }
        };
        let around = statement
            .namespace
            .and_then(|decl| namespaces.of_decl.get(&Symbol { file, decl }))
            .copied()
            .or(namespaces.root(file));
        let first = match self.family(file) {
            Family::Elixir if path[0] == "__MODULE__" => statement
                .namespace
                .map(|decl| Target::Decl(Symbol { file, decl })),
            Family::Elixir if statement.items.iter().all(|item| item.local != path[0]) => {
                let mut around = self.summary(file).outward(statement.namespace);
                let aliased = around.find_map(|decl| self.aliased(Symbol { file, decl }, path[0]));
                aliased
                    .or_else(|| self.child_of(namespaces.root(file)?, path[0], Space::Type, file))
            }
            Family::CSharp | Family::C => around.and_then(|node| {
                namespaces
                    .outward(node)
                    .find_map(|outer| self.child_of(outer, path[0], space_at(0), file))
            }),
            _ => namespaces
                .root(file)
                .and_then(|root| self.child_of(root, path[0], space_at(0), file)),
        };
        let mut steps: Vec<Target> = first.into_iter().collect();
        while let (Some(&last), Some(name)) = (steps.last(), path.get(steps.len())) {
            let Some(next) = self.nominal_member(scope, last, name, space_at(steps.len())) else {
                break;
            };
            steps.push(next);
        }
        (steps, path.len())
    }
}
