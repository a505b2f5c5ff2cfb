//! Lines that were copied, and then not changed enough.

pub(crate) mod assigned_twice;
pub(crate) mod crossed_names;
pub(crate) mod duplicate_key;
pub(crate) mod equal_branches;
pub(crate) mod equal_operands;
mod labels;
pub(crate) mod repeated_value;
pub(crate) mod unrenamed_copy;
