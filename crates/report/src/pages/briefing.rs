//! The top of a card: one page, whatever the size of the module.

use coderec_explain::mechanisms::Mechanism;
use coderec_explain::outline::{Evidence, ModuleType, NoteKind};
use coderec_rules::findings::{heading, rows};
use coderec_semantic::{Confidence, FileRole};
use coderec_source::Anchor;
use coderec_source::prose::count;

use super::card::Card;
use super::{endpoints, history, phrases, register, runtime};
use crate::cid::{COHERENCE_FILE, MAP_FILE, REGISTER_FILE};
use crate::document::{Document, Spans, code, labelled, link, message, some_of, strong, text};
use crate::phrases::{inferred, quote};
use crate::{ledger, spans};

// These limits keep a briefing to one page.
/// How many names a line lists.
pub(super) const MAX_NAMES: usize = 8;
/// How many long entries a line or a section has.
const MAX_ENTRIES: usize = 4;
const MAX_MECHANISMS: usize = 6;
/// Comments on order and concurrency fill their section up to this many lines.
const FRAGILE_LINES: usize = 5;
/// So many of those comments are shown even beside many mechanisms.
const MIN_FRAGILE_NOTES: usize = 2;
const MAX_GUARD_GROUPS: usize = 5;

/// A link from a card to a page at the top of the CID.
fn link_up(label: impl Into<Spans>, page: &str) -> Spans {
    link(label, format!("../{page}"))
}

/// Keeps the first [`MAX_ENTRIES`] of `lines`, and says that `page` has the rest.
fn first_entries(lines: impl ExactSizeIterator<Item = Spans>, page: Spans) -> Vec<Spans> {
    let rest = lines.len().saturating_sub(MAX_ENTRIES);
    let mut shown: Vec<Spans> = lines.take(MAX_ENTRIES).collect();
    if rest > 0 {
        shown.push(spans!["The ", page, format!(" has {rest} more.")]);
    }
    shown
}

fn is_quoted_by(mechanisms: &[&Mechanism], anchor: &Anchor) -> bool {
    mechanisms
        .iter()
        .any(|mechanism| ledger::quotes(mechanism, anchor))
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
    pub fn briefing(&self) -> Document {
        let report = self.report;
        let module = &report.modules[self.id];
        let mut title = code(module.path());
        if module.dir.is_empty() {
            title.push(" (the root)");
        }
        let mut page = Document::titled(title);
        page.paragraph(phrases::module_purpose(report, self.id));
        phrases::model_notes(report, &mut page, module.path());
        page.paragraph(self.kind_and_size());
        phrases::read_first_section(&mut page, &report.outline.card(self.id).reading);
        page.list_section("Entry points", self.entry_points());
        page.list_section("State", self.state());
        let write_path = &report.outline.write_path;
        if write_path.iter().any(|step| self.holds(&step.anchor.file)) {
            phrases::write_path_section(&mut page, write_path);
        }

        let is_own = |mechanism: &Mechanism| mechanism.module.as_deref() == Some(module.path());
        let mechanisms = match report.ledger {
            Some(ledger) => ledger.foremost(is_own),
            None => Vec::new(),
        };
        let shown = &mechanisms[..mechanisms.len().min(MAX_MECHANISMS)];
        page.list_section("Must not break", self.fragile(shown, mechanisms.len()));
        page.list_section("Dependencies", self.dependencies());
        page.list_section("Findings", self.findings());
        page.list_section("Why it is this way", self.reasons(shown));
        page.list_section("History", history::of_module(report, module));
        page.paragraph(self.caveats());
        page
    }

    /// Whether `file`, which may be of any kind, belongs to this module.
    fn holds(&self, file: &str) -> bool {
        self.report.module_of(file) == Some(self.id)
    }

    fn kind_and_size(&self) -> Spans {
        let module = &self.report.modules[self.id];
        let mut line = spans![
            strong(module.boundary.kind),
            format!(" · {} ", type_name(self.report.outline.card(self.id).kind)),
            inferred(),
            format!(
                " · {} in {}",
                count(module.product_lines, "line"),
                count(module.product_files, "file")
            ),
        ];
        let others = self.other_files();
        if !others.is_empty() {
            line.push(spans![", without ", some_of(others, MAX_ENTRIES)]);
        }
        line
    }

    /// How many files of each role the module has beside the product's own.
    fn other_files(&self) -> Vec<String> {
        let project = &self.report.graph.project;
        let files = &self.report.modules[self.id].files;
        let mut counts = Vec::new();
        for (role, noun) in [
            (FileRole::Test, "test file"),
            (FileRole::Migration, "migration file"),
            (FileRole::Generated, "generated file"),
            (FileRole::Vendored, "vendored file"),
            (FileRole::Minified, "minified file"),
        ] {
            let number = files
                .iter()
                .filter(|file| project[**file].role == role)
                .count();
            if number > 0 {
                counts.push(count(number, noun));
            }
        }
        counts
    }

    fn entry_points(&self) -> Vec<Spans> {
        let report = self.report;
        let mut lines: Vec<Spans> = report
            .outline
            .entries
            .iter()
            .filter(|entry| self.holds(&entry.anchor.file))
            .take(MAX_ENTRIES)
            .map(phrases::entry_point)
            .collect();
        lines.extend(endpoints::by_guards(
            &self.context.endpoints[self.id.index()],
            MAX_GUARD_GROUPS,
        ));
        let groups = runtime::entry_groups(report, |entry| {
            report.modules.of(entry.file) == Some(self.id) && !self.context.handlers.has(entry)
        });
        lines.extend(groups.iter().map(|group| group.line(report, 3)));

        let processes = report
            .wiring
            .processes
            .iter()
            .filter(|process| {
                process
                    .program
                    .as_ref()
                    .is_some_and(|file| self.holds(file))
            })
            .map(|process| spans![code(&process.name), " by ", &process.anchor]);
        let processes = some_of(processes, MAX_ENTRIES);
        if !processes.is_empty() {
            lines.push(spans!["Run as a process: ", processes]);
        }
        lines
    }

    fn state(&self) -> Vec<Spans> {
        let report = self.report;
        let project = &report.graph.project;
        let outline = report.outline.card(self.id);
        let models = outline.owns.iter().map(|model| {
            let anchor = report.anchor(model.file, model.get(project).line);
            spans![code(model.qualified(project)), " ", anchor]
        });
        let tables = outline
            .types
            .iter()
            .filter(|contract| contract.symbol.is_none())
            .map(|table| code(&table.name));
        let used_stores = report.wiring.stores.iter().filter(|store| store.used);
        let stores = used_stores.filter_map(|store| {
            let anchor = store
                .evidence
                .iter()
                .find(|anchor| self.holds(&anchor.file))?;
            Some(spans![&store.name, " ", anchor])
        });
        let variables = report
            .wiring
            .env
            .variables
            .iter()
            .filter(|variable| variable.reads.iter().any(|read| self.holds(&read.file)))
            .map(|variable| code(&variable.name));
        labelled([
            ("Models", some_of(models, 6)),
            ("Tables", some_of(tables, MAX_NAMES)),
            ("Stores and services", some_of(stores, MAX_ENTRIES)),
            ("Variables", some_of(variables, 6)),
        ])
    }

    /// The riskiest of the module's `total` mechanisms, and then what its comments say of order and
    /// concurrency.
    fn fragile(&self, mechanisms: &[&Mechanism], total: usize) -> Vec<Spans> {
        let mut notes = Vec::new();
        for note in &self.report.outline.card(self.id).notes {
            let (Evidence::Words(evidence) | Evidence::Code(evidence)) = &note.evidence;
            if note.kind > NoteKind::Ordering || is_quoted_by(mechanisms, &evidence.anchor) {
                continue;
            }
            match note.evidence {
                Evidence::Words(_) => notes.push(quote(evidence)),
                // The ledger already has every lock and transaction.
                Evidence::Code(_) if note.kind == NoteKind::Concurrency && total > 0 => {}
                Evidence::Code(_) => {
                    notes.push(spans![message(&note.statement), " ", &evidence.anchor]);
                }
            }
        }
        let room = FRAGILE_LINES
            .saturating_sub(mechanisms.len())
            .max(MIN_FRAGILE_NOTES);
        let hidden_notes = notes.len().saturating_sub(room);
        let hidden_mechanisms = total - mechanisms.len();

        let mut lines: Vec<Spans> = mechanisms.iter().copied().map(ledger::line).collect();
        lines.extend(notes.into_iter().take(room));
        if hidden_mechanisms > 0 {
            lines.push(message(&format!(
                "`coderec mechanisms` has {hidden_mechanisms} more."
            )));
        }
        if hidden_notes > 0 {
            lines.push(text(format!(
                "The assumptions below have {hidden_notes} more."
            )));
        }
        lines
    }

    fn findings(&self) -> Vec<Spans> {
        let path = self.report.modules[self.id].path();
        let pending = self.report.pending();
        let causes =
            rows(pending.filter(|finding| finding.modules.iter().any(|module| module == path)));
        let lines = causes.iter().map(|cause| {
            let (_, id) = heading(cause);
            spans![
                phrases::finding_line(cause),
                " ",
                link_up(code(id), COHERENCE_FILE)
            ]
        });
        first_entries(lines, link_up("coherence report", COHERENCE_FILE))
    }

    /// The module's documented decisions, but for those that the lines of `mechanisms` quote.
    fn reasons(&self, mechanisms: &[&Mechanism]) -> Vec<Spans> {
        let path = self.report.modules[self.id].path();
        let mut decisions = self
            .context
            .decisions
            .get(path)
            .cloned()
            .unwrap_or_default();
        decisions.retain(|decision| !is_quoted_by(mechanisms, &decision.anchor));
        let lines = decisions.into_iter().map(register::reason);
        first_entries(lines, link_up("decision register", REGISTER_FILE))
    }

    /// What the card may have missed.
    fn caveats(&self) -> Spans {
        let report = self.report;
        let files = report.modules[self.id]
            .files
            .iter()
            .map(|file| &report.graph.project[*file]);
        let unparsed = files
            .filter(|file| file.is_product() && file.summary().is_none())
            .count();
        let mut caveats = Spans::new();
        if unparsed > 0 {
            caveats.push(spans![
                strong(format!("{} not parsed.", count(unparsed, "file"))),
                " "
            ]);
        }
        caveats.push(
            "Callers and users are those that scopes and types show, so there may be more; tests \
             are counted apart.",
        );
        if let (Confidence::Low, Some(anchor)) = &report.outline.card(self.id).callers {
            caveats.push(spans![" Code is found by a computed name at ", anchor, "."]);
        }
        let not_read = link_up("what was not looked at", &format!("{MAP_FILE}#not-read"));
        spans![caveats, " See ", not_read, "."]
    }
}
