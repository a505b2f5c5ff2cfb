//! Secrets, and settings that open too much.

pub(super) mod committed_env_file;
pub(super) mod committed_secret;
pub(super) mod debug_mode;
pub(super) mod open_cors;
pub(super) mod request_in_command;
pub(super) mod unpinned_import;
