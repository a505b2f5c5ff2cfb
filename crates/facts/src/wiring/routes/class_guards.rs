//! The guards that a class and its bases put before an action: decorators, fields and filters.

use coderec_packs::Router;
use coderec_semantic::Symbol;
use coderec_semantic::value::{Item, Site, Val};
use coderec_syntax::{DeclKind, Kind, Node, Role};

use super::Guard;
use super::builder::RouteBuilder;
use super::guards::{extend, guard, written};
use super::handlers::DISPATCH;

/// The action for which the guards of a class are wanted.
#[derive(Clone, Copy, Default)]
pub(super) struct GuardQuery<'a, 'g> {
    pub action: Option<&'a str>,
    /// What takes the place of the fields of the class.
    pub given: &'a [Item<'g>],
    /// The method, if its own annotations may take the place of those of the class.
    pub method: Option<Site<'g>>,
}

impl<'g> RouteBuilder<'_, 'g> {
    pub fn class_guards(
        &mut self,
        router: &Router,
        class: Symbol,
        query: GuardQuery<'_, 'g>,
    ) -> Vec<Guard> {
        let world = self.world;
        let ordered = self.in_order_of_inheritance(class).into_iter();
        let sites: Vec<Site> = ordered.filter_map(|own| world.site(own)).collect();
        let mut guards = Vec::new();
        for (position, &site) in sites.iter().enumerate() {
            let nearer: Vec<Site> = sites[position + 1..]
                .iter()
                .copied()
                .chain(query.method)
                .collect();
            let own = self.decorator_guards(router, site, &nearer, query.action);
            extend(router, &mut guards, own);
            let at = self.beside(site);
            for base in site.node.all(Role::Base) {
                if self
                    .eval(base, at)
                    .name()
                    .is_some_and(|name| router.guards.has(name))
                {
                    guards.push(written(site.with(base)));
                }
            }
            self.apply_filters(router, class, site, query.action, &mut guards);
        }
        for field in router.guards.iter().filter(|name| !name.contains('.')) {
            if let Some(Val::List(items)) = self.class_field(class, field, query.given) {
                guards.extend(items.iter().map(guard));
            }
        }
        guards
    }

    /// The dependencies in the attributes of the class that `method` is in, and of its bases.
    pub fn inherited_dependencies(&mut self, router: &Router, method: Site<'g>) -> Vec<Guard> {
        let world = self.world;
        let Some(class) = world
            .around(method)
            .and_then(|method| world.class_around(method))
        else {
            return Vec::new();
        };
        let mut guards = Vec::new();
        for site in self
            .in_order_of_inheritance(class)
            .into_iter()
            .filter_map(|own| world.site(own))
        {
            let members = site.node.all(Role::Body).flat_map(Node::children);
            for attribute in members.filter(|member| member.kind() == Kind::Var) {
                guards.extend(self.dependencies(router, site.with(attribute)));
            }
        }
        guards
    }

    /// The decorators of `class` that guard `action`, and for which none of the `nearer`
    /// declarations has a rival.
    fn decorator_guards(
        &mut self,
        router: &Router,
        class: Site<'g>,
        nearer: &[Site<'g>],
        action: Option<&str>,
    ) -> Vec<Guard> {
        let mut nearer_names = Vec::new();
        if !router.rivals.is_empty() {
            let decorators = nearer.iter().flat_map(|site| self.decorators(*site));
            nearer_names.extend(decorators.filter_map(|(name, _)| name));
        }
        self.own_guards(router, class, |name, call| {
            let mut rivals = router.rivals.iter().filter(|rivals| rivals.has(name));
            if rivals.any(|rivals| nearer_names.iter().any(|other| rivals.has(other))) {
                return false;
            }
            let only_for = match &router.for_action {
                Some((names, selector)) if names.has(name) => call.one(selector),
                _ => None,
            };
            let is_for_action = |name: &str| name == DISPATCH || Some(name) == action;
            only_for.is_none_or(|named| named.val.known().is_some_and(is_for_action))
        })
    }

    /// The superclass with all that it has, then what the class includes, then the class.
    fn in_order_of_inheritance(&mut self, class: Symbol) -> Vec<Symbol> {
        let project = self.world.project;
        let mut classes = self.own_lineage(class);
        classes.retain(|own| *own == class || own.get(project).kind == DeclKind::Class);
        let mut ordered = Vec::new();
        for own in classes.into_iter().rev() {
            for part in self.own_lineage(own).into_iter().rev() {
                if !ordered.contains(&part) {
                    ordered.push(part);
                }
            }
        }
        ordered
    }
}
