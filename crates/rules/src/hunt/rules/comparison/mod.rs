//! Lines that were copied, and then not changed enough.

pub(super) mod assigned_twice;
pub(super) mod crossed_names;
pub(super) mod duplicate_key;
pub(super) mod equal_branches;
pub(super) mod equal_operands;
mod labels;
pub(super) mod repeated_value;
pub(super) mod unrenamed_copy;
