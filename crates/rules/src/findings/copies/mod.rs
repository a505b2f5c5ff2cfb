//! Functions and types that are written more than once.
//!
//! Only those that share a hash or a name are compared, and a crowded bucket is passed over, so the
//! time is close to linear.

mod functions;
mod types;

use coderec_facts::Facts;

pub(crate) use self::functions::{DriftedPair, Function};
pub(crate) use self::types::{Field, TypeShape};

pub(crate) struct Copies {
    /// Sets of functions that differ in nothing but their own names and those of their variables.
    pub functions: Vec<Vec<Function>>,
    pub drifted: Vec<DriftedPair>,
    /// Sets of types that have one name.
    pub types: Vec<Vec<TypeShape>>,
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
