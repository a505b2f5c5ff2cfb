//! `functions.json`: every function, with what it calls and what calls it.

use std::collections::BTreeMap;
use std::sync::Arc;

use coderec_facts::snapshot::{FileEntry, Node, Snapshot, SpecRef, SymbolEntry, SymbolKind, Via};
use coderec_semantic::run_of;
use coderec_source::prose::some_of;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;

use super::FileState;

/// Sorted, and each once.
type Names = Vec<Arc<str>>;

#[derive(Debug, Serialize, JsonSchema)]
struct Function {
    name: String,
    qualified_name: Arc<str>,
    signature: String,
    loc_range: [u32; 2],
    purpose: String,
    calls: Names,
    called_by: Names,
    tags: Arc<[String]>,
    spec_refs: Vec<SpecRef>,
    exported: bool,
    last_modified_commit: Option<Arc<str>>,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
struct File {
    functions: Vec<Function>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Functions {
    files: BTreeMap<String, File>,
}

/// What is known of a function that has no doc. `routes` are those that it handles.
fn derived_purpose(
    snapshot: &Snapshot,
    node: Node,
    function: &SymbolEntry,
    routes: Option<&Vec<&str>>,
) -> String {
    if let Some(routes) = routes {
        return format!(
            "Handles {}.",
            some_of(routes.iter().map(ToString::to_string), 2)
        );
    }
    if snapshot.is_test(node) {
        return "Belongs to the tests.".to_owned();
    }
    if let Some(role) = &function.role {
        return format!("Registered with a framework, as {role}.");
    }
    if let Some((owner, _)) = function.name.rsplit_once('.')
        && !snapshot.is_local(function)
    {
        let member = if function.is_constructor {
            "The constructor"
        } else {
            "A method"
        };
        return format!("{member} of {owner}.");
    }
    if function.is_exported {
        "An exported function.".to_owned()
    } else {
        "A function of its own file.".to_owned()
    }
}

fn is_function(snapshot: &Snapshot, symbol: u32) -> bool {
    snapshot.symbols[symbol as usize].kind == SymbolKind::Function
}

/// Each pair of a function and one that it calls, sorted.
fn call_pairs(snapshot: &Snapshot) -> Vec<(u32, u32)> {
    let mut pairs = Vec::new();
    for edge in &snapshot.edges {
        if matches!(edge.via, Via::Call | Via::Dispatch)
            && let Some(callee) = edge
                .to
                .symbol
                .filter(|symbol| is_function(snapshot, *symbol))
            && let Some(caller) = snapshot
                .outward(edge.from)
                .find(|symbol| is_function(snapshot, *symbol))
        {
            pairs.push((caller, callee));
        }
    }
    pairs.par_sort_unstable();
    pairs.dedup();
    pairs
}

/// What the entries of all functions are made from. A function is given by its position among the
/// symbols of the snapshot.
struct Builder<'s> {
    snapshot: &'s Snapshot,
    /// The qualified name of each function. Other symbols have none.
    names: Vec<Option<Arc<str>>>,
    /// Sorted pairs of a function and one that it calls.
    callees: Vec<(u32, u32)>,
    /// Sorted pairs of a function and one that calls it.
    callers: Vec<(u32, u32)>,
    routes_by_handler: FxHashMap<Node, Vec<&'s str>>,
}

impl<'s> Builder<'s> {
    fn new(snapshot: &'s Snapshot, with_calls: bool) -> Self {
        let names = (0..snapshot.symbols.len() as u32)
            .into_par_iter()
            .map(|symbol| {
                is_function(snapshot, symbol).then(|| snapshot.name(snapshot.node(symbol)).into())
            })
            .collect();
        let callees = if with_calls {
            call_pairs(snapshot)
        } else {
            Vec::new()
        };
        let mut callers: Vec<(u32, u32)> = callees
            .iter()
            .map(|&(caller, callee)| (callee, caller))
            .collect();
        callers.par_sort_unstable();
        let mut routes_by_handler: FxHashMap<Node, Vec<&str>> = FxHashMap::default();
        for endpoint in &snapshot.endpoints {
            if let Some(handler) = endpoint.handler {
                routes_by_handler
                    .entry(handler)
                    .or_default()
                    .push(&endpoint.name);
            }
        }
        Self {
            snapshot,
            names,
            callees,
            callers,
            routes_by_handler,
        }
    }

    /// The names of the functions that `pairs` have beside `function`.
    fn neighbours(&self, pairs: &[(u32, u32)], function: u32) -> Names {
        let mut names: Names = run_of(pairs, function, |(first, _)| *first)
            .iter()
            .filter_map(|(_, neighbour)| self.names[*neighbour as usize].clone())
            .collect();
        names.sort_unstable();
        names
    }

    /// The functions of the file at position `id`, by name.
    fn functions_in(&self, id: u32, file: &FileEntry, state: Option<&FileState>) -> Vec<Function> {
        let tags: Arc<[String]> = file.tags.as_slice().into();
        let last_commit: Option<Arc<str>> = state
            .and_then(|state| state.last_commit.as_deref())
            .map(Arc::from);
        let mut functions = Vec::new();
        for (position, symbol) in self.snapshot.symbols_in(id) {
            let Some(qualified_name) = self.names[position as usize].clone() else {
                continue;
            };
            let node = self.snapshot.node(position);
            let purpose = match &symbol.summary {
                Some(summary) => summary.clone(),
                None => derived_purpose(
                    self.snapshot,
                    node,
                    symbol,
                    self.routes_by_handler.get(&node),
                ),
            };
            functions.push(Function {
                name: symbol.bare().to_owned(),
                qualified_name,
                signature: symbol.signature.clone(),
                loc_range: symbol.lines.into(),
                purpose,
                calls: self.neighbours(&self.callees, position),
                called_by: self.neighbours(&self.callers, position),
                tags: tags.clone(),
                spec_refs: symbol.spec_refs.clone(),
                exported: symbol.is_exported,
                last_modified_commit: last_commit.clone(),
            });
        }
        functions.sort_by(|a, b| (&a.name, &a.qualified_name).cmp(&(&b.name, &b.qualified_name)));
        functions
    }
}

impl Functions {
    pub(super) fn of(
        snapshot: &Snapshot,
        states: &BTreeMap<String, FileState>,
        with_calls: bool,
    ) -> Self {
        let builder = Builder::new(snapshot, with_calls);
        let files = snapshot
            .files
            .par_iter()
            .enumerate()
            .filter_map(|(id, file)| {
                let functions = builder.functions_in(id as u32, file, states.get(&file.path));
                (!functions.is_empty()).then(|| (file.path.clone(), File { functions }))
            });
        Self {
            files: files.collect(),
        }
    }
}
