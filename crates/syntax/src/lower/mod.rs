//! The front ends. Each turns one parser's tree into the neutral tree, and keeps that parser's
//! types to itself.

mod builder;
mod c;
mod csharp;
mod depth;
mod elixir;
mod embedded;
mod front;
mod go;
mod java;
mod kotlin;
mod php;
mod python;
mod ruby;
mod rust;
mod script;
mod sitter;
#[cfg(test)]
mod tests;

use std::panic::{self, AssertUnwindSafe};

use crate::{Dialect, Tree};

/// The stack that a thread needs to lower and analyse the deepest tree that [`lower`] accepts.
pub const STACK_BYTES: usize = 256 << 20;

/// No tree is deeper, which bounds every recursion over one.
const MAX_DEPTH: usize = 4000;

/// Why a file gave no tree at all. A syntax error is not such a reason.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LowerError {
    #[error("nested more than {MAX_DEPTH} levels deep")]
    TooDeep,
    #[error("the parser failed on it")]
    ParserFailed,
}

/// Lowers `text`. A file with syntax errors gives what can be had, and lists them in
/// [`Tree::errors`].
pub fn lower(text: &str, dialect: Dialect) -> Result<Tree, LowerError> {
    if depth::has_deep_brackets(text) {
        return Err(LowerError::TooDeep);
    }
    let front_end = || match dialect {
        Dialect::JavaScript | Dialect::TypeScript | Dialect::Tsx | Dialect::Declarations => {
            script::lower(text, dialect)
        }
        Dialect::Python => python::lower(text),
        Dialect::Go => go::lower(text),
        Dialect::Rust => rust::lower(text),
        Dialect::Java => java::lower(text),
        Dialect::Kotlin => kotlin::lower(text),
        Dialect::CSharp => csharp::lower(text),
        Dialect::Ruby => ruby::lower(text, text),
        Dialect::Php => php::lower(text),
        Dialect::Elixir => elixir::lower(text),
        Dialect::C | Dialect::Cpp => c::lower(text, dialect),
        Dialect::Vue | Dialect::Svelte => embedded::component(text, dialect),
        Dialect::Erb => embedded::erb(text),
        Dialect::Blade => embedded::blade(text),
        Dialect::Razor => embedded::razor(text),
        Dialect::Template => embedded::template(text),
    };
    panic::catch_unwind(AssertUnwindSafe(front_end))
        .map_err(|_| LowerError::ParserFailed)?
        .finish()
}
