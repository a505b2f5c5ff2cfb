//! Code that is built many times over.

pub(crate) mod repeated_literal;
