//! Ollama's own API, which is used in place of the ones that it imitates.
//!
//! Those cannot set the size of the context, which is 4,096 tokens by default on most machines, and
//! Ollama drops the start of a longer prompt without telling the client.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use coderec_source::pattern;
use serde_json::{Value, json};

use crate::models::backend::{Call, Fault};
use crate::models::http::Client;

/// Ollama reloads the model whenever the size of the context changes, so it grows in large steps.
const CONTEXT_STEP: usize = 8192;
/// The tokens that the chat template and the shortest useful reply need beside the prompt.
const MIN_SPARE_TOKENS: usize = 256;
/// A server that is slower than this to say what it is must not hold up the call.
const PROBE_TIMEOUT: Duration = Duration::from_secs(10);

pub(crate) struct Ollama {
    /// The context that the model was trained for. Ollama lowers a larger `num_ctx` to this.
    max_context: usize,
    /// The largest context asked for so far. It never shrinks, to spare reloads.
    context: AtomicUsize,
}

/// The server was busy or out of reach, so it is not yet known what it is.
pub(crate) struct Undecided;

impl Ollama {
    /// Asks the server at `root` whether it is Ollama, and how long a context `model` can have.
    pub fn detect(
        client: &Client,
        root: &str,
        model: &str,
        timeout: Duration,
    ) -> Result<Option<Self>, Undecided> {
        let ask = |path: &str, body: Option<&Value>| match client.send(
            &format!("{root}{path}"),
            body,
            timeout.min(PROBE_TIMEOUT),
        ) {
            Ok(response) if response.status == 200 => Ok(response.json()),
            Ok(response) if !response.is_transient() => Ok(Value::Null),
            _ => Err(Undecided),
        };
        if !ask("/api/version", None)?["version"].is_string() {
            return Ok(None);
        }
        let details = ask("/api/show", Some(&json!({"model": model})))?;
        let Some(info) = details["model_info"].as_object() else {
            return Ok(None);
        };
        let trained = info
            .iter()
            .find(|(key, _)| pattern!(r"^[^.]+\.context_length$").is_match(key));
        let max_context = trained
            .and_then(|(_, tokens)| tokens.as_u64())
            .map_or(usize::MAX, |tokens| tokens as usize);
        // A size in the Modelfile is the user's choice, and is only ever raised.
        let configured = pattern!(r"(?m)^num_ctx\s+([0-9]+)")
            .captures(details["parameters"].as_str().unwrap_or_default())
            .and_then(|found| found[1].parse().ok());
        Ok(Some(Self {
            max_context,
            context: AtomicUsize::new(configured.unwrap_or(0)),
        }))
    }

    /// The size of a context that holds the prompt and the reply, as far as the model allows.
    pub fn context_for(&self, call: &Call) -> Result<usize, Fault> {
        if call.prompt_tokens + MIN_SPARE_TOKENS > self.max_context {
            return Err(Fault::TooLong(self.max_context));
        }
        // Tokenizers with a small vocabulary need up to half as many tokens again as ours for
        // source code.
        let needed =
            (call.prompt_tokens * 3 / 2 + call.reply_tokens).next_multiple_of(CONTEXT_STEP);
        let earlier = self.context.fetch_max(needed, Ordering::Relaxed);
        Ok(needed.max(earlier).min(self.max_context))
    }
}

/// Whether Ollama dropped part of the prompt behind a gateway that hides its own API. The only
/// trace of that is a count of the prompt's tokens that is lower than any tokenizer would give.
pub(crate) fn has_truncated(reply: &Value, call: &Call) -> bool {
    let counted = reply["usage"]["prompt_tokens"].as_u64();
    reply["system_fingerprint"] == "fp_ollama"
        && counted.is_some_and(|counted| (counted as usize) < call.prompt_tokens * 9 / 10)
}
