//! Walks down from each root, and gives every handler its full path and all that holds for it.

use coderec_packs::LinkKind;
use coderec_semantic::Symbol;
use coderec_source::{Anchor, redact};
use coderec_syntax::{DeclKind, Family, Kind, Role};

use super::guards::Asked;
use super::paths::{self, ANY};
use super::reach::{Cover, Reach};
use super::steps::methods;
use super::tree::{Branch, Handler, UNMOUNTED};
use super::{Route, guards, resources};
use crate::wiring::eval::{Machine, Text};
use crate::wiring::links::Link;
use crate::wiring::units::Site;

const MAX_DEPTH: usize = 64;
const MAX_ROUTES: usize = 50_000;

/// What the branches above say.
#[derive(Clone, Default)]
pub(super) struct Trail<'g> {
    pub path: Text,
    /// What comes before `path`, unless a body takes it for its prefix.
    lead: Option<Text>,
    /// The path must start with this, since the router above hands on no other.
    start: Option<Text>,
    pub methods: Vec<String>,
    /// The paths that do not get the last prefix, and what they get in its place.
    spared: (Vec<(Reach, Option<String>)>, Text),
    pub guards: Vec<Cover<'g>>,
    without: Vec<String>,
    conditions: Vec<String>,
    namespace: String,
    controller: Option<Symbol>,
    drops_prefix: bool,
    is_open: bool,
    pub slash: bool,
    above: Vec<usize>,
}

impl Trail<'_> {
    /// What comes before the path `own` of a branch just below.
    fn prefix_for(&self, own: &Text, methods: &[String]) -> Text {
        let (spared, bare) = &self.spared;
        let mut fitting = spared
            .iter()
            .filter(|(_, method)| method.as_ref().is_none_or(|it| methods.contains(it)));
        if fitting.clone().any(|(reach, _)| reach.has(&own.text)) {
            bare.clone()
        } else if fitting.any(|(reach, _)| !reach.is_known()) {
            Text::hole(&self.path.text)
        } else {
            self.path.clone()
        }
    }
}

impl<'g> Machine<'g> {
    pub(super) fn flatten(&mut self) -> Vec<Route> {
        let routing = self.routing();
        let live: Vec<usize> = (0..routing.branches.len())
            .filter(|it| !routing.is_void(*it))
            .collect();
        let mut is_below = vec![false; routing.branches.len()];
        for child in live.iter().flat_map(|it| &routing.branches[*it].children) {
            is_below[*child] = true;
        }
        let dangling: Vec<usize> = live
            .iter()
            .copied()
            .filter(|it| routing.branches[*it].is_dangling)
            .take(MAX_DEPTH)
            .collect();
        let mut routes = Vec::new();
        for root in live.into_iter().filter(|it| !is_below[*it]) {
            let routing = &*self.routing.get_or_insert_default();
            let world = self.world;
            let Branch {
                make,
                site: Site { unit, .. },
                is_root,
                ..
            } = routing.branches[root];
            // Where an application mounts what is not known, another router of its package may be
            // that.
            let rivals = || {
                dangling.iter().filter(|it| {
                    routing.branches[**it].make.is(make)
                        && world.is_same_package(&routing.branches[**it].site.unit.path, &unit.path)
                })
            };
            let is_root = is_root
                && (rivals().next().is_none() || rivals().any(|it| routing.holds(root, *it)));
            let path = if is_root {
                Text::default()
            } else {
                Text::hole(UNMOUNTED).join(&Text::new("/"))
            };
            let trail = Trail {
                path,
                guards: routing.global_guards(root),
                ..Trail::default()
            };
            self.fuelled(unit, |this| this.visit(root, &trail, &mut routes));
        }
        routes.retain(|route| {
            route
                .branch
                .is_none_or(|it| !self.routing().guarding.contains(&it))
        });
        routes
    }

    fn visit(&mut self, id: usize, above: &Trail<'g>, routes: &mut Vec<Route>) {
        if routes.len() > MAX_ROUTES {
            self.exhaust();
        }
        if !self.spend()
            || above.above.contains(&id)
            || above.above.len() > MAX_DEPTH
            || self.routing().is_void(id)
        {
            return;
        }
        let branch = self.branch_at(id).clone();
        let own_paths = if above.drops_prefix || branch.paths.is_empty() {
            vec![Text::default()]
        } else {
            branch.paths.clone()
        };
        for own in own_paths {
            let mut trail = Trail {
                drops_prefix: branch.replaces,
                ..above.clone()
            };
            let join = branch.make.router.join;
            let mut prefix = above.prefix_for(&own, &branch.methods);
            if let Some(lead) = trail.lead.take_if(|_| {
                branch
                    .step
                    .is_some_and(|it| it.resource || !it.body.is_empty())
            }) {
                // A lead is not known to count for a resource.
                let lead = if branch.resource.is_some() {
                    Text::hole(&lead.text)
                } else {
                    lead
                };
                prefix = paths::join(&prefix, &lead, join);
            }
            if let Some(lead) = &branch.lead {
                trail.lead = Some(paths::join(lead, &trail.lead.unwrap_or_default(), join));
            }
            let [path, members] =
                resources::own_paths(&branch, &own).map(|it| paths::join(&prefix, &it, join));
            trail.path = match trail.lead.take_if(|_| branch.handler.is_some()) {
                Some(lead) => paths::join(&lead, &path, join),
                None => path,
            };
            trail.spared = (branch.spared.clone(), above.path.clone());
            trail.above.push(id);
            trail
                .guards
                .retain(|it| it.is_added || branch.step.is_none_or(|step| !step.bare));
            let calls = branch
                .step
                .map(|it| &it.guarded)
                .filter(|it| !it.is_empty());
            trail.guards.extend(branch.guards.iter().map(|it| Cover {
                calls,
                ..Cover::of(it.clone())
            }));
            trail.without.extend(branch.without.iter().cloned());
            trail.conditions.extend(
                branch
                    .conditions
                    .iter()
                    .filter(|it| !above.conditions.contains(it))
                    .cloned(),
            );
            trail
                .namespace
                .extend(branch.namespace.iter().flat_map(|it| [".", it]));
            (trail.controller, trail.slash) = (
                branch.controller.or(above.controller),
                branch.slash || above.slash,
            );
            trail.is_open = branch.open || above.is_open && branch.paths.is_empty();
            if !branch.methods.is_empty() {
                trail.methods.clone_from(&branch.methods);
            }
            let with_added = |trail: &Trail<'g>, child: Option<usize>| {
                let added = branch
                    .added
                    .iter()
                    .filter(|it| child.is_none_or(|child| it.covers.contains(&child)));
                let mut guarded = trail.clone();
                guarded.guards.extend(
                    branch
                        .wrappers
                        .iter()
                        .filter(|_| child.is_none())
                        .cloned()
                        .map(Cover::of),
                );
                guarded.guards.extend(added.map(|it| {
                    it.cover.under(if it.is_whole {
                        &above.path
                    } else {
                        &trail.path
                    })
                }));
                guarded
            };
            match (&branch.handler, &branch.resource) {
                (Some(handler), Some(resource)) => self.resource(
                    &branch,
                    (handler, resource),
                    (&with_added(&trail, None), &members),
                    routes,
                ),
                (Some(handler), None) => {
                    self.emit(&branch, handler, &with_added(&trail, None), routes)
                }
                _ => {}
            }
            if branch.whole && branch.handler.is_none() {
                trail.start = Some(std::mem::replace(&mut trail.path, above.path.clone()));
            }
            if let Some(parameter) = resources::nested_parameter(&branch, &own) {
                trail.path = trail.path.join(&parameter);
            }
            for (index, child) in branch.children.iter().enumerate() {
                self.visit(*child, &with_added(&trail, Some(index)), routes);
            }
        }
    }

    pub(super) fn class_of(
        &mut self,
        handler: &Handler<'g>,
        trail: &Trail<'g>,
        site: Site<'g>,
    ) -> Option<Symbol> {
        match handler {
            Handler::Class(class, _) => Some(*class),
            Handler::Named(name, _) if name.is_empty() => trail.controller,
            Handler::Named(name, _) => self.class_named(&trail.namespace, name, site),
            _ => None,
        }
    }

    pub(super) fn emit(
        &mut self,
        branch: &Branch<'g>,
        handler: &Handler<'g>,
        trail: &Trail<'g>,
        routes: &mut Vec<Route>,
    ) {
        let router = branch.make.router;
        let is_comparable = |start: &&Text| {
            start
                .text
                .split('/')
                .all(|part| Text::new(part).is_known() || trail.path.text.contains(part))
        };
        if trail
            .start
            .as_ref()
            .filter(is_comparable)
            .is_some_and(|start| !paths::is_below(&trail.path.text, &start.text))
        {
            return;
        }
        let covering = trail
            .guards
            .iter()
            .filter(|it| it.has(&trail.path.text, branch.call));
        self.routing()
            .guarding
            .extend(covering.clone().filter_map(|it| it.route));
        let rest = if trail.is_open && !trail.path.text.ends_with(['*', '}']) {
            "*"
        } else {
            ""
        };
        let declared = declared(branch.site);
        let mut route = Route {
            method: String::new(),
            path: paths::finish(&format!("{}{rest}", trail.path.text)),
            handler: declared.clone(),
            declared,
            handler_name: String::new(),
            handler_missing: false,
            framework: branch.make.framework.pack.name.clone(),
            guards: Vec::new(),
            conditions: trail.conditions.clone(),
            prefix_setting: trail
                .path
                .setting
                .as_deref()
                .map(|it| redact::clean(it).into_owned()),
            is_page: false,
            symbol: None,
            closure: None,
            is_library: false,
            branch: trail.above.last().copied(),
        };
        for it in covering {
            guards::extend(router, &mut route.guards, vec![it.guard.clone()]);
        }
        let mut all = Vec::new();
        match (handler, self.class_of(handler, trail, branch.site)) {
            (Handler::Function(site), _) => {
                all.push(self.handled_by(branch, *site, route, trail.methods.clone()))
            }
            (Handler::Class(_, action) | Handler::Named(_, action), Some(class)) => {
                let each = match action {
                    Some(_) => vec![(action.clone(), trail.methods.clone())],
                    None => self.dispatched(branch, class, &trail.methods),
                };
                for (action, methods) in each {
                    all.push(self.handled_in(
                        branch,
                        class,
                        action.as_deref(),
                        route.clone(),
                        methods,
                    ));
                }
            }
            (Handler::Library(name) | Handler::Named(name, _), _) => {
                (route.handler_name, route.is_library) = (redact::clean(name).into_owned(), true);
                all.push((route, trail.methods.clone()));
            }
            (Handler::Missing(name), _) => {
                (route.handler_name, route.handler_missing) =
                    (redact::clean(name).into_owned(), true);
                all.push((route, trail.methods.clone()));
            }
            _ => all.push((route, trail.methods.clone())),
        }
        for (mut route, methods) in all {
            route.guards.retain(|it| !trail.without.contains(&it.name));
            let methods = if methods.is_empty() {
                vec![ANY.to_owned()]
            } else {
                methods
            };
            routes.extend(methods.into_iter().map(|method| Route {
                method,
                ..route.clone()
            }));
        }
    }

    /// `route` with a function for its handler, and the methods that then reach it.
    fn handled_by(
        &mut self,
        branch: &Branch<'g>,
        site: Site<'g>,
        mut route: Route,
        mut allowed: Vec<String>,
    ) -> (Route, Vec<String>) {
        let router = branch.make.router;
        let project = self.world.project();
        for (name, call) in self
            .decorators(site)
            .into_iter()
            .filter(|_| allowed.is_empty())
            .collect::<Vec<_>>()
        {
            let step = router
                .steps
                .iter()
                .find(|it| name.as_ref().is_some_and(|name| it.narrows.has(name)));
            allowed = step.map_or(allowed, |step| methods(step, &call));
        }
        // A decorator above the one that makes the route wraps what the router never calls.
        let is_below = |it: &Site| {
            site.unit.family != Family::Python
                || branch.site.unit.id != site.unit.id
                || !site
                    .node
                    .all(Role::Decorator)
                    .any(|own| own.span().contains(branch.site.node.span()))
                || it.node.span().start > branch.site.node.span().start
        };
        let own = self.own_guards(router, site, |_, call| is_below(&call.site));
        guards::extend(router, &mut route.guards, own);
        route.symbol = self.world.around(site);
        // A function with no name has that of the variable that it is given to.
        let named = route.symbol.filter(|it| {
            site.node.kind() == Kind::Function
                || it.get(project).kind != DeclKind::Function && !it.get(project).kind.is_type()
                || it.get(project).node == site.node.id()
                || it.get(project).line == site.line()
        });
        route.handler_name = named
            .map(|it| it.qualified(project))
            .filter(|it| it != "default")
            .unwrap_or_default();
        route.handler = site.anchor();
        let is_declared = route.symbol.is_some_and(|symbol| {
            let decl = symbol.get(project);
            let body = site.node.get(Role::Body).map(|body| body.span().start);
            // The signature of `const show = () => …` runs up to the body of its function.
            decl.signature.end > site.node.span().start
                && body.is_some_and(|body| decl.signature.end <= body)
        });
        if site.node.kind() == Kind::Lambda && !is_declared {
            let nodes = site.node.id()..site.node.after();
            route.closure = Some(super::Closure {
                file: site.unit.id,
                nodes,
                span: site.node.span(),
            });
        }
        (route, allowed)
    }

    /// The same for an action of a class.
    fn handled_in(
        &mut self,
        branch: &Branch<'g>,
        class: Symbol,
        action: Option<&str>,
        mut route: Route,
        allowed: Vec<String>,
    ) -> (Route, Vec<String>) {
        let router = branch.make.router;
        let project = self.world.project();
        let above = self.class_guards(
            router,
            class,
            Asked {
                action,
                given: &branch.given,
                method: None,
            },
        );
        guards::extend(router, &mut route.guards, above);
        let method = self.action(class, action);
        if branch.site.unit.family != Family::Python {
            self.link_route(
                branch.site,
                method.unwrap_or(class).file,
                Some(method.unwrap_or(class)),
            );
        }
        let views = action
            .map(|action| self.views(class, action))
            .unwrap_or_default();
        let link = |to| Link {
            from: class.file,
            line: method.unwrap_or(class).get(project).line,
            to,
            kind: LinkKind::Template,
            symbol: None,
            caller: None,
        };
        self.found.links.extend(
            views
                .iter()
                .copied()
                .filter(|_| method.is_none_or(|it| it.file == class.file))
                .map(link),
        );
        // A view that inherits its method is still the handler: its fields say what it does.
        match method
            .filter(|it| it.file == class.file || branch.site.unit.family != Family::Python)
            .and_then(|it| self.world.site(it))
        {
            Some(site) => self.handled_by(branch, site, route, allowed),
            None => {
                let may_inherit = branch.site.unit.family == Family::Python
                    || self
                        .outside_lineage(class)
                        .iter()
                        .any(|it| router.inherits.has(it));
                route.handler_missing = action.is_some() && views.is_empty() && !may_inherit;
                route.handler_name = redact::clean(
                    &[Some(class.qualified(project).as_str()), action]
                        .into_iter()
                        .flatten()
                        .collect::<Vec<_>>()
                        .join("."),
                )
                .into_owned();
                route.handler = Anchor::line(&project[class.file].path, class.get(project).line);
                route.symbol = Some(class);
                (route, allowed)
            }
        }
    }
}

/// The lines of a call from the name of its method on, since a chain of calls starts far above.
fn declared(site: Site) -> Anchor {
    let name = site
        .node
        .get(coderec_syntax::Role::Callee)
        .and_then(|it| it.get(coderec_syntax::Role::Name));
    Anchor::line(
        &site.unit.path,
        site.unit.line(name.unwrap_or(site.node).span()),
    )
}
