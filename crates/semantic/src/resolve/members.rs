//! The lookups that type evaluation needs: the parts of a type, its members, and the overloads of a
//! function.

use coderec_syntax::{DeclKind, Family, ItemForm, Signature, Term};

use super::{Search, Symbol};
use crate::FileId;

/// At most this many declarations of one type or function are considered, which bounds the work.
const MAX_PARTS: usize = 256;

impl<'g> Search<'g> {
    /// Returns all declarations of the type that `symbol` declares. There may be several for a
    /// partial type in C#, or a reopened one in Ruby.
    pub fn parts(&self, symbol: Symbol) -> Vec<Symbol> {
        let family = self.family(symbol.file);
        let namespaces = &self.names.nominal;
        if !matches!(family, Family::Ruby | Family::CSharp)
            || !symbol.get(self.project).kind.is_type()
            || namespaces.namesakes(symbol).len() < 2
        {
            return vec![symbol];
        }
        let is_part = |other: &Symbol| match family {
            Family::Ruby => self.is_visible(*other, symbol.file),
            _ => {
                namespaces.is_same_project(other.file, symbol.file)
                    && self.arity(*other) == self.arity(symbol)
            }
        };
        // A Ruby module that only wraps others may be reopened in thousands of files. Such wrappers
        // are sorted last and add no members, so the limit cuts them first.
        let parts: Vec<Symbol> = namespaces
            .namesakes(symbol)
            .iter()
            .take(MAX_PARTS)
            .copied()
            .filter(is_part)
            .collect();
        if parts.contains(&symbol) {
            parts
        } else {
            [parts, vec![symbol]].concat()
        }
    }

    /// Returns the one declaration that represents all parts of a type.
    pub fn whole(&self, symbol: Symbol) -> Symbol {
        self.parts(symbol)[0]
    }

    /// Counts the type parameters of a type, or the parameters of a function.
    fn arity(&self, symbol: Symbol) -> usize {
        let terms = &self.summary(symbol.file).terms;
        match terms.get(symbol.get(self.project).term) {
            Term::Class { generics: list, .. }
            | Term::Signature(Signature { params: list, .. }) => terms.list(list).len(),
            _ => 0,
        }
    }

    /// Finds the type with the same name as `symbol` that takes `count` type arguments. Only C#
    /// overloads types in this way.
    pub fn with_arity(&self, symbol: Symbol, count: usize) -> Symbol {
        if self.family(symbol.file) != Family::CSharp || self.arity(symbol) == count {
            return symbol;
        }
        let namesakes = self.nearest(self.names.nominal.namesakes(symbol), symbol.file);
        namesakes
            .into_iter()
            .find(|other| self.arity(*other) == count)
            .unwrap_or(symbol)
    }

    /// Finds the definition that the file `from` would be linked with, for a C or C++ function that
    /// `symbol` only declares.
    pub fn definition(&self, symbol: Symbol, from: FileId) -> Symbol {
        let has_body = |function: &Symbol| {
            function.get(self.project).kind == DeclKind::Function
                && self.summary(function.file).has_body(function.decl)
        };
        let decl = symbol.get(self.project);
        if self.family(symbol.file) != Family::C
            || decl.kind != DeclKind::Function
            || has_body(&symbol)
        {
            return symbol;
        }
        let owner = decl
            .parent
            .map(|decl| Symbol { decl, ..symbol })
            .filter(|parent| parent.get(self.project).kind.is_type());
        let all = owner.map_or_else(
            || self.names.nominal.namesakes(symbol),
            |owner| self.defined_outside(owner, &decl.name),
        );
        let defined: Vec<Symbol> = all
            .iter()
            .copied()
            .take(MAX_PARTS)
            .filter(|candidate| has_body(candidate) && self.arity(*candidate) == self.arity(symbol))
            .collect();
        self.nearest(&defined, from)
            .first()
            .copied()
            .unwrap_or(symbol)
    }

    /// Returns the members called `name` that `owner` declares itself, leaving out inherited ones.
    pub fn declared_in(&self, owner: Symbol, name: &str) -> Vec<Symbol> {
        let inside = |part: Symbol| {
            self.index(part.file)
                .decls(Some(part.decl), name)
                .map(move |decl| Symbol { decl, ..part })
        };
        let mut found: Vec<Symbol> = self.parts(owner).into_iter().flat_map(inside).collect();
        if self.project[owner.file].family() != Some(Family::Rust) {
            found.extend(self.attached(owner, name));
        }
        found
    }

    /// Returns the members called `name` that are declared outside the body of `owner`.
    pub fn attached(&self, owner: Symbol, name: &str) -> &'g [Symbol] {
        self.names
            .attached
            .get(name)
            .and_then(|owners| owners.get(&owner))
            .map_or(&[], Vec::as_slice)
    }

    pub fn is_attached_anywhere(&self, name: &str) -> bool {
        self.names.attached.contains_key(name)
    }

    /// Returns the type that owns a member which is declared outside its body.
    pub fn subject(&self, symbol: Symbol) -> Option<Symbol> {
        if !symbol.get(self.project).is_attached() {
            return None;
        }
        match self.family(symbol.file) {
            Family::C => self.class_of(symbol),
            _ => self.names.subject(self.project, symbol),
        }
    }

    /// Returns `symbol` and the other functions with its name in its scope.
    pub fn overloads(&self, symbol: Symbol, from: FileId) -> Vec<Symbol> {
        let family = self.family(symbol.file);
        let decl = symbol.get(self.project);
        if !family.has_overloads() || family == Family::Rust || decl.kind != DeclKind::Function {
            return vec![symbol];
        }
        let mut all = match decl
            .parent
            .map(|decl| Symbol { decl, ..symbol })
            .filter(|parent| parent.get(self.project).kind.is_type())
        {
            Some(owner) => self.declared_in(owner, &decl.name),
            None => self.nearest(self.names.nominal.namesakes(symbol), from),
        };
        all.retain(|overload| overload.get(self.project).kind == DeclKind::Function);
        if all.is_empty() { vec![symbol] } else { all }
    }

    /// Returns the original name of `local` if `file` imports it under another name, and otherwise
    /// `local`.
    pub fn imported_name(&self, file: FileId, local: &'g str) -> &'g str {
        let renamed = self.index(file).get(None, local).find_map(|definition| {
            let super::Definition::Item { import, item } = definition else {
                return None;
            };
            let import = &self.summary(file).imports[import as usize];
            let item = item as usize;
            match (import.items[item].form, self.project[file].family()?) {
                (ItemForm::Named, _) => {
                    Some(import.items[item].name.as_str()).filter(|name| *name != "default")
                }
                (_, Family::Script | Family::Python | Family::Go) => None,
                _ => import.source.rsplit('.').next(),
            }
        });
        renamed.unwrap_or(local)
    }
}
