//! The front ends. Each turns one parser's tree into the neutral tree, and keeps that parser's
//! types to itself.

mod builder;
pub(crate) mod c;
pub(crate) mod csharp;
mod depth;
pub(crate) mod elixir;
pub(crate) mod embedded;
mod front;
pub(crate) mod go;
pub(crate) mod java;
pub(crate) mod kotlin;
pub(crate) mod php;
pub(crate) mod python;
pub(crate) mod ruby;
pub(crate) mod rust;
pub(crate) mod script;
mod sitter;
#[cfg(test)]
mod tests;

use std::panic::{self, AssertUnwindSafe};

use crate::{Dialect, Tree};

/// Parses a text in one of the dialects that it reads, and builds its neutral tree.
pub(crate) type FrontEnd = fn(&str, Dialect) -> builder::Builder;

/// The stack that a thread needs to lower and analyse the deepest tree that [`lower`] accepts.
pub const STACK_BYTES: usize = 256 << 20;

/// No tree is deeper than this, which bounds every recursion over one.
const MAX_DEPTH: usize = 4000;

/// Why a file produced no tree at all. A syntax error is not such a reason.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LowerError {
    #[error("nested more than {MAX_DEPTH} levels deep")]
    TooDeep,
    #[error("the parser failed on it")]
    ParserFailed,
}

/// Lowers `text`. A file with syntax errors yields as much as can be recovered, and the errors are
/// listed in [`Tree::errors`].
pub fn lower(text: &str, dialect: Dialect) -> Result<Tree, LowerError> {
    if depth::has_deep_brackets(text) {
        return Err(LowerError::TooDeep);
    }
    let front_end = || (dialect.file_type().front_end)(text, dialect);
    // A panic in a parser must cost only this file.
    panic::catch_unwind(AssertUnwindSafe(front_end))
        .map_err(|_| LowerError::ParserFailed)?
        .finish()
}
