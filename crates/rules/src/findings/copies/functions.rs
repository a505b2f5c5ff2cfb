//! Fingerprints of functions.

use std::hash::BuildHasher;

use coderec_facts::Unit;
use coderec_semantic::Symbol;
use coderec_syntax::{DeclKind, Flags, Kind, Node, NodeId, Role, Tag};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use coderec_facts::Facts;

/// Fewer nodes than this are an idiom.
const MIN_NODES: usize = 50;
const SHINGLE: usize = 4;
/// More functions than this that look alike follow a pattern, and are no copies that drifted.
const MAX_BUCKET: usize = 6;
const MIN_SHARED: f32 = 0.75;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Function {
    pub symbol: Symbol,
    pub lines: u32,
}

/// Two functions that are nearly the same, and the share that they have in common.
pub(crate) type Drift = (Function, Function, f32);

struct Print<'g> {
    function: Function,
    name: &'g str,
    whole: u64,
    /// Sorted hashes of every run of a few nodes.
    shingles: Vec<u64>,
}

/// A hash for each node of `body`. With `is_exact`, a variable is known by the order of its first
/// use. Otherwise all are alike.
fn tokens(unit: &Unit, function: Node, body: Node, is_exact: bool) -> Vec<u64> {
    let mut locals: FxHashMap<NodeId, usize> = FxHashMap::default();
    let token = |node: Node| {
        let is_inside = |it: &NodeId| (function.id()..function.after()).contains(it);
        let local = unit
            .body
            .scopes
            .get(node.id())
            .map(|it| it.binding)
            .filter(is_inside)
            .map(|it| {
                let next = locals.len();
                *locals.entry(it).or_insert(next) * usize::from(is_exact)
            });
        let text = match node.children().next() {
            None if local.is_none() => node.text(),
            Some(first) if node.tag() == Tag::Operator => unit
                .body
                .text()
                .get(first.span().end as usize..)
                .and_then(|it| it.split_whitespace().next())
                .unwrap_or_default(),
            _ => "",
        };
        FxBuildHasher.hash_one((
            node.kind() as u8,
            node.tag() as u8,
            node.role() as u8,
            local,
            text.trim_matches(['"', '\'']),
        ))
    };
    body.walk()
        .filter(|it| it.role() != Role::Doc)
        .map(token)
        .collect()
}

fn prints<'g>(facts: &Facts<'g>, unit: &'g Unit) -> Vec<Print<'g>> {
    // What is served as it is may be the output of a build.
    let Some(summary) = facts.project()[unit.id]
        .summary()
        .filter(|_| !unit.path.starts_with("public/"))
    else {
        return Vec::new();
    };
    let functions = summary.declared().filter(|(id, it)| {
        it.kind == DeclKind::Function
            && !summary
                .outward(Some(*id))
                .any(|it| summary.decl(it).flags.contains(Flags::TEST))
    });
    let print = |(decl, it): (_, &'g coderec_syntax::Decl)| {
        let is_function = |node: &Node| {
            matches!(node.kind(), Kind::Function | Kind::Lambda) && it.span.contains(node.span())
        };
        let own = unit.body.node(it.node);
        let function = Some(own)
            .filter(is_function)
            .or_else(|| unit.body.root().walk().find(is_function))?;
        let body = function
            .get(Role::Body)
            .filter(|_| function.tag() != Tag::Constructor && it.name != "__init__")?;
        let lines = function.text().lines().count() as u32;
        if lines < facts.graph.policy.thresholds.duplicate_lines
            || body.after().index() - body.id().index() < MIN_NODES
        {
            return None;
        }
        let mut shingles: Vec<u64> = tokens(unit, function, body, false)
            .windows(SHINGLE)
            .map(|it| FxBuildHasher.hash_one(it))
            .collect();
        shingles.sort_unstable();
        shingles.dedup();
        let whole = FxBuildHasher.hash_one((unit.family as u8, tokens(unit, function, body, true)));
        Some(Print {
            function: Function {
                symbol: Symbol {
                    file: unit.id,
                    decl,
                },
                lines,
            },
            name: &it.name,
            whole,
            shingles,
        })
    };
    functions.filter_map(print).collect()
}

fn shared(a: &Print, b: &Print) -> f32 {
    let both = a
        .shingles
        .iter()
        .filter(|it| b.shingles.binary_search(it).is_ok())
        .count();
    both as f32 / (a.shingles.len() + b.shingles.len() - both) as f32
}

pub(super) fn find(facts: &Facts) -> (Vec<Vec<Function>>, Vec<Drift>) {
    let mut all = facts.in_units(|unit| prints(facts, unit));
    all.sort_by_key(|it| (it.whole, it.function));
    let sets: Vec<&[Print]> = all.chunk_by(|a, b| a.whole == b.whole).collect();
    let module = |it: &Print| facts.modules.of(it.function.symbol.file);
    let copied = sets
        .iter()
        .filter(|set| set.iter().any(|it| module(it) != module(&set[0])));
    let copied = copied
        .map(|set| set.iter().map(|it| it.function).collect())
        .collect();

    // Two functions that share most of their shingles very likely share one of the smallest.
    let mut buckets: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
    for (at, set) in sets.iter().enumerate() {
        let keys = set[0]
            .shingles
            .iter()
            .take(6)
            .copied()
            .chain([FxBuildHasher.hash_one(set[0].name)]);
        for key in keys {
            buckets.entry(key).or_default().push(at);
        }
    }
    let pairs = buckets
        .values()
        .filter(|it| it.len() <= MAX_BUCKET)
        .flat_map(|all| {
            all.iter()
                .flat_map(move |a| all.iter().filter(move |b| a < *b).map(move |b| (*a, *b)))
        });
    let pairs: FxHashSet<(usize, usize)> = pairs.collect();
    let near: Vec<_> = pairs
        .into_iter()
        .map(|(a, b)| (a, b, shared(&sets[a][0], &sets[b][0])))
        .filter(|it| it.2 >= MIN_SHARED)
        .collect();
    let mut twins = vec![0; sets.len()];
    for at in near.iter().flat_map(|it| [it.0, it.1]) {
        twins[at] += 1;
    }
    let is_pair = |(a, b, share): &&(usize, usize, f32)| {
        let first = &sets[*a][0];
        let second = &sets[*b][0];
        twins[*a] == 1
            && twins[*b] == 1
            && module(first) != module(second)
            && (first.name == second.name || *share >= 0.9)
    };
    let ordered = |(a, b, share): &(usize, usize, f32)| {
        (
            sets[*a][0].function.min(sets[*b][0].function),
            sets[*a][0].function.max(sets[*b][0].function),
            *share,
        )
    };
    let mut drifted: Vec<_> = near.iter().filter(is_pair).map(ordered).collect();
    drifted.sort_by_key(|it| (it.0, it.1));
    (copied, drifted)
}
