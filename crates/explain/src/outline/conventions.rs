//! The habits of a repository, each with how often it holds.

use std::collections::BTreeMap;

use coderec_semantic::{File, FileId, FileRole, Graph};
use coderec_source::path;
use coderec_syntax::{DeclKind, Family, Flags};

/// Fewer cases than this show no habit.
const LEAST: usize = 10;

#[derive(Debug)]
pub struct Convention {
    /// What is counted, such as `Python file names of several words`.
    pub subject: String,
    /// Each way with how often it is taken and a file that takes it, the most usual first.
    pub ways: Vec<(&'static str, usize, FileId)>,
}

fn style(name: &str) -> Option<&'static str> {
    let (name, inner_capital) = (
        name.trim_matches('_'),
        name.chars().skip(1).any(char::is_uppercase),
    );
    Some(
        match (
            name.contains('-'),
            name.contains('_'),
            name.starts_with(char::is_uppercase),
        ) {
            (true, false, false) => "kebab-case",
            (false, true, false) => "snake_case",
            (false, false, true) if inner_capital => "PascalCase",
            (false, false, false) if inner_capital => "camelCase",
            _ => return None,
        },
    )
}

fn cases(graph: &Graph, id: FileId, file: &File, language: &str) -> Vec<(String, &'static str)> {
    let choose = |holds: bool, ways: [&'static str; 2]| ways[usize::from(!holds)];
    if file.role == FileRole::Test {
        let is_beside = graph
            .project
            .files_under(path::parent(&file.path))
            .take(200)
            .any(|(_, it)| it.is_product() && path::parent(&it.path) == path::parent(&file.path));
        return vec![(
            "Test files".to_owned(),
            choose(is_beside, ["beside the code", "in folders of their own"]),
        )];
    }
    let Some(summary) = file.summary().filter(|_| file.is_product()) else {
        return Vec::new();
    };
    let name = path::name(&file.path).split('.').next().unwrap_or_default();
    let mut all: Vec<(String, &str)> = style(name)
        .map(|it| (format!("{language} file names of several words"), it))
        .into_iter()
        .collect();
    for (_, decl) in summary.declared().filter(|(_, it)| {
        it.kind == DeclKind::Function
            && it.flags.contains(Flags::PUBLIC)
            && !it.flags.contains(Flags::TEST)
    }) {
        all.push((
            format!("Public {language} functions"),
            choose(
                decl.doc.is_some(),
                ["with a doc comment", "with no doc comment"],
            ),
        ));
    }
    if matches!(file.family(), Some(Family::Script | Family::Python)) {
        let own = summary.imports.iter().filter(|import| {
            graph
                .imports
                .from(id)
                .iter()
                .any(|edge| edge.line == import.line)
        });
        all.extend(own.map(|it| {
            (
                format!("{language} imports of own files"),
                choose(
                    it.source.starts_with('.'),
                    ["relative", "from a root or an alias"],
                ),
            )
        }));
    }
    if file.family() == Some(Family::Script) && !summary.exports.is_empty() {
        let has_default = summary.exports.iter().any(|it| it.name == "default");
        all.push((
            format!("{language} files that export"),
            choose(
                has_default,
                ["with a default export", "with named exports only"],
            ),
        ));
    }
    all
}

pub(crate) fn find(graph: &Graph) -> Vec<Convention> {
    let mut counts: BTreeMap<String, BTreeMap<&str, (usize, FileId)>> = BTreeMap::new();
    for (id, file, language) in graph
        .project
        .files()
        .filter(|(_, it)| it.is_source())
        .filter_map(|(id, it)| Some((id, it, it.language?.name)))
    {
        for (subject, way) in cases(graph, id, file, language) {
            counts
                .entry(subject)
                .or_default()
                .entry(way)
                .or_insert((0, id))
                .0 += 1;
        }
    }
    let convention = |(subject, ways): (String, BTreeMap<&'static str, (usize, FileId)>)| {
        let mut ways: Vec<_> = ways
            .into_iter()
            .map(|(way, (count, example))| (way, count, example))
            .collect();
        ways.sort_by_key(|(_, count, _)| std::cmp::Reverse(*count));
        (ways.iter().map(|it| it.1).sum::<usize>() >= LEAST).then_some(Convention { subject, ways })
    };
    counts.into_iter().filter_map(convention).collect()
}
