//! The pages of a CID, one to a file.

mod card;
mod coherence;
mod coverage;
mod first_screen;
mod register;
mod status;
mod system_map;
mod users;

use std::collections::BTreeMap;

use coderec_findings::{Confidence, Decision, Evidence, EvidenceKind, Finding};
use coderec_gates::{DIGESTS_FILE, JSON_FILE};
use coderec_graph::outline::{Entry, Outline, Purpose, Quote, Reading, Reason};
use coderec_graph::{Calls, Graph, ModuleId, Modules};
use coderec_source::prose::{code, count, some_of};
use rayon::prelude::*;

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
    graph: &'a Graph,
    calls: &'a Calls,
    modules: &'a Modules,
    outline: &'a Outline,
    /// Its verification is empty until the gates have run.
    pub cid: Cid,
}

impl<'a> Report<'a> {
    pub fn new(
        graph: &'a Graph,
        calls: &'a Calls,
        modules: &'a Modules,
        outline: &'a Outline,
        findings: &[Finding],
        decisions: &[Decision],
        metadata: Metadata,
    ) -> Self {
        let entries = modules.all().zip(names::cards(modules)).map(|((_, it), card)| ModuleEntry {
            module_id: it.id(),
            path: it.path().to_owned(),
            card,
        });
        let ratified = metadata.ratified.iter().filter_map(|it| {
            let finding = findings.iter().find(|finding| finding.id == it.id && finding.is_open())?;
            Some(Decision {
                id: format!("DEC-{}", it.id.rsplit('-').next()?),
                title: finding.title.clone(),
                confidence: Confidence::Ratified,
                anchor: finding.anchor(),
                evidence: vec![Evidence { kind: EvidenceKind::Triage, text: it.rationale.clone(), anchor: None }],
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
            env: Vec::new(),
            routes: Vec::new(),
            findings: findings.to_vec(),
            decisions: decisions.iter().cloned().chain(ratified).collect(),
            gaps: graph.project.gaps(),
            not_analysed: ["env", "routes"].map(str::to_owned).into(),
            metadata,
        };
        Self { graph, calls, modules, outline, cid }
    }

    /// Every file but the two that people and the gates write, by its path in the CID.
    pub fn documents(&self) -> BTreeMap<String, String> {
        let ids: Vec<ModuleId> = self.modules.all().map(|(id, _)| id).collect();
        let context = card::Context::of(self);
        let mut documents: BTreeMap<String, String> =
            ids.into_par_iter().map(|id| (self.card_name(id).to_owned(), card::render(self, &context, id))).collect();
        let pages = [
            ("README.md", first_screen::render(self)),
            (MAP, system_map::render(self)),
            (COHERENCE, coherence::render(self)),
            (REGISTER, register::render(self)),
            (JSON_FILE, self.cid.to_json()),
        ];
        documents.extend(pages.map(|(name, text)| (name.to_owned(), text)));
        let digests = self.graph.project.foundations().into_iter().map(|(file, digest)| format!("{file}\t{digest}\n"));
        documents.insert(DIGESTS_FILE.to_owned(), digests.collect());
        documents
    }

    fn card_name(&self, module: ModuleId) -> &str {
        &self.cid.artifacts.modules[module.index()].card
    }

    /// A module's path as a link to its card, from a page at the top of the CID.
    fn module_link(&self, module: ModuleId) -> String {
        link(&code(self.modules[module].path()), self.card_name(module))
    }

    fn purpose(&self, module: ModuleId) -> String {
        let names = |names: &[String]| names.iter().map(code).collect::<Vec<_>>().join(", ");
        match &self.outline.card(module).purpose {
            Purpose::Stated(quote) => markdown::quote(quote),
            Purpose::Provides(provided) => format!("Other modules use it most for {}.", names(provided)),
            Purpose::Declares(declared) if declared.is_empty() => String::new(),
            Purpose::Declares(declared) => format!("Declares {}.", names(declared)),
        }
    }
}

fn reading(reading: &Reading) -> String {
    let spread = |files, modules| match modules {
        0 => count(files, "file"),
        _ => format!("{}, across {}", count(files, "file"), count(modules, "other module")),
    };
    let reason = match &reading.reason {
        Reason::Entry => "a program starts here".to_owned(),
        Reason::Used { files, modules, names } if names.is_empty() => format!("used by {}", spread(*files, *modules)),
        Reason::Used { files, modules, names } => {
            format!("{}; used by {}", some_of(names.iter().map(code), 3), spread(*files, *modules))
        }
        Reason::Gathers { files, modules } => format!("draws on {}", spread(*files, *modules)),
        Reason::Largest { lines } => count(*lines as usize, "line"),
    };
    format!("{}: {reason}", code(&reading.anchor))
}

fn entry(entry: &Entry) -> String {
    match &entry.command {
        Some((name, run)) => format!("{} (the command {} runs {})", code(&entry.anchor), code(name), code(run)),
        None => code(&entry.anchor),
    }
}

fn finding_line(finding: &Finding) -> String {
    format!(
        "{}, at {} ({}, {})",
        message(&finding.title),
        code(finding.anchor()),
        names::word(finding.verdict),
        names::word(finding.severity)
    )
}

/// A piece of evidence as a quotation with its anchor, or as plain text if it has none.
fn evidence(evidence: &Evidence) -> String {
    match &evidence.anchor {
        Some(anchor) => markdown::quote(&Quote { text: evidence.text.clone(), anchor: anchor.clone() }),
        None => markdown::text(&evidence.text),
    }
}
