//! The rules for flags, one to a file. A rule is registered by its `pub(crate) mod` line.

pub(crate) mod debt_comment;
pub(crate) mod ignored_error;
pub(crate) mod lifted_protection;
pub(crate) mod long_function;
pub(crate) mod odd_handler;
pub(crate) mod secret_default;

/// What nearly every rule needs.
mod prelude {
    pub(super) use coderec_semantic::FileId;
    pub(super) use coderec_source::Anchor;
    pub(super) use coderec_source::prose::{code, count};
    pub(super) use coderec_syntax::{Kind, Node, Role, Span};

    pub(super) use crate::code::{Code, Repo};
    pub(super) use crate::diagnostic::{Detail, Diagnostic};
    pub(super) use crate::flags::{FlagKind, Shown};
    pub(super) use crate::rule::{Check, Rule};

    /// A flag that is shown by the line at `at`.
    pub(super) fn flag(at: Anchor, statement: String) -> Diagnostic {
        Diagnostic {
            title: statement,
            anchors: vec![at],
            ..Diagnostic::default()
        }
    }

    /// Whether `node` is compiled for tests alone, though it stands in a file of the product.
    pub(super) fn is_in_test(code: &Code, node: Node) -> bool {
        code.root
            .path_to(node.span())
            .any(|outer| outer.has(coderec_syntax::Flags::TEST))
    }
}
