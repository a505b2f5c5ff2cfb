//! Guards that a setting switches on, and those that ask which route a request is for. Neither is
//! sure to count for a route that has it.

use coderec_semantic::value::Site;
use coderec_syntax::{Kind, Node, Role, Tag};

use super::super::builder::RouteBuilder;
use super::super::guards::CONDITIONAL;
use super::super::{Guard, GuardCode, Route};
use super::callee_name;

/// Whether `site` chooses between its parts by a test that no row and no caller can settle.
pub(super) fn has_outside_test(site: Site) -> bool {
    let test = match (site.node.kind(), site.node.tag()) {
        (Kind::If, _) => site.node.get(Role::Cond),
        (Kind::Binary, Tag::And) => site.node.children().next(),
        _ => None,
    };
    let is_local = |name: Node| {
        let bound = site.unit.body.scopes.get(name.id());
        bound.is_some_and(|bound| name.at(bound.scope).kind() != Kind::File)
    };
    test.is_some_and(|test| !test.walk().any(is_local))
}

fn mark_conditional(guard: &mut Guard) {
    if !guard.name.ends_with(CONDITIONAL) {
        guard.name += CONDITIONAL;
    }
}

/// `guard`, which is written at `site`, with any test that is there for it alone: `on ? auth : skip`,
/// `...(on ? [auth] : [])` or `if (on) chain.push(auth)`.
pub(in crate::wiring::routes) fn with_own_test(mut guard: Guard, site: Site) -> Guard {
    let is_part_of_list = |outer: &Site| match outer.node.kind() {
        Kind::Call => matches!(callee_name(outer.node), "push" | "unshift"),
        kind => matches!(kind, Kind::List | Kind::If | Kind::Binary | Kind::Block),
    };
    let around = site.path_from_root().into_iter().rev().skip(1);
    if has_outside_test(site) || around.take_while(is_part_of_list).any(has_outside_test) {
        mark_conditional(&mut guard);
    }
    guard
}

impl RouteBuilder<'_, '_> {
    /// Marks the guards of `route` that read one of its router's `route_members`.
    pub(super) fn mark_route_readers(&self, route: &mut Route) {
        let Some(branch) = route.branch.map(|id| &self.host.branches[id]) else {
            return;
        };
        let members = &branch.kind.router.route_members;
        if members.is_empty() {
            return;
        }
        let reads_route = |node: Node| {
            matches!(node.kind(), Kind::Member | Kind::Pair)
                && node.name().is_some_and(|name| members.has(name))
        };
        for guard in &mut route.guards {
            if let GuardCode::Function((file, function)) = guard.runs
                && let Some(unit) = self.world.unit(file)
                && unit.body.node(function).walk().any(reads_route)
            {
                mark_conditional(guard);
            }
        }
    }
}
