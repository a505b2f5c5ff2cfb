//! Errors that are lost, and resources that are left open.

pub(super) mod dropped_error;
mod go;
pub(super) mod nil_on_error;
pub(super) mod reply_without_return;
pub(super) mod swallowed_error;
pub(super) mod unclosed_resource;
pub(super) mod unraised_exception;
pub(super) mod used_before_check;
pub(super) mod wrong_error;
