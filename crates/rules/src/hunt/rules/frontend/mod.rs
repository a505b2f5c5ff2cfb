//! React, and markup in JSX.

pub(crate) mod effect_without_cleanup;
pub(crate) mod missing_alt;
pub(crate) mod mouse_only_control;
mod react;
pub(crate) mod stale_dependency;
pub(crate) mod state_set_in_render;
pub(crate) mod stray_zero;
pub(crate) mod unkeyed_item;
