//! `modules/<name>.md`: a briefing of one page, then the reference.

use coderec_explain::outline::{BehaviourKind, Evidence, Note, NoteKind};
use coderec_facts::Route;
use coderec_rules::findings::Decision;
use coderec_semantic::{Link, ModuleId, Symbol};
use coderec_source::prose::{code, count, some_of, thousands};
use coderec_source::{Anchor, path};
use rustc_hash::FxHashMap;

use super::{Report, routes, users};
use crate::markdown::{self, Page, message};
use crate::names::word;

const STALE: &str = "> **Stale.** The sources or the footprint of this module have changed since this card was written.\n\n";

/// The text of a card, marked as stale.
pub fn stale_card(text: &str) -> String {
    format!("{STALE}{}", text.trim_start_matches(STALE))
}

/// What the cards need of the whole, gathered once.
pub(super) struct Context<'r> {
    /// By the module that they lead to.
    pub links_to: Vec<Vec<&'r Link>>,
    pub decisions: FxHashMap<&'r str, Vec<&'r Decision>>,
    /// By module, the routes that it handles, and the guards that every route of their frameworks
    /// has.
    pub routes: Vec<Vec<&'r Route>>,
    pub shared_terms: Vec<Vec<String>>,
    /// The routes that each declaration handles.
    handled: FxHashMap<Symbol, Vec<&'r Route>>,
}

impl<'r> Context<'r> {
    pub fn of(report: &'r Report) -> Self {
        let count = report.modules.all().len();
        let all = &report.wiring.routes;
        let (decisions, handled, shared_terms) = Default::default();
        let mut this = Self {
            links_to: vec![Vec::new(); count],
            routes: vec![Vec::new(); count],
            decisions,
            handled,
            shared_terms,
        };
        let all: Vec<&Route> = all
            .known
            .iter()
            .chain(&all.unknown)
            .filter(|it| !it.handler_missing)
            .collect();
        let mut shared: FxHashMap<&str, Vec<String>> = FxHashMap::default();
        for route in &all {
            if let Some(module) = report.module_of(&route.handler.file) {
                this.routes[module.index()].push(route);
            }
            if let Some(symbol) = route.symbol.filter(|_| !route.handler_name.is_empty()) {
                this.handled.entry(symbol).or_default().push(route);
            }
            let siblings = || {
                routes::shared(
                    &all.iter()
                        .copied()
                        .filter(|it| it.framework == route.framework)
                        .collect::<Vec<_>>(),
                )
            };
            shared.entry(&route.framework).or_insert_with(siblings);
        }
        this.shared_terms = this
            .routes
            .iter()
            .map(|own| {
                own.first()
                    .map(|it| shared[it.framework.as_str()].clone())
                    .unwrap_or_default()
            })
            .collect();
        for link in report.modules.links.iter() {
            this.links_to[link.to.index()].push(link);
        }
        let documented = report
            .cid
            .decisions
            .iter()
            .filter(|it| it.confidence == coderec_rules::findings::Confidence::Documented);
        for (module, decision) in documented.filter_map(|it| Some((it.module.as_deref()?, it))) {
            this.decisions.entry(module).or_default().push(decision);
        }
        this
    }
}

pub(super) struct Card<'r> {
    pub report: &'r Report<'r>,
    pub context: &'r Context<'r>,
    pub id: ModuleId,
    pub page: Page,
}

/// The first page of a card.
pub(super) fn briefing(report: &Report, context: &Context, id: ModuleId) -> String {
    started(report, context, id).page.finish()
}

fn started<'r>(report: &'r Report, context: &'r Context, id: ModuleId) -> Card<'r> {
    let module = &report.modules[id];
    let mut card = Card {
        report,
        context,
        id,
        page: Page::new(
            &(code(module.path())
                + if module.dir.is_empty() {
                    " (the root)"
                } else {
                    ""
                }),
        ),
    };
    card.briefing();
    card
}

pub(super) fn render(report: &Report, context: &Context, id: ModuleId) -> String {
    let mut card = started(report, context, id);
    card.exports();
    card.types();
    card.tokens();
    card.behaviours();
    card.notes();
    card.importers();
    card.files();
    card.provenance();
    card.page.finish()
}

impl Card<'_> {
    /// The paragraph before a quotation of code. The gates read its code spans in this order.
    fn claim(
        &mut self,
        symbol: Option<Symbol>,
        name: &str,
        anchor: &Anchor,
        hash: &str,
        extra: &str,
    ) {
        let (role, used) = symbol
            .map(|symbol| (self.role(symbol, anchor), users::of(self.report, symbol)))
            .unwrap_or_default();
        self.page.paragraph(format!(
            "**{}** {} · hash {}{extra}{role}{used}",
            code(name),
            code(anchor),
            code(hash)
        ));
    }

    /// What calls or loads a declaration from outside the code.
    fn role(&self, symbol: Symbol, anchor: &Anchor) -> String {
        let mut registered =
            coderec_semantic::run_of(&self.report.wiring.registered, symbol.file, |it| it.file)
                .iter();
        match (
            self.context.handled.get(&symbol),
            registered.find(|it| it.symbol == Some(symbol)),
        ) {
            (Some(routes), _) => {
                format!(
                    " · handles {}",
                    some_of(
                        routes
                            .iter()
                            .map(|it| code(format!("{} {}", it.method, it.path))),
                        2
                    )
                )
            }
            (_, Some(it)) => format!(
                " · registered by {} ({})",
                markdown::text(&it.framework),
                word(it.kind)
            ),
            _ if self
                .report
                .outline
                .entries
                .iter()
                .any(|it| it.anchor.line == anchor.line && it.file == symbol.file) =>
            {
                " · an entry point".to_owned()
            }
            _ => String::new(),
        }
    }

    fn exports(&mut self) {
        let exports = &self.report.outline.card(self.id).exports;
        if !exports.is_empty() {
            self.page.section("Exports");
        }
        for it in exports {
            self.claim(Some(it.symbol), &it.name, &it.anchor, &it.hash, "");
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
            for piece in it.pieces.iter() {
                self.page.code(language(&it.anchor), piece);
            }
        }
    }

    fn tokens(&mut self) {
        let rows = self.report.outline.card(self.id).tokens.iter().map(|it| {
            [
                code(&it.name),
                code(&it.value),
                if it.selector.is_empty() {
                    String::new()
                } else {
                    code(&it.selector)
                },
                code(&it.anchor),
            ]
        });
        self.page.table_section(
            "CSS tokens",
            "",
            ["Token", "Value", "Under", "Source"],
            rows,
        );
    }

    /// The gates read a block's anchor from the paragraph before it, and a row's from its last
    /// cell.
    fn behaviours(&mut self) {
        let all = &self.report.outline.card(self.id).behaviours;
        if !all.is_empty() {
            self.page.section("Behaviour contracts");
        }
        let name = |kind| match kind {
            BehaviourKind::RenderTree => "render tree",
            BehaviourKind::Metadata => "metadata",
            BehaviourKind::Document => "document",
            BehaviourKind::Branch => "branch",
            BehaviourKind::Guard => "guard",
            BehaviourKind::Redirect => "redirect",
        };
        for it in all.iter().filter(|it| it.kind.is_block()) {
            self.page.paragraph(format!(
                "**{}** {} · {}",
                code(&it.owner),
                code(&it.anchor),
                name(it.kind)
            ));
            self.page.code(
                if it.kind == BehaviourKind::RenderTree {
                    "text"
                } else {
                    language(&it.anchor)
                },
                &it.text,
            );
        }
        let rows = all.iter().filter(|it| !it.kind.is_block()).map(|it| {
            [
                code(&it.owner),
                name(it.kind).to_owned(),
                code(&it.text),
                code(&it.anchor),
            ]
        });
        self.page.table(["In", "Kind", "Code", "Source"], rows);
    }

    fn notes(&mut self) {
        for (title, are_flags) in [("Assumptions", false), ("Quality flags", true)] {
            let rows = self
                .report
                .outline
                .card(self.id)
                .notes
                .iter()
                .filter(|it| it.kind.is_flag() == are_flags)
                .map(|it| {
                    let kind = match it.kind {
                        NoteKind::Concurrency => "concurrency",
                        NoteKind::Ordering => "ordering",
                        NoteKind::Environment => "environment",
                        NoteKind::State => "state",
                        NoteKind::Precondition => "precondition",
                        NoteKind::Security => "SECURITY",
                        NoteKind::Inconsistency => "INCONSISTENCY",
                        NoteKind::Smell => "SMELL",
                        NoteKind::Debt => "DEBT",
                    };
                    let [what, code, source] = note(it);
                    [kind.to_owned(), what, code, source]
                });
            self.page.table_section(
                title,
                "The kind of each is inferred from its evidence.",
                ["Kind", "What", "Code", "Source"],
                rows,
            );
        }
    }

    fn importers(&mut self) {
        let project = &self.report.graph.project;
        let mut edges: Vec<_> = self.context.links_to[self.id.index()]
            .iter()
            .flat_map(|link| &link.edges)
            .collect();
        edges.sort_by_key(|edge| (edge.to, edge.from, edge.timing, edge.line));
        edges.dedup_by_key(|edge| (edge.to, edge.from));
        if !edges.is_empty() {
            self.page.section("Importers");
        }
        let rows = edges.into_iter().map(|edge| {
            [
                code(Anchor::line(&project[edge.from].path, edge.line)),
                code(&project[edge.to].path),
                word(edge.kind),
            ]
        });
        self.page.table(["Importer", "Imports", "Kind"], rows);
    }

    fn files(&mut self) {
        let project = &self.report.graph.project;
        let module = &self.report.modules[self.id];
        if module.product_files > 0 {
            self.page.section("Files");
        }
        let files = module
            .files
            .iter()
            .map(|file| &project[*file])
            .filter(|file| file.is_product());
        self.page.table(
            ["File", ">Lines"],
            files.map(|file| [code(&file.path), thousands(file.lines as usize)]),
        );
    }

    fn provenance(&mut self) {
        let report = self.report;
        let state = &self.report.cid.metadata.state;
        let module = &report.modules[self.id];
        let outline = report.outline.card(self.id);
        let project = &report.graph.project;
        let level = module.boundary.level;
        let marker = module
            .boundary
            .marker
            .map(|file| format!(", by {}", code(&project[file].path)));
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
                format!(
                    "level {}, {} confidence{}",
                    level as u8,
                    word(level.confidence()),
                    marker.unwrap_or_default()
                ),
            ),
            pin.map(|(kind, hash)| (kind, code(hash)))
                .unwrap_or_default(),
            (
                "Dirty",
                if state.dirty_at_start { "yes" } else { "no" }.to_owned(),
            ),
            ("Sources hash", code(outline.sources_hash)),
            ("Footprint hash", code(outline.footprint_hash)),
        ];
        self.page.section("Provenance");
        self.page.table(
            ["Field", "Value"],
            rows.map(|(field, value)| [field.to_owned(), value]),
        );
        if !outline.footprint.is_empty() {
            self.page.paragraph(format!(
                "Footprint: {}",
                outline
                    .footprint
                    .iter()
                    .map(|file| code(&project[*file].path))
                    .collect::<Vec<_>>()
                    .join(", ")
            ));
        }
    }
}

/// What a note says, its code, and the anchor of that. A quotation has its anchor with it.
pub(super) fn note(note: &Note) -> [String; 3] {
    match &note.evidence {
        Evidence::Words(quote) => [markdown::quote(quote), String::new(), String::new()],
        Evidence::Code(quote) => [
            message(&note.statement),
            code(&quote.text),
            code(&quote.anchor),
        ],
    }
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
