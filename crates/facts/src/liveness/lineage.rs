//! The ancestors of a type that may bear on how it is used.

use coderec_semantic::Symbol;

use super::conventions::Conventions;
use crate::Facts;

#[derive(Default)]
pub struct Lineage {
    /// The ancestors in the repository, in the order in which members are searched.
    pub own: Vec<Symbol>,
    /// The others, as they are written. Those that a pack calls inert are left out.
    pub outside: Vec<String>,
}

impl Lineage {
    pub fn of(facts: &Facts, class: Symbol) -> Self {
        let ancestors = facts.graph.ancestors(class);
        let mut outside = Vec::new();
        for (heir, base) in ancestors.external {
            let decl = heir.get(facts.project());
            let path: Vec<&str> = base.split('.').filter(|name| !name.is_empty()).collect();
            let conventions = Conventions::of(facts, heir.file);
            if !conventions.has_resolved(|rules| &rules.inert_bases, &path, decl.parent, decl.line)
            {
                outside.push(base.to_owned());
            }
        }
        Self {
            own: ancestors.own,
            outside,
        }
    }
}
