//! The ways to reach a model, and how a call can fail.

use std::process::Command;
use std::time::Duration;

use coderec_programs::Scratch;

use crate::http::Endpoint;
use crate::task::Prompt;

pub(crate) enum Backend {
    Http(Endpoint),
    /// A program that reads the prompt and prints the answer.
    Command(Vec<String>),
    /// The agent that calls coderec, whose answers come in through [`crate::Models::submit`].
    Agent,
}

pub(crate) struct Reply {
    pub text: String,
    /// As the provider counts them, in and out together.
    pub tokens: Option<usize>,
}

/// Each message is a clause that names the cause and the way out.
pub(crate) enum Fault {
    /// No later call would fare better.
    Fatal(String),
    Stall,
    /// Another task may still work.
    Task(String),
}

impl Backend {
    /// What tells its answers from those of another, in the cache.
    pub fn identity(&self) -> String {
        match self {
            Self::Http(it) => format!("{} {}", it.base, it.model),
            Self::Command(words) => words.join("\n"),
            Self::Agent => "agent".to_owned(),
        }
    }

    pub fn ask(&self, prompt: &Prompt, most_tokens: usize, limit: Duration) -> Result<Reply, Fault> {
        match self {
            Self::Http(endpoint) => endpoint.ask(prompt, most_tokens, limit),
            Self::Command(words) => run(words, prompt, limit),
            Self::Agent => {
                Err(Fault::Task("it has not answered; it takes its tasks with `next_task` over MCP".to_owned()))
            }
        }
    }
}

/// It runs in an empty folder, so that it finds neither the docs nor the repository's instructions for agents.
fn run(words: &[String], prompt: &Prompt, limit: Duration) -> Result<Reply, Fault> {
    let input = format!("{}\n\n{}\n", prompt.system, prompt.user);
    let outcome = Scratch::new()
        .and_then(|dir| {
            coderec_programs::run(Command::new(&words[0]).args(&words[1..]).current_dir(dir.path()), &input, limit)
        })
        .map_err(|cause| Fault::Fatal(format!("it cannot be started: {cause}; check the command")))?;
    match outcome.status.ok_or(Fault::Stall)? {
        status if status.success() => Ok(Reply { text: outcome.stdout, tokens: None }),
        status => Err(Fault::Task(format!(
            "it ended with {status}: {}",
            outcome.stderr.trim().lines().last().unwrap_or("no message")
        ))),
    }
}
