//! `coderec verify`: the gates, on a CID that is on disk and the source as it is now.

use std::path::{Path, PathBuf};

use coderec_gates::{STATUS_FILE, Verification};
use coderec_report::{Metadata, Store, status_page};
use coderec_source::{History, Mode, Source, StaleReason};

use crate::analysis::Analysis;
use crate::session::Reading;
use crate::{BUILD, Error, Session, SourceOptions, facts, places};

#[derive(Clone, Debug, Default)]
pub struct VerifyOptions {
    /// With `None`: the current directory or, if that is in no repository, the root that the CID records.
    pub root: Option<PathBuf>,
    /// With `None`: `./CID`, or else the root's folder in the user's data directory.
    pub cid: Option<PathBuf>,
    /// Record the outcome in the CID.
    pub write: bool,
    /// Leave out the files that git does not track, whether or not the CID did.
    pub tracked_only: bool,
}

#[derive(Debug)]
pub struct Verified {
    pub dir: PathBuf,
    pub metadata: Metadata,
    pub verification: Verification,
}

impl Session {
    pub fn verify(&self, options: &VerifyOptions) -> Result<Verified, Error> {
        self.run(|| self.verified(options))
    }

    fn verified(&self, options: &VerifyOptions) -> Result<Verified, Error> {
        let (store, metadata, root, mut source_options) = locate(options.root.as_deref(), options.cid.as_deref())?;
        source_options.tracked_only |= options.tracked_only;
        self.listener.phase("Listing files", 0);
        let source = Source::bind(&root, source_options)?;
        let first = |history: Option<&History>| history?.root_commit.clone();
        // Finding the first commit walks all of history, which the same HEAD makes needless.
        if let Some(theirs) = first(metadata.history.as_ref())
            && source.commit("HEAD").ok() != metadata.state.commit_sha
            && first(source.history(&source.state()?).as_ref()).is_some_and(|ours| ours != theirs)
        {
            let other = &metadata.state.sot_root;
            self.listener.warn(&format!("the CID is of another repository, {other}; check --sot and --cid"));
        }
        let staged = options
            .write
            .then(|| places::outside(store.dir(), source.root()).and_then(|_| Ok(store.stage()?)))
            .transpose()?;
        let (config, commit) = (metadata.settings.config.as_deref(), metadata.state.commit_sha.as_deref());
        let (graph, log) = self.graph_and_commits(&source, source.working_tree()?, config, commit, Reading::REASONS)?;
        let tracer = self.tracer(&source, &graph, metadata.settings.blame);
        let analysis = Analysis::of(self, graph, log, &tracer);

        self.listener.phase("Running the gates", 0);
        let documents = analysis.report(metadata.clone()).documents();
        let mut verification =
            facts::run_gates(store.dir(), &analysis, &metadata, (metadata.generator == BUILD).then_some(&documents))?;
        self.verify_claims(&store, &source, &**analysis.graph.project.tree(), &mut verification)?;
        let stale_reason = match verification.stale_documents.is_empty() {
            true => None,
            false => metadata.state.change_to(&source.state()?).or(Some(StaleReason::ContentChanged)),
        };
        verification.settle(metadata.state.dirty_at_start, stale_reason);
        if let Some(mut staged) = staged {
            staged.write(STATUS_FILE, &status_page(&metadata, &verification))?;
            staged.record(&verification)?;
            staged.publish(false)?;
        }
        Ok(Verified { dir: store.dir().to_owned(), metadata, verification })
    }
}

/// The CID to read, the root that it is about, and the options with which that was read.
pub(crate) fn locate(
    root: Option<&Path>,
    cid: Option<&Path>,
) -> Result<(Store, Metadata, PathBuf, SourceOptions), Error> {
    let here = places::resolved(Path::new("."));
    let (store, metadata) = find(cid, root.unwrap_or(&here))?;
    let recorded = || Some(PathBuf::from(&metadata.state.sot_root)).filter(|_| !Source::is_in_repository(&here));
    let root = root.map(Path::to_owned).or_else(recorded).unwrap_or(here);
    let options = SourceOptions {
        // Before its first commit a repository is a snapshot too, but only git can say which files it tracks.
        mode: (metadata.state.sot_mode == Mode::Snapshot && !metadata.settings.tracked_only).then_some(Mode::Snapshot),
        follow_symlinks: metadata.settings.follow_symlinks,
        accept_ignore: metadata.settings.accept_ignore,
        tracked_only: metadata.settings.tracked_only,
        snapshot_reason: metadata.snapshot_reason.clone(),
        fills_sparse: false,
    };
    Ok((store, metadata, root, options))
}

pub(crate) fn find(cid: Option<&Path>, root: &Path) -> Result<(Store, Metadata), Error> {
    let candidates: Vec<PathBuf> = match cid {
        Some(dir) => vec![dir.to_owned()],
        None => [places::LOCAL_CID.into()].into_iter().chain(places::data_folder(&places::resolved(root))).collect(),
    };
    for store in candidates.iter().map(|dir| Store::at(places::resolved(dir))) {
        if let Some(metadata) = store.metadata()? {
            return Ok((store, metadata));
        }
    }
    Err(Error::NoCid(candidates.iter().map(|dir| dir.display().to_string()).collect::<Vec<_>>().join(" or ")))
}
