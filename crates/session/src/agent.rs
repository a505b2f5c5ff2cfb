//! Jobs in which a calling agent stands in for the model.
//!
//! A job runs with the answers so far, and collects the tasks that it lacks. Once those are
//! answered it runs again, which may bring the tasks of its next stage. It writes its output when
//! none is left.

use std::path::{Path, PathBuf};

use coderec_assist::models::Pending;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    Error, FullOptions, HuntOptions, Hunted, MapOptions, MechanismsOptions, ModelOptions, Session,
    SourceOptions,
};

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum JobKind {
    Hunt,
    Cid,
    Mechanisms,
    Map,
}

#[derive(Clone, PartialEq, Deserialize, JsonSchema)]
pub struct Job {
    /// hunt: find and judge bugs. cid: purposes, assumptions and steelmen. mechanisms: unknown
    /// purposes. map: purposes of files.
    job: JobKind,
    /// For hunt and mechanisms: only this file or folder.
    path: Option<String>,
    /// Write the output now, and leave the tasks that remain unanswered.
    #[serde(default)]
    finish: bool,
}

/// Where a job stands.
pub enum JobState {
    /// The tasks of its present stage that have no answer.
    Waiting(Vec<Pending>),
    /// It is done, and this is the path of its output.
    Written(PathBuf),
    /// It was a hunt, and is done.
    Hunted(Box<Hunted>),
}

pub struct AgentSession {
    session: Session,
    root: PathBuf,
    source: SourceOptions,
    /// The job whose tasks are being answered.
    current: Option<Job>,
}

impl AgentSession {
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

    pub fn session(&self) -> &Session {
        &self.session
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Runs `job` as far as the answers allow, unless tasks of it are still waiting.
    pub fn advance(&mut self, job: Job) -> Result<JobState, Error> {
        if self.current.as_ref() != Some(&job) || self.session.models().pending().is_empty() {
            self.current = None;
            match self.run(&job) {
                Err(Error::Waiting) => self.current = Some(job),
                outcome => return outcome,
            }
        }
        Ok(JobState::Waiting(self.session.models().pending()))
    }

    fn run(&self, job: &Job) -> Result<JobState, Error> {
        let session = &self.session;
        let source = self.source.clone();
        let paths = Vec::from_iter(job.path.clone());
        session.models().restart(!job.finish);
        Ok(match job.job {
            JobKind::Hunt => {
                let options = HuntOptions {
                    source,
                    paths,
                    ..HuntOptions::default()
                };
                JobState::Hunted(Box::new(session.hunt(&self.root, &options)?))
            }
            JobKind::Cid => {
                let options = FullOptions {
                    source,
                    allow_dirty: true,
                    out: None,
                };
                JobState::Written(session.full(&self.root, &options)?.dir)
            }
            JobKind::Mechanisms => {
                let options = MechanismsOptions {
                    source,
                    scope: paths,
                    ..MechanismsOptions::default()
                };
                JobState::Written(session.mechanisms(&self.root, &options)?.page)
            }
            JobKind::Map => {
                let options = MapOptions {
                    source,
                    ..MapOptions::default()
                };
                JobState::Written(session.map(&self.root, &options)?.out)
            }
        })
    }
}
