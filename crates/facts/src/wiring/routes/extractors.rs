//! Parameters of a handler whose types read the request, and may refuse it.

use coderec_packs::{GuardKind, Router};
use coderec_semantic::Symbol;
use coderec_semantic::value::{Site, Val};
use coderec_syntax::{DeclKind, Kind, Node, Role, Tag};

use super::builder::RouteBuilder;
use super::guards::written;
use super::{Guard, GuardCode};

/// Types that catch the failure of the extractor inside them.
const CATCHING_TYPES: [&str; 2] = ["Option", "Result"];
/// A type is followed through this many aliases.
const MAX_ALIASES: usize = 4;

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
