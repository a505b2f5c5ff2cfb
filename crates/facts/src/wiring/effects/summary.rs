//! Decides which functions are wrappers of which effects.

use coderec_packs::Extent;
use coderec_semantic::value::{FunctionId, Site, Unit};
use coderec_semantic::{FileId, Symbol};
use coderec_syntax::{Kind, Node, NodeId, Role};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{EffectGrade, FileEffects, OpenEffect, Primitive};
use crate::wiring::scan::Scans;
use crate::wiring::world::World;

/// A function with more effects at one depth is no wrapper but the application itself, and to give
/// them all to each caller would multiply them at every level.
const MAX_EFFECTS: usize = 64;

/// When a call of a wrapper is reported to have the effect. Each includes those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Trigger {
    /// If it says more of the subject.
    Subject,
    /// If it passes a function, which the wrapper hands on to the primitive.
    Function,
    Always,
}

/// One effect in the summary of a function.
#[derive(PartialEq)]
pub(super) struct Summarised {
    pub open: OpenEffect,
    pub trigger: Trigger,
    /// Whether the function returns the variable that is read.
    pub is_result: bool,
}

pub(super) type Summaries = FxHashMap<FunctionId, Vec<Summarised>>;

/// The summaries that these effects give to the functions around them.
pub(super) fn summarise(world: &World, files: &[(FileId, FileEffects)]) -> Summaries {
    let of_file = |(file, found): &(FileId, FileEffects)| {
        let mut summarised = Vec::new();
        if let Some(unit) = world.unit(*file) {
            for open in &found.effects {
                summarised.extend(summarise_effect(world, unit, found, open));
            }
        }
        summarised
    };
    let all: Vec<_> = files.par_iter().flat_map_iter(of_file).collect();
    let mut summaries = Summaries::default();
    for (function, effect) in all {
        let summary = summaries.entry(function).or_default();
        if summary.len() < MAX_EFFECTS && !summary.contains(&effect) {
            summary.push(effect);
        }
    }
    summaries
}

fn summarise_effect(
    world: &World,
    unit: &Unit,
    found: &FileEffects,
    open: &OpenEffect,
) -> Vec<(FunctionId, Summarised)> {
    let site = unit.site(open.effect.node);
    let mut wrappers = Vec::new();
    for input in open.subject.iter().flat_map(|subject| subject.inputs()) {
        wrappers.push((input.function, Trigger::Subject, EffectGrade::Observed));
    }
    let extent = open.effect.kind.extent(world.graph);
    if extent != Extent::Call && !matches!(site.node.kind(), Kind::Class | Kind::Pair) {
        for input in &open.passed {
            wrappers.push((input.function, Trigger::Function, EffectGrade::Observed));
        }
        // An effect that is not reported is not known to run the code of this place.
        if open.is_reported {
            for (function, grade) in enclosing_wrappers(site, extent, found) {
                wrappers.push(((unit.id, function), Trigger::Always, grade));
            }
        }
        // A decorator with arguments returns the function that wraps.
        for (outer, result) in &found.results {
            let is_returned = |(function, trigger, _): &(FunctionId, Trigger, _)| {
                function.1 == *result && *trigger != Trigger::Subject
            };
            if let Some(&(.., grade)) = wrappers.iter().find(|wrapper| is_returned(wrapper)) {
                wrappers.push(((unit.id, *outer), Trigger::Always, grade));
            }
        }
    }
    // A field may hold the input of another method, which the callers of that do not complete.
    wrappers
        .retain(|((file, node), ..)| *file == unit.id && unit.site(*node).contains(site.node.id()));
    wrappers
        .sort_by_key(|&(function, trigger, grade)| (function, std::cmp::Reverse(trigger), grade));
    wrappers.dedup_by_key(|(function, ..)| *function);
    let summarised = |(function, trigger, grade): (FunctionId, Trigger, EffectGrade)| {
        let mut open = open.clone();
        open.effect.grade = open.effect.grade.max(grade);
        let is_result = match &open.effect.kind {
            Primitive::Variable(read) => {
                let mut returned = found.returned_variables.iter();
                returned.any(|(node, name)| *node == function.1 && *name == read.name)
            }
            _ => false,
        };
        let effect = Summarised {
            open,
            trigger,
            is_result,
        };
        (function, effect)
    };
    wrappers.into_iter().map(summarised).collect()
}

/// The functions that run their caller's code under the effect at `site`, or give it to their
/// caller to hold.
fn enclosing_wrappers(
    site: Site,
    extent: Extent,
    found: &FileEffects,
) -> Vec<(NodeId, EffectGrade)> {
    let path = site.path_from_root();
    let mut callbacks = found.callbacks.clone();
    // A context manager, and a method that takes a block, run their caller's code where they yield.
    if let Some(function) = path
        .iter()
        .rfind(|outer| outer.node.kind() == Kind::Function)
    {
        let yields = function
            .node
            .walk()
            .filter(|node| node.kind() == Kind::Yield);
        callbacks.extend(yields.map(|node| (node.id(), function.node.id())));
    }
    let mut wrappers = Vec::new();
    for (callback, function) in callbacks {
        if site.unit.site(function).contains(site.node.id())
            && let Some(grade) = covers(site, &path, extent, callback)
        {
            wrappers.push((function, grade));
        }
    }
    if extent == Extent::Held && !is_given_its_work(site.node) {
        let returning = found
            .results
            .iter()
            .filter(|(_, result)| *result == site.node.id());
        wrappers.extend(returning.map(|(function, _)| (*function, EffectGrade::Observed)));
    }
    wrappers
}

/// Whether `call` is given the code or the steps that it is to run, so that its effect is over when
/// it returns.
fn is_given_its_work(call: Node) -> bool {
    call.all(Role::Arg).any(|argument| {
        matches!(
            argument.kind(),
            Kind::Function | Kind::Lambda | Kind::Block | Kind::List
        )
    })
}

/// How sure it is that the effect at `site`, which `path` leads to, holds at the node `inner`.
fn covers(site: Site, path: &[Site], extent: Extent, inner: NodeId) -> Option<EffectGrade> {
    let is_function = |node: Node| matches!(node.kind(), Kind::Function | Kind::Lambda);
    let is_in_block = site.node.all(Role::Arg).any(|argument| {
        let mut blocks = argument
            .walk()
            .filter(|node| is_function(*node) || node.kind() == Kind::Block);
        blocks.any(|block| site.with(block).contains(inner))
    });
    // It is the head of a `with`, or a decorator.
    let is_header = path.windows(2).any(|pair| {
        let [outer, part] = [pair[0], pair[1]];
        let is_head = outer.node.kind() == Kind::With && part.node.role() == Role::Init;
        (is_head || part.node.kind() == Kind::Decorator) && outer.contains(inner)
    });
    if is_in_block || is_header {
        return Some(EffectGrade::Observed);
    }
    // What is taken by a statement is held from there on. A block or a `with` ends it.
    let ends_itself = is_given_its_work(site.node)
        || path
            .windows(2)
            .any(|pair| pair[0].node.kind() == Kind::With && pair[1].node.role() == Role::Init);
    let function = path.iter().rfind(|outer| is_function(outer.node))?;
    let follows = site.node.after() <= inner && function.contains(inner);
    (extent == Extent::Held && follows && !ends_itself).then_some(EffectGrade::Inferred)
}

/// The declarations in which a function calls one that it was given. They are sorted.
pub(crate) fn higher_order(world: &World, scans: &Scans) -> Vec<Symbol> {
    let mut functions = Vec::new();
    for (file, found) in scans {
        let (Some(unit), Some(summary)) = (world.unit(*file), world.summary(*file)) else {
            continue;
        };
        for (_, function) in &found.effects.callbacks {
            let around = summary.around(unit.body.node(*function).span());
            functions.extend(
                summary
                    .outward(around)
                    .map(|decl| Symbol { file: *file, decl }),
            );
        }
    }
    functions.sort_unstable();
    functions.dedup();
    functions
}
