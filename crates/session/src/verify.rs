//! `coderec verify`: checks a CID on disk against the source as it is now.

use std::path::PathBuf;

use coderec_report::{Metadata, status_page};
use coderec_source::{StaleReason, prose};
use coderec_verify::{STATUS_FILE, Verification};

use crate::analysis::Analysis;
use crate::session::Reading;
use crate::stores::{self, Opened};
use crate::{BUILD, Error, Session, facts, places};

#[derive(Clone, Debug, Default)]
pub struct VerifyOptions {
    /// The source root. Defaults to the current directory or, if that is not in a repository, to
    /// the root that the CID records.
    pub root: Option<PathBuf>,
    /// The CID's folder. Defaults to `./CID`, or else the root's folder in the user's data
    /// directory.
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
        self.run(|| self.run_verification(options))
    }

    fn run_verification(&self, options: &VerifyOptions) -> Result<Verified, Error> {
        let Opened {
            store,
            metadata,
            source,
        } = stores::open(options.root.as_deref(), options.cid.as_deref())?;
        self.listener.phase("Listing files", 0);
        let mut source_options = source.options().clone();
        source_options.tracked_only |= options.tracked_only;
        let source = source.with_options(source_options);
        let staged = if options.write {
            places::outside(store.dir(), source.root())?;
            Some(store.stage(None)?)
        } else {
            None
        };
        let config = metadata.settings.config.as_deref();
        let commit = metadata.state.commit_sha.as_deref();
        let (graph, log) = self.graph_and_commits(
            &source,
            source.working_tree()?,
            config,
            commit,
            Reading::REASONS,
        )?;
        let missing = graph.project.tree().missing();
        if !missing.is_empty() {
            return Err(coderec_source::Error::SparseAndPartial(prose::some_of(missing, 3)).into());
        }
        let tracer = self.tracer(&source, &graph, metadata.settings.blame);
        let analysis = Analysis::of(self, graph, log, &tracer);

        self.listener.phase("Running the gates", 0);
        let documents = analysis.report(metadata.clone()).pages().files;
        let mut verification = facts::run_gates(
            store.dir(),
            &analysis,
            &metadata,
            // Another build may word its pages differently, so only this build's are compared.
            (metadata.generator == BUILD).then_some(&documents),
        )?;
        self.verify_claims(
            &store,
            &source,
            &**analysis.graph.project.tree(),
            &mut verification,
        )?;
        let stale_reason = if verification.stale_documents.is_empty() {
            None
        } else {
            let change = metadata.state.change_to(&source.state()?);
            Some(change.unwrap_or(StaleReason::ContentChanged))
        };
        verification.settle(metadata.state.dirty_at_start, stale_reason);
        if let Some(mut staged) = staged {
            staged.write(STATUS_FILE, &status_page(&metadata, &verification))?;
            staged.record(&verification)?;
            self.warn_of_kept(staged.publish(false)?);
        }
        Ok(Verified {
            dir: store.dir().to_owned(),
            metadata,
            verification,
        })
    }
}
