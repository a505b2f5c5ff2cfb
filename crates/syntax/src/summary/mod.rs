//! What the rest of a repository needs to know about one file: what it declares, imports and uses.

mod build;
mod comments;
mod declare;
mod modifiers;
#[cfg(test)]
mod tests;
mod uses;

use serde::{Deserialize, Serialize};

pub use self::modifiers::Modifiers;
use crate::{Flags, NodeId, Span, Term, TermId, Terms};

/// An identifier, or a path of identifiers joined by dots.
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
    /// The declarations in source order. Inside a function, only functions and types are included.
    pub decls: Vec<Decl>,
    pub imports: Vec<Import>,
    pub exports: Vec<Export>,
    /// The first use of each path that may lead out of the file.
    pub uses: Vec<Use>,
    /// The comments and docstrings outside tests. Adjacent lines count as one comment.
    pub comments: Vec<Span>,
    pub terms: Terms,
}

/// An index into [`Summary::decls`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct DeclId(pub(crate) u32);

impl Summary {
    pub fn decl(&self, id: DeclId) -> &Decl {
        &self.decls[id.0 as usize]
    }

    /// Yields the declarations that another file could refer to.
    pub fn declared(&self) -> impl Iterator<Item = (DeclId, &Decl)> {
        self.declared_anywhere().filter(|(_, decl)| !decl.is_local)
    }

    /// Yields all declarations, including local ones.
    pub fn declared_anywhere(&self) -> impl Iterator<Item = (DeclId, &Decl)> {
        (0..).map(DeclId).zip(&self.decls)
    }

    /// Yields the names of the declarations, and the new names that exports and imports give to
    /// others.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let declared = self.decls.iter().map(|decl| &decl.name);
        let exported = self.exports.iter().map(|export| &export.name);
        let items = self.imports.iter().flat_map(|import| &import.items);
        let renamed = items
            .filter(|item| item.local != item.name)
            .map(|item| &item.local);
        declared.chain(exported).chain(renamed).map(Name::as_str)
    }

    /// Whether a function has more than its signature.
    pub fn has_body(&self, id: DeclId) -> bool {
        self.decl(id).signature.end < self.decl(id).span.end
    }

    /// Whether a field is given a function as its value, as in `onClick = () => …`.
    pub fn is_function_field(&self, id: DeclId) -> bool {
        self.has_body(id) && matches!(self.terms.get(self.decl(id).term), Term::Signature(_))
    }

    /// Finds the innermost declaration around `span`.
    pub fn around(&self, span: Span) -> Option<DeclId> {
        /// How many earlier declarations are tried before falling back to the chain of parents.
        const MAX_EARLIER: usize = 256;
        let last = self
            .decls
            .partition_point(|decl| decl.span.start <= span.start)
            .checked_sub(1)?;
        // A function inside the value of a variable does not have that variable as its parent, so
        // the chain of parents alone would miss it.
        let earlier = (0..=last as u32).rev().take(MAX_EARLIER).map(DeclId);
        earlier
            .chain(self.outward(Some(DeclId(last as u32))))
            .find(|id| self.decl(*id).span.contains(span))
    }

    /// Yields `id`, and then each declaration around it.
    pub fn outward(&self, id: Option<DeclId>) -> impl Iterator<Item = DeclId> + Clone {
        std::iter::successors(id, |id| self.decl(*id).parent)
    }

    /// Yields the declarations directly inside `parent`.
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
    /// The name, which is `default` for an anonymous default export and empty for an `Impl`.
    pub name: Name,
    pub kind: DeclKind,
    pub parent: Option<DeclId>,
    /// The node that declares it. For a variable, its `Binding`.
    pub node: NodeId,
    pub flags: Flags,
    pub modifiers: Modifiers,
    pub line: u32,
    /// The whole declaration, including its decorators.
    pub span: Span,
    /// What a caller needs: the header of a function or a type, or a variable with a short value.
    pub signature: Span,
    pub doc: Option<Span>,
    /// A path whose meaning depends on the kind. It is the type that an attached member or an
    /// `Impl` belongs to, the type that an alias refers to, the folder that a Rust module's
    /// `#[path]` names, or the `A` in `class A::B`.
    pub subject: Option<Name>,
    /// The paths of what it extends or implements.
    pub bases: Vec<Name>,
    /// Whether it is inside a function or an expression, where no other file can refer to it.
    pub is_local: bool,
    /// A function's signature, a type's bases, or the value or type of anything else.
    pub term: TermId,
}

impl Decl {
    /// Whether it is declared outside the type that it is a member of, as a Go method is.
    pub fn is_attached(&self) -> bool {
        matches!(self.kind, DeclKind::Function | DeclKind::Field) && self.subject.is_some()
    }
}

/// When a dependency takes effect. The earliest comes first.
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
    /// The files that `#[path]` names, each with whether it applies under every configuration.
    pub paths: Vec<(Name, bool)>,
    /// `PUBLIC` for a re-export, `OPTIONAL` inside a `try`, `TEST`, and `STATIC` for a
    /// `global using`, an `#include` in quotes, or an import that Elixir quotes.
    pub flags: Flags,
    pub timing: Timing,
    /// Whether the import is inside a function, so that its names are local.
    pub is_local: bool,
    /// The inline module that holds the import or, in a language such as C#, the namespace or type.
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
    /// The name that it has in this file. It is empty if the item binds nothing, or takes the name
    /// that its Go package declares.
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

/// A use of a name that may be declared in another file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Use {
    pub path: Name,
    pub space: Space,
    /// The index of the local import that binds the first name. Without one, the name is looked up
    /// at the file's top level.
    pub import: Option<u32>,
    pub namespace: Option<DeclId>,
    pub timing: Timing,
    pub is_test: bool,
    /// How many type arguments follow it.
    pub type_args: u8,
    pub line: u32,
}

/// Converts `loan-table` or `loan_table` to `LoanTable`.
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
