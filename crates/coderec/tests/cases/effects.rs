//! The suites `effects` and `anchors`: what each line does, and the wrappers that this came through.

use coderec_explain::mechanisms::{Ledger, Options, Sources};
use coderec_facts::{Effect, EffectGrade, Facts, Subject};

use crate::analysis::analyse;
use crate::fixture::{Fixture, Row};

/// `kind subject by wrappers` for each mark, with `?` after one that is inferred; the same with
/// `mechanism` before it for each call of a mechanism's wrapper; and `env NAME=default` for each read
/// of a variable.
pub fn rows(fixture: &Fixture) -> Vec<Row> {
    analyse(fixture, |facts| {
        let wiring = facts.wiring;
        let mut rows = Vec::new();
        for mark in &wiring.marks {
            rows.push(row(facts, &format!("{:?}", mark.kind).to_lowercase(), mark));
        }
        for effect in &wiring.mechanisms {
            let probe = effect.kind.get(facts.graph);
            let (file, primitive) = effect.primitive();
            let body = facts.graph.project.body(file).unwrap();
            if probe.effect.is_none()
                && !effect.through.is_empty()
                && probe.admits_call(body.node(primitive).text())
            {
                rows.push(row(facts, &format!("mechanism {}", probe.kind), effect));
            }
        }
        for variable in &wiring.env.variables {
            let mut text = format!("env {}", variable.name);
            if let Some(default) = &variable.default {
                text += &format!("={default}");
            }
            rows.extend(
                variable
                    .reads
                    .iter()
                    .map(|read| Row::at(&read.file, read.line, text.clone())),
            );
        }
        for unknown in &wiring.env.unknown {
            rows.push(Row::at(
                &unknown.read.file,
                unknown.read.line,
                format!("env {}", unknown.name),
            ));
        }
        rows
    })
}

/// The name of each row of the ledger, at each of its anchors.
pub fn anchors(fixture: &Fixture) -> Vec<Row> {
    let ledger = analyse(fixture, |layers| {
        let sources = Sources {
            layers,
            findings: &[],
            tracer: None,
        };
        Ledger::of(sources, &Options::default())
    });
    let mut rows = Vec::new();
    for mechanism in &ledger.mechanisms {
        for anchor in &mechanism.anchors {
            rows.push(Row::at(&anchor.file, anchor.line, mechanism.name.clone()));
        }
    }
    rows
}

fn row<K>(facts: Facts, kind: &str, effect: &Effect<K>) -> Row {
    let project = &facts.graph.project;
    let mut text = kind.to_owned();
    match &effect.subject {
        Some(Subject::Declared(symbol)) => text += &format!(" {}", symbol.qualified(project)),
        Some(Subject::Text(value)) => text += &format!(" \"{value}\""),
        Some(Subject::Table(name)) => text += &format!(" table {name}"),
        Some(Subject::Named(name)) => text += &format!(" ({name})"),
        None => {}
    }
    let wrappers = effect.through.iter().filter_map(|hop| hop.wrapper);
    let wrappers: Vec<String> = wrappers.map(|wrapper| wrapper.qualified(project)).collect();
    if !wrappers.is_empty() {
        text += &format!(" by {}", wrappers.join(" > "));
    }
    if effect.grade == EffectGrade::Inferred {
        text += "?";
    }
    Row::at(&project[effect.file].path, effect.line, text)
}
