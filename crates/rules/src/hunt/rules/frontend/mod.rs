//! React, and markup in JSX.

pub(super) mod effect_without_cleanup;
pub(super) mod missing_alt;
pub(super) mod mouse_only_control;
mod react;
pub(super) mod stale_dependency;
pub(super) mod state_set_in_render;
pub(super) mod stray_zero;
pub(super) mod unkeyed_item;
