//! What the calling agent contributes: its claims, and its answers as coderec's model.
//!
//! A job runs with the answers so far, and collects the tasks that it lacks. Once those are
//! answered it runs again, which may bring the tasks of its next stage. It writes its output when
//! none is left.

use std::path::{Path, PathBuf};

use coderec_report::hunt::{closing_line, listing};
use coderec_session::{
    Error, FullOptions, HuntOptions, MapOptions, MechanismsOptions, ModelOptions, NewClaim,
    NewDowngrade, Session, SourceOptions, TriageOptions,
};
use coderec_source::prose::count;
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Hunt,
    Cid,
    Mechanisms,
    Map,
}

#[derive(Clone, PartialEq, Deserialize, JsonSchema)]
pub struct Job {
    /// hunt: find and judge bugs. cid: purposes, assumptions and steelmen. mechanisms: unknown
    /// purposes. map: purposes of files.
    job: Kind,
    /// For hunt and mechanisms: only this file or folder.
    path: Option<String>,
    /// Write the output now, and leave the tasks that remain unanswered.
    #[serde(default)]
    finish: bool,
}

#[derive(Deserialize, JsonSchema)]
pub struct Submission {
    /// The id that came with the task.
    task: String,
    /// One object that fits the task's schema.
    answer: serde_json::Map<String, serde_json::Value>,
}

pub struct Desk {
    session: Session,
    root: PathBuf,
    source: SourceOptions,
    current: Option<Job>,
}

/// With neither, the claims are listed.
#[derive(Deserialize, JsonSchema)]
pub struct Claims {
    /// A claim to record.
    add: Option<NewClaim>,
    /// A measurement that disagrees with a claim.
    downgrade: Option<NewDowngrade>,
}

impl Desk {
    pub fn claims(&self, Claims { add, downgrade }: Claims) -> Result<String, String> {
        let options = TriageOptions {
            root: Some(self.root.clone()),
            cid: None,
        };
        let by = |by: Option<String>| by.or(Some("an agent".to_owned()));
        let claims = match (add, downgrade) {
            (Some(_), Some(_)) => return Err("give `add` or `downgrade`, and not both".to_owned()),
            (Some(it), _) => self.session.add_claim(
                &options,
                &NewClaim {
                    by: by(it.by.clone()),
                    ..it
                },
            ),
            (_, Some(it)) => self.session.downgrade(
                &options,
                &NewDowngrade {
                    by: by(it.by.clone()),
                    ..it
                },
            ),
            _ => self.session.claims(&options),
        };
        claims.map(|it| coderec_session::claims::listing(&it)).map_err(|error| match error {
            Error::NoCid(_) => {
                "there is no CID to keep claims in; write one with next_task, job cid and finish".to_owned()
            }
            error => error.to_string(),
        })
    }

    pub fn new(session: Session, root: &Path, source: SourceOptions) -> Result<Self, Error> {
        let options = ModelOptions {
            specs: vec!["agent".to_owned()],
            collect: true,
            ..ModelOptions::default()
        };
        Ok(Self {
            session: session.with_models(root, options)?,
            root: root.to_owned(),
            source,
            current: None,
        })
    }

    /// Gives what the job says of its output.
    fn run(&self, Job { job, path, finish }: &Job) -> Result<String, Error> {
        let session = &self.session;
        let source = self.source.clone();
        let paths = Vec::from_iter(path.clone());
        session.models().restart(!finish);
        let written = |path: &Path| format!("No task is left. Written: {}", path.display());
        Ok(match job {
            Kind::Hunt => {
                let hunted = session.hunt(
                    &self.root,
                    &HuntOptions {
                        source,
                        paths,
                        ..HuntOptions::default()
                    },
                )?;
                listing(&hunted.file) + &closing_line(&hunted.file, &hunted.report)
            }
            Kind::Cid => written(
                &session
                    .full(
                        &self.root,
                        &FullOptions {
                            source,
                            allow_dirty: true,
                            out: None,
                        },
                    )?
                    .dir,
            ),
            Kind::Mechanisms => written(
                &session
                    .mechanisms(
                        &self.root,
                        &MechanismsOptions {
                            source,
                            scope: paths,
                            ..MechanismsOptions::default()
                        },
                    )?
                    .page,
            ),
            Kind::Map => written(
                &session
                    .map(
                        &self.root,
                        &MapOptions {
                            source,
                            ..MapOptions::default()
                        },
                    )?
                    .out,
            ),
        })
    }

    pub fn next(&mut self, job: Job) -> Result<String, String> {
        if self.current.as_ref() != Some(&job) || self.session.models().pending().is_empty() {
            self.current = None;
            match self.run(&job) {
                Err(Error::Waiting) => self.current = Some(job),
                outcome => return outcome.map_err(|it| it.to_string()),
            }
        }
        let waiting = self.session.models().pending();
        let task = waiting.first().ok_or("no task is waiting; call again")?;
        let head = format!(
            "Task {} ({}; {} in this stage). Answer with submit_answer.",
            task.id,
            task.label,
            count(waiting.len(), "task")
        );
        Ok(format!(
            "{head}\n\n{}\n\n{}",
            task.prompt.system, task.prompt.user
        ))
    }

    pub fn submit(&mut self, Submission { task, answer }: Submission) -> Result<String, String> {
        self.session.models().submit(task.trim(), &answer.into())?;
        Ok(
            "Accepted. Call next_task with the same job, until it says what was written."
                .to_owned(),
        )
    }
}
