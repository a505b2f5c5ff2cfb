//! The calls in `config/routes.rb` that declare one route or mount an application.

use coderec_semantic::value::{HOLE, Invocation, Item, PartialText, Site, Val};
use coderec_syntax::{Kind, Role};

use super::Draw;
use super::scope::{Scope, join, list_option, positional_names, text, text_option};
use crate::wiring::routes::paths;
use crate::wiring::routes::tree::Handler;

/// Each optional part doubles the paths of a route, so one with more is left as it is written.
const MAX_OPTIONAL_PARTS: usize = 4;
/// The name of a library's handler is cut after this many bytes.
const MAX_HANDLER: usize = 40;

/// `path` with and without each part that is in parentheses.
fn expand_optional(path: &str) -> Vec<String> {
    if path.matches('(').count() <= MAX_OPTIONAL_PARTS
        && !path.contains(HOLE[0])
        && let Some((head, after)) = path.split_once(')')
        && let Some((before, inside)) = head.rsplit_once('(')
    {
        let without = expand_optional(&format!("{before}{after}"));
        let with = expand_optional(&format!("{before}{inside}{after}"));
        return [without, with].concat();
    }
    vec![path.to_owned()]
}

/// The pair in `get "up" => "health#show"` or in `mount App => "/path"`.
fn arrow<'c, 'g>(call: &'c Invocation<'g>) -> Option<&'c Item<'g>> {
    if !positional_names(call).is_empty() {
        return None;
    }
    let mut written = call.site.node.all(Role::Arg).zip(call.args.iter());
    let (_, pair) = written.find(|(node, _)| {
        let key = node.get(Role::Name);
        node.kind() == Kind::Pair
            && key.is_some_and(|key| key.kind() != Kind::Key || key.text().starts_with(':'))
    })?;
    Some(pair)
}

impl<'g> Draw<'_, '_, 'g> {
    pub(super) fn mount(&mut self, call: &Invocation<'g>, scope: &Scope<'g>) {
        let path = text_option(call, "at")
            .or(arrow(call).map(text))
            .unwrap_or_default();
        let application = match call.site.node.get(Role::Arg) {
            Some(pair) if pair.kind() == Kind::Pair => pair.get(Role::Name),
            first => first,
        };
        let name = application.map_or("", |node| node.text());
        let open_path = format!("{}*", join(&scope.path, &path));
        self.add_route(
            scope,
            call.site,
            &open_path,
            Vec::new(),
            Handler::Library(name.to_owned()),
        );
    }

    pub(super) fn route(&mut self, call: &Invocation<'g>, scope: &Scope<'g>) {
        let arrow = arrow(call);
        let mut target = call.named("to").or(arrow);
        let mut names = match arrow.and_then(|pair| pair.key.as_deref()) {
            Some(path) => vec![path.to_owned()],
            None => positional_names(call),
        };
        let mut verb = call.method;
        if call.method == "root" {
            target = target.or(call.positional().next());
            names = vec![String::new()];
            verb = "get";
        }
        let verbs = list_option(call, "via").unwrap_or_else(|| vec![verb.to_owned()]);
        let methods: Vec<String> = verbs
            .iter()
            .filter_map(|verb| paths::method_in(verb))
            .collect();
        let on_resource = text_option(call, "on").and_then(|part| scope.path_on(&part));
        let base = on_resource.as_ref().unwrap_or(&scope.path);
        for name in &names {
            // A string is a path as it stands, and a symbol is an action.
            let is_symbol =
                |arg: &Item| arg.site.node.kind() == Kind::Key && arg.val.known() == Some(name);
            let path = match text_option(call, "path") {
                Some(path) => path,
                None if call.positional().any(is_symbol) => scope.path_name(name).to_owned(),
                None => name.clone(),
            };
            let handler = self.route_handler(call, scope, name, target);
            self.add_route(
                scope,
                call.site,
                &join(base, &path),
                methods.clone(),
                handler,
            );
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
        let named_action = text_option(call, "action").or_else(|| scope.action.clone());
        let plain = name.trim_matches('/').replace('-', "_");
        let (controller, action) = match (target, &named_action) {
            (Some(target), _) => match (&target.val, target.val.known()) {
                (_, Some(to)) => match to.split_once('#') {
                    Some((controller, action)) => (Some(controller), action),
                    None => (given, to),
                },
                (Val::Function(function), _) => return Handler::Function(function.site),
                _ => return Handler::Library(target.site.brief(MAX_HANDLER)),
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
        let expanded = expand_optional(&path.replace("(.:format)", ""));
        let id = self
            .builder
            .add_branch(scope.kind, site, Some(scope.branch));
        let route = self.builder.branch(id);
        route.paths = expanded
            .iter()
            .map(|path| PartialText::new(&paths::normal(path, true)))
            .collect();
        route.methods = methods;
        route.handler = Some(handler);
    }
}
