//! What the rest of a repository needs to know of one file: what it declares, imports and names.

mod build;
mod comments;
mod declare;
mod modifiers;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

pub use self::modifiers::Modifiers;
use crate::{Flags, NodeId, Span, Term, TermId, Terms};

/// An identifier, or a path of them with `.` between.
pub type Name = compact_str::CompactString;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// The line of the first syntax error.
    pub error_line: Option<u32>,
    /// The package that the file says it is in.
    pub package: Option<Name>,
    /// The comment that describes the file as a whole.
    pub doc: Option<Span>,
    /// The line from which the file runs as a program.
    pub main: Option<u32>,
    /// Whether the file says that it is for tests alone.
    pub is_test: bool,
    /// In order. Of what is local to a function, only its functions and types.
    pub decls: Vec<Decl>,
    pub imports: Vec<Import>,
    pub exports: Vec<Export>,
    /// The first use of each path that may lead out of the file.
    pub uses: Vec<Use>,
    /// Comments and docstrings outside tests. Lines that follow each other are one comment.
    pub comments: Vec<Span>,
    pub terms: Terms,
}

/// A position in [`Summary::decls`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct DeclId(pub(crate) u32);

impl Summary {
    pub fn decl(&self, id: DeclId) -> &Decl {
        &self.decls[id.0 as usize]
    }

    /// What another file could name.
    pub fn declared(&self) -> impl Iterator<Item = (DeclId, &Decl)> {
        self.declared_anywhere().filter(|(_, decl)| !decl.is_local)
    }

    pub fn declared_anywhere(&self) -> impl Iterator<Item = (DeclId, &Decl)> {
        (0..).map(DeclId).zip(&self.decls)
    }

    /// The names of its declarations, and those under which its exports and imports rename others.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let declared = self.decls.iter().map(|decl| &decl.name);
        let exported = self.exports.iter().map(|export| &export.name);
        let items = self.imports.iter().flat_map(|import| &import.items);
        let renamed = items
            .filter(|item| item.local != item.name)
            .map(|item| &item.local);
        declared.chain(exported).chain(renamed).map(Name::as_str)
    }

    /// Whether a function is more than its signature.
    pub fn has_body(&self, id: DeclId) -> bool {
        self.decl(id).signature.end < self.decl(id).span.end
    }

    /// Whether a field is given a function as its value, as in `onClick = () => …`.
    pub fn is_function_field(&self, id: DeclId) -> bool {
        self.has_body(id) && matches!(self.terms.get(self.decl(id).term), Term::Signature(_))
    }

    /// The innermost declaration around `span`.
    pub fn around(&self, span: Span) -> Option<DeclId> {
        let last = self
            .decls
            .partition_point(|decl| decl.span.start <= span.start)
            .checked_sub(1)?;
        // What is local to the value of a variable does not have that variable for its parent.
        let earlier = (0..=last as u32).rev().take(256).map(DeclId);
        earlier
            .chain(self.outward(Some(DeclId(last as u32))))
            .find(|id| self.decl(*id).span.contains(span))
    }

    /// `id`, and then each declaration around it.
    pub fn outward(&self, id: Option<DeclId>) -> impl Iterator<Item = DeclId> + Clone {
        std::iter::successors(id, |id| self.decl(*id).parent)
    }

    /// What is declared directly in `parent`.
    pub fn members(&self, parent: DeclId) -> impl Iterator<Item = (DeclId, &Decl)> {
        let after = (parent.0 + 1..)
            .map(DeclId)
            .zip(&self.decls[parent.0 as usize + 1..]);
        after
            .take_while(move |(_, decl)| decl.parent >= Some(parent))
            .filter(move |(_, decl)| {
                decl.parent == Some(parent) && decl.is_local == self.decl(parent).is_local
            })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DeclKind {
    Namespace,
    Class,
    Struct,
    Interface,
    Enum,
    Alias,
    Impl,
    Function,
    Field,
    Variant,
    Variable,
    Macro,
}

impl DeclKind {
    pub fn is_type(self) -> bool {
        matches!(
            self,
            Self::Class | Self::Struct | Self::Interface | Self::Enum | Self::Alias
        )
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Decl {
    /// `default` for an anonymous default export. An `Impl` has none.
    pub name: Name,
    pub kind: DeclKind,
    pub parent: Option<DeclId>,
    /// The node that declares it. For a variable, its `Binding`.
    pub node: NodeId,
    pub flags: Flags,
    pub modifiers: Modifiers,
    pub line: u32,
    /// All of it, decorators included.
    pub span: Span,
    /// What a caller needs: the header of a function or a type, or a variable with a short value.
    pub signature: Span,
    pub doc: Option<Span>,
    /// The path of the type that an attached member or an `Impl` is for, or that an alias stands
    /// for. For a Rust module, the folder that its `#[path]` names. For `class A::B`, the path
    /// before its name.
    pub subject: Option<Name>,
    /// The paths of what it extends or implements.
    pub bases: Vec<Name>,
    /// Whether it stands in a function or an expression, where no other file can name it.
    pub is_local: bool,
    /// A function's signature, a type's bases, or the value or type of anything else.
    pub term: TermId,
}

impl Decl {
    /// Whether it stands outside the type that it is a member of, as a Go method does.
    pub fn is_attached(&self) -> bool {
        matches!(self.kind, DeclKind::Function | DeclKind::Field) && self.subject.is_some()
    }
}

/// When a dependency takes effect, from the earliest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Timing {
    /// As the file is loaded.
    Load,
    /// When a function runs.
    Deferred,
    /// Never: only the type checker sees it.
    Types,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ImportForm {
    Plain,
    /// Names a file of the same unit: `mod x;`, `/// <reference path>`.
    Module,
    /// Its path starts at a crate: `use ::a::b`.
    Absolute,
    /// `extern crate`.
    Crate,
    /// `import()`.
    Dynamic,
    /// A string that a library call looks up: `require.resolve`, `import_module`.
    Located,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Import {
    /// The specifier as written. A Rust path has `.` between its names.
    pub source: Name,
    pub form: ImportForm,
    pub items: Vec<Item>,
    /// The files that `#[path]` names, and whether it does so under every configuration.
    pub paths: Vec<(Name, bool)>,
    /// `PUBLIC` for a re-export, `OPTIONAL` inside a `try`, `TEST`, and `STATIC` for a
    /// `global using`, an `#include` in quotes, or an import that Elixir quotes.
    pub flags: Flags,
    pub timing: Timing,
    /// Whether it stands in a function, where its names are local.
    pub is_local: bool,
    /// The inline module that it stands in or, in a nominal language, the namespace or type.
    pub namespace: Option<DeclId>,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ItemForm {
    Named,
    /// The module, or whatever else the source names.
    Whole,
    /// The first name of the source, as in `import a.b`.
    Root,
    Glob,
    /// Every macro, as with `#[macro_use]`, or what Elixir's `use` expands to.
    Macros,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Item {
    pub form: ItemForm,
    /// What a `Named` item is called in its module.
    pub name: Name,
    /// What it is called here. Empty if it binds nothing, or takes the name that its package
    /// declares.
    pub local: Name,
    pub is_type: bool,
}

/// A public name, in a language that lists them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Export {
    pub name: Name,
    /// The path in this file that it stands for.
    pub local: Name,
}

/// The namespace in which the last name of a path is looked up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Space {
    Value,
    Type,
    Macro,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Use {
    pub path: Name,
    pub space: Space,
    /// The position of the local import that binds its first name. Otherwise the file's top level
    /// does, or nothing.
    pub import: Option<u32>,
    pub namespace: Option<DeclId>,
    pub timing: Timing,
    pub is_test: bool,
    /// How many type arguments follow it.
    pub type_args: u8,
    pub line: u32,
}

/// `LoanTable` for `loan-table` or `loan_table`.
pub fn pascal_case(name: &str) -> String {
    let words = name.split(['-', '_']).map(str::chars);
    words
        .flat_map(|mut word| {
            word.next()
                .into_iter()
                .flat_map(char::to_uppercase)
                .chain(word)
        })
        .collect()
}
