//! Loads one page, and reads its faults and figures off the browser.

use std::collections::{BTreeSet, HashMap};
use std::net::{TcpStream, ToSocketAddrs};
use std::time::Duration;

use coderec_source::{pattern, prose, redact};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};
use tungstenite::http::Uri;

use crate::browser::{Error, Tab};

const MOST_OF_A_KIND: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FaultKind {
    Exception,
    ConsoleError,
    /// The server failed, or the page itself is missing.
    ServerError,
    FailedRequest,
    /// An image or a control that has no name for a screen reader.
    Unnamed,
    /// The page has no title, or no language.
    Undescribed,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fault {
    pub kind: FaultKind,
    /// Redacted, and on one line.
    pub evidence: String,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Load {
    pub url: String,
    pub first_byte_ms: u64,
    pub dom_ready_ms: u64,
    pub loaded_ms: u64,
    pub requests: usize,
    pub bytes: u64,
    pub heap_bytes: u64,
    /// The other origins that the page asked for. They were not contacted, which may itself cause
    /// errors.
    pub blocked: Vec<String>,
}

pub struct Inspection {
    pub load: Load,
    pub faults: Vec<Fault>,
    /// A PNG.
    pub screenshot: Vec<u8>,
}

/// The host and the port of an address on the web.
fn origin(url: &str) -> Option<(String, u16)> {
    let uri: Uri = pattern!(r"^[^/]*//[^/?#]*")
        .find(url)?
        .as_str()
        .parse()
        .ok()?;
    let default = match uri.scheme_str()? {
        "http" => 80,
        "https" => 443,
        _ => return None,
    };
    let host = uri.host().filter(|it| {
        pattern!(r"^([\w.-]+|\[[0-9a-fA-F:]+\])$").is_match(it)
            && !uri.authority().is_some_and(|it| it.as_str().contains('@'))
    })?;
    Some((host.to_lowercase(), uri.port_u16().unwrap_or(default)))
}

/// A query may hold a token.
fn shown(url: &str) -> String {
    redact::clean(url.split(['?', '#']).next().unwrap_or_default()).into_owned()
}

fn fault(kind: FaultKind, evidence: &str) -> Fault {
    Fault {
        kind,
        evidence: prose::cut(&prose::flat_code(evidence), 300),
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn unnamed(tab: &mut Tab) -> Result<Vec<Fault>, Error> {
    const ROLES: [&str; 8] = [
        "image",
        "button",
        "link",
        "textbox",
        "searchbox",
        "checkbox",
        "radio",
        "combobox",
    ];
    let tree = tab.send("Accessibility.getFullAXTree", json!({}))?;
    let lacks_name = |it: &&Value| {
        it["ignored"] == false
            && ROLES.contains(&text(&it["role"]["value"]))
            && text(&it["name"]["value"]).trim().is_empty()
    };
    let nodes = tree["nodes"]
        .as_array()
        .into_iter()
        .flatten()
        .filter(lacks_name)
        .take(10 * MOST_OF_A_KIND);
    let markup = nodes.filter_map(|it| {
        tab.send(
            "DOM.getOuterHTML",
            json!({"backendNodeId": it["backendDOMNodeId"]}),
        )
        .ok()
    });
    let tags = markup.filter_map(|it| {
        Some(
            text(&it["outerHTML"])
                .split_inclusive('>')
                .next()
                .filter(|it| !it.starts_with("<svg"))?
                .to_owned(),
        )
    });
    Ok(tags
        .map(|it| {
            fault(
                FaultKind::Unnamed,
                &pattern!(r#" value="[^"]*""#).replace_all(&it, ""),
            )
        })
        .collect())
}

pub fn inspect(url: &str) -> Result<Inspection, Error> {
    let (host, port) = origin(url).ok_or_else(|| Error::Address(shown(url)))?;
    let mut addresses = (host.trim_matches(['[', ']']), port)
        .to_socket_addrs()
        .into_iter()
        .flatten();
    if !addresses.any(|it| TcpStream::connect_timeout(&it, Duration::from_secs(5)).is_ok()) {
        return Err(Error::NoServer(shown(url)));
    }
    let mut tab = Tab::open(Some((&host, port)))?;
    tab.go(url)?;
    let mut faults = unnamed(&mut tab)?;
    for (expression, lack) in [
        ("document.title", "The page has no title"),
        (
            "document.documentElement.lang",
            "The html element has no lang",
        ),
    ] {
        faults.extend(
            text(&tab.evaluate(expression)?)
                .trim()
                .is_empty()
                .then(|| fault(FaultKind::Undescribed, lack)),
        );
    }
    let timing = tab.evaluate("performance.getEntriesByType('navigation')[0].toJSON()")?;
    let heap = tab.send("Runtime.getHeapUsage", json!({}))?;
    let screenshot = tab.screenshot()?;

    let requests: HashMap<&str, &str> = tab
        .all("Network.requestWillBeSent")
        .map(|it| (text(&it["requestId"]), text(&it["request"]["url"])))
        .collect();
    let is_own = |url: &str| origin(url).is_some_and(|it| it == (host.clone(), port));
    let blocked: BTreeSet<String> = requests
        .values()
        .filter(|it| !is_own(it))
        .filter_map(|it| origin(it))
        .map(|(host, port)| format!("{host}:{port}"))
        .collect();
    for reply in tab.all("Network.responseReceived") {
        let status = reply["response"]["status"].as_u64().unwrap_or_default();
        let url = text(&reply["response"]["url"]);
        let kind = if status >= 500 || reply["type"] == "Document" {
            FaultKind::ServerError
        } else {
            FaultKind::FailedRequest
        };
        faults.extend(
            (status >= 400 && !url.ends_with("/favicon.ico"))
                .then(|| fault(kind, &format!("HTTP {status} for {}", shown(url)))),
        );
    }
    for failure in tab
        .all("Network.loadingFailed")
        .filter(|it| it["canceled"] != true)
    {
        let url = requests
            .get(text(&failure["requestId"]))
            .filter(|it| is_own(it));
        faults.extend(url.map(|url| {
            fault(
                FaultKind::FailedRequest,
                &format!("{} for {}", text(&failure["errorText"]), shown(url)),
            )
        }));
    }
    let told = |(is_thrown, text): (bool, String)| {
        fault(
            if is_thrown {
                FaultKind::Exception
            } else {
                FaultKind::ConsoleError
            },
            &text,
        )
    };
    faults.extend(tab.errors().into_iter().map(told));
    faults.sort();
    faults.dedup();
    let number = |value: &Value| value.as_f64().unwrap_or_default() as u64;
    let load = Load {
        url: shown(url),
        first_byte_ms: number(&timing["responseStart"]),
        dom_ready_ms: number(&timing["domContentLoadedEventEnd"]),
        loaded_ms: number(&timing["loadEventEnd"]),
        requests: requests.values().filter(|it| is_own(it)).count(),
        bytes: tab
            .all("Network.loadingFinished")
            .map(|it| number(&it["encodedDataLength"]))
            .sum(),
        heap_bytes: number(&heap["usedSize"]),
        blocked: blocked.into_iter().collect(),
    };
    let faults = faults
        .chunk_by(|a, b| a.kind == b.kind)
        .flat_map(|it| it.iter().take(MOST_OF_A_KIND))
        .cloned()
        .collect();
    Ok(Inspection {
        load,
        faults,
        screenshot,
    })
}
