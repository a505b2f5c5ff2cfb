//! The part of a briefing on what a module uses, and what uses it.

use std::cmp::Reverse;

use coderec_explain::outline::ChannelKind;
use coderec_semantic::{Area, Link, ModuleId, run_of};
use coderec_source::path;
use rustc_hash::FxHashSet;

use super::briefing::MAX_NAMES;
use super::card::Card;
use super::structure;
use crate::document::{Spans, code, labelled, link, markdown, some_of, text};
use crate::spans;

impl Card<'_> {
    pub fn dependencies(&self) -> Vec<Spans> {
        let report = self.report;
        let modules = report.modules;
        let incoming = self.context.links_to[self.id.index()]
            .iter()
            .map(|link| (link.from, *link));
        let outgoing = modules
            .links_from(self.id)
            .iter()
            .map(|link| (link.to, link));
        let mutual = modules
            .links_from(self.id)
            .iter()
            .filter(|link| modules.link(link.to, self.id).is_some())
            .map(|link| self.card_link(link.to));
        let packages = report
            .outline
            .card(self.id)
            .externals
            .iter()
            .map(|(name, files)| spans![code(name), format!(" ({files})")]);
        let mut lines = labelled([
            ("Used by", self.ranked_neighbours(incoming.collect())),
            ("Uses", self.ranked_neighbours(outgoing.collect())),
            ("Both ways with", some_of(mutual, MAX_NAMES)),
            ("Outside packages", some_of(packages, MAX_NAMES)),
        ]);
        if !lines.is_empty() {
            lines.push(text("A number counts the files that import."));
        }

        let conventions = modules[self.id]
            .files
            .iter()
            .flat_map(|file| run_of(&report.wiring.links, *file, |link| link.from))
            .filter(|link| modules.of(link.to) != Some(self.id));
        let writers = report
            .outline
            .channels
            .iter()
            .filter(|channel| channel.kind == ChannelKind::SharedTable && channel.to == self.id)
            .map(|channel| self.card_link(channel.from));
        lines.extend(labelled([
            (
                "Reaches by convention",
                structure::by_convention(report, conventions),
            ),
            ("Its tables are written by", some_of(writers, MAX_NAMES)),
        ]));
        lines
    }

    /// Another module's path as a link to its card.
    fn card_link(&self, module: ModuleId) -> Spans {
        let name = code(self.report.modules[module].path());
        match self.report.card_name(module) {
            Some(card) => link(name, path::name(card)),
            None => name,
        }
    }

    /// The folder under which `neighbour` is listed. A family of look-alike modules is one entry,
    /// unless this module is one of them.
    fn listed_folder(&self, neighbour: ModuleId) -> &str {
        let modules = self.report.modules;
        let contains = |area: &Area, id| area.modules.binary_search(&id).is_ok();
        let family = modules.areas.iter().find(|area| {
            area.family.is_some() && contains(area, neighbour) && !contains(area, self.id)
        });
        family.map_or(&modules[neighbour].dir, |area| &area.dir)
    }

    /// The neighbours at the far ends of `links`, by how many files import.
    fn ranked_neighbours(&self, mut links: Vec<(ModuleId, &Link)>) -> Spans {
        links.sort_by_cached_key(|(neighbour, _)| self.listed_folder(*neighbour));
        let mut entries = Vec::new();
        for group in
            links.chunk_by(|(a, _), (b, _)| self.listed_folder(*a) == self.listed_folder(*b))
        {
            let edges = group.iter().flat_map(|(_, link)| &link.edges);
            let importers: FxHashSet<_> = edges.map(|edge| edge.from).collect();
            let (first, _) = group[0];
            let name = match group.len() {
                1 => self.card_link(first),
                size => spans![
                    format!("{size} modules of "),
                    code(self.listed_folder(first))
                ],
            };
            entries.push((importers.len(), name));
        }
        // Equal counts are in the order of their text in the card.
        entries.sort_by_cached_key(|(files, name)| {
            (Reverse(*files), String::from(markdown::inline(name)))
        });
        let entries = entries
            .into_iter()
            .map(|(files, name)| spans![name, format!(" ({files})")]);
        some_of(entries, MAX_NAMES)
    }
}
