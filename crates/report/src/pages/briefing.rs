//! The top of a card: one page, whatever the size of the module.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use coderec_explain::mechanisms::Mechanism;
use coderec_explain::outline::{ChannelKind, Evidence, ModuleType, NoteKind};
use coderec_rules::findings::{heading, rows};
use coderec_semantic::{Area, Confidence, FileRole, Link, ModuleId, run_of};
use coderec_source::prose::{code, count, some_of};
use coderec_source::{Anchor, path};
use rustc_hash::FxHashSet;

use super::card::{Card, note};
use super::{
    COHERENCE, INFERRED, MAP, REGISTER, chain, entry, finding_line, habits, history, labelled,
    reading, register, routes, running,
};
use crate::ledger;
use crate::markdown::link;

/// The briefing names at most this many of anything.
const BRIEF: usize = 8;
const BRIEF_QUOTES: usize = 4;

fn up(label: &str, page: &str) -> String {
    link(label, &format!("../{page}"))
}

fn more(total: usize, page: String) -> Option<String> {
    (total > BRIEF_QUOTES).then(|| format!("The {page} has {} more.", total - BRIEF_QUOTES))
}

fn type_name(kind: ModuleType) -> &'static str {
    match kind {
        ModuleType::Middleware => "middleware",
        ModuleType::ApiRoute => "api-route",
        ModuleType::Page => "page or layout",
        ModuleType::Component => "component",
        ModuleType::Service => "service",
        ModuleType::Utility => "utility",
        ModuleType::Library => "library",
    }
}

impl Card<'_> {
    pub fn briefing(&mut self) {
        let report = self.report;
        let id = self.id;
        let module = &report.modules[id];
        let outline = report.outline.card(id);
        self.page.paragraph(report.purpose(id));
        report.inferred(&mut self.page, module.path());
        let others = some_of(self.other_files(), 4);
        let others = if others.is_empty() {
            others
        } else {
            format!(", without {others}")
        };
        let kind = module.boundary.kind;
        let size = format!(
            "{} in {}",
            count(module.product_lines, "line"),
            count(module.product_files, "file")
        );
        self.page.paragraph(format!(
            "**{kind}** · {} {INFERRED} · {size}{others}",
            type_name(outline.kind)
        ));
        self.page.list_section(
            &format!("Read first {INFERRED}"),
            outline.reading.iter().map(reading),
        );
        self.page.list_section("Entry points", self.entry_points());
        self.page.list_section("State", self.state());
        let is_on_path = report
            .outline
            .write_path
            .iter()
            .any(|it| report.module_of(&it.anchor.file) == Some(id));
        self.page.list_section(
            &format!("Main write path {INFERRED}"),
            is_on_path.then(|| chain(&report.outline.write_path)),
        );
        let mechanisms = report
            .ledger
            .map(|it| it.foremost(|own| own.module.as_deref() == Some(module.path())));
        let mechanisms = mechanisms.unwrap_or_default();
        let shown = &mechanisms[..mechanisms.len().min(BRIEF_QUOTES + 2)];
        let is_told = |anchor: &Anchor| shown.iter().any(|it| ledger::quotes(it, anchor));
        self.page.list_section(
            "Must not break",
            self.fragile(shown, mechanisms.len(), is_told),
        );
        self.page.list_section("Dependencies", self.dependencies());
        let findings = rows(
            report
                .pending()
                .filter(|it| it.modules.iter().any(|path| path == module.path())),
        );
        let lines = findings.iter().take(BRIEF_QUOTES).map(|it| {
            format!(
                "{} {}",
                finding_line(it),
                up(&code(heading(it).1), COHERENCE)
            )
        });
        self.page.list_section(
            "Findings",
            lines.chain(more(findings.len(), up("coherence report", COHERENCE))),
        );
        let decisions = self
            .context
            .decisions
            .get(module.path())
            .map_or(&[][..], Vec::as_slice);
        let decisions: Vec<_> = decisions.iter().filter(|it| !is_told(&it.anchor)).collect();
        let quotes = decisions
            .iter()
            .take(BRIEF_QUOTES)
            .map(|it| register::reason(it));
        self.page.list_section(
            "Why it is this way",
            quotes.chain(more(decisions.len(), up("decision register", REGISTER))),
        );
        self.page
            .list_section("History", history::of_module(report, module));
        let unparsed = module
            .files
            .iter()
            .filter(|file| {
                report.graph.project[**file].is_product()
                    && report.graph.project[**file].summary().is_none()
            })
            .count();
        let unparsed = if unparsed == 0 {
            String::new()
        } else {
            format!("**{} not parsed.** ", count(unparsed, "file"))
        };
        let hidden = match &outline.callers {
            (Confidence::Low, Some(at)) => {
                format!(" Code is found by a computed name at {}.", code(at))
            }
            _ => String::new(),
        };
        let unseen = up("what was not looked at", &format!("{MAP}#not-read"));
        self.page.paragraph(format!(
            "{unparsed}Callers and users are those that scopes and types show, so there may be more; tests are counted apart.{hidden} See {unseen}."
        ));
    }

    /// The riskiest of the module's `total` mechanisms, and then what its comments say of order and
    /// concurrency.
    fn fragile(
        &self,
        shown: &[&Mechanism],
        total: usize,
        is_told: impl Fn(&Anchor) -> bool,
    ) -> Vec<String> {
        let notes = self.report.outline.card(self.id).notes.iter().filter(|it| {
            let (Evidence::Words(quote) | Evidence::Code(quote)) = &it.evidence;
            // The ledger has every lock and transaction.
            let is_repeat = matches!(it.evidence, Evidence::Code(_))
                && it.kind == NoteKind::Concurrency
                && total > 0;
            it.kind <= NoteKind::Ordering && !is_repeat && !is_told(&quote.anchor)
        });
        let notes: Vec<String> = notes
            .map(note)
            .map(|[what, _, at]| format!("{what} {at}").trim_end().to_owned())
            .collect();
        let room = (BRIEF_QUOTES + 1).saturating_sub(shown.len()).max(2);
        let rest = [
            (total > shown.len())
                .then(|| format!("`coderec mechanisms` has {} more.", total - shown.len())),
            (notes.len() > room)
                .then(|| format!("The assumptions below have {} more.", notes.len() - room)),
        ];
        let lines = shown
            .iter()
            .map(|it| ledger::line(it))
            .chain(notes.into_iter().take(room));
        lines.chain(rest.into_iter().flatten()).collect()
    }

    /// How many files the module has beside the product's own.
    fn other_files(&self) -> impl Iterator<Item = String> {
        let files = &self.report.modules[self.id].files;
        let kinds = [
            (FileRole::Test, "test file"),
            (FileRole::Migration, "migration file"),
            (FileRole::Generated, "generated file"),
            (FileRole::Vendored, "vendored file"),
            (FileRole::Minified, "minified file"),
        ];
        let counts = kinds.map(|(role, noun)| {
            (
                files
                    .iter()
                    .filter(|file| self.report.graph.project[**file].role == role)
                    .count(),
                noun,
            )
        });
        counts
            .into_iter()
            .filter(|(number, _)| *number > 0)
            .map(|(number, noun)| count(number, noun))
    }

    fn dependencies(&self) -> Vec<String> {
        let report = self.report;
        let modules = self.report.modules;
        let sibling = |id: ModuleId| {
            report.card_name(id).map_or_else(
                || code(modules[id].path()),
                |card| link(&code(modules[id].path()), path::name(card)),
            )
        };
        // A family of look-alike modules is one entry, unless this module is one of them.
        let family = |id: ModuleId| {
            let holds = |area: &Area, id| area.modules.binary_search(&id).is_ok();
            modules
                .areas
                .iter()
                .find(|area| area.family.is_some() && holds(area, id) && !holds(area, self.id))
        };
        let ranked = |mut links: Vec<&Link>, end: fn(&Link) -> ModuleId| {
            let folder =
                |link: &Link| family(end(link)).map_or(&modules[end(link)].dir, |area| &area.dir);
            links.sort_by_key(|link| folder(link));
            let groups = links.chunk_by(|a, b| folder(a) == folder(b)).map(|group| {
                let files: FxHashSet<_> = group
                    .iter()
                    .flat_map(|link| &link.edges)
                    .map(|edge| edge.from)
                    .collect();
                let name = if let [only] = group {
                    sibling(end(only))
                } else {
                    format!("{} modules of {}", group.len(), code(folder(group[0])))
                };
                (Reverse(files.len()), name)
            });
            some_of(
                groups
                    .collect::<BTreeSet<_>>()
                    .into_iter()
                    .map(|(Reverse(files), name)| format!("{name} ({files})")),
                BRIEF,
            )
        };
        let mutual = modules
            .links_from(self.id)
            .iter()
            .filter(|link| modules.link(link.to, self.id).is_some());
        let outside = report
            .outline
            .card(self.id)
            .externals
            .iter()
            .map(|(name, files)| format!("{} ({files})", code(name)));
        let links = modules[self.id]
            .files
            .iter()
            .flat_map(|file| run_of(&report.wiring.links, *file, |it| it.from));
        let reached = habits::by_convention(
            report,
            links.filter(|it| modules.of(it.to) != Some(self.id)),
        );
        let writers = report
            .outline
            .channels
            .iter()
            .filter(|it| it.kind == ChannelKind::SharedTable && it.to == self.id)
            .map(|it| sibling(it.from));
        let mut lines = labelled([
            (
                "Used by",
                ranked(self.context.links_to[self.id.index()].clone(), |link| {
                    link.from
                }),
            ),
            (
                "Uses",
                ranked(modules.links_from(self.id).iter().collect(), |link| link.to),
            ),
            (
                "Both ways with",
                some_of(mutual.map(|link| sibling(link.to)), BRIEF),
            ),
            ("Outside packages", some_of(outside, BRIEF)),
        ]);
        lines.extend(
            (!lines.is_empty()).then(|| "A number counts the files that import.".to_owned()),
        );
        lines.extend(labelled([
            ("Reaches by convention", reached.join("; ")),
            ("Its tables are written by", some_of(writers, BRIEF)),
        ]));
        lines
    }

    fn entry_points(&self) -> Vec<String> {
        let report = self.report;
        let id = self.id;
        let own = report
            .outline
            .entries
            .iter()
            .filter(|it| report.module_of(&it.anchor.file) == Some(id));
        let started = report.wiring.processes.iter().filter(|it| {
            it.program
                .as_ref()
                .is_some_and(|file| report.module_of(file) == Some(id))
        });
        let started = some_of(
            started.map(|it| format!("{} by {}", code(&it.name), code(&it.anchor))),
            BRIEF_QUOTES,
        );
        let loaded = running::arrivals(report, |it| report.modules.of(it.file) == Some(id))
            .into_iter()
            .map(|kind| running::arrival(report, kind, 3));
        let routes = routes::by_guards(
            &self.context.routes[id.index()],
            &self.context.shared_terms[id.index()],
            BRIEF_QUOTES + 1,
        );
        let started = (!started.is_empty()).then(|| format!("Run as a process: {started}"));
        own.take(BRIEF_QUOTES)
            .map(entry)
            .chain(routes)
            .chain(loaded)
            .chain(started)
            .collect()
    }

    fn state(&self) -> Vec<String> {
        let report = self.report;
        let project = &self.report.graph.project;
        let card = report.outline.card(self.id);
        let is_own = |at: &&Anchor| report.module_of(&at.file) == Some(self.id);
        let models = card.owns.iter().map(|it| {
            format!(
                "{} {}",
                code(it.qualified(project)),
                code(Anchor::line(report.path(it.file), it.get(project).line))
            )
        });
        let tables = card
            .types
            .iter()
            .filter(|it| it.symbol.is_none())
            .map(|it| code(&it.name));
        let stores = report
            .wiring
            .stores
            .iter()
            .filter(|it| it.used)
            .filter_map(|it| {
                Some(format!(
                    "{} {}",
                    crate::markdown::text(&it.name),
                    code(it.evidence.iter().find(is_own)?)
                ))
            });
        let variables = report
            .wiring
            .env
            .variables
            .iter()
            .filter(|it| it.reads.iter().any(|at| is_own(&at)))
            .map(|it| code(&it.name));
        labelled([
            ("Models", some_of(models, 6)),
            ("Tables", some_of(tables, BRIEF)),
            ("Stores and services", some_of(stores, BRIEF_QUOTES)),
            ("Variables", some_of(variables, 6)),
        ])
    }
}
