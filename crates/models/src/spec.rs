//! How a user names a model, and where its address and its key come from.

use std::path::Path;

use coderec_source::redact;
use ureq::http::Uri;

use crate::backend::Backend;
use crate::http::{Api, Endpoint};

/// Keys are read from these, and from nowhere else, so that none is ever among the arguments of a process.
pub const KEY_VARIABLES: [&str; 3] = ["OPENAI_API_KEY", "ANTHROPIC_API_KEY", "CODEREC_API_KEY"];

#[derive(Debug, thiserror::Error)]
pub enum SpecError {
    #[error(
        "\"{0}\" names no model; write openai:NAME, anthropic:NAME, either with @URL, command:PROGRAM ARGS, or agent"
    )]
    Form(String),
    #[error("{0} needs a key; set {1}")]
    NoKey(String, &'static str),
    #[error("the address of {0} is not of the form http(s)://host/path; correct it, and put a key in {1}")]
    Address(String, &'static str),
    #[error("the key in {0} would cross the network unencrypted; use an https address, or unset it")]
    Unencrypted(&'static str),
    #[error("at most two models can be used; leave the others out")]
    TooMany,
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|it| it.trim().to_owned()).filter(|it| !it.is_empty())
}

/// The name by which outputs know the model, and its back end.
pub(crate) fn parse(spec: &str) -> Result<(String, Backend), SpecError> {
    let malformed = || SpecError::Form(redact::clean(spec).into_owned());
    let (kind, rest) = spec.split_once(':').unwrap_or((spec, ""));
    let (api, default, address_variable, own_key) = match kind {
        "agent" if rest.is_empty() => return Ok(("agent".to_owned(), Backend::Agent)),
        "command" => {
            let mut words = shlex::split(rest).filter(|it| !it.is_empty()).ok_or_else(malformed)?;
            let name = format!("command:{}", Path::new(&words[0]).file_name().unwrap_or_default().to_string_lossy());
            // It runs in another folder.
            if words[0].contains(['/', '\\']) {
                words[0] = std::path::absolute(&words[0]).map_err(|_| malformed())?.to_string_lossy().into_owned();
            }
            return Ok((name, Backend::Command(words)));
        }
        "openai" => (Api::OpenAi, "https://api.openai.com/v1", "OPENAI_BASE_URL", KEY_VARIABLES[0]),
        "anthropic" => (Api::Anthropic, "https://api.anthropic.com", "ANTHROPIC_BASE_URL", KEY_VARIABLES[1]),
        _ => return Err(malformed()),
    };
    // A provider's key goes only to the address that is configured for that provider.
    let (model, base, key_variable) = match rest.find("@http") {
        Some(at) => (&rest[..at], rest[at + 1..].to_owned(), KEY_VARIABLES[2]),
        None => (rest, variable(address_variable).unwrap_or(default.to_owned()), own_key),
    };
    let (name, key) = (redact::clean(&format!("{kind}:{model}")).into_owned(), variable(key_variable));
    let uri =
        base.parse::<Uri>().ok().filter(|it| matches!(it.scheme_str(), Some("http" | "https")) && it.query().is_none());
    let uri = uri.filter(|it| it.authority().is_some_and(|it| !it.as_str().contains('@')));
    let uri = uri.ok_or_else(|| SpecError::Address(name.clone(), key_variable))?;
    let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
    let is_local = host == "localhost" || host.parse::<std::net::IpAddr>().is_ok_and(|it| it.is_loopback());
    match &key {
        _ if model.is_empty() => Err(malformed()),
        None if base == default => Err(SpecError::NoKey(name, key_variable)),
        Some(_) if uri.scheme_str() == Some("http") && !is_local => Err(SpecError::Unencrypted(key_variable)),
        _ => {
            let base = base.trim_end_matches('/').to_owned();
            let endpoint = Endpoint {
                api,
                model: model.to_owned(),
                is_provider: base == default,
                base,
                key,
                key_variable,
                is_local,
            };
            Ok((name, Backend::Http(endpoint)))
        }
    }
}
