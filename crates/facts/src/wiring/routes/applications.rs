//! Which application a controller belongs to.

use coderec_packs::Join;
use coderec_semantic::Symbol;
use coderec_syntax::{Kind, Role};
use rustc_hash::FxHashSet;

use super::paths;
use crate::wiring::eval::{Machine, Val};
use crate::wiring::rules::Make;
use crate::wiring::units::Site;

impl<'g> Machine<'g> {
    /// The branches that the routes of a controller go below: its applications if they can have a
    /// prefix, or a new root.
    pub(super) fn applications(
        &mut self,
        make: Make<'g>,
        class: Symbol,
        site: Site<'g>,
    ) -> Vec<usize> {
        let world = self.world;
        let routing = &*self.routing();
        let is_near = |at: &usize| {
            world.is_same_package(&routing.branches[*at].site.unit.path, &site.unit.path)
        };
        let is_application = |at: &usize| {
            let it = &routing.branches[*at];
            it.is_root && it.make.is(make) && !routing.is_void(*at)
        };
        let adopts = |at: &usize| {
            let it = &routing.branches[*at];
            it.step.is_some_and(|step| step.adopts)
                && it.make.is(make)
                && !routing.is_void(*at)
                && is_near(at)
        };
        if let [only] = (0..routing.branches.len())
            .filter(adopts)
            .collect::<Vec<_>>()[..]
        {
            return vec![only];
        }
        let can_change = make.router.steps.iter().any(|it| it.changes);
        let (made, given): (Vec<usize>, Vec<usize>) = (0..routing.branches.len())
            .filter(|it| can_change && is_application(it))
            .partition(|it| routing.branches[*it].step.is_some());
        let near: Vec<usize> = made.iter().copied().filter(is_near).collect();
        let given = given.into_iter().find(is_near).filter(|_| near.is_empty());
        if near.len() == 1 {
            return near;
        }
        let mut owners: Vec<usize> = made
            .into_iter()
            .filter(|it| self.reaches(*it, class))
            .collect();
        if owners.is_empty() {
            owners.push(given.unwrap_or_else(|| {
                let root = self.sprout(make, site, None);
                let parts = make
                    .router
                    .prefix_setting
                    .iter()
                    .filter_map(|name| self.property(name, site.unit));
                let prefix = parts.reduce(|all, part| paths::join(&all, &part, Join::Slash));
                let is_root = near.iter().all(|it| self.branch_at(*it).paths.is_empty());
                (self.branch_at(root).is_root, self.branch_at(root).paths) =
                    (is_root, prefix.into_iter().collect());
                root
            }));
        }
        owners
    }

    /// Whether the module of an application names `class`, itself or through other annotated
    /// classes.
    fn reaches(&mut self, application: usize, class: Symbol) -> bool {
        let Some(module) = self.branch_at(application).module else {
            return false;
        };
        if !self.routing().modules.contains_key(&module) {
            let mut waiting = vec![module];
            let mut seen = FxHashSet::default();
            while let Some(own) = waiting.pop() {
                let Some(site) = self
                    .world
                    .site(own)
                    .filter(|it| it.node.get(Role::Decorator).is_some())
                else {
                    continue;
                };
                let at = self.beside(site);
                for name in site.node.walk().filter(|it| it.kind() == Kind::Name) {
                    let named = self.item(name, at);
                    let classes = named.each().iter().filter_map(|it| {
                        if let Val::Type(it) = it.val {
                            Some(it)
                        } else {
                            None
                        }
                    });
                    waiting.extend(classes.filter(|it| seen.insert(*it)));
                }
            }
            self.routing().modules.insert(module, seen);
        }
        self.routing().modules[&module].contains(&class)
    }
}
