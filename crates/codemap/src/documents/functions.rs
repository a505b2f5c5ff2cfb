//! `functions.json`: every function, with what it calls and what calls it.

use std::collections::{BTreeMap, BTreeSet};

use coderec_source::prose::some_of;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;

use super::FileState;
use crate::{Index, Node, SpecRef, SymbolEntry, SymbolKind, Via};

#[derive(Debug, Serialize, JsonSchema)]
struct Function {
    name: String,
    qualified_name: String,
    signature: String,
    loc_range: [u32; 2],
    purpose: String,
    calls: BTreeSet<String>,
    called_by: BTreeSet<String>,
    tags: Vec<String>,
    spec_refs: Vec<SpecRef>,
    exported: bool,
    last_modified_commit: Option<String>,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
struct File {
    functions: Vec<Function>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Functions {
    files: BTreeMap<String, File>,
}

/// What is known of a function that has no doc.
fn role(index: &Index, node: Node, it: &SymbolEntry, routes: Option<&Vec<&str>>) -> String {
    let owner = it
        .name
        .rsplit_once('.')
        .map(|it| it.0)
        .filter(|_| it.parent.is_none_or(|at| index.symbols[at as usize].kind == SymbolKind::Type));
    match (routes, &it.role, owner) {
        (Some(routes), ..) => format!("Handles {}.", some_of(routes.iter().map(|it| (*it).to_owned()), 2)),
        _ if index.is_test(node) => "Belongs to the tests.".to_owned(),
        (_, Some(role), _) => format!("Registered with a framework, as {role}."),
        (.., Some(owner)) if it.is_constructor => format!("The constructor of {owner}."),
        (.., Some(owner)) => format!("A method of {owner}."),
        _ if it.is_exported => "An exported function.".to_owned(),
        _ => "A function of its own file.".to_owned(),
    }
}

impl Functions {
    pub(super) fn of(index: &Index, states: &BTreeMap<String, FileState>, with_calls: bool) -> Self {
        let is_function = |at: &u32| index.symbols[*at as usize].kind == SymbolKind::Function;
        let mut arrows: FxHashMap<u32, [BTreeSet<String>; 2]> = FxHashMap::default();
        for edge in index.edges.iter().filter(|it| with_calls && matches!(it.via, Via::Call | Via::Dispatch)) {
            if let Some((from, to)) = index.outward(edge.from).find(is_function).zip(edge.to.symbol.filter(is_function))
            {
                arrows.entry(from).or_default()[0].insert(index.name(index.node(to)));
                arrows.entry(to).or_default()[1].insert(index.name(index.node(from)));
            }
        }
        let mut routes: FxHashMap<Node, Vec<&str>> = FxHashMap::default();
        index.routes.iter().for_each(|it| routes.entry(it.handler).or_default().push(&it.name));
        let mut files: BTreeMap<String, File> = BTreeMap::new();
        for (at, it) in (0..).zip(&index.symbols).filter(|(at, _)| is_function(at)) {
            let (file, node) = (&index.files[it.file as usize], index.node(at));
            let [calls, called_by] = arrows.remove(&at).unwrap_or_default();
            files.entry(file.path.clone()).or_default().functions.push(Function {
                name: it.bare().to_owned(),
                qualified_name: index.name(node),
                signature: it.signature.clone(),
                loc_range: it.lines.into(),
                purpose: it.summary.clone().unwrap_or_else(|| role(index, node, it, routes.get(&node))),
                calls,
                called_by,
                tags: file.tags.clone(),
                spec_refs: it.spec_refs.clone(),
                exported: it.is_exported,
                last_modified_commit: states.get(&file.path).and_then(|it| it.last_commit.clone()),
            });
        }
        files.values_mut().for_each(|it| {
            it.functions.sort_by(|a, b| (&a.name, &a.qualified_name).cmp(&(&b.name, &b.qualified_name)))
        });
        Self { files }
    }
}
