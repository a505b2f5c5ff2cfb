//! What the evaluator of types asks of names: the parts of a type, its members, and the overloads of a function.

use coderec_syntax::{Family, ItemForm};

use super::{Search, Symbol};
use crate::FileId;

impl<'g> Search<'g> {
    /// The declarations that make up the type that `symbol` is a part of.
    pub fn parts(&self, symbol: Symbol) -> Vec<Symbol> {
        vec![symbol]
    }

    /// The declaration that stands for all the parts of a type.
    pub fn whole(&self, symbol: Symbol) -> Symbol {
        symbol
    }

    /// The members of one name that a type declares itself.
    pub fn declared_in(&self, owner: Symbol, name: &str) -> Vec<Symbol> {
        let inside =
            |part: Symbol| self.index(part.file).decls(Some(part.decl), name).map(move |decl| Symbol { decl, ..part });
        let mut found: Vec<Symbol> = self.parts(owner).into_iter().flat_map(inside).collect();
        if self.project[owner.file].family() != Some(Family::Rust) {
            found.extend(self.attached(owner, name));
        }
        found
    }

    /// The members of one name that are declared outside their type.
    pub fn attached(&self, owner: Symbol, name: &str) -> &'g [Symbol] {
        self.names.attached.get(name).and_then(|owners| owners.get(&owner)).map_or(&[], Vec::as_slice)
    }

    pub fn is_attached_anywhere(&self, name: &str) -> bool {
        self.names.attached.contains_key(name)
    }

    /// The type that a member outside its type belongs to.
    pub fn subject(&self, symbol: Symbol) -> Option<Symbol> {
        self.names.subject(self.project, symbol).map(|it| self.whole(it))
    }

    /// `symbol`, and the functions that share its name and its scope.
    pub fn overloads(&self, symbol: Symbol) -> Vec<Symbol> {
        vec![symbol]
    }

    pub fn sees_extension(&self, _: FileId, _: Symbol) -> bool {
        true
    }

    /// What `local` is called where it comes from, if `file` imports it under another name.
    pub fn imported_name(&self, file: FileId, local: &'g str) -> &'g str {
        let renamed = self.index(file).get(None, local).find_map(|definition| {
            let super::Definition::Item { import, item } = definition else { return None };
            let (import, item) = (&self.summary(file).imports[import as usize], item as usize);
            match (import.items[item].form, self.project[file].family()?) {
                (ItemForm::Named, _) => Some(import.items[item].name.as_str()).filter(|name| *name != "default"),
                (_, Family::Script | Family::Python | Family::Go) => None,
                _ => import.source.rsplit('.').next(),
            }
        });
        renamed.unwrap_or(local)
    }
}
