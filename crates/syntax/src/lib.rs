//! Lowers a source file into a [`Tree`] that has the same form for every language. From that tree
//! it derives the file's [`Scopes`], its [`Summary`] with the [`Terms`] of its calls, and the
//! control [`Flow`] of a function.
//!
//! A lowered file is a pure function of its text and its [`Dialect`]. Nothing here does I/O, or
//! knows about other files or about frameworks.

mod dialect;
mod flow;
mod kind;
mod languages;
mod literal;
mod lower;
mod scopes;
mod summary;
mod terms;
mod tree;

pub use dialect::{Dialect, Family};
pub use flow::Flow;
pub use kind::{Flags, Kind, Role, Tag};
pub use languages::{
    Accessors, CompilationUnit, Ecosystem, FileType, LANGUAGES, LanguageSpec, Visibility,
};
pub use lower::{LowerError, STACK_BYTES, lower};
pub use scopes::{Bound, Scopes};
pub use summary::{
    Decl, DeclId, DeclKind, Export, Import, ImportForm, Item, ItemForm, Modifiers, Name, Space,
    Summary, Timing, Use, pascal_case,
};
pub use terms::{
    Access, Attribute, Closure, Generic, List, Mention, MentionForm, Recipient, Shape, Signature,
    Site, SiteKind, Term, TermId, Terms, Usage, Word,
};
pub use tree::{Node, NodeId, Span, Tree};
