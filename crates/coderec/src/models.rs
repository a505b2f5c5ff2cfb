//! The flags for models, and what `--dry-run` prints.

use std::num::{NonZeroU64, NonZeroUsize};
use std::time::Duration;

use clap::Args;
use coderec_session::{ModelOptions, Models};
use coderec_source::Redacted;
use coderec_source::prose::{count, thousands};
use serde_json::json;

use crate::replies::{Reply, Style};

/// A longer limit is cut to a day, so that a deadline cannot overflow the clock.
const MAX_TIMEOUT_SECONDS: u64 = 24 * 60 * 60;

#[derive(Debug, Args)]
#[command(next_help_heading = "Models")]
pub struct ModelArgs {
    /// openai:NAME or anthropic:NAME, either with @URL; or "command:PROGRAM ARGS". A hunt takes two
    /// [env: CODEREC_MODEL, CODEREC_SECOND_MODEL]
    #[arg(long, value_name = "MODEL")]
    model: Vec<String>,
    /// Use no model, whatever names one
    #[arg(long)]
    no_model: bool,
    /// Print what would be sent and its tokens; send, run and write nothing
    #[arg(long)]
    pub dry_run: bool,
    /// The most tokens to spend, in and out
    #[arg(long, value_name = "N", default_value_t = ModelOptions::default().max_tokens)]
    max_tokens: usize,
    /// The most tokens for one reply
    #[arg(long, value_name = "N", default_value_t = ModelOptions::default().reply_tokens)]
    reply_tokens: usize,
    /// How long one call may take [default: 180]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<NonZeroU64>,
    /// How many calls to make at once [default: 4]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

impl ModelArgs {
    /// The models that the flags name, or else the environment.
    fn specs(&self) -> Vec<String> {
        if self.no_model {
            return Vec::new();
        }
        if !self.model.is_empty() {
            return self.model.clone();
        }
        ["CODEREC_MODEL", "CODEREC_SECOND_MODEL"]
            .iter()
            .filter_map(|name| std::env::var(name).ok())
            .filter(|spec| !spec.is_empty())
            .collect()
    }

    pub fn options(&self) -> ModelOptions {
        let default = ModelOptions::default();
        ModelOptions {
            specs: self.specs(),
            max_tokens: self.max_tokens,
            reply_tokens: self.reply_tokens,
            timeout: match self.timeout {
                Some(seconds) => Duration::from_secs(seconds.get().min(MAX_TIMEOUT_SECONDS)),
                None => default.timeout,
            },
            jobs: self.jobs.map_or(default.jobs, usize::from),
            collect: self.dry_run,
            dry_run: self.dry_run,
        }
    }
}

pub fn dry_run(models: &Models, style: Style) -> Reply {
    let tasks = models.pending();
    let usage = models.usage();
    let tokens: usize = tasks.iter().map(|task| task.tokens).sum();
    if style == Style::Json {
        return Reply::success(Redacted::json(&json!({
            "result": "DRY-RUN",
            "tokens": tokens,
            "from_cache": usage.from_cache,
            "gaps": usage.gaps,
            "tasks": tasks,
        })));
    }
    let mut text = Redacted::new();
    if style == Style::Text {
        for task in &tasks {
            let head = format!(
                "=== {} to {}: {} tokens",
                task.label,
                task.model,
                thousands(task.tokens)
            );
            text.push(&Redacted::lines([
                &head,
                &task.prompt.system,
                "",
                &task.prompt.user,
                "",
            ]));
        }
    }
    text.push_piece(&format!(
        "Would send {} with {} tokens; the cache answers {}. Replies count too, and may call for \
         more tasks. Nothing was sent or written.\n",
        count(tasks.len(), "task"),
        thousands(tokens),
        thousands(usage.from_cache),
    ));
    Reply::success(text)
}
