//! Errors that are lost, and resources that are left open.

pub(crate) mod dropped_error;
mod go;
pub(crate) mod nil_on_error;
pub(crate) mod reply_without_return;
pub(crate) mod swallowed_error;
pub(crate) mod unclosed_resource;
pub(crate) mod unraised_exception;
pub(crate) mod used_before_check;
pub(crate) mod wrong_error;
