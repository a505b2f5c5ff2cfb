//! Promises, timers, listeners and locks.

pub(crate) mod kept_lock;
pub(crate) mod lost_interval;
pub(crate) mod unawaited_call;
pub(crate) mod unawaited_in_try;
pub(crate) mod unremovable_listener;
