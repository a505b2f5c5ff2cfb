//! Guards that Python assigns to a field of a router, or chooses between with a test.

use coderec_packs::{GuardKind, Step};
use coderec_semantic::value::{Invocation, Item, Site, Val};
use coderec_syntax::{Family, Kind, Role};

use super::builder::RouteBuilder;
use super::flatten::Inherited;
use super::guards::{CONDITIONAL, guard, guards_of, written};
use super::path_sets::ScopedGuard;
use super::tree::AddedGuard;
use super::{Guard, GuardCode, Route};
use crate::access::mentions_denial;

impl<'g> RouteBuilder<'_, 'g> {
    /// Takes an assignment to the field `name` of the router `id`.
    pub fn note_router_field(&mut self, id: usize, name: &str, item: &Item<'g>) {
        let router = self.branch(id).kind.router;
        let assignment = item.site.path_from_root().into_iter().nth_back(1);
        let mut value = assignment.and_then(|assignment| assignment.node.get(Role::Value));
        if router.route_class.as_deref() == Some(name) {
            let written = value.map_or(item.site, |value| item.site.with(value));
            self.note_route_class(id, &Item::new(item.val.clone(), written));
        }
        if !router.middleware_fields.iter().any(|field| field == name) {
            return;
        }
        // Each layer is given the next as its first argument.
        while let Some(call) = value.filter(|node| node.kind() == Kind::Call) {
            let layer = self.application_layer(item.site.with(call));
            let layer = self.under_tests_of(id, layer);
            self.branch(id).added.push(AddedGuard {
                guard: ScopedGuard {
                    is_added: true,
                    ..ScopedGuard::of(layer)
                },
                children: 0..usize::MAX,
                is_whole: false,
                is_global: false,
            });
            value = call.get(Role::Arg);
        }
    }

    /// The guard that `call` wraps around an application. A run cannot read the raw request that it
    /// is given, so one that may refuse is unknown.
    fn application_layer(&mut self, call: Site<'g>) -> Guard {
        let at = self.beside(call);
        let callee = call.node.get(Role::Callee).unwrap_or(call.node);
        let callee = self.item(callee, at);
        let code = match &callee.val {
            Val::Type(class) => self.world.site(*class),
            Val::Function(function) => Some(function.site),
            _ => return written(callee.site),
        };
        let mut layer = guard(&callee);
        if code.is_some_and(|code| mentions_denial(code.node.text())) {
            layer.runs = GuardCode::Stated(GuardKind::Unknown, Vec::new());
        }
        layer
    }

    /// `guard`, marked if it is added under a test that the router `id` was not made under.
    fn under_tests_of(&mut self, id: usize, mut guard: Guard) -> Guard {
        let tests = self
            .conditions
            .iter()
            .filter(|way| way.test.is_some())
            .count();
        if tests > self.branch(id).conditions.len() {
            guard.name += CONDITIONAL;
        }
        guard
    }

    /// Notes the class of the routes that the router `id` gets from now on.
    pub fn note_route_class(&mut self, id: usize, class: &Item<'g>) {
        let class = self.under_tests_of(id, guard(class));
        let first = self.branch(id).children.len();
        let classes = self.host.options.route_classes.entry(id).or_default();
        classes.push((first, class));
    }

    pub fn apply_route_class(&mut self, inherited: &Inherited<'g>, route: &mut Route) {
        let [.., router, own] = inherited.branches[..] else {
            return;
        };
        let Some(classes) = self.host.options.route_classes.get(&router) else {
            return;
        };
        let siblings = &self.host.branches[router].children;
        let position = siblings.iter().position(|child| *child == own);
        if let Some((_, class)) = classes.iter().rfind(|(first, _)| Some(*first) <= position) {
            route.guards.push(class.clone());
        }
    }

    /// Gives the branch `id` the guards of both ways of an option such as `first if test else second`.
    /// Those that only one way has are conditional.
    pub fn add_chosen_guards(&mut self, id: usize, step: &Step, call: &Invocation<'g>) {
        if call.site.unit.family != Family::Python || step.guards.is_empty() {
            return;
        }
        for option in call.args.iter().filter(|arg| arg.key.is_some()) {
            let Some(choice) = self.choice_behind(option.site) else {
                continue;
            };
            let at = self.beside(choice);
            let [then, otherwise] = [Role::Then, Role::Else].map(|role| {
                let way = choice.node.get(role).map(|way| Item {
                    key: option.key.clone(),
                    ..self.item(way, at)
                });
                let way = way.filter(|way| !matches!(way.val, Val::Null));
                guards_of(step, &call.with_args(Vec::from_iter(way)))
            });
            let taken = guards_of(step, &call.with_args([option.clone()]));
            let guards = &mut self.branch(id).guards;
            guards.retain(|guard| !taken.contains(guard));
            let has = |way: &[Guard], guard: &Guard| way.iter().any(|own| own.name == guard.name);
            for guard in then
                .iter()
                .chain(otherwise.iter().filter(|guard| !has(&then, guard)))
            {
                let mut guard = guard.clone();
                if !has(&then, &guard) || !has(&otherwise, &guard) {
                    guard.name += CONDITIONAL;
                }
                guards.push(guard);
            }
        }
    }

    /// The conditional expression that an argument is, or that the variable which it names was given.
    fn choice_behind(&mut self, argument: Site<'g>) -> Option<Site<'g>> {
        let mut site = argument;
        if site.node.kind() == Kind::Pair {
            site = site.with(site.node.get(Role::Value)?);
        }
        if matches!(site.node.kind(), Kind::Name | Kind::Member) {
            let bound = site.unit.body.scopes.get(site.node.id());
            let local = bound.map(|bound| site.unit.site(bound.declarer));
            let local = local.filter(|declarer| declarer.node.kind() == Kind::Var);
            let declarer = local.or_else(|| self.alias_declaration(site))?;
            site = declarer.with(declarer.node.get(Role::Value)?);
        }
        (site.node.kind() == Kind::If).then_some(site)
    }
}
