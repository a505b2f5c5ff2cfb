//! Work that grows faster than it must.

pub(crate) mod defer_in_loop;
pub(crate) mod map_then_flat;
pub(crate) mod spread_accumulator;
