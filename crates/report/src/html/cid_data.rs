//! The data of a CID's page.

use std::cmp::Reverse;

use coderec_facts::{Endpoint, EndpointTotals, Standing, endpoint_noun};
use coderec_packs::{Protocol, Surface};
use coderec_semantic::{Area, EdgeKind, FileId, ModuleId, Project, Symbol};
use coderec_source::{Redacted, path, redact};
use coderec_syntax::{Decl, DeclKind, Flags, Timing};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::{Forge, Part, excerpts, messages, page};
use crate::document::html;
use crate::pages::NEXT_SECTION;
use crate::{CidPages, Report, Triage};

/// Past this, only the symbols that other files use most are in the page, which has to stay quick
/// to load.
const MAX_SYMBOLS: usize = 30_000;
/// How many lines after the first of a symbol the page holds.
const SYMBOL_LINES: u32 = 3;

impl Report<'_> {
    /// `key` tells this project's drafts from those of others in a browser's storage.
    pub fn html(
        &self,
        pages: &CidPages,
        triage: &Triage,
        key: &str,
        forge: Option<Forge>,
    ) -> Redacted {
        let project = &self.graph.project;
        let cid = &self.cid;
        let first_screen = if self.is_map() {
            Value::Null
        } else {
            html::render(&pages.first_screen.without_sections(&[NEXT_SECTION]))
        };
        let mechanisms = self.ledger.map_or(&[][..], |ledger| &ledger.mechanisms);
        let all_symbols = listed_symbols(project);
        let symbol_count = all_symbols.len();
        let symbols = self.most_used(all_symbols);

        // `json!` copies the values that it is given, so the large ones are moved in afterwards.
        let mut data = json!({
            "kind": "cid",
            "name": cid.metadata.project_name,
            "key": key,
            "commit": cid.metadata.state.commit_sha,
            "forge": forge,
            "env": cid.env,
            "notes": cid.metadata.inferred,
            "symbol_count": symbol_count,
        });
        data["first_screen"] = first_screen;
        data["areas"] = self.modules.areas.iter().map(area).collect();
        data["modules"] = self
            .modules
            .all()
            .map(|(id, _)| self.module(id, pages))
            .collect();
        data["endpoints"] = cid.endpoints.iter().map(endpoint).collect();
        let totals = EndpointTotals::of(&cid.endpoints);
        data["endpoint_totals"] = json!({
            "served": totals.served(self.coverage),
            "apart": totals.apart(),
            "access": totals.access(),
            "is_partial": self.coverage.is_partial(Surface::Endpoints),
        });
        data["findings"] = cid.findings.iter().map(messages::finding).collect();
        data["mechanisms"] = mechanisms.iter().map(messages::mechanism).collect();
        data["decisions"] = cid.decisions.iter().map(messages::decision).collect();

        // The excerpts are those of the anchors in the data so far, and the start of each symbol.
        let symbol_lines = symbols.iter().map(|symbol| {
            let line = symbol.get(project).line;
            (symbol.file, line..=line + SYMBOL_LINES)
        });
        data["source"] = excerpts::of(project, &data, symbol_lines);

        let files = ListedFiles::of(self);
        data["symbols"] = symbols
            .iter()
            .filter_map(|symbol| files.symbol(*symbol))
            .collect();
        data["files"] = files.rows();
        data["edges"] = json!(files.edges());
        let parts = [
            Part::verification(&cid.verification),
            Part::claims(&cid.claims),
            Part::decisions(triage),
        ];
        page(&data, &parts)
    }

    fn most_used(&self, mut symbols: Vec<Symbol>) -> Vec<Symbol> {
        if symbols.len() > MAX_SYMBOLS {
            symbols.sort_by_cached_key(|symbol| {
                Reverse(self.graph.imports.references_to(*symbol).len())
            });
            symbols.truncate(MAX_SYMBOLS);
            symbols.sort_unstable();
        }
        symbols
    }

    fn module(&self, id: ModuleId, pages: &CidPages) -> Value {
        let module = &self.modules[id];
        let mut data = json!({
            "path": redact::clean(module.path()),
            "files": module.product_files,
            "lines": module.product_lines,
            "card": self.card_name(id),
        });
        data["briefing"] = pages.briefings.get(&id).map(html::render).into();
        data
    }
}

fn area(area: &Area) -> Value {
    let mut name = path::shown(&area.dir).to_owned();
    if area.is_remainder && !area.dir.is_empty() {
        name += " (the rest)";
    }
    let modules: Vec<usize> = area.modules.iter().map(|id| id.index()).collect();
    json!({"name": redact::clean(&name), "rest": area.is_remainder, "modules": modules})
}

fn endpoint(endpoint: &Endpoint) -> Value {
    let guards: Value = endpoint
        .guards
        .iter()
        .map(|guard| json!([guard.name, guard.anchor.to_string(), guard.kind]))
        .collect();
    let (badge, path) = match endpoint.protocol {
        Protocol::Http => endpoint.name.split_once(' ').unwrap_or_default(),
        other => (other.name(), endpoint.name.as_str()),
    };
    let remark = match endpoint.standing() {
        Standing::Served | Standing::Page => None,
        Standing::Library => Some("a library serves it"),
        Standing::Unanswered => Some("it has no handler"),
    };
    let has_access = endpoint.has_access() && !endpoint.handler_missing;
    json!({
        "badge": badge,
        "path": path,
        "noun": endpoint_noun(endpoint.protocol),
        "is_counted": endpoint.standing() == Standing::Served,
        "remark": remark,
        "service": endpoint.service,
        "name": endpoint.handler_name,
        "handler": endpoint.handler.as_ref().unwrap_or(&endpoint.declared).to_string(),
        "declared": endpoint.declared.to_string(),
        "access": has_access.then_some(endpoint.access),
        "guards": guards,
        "requires": endpoint.requires,
        "middleware": endpoint.middleware,
        "conditions": endpoint.conditions,
    })
}

/// The functions, types and global variables of the product.
fn listed_symbols(project: &Project) -> Vec<Symbol> {
    let is_listed = |decl: &Decl| {
        let is_global = decl.kind == DeclKind::Variable && decl.parent.is_none();
        (decl.kind == DeclKind::Function || decl.kind.is_type() || is_global)
            && !decl.flags.contains(Flags::TEST)
    };
    let mut symbols = Vec::new();
    for (file, source) in project.files() {
        if source.is_product()
            && let Some(summary) = source.summary()
        {
            let listed = summary.declared().filter(|(_, decl)| is_listed(decl));
            symbols.extend(listed.map(|(decl, _)| Symbol { file, decl }));
        }
    }
    symbols
}

/// The name of a symbol, after that of the type which it belongs to.
fn display_name(project: &Project, symbol: Symbol) -> String {
    let decl = symbol.get(project);
    let parent = decl
        .parent
        .map(|decl| Symbol { decl, ..symbol }.get(project));
    let owner = match parent {
        Some(parent) if parent.kind != DeclKind::Namespace => {
            Some(parent.subject.as_ref().unwrap_or(&parent.name))
        }
        _ if decl.is_attached() => decl.subject.as_ref(),
        _ => None,
    };
    match owner {
        Some(owner) => format!("{owner}.{}", decl.name),
        None => decl.name.to_string(),
    }
}

/// The product's files. The rest of the data refers to them by their positions here.
struct ListedFiles<'r> {
    report: &'r Report<'r>,
    /// Sorted.
    ids: Vec<FileId>,
}

impl<'r> ListedFiles<'r> {
    fn of(report: &'r Report) -> Self {
        let ids = report
            .graph
            .project
            .files()
            .filter(|(id, file)| file.is_product() && report.modules.of(*id).is_some())
            .map(|(id, _)| id)
            .collect();
        Self { report, ids }
    }

    fn position(&self, file: FileId) -> Option<usize> {
        self.ids.binary_search(&file).ok()
    }

    /// For each file its path, its module, its lines, its commits and its open findings.
    fn rows(&self) -> Value {
        let report = self.report;
        let mut findings: FxHashMap<&str, usize> = FxHashMap::default();
        for finding in report
            .cid
            .findings
            .iter()
            .filter(|finding| finding.is_open())
        {
            *findings.entry(&finding.file).or_default() += 1;
        }
        let row = |id: &FileId| {
            let file = &report.graph.project[*id];
            let commits = match report.log {
                Some(log) => log
                    .of_file(&file.path)
                    .filter(|commit| !commit.is_root)
                    .count(),
                None => 0,
            };
            let module = report.modules.of(*id).map(|module| module.index());
            let findings = findings.get(file.path.as_str()).unwrap_or(&0);
            json!([
                redact::clean(&file.path),
                module,
                file.lines,
                commits,
                findings
            ])
        };
        self.ids.iter().map(row).collect()
    }

    /// A symbol's name, its file and its line.
    fn symbol(&self, symbol: Symbol) -> Option<Value> {
        let project = &self.report.graph.project;
        let file = self.position(symbol.file)?;
        let name = display_name(project, symbol);
        Some(json!([
            redact::clean(&name),
            file,
            symbol.get(project).line
        ]))
    }

    /// For each pair of files of which one imports the other: their positions, and 1 if the import
    /// can close a cycle.
    fn edges(&self) -> Vec<[usize; 3]> {
        let mut edges = Vec::new();
        for edge in &self.report.graph.imports.edges {
            if edge.is_auxiliary || edge.kind == EdgeKind::Module {
                continue;
            }
            if let (Some(from), Some(to)) = (self.position(edge.from), self.position(edge.to)) {
                // An edge that only a type checker or a framework makes closes no cycle.
                let runs = edge.timing != Timing::Types && edge.kind != EdgeKind::Convention;
                edges.push([from, to, usize::from(runs)]);
            }
        }
        edges.sort_unstable_by_key(|&[from, to, runs]| (from, to, Reverse(runs)));
        edges.dedup_by_key(|&mut [from, to, _]| (from, to));
        edges
    }
}
