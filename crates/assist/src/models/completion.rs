//! Reads the reply of each API, and decides by its stop reason whether the text may be used.

use serde_json::Value;

use crate::models::backend::{Fault, Reply};

pub(crate) struct Completion<'a> {
    text: Option<String>,
    stop_reason: Option<&'a str>,
    /// The tokens of the prompt and the reply together, if the server counted both.
    pub tokens: Option<usize>,
}

fn total(prompt: &Value, reply: &Value) -> Option<usize> {
    // The cap keeps a wild count from overflowing the budget's sums.
    let count = |tokens: &Value| Some(tokens.as_u64()?.min(1 << 30) as usize);
    Some(count(prompt)? + count(reply)?)
}

impl<'a> Completion<'a> {
    pub fn of_openai(reply: &'a Value) -> Self {
        let choice = &reply["choices"][0];
        Self {
            text: choice["message"]["content"].as_str().map(str::to_owned),
            stop_reason: choice["finish_reason"].as_str(),
            tokens: total(
                &reply["usage"]["prompt_tokens"],
                &reply["usage"]["completion_tokens"],
            ),
        }
    }

    pub fn of_anthropic(reply: &'a Value) -> Self {
        let blocks = reply["content"].as_array();
        Self {
            text: blocks.map(|blocks| {
                blocks
                    .iter()
                    .filter_map(|block| block["text"].as_str())
                    .collect()
            }),
            stop_reason: reply["stop_reason"].as_str(),
            tokens: total(
                &reply["usage"]["input_tokens"],
                &reply["usage"]["output_tokens"],
            ),
        }
    }

    pub fn of_ollama(reply: &'a Value) -> Self {
        Self {
            text: reply["message"]["content"].as_str().map(str::to_owned),
            stop_reason: reply["done_reason"].as_str(),
            tokens: total(&reply["prompt_eval_count"], &reply["eval_count"]),
        }
    }

    /// The text, if the model finished it. Text that happens to parse is still discarded when it
    /// did not.
    pub fn into_reply(self) -> Result<Reply, Fault> {
        let cause = match (self.stop_reason, self.text) {
            (Some("length" | "max_tokens" | "model_context_window_exceeded"), _) => {
                "its reply was cut off; raise --reply-tokens, or the server's context size"
                    .to_owned()
            }
            (Some("schema_enforcement_failed"), _) => {
                "the server says that its reply does not fit the schema; run again".to_owned()
            }
            (Some("refusal" | "content_filter"), _) | (_, None) => "it gave no answer".to_owned(),
            // After the providers' own words for a natural end come those of servers that imitate
            // them.
            (
                None | Some("stop" | "end_turn" | "stop_sequence" | "eos" | "eos_token" | ""),
                Some(text),
            ) => {
                return Ok(Reply {
                    text,
                    tokens: self.tokens,
                });
            }
            (Some(reason), _) => {
                format!("it stopped early, with the reason \"{reason}\"; run again")
            }
        };
        Err(Fault::Task(cause))
    }
}
