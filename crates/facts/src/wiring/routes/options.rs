//! Options of routers that decide guards only once the whole route is known: the nearest
//! authenticators, the providers that a handler asks for, the exclusions of a guard, and the
//! decorators that a guard brings with it.

use coderec_packs::{Router, Step};
use coderec_semantic::Symbol;
use coderec_semantic::value::{FunctionId, Invocation, Item, Site, Val};
use coderec_syntax::{Kind, Node, Role};
use regex::RegexSet;
use rustc_hash::FxHashMap;

use super::builder::RouteBuilder;
use super::flatten::Inherited;
use super::guards::{CONDITIONAL, decorators_wrap, guard};
use super::view_guards::unreadable;
use super::{Guard, GuardCode, Route};

/// The method by which an object is called as a function is.
const CALL: &str = "__call__";

/// What one guard passes by.
struct Excluded {
    /// There are none if a pattern is computed, or is one that ours cannot express.
    paths: Option<RegexSet>,
    /// The option with which a handler opts out.
    option: String,
    runs: GuardCode,
}

#[derive(Default)]
pub(super) struct Options<'g> {
    /// By branch, with whether they take the place of those of the router that it mounts.
    authenticators: FxHashMap<usize, (Vec<Guard>, bool)>,
    /// The table of each branch that has one.
    pub providers: FxHashMap<usize, Val<'g>>,
    /// The table of each branch in which it may opt out of a guard.
    pub opt_outs: FxHashMap<usize, Val<'g>>,
    /// The classes of each router's own routes, with the position of the first that they are for.
    pub route_classes: FxHashMap<usize, Vec<(usize, Guard)>>,
    /// By the expression of the guard.
    excluded: FxHashMap<FunctionId, Excluded>,
    /// The default of each policy, by its setting.
    pub defaults: FxHashMap<&'g str, Vec<Guard>>,
    /// The types that implement a trait, by the last name of that. It is filled when first needed.
    pub implementers: Option<Vec<(&'g str, Symbol)>>,
}

impl<'g> RouteBuilder<'_, 'g> {
    /// Keeps the options that `call` gives the branch `id`.
    pub fn note_options(&mut self, id: usize, step: &Step, call: &Invocation<'g>) {
        let router = self.branch(id).kind.router;
        if let Some(given) = call.one(&step.authenticators) {
            let listed = given.each().iter();
            let listed = listed.filter(|item| !matches!(item.val, Val::Null));
            let guards = listed.map(|item| self.authenticator(item)).collect();
            let entry = (guards, !step.mount.is_empty());
            self.host.options.authenticators.insert(id, entry);
        }
        if let Some(table) = router.providers.as_ref().and_then(|name| call.named(name)) {
            self.host.options.providers.insert(id, table.val.clone());
        }
        if let Some(class) = router
            .route_class
            .as_ref()
            .and_then(|name| call.named(name))
        {
            self.note_route_class(id, class);
        }
        if let Some(exclusion) = &router.exclusion {
            if let Some(table) = exclusion.table.as_ref().and_then(|name| call.named(name)) {
                self.host.options.opt_outs.insert(id, table.val.clone());
            }
            for item in call.all(&step.guards) {
                self.note_exclusion(router, item);
            }
        }
    }

    /// A function, or an object that is called as one.
    fn authenticator(&mut self, item: &Item<'g>) -> Guard {
        let plain = guard(item);
        let runs = match &item.val {
            Val::Function(function) => GuardCode::Predicate(function.site.key()),
            Val::Object(object) => {
                let class = self.objects[*object].class;
                let own = self.action(class, Some(CALL));
                let own = own.and_then(|method| self.world.site(method));
                match (own, self.external_lineage(class).first()) {
                    (Some(method), _) => GuardCode::Predicate(method.key()),
                    (None, Some(base)) => GuardCode::Library(base.to_string()),
                    (None, None) => GuardCode::Class(class),
                }
            }
            _ => return plain,
        };
        Guard { runs, ..plain }
    }

    pub fn apply_authenticators(&mut self, inherited: &Inherited<'g>, route: &mut Route) {
        let mut nearest = None;
        let mut is_replaced = false;
        for id in &inherited.branches {
            let own = self.host.options.authenticators.get(id);
            let own = own.filter(|_| !is_replaced);
            is_replaced = own.is_some_and(|(_, replaces)| *replaces);
            nearest = own.or(nearest);
        }
        if let Some((guards, _)) = nearest {
            route.guards.extend_from_slice(guards);
        }
    }

    /// The expression of a guard, in a language whose decorators wrap what they stand on.
    pub fn wrapping_site(&self, guard: &Guard) -> Option<Site<'g>> {
        let (file, node) = guard.expression?;
        let unit = self.world.unit(file)?;
        decorators_wrap(unit).then(|| unit.site(node))
    }

    /// Puts the decorators of each hook before it, and those of a named list in its place.
    pub fn unfold_decorators(&mut self, router: &Router, route: &mut Route) {
        for listed in std::mem::take(&mut route.guards) {
            let Some(site) = self.wrapping_site(&listed) else {
                route.guards.push(listed);
                continue;
            };
            if let Some(decorators) = self.listed_decorators(router, site) {
                route.guards.extend(decorators);
                continue;
            }
            for mut decorator in self.hook_decorators(router, site) {
                if listed.name.ends_with(CONDITIONAL) {
                    decorator.name += CONDITIONAL;
                }
                route.guards.push(decorator);
            }
            route.guards.push(listed);
        }
    }

    /// The decorators below the one that gives `hook` to a router, as `@app.before_request` does.
    fn hook_decorators(&mut self, router: &Router, hook: Site<'g>) -> Vec<Guard> {
        let world = self.world;
        let registers = |decorator: &Node| {
            let callee = decorator.get(Role::Callee).unwrap_or(*decorator);
            let method = callee.name().unwrap_or_default();
            let kinds = world.rules.routers.iter();
            let mut steps = kinds.flat_map(|kind| &kind.router.steps);
            callee.kind() == Kind::Member
                && steps.any(|step| step.applies.is_some() && step.call.has(method))
        };
        let decorators = hook.node.all(Role::Decorator);
        let mut decorators = decorators.filter_map(|node| node.get(Role::Value));
        let Some(registering) = decorators.find(registers) else {
            return Vec::new();
        };
        if decorators.next().is_none() {
            return Vec::new();
        }
        self.own_guards(router, hook, |_, call| {
            call.site.node.span().start > registering.span().start
        })
    }

    /// The decorators that a call such as `method_decorator(decorators)` is given in a variable.
    fn listed_decorators(&mut self, router: &Router, call: Site<'g>) -> Option<Vec<Guard>> {
        let (adapters, _) = router.for_action.as_ref()?;
        let list = call.node.get(Role::Arg)?;
        list.path()?;
        let at = self.beside(call);
        let callee = self.eval(call.node.get(Role::Callee)?, at);
        if !adapters.has(callee.name()?) {
            return None;
        }
        match self.eval(list, at) {
            Val::List(decorators) => Some(decorators.iter().map(guard).collect()),
            _ => None,
        }
    }

    /// Adds the providers that the parameters of `handler` name.
    pub fn apply_providers(
        &mut self,
        router: &Router,
        handler: Site<'g>,
        inherited: &Inherited<'g>,
        route: &mut Route,
    ) {
        let Some(option) = &router.providers else {
            return;
        };
        let of_branches = inherited.branches.iter();
        let of_branches = of_branches.filter_map(|id| self.host.options.providers.get(id));
        let mut tables: Vec<Val> = of_branches.cloned().collect();
        for (_, call) in self.decorators(handler) {
            tables.extend(call.named(option).map(|table| table.val.clone()));
        }
        for parameter in handler.node.all(Role::Param) {
            let Some(name) = parameter.get(Role::Target) else {
                continue;
            };
            if let Some(provider) = tables
                .iter()
                .rev()
                .find_map(|table| table.entry(name.text()))
            {
                let wrapped = provider.val.as_opaque();
                let wrapped = wrapped.and_then(|call| call.arguments().first());
                route.guards.push(guard(wrapped.unwrap_or(provider)));
            }
        }
    }

    fn note_exclusion(&mut self, router: &Router, item: &Item<'g>) {
        let (Some(exclusion), Some(expression)) = (&router.exclusion, guard(item).expression)
        else {
            return;
        };
        let mut calls = item.val.chain().filter_map(Val::as_opaque);
        let Some(made) = calls.find(|call| call.args.is_some() && exclusion.guards.has(&call.name))
        else {
            return;
        };
        let call = Invocation {
            site: made.site,
            method: "",
            receiver: None,
            types: Vec::new(),
            args: made.arguments().into(),
        };
        let patterns = call.all(&exclusion.paths).into_iter();
        let patterns: Option<Vec<&str>> = patterns.map(|pattern| pattern.val.known()).collect();
        let (option, renamed) = &exclusion.option;
        let renamed = call.one(renamed).and_then(|name| name.val.known());
        let excluded = Excluded {
            paths: patterns.and_then(|patterns| RegexSet::new(patterns).ok()),
            option: renamed.unwrap_or(option).to_owned(),
            runs: match call.positional().next() {
                Some(class) if class.val.as_type().is_some() => guard(class).runs,
                Some(class) => GuardCode::Library(class.val.name().unwrap_or_default().to_owned()),
                None => GuardCode::Library(made.name.to_string()),
            },
        };
        self.host.options.excluded.insert(expression, excluded);
    }

    /// Takes away the guards that pass a route by.
    pub fn apply_exclusions(
        &mut self,
        router: &Router,
        handler: Site<'g>,
        inherited: &Inherited<'g>,
        route: &mut Route,
    ) {
        if router.exclusion.is_none() {
            return;
        }
        let tables = inherited.branches.iter();
        let tables = tables.filter_map(|id| self.host.options.opt_outs.get(id));
        let mut options: Vec<Item> = tables.flat_map(Val::entries).cloned().collect();
        for (_, call) in self.decorators(handler) {
            for arg in call.args.iter() {
                options.push(arg.clone());
                options.extend_from_slice(arg.val.entries());
            }
        }
        let all_excluded = &self.host.options.excluded;
        route.guards.retain_mut(|guard| {
            let Some(excluded) = guard.expression.and_then(|key| all_excluded.get(&key)) else {
                return true;
            };
            let nearest = options
                .iter()
                .rfind(|option| option.has_key(&excluded.option));
            let opts_out = nearest.map_or(Some(false), |option| option.val.as_bool());
            if opts_out == Some(true) {
                return false;
            }
            let (Some(paths), Some(_)) = (&excluded.paths, opts_out) else {
                *guard = unreadable(&guard.name, guard.anchor.clone());
                return true;
            };
            guard.runs = excluded.runs.clone();
            !paths.is_match(&route.path)
        });
    }
}
