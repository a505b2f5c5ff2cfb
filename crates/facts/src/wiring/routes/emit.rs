//! Makes the routes of one branch: one for each method, with its handler and all of its guards.

use coderec_packs::{LinkKind, Protocol};
use coderec_semantic::Symbol;
use coderec_semantic::value::{PartialText, Site};
use coderec_source::{Anchor, redact};
use coderec_syntax::{DeclKind, Kind, Role};

use super::arguments::methods;
use super::builder::RouteBuilder;
use super::class_guards::GuardQuery;
use super::flatten::Inherited;
use super::guards::{self, decorators_wrap, method_name};
use super::paths::{self, ANY};
use super::tree::{Branch, Handler};
use super::{Closure, Route};
use crate::wiring::links::Link;

/// A route before it is split by method. With no methods, it takes any.
#[derive(Clone)]
struct Draft {
    route: Route,
    methods: Vec<String>,
}

/// Whether the router above hands on the path at all. A computed part that the path lacks cannot be
/// compared.
fn is_reachable(inherited: &Inherited) -> bool {
    let path = &inherited.path.text;
    inherited.start.as_ref().is_none_or(|start| {
        let mut parts = start.text.split('/');
        let is_comparable =
            parts.all(|part| PartialText::new(part).is_known() || path.contains(part));
        !is_comparable || paths::is_below(path, &start.text)
    })
}

impl<'g> RouteBuilder<'_, 'g> {
    pub fn class_of(
        &mut self,
        handler: &Handler<'g>,
        inherited: &Inherited<'g>,
        site: Site<'g>,
    ) -> Option<Symbol> {
        match handler {
            Handler::Class(class, _) => Some(*class),
            Handler::Named(name, _) if name.is_empty() => inherited.controller,
            Handler::Named(name, _) => self.class_named(&inherited.namespace, name, site),
            _ => None,
        }
    }

    pub fn emit(
        &mut self,
        branch: &Branch<'g>,
        handler: &Handler<'g>,
        inherited: &Inherited<'g>,
    ) -> Vec<Route> {
        if !is_reachable(inherited) {
            return Vec::new();
        }
        let mut draft = self.draft(branch, inherited);
        let mut drafts = Vec::new();
        match (handler, self.class_of(handler, inherited, branch.site)) {
            (Handler::Class(_, None) | Handler::Named(_, None), Some(class)) => {
                for (action, methods) in self.dispatched(branch, class, &inherited.methods) {
                    let mut each = Draft {
                        route: draft.route.clone(),
                        methods,
                    };
                    self.set_action(branch, class, action.as_deref(), &mut each);
                    drafts.push(each);
                }
            }
            (handler, class) => {
                self.set_handler(branch, handler, class, &mut draft);
                drafts.push(draft);
            }
        }
        let mut routes = Vec::new();
        for Draft {
            mut route,
            mut methods,
        } in drafts
        {
            route
                .guards
                .retain(|guard| !inherited.without.contains(&guard.name));
            if route.protocol != Protocol::Http {
                methods = vec![String::new()];
            } else if methods.is_empty() {
                methods.push(ANY.to_owned());
            }
            routes.extend(methods.into_iter().map(|method| Route {
                method,
                ..route.clone()
            }));
        }
        for route in &mut routes {
            self.complete_guards(branch, handler, inherited, route);
        }
        self.completed(branch, handler, inherited, routes)
    }

    /// A route with all that the branches above say, and no handler yet.
    fn draft(&mut self, branch: &Branch<'g>, inherited: &Inherited<'g>) -> Draft {
        let path = &inherited.path;
        let is_open = inherited.is_open && !path.text.ends_with(['*', '}']);
        let full = paths::finish(&format!("{}{}", path.text, if is_open { "*" } else { "" }));
        let protocol = branch.protocol();
        let full = super::names::of(protocol, full, &path.text);
        let declared = Anchor::line(&branch.site.unit.path, method_name(branch.site).line());
        let mut route = Route {
            protocol,
            conditions: inherited.conditions.clone(),
            prefix_setting: path
                .setting
                .as_deref()
                .map(|name| redact::clean(name).into_owned()),
            controller: branch.controller,
            branch: inherited.branches.last().copied(),
            ..Route::new(full, declared, &branch.kind.framework.pack.name)
        };
        for scoped in inherited
            .guards
            .iter()
            .filter(|scoped| scoped.covers(&path.text, branch.call))
        {
            self.host.guarding.extend(scoped.route);
            guards::extend(
                branch.kind.router,
                &mut route.guards,
                vec![scoped.guard.clone()],
            );
        }
        let methods = inherited.methods.clone();
        Draft { route, methods }
    }

    /// `class` is the one that `handler` names.
    fn set_handler(
        &mut self,
        branch: &Branch<'g>,
        handler: &Handler<'g>,
        class: Option<Symbol>,
        draft: &mut Draft,
    ) {
        match (handler, class) {
            (Handler::Function(function), _) => {
                let inherited = self.inherited_dependencies(branch.kind.router, *function);
                draft.route.guards.extend(inherited);
                self.set_function(branch, *function, draft);
            }
            (Handler::Class(_, action) | Handler::Named(_, action), Some(class)) => {
                self.set_action(branch, class, action.as_deref(), draft);
            }
            (Handler::Library(name) | Handler::Named(name, _), _) => {
                draft.route.handler_name = redact::clean(name).into_owned();
                draft.route.is_library = true;
            }
            (Handler::Missing(name), _) => {
                draft.route.handler_name = redact::clean(name).into_owned();
                draft.route.handler_missing = true;
            }
            (Handler::Class(..) | Handler::Unknown, _) => {}
        }
    }

    fn set_function(&mut self, branch: &Branch<'g>, function: Site<'g>, draft: &mut Draft) {
        let router = branch.kind.router;
        if draft.methods.is_empty() {
            for (name, call) in self.decorators(function) {
                let name = name.as_deref().unwrap_or_default();
                if let Some(step) = router.steps.iter().find(|step| step.narrows.has(name)) {
                    draft.methods = methods(step, &call);
                }
            }
        }
        // A decorator above the one that makes the route wraps what the router never calls.
        let is_routed_by_decorator = decorators_wrap(function.unit)
            && branch.site.unit.id == function.unit.id
            && function
                .node
                .all(Role::Decorator)
                .any(|own| function.with(own).contains(branch.site.node.id()));
        let own = self.own_guards(router, function, |_, call| {
            !is_routed_by_decorator || call.site.node.span().start > branch.site.node.span().start
        });
        let route = &mut draft.route;
        guards::extend(router, &mut route.guards, own);
        route.handler = function.anchor();
        route.symbol = self.world.around(function);
        let mut is_declared = false;
        if let Some(symbol) = route.symbol {
            let decl = symbol.get(self.world.project);
            let node = function.node;
            // A function with no name has that of the variable that it is given to.
            let is_named = node.kind() == Kind::Function
                || decl.kind != DeclKind::Function && !decl.kind.is_type()
                || decl.node == node.id()
                || decl.line == function.line();
            if is_named {
                route.handler_name = self.handler_name(symbol);
            }
            // The signature of `const show = () => …` runs up to the body of its function.
            is_declared = decl.signature.end > node.span().start
                && node
                    .get(Role::Body)
                    .is_some_and(|body| decl.signature.end <= body.span().start);
        }
        if function.node.kind() != Kind::Function && !is_declared {
            route.closure = Some(Closure {
                file: function.unit.id,
                nodes: function.node.id()..function.node.after(),
                span: function.node.span(),
            });
        }
    }

    /// It is empty for a default export with no name.
    pub fn handler_name(&self, handler: Symbol) -> String {
        match handler.qualified(self.world.project) {
            name if name == "default" => String::new(),
            name => name,
        }
    }

    fn set_action(
        &mut self,
        branch: &Branch<'g>,
        class: Symbol,
        action: Option<&str>,
        draft: &mut Draft,
    ) {
        let router = branch.kind.router;
        let project = self.world.project;
        let query = GuardQuery {
            action,
            given: &branch.given,
            method: None,
        };
        let of_class = self.class_guards(router, class, query);
        guards::extend(router, &mut draft.route.guards, of_class);
        let method = self.action(class, action);
        let target = method.unwrap_or(class);
        // A class of views is named in the code, and answers by its fields and bases. A controller
        // is often named in a string, and answers by its methods.
        let is_view = !router.views.is_empty();
        if !is_view {
            self.link_route(branch.site, target.file, Some(target));
        }
        let templates = action
            .map(|action| self.implicit_templates(class, action))
            .unwrap_or_default();
        if target.file == class.file {
            self.host
                .links
                .extend(templates.iter().map(|template| Link {
                    from: class.file,
                    line: target.get(project).line,
                    to: *template,
                    kind: LinkKind::Template,
                    symbol: None,
                    caller: None,
                }));
        }
        if let Some(method) = method
            && (method.file == class.file || !is_view)
            && let Some(function) = self.world.site(method)
        {
            return self.set_function(branch, function, draft);
        }
        let may_inherit = is_view
            || self
                .external_lineage(class)
                .iter()
                .any(|base| router.inherits.has(base));
        let mut name = class.qualified(project);
        if let Some(action) = action {
            name += &format!(".{action}");
        }
        let route = &mut draft.route;
        route.handler_missing = action.is_some() && templates.is_empty() && !may_inherit;
        route.handler_name = redact::clean(&name).into_owned();
        route.handler = Anchor::line(&project[class.file].path, class.get(project).line);
        route.symbol = Some(class);
    }
}
