//! Queries.

pub(super) mod interpolated_sql;
pub(super) mod query_in_loop;
pub(super) mod unknown_column;
