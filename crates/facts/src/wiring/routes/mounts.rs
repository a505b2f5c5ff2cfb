//! Finds the routers in a value, and puts them below another.

use coderec_semantic::Target;

use super::Guard;
use super::guards::wrapper;
use crate::wiring::eval::{Item, Machine, Val};
use crate::wiring::rules::Make;

/// A router is looked for this many wrappers deep.
const MAX_WRAPPERS: u8 = 8;

impl<'g> Machine<'g> {
    pub(super) fn has_routers(&mut self, make: Make<'g>, item: &Item<'g>) -> bool {
        !self.routers_in(make, item, MAX_WRAPPERS).is_empty()
    }

    /// Puts the routers in `item` below `branch`, and says whether there are any.
    pub(super) fn mount(&mut self, branch: usize, item: &Item<'g>) -> bool {
        let make = self.branch_at(branch).make;
        let mut routers = self.routers_in(make, item, MAX_WRAPPERS);
        routers.retain(|(router, _)| !self.routing().holds(*router, branch));
        for (router, guards) in &routers {
            let inner = self.branch_at(*router).clone();
            // A handler that is only wrapped to strip a prefix.
            if self.branch_at(branch).whole && inner.children.is_empty() && inner.handler.is_some()
            {
                (self.branch_at(branch).handler, self.branch_at(branch).open) =
                    (self.branch_at(*router).handler.take(), true);
                continue;
            }
            let parent = if guards.is_empty() {
                branch
            } else {
                self.sprout(make, item.site, Some(branch))
            };
            self.branch_at(parent).guards.extend(guards.iter().cloned());
            self.branch_at(parent).children.push(*router);
        }
        !routers.is_empty() || matches!(item.val, Val::List(_)) && make.router.export.is_some()
    }

    /// The routers that a value is, holds or wraps, each with its wrappers.
    fn routers_in(
        &mut self,
        make: Make<'g>,
        item: &Item<'g>,
        depth: u8,
    ) -> Vec<(usize, Vec<Guard>)> {
        let Some(depth) = depth.checked_sub(1).filter(|_| self.spend()) else {
            return Vec::new();
        };
        let within =
            |this: &mut Self, val| this.routers_in(make, &Item::new(val, item.site), depth);
        match (&item.val, &make.router.export) {
            (Val::Router(_, branch), _) => vec![(*branch, Vec::new())],
            (Val::List(items), _) => items
                .iter()
                .flat_map(|it| self.routers_in(make, it, depth))
                .collect(),
            (Val::Text(dotted), Some(_)) => {
                match self.lookup.dotted(item.site.unit.id, &dotted.text) {
                    Some(module @ Target::File(_)) => within(self, Val::Module(module)),
                    _ => Vec::new(),
                }
            }
            (Val::Module(Target::File(file)), export) => {
                if let Some(unit) = self.world.unit(*file).filter(|_| export.is_some()) {
                    self.load(unit, true);
                    self.link_route(item.site, *file, None);
                }
                let val = self.member(
                    item.val.clone(),
                    export.as_deref().unwrap_or("default"),
                    item.site,
                    true,
                );
                within(self, val)
            }
            (Val::CallResult(made), _) => {
                let wrapped = made
                    .args
                    .iter()
                    .flat_map(|it| it.iter())
                    .filter(|it| it.key.is_none() && it.val.has_router(depth));
                let found: Vec<_> = wrapped
                    .flat_map(|it| self.routers_in(make, it, depth))
                    .collect();
                found
                    .into_iter()
                    .map(|(router, inner)| (router, [vec![wrapper(made)], inner].concat()))
                    .collect()
            }
            (Val::Object(object), _) => {
                let fields = self.objects[*object]
                    .fields
                    .iter()
                    .filter(|(_, val)| val.has_router(2));
                fields
                    .map(|(_, val)| val.clone())
                    .next()
                    .map(|val| within(self, val))
                    .unwrap_or_default()
            }
            (Val::Function(closure), _) => self
                .annotated_function(closure.site)
                .map(|it| (it, Vec::new()))
                .into_iter()
                .collect(),
            (Val::Type(class), _)
                if make
                    .framework
                    .has_file(&make.router.files, &self.world.project()[class.file].path) =>
            {
                let branch = self.sprout(make, item.site, None);
                if let Some(unit) = self.world.unit(class.file) {
                    self.in_group(make, branch, |this| this.run_file(unit));
                }
                vec![(branch, Vec::new())]
            }
            _ => Vec::new(),
        }
    }
}
