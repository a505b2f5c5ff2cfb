//! The rules of `hunt`, one to a file. A rule is registered by its `pub(crate) mod` line.

pub(crate) mod comparison;
pub(crate) mod concurrency;
pub(crate) mod data;
pub(crate) mod errors;
pub(crate) mod frontend;
pub(crate) mod perf;
mod request;
pub(crate) mod security;
pub(crate) mod semantic;
pub(crate) mod structure;
pub(crate) mod types;

/// What nearly every rule needs.
mod prelude {
    pub(super) use crate::findings::Severity::{Critical, High, Low, Medium};
    pub(super) use coderec_packs::KnownKind;
    pub(super) use coderec_semantic::{FileId, Symbol};
    pub(super) use coderec_source::prose::{count, some_of};
    pub(super) use coderec_source::{Anchor, path, pattern};
    pub(super) use coderec_syntax::Family::{CSharp, Go, Java, Kotlin, Php, Python, Ruby, Script};
    pub(super) use coderec_syntax::{Family, Flags, Kind, Node, Role, Span, Tag};

    pub(super) use crate::code::Code;
    pub(super) use crate::code::Repo;
    pub(super) use crate::code::tree::{Syntax, among, occurrences, words};
    pub(super) use crate::diagnostic::Diagnostic;
    pub(super) use crate::hunt::Finder;
    pub(super) use crate::rule::{Check, Rule};

    /// Lets `?` end a rule on a condition.
    pub(super) fn need(condition: bool) -> Option<()> {
        condition.then_some(())
    }

    /// Text of the repository as a code span.
    pub(super) fn shown(text: &str) -> String {
        coderec_source::prose::code(coderec_source::redact::clean(text))
    }
}
