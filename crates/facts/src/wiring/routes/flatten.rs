//! Walks down from each root, and gathers for each branch all that those above it say.

use coderec_semantic::Symbol;
use coderec_semantic::value::PartialText;

use super::builder::RouteBuilder;
use super::path_sets::{PathSet, ScopedGuard};
use super::tree::{Branch, UNMOUNTED};
use super::{Route, paths, resources};

/// No real application nests its routers deeper, or mounts more that are not known.
const MAX_DEPTH: usize = 64;
/// Routers that are mounted many times over can make more routes than anyone has.
const MAX_ROUTES: usize = 50_000;

/// What the branches from a root down to some branch say.
#[derive(Clone, Default)]
pub(super) struct Inherited<'g> {
    pub path: PartialText,
    /// What comes before `path`, unless a body takes it for its prefix.
    lead: Option<PartialText>,
    /// The path must start with this, since the router above hands on no other.
    pub start: Option<PartialText>,
    pub methods: Vec<String>,
    /// The paths that do not get the last prefix, each with the method for which that holds.
    spared: Vec<(PathSet, Option<String>)>,
    /// What those paths get in its place.
    spared_prefix: PartialText,
    pub guards: Vec<ScopedGuard<'g>>,
    pub without: Vec<String>,
    pub conditions: Vec<String>,
    pub namespace: String,
    pub controller: Option<Symbol>,
    drops_prefix: bool,
    pub is_open: bool,
    pub slash: bool,
    /// The branches themselves.
    pub branches: Vec<usize>,
}

impl<'g> Inherited<'g> {
    /// What comes before the path `own` of a branch just below.
    fn prefix_for(&self, own: &PartialText, methods: &[String]) -> PartialText {
        let mut spared = self.spared.iter().filter(|(_, method)| {
            method
                .as_ref()
                .is_none_or(|method| methods.contains(method))
        });
        if spared.clone().any(|(paths, _)| paths.has(&own.text)) {
            self.spared_prefix.clone()
        } else if spared.any(|(paths, _)| !paths.is_known()) {
            PartialText::hole(&self.path.text)
        } else {
            self.path.clone()
        }
    }

    /// Adds the path `own` of `branch`. Gives the path that a resource's parameter would follow.
    fn add_path(&mut self, branch: &Branch<'g>, own: &PartialText) -> PartialText {
        let join = branch.kind.router.join;
        let mut prefix = self.prefix_for(own, &branch.methods);
        if branch.step.is_some_and(|step| step.unprefixed) {
            prefix = self.spared_prefix.clone();
        }
        if branch
            .step
            .is_some_and(|step| step.resource || !step.body.is_empty())
            && let Some(mut lead) = self.lead.take()
        {
            // A lead is not known to count for a resource.
            if branch.resource.is_some() {
                lead = PartialText::hole(&lead.text);
            }
            prefix = paths::join(&prefix, &lead, join);
        }
        if let Some(lead) = &branch.lead {
            self.lead = Some(paths::join(
                lead,
                &self.lead.take().unwrap_or_default(),
                join,
            ));
        }
        let [mut path, members] =
            resources::own_paths(branch, own).map(|own| paths::join(&prefix, &own, join));
        if branch.handler.is_some()
            && let Some(lead) = self.lead.take()
        {
            path = paths::join(&lead, &path, join);
        }
        self.spared.clone_from(&branch.spared);
        self.spared_prefix = std::mem::replace(&mut self.path, path);
        members
    }

    /// Adds all that `branch` says beside its path.
    fn add_options(&mut self, branch: &Branch<'g>) {
        if branch.step.is_some_and(|step| step.bare) {
            self.guards.retain(|guard| guard.is_added);
        }
        let calls = branch
            .step
            .map(|step| &step.guarded)
            .filter(|calls| !calls.is_empty());
        for guard in &branch.guards {
            self.guards.push(ScopedGuard {
                calls,
                ..ScopedGuard::of(guard.clone())
            });
        }
        self.without.extend_from_slice(&branch.without);
        let mut conditions = branch.conditions.clone();
        conditions.retain(|condition| !self.conditions.contains(condition));
        self.conditions.extend(conditions);
        if let Some(namespace) = &branch.namespace {
            self.namespace += &format!(".{namespace}");
        }
        if !branch.methods.is_empty() {
            self.methods.clone_from(&branch.methods);
        }
        self.controller = branch.controller.or(self.controller);
        self.drops_prefix = branch.replaces;
        self.slash |= branch.slash;
        self.is_open = branch.open || self.is_open && branch.paths.is_empty();
    }

    /// The same with the guards that were added to `branch` for its `child`, or else for its own
    /// handler. `above` is the path before the branch.
    fn with_added(&self, branch: &Branch<'g>, above: &PartialText, child: Option<usize>) -> Self {
        let mut guarded = self.clone();
        if child.is_none() {
            guarded
                .guards
                .extend(branch.wrappers.iter().cloned().map(ScopedGuard::of));
        }
        for added in &branch.added {
            if child.is_none_or(|child| added.children.contains(&child)) {
                let prefix = if added.is_whole { above } else { &self.path };
                guarded.guards.push(added.guard.under(prefix));
            }
        }
        guarded
    }
}

impl<'g> RouteBuilder<'_, 'g> {
    pub fn flatten(&mut self) -> Vec<Route> {
        let mut is_child = vec![false; self.host.branches.len()];
        for child in self.host.live().flat_map(|(_, branch)| &branch.children) {
            is_child[*child] = true;
        }
        let dangling = self.host.live().filter(|(_, branch)| branch.is_dangling);
        let dangling: Vec<usize> = dangling.map(|(id, _)| id).take(MAX_DEPTH).collect();
        let tops: Vec<usize> = self
            .host
            .live()
            .map(|(id, _)| id)
            .filter(|id| !is_child[*id])
            .collect();
        let mut routes = Vec::new();
        for top in tops {
            let mut inherited = Inherited {
                guards: self.host.global_guards(top),
                ..Inherited::default()
            };
            if !self.is_application(top, &dangling) {
                inherited.path = PartialText::hole(UNMOUNTED).join(&PartialText::new("/"));
            }
            let unit = self.branch(top).site.unit;
            self.fuelled(unit, |this| this.visit(top, &inherited, &mut routes));
        }
        routes.retain(|route| {
            route
                .branch
                .is_none_or(|branch| !self.host.guarding.contains(&branch))
        });
        routes
    }

    /// Whether no prefix can come before a branch that nothing is above. Where an application
    /// mounts what is not known, another router of its package may be that.
    fn is_application(&self, top: usize, dangling: &[usize]) -> bool {
        let routing = &self.host;
        let branch = &routing.branches[top];
        let is_rival = |id: &&usize| {
            routing.branches[**id].kind.has_same_pack(branch.kind)
                && routing.is_near(**id, branch.site)
        };
        let mut rivals = dangling.iter().filter(is_rival).peekable();
        branch.is_root
            && (rivals.peek().is_none() || rivals.any(|rival| routing.holds(top, *rival)))
    }

    fn visit(&mut self, id: usize, above: &Inherited<'g>, routes: &mut Vec<Route>) {
        if routes.len() > MAX_ROUTES {
            self.exhaust();
        }
        if !self.spend()
            || above.branches.contains(&id)
            || above.branches.len() > MAX_DEPTH
            || self.host.is_superseded(id)
        {
            return;
        }
        let branch = self.branch(id).clone();
        let own_paths = if above.drops_prefix || branch.paths.is_empty() {
            &[PartialText::default()]
        } else {
            &branch.paths[..]
        };
        for own in own_paths {
            let mut here = above.clone();
            here.branches.push(id);
            let members = here.add_path(&branch, own);
            here.add_options(&branch);
            if let Some(handler) = &branch.handler {
                let guarded = here.with_added(&branch, &above.path, None);
                routes.extend(match &branch.resource {
                    Some(resource) => {
                        self.resource_routes(&branch, handler, resource, &guarded, &members)
                    }
                    None => self.emit(&branch, handler, &guarded),
                });
            } else if branch.whole {
                here.start = Some(std::mem::replace(&mut here.path, above.path.clone()));
            }
            if let Some(parameter) = resources::nested_parameter(&branch, own) {
                here.path = here.path.join(&parameter);
            }
            for (position, child) in branch.children.iter().enumerate() {
                self.visit(
                    *child,
                    &here.with_added(&branch, &above.path, Some(position)),
                    routes,
                );
            }
        }
    }
}
