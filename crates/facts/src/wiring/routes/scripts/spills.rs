//! In Express and its like, a request that a mounted router does not answer goes on to the next.
//! By then it has passed that router's middleware, which so guards the later routes too.

use coderec_semantic::value::PartialText;

use super::super::Route;
use super::super::builder::RouteBuilder;
use super::super::guards::{CONDITIONAL, INLINE};
use super::super::path_sets::{PathSet, ScopedGuard};
use super::super::tree::{AddedGuard, Branch};

/// Guards spill from this many branches down, which is three routers.
const MAX_DEPTH: u8 = 6;

fn falls_through(branch: &Branch) -> bool {
    branch.kind.router.falls_through && branch.handler.is_none()
}

impl<'g> RouteBuilder<'_, 'g> {
    pub(super) fn spill_guards(&mut self) {
        let mut spilled = Vec::new();
        for (id, branch) in self.host.live().filter(|(_, branch)| falls_through(branch)) {
            for (position, child) in branch.children.iter().enumerate() {
                if position + 1 == branch.children.len() {
                    break;
                }
                for guard in self.passed_guards(*child, branch, MAX_DEPTH) {
                    let added = AddedGuard {
                        guard,
                        children: position + 1..usize::MAX,
                        is_whole: false,
                        is_global: false,
                    };
                    spilled.push((id, added));
                }
            }
        }
        for (id, added) in spilled {
            let all = &mut self.branch(id).added;
            let position = all.partition_point(|other| other.children.start < added.children.start);
            all.insert(position, added);
        }
    }

    /// The guards that a request passes in the branch `id` if no route there answers it. Their paths
    /// start at `above`.
    fn passed_guards(&self, id: usize, above: &Branch<'g>, depth: u8) -> Vec<ScopedGuard<'g>> {
        let branch = &self.host.branches[id];
        // Koa runs the middleware of a router only for a request that the router answers.
        let is_alike = branch.kind.router.name == above.kind.router.name;
        if depth == 0 || !is_alike || !falls_through(branch) || self.host.is_superseded(id) {
            return Vec::new();
        }
        let own = branch.guards.iter().cloned().map(ScopedGuard::of);
        let added = branch.added.iter().map(|added| added.guard.clone());
        let mut passed: Vec<ScopedGuard> = own.chain(added).collect();
        passed.retain(|scoped| scoped.route.is_none());
        for child in &branch.children {
            passed.extend(self.passed_guards(*child, branch, depth - 1));
        }

        let everything = PathSet::prefix(&PartialText::default(), branch.kind.router);
        let no_path = [PartialText::default()];
        let prefixes = match &branch.paths[..] {
            [] => &no_path,
            paths => paths,
        };
        for scoped in &mut passed {
            if scoped.paths.is_empty() {
                scoped.paths.push(everything.clone());
            }
            let under = prefixes
                .iter()
                .flat_map(|prefix| scoped.under(prefix).paths);
            scoped.paths = under.collect();
            if branch.conditions.len() > above.conditions.len()
                && !scoped.guard.name.ends_with(CONDITIONAL)
            {
                scoped.guard.name += CONDITIONAL;
            }
        }
        passed
    }

    /// Of a guard that a route has both from its own router and from an earlier one, keeps its own.
    pub(super) fn drop_repeated_guards(&self, route: &mut Route) {
        let branch = route.branch.map(|id| &self.host.branches[id]);
        let Some(pack) = branch.map(|branch| &branch.kind.framework.pack) else {
            return;
        };
        if !pack.router.iter().any(|router| router.falls_through) {
            return;
        }
        let all = std::mem::take(&mut route.guards);
        for (position, guard) in all.iter().enumerate() {
            let name = guard.name.trim_end_matches(CONDITIONAL);
            let is_repeated = !name.starts_with(INLINE)
                && !name.contains('…')
                && all[position + 1..].iter().any(|later| {
                    (later.name == name || later.name == guard.name) && later.runs == guard.runs
                });
            if !is_repeated {
                route.guards.push(guard.clone());
            }
        }
    }
}
