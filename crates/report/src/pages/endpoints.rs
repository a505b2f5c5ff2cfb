//! Endpoints, as the system map lists them, and as the first screen and a briefing sum them up.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use coderec_facts::{
    Access, Endpoint, EndpointGuard, EndpointTotals, HANDLER_CHECK, SharedDefault, Standing,
    endpoint_noun,
};
use coderec_packs::{GuardKind, Protocol};
use coderec_source::prose::count;

use super::Report;
use crate::document::{Document, Spans, Table, code, join, labelled, some_of, text};
use crate::{row, spans};

/// The anchor of the section in the system map.
pub(super) const SECTION: &str = "endpoints";

const MAX_PREFIXES: usize = 8;
const MAX_UNANSWERED: usize = 200;
const MAX_STALE: usize = 20;
/// How many guards, roles or protocols a phrase names.
const MAX_NAMED: usize = 4;

/// What every endpoint of a subsection has, and its rows therefore leave out.
#[derive(Default)]
struct Shared<'e> {
    guards: Vec<&'e EndpointGuard>,
    middleware: Vec<&'e String>,
    conditions: Vec<&'e String>,
}

impl<'e> Shared<'e> {
    /// A single endpoint shares nothing.
    fn of(endpoints: &[&'e Endpoint]) -> Self {
        let [first, _, ..] = endpoints else {
            return Self::default();
        };
        let mut shared = Self {
            guards: first.guards.iter().collect(),
            middleware: first.middleware.iter().collect(),
            conditions: first.conditions.iter().collect(),
        };
        for endpoint in endpoints {
            shared
                .guards
                .retain(|guard| endpoint.guards.contains(guard));
            shared
                .middleware
                .retain(|name| endpoint.middleware.contains(name));
            shared
                .conditions
                .retain(|test| endpoint.conditions.contains(test));
        }
        shared
    }
}

fn guard_at(guard: &EndpointGuard) -> Spans {
    spans![code(&guard.name), " ", &guard.anchor]
}

/// A guard with its line, and with its kind unless it turns a stranger away.
fn guard_with_kind(guard: &EndpointGuard) -> Spans {
    let kind = match guard.kind {
        GuardKind::Authentication | GuardKind::Permission => "",
        GuardKind::Optional => " (optional)",
        GuardKind::Exemption => " (exempts)",
        GuardKind::Middleware => " (middleware)",
        GuardKind::Unknown => " (not understood)",
    };
    spans![guard_at(guard), kind]
}

fn guards(endpoint: &Endpoint, shared: &Shared) -> Spans {
    let own = endpoint.guards.iter();
    let own = own.filter(|guard| !shared.guards.contains(guard));
    let mut parts = vec![join(own.map(guard_with_kind), ", ")];
    if !endpoint.requires.is_empty() {
        let roles = join(endpoint.requires.iter().map(code), ", ");
        parts.push(spans!["requires ", roles]);
    }
    parts.retain(|part| !part.is_empty());
    join(parts, "; ")
}

fn handler(endpoint: &Endpoint) -> Spans {
    let mut handler = Spans::new();
    if !endpoint.handler_name.is_empty() {
        handler.push(spans![code(&endpoint.handler_name), " "]);
    }
    if let Some(anchor) = &endpoint.handler
        && *anchor != endpoint.declared
    {
        handler.push(anchor);
    }
    handler
}

fn declaration(endpoint: &Endpoint, shared: &Shared) -> Spans {
    let mut declared = Spans::from(&endpoint.declared);
    for test in &endpoint.conditions {
        if !shared.conditions.contains(&test) {
            declared.push(spans![", only if ", code(test)]);
        }
    }
    declared
}

/// The method is empty in any protocol but HTTP.
fn method_and_path(endpoint: &Endpoint) -> (&str, &str) {
    match endpoint.protocol {
        Protocol::Http => endpoint.name.split_once(' ').unwrap_or_default(),
        _ => ("", &endpoint.name),
    }
}

/// `endpoints` are of one protocol. Routes that differ only in their method share a row.
fn table(endpoints: &[&Endpoint], shared: &Shared) -> Table {
    let is_http = endpoints
        .first()
        .is_some_and(|first| first.protocol == Protocol::Http);
    let name = if is_http { "Route" } else { "Endpoint" };
    let optional = ["Method", "Access", "Guards", "Middleware"];
    let mut table = Table::new([
        "Method",
        name,
        "Access",
        "Handler",
        "Guards",
        "Middleware",
        "Declared",
    ]);
    let groups = endpoints.chunk_by(|left, right| {
        let renamed = Endpoint {
            name: left.name.clone(),
            ..Endpoint::clone(right)
        };
        method_and_path(left).1 == method_and_path(right).1 && **left == renamed
    });
    for group in groups {
        let first = group[0];
        let methods = group.iter().map(|endpoint| method_and_path(endpoint).0);
        let middleware = first.middleware.iter();
        let middleware = middleware.filter(|name| !shared.middleware.contains(name));
        table.push(row![
            join(methods.filter(|method| !method.is_empty()), ", "),
            code(method_and_path(first).1),
            first.has_access().then(|| text(first.access.name())),
            handler(first),
            guards(first, shared),
            join(middleware.map(code), ", "),
            declaration(first, shared),
        ]);
    }
    table.without_empty(optional)
}

/// One sentence on a default of access, without its full stop.
fn default_access(default: &SharedDefault) -> Spans {
    let mut phrase = text("Access");
    if !default.scope.is_empty() {
        phrase.push(spans![" to ", some_of(&default.scope, MAX_NAMED)]);
    }
    phrase.push(spans![" ", default.verdict()]);
    if let Some(guard) = default.decided_by {
        phrase.push(spans![", by ", guard_at(guard)]);
    }
    phrase
}

/// How many endpoints have each access, and the defaults. It is empty if nothing takes requests.
pub(super) fn access_summary(report: &Report, max_defaults: usize) -> Spans {
    let Some(totals) = EndpointTotals::of(&report.cid.endpoints).access() else {
        return Spans::new();
    };
    let mut summary = spans![totals, "."];
    let mut defaults = SharedDefault::of(&report.cid.default_access);
    // A default that some guard decides says more than the absence of one.
    defaults.sort_by_key(|default| default.decided_by.is_none());
    for default in defaults.iter().take(max_defaults) {
        summary.push(spans![" ", default_access(default), "."]);
    }
    if defaults.len() > max_defaults {
        let rest = count(defaults.len() - max_defaults, "more default");
        summary.push(format!(" The system map has {rest}."));
    }
    summary
}

fn allow_lists(report: &Report) -> Spans {
    let lists = report.cid.allow_lists.iter().map(|list| {
        let mut phrase = spans![code(&list.name), " ", &list.anchor];
        if !list.stale.is_empty() {
            let stale = list.stale.iter();
            let stale = stale.map(|(entry, anchor)| spans![code(entry), " ", anchor]);
            let stale = some_of(stale, MAX_STALE);
            phrase.push(spans![" (no endpoint is named by ", stale, ")"]);
        }
        phrase
    });
    join(lists, "; ")
}

pub(super) fn section(report: &Report, page: &mut Document) {
    let mut subsections: BTreeMap<(Protocol, &str), Vec<&Endpoint>> = BTreeMap::new();
    for endpoint in &report.cid.endpoints {
        let key = (endpoint.protocol, endpoint.framework.as_str());
        subsections.entry(key).or_default().push(endpoint);
    }
    if subsections.is_empty() {
        return;
    }
    page.section("Endpoints");
    let totals = EndpointTotals::of(&report.cid.endpoints);
    page.list(labelled([
        ("Serves", join(totals.served(report.coverage), ", ")),
        ("Counted apart", join(totals.apart(), ", ")),
        ("Who may call", access_summary(report, usize::MAX)),
        ("Lists of public endpoints", allow_lists(report)),
    ]));
    page.paragraph(
        "An endpoint is public if a stranger with no credentials gets past authentication. Guards \
         decide that, and are listed from the outermost. Middleware is whatever else runs before \
         the handler.",
    );
    for ((protocol, framework), endpoints) in subsections {
        let mut title = format!("{}s of {framework}", endpoint_noun(protocol));
        if matches!(protocol, Protocol::Queue | Protocol::Cli | Protocol::Page) {
            title[..1].make_ascii_uppercase();
        }
        page.subsection(title);
        let prefixes = prefix_settings(report, protocol, framework);
        subsection(page, &endpoints, prefixes);
    }
}

fn subsection(page: &mut Document, endpoints: &[&Endpoint], prefixes: Spans) {
    let select = |is_wanted: &dyn Fn(&Endpoint) -> bool| -> Vec<&Endpoint> {
        let all = endpoints.iter().copied();
        all.filter(|endpoint| is_wanted(endpoint)).collect()
    };
    let is_own = |endpoint: &Endpoint| !endpoint.library && !endpoint.handler_missing;
    let shared = Shared::of(&select(&|endpoint| !endpoint.handler_missing));
    let shared_guards = shared.guards.iter().copied().map(guard_with_kind);
    page.list(labelled([
        ("Guards on every one", join(shared_guards, ", ")),
        (
            "Middleware on every one",
            join(shared.middleware.iter().map(code), ", "),
        ),
        (
            "Every one only if",
            join(shared.conditions.iter().map(code), ", "),
        ),
        ("Prefix", prefixes),
    ]));

    let known = select(&|endpoint| is_own(endpoint) && !endpoint.is_computed());
    page.table(table(&known, &shared));
    let computed = select(&|endpoint| is_own(endpoint) && endpoint.is_computed());
    if !computed.is_empty() {
        page.paragraph(
            "Of these, what stands between ‹ and › is computed and not known. ‹prefix› says that \
             nothing was seen to mount the router.",
        );
        page.table(table(&computed, &shared));
    }
    let library = select(&|endpoint| endpoint.library && !endpoint.handler_missing);
    if !library.is_empty() {
        page.paragraph("A library answers these.");
        page.table(table(&library, &shared));
    }
    let unanswered = select(&|endpoint| endpoint.handler_missing).into_iter();
    let unanswered =
        unanswered.map(|endpoint| spans![code(&endpoint.name), " (", &endpoint.declared, ")"]);
    page.list(labelled([(
        "Declared, but with no handler to answer",
        some_of(unanswered, MAX_UNANSWERED),
    )]));
}

/// The settings whose default was taken as the prefix of some routes of a framework.
fn prefix_settings(report: &Report, protocol: Protocol, framework: &str) -> Spans {
    let mut counts: BTreeMap<&String, usize> = BTreeMap::new();
    for route in report.wiring.routes.own() {
        if let Some(setting) = &route.prefix_setting
            && (route.protocol, route.framework.as_str()) == (protocol, framework)
            && !route.is_computed()
        {
            *counts.entry(setting).or_default() += 1;
        }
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

/// What the endpoints of one line of a briefing have in common.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Likeness<'e> {
    protocol: Protocol,
    access: Option<Access>,
    /// The names of the guards that decide that access.
    guards: Vec<&'e str>,
}

/// One line for each of the `limit` largest groups of `endpoints` that the same guards decide for.
pub(super) fn by_guards(endpoints: &[&Endpoint], limit: usize) -> Vec<Spans> {
    let mut groups: BTreeMap<Likeness, Vec<&Endpoint>> = BTreeMap::new();
    for endpoint in endpoints {
        let guards = endpoint.deciding_guards().into_iter();
        let likeness = Likeness {
            protocol: endpoint.protocol,
            access: endpoint.has_access().then_some(endpoint.access),
            guards: guards.map(|guard| endpoint.guard_label(guard)).collect(),
        };
        groups.entry(likeness).or_default().push(endpoint);
    }
    let mut groups: Vec<(Likeness, Vec<&Endpoint>)> = groups.into_iter().collect();
    groups.sort_by_key(|(_, members)| Reverse(members.len()));

    let mut lines = Vec::new();
    for (likeness, members) in groups.iter().take(limit) {
        let noun = endpoint_noun(likeness.protocol);
        let mut line = match (members.len(), likeness.protocol) {
            (1, Protocol::Http) => Spans::new(),
            (1, _) => spans!["The ", noun, " "],
            (total, _) => spans![count(total, noun), ", such as "],
        };
        if let Some(example) = members.iter().min_by_key(|member| member.name.len()) {
            let place = example.handler.as_ref().unwrap_or(&example.declared);
            line.push(spans![code(&example.name), " ", place]);
        }
        let labels = likeness.guards.iter().map(|&label| match label {
            HANDLER_CHECK => text(label),
            _ => code(label),
        });
        let guards = some_of(labels, MAX_NAMED);
        match likeness.access {
            None => {}
            Some(Access::Unknown) if guards.is_empty() => line.push(": access unknown"),
            Some(Access::Unknown) => line.push(spans![": access unknown, behind ", guards]),
            Some(access) if guards.is_empty() => line.push(spans![": ", access.name()]),
            Some(Access::Public) => line.push(spans![": public, exempted by ", guards]),
            Some(Access::Protected) => line.push(spans![": protected by ", guards]),
        }
        lines.push(line);
    }
    let rest = groups.iter().skip(limit).map(|(_, members)| members.len());
    let rest: usize = rest.sum();
    if rest > 0 {
        let more = count(rest, "more endpoint");
        lines.push(text(format!("{more} with other guards")));
    }
    lines
}

/// Whether the repository's own code answers an endpoint, on a server or in the browser.
pub(super) fn is_answered(endpoint: &Endpoint) -> bool {
    matches!(endpoint.standing(), Standing::Served | Standing::Page) && !endpoint.library
}
