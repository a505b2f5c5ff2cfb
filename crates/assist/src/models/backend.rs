//! The ways to reach a model, and how a call can fail.

use std::time::Duration;

use crate::models::command;
use crate::models::endpoint::Endpoint;
use crate::models::task::Prompt;

pub(crate) enum Backend {
    Http(Endpoint),
    /// A program that reads the prompt and prints the answer.
    Command(Vec<String>),
    /// The agent that calls coderec, whose answers come in through [`crate::Models::submit`].
    Agent,
}

/// One question to a model.
pub(crate) struct Call<'a> {
    pub prompt: &'a Prompt,
    /// The length of the prompt by our own tokenizer. The model's count differs.
    pub prompt_tokens: usize,
    /// The cap on the reply.
    pub reply_tokens: usize,
    pub timeout: Duration,
}

pub(crate) struct Reply {
    pub text: String,
    /// The tokens of the prompt and the reply together, if the provider counted them.
    pub tokens: Option<usize>,
}

/// Each message is a clause that names the cause and the way out.
pub(crate) enum Fault {
    /// No later call would fare better.
    Fatal(String),
    /// The call timed out.
    Stall,
    /// Another task may still work.
    Task(String),
    /// The prompt was not sent, because the model's context of this many tokens cannot hold it.
    TooLong(usize),
}

impl Backend {
    /// A string that tells this back end from any other. It is part of the cache key of an answer.
    pub fn identity(&self) -> String {
        match self {
            Self::Http(endpoint) => format!("{} {}", endpoint.base, endpoint.model),
            Self::Command(words) => words.join("\n"),
            Self::Agent => "agent".to_owned(),
        }
    }

    pub fn ask(&self, call: &Call) -> Result<Reply, Fault> {
        match self {
            Self::Http(endpoint) => endpoint.ask(call),
            Self::Command(words) => command::run(words, call.prompt, call.timeout),
            Self::Agent => Err(Fault::Task(
                "it has not answered; it takes its tasks with `next_task` over MCP".to_owned(),
            )),
        }
    }
}
