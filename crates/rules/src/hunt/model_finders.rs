//! The finders that are models. They see code and one checklist, and never a document.

use std::collections::BTreeSet;

use crate::findings::Severity;
use coderec_assist::models::{Citation, Models, Passage, Task};
use coderec_semantic::FileId;
use coderec_source::{path, pattern};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::code::Repo;
use crate::code::tree::among;
use crate::hunt::passages::{self, addresses_a_model};
use crate::hunt::pipeline::Request;
use crate::hunt::{Finder, Finding, Layer, statics};

/// About 3,000 tokens, which the smallest useful models can take with their instructions and their
/// reply.
const CHUNK_BYTES: usize = 12_000;
const SWEPT_CHUNKS: usize = 8;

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

/// The layers that the code of `file` calls for.
fn layers(repo: &Repo, file: FileId) -> BTreeSet<Layer> {
    let it = &repo.project[file];
    let wiring = repo.facts.wiring;
    let text = repo.unit(file).map_or("", |it| it.body.text());
    let queries = pattern!(
        r"\bSELECT\b|\bINSERT INTO\b|\.objects\.|\bprisma\.|ApplicationRecord|Eloquent|\bDB::|Repository\b|database/sql|sqlalchemy|pandas|polars|DbContext|\bEcto\."
    );
    let detected = [
        (Layer::Data, queries.is_match(text)),
        (
            Layer::Security,
            wiring
                .routes
                .known
                .iter()
                .chain(&wiring.routes.unknown)
                .any(|route| {
                    route.handler.file == it.path
                        || route
                            .guards
                            .iter()
                            .any(|guard| guard.anchor.file == it.path)
                }),
        ),
        (
            Layer::Frontend,
            among(path::extension(&it.path), "tsx jsx vue svelte")
                || text.contains("from \"react\"")
                || text.contains("from 'react'"),
        ),
    ];
    [Layer::Bugs, Layer::Perf]
        .into_iter()
        .chain(detected.into_iter().filter(|it| it.1).map(|it| it.0))
        .collect()
}

/// Code that goes into one task.
#[derive(Default)]
struct Chunk {
    passages: Vec<Passage>,
    layers: BTreeSet<Layer>,
}

/// A large file is cut between its declarations. The small files of a folder share a chunk.
fn chunks(repo: &Repo, request: &Request) -> Vec<Chunk> {
    let mut all: Vec<Chunk> = Vec::new();
    for &file in request
        .files
        .iter()
        .filter(|it| request.is_read_by_models(&repo.project[**it]))
    {
        let path = &repo.project[file].path;
        let text = passages::text(repo, file, addresses_a_model);
        let mut starts = vec![1];
        let mut bytes = 0;
        for (number, line) in (1..).zip(text.lines()) {
            bytes += line.len().min(400) + 6;
            if bytes > CHUNK_BYTES || bytes > CHUNK_BYTES * 3 / 4 && line.trim().is_empty() {
                starts.push(number);
                bytes = 0;
            }
        }
        let layers = if request.layers.is_empty() {
            layers(repo, file)
        } else {
            request.layers.iter().copied().collect()
        };
        let ends = starts.iter().skip(1).copied().chain([u32::MAX - 1]);
        for passage in starts
            .iter()
            .zip(ends)
            .map(|(first, last)| Passage::of(path, &text, *first, last))
            .filter(|it| it.bytes() > 20)
        {
            let has_room = |it: &Chunk| {
                path::parent(it.passages[0].file()) == path::parent(path)
                    && it
                        .passages
                        .iter()
                        .chain([&passage])
                        .map(Passage::bytes)
                        .sum::<usize>()
                        <= CHUNK_BYTES
            };
            let mut chunk = all.pop_if(|it| has_room(it)).unwrap_or_default();
            chunk.passages.push(passage);
            chunk.layers.extend(&layers);
            all.push(chunk);
        }
    }
    all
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

    fn task(
        &self,
        name: &str,
        instructions: String,
        chunk: &Chunk,
        mut context: Vec<String>,
    ) -> Task {
        let is_here = |line: &&str| chunk.passages.iter().any(|it| line.contains(it.file()));
        for signal in self
            .request
            .signals
            .iter()
            .filter(|it| it.status == crate::hunt::SignalStatus::Failed)
        {
            context.push(format!("The project's {} command fails.", signal.name));
            context.extend(
                signal
                    .output
                    .lines()
                    .filter(is_here)
                    .take(10)
                    .map(str::to_owned),
            );
        }
        Task {
            label: format!("{name} {}", chunk.passages[0].file()),
            instructions,
            context: context.join("\n"),
            passages: chunk.passages.clone(),
        }
    }

    fn run(&mut self, finders: &[Finder], tasks: &[(usize, Task)], share: f64) -> Vec<Finding> {
        let mut all = Vec::new();
        let names = self.models.names();
        for ((answer, (model, task)), finder) in self
            .models
            .ask::<Found>(tasks, share)
            .into_iter()
            .zip(tasks)
            .zip(finders)
        {
            for it in answer.into_iter().flat_map(|it| it.findings) {
                let texts = [&it.title, &it.impact, &it.fix].map(|it| Task::plain(it));
                let mut finding = Finding::new(
                    &format!("model-{}", finder.name()),
                    *finder,
                    it.severity,
                    names[*model],
                    texts,
                );
                finding.is_question = it.question;
                let cited = task
                    .check(&it.citation)
                    .filter(|_| !finding.title.is_empty());
                match cited.and_then(|it| {
                    statics::place(
                        self.repo,
                        &mut finding,
                        self.repo.project.id(&it.anchor.file)?,
                        it.anchor.line,
                        "model",
                    )
                }) {
                    Some(()) => all.push(finding),
                    None => self.discarded += 1,
                }
            }
        }
        all
    }

    /// Each finder on each chunk. Half of the budget is left for the sweep and the judges.
    pub fn find(&mut self) -> Vec<Finding> {
        let mut finders = Vec::new();
        let mut tasks = Vec::new();
        for chunk in &self.chunks {
            for finder in Finder::of_source().filter(|it| chunk.layers.contains(&it.layer())) {
                let instructions = format!(
                    "{BRIEF}\n{SEVERITIES}\n\nLook for these alone:\n{}",
                    finder.checklist().trim_end()
                );
                for model in 0..if finder.is_doubled() {
                    self.models.names().len()
                } else {
                    1
                } {
                    finders.push(finder);
                    tasks.push((
                        model,
                        self.task(finder.name(), instructions.clone(), chunk, Vec::new()),
                    ));
                }
            }
        }
        self.run(&finders, &tasks, 0.5)
    }

    /// One more finder, on the chunks in which the others found least.
    pub fn sweep(&mut self, found: &[Finding]) -> Vec<Finding> {
        let Some(finder) = Finder::of_source().find(|it| self.request.wants(*it)) else {
            return Vec::new();
        };
        let known = |chunk: &Chunk| -> Vec<String> {
            let here = found.iter().filter(|it| {
                chunk
                    .passages
                    .iter()
                    .any(|passage| it.file.as_deref() == Some(passage.file()))
            });
            here.filter_map(|it| Some(format!("Found already at {}: {}", it.anchor()?, it.title)))
                .collect()
        };
        let mut quiet: Vec<(Vec<String>, &Chunk)> =
            self.chunks.iter().map(|it| (known(it), it)).collect();
        quiet.sort_by_key(|(known, chunk)| {
            (
                known.len(),
                std::cmp::Reverse(chunk.passages.iter().map(Passage::bytes).sum::<usize>()),
            )
        });
        let kinds: Vec<&str> = Finder::of_source()
            .filter(|it| self.request.wants(*it))
            .map(Finder::name)
            .collect();
        let instructions = format!(
            "{BRIEF}\n{SEVERITIES}\n\n{SWEEP} Keep to these areas: {}.",
            kinds.join(", ")
        );
        let tasks: Vec<_> = quiet
            .into_iter()
            .take(SWEPT_CHUNKS)
            .map(|(known, chunk)| (0, self.task("sweep", instructions.clone(), chunk, known)))
            .collect();
        self.run(&vec![finder; tasks.len()], &tasks, 0.2)
    }
}
