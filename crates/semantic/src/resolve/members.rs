//! What the evaluator of types asks of names: the parts of a type, its members, and the overloads
//! of a function.

use coderec_syntax::{DeclKind, Family, ItemForm, Signature, Term};

use super::{Search, Symbol};
use crate::FileId;

/// No more declarations of one type or function are looked at.
const MAX_PARTS: usize = 256;

impl<'g> Search<'g> {
    /// The declarations that make up the type that `symbol` is a part of: C#'s partial types, and
    /// Ruby's open ones.
    pub fn parts(&self, symbol: Symbol) -> Vec<Symbol> {
        let family = self.family(symbol.file);
        let namespaces = &self.names.nominal;
        if !matches!(family, Family::Ruby | Family::CSharp)
            || !symbol.get(self.project).kind.is_type()
            || namespaces.namesakes(symbol).len() < 2
        {
            return vec![symbol];
        }
        let is_part = |it: &Symbol| match family {
            Family::Ruby => self.is_visible(*it, symbol.file),
            _ => {
                namespaces.is_same_project(it.file, symbol.file)
                    && self.arity(*it) == self.arity(symbol)
            }
        };
        // A module that only wraps others adds no member, and may do so in thousands of files.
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

    /// The declaration that stands for all the parts of a type.
    pub fn whole(&self, symbol: Symbol) -> Symbol {
        self.parts(symbol)[0]
    }

    /// How many type parameters a type has, or how many parameters a function.
    fn arity(&self, symbol: Symbol) -> usize {
        let terms = &self.summary(symbol.file).terms;
        match terms.get(symbol.get(self.project).term) {
            Term::Class { generics: list, .. }
            | Term::Signature(Signature { params: list, .. }) => terms.list(list).len(),
            _ => 0,
        }
    }

    /// In C#, the type of the same name as `symbol` that takes `count` type arguments.
    pub fn with_arity(&self, symbol: Symbol, count: usize) -> Symbol {
        if self.family(symbol.file) != Family::CSharp || self.arity(symbol) == count {
            return symbol;
        }
        let namesakes = self.nearest(self.names.nominal.namesakes(symbol), symbol.file);
        namesakes
            .into_iter()
            .find(|it| self.arity(*it) == count)
            .unwrap_or(symbol)
    }

    /// Of a C or C++ function that is only declared, the definition that `from` is linked with.
    pub fn definition(&self, symbol: Symbol, from: FileId) -> Symbol {
        let has_body = |it: &Symbol| {
            it.get(self.project).kind == DeclKind::Function
                && self.summary(it.file).has_body(it.decl)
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
            .filter(|it| it.get(self.project).kind.is_type());
        let all = owner.map_or_else(
            || self.names.nominal.namesakes(symbol),
            |owner| self.defined_outside(owner, &decl.name),
        );
        let defined: Vec<Symbol> = all
            .iter()
            .copied()
            .take(MAX_PARTS)
            .filter(|it| has_body(it) && self.arity(*it) == self.arity(symbol))
            .collect();
        self.nearest(&defined, from)
            .first()
            .copied()
            .unwrap_or(symbol)
    }

    /// The members of one name that a type declares itself.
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

    /// The members of one name that are declared outside their type.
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

    /// The type that a member outside its type belongs to.
    pub fn subject(&self, symbol: Symbol) -> Option<Symbol> {
        match self.family(symbol.file) {
            _ if !symbol.get(self.project).is_attached() => None,
            Family::C => self.class_of(symbol),
            _ => self.names.subject(self.project, symbol),
        }
    }

    /// `symbol`, and the functions that share its name and its scope.
    pub fn overloads(&self, symbol: Symbol, from: FileId) -> Vec<Symbol> {
        let family = self.family(symbol.file);
        let decl = symbol.get(self.project);
        if !family.has_overloads() || family == Family::Rust || decl.kind != DeclKind::Function {
            return vec![symbol];
        }
        let mut all = match decl
            .parent
            .map(|decl| Symbol { decl, ..symbol })
            .filter(|it| it.get(self.project).kind.is_type())
        {
            Some(owner) => self.declared_in(owner, &decl.name),
            None => self.nearest(self.names.nominal.namesakes(symbol), from),
        };
        all.retain(|it| it.get(self.project).kind == DeclKind::Function);
        if all.is_empty() { vec![symbol] } else { all }
    }

    /// What `local` is called where it comes from, if `file` imports it under another name.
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
