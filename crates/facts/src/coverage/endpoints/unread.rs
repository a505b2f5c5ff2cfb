//! Routes in formats and languages that have no reader, by the patterns of the catalogue.

use coderec_packs::{Protocol, RouteFile};
use coderec_semantic::File;
use coderec_source::Anchor;
use coderec_source::text::Lines;

use super::found::Found;
use super::paths::fixed_segments;
use crate::coverage::system::System;
use crate::coverage::{Witness, WitnessKind};

/// How the line of an import starts in those languages.
const IMPORT_STARTS: [&str; 9] = [
    "import",
    "use ",
    "using ",
    "open ",
    "require",
    "local ",
    "(:require",
    "[",
    "const ",
];

pub(super) fn routes(system: &System, found: &Found) -> Vec<Witness> {
    let mut witnesses: Vec<Witness> = Vec::new();
    for (id, file) in system.other_files() {
        for rule in &system.catalog.route_file {
            if !rule.files.iter().any(|end| file.path.ends_with(end)) {
                continue;
            }
            let text = system.read(id).unwrap_or_default();
            let import = import(rule, &text);
            let is_meant =
                rule.beside.is_empty() || rule.beside.iter().any(|word| text.contains(word));
            if !is_meant || import.is_none() && !rule.imports.is_empty() {
                continue;
            }
            let framework = import
                .map(|(name, _)| name.to_owned())
                .or(rule.framework.clone());
            let mut in_file = matches(found, rule, file, &text);
            // No pattern knows every way to write a route, so the import is a witness too.
            let is_first = || {
                !witnesses.iter().any(|known| {
                    known.kind == WitnessKind::Framework && known.framework == framework
                })
            };
            if let Some((_, line)) = import
                && system.is_application
                && is_first()
            {
                let anchor = Anchor::line(&file.path, line);
                in_file.push(Witness {
                    is_last_resort: true,
                    ..Witness::new(WitnessKind::Framework, anchor, false)
                });
            }
            witnesses.extend(in_file.into_iter().map(|witness| Witness {
                framework: framework.clone(),
                ..witness.of_protocol(Protocol::Http)
            }));
        }
    }
    witnesses
}

/// The first of the rule's frameworks that `text` imports, and the line of that.
fn import<'r>(rule: &'r RouteFile, text: &str) -> Option<(&'r str, u32)> {
    let is_import = |line: &str| {
        IMPORT_STARTS
            .iter()
            .any(|start| line.trim_start().starts_with(start))
    };
    let name = rule.imports.iter().find(|name| text.contains(*name))?;
    let (number, _) = (1..)
        .zip(text.lines())
        .find(|(_, line)| line.contains(name) && is_import(line))?;
    Some((name, number))
}

fn matches(found: &Found, rule: &RouteFile, file: &File, text: &str) -> Vec<Witness> {
    let lines = Lines::new(text);
    let is_read = found.has_in_file(&file.path, |_| true);
    let has_server = found.has_in_package(found.system.home(&file.path), Protocol::takes_requests);
    let mut witnesses = Vec::new();
    for route in rule.pattern.0.captures_iter(text) {
        let path = route.name("path").map_or("", |path| path.as_str());
        let segments = fixed_segments(path);
        // An entry of a config may hand all requests to a framework, whose routes were found.
        let may_mount = segments.is_empty() || path.ends_with('*');
        let is_explained = is_read
            || !file.is_source()
                && (may_mount && has_server || found.fitting(None, &segments).next().is_some());
        let start = route.get(0).map_or(0, |whole| whole.start());
        let anchor = Anchor::line(&file.path, lines.line_of(start));
        witnesses.push(Witness::new(WitnessKind::UnreadRoute, anchor, is_explained));
    }
    witnesses
}
