//! Variables in files that are not evaluated: those that config files read, and those that examples
//! and containers declare.

use std::collections::BTreeSet;

use coderec_formats::{Format, dotenv};
use coderec_semantic::{File, FileId, FileRole, GapKind, Graph};
use coderec_source::{Anchor, redact};
use coderec_syntax::Span;
use rayon::prelude::*;

use super::{Read, is_capitals};
use crate::wiring::processes::compose;

fn is_product(file: &File) -> bool {
    file.role == FileRole::Product
}

/// What the patterns of the packs find.
pub(super) fn reads(graph: &Graph) -> Vec<Read> {
    let rules = graph.frameworks.iter().flat_map(|it| {
        it.pack
            .env
            .iter()
            .filter_map(move |rule| Some((it, rule, rule.pattern.as_ref()?)))
    });
    let rules: Vec<_> = rules.collect();
    let of_file = |(id, file): (FileId, &File)| {
        let fitting: Vec<_> = rules
            .iter()
            .filter(|(framework, rule, _)| framework.has_file(&rule.files, &file.path))
            .collect();
        let text = (!fitting.is_empty())
            .then(|| graph.project.text(id))
            .flatten();
        let mut reads = Vec::new();
        for (text, (_, rule, pattern)) in text
            .iter()
            .flat_map(|text| fitting.iter().map(move |it| (text, it)))
        {
            for groups in pattern.0.captures_iter(text.raw()) {
                let span = |it: regex::Match| Span::new(it.start() as u32, it.end() as u32);
                let Some(name) = groups.name("name").map(span) else {
                    continue;
                };
                let line = text
                    .line(text.anchor(name).line)
                    .map(|it| it.text)
                    .unwrap_or_default();
                let default = groups
                    .name("default")
                    .map(|it| text.excerpt(span(it)).trim_matches('"').to_owned());
                let is_required = rule.required && default.is_none();
                let read = Read {
                    // A file of credentials has its lookups masked with its values, but a
                    // variable's name is no secret.
                    name: redact::clean(name.of(text.raw())).into_owned(),
                    sites: vec![text.anchor(name)],
                    default,
                    is_required,
                    ..Read::default()
                };
                reads.extend(
                    (!line.starts_with(['#', '*']) && !line.starts_with("//")).then_some(read),
                );
            }
        }
        reads
    };
    graph
        .project
        .par_files()
        .filter(|(_, file)| is_product(file))
        .flat_map_iter(of_file)
        .collect()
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
