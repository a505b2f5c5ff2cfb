//! `coderec findings`: the findings alone, of the tree as it is. It writes nothing.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use coderec_findings::Finding;
use coderec_graph::{Gap, Modules};
use coderec_report::Triage;
use coderec_report::listing::Triaged;
use coderec_source::{Source, Tree};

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

impl Session {
    pub fn findings(&self, root: &Path, options: &FindingsOptions) -> Result<Found, Error> {
        self.run(|| {
            self.listener.phase("Listing files", 0);
            let source = Source::bind(root, options.source.clone())?;
            let since = options.since.as_deref().map(|it| source.commit(it)).transpose()?;
            let store = match triage::own_store(&source, options.cid.as_deref()) {
                Err(Error::NoCid(_)) if options.cid.is_none() => None,
                found => Some(found?),
            };
            let (mut triage, team) = (store.map_or(Ok(Triage::default()), |it| it.triage())?, triage::team(&source)?);
            let tree = source.working_tree()?;
            require_source(&source, &*tree)?;
            let (mut findings, gaps) = self.examine(&source, tree, source.commit("HEAD").ok().as_deref())?;
            triage.settle(&findings, team);
            if let Some(commit) = since {
                let (earlier, _) = self.examine(&source, source.tree_at(&commit)?, Some(&commit))?;
                keep_added(&mut findings, &earlier);
            }
            let findings = findings.into_iter().map(|it| Triaged::of(it, &triage)).collect();
            Ok(Found { findings, gaps, prefix: source.prefix() })
        })
    }

    fn examine(
        &self,
        source: &Source,
        tree: Arc<dyn Tree>,
        commit: Option<&str>,
    ) -> Result<(Vec<Finding>, Vec<Gap>), Error> {
        let (graph, log) = self.graph_and_log(source, tree, None, commit)?;
        let wired = Wired::of(&graph, &*self.listener);
        self.listener.phase("Looking for what is wrong", 0);
        Ok((wired.findings(&graph, &Modules::draw(&graph), &log), graph.project.gaps()))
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
