//! How a user names a model, and where its address and its key come from.

use std::path::Path;

use coderec_source::redact;
use ureq::http::Uri;

use crate::models::backend::Backend;
use crate::models::endpoint::{Api, Endpoint, ServerKind};
use crate::models::http::Client;
use crate::models::{command, proxy};

/// Keys are read from these, and from nowhere else, so that none is ever among the arguments of a
/// process.
pub const KEY_VARIABLES: [&str; 3] = ["OPENAI_API_KEY", "ANTHROPIC_API_KEY", "CODEREC_API_KEY"];

#[derive(Debug, thiserror::Error)]
pub enum SpecError {
    #[error(
        "\"{0}\" names no model; write openai:NAME, anthropic:NAME, either with @URL, command:PROGRAM ARGS, or agent"
    )]
    Form(String),
    #[error("{0} needs a key; set {1}")]
    NoKey(String, &'static str),
    #[error(
        "the address of {0} is not of the form http(s)://host/path; correct it, and put a key in {1}"
    )]
    Address(String, &'static str),
    #[error(
        "the key in {0} would cross the network unencrypted; use an https address, or unset it"
    )]
    Unencrypted(&'static str),
    #[error(
        "{0} is not the address of an http, https, socks4 or socks5 proxy; correct it, or unset it"
    )]
    Proxy(&'static str),
    #[error("at most two models can be used; leave the others out")]
    TooMany,
}

struct Provider {
    api: Api,
    host: &'static str,
    address: &'static str,
    address_variable: &'static str,
    key_variable: &'static str,
}

const OPENAI: Provider = Provider {
    api: Api::OpenAi,
    host: "api.openai.com",
    address: "https://api.openai.com/v1",
    address_variable: "OPENAI_BASE_URL",
    key_variable: KEY_VARIABLES[0],
};

const ANTHROPIC: Provider = Provider {
    api: Api::Anthropic,
    host: "api.anthropic.com",
    address: "https://api.anthropic.com",
    address_variable: "ANTHROPIC_BASE_URL",
    key_variable: KEY_VARIABLES[1],
};

fn variable(name: &str) -> Option<String> {
    let value = std::env::var_os(name)?.to_string_lossy().trim().to_owned();
    (!value.is_empty()).then_some(value)
}

/// Parses a value of `--model` into the name by which outputs know the model, and its back end.
pub(crate) fn parse(spec: &str) -> Result<(String, Backend), SpecError> {
    let malformed = || SpecError::Form(redact::clean(spec).into_owned());
    let (kind, rest) = spec.split_once(':').unwrap_or((spec, ""));
    let provider = match kind {
        "agent" if rest.is_empty() => return Ok(("agent".to_owned(), Backend::Agent)),
        "command" => {
            let mut words = command::split(rest)
                .filter(|words| !words.is_empty())
                .ok_or_else(malformed)?;
            let name = format!(
                "command:{}",
                Path::new(&words[0])
                    .file_name()
                    .unwrap_or_default()
                    .to_string_lossy()
            );
            command::resolve(&mut words, &std::env::current_dir().unwrap_or_default());
            return Ok((name, Backend::Command(words)));
        }
        "openai" => OPENAI,
        "anthropic" => ANTHROPIC,
        _ => return Err(malformed()),
    };
    // The name of a model may hold an `@` too, so only one that a URL follows counts.
    let (model, address) = match rest.find("@http") {
        Some(at) => (&rest[..at], Some(&rest[at + 1..])),
        None => (rest, None),
    };
    if model.is_empty() {
        return Err(malformed());
    }
    let name = redact::clean(&format!("{kind}:{model}")).into_owned();
    let endpoint = endpoint(&provider, &name, model, address)?;
    Ok((name, Backend::Http(endpoint)))
}

fn parse_address(address: &str) -> Option<Uri> {
    let uri: Uri = address.parse().ok()?;
    let has_password = uri.authority()?.as_str().contains('@');
    let is_valid = matches!(uri.scheme_str(), Some("http" | "https"))
        && uri.query().is_none()
        && !has_password;
    is_valid.then_some(uri)
}

fn endpoint(
    provider: &Provider,
    name: &str,
    model: &str,
    address: Option<&str>,
) -> Result<Endpoint, SpecError> {
    // A provider's key goes only to the address that is configured for that provider.
    let key_variable = if address.is_some() {
        KEY_VARIABLES[2]
    } else {
        provider.key_variable
    };
    let key = variable(key_variable);
    let configured = variable(provider.address_variable);
    let base = address
        .or(configured.as_deref())
        .unwrap_or(provider.address)
        .trim_end_matches('/');
    let uri =
        parse_address(base).ok_or_else(|| SpecError::Address(name.to_owned(), key_variable))?;
    // A provider's regional hosts are below its main one.
    let host = proxy::host(&uri);
    let is_provider = host == provider.host || host.ends_with(&format!(".{}", provider.host));
    if key.is_none() && is_provider {
        return Err(SpecError::NoKey(name.to_owned(), key_variable));
    }
    if key.is_some() && uri.scheme_str() == Some("http") && !proxy::is_loopback(&uri) {
        return Err(SpecError::Unencrypted(key_variable));
    }

    let mut headers = Vec::new();
    match provider.api {
        Api::OpenAi => headers.extend(
            key.as_ref()
                .map(|key| ("authorization", format!("Bearer {key}"))),
        ),
        Api::Anthropic => {
            headers.push(("anthropic-version", "2023-06-01".to_owned()));
            headers.extend(key.clone().map(|key| ("x-api-key", key)));
        }
    }
    Ok(Endpoint {
        api: provider.api,
        model: model.to_owned(),
        base: base.to_owned(),
        client: Client {
            headers,
            key,
            proxy: proxy::for_address(&uri, variable)?,
        },
        key_variable,
        server: if is_provider {
            ServerKind::Other
        } else {
            ServerKind::Unknown
        }
        .into(),
        needs_max_completion_tokens: is_provider.into(),
    })
}
