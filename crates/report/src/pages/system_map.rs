//! `system_map.md`: what the repository is made of, and how the parts depend on each other.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use coderec_semantic::{Area, Dependency, Group, ModuleId, Unresolved};
use coderec_source::prose::{code, count, some_of, thousands};
use coderec_source::{Anchor, path};

use super::{COHERENCE, INFERRED, Report, coverage, habits, routes, running, status};
use crate::graphs::Diagram;
use crate::markdown::{Page, link, text};
use crate::names::word;

/// The diagram shows this many of each area's strongest dependencies.
const ARROWS: usize = 3;
const MAX_UNRESOLVED: usize = 200;

pub(super) fn render(report: &Report) -> String {
    let mut page = Page::new(&format!(
        "System map of {}",
        text(&report.cid.metadata.project_name)
    ));
    areas(report, &mut page);
    running::processes(report, &mut page);
    running::stores(report, &mut page);
    habits::tree(report, &mut page);
    modules(report, &mut page);
    extent(report, &mut page);
    habits::channels(report, &mut page);
    order(report, &mut page);
    routes::section(report, &mut page);
    running::environment(report, &mut page);
    running::operations(report, &mut page);
    habits::conventions(report, &mut page);
    languages(report, &mut page);
    dependencies(report, &mut page);
    unresolved(report, &mut page);
    not_read(report, &mut page);
    page.section("Run state");
    status::run_state(&report.cid.metadata, &mut page);
    page.finish()
}

fn area_note(area: &Area) -> String {
    match area.family {
        Some(members) => format!(" ({members} alike)"),
        None if area.is_remainder => " (the rest)".to_owned(),
        None => String::new(),
    }
}

pub(super) fn area_name(area: &Area) -> String {
    code(path::shown(&area.dir)) + &area_note(area)
}

fn areas(report: &Report, page: &mut Page) {
    let modules = report.modules;
    let areas = &report.modules.areas;
    if areas.len() < 2 {
        return;
    }
    let area_of: BTreeMap<ModuleId, usize> = areas
        .iter()
        .enumerate()
        .flat_map(|(at, area)| area.modules.iter().map(move |id| (*id, at)))
        .collect();
    let mut weights = vec![BTreeMap::<usize, usize>::new(); areas.len()];
    for link in modules
        .links
        .iter()
        .filter(|link| area_of[&link.from] != area_of[&link.to])
    {
        *weights[area_of[&link.from]]
            .entry(area_of[&link.to])
            .or_default() += link.imports;
    }
    let strongest = |from: usize| {
        let mut targets: Vec<(usize, usize)> = weights[from]
            .iter()
            .map(|(to, imports)| (*to, *imports))
            .collect();
        targets.sort_by_key(|(_, imports)| Reverse(*imports));
        targets
    };
    page.section("Areas");
    let rows = areas.iter().enumerate().map(|(at, area)| {
        let mut largest = area.modules.clone();
        largest.sort_by_key(|id| Reverse(modules[*id].product_lines));
        let uses = some_of(
            strongest(at)
                .into_iter()
                .map(|(to, _)| code(path::shown(&areas[to].dir))),
            ARROWS,
        );
        [
            area_name(area),
            thousands(area.lines),
            some_of(largest.into_iter().map(|id| report.module_link(id)), 3),
            uses,
        ]
    });
    page.table(
        [
            "Area",
            ">Lines",
            "Modules, the largest first",
            "Depends most on",
        ],
        rows,
    );
    let arrows = (0..areas.len()).flat_map(|from| {
        strongest(from)
            .into_iter()
            .take(ARROWS)
            .map(move |(to, imports)| (from, to, imports.to_string()))
    });
    let diagram = Diagram {
        nodes: areas
            .iter()
            .map(|area| path::shown(&area.dir).to_owned() + &area_note(area))
            .collect(),
        arrows: arrows.collect(),
    };
    page.code("mermaid", diagram.mermaid().trim_end());
    page.paragraph(format!("An arrow counts imports. Each area shows its {ARROWS} strongest; the cards have them all. Lines leave out tests, migrations and generated files."));
}

fn modules(report: &Report, page: &mut Page) {
    let modules = report.modules;
    page.section("Modules");
    page.paragraph(format!("A file belongs to the innermost module around it. Boundaries of levels 1 to 3 are marked in the source; those of levels 4 to 6 follow from conventions and folders {INFERRED}."));
    let rows = modules.all().map(|(id, module)| {
        let level = module.boundary.level;
        let kind = module.boundary.kind;
        let sizes = [module.product_files, module.product_lines].map(thousands);
        [
            report.module_link(id),
            report.purpose(id),
            sizes[0].clone(),
            sizes[1].clone(),
            format!("{} {kind}", level as u8),
            word(level.confidence()),
            code(module.id()),
        ]
    });
    page.table(
        [
            "Module",
            "Responsibility",
            ">Files",
            ">Lines",
            "Level",
            "Confidence",
            "Id",
        ],
        rows,
    );
    let dropped = modules.dropped.iter().map(|(level, failed)| {
        format!(
            "Level {} was given up, since {failed} boundaries failed their re-check.",
            *level as u8
        )
    });
    page.list(dropped.chain(modules.doubts.iter().map(|(id, why)| {
        format!(
            "{} is a doubtful boundary: {}.",
            report.module_link(*id),
            text(why)
        )
    })));
}

fn extent(report: &Report, page: &mut Page) {
    let stale = report.cid.metadata.extent.iter().flat_map(|it| &it.stale);
    let stale = stale.map(|it| {
        format!(
            "{} is stale: its card was last true at {}.",
            link(&code(&it.path), &it.card),
            text(&it.written_at)
        )
    });
    page.list_section("Scope", coverage::extent(report).into_iter().chain(stale));
}

fn order(report: &Report, page: &mut Page) {
    let modules = report.modules;
    if modules.links.is_empty() {
        return;
    }
    let names = |ids: &[ModuleId]| {
        ids.iter()
            .map(|id| code(modules[*id].path()))
            .collect::<Vec<_>>()
            .join(", ")
    };
    page.section("Processing order");
    page.paragraph("Each module depends only on those of earlier steps, but for the links that are cut below. Imports in tests and migrations do not count.");
    page.paragraph(
        modules
            .order
            .iter()
            .zip(1..)
            .map(|(step, number)| format!("{number}. {}", names(step)))
            .collect::<Vec<_>>()
            .join("\n"),
    );
    if !modules.cycles.is_empty() {
        page.section("Cycles");
        let weighed = if report.is_map() {
            String::new()
        } else {
            format!(" The {} weighs them.", link("coherence report", COHERENCE))
        };
        page.paragraph(format!(
            "Each is a set of modules that all reach each other.{weighed}"
        ));
        page.list(
            modules
                .cycles
                .iter()
                .map(|cycle| format!("{}: {}", count(cycle.len(), "module"), names(cycle))),
        );
        page.paragraph(
            "These links were cut for the order, each the one with the fewest imports in a cycle:",
        );
        let cut = modules.links.iter().filter(|link| link.is_cut).map(|link| {
            let example = Anchor::line(
                &report.graph.project[link.example().from].path,
                link.example().line,
            );
            [
                code(modules[link.from].path()),
                code(modules[link.to].path()),
                thousands(link.imports),
                code(example),
            ]
        });
        page.table(["From", "To", ">Statements", "Example"], cut);
    }
}

fn languages(report: &Report, page: &mut Page) {
    page.section("Languages");
    let rows = report.outline.languages.iter().map(|it| {
        let [files, lines, product, tests] =
            [it.files, it.lines, it.product_lines, it.test_lines].map(thousands);
        [
            it.name.to_owned(),
            files,
            lines,
            product,
            tests,
            if it.is_parsed { "yes" } else { "no" }.to_owned(),
        ]
    });
    page.table(
        [
            "Language",
            ">Files",
            ">All lines",
            ">Product",
            ">Tests",
            "Parsed",
        ],
        rows,
    );
}

fn dependencies(report: &Report, page: &mut Page) {
    let all = &report.cid.dependencies;
    if all.is_empty() {
        return;
    }
    page.section("Dependencies");
    let row = |it: &Dependency| {
        let wanted = code(&it.specifier)
            + &it
                .alias
                .as_ref()
                .map(|alias| format!(", as {}", code(alias)))
                .unwrap_or_default();
        [
            code(&it.name),
            it.version.as_ref().map(code).unwrap_or_default(),
            wanted,
            word(it.state),
            word(it.group),
            code(it.evidence.as_ref().unwrap_or(&it.declared)),
        ]
    };
    for workspace in all.chunk_by(|a, b| a.workspace == b.workspace) {
        let (indirect, direct): (Vec<&Dependency>, Vec<&Dependency>) =
            workspace.iter().partition(|it| it.group == Group::Indirect);
        page.subsection(&code(&workspace[0].workspace));
        page.table(
            ["Package", "Version", "Asked for", "State", "Use", "Source"],
            direct.into_iter().map(row),
        );
        if !indirect.is_empty() {
            page.paragraph(format!(
                "`cid.json` has {} more that only other dependencies need.",
                indirect.len()
            ));
        }
    }
}

fn unresolved(report: &Report, page: &mut Page) {
    let imports = &report.graph.imports;
    if imports.unresolved.is_empty() {
        return;
    }
    page.section("Unresolved imports");
    let (lost, total) = imports.unresolved_share();
    page.paragraph(format!(
        "{} of the product's {} of its own files lead nowhere. That counts the kinds `missing` and `alias`, outside tests and migrations. \
         A `generated` file is one that git ignores, an `excluded` one is left out of the source, and an `optional` import is guarded.",
        thousands(lost),
        count(total, "import")
    ));
    let mut all: Vec<&Unresolved> = imports.unresolved.iter().collect();
    all.sort_by_key(|it| (it.kind, it.is_auxiliary, &it.specifier));
    let groups: Vec<_> = all
        .chunk_by(|a, b| (a.kind, &a.specifier) == (b.kind, &b.specifier))
        .collect();
    let place = |it: &&Unresolved| code(Anchor::line(&report.graph.project[it.file].path, it.line));
    let rows = groups.iter().take(MAX_UNRESOLVED).map(|group| {
        [
            code(&group[0].specifier),
            word(group[0].kind),
            some_of(group.iter().map(place), 3),
        ]
    });
    page.table(["Specifier", "Kind", "Where"], rows);
    if groups.len() > MAX_UNRESOLVED {
        page.paragraph(format!(
            "`coderec graph imports --json` lists all {}.",
            thousands(all.len())
        ));
    }
}

fn not_read(report: &Report, page: &mut Page) {
    let metadata = &report.cid.metadata;
    let project = &report.graph.project;
    page.section("Not read");
    let left_out = metadata
        .left_out
        .iter()
        .map(|it| format!("{}: {}", code(path::shown(&it.path)), it.reason.describe()));
    let always = [
        format!(
            "Not looked at in any repository: {}",
            coverage::UNEXAMINED.replacen('W', "w", 1)
        ),
        coverage::packs(report),
        "Files that git ignores are no part of the source.".to_owned(),
    ];
    page.list(
        always
            .into_iter()
            .chain(coverage::calls(report))
            .chain(report.cid.gaps.iter().map(coverage::gap))
            .chain(coverage::machine_made(report))
            .chain(left_out),
    );
    if let Some(patterns) = project.id(".coderecignore").and_then(|id| project.text(id)) {
        page.paragraph(format!(
            "`.coderecignore` removes {}:",
            count(metadata.ignored_files, "file")
        ));
        page.code("gitignore", patterns.excerpt(patterns.whole()).trim_end());
    }
}
