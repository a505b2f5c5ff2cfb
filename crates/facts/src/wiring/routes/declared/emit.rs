//! Makes the routes of the declarations, each with the names and the guards of those above it.

use coderec_packs::{Admission, GuardKind, Protocol};
use coderec_semantic::value::{PartialText, Site};
use coderec_source::{Anchor, redact};
use coderec_syntax::{Kind, Node, Role};

use super::candidates::Candidate;
use super::naming::joined;
use super::{Declaration, Declarations, Handler, Rule};
use crate::wiring::routes::closing::{self, stated};
use crate::wiring::routes::guards::{decorators_wrap, guard, method_name, written};
use crate::wiring::routes::trace::{annotations, policy_in};
use crate::wiring::routes::{Guard, GuardCode, Route};

/// No program nests its commands deeper, and a cycle must end.
const MAX_DEPTH: usize = 8;
/// A declaration that stands in more places is listed only in these.
const MAX_PLACES: usize = 64;

/// What the declarations from the top down to one of them say.
#[derive(Clone, Default)]
struct Place {
    name: String,
    guards: Vec<Guard>,
    conditions: Vec<String>,
}

/// Whether `guard` says no more than `seen`. Many files may name one policy.
fn is_repeat(guard: &Guard, seen: &Guard) -> bool {
    guard == seen
        || matches!(guard.runs, GuardCode::Stated(..))
            && (&guard.name, &guard.runs) == (&seen.name, &seen.runs)
}

/// Whether the endpoint `name` stands below `prefix`, which may be empty.
fn is_below(name: &str, prefix: &str) -> bool {
    match prefix {
        "" => true,
        "/" => !name.starts_with('/'),
        _ => name
            .strip_prefix(prefix)
            .is_some_and(|rest| rest.starts_with(' ')),
    }
}

/// Whether a piece of code cannot end but by returning or throwing.
fn never_falls_through(code: Node) -> bool {
    match code.kind() {
        Kind::Return | Kind::Throw => true,
        Kind::Block => code.children().last().is_some_and(never_falls_through),
        Kind::If => [Role::Then, Role::Else]
            .into_iter()
            .all(|branch| code.get(branch).is_some_and(never_falls_through)),
        _ => false,
    }
}

impl Declaration<'_> {
    /// Whether it is one of the public methods of a class whose rule made it.
    fn is_member(&self) -> bool {
        self.rule.keys.members.is_some() && self.site.node.kind() == Kind::Function
    }
}

impl<'g> Declarations<'g> {
    /// The guards that a declaration has by its own code.
    pub fn own_guards(
        &mut self,
        rule: Rule<'g>,
        candidate: &Candidate<'g>,
        handler: Option<Handler<'g>>,
    ) -> Vec<Guard> {
        let mut guards = Vec::new();
        if !rule.set.protocol.takes_requests() {
            return guards;
        }
        if let Some(kind) = rule.keys.stated {
            let site = method_name(candidate.site);
            guards.push(stated(kind, &written(candidate.site).name, site));
        }
        if let Some(call) = &candidate.call {
            guards.extend(call.all(&rule.keys.guards).into_iter().map(guard));
        }
        let function = match handler {
            Some(Handler::Function(function)) if decorators_wrap(function.unit) => Some(function),
            _ => None,
        };
        let mut annotated = Vec::from_iter(candidate.subject);
        annotated.extend(
            function.filter(|function| annotated.iter().all(|own| own.key() != function.key())),
        );
        for site in annotated {
            guards.extend(self.annotated_guards(rule, site));
        }
        // A decorator above the one that declares it wraps what the library never calls.
        guards.retain(|guard| {
            !decorators_wrap(candidate.site.unit)
                || candidate.subject.is_none()
                || guard.anchor.file != candidate.site.unit.path
                || guard.anchor.line > candidate.site.anchor().end_line
                || matches!(guard.runs, GuardCode::Stated(..))
        });
        guards
    }

    pub fn annotated_guards(&mut self, rule: Rule<'g>, site: Site<'g>) -> Vec<Guard> {
        let declares = |name: &str| rule.set.rules.iter().any(|keys| keys.annotation.has(name));
        let mut found = annotations(&mut self.tracer, site);
        found.retain(|(name, _)| {
            rule.set.guards.has(name) || decorators_wrap(site.unit) && !declares(name)
        });
        found
            .into_iter()
            .map(|(_, call)| written(call.site))
            .collect()
    }

    /// The guards that a declaration's handler is to others, if it decides who may connect.
    fn admission(&self, declaration: &Declaration<'g>) -> Vec<Guard> {
        let (admits, function) = match (declaration.rule.keys.admits, declaration.handler) {
            (Some(admits), Some(Handler::Function(function))) => (admits, function),
            (Some(_), Some(Handler::Unknown)) => {
                return vec![stated(
                    GuardKind::Unknown,
                    "its handler of connections",
                    declaration.site,
                )];
            }
            _ => return Vec::new(),
        };
        let gives_value =
            |node: Node| node.kind() == Kind::Return && node.children().next().is_some();
        let runs = match admits {
            Admission::Refusal => GuardCode::Function(function.key()),
            Admission::Predicate if !function.node.walk().any(gives_value) => {
                GuardCode::Function(function.key())
            }
            // A predicate that gives nothing refuses, while this handler then lets the caller in.
            Admission::Predicate
                if function
                    .node
                    .get(Role::Body)
                    .is_some_and(never_falls_through) =>
            {
                GuardCode::Predicate(function.key())
            }
            Admission::Predicate | Admission::Unknown => {
                GuardCode::Stated(GuardKind::Unknown, Vec::new())
            }
        };
        self.with_doubts(
            declaration.rule,
            &[Guard {
                runs,
                ..written(function)
            }],
        )
    }

    /// `guards`, each with the place after it where it may close the connection.
    fn with_doubts(&self, rule: Rule<'g>, guards: &[Guard]) -> Vec<Guard> {
        let is_handler = |function| self.handlers.contains(&function);
        let mut all = Vec::new();
        for guard in guards {
            all.push(guard.clone());
            all.extend(closing::doubt(
                self.world,
                guard,
                &rule.set.closes,
                &is_handler,
            ));
        }
        all
    }

    /// The places of a declaration, one for each of its names below each of its parents.
    fn places(&self, id: usize, depth: usize, is_endpoint: bool) -> Vec<Place> {
        let declaration = &self.all[id];
        let separator = declaration.rule.set.separator.as_deref().unwrap_or(" ");
        let mut above = Vec::new();
        for parent in declaration.parents.iter().take(MAX_PLACES) {
            let places = match parent.id {
                Some(parent) if depth < MAX_DEPTH => self.places(parent, depth + 1, false),
                _ => vec![Place {
                    name: PartialText::hole("parent").text.to_string(),
                    guards: vec![stated(
                        GuardKind::Unknown,
                        "what it stands below",
                        declaration.site,
                    )],
                    conditions: Vec::new(),
                }],
            };
            let names = if parent.names.is_empty() {
                &declaration.names
            } else {
                &parent.names
            };
            above.extend(places.into_iter().map(|place| (place, &names[..])));
            if above.len() >= MAX_PLACES {
                break;
            }
        }
        if declaration.parents.is_empty() {
            let is_named = is_endpoint || !declaration.is_program;
            above.push((
                Place::default(),
                if is_named {
                    &declaration.names[..]
                } else {
                    &[]
                },
            ));
        }
        let mut own_guards = self.with_doubts(declaration.rule, &declaration.guards);
        if !declaration.is_member() {
            let mut admission = self.admission(declaration);
            // The handler of an endpoint is read for refusals in any case.
            admission.retain(|guard| !is_endpoint || !matches!(guard.runs, GuardCode::Function(_)));
            own_guards.extend(admission);
        }
        let mut places = Vec::new();
        for (mut place, names) in above {
            place.guards.extend_from_slice(&own_guards);
            let conditions = declaration.conditions.iter();
            let new: Vec<String> = conditions
                .filter(|own| !place.conditions.contains(own))
                .cloned()
                .collect();
            place.conditions.extend(new);
            places.extend(names.iter().map(|name| Place {
                name: joined(&place.name, separator, name),
                ..place.clone()
            }));
            if names.is_empty() {
                places.push(place);
            }
        }
        places.truncate(MAX_PLACES);
        places
    }

    /// The handler of a declaration, or the one that takes its messages.
    fn handler(&self, declaration: &Declaration<'g>) -> Option<Handler<'g>> {
        if declaration.handler.is_some() || !declaration.rule.keys.polls {
            return declaration.handler;
        }
        let mut parents = declaration.parents.iter();
        parents
            .find_map(|parent| self.all[parent.id?].handler)
            .or_else(|| {
                let mut outward = declaration.site.path_from_root().into_iter().rev();
                let function = outward
                    .find(|outer| matches!(outer.node.kind(), Kind::Function | Kind::Lambda));
                Some(function.map_or(Handler::Unknown, Handler::Function))
            })
    }

    fn is_endpoint(&self, declaration: &Declaration<'g>, has_children: bool) -> bool {
        let Rule { keys, set, .. } = declaration.rule;
        let is_made_by_rule =
            declaration.is_member() || declaration.site.node.kind() == Kind::Variant;
        if keys.group && !is_made_by_rule
            || keys.upgrades.is_some() && declaration.subject.is_none()
        {
            return false;
        }
        match (self.handler(declaration), set.protocol) {
            (Some(Handler::Function(_) | Handler::Unknown), _) => true,
            (Some(Handler::Class(_)), Protocol::Queue) => false,
            (Some(Handler::Class(_)), _) => !has_children || keys.members.is_some(),
            (None, Protocol::Cli) => {
                let is_top = declaration.is_program && declaration.parents.is_empty();
                !has_children && !is_top && !declaration.names.is_empty()
            }
            (None, _) => keys.library,
        }
    }

    /// The guards that cover all endpoints of a set in some package: its policies, and the handlers
    /// of connections that are `shared`. Each has the name below which it holds.
    fn shared_guards(&self) -> Vec<(Rule<'g>, String, Guard)> {
        let world = self.world;
        let mut shared = Vec::new();
        let mut sets: Vec<Rule> = Vec::new();
        for declaration in &self.all {
            let rule = declaration.rule;
            if rule.keys.shared {
                let own = self.with_doubts(rule, &declaration.guards);
                let guards = own.into_iter().chain(self.admission(declaration));
                shared.extend(guards.map(|guard| (rule, declaration.names.concat(), guard)));
            }
            if !rule.set.policies.is_empty() && !sets.iter().any(|seen| seen.has_same_set(rule)) {
                sets.push(rule);
            }
        }
        for rule in sets {
            let files = world.project.files();
            let files =
                files.filter(|(_, file)| file.is_core() && rule.framework.speaks(file.family()));
            for unit in files.filter_map(|(id, _)| world.unit(id)) {
                if let Some(site) = policy_in(unit, &rule.set.policies) {
                    let guard = stated(GuardKind::Unknown, site.node.identifier(), site);
                    shared.push((rule, String::new(), guard));
                }
            }
        }
        shared
    }

    pub fn routes(&self) -> Vec<Route> {
        let world = self.world;
        let shared = self.shared_guards();
        let mut has_children = vec![false; self.all.len()];
        for parent in self
            .all
            .iter()
            .flat_map(|child| &child.parents)
            .filter_map(|parent| parent.id)
        {
            has_children[parent] = true;
        }
        let mut routes = Vec::new();
        for (id, declaration) in self.all.iter().enumerate() {
            if !self.is_endpoint(declaration, has_children[id]) {
                continue;
            }
            let Declaration { rule, site, .. } = *declaration;
            let declared = Anchor::line(&site.unit.path, method_name(site).line());
            let mut route = Route::new(String::new(), declared, &rule.framework.pack.name);
            route.protocol = rule.set.protocol;
            route.is_library = rule.keys.library;
            match self.handler(declaration) {
                Some(Handler::Function(function)) => route.handle_with(world, function),
                Some(Handler::Class(class)) => {
                    route.handle_with(world, world.site(class).unwrap_or(site))
                }
                Some(Handler::Unknown) | None => {}
            }
            for place in self
                .places(id, 0, true)
                .into_iter()
                .filter(|place| !place.name.is_empty())
            {
                let mut guards: Vec<Guard> = Vec::new();
                if rule.set.protocol.takes_requests() {
                    for (owner, start, guard) in &shared {
                        if owner.has_same_set(rule)
                            && is_below(&place.name, start)
                            && world.is_same_package(&guard.anchor.file, &site.unit.path)
                            && !guards.iter().any(|seen| is_repeat(guard, seen))
                        {
                            guards.push(guard.clone());
                        }
                    }
                    for guard in place.guards {
                        if !guards.contains(&guard) {
                            guards.push(guard);
                        }
                    }
                }
                routes.push(Route {
                    path: redact::clean(&place.name).replace(['\n', '\t'], " "),
                    guards,
                    conditions: place.conditions,
                    ..route.clone()
                });
            }
        }
        routes
    }
}
