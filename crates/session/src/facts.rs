//! Hands an analysis to the gates, in their terms.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use coderec_report::{Metadata, StoreError};
use coderec_semantic::{Confidence, FileRole, GapKind, Symbol, run_of};
use coderec_source::prose::{code, count};
use coderec_source::{Omission, Redacted};
use coderec_verify::{ContractKind, Documents, JSON_FILE, ModuleFacts, Quality, Verification};

use crate::Error;
use crate::analysis::{Analysis, Wired};

/// The declarations that go by one name in one file, each with its kind of contract and its hash.
type Contracts<'a> = HashMap<(&'a str, &'a str), Vec<(ContractKind, Option<Symbol>, &'a str)>>;

struct Facts<'a> {
    analysis: &'a Analysis,
    metadata: &'a Metadata,
    documents: Option<&'a BTreeMap<String, Redacted>>,
    contracts: Contracts<'a>,
    /// The file, the name and the value of each.
    tokens: HashSet<(&'a str, &'a str, &'a str)>,
}

/// Runs the gates on the CID in `dir`. `documents` are its files as `analysis` gives them.
pub fn run_gates(
    dir: &Path,
    analysis: &Analysis,
    metadata: &Metadata,
    documents: Option<&BTreeMap<String, Redacted>>,
) -> Result<Verification, Error> {
    let cid = Documents::read(dir).map_err(|error| StoreError::Unreadable {
        path: dir.join(JSON_FILE),
        cause: error.to_string(),
    })?;
    let mut contracts = Contracts::new();
    let mut tokens = HashSet::new();
    for card in analysis
        .modules
        .all()
        .map(|(id, _)| analysis.outline.card(id))
    {
        tokens.extend(
            card.tokens
                .iter()
                .map(|it| (it.anchor.file.as_str(), it.name.as_str(), it.value.as_str())),
        );
        let exports = card.exports.iter().map(|it| {
            (
                &it.anchor,
                &it.name,
                (ContractKind::Export, Some(it.symbol), it.hash.as_str()),
            )
        });
        let types = card.types.iter().map(|it| {
            (
                &it.anchor,
                &it.name,
                (ContractKind::Type, it.symbol, it.hash.as_str()),
            )
        });
        for (anchor, name, contract) in exports.chain(types) {
            contracts
                .entry((&anchor.file, name))
                .or_default()
                .push(contract);
        }
    }
    Ok(coderec_verify::run(
        &cid,
        &**analysis.graph.project.tree(),
        &Facts {
            analysis,
            metadata,
            documents,
            contracts,
            tokens,
        },
    ))
}

impl<'a> Facts<'a> {
    fn named<'s>(
        &'s self,
        file: &'s str,
        name: &'s str,
    ) -> &'s [(ContractKind, Option<Symbol>, &'s str)] {
        let contracts: &Contracts<'s> = &self.contracts;
        contracts.get(&(file, name)).map_or(&[], Vec::as_slice)
    }
}

impl coderec_verify::Analysis for Facts<'_> {
    fn quality(&self) -> Quality {
        let Analysis { graph, modules, .. } = self.analysis;
        let product = || {
            graph
                .project
                .files()
                .map(|(_, file)| file)
                .filter(|file| file.is_source() && file.role == FileRole::Product)
        };
        let unparsed = product()
            .filter(|file| file.summary().is_none())
            .map(|file| file.lines as usize)
            .sum();
        let is_fixture = |file: &str| {
            graph
                .project
                .id(file)
                .is_some_and(|id| graph.project[id].role == FileRole::Test)
        };
        let unread = graph
            .project
            .gaps()
            .into_iter()
            .filter(|gap| gap.kind == GapKind::Manifest && !is_fixture(&gap.file));
        let unread = unread.map(|gap| {
            format!(
                "{}{} gave no versions: {}.",
                code(&gap.file),
                gap.line
                    .map(|line| format!(", line {line},"))
                    .unwrap_or_default(),
                gap.cause
            )
        });
        let rechecked = format!(
            "Module boundaries: {} re-checked, {} doubtful.",
            modules.all().len(),
            modules.doubts.len()
        );
        let dropped = modules.dropped.iter().map(|(level, failed)| {
            format!(
                "Level {} was given up after {}.",
                *level as u8,
                count(*failed, "failed re-check")
            )
        });
        let escaping = graph.project.listing().left_out().iter().filter(|it| {
            it.reason == Omission::SymlinkOutside && self.metadata.settings.follow_symlinks
        });
        Quality {
            unresolved: graph.imports.unresolved_share(),
            unresolved_aliases: graph.imports.unresolved_alias_share(),
            unparsed_lines: (unparsed, product().map(|file| file.lines as usize).sum()),
            unread_manifests: unread.collect(),
            boundary_notes: dropped.chain([rechecked]).collect(),
            unsure_scope: self.metadata.extent.as_ref().filter(|it| it.confidence == Confidence::Low && !it.waived).map(|it| {
                let place = it.lowered_at.as_ref().map(|at| format!(" at {}", code(at))).unwrap_or_default();
                format!("Code is found by a computed name{place}, so the scope may lack callers. --waive-low-confidence accepts that.")
            }),
            escaping_links: escaping.map(|it| it.path.clone()).collect(),
        }
    }

    fn modules(&self) -> Vec<ModuleFacts> {
        let facts = self.analysis.modules.all().map(|(id, module)| {
            let card = self.analysis.outline.card(id);
            ModuleFacts {
                path: module.path().to_owned(),
                sources_hash: card.sources_hash.to_string(),
                footprint_hash: card.footprint_hash.to_string(),
                behaviours: card
                    .behaviours
                    .iter()
                    .map(|it| (it.anchor.file.clone(), it.text.clone()))
                    .collect(),
            }
        });
        facts.collect()
    }

    fn digests(&self) -> BTreeMap<String, String> {
        self.analysis
            .graph
            .project
            .foundations()
            .into_iter()
            .map(|(file, digest)| (file.to_owned(), digest.to_string()))
            .collect()
    }

    fn imports(&self, from: &str, to: &str) -> bool {
        let graph = &self.analysis.graph;
        graph.project.id(from).is_some_and(|from| {
            graph
                .imports
                .from(from)
                .iter()
                .any(|edge| graph.project[edge.to].path == to)
        })
    }

    fn uses(&self, user: &str, file: &str, name: &str) -> Vec<u32> {
        let (
            Analysis {
                graph,
                wired: Wired { calls, .. },
                ..
            },
            user,
        ) = (self.analysis, self.analysis.graph.project.id(user));
        let places = self
            .named(file, name)
            .iter()
            .filter_map(|(_, symbol, _)| symbol.as_ref())
            .flat_map(|symbol| {
                let named = graph
                    .imports
                    .references_to(*symbol)
                    .iter()
                    .map(|it| (it.file, it.line));
                named.chain(calls.to(graph, *symbol).map(|it| (it.from, it.line)))
            });
        places
            .filter(|(file, _)| Some(*file) == user)
            .map(|(_, line)| line)
            .collect()
    }

    fn has_contract(&self, kind: ContractKind, file: &str, name: &str, hash: &str) -> bool {
        self.named(file, name)
            .iter()
            .any(|(its_kind, _, its_hash)| (*its_kind, *its_hash) == (kind, hash))
    }

    fn has_token(&self, file: &str, name: &str, value: &str) -> bool {
        self.tokens.contains(&(file, name, value))
    }

    fn has_route(&self, method: &str, path: &str) -> bool {
        let routes = &self.analysis.wired.wiring.routes;
        [&routes.known, &routes.unknown, &routes.library]
            .iter()
            .any(|list| {
                run_of(list, path, |it| &it.path)
                    .iter()
                    .any(|it| it.method == method)
            })
    }

    fn has_variable(&self, name: &str) -> bool {
        !run_of(&self.analysis.wired.wiring.env.variables, name, |it| {
            &it.name
        })
        .is_empty()
    }

    fn versions(&self, workspace: &str, name: &str) -> Vec<&str> {
        let all = &self.analysis.graph.packages.dependencies;
        all.iter()
            .filter(|it| it.name == name && it.workspace == workspace)
            .filter_map(|it| it.version.as_deref())
            .collect()
    }

    fn documents(&self) -> Option<&BTreeMap<String, Redacted>> {
        self.documents
    }
}
