//! `coderec findings`: reports the findings of the tree as it is, and writes nothing.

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
    /// The CID whose `triage.md` holds the decisions. Defaults to the root's own, if that is in one
    /// of the usual places.
    pub cid: Option<PathBuf>,
}

#[derive(Debug)]
pub struct Found {
    /// The findings, with the most important first.
    pub findings: Vec<Triaged>,
    /// Findings that something is unused or missing, which could not be confirmed because the rest
    /// of the repository could not be read.
    pub unsettled: Vec<Triaged>,
    pub gaps: Vec<Gap>,
    pub root: sarif::Root,
}

impl Found {
    /// Whether any finding has at least the severity `least`. If only an unsettled one does, the
    /// answer is unknown, which is an error.
    pub fn fails(&self, least: Severity) -> Result<bool, Error> {
        let fails = self.findings.iter().any(|finding| finding.fails(least));
        match self.unsettled.iter().find(|finding| finding.fails(least)) {
            Some(unsettled) if !fails => Err(Error::Unsettled(unsettled.finding.file.clone())),
            _ => Ok(fails),
        }
    }
}

/// The findings of one tree before triage, and the gaps in its analysis.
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

    /// Attaches the triage decisions to what `examine` finds, and leaves out the findings that
    /// `base` has too. The stored data is read first, so that bad input is refused before the
    /// analysis.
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
        let mut triage = store.map_or(Ok(Triage::default()), |store| store.triage())?;
        let team = triage::team(source)?;
        let (examined, gaps) = examine()?;
        let mut findings = examined.findings;
        let mut unsettled = examined.unsettled;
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

    /// Runs the rules on `graph`, which holds the files of `commit`, or of the working tree if that
    /// is `None`.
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

/// Removes the findings that are also in `earlier`. One that was dismissed then and is open now
/// counts as new, and stays.
fn keep_added(findings: &mut Vec<Finding>, earlier: &[Finding], exists: Exists) {
    let tracker = Tracker::new(findings, exists);
    let continued = earlier.iter().filter_map(|old| {
        let now = tracker.get(old.reference())?;
        (old.is_open() || !now.is_open()).then(|| now.id.clone())
    });
    let continued: HashSet<String> = continued.collect();
    findings.retain(|finding| !continued.contains(&finding.id));
}
