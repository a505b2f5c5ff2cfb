//! The [`Snapshot`]: what is known of a repository, as typed facts that queries are answered from.
//!
//! A snapshot holds only redacted text, so it can be cached and shown without the graph that it came
//! from. In memory, facts refer to each other by position. Stored, they are one record for each file,
//! and refer to other files by [`Key`].
//!
//! To add a kind of fact, give its type [`Fact`] and `Table`, add a field to [`Snapshot`], and list
//! that field in `records.rs`.

mod build;
mod edges;
mod fact;
mod model;
mod records;
mod spec;
#[cfg(test)]
mod tests;

pub use build::{Detail, OUTPUTS, TAGS};
pub use fact::{Fact, Grade, Key, Location};
pub use model::{
    DependencyEntry, Doc, DocClass, Edge, EndpointEntry, EndpointUses, FileEntry, FileKind, Node,
    Redeclaration, Snapshot, SpecRef, SymbolEntry, SymbolKind, UnresolvedAccess, UnresolvedCall,
    VariableRead, Via,
};
pub use spec::{SPEC_CONFIG, SpecConfig, SpecConfigError};
