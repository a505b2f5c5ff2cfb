//! The routes that a resource stands for.

use coderec_packs::{Action, Join, Router};
use coderec_semantic::Symbol;
use coderec_semantic::value::{Item, PartialText};

use super::arguments::{methods, words};
use super::builder::RouteBuilder;
use super::flatten::Inherited;
use super::guards::guards_of;
use super::path_sets::ScopedGuard;
use super::tree::{Branch, Handler, Resource};
use super::{Guard, Route, paths};
use crate::wiring::inflect::{singular, snake_case};

/// What stands for the resource's parameter in the path of an action.
pub(super) const MEMBER: &str = "/{id}";

/// One action of a resource.
struct ResourceAction<'g> {
    name: String,
    methods: Vec<String>,
    /// Below the resource. It starts with [`MEMBER`] if it is for one member.
    path: String,
    /// What takes the place of the fields of the class.
    given: Vec<Item<'g>>,
    guards: Vec<Guard>,
}

/// The name of a parameter for one of the things that a part of a path names.
fn parameter_for(segment: &str) -> String {
    singular(segment).replace('-', "_")
}

/// The path of a branch, and that of its members. They differ for a shallow resource of those named
/// `photos.comments`.
pub(super) fn own_paths(branch: &Branch, written: &PartialText) -> [PartialText; 2] {
    let name_start = written.text.rfind('/').map_or(0, |slash| slash + 1);
    let (folder, name) = written.text.split_at(name_start);
    let (Some(resource), Some((outer, last)), true) = (
        &branch.resource,
        name.rsplit_once('.'),
        branch.kind.router.dotted_resources,
    ) else {
        return [written.clone(), written.clone()];
    };
    let nesting = |name: &str| format!("{name}/{{{}}}/", parameter_for(name));
    let outer: String = outer.split('.').map(nesting).collect();
    let members_outer = if resource.is_shallow { "" } else { &outer };
    [&*outer, members_outer].map(|outer| written.derive(&format!("{folder}{outer}{last}")))
}

/// What the routes inside a resource have after its path.
pub(super) fn nested_parameter(branch: &Branch, own: &PartialText) -> Option<PartialText> {
    let resource = branch.resource.as_ref()?;
    let noun = match (&resource.noun, &branch.handler) {
        (Some(noun), _) => noun.clone(),
        (_, Some(Handler::Named(class, _))) => {
            snake_case(coderec_packs::Names::last(class).trim_end_matches("Controller"))
        }
        _ => singular(own.text.rsplit('/').next().unwrap_or_default()),
    };
    let parameter = resource.parameter.as_ref()?;
    Some(PartialText::new(&format!("/{{{noun}_{parameter}}}")))
}

impl<'g> RouteBuilder<'_, 'g> {
    /// `members` is the path that the parameter follows.
    pub fn resource_routes(
        &mut self,
        branch: &Branch<'g>,
        handler: &Handler<'g>,
        resource: &Resource,
        inherited: &Inherited<'g>,
        members: &PartialText,
    ) -> Vec<Route> {
        let router = branch.kind.router;
        let class = self.class_of(handler, inherited, branch.site);
        let parameter = match &resource.parameter {
            Some(written) => format!(
                "/{{{}}}",
                self.parameter_name(router, class, written, inherited)
            ),
            None => String::new(),
        };
        let mut actions = self.standard_actions(router, resource, class);
        if let Some(class) = class {
            actions.extend(self.annotated_actions(router, class));
        }
        // With no path of its own, it leaves the end of the prefix as that is written.
        let keeps_prefix =
            router.join == Join::Plain && branch.paths.iter().all(|path| path.text.is_empty());
        let mut routes = Vec::new();
        for mut action in actions {
            if let Some(allowed) =
                class.and_then(|class| self.allowed_methods(router, class, &action.given))
            {
                action.methods.retain(|method| allowed.contains(method));
                if action.methods.is_empty() {
                    continue;
                }
            }
            let (base, mut rest) = match action.path.strip_prefix(MEMBER) {
                Some(rest) => (members, format!("{parameter}{rest}")),
                None => (&inherited.path, action.path),
            };
            if inherited.slash {
                rest.push('/');
            }
            let mut own = inherited.clone();
            own.path = base.derive(&if keeps_prefix {
                format!("{}{}", base.text, rest.trim_start_matches('/'))
            } else {
                format!("{}{rest}", base.text.trim_end_matches('/'))
            });
            own.methods = action.methods;
            own.guards
                .extend(action.guards.into_iter().map(ScopedGuard::of));
            let handler = match class {
                Some(class) => Handler::Class(class, Some(action.name)),
                None => handler.clone(),
            };
            let branch = Branch {
                given: action.given,
                ..branch.clone()
            };
            routes.extend(self.emit(&branch, &handler, &own));
        }
        routes
    }

    /// The name of a resource's parameter: that of its class, else of its pack, else as `written`.
    fn parameter_name(
        &mut self,
        router: &Router,
        class: Option<Symbol>,
        written: &str,
        inherited: &Inherited,
    ) -> String {
        let mut fields = router.parameter_fields.iter();
        let of_class = fields.find_map(|field| self.class_field(class?, field, &[]));
        if let Some(name) = of_class.as_ref().and_then(|val| val.known()) {
            return name.to_owned();
        }
        let last = inherited.path.text.rsplit('/').next().unwrap_or_default();
        match &router.parameter {
            Some(name) => name.replace("{singular}", &parameter_for(last)),
            None => written.to_owned(),
        }
    }

    /// Those of the router's actions that the resource has.
    fn standard_actions(
        &mut self,
        router: &Router,
        resource: &Resource,
        class: Option<Symbol>,
    ) -> Vec<ResourceAction<'g>> {
        let mut actions = Vec::new();
        for Action(name, method, path) in &router.actions {
            let is_wanted = resource
                .only
                .as_ref()
                .is_none_or(|only| only.contains(name))
                && !resource.except.contains(name)
                && (resource.parameter.is_some() || name != "index");
            // Where bases give the actions, a resource has only those that its class has.
            let is_answered = router.views.is_empty()
                || class.is_none_or(|class| self.answers(router, class, name));
            if is_wanted && is_answered {
                actions.push(ResourceAction {
                    name: name.clone(),
                    methods: vec![method.clone()],
                    path: path.clone(),
                    given: Vec::new(),
                    guards: Vec::new(),
                });
            }
        }
        actions
    }

    /// The actions that annotations add to a resource.
    fn annotated_actions(&mut self, router: &Router, class: Symbol) -> Vec<ResourceAction<'g>> {
        if router.steps.iter().all(|step| step.extends.is_empty()) {
            return Vec::new();
        }
        let world = self.world;
        let mut actions = Vec::new();
        for own in self.own_lineage(class) {
            let summary = world.summary(own.file);
            for (decl, method) in summary
                .into_iter()
                .flat_map(|summary| summary.members(own.decl))
            {
                if let Some(site) = world.site(Symbol { decl, ..own }) {
                    for decorator in self.decorators(site) {
                        actions.extend(annotated_action(router, &method.name, decorator));
                    }
                }
            }
        }
        actions
    }
}

/// The action that a decorator makes of the method `name`, if it is one that does.
fn annotated_action<'g>(
    router: &Router,
    name: &str,
    (decorator, call): super::guards::Decorator<'g>,
) -> Option<ResourceAction<'g>> {
    let decorator = decorator?;
    let step = router
        .steps
        .iter()
        .find(|step| step.extends.has(&decorator))?;
    let is_for_member = call.named("detail").and_then(|arg| arg.val.as_bool()) == Some(true);
    let last = match words(&call, &step.path).pop() {
        Some(written) => paths::of_regex(&written),
        None => name.to_owned(),
    };
    Some(ResourceAction {
        name: name.to_owned(),
        methods: methods(step, &call),
        path: format!("{}/{last}", if is_for_member { MEMBER } else { "" }),
        given: call
            .args
            .iter()
            .filter(|arg| arg.key.is_some())
            .cloned()
            .collect(),
        guards: guards_of(step, &call),
    })
}
