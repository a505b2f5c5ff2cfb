//! The endpoints of a snapshot, and who may use them.

mod phrases;
mod request;
mod text;

use coderec_facts::snapshot::{EndpointEntry, Snapshot};
use coderec_facts::{
    Access, AllowList, Coverage, DefaultAccess, Endpoint, EndpointTotals, Protocol,
};
use schemars::JsonSchema;
use serde::Serialize;

pub use self::phrases::access_sentence;
pub(crate) use self::phrases::{access_phrase, details};
pub(crate) use self::request::{Request, keys, named};

/// Which endpoints to list. An empty list admits all.
#[derive(Clone, Debug, Default)]
pub struct EndpointFilter {
    pub protocols: Vec<Protocol>,
    pub access: Vec<Access>,
    /// Words, and a path with or without a method before it.
    pub query: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct EndpointList {
    /// Those that pass the filters, by protocol and then by name.
    pub endpoints: Vec<Endpoint>,
    /// How many were found, listed or not.
    pub total: usize,
    /// How many more would be listed, but for a filter that leaves out unknown access.
    pub unknown_left_out: usize,
    /// What a new endpoint gets unless it asks for something else.
    pub defaults: Vec<DefaultAccess>,
    pub allow_lists: Vec<AllowList>,
    pub coverage: Coverage,
    #[serde(skip)]
    totals: EndpointTotals,
    #[serde(skip)]
    filter: EndpointFilter,
}

/// An endpoint, where another answer mentions it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct Mentioned {
    pub protocol: Protocol,
    pub name: String,
    pub access: Access,
    #[serde(skip)]
    has_access: bool,
}

impl Mentioned {
    pub(crate) fn of(entry: &EndpointEntry) -> Self {
        let description = entry.description.as_deref();
        Self {
            protocol: entry.protocol,
            name: entry.name.clone(),
            access: description.map_or(Access::Unknown, |endpoint| endpoint.access),
            has_access: description.is_some_and(Endpoint::has_access),
        }
    }
}

impl EndpointFilter {
    fn is_empty(&self) -> bool {
        self.protocols.is_empty() && self.access.is_empty() && self.query.trim().is_empty()
    }

    /// Whether an endpoint passes every filter, whatever its access is.
    fn admits(&self, entry: &EndpointEntry, endpoint: &Endpoint) -> bool {
        let has_protocol = if self.protocols.is_empty() {
            // To ask who may use the system is not to ask for its commands or its pages.
            self.access.is_empty() || endpoint.protocol.takes_requests()
        } else {
            self.protocols.contains(&endpoint.protocol)
        };
        has_protocol && self.matches_query(entry, endpoint)
    }

    fn matches_query(&self, entry: &EndpointEntry, endpoint: &Endpoint) -> bool {
        let mut terms = self.query.split_whitespace().peekable();
        while let Some(term) = terms.next() {
            let request = if term.starts_with('/') {
                Some(("", term))
            } else if is_http_method(term) {
                let path = terms.next_if(|next| next.starts_with('/'));
                // In lower case and with no path, `delete` is a word like any other.
                let is_capitals = term == term.to_ascii_uppercase();
                (path.is_some() || is_capitals).then(|| (term, path.unwrap_or("/")))
            } else {
                None
            };
            let matches = match request {
                Some((method, path)) => {
                    let request = Request { method, path };
                    request.is_prefix_of(entry) || request.fit(entry).is_some()
                }
                None => has_word(endpoint, &term.to_lowercase()),
            };
            if !matches {
                return false;
            }
        }
        true
    }
}

fn is_http_method(term: &str) -> bool {
    ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"]
        .iter()
        .any(|method| method.eq_ignore_ascii_case(term))
}

/// Whether `word`, which is in lower case, is in one of the names that the list shows.
fn has_word(endpoint: &Endpoint, word: &str) -> bool {
    let place = endpoint.handler.as_ref().unwrap_or(&endpoint.declared);
    let guards = endpoint.deciding_guards().into_iter();
    [&endpoint.name, &endpoint.handler_name, &place.file]
        .into_iter()
        .chain(&endpoint.requires)
        .chain(guards.map(|guard| &guard.name))
        .any(|text| text.to_lowercase().contains(word))
}

pub fn endpoints(snapshot: &Snapshot, filter: &EndpointFilter) -> EndpointList {
    let mut listed = Vec::new();
    let mut unknown_left_out = 0;
    for (entry, endpoint) in snapshot.described_endpoints() {
        if !filter.admits(entry, endpoint) {
            continue;
        }
        if filter.access.is_empty() || filter.access.contains(&endpoint.access) {
            listed.push(endpoint.clone());
        } else if endpoint.access == Access::Unknown && !endpoint.handler_missing {
            unknown_left_out += 1;
        }
    }
    let all = snapshot.described_endpoints().map(|(_, endpoint)| endpoint);
    EndpointList {
        endpoints: listed,
        total: snapshot.endpoints.len(),
        unknown_left_out,
        defaults: snapshot.default_access.clone(),
        allow_lists: snapshot.allow_lists.clone(),
        coverage: snapshot.coverage.clone(),
        totals: EndpointTotals::of(all),
        filter: filter.clone(),
    }
}
