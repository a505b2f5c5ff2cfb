//! The sections of the system map on outside packages, and on imports that lead nowhere.

use coderec_semantic::{Dependency, Group, Unresolved};
use coderec_source::prose::{count, thousands};

use super::Report;
use crate::document::{Document, Spans, Table, code, message, some_of};
use crate::names::word;
use crate::{row, spans};

const MAX_UNRESOLVED_ROWS: usize = 200;

pub(super) fn packages(report: &Report, page: &mut Document) {
    let dependencies = &report.cid.dependencies;
    if !dependencies.is_empty() {
        page.section("Dependencies");
    }
    for workspace in dependencies.chunk_by(|a, b| a.workspace == b.workspace) {
        let mut table = Table::new(["Package", "Version", "Asked for", "State", "Use", "Source"]);
        let mut indirect = 0;
        for dependency in workspace {
            if dependency.group == Group::Indirect {
                indirect += 1;
            } else {
                table.push(package_row(dependency));
            }
        }
        page.subsection(code(&workspace[0].workspace));
        page.table(table);
        if indirect > 0 {
            page.paragraph(message(&format!(
                "`cid.json` has {indirect} more that only other dependencies need."
            )));
        }
    }
}

fn package_row(dependency: &Dependency) -> Vec<Spans> {
    let alias = dependency
        .alias
        .as_ref()
        .map(|alias| spans![", as ", code(alias)]);
    row![
        code(&dependency.name),
        dependency.version.as_ref().map(code),
        spans![code(&dependency.specifier), alias],
        word(dependency.state),
        word(dependency.group),
        dependency.evidence.as_ref().unwrap_or(&dependency.declared),
    ]
}

pub(super) fn unresolved_imports(report: &Report, page: &mut Document) {
    let imports = &report.graph.imports;
    if imports.unresolved.is_empty() {
        return;
    }
    page.section("Unresolved imports");
    let (lost, total) = imports.unresolved_share();
    page.paragraph(message(&format!(
        "{} of the product's {} of its own files lead nowhere. That counts the kinds `missing` and \
         `alias`, outside tests and migrations. A `generated` file is one that git ignores, an \
         `excluded` one is left out of the source, and an `optional` import is guarded.",
        thousands(lost),
        count(total, "import")
    )));

    let mut unresolved: Vec<&Unresolved> = imports.unresolved.iter().collect();
    unresolved.sort_by_key(|import| (import.kind, import.is_auxiliary, &import.specifier));
    let mut groups = unresolved.chunk_by(|a, b| a.kind == b.kind && a.specifier == b.specifier);
    let mut table = Table::new(["Specifier", "Kind", "Where"]);
    for group in groups.by_ref().take(MAX_UNRESOLVED_ROWS) {
        let places = group
            .iter()
            .map(|import| report.anchor(import.file, import.line));
        table.push(row![
            code(&group[0].specifier),
            word(group[0].kind),
            some_of(places, 3)
        ]);
    }
    page.table(table);
    if groups.next().is_some() {
        let total = thousands(unresolved.len());
        page.paragraph(message(&format!(
            "`coderec graph imports --json` lists all {total}."
        )));
    }
}
