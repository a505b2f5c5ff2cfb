//! Policies: lists of path matchers that stand apart from the routes, and give them guards.
//!
//! A pack's `path_policy` says where the rules are. They are read from code, from settings and from
//! classes, and then each route is put to them as a request would be.

mod annotations;
mod arguments;
mod classes;
mod configured;
mod functions;
mod injected;
mod matching;
mod order;
mod reading;
mod rules;
mod terms;
mod xml;

use std::collections::BTreeMap;

use coderec_packs::{Choice, Covers, PathPolicy, Protocol};
use coderec_semantic::value::PartialText;
use coderec_semantic::{Framework, Symbol};
use coderec_source::path;

use self::matching::Fit;
use self::order::Added;
use self::rules::{Request, RuleList};
use super::builder::RouteBuilder;
use super::programs::Home;
use super::{Route, paths};

/// A policy, with its pack.
#[derive(Clone, Copy)]
struct Policy<'g> {
    framework: &'g Framework,
    rules: &'g PathPolicy,
}

impl<'g> RouteBuilder<'_, 'g> {
    /// Adds the guards that the policies of all packs give to `routes`.
    pub fn apply_policies(&mut self, routes: &mut [Route]) {
        let mut policies = Vec::new();
        for framework in &self.world.graph.frameworks {
            let own = framework.pack.path_policy.iter();
            policies.extend(own.map(|rules| Policy { framework, rules }));
        }
        let mut added: Vec<Added> = Vec::new();
        for route in routes.iter_mut() {
            let (annotations, guards) = self.annotation_guards(route);
            route.guards.extend(guards);
            added.push(Added::new(annotations));
        }
        for policy in policies {
            let mut by_home: BTreeMap<Home, Vec<usize>> = BTreeMap::new();
            for (position, route) in routes.iter().enumerate() {
                if self.is_covered(policy.framework, policy.rules.covers, route) {
                    let home = self.host.programs.home(&route.declared.file);
                    by_home.entry(home).or_default().push(position);
                }
            }
            if by_home.is_empty() {
                continue;
            }
            self.add_guards_of_callees(policy, routes);
            let mut lists = self.coded_lists(policy.framework, policy.rules);
            lists.extend(self.xml_lists(policy.rules));
            self.add_class_lists(policy.framework, policy.rules, &mut lists);
            for (home, covered) in by_home {
                self.apply_in(policy, home, &lists, &covered, routes, &mut added);
                self.restate_annotations(policy, home, &covered, routes);
            }
        }
        for (route, added) in routes.iter_mut().zip(added) {
            let router = self.kind_of(route).map(|kind| kind.router);
            added.put_on(route, router, self.world);
        }
    }

    /// Whether something of `framework` that `covers` these routes is for `route`.
    pub fn is_covered(&self, framework: &Framework, covers: Covers, route: &Route) -> bool {
        let is_own = route.framework == framework.pack.name;
        match covers {
            Covers::Own => is_own,
            Covers::Controllers => is_own && self.controller_of(route).is_some(),
            Covers::Pages => is_own && route.is_page,
            Covers::All => {
                let project = self.world.project;
                let speaks = |file: &str| {
                    let id = project.id(file);
                    id.is_some_and(|id| framework.speaks(project[id].family()))
                };
                let programs = &self.host.programs;
                let home = programs.home(&route.handler.file);
                let applies = |root: &String| {
                    path::is_within(&route.handler.file, root)
                        || programs.runs_with(home, &path::child(root, "file"))
                };
                is_own || speaks(&route.handler.file) && framework.roots.iter().any(applies)
            }
        }
    }

    /// Applies a policy to the `covered` routes, which are those of one package.
    fn apply_in(
        &mut self,
        policy: Policy<'g>,
        home: Home,
        coded: &[RuleList],
        covered: &[usize],
        routes: &[Route],
        added: &mut [Added],
    ) {
        let programs = self.host.programs.clone();
        let Policy { framework, rules } = policy;
        let mut fallback = configured::default_guard(&programs, framework, rules, home);
        let configured = configured::lists(&programs, framework, rules, home, fallback.as_ref());
        let near = coded
            .iter()
            .filter(|list| programs.runs_with(home, &list.file));
        let mut lists: Vec<&RuleList> = near.chain(&configured).collect();
        if rules.choice != Choice::Every {
            // Of two alternatives, the one that may not be in force must be met first.
            lists.sort_by_key(|list| (list.order, list.certainty));
        }
        let switched_off = configured::switched_off(&programs, framework, rules, home);
        // A list in the code takes the place of the default, even for requests outside its scope.
        let is_replaced = |list: &&RuleList| {
            rules.declares.is_some() && list.certainty == Fit::Yes && list.order != i64::MIN
        };
        if lists.iter().any(is_replaced) {
            fallback = None;
        }
        for &position in covered {
            let route = &routes[position];
            let Some((method, path)) = self.request_of(policy, route) else {
                continue;
            };
            let request = Request {
                method,
                path: &path,
                annotations: &added[position].annotations,
            };
            let guards = match (&switched_off, rules.choice) {
                (Some(switch), _) => vec![switch.clone()],
                (_, Choice::Every) => rules::every(&lists, &request),
                _ => Vec::from_iter(rules::first(&lists, fallback.as_ref(), &request)),
            };
            added[position].extend(guards, rules.yields);
        }
    }

    /// The method and the path that a policy sees for a route, if it sees the route at all.
    fn request_of<'r>(&self, policy: Policy, route: &'r Route) -> Option<(&'r str, String)> {
        let programs = &self.host.programs;
        let file = &route.declared.file;
        if policy.rules.covers == Covers::Pages {
            let below = path::below(file, programs.folder(programs.home(file)))?;
            return Some((paths::ANY, below.to_owned()));
        }
        if let Some(path) = policy.rules.served_at.get(&route.protocol) {
            return Some(("POST", path.clone()));
        }
        let branch = route.branch.map(|id| &self.host.branches[id]);
        let method = match route.protocol {
            Protocol::Http => route.method.as_str(),
            Protocol::Websocket
                if branch
                    .and_then(|branch| branch.step)
                    .is_some_and(|step| !step.call.is_empty()) =>
            {
                "GET"
            }
            // Its name may be that of a message, which says nothing of the path of the handshake.
            Protocol::Websocket => {
                return Some(("GET", PartialText::hole("path").text.to_string()));
            }
            _ => return None,
        };
        let context = programs.prefix(policy.framework, &policy.rules.context, file);
        let context = context.map(|prefix| paths::finish(&prefix.text));
        let below = context.and_then(|prefix| route.path.strip_prefix(&prefix));
        Some((method, below.unwrap_or(&route.path).to_owned()))
    }

    /// The class whose annotations declare a route.
    pub fn controller_of(&self, route: &Route) -> Option<Symbol> {
        let branch = &self.host.branches[route.branch?];
        branch
            .controller
            .filter(|_| branch.step.is_none_or(|step| !step.annotation.is_empty()))
    }
}
