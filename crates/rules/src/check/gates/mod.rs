//! The gates, one to a file. A gate is registered by its `pub(crate) mod` line.

pub(crate) mod budget;
pub(crate) mod commands;
pub(crate) mod frontmatter;
pub(crate) mod leaks;
pub(crate) mod refs;
pub(crate) mod routing;

/// What nearly every gate needs.
mod prelude {
    pub(super) use coderec_formats::markdown::Inline;
    pub(super) use coderec_source::prose::{code, count, thousands};
    pub(super) use coderec_source::{path, pattern};

    pub(super) use crate::check::document::Document;
    pub(super) use crate::check::outcome::Look::{self, Holds, Unchecked, Wrong};
    pub(super) use crate::check::wording::{is_hypothetical, is_placeholder};
    pub(super) use crate::check::{Context, Kind, Level};
    pub(super) use crate::diagnostic::Diagnostic;
    pub(super) use crate::rule::Rule;
}
