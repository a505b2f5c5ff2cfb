//! The endpoints of a snapshot, and who may use them.

mod filter;
mod phrases;
mod request;
mod text;

use coderec_facts::snapshot::{EndpointEntry, Snapshot};
use coderec_facts::{
    Access, AllowList, Coverage, DefaultAccess, Endpoint, EndpointTotals, Protocol,
};
use schemars::JsonSchema;
use serde::Serialize;

pub use self::filter::EndpointFilter;
pub use self::phrases::access_sentence;
pub(crate) use self::phrases::{access_phrase, details};
pub(crate) use self::request::{Request, keys, named};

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

pub fn endpoints(snapshot: &Snapshot, filter: &EndpointFilter) -> EndpointList {
    let mut listed = Vec::new();
    let mut unknown_left_out = 0;
    for endpoint in filter.candidates(snapshot) {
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
