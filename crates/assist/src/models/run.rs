//! What a caller sets for a run of the models, and what it learns about the run afterwards.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;

use crate::models::{Prompt, Task};

#[derive(Clone, Debug)]
pub struct Options {
    /// One or two models, as `--model` names them.
    pub specs: Vec<String>,
    /// The budget of the whole run, for prompts and replies together. An answer from the cache
    /// costs nothing.
    pub max_tokens: usize,
    /// The most tokens that one reply may have.
    pub reply_tokens: usize,
    /// The time limit of one call.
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
    pub(super) task: Task,
    #[serde(skip)]
    pub(super) fits: fn(&str) -> Result<(), String>,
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
