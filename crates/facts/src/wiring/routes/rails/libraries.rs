//! The routes that Devise and Doorkeeper add, and the filters of a library's controllers.

use coderec_packs::{Action, GuardKind, RouteSet};
use coderec_semantic::value::{Invocation, Site, word};
use coderec_syntax::{Kind, Node, Role, pascal_case};

use super::Draw;
use super::scope::{Scope, join, list_option, positional_names, text, text_option};
use crate::wiring::inflect::singular;
use crate::wiring::routes::guards::named;
use crate::wiring::routes::paths;
use crate::wiring::routes::tree::Handler;
use crate::wiring::routes::{Guard, GuardCode};

/// The calls with no receiver named `name`, at or below `node`.
fn calls_named<'t>(node: Node<'t>, name: &str) -> impl Iterator<Item = Node<'t>> {
    node.walk()
        .filter(move |node| node.get(Role::Callee).map(Node::text) == Some(name))
}

fn symbols(node: Node<'_>) -> impl Iterator<Item = &str> {
    let symbols = node
        .walk()
        .filter(|node| matches!(node.kind(), Kind::Key | Kind::Text | Kind::Str));
    symbols.map(word)
}

/// Whether the options of `call`, or the calls in its block, leave the routes of `set` out.
fn is_skipped(set: &RouteSet, call: &Invocation) -> bool {
    let is_named = |name: &str| name == "all" || singular(name) == singular(&set.controller);
    let lists = |key| list_option(call, key).map(|names| names.iter().any(|name| is_named(name)));
    let mut skipped = calls_named(call.site.node, "skip_controllers").flat_map(symbols);
    lists("only") == Some(false) || lists("skip") == Some(true) || skipped.any(is_named)
}

/// The controller that `call` puts in the place of the library's.
fn replacement(set: &RouteSet, call: &Invocation) -> Option<String> {
    if let Some(table) = call.named("controllers")
        && let Some(entry) = table.val.entry(&set.controller)
    {
        return Some(text(entry));
    }
    let mut pairs = calls_named(call.site.node, "controllers").flat_map(Node::walk);
    let pair = pairs.find(|pair| pair.get(Role::Name).map(word) == Some(&set.controller))?;
    Some(word(pair.get(Role::Value)?).to_owned())
}

impl<'g> Draw<'_, '_, 'g> {
    /// Adds the routes that `call` stands for, and tells whether a library has such a call.
    pub(super) fn library_routes(&mut self, call: &Invocation<'g>, scope: &Scope<'g>) -> bool {
        let mut sets = scope
            .kind
            .router
            .route_sets
            .iter()
            .filter(|set| set.call.has(call.method));
        let Some(first) = sets.clone().next() else {
            return false;
        };
        // Devise is told its models, and Doorkeeper has one set of routes.
        let mut models = positional_names(call);
        if first.feature.is_none() {
            models = vec![text_option(call, "scope").unwrap_or_else(|| "oauth".to_owned())];
        }
        let sets: Vec<&RouteSet> = sets.by_ref().filter(|set| !is_skipped(set, call)).collect();
        for model in &models {
            let mut inner = scope.clone();
            inner.add_options(call);
            let own_path = text_option(call, "path").unwrap_or_else(|| model.clone());
            let prefix = text_option(call, "path_prefix").unwrap_or_else(|| scope.path.clone());
            inner.path = join(prefix.trim_matches('/'), &own_path);
            let features = self.model_features(model, call, scope);
            for set in &sets {
                let is_on = match (&set.feature, &features) {
                    (Some(feature), Some(features)) => features.contains(&feature.as_str()),
                    (Some(_), None) => set.is_default,
                    (None, _) => true,
                };
                // A plugin may switch it on under another name, which a controller for it shows.
                if is_on || replacement(set, call).is_some() {
                    self.add_set(set, call, &inner);
                }
            }
        }
        true
    }

    /// What the model of a call of `devise_for` lists after `devise`, if it is found.
    fn model_features(
        &self,
        name: &str,
        call: &Invocation<'g>,
        scope: &Scope<'g>,
    ) -> Option<Vec<&'g str>> {
        let world = self.builder.world;
        let class = text_option(call, "class_name").unwrap_or_else(|| pascal_case(&singular(name)));
        let class = class.rsplit("::").next().unwrap_or_default();
        let mut classes = self.builder.product_classes(scope.kind);
        classes.retain(|model| model.get(world.project).name == class);
        let sites = classes.into_iter().filter_map(|model| world.site(model));
        let calls = sites.flat_map(|site| calls_named(site.node, "devise"));
        let features: Vec<&str> = calls.flat_map(symbols).collect();
        (!features.is_empty()).then_some(features)
    }

    fn add_set(&mut self, set: &RouteSet, call: &Invocation<'g>, scope: &Scope<'g>) {
        let (library, _) = set.class.split_once('.').unwrap_or_default();
        let controller = match replacement(set, call) {
            Some(own) if set.feature.is_none() => own,
            Some(own) => format!("/{own}"),
            None if scope.module.is_empty() || set.feature.is_none() => {
                format!("/{}/{}", library.to_lowercase(), set.controller)
            }
            None => set.controller.clone(),
        };
        for Action(action, method, path) in &set.routes {
            let mut full = scope.path.clone();
            for part in path.split('/') {
                let optional = part
                    .strip_prefix('{')
                    .and_then(|rest| rest.strip_suffix('}'));
                full = join(
                    &full,
                    match optional {
                        Some(name) => scope.renamed_path(name).unwrap_or_default(),
                        None => scope.path_name(part),
                    },
                );
            }
            // An option such as `sign_out_via` gives a route other methods.
            let methods = match list_option(call, &format!("{path}_via")) {
                Some(verbs) => verbs
                    .iter()
                    .filter_map(|verb| paths::method_in(verb))
                    .collect(),
                None => vec![method.clone()],
            };
            let handler = self.handler(scope, Some(&controller), action, call.site);
            self.add_route(scope, call.site, &full, methods, handler);
        }
    }

    /// What stands for the filters that a handler has from a controller of a library.
    pub(super) fn library_filters(
        &mut self,
        scope: &Scope<'g>,
        handler: &Handler<'g>,
        site: Site<'g>,
    ) -> Option<Guard> {
        let (class, action, site) = match handler {
            Handler::Class(class, Some(action)) => {
                let bases = self.builder.external_lineage(*class);
                // A module such as `Clearance::Controller` only brings helpers.
                let base = bases
                    .iter()
                    .find(|base| base.ends_with("Controller") && !base.ends_with(".Controller"))?;
                let declared = self.builder.world.site(*class)?;
                let written = declared.with(declared.node.get(Role::Base).unwrap_or(declared.node));
                (base.to_string(), action.as_str(), written)
            }
            Handler::Library(name) => {
                let (controller, action) = name.split_once('#')?;
                let modules: Vec<String> = controller.split('/').map(pascal_case).collect();
                (format!("{}Controller", modules.join(".")), action, site)
            }
            _ => return None,
        };
        let mut sets = scope.kind.router.route_sets.iter();
        let protected = sets
            .find(|set| set.class == class)
            .and_then(|set| set.protects.as_ref());
        let frameworks = self.builder.world.graph.frameworks.iter();
        let mut known = frameworks.flat_map(|framework| &framework.pack.guard);
        let runs = match protected {
            Some(actions) if actions.iter().any(|protected| protected == action) => {
                GuardCode::Stated(GuardKind::Authentication, Vec::new())
            }
            Some(_) => GuardCode::Stated(GuardKind::Middleware, Vec::new()),
            None if known.any(|rule| rule.name.has(&class)) => GuardCode::Library(class.clone()),
            None => GuardCode::Stated(GuardKind::Unknown, Vec::new()),
        };
        Some(Guard {
            runs,
            ..named(&class.replace('.', "::"), site)
        })
    }
}
