//! An index of the names that one file declares or imports, by scope.

use coderec_syntax::{Decl, DeclId, DeclKind, Family, ItemForm, Name, Summary};
use rustc_hash::FxHashMap;

/// What a name is bound by: a declaration, or an item of an import.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Definition {
    Decl(DeclId),
    Item { import: u32, item: u32 },
}

#[derive(Debug, Default)]
pub(crate) struct FileIndex {
    /// The definitions of each name in each scope, with declarations before imports.
    names: FxHashMap<(Option<DeclId>, Name), Vec<Definition>>,
    /// The scope and the index of each import that brings in every name of a module.
    globs: Vec<(Option<DeclId>, usize)>,
}

impl FileIndex {
    pub fn of(summary: &Summary, family: Option<Family>) -> Self {
        let mut index = Self::default();

        // Among local declarations, only the members of a local type are ever looked up by name.
        let is_named = |decl: &Decl| {
            !decl.name.is_empty()
                && (!decl.is_local
                    || decl.parent.is_some_and(|id| {
                        summary.decl(id).is_local && summary.decl(id).kind != DeclKind::Function
                    }))
        };
        for (id, decl) in summary
            .declared_anywhere()
            .filter(|(_, decl)| is_named(decl) && !decl.is_attached())
        {
            // A constructor has the name of its type, which it must not hide.
            let is_constructor = decl.kind == DeclKind::Function
                && decl
                    .parent
                    .map(|id| summary.decl(id))
                    .is_some_and(|owner| owner.kind.is_type() && owner.name == decl.name);
            let name = if is_constructor && family.is_some_and(Family::has_overloads) {
                "constructor".into()
            } else {
                decl.name.clone()
            };
            index
                .names
                .entry((decl.parent, name))
                .or_default()
                .push(Definition::Decl(id));
        }
        for (import, statement) in summary.imports.iter().enumerate() {
            for (item, imported) in statement.items.iter().enumerate() {
                if imported.form == ItemForm::Glob {
                    index.globs.push((statement.namespace, import));
                } else if !statement.is_local && !imported.local.is_empty() {
                    let definition = Definition::Item {
                        import: import as u32,
                        item: item as u32,
                    };
                    index
                        .names
                        .entry((statement.namespace, imported.local.clone()))
                        .or_default()
                        .push(definition);
                }
            }
        }
        index
    }

    pub fn get(
        &self,
        scope: Option<DeclId>,
        name: &str,
    ) -> impl Iterator<Item = Definition> + use<'_> {
        self.names
            .get(&(scope, name.into()))
            .into_iter()
            .flatten()
            .copied()
    }

    pub fn decls(
        &self,
        scope: Option<DeclId>,
        name: &str,
    ) -> impl Iterator<Item = DeclId> + use<'_> {
        self.get(scope, name).filter_map(|definition| {
            if let Definition::Decl(id) = definition {
                Some(id)
            } else {
                None
            }
        })
    }

    pub fn globs(&self, scope: Option<DeclId>) -> impl DoubleEndedIterator<Item = usize> + use<'_> {
        self.globs
            .iter()
            .filter(move |(own, _)| *own == scope)
            .map(|(_, import)| *import)
    }
}
