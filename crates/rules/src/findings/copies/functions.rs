//! Finds equal and nearly equal functions by fingerprints of their trees.

use std::hash::BuildHasher;

use coderec_facts::{Facts, Unit};
use coderec_semantic::Symbol;
use coderec_syntax::{Decl, DeclId, DeclKind, Flags, Node, NodeId, Role, Summary, Tag};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::code::tree::Syntax;

/// A body with fewer nodes than this is an idiom, which anyone would write the same way.
const MIN_NODES: usize = 50;
/// How many consecutive nodes are hashed into one shingle.
const SHINGLE_NODES: usize = 4;
/// Two functions that share most of their shingles very likely share one of their few smallest, so
/// only those are indexed.
const INDEXED_SHINGLES: usize = 6;
/// More functions than this that look alike follow a pattern, and are no copies that drifted.
const MAX_BUCKET: usize = 6;
/// Functions of one name that have this similarity were copied from each other.
const MIN_SIMILARITY: f32 = 0.75;
/// Functions of different names need this much.
const MIN_SIMILARITY_IF_RENAMED: f32 = 0.9;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Function {
    pub symbol: Symbol,
    pub lines: u32,
}

/// Two functions that are nearly the same.
pub(crate) struct DriftedPair {
    pub first: Function,
    pub second: Function,
    /// The share of their shingles that both have.
    pub similarity: f32,
}

struct Fingerprint<'g> {
    function: Function,
    name: &'g str,
    /// Equal for functions that differ only in their own names and those of their variables.
    exact: u64,
    /// Sorted, and each once.
    shingles: Vec<u64>,
}

/// The sets of equal functions that span modules, and the pairs of nearly equal ones.
pub(super) fn find(facts: &Facts) -> (Vec<Vec<Function>>, Vec<DriftedPair>) {
    let mut prints = facts.in_units(|unit| fingerprints(facts, unit));
    prints.sort_by_key(|print| (print.exact, print.function));

    let mut copied = Vec::new();
    let mut distinct = Vec::new();
    for equal in prints.chunk_by(|a, b| a.exact == b.exact) {
        distinct.push(&equal[0]);
        if equal.iter().any(|print| are_apart(facts, print, &equal[0])) {
            copied.push(equal.iter().map(|print| print.function).collect());
        }
    }
    (copied, drifted_pairs(facts, &distinct))
}

/// Whether two functions are in different modules.
fn are_apart(facts: &Facts, a: &Fingerprint, b: &Fingerprint) -> bool {
    facts.modules.of(a.function.symbol.file) != facts.modules.of(b.function.symbol.file)
}

fn drifted_pairs(facts: &Facts, prints: &[&Fingerprint]) -> Vec<DriftedPair> {
    let mut similar = Vec::new();
    let mut partners = vec![0; prints.len()];
    for (a, b) in candidate_pairs(prints) {
        let similarity = similarity(prints[a], prints[b]);
        if similarity >= MIN_SIMILARITY {
            similar.push((a, b, similarity));
            partners[a] += 1;
            partners[b] += 1;
        }
    }

    let mut pairs = Vec::new();
    for (a, b, similarity) in similar {
        // Three or more that look alike follow a pattern.
        let is_exclusive = partners[a] == 1 && partners[b] == 1;
        let is_copy = prints[a].name == prints[b].name || similarity >= MIN_SIMILARITY_IF_RENAMED;
        if is_exclusive && is_copy && are_apart(facts, prints[a], prints[b]) {
            pairs.push(DriftedPair {
                first: prints[a].function.min(prints[b].function),
                second: prints[a].function.max(prints[b].function),
                similarity,
            });
        }
    }
    pairs.sort_by_key(|pair| (pair.first, pair.second));
    pairs
}

/// The positions of each two of `prints` that share their name or an indexed shingle.
fn candidate_pairs(prints: &[&Fingerprint]) -> FxHashSet<(usize, usize)> {
    let mut buckets: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
    for (index, print) in prints.iter().enumerate() {
        let smallest = print.shingles.iter().take(INDEXED_SHINGLES).copied();
        for key in smallest.chain([FxBuildHasher.hash_one(print.name)]) {
            buckets.entry(key).or_default().push(index);
        }
    }
    let mut pairs = FxHashSet::default();
    for bucket in buckets.values().filter(|bucket| bucket.len() <= MAX_BUCKET) {
        for &a in bucket {
            pairs.extend(bucket.iter().filter(|b| a < **b).map(|&b| (a, b)));
        }
    }
    pairs
}

/// The Jaccard index of the two sets of shingles.
fn similarity(a: &Fingerprint, b: &Fingerprint) -> f32 {
    let is_shared = |shingle: &&u64| b.shingles.binary_search(shingle).is_ok();
    let shared = a.shingles.iter().filter(is_shared).count();
    shared as f32 / (a.shingles.len() + b.shingles.len() - shared) as f32
}

fn fingerprints<'g>(facts: &Facts<'g>, unit: &'g Unit) -> Vec<Fingerprint<'g>> {
    let Some(summary) = facts.project()[unit.id].summary() else {
        return Vec::new();
    };
    // What is served as it is may be the output of a build.
    if unit.path.starts_with("public/") {
        return Vec::new();
    }
    let min_lines = facts.graph.policy.thresholds.duplicate_lines;
    summary
        .declared()
        .filter(|(id, decl)| decl.kind == DeclKind::Function && !is_in_test(summary, *id))
        .filter_map(|(id, decl)| fingerprint(unit, id, decl, min_lines))
        .collect()
}

fn is_in_test(summary: &Summary, decl: DeclId) -> bool {
    summary
        .outward(Some(decl))
        .any(|outer| summary.decl(outer).flags.contains(Flags::TEST))
}

/// Gives `None` for a constructor, and for a function that is too small to count.
fn fingerprint<'g>(
    unit: &Unit,
    id: DeclId,
    decl: &'g Decl,
    min_lines: u32,
) -> Option<Fingerprint<'g>> {
    let function = function_node(unit, decl)?;
    let body = function.get(Role::Body)?;
    let is_constructor = function.tag() == Tag::Constructor
        || unit.family.spec().constructor == Some(decl.name.as_str());
    if is_constructor || body.after().index() - body.id().index() < MIN_NODES {
        return None;
    }
    let lines = function.text().lines().count() as u32;
    if lines < min_lines {
        return None;
    }

    let (exact, loose) = node_hashes(unit, function, body);
    let mut shingles: Vec<u64> = loose
        .windows(SHINGLE_NODES)
        .map(|window| FxBuildHasher.hash_one(window))
        .collect();
    shingles.sort_unstable();
    shingles.dedup();
    let symbol = Symbol {
        file: unit.id,
        decl: id,
    };
    Some(Fingerprint {
        function: Function { symbol, lines },
        name: &decl.name,
        exact: FxBuildHasher.hash_one((unit.family as u8, exact)),
        shingles,
    })
}

/// The node of a declared function. For a variable that holds one, it is the first function inside
/// the declaration.
fn function_node<'u>(unit: &'u Unit, decl: &Decl) -> Option<Node<'u>> {
    let is_declared = |node: &Node| node.is_function() && decl.span.contains(node.span());
    let own = unit.body.node(decl.node);
    if is_declared(&own) {
        return Some(own);
    }
    unit.body.root().walk().find(is_declared)
}

/// Two hashes for each node of `body`. In the first list, a local variable is known by the order of
/// its first use. In the second, all local variables are alike.
fn node_hashes(unit: &Unit, function: Node, body: Node) -> (Vec<u64>, Vec<u64>) {
    let mut locals: FxHashMap<NodeId, usize> = FxHashMap::default();
    let mut exact = Vec::new();
    let mut loose = Vec::new();
    for node in body.walk().filter(|node| node.role() != Role::Doc) {
        let mut local = None;
        if let Some(variable) = unit.body.scopes.get(node.id())
            && (function.id()..function.after()).contains(&variable.binding)
        {
            let next = locals.len();
            local = Some(*locals.entry(variable.binding).or_insert(next));
        }
        let text = match node.children().next() {
            None if local.is_none() => node.text(),
            Some(operand) if node.tag() == Tag::Operator => operator_after(unit, operand),
            _ => "",
        };
        let text = text.trim_matches(['"', '\'']);
        let hash = |local: Option<usize>| {
            let (kind, tag, role) = (node.kind() as u8, node.tag() as u8, node.role() as u8);
            FxBuildHasher.hash_one((kind, tag, role, local, text))
        };
        let own_hash = hash(local);
        exact.push(own_hash);
        loose.push(if local.is_some() {
            hash(Some(0))
        } else {
            own_hash
        });
    }
    (exact, loose)
}

/// The text of an operator that has no tag of its own.
fn operator_after<'u>(unit: &'u Unit, operand: Node) -> &'u str {
    let rest = unit.body.text().get(operand.span().end as usize..);
    rest.and_then(|rest| rest.split_whitespace().next())
        .unwrap_or_default()
}
