//! Parameters of a handler whose types read the request, and may refuse it.

use coderec_packs::{GuardKind, Router};
use coderec_semantic::Symbol;
use coderec_semantic::value::{Site, Val};
use coderec_syntax::{DeclKind, Kind, Node, Role, Tag};

use super::builder::RouteBuilder;
use super::guards::{decorators_wrap, written};
use super::{Guard, GuardCode, Route};

/// Types that catch the failure of the extractor inside them.
const CATCHING_TYPES: [&str; 2] = ["Option", "Result"];
/// A type is followed through this many aliases.
const MAX_ALIASES: usize = 4;
/// No more classes are followed for one route, since services can depend on very many others.
const MAX_CLASSES: usize = 12;
const CONSTRUCTOR: &str = "__init__";

/// The name of a type, without its references and arguments.
fn head(mut node: Node<'_>) -> Node<'_> {
    while node.kind() == Kind::Type
        && matches!(node.tag(), Tag::Apply | Tag::Ref)
        && let Some(inner) = node.children().next()
    {
        node = inner;
    }
    node
}

impl<'g> RouteBuilder<'_, 'g> {
    pub fn extractors(&mut self, router: &Router, handler: Site<'g>) -> Vec<Guard> {
        if router.extractors.is_empty() {
            return Vec::new();
        }
        let mut guards = Vec::new();
        for parameter in handler.node.all(Role::Param) {
            if let Some(declared) = parameter.get(Role::Type)
                && let Some(runs) = self.extractor(router, handler.with(declared), MAX_ALIASES)
            {
                guards.push(Guard {
                    runs,
                    ..written(handler.with(declared))
                });
            }
        }
        guards
    }

    /// Adds what runs when a class is made as a dependency: its constructor, or the dependencies in
    /// its fields.
    pub fn apply_class_dependencies(
        &mut self,
        router: &Router,
        handler: Site<'g>,
        route: &mut Route,
    ) {
        if router.guards.is_empty() || !decorators_wrap(handler.unit) {
            return;
        }
        let world = self.world;
        let sites = route.guards.iter();
        let sites = sites.filter_map(|guard| self.wrapping_site(guard));
        let mut waiting: Vec<Site<'g>> = sites
            .filter(|site| site.node.kind() == Kind::Call)
            .collect();
        waiting.extend(handler.node.all(Role::Param).map(|node| handler.with(node)));
        let mut seen = Vec::new();
        while let Some(site) = waiting.pop() {
            let Some(class) = self.dependency_class(router, site) else {
                continue;
            };
            if seen.contains(&class) || seen.len() == MAX_CLASSES {
                continue;
            }
            seen.push(class);
            if let Some(method) = self.action(class, Some(CONSTRUCTOR))
                && let Some(constructor) = world.site(method)
            {
                let runs = GuardCode::Method { class, method };
                let name = method.qualified(world.project);
                route.guards.push(Guard::at(name, site.anchor(), runs));
                let parameters = constructor.node.all(Role::Param);
                waiting.extend(parameters.map(|node| constructor.with(node)));
            } else if let Some(declared) = world.site(class) {
                let members = declared.node.all(Role::Body).flat_map(Node::children);
                for field in members.filter(|member| member.kind() == Kind::Var) {
                    let guards = self.dependencies(router, declared.with(field));
                    route.guards.extend(guards);
                    waiting.push(declared.with(field));
                }
            }
        }
    }

    /// The class that the dependency at or below `site` names. With no argument, it is the type of
    /// the parameter or the field at `site`.
    fn dependency_class(&mut self, router: &Router, site: Site<'g>) -> Option<Symbol> {
        let at = self.beside(site);
        let call = site.node.walk().find(|node| node.kind() == Kind::Call)?;
        let callee = call.get(Role::Callee)?;
        callee.path()?;
        if !router.guards.has(self.eval(callee, at).name()?) {
            return None;
        }
        let named = call.get(Role::Arg).or(site.node.get(Role::Type))?;
        for node in named.walk() {
            match node.kind() {
                Kind::Call => return None,
                Kind::Name | Kind::Member => {
                    if let Some(class) = self.eval(node, at).as_type() {
                        return Some(class);
                    }
                    // The class before the name of a method is not what is made.
                    if node.id() == named.id() {
                        return None;
                    }
                }
                _ => {}
            }
        }
        None
    }

    /// The code that the type at `site` runs, if it is a guard.
    fn extractor(&mut self, router: &Router, site: Site<'g>, aliases: usize) -> Option<GuardCode> {
        let name = head(site.node);
        if CATCHING_TYPES.contains(name.path()?.last()?) {
            self.extractor(router, site.with(site.node.get(Role::TypeArg)?), aliases)?;
            return Some(GuardCode::Stated(GuardKind::Optional, Vec::new()));
        }
        let at = self.beside(site);
        let class = match self.eval(name, at) {
            Val::Type(class) => class,
            // What a library's type does may depend on its arguments, as that of a header does.
            _ => {
                return site
                    .node
                    .walk()
                    .find_map(|node| self.known_type(site.with(node)));
            }
        };
        if self.implements(router, class) {
            return Some(GuardCode::Class(class));
        }
        let declared = self.world.site(class)?;
        if declared.node.kind() == Kind::Alias {
            let aliased = declared.with(declared.node.get(Role::Type)?);
            return self.extractor(router, aliased, aliases.checked_sub(1)?);
        }
        let mut derived = declared.node.all(Role::Decorator).flat_map(Node::walk);
        let runs = derived.find_map(|node| self.known_type(declared.with(node)))?;
        // One of the alternatives may be for a caller with no credentials.
        Some(match declared.node.tag() {
            Tag::Enum => GuardCode::Stated(GuardKind::Unknown, Vec::new()),
            _ => runs,
        })
    }

    /// The guard of a library that the name at `site` is.
    fn known_type(&mut self, site: Site<'g>) -> Option<GuardCode> {
        if !matches!(site.node.kind(), Kind::Name | Kind::Member) {
            return None;
        }
        let at = self.beside(site);
        let val = self.eval(site.node, at);
        let name = val.name()?;
        let frameworks = self.world.frameworks_of(site.unit);
        let mut known = frameworks.flat_map(|framework| &framework.pack.guard);
        let is_known =
            known.any(|known| known.kind != GuardKind::Middleware && known.name.has(name));
        is_known.then(|| GuardCode::Library(name.to_owned()))
    }

    fn implements(&mut self, router: &Router, class: Symbol) -> bool {
        let world = self.world;
        let implementers = self.host.options.implementers.get_or_insert_with(|| {
            let mut found = Vec::new();
            for (file, source) in world.project.files() {
                let summary = source.summary().filter(|_| source.is_product());
                for (id, decl) in summary.into_iter().flat_map(|summary| summary.declared()) {
                    if decl.kind == DeclKind::Impl
                        && let Some(base) = decl.bases.first()
                        && let Some(class) = world.class_around(Symbol { file, decl: id })
                    {
                        found.push((coderec_packs::Names::last(base), class));
                    }
                }
            }
            found
        });
        let mut traits = implementers.iter().filter(|(_, own)| *own == class);
        traits.any(|(name, _)| router.extractors.has(name))
    }
}
