//! Functions and types that are written more than once.
//!
//! Only those that share a hash or a name are compared, and a crowded bucket is passed over, so the
//! time is close to linear.

mod functions;
mod types;

pub(crate) use self::functions::{Drift, Function};
pub(crate) use self::types::Shape;
use coderec_facts::Facts;

pub(crate) struct Copies {
    /// Sets that differ in nothing but their own names and those of their variables.
    pub functions: Vec<Vec<Function>>,
    pub drifted: Vec<Drift>,
    /// Types with fields, by name.
    pub types: Vec<Vec<Shape>>,
}

impl Copies {
    pub fn of(facts: &Facts) -> Self {
        let (functions, drifted) = functions::find(facts);
        Self {
            functions,
            drifted,
            types: types::find(facts),
        }
    }
}
