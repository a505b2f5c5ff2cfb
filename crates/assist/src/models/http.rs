//! Sends requests to a model's server, and retries those that may yet succeed.

use std::io::ErrorKind;
use std::time::Duration;

use coderec_source::{pattern, redact};
use serde_json::Value;
use ureq::Proxy;
use ureq::http::{HeaderMap, Request};

use crate::models::backend::Fault;
use crate::models::tls;

const RETRIES: u32 = 4;
/// A server that asks for a longer wait is not waited for.
const LONGEST_WAIT: Duration = Duration::from_secs(120);
/// No answer comes near this size, so a larger body is a fault of the server.
const MAX_BODY_BYTES: u64 = 8 << 20;
/// A shorter key is a placeholder for a local server, and masking it would damage ordinary words.
pub(crate) const MIN_SECRET_KEY_LENGTH: usize = 8;

pub(crate) struct Client {
    /// The headers of every request. The key is among them.
    pub headers: Vec<(&'static str, String)>,
    pub key: Option<String>,
    pub proxy: Option<Proxy>,
}

pub(crate) struct Response {
    pub status: u16,
    headers: HeaderMap,
    /// The body, with the key masked before any message is cut from it.
    pub body: String,
}

impl Response {
    /// The body as JSON, or null.
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_default()
    }

    /// Whether the same request may succeed later.
    pub fn is_transient(&self) -> bool {
        // Providers answer 429 both to a rate limit and to an empty account. Only the first passes.
        let is_out_of_credit =
            pattern!(r"insufficient_quota|spend_limit|credit_balance").is_match(&self.body);
        match self.header("x-should-retry") {
            _ if self.status == 200 || is_out_of_credit => false,
            Some("true") => true,
            Some("false") => false,
            _ => matches!(self.status, 408 | 409 | 429 | 500 | 502..),
        }
    }

    fn header(&self, name: &str) -> Option<&str> {
        Some(self.headers.get(name)?.to_str().ok()?.trim())
    }

    /// How long the server says to wait, in either header that the providers use.
    fn requested_wait(&self) -> Option<Duration> {
        let number = |name: &str| self.header(name)?.parse::<f64>().ok();
        let seconds = if let Some(milliseconds) = number("retry-after-ms") {
            milliseconds / 1000.0
        } else if let Some(seconds) = number("retry-after") {
            seconds
        } else {
            let date = jiff::fmt::rfc2822::DateTimeParser::new()
                .parse_timestamp(self.header("retry-after")?)
                .ok()?;
            date.duration_since(jiff::Timestamp::now())
                .as_secs_f64()
                .max(0.0)
        };
        Duration::try_from_secs_f64(seconds).ok()
    }
}

/// Whether a connection was made and then lost.
fn is_interruption(error: &ureq::Error) -> bool {
    let kinds = [
        ErrorKind::ConnectionReset,
        ErrorKind::ConnectionAborted,
        ErrorKind::BrokenPipe,
        ErrorKind::UnexpectedEof,
    ];
    matches!(error, ureq::Error::Io(cause) if kinds.contains(&cause.kind()))
}

/// The wait before a retry: half a second, doubled for each attempt. The jitter keeps calls that
/// failed together from returning together.
fn backoff(attempt: u32) -> Duration {
    Duration::from_secs_f64(0.5 * f64::from(1 << attempt) * (1.0 - fastrand::f64() / 4.0))
}

impl Client {
    /// Makes one attempt: a POST of `body`, or a GET if there is none.
    pub fn send(
        &self,
        url: &str,
        body: Option<&Value>,
        timeout: Duration,
    ) -> Result<Response, ureq::Error> {
        // A redirect would take the source, and perhaps the key, to an address that the user did
        // not name.
        let agent = ureq::Agent::config_builder()
            .tls_config(tls::config())
            .proxy(self.proxy.clone())
            .timeout_global(Some(timeout))
            .http_status_as_error(false)
            .max_redirects(0)
            .build()
            .new_agent();
        let mut request = Request::builder().uri(url);
        for (name, value) in &self.headers {
            request = request.header(*name, value);
        }
        let response = match body {
            Some(body) => agent.run(
                request
                    .method("POST")
                    .header("content-type", "application/json")
                    .body(body.to_string())?,
            ),
            None => agent.run(request.body(())?),
        };
        let (head, mut body) = response?.into_parts();
        let mut text = body
            .with_config()
            .limit(MAX_BODY_BYTES)
            .lossy_utf8(true)
            .read_to_string()?;
        if let Some(key) = self
            .key
            .as_deref()
            .filter(|key| key.len() >= MIN_SECRET_KEY_LENGTH)
        {
            text = text.replace(key, redact::MASK);
        }
        Ok(Response {
            status: head.status.as_u16(),
            headers: head.headers,
            body: text,
        })
    }

    /// Posts `body` until the outcome is final or the retries are used up. The response may have
    /// any status.
    pub fn post(&self, url: &str, body: &Value, timeout: Duration) -> Result<Response, Fault> {
        let mut has_connected = false;
        let mut attempt = 0;
        loop {
            let wait = match self.send(url, Some(body), timeout) {
                Ok(response) => {
                    has_connected = true;
                    let wait = response
                        .requested_wait()
                        .unwrap_or_else(|| backoff(attempt));
                    if !response.is_transient() || attempt == RETRIES || wait > LONGEST_WAIT {
                        return Ok(response);
                    }
                    wait
                }
                Err(ureq::Error::Timeout(_)) => return Err(Fault::Stall),
                Err(ureq::Error::BodyExceedsLimit(_)) => {
                    return Err(Fault::Task("its reply is too large".to_owned()));
                }
                Err(error) => {
                    // An overloaded server drops connections and may restart. One that was never
                    // reached is more likely not running, and is tried only once more.
                    has_connected |= is_interruption(&error);
                    let retries = if has_connected { RETRIES } else { 1 };
                    if attempt >= retries || tls::is_untrusted(&error) {
                        return Err(self.failure(url, &error));
                    }
                    backoff(attempt)
                }
            };
            std::thread::sleep(wait);
            attempt += 1;
        }
    }

    fn failure(&self, url: &str, error: &ureq::Error) -> Fault {
        if is_interruption(error) {
            return Fault::Task(format!(
                "the connection broke off {} times; run again",
                RETRIES + 1
            ));
        }
        Fault::Fatal(if tls::is_untrusted(error) {
            format!(
                "the certificate of {url} is refused: {error}; add its authority to the system's store, or name a PEM file with it in SSL_CERT_FILE"
            )
        } else if let Some(proxy) = &self.proxy {
            format!(
                "{url} cannot be reached through the proxy at {}:{}: {error}; correct the proxy, or list the host in NO_PROXY",
                proxy.host(),
                proxy.port()
            )
        } else {
            format!("{url} does not answer: {error}; start the server, or correct the address")
        })
    }
}
