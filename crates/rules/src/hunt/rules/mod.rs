//! The rules of `hunt`, one to a file. A rule is registered by its `pub(crate) mod` line.
//!
//! A rule asks the packs for the names of libraries. It spells a name itself only where it is about
//! that very name, as `map-then-flat` is about `map` and `flat`.

pub(crate) mod comparison;
pub(crate) mod concurrency;
pub(crate) mod data;
pub(crate) mod errors;
mod formats;
pub(crate) mod frontend;
pub(crate) mod perf;
mod request;
pub(crate) mod security;
pub(crate) mod semantic;
pub(crate) mod structure;
pub(crate) mod types;

/// What nearly every rule needs.
mod prelude {
    pub(super) use coderec_packs::KnownKind;
    pub(super) use coderec_semantic::{FileId, Symbol};
    pub(super) use coderec_source::prose::{count, some_of};
    pub(super) use coderec_source::{Anchor, path, pattern};
    pub(super) use coderec_syntax::Family::{
        C, CSharp, Elixir, Go, Java, Kotlin, Php, Python, Ruby, Rust, Script,
    };
    pub(super) use coderec_syntax::{Family, Flags, Kind, Node, Role, Span, Tag};

    pub(super) use crate::code::tree::Syntax;
    pub(super) use crate::code::words::{
        ends_with_word, has_word, occurrences, starts_with_word, words,
    };
    pub(super) use crate::code::{Code, Repo};
    pub(super) use crate::diagnostic::Diagnostic;
    pub(super) use crate::diagnostic::Severity::{Critical, High, Low, Medium};
    pub(super) use crate::hunt::Finder;
    pub(super) use crate::rule::{Check, Rule};

    /// Text of the repository as a code span.
    pub(super) fn shown(text: &str) -> String {
        coderec_source::prose::code(coderec_source::redact::clean(text))
    }
}
