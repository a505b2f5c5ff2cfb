//! Variables in files that are not evaluated: those that config files read, and those that examples and containers declare.

use std::sync::LazyLock;

use coderec_graph::{File, FileId, FileRole, Graph};
use coderec_source::{Anchor, path, redact};
use coderec_syntax::Span;
use rayon::prelude::*;
use regex::Regex;

use super::{Read, is_capitals};
use crate::processes::{compose, is_compose, is_dockerfile};

/// A line of an example may be commented out.
static ASSIGNED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^(?:# ?)?(?:export )?([A-Z][A-Za-z0-9_]*)=").expect("a valid pattern"));
static DOCKER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?m)^ENV\s(?:.*\\\n)*.*").expect("a valid pattern"));
static DOCKER_NAME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\A(?:ENV\s+)([A-Za-z_]\w*)|\s([A-Za-z_]\w*)=").expect("a valid pattern"));

fn is_product(file: &File) -> bool {
    file.role == FileRole::Product
}

/// What the patterns of the packs find.
pub(super) fn reads(graph: &Graph) -> Vec<Read> {
    let rules = graph
        .frameworks
        .iter()
        .flat_map(|it| it.pack.env.iter().filter_map(move |rule| Some((it, rule, rule.pattern.as_ref()?))));
    let rules: Vec<_> = rules.collect();
    let of_file = |(id, file): (FileId, &File)| {
        let fitting: Vec<_> =
            rules.iter().filter(|(framework, rule, _)| framework.has_file(&rule.files, &file.path)).collect();
        let text = (!fitting.is_empty()).then(|| graph.project.text(id)).flatten();
        let mut reads = Vec::new();
        for (text, (_, rule, pattern)) in text.iter().flat_map(|text| fitting.iter().map(move |it| (text, it))) {
            for groups in pattern.0.captures_iter(text.raw()) {
                let span = |it: regex::Match| Span::new(it.start() as u32, it.end() as u32);
                let Some(name) = groups.name("name").map(span) else { continue };
                let line = text.line(text.anchor(name).line).map(|it| it.text).unwrap_or_default();
                let default = groups.name("default").map(|it| text.excerpt(span(it)).trim_matches('"').to_owned());
                let is_required = rule.required && default.is_none();
                let read = Read {
                    // A file of credentials has its lookups masked with its values, but a variable's name is no secret.
                    name: redact::clean(name.of(text.raw())).into_owned(),
                    sites: vec![text.anchor(name)],
                    default,
                    is_required,
                    ..Read::default()
                };
                reads.extend((!line.starts_with(['#', '*']) && !line.starts_with("//")).then_some(read));
            }
        }
        reads
    };
    graph.project.par_files().filter(|(_, file)| is_product(file)).flat_map_iter(of_file).collect()
}

fn is_dotenv(file: &str) -> bool {
    let name = path::name(file);
    name == ".env"
        || name.starts_with(".env.")
        || name.starts_with("env.") && !name.ends_with('s') && name.contains("ample")
        || name.ends_with(".env")
        || name.contains(".env.")
}

/// Each name that a file sets, with the place, and whether that file is an example for whoever configures the product.
pub(super) fn declared(graph: &Graph) -> Vec<(String, Anchor, bool)> {
    let (project, mut all) = (&graph.project, Vec::new());
    for (id, file) in project.files().filter(|(_, file)| is_product(file) && file.language.is_none()) {
        let is_example = is_dotenv(&file.path);
        if is_compose(&file.path) {
            let data = compose(project, id).unwrap_or_default();
            for environment in data["services"].entries().map(|(_, service)| &service["environment"]) {
                let listed = environment.items().iter().filter_map(|it| Some((it.text()?.split('=').next()?, it)));
                all.extend(
                    environment
                        .entries()
                        .chain(listed)
                        .map(|(name, it)| (name.to_owned(), Anchor::line(&file.path, it.line), false)),
                );
            }
        } else if let Some(text) = (is_example || is_dockerfile(&file.path)).then(|| project.text(id)).flatten() {
            let (blocks, names): (Vec<_>, _) = match is_example {
                true => (vec![(0, text.raw())], &*ASSIGNED),
                false => (DOCKER.find_iter(text.raw()).map(|it| (it.start(), it.as_str())).collect(), &*DOCKER_NAME),
            };
            for (start, name) in blocks.iter().flat_map(|(start, block)| {
                names.captures_iter(block).filter_map(move |it| Some((start, it.iter().skip(1).flatten().next()?)))
            }) {
                let span = Span::new((start + name.start()) as u32, (start + name.end()) as u32);
                all.push((text.excerpt(span), text.anchor(span), is_example && is_capitals(name.as_str())));
            }
        }
    }
    all
}
