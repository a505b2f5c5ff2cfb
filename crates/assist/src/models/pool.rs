//! The models of one run, with their budget, their cache and what went wrong.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use coderec_source::hash::Digest;
use coderec_source::prose::{count, thousands};
use coderec_source::{redact, stored};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::models::backend::{Backend, Call, Fault};
use crate::models::http::MIN_SECRET_KEY_LENGTH;
use crate::models::task::{self, Prompt};
use crate::models::{Options, Pending, SpecError, Task, Usage, spec};

/// A model that fails this many tasks, and has answered none, is not asked again.
const MAX_FAILURES: usize = 4;
/// A task is not sent unless the budget leaves this many tokens for its reply.
const MIN_REPLY_TOKENS: usize = 256;
/// The hex digits in the id of a task, which also names its answer in the cache.
const ID_LENGTH: usize = 24;
/// The second model, if there is one, gives a second opinion.
const MAX_MODELS: usize = 2;

struct Model {
    /// The name by which outputs know the model.
    name: String,
    backend: Backend,
}

/// The tokens that are set aside for one call.
#[derive(Clone, Copy)]
struct Reservation {
    input: usize,
    output: usize,
}

/// The tasks that one model left unanswered for one cause.
struct Gap {
    tasks: usize,
    /// The label that sorts first, so that the example does not depend on the order of threads.
    example: String,
}

/// What changes during a run. The arrays have an element for each model.
#[derive(Default)]
struct State {
    usage: Usage,
    answers: [usize; MAX_MODELS],
    failures: [usize; MAX_MODELS],
    /// Why a model is no longer asked.
    lost: [Option<String>; MAX_MODELS],
    /// The unanswered tasks, by the position of the model and the cause.
    gaps: BTreeMap<(usize, String), Gap>,
    pending: Vec<Pending>,
    /// Whether tasks are collected, and not sent.
    collects: bool,
    /// What an agent has submitted, which must last even with no cache.
    submitted: HashMap<String, String>,
}

/// Sends tasks to the models that the user named, under one budget and through a cache.
#[derive(Default)]
pub struct Models {
    all: Vec<Model>,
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
    /// Parses the specs in `options`. Answers are cached in the folder `cache`, if there is one.
    pub fn new(options: Options, cache: Option<PathBuf>) -> Result<Self, SpecError> {
        let mut all = Vec::new();
        for spec in &options.specs {
            let (name, backend) = spec::parse(spec)?;
            all.push(Model { name, backend });
        }
        if all.len() > MAX_MODELS {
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
        self.all.iter().map(|model| model.name.as_str()).collect()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns the answer to each task. A task comes with the position of the model that it is for.
    /// Tasks start in their order, until `share` of the remaining budget is spent.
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
        let token_limit =
            spent + (self.options.max_tokens.saturating_sub(spent) as f64 * share) as usize;
        let work = || {
            let mut answers = Vec::new();
            loop {
                let index = next.fetch_add(1, Ordering::Relaxed);
                let Some((model, task)) = tasks.get(index) else {
                    return answers;
                };
                answers.push((index, self.answer(*model, task, &schema, token_limit)));
            }
        };
        // One thread keeps the collected tasks in their order.
        let jobs = if self.options.collect {
            1
        } else {
            self.options.jobs.clamp(1, tasks.len().max(1))
        };
        let mut answers: Vec<(usize, Option<T>)> = std::thread::scope(|scope| {
            let workers: Vec<_> = (0..jobs).map(|_| scope.spawn(work)).collect();
            workers
                .into_iter()
                .flat_map(|worker| worker.join().expect("a worker does not panic"))
                .collect()
        });
        answers.sort_by_key(|(index, _)| *index);
        answers.into_iter().map(|(_, answer)| answer).collect()
    }

    /// Answers one task from the cache or by a call. A failure is recorded as a gap.
    fn answer<T: DeserializeOwned>(
        &self,
        model: usize,
        task: &Task,
        schema: &Value,
        token_limit: usize,
    ) -> Option<T> {
        let Model { name, backend } = self.all.get(model)?;
        let prompt = task.prompt(schema);
        let mut id =
            Digest::of([backend.identity().as_str(), &prompt.system, &prompt.user].join("\0"))
                .to_string();
        id.truncate(ID_LENGTH);
        let known = self.state().submitted.get(&id).cloned();
        if let Some(answer) = known
            .or_else(|| stored::load(&self.cache.as_ref()?.join(&id)))
            .and_then(|reply| task::parse(&reply).ok())
        {
            let mut state = self.state();
            state.usage.from_cache += 1;
            state.answers[model] += 1;
            return Some(answer);
        }
        let outcome = self
            .reserve(model, &prompt, token_limit)
            .and_then(|reserved| {
                if !self.state().collects {
                    return self.call(model, &prompt, &id, reserved).map(Some);
                }
                let mut state = self.state();
                let fits = |text: &str| task::parse::<T>(text).map(drop);
                let label = redact::clean(&task.label).into_owned();
                // A collected task is not sent, so only its prompt counts.
                state.usage.tokens -= reserved.output;
                state.pending.push(Pending {
                    id,
                    model: name.clone(),
                    label,
                    tokens: reserved.input,
                    prompt,
                    task: task.clone(),
                    fits,
                });
                Ok(None)
            });
        outcome.unwrap_or_else(|cause| {
            let mut state = self.state();
            let gap = state.gaps.entry((model, cause)).or_insert_with(|| Gap {
                tasks: 0,
                example: task.label.clone(),
            });
            gap.tasks += 1;
            if task.label < gap.example {
                gap.example.clone_from(&task.label);
            }
            None
        })
    }

    /// Sets aside the tokens of a prompt and of its reply, so that calls under way cannot pass the
    /// cap together.
    fn reserve(
        &self,
        model: usize,
        prompt: &Prompt,
        token_limit: usize,
    ) -> Result<Reservation, String> {
        let over_budget = || {
            format!(
                "the budget of {} tokens does not reach; run again to go on, or raise --max-tokens",
                thousands(self.options.max_tokens)
            )
        };
        let remaining = {
            let state = self.state();
            if let Some(cause) = &state.lost[model] {
                return Err(cause.clone());
            }
            token_limit.saturating_sub(state.usage.tokens)
        };
        // Counting tokens is slow, so a prompt that cannot fit is turned away by its length. No
        // text has eight bytes to a token.
        if remaining < prompt.user.len() / 8 + MIN_REPLY_TOKENS {
            return Err(over_budget());
        }
        let input = tokens(&prompt.system) + tokens(&prompt.user);
        let mut state = self.state();
        let room = token_limit
            .checked_sub(state.usage.tokens + input)
            .filter(|room| *room >= MIN_REPLY_TOKENS)
            .ok_or_else(over_budget)?;
        // Each job gets a share of what is left, so that one call does not starve the others.
        let output = self
            .options
            .reply_tokens
            .min((room / self.options.jobs.max(1)).max(MIN_REPLY_TOKENS));
        state.usage.tokens += input + output;
        Ok(Reservation { input, output })
    }

    /// Sends a prompt, caches the answer, and replaces the reservation by what the call really
    /// cost.
    fn call<T: DeserializeOwned>(
        &self,
        model: usize,
        prompt: &Prompt,
        id: &str,
        Reservation { input, output }: Reservation,
    ) -> Result<T, String> {
        let call = Call {
            prompt,
            prompt_tokens: input,
            reply_tokens: output,
            timeout: self.options.timeout,
        };
        let backend = &self.all[model].backend;
        let mut reply = backend.ask(&call);
        if matches!(reply, Err(Fault::Stall)) {
            reply = backend.ask(&call);
        }
        let used = match &reply {
            Ok(reply) => reply.tokens.unwrap_or_else(|| input + tokens(&reply.text)),
            Err(Fault::Fatal(_) | Fault::TooLong(_)) => 0,
            // The provider may have charged for a call that failed late.
            Err(_) => input + output,
        };
        let answer = reply.and_then(|reply| {
            let text = without_keys(reply.text);
            let answer = task::parse(&text).map_err(|_| {
                Fault::Task(
                    "its reply does not fit the schema; run again, or use a stronger model"
                        .to_owned(),
                )
            })?;
            self.cache_answer(id, &text);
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
                matches!(fault, Fault::Fatal(_)) || state.failures[model] >= MAX_FAILURES && state.answers[model] == 0;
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

    fn cache_answer(&self, id: &str, reply: &str) {
        if let Some(dir) = self
            .cache
            .as_ref()
            .filter(|dir| std::fs::create_dir_all(dir).is_ok())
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
            .find(|pending| pending.id == id)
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
        state.pending.retain(|pending| pending.id != id);
        self.cache_answer(id, &text);
        state.submitted.insert(id.to_owned(), text);
        Ok(())
    }

    /// Starts another run, which keeps the answers that were submitted. If `collects` is false, a
    /// task with no answer becomes a gap.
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
        let names = || self.all.iter().map(|model| model.name.clone());
        let gap = |((model, cause), gap): (&(usize, String), &Gap)| {
            let told = format!(
                "{} left {} unanswered, such as \"{}\": {cause}.",
                self.all[*model].name,
                count(gap.tasks, "task"),
                gap.example
            );
            redact::clean(&told).into_owned()
        };
        Usage {
            asked_for: names().collect(),
            answered: names()
                .zip(state.answers)
                .filter(|(_, answers)| *answers > 0)
                .map(|(name, _)| name)
                .collect(),
            gaps: state.gaps.iter().map(gap).collect(),
            ..state.usage.clone()
        }
    }
}

/// Masks the API keys in `text`. A command has them in its environment, and may print them.
fn without_keys(text: String) -> String {
    let keys = spec::KEY_VARIABLES
        .iter()
        .filter_map(|name| std::env::var(name).ok())
        .filter(|key| key.trim().len() >= MIN_SECRET_KEY_LENGTH);
    keys.fold(text, |text, key| text.replace(key.trim(), redact::MASK))
}
