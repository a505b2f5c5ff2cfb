//! What a rule that checks nodes or files is given: one file as [`Code`], and the whole repository
//! as [`Repo`].

mod file;
mod flow;
pub(crate) mod members;
mod names;
mod repo;
pub(crate) mod schema;
pub(crate) mod tree;
mod vocabulary;
pub(crate) mod words;

pub(crate) use file::Code;
pub(crate) use repo::{CallSite, Repo};
