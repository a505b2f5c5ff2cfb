//! How the repository is laid out, how its parts talk, and what conventions it follows.

use std::collections::{BTreeMap, BTreeSet};

use coderec_explain::outline::ChannelKind;
use coderec_facts::Link;
use coderec_packs::LinkKind;
use coderec_source::path;
use coderec_source::prose::{count, thousands};

use super::Report;
use crate::document::{Document, ListItem, Spans, Table, code, join, labelled, some_of, text};
use crate::{row, spans};

const MAX_CHANNELS_OF_A_KIND: usize = 60;

fn link_noun(kind: LinkKind) -> &'static str {
    match kind {
        LinkKind::Dotted => "dotted string",
        LinkKind::Template => "template name",
        LinkKind::Association => "association",
        LinkKind::Glob => "glob",
        LinkKind::Registration => "container registration",
        LinkKind::Route => "route",
    }
}

/// For each kind of `links`, how many files they lead to. The example is from the file that has
/// the most.
pub(super) fn by_convention<'l>(report: &Report, links: impl Iterator<Item = &'l Link>) -> Spans {
    let mut by_kind: BTreeMap<LinkKind, Vec<&Link>> = BTreeMap::new();
    for link in links {
        by_kind.entry(link.kind).or_default().push(link);
    }
    let phrases = by_kind.into_iter().filter_map(|(kind, links)| {
        // Reversed, so that the first of several equal files wins.
        let by_file = links.chunk_by(|a, b| a.from == b.from).rev();
        let example = by_file.max_by_key(|links| links.len())?[0];
        let targets: BTreeSet<_> = links.iter().map(|link| link.to).collect();
        Some(spans![
            format!("{} by {} (", count(targets.len(), "file"), link_noun(kind)),
            report.anchor(example.from, example.line),
            ")",
        ])
    });
    join(phrases, "; ")
}

pub(super) fn channels(report: &Report, page: &mut Document) {
    let modules = report.modules;
    let channels = &report.outline.channels;
    let statements: usize = modules.links.iter().map(|link| link.imports).sum();
    let mut imports = Spans::new();
    if statements > 0 {
        let pairs = count(modules.links.len(), "pair");
        imports.push(format!(
            "{}, joining {pairs}",
            count(statements, "statement")
        ));
    }
    let lines = labelled([
        ("Imports", imports),
        (
            "Reached by convention",
            by_convention(report, report.wiring.links.iter()),
        ),
    ]);
    if lines.is_empty() && channels.is_empty() {
        return;
    }
    page.section("How modules talk");
    page.list(lines);

    let mut table = Table::new(["By", "From", "To", "About", "Example"]);
    let mut hidden = 0;
    for of_kind in channels.chunk_by(|a, b| a.kind == b.kind) {
        hidden += of_kind.len().saturating_sub(MAX_CHANNELS_OF_A_KIND);
        for channel in of_kind.iter().take(MAX_CHANNELS_OF_A_KIND) {
            let medium = match channel.kind {
                ChannelKind::Http => "HTTP",
                ChannelKind::Event => "event",
                ChannelKind::Queue => "queue",
                ChannelKind::SharedTable => "shared table",
            };
            table.push(row![
                medium,
                code(modules[channel.from].path()),
                code(modules[channel.to].path()),
                some_of(channel.subjects.iter().map(code), 4),
                &channel.example,
            ]);
        }
    }
    page.table(table);
    if hidden > 0 {
        page.paragraph(format!("{} not shown.", count(hidden, "more pair")));
    }
}

pub(super) fn folder_tree(report: &Report, page: &mut Document) {
    let mut tree = Vec::new();
    for folder in &report.outline.folders {
        let mut line = spans![code(format!("{}/", path::name(&folder.path))), " "];
        let mut modules = report.modules.all().map(|(_, module)| module);
        if let Some(module) = modules.find(|module| module.dir == folder.path)
            && module.boundary.kind != "folder"
        {
            line.push(format!("{}; ", module.boundary.kind));
        }
        let contents = folder
            .holds
            .iter()
            .map(|(kind, files)| format!("{kind} {}", thousands(*files)));
        line.push(some_of(contents, 3));
        push_at_depth(&mut tree, folder.depth, line);
        if folder.more > 0 {
            let rest = format!("and {}", count(folder.more, "smaller folder"));
            push_at_depth(&mut tree, folder.depth, text(rest));
        }
    }
    if !tree.is_empty() {
        page.section("Tree");
        page.paragraph(
            "Numbers count source and operational files. A folder with over a quarter of the \
             product is opened.",
        );
        page.list(tree);
    }
}

/// Adds an item `depth` levels below the last of `items`.
fn push_at_depth(items: &mut Vec<ListItem>, depth: usize, content: Spans) {
    match items.last_mut() {
        Some(last) if depth > 0 => push_at_depth(&mut last.children, depth - 1, content),
        _ => items.push(content.into()),
    }
}

pub(super) fn conventions(report: &Report, page: &mut Document) {
    let facts = report.outline.conventions.iter().map(|convention| {
        let ways = convention.ways.iter().map(|(way, times, example)| {
            let example = code(report.path(*example));
            spans![
                thousands(*times),
                " ",
                way.to_string(),
                " (as in ",
                example,
                ")"
            ]
        });
        (&*convention.subject, join(ways, ", "))
    });
    page.list_section("Conventions", labelled(facts));
}
