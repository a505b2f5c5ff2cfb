//! Loads one page in the browser, and reports its faults and how long it took to load.

use std::collections::{BTreeSet, HashMap};
use std::net::{TcpStream, ToSocketAddrs};
use std::time::Duration;

use coderec_source::{pattern, prose, redact};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};
use tungstenite::http::Uri;

use crate::browser::{Error, PageError, Tab};

/// A broken page can repeat a fault without end, so only this many of each kind are reported.
const MAX_FAULTS_PER_KIND: usize = 20;
/// The evidence of a fault is cut to this length, since it may be a whole stack trace.
const MAX_EVIDENCE_BYTES: usize = 300;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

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
    /// What the browser said. It is redacted, and has no line breaks.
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
    /// The page as it looked after loading, as a PNG.
    pub screenshot: Vec<u8>,
}

/// The host and port of an `http` or `https` URL. Returns `None` for any other URL, and for one
/// that holds a user name.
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
    let host = uri.host()?;
    // The host becomes part of the browser's flags, so it must hold none of their separators.
    let is_plain_host = pattern!(r"^([\w.-]+|\[[0-9a-fA-F:]+\])$").is_match(host);
    if !is_plain_host || uri.authority()?.as_str().contains('@') {
        return None;
    }
    Some((host.to_lowercase(), uri.port_u16().unwrap_or(default)))
}

/// The URL as it may appear in output. The query and the fragment are dropped, since they may hold
/// a token.
fn display_url(url: &str) -> String {
    redact::clean(url.split(['?', '#']).next().unwrap_or_default()).into_owned()
}

fn fault(kind: FaultKind, evidence: &str) -> Fault {
    Fault {
        kind,
        evidence: prose::cut(&prose::flat_code(evidence), MAX_EVIDENCE_BYTES),
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The images and controls that have no accessible name, each with its opening tag as evidence.
fn unnamed_elements(tab: &mut Tab) -> Result<Vec<Fault>, Error> {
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
    let lacks_name = |node: &&Value| {
        node["ignored"] == false
            && ROLES.contains(&text(&node["role"]["value"]))
            && text(&node["name"]["value"]).trim().is_empty()
    };
    let nodes = tree["nodes"]
        .as_array()
        .into_iter()
        .flatten()
        .filter(lacks_name)
        // More are fetched than are reported, since many have the same markup and are merged later.
        .take(10 * MAX_FAULTS_PER_KIND);
    let mut faults = Vec::new();
    for node in nodes {
        let params = json!({"backendNodeId": node["backendDOMNodeId"]});
        let Ok(markup) = tab.send("DOM.getOuterHTML", params) else {
            continue;
        };
        if let Some(opening_tag) = text(&markup["outerHTML"]).split_inclusive('>').next()
            && !opening_tag.starts_with("<svg")
        {
            // The value of an input may be a password or a token.
            let tag = pattern!(r#" value="[^"]*""#).replace_all(opening_tag, "");
            faults.push(fault(FaultKind::Unnamed, &tag));
        }
    }
    Ok(faults)
}

/// Loads `url` in a browser that can reach no other origin.
pub fn inspect(url: &str) -> Result<Inspection, Error> {
    let (host, port) = origin(url).ok_or_else(|| Error::Address(display_url(url)))?;
    let mut addresses = (host.trim_matches(['[', ']']), port)
        .to_socket_addrs()
        .into_iter()
        .flatten();
    // Checking first gives a clearer message than the browser would, and spares starting it.
    if !addresses.any(|address| TcpStream::connect_timeout(&address, CONNECT_TIMEOUT).is_ok()) {
        return Err(Error::NoServer(display_url(url)));
    }
    let mut tab = Tab::open(Some((&host, port)))?;
    tab.go(url)?;
    let mut faults = unnamed_elements(&mut tab)?;
    for (expression, lack) in [
        ("document.title", "The page has no title"),
        (
            "document.documentElement.lang",
            "The html element has no lang",
        ),
    ] {
        if text(&tab.evaluate(expression)?).trim().is_empty() {
            faults.push(fault(FaultKind::Undescribed, lack));
        }
    }
    let timing = tab.evaluate("performance.getEntriesByType('navigation')[0].toJSON()")?;
    let heap = tab.send("Runtime.getHeapUsage", json!({}))?;
    let screenshot = tab.screenshot()?;

    let requests: HashMap<&str, &str> = tab
        .all("Network.requestWillBeSent")
        .map(|request| {
            (
                text(&request["requestId"]),
                text(&request["request"]["url"]),
            )
        })
        .collect();
    let is_own = |url: &str| origin(url).is_some_and(|other| other == (host.clone(), port));
    let blocked: BTreeSet<String> = requests
        .values()
        .filter(|url| !is_own(url))
        .filter_map(|url| origin(url))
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
        // The browser asks for the icon by itself, whether or not the page names one.
        if status >= 400 && !url.ends_with("/favicon.ico") {
            faults.push(fault(
                kind,
                &format!("HTTP {status} for {}", display_url(url)),
            ));
        }
    }
    for failure in tab
        .all("Network.loadingFailed")
        .filter(|failure| failure["canceled"] != true)
    {
        // Requests to other origins fail because they are blocked, which is no fault of the page.
        if let Some(url) = requests.get(text(&failure["requestId"]))
            && is_own(url)
        {
            let evidence = format!("{} for {}", text(&failure["errorText"]), display_url(url));
            faults.push(fault(FaultKind::FailedRequest, &evidence));
        }
    }
    for error in tab.errors() {
        faults.push(match error {
            PageError::Exception(message) => fault(FaultKind::Exception, &message),
            PageError::Console(message) => fault(FaultKind::ConsoleError, &message),
        });
    }
    faults.sort();
    faults.dedup();
    let number = |value: &Value| value.as_f64().unwrap_or_default() as u64;
    let load = Load {
        url: display_url(url),
        first_byte_ms: number(&timing["responseStart"]),
        dom_ready_ms: number(&timing["domContentLoadedEventEnd"]),
        loaded_ms: number(&timing["loadEventEnd"]),
        requests: requests.values().filter(|url| is_own(url)).count(),
        bytes: tab
            .all("Network.loadingFinished")
            .map(|request| number(&request["encodedDataLength"]))
            .sum(),
        heap_bytes: number(&heap["usedSize"]),
        blocked: blocked.into_iter().collect(),
    };
    let faults = faults
        .chunk_by(|a, b| a.kind == b.kind)
        .flat_map(|same_kind| same_kind.iter().take(MAX_FAULTS_PER_KIND))
        .cloned()
        .collect();
    Ok(Inspection {
        load,
        faults,
        screenshot,
    })
}
