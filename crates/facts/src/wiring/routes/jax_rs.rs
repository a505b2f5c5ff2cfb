//! The conventions by which JAX-RS makes routes of a resource's methods.

use coderec_packs::Join;
use coderec_semantic::Symbol;
use coderec_semantic::value::{PartialText, Site};
use coderec_syntax::{DeclKind, Role, Tag};

use super::annotations::{Action, Controller, or_empty};
use super::builder::RouteBuilder;
use super::class_guards::GuardQuery;
use super::paths;

/// Sub-resources are followed this deep.
const MAX_LOCATORS: usize = 6;

impl<'g> RouteBuilder<'_, 'g> {
    /// The path and the method of a route are in two annotations. A method with only a path is a
    /// locator, and gives the resource that answers below it.
    pub fn join_resource_annotations(
        &mut self,
        controller: &Controller<'g>,
        method: Site<'g>,
        action: &mut Action<'g>,
    ) {
        let mappings = action.mappings.iter();
        let own: Vec<PartialText> = mappings.flat_map(|mapping| mapping.paths.clone()).collect();
        action
            .mappings
            .retain(|mapping| !mapping.methods.is_empty());
        for mapping in &mut action.mappings {
            mapping.paths.clone_from(&own);
        }
        if action.mappings.is_empty() && !own.is_empty() {
            self.add_sub_resource(controller, method, &own[0]);
        }
    }

    fn add_sub_resource(&mut self, outer: &Controller<'g>, locator: Site<'g>, path: &PartialText) {
        let Some(class) = self.located_class(locator) else {
            return;
        };
        let Some(site) = self.world.site(class) else {
            return;
        };
        if class == outer.class
            || outer.locating.contains(&class)
            || outer.locating.len() >= MAX_LOCATORS
        {
            return;
        }
        let router = outer.kind.router;
        let query = GuardQuery {
            method: Some(locator),
            ..GuardQuery::default()
        };
        let mut guards = outer.guards.clone();
        guards.extend(self.class_guards(router, outer.class, query));
        guards.extend(self.own_guards(router, locator, |_, _| true));
        let prefixes = or_empty(&outer.prefixes).into_iter();
        self.add_actions(&Controller {
            class,
            site,
            prefixes: prefixes
                .map(|prefix| paths::join(&prefix, path, Join::Slash))
                .collect(),
            guards,
            locating: [&outer.locating[..], &[outer.class]].concat(),
            ..outer.clone()
        });
    }

    /// The class that a locator is declared to give, or else the first that its code names.
    fn located_class(&mut self, locator: Site<'g>) -> Option<Symbol> {
        let declared = locator.node.get(Role::Type).into_iter();
        let declared = declared.map(|of| of.get(Role::TypeArg).unwrap_or(of));
        let code = locator.node.all(Role::Body).flat_map(|body| body.walk());
        let made = code.filter_map(|node| match node.tag() {
            Tag::Path => node.get(Role::Type),
            _ => node.get(Role::Callee),
        });
        let mut named = declared.chain(made).filter_map(|node| node.path());
        let class = named.find_map(|path| self.class_named("", &path.join("."), locator))?;
        if class.get(self.world.project).kind != DeclKind::Interface {
            return Some(class);
        }
        match self.concrete_subtypes(class)[..] {
            [only] => Some(only),
            _ => Some(class),
        }
    }
}
