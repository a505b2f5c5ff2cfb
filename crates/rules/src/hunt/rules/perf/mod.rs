//! Work that grows faster than it must.

pub(super) mod defer_in_loop;
pub(super) mod map_then_flat;
pub(super) mod spread_accumulator;
