//! Variables in files that are not evaluated: those that config files read, and those that examples
//! and containers declare.

use std::collections::BTreeSet;

use coderec_formats::{Format, dotenv};
use coderec_packs::Env;
use coderec_semantic::{File, FileId, FileRole, GapKind, Graph, Text};
use coderec_source::{Anchor, redact};
use coderec_syntax::Span;
use rayon::prelude::*;
use regex::{Match, Regex};

use super::{Usage, is_capitals};
use crate::wiring::processes::compose;

fn is_product(file: &File) -> bool {
    file.role == FileRole::Product
}

/// What the patterns of the packs find.
pub(super) fn usages(graph: &Graph) -> Vec<Usage> {
    let mut rules = Vec::new();
    for framework in &graph.frameworks {
        for rule in &framework.pack.env {
            rules.extend(
                rule.pattern
                    .as_ref()
                    .map(|pattern| (framework, rule, pattern)),
            );
        }
    }
    let of_file = |(id, file): (FileId, &File)| {
        let mut usages = Vec::new();
        for (framework, rule, pattern) in &rules {
            if framework.has_file(&rule.files, &file.path)
                && let Some(text) = graph.project.text(id)
            {
                usages.extend(matches(rule, &pattern.0, &text));
            }
        }
        usages
    };
    let files = graph
        .project
        .par_files()
        .filter(|(_, file)| is_product(file));
    files.flat_map_iter(of_file).collect()
}

/// The reads that `pattern` finds in `text`, outside comments.
fn matches(rule: &Env, pattern: &Regex, text: &Text) -> Vec<Usage> {
    let span = |group: Match| Span::new(group.start() as u32, group.end() as u32);
    let mut usages = Vec::new();
    for groups in pattern.captures_iter(text.raw()) {
        let Some(name) = groups.name("name") else {
            continue;
        };
        let anchor = text.anchor(span(name));
        let line = text
            .line(anchor.line)
            .map(|line| line.text)
            .unwrap_or_default();
        if line.starts_with(['#', '*']) || line.starts_with("//") {
            continue;
        }
        let default = groups
            .name("default")
            .map(|default| text.excerpt(span(default)));
        usages.push(Usage {
            // A file of credentials has its lookups masked with its values, but a variable's name is
            // no secret.
            name: redact::clean(name.as_str()).into_owned(),
            sites: vec![anchor],
            is_required: rule.required && default.is_none(),
            default: default.map(|default| default.trim_matches('"').to_owned()),
            is_inferred: false,
        });
    }
    usages
}

/// Each name that a file sets, with the place, and whether that file is an example for whoever
/// configures the product.
pub(super) fn declared(graph: &Graph) -> Vec<(String, Anchor, bool)> {
    let project = &graph.project;
    let mut all = Vec::new();
    for (id, file) in project
        .files()
        .filter(|(_, file)| is_product(file) && file.language.is_none())
    {
        let mut declare = |name: &str, line, is_example| {
            all.push((
                redact::clean(name).into_owned(),
                Anchor::line(&file.path, line),
                is_example,
            ));
        };
        match Format::of(&file.path) {
            Some(Format::Compose) => {
                let data = compose(project, id).unwrap_or_default();
                for environment in data["services"]
                    .entries()
                    .map(|(_, service)| &service["environment"])
                {
                    let listed = environment
                        .items()
                        .iter()
                        .filter_map(|item| Some((item.text()?.split('=').next()?, item)));
                    for (name, setting) in environment.entries().chain(listed) {
                        declare(name, setting.line, false);
                    }
                }
            }
            Some(Format::Dockerfile) => {
                let stages = project.dockerfile(id).unwrap_or_default().stages;
                for variable in stages.iter().flat_map(|stage| &stage.environment) {
                    declare(&variable.name, variable.line, false);
                }
            }
            Some(Format::Dotenv) => {
                let Some(text) =
                    project.read_input(id, GapKind::Config, |text| Ok(text.to_owned()))
                else {
                    continue;
                };
                let secrets = project.secrets(id, &text);
                for entry in dotenv::parse(&text) {
                    declare(
                        &redact::excerpt(&text, &secrets, entry.name_bytes),
                        entry.line,
                        is_capitals(entry.name),
                    );
                }
            }
            _ => {}
        }
    }
    // Services that share an anchor share its lines.
    let mut seen = BTreeSet::new();
    all.retain(|(name, anchor, _)| seen.insert((name.clone(), anchor.clone())));
    all
}
