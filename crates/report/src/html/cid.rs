//! The data of a CID's page.

use std::collections::BTreeMap;

use coderec_facts::Route;
use coderec_semantic::{EdgeKind, FileId, Symbol};
use coderec_source::{path, redact};
use coderec_syntax::{DeclKind, Timing};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::{Forge, block, excerpts, page, prose};
use crate::{Report, Triage};

/// Past this, only the symbols that other files use most are in the page, which has to stay quick
/// to load.
const MOST_SYMBOLS: usize = 30_000;
const SYMBOL_LINES: u32 = 3;
/// The sections of a card that follow its briefing.
const REFERENCE: [&str; 9] = [
    "Exports",
    "Types",
    "CSS tokens",
    "Behaviour contracts",
    "Assumptions",
    "Quality flags",
    "Importers",
    "Files",
    "Provenance",
];

fn route(it: &Route) -> Value {
    let guards: Vec<Value> = it
        .guards
        .iter()
        .map(|it| json!([it.name, it.anchor.to_string()]))
        .collect();
    json!({"method": it.method, "path": it.path, "name": it.handler_name, "handler": it.handler.to_string(), "declared": it.declared.to_string(), "guards": guards, "conditions": it.conditions})
}

impl Report<'_> {
    /// The functions and types of the product, and how many there are.
    fn symbols(&self) -> (Vec<Symbol>, usize) {
        let project = &self.graph.project;
        let of_file = project
            .files()
            .filter(|(_, it)| it.is_product())
            .flat_map(|(file, it)| {
                let declared = it.summary().into_iter().flat_map(|it| it.declared());
                let is_listed = |it: &coderec_syntax::Decl| {
                    it.kind == DeclKind::Function
                        || it.kind.is_type()
                        || it.kind == DeclKind::Variable && it.parent.is_none()
                };
                declared
                    .filter(move |(_, it)| {
                        is_listed(it) && !it.flags.contains(coderec_syntax::Flags::TEST)
                    })
                    .map(move |(decl, _)| Symbol { file, decl })
            });
        let mut all: Vec<Symbol> = of_file.collect();
        let total = all.len();
        if total > MOST_SYMBOLS {
            all.sort_by_cached_key(|it| {
                std::cmp::Reverse(self.graph.imports.references_to(*it).len())
            });
            all.truncate(MOST_SYMBOLS);
            all.sort_unstable();
        }
        (all, total)
    }

    /// `documents` are the CID's Markdown files, from which the first screen and the briefings are
    /// taken. `key` tells this project's drafts from those of others in a browser's storage.
    pub fn html(
        &self,
        documents: &BTreeMap<String, String>,
        triage: &Triage,
        key: &str,
        forge: Option<Forge>,
    ) -> String {
        let project = &self.graph.project;
        let cid = &self.cid;
        let files: Vec<FileId> = project
            .files()
            .filter(|(id, it)| it.is_product() && self.modules.of(*id).is_some())
            .map(|it| it.0)
            .collect();
        let place = |file: FileId| files.binary_search(&file).ok();
        let mut findings: FxHashMap<&str, usize> = FxHashMap::default();
        for it in cid.findings.iter().filter(|it| it.is_open()) {
            *findings.entry(&it.file).or_default() += 1;
        }
        let file = |id: &FileId| {
            let (it, churn) = (
                &project[*id],
                self.log.map_or(0, |log| {
                    log.of_file(&project[*id].path)
                        .filter(|it| !it.is_root)
                        .count()
                }),
            );
            json!([
                redact::clean(&it.path),
                self.modules.of(*id).map(|it| it.index()),
                it.lines,
                churn,
                findings.get(it.path.as_str()).unwrap_or(&0)
            ])
        };
        // An edge that only a type checker or a framework makes closes no cycle.
        let edges = self
            .graph
            .imports
            .edges
            .iter()
            .filter(|it| !it.is_auxiliary && it.kind != EdgeKind::Module);
        let edges = edges.filter_map(|it| {
            Some([
                place(it.from)?,
                place(it.to)?,
                usize::from(it.timing != Timing::Types && it.kind != EdgeKind::Convention),
            ])
        });
        let mut edges: Vec<[usize; 3]> = edges.collect();
        edges.sort_unstable_by_key(|it| (it[0], it[1], 1 - it[2]));
        edges.dedup_by_key(|it| (it[0], it[1]));
        let module = |(id, it): (_, &coderec_semantic::Module)| {
            let card = self
                .card_name(id)
                .and_then(|name| Some((name, prose::tree(documents.get(name)?, &REFERENCE))));
            json!({"path": redact::clean(it.path()), "files": it.product_files, "lines": it.product_lines, "card": card.as_ref().map(|it| it.0), "briefing": card.map(|it| it.1)})
        };
        let area = |it: &coderec_semantic::Area| {
            let name = format!(
                "{}{}",
                path::shown(&it.dir),
                if it.is_remainder && !it.dir.is_empty() {
                    " (the rest)"
                } else {
                    ""
                }
            );
            json!({"name": redact::clean(&name), "rest": it.is_remainder, "modules": it.modules.iter().map(|it| it.index()).collect::<Vec<_>>()})
        };
        let (symbols, symbol_count) = self.symbols();
        let mut data = json!({
            "kind": "cid",
            "name": cid.metadata.project_name,
            "key": key,
            "commit": cid.metadata.state.commit_sha,
            "forge": forge,
            "first_screen": documents.get("README.md").map(|it| prose::tree(it, &["Next"])),
            "areas": self.modules.areas.iter().map(area).collect::<Vec<_>>(),
            "modules": self.modules.all().map(module).collect::<Vec<_>>(),
            "routes": cid.routes.iter().chain(&cid.unknown_routes).map(route).collect::<Vec<_>>(),
            "env": cid.env,
            "findings": cid.findings,
            "notes": cid.metadata.inferred,
            "mechanisms": self.ledger.map_or(&[][..], |it| &it.mechanisms),
            "decisions": cid.decisions,
            "symbol_count": symbol_count,
        });
        let lines = symbols
            .iter()
            .map(|it| (it.file, it.get(project).line))
            .map(|(file, line)| (file, (line, line + SYMBOL_LINES)));
        data["source"] = excerpts::of(project, &data, lines.collect());
        let symbol = |it: &Symbol| {
            let decl = it.get(project);
            let owner = decl
                .parent
                .map(|decl| Symbol { decl, ..*it }.get(project))
                .filter(|it| it.kind != DeclKind::Namespace)
                .map(|it| it.subject.as_ref().unwrap_or(&it.name))
                .or(decl.subject.as_ref().filter(|_| decl.is_attached()));
            Some(json!([
                redact::clean(&owner.map_or(decl.name.to_string(), |owner| format!(
                    "{owner}.{}",
                    decl.name
                ))),
                place(it.file)?,
                decl.line
            ]))
        };
        data["symbols"] = symbols.iter().filter_map(symbol).collect();
        (data["files"], data["edges"]) = (files.iter().map(file).collect(), json!(edges));
        page(
            &data,
            &[
                block("verification", &cid.verification),
                block("claims", &cid.claims),
                block("decisions", &triage.rulings()),
            ],
        )
    }
}
