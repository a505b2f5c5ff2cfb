//! What a rule that checks nodes or files is given.

mod file;
pub(crate) mod members;
mod repo;
pub(crate) mod schema;
pub(crate) mod tree;

pub(crate) use file::Code;
pub(crate) use repo::Repo;
