//! `modules/<name>.md`: a briefing of one page, then the reference.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use coderec_findings::Decision;
use coderec_graph::{Area, FileRole, Link, ModuleId, Symbol};
use coderec_source::prose::{code, count, some_of, thousands};
use coderec_source::{Anchor, path};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{COHERENCE, INFERRED, MAP, REGISTER, Report, entry, evidence, finding_line, reading, users};
use crate::markdown::{Page, link};
use crate::names::word;

/// The briefing names at most this many of anything.
const BRIEF: usize = 8;
const BRIEF_QUOTES: usize = 4;

/// What the cards need of the whole, gathered once.
pub(super) struct Context<'r> {
    /// By the module that they lead to.
    links_to: Vec<Vec<&'r Link>>,
    decisions: FxHashMap<&'r str, Vec<&'r Decision>>,
}

impl<'r> Context<'r> {
    pub fn of(report: &'r Report) -> Self {
        let mut this = Self { links_to: vec![Vec::new(); report.modules.all().len()], decisions: FxHashMap::default() };
        report.modules.links.iter().for_each(|link| this.links_to[link.to.index()].push(link));
        for (module, decision) in report.cid.decisions.iter().filter_map(|it| Some((it.module.as_deref()?, it))) {
            this.decisions.entry(module).or_default().push(decision);
        }
        this
    }
}

struct Card<'r> {
    report: &'r Report<'r>,
    context: &'r Context<'r>,
    id: ModuleId,
    page: Page,
}

pub(super) fn render(report: &Report, context: &Context, id: ModuleId) -> String {
    let module = &report.modules[id];
    let mut card = Card {
        report,
        context,
        id,
        page: Page::new(&(code(module.path()) + if module.dir.is_empty() { " (the root)" } else { "" })),
    };
    card.briefing();
    card.exports();
    card.types();
    card.importers();
    card.files();
    card.provenance();
    card.page.finish()
}

fn up(label: &str, page: &str) -> String {
    link(label, &format!("../{page}"))
}

impl Card<'_> {
    fn briefing(&mut self) {
        let (report, id) = (self.report, self.id);
        let (module, outline) = (&report.modules[id], report.outline.card(id));
        self.page.paragraph(report.purpose(id));
        let others = some_of(self.other_files(), 4);
        let others = if others.is_empty() { others } else { format!(", without {others}") };
        let (kind, size) = (
            module.boundary.kind,
            format!("{} in {}", count(module.product_lines, "line"), count(module.product_files, "file")),
        );
        self.page.paragraph(format!("**{kind}** · {size}{others}"));
        self.page.list_section(&format!("Read first {INFERRED}"), outline.reading.iter().map(reading));
        let is_own = |file: &str| path::is_within(file, &module.dir);
        let entries = report.outline.entries.iter().filter(|it| {
            report.modules.of(it.file).map_or(path::parent(&it.anchor.file) == module.dir, |owner| owner == id)
                && is_own(&it.anchor.file)
        });
        self.page.list_section("Entry points", entries.take(BRIEF).map(entry));
        self.page.list_section("Dependencies", self.dependencies());
        let findings: Vec<_> = report
            .cid
            .findings
            .iter()
            .filter(|it| it.is_open() && it.modules.iter().any(|path| path == module.path()))
            .collect();
        let lines = findings
            .iter()
            .take(BRIEF_QUOTES)
            .map(|it| format!("{} {}", finding_line(it), up(&code(&it.id), COHERENCE)));
        self.page.list_section("Findings", lines.chain(more(findings.len(), up("coherence report", COHERENCE))));
        let decisions = self.context.decisions.get(module.path()).map_or(&[][..], Vec::as_slice);
        let quotes = decisions.iter().take(BRIEF_QUOTES).filter_map(|it| it.evidence.first()).map(evidence);
        self.page
            .list_section("Why it is this way", quotes.chain(more(decisions.len(), up("decision register", REGISTER))));
        let unparsed = module
            .files
            .iter()
            .filter(|file| {
                report.graph.project[**file].is_product() && report.graph.project[**file].summary().is_none()
            })
            .count();
        let unparsed =
            if unparsed == 0 { String::new() } else { format!("**{} not parsed.** ", count(unparsed, "file")) };
        let unseen = up("what was not looked at", &format!("{MAP}#not-read"));
        self.page.paragraph(format!(
            "{unparsed}Callers and users are those that scopes and types show, so there may be more; tests are counted apart. See {unseen}."
        ));
    }

    /// How many files the module has beside the product's own.
    fn other_files(&self) -> impl Iterator<Item = String> {
        let files = &self.report.modules[self.id].files;
        let kinds = [
            (FileRole::Test, "test file"),
            (FileRole::Migration, "migration file"),
            (FileRole::Generated, "generated file"),
            (FileRole::Minified, "minified file"),
        ];
        let counts = kinds.map(|(role, noun)| {
            (files.iter().filter(|file| self.report.graph.project[**file].role == role).count(), noun)
        });
        counts.into_iter().filter(|(number, _)| *number > 0).map(|(number, noun)| count(number, noun))
    }

    fn dependencies(&self) -> Vec<String> {
        let (report, modules) = (self.report, self.report.modules);
        let sibling = |id: ModuleId| link(&code(modules[id].path()), path::name(report.card_name(id)));
        // A family of look-alike modules is one entry, unless this module is one of them.
        let family = |id: ModuleId| {
            let holds = |area: &Area, id| area.modules.binary_search(&id).is_ok();
            modules.areas.iter().find(|area| area.family.is_some() && holds(area, id) && !holds(area, self.id))
        };
        let ranked = |mut links: Vec<&Link>, end: fn(&Link) -> ModuleId| {
            let folder = |link: &Link| family(end(link)).map_or(&modules[end(link)].dir, |area| &area.dir);
            links.sort_by_key(|link| folder(link));
            let groups = links.chunk_by(|a, b| folder(a) == folder(b)).map(|group| {
                let files: FxHashSet<_> = group.iter().flat_map(|link| &link.edges).map(|edge| edge.from).collect();
                let name = if let [only] = group {
                    sibling(end(only))
                } else {
                    format!("{} modules of {}", group.len(), code(folder(group[0])))
                };
                (Reverse(files.len()), name)
            });
            some_of(
                groups.collect::<BTreeSet<_>>().into_iter().map(|(Reverse(files), name)| format!("{name} ({files})")),
                BRIEF,
            )
        };
        let mutual = modules.links_from(self.id).iter().filter(|link| modules.link(link.to, self.id).is_some());
        let outside =
            report.outline.card(self.id).externals.iter().map(|(name, files)| format!("{} ({files})", code(name)));
        let lines = [
            ("Used by", ranked(self.context.links_to[self.id.index()].clone(), |link| link.from)),
            ("Uses", ranked(modules.links_from(self.id).iter().collect(), |link| link.to)),
            ("Both ways with", some_of(mutual.map(|link| sibling(link.to)), BRIEF)),
            ("Outside packages", some_of(outside, BRIEF)),
        ];
        let mut lines: Vec<String> = lines
            .into_iter()
            .filter(|(_, list)| !list.is_empty())
            .map(|(label, list)| format!("**{label}:** {list}"))
            .collect();
        lines.extend((!lines.is_empty()).then(|| "A number counts the files that import.".to_owned()));
        lines
    }

    /// The paragraph before a quotation of code. The gates read its code spans in this order.
    fn claim(&mut self, symbol: Symbol, name: &str, anchor: &Anchor, hash: &str, extra: &str) {
        let used = users::of(self.report, symbol);
        let is_entry =
            self.report.outline.entries.iter().any(|it| it.anchor.line == anchor.line && it.file == symbol.file);
        let role = if is_entry { " · an entry point" } else { "" };
        self.page.paragraph(format!("**{}** {} · hash {}{extra}{role}{used}", code(name), code(anchor), code(hash)));
    }

    fn exports(&mut self) {
        let exports = &self.report.outline.card(self.id).exports;
        if !exports.is_empty() {
            self.page.section("Exports");
        }
        for it in exports {
            self.claim(it.symbol, &it.name, &it.anchor, &it.hash, "");
            self.page.code(language(&it.anchor), &it.text);
        }
    }

    fn types(&mut self) {
        let types = &self.report.outline.card(self.id).types;
        if !types.is_empty() {
            self.page.section("Types");
        }
        for it in types {
            let extra = match (it.pieces.len(), it.fields) {
                (1, _) => String::new(),
                (_, 0) => " · its start and end".to_owned(),
                (_, fields) => format!(" · the first and last of {}", count(fields, "field")),
            };
            self.claim(it.symbol, &it.name, &it.anchor, &it.hash, &extra);
            it.pieces.iter().for_each(|piece| self.page.code(language(&it.anchor), piece));
        }
    }

    fn importers(&mut self) {
        let project = &self.report.graph.project;
        let mut edges: Vec<_> = self.context.links_to[self.id.index()].iter().flat_map(|link| &link.edges).collect();
        edges.sort_by_key(|edge| (edge.to, edge.from, edge.timing, edge.line));
        edges.dedup_by_key(|edge| (edge.to, edge.from));
        if !edges.is_empty() {
            self.page.section("Importers");
        }
        let rows = edges.into_iter().map(|edge| {
            [code(Anchor::line(&project[edge.from].path, edge.line)), code(&project[edge.to].path), word(edge.kind)]
        });
        self.page.table(["Importer", "Imports", "Kind"], rows);
    }

    fn files(&mut self) {
        let (project, module) = (&self.report.graph.project, &self.report.modules[self.id]);
        if module.product_files > 0 {
            self.page.section("Files");
        }
        let files = module.files.iter().map(|file| &project[*file]).filter(|file| file.is_product());
        self.page.table(["File", ">Lines"], files.map(|file| [code(&file.path), thousands(file.lines as usize)]));
    }

    fn provenance(&mut self) {
        let (report, state) = (self.report, &self.report.cid.metadata.state);
        let (module, outline, project) =
            (&report.modules[self.id], report.outline.card(self.id), &report.graph.project);
        let (level, marker) =
            (module.boundary.level, module.boundary.marker.map(|file| format!(", by {}", code(&project[file].path))));
        let pin = state
            .commit_sha
            .as_ref()
            .map(|commit| ("Commit", commit))
            .or(state.snapshot_hash.as_ref().map(|hash| ("Snapshot", hash)));
        let rows = [
            ("Path", code(module.path())),
            ("Module id", code(module.id())),
            (
                "Boundary",
                format!("level {}, {} confidence{}", level as u8, word(level.confidence()), marker.unwrap_or_default()),
            ),
            pin.map(|(kind, hash)| (kind, code(hash))).unwrap_or_default(),
            ("Dirty", if state.dirty_at_start { "yes" } else { "no" }.to_owned()),
            ("Sources hash", code(outline.sources_hash)),
            ("Footprint hash", code(outline.footprint_hash)),
        ];
        self.page.section("Provenance");
        self.page.table(["Field", "Value"], rows.map(|(field, value)| [field.to_owned(), value]));
        if !outline.footprint.is_empty() {
            self.page.paragraph(format!(
                "Footprint: {}",
                outline.footprint.iter().map(|file| code(&project[*file].path)).collect::<Vec<_>>().join(", ")
            ));
        }
    }
}

fn more(total: usize, page: String) -> Option<String> {
    (total > BRIEF_QUOTES).then(|| format!("The {page} has {} more.", total - BRIEF_QUOTES))
}

/// The info string of a code block.
fn language(anchor: &Anchor) -> &str {
    match path::extension(&anchor.file) {
        "py" | "pyi" => "python",
        "rs" => "rust",
        "rb" | "rake" => "ruby",
        "kt" => "kotlin",
        "cs" => "csharp",
        "ex" | "exs" => "elixir",
        "h" | "hh" | "hpp" | "cc" | "cxx" => "cpp",
        "vue" | "svelte" => "ts",
        "mts" | "cts" => "ts",
        "mjs" | "cjs" => "js",
        other => other,
    }
}
