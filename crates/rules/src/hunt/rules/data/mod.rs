//! Queries.

pub(crate) mod interpolated_sql;
pub(crate) mod query_in_loop;
pub(crate) mod unknown_column;
