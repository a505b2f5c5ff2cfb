//! Finds the routers in a value, and puts them below another.

use coderec_semantic::Target;
use coderec_semantic::value::{Item, RouterKind, Val};

use super::Guard;
use super::builder::RouteBuilder;

/// A router is looked for this many wrappers deep.
pub(super) const MAX_WRAPPERS: u8 = 8;

/// A router, and the guards that are wrapped around it.
type Wrapped = (usize, Vec<Guard>);

impl<'g> RouteBuilder<'_, 'g> {
    pub fn has_routers(&mut self, kind: RouterKind<'g>, item: &Item<'g>) -> bool {
        !self.routers_in(kind, item, MAX_WRAPPERS).is_empty()
    }

    /// Puts the routers in `item` below the branch `id`, and tells whether there are any.
    pub fn mount(&mut self, id: usize, item: &Item<'g>) -> bool {
        let kind = self.branch(id).kind;
        let mut routers = self.routers_in(kind, item, MAX_WRAPPERS);
        routers.retain(|(router, _)| !self.host.holds(*router, id));
        for (router, guards) in &routers {
            let is_other = !self.branch(*router).kind.has_same_pack(kind);
            let branch = self.branch(id);
            branch.whole |= is_other && branch.step.is_some_and(|step| step.whole_for_others);
            // A handler that is only wrapped to strip a prefix.
            if self.branch(id).whole
                && self.branch(*router).children.is_empty()
                && let Some(handler) = self.branch(*router).handler.take()
            {
                let inner = self.branch(*router).clone();
                let branch = self.branch(id);
                branch.handler = Some(handler);
                branch.wrappers = [guards.clone(), inner.guards, inner.wrappers].concat();
                branch.open |= inner.open;
                continue;
            }
            // Handlers with no paths of their own answer for the path that leads to them.
            if self.is_pathless(*router, MAX_WRAPPERS) {
                self.branch(id).whole = false;
            }
            let parent = if guards.is_empty() {
                id
            } else {
                self.add_branch(kind, item.site, Some(id))
            };
            self.branch(parent).guards.extend_from_slice(guards);
            self.branch(parent).children.push(*router);
        }
        // Where routes are kept in lists, an empty one is a router too.
        !routers.is_empty() || matches!(item.val, Val::List(_)) && kind.router.export.is_some()
    }

    /// The routers that a value is, holds or wraps.
    pub fn routers_in(&mut self, kind: RouterKind<'g>, item: &Item<'g>, depth: u8) -> Vec<Wrapped> {
        if depth == 0 || !self.spend() {
            return Vec::new();
        }
        let mut found = Vec::new();
        match &item.val {
            Val::List(items) => {
                if let Some(route) = self.tuple_route(kind, item) {
                    return vec![(route, Vec::new())];
                }
                for inner in items.iter() {
                    found.extend(self.routers_in(kind, inner, depth - 1));
                }
            }
            Val::Opaque(made) => {
                for arg in made.arguments() {
                    if arg.key.is_none() && arg.val.has_router(depth - 1) {
                        for (router, mut guards) in self.routers_in(kind, arg, depth - 1) {
                            guards.splice(0..0, self.wrappers_of(made));
                            found.push((router, guards));
                        }
                    }
                }
            }
            _ => match self.stands_for(kind, item) {
                Some(Val::Router(_, branch)) => {
                    found.push((branch, Vec::from_iter(self.serving_method(item))))
                }
                Some(inner) => {
                    found = self.routers_in(kind, &Item::new(inner, item.site), depth - 1);
                    for (_, guards) in &mut found {
                        guards.splice(0..0, self.serving_method(item));
                    }
                }
                None => {}
            },
        }
        found
    }

    /// What a value stands for where it is mounted: a router, or a value that may have some.
    fn stands_for(&mut self, kind: RouterKind<'g>, item: &Item<'g>) -> Option<Val<'g>> {
        let export = kind.router.export.as_deref();
        match &item.val {
            Val::Router(..) => Some(item.val.clone()),
            Val::Text(dotted) if kind.router.dotted_mounts => {
                let Target::Decl(variable) = self.dotted_anywhere(item.site, &dotted.text)? else {
                    return None;
                };
                Some(self.symbol(variable))
            }
            Val::Type(class) if kind.router.mounts_classes => {
                Some(Val::Router(kind, self.class_router(kind, *class)?))
            }
            Val::Object(object)
                if kind.router.mounts_classes
                    && let Some(branch) = self.class_router(kind, self.objects[*object].class) =>
            {
                Some(Val::Router(kind, branch))
            }
            Val::Text(dotted) if export.is_some() => {
                match self.dotted_anywhere(item.site, &dotted.text)? {
                    module @ Target::File(_) => Some(Val::Module(module)),
                    _ => None,
                }
            }
            Val::Module(Target::File(file)) => {
                if export.is_some()
                    && let Some(unit) = self.world.unit(*file)
                {
                    self.load(unit, true);
                    self.link_route(item.site, *file, None);
                }
                Some(self.member(
                    item.val.clone(),
                    export.unwrap_or("default"),
                    item.site,
                    true,
                ))
            }
            Val::Object(object) => {
                let object = &self.objects[*object];
                let fields = object.fields.iter().map(|(_, val)| val);
                object
                    .base
                    .iter()
                    .chain(fields)
                    .find(|val| val.has_router(2))
                    .cloned()
            }
            Val::Function(function) => {
                Some(Val::Router(kind, self.annotated_function(function.site)?))
            }
            Val::Type(class) => {
                let path = &self.world.project[class.file].path;
                if !kind.framework.has_file(&kind.router.files, path) {
                    return None;
                }
                let branch = self.add_branch(kind, item.site, None);
                let unit = self.world.unit(class.file)?;
                self.in_group(kind, branch, |this| this.run_file(unit));
                Some(Val::Router(kind, branch))
            }
            _ => None,
        }
    }
}
