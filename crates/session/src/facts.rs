//! Implements the interface through which the gates of `verify` ask about an analysis.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use coderec_facts::{AcceptedGap, CoverageGap};
use coderec_report::{Metadata, StoreError};
use coderec_semantic::{Confidence, FileRole, GapKind, Symbol, run_of};
use coderec_source::prose::{code, count};
use coderec_source::{Omission, Redacted};
use coderec_verify::{
    ContractKind, Coverage, Documents, JSON_FILE, ModuleFacts, Quality, Verification,
};

use crate::Error;
use crate::analysis::Analysis;

/// A declaration that a module's card lists as part of its interface.
struct Contract<'a> {
    kind: ContractKind,
    symbol: Option<Symbol>,
    hash: &'a str,
}

/// The contracts of every card, by file and name. Overloads share a key.
type Contracts<'a> = HashMap<(&'a str, &'a str), Vec<Contract<'a>>>;

struct GateFacts<'a> {
    analysis: &'a Analysis,
    metadata: &'a Metadata,
    documents: Option<&'a BTreeMap<String, Redacted>>,
    contracts: Contracts<'a>,
    /// The file, the name and the value of each token on a card.
    tokens: HashSet<(&'a str, &'a str, &'a str)>,
    /// The access of the endpoints of each name.
    access: HashMap<&'a str, Vec<&'static str>>,
}

/// Runs the gates on the CID in `dir`. `documents` are the pages that `analysis` renders to, if the
/// CID's wording is to be compared with them.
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
        tokens.extend(card.tokens.iter().map(|token| {
            (
                token.anchor.file.as_str(),
                token.name.as_str(),
                token.value.as_str(),
            )
        }));
        for export in &card.exports {
            let key = (export.anchor.file.as_str(), export.name.as_str());
            contracts.entry(key).or_default().push(Contract {
                kind: ContractKind::Export,
                symbol: Some(export.symbol),
                hash: export.hash.as_str(),
            });
        }
        for declared in &card.types {
            let key = (declared.anchor.file.as_str(), declared.name.as_str());
            contracts.entry(key).or_default().push(Contract {
                kind: ContractKind::Type,
                symbol: declared.symbol,
                hash: declared.hash.as_str(),
            });
        }
    }
    let mut access: HashMap<&str, Vec<&str>> = HashMap::new();
    for endpoint in &analysis.facts().endpoints().endpoints {
        access
            .entry(&endpoint.name)
            .or_default()
            .push(endpoint.access.name());
    }
    Ok(coderec_verify::run(
        &cid,
        &**analysis.graph.project.tree(),
        &GateFacts {
            analysis,
            metadata,
            documents,
            contracts,
            tokens,
            access,
        },
    ))
}

impl<'a> GateFacts<'a> {
    fn contracts_named<'s>(&'s self, file: &'s str, name: &'s str) -> &'s [Contract<'s>] {
        let contracts: &Contracts<'s> = &self.contracts;
        contracts.get(&(file, name)).map_or(&[], Vec::as_slice)
    }
}

impl coderec_verify::Analysis for GateFacts<'_> {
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
        let escaping = graph.project.listing().left_out().iter().filter(|omitted| {
            omitted.reason == Omission::SymlinkOutside && self.metadata.settings.follow_symlinks
        });
        let unsure_extent = self
            .metadata
            .extent
            .as_ref()
            .filter(|extent| extent.confidence == Confidence::Low && !extent.waived);
        let unsure_scope = unsure_extent.map(|extent| {
            let place = match &extent.lowered_at {
                Some(place) => format!(" at {}", code(place)),
                None => String::new(),
            };
            format!(
                "Code is found by a computed name{place}, so the scope may lack callers. \
                --waive-low-confidence accepts that."
            )
        });
        Quality {
            unresolved: graph.imports.unresolved_share(),
            unresolved_aliases: graph.imports.unresolved_alias_share(),
            unparsed_lines: (unparsed, product().map(|file| file.lines as usize).sum()),
            unread_manifests: unread.collect(),
            boundary_notes: dropped.chain([rechecked]).collect(),
            unsure_scope,
            escaping_links: escaping.map(|omitted| omitted.path.clone()).collect(),
        }
    }

    fn coverage(&self) -> Coverage {
        let coverage = self.analysis.facts().coverage();
        let accepted = coverage.accepted.iter().map(AcceptedGap::sentences);
        let minor = coverage.minor.iter().map(CoverageGap::as_minor);
        Coverage {
            witnesses: coverage.witnesses,
            gaps: coverage.gaps.iter().map(|gap| gap.reason.clone()).collect(),
            notes: accepted.chain(minor).collect(),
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
                    .map(|behaviour| (behaviour.anchor.file.clone(), behaviour.text.clone()))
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
        let graph = &self.analysis.graph;
        let calls = &self.analysis.wired.calls;
        let user = graph.project.id(user);
        let places = self
            .contracts_named(file, name)
            .iter()
            .filter_map(|contract| contract.symbol.as_ref())
            .flat_map(|symbol| {
                let referenced = graph
                    .imports
                    .references_to(*symbol)
                    .iter()
                    .map(|reference| (reference.file, reference.line));
                referenced.chain(calls.to(graph, *symbol).map(|call| (call.from, call.line)))
            });
        places
            .filter(|(file, _)| Some(*file) == user)
            .map(|(_, line)| line)
            .collect()
    }

    fn has_contract(&self, kind: ContractKind, file: &str, name: &str, hash: &str) -> bool {
        self.contracts_named(file, name)
            .iter()
            .any(|contract| contract.kind == kind && contract.hash == hash)
    }

    fn has_token(&self, file: &str, name: &str, value: &str) -> bool {
        self.tokens.contains(&(file, name, value))
    }

    fn access_of(&self, endpoint: &str) -> &[&'static str] {
        self.access.get(endpoint).map_or(&[], Vec::as_slice)
    }

    fn has_variable(&self, name: &str) -> bool {
        !run_of(
            &self.analysis.wired.wiring.env.variables,
            name,
            |variable| &variable.name,
        )
        .is_empty()
    }

    fn versions(&self, workspace: &str, name: &str) -> Vec<&str> {
        let all = &self.analysis.graph.packages.dependencies;
        all.iter()
            .filter(|dependency| dependency.name == name && dependency.workspace == workspace)
            .filter_map(|dependency| dependency.version.as_deref())
            .collect()
    }

    fn documents(&self) -> Option<&BTreeMap<String, Redacted>> {
        self.documents
    }
}
