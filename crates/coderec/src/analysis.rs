//! Every layer of analysis, in order.

use coderec_findings::{Decision, Finding};
use coderec_graph::outline::Outline;
use coderec_graph::{Calls, Graph, Modules, Progress};
use coderec_report::{Metadata, Report};

pub struct Analysis {
    pub graph: Graph,
    pub calls: Calls,
    pub modules: Modules,
    pub outline: Outline,
    pub findings: Vec<Finding>,
    decisions: Vec<Decision>,
}

impl Analysis {
    pub fn of(graph: Graph, progress: &dyn Progress) -> Self {
        progress.phase("Resolving calls", 0);
        let calls = Calls::of(&graph);
        progress.phase("Describing modules", 0);
        let modules = Modules::draw(&graph);
        let outline = Outline::of(&graph, &modules);
        let (findings, decisions) = rayon::join(
            || coderec_findings::findings(&graph, &modules),
            || coderec_findings::decisions(&graph, &modules),
        );
        Self { graph, calls, modules, outline, findings, decisions }
    }

    pub fn report(&self, metadata: Metadata) -> Report<'_> {
        Report::new(&self.graph, &self.calls, &self.modules, &self.outline, &self.findings, &self.decisions, metadata)
    }
}
