//! Routes, as the system map lists them and as a briefing sums them up.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use coderec_facts::Route;
use coderec_source::prose::count;

use super::Report;
use crate::document::{Document, Spans, Table, code, join, labelled, some_of, text};
use crate::{row, spans};

const MAX_PREFIXES: usize = 8;
const MAX_UNANSWERED: usize = 200;
const MAX_CONDITIONS: usize = 4;

/// What holds for a route beyond its path.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Condition<'r> {
    /// The name of a guard that it passes.
    Guard(&'r str),
    /// The code of a test under which it is declared.
    DeclaredIf(&'r str),
}

impl From<Condition<'_>> for Spans {
    fn from(condition: Condition) -> Self {
        match condition {
            Condition::Guard(name) => code(name),
            Condition::DeclaredIf(test) => spans!["only if ", code(test)],
        }
    }
}

fn conditions(route: &Route) -> impl Iterator<Item = Condition<'_>> {
    let guards = route
        .guards
        .iter()
        .map(|guard| Condition::Guard(&guard.name));
    guards.chain(
        route
            .conditions
            .iter()
            .map(|test| Condition::DeclaredIf(test)),
    )
}

/// The conditions that all of `routes` have. A single route shares none.
pub(super) fn shared_conditions<'r>(routes: &[&'r Route]) -> Vec<Condition<'r>> {
    let [first, _, ..] = routes else {
        return Vec::new();
    };
    let mut shared: Vec<Condition> = conditions(first).collect();
    for route in routes {
        shared.retain(|condition| conditions(route).any(|own| own == *condition));
    }
    shared.dedup();
    shared
}

fn own_conditions<'r>(route: &'r Route, shared: &[Condition<'r>]) -> Vec<Condition<'r>> {
    conditions(route)
        .filter(|condition| !shared.contains(condition))
        .collect()
}

/// The routes that a handler of the repository answers.
pub(super) fn answered<'r>(report: &'r Report) -> impl Iterator<Item = &'r Route> {
    let routes = &report.wiring.routes;
    routes
        .known
        .iter()
        .chain(&routes.unknown)
        .filter(|route| !route.handler_missing)
}

pub(super) fn name(route: &Route) -> Spans {
    code(format!("{} {}", route.method, route.path))
}

fn handler(route: &Route) -> Spans {
    let mut handler = Spans::new();
    if !route.handler_name.is_empty() {
        handler.push(spans![code(&route.handler_name), " "]);
    }
    if route.handler != route.declared {
        handler.push(&route.handler);
    }
    handler
}

/// Routes that differ only in their method share a row.
fn table<'r>(routes: &[&'r Route], shared: &[Condition<'r>]) -> Table {
    let mut table = Table::new(["Method", "Route", "Handler", "Guards", "Declared"]);
    let groups = routes.chunk_by(|a, b| {
        a.path == b.path
            && a.handler == b.handler
            && a.guards == b.guards
            && a.declared == b.declared
    });
    for group in groups {
        let first = group[0];
        table.push(row![
            join(group.iter().map(|route| route.method.as_str()), ", "),
            code(&first.path),
            handler(first),
            join(own_conditions(first, shared), ", "),
            &first.declared,
        ]);
    }
    table
}

pub(super) fn section(report: &Report, page: &mut Document) {
    let routes = &report.wiring.routes;
    let all = routes
        .known
        .iter()
        .chain(&routes.unknown)
        .chain(&routes.library);
    let frameworks: BTreeSet<&str> = all.map(|route| route.framework.as_str()).collect();
    if frameworks.is_empty() {
        return;
    }
    page.section("Routes");
    page.paragraph(
        "Guards are listed from the outermost: middleware, filters and decorators that the \
         framework is seen to apply. A handler may have checks of its own, which the card of its \
         module quotes.",
    );
    for framework in frameworks {
        framework_subsection(report, page, framework);
    }
}

fn of_framework<'r>(routes: &'r [Route], framework: &str) -> Vec<&'r Route> {
    routes
        .iter()
        .filter(|route| route.framework == framework)
        .collect()
}

fn framework_subsection(report: &Report, page: &mut Document, framework: &str) {
    let routes = &report.wiring.routes;
    let known = of_framework(&routes.known, framework);
    let unknown = of_framework(&routes.unknown, framework);
    let library = of_framework(&routes.library, framework);
    let shared = shared_conditions(&[&known[..], &unknown].concat());

    page.subsection(framework);
    page.list(labelled([
        ("On every route", join(shared.iter().copied(), ", ")),
        ("Prefix", prefix_settings(&known)),
    ]));
    let (unanswered, answered): (Vec<&Route>, Vec<&Route>) =
        known.iter().partition(|route| route.handler_missing);
    page.table(table(&answered, &shared));
    if !unknown.is_empty() {
        page.paragraph(
            "Of these paths, what stands between ‹ and › is computed and not known. ‹prefix› says \
             that nothing was seen to mount the router.",
        );
        page.table(table(&unknown, &shared));
    }
    if !library.is_empty() {
        page.paragraph("A library answers these.");
        page.table(table(&library, &shared));
    }
    let unanswered = unanswered
        .iter()
        .map(|route| spans![name(route), " (", &route.declared, ")"]);
    page.list(labelled([(
        "Declared, but with no action to answer",
        some_of(unanswered, MAX_UNANSWERED),
    )]));
}

/// The settings whose default was taken as the prefix of some of `routes`.
fn prefix_settings(routes: &[&Route]) -> Spans {
    let mut counts: BTreeMap<&String, usize> = BTreeMap::new();
    for setting in routes
        .iter()
        .filter_map(|route| route.prefix_setting.as_ref())
    {
        *counts.entry(setting).or_default() += 1;
    }
    let phrases = counts.into_iter().map(|(setting, routes)| {
        spans![
            "the default of ",
            code(setting),
            " for ",
            count(routes, "route")
        ]
    });
    some_of(phrases, MAX_PREFIXES)
}

/// One line for each of the `limit` largest groups of `routes` that have the same conditions.
pub(super) fn by_guards<'r>(
    routes: &[&'r Route],
    shared: &[Condition<'r>],
    limit: usize,
) -> Vec<Spans> {
    let mut groups: Vec<(Vec<Condition>, Vec<&Route>)> = Vec::new();
    for route in routes {
        let conditions = own_conditions(route, shared);
        match groups.iter_mut().find(|(known, _)| *known == conditions) {
            Some((_, members)) => members.push(route),
            None => groups.push((conditions, vec![route])),
        }
    }
    groups.sort_by_key(|(_, members)| Reverse(members.len()));

    let mut lines = Vec::new();
    for (conditions, members) in groups.iter().take(limit) {
        let mut line = Spans::new();
        if members.len() > 1 {
            line.push(format!("{}, such as ", count(members.len(), "route")));
        }
        if let Some(example) = members.iter().min_by_key(|route| route.path.len()) {
            line.push(spans![name(example), " ", &example.handler, ": "]);
        }
        line.push(
            some_of(conditions.iter().copied(), MAX_CONDITIONS).or(match shared {
                [] => "no guard declared",
                _ => "only the guards of all routes",
            }),
        );
        lines.push(line);
    }
    let rest: usize = groups
        .iter()
        .skip(limit)
        .map(|(_, members)| members.len())
        .sum();
    if rest > 0 {
        lines.push(text(format!(
            "{} with other guards",
            count(rest, "more route")
        )));
    }
    lines
}
