//! The operations of the OpenAPI files that describe this system, and not one that it calls.

use coderec_formats::data::{self, Data};
use coderec_packs::Protocol;
use coderec_semantic::{FileId, GapKind};
use coderec_source::{Anchor, path};
use coderec_syntax::DeclKind;
use rustc_hash::FxHashSet;

use super::found::Found;
use super::paths::{fixed_segments, method};
use crate::coverage::system::System;
use crate::coverage::{Witness, WitnessKind};
use crate::has_word;

/// Words in the path of a file that may be such a description. No other file is opened.
const DESCRIPTION_WORDS: [&str; 5] = ["openapi", "open_api", "swagger", "oas", "api"];
/// Words in the path of a file whose functions answer requests.
const SERVING_WORDS: [&str; 6] = [
    "controller*",
    "handler*",
    "server",
    "resource",
    "delegate",
    "views",
];
/// A description is of this system if the code has this share of its operations. Those of other
/// systems have a few by chance, such as `GET /users`.
pub(super) const MIN_OWN_PERCENT: usize = 30;

struct Operation {
    method: &'static str,
    segments: Vec<String>,
    /// The last part of its `operationId`, in the form of [`plain`].
    id: String,
    line: u32,
}

pub(super) fn operations(system: &System, found: &Found) -> Vec<Witness> {
    let mut witnesses = Vec::new();
    if !system.is_application {
        return witnesses;
    }
    let mut functions = None;
    let mut seen = FxHashSet::default();
    for (id, file) in system.other_files() {
        if !["json", "yaml", "yml"].contains(&path::extension(&file.path))
            || !has_word(&file.path, &DESCRIPTION_WORDS)
        {
            continue;
        }
        let operations = read(system, id);
        if operations.is_empty() {
            continue;
        }
        let functions = functions.get_or_insert_with(|| serving_functions(system));
        let is_routed = |operation: &Operation| {
            operation.segments.is_empty()
                || found
                    .fitting(Some(operation.method), &operation.segments)
                    .next()
                    .is_some()
        };
        let is_own = |operation: &&Operation| {
            !operation.segments.is_empty() && is_routed(operation)
                || functions.contains(&operation.id)
        };
        if operations.iter().filter(is_own).count() * 100 < operations.len() * MIN_OWN_PERCENT {
            continue;
        }
        for operation in &operations {
            // One description is often kept in two formats.
            if seen.insert((
                operation.method,
                operation.segments.clone(),
                operation.id.clone(),
            )) {
                let anchor = Anchor::line(&file.path, operation.line);
                let witness = Witness::new(WitnessKind::Operation, anchor, is_routed(operation));
                witnesses.push(witness.of_protocol(Protocol::Http));
            }
        }
    }
    witnesses
}

fn read(system: &System, file: FileId) -> Vec<Operation> {
    let text = system.facts.read(file).unwrap_or_default();
    let has_key =
        |key: &str| text.contains(&format!("{key}:")) || text.contains(&format!("\"{key}\""));
    if !has_key("paths") || !has_key("openapi") && !has_key("swagger") {
        return Vec::new();
    }
    let parse = match path::extension(system.facts.path(file)) {
        "json" => data::json,
        _ => data::yaml,
    };
    let project = system.facts.project();
    let description: Data = project
        .read_input(file, GapKind::Config, parse)
        .unwrap_or_default();
    let mut operations = Vec::new();
    for (path, item) in description["paths"].entries() {
        for (key, operation) in item.entries() {
            let id = operation["operationId"].text().unwrap_or_default();
            operations.extend(method(key).map(|method| Operation {
                method,
                segments: fixed_segments(path),
                id: plain(id.rsplit('.').next().unwrap_or(id)),
                line: operation.line,
            }));
        }
    }
    operations
}

/// The names of the functions of controllers and the like. A generator makes their routes.
fn serving_functions(system: &System) -> FxHashSet<String> {
    let project = system.facts.project();
    let mut names = FxHashSet::default();
    for file in system.files.iter().map(|id| &project[*id]) {
        if let Some(summary) = file.summary()
            && has_word(&file.path, &SERVING_WORDS)
            && !has_word(&file.path, &["client*", "sdk"])
        {
            let functions = summary
                .decls
                .iter()
                .filter(|decl| decl.kind == DeclKind::Function);
            names.extend(functions.map(|function| plain(&function.name)));
        }
    }
    names.remove("");
    names
}

/// A name without the letter case and the separators in which languages differ.
pub(super) fn plain(name: &str) -> String {
    name.to_lowercase().replace(['_', '-'], "")
}
