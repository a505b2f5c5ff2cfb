//! The pages of a CID, one to a file.

mod briefing;
mod card;
mod coherence;
mod coverage;
mod first_screen;
mod habits;
mod history;
mod register;
mod routes;
mod rules;
mod running;
mod status;
mod system_map;
mod users;

use std::collections::BTreeMap;

use coderec_explain::mechanisms::Ledger;
use coderec_explain::outline::{EntryPoint, Outline, Purpose, Reading, Reason, Step, StepKind};
use coderec_facts::Facts;
use coderec_facts::Wiring;
use coderec_rules::findings::{Confidence, Decision, Evidence, EvidenceKind, Finding, heading};
use coderec_semantic::{Calls, FileId, Graph, ModuleId, Modules, Quote};
use coderec_source::history::Log;
use coderec_source::prose::{code, count, some_of};
use coderec_verify::{DIGESTS_FILE, JSON_FILE, MODEL_MARK};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

pub use self::card::stale_card;
pub use self::rules::rules_page;
pub(crate) use self::status::headline;
pub use self::status::status_page;
use crate::markdown::{self, link, message};
use crate::{Artifacts, CID_VERSION, Cid, Metadata, ModuleEntry, names};

const MAP: &str = "system_map.md";
const COHERENCE: &str = "coherence_report.md";
const REGISTER: &str = "decision_register.md";
const INFERRED: &str = "*(inferred)*";

/// An analysis, and all that follows from it for the pages.
pub struct Report<'a> {
    pub(crate) graph: &'a Graph,
    calls: &'a Calls,
    pub(crate) modules: &'a Modules,
    wiring: &'a Wiring,
    outline: &'a Outline,
    pub(crate) log: Option<&'a Log>,
    pub(crate) ledger: Option<&'a Ledger>,
    /// By module, the path of its card if it has a current one.
    cards: Vec<Option<String>>,
    /// Its verification is empty until the gates have run.
    pub cid: Cid,
}

impl<'a> Report<'a> {
    pub fn new(
        Facts {
            graph,
            calls,
            wiring,
            modules,
            ..
        }: Facts<'a>,
        outline: &'a Outline,
        findings: &[Finding],
        decisions: &[Decision],
        metadata: Metadata,
    ) -> Self {
        let extent = metadata.extent.as_ref();
        let covers = |path: &str| {
            extent.is_none_or(|it| {
                it.covered
                    .binary_search_by(|own| own.as_str().cmp(path))
                    .is_ok()
            })
        };
        let cards: Vec<Option<String>> = modules
            .all()
            .zip(names::cards(modules))
            .map(|((_, it), card)| covers(it.path()).then_some(card))
            .collect();
        let entries = modules.all().zip(&cards).filter_map(|((id, it), card)| {
            let sources_hash = outline.card(id).sources_hash.to_string();
            let footprint_hash = outline.card(id).footprint_hash.to_string();
            Some(ModuleEntry {
                module_id: it.id(),
                path: it.path().to_owned(),
                card: card.clone()?,
                sources_hash,
                footprint_hash,
            })
        });
        let is_map = extent.is_some_and(|it| it.map_only);
        let is_kept = |it: &&Finding| {
            it.modules.iter().any(|path| covers(path))
                || extent.is_none_or(|own| it.modules.is_empty() || own.decided.contains(&it.id))
        };
        let findings: Vec<Finding> = findings
            .iter()
            .filter(|it| !is_map && is_kept(it))
            .cloned()
            .collect();
        let decisions = decisions
            .iter()
            .filter(|it| !is_map && it.module.as_deref().is_none_or(covers));
        let ratified = metadata.ratified.iter().filter_map(|it| {
            let finding = findings
                .iter()
                .find(|finding| finding.id == it.id && finding.is_open())?;
            Some(Decision {
                id: format!("DEC-{}", it.id.rsplit('-').next()?),
                title: finding.title.clone(),
                confidence: Confidence::Ratified,
                anchor: finding.anchor(),
                evidence: vec![Evidence::new(EvidenceKind::Triage, &it.rationale)],
                module: None,
            })
        });
        let cid = Cid {
            cid_version: CID_VERSION.to_owned(),
            artifacts: Artifacts {
                system_map: MAP.to_owned(),
                coherence_report: COHERENCE.to_owned(),
                decision_register: REGISTER.to_owned(),
                modules: entries.collect(),
            },
            verification: Default::default(),
            dependencies: graph.packages.dependencies.clone(),
            env: wiring.env.variables.clone(),
            unknown_env: wiring.env.unknown.clone(),
            flags: wiring.env.flags.clone(),
            routes: wiring.routes.known.clone(),
            unknown_routes: wiring.routes.unknown.clone(),
            library_routes: wiring.routes.library.clone(),
            processes: wiring.processes.clone(),
            stores: wiring.stores.clone(),
            decisions: decisions.cloned().chain(ratified).collect(),
            findings,
            gaps: graph.project.gaps(),
            claims: Vec::new(),
            not_analysed: ["findings", "decisions"]
                .into_iter()
                .filter(|_| is_map)
                .map(str::to_owned)
                .collect(),
            metadata,
        };
        Self {
            graph,
            calls,
            modules,
            wiring,
            outline,
            log: None,
            ledger: None,
            cards,
            cid,
        }
    }

    /// The same, with each module's history in its card.
    pub fn with_log(self, log: &'a Log) -> Self {
        Self {
            log: Some(log),
            ..self
        }
    }

    /// The same, with the mechanisms that must not break.
    pub fn with_ledger(self, ledger: &'a Ledger) -> Self {
        Self {
            ledger: Some(ledger),
            ..self
        }
    }

    /// The open findings that nobody has accepted.
    fn pending(&self) -> impl Iterator<Item = &Finding> {
        let accepted: FxHashSet<&str> = self
            .cid
            .metadata
            .ratified
            .iter()
            .map(|it| it.id.as_str())
            .collect();
        self.cid
            .findings
            .iter()
            .filter(move |it| it.is_open() && !accepted.contains(it.id.as_str()))
    }

    /// Every file but the two that people and the gates write, by its path in the CID.
    pub fn documents(&self) -> BTreeMap<String, String> {
        let ids: Vec<ModuleId> = self.modules.all().map(|(id, _)| id).collect();
        let context = card::Context::of(self);
        let mut documents: BTreeMap<String, String> = ids
            .into_par_iter()
            .filter_map(|id| {
                Some((
                    self.card_name(id)?.to_owned(),
                    card::render(self, &context, id),
                ))
            })
            .collect();
        let pages = [
            ("README.md", first_screen::render(self)),
            (COHERENCE, coherence::render(self)),
            (REGISTER, register::render(self)),
        ];
        let pages = pages.into_iter().filter(|_| !self.is_map()).chain([
            (MAP, system_map::render(self)),
            (JSON_FILE, self.cid.to_json()),
        ]);
        documents.extend(pages.map(|(name, text)| (name.to_owned(), text)));
        let digests = self
            .graph
            .project
            .foundations()
            .into_iter()
            .map(|(file, digest)| format!("{file}\t{digest}\n"));
        documents.insert(DIGESTS_FILE.to_owned(), digests.collect());
        documents
    }

    /// The briefing of each module, by its path.
    pub fn briefings(&self) -> BTreeMap<String, String> {
        let context = card::Context::of(self);
        let all = self.modules.all().collect::<Vec<_>>();
        all.into_par_iter()
            .map(|(id, it)| (it.path().to_owned(), card::briefing(self, &context, id)))
            .collect()
    }

    /// Whether the CID is the system map alone.
    pub fn is_map(&self) -> bool {
        self.cid
            .metadata
            .extent
            .as_ref()
            .is_some_and(|it| it.map_only)
    }

    /// The first screen, which a CID that is only a map does not store.
    pub fn first_screen(&self) -> String {
        first_screen::render(self)
    }

    /// What a model says of the module or the finding `of`, one paragraph for each statement.
    fn inferred(&self, page: &mut markdown::Page, of: &str) {
        for it in self.cid.metadata.inferred.iter().filter(|it| it.of == of) {
            let kind = names::word(it.kind);
            let said = &it.statement;
            page.paragraph(format!(
                "**{MODEL_MARK}** ({kind}, {}): {}",
                code(&said.model),
                markdown::cited(&said.text, &said.cited)
            ));
        }
    }

    pub(crate) fn card_name(&self, module: ModuleId) -> Option<&str> {
        self.cards[module.index()].as_deref()
    }

    fn path(&self, file: FileId) -> &str {
        &self.graph.project[file].path
    }

    /// The module of a file of any kind.
    fn module_of(&self, file: &str) -> Option<ModuleId> {
        self.graph
            .project
            .id(file)
            .and_then(|id| self.modules.of(id))
            .or_else(|| self.modules.around(file))
    }

    /// A module's path as a link to its card, from a page at the top of the CID.
    fn module_link(&self, module: ModuleId) -> String {
        let name = code(self.modules[module].path());
        self.card_name(module)
            .map_or(name.clone(), |card| link(&name, card))
    }

    fn purpose(&self, module: ModuleId) -> String {
        let names = |names: &[String]| names.iter().map(code).collect::<Vec<_>>().join(", ");
        match &self.outline.card(module).purpose {
            Purpose::Stated(quote) => markdown::quote(quote),
            Purpose::Provides(provided) => {
                format!("Other modules use it most for {}.", names(provided))
            }
            Purpose::Declares(declared) if declared.is_empty() => String::new(),
            Purpose::Declares(declared) => format!("Declares {}.", names(declared)),
        }
    }
}

fn reading(reading: &Reading) -> String {
    let spread = |files, modules| match modules {
        0 => count(files, "file"),
        _ => format!(
            "{}, across {}",
            count(files, "file"),
            count(modules, "other module")
        ),
    };
    let reason = match &reading.reason {
        Reason::EntryPoint => "a program starts here".to_owned(),
        Reason::Routes(routes) => format!("declares {}", count(*routes, "route")),
        Reason::Writes => "the main write".to_owned(),
        Reason::Used {
            files,
            modules,
            names,
        } if names.is_empty() => format!("used by {}", spread(*files, *modules)),
        Reason::Used {
            files,
            modules,
            names,
        } => {
            format!(
                "{}; used by {}",
                some_of(names.iter().map(code), 3),
                spread(*files, *modules)
            )
        }
        Reason::Gathers { files, modules } => format!("draws on {}", spread(*files, *modules)),
        Reason::Largest { lines } => count(*lines as usize, "line"),
    };
    format!("{}: {reason}", code(&reading.anchor))
}

/// The main write path as one chain.
fn chain(steps: &[Step]) -> String {
    let told = steps.iter().map(|it| {
        let name = if it.name.is_empty() {
            String::new()
        } else {
            format!(" {}", code(&it.name))
        };
        let verb = match it.kind {
            StepKind::Start | StepKind::Call => "",
            StepKind::Transaction => return format!("a transaction at {}", code(&it.anchor)),
            StepKind::Lock => return format!("a lock at {}", code(&it.anchor)),
            StepKind::Write => "writes",
            StepKind::Callback => "runs",
            StepKind::Enqueue => "enqueues",
        };
        format!("{verb}{name} at {}", code(&it.anchor))
            .trim_start()
            .to_owned()
    });
    told.collect::<Vec<_>>().join(" → ")
}

/// Facts with their labels, but for those that are empty.
pub(crate) fn labelled<const N: usize>(facts: [(&str, String); N]) -> Vec<String> {
    facts
        .into_iter()
        .filter(|(_, fact)| !fact.is_empty())
        .map(|(label, fact)| format!("**{label}:** {fact}"))
        .collect()
}

fn entry(entry: &EntryPoint) -> String {
    match &entry.command {
        Some((name, run)) => format!(
            "{} (the command {} runs {})",
            code(&entry.anchor),
            code(name),
            code(run)
        ),
        None => code(&entry.anchor),
    }
}

/// One line for findings of one cause.
fn finding_line(row: &[&Finding]) -> String {
    let first = row[0];
    let at = if row.len() > 1 { "as at" } else { "at" };
    let verdict = names::word(first.verdict);
    let severity = names::word(first.severity);
    format!(
        "{}, {at} {} ({verdict}, {severity})",
        message(&heading(row).0),
        code(first.anchor())
    )
}

/// A piece of evidence as a quotation with its anchor or its commit, or as plain text.
fn evidence(evidence: &Evidence) -> String {
    match (
        &evidence.anchor,
        evidence.commit.as_ref().zip(evidence.date.as_ref()),
    ) {
        (Some(anchor), _) if evidence.kind == EvidenceKind::Pattern => {
            format!("{} {}", message(&evidence.text), code(anchor))
                .trim_start()
                .to_owned()
        }
        (Some(anchor), _) => markdown::quote(&Quote {
            text: evidence.text.clone(),
            anchor: anchor.clone(),
        }),
        (_, Some((commit, date))) => markdown::said(&evidence.text, commit, date),
        _ => markdown::text(&evidence.text),
    }
}
