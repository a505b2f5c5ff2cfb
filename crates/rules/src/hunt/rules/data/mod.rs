//! Queries.

pub(crate) mod interpolated_sql;
mod models;
pub(crate) mod query_in_loop;
pub(crate) mod unknown_column;
