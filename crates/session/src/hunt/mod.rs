//! `coderec hunt`: gathers what a hunt needs, runs it, and writes its report.

mod broken;
mod filing;
mod questions;
mod signals;
mod targets;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use coderec_facts::snapshot::{Detail, Snapshot, SpecConfig};
use coderec_report::hunt::{Folder, HuntFile, Rendered, Status};
use coderec_report::{Ruling, html};
use coderec_rules::hunt::{Answer, Finding, Hunter, Layer, Request, Triaged, Verdict};
use coderec_semantic::{GapKind, Modules};
use coderec_source::{Source, redact};

use self::targets::Targets;
use crate::analysis::Wired;
use crate::session::require_source;
use crate::{Error, Session, SourceOptions, full, places, sarif, triage};

/// The name by which an outer workflow knows the report of this stage.
const STAGE_REPORT: &str = "03-hunt.md";

/// A person who can be asked.
pub trait User: Send + Sync {
    /// Whether a command that `file` of the repository names may run.
    fn approves(&self, command: &str, file: &str) -> bool;

    /// The answers to some of at most four questions. `None` defers these and all the rest.
    fn answers(&self, questions: &[&Finding]) -> Option<Vec<Answer>>;
}

#[derive(Clone, Default)]
pub struct HuntOptions {
    pub source: SourceOptions,
    /// The output folder. With `None`, it is the folder where a CID would go.
    pub out: Option<PathBuf>,
    /// The files or folders to hunt in, relative to the root or absolute inside it. If there are
    /// none, the whole root is read.
    pub paths: Vec<String>,
    /// Hunt only in what changed since the branch left this commit. `Some(None)` means the main
    /// branch.
    pub diff: Option<Option<String>>,
    pub layers: Vec<Layer>,
    /// The address of the running application.
    pub browser: Option<String>,
    pub allow_commands: bool,
    /// The time limit of each of the project's commands. With `None`, it is ten minutes.
    pub command_limit: Option<Duration>,
    /// A file of answers to the questions of an earlier hunt.
    pub answers: Option<PathBuf>,
    pub candidates: bool,
    /// The folder of an outer workflow's run, which gets the report.
    pub run_dir: Option<PathBuf>,
    pub user: Option<Arc<dyn User>>,
}

/// A hunt that is on disk.
#[derive(Debug)]
pub struct Hunted {
    pub report: PathBuf,
    pub file: HuntFile,
    /// What was written to `hunt.sarif`.
    pub sarif: sarif::Log,
}

/// Refuses an output folder if any file of the hunt would land inside the root.
fn require_outside(folder: &Folder, source: &Source) -> Result<(), Error> {
    places::outside(&folder.dir(), source.root())?;
    places::outside(&folder.dir().join("findings"), source.root()).map(drop)
}

fn triaged(ruling: Ruling, why: &str) -> Triaged<'_> {
    match ruling {
        Ruling::Accept => Triaged::Accepted(why),
        Ruling::Defer => Triaged::Deferred,
        Ruling::Fix | Ruling::Investigate | Ruling::Undecided => Triaged::Pending,
    }
}

impl Session {
    /// Hunts for defects in the tree as it is, uncommitted changes included, and writes the report.
    pub fn hunt(&self, root: &Path, options: &HuntOptions) -> Result<Hunted, Error> {
        self.run(|| self.hunt_in(root, options))
    }

    fn hunt_in(&self, root: &Path, options: &HuntOptions) -> Result<Hunted, Error> {
        self.listener.phase("Listing files", 0);
        let source = Source::bind(root, options.source.clone())?;
        let mut named = options.paths.iter().map(|path| source.root().join(path));
        if let Some(file) = named
            .find(|path| path.join(".git").exists() && !Source::is_in_repository(source.root()))
        {
            return Err(Error::Input {
                file,
                cause: "it is a repository, and no part of this one; give it with --sot".to_owned(),
            });
        }
        let store = self.output(&source, options.out.as_deref())?;
        let own = store.hunt();
        let run_dir = options
            .run_dir
            .as_deref()
            .map(|dir| self.output(&source, Some(dir)))
            .transpose()?;
        let staged = run_dir.map(|run_dir| Folder::at(run_dir.dir()));
        let (output, name) = staged
            .as_ref()
            .map_or((&own, "report.md"), |folder| (folder, STAGE_REPORT));
        require_outside(&own, &source)?;
        require_outside(output, &source)?;
        output.check(name)?;
        let tree = source.working_tree()?;
        require_source(&source, &*tree)?;
        let base = options
            .diff
            .as_ref()
            .map(|revision| source.base(revision.as_deref(), &*tree))
            .transpose()?;
        let metadata = full::metadata(&source, source.state()?, &*tree, &options.source)?;
        let cid = store.metadata()?;
        let owner = full::identity(&source, &metadata);
        let mut decided = store.triage()?;
        let team = triage::team(&source)?;
        let answers = questions::known(&source, &owner, &own, output, options.answers.as_deref())?;

        let (graph, log) =
            self.graph_and_log(&source, tree, None, metadata.state.commit_sha.as_deref())?;
        let Targets {
            files,
            untouched,
            description,
        } = targets::of(&graph.project, &source, base.as_ref(), options)?;
        let mut gaps: Vec<String> = Vec::new();
        let signals = signals::gather(self, &source, &graph.policy, options, &mut gaps);
        self.listener.phase("Loading the page", 0);
        let inspection = match options
            .browser
            .as_deref()
            .map(coderec_assist::browser::inspect)
            .transpose()
        {
            // A malformed address is the user's mistake. Any other failure only leaves a gap.
            Err(error @ coderec_assist::browser::Error::Address(_)) => return Err(error.into()),
            inspection => inspection.unwrap_or_else(|error| {
                gaps.push(format!(
                    "The browser finder did not run: {}.",
                    redact::clean(&error.to_string())
                ));
                None
            }),
        };
        let wired = Wired::of(&graph, &*self.listener);
        let modules = Modules::draw(&graph);
        let facts = wired.facts(&graph, &modules, &log);
        let coherence = self.examine(&source, facts, None).findings;
        let hunter = Hunter::new(facts);
        let broken = match &base {
            Some(base) => {
                self.broken_since(&source, base, &hunter, &coherence, (&files, &untouched))?
            }
            None => Vec::new(),
        };
        decided.settle(&coherence, team, &|file| source.has_file(file));
        let snapshot = Snapshot::of(facts, &SpecConfig::default(), Detail::Calls);
        let copies = coderec_rules::warnings::detect(&snapshot, &facts).canonical_designations;
        let request = Request {
            files,
            broken,
            layers: options.layers.clone(),
            stamp: metadata
                .generated_at
                .replace(|c: char| !c.is_ascii_digit(), ""),
            coherence: &coherence,
            stale: copies
                .into_iter()
                .flat_map(|designation| designation.stale_candidates)
                .collect(),
            decisions: decided
                .decisions()
                .into_iter()
                .map(|(on, ruling, why)| (on, triaged(ruling, why)))
                .collect(),
            answers: &answers,
            signals: &signals,
            browser: inspection.as_ref(),
        };
        let mut hunt = hunter.hunt(&request, &self.models, &*self.listener);
        self.consult(|_| {})?;
        if let Some(user) = &options.user {
            questions::ask(&**user, &mut hunt.findings, &owner, &own)?;
        }

        let project = &graph.project;
        let models = self.models.usage();
        let read: Vec<_> = request
            .files
            .iter()
            .map(|id| &project[*id])
            .filter(|file| file.is_source())
            .collect();
        let unread = project.gaps().into_iter().filter(|gap| {
            gap.kind == GapKind::Rule
                || project
                    .id(&gap.file)
                    .is_some_and(|id| request.files.binary_search(&id).is_ok())
        });
        gaps.extend(
            models
                .gaps
                .iter()
                .cloned()
                .chain(unread.map(|gap| format!("{}: {}", redact::clean(&gap.file), gap.cause))),
        );
        let status = if models.answered.is_empty() && !models.gaps.is_empty()
            || options.browser.is_some() && inspection.is_none()
        {
            Status::Failed
        } else if hunt
            .findings
            .iter()
            .any(|finding| finding.verdict == Verdict::Open)
        {
            Status::NeedsInput
        } else if request.files.is_empty() && hunt.findings.is_empty() && inspection.is_none() {
            Status::Skipped
        } else {
            Status::Ok
        };
        // Only a full CID has a triage to file findings in.
        if cid.is_some_and(|cid| !cid.extent.is_some_and(|extent| extent.map_only)) {
            self.warn_of_kept(filing::file(
                &store,
                &source,
                facts,
                &request,
                &hunt.findings,
            )?);
        }
        let candidates = std::mem::take(&mut hunt.candidates);
        let forge = full::forge(&source, &metadata.state);
        let screenshot = inspection.as_ref().map(|page| page.screenshot.as_slice());
        let file = HuntFile {
            generated_at: metadata.generated_at.clone(),
            header: full::header(metadata),
            status,
            target: description,
            layers: options.layers.clone(),
            files: read.len(),
            lines: read.iter().map(|file| file.lines as usize).sum(),
            signals: signals.clone(),
            models,
            browser: inspection.as_ref().map(|page| page.load.clone()),
            hunt,
            candidate_count: candidates.len(),
            candidates: if options.candidates {
                candidates
            } else {
                Vec::new()
            },
            gaps,
        };
        let log = sarif::hunt_log(
            &file,
            &targets::paths(project, &source, options)?,
            &file.hunt.deferred,
            &sarif::Root::of(&source),
        );
        if let Some(warning) = &log.warning {
            self.listener.warn(warning);
        }
        let rendered = Rendered {
            sarif: &log,
            html: html::of_hunt(&file, project, forge, screenshot),
            screenshot,
        };
        let (report, kept) = output.write(&owner, name, &file, rendered)?;
        self.warn_of_kept(kept);
        Ok(Hunted {
            report,
            file,
            sarif: log,
        })
    }
}
