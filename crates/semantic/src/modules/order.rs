//! Finds the cycles between modules, cuts links to break them, and orders the modules.

use std::cmp::Reverse;

use petgraph::algo::{kosaraju_scc, toposort};
use petgraph::graph::{DiGraph, NodeIndex};

use super::{Link, ModuleId, Modules};

fn graph<'l>(modules: &Modules, links: impl Iterator<Item = &'l Link>) -> DiGraph<(), ()> {
    let mut graph = DiGraph::new();
    for _ in modules.all.iter() {
        graph.add_node(());
    }
    graph.extend_with_edges(links.map(|link| (link.from.0, link.to.0)));
    graph
}

pub(super) fn cycles(modules: &Modules) -> Vec<Vec<ModuleId>> {
    let components = kosaraju_scc(&graph(modules, modules.links.iter()))
        .into_iter()
        .filter(|component| component.len() > 1);
    let mut cycles: Vec<Vec<ModuleId>> = components
        .map(|component| {
            component
                .into_iter()
                .map(|node| ModuleId(node.index() as u32))
                .collect()
        })
        .collect();
    for cycle in cycles.iter_mut() {
        cycle.sort_unstable();
    }
    cycles.sort_by_key(|cycle| (Reverse(cycle.len()), cycle[0]));
    cycles
}

/// Marks the links to cut. It keeps links from the strongest down, and cuts each one that would
/// close a cycle.
///
/// A cut link therefore has the fewest imports in its cycle. Of several with equally few, it is the
/// first by path.
pub(super) fn cut(modules: &mut Modules) {
    let mut cycle_of = vec![None; modules.all.len()];
    for (index, cycle) in modules.cycles.iter().enumerate() {
        for module in cycle.iter() {
            cycle_of[module.index()] = Some(index);
        }
    }
    let in_cycle = |link: &&mut Link| {
        cycle_of[link.from.index()].is_some()
            && cycle_of[link.from.index()] == cycle_of[link.to.index()]
    };
    let mut links: Vec<&mut Link> = modules.links.iter_mut().filter(in_cycle).collect();
    links.sort_by_key(|link| Reverse((link.imports, link.from, link.to)));
    let mut kept: Vec<Vec<ModuleId>> = vec![Vec::new(); cycle_of.len()];
    // Stamping each module with the round saves clearing a set for every link.
    let mut visited_in = vec![usize::MAX; cycle_of.len()];
    for (round, link) in links.into_iter().enumerate() {
        let mut waiting = vec![link.to];
        while let Some(module) = waiting.pop() {
            if module == link.from {
                link.is_cut = true;
                break;
            }
            if std::mem::replace(&mut visited_in[module.index()], round) != round {
                waiting.extend(&kept[module.index()]);
            }
        }
        if !link.is_cut {
            kept[link.from.index()].push(link.to);
        }
    }
}

/// Puts each module in the layer after the last one that it depends on.
pub(super) fn steps(modules: &Modules) -> Vec<Vec<ModuleId>> {
    let graph = graph(modules, modules.links.iter().filter(|link| !link.is_cut));
    let mut step_of = vec![0; modules.all.len()];
    for node in toposort(&graph, None).unwrap_or_default().into_iter().rev() {
        step_of[node.index()] = graph
            .neighbors(node)
            .map(|next: NodeIndex| step_of[next.index()] + 1)
            .max()
            .unwrap_or(0);
    }
    let mut steps = vec![Vec::new(); step_of.iter().max().map_or(0, |last| last + 1)];
    for (id, _) in modules.all() {
        steps[step_of[id.index()]].push(id);
    }
    steps
}
