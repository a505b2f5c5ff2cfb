//! `coderec findings`: the findings alone, of the tree as it is. It writes nothing.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use coderec_report::Triage;
use coderec_report::listing::Triaged;
use coderec_rules::findings::{Exists, Finding, Severity, Tracked, Tracker};
use coderec_semantic::{Gap, Graph, Modules};
use coderec_source::history::Log;
use coderec_source::{Base, Source};

use crate::analysis::Wired;
use crate::examine::Examined;
use crate::session::require_source;
use crate::{Error, Session, SourceOptions, sarif, stores, triage};

#[derive(Clone, Debug, Default)]
pub struct FindingsOptions {
    pub source: SourceOptions,
    /// Leave out the findings that were there when the current branch left this revision.
    pub since: Option<String>,
    /// The CID whose `triage.md` counts. With `None`, the root's own, if it has one in a usual
    /// place.
    pub cid: Option<PathBuf>,
}

#[derive(Debug)]
pub struct Found {
    /// The one of most consequence first.
    pub findings: Vec<Triaged>,
    /// What seems unused or missing in this part of a repository, where the rest could not be read
    /// to settle it.
    pub unsettled: Vec<Triaged>,
    pub gaps: Vec<Gap>,
    pub root: sarif::Root,
}

impl Found {
    /// Whether a finding is at least as grave as `least`. It is an error if only an unsettled one
    /// may be.
    pub fn fails(&self, least: Severity) -> Result<bool, Error> {
        let fails = self.findings.iter().any(|finding| finding.fails(least));
        match self.unsettled.iter().find(|finding| finding.fails(least)) {
            Some(unsettled) if !fails => Err(Error::Unsettled(unsettled.finding.file.clone())),
            _ => Ok(fails),
        }
    }
}

/// The findings of one tree before triage, and what could not be read of it.
pub(crate) type Examination = (Examined, Vec<Gap>);

impl Session {
    pub fn findings(&self, root: &Path, options: &FindingsOptions) -> Result<Found, Error> {
        self.run(|| {
            self.listener.phase("Listing files", 0);
            let source = Source::bind(root, options.source.clone())?;
            let tree = source.working_tree()?;
            require_source(&source, &*tree)?;
            let base = options
                .since
                .as_deref()
                .map(|since| source.base(Some(since), &*tree))
                .transpose()?;
            self.triaged(&source, base, options.cid.as_deref(), || {
                let (graph, log) =
                    self.graph_and_log(&source, tree, None, source.commit("HEAD").ok().as_deref())?;
                Ok(self.examine_graph(&source, &graph, &log, None))
            })
        })
    }

    /// Joins the decisions to what `examine` finds, and leaves out what `base` has too. Bad input
    /// is refused first.
    pub(crate) fn triaged(
        &self,
        source: &Source,
        base: Option<Base>,
        cid: Option<&Path>,
        examine: impl FnOnce() -> Result<Examination, Error>,
    ) -> Result<Found, Error> {
        let store = stores::find(source, cid, stores::has_cid)?;
        if store.is_none() && cid.is_some() {
            return Err(stores::not_found(source, cid));
        }
        let exists = |file: &str| source.has_file(file);
        let mut triage = store.map_or(Ok(Triage::default()), |it| it.triage())?;
        let team = triage::team(source)?;
        let (
            Examined {
                mut findings,
                mut unsettled,
            },
            gaps,
        ) = examine()?;
        triage.settle(
            &[findings.clone(), unsettled.clone()].concat(),
            team,
            &exists,
        );
        if let Some(base) = base.filter(|base| base.commit.is_some()) {
            let commit = base.commit.as_deref();
            let (graph, log) = self.graph_and_log(source, base.tree.clone(), None, commit)?;
            let (earlier, _) = self.examine_graph(source, &graph, &log, commit);
            base.require_complete()?;
            let earlier = [earlier.findings, earlier.unsettled].concat();
            keep_added(&mut findings, &earlier, &exists);
            keep_added(&mut unsettled, &earlier, &exists);
        }
        let triaged = |all: Vec<Finding>| {
            all.into_iter()
                .map(|finding| Triaged::of(finding, &triage))
                .collect()
        };
        Ok(Found {
            findings: triaged(findings),
            unsettled: triaged(unsettled),
            gaps,
            root: sarif::Root::of(source),
        })
    }

    /// `commit` is the one whose files `graph` has, or `None` for the working tree.
    pub(crate) fn examine_graph(
        &self,
        source: &Source,
        graph: &Graph,
        log: &Log,
        commit: Option<&str>,
    ) -> Examination {
        let wired = Wired::of(graph, &*self.listener);
        let examined = self.examine(
            source,
            wired.facts(graph, &Modules::draw(graph), log),
            commit,
        );
        (examined, graph.project.gaps())
    }
}

/// Leaves out each finding that was there before, unless it was dropped then and is open now.
fn keep_added(findings: &mut Vec<Finding>, earlier: &[Finding], exists: Exists) {
    let tracker = Tracker::new(findings, exists);
    let continued = earlier.iter().filter_map(|old| {
        let now = tracker.get(old.reference())?;
        (old.is_open() || !now.is_open()).then(|| now.id.clone())
    });
    let continued: HashSet<String> = continued.collect();
    findings.retain(|finding| !continued.contains(&finding.id));
}
