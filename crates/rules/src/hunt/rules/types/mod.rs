//! Calls and members that do not fit what is declared.

pub(crate) mod loose_types;
pub(crate) mod missing_member;
pub(crate) mod wrong_arguments;
