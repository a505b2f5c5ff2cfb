//! `modules/<name>.md`: the reference that follows the briefing of a module.

use coderec_explain::outline::{BehaviourKind, Evidence, NoteKind};
use coderec_facts::Endpoint;
use coderec_rules::findings::{Confidence, Decision};
use coderec_semantic::{Link, ModuleId, Symbol, run_of};
use coderec_source::prose::{count, thousands};
use coderec_source::{Anchor, Redacted, path};
use rustc_hash::FxHashMap;

use super::runtime::Handlers;
use super::{Report, endpoints, users};
use crate::document::{
    Document, Spans, Table, code, join, markdown, message, some_of, strong, text,
};
use crate::names::word;
use crate::phrases::{quote, yes_or_no};
use crate::{row, spans};

/// The text of a card that an earlier run wrote, marked as stale.
pub fn stale_card(stored: &str) -> Redacted {
    let mut warning = Document::new();
    warning.callout(spans![
        strong("Stale."),
        " The sources or the footprint of this module have changed since this card was written.",
    ]);
    let mut card = markdown::blocks(&warning);
    let unmarked = stored.trim_start_matches(card.as_str()).to_owned();
    card.push(&Redacted::stored(unmarked));
    card
}

/// What the cards need of the whole repository, gathered once. The vectors are indexed by module.
pub(super) struct CardContext<'r> {
    /// The links that lead to each module.
    pub links_to: Vec<Vec<&'r Link>>,
    /// The endpoints that each module handles.
    pub endpoints: Vec<Vec<&'r Endpoint>>,
    pub handlers: Handlers,
    /// The documented decisions, by the path of their module.
    pub decisions: FxHashMap<&'r str, Vec<&'r Decision>>,
    endpoints_by_handler: FxHashMap<Symbol, Vec<&'r Endpoint>>,
}

impl<'r> CardContext<'r> {
    pub fn of(report: &'r Report) -> Self {
        let module_count = report.modules.all().len();
        let mut links_to = vec![Vec::new(); module_count];
        for link in &report.modules.links {
            links_to[link.to.index()].push(link);
        }

        let mut endpoints_by_module: Vec<Vec<&Endpoint>> = vec![Vec::new(); module_count];
        let mut endpoints_by_handler: FxHashMap<Symbol, Vec<&Endpoint>> = FxHashMap::default();
        for (route, endpoint) in report.wiring.routes.all().zip(&report.cid.endpoints) {
            if !endpoints::is_answered(endpoint) {
                continue;
            }
            if let Some(module) = report.module_of(&route.handler.file) {
                endpoints_by_module[module.index()].push(endpoint);
            }
            if let Some(symbol) = route.symbol
                && !route.handler_name.is_empty()
            {
                endpoints_by_handler
                    .entry(symbol)
                    .or_default()
                    .push(endpoint);
            }
        }

        let mut decisions: FxHashMap<&str, Vec<&Decision>> = FxHashMap::default();
        for decision in &report.cid.decisions {
            if let Some(module) = &decision.module
                && decision.confidence == Confidence::Documented
            {
                decisions.entry(module).or_default().push(decision);
            }
        }
        Self {
            links_to,
            endpoints: endpoints_by_module,
            handlers: Handlers::of(report),
            decisions,
            endpoints_by_handler,
        }
    }
}

pub(super) struct Card<'r> {
    pub report: &'r Report<'r>,
    pub context: &'r CardContext<'r>,
    pub id: ModuleId,
}

/// The start of the paragraph before a contract's code. The gates read its code spans in this
/// order.
fn contract_head(name: &str, anchor: &Anchor, hash: &str) -> Spans {
    spans![strong(code(name)), " ", anchor, " · hash ", code(hash)]
}

impl Card<'_> {
    pub fn reference(&self) -> Document {
        let mut page = Document::new();
        self.exports(&mut page);
        self.types(&mut page);
        self.css_tokens(&mut page);
        self.behaviours(&mut page);
        self.notes(&mut page);
        self.importers(&mut page);
        self.files(&mut page);
        self.provenance(&mut page);
        page
    }

    /// What reaches a declaration, with a separator before each part.
    fn usage(&self, symbol: Symbol, anchor: &Anchor) -> Spans {
        let mut usage = Spans::new();
        let role = self.role(symbol, anchor);
        for part in role.into_iter().chain(users::of(self.report, symbol)) {
            usage.push(" · ");
            usage.push(part);
        }
        usage
    }

    /// What calls or loads a declaration from outside the code.
    fn role(&self, symbol: Symbol, anchor: &Anchor) -> Option<Spans> {
        let report = self.report;
        if let Some(handled) = self.context.endpoints_by_handler.get(&symbol) {
            let names = handled.iter().map(|endpoint| code(&endpoint.name));
            return Some(spans!["handles ", some_of(names, 2)]);
        }
        let registered = run_of(&report.wiring.registered, symbol.file, |entry| entry.file);
        if let Some(entry) = registered.iter().find(|entry| entry.symbol == Some(symbol)) {
            let kind = format!(" ({})", word(entry.kind));
            return Some(spans!["registered by ", text(&*entry.framework), kind]);
        }
        let mut entries = report.outline.entries.iter();
        entries
            .any(|entry| entry.anchor.line == anchor.line && entry.file == symbol.file)
            .then(|| text("an entry point"))
    }

    fn exports(&self, page: &mut Document) {
        let exports = &self.report.outline.card(self.id).exports;
        if !exports.is_empty() {
            page.section("Exports");
        }
        for export in exports {
            page.paragraph(spans![
                contract_head(&export.name, &export.anchor, &export.hash),
                self.usage(export.symbol, &export.anchor),
            ]);
            page.code_block(language(&export.anchor), &export.text);
        }
    }

    fn types(&self, page: &mut Document) {
        let types = &self.report.outline.card(self.id).types;
        if !types.is_empty() {
            page.section("Types");
        }
        for contract in types {
            let mut head = contract_head(&contract.name, &contract.anchor, &contract.hash);
            match (contract.pieces.len(), contract.fields) {
                (1, _) => {}
                (_, 0) => head.push(" · its start and end"),
                (_, fields) => head.push(format!(
                    " · the first and last of {}",
                    count(fields, "field")
                )),
            }
            if let Some(symbol) = contract.symbol {
                head.push(self.usage(symbol, &contract.anchor));
            }
            page.paragraph(head);
            for piece in &contract.pieces {
                page.code_block(language(&contract.anchor), piece);
            }
        }
    }

    fn css_tokens(&self, page: &mut Document) {
        let mut table = Table::new(["Token", "Value", "Under", "Source"]);
        for token in &self.report.outline.card(self.id).tokens {
            let selector = (!token.selector.is_empty()).then(|| code(&token.selector));
            table.push(row![
                code(&token.name),
                code(&token.value),
                selector,
                &token.anchor
            ]);
        }
        page.table_section("CSS tokens", "", table);
    }

    /// The gates read a block's anchor from the paragraph before it, and a row's from its last
    /// cell.
    fn behaviours(&self, page: &mut Document) {
        let behaviours = &self.report.outline.card(self.id).behaviours;
        if !behaviours.is_empty() {
            page.section("Behaviour contracts");
        }
        let mut table = Table::new(["In", "Kind", "Code", "Source"]);
        for behaviour in behaviours {
            let owner = code(&behaviour.owner);
            let kind = behaviour_name(behaviour.kind);
            if behaviour.kind.is_block() {
                let language = match behaviour.kind {
                    BehaviourKind::RenderTree => "text",
                    _ => language(&behaviour.anchor),
                };
                page.paragraph(spans![strong(owner), " ", &behaviour.anchor, " · ", kind]);
                page.code_block(language, &behaviour.text);
            } else {
                table.push(row![owner, kind, code(&behaviour.text), &behaviour.anchor]);
            }
        }
        page.table(table);
    }

    fn notes(&self, page: &mut Document) {
        let mut assumptions = Table::new(["Kind", "What", "Code", "Source"]);
        let mut flags = assumptions.clone();
        for note in &self.report.outline.card(self.id).notes {
            let kind = note_name(note.kind);
            let row = match &note.evidence {
                // A quotation has its anchor with it.
                Evidence::Words(words) => row![kind, quote(words), "", ""],
                Evidence::Code(excerpt) => {
                    row![
                        kind,
                        message(&note.statement),
                        code(&excerpt.text),
                        &excerpt.anchor
                    ]
                }
            };
            if note.kind.is_flag() {
                flags.push(row);
            } else {
                assumptions.push(row);
            }
        }
        let explanation = "The kind of each is inferred from its evidence.";
        page.table_section("Assumptions", explanation, assumptions);
        page.table_section("Quality flags", explanation, flags);
    }

    fn importers(&self, page: &mut Document) {
        let report = self.report;
        let links = &self.context.links_to[self.id.index()];
        let mut edges: Vec<_> = links.iter().flat_map(|link| &link.edges).collect();
        edges.sort_by_key(|edge| (edge.to, edge.from, edge.timing, edge.line));
        edges.dedup_by_key(|edge| (edge.to, edge.from));
        let mut table = Table::new(["Importer", "Imports", "Kind"]);
        for edge in edges {
            table.push(row![
                report.anchor(edge.from, edge.line),
                code(report.path(edge.to)),
                word(edge.kind),
            ]);
        }
        page.table_section("Importers", "", table);
    }

    fn files(&self, page: &mut Document) {
        let mut table = Table::new(["File", "Lines"]).align_right(["Lines"]);
        for id in &self.report.modules[self.id].files {
            let file = &self.report.graph.project[*id];
            if file.is_product() {
                table.push(row![code(&file.path), thousands(file.lines as usize)]);
            }
        }
        page.table_section("Files", "", table);
    }

    fn provenance(&self, page: &mut Document) {
        let report = self.report;
        let state = &report.cid.metadata.state;
        let module = &report.modules[self.id];
        let outline = report.outline.card(self.id);
        let level = module.boundary.level;
        let mut boundary = text(format!(
            "level {}, {} confidence",
            level as u8,
            word(level.confidence())
        ));
        if let Some(marker) = module.boundary.marker {
            boundary.push(spans![", by ", code(report.path(marker))]);
        }

        let mut table = Table::new(["Field", "Value"]);
        table.push(row!["Path", code(module.path())]);
        table.push(row!["Module id", code(module.id())]);
        table.push(row!["Boundary", boundary]);
        if let Some(commit) = &state.commit_sha {
            table.push(row!["Commit", code(commit)]);
        } else if let Some(hash) = &state.snapshot_hash {
            table.push(row!["Snapshot", code(hash)]);
        }
        table.push(row!["Dirty", yes_or_no(state.dirty_at_start)]);
        table.push(row!["Sources hash", code(outline.sources_hash)]);
        table.push(row!["Footprint hash", code(outline.footprint_hash)]);
        page.table_section("Provenance", "", table);
        if !outline.footprint.is_empty() {
            let files = outline
                .footprint
                .iter()
                .map(|file| code(report.path(*file)));
            page.paragraph(spans!["Footprint: ", join(files, ", ")]);
        }
    }
}

fn behaviour_name(kind: BehaviourKind) -> &'static str {
    match kind {
        BehaviourKind::RenderTree => "render tree",
        BehaviourKind::Metadata => "metadata",
        BehaviourKind::Document => "document",
        BehaviourKind::Branch => "branch",
        BehaviourKind::Guard => "guard",
        BehaviourKind::Middleware => "middleware",
        BehaviourKind::Redirect => "redirect",
    }
}

fn note_name(kind: NoteKind) -> &'static str {
    match kind {
        NoteKind::Concurrency => "concurrency",
        NoteKind::Ordering => "ordering",
        NoteKind::Environment => "environment",
        NoteKind::State => "state",
        NoteKind::Precondition => "precondition",
        NoteKind::Security => "SECURITY",
        NoteKind::Inconsistency => "INCONSISTENCY",
        NoteKind::Smell => "SMELL",
        NoteKind::Debt => "DEBT",
    }
}

/// The name by which Markdown viewers know the language of the code at `anchor`.
fn language(anchor: &Anchor) -> &str {
    match path::extension(&anchor.file) {
        "py" | "pyi" => "python",
        "rs" => "rust",
        "rb" | "rake" => "ruby",
        "kt" => "kotlin",
        "cs" => "csharp",
        "ex" | "exs" => "elixir",
        "h" | "hh" | "hpp" | "cc" | "cxx" => "cpp",
        "vue" | "svelte" | "mts" | "cts" => "ts",
        "mjs" | "cjs" => "js",
        other => other,
    }
}
