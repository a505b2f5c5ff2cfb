//! Calls and members that do not fit what is declared.

pub(super) mod loose_types;
pub(super) mod missing_member;
pub(super) mod wrong_arguments;
