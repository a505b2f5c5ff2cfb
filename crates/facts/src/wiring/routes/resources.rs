//! The routes that a resource stands for.

use coderec_packs::{Action, Join};
use coderec_semantic::Symbol;
use coderec_syntax::Family;

use super::flatten::Trail;
use super::reach::Cover;
use super::steps::{methods, words};
use super::tree::{Branch, Handler, Resource};
use super::{Guard, Route, paths};
use crate::wiring::eval::{Item, Machine, Text, Val};
use crate::wiring::inflect::{singular, snake_case};

/// One action of a resource.
struct Part<'g> {
    action: String,
    methods: Vec<String>,
    /// Below the resource, with `{id}` for its parameter.
    path: String,
    /// What takes the place of the fields of the class.
    given: Vec<Item<'g>>,
    guards: Vec<Guard>,
}

/// The path of a branch, and that of its members. They differ for a shallow resource of those named
/// `photos.comments`.
pub(super) fn own_paths(branch: &Branch, written: &Text) -> [Text; 2] {
    let (folder, name) = written
        .text
        .split_at(written.text.rfind('/').map_or(0, |at| at + 1));
    let resource = branch
        .resource
        .as_ref()
        .filter(|_| branch.site.unit.family == Family::Php);
    let Some((resource, (outer, last))) = resource.zip(name.rsplit_once('.')) else {
        return [written.clone(), written.clone()];
    };
    let outer: String = outer
        .split('.')
        .map(|it| format!("{it}/{{{}}}/", singular(it).replace('-', "_")))
        .collect();
    [&*outer, if resource.is_shallow { "" } else { &outer }]
        .map(|it| written.derive(&format!("{folder}{it}{last}")))
}

/// What the routes inside a resource have after its path.
pub(super) fn nested_parameter(branch: &Branch, own: &Text) -> Option<Text> {
    let resource = branch.resource.as_ref()?;
    let noun = resource
        .noun
        .clone()
        .unwrap_or_else(|| match &branch.handler {
            Some(Handler::Named(class, _)) => snake_case(
                class
                    .rsplit('.')
                    .next()
                    .unwrap_or_default()
                    .trim_end_matches("Controller"),
            ),
            _ => singular(own.text.rsplit('/').next().unwrap_or_default()),
        });
    Some(Text::new(&format!(
        "/{{{noun}_{}}}",
        resource.parameter.as_ref()?
    )))
}

impl<'g> Machine<'g> {
    /// `members` is the path that the parameter follows.
    pub(super) fn resource(
        &mut self,
        branch: &Branch<'g>,
        (handler, resource): (&Handler<'g>, &Resource),
        (trail, members): (&Trail<'g>, &Text),
        routes: &mut Vec<Route>,
    ) {
        let router = branch.make.router;
        let class = self.class_of(handler, trail, branch.site);
        let field = class.and_then(|it| {
            self.declaration(it, "lookup_url_kwarg")
                .or_else(|| self.declaration(it, "lookup_field"))
        });
        let last = trail.path.text.rsplit('/').next().unwrap_or_default();
        let parameter = match (&resource.parameter, branch.site.unit.family) {
            (None, _) => String::new(),
            (_, Family::Python) => {
                format!(
                    "/{{{}}}",
                    field
                        .map(|it| self.symbol(it))
                        .as_ref()
                        .and_then(Val::known)
                        .unwrap_or("pk")
                )
            }
            (_, Family::Php) => format!("/{{{}}}", singular(last).replace('-', "_")),
            (Some(name), _) => format!("/{{{name}}}"),
        };
        let mut parts = Vec::new();
        for Action(name, method, path) in &router.actions {
            let is_wanted = resource
                .only
                .as_ref()
                .is_none_or(|only| only.contains(name))
                && !resource.except.contains(name);
            // Where bases give the actions, a resource has only those that its class has.
            let is_there = router.views.is_empty()
                || class.is_none_or(|class| self.answers(router, class, name));
            if is_wanted && is_there && !(parameter.is_empty() && name == "index") {
                let methods = vec![method.clone()];
                parts.push(Part {
                    action: name.clone(),
                    methods,
                    path: path.clone(),
                    given: Vec::new(),
                    guards: Vec::new(),
                });
            }
        }
        parts.extend(
            class
                .map(|class| self.extra_parts(branch, class))
                .unwrap_or_default(),
        );
        for Part {
            action,
            mut methods,
            path,
            given,
            guards,
        } in parts
        {
            if let Some(allowed) =
                class.and_then(|class| self.allowed_methods(router, class, &given))
            {
                methods.retain(|it| allowed.contains(it));
                if methods.is_empty() {
                    continue;
                }
            }
            let (base, rest) = match path.strip_prefix("/{id}") {
                Some(rest) => (members, format!("{parameter}{rest}")),
                None => (&trail.path, path),
            };
            let rest = rest + if trail.slash { "/" } else { "" };
            // With no path of its own, it leaves the end of the prefix as that is written.
            let path = match router.join == Join::Plain
                && branch.paths.iter().all(|it| it.text.is_empty())
            {
                true => format!("{}{}", base.text, rest.trim_start_matches('/')),
                false => format!("{}{rest}", base.text.trim_end_matches('/')),
            };
            let handler =
                class.map_or(handler.clone(), |class| Handler::Class(class, Some(action)));
            let mut trail = trail.clone();
            (trail.path, trail.methods) = (base.derive(&path), methods);
            trail.guards.extend(guards.into_iter().map(Cover::of));
            self.emit(
                &Branch {
                    given,
                    ..branch.clone()
                },
                &handler,
                &trail,
                routes,
            );
        }
    }

    /// The actions that annotations add to a resource.
    fn extra_parts(&mut self, branch: &Branch<'g>, class: Symbol) -> Vec<Part<'g>> {
        let world = self.world;
        let steps = &branch.make.router.steps;
        let mut parts = Vec::new();
        for own in self
            .own_lineage(class)
            .into_iter()
            .filter(|_| steps.iter().any(|it| !it.extends.is_empty()))
        {
            for (decl, method) in world
                .summary(own.file)
                .into_iter()
                .flat_map(|it| it.members(own.decl))
            {
                let decorators = world
                    .site(Symbol { decl, ..own })
                    .map(|site| self.decorators(site));
                for (name, call) in decorators.unwrap_or_default() {
                    let Some(step) =
                        name.and_then(|name| steps.iter().find(|it| it.extends.has(&name)))
                    else {
                        continue;
                    };
                    let is_detail = call.args.iter().any(|it| {
                        matches!(
                            (it.key.as_deref(), &it.val),
                            (Some("detail"), Val::Bool(true))
                        )
                    });
                    let last = words(&call, &step.path)
                        .pop()
                        .map_or_else(|| method.name.to_string(), |it| paths::of_regex(&it));
                    parts.push(Part {
                        action: method.name.to_string(),
                        methods: methods(step, &call),
                        path: format!("{}/{last}", if is_detail { "/{id}" } else { "" }),
                        given: call
                            .args
                            .iter()
                            .filter(|it| it.key.is_some())
                            .cloned()
                            .collect(),
                        guards: self.guards_of(step, &call),
                    });
                }
            }
        }
        parts
    }
}
