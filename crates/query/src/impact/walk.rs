//! The breadth-first search behind `impact`.

use coderec_facts::snapshot::{Edge, Fact, Grade, Node, Snapshot, SymbolKind, Via};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Reached, Walk};
use crate::diff::OrphanedEdge;

#[derive(Default)]
pub(super) struct Traversal {
    pub levels: Vec<Vec<Reached>>,
    /// Whether a further level would have anything in it.
    pub has_more: bool,
    /// The start, and all that was reached.
    pub seen: FxHashSet<Node>,
    /// Those of them that would behave in another way, each with the grade of the least sure edge
    /// that led there.
    pub affected: FxHashMap<Node, Grade>,
    /// The nodes whose edges were followed.
    pub expanded: FxHashSet<Node>,
}

/// An edge, taken in the direction of the walk.
struct Step<'a> {
    edge: &'a Edge,
    origin: Node,
    reached: Node,
    /// The name of its origin, if that no longer exists.
    lost_name: Option<&'a str>,
}

impl Traversal {
    pub fn run(snapshot: &Snapshot, start: &[Node], orphaned: &[OrphanedEdge], walk: Walk) -> Self {
        let mut frontier: FxHashSet<Node> = start.iter().copied().collect();
        let mut traversal = Self {
            seen: frontier.clone(),
            affected: start.iter().map(|node| (*node, Grade::Proven)).collect(),
            ..Self::default()
        };
        for level in 0..=walk.depth {
            let mut steps = steps_from(snapshot, &frontier, walk);
            if level == 0 {
                steps.extend(orphaned.iter().map(|orphan| Step {
                    lost_name: Some(&orphan.lost_name),
                    ..Step::forward(&orphan.edge)
                }));
            }
            traversal.keep_news(snapshot, &mut steps);
            traversal.has_more = !steps.is_empty();
            // The level after the last is only looked at, to tell whether there is more.
            if level == walk.depth {
                break;
            }
            traversal.expanded.extend(frontier.drain());
            if steps.is_empty() {
                break;
            }
            for step in &steps {
                traversal.seen.insert(step.reached);
                let goes_on = walk.is_backward || passes_change_on(snapshot, step.edge);
                if goes_on {
                    frontier.insert(step.reached);
                }
                // A file that is a page is changed by its own values, though its importers are not.
                if goes_on || step.reached.symbol.is_none() {
                    let so_far = match step.lost_name {
                        Some(_) => Grade::Proven,
                        None => traversal.affected[&step.origin],
                    };
                    traversal
                        .affected
                        .insert(step.reached, so_far.max(step.edge.grade()));
                }
            }
            let reached = steps.iter().map(|step| step.describe(snapshot));
            traversal.levels.push(reached.collect());
        }
        traversal
    }

    /// Keeps the surest step to each node that has not been seen, with the tests last.
    fn keep_news(&self, snapshot: &Snapshot, steps: &mut Vec<Step>) {
        steps.retain(|step| !self.seen.contains(&step.reached));
        steps.sort_by_key(|step| {
            let is_test = snapshot.is_test(step.reached);
            (is_test, step.reached, step.edge.via, step.origin)
        });
        steps.dedup_by_key(|step| step.reached);

        // An import says no more than a use in the same file does.
        let reached = steps.iter().map(|step| &step.reached).chain(&self.seen);
        let files_with_uses: FxHashSet<u32> = reached
            .filter(|node| node.symbol.is_some())
            .map(|node| node.file)
            .collect();
        steps.retain(|step| {
            step.edge.via != Via::Import || !files_with_uses.contains(&step.reached.file)
        });
    }
}

fn steps_from<'s>(snapshot: &'s Snapshot, frontier: &FxHashSet<Node>, walk: Walk) -> Vec<Step<'s>> {
    if walk.is_backward {
        let edges = snapshot.edges.iter();
        let outgoing = edges.filter(|edge| frontier.contains(&edge.from));
        outgoing.map(Step::backward).collect()
    } else {
        let incoming = frontier.iter().flat_map(|node| snapshot.edges_to(*node));
        incoming.map(Step::forward).collect()
    }
}

/// Whether a change that reaches the user of an edge goes on to the users of that user.
fn passes_change_on(snapshot: &Snapshot, edge: &Edge) -> bool {
    let kind_of = |node: Node| snapshot.symbol(node).map(|symbol| symbol.kind);
    match edge.via {
        // A class that names a callback is not changed for all who name the class.
        Via::Convention | Via::Name => kind_of(edge.from) != Some(SymbolKind::Type),
        // Nor is a file for all who import it, if its top level only names one of its own types or
        // values.
        Via::Reference if edge.from == Node::top_level(edge.to.file) => {
            kind_of(edge.to).is_none_or(|kind| kind == SymbolKind::Function)
        }
        _ => true,
    }
}

impl<'a> Step<'a> {
    /// From what is used to its user.
    fn forward(edge: &'a Edge) -> Self {
        Self {
            edge,
            origin: edge.to,
            reached: edge.from,
            lost_name: None,
        }
    }

    fn backward(edge: &'a Edge) -> Self {
        Self {
            edge,
            origin: edge.from,
            reached: edge.to,
            lost_name: None,
        }
    }

    fn describe(&self, snapshot: &Snapshot) -> Reached {
        let origin = match self.lost_name {
            Some(name) => format!("{name} (removed)"),
            None => snapshot.name(self.origin),
        };
        Reached::of(snapshot, self.reached, self.edge, Some(origin))
    }
}
