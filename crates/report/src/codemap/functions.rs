//! `functions.json`: every function, with what it calls and what calls it.

use std::collections::BTreeMap;
use std::sync::Arc;

use coderec_semantic::run_of;
use coderec_source::prose::some_of;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;

use super::FileState;
use coderec_facts::snapshot::{Node, Snapshot, SpecRef, SymbolEntry, SymbolKind, Via};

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

/// What is known of a function that has no doc.
fn role(snapshot: &Snapshot, node: Node, it: &SymbolEntry, routes: Option<&Vec<&str>>) -> String {
    let owner = it
        .name
        .rsplit_once('.')
        .map(|it| it.0)
        .filter(|_| !snapshot.is_local(it));
    match (routes, &it.role, owner) {
        (Some(routes), ..) => format!(
            "Handles {}.",
            some_of(routes.iter().map(|it| (*it).to_owned()), 2)
        ),
        _ if snapshot.is_test(node) => "Belongs to the tests.".to_owned(),
        (_, Some(role), _) => format!("Registered with a framework, as {role}."),
        (.., Some(owner)) if it.is_constructor => format!("The constructor of {owner}."),
        (.., Some(owner)) => format!("A method of {owner}."),
        _ if it.is_exported => "An exported function.".to_owned(),
        _ => "A function of its own file.".to_owned(),
    }
}

impl Functions {
    pub(super) fn of(
        snapshot: &Snapshot,
        states: &BTreeMap<String, FileState>,
        with_calls: bool,
    ) -> Self {
        let is_function = |at: &u32| snapshot.symbols[*at as usize].kind == SymbolKind::Function;
        let names: Vec<Arc<str>> = (0..snapshot.symbols.len() as u32)
            .into_par_iter()
            .map(|at| snapshot.name(snapshot.node(at)).into())
            .collect();
        let calls = snapshot
            .edges
            .iter()
            .filter(|it| with_calls && matches!(it.via, Via::Call | Via::Dispatch));
        let mut outward: Vec<(u32, u32)> = calls
            .filter_map(|it| {
                snapshot
                    .outward(it.from)
                    .find(is_function)
                    .zip(it.to.symbol.filter(is_function))
            })
            .collect();
        outward.par_sort_unstable();
        outward.dedup();
        let mut inward: Vec<(u32, u32)> = outward.iter().map(|it| (it.1, it.0)).collect();
        inward.par_sort_unstable();
        let ends = |arrows: &[(u32, u32)], at: u32| {
            let mut all: Names = run_of(arrows, at, |it| it.0)
                .iter()
                .map(|it| names[it.1 as usize].clone())
                .collect();
            all.sort_unstable();
            all
        };
        let mut routes: FxHashMap<Node, Vec<&str>> = FxHashMap::default();
        for it in snapshot.routes.iter() {
            routes.entry(it.handler).or_default().push(&it.name);
        }
        let of_file = |(id, file): (usize, &coderec_facts::snapshot::FileEntry)| {
            let tags: Arc<[String]> = file.tags.as_slice().into();
            let commit: Option<Arc<str>> = states
                .get(&file.path)
                .and_then(|it| Some(it.last_commit.as_deref()?.into()));
            let function = |(at, it): (u32, &SymbolEntry)| Function {
                name: it.bare().to_owned(),
                qualified_name: names[at as usize].clone(),
                signature: it.signature.clone(),
                loc_range: it.lines.into(),
                purpose: it.summary.clone().unwrap_or_else(|| {
                    role(
                        snapshot,
                        snapshot.node(at),
                        it,
                        routes.get(&snapshot.node(at)),
                    )
                }),
                calls: ends(&outward, at),
                called_by: ends(&inward, at),
                tags: tags.clone(),
                spec_refs: it.spec_refs.clone(),
                exported: it.is_exported,
                last_modified_commit: commit.clone(),
            };
            let mut functions: Vec<Function> = snapshot
                .symbols_in(id as u32)
                .filter(|it| is_function(&it.0))
                .map(function)
                .collect();
            functions
                .sort_by(|a, b| (&a.name, &a.qualified_name).cmp(&(&b.name, &b.qualified_name)));
            (!functions.is_empty()).then(|| (file.path.clone(), File { functions }))
        };
        Self {
            files: snapshot
                .files
                .par_iter()
                .enumerate()
                .filter_map(of_file)
                .collect(),
        }
    }
}
