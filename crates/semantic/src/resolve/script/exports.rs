//! Follows a name through imports, export lists and `export *` to its declaration.

use coderec_syntax::{DeclKind, Flags, ItemForm, Space};

use crate::FileId;
use crate::resolve::index::Definition;
use crate::resolve::{Scope, Search, Target};

impl Search<'_> {
    /// A name that `scope` declares or imports. A value and a type may share one.
    pub(in crate::resolve) fn script_local(
        &mut self,
        scope: Scope,
        name: &str,
        space: Space,
    ) -> Option<Target> {
        let summary = self.summary(scope.file);
        let unfit = |definition: &Definition| match *definition {
            Definition::Decl(id) if space == Space::Type => u8::from(matches!(
                summary.decl(id).kind,
                DeclKind::Function | DeclKind::Variable
            )),
            Definition::Decl(id) => u8::from(
                summary.decl(id).flags.contains(Flags::TYPE_ONLY)
                    || summary.decl(id).kind == DeclKind::Namespace,
            ),
            // A re-export binds nothing here.
            Definition::Item { import, .. } => {
                2 * u8::from(
                    summary.imports[import as usize]
                        .flags
                        .contains(Flags::PUBLIC),
                )
            }
        };
        let mut scopes = std::iter::successors(Some(scope.inner), |inner| {
            inner.map(|id| summary.decl(id).parent)
        });
        let found =
            scopes.find_map(|inner| self.index(scope.file).get(inner, name).min_by_key(unfit))?;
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
                |it| matches!(*it, Definition::Item { import, .. } if is_public(import as usize)),
            );
            if let Some(definition) = passed_on {
                return this.define(file, definition, space);
            }
            // A name that no module here has may come from one outside.
            let found = index
                .globs(None)
                .filter(|_| name != "default")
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
