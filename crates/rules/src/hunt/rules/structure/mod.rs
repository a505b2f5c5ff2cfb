//! Code that is built many times over.

pub(super) mod repeated_literal;
