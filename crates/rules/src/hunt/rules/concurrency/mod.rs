//! Promises, timers, listeners and locks.

pub(super) mod kept_lock;
pub(super) mod lost_interval;
pub(super) mod unawaited_call;
pub(super) mod unawaited_in_try;
pub(super) mod unremovable_listener;
