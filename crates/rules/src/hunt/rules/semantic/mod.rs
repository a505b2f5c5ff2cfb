//! Code that does not do what it reads as.

pub(crate) mod broken_import;
pub(crate) mod constant_condition;
pub(crate) mod dropped_result;
pub(crate) mod fall_through;
pub(crate) mod format_mismatch;
pub(crate) mod formatted_message_id;
pub(crate) mod fused_strings;
pub(crate) mod literal_placeholder;
pub(crate) mod missing_return;
pub(crate) mod mutated_default;
pub(crate) mod overwritten_parameter;
pub(crate) mod repeated_condition;
pub(crate) mod stripped_word;
pub(crate) mod typing_only_import;
pub(crate) mod undefined_name;
pub(crate) mod unread_option;
pub(crate) mod unused_local;
pub(crate) mod unused_parameter;
pub(crate) mod wrong_super;
