//! Writes a CID, whole or in part: every layer, then the gates, then the files on disk.

use std::env;
use std::path::{Path, PathBuf};

use coderec_report::document::Document;
use coderec_report::ledger::Header;
use coderec_report::{Cid, Metadata, Settings, html, status_page};
use coderec_source::{Identity, Mode, RunState, Source, StaleReason, Tree, redact, remote};
use coderec_verify::{JSON_FILE, STATUS_FILE, TRIAGE_FILE};
use jiff::Timestamp;

use crate::analysis::Analysis;
use crate::scope::{self, Wanted};
use crate::session::{Reading, require_source};
use crate::{BUILD, Error, Session, SourceOptions, facts, inferred, places, triage};

#[derive(Clone, Debug, Default)]
pub struct FullOptions {
    pub source: SourceOptions,
    /// Go on although the tree has uncommitted changes. The CID is then at best DEGRADED.
    pub allow_dirty: bool,
    /// The output folder. With `None`, it is `./CID`, or a folder in the user's data directory if
    /// the current directory is inside the root.
    pub out: Option<PathBuf>,
}

/// A CID that is on disk.
#[derive(Debug)]
pub struct Written {
    pub dir: PathBuf,
    pub cid: Cid,
    pub first_screen: Document,
    /// The paths of the modules whose stale cards were deleted.
    pub deleted: Vec<String>,
}

impl Session {
    /// Writes and verifies the CID of `root`, which may be the address of a git repository. If that
    /// fails, an earlier CID stays as it was.
    pub fn full(&self, root: &Path, options: &FullOptions) -> Result<Written, Error> {
        if let Some(address) = root.to_str().filter(|root| remote::is_address(root)) {
            self.listener.phase("Cloning", 0);
            let (root, _lock) = remote::fetch(
                address,
                &places::cache_folder()
                    .ok_or(Error::NoDataFolder)?
                    .join("clones"),
            )?;
            return self.full(&root, options);
        }
        self.run(|| self.write(root, options, &Wanted::All))
    }

    pub(crate) fn write(
        &self,
        root: &Path,
        options: &FullOptions,
        wanted: &Wanted,
    ) -> Result<Written, Error> {
        self.listener.phase("Listing files", 0);
        let source = Source::bind(root, options.source.clone())?;
        let state = source.state()?;
        if !options.allow_dirty {
            state.require_clean()?;
        }
        let tree = source.working_tree()?;
        require_source(&source, &*tree)?;
        let store = self.output(&source, options.out.as_deref())?;
        let mut metadata = metadata(&source, state, &*tree, &options.source)?;
        let mut staged = store.stage(Some(&identity(&source, &metadata)))?;
        let earlier = store.metadata()?;
        if let Some(earlier) = earlier.clone() {
            continue_from(&mut metadata, earlier)?;
        }
        // A run that adds to a CID reads the source as the earlier runs did.
        let continued = if matches!(wanted, Wanted::All) {
            None
        } else {
            earlier.as_ref()
        };
        let recorded = continued.and_then(|earlier| earlier.settings.config.as_deref());
        let given = self
            .config
            .as_deref()
            .map(|file| places::resolved(file).to_string_lossy().into_owned());
        metadata.settings.config = given.or(recorded.map(str::to_owned));
        let blamed = continued.and_then(|earlier| earlier.settings.blame);
        metadata.settings.blame = self.blame.or(blamed);
        let mut triage = store.triage()?;
        let team = triage::team(&source)?;

        let commit = metadata.state.commit_sha.as_deref();
        let (graph, log) =
            self.graph_and_commits(&source, tree, recorded, commit, Reading::REASONS)?;
        let tracer = self.tracer(&source, &graph, metadata.settings.blame);
        let analysis = Analysis::of(self, graph, log, &tracer);
        let findings = [analysis.findings.clone(), store.hunt().filed()].concat();
        triage.settle(&findings, team, &|file| source.has_file(file));
        metadata.ratified = triage.ratified();
        self.listener.phase("Writing the CID", 0);
        let plan = scope::plan(
            wanted,
            &analysis,
            source.root(),
            &store,
            earlier.as_ref(),
            triage.decided(),
        )?;
        metadata.extent = plan.extent;
        let mut report = analysis.report(metadata);
        self.consult(|models| {
            report.cid.metadata.inferred = inferred::notes(models, &analysis, &report.cid)
        })?;
        let pages = report.pages();
        staged.write_all(&pages.files)?;
        staged.write_all(&plan.stale_cards)?;
        if !report.is_map() {
            staged.write(
                TRIAGE_FILE,
                &triage.render(&[report.cid.findings.clone(), store.hunt().filed()].concat()),
            )?;
        }

        self.listener.phase("Running the gates", 0);
        let cid = &mut report.cid;
        cid.claims = self.stage_claims(
            (&store, &mut staged),
            &source,
            &**analysis.graph.project.tree(),
            &cid.artifacts.modules,
        )?;
        let state = &cid.metadata.state;
        cid.verification =
            facts::run_gates(staged.dir(), &analysis, &cid.metadata, Some(&pages.files))?;
        let kept_stale = (!plan.stale_cards.is_empty()).then_some(StaleReason::ContentChanged);
        cid.verification.settle(
            state.dirty_at_start,
            state.change_to(&source.state()?).or(kept_stale),
        );
        self.listener.phase("Writing the page", 0);
        let page = report.html(
            &pages,
            &triage,
            staged.key(),
            forge(&source, &report.cid.metadata.state),
        );
        staged.write(html::FILE, &page)?;
        let cid = report.cid;
        staged.write(STATUS_FILE, &status_page(&cid.metadata, &cid.verification))?;
        staged.write(JSON_FILE, &cid.to_json())?;
        self.warn_of_kept(staged.publish(true)?);
        Ok(Written {
            dir: store.dir().to_owned(),
            cid,
            first_screen: pages.first_screen,
            deleted: plan.deleted,
        })
    }
}

/// The time that outputs record, in UTC.
pub(crate) fn now() -> Result<String, Error> {
    Ok(fixed_time()?
        .unwrap_or_else(Timestamp::now)
        .strftime("%Y-%m-%dT%H:%M:%SZ")
        .to_string())
}

/// The time that `SOURCE_DATE_EPOCH` sets for reproducible output, if it is set.
pub(crate) fn fixed_time() -> Result<Option<Timestamp>, Error> {
    let Some(epoch) = env::var("SOURCE_DATE_EPOCH")
        .ok()
        .filter(|epoch| !epoch.is_empty())
    else {
        return Ok(None);
    };
    epoch
        .trim()
        .parse()
        .ok()
        .and_then(|seconds| Timestamp::from_second(seconds).ok())
        .map(Some)
        .ok_or(Error::BadEpoch(epoch))
}

/// Where the source can be linked to on its forge. A tree with uncommitted changes gets no links,
/// since its lines are not those that the forge has.
pub(crate) fn forge(source: &Source, state: &RunState) -> Option<html::Forge> {
    if state.dirty_at_start {
        return None;
    }
    let (base, line) = source.forge(state.commit_sha.as_ref()?)?;
    Some(html::Forge {
        base,
        line,
        prefix: source.prefix(),
    })
}

pub(crate) fn header(metadata: Metadata) -> Header {
    Header {
        coderec: BUILD.to_owned(),
        project_name: metadata.project_name,
        sot_root: metadata.state.sot_root,
        commit_sha: metadata.state.commit_sha,
        root_commit: metadata.history.and_then(|history| history.root_commit),
        is_dirty: metadata.state.dirty_at_start,
    }
}

pub(crate) fn metadata(
    source: &Source,
    state: RunState,
    tree: &dyn Tree,
    options: &SourceOptions,
) -> Result<Metadata, Error> {
    let now = now()?;
    let name = source
        .root()
        .file_name()
        .unwrap_or(source.root().as_os_str())
        .to_string_lossy();
    Ok(Metadata {
        project_name: redact::clean(&name).into_owned(),
        snapshot_date: (state.sot_mode == Mode::Snapshot).then(|| now[..10].to_owned()),
        generated_at: now,
        generator: BUILD.to_owned(),
        snapshot_reason: source.snapshot_reason().map(str::to_owned),
        repository_path: source.prefix(),
        history: source.history(&state),
        settings: Settings {
            follow_symlinks: options.follow_symlinks,
            accept_ignore: options.accept_ignore,
            tracked_only: options.tracked_only,
            config: None,
            blame: None,
        },
        left_out: tree.listing().left_out().to_vec(),
        ignored_files: tree.listing().ignored(),
        ratified: Vec::new(),
        inferred: Vec::new(),
        extent: None,
        state,
    })
}

pub(crate) fn identity(source: &Source, metadata: &Metadata) -> Identity {
    source.identity(&metadata.state, metadata.history.as_ref())
}

/// Keeps the times of the earlier run if the source and the build are the same, so that a rerun
/// changes no byte.
fn continue_from(metadata: &mut Metadata, earlier: Metadata) -> Result<(), Error> {
    if earlier.state == metadata.state
        && earlier.generator == metadata.generator
        && fixed_time()?.is_none()
    {
        metadata.generated_at = earlier.generated_at;
        metadata.snapshot_date = earlier.snapshot_date;
    }
    Ok(())
}
