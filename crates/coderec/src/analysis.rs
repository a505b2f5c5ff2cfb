//! Every layer of analysis, in order.

use coderec_explain::mechanisms::{Ledger, Options};
use coderec_explain::outline::{Inputs, Outline};
use coderec_graph::{Calls, Graph, Modules, Progress};
use coderec_report::{Metadata, Report};
use coderec_rules::findings::{Decision, Finding};
use coderec_source::hash::Digest;
use coderec_source::history::{Log, Tracer};
use coderec_wiring::{Units, Wiring};

use crate::Session;

/// The calls of a graph, and what its frameworks add.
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

    pub fn with_log<'a>(
        &'a self,
        graph: &'a Graph,
        modules: &'a Modules,
        log: &'a Log,
    ) -> coderec_rules::findings::Inputs<'a> {
        let Self {
            calls,
            wiring,
            units,
        } = self;
        coderec_rules::findings::Inputs {
            graph,
            modules,
            calls,
            wiring,
            units,
            log,
        }
    }

    fn inputs<'a>(&'a self, graph: &'a Graph, modules: &'a Modules) -> Inputs<'a> {
        Inputs {
            graph,
            calls: &self.calls,
            wiring: &self.wiring,
            modules,
            units: &self.units,
        }
    }
}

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
        let outline = Outline::of(wired.inputs(&graph, &modules));
        let layers = wired.with_log(&graph, &modules, &log);
        let findings = session.examine(tracer.source, layers, None).findings;
        progress.phase("Looking for reasons", 0);
        let inputs = coderec_explain::mechanisms::Inputs {
            layers,
            findings: &findings,
            tracer: Some(tracer),
        };
        let ledger = Ledger::of(inputs, &Options::default());
        let decisions =
            coderec_rules::findings::register(&graph, &modules, &log, ledger.decisions());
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

    pub fn report(&self, metadata: Metadata) -> Report<'_> {
        Report::new(
            self.wired.inputs(&self.graph, &self.modules),
            &self.outline,
            &self.findings,
            &self.decisions,
            metadata,
        )
        .with_log(&self.log)
        .with_ledger(&self.ledger)
    }
}
