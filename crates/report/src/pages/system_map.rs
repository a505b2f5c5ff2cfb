//! `system_map.md`: what the repository is made of, and how the parts depend on each other.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use coderec_semantic::{Area, ModuleId, Modules};
use coderec_source::path;
use coderec_source::prose::{count, thousands};

use super::{Report, coverage, dependencies, endpoints, phrases, runtime, status, structure};
use crate::cid::COHERENCE_FILE;
use crate::document::{Diagram, Document, Spans, Table, code, join, link, some_of, text};
use crate::names::word;
use crate::phrases::{inferred, yes_or_no};
use crate::{row, spans};

/// The diagram shows this many of each area's strongest dependencies.
const MAX_ARROWS: usize = 3;

pub(super) fn build(report: &Report) -> Document {
    let mut page = Document::titled(spans!["System map of ", &report.cid.metadata.project_name]);
    areas(report, &mut page);
    runtime::processes(report, &mut page);
    runtime::entry_points(report, &mut page);
    runtime::stores(report, &mut page);
    structure::folder_tree(report, &mut page);
    modules(report, &mut page);
    scope(report, &mut page);
    structure::channels(report, &mut page);
    processing_order(report.modules, &mut page);
    cycles(report, &mut page);
    endpoints::section(report, &mut page);
    runtime::environment(report, &mut page);
    runtime::feature_flags(report, &mut page);
    runtime::operations(report, &mut page);
    structure::conventions(report, &mut page);
    languages(report, &mut page);
    dependencies::packages(report, &mut page);
    dependencies::unresolved_imports(report, &mut page);
    coverage::not_explained(report, &mut page);
    coverage::not_read(report, &mut page);
    status::run_state_section(&report.cid.metadata, &mut page);
    page
}

fn area_note(area: &Area) -> String {
    match area.family {
        Some(members) => format!(" ({members} alike)"),
        None if area.is_remainder => " (the rest)".to_owned(),
        None => String::new(),
    }
}

pub(super) fn area_name(area: &Area) -> Spans {
    spans![code(path::shown(&area.dir)), area_note(area)]
}

/// For each area, the position of each other area that it imports from, with the number of imports.
/// The strongest dependency comes first.
fn area_dependencies(modules: &Modules) -> Vec<Vec<(usize, usize)>> {
    let mut area_of: BTreeMap<ModuleId, usize> = BTreeMap::new();
    for (position, area) in modules.areas.iter().enumerate() {
        area_of.extend(area.modules.iter().map(|id| (*id, position)));
    }
    let mut imports = vec![BTreeMap::<usize, usize>::new(); modules.areas.len()];
    for link in &modules.links {
        let from = area_of[&link.from];
        let to = area_of[&link.to];
        if from != to {
            *imports[from].entry(to).or_default() += link.imports;
        }
    }
    let strongest_first = |targets: BTreeMap<usize, usize>| {
        let mut targets = Vec::from_iter(targets);
        targets.sort_by_key(|(_, imports)| Reverse(*imports));
        targets
    };
    imports.into_iter().map(strongest_first).collect()
}

fn areas(report: &Report, page: &mut Document) {
    let modules = report.modules;
    let areas = &modules.areas;
    if areas.len() < 2 {
        return;
    }
    let mut table = Table::new([
        "Area",
        "Lines",
        "Modules, the largest first",
        "Depends most on",
    ])
    .align_right(["Lines"]);
    let labels = areas
        .iter()
        .map(|area| path::shown(&area.dir).to_owned() + &area_note(area));
    let mut diagram = Diagram::new(labels.collect());
    for (position, targets) in area_dependencies(modules).into_iter().enumerate() {
        let area = &areas[position];
        let mut largest = area.modules.clone();
        largest.sort_by_key(|id| Reverse(modules[*id].product_lines));
        let folders = targets
            .iter()
            .map(|(target, _)| code(path::shown(&areas[*target].dir)));
        table.push(row![
            area_name(area),
            thousands(area.lines),
            some_of(
                largest
                    .into_iter()
                    .map(|id| phrases::module_link(report, id)),
                3
            ),
            some_of(folders, MAX_ARROWS),
        ]);
        for (target, imports) in targets.into_iter().take(MAX_ARROWS) {
            diagram.connect(position, target, imports.to_string());
        }
    }
    page.section("Areas");
    page.table(table);
    page.diagram(diagram);
    page.paragraph(format!(
        "An arrow counts imports. Each area shows its {MAX_ARROWS} strongest; the cards have them \
         all. Lines leave out tests, migrations and generated files."
    ));
}

fn modules(report: &Report, page: &mut Document) {
    let modules = report.modules;
    page.section("Modules");
    page.paragraph(spans![
        "A file belongs to the innermost module around it. Boundaries of levels 1 to 3 are marked \
         in the source; those of levels 4 to 6 follow from conventions and folders ",
        inferred(),
        ".",
    ]);
    let mut table = Table::new([
        "Module",
        "Responsibility",
        "Files",
        "Lines",
        "Level",
        "Confidence",
        "Id",
    ])
    .align_right(["Files", "Lines"]);
    for (id, module) in modules.all() {
        let level = module.boundary.level;
        table.push(row![
            phrases::module_link(report, id),
            phrases::module_purpose(report, id),
            thousands(module.product_files),
            thousands(module.product_lines),
            format!("{} {}", level as u8, module.boundary.kind),
            word(level.confidence()),
            code(module.id()),
        ]);
    }
    page.table(table);

    let mut doubts = Vec::new();
    for (level, failed) in &modules.dropped {
        doubts.push(text(format!(
            "Level {} was given up, since {failed} boundaries failed their re-check.",
            *level as u8
        )));
    }
    for (id, reason) in &modules.doubts {
        let module = phrases::module_link(report, *id);
        doubts.push(spans![
            module,
            " is a doubtful boundary: ",
            reason.to_string(),
            "."
        ]);
    }
    page.list(doubts);
}

/// What a partial CID covers.
fn scope(report: &Report, page: &mut Document) {
    let Some(extent) = &report.cid.metadata.extent else {
        return;
    };
    let mut lines = vec![coverage::covered_share(report, extent)];
    if !extent.map_only {
        lines.push(coverage::caller_confidence(extent));
    }
    for stale in &extent.stale {
        let card = link(code(&stale.path), &stale.card);
        lines.push(spans![
            card,
            " is stale: its card was last true at ",
            &stale.written_at,
            "."
        ]);
    }
    page.list_section("Scope", lines);
}

fn module_paths(modules: &Modules, ids: &[ModuleId]) -> Spans {
    join(ids.iter().map(|id| code(modules[*id].path())), ", ")
}

fn processing_order(modules: &Modules, page: &mut Document) {
    if modules.links.is_empty() {
        return;
    }
    page.section("Processing order");
    page.paragraph(
        "Each module depends only on those of earlier steps, but for the links that are cut below. \
         Imports in tests and migrations do not count.",
    );
    page.numbered_list(modules.order.iter().map(|step| module_paths(modules, step)));
}

fn cycles(report: &Report, page: &mut Document) {
    let modules = report.modules;
    if modules.cycles.is_empty() {
        return;
    }
    page.section("Cycles");
    let mut note = text("Each is a set of modules that all reach each other.");
    if !report.is_map() {
        note.push(spans![
            " The ",
            link("coherence report", COHERENCE_FILE),
            " weighs them."
        ]);
    }
    page.paragraph(note);
    let cycles = modules.cycles.iter();
    page.list(cycles.map(|cycle| {
        spans![
            count(cycle.len(), "module"),
            ": ",
            module_paths(modules, cycle)
        ]
    }));

    page.paragraph(
        "These links were cut for the order, each the one with the fewest imports in a cycle:",
    );
    let mut table = Table::new(["From", "To", "Statements", "Example"]).align_right(["Statements"]);
    for link in modules.links.iter().filter(|link| link.is_cut) {
        let example = link.example();
        table.push(row![
            code(modules[link.from].path()),
            code(modules[link.to].path()),
            thousands(link.imports),
            report.anchor(example.from, example.line),
        ]);
    }
    page.table(table);
}

fn languages(report: &Report, page: &mut Document) {
    let mut table = Table::new([
        "Language",
        "Files",
        "All lines",
        "Product",
        "Tests",
        "Parsed",
    ])
    .align_right(["Files", "All lines", "Product", "Tests"]);
    for language in &report.outline.languages {
        table.push(row![
            language.name,
            thousands(language.files),
            thousands(language.lines),
            thousands(language.product_lines),
            thousands(language.test_lines),
            yes_or_no(language.is_parsed),
        ]);
    }
    page.section("Languages");
    page.table(table);
}
