//! Runs every layer of analysis, in the order in which they depend on each other.

use coderec_explain::mechanisms::{Ledger, Options};
use coderec_explain::outline::Outline;
use coderec_facts::Facts;
use coderec_facts::{Units, Wiring};
use coderec_report::{Metadata, Report};
use coderec_rules::findings::{Decision, Finding};
use coderec_semantic::{Calls, Graph, Modules, Progress};
use coderec_source::hash::Digest;
use coderec_source::history::{Log, Tracer};

use crate::Session;

/// The calls in a graph, together with the routes, jobs and other links that its frameworks add.
pub struct Wired {
    pub calls: Calls,
    pub wiring: Wiring,
    units: Units,
}

impl Wired {
    pub fn of(graph: &Graph, progress: &dyn Progress) -> Self {
        progress.phase("Resolving calls", 0);
        let mut calls = Calls::of(graph);
        let units = Units::new(&graph.project);
        progress.phase("Following frameworks", 0);
        Self {
            wiring: Wiring::of(graph, &mut calls, &units),
            calls,
            units,
        }
    }

    pub fn facts<'a>(&'a self, graph: &'a Graph, modules: &'a Modules, log: &'a Log) -> Facts<'a> {
        let Self {
            calls,
            wiring,
            units,
        } = self;
        Facts {
            graph,
            modules,
            calls,
            wiring,
            units,
            log,
        }
    }
}

/// Everything that a CID is written from.
pub struct Analysis {
    pub graph: Graph,
    pub wired: Wired,
    pub modules: Modules,
    pub outline: Outline,
    pub findings: Vec<Finding>,
    log: Log,
    ledger: Ledger,
    decisions: Vec<Decision>,
}

impl Analysis {
    pub fn of(session: &Session, mut graph: Graph, log: Log, tracer: &Tracer) -> Self {
        let progress = &*session.listener;
        let wired = Wired::of(&graph, progress);
        progress.phase("Describing modules", 0);
        let modules = Modules::draw(&graph);
        let layers = wired.facts(&graph, &modules, &log);
        let outline = Outline::of(layers);
        let findings = session.examine(tracer.source, layers, None).findings;
        progress.phase("Looking for reasons", 0);
        let facts = coderec_explain::mechanisms::Sources {
            layers,
            findings: &findings,
            tracer: Some(tracer),
        };
        let ledger = Ledger::of(facts, &Options::default());
        let decisions =
            coderec_rules::findings::register(&graph, &modules, &log, ledger.decisions());
        // These results depend on searches of the whole tree and its history, and not on known
        // files. Their digest lets `verify` notice that they have changed.
        let searched = (&findings, &decisions, &ledger, log.commits().first());
        graph.project.search_digest = serde_json::to_vec(&searched).ok().map(Digest::of);
        Self {
            graph,
            wired,
            modules,
            outline,
            findings,
            log,
            ledger,
            decisions,
        }
    }

    pub fn facts(&self) -> Facts<'_> {
        self.wired.facts(&self.graph, &self.modules, &self.log)
    }

    pub fn report(&self, metadata: Metadata) -> Report<'_> {
        Report::new(
            self.facts(),
            &self.outline,
            &self.findings,
            &self.decisions,
            metadata,
        )
        .with_log(&self.log)
        .with_ledger(&self.ledger)
    }
}
