//! The finders that are models. They see code and one checklist, and never a document.

use std::cmp::Reverse;

use coderec_assist::models::{Citation, Models, Task};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::code::Repo;
use crate::diagnostic::Severity;
use crate::hunt::chunks::{Chunk, chunks};
use crate::hunt::finding::Message;
use crate::hunt::{Finder, Finding, Request, SignalStatus, fingerprint};

/// The shares of the budget that the finders and the sweep may spend. The rest is for the judges,
/// without whom no finding of a model is reported.
const FINDERS_SHARE: f64 = 0.5;
const SWEEP_SHARE: f64 = 0.2;
const SWEPT_CHUNKS: usize = 8;
/// How many lines of a failing command's output go into a task.
const MAX_SIGNAL_LINES: usize = 10;

pub(crate) const SEVERITIES: &str = "Severity is earned by a consequence that you can name. critical: data is lost, an attacker \
gets in, or a wrong figure reaches someone who trusts it. high: a failure is hidden, a race has a likely trigger, or a hot path \
is quadratic. medium: a wrong result in a rarer case. low: anything else.";

const BRIEF: &str = "You look for bugs in source code. Report only faults that the code shows, each once, at the line that has \
to change. An empty list is a good answer. If you cannot tell whether a behaviour is meant, report it with `question` set to true.";

const SWEEP: &str = "Others have searched this code, and the data lists what they found. Report only faults of any other kind, \
and start with the files in which they found nothing.";

#[derive(Deserialize, JsonSchema)]
struct Found {
    findings: Vec<Reported>,
}

#[derive(Deserialize, JsonSchema)]
struct Reported {
    citation: Citation,
    /// The fault, in one short sentence.
    title: String,
    /// What goes wrong, and for whom.
    impact: String,
    fix: String,
    #[schemars(schema_with = "severity")]
    severity: Severity,
    question: bool,
}

pub(crate) fn severity(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
    schemars::json_schema!({"type": "string", "enum": ["critical", "high", "medium", "low"]})
}

pub(crate) struct ModelFinders<'a> {
    repo: &'a Repo<'a>,
    request: &'a Request<'a>,
    models: &'a Models,
    chunks: Vec<Chunk>,
    /// How many findings cited something that is not there.
    pub discarded: usize,
}

impl<'a> ModelFinders<'a> {
    pub fn new(repo: &'a Repo<'a>, request: &'a Request<'a>, models: &'a Models) -> Self {
        Self {
            repo,
            request,
            models,
            chunks: chunks(repo, request),
            discarded: 0,
        }
    }

    /// Runs each finder on each chunk of its layer.
    pub fn find(&mut self) -> Vec<Finding> {
        let mut finders = Vec::new();
        let mut tasks = Vec::new();
        for chunk in &self.chunks {
            for finder in
                Finder::of_source().filter(|finder| chunk.layers.contains(&finder.layer()))
            {
                let instructions = format!(
                    "{BRIEF}\n{SEVERITIES}\n\nLook for these alone:\n{}",
                    finder.checklist().trim_end()
                );
                let task = self.task(finder.name(), instructions, chunk, Vec::new());
                let model_count = if finder.is_doubled() {
                    self.models.names().len()
                } else {
                    1
                };
                for model in 0..model_count {
                    finders.push(finder);
                    tasks.push((model, task.clone()));
                }
            }
        }
        self.ask(&finders, &tasks, FINDERS_SHARE)
    }

    /// Runs one more finder, on the chunks in which the others found least.
    pub fn sweep(&mut self, found: &[Finding]) -> Vec<Finding> {
        let wanted: Vec<Finder> = Finder::of_source()
            .filter(|finder| self.request.wants(*finder))
            .collect();
        let Some(&category) = wanted.first() else {
            return Vec::new();
        };
        let areas: Vec<&str> = wanted.iter().map(|finder| finder.name()).collect();
        let instructions = format!(
            "{BRIEF}\n{SEVERITIES}\n\n{SWEEP} Keep to these areas: {}.",
            areas.join(", ")
        );

        let mut quietest: Vec<(Vec<String>, &Chunk)> = self
            .chunks
            .iter()
            .map(|chunk| (found_in(chunk, found), chunk))
            .collect();
        quietest.sort_by_key(|(known, chunk)| (known.len(), Reverse(chunk.bytes())));
        let tasks: Vec<(usize, Task)> = quietest
            .into_iter()
            .take(SWEPT_CHUNKS)
            .map(|(known, chunk)| (0, self.task("sweep", instructions.clone(), chunk, known)))
            .collect();
        self.ask(&vec![category; tasks.len()], &tasks, SWEEP_SHARE)
    }

    fn task(
        &self,
        name: &str,
        instructions: String,
        chunk: &Chunk,
        mut context: Vec<String>,
    ) -> Task {
        let names_chunk = |line: &&str| {
            chunk
                .passages
                .iter()
                .any(|passage| line.contains(passage.file()))
        };
        for signal in self.request.signals {
            if signal.status == SignalStatus::Failed {
                context.push(format!("The project's {} command fails.", signal.name));
                let lines = signal.output.lines().filter(names_chunk);
                context.extend(lines.take(MAX_SIGNAL_LINES).map(str::to_owned));
            }
        }
        Task {
            label: format!("{name} {}", chunk.passages[0].file()),
            instructions,
            context: context.join("\n"),
            passages: chunk.passages.clone(),
        }
    }

    /// Each task comes with the index of its model, and `finders` has the finder of each.
    fn ask(&mut self, finders: &[Finder], tasks: &[(usize, Task)], share: f64) -> Vec<Finding> {
        let model_names = self.models.names();
        let answers = self.models.ask::<Found>(tasks, share);
        let mut findings = Vec::new();
        for (index, answer) in answers.into_iter().enumerate() {
            let (model, task) = &tasks[index];
            for reported in answer.into_iter().flat_map(|found| found.findings) {
                match self.to_finding(reported, finders[index], model_names[*model], task) {
                    Some(finding) => findings.push(finding),
                    None => self.discarded += 1,
                }
            }
        }
        findings
    }

    /// Gives `None` if the report has no title, or cites something that the task did not show.
    fn to_finding(
        &self,
        reported: Reported,
        finder: Finder,
        model: &str,
        task: &Task,
    ) -> Option<Finding> {
        let at = task.check(&reported.citation)?.anchor;
        let message = Message {
            title: Task::plain(&reported.title),
            impact: Task::plain(&reported.impact),
            fix: Task::plain(&reported.fix),
        };
        if message.title.is_empty() {
            return None;
        }
        let rule = format!("model-{}", finder.name());
        let mut finding = Finding::new(&rule, finder, reported.severity, model, message);
        finding.is_question = reported.question;
        // All finders share one key, so that an answer holds whichever of them reports the line.
        fingerprint::placed(
            self.repo,
            finding,
            self.repo.project.id(&at.file)?,
            at.line,
            "model",
        )
    }
}

/// One line for each finding in a file of `chunk`.
fn found_in(chunk: &Chunk, found: &[Finding]) -> Vec<String> {
    let mut lines = Vec::new();
    for finding in found {
        if let Some(at) = finding.anchor()
            && chunk
                .passages
                .iter()
                .any(|passage| passage.file() == at.file)
        {
            lines.push(format!("Found already at {at}: {}", finding.title));
        }
    }
    lines
}
