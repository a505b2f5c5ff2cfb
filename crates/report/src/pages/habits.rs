//! How the repository is laid out, how its parts talk, and what it usually does.

use std::collections::BTreeMap;

use coderec_explain::outline::ChannelKind;
use coderec_facts::Link;
use coderec_packs::LinkKind;
use coderec_source::prose::{code, count, some_of, thousands};
use coderec_source::{Anchor, path};

use super::Report;
use crate::markdown::{Page, text};

const MAX_CHANNELS: usize = 60;

pub(super) fn link_noun(kind: LinkKind) -> &'static str {
    match kind {
        LinkKind::Dotted => "dotted string",
        LinkKind::Template => "template name",
        LinkKind::Association => "association",
        LinkKind::Glob => "glob",
        LinkKind::Registration => "container registration",
        LinkKind::Route => "route",
    }
}

/// For each kind of `links`: how many files they lead to, and the first from the file that has the
/// most.
pub(super) fn by_convention<'l>(
    report: &Report,
    links: impl Iterator<Item = &'l Link>,
) -> Vec<String> {
    let mut kinds: BTreeMap<LinkKind, Vec<&Link>> = BTreeMap::new();
    for it in links {
        kinds.entry(it.kind).or_default().push(it);
    }
    let told = kinds.into_iter().filter_map(|(kind, links)| {
        let example = links
            .chunk_by(|a, b| a.from == b.from)
            .rev()
            .max_by_key(|run| run.len())?[0];
        let targets: std::collections::BTreeSet<_> = links.iter().map(|it| it.to).collect();
        Some(format!(
            "{} by {} ({})",
            count(targets.len(), "file"),
            link_noun(kind),
            code(Anchor::line(report.path(example.from), example.line))
        ))
    });
    told.collect()
}

pub(super) fn channels(report: &Report, page: &mut Page) {
    let modules = report.modules;
    let all = &report.outline.channels;
    let imports: usize = modules.links.iter().map(|it| it.imports).sum();
    let imports = if imports == 0 {
        String::new()
    } else {
        format!(
            "{}, joining {}",
            count(imports, "statement"),
            count(modules.links.len(), "pair")
        )
    };
    let lines = super::labelled([
        ("Imports", imports),
        (
            "Reached by convention",
            by_convention(report, report.wiring.links.iter()).join("; "),
        ),
    ]);
    if lines.is_empty() && all.is_empty() {
        return;
    }
    page.section("How modules talk");
    page.list(lines);
    let rows = all
        .chunk_by(|a, b| a.kind == b.kind)
        .flat_map(|kind| kind.iter().take(MAX_CHANNELS))
        .map(|it| {
            let how = match it.kind {
                ChannelKind::Http => "HTTP",
                ChannelKind::Event => "event",
                ChannelKind::Queue => "queue",
                ChannelKind::SharedTable => "shared table",
            };
            [
                how.to_owned(),
                code(modules[it.from].path()),
                code(modules[it.to].path()),
                some_of(it.subjects.iter().map(code), 4),
                code(&it.example),
            ]
        });
    page.table(["By", "From", "To", "About", "Example"], rows);
    let hidden: usize = all
        .chunk_by(|a, b| a.kind == b.kind)
        .map(|kind| kind.len().saturating_sub(MAX_CHANNELS))
        .sum();
    page.paragraph(if hidden == 0 {
        String::new()
    } else {
        format!("{} not shown.", count(hidden, "more pair"))
    });
}

pub(super) fn tree(report: &Report, page: &mut Page) {
    let folders = &report.outline.folders;
    if folders.is_empty() {
        return;
    }
    page.section("Tree");
    let lines = folders.iter().flat_map(|it| {
        let indent = "  ".repeat(it.depth);
        let module = report
            .modules
            .all()
            .find(|(_, module)| module.dir == it.path)
            .map(|(_, module)| module.boundary.kind)
            .filter(|kind| *kind != "folder");
        let holds = some_of(
            it.holds
                .iter()
                .map(|(sort, files)| format!("{} {}", text(sort), thousands(*files))),
            3,
        );
        let own = format!(
            "{indent}- {} {}{holds}",
            code(format!("{}/", path::name(&it.path))),
            module.map(|kind| format!("{kind}; ")).unwrap_or_default()
        );
        [own].into_iter().chain(
            (it.more > 0).then(|| format!("{indent}- and {}", count(it.more, "smaller folder"))),
        )
    });
    page.paragraph(
        "Numbers count source and operational files. A folder with over a quarter of the product is opened.",
    );
    page.paragraph(lines.collect::<Vec<_>>().join("\n"));
}

pub(super) fn conventions(report: &Report, page: &mut Page) {
    let lines = report.outline.conventions.iter().map(|it| {
        let ways = it.ways.iter().map(|(way, times, example)| {
            format!(
                "{} {} (as in {})",
                thousands(*times),
                text(way),
                code(report.path(*example))
            )
        });
        format!(
            "**{}:** {}",
            text(&it.subject),
            ways.collect::<Vec<_>>().join(", ")
        )
    });
    page.list_section("Conventions", lines);
}
