//! Follows a name through imports, export lists and `export *` to its declaration.

use coderec_syntax::{DeclKind, Flags, ItemForm, Space};

use crate::FileId;
use crate::resolve::index::Definition;
use crate::resolve::{Scope, Search, Target};

impl Search<'_> {
    /// Resolves a name that `scope` declares or imports. A value and a type may have the same name.
    pub(in crate::resolve) fn script_local(
        &mut self,
        scope: Scope,
        name: &str,
        space: Space,
    ) -> Option<Target> {
        let summary = self.summary(scope.file);
        // Of several definitions, the one with the lowest penalty wins.
        let penalty = |definition: &Definition| match *definition {
            Definition::Decl(id) => {
                let decl = summary.decl(id);
                let is_in_other_space = if space == Space::Type {
                    matches!(decl.kind, DeclKind::Function | DeclKind::Variable)
                } else {
                    decl.flags.contains(Flags::TYPE_ONLY) || decl.kind == DeclKind::Namespace
                };
                u8::from(is_in_other_space)
            }
            // A re-export does not bind the name in this file, so it is the last resort.
            Definition::Item { import, .. } => {
                let is_reexport = summary.imports[import as usize]
                    .flags
                    .contains(Flags::PUBLIC);
                if is_reexport { 2 } else { 0 }
            }
        };
        let mut scopes = std::iter::successors(Some(scope.inner), |inner| {
            inner.map(|id| summary.decl(id).parent)
        });
        let found =
            scopes.find_map(|inner| self.index(scope.file).get(inner, name).min_by_key(penalty))?;
        self.define(scope.file, found, space)
    }

    pub(in crate::resolve) fn script_item(
        &mut self,
        file: FileId,
        import: usize,
        item: usize,
        space: Space,
    ) -> Option<Target> {
        let module = self.source(file, import).target()?;
        let item = &self.summary(file).imports[import].items[item];
        match (item.form, module) {
            // The default import of a CommonJS module is the module.
            (ItemForm::Named, Target::File(from)) if item.name == "default" => {
                self.script_export(from, "default", space).or(Some(module))
            }
            (ItemForm::Named, Target::File(from)) => self.script_export(from, &item.name, space),
            _ => Some(module),
        }
    }

    pub(in crate::resolve) fn script_export(
        &mut self,
        file: FileId,
        name: &str,
        space: Space,
    ) -> Option<Target> {
        self.once(Scope::top(file), name, space, true, |this| {
            let summary = this.summary(file);
            let index = this.index(file);
            if let Some(export) = summary.exports.iter().find(|export| export.name == name) {
                let path: Vec<&str> = export.local.split('.').collect();
                return this
                    .path(Scope::top(file), None, &path, space)
                    .map(|(target, _)| target);
            }
            let is_public = |import: usize| summary.imports[import].flags.contains(Flags::PUBLIC);
            let passed_on = index.get(None, name).find(
                |definition| matches!(*definition, Definition::Item { import, .. } if is_public(import as usize)),
            );
            if let Some(definition) = passed_on {
                return this.define(file, definition, space);
            }
            // `export *` does not pass on the default export.
            if name == "default" {
                return None;
            }
            // A name that no module of the repository has may come from an external one.
            let found = index
            .globs(None)
                .filter_map(|import| match this.source(file, import).target()? {
                    Target::File(from) => this.script_export(from, name, space),
                    outside => Some(outside),
                });
            let mut outside = None;
            for target in found {
                match target {
                    Target::External => outside = Some(target),
                    own => return Some(own),
                }
            }
            outside
        })
    }
}
