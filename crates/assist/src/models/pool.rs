//! The models of one run, with their budget, their cache and what went wrong.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use coderec_source::hash::Digest;
use coderec_source::prose::{count, thousands};
use coderec_source::{redact, stored};
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::models::backend::{Backend, Call, Fault};
use crate::models::task::{self, Prompt};
use crate::models::{SpecError, Task, spec};

/// A model that fails this many tasks, and has answered none, is not asked again.
const PATIENCE: usize = 4;

#[derive(Clone, Debug)]
pub struct Options {
    /// One or two, as `--model` takes them.
    pub specs: Vec<String>,
    /// For the whole run, in and out. An answer from the cache costs nothing.
    pub max_tokens: usize,
    pub reply_tokens: usize,
    /// For one call.
    pub timeout: Duration,
    /// How many calls are under way at once.
    pub jobs: usize,
    /// Send nothing, and keep each task that the cache does not answer as [`Pending`].
    pub collect: bool,
    /// Write nothing, even if no task is left.
    pub dry_run: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            specs: Vec::new(),
            max_tokens: 1_000_000,
            reply_tokens: 8000,
            timeout: Duration::from_secs(180),
            jobs: 4,
            collect: false,
            dry_run: false,
        }
    }
}

/// A task that was not sent.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Pending {
    pub id: String,
    pub model: String,
    pub label: String,
    /// By the `cl100k_base` tokenizer. A provider's own count differs a little.
    pub tokens: usize,
    #[serde(flatten)]
    pub prompt: Prompt,
    #[serde(skip)]
    task: Task,
    #[serde(skip)]
    fits: fn(&str) -> Result<(), String>,
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Usage {
    pub asked_for: Vec<String>,
    /// Those that gave at least one answer.
    pub answered: Vec<String>,
    pub calls: usize,
    pub from_cache: usize,
    pub tokens: usize,
    /// What went unanswered, and why.
    pub gaps: Vec<String>,
}

#[derive(Default)]
struct State {
    usage: Usage,
    answers: [usize; 2],
    failures: [usize; 2],
    /// Why a model is no longer asked.
    lost: [Option<String>; 2],
    /// By the model and the cause, how many tasks, and the least of their labels.
    gaps: BTreeMap<(usize, String), (usize, String)>,
    pending: Vec<Pending>,
    /// Whether tasks are collected, and not sent.
    collects: bool,
    /// What an agent has submitted, which must last even with no cache.
    submitted: HashMap<String, String>,
}

#[derive(Default)]
pub struct Models {
    all: Vec<(String, Backend)>,
    options: Options,
    cache: Option<PathBuf>,
    state: Mutex<State>,
}

fn tokens(text: &str) -> usize {
    tiktoken_rs::cl100k_base_singleton()
        .encode_ordinary(text)
        .len()
}

impl Models {
    /// `cache` is the folder for answers.
    pub fn new(options: Options, cache: Option<PathBuf>) -> Result<Self, SpecError> {
        let all: Vec<_> = options
            .specs
            .iter()
            .map(|it| spec::parse(it))
            .collect::<Result<_, _>>()?;
        if all.len() > 2 {
            return Err(SpecError::TooMany);
        }
        Ok(Self {
            all,
            cache,
            state: State {
                collects: options.collect,
                ..State::default()
            }
            .into(),
            options,
        })
    }

    pub fn names(&self) -> Vec<&str> {
        self.all.iter().map(|it| it.0.as_str()).collect()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The answer to each task, by the model at the position that comes with it. They start in
    /// their order, until `share` of the tokens that are left is spent.
    pub fn ask<T: DeserializeOwned + JsonSchema + Send>(
        &self,
        tasks: &[(usize, Task)],
        share: f64,
    ) -> Vec<Option<T>> {
        // These tasks may rest on answers that an agent has yet to give.
        if !self.options.dry_run && self.is_waiting() {
            return tasks.iter().map(|_| None).collect();
        }
        let schema = task::schema_of::<T>();
        let next = AtomicUsize::new(0);
        let spent = self.state().usage.tokens;
        let most = spent + (self.options.max_tokens.saturating_sub(spent) as f64 * share) as usize;
        let work = || {
            let taken = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
                .take_while(|at| *at < tasks.len());
            taken
                .map(|at| (at, self.answer(tasks[at].0, &tasks[at].1, &schema, most)))
                .collect::<Vec<_>>()
        };
        let jobs = if self.options.collect {
            1
        } else {
            self.options.jobs.clamp(1, tasks.len().max(1))
        };
        let mut answers: Vec<(usize, Option<T>)> = std::thread::scope(|scope| {
            let workers: Vec<_> = (0..jobs).map(|_| scope.spawn(work)).collect();
            workers
                .into_iter()
                .flat_map(|it| it.join().expect("a worker does not panic"))
                .collect()
        });
        answers.sort_by_key(|it| it.0);
        answers.into_iter().map(|it| it.1).collect()
    }

    fn answer<T: DeserializeOwned>(
        &self,
        model: usize,
        task: &Task,
        schema: &Value,
        most: usize,
    ) -> Option<T> {
        let ((name, backend), prompt) = (self.all.get(model)?, task.prompt(schema));
        let id = Digest::of([backend.identity().as_str(), &prompt.system, &prompt.user].join("\0"))
            .to_string()[..24]
            .to_owned();
        let known = self.state().submitted.get(&id).cloned();
        if let Some(answer) = known
            .or_else(|| stored::load(&self.cache.as_ref()?.join(&id)))
            .and_then(|it| task::parse(&it).ok())
        {
            let mut state = self.state();
            state.usage.from_cache += 1;
            state.answers[model] += 1;
            return Some(answer);
        }
        let outcome = self
            .admit(model, &prompt, most)
            .and_then(|(input, output)| {
                if !self.state().collects {
                    return self.call(model, &prompt, &id, input, output).map(Some);
                }
                let mut state = self.state();
                let fits = |text: &str| task::parse::<T>(text).map(drop);
                let label = redact::clean(&task.label).into_owned();
                state.usage.tokens -= output;
                state.pending.push(Pending {
                    id,
                    model: name.clone(),
                    label,
                    tokens: input,
                    prompt,
                    task: task.clone(),
                    fits,
                });
                Ok(None)
            });
        outcome.unwrap_or_else(|cause| {
            let mut state = self.state();
            let gap = state
                .gaps
                .entry((model, cause))
                .or_insert((0, task.label.clone()));
            *gap = (gap.0 + 1, task.label.as_str().min(&gap.1).to_owned());
            None
        })
    }

    /// Sets aside the tokens of a prompt and of its reply, so that calls under way cannot pass the
    /// cap together.
    fn admit(&self, model: usize, prompt: &Prompt, most: usize) -> Result<(usize, usize), String> {
        const SHORTEST_REPLY: usize = 256;
        let spent = || {
            format!(
                "the budget of {} tokens does not reach; run again to go on, or raise --max-tokens",
                thousands(self.options.max_tokens)
            )
        };
        let left = || {
            let state = self.state();
            state.lost[model]
                .clone()
                .map_or(Ok(most.saturating_sub(state.usage.tokens)), Err)
        };
        // Counting is slow, and no text has eight bytes to a token.
        if left()? < prompt.user.len() / 8 + SHORTEST_REPLY {
            return Err(spent());
        }
        let input = tokens(&prompt.system) + tokens(&prompt.user);
        let mut state = self.state();
        let room = most
            .checked_sub(state.usage.tokens + input)
            .filter(|it| *it >= SHORTEST_REPLY)
            .ok_or_else(spent)?;
        let output = self
            .options
            .reply_tokens
            .min((room / self.options.jobs.max(1)).max(SHORTEST_REPLY));
        state.usage.tokens += input + output;
        Ok((input, output))
    }

    fn call<T: DeserializeOwned>(
        &self,
        model: usize,
        prompt: &Prompt,
        id: &str,
        input: usize,
        output: usize,
    ) -> Result<T, String> {
        let call = Call {
            prompt,
            prompt_tokens: input,
            reply_tokens: output,
            timeout: self.options.timeout,
        };
        let send = || self.all[model].1.ask(&call);
        let reply = send().or_else(|fault| {
            if matches!(fault, Fault::Stall) {
                send()
            } else {
                Err(fault)
            }
        });
        let used = match &reply {
            Ok(it) => it.tokens.unwrap_or_else(|| input + tokens(&it.text)),
            Err(Fault::Fatal(_) | Fault::TooLong(_)) => 0,
            Err(_) => input + output,
        };
        let answer = reply.and_then(|it| {
            let text = without_keys(it.text);
            let answer = task::parse(&text).map_err(|_| {
                Fault::Task(
                    "its reply does not fit the schema; run again, or use a stronger model"
                        .to_owned(),
                )
            })?;
            self.keep(id, &text);
            Ok(answer)
        });
        let mut state = self.state();
        state.usage.tokens = state.usage.tokens + used - input - output;
        // A prompt that was too long to send says nothing about how the model does with the others.
        if !matches!(answer, Err(Fault::TooLong(_))) {
            state.usage.calls += 1;
            state.answers[model] += usize::from(answer.is_ok());
            state.failures[model] += usize::from(answer.is_err());
        }
        answer.map_err(|fault| {
            let is_fatal =
                matches!(fault, Fault::Fatal(_)) || state.failures[model] >= PATIENCE && state.answers[model] == 0;
            let cause = match fault {
                Fault::Stall => format!("it stalled twice for {} s; raise --timeout", self.options.timeout.as_secs()),
                Fault::TooLong(context) => format!(
                    "the prompt does not fit its context of {} tokens; use a model with a longer one",
                    thousands(context)
                ),
                Fault::Fatal(cause) | Fault::Task(cause) => Task::plain(&without_keys(cause)),
            };
            if is_fatal {
                state.lost[model] = Some(cause.clone());
            }
            cause
        })
    }

    fn keep(&self, id: &str, reply: &str) {
        if let Some(dir) = self
            .cache
            .as_ref()
            .filter(|it| std::fs::create_dir_all(it).is_ok())
        {
            stored::store(&dir.join(id), &reply);
        }
    }

    /// The tasks that were collected and have no answer yet, in their order.
    pub fn pending(&self) -> Vec<Pending> {
        self.state().pending.clone()
    }

    /// Whether a run must not write its output: it is a dry run, or answers are still to come.
    pub fn is_waiting(&self) -> bool {
        self.options.dry_run || !self.state().pending.is_empty()
    }

    /// Takes an agent's answer to a pending task, if it fits the schema and its citations hold.
    pub fn submit(&self, id: &str, answer: &Value) -> Result<(), String> {
        let mut state = self.state();
        let text = answer.to_string();
        let task = state
            .pending
            .iter()
            .find(|it| it.id == id)
            .ok_or("no task of this id is waiting; take one with `next_task`")?;
        (task.fits)(&text)
            .map_err(|cause| format!("the answer does not fit the task's schema: {cause}"))?;
        let unfounded = task.task.unfounded(answer);
        if !unfounded.is_empty() {
            return Err(format!(
                "the quotation is not at {} in the task's data; copy it exactly, and submit again",
                unfounded.join(", ")
            ));
        }
        state.pending.retain(|it| it.id != id);
        self.keep(id, &text);
        state.submitted.insert(id.to_owned(), text);
        Ok(())
    }

    /// Starts another run, which keeps the answers that were submitted. Unless it `collects`, a
    /// task with no answer is a gap.
    pub fn restart(&self, collects: bool) {
        let mut state = self.state();
        *state = State {
            collects,
            submitted: std::mem::take(&mut state.submitted),
            ..State::default()
        };
    }

    pub fn usage(&self) -> Usage {
        let state = self.state();
        let names = || self.all.iter().map(|it| it.0.clone());
        let gap = |((model, cause), (tasks, label)): (&(usize, String), &(usize, String))| {
            let told = format!(
                "{} left {} unanswered, such as \"{label}\": {cause}.",
                self.all[*model].0,
                count(*tasks, "task")
            );
            redact::clean(&told).into_owned()
        };
        Usage {
            asked_for: names().collect(),
            answered: names()
                .zip(state.answers)
                .filter(|it| it.1 > 0)
                .map(|it| it.0)
                .collect(),
            gaps: state.gaps.iter().map(gap).collect(),
            ..state.usage.clone()
        }
    }
}

/// A command has the keys in its environment, and may print them.
fn without_keys(text: String) -> String {
    let keys = spec::KEY_VARIABLES
        .iter()
        .filter_map(|it| std::env::var(it).ok())
        .filter(|it| it.trim().len() > 7);
    keys.fold(text, |text, key| text.replace(key.trim(), redact::MASK))
}
