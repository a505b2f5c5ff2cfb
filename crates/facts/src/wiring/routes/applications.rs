//! Which application a controller belongs to.

use coderec_semantic::Symbol;
use coderec_semantic::value::{RouterKind, Site};
use coderec_syntax::{Kind, Role};
use rustc_hash::FxHashSet;

use super::builder::RouteBuilder;

impl<'g> RouteBuilder<'_, 'g> {
    /// The branches that the routes of a controller go below: its applications if they can have a
    /// prefix, or a new root.
    pub fn applications(
        &mut self,
        kind: RouterKind<'g>,
        class: Symbol,
        site: Site<'g>,
    ) -> Vec<usize> {
        let can_change = kind.router.steps.iter().any(|step| step.changes);
        let mut adopters = Vec::new();
        // The applications that a call makes, and those that are only known by a parameter's type.
        let mut made = Vec::new();
        let mut given = Vec::new();
        for (id, branch) in self
            .host
            .live()
            .filter(|(_, branch)| branch.kind.has_same_pack(kind))
        {
            if branch.step.is_some_and(|step| step.adopts) && self.host.is_near(id, site) {
                adopters.push(id);
            }
            match branch.step {
                _ if !can_change || !branch.is_root => {}
                Some(_) => made.push(id),
                None => given.push(id),
            }
        }
        if adopters.len() == 1 {
            return adopters;
        }
        let is_near = |id: &usize| self.host.is_near(*id, site);
        let near: Vec<usize> = made.iter().copied().filter(is_near).collect();
        let given = given.into_iter().find(is_near);
        if near.len() == 1 {
            return near;
        }
        made.retain(|application| self.reaches(*application, class));
        match given {
            _ if !made.is_empty() => made,
            Some(given) if near.is_empty() => vec![given],
            _ => {
                let has_no_prefix = near.iter().all(|id| self.branch(*id).paths.is_empty());
                vec![self.configured_root(kind, site, has_no_prefix)]
            }
        }
    }

    /// A new root, with the prefix that the settings give to all routes.
    fn configured_root(&mut self, kind: RouterKind<'g>, site: Site<'g>, is_root: bool) -> usize {
        let names = &kind.router.prefix_setting;
        let prefix = self
            .host
            .programs
            .prefix(kind.framework, names, &site.unit.path);
        let root = self.add_top_branch(kind, site, is_root);
        self.branch(root).paths = Vec::from_iter(prefix);
        root
    }

    /// Whether the module of an application names `class`, itself or through other annotated
    /// classes.
    pub fn reaches(&mut self, application: usize, class: Symbol) -> bool {
        let Some(module) = self.branch(application).module else {
            return false;
        };
        if !self.host.modules.contains_key(&module) {
            let reached = self.classes_from(module);
            self.host.modules.insert(module, reached);
        }
        self.host.modules[&module].contains(&class)
    }

    fn classes_from(&mut self, module: Symbol) -> FxHashSet<Symbol> {
        let mut waiting = vec![module];
        let mut seen = FxHashSet::default();
        while let Some(class) = waiting.pop() {
            let site = self.world.site(class);
            let Some(site) = site.filter(|site| site.node.get(Role::Decorator).is_some()) else {
                continue;
            };
            let at = self.beside(site);
            for name in site.node.walk().filter(|node| node.kind() == Kind::Name) {
                let named = self.item(name, at);
                let classes = named.each().iter().filter_map(|item| item.val.as_type());
                waiting.extend(classes.filter(|class| seen.insert(*class)));
            }
        }
        seen
    }
}
