//! Annotations that hold an access expression, on a handler or on a method that it calls.

use std::collections::BTreeMap;

use coderec_packs::{GuardKind, Pattern};
use coderec_semantic::{Symbol, Via};

use super::matching::Fit;
use super::{Policy, configured, terms};
use crate::wiring::routes::builder::RouteBuilder;
use crate::wiring::routes::guards::{CONDITIONAL, written};
use crate::wiring::routes::programs::Home;
use crate::wiring::routes::{Guard, GuardCode, Route};

impl<'g> RouteBuilder<'_, 'g> {
    /// States the kind of each guard of the `covered` routes that is an annotation of the policy.
    pub(super) fn restate_annotations(
        &mut self,
        policy: Policy<'g>,
        home: Home,
        covered: &[usize],
        routes: &mut [Route],
    ) {
        let programs = self.host.programs.clone();
        let Policy { framework, rules } = policy;
        let is_on = configured::switched_off(&programs, framework, rules, home).is_none();
        for entry in &rules.annotations {
            let mut is_enabled = None;
            let dependencies = &self.world.graph.packages.dependencies;
            let is_off_by_default = entry.off_with.is_empty()
                || dependencies.iter().any(|dependency| {
                    let mut starts = entry.off_with.iter();
                    starts.any(|start| dependency.name.starts_with(start))
                        && programs.runs_with(home, &dependency.declared.file)
                });
            for &position in covered {
                let optional = GuardCode::Stated(GuardKind::Optional, Vec::new());
                let is_optional = entry.follows_parameter
                    && routes[position]
                        .guards
                        .iter()
                        .any(|own| own.runs == optional);
                for guard in &mut routes[position].guards {
                    let annotation = guard
                        .expression
                        .filter(|_| guard.runs == GuardCode::Unresolved);
                    let annotation = annotation.and_then(|key| self.annotation_at(key));
                    let Some(annotation) = annotation.filter(|found| found.is(&entry.name)) else {
                        continue;
                    };
                    let is_enabled = *is_enabled.get_or_insert_with(|| {
                        let pattern = entry.enabled_by.as_ref().filter(|_| is_off_by_default);
                        pattern.is_none_or(|pattern| self.is_enabled(policy, home, pattern))
                    });
                    let access = annotation.call.all(&entry.access).into_iter();
                    let mut expressions: Vec<String> = access.map(terms::of_item).collect();
                    if expressions.is_empty() {
                        expressions.push(annotation.call.method.to_owned());
                    }
                    guard.runs = match terms::judge(rules, &expressions, entry.roles) {
                        _ if is_optional => optional.clone(),
                        // It opens nothing that a policy outside it has closed.
                        GuardCode::Stated(GuardKind::Exemption, _)
                            if !rules.yields || guard.name.ends_with(CONDITIONAL) =>
                        {
                            GuardCode::Stated(GuardKind::Optional, Vec::new())
                        }
                        GuardCode::Stated(_, roles) if !is_on || !is_enabled => {
                            GuardCode::Stated(GuardKind::Unknown, roles)
                        }
                        stated => stated,
                    };
                }
            }
        }
    }

    /// Whether code that is sure to be in use in the program of `home` fits `pattern`.
    fn is_enabled(&mut self, policy: Policy<'g>, home: Home, pattern: &Pattern) -> bool {
        let programs = self.host.programs.clone();
        programs.units(policy.framework).any(|unit| {
            let mut found = pattern.0.find_iter(unit.body.text());
            if !found.any(|found| !unit.is_comment(found.start() as u32))
                || !programs.runs_with(home, &unit.path)
            {
                return false;
            }
            let class = self
                .first_type(unit.id)
                .and_then(|class| self.world.site(class));
            class.is_none_or(|class| self.certainty(policy.rules, class) == Fit::Yes)
        })
    }

    /// Gives each handler the annotations of the methods of other classes that it calls. The call may
    /// not be made for every request, so these guards are conditional.
    pub(super) fn add_guards_of_callees(&mut self, policy: Policy<'g>, routes: &mut [Route]) {
        let world = self.world;
        let mut by_caller: BTreeMap<Symbol, Vec<Guard>> = BTreeMap::new();
        for entry in policy
            .rules
            .annotations
            .iter()
            .filter(|entry| entry.on_callees)
        {
            let mentions = self
                .host
                .programs
                .mentions(policy.framework, entry.name.iter());
            let programs = self.host.programs.clone();
            for guarded in mentions
                .into_iter()
                .filter_map(|site| programs.declaration_of(site))
            {
                let annotations = world.site(guarded).map(|site| self.annotations(site));
                let Some(used) = annotations.iter().flatten().find(|own| own.is(&entry.name))
                else {
                    continue;
                };
                let mut guard = written(used.call.site);
                guard.name += CONDITIONAL;
                let summary = world.summary(guarded.file).into_iter();
                let members = summary.flat_map(|summary| summary.members(guarded.decl));
                let members = members.map(|(decl, _)| Symbol { decl, ..guarded });
                for call in members
                    .chain([guarded])
                    .flat_map(|own| world.calls.to(world.graph, own))
                {
                    if let Some(decl) = call.caller
                        && call.via != Via::Name
                        && call.from != guarded.file
                    {
                        let caller = Symbol {
                            file: call.from,
                            decl,
                        };
                        by_caller.entry(caller).or_default().push(guard.clone());
                    }
                }
            }
        }
        for route in routes {
            for guard in route
                .symbol
                .and_then(|own| by_caller.get(&own))
                .into_iter()
                .flatten()
            {
                if route.guards.iter().all(|own| own.anchor != guard.anchor) {
                    route.guards.push(guard.clone());
                }
            }
        }
    }
}
