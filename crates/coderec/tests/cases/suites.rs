//! What each folder of cases compares, as rows.

use coderec_explain::mechanisms::{Ledger, Options};
use coderec_facts::Route;
use coderec_facts::snapshot::{Detail, Snapshot, SpecConfig};
use coderec_packs::Protocol;
use coderec_rules::Rule;
use coderec_rules::check::{self, Context, Level};
use coderec_rules::findings::{Severity, examine};

use crate::analysis::analyse;
use crate::fixture::{Fixture, Row};

/// `VERDICT title` for each finding of one rule. The folder `own-rule` stands for the rules of
/// `coderec.toml`.
pub fn findings(rule: &str, fixture: &Fixture) -> Vec<Row> {
    let is_built_in = |name: &str| Rule::named(name).is_some();
    assert!(is_built_in(rule), "{rule} is no rule");
    let mut rows = Vec::new();
    for finding in analyse(fixture, examine) {
        if finding.rule == rule || (rule == "own-rule" && !is_built_in(&finding.rule)) {
            let verdict = format!("{:?}", finding.verdict).to_uppercase();
            rows.push(Row::at(
                &finding.file,
                finding.line,
                format!("{verdict} {}", finding.title),
            ));
        }
    }
    rows
}

/// The rule of each confirmed bug. `:low`, `:candidate` or a verdict follows it if the bug is
/// anything less.
pub fn hunt(fixture: &Fixture) -> Vec<Row> {
    let hunt = analyse(fixture, |facts| {
        assert_eq!(facts.graph.project.gaps(), []);
        // Nothing uses the functions of a case, which would lower every finding.
        let mut coherence = examine(facts);
        coherence.retain(|finding| finding.rule == "unreachable-code");
        let files = facts.graph.project.files().map(|(id, _)| id).collect();
        let request = coderec_rules::hunt::Request {
            files,
            coherence: &coherence,
            ..Default::default()
        };
        coderec_rules::hunt::Hunter::new(facts).hunt(&request, &Default::default(), &())
    });
    let mut rows = Vec::new();
    for bug in hunt.findings.iter().chain(&hunt.candidates) {
        let outcome = match (bug.is_confirmed(), bug.severity) {
            (true, Severity::Low) => ":low".to_owned(),
            (true, _) => String::new(),
            (false, _) if bug.id.is_empty() => ":candidate".to_owned(),
            (false, _) => format!(":{:?}", bug.verdict).to_lowercase(),
        };
        let anchor = bug.anchor().unwrap();
        rows.push(Row::at(
            &anchor.file,
            anchor.line,
            format!("{}{outcome}", bug.rule),
        ));
    }
    rows
}

/// The name of each gate that fails, with `:warn` if it only warns.
pub fn check(fixture: &Fixture) -> Vec<Row> {
    analyse(fixture, |facts| {
        let context = Context::of(facts.graph, facts.log);
        let mut rows = Vec::new();
        for gate in check::gates() {
            for finding in check::run(&context, gate).findings {
                let level = if finding.level == Level::Warn {
                    ":warn"
                } else {
                    ""
                };
                rows.push(Row::at(
                    &finding.file,
                    finding.line,
                    format!("{}{level}", gate.name),
                ));
            }
        }
        rows
    })
}

/// `kind evidence name` for each row of the ledger, at its first anchor.
pub fn mechanisms(fixture: &Fixture) -> Vec<Row> {
    let ledger = analyse(fixture, |layers| {
        Ledger::of(
            coderec_explain::mechanisms::Sources {
                layers,
                findings: &[],
                tracer: None,
            },
            &Options::default(),
        )
    });
    let row = |mechanism: &coderec_explain::mechanisms::Mechanism| {
        let anchor = &mechanism.anchors[0];
        Row::at(
            &anchor.file,
            anchor.line,
            format!(
                "{} {:?} {}",
                mechanism.kind, mechanism.evidence, mechanism.name
            ),
        )
    };
    ledger.mechanisms.iter().map(row).collect()
}

/// `usage symbol in user` for each site of a symbol, and `unresolved name` for each access that may
/// be one of a field.
pub fn sites(fixture: &Fixture) -> Vec<Row> {
    let snapshot = analyse(fixture, |facts| {
        Snapshot::of(facts, &SpecConfig::default(), Detail::Uses)
    });
    let mut rows = Vec::new();
    for site in &snapshot.sites {
        let Some(symbol) = snapshot.symbol(site.to) else {
            continue;
        };
        let usage = format!("{:?}", site.usage).to_lowercase();
        let user = snapshot
            .symbol(site.from)
            .map(|user| format!(" in {}", user.name))
            .unwrap_or_default();
        rows.push(Row::at(
            snapshot.path(site.from.file),
            site.line,
            format!("{usage} {}{user}", symbol.name),
        ));
    }
    for access in &snapshot.unresolved_accesses {
        let file = snapshot.path(access.location.file);
        let text = format!("unresolved {}", access.name);
        rows.push(Row::at(file, access.location.line, text));
    }
    rows
}

/// Method, path and handler of each route, then `[guards]`, `if conditions` and `by setting`.
pub fn routes(fixture: &Fixture) -> Vec<Row> {
    analyse(fixture, |facts| {
        let routes = &facts.wiring.routes;
        let mut rows = Vec::new();
        for (prefix, list) in [
            ("", &routes.known),
            ("unknown ", &routes.unknown),
            ("library ", &routes.library),
            ("", &routes.other),
        ] {
            rows.extend(
                list.iter()
                    .map(|route| Row::new(format!("{prefix}{}", describe(route)))),
            );
        }
        rows
    })
}

/// Each endpoint as `name access [guard: kind] requires`, then each default and each allow-list.
pub fn access(fixture: &Fixture) -> Vec<Row> {
    let word = |value: &dyn std::fmt::Debug| format!("{value:?}").to_lowercase();
    analyse(fixture, |facts| {
        let found = facts.endpoints();
        let mut rows = Vec::new();
        for endpoint in &found.endpoints {
            let mut text = format!("{} {}", endpoint.name, word(&endpoint.access));
            for guard in &endpoint.guards {
                text += &format!(" [{}: {}]", guard.name, word(&guard.kind));
            }
            if !endpoint.requires.is_empty() {
                text += &format!(" requires {}", endpoint.requires.join(", "));
            }
            rows.push(Row::new(text));
        }
        for default in &found.defaults {
            if let Some(guard) = &default.decided_by {
                rows.push(Row::new(format!(
                    "default {} by {}",
                    word(&default.access),
                    guard.name
                )));
            }
        }
        for list in &found.allow_lists {
            rows.push(Row::new(format!("list {}", list.name)));
            for (entry, _) in &list.stale {
                rows.push(Row::new(format!("stale {entry}")));
            }
        }
        rows
    })
}

fn describe(route: &Route) -> String {
    let mut parts = match route.protocol {
        Protocol::Http => vec![route.name()],
        other => vec![other.name().to_owned(), route.name()],
    };
    if !route.handler_name.is_empty() {
        parts.push(route.handler_name.clone());
    }
    if route.handler_missing {
        parts.push("(missing)".into());
    }
    if !route.guards.is_empty() {
        let names: Vec<&str> = route
            .guards
            .iter()
            .map(|guard| guard.name.as_str())
            .collect();
        parts.push(format!("[{}]", names.join(", ")));
    }
    if !route.conditions.is_empty() {
        parts.push(format!("if {}", route.conditions.join(" and ")));
    }
    if let Some(setting) = &route.prefix_setting {
        parts.push(format!("by {setting}"));
    }
    parts.join(" ")
}
