//! A model behind HTTP: OpenAI's Chat Completions, which other servers speak too, Anthropic's
//! Messages, or Ollama.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use coderec_source::{pattern, prose, redact};
use serde_json::{Value, json};

use crate::models::backend::{Call, Fault, Reply};
use crate::models::completion::Completion;
use crate::models::http::{Client, Response};
use crate::models::ollama::{self, Ollama};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Api {
    OpenAi,
    Anthropic,
}

/// What answers at an endpoint's address.
pub(crate) enum ServerKind {
    Unknown,
    Ollama(Arc<Ollama>),
    Other,
}

pub(crate) struct Endpoint {
    pub api: Api,
    pub model: String,
    /// The base URL, without a trailing slash.
    pub base: String,
    pub client: Client,
    /// The environment variable that the key is read from, for messages.
    pub key_variable: &'static str,
    pub server: Mutex<ServerKind>,
    /// OpenAI's reasoning models refuse `max_tokens`, and some other servers ignore the field that
    /// replaced it.
    pub needs_max_completion_tokens: AtomicBool,
}

fn messages(call: &Call) -> Value {
    json!([{"role": "system", "content": call.prompt.system}, {"role": "user", "content": call.prompt.user}])
}

impl Endpoint {
    pub fn ask(&self, call: &Call) -> Result<Reply, Fault> {
        match (self.ollama(call), self.api) {
            (Some(ollama), _) => self.ask_ollama(&ollama, call),
            (None, Api::OpenAi) => self.ask_openai(call),
            (None, Api::Anthropic) => self.ask_anthropic(call),
        }
    }

    /// The address without the version of the API.
    fn root(&self) -> &str {
        self.base.trim_end_matches("/v1")
    }

    /// The first call finds out whether the server is Ollama, while the others wait.
    fn ollama(&self, call: &Call) -> Option<Arc<Ollama>> {
        let mut server = self.server.lock().unwrap_or_else(PoisonError::into_inner);
        if matches!(*server, ServerKind::Unknown) {
            *server = match Ollama::detect(&self.client, self.root(), &self.model, call.timeout) {
                Ok(Some(ollama)) => ServerKind::Ollama(Arc::new(ollama)),
                Ok(None) => ServerKind::Other,
                Err(ollama::Undecided) => ServerKind::Unknown,
            };
        }
        match &*server {
            ServerKind::Ollama(ollama) => Some(ollama.clone()),
            _ => None,
        }
    }

    fn ask_openai(&self, call: &Call) -> Result<Reply, Fault> {
        let post = |cap_field: &str| {
            let schema = json!({"name": "answer", "strict": true, "schema": call.prompt.schema});
            let body = json!({
                "model": self.model,
                "messages": messages(call),
                "response_format": {"type": "json_schema", "json_schema": schema},
                cap_field: call.reply_tokens,
            });
            self.client.post(
                &format!("{}/chat/completions", self.base),
                &body,
                call.timeout,
            )
        };
        let uses_new_field = self.needs_max_completion_tokens.load(Ordering::Relaxed);
        let mut response = post(if uses_new_field {
            "max_completion_tokens"
        } else {
            "max_tokens"
        })?;
        if !uses_new_field && refuses_max_tokens(&response) {
            self.needs_max_completion_tokens
                .store(true, Ordering::Relaxed);
            response = post("max_completion_tokens")?;
        }
        let reply = self.accept(&response)?;
        if ollama::has_truncated(&reply, call) {
            return Err(Fault::Task(
                "Ollama dropped part of the prompt; give its own address, or raise OLLAMA_CONTEXT_LENGTH".to_owned(),
            ));
        }
        Completion::of_openai(&reply).into_reply()
    }

    fn ask_anthropic(&self, call: &Call) -> Result<Reply, Fault> {
        let body = json!({
            "model": self.model,
            "max_tokens": call.reply_tokens,
            "system": call.prompt.system,
            "messages": [{"role": "user", "content": call.prompt.user}],
            "output_config": {"format": {"type": "json_schema", "schema": call.prompt.schema}},
        });
        let response =
            self.client
                .post(&format!("{}/v1/messages", self.root()), &body, call.timeout)?;
        Completion::of_anthropic(&self.accept(&response)?).into_reply()
    }

    fn ask_ollama(&self, ollama: &Ollama, call: &Call) -> Result<Reply, Fault> {
        let context = ollama.context_for(call)?;
        let body = json!({
            "model": self.model,
            "messages": messages(call),
            "format": call.prompt.schema,
            "stream": false,
            "truncate": false,
            "shift": false,
            "options": {"num_ctx": context, "num_predict": call.reply_tokens},
        });
        let response =
            self.client
                .post(&format!("{}/api/chat", self.root()), &body, call.timeout)?;
        let reply = self.accept(&response)?;
        let completion = Completion::of_ollama(&reply);
        // Older releases ignore `truncate` and `shift`, so a full context means that some of the
        // prompt was lost.
        if completion.tokens.is_some_and(|tokens| tokens >= context) {
            return Err(Fault::Task(format!(
                "the prompt and the reply overran its context of {} tokens; use a model with a longer one",
                prose::thousands(context)
            )));
        }
        completion.into_reply()
    }

    /// The body of a successful response, or the fault that another status stands for.
    fn accept(&self, response: &Response) -> Result<Value, Fault> {
        let status = response.status;
        if status == 200 {
            return serde_json::from_str(&response.body)
                .map_err(|cause| Fault::Task(format!("its reply is no JSON: {cause}")));
        }
        let message_start = format!("HTTP {status}, \"{}\"", reason(response));
        Err(match status {
            401 => Fault::Fatal(format!(
                "the server refuses the key (HTTP 401); correct {}",
                self.key_variable
            )),
            // The key is often right: the region, the model or a firewall may be what is refused.
            403 => Fault::Fatal(format!(
                "{message_start}; check what this account and this network may use"
            )),
            407 => Fault::Fatal(format!(
                "{message_start}; correct the user and the password in the proxy's address"
            )),
            300..=399 | 404 | 405 => Fault::Fatal(format!(
                "{message_start}; correct the address or the model's name"
            )),
            402 | 429 => Fault::Fatal(format!(
                "{message_start}; run again later, or with fewer --jobs, and the answers so far are reused"
            )),
            _ => Fault::Task(message_start),
        })
    }
}

fn refuses_max_tokens(response: &Response) -> bool {
    let error = &response.json()["error"];
    let is_unsupported = error["param"] == "max_tokens" && error["code"] == "unsupported_parameter";
    matches!(response.status, 400 | 422)
        && (is_unsupported || response.body.contains("max_completion_tokens"))
}

/// An error page can be long, and its start says enough.
const MAX_REASON_BYTES: usize = 300;

/// What the server says about an error, on one line.
fn reason(response: &Response) -> String {
    let body = response.json();
    let fields = [
        &body["error"]["message"],
        &body["error"],
        &body["message"],
        &body["detail"],
    ];
    let text = match fields.into_iter().find_map(Value::as_str) {
        Some(message) => message.into(),
        // A firewall answers with a page, whose markup would crowd out its words.
        None => pattern!(r"(?is)<style.*?</style>|<script.*?</script>|<[^>]*>")
            .replace_all(&response.body, " "),
    };
    // A provider quotes the two ends of a key, with stars between them.
    let text = pattern!(r"[\w-]+\*{3,}[\w-]*").replace_all(&text, redact::MASK);
    prose::cut(&prose::flat_code(&text), MAX_REASON_BYTES)
}
