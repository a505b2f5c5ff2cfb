//! Code that does not do what it reads as.

pub(super) mod broken_import;
pub(super) mod constant_condition;
pub(super) mod dropped_result;
pub(super) mod fall_through;
pub(super) mod format_mismatch;
pub(super) mod formatted_message_id;
pub(super) mod fused_strings;
pub(super) mod literal_placeholder;
pub(super) mod missing_return;
pub(super) mod mutated_default;
pub(super) mod overwritten_parameter;
pub(super) mod repeated_condition;
pub(super) mod stripped_word;
pub(super) mod typing_only_import;
pub(super) mod undefined_name;
pub(super) mod unread_option;
pub(super) mod unused_local;
pub(super) mod unused_parameter;
pub(super) mod wrong_super;
