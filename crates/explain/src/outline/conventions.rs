//! The habits of a repository, each with how often it holds.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use coderec_semantic::{File, FileId, FileRole, Graph};
use coderec_source::path;
use coderec_syntax::{DeclKind, Flags};

/// Fewer cases than this show no habit.
const MIN_CASES: usize = 10;
/// Only this many files around a test are looked at, so that a large folder is not quadratic.
const MAX_NEIGHBOURS: usize = 200;

#[derive(Debug)]
pub struct Convention {
    /// What is counted, such as `Python file names of several words`.
    pub subject: String,
    /// Each way with how often it is taken and a file that takes it, the most usual first.
    pub ways: Vec<(&'static str, usize, FileId)>,
}

/// For each subject and each way, its count and its first file.
#[derive(Default)]
struct Tally(BTreeMap<String, BTreeMap<&'static str, (usize, FileId)>>);

impl Tally {
    fn count(&mut self, subject: String, way: &'static str, file: FileId) {
        let (count, _) = self
            .0
            .entry(subject)
            .or_default()
            .entry(way)
            .or_insert((0, file));
        *count += 1;
    }
}

pub(crate) fn find(graph: &Graph) -> Vec<Convention> {
    let mut tally = Tally::default();
    for (id, file) in graph.project.files() {
        if file.is_product() {
            count_habits(graph, id, &mut tally);
        } else if file.is_source() && file.role == FileRole::Test {
            tally.count("Test files".to_owned(), place_of_test(graph, file), id);
        }
    }
    let mut conventions = Vec::new();
    for (subject, counts) in tally.0 {
        let mut ways: Vec<_> = counts
            .into_iter()
            .map(|(way, (count, example))| (way, count, example))
            .collect();
        ways.sort_by_key(|(_, count, _)| Reverse(*count));
        if ways.iter().map(|(_, count, _)| count).sum::<usize>() >= MIN_CASES {
            conventions.push(Convention { subject, ways });
        }
    }
    conventions
}

fn place_of_test(graph: &Graph, test: &File) -> &'static str {
    let folder = path::parent(&test.path);
    let mut neighbours = graph.project.files_under(folder).take(MAX_NEIGHBOURS);
    if neighbours.any(|(_, file)| file.is_product() && path::parent(&file.path) == folder) {
        "beside the code"
    } else {
        "in folders of their own"
    }
}

fn count_habits(graph: &Graph, id: FileId, tally: &mut Tally) {
    let file = &graph.project[id];
    let (Some(summary), Some(family), Some(language)) =
        (file.summary(), file.family(), file.language)
    else {
        return;
    };
    let language = language.name;
    let stem = path::name(&file.path).split('.').next().unwrap_or_default();
    if let Some(case) = letter_case(stem) {
        tally.count(format!("{language} file names of several words"), case, id);
    }
    for (_, decl) in summary.declared() {
        if decl.kind == DeclKind::Function
            && decl.flags.contains(Flags::PUBLIC)
            && !decl.flags.contains(Flags::TEST)
        {
            let way = if decl.doc.is_some() {
                "with a doc comment"
            } else {
                "with no doc comment"
            };
            tally.count(format!("Public {language} functions"), way, id);
        }
    }
    if family.spec().imports_run_modules() {
        let edges = graph.imports.from(id);
        for import in &summary.imports {
            if edges.iter().any(|edge| edge.line == import.line) {
                let way = if import.source.starts_with('.') {
                    "relative"
                } else {
                    "from a root or an alias"
                };
                tally.count(format!("{language} imports of own files"), way, id);
            }
        }
    }
    if family.spec().lists_exports() && !summary.exports.is_empty() {
        let way = if summary
            .exports
            .iter()
            .any(|export| export.name == "default")
        {
            "with a default export"
        } else {
            "with named exports only"
        };
        tally.count(format!("{language} files that export"), way, id);
    }
}

/// How a name joins its words. A single word, or a mix of styles, has none.
fn letter_case(name: &str) -> Option<&'static str> {
    let has_inner_capital = name.chars().skip(1).any(char::is_uppercase);
    let name = name.trim_matches('_');
    let has_dash = name.contains('-');
    let has_underscore = name.contains('_');
    match (
        has_dash,
        has_underscore,
        name.starts_with(char::is_uppercase),
    ) {
        (true, false, false) => Some("kebab-case"),
        (false, true, false) => Some("snake_case"),
        (false, false, true) if has_inner_capital => Some("PascalCase"),
        (false, false, false) if has_inner_capital => Some("camelCase"),
        _ => None,
    }
}
