//! The flags for models, and what `--dry-run` prints.

use std::num::{NonZeroU64, NonZeroUsize};
use std::time::Duration;

use clap::Args;
use coderec_session::{ModelOptions, Models};
use coderec_source::prose::{count, thousands};
use serde_json::json;

use crate::replies::{Reply, Style, json};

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
    pub fn options(&self) -> ModelOptions {
        let from_env = || {
            ["CODEREC_MODEL", "CODEREC_SECOND_MODEL"]
                .iter()
                .filter_map(|it| std::env::var(it).ok())
                .filter(|it| !it.is_empty())
                .collect()
        };
        let default = ModelOptions::default();
        ModelOptions {
            specs: match self.model.is_empty() {
                _ if self.no_model => Vec::new(),
                true => from_env(),
                false => self.model.clone(),
            },
            max_tokens: self.max_tokens,
            reply_tokens: self.reply_tokens,
            timeout: self.timeout.map_or(default.timeout, |it| {
                Duration::from_secs(it.get().min(86_400))
            }),
            jobs: self.jobs.map_or(default.jobs, usize::from),
            collect: self.dry_run,
            dry_run: self.dry_run,
        }
    }
}

pub fn dry_run(models: &Models, style: Style) -> Reply {
    let tasks = models.pending();
    let usage = models.usage();
    let tokens: usize = tasks.iter().map(|it| it.tokens).sum();
    let total = format!(
        "Would send {} with {} tokens; the cache answers {}. Replies count too, and may call for more tasks. Nothing was sent or written.\n",
        count(tasks.len(), "task"),
        thousands(tokens),
        thousands(usage.from_cache),
    );
    let whole = tasks.iter().map(|it| {
        format!(
            "=== {} to {}: {} tokens\n{}\n\n{}\n\n",
            it.label,
            it.model,
            thousands(it.tokens),
            it.prompt.system,
            it.prompt.user
        )
    });
    Reply::plain(match style {
        Style::Json => json(
            &json!({"result": "DRY-RUN", "tokens": tokens, "from_cache": usage.from_cache, "gaps": usage.gaps, "tasks": tasks}),
        ),
        Style::Quiet => total,
        Style::Text => whole.chain([total]).collect(),
    })
}
