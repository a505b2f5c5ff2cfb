//! The [`Index`] that queries are answered from, and the codemap that is written from it.
//!
//! An index is flat and holds only redacted text, so it can be cached and shown without the graph
//! that it came from.

mod build;
pub mod documents;
mod edges;
mod index;
mod indirect;
mod roles;
mod spec;
pub mod store;
mod symbols;
mod tags;
pub mod warnings;

pub use build::Detail;
pub use coderec_rules::findings::Reach;
pub use index::{
    Doc, DocClass, Edge, FileEntry, FileKind, Index, Node, RouteEntry, SpecRef, SymbolEntry,
    SymbolKind, Unresolved, VariableEntry, Via,
};
pub use spec::{SPEC_CONFIG, SpecConfig, SpecConfigError};
pub use tags::TAGS;
