//! Lowers a source file into one neutral [`Tree`], and derives from that tree what every language
//! shares: its [`Scopes`], its [`Summary`] with the [`Terms`] of its calls, and a function's
//! control [`Flow`].
//!
//! A lowered file is a pure function of its text and [`Dialect`]. Nothing here does I/O, knows
//! another file, or knows a framework.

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
    Access, Attribute, Generic, List, Mention, MentionForm, Shape, Signature, Site, SiteKind, Term,
    TermId, Terms, Usage, Word,
};
pub use tree::{Node, NodeId, Span, Tree};
