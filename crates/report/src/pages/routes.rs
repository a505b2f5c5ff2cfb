//! Routes, as the system map lists them and as a briefing sums them up.

use std::collections::BTreeSet;

use coderec_facts::Route;
use coderec_source::prose::{code, count, some_of};

use super::{Report, labelled};
use crate::markdown::{Page, text};

/// What holds for a route beyond its path: its guards, and the tests under which it is declared.
fn terms(route: &Route) -> Vec<String> {
    let conditions = route
        .conditions
        .iter()
        .map(|it| format!("only if {}", code(it)));
    route
        .guards
        .iter()
        .map(|it| code(&it.name))
        .chain(conditions)
        .collect()
}

/// The terms that all of `routes` have.
pub(super) fn shared(routes: &[&Route]) -> Vec<String> {
    let mut all = routes
        .first()
        .filter(|_| routes.len() > 1)
        .map(|it| terms(it))
        .unwrap_or_default();
    for own in routes.iter().map(|it| terms(it)) {
        all.retain(|it| own.contains(it));
    }
    all.dedup();
    all
}

fn own_terms(route: &Route, shared: &[String]) -> Vec<String> {
    terms(route)
        .into_iter()
        .filter(|it| !shared.contains(it))
        .collect()
}

fn handler(route: &Route) -> String {
    let name = if route.handler_name.is_empty() {
        String::new()
    } else {
        code(&route.handler_name) + " "
    };
    if route.handler == route.declared {
        name
    } else {
        name + &code(&route.handler)
    }
}

fn table(page: &mut Page, routes: &[&Route], shared: &[String]) {
    let alike = routes.chunk_by(|a, b| {
        (&a.path, &a.handler, &a.guards, &a.declared)
            == (&b.path, &b.handler, &b.guards, &b.declared)
    });
    let rows = alike.map(|group| {
        let (it, methods) = (
            group[0],
            group
                .iter()
                .map(|it| it.method.as_str())
                .collect::<Vec<_>>(),
        );
        [
            methods.join(", "),
            code(&it.path),
            handler(it),
            own_terms(it, shared).join(", "),
            code(&it.declared),
        ]
    });
    page.table(["Method", "Route", "Handler", "Guards", "Declared"], rows);
}

pub(super) fn section(report: &Report, page: &mut Page) {
    let routes = &report.wiring.routes;
    let lists = [&routes.known, &routes.unknown, &routes.library];
    let frameworks: BTreeSet<&str> = lists
        .iter()
        .flat_map(|it| it.iter())
        .map(|it| it.framework.as_str())
        .collect();
    if !frameworks.is_empty() {
        page.section("Routes");
        page.paragraph("Guards are listed from the outermost: middleware, filters and decorators that the framework is seen to apply. A handler may have checks of its own, which the card of its module quotes.");
    }
    for framework in frameworks {
        let [known, unknown, library] = lists.map(|list| {
            list.iter()
                .filter(|it| it.framework == framework)
                .collect::<Vec<_>>()
        });
        let shared = shared(&[&known[..], &unknown].concat());
        let settings: BTreeSet<&String> = known
            .iter()
            .filter_map(|it| it.prefix_setting.as_ref())
            .collect();
        let under = |setting: &&String| {
            let routes = known
                .iter()
                .filter(|it| it.prefix_setting.as_ref() == Some(setting))
                .count();
            format!(
                "the default of {} for {}",
                code(setting),
                count(routes, "route")
            )
        };
        let (missing, known): (Vec<&Route>, Vec<&Route>) =
            known.iter().partition(|it| it.handler_missing);
        page.subsection(&text(framework));
        let prefixes = some_of(settings.iter().map(under), 8);
        let names = |it: &&Route| {
            format!(
                "{} ({})",
                code(format!("{} {}", it.method, it.path)),
                code(&it.declared)
            )
        };
        page.list(labelled([
            ("On every route", shared.join(", ")),
            ("Prefix", prefixes),
        ]));
        table(page, &known, &shared);
        for (routes, note) in [
            (
                unknown,
                "Of these paths, what stands between ‹ and › is computed and not known. ‹prefix› says that nothing was seen to mount the router.",
            ),
            (library, "A library answers these."),
        ] {
            page.paragraph(if routes.is_empty() { "" } else { note });
            table(page, &routes, &shared);
        }
        page.list(labelled([(
            "Declared, but with no action to answer",
            some_of(missing.iter().map(names), 200),
        )]));
    }
}

/// One line for each set of guards among `routes`, the largest first.
pub(super) fn by_guards(routes: &[&Route], shared: &[String], most: usize) -> Vec<String> {
    let mut groups: Vec<(Vec<String>, Vec<&Route>)> = Vec::new();
    for route in routes {
        let terms = own_terms(route, shared);
        match groups.iter_mut().find(|(own, _)| *own == terms) {
            Some((_, members)) => members.push(route),
            None => groups.push((terms, vec![route])),
        }
    }
    groups.sort_by_key(|(_, members)| std::cmp::Reverse(members.len()));
    let rest: usize = groups
        .iter()
        .skip(most)
        .map(|(_, members)| members.len())
        .sum();
    let lines = groups.iter().take(most).map(|(terms, members)| {
        let first = members
            .iter()
            .min_by_key(|it| it.path.len())
            .unwrap_or(&members[0]);
        let example = format!(
            "{} {}",
            code(format!("{} {}", first.method, first.path)),
            code(&first.handler)
        );
        let guards = match (terms.is_empty(), shared.is_empty()) {
            (true, true) => "no guard declared".to_owned(),
            (true, false) => "only the guards of all routes".to_owned(),
            _ => some_of(terms.iter().cloned(), 4),
        };
        if members.len() == 1 {
            format!("{example}: {guards}")
        } else {
            format!(
                "{}, such as {example}: {guards}",
                count(members.len(), "route")
            )
        }
    });
    lines
        .chain((rest > 0).then(|| format!("{} with other guards", count(rest, "more route"))))
        .collect()
}
