//! The calls in `config/routes.rb` that declare one route.

use coderec_semantic::value::{Invocation, Item, PartialText, Site};
use coderec_syntax::{Kind, Role};

use super::Draw;
use super::scope::{Level, Scope, join, list_option, positional_names, text_option};
use crate::wiring::routes::dialects::expand_optional;
use crate::wiring::routes::paths;
use crate::wiring::routes::tree::Handler;

/// The name of a library's handler is cut after this many bytes.
pub(super) const MAX_HANDLER: usize = 40;
/// The actions that add nothing to the path of a member or a collection.
const CANONICAL_ACTIONS: [&str; 6] = ["index", "create", "new", "show", "update", "destroy"];

/// The pair in `get "up" => "health#show"`.
fn arrow<'c, 'g>(call: &'c Invocation<'g>) -> Option<&'c Item<'g>> {
    if !positional_names(call).is_empty() || call.method == "root" {
        return None;
    }
    let mut pairs = call
        .site
        .node
        .walk()
        .filter(|node| node.kind() == Kind::Pair);
    let pair = pairs.find(|pair| {
        pair.get(Role::Name)
            .is_some_and(|key| key.kind() != Kind::Key)
    });
    let value = pair.and_then(|pair| pair.get(Role::Value));
    let mut args = call.args.iter();
    args.find(|arg| value.is_none_or(|value| arg.site.node.id() == value.id()))
}

impl<'g> Draw<'_, '_, 'g> {
    pub(super) fn route(&mut self, call: &Invocation<'g>, scope: &Scope<'g>) {
        let defaults = call.named("defaults").map(|table| table.val.entries());
        let defaults = defaults
            .unwrap_or_default()
            .iter()
            .filter(|entry| !entry.has_key("format"));
        let defaults: Vec<Item> = defaults.cloned().collect();
        let call = &call.with_args([&call.args[..], &defaults, &scope.route_options].concat());
        let arrow = arrow(call);
        let mut target = arrow.or(call.named("to"));
        let mut names = match arrow.and_then(|pair| pair.key.as_deref()) {
            Some(path) => vec![path.to_owned()],
            None => positional_names(call),
        };
        let is_singleton = scope
            .resource
            .as_ref()
            .is_some_and(|resource| resource.is_singleton);
        let mut part = if is_singleton { "member" } else { "nested" };
        let mut verbs = vec![call.method.to_owned()];
        if call.method == "root" {
            target = call.positional().next().or(target);
            names = vec![String::new()];
            verbs = vec!["get".to_owned()];
            part = "collection";
        } else if call.method == "match" {
            verbs = list_option(call, "via").unwrap_or_default();
        }
        let methods: Vec<String> = verbs
            .iter()
            .filter_map(|verb| paths::method_in(verb))
            .collect();
        let place = scope.on(text_option(call, "on").as_deref().unwrap_or(part));
        let scope = place.as_ref().unwrap_or(scope);
        for name in &names {
            // A string is a path as it stands, and a symbol is an action.
            let is_symbol =
                |arg: &Item| arg.site.node.kind() == Kind::Key && arg.val.known() == Some(name);
            let path = match text_option(call, "path") {
                Some(path) => path,
                None if !call.positional().any(is_symbol) => name.clone(),
                None if scope.level == Level::Part
                    && CANONICAL_ACTIONS.contains(&name.as_str()) =>
                {
                    String::new()
                }
                None => scope.path_name(name).to_owned(),
            };
            let mut full = join(&scope.path, &path);
            if call.named("format").and_then(|flag| flag.val.as_bool()) == Some(true) {
                full += ".:format";
            }
            let handler = self.route_handler(call, scope, name, target);
            self.add_route(scope, call.site, &full, methods.clone(), handler);
        }
    }

    /// The handler of the route `name`: its `target`, or else what its options or its name say.
    fn route_handler(
        &mut self,
        call: &Invocation<'g>,
        scope: &Scope<'g>,
        name: &str,
        target: Option<&Item<'g>>,
    ) -> Handler<'g> {
        let given = text_option(call, "controller");
        let given = given.as_deref();
        let named_action = text_option(call, "action");
        let plain = name.trim_matches('/').replace('-', "_");
        let (controller, action) = match (target, &named_action) {
            (Some(target), _) => match target.val.known().map(|to| (to, to.split_once('#'))) {
                Some((_, Some((controller, action)))) => (Some(controller), action),
                Some((to, None)) => match &named_action {
                    Some(action) => (Some(to), action.as_str()),
                    None => (given, to),
                },
                None if target.site.node.kind() == Kind::Template => return Handler::Unknown,
                None => {
                    let own = self.builder.rack_handler(target);
                    return own.unwrap_or(Handler::Library(target.site.brief(MAX_HANDLER)));
                }
            },
            (None, Some(action)) => (given, action.as_str()),
            (None, None) => match plain.rsplit_once('/') {
                Some((controller, action)) if given.is_none() => (Some(controller), action),
                _ => (given, plain.as_str()),
            },
        };
        self.handler(scope, controller, action, call.site)
    }

    pub(super) fn add_route(
        &mut self,
        scope: &Scope<'g>,
        site: Site<'g>,
        path: &str,
        methods: Vec<String>,
        handler: Handler<'g>,
    ) {
        let normal = |path: &String| {
            let parts: Vec<&str> = path.split('/').filter(|part| !part.is_empty()).collect();
            PartialText::new(&paths::normal(&parts.join("/"), true))
        };
        let expanded = expand_optional(&path.replace("(.:format)", ""), ['(', ')']);
        let inherited = self.library_filters(scope, &handler, site);
        let id = self
            .builder
            .add_branch(scope.kind, site, Some(scope.branch));
        let route = self.builder.branch(id);
        route.paths = expanded.iter().map(normal).collect();
        route.methods = methods;
        route.guards.extend(inherited);
        route.handler = Some(handler);
    }
}
