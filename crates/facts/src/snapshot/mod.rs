//! The [`Snapshot`] that queries are answered from.
//!
//! A snapshot is flat and holds only redacted text, so it can be cached and shown without the graph
//! that it came from.

mod build;
mod edges;
mod indirect;
mod model;
mod roles;
mod spec;
mod symbols;
mod tags;

pub use build::Detail;
pub use model::{
    Doc, DocClass, Edge, FileEntry, FileKind, Node, RouteEntry, Snapshot, SpecRef, SymbolEntry,
    SymbolKind, Unresolved, VariableEntry, Via,
};
pub use roles::OUTPUTS;
pub use spec::{SPEC_CONFIG, SpecConfig, SpecConfigError};
pub use tags::TAGS;
