//! `coderec findings`: the findings alone, of the tree as it is. It writes nothing.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use coderec_findings::Finding;
use coderec_graph::{Gap, Graph, Modules};
use coderec_history::Log;
use coderec_report::Triage;
use coderec_report::listing::Triaged;
use coderec_source::Source;

use crate::analysis::Wired;
use crate::session::require_source;
use crate::{Error, Session, SourceOptions, triage};

#[derive(Clone, Debug, Default)]
pub struct FindingsOptions {
    pub source: SourceOptions,
    /// Leave out the findings that this commit has too.
    pub since: Option<String>,
    /// The CID whose `triage.md` counts. With `None`, the root's own, if it has one in a usual place.
    pub cid: Option<PathBuf>,
}

#[derive(Debug)]
pub struct Found {
    /// The one of most consequence first.
    pub findings: Vec<Triaged>,
    pub gaps: Vec<Gap>,
    /// Where the root lies in its repository.
    pub prefix: String,
}

/// Findings before triage.
#[derive(Clone)]
pub(crate) struct Examined {
    findings: Vec<Finding>,
    gaps: Vec<Gap>,
}

impl Session {
    pub fn findings(&self, root: &Path, options: &FindingsOptions) -> Result<Found, Error> {
        self.run(|| {
            self.listener.phase("Listing files", 0);
            let source = Source::bind(root, options.source.clone())?;
            self.triaged(&source, options.since.as_deref(), options.cid.as_deref(), || {
                let tree = source.working_tree()?;
                require_source(&source, &*tree)?;
                let (graph, log) = self.graph_and_log(&source, tree, None, source.commit("HEAD").ok().as_deref())?;
                Ok(self.examine(&graph, &log))
            })
        })
    }

    /// Joins the decisions to what `examine` finds. Bad input is refused before that runs.
    pub(crate) fn triaged(
        &self,
        source: &Source,
        since: Option<&str>,
        cid: Option<&Path>,
        examine: impl FnOnce() -> Result<Examined, Error>,
    ) -> Result<Found, Error> {
        let since = since.map(|it| source.commit(it)).transpose()?;
        let store = match triage::own_store(source, cid) {
            Err(Error::NoCid(_)) if cid.is_none() => None,
            found => Some(found?),
        };
        let (mut triage, team) = (store.map_or(Ok(Triage::default()), |it| it.triage())?, triage::team(source)?);
        let Examined { mut findings, gaps } = examine()?;
        triage.settle(&findings, team);
        if let Some(commit) = since {
            let (graph, log) = self.graph_and_log(source, source.tree_at(&commit)?, None, Some(&commit))?;
            keep_added(&mut findings, &self.examine(&graph, &log).findings);
        }
        Ok(Found {
            findings: findings.into_iter().map(|it| Triaged::of(it, &triage)).collect(),
            gaps,
            prefix: source.prefix(),
        })
    }

    pub(crate) fn examine(&self, graph: &Graph, log: &Log) -> Examined {
        let wired = Wired::of(graph, &*self.listener);
        self.listener.phase("Looking for what is wrong", 0);
        Examined { findings: wired.findings(graph, &Modules::draw(graph), log), gaps: graph.project.gaps() }
    }
}

/// Leaves out each finding that was there before, unless it was dropped then and is open now.
fn keep_added(findings: &mut Vec<Finding>, earlier: &[Finding]) {
    let mut by_id: HashMap<&str, Vec<&Finding>> = HashMap::new();
    for it in earlier {
        [&it.id].into_iter().chain(it.placed_ids.first()).for_each(|id| by_id.entry(id).or_default().push(it));
    }
    findings.retain(|it| {
        let mut candidates =
            [&it.id].into_iter().chain(&it.placed_ids).filter_map(|id| by_id.get(id.as_str())).flatten();
        !candidates.any(|old| it.continues(old) && (old.is_open() || !it.is_open()))
    });
}
