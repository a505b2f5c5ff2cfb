//! OpenAI's Chat Completions, which other servers speak too, and Anthropic's Messages.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use ureq::http::HeaderMap;
use ureq::tls::TlsConfig;

use crate::backend::{Fault, Reply};
use crate::task::Prompt;

const RETRIES: u32 = 4;
/// A server that asks for a longer wait is not waited for.
const LONGEST_WAIT: Duration = Duration::from_secs(120);
const MOST_BYTES: u64 = 8 << 20;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Api {
    OpenAi,
    Anthropic,
}

pub(crate) struct Endpoint {
    pub api: Api,
    pub model: String,
    pub base: String,
    pub key: Option<String>,
    pub key_variable: &'static str,
    /// Whether it is the provider's own server, and no other that speaks its API.
    pub is_provider: bool,
    pub is_local: bool,
}

/// How long the server says to wait, in either header that the providers use.
fn wanted_wait(headers: &HeaderMap) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    let seconds = |name: &str| header(name)?.trim().parse::<f64>().ok();
    let until = || {
        let then = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(header("retry-after")?).ok()?;
        Some(then.duration_since(jiff::Timestamp::now()).as_secs_f64().max(0.0))
    };
    Duration::try_from_secs_f64(
        seconds("retry-after-ms").map(|it| it / 1000.0).or(seconds("retry-after")).or_else(until)?,
    )
    .ok()
}

impl Endpoint {
    fn request(&self, prompt: &Prompt, most_tokens: usize) -> (String, Value) {
        let user = json!({"role": "user", "content": prompt.user});
        match self.api {
            Api::OpenAi => {
                let format = json!({"type": "json_schema", "json_schema": {"name": "answer", "strict": true, "schema": prompt.schema}});
                let mut body = json!({"model": self.model, "messages": [{"role": "system", "content": prompt.system}, user], "response_format": format});
                // OpenAI has replaced the field, and not every other server knows the new one.
                body[if self.is_provider { "max_completion_tokens" } else { "max_tokens" }] = most_tokens.into();
                (format!("{}/chat/completions", self.base), body)
            }
            Api::Anthropic => {
                let output = json!({"format": {"type": "json_schema", "schema": prompt.schema}});
                let body = json!({"model": self.model, "max_tokens": most_tokens, "system": prompt.system, "messages": [user], "output_config": output});
                (format!("{}/v1/messages", self.base.trim_end_matches("/v1")), body)
            }
        }
    }

    /// The status, the headers and the body. The key is masked before any message is cut from that.
    fn post(&self, url: &str, body: &str, limit: Duration) -> Result<(u16, HeaderMap, String), ureq::Error> {
        #[expect(deprecated, reason = "the other provider needs CMake on some platforms")]
        let tls =
            TlsConfig::builder().unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
        // A redirect would take the source, and perhaps the key, to an address that the user did not name.
        let config = ureq::Agent::config_builder()
            .tls_config(tls.build())
            .timeout_global(Some(limit))
            .http_status_as_error(false)
            .max_redirects(0);
        let agent: ureq::Agent = if self.is_local { config.proxy(None) } else { config }.build().into();
        let mut request = agent.post(url).header("content-type", "application/json");
        if self.api == Api::Anthropic {
            request = request.header("anthropic-version", "2023-06-01");
        }
        request = match (&self.key, self.api) {
            (Some(key), Api::OpenAi) => request.header("authorization", format!("Bearer {key}")),
            (Some(key), Api::Anthropic) => request.header("x-api-key", key),
            (None, _) => request,
        };
        let (head, mut body) = request.send(body)?.into_parts();
        let text = body.with_config().limit(MOST_BYTES).lossy_utf8(true).read_to_string()?;
        let key = self.key.as_deref().filter(|it| it.len() > 7);
        Ok((
            head.status.as_u16(),
            head.headers,
            key.map_or(text.clone(), |key| text.replace(key, coderec_source::redact::MASK)),
        ))
    }

    pub fn ask(&self, prompt: &Prompt, most_tokens: usize, limit: Duration) -> Result<Reply, Fault> {
        let ((url, body), mut attempt) = (self.request(prompt, most_tokens), 0);
        loop {
            let backoff = Duration::from_secs_f64(0.5 * f64::from(1 << attempt) * (1.0 - fastrand::f64() / 4.0));
            let wait = match self.post(&url, &body.to_string(), limit) {
                Ok((200, _, text)) => return self.read(&text),
                Ok((status, headers, text)) => {
                    let wait = wanted_wait(&headers).unwrap_or(backoff);
                    let is_spent =
                        coderec_source::pattern!(r"insufficient_quota|spend_limit|credit_balance").is_match(&text);
                    let is_passing = matches!(status, 408 | 409 | 429 | 500..)
                        && headers.get("x-should-retry").is_none_or(|it| it != "false");
                    if !is_passing || is_spent || attempt == RETRIES || wait > LONGEST_WAIT {
                        return Err(self.refusal(status, &text));
                    }
                    wait
                }
                Err(ureq::Error::Timeout(_)) => return Err(Fault::Stall),
                Err(ureq::Error::BodyExceedsLimit(_)) => return Err(Fault::Task("its reply is too large".to_owned())),
                Err(ureq::Error::Io(cause)) if attempt > 0 && cause.kind() == std::io::ErrorKind::UnexpectedEof => {
                    return Err(Fault::Task("its reply broke off; run again".to_owned()));
                }
                Err(cause) if attempt > 0 => {
                    return Err(Fault::Fatal(format!(
                        "{url} does not answer: {cause}; start the server, or correct the address"
                    )));
                }
                Err(_) => backoff,
            };
            std::thread::sleep(wait);
            attempt += 1;
        }
    }

    fn refusal(&self, status: u16, body: &str) -> Fault {
        let error = &serde_json::from_str::<Value>(body).unwrap_or_default()["error"];
        let said = format!(
            "HTTP {status}, \"{}\"",
            coderec_source::prose::cut(error["message"].as_str().or(error.as_str()).unwrap_or(body).trim(), 200)
        );
        match status {
            // A provider quotes a part of the key that it refuses.
            401 | 403 => {
                Fault::Fatal(format!("the server refuses the key (HTTP {status}); correct {}", self.key_variable))
            }
            300..=399 | 404 | 405 => Fault::Fatal(format!("{said}; correct the address or the model's name")),
            402 | 429 => Fault::Fatal(format!(
                "{said}; run again later, or with fewer --jobs, and the answers so far are reused"
            )),
            _ => Fault::Task(said),
        }
    }

    fn read(&self, body: &str) -> Result<Reply, Fault> {
        let reply: Value =
            serde_json::from_str(body).map_err(|cause| Fault::Task(format!("its reply is no JSON: {cause}")))?;
        let (text, stop, counts) = match self.api {
            Api::OpenAi => {
                let choice = &reply["choices"][0];
                (
                    choice["message"]["content"].as_str().map(str::to_owned),
                    &choice["finish_reason"],
                    ["prompt_tokens", "completion_tokens"],
                )
            }
            Api::Anthropic => {
                let text =
                    reply["content"].as_array().map(|all| all.iter().filter_map(|it| it["text"].as_str()).collect());
                (text, &reply["stop_reason"], ["input_tokens", "output_tokens"])
            }
        };
        let tokens = counts.iter().map(|it| reply["usage"][it].as_u64().map(|it| it.min(1 << 32) as usize)).sum();
        match (stop.as_str(), text) {
            (Some("length" | "max_tokens" | "model_context_window_exceeded"), _) => {
                Err(Fault::Task("its reply was cut off; raise --reply-tokens, or the server's context size".to_owned()))
            }
            (Some("refusal" | "content_filter"), _) | (_, None) => Err(Fault::Task("it gave no answer".to_owned())),
            (_, Some(text)) => Ok(Reply { text, tokens }),
        }
    }
}
