//! A large literal that many functions of a file each build by hand.

use rustc_hash::FxHashMap;

use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "repeated-literal",
    Finder::Structure,
    Low,
    Check::Nodes(&[Kind::File], check),
)
.finds(
    "A literal with the same eight or more fields that one file builds in five or more \
         functions.",
)
.spares("Rows of one table.");

/// Below these, a function that builds the literal would save little.
const MIN_FIELDS: usize = 8;
const MIN_FUNCTIONS: usize = 5;

fn check<'g>(code: &Code<'g>, file: Node<'g>) -> Option<Diagnostic> {
    let function_of = |literal: Node<'g>| code.function(literal).map(Node::id);
    let mut by_keys: FxHashMap<Vec<&str>, Vec<Node>> = FxHashMap::default();
    for literal in file.walk() {
        if !matches!(literal.kind(), Kind::Map | Kind::Record) || literal.role() == Role::Target {
            continue;
        }
        let mut keys: Vec<&str> = literal.pairs().filter_map(Syntax::key).collect();
        if keys.len() < MIN_FIELDS || function_of(literal).is_none() {
            continue;
        }
        keys.sort_unstable();
        let literals = by_keys.entry(keys).or_default();
        // Several in one function are the rows of a table, and count once.
        if literals
            .last()
            .is_none_or(|last| function_of(*last) != function_of(literal))
        {
            literals.push(literal);
        }
    }
    let (keys, literals) = by_keys
        .into_iter()
        .filter(|(_, literals)| literals.len() >= MIN_FUNCTIONS)
        .min_by_key(|(_, literals)| literals[0].id())?;
    let diagnostic = code.report(
        literals[0],
        format!(
            "One literal of {} fields is built in {} places",
            keys.len(),
            literals.len()
        ),
        "A new field has to be added to each, and one is easily missed.",
        "Build it in one function.",
    );
    Some(diagnostic.related(literals[1..].iter().map(|literal| code.anchor(*literal))))
}
