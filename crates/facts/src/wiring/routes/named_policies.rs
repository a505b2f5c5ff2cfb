//! The named policies of ASP.NET that may let a stranger in.
//!
//! A named policy does not ask for a login unless it says so. It is met once each of its assertions
//! holds, and a handler has called `Succeed` for each of its requirements.

use std::collections::BTreeSet;

use coderec_packs::{Dialect, Names};
use coderec_semantic::Symbol;
use coderec_semantic::value::{Invocation, Item, Site};
use coderec_syntax::{Kind, Node, Role, Tag};

use super::builder::RouteBuilder;
use super::scripts::doubted;
use super::trace::called_name;
use super::{Guard, GuardCode, Route};

/// The requirements that no stranger meets.
const STRICT: [&str; 4] = [
    "RequireAuthenticatedUser",
    "RequireRole",
    "RequireClaim",
    "RequireUserName",
];
const HANDLER_BASES: [&str; 2] = ["AuthorizationHandler", "IAuthorizationHandler"];
/// The methods that hold for what a stranger has.
const TESTS_OF_ABSENCE: [&str; 4] = ["IsEmpty", "IsNullOrEmpty", "IsNullOrWhiteSpace", "All"];
/// What is known of the caller is followed through this many variables.
const MAX_VARIABLES: u8 = 4;

/// Whether the value of `site` is made from the context's `User`.
fn is_of_user(site: Site, depth: u8) -> bool {
    site.node.walk().any(|node| match node.kind() {
        Kind::Member => node.name() == Some("User"),
        Kind::Name if depth > 0 => {
            let bound = site.unit.body.scopes.get(node.id());
            let value = bound.and_then(|bound| node.at(bound.declarer).get(Role::Value));
            value.is_some_and(|value| is_of_user(site.with(value), depth - 1))
        }
        _ => false,
    })
}

/// Whether `test` can give `outcome` only for a caller who is known.
fn needs_user(test: Site, outcome: bool) -> bool {
    let node = test.node;
    let mut operands = node.children().map(|operand| test.with(operand));
    let is_absence = match node.tag() {
        Tag::And | Tag::Or if (node.tag() == Tag::And) == outcome => {
            return operands.any(|operand| needs_user(operand, outcome));
        }
        Tag::And | Tag::Or => return operands.all(|operand| needs_user(operand, outcome)),
        Tag::Not => return operands.any(|operand| needs_user(operand, !outcome)),
        Tag::Equal | Tag::NotEqual => {
            let is_nothing = |operand: Site| {
                let text = operand.node.text();
                matches!(text, "null" | "false" | "default" | "0") || text.ends_with(".Empty")
            };
            operands.any(is_nothing) == (node.tag() == Tag::Equal)
        }
        _ => {
            node.text().ends_with(" is null")
                || called_name(node).is_some_and(|name| TESTS_OF_ABSENCE.contains(&name))
        }
    };
    outcome != is_absence && is_of_user(test, MAX_VARIABLES)
}

/// Whether the last statement of `way` leaves the function.
fn leaves(way: Node) -> bool {
    match way.kind() {
        Kind::Block => way.children().last().is_some_and(leaves),
        kind => matches!(kind, Kind::Return | Kind::Throw),
    }
}

/// Whether a test around `site`, or one before it that leaves, keeps a stranger from reaching it.
fn is_for_users(site: Site) -> bool {
    let takes = |branch: Node, outcome| {
        let test = branch.get(Role::Cond).filter(|_| branch.kind() == Kind::If);
        test.is_some_and(|test| needs_user(site.with(test), outcome))
    };
    site.path_from_root().windows(2).any(|pair| {
        let (outer, inner) = (pair[0].node, pair[1].node);
        let mut earlier = outer.children().take_while(|child| child.id() < inner.id());
        match (outer.kind(), inner.role()) {
            (Kind::If, Role::Then) => takes(outer, true),
            (Kind::If, Role::Else) => takes(outer, false),
            (Kind::Block, _) => earlier
                .any(|branch| branch.get(Role::Then).is_some_and(leaves) && takes(branch, false)),
            _ => false,
        }
    })
}

/// Whether the function of a `RequireAssertion` is seen to fail for a stranger.
fn assertion_refuses(function: Site) -> bool {
    let Some(body) = function.node.get(Role::Body) else {
        return false;
    };
    if !matches!(body.kind(), Kind::Block | Kind::Return) {
        return needs_user(function.with(body), true);
    }
    let returns = body.walk().filter(|node| node.kind() == Kind::Return);
    returns
        .filter_map(|node| node.get(Role::Value))
        .all(|value| {
            let result = function.with(value);
            value.text() == "false" || needs_user(result, true) || is_for_users(result)
        })
}

/// What a policy is known by: its text, or else the code that gives it.
fn policy_name(argument: &Item) -> String {
    let code = argument.site.node.text();
    argument.val.known().unwrap_or(code).to_owned()
}

impl<'g> RouteBuilder<'_, 'g> {
    /// Makes unknown each guard that asks only for policies which may let a stranger in.
    pub fn doubt_lenient_policies(&mut self, routes: &mut [Route]) {
        let mut kinds = self.world.rules.routers.iter();
        let Some(kind) = kinds.find(|kind| kind.router.dialect == Some(Dialect::AspNet)) else {
            return;
        };
        let programs = self.host.programs.clone();
        let mut lenient = Vec::new();
        for mention in programs.mentions(kind.framework, ["AddPolicy"].into_iter()) {
            let mut around = mention.path_from_root().into_iter();
            let Some(call) = around.rfind(|outer| outer.node.kind() == Kind::Call) else {
                continue;
            };
            if let [name, definition] = &self.call_at(call).args[..]
                && self.is_lenient(definition.site)
            {
                lenient.push((policy_name(name), call));
            }
        }
        for route in routes {
            let home = programs.home(&route.declared.file);
            let near = lenient
                .iter()
                .filter(|(_, call)| programs.runs_with(home, &call.unit.path));
            let names: BTreeSet<&str> = near.map(|(name, _)| name.as_str()).collect();
            let mut is_changed = false;
            for guard in &mut route.guards {
                if self.asks_only_for(guard, &names) {
                    *guard = doubted(guard.clone());
                    is_changed = true;
                }
            }
            // The fallback is only for endpoints that have no policy.
            if is_changed {
                route
                    .guards
                    .retain(|guard| !guard.name.contains("FallbackPolicy"));
            }
        }
    }

    fn call_at(&mut self, call: Site<'g>) -> Invocation<'g> {
        let at = self.beside(call);
        self.parts(call.node, at).1
    }

    /// Whether `guard` has policies, and each is among the `lenient` or is written in place as one.
    fn asks_only_for(&mut self, guard: &Guard, lenient: &BTreeSet<&str>) -> bool {
        if !guard.name.starts_with("Authorize") && !guard.name.starts_with("RequireAuthorization") {
            return false;
        }
        if let GuardCode::Stated(_, names) = &guard.runs {
            return !names.is_empty() && names.iter().all(|name| lenient.contains(name.as_str()));
        }
        let expression = guard.expression;
        let Some(site) =
            expression.and_then(|(file, node)| Some(self.world.unit(file)?.site(node)))
        else {
            return false;
        };
        let mut policies = self.call_at(site).args.to_vec();
        policies.retain(|argument| !argument.has_key("AuthenticationSchemes"));
        !policies.is_empty()
            && policies.iter().all(|policy| match policy.site.node.kind() {
                Kind::Lambda => self.is_lenient(policy.site),
                _ => !policy.has_key("Roles") && lenient.contains(policy_name(policy).as_str()),
            })
    }

    /// Whether a definition has assertions or requirements of the repository, and no part of it is
    /// seen to refuse a stranger.
    fn is_lenient(&mut self, definition: Site<'g>) -> bool {
        let mut refusals = Vec::new();
        for node in definition.node.walk() {
            match called_name(node) {
                Some(name) if STRICT.contains(&name) => return false,
                Some("RequireAssertion") => {
                    let function = node.get(Role::Arg);
                    refusals.extend(
                        function.map(|function| assertion_refuses(definition.with(function))),
                    );
                }
                Some(name) if node.kind() == Kind::New => {
                    let requirement = self.type_at(name, definition);
                    refusals.extend(requirement.and_then(|class| self.handlers_refuse(class)));
                }
                _ => {}
            }
        }
        !refusals.is_empty() && !refusals.contains(&true)
    }

    /// Whether no handler of `requirement` can succeed for a stranger, or nothing if it has none.
    fn handlers_refuse(&mut self, requirement: Symbol) -> Option<bool> {
        let world = self.world;
        let lineage = self.own_lineage(requirement).into_iter();
        let names: Vec<&str> = lineage
            .map(|own| Names::last(&own.get(world.project).name))
            .collect();
        let mut refuses = None;
        for class in self.host.programs.possible_heirs(HANDLER_BASES.into_iter()) {
            let Some(handler) = world.site(class) else {
                continue;
            };
            if handler.node.walk().any(|node| names.contains(&node.text())) {
                let mut grants = handler
                    .node
                    .walk()
                    .filter(|node| called_name(*node) == Some("Succeed"));
                let is_strict = grants.all(|grant| is_for_users(handler.with(grant)));
                refuses = Some(is_strict && refuses.unwrap_or(true));
            }
        }
        refuses
    }
}
