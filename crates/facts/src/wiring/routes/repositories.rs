//! The routes that Spring Data REST makes of each repository.

use coderec_packs::{Action, ClassRouter, Names};
use coderec_semantic::Symbol;
use coderec_semantic::value::{PartialText, RouterKind, Site};
use coderec_syntax::{DeclKind, Role};
use heck::ToLowerCamelCase;

use super::builder::RouteBuilder;
use super::class_guards::GuardQuery;
use super::composed::is_one_of;
use super::tree::Handler;
use crate::wiring::inflect::plural;

impl<'g> RouteBuilder<'_, 'g> {
    pub fn add_repositories(&mut self, kind: RouterKind<'g>, rule: &'g ClassRouter) {
        let world = self.world;
        for class in self
            .host
            .programs
            .possible_heirs(rule.base.iter().map(Names::last))
        {
            let bases = self.external_lineage(class);
            if class.get(world.project).kind == DeclKind::Interface
                && bases.iter().any(|base| is_one_of(&rule.base, base))
                && kind
                    .framework
                    .root_of(&world.project[class.file].path)
                    .is_some()
                && let Some(site) = world.site(class)
                && site.node.get(Role::TypeParam).is_none()
            {
                self.fuelled(site.unit, |this| _ = this.add_repository(kind, class, site));
            }
        }
    }

    fn add_repository(
        &mut self,
        kind: RouterKind<'g>,
        class: Symbol,
        site: Site<'g>,
    ) -> Option<()> {
        let world = self.world;
        let mut bases = site.node.all(Role::Base);
        let entity = bases.find_map(|base| base.get(Role::TypeArg)?.path()?.pop())?;
        let path = self.exported_path(kind, site, &plural(&entity.to_lower_camel_case()))?;
        let mut routes = Vec::new();
        for Action(name, method, below) in &kind.router.actions {
            // A method that is declared again may be hidden, or guarded.
            let own = self
                .action(class, Some(name))
                .and_then(|own| world.site(own));
            if own.is_none_or(|own| self.exported_path(kind, own, name).is_some()) {
                routes.push((method.as_str(), below.clone(), own));
            }
        }
        for (decl, member) in world.summary(class.file)?.members(class.decl) {
            let is_query = member.kind == DeclKind::Function
                && !world.summary(class.file)?.has_body(decl)
                && kind
                    .router
                    .actions
                    .iter()
                    .all(|action| member.name != action.0.as_str());
            let own = site.unit.site(member.node);
            if is_query && let Some(name) = self.exported_path(kind, own, &member.name) {
                routes.push(("GET", format!("/search/{name}"), Some(own)));
            }
        }
        let root = self.add_top_branch(kind, site, true);
        self.branch(root).paths = vec![PartialText::new(&path)];
        for (method, below, own) in routes {
            let query = GuardQuery {
                method: own,
                ..GuardQuery::default()
            };
            let mut guards = self.class_guards(kind.router, class, query);
            if let Some(own) = own {
                guards.extend(self.own_guards(kind.router, own, |_, _| true));
            }
            let id = self.add_branch(kind, own.unwrap_or(site), Some(root));
            let route = self.branch(id);
            route.paths = vec![PartialText::new(&below)];
            route.methods = vec![method.to_owned()];
            route.guards = guards;
            route.handler = Some(Handler::Library(class.get(world.project).name.to_string()));
        }
        Some(())
    }

    /// The path of a repository or of one of its methods, unless an annotation hides it.
    fn exported_path(
        &mut self,
        kind: RouterKind<'g>,
        site: Site<'g>,
        default: &str,
    ) -> Option<String> {
        let annotations = self.annotations(site);
        if annotations
            .iter()
            .any(|own| own.is(&kind.router.non_controllers))
        {
            return None;
        }
        let options = annotations
            .iter()
            .find(|own| own.is(&kind.router.path_annotation));
        let option = |key| options.and_then(|options| options.call.named(key));
        if option("exported").and_then(|flag| flag.val.as_bool()) == Some(false) {
            return None;
        }
        Some(option("path").map_or_else(
            || default.to_owned(),
            |path| path.as_text().text.to_string(),
        ))
    }
}
