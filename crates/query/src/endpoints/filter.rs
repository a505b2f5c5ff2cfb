//! Which endpoints a user has asked for.

use coderec_facts::snapshot::Snapshot;
use coderec_facts::{Access, Endpoint, Protocol};

use super::Request;

const HTTP_METHODS: [&str; 7] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];

/// Which endpoints to list. An empty list admits all.
#[derive(Clone, Debug, Default)]
pub struct EndpointFilter {
    pub protocols: Vec<Protocol>,
    pub access: Vec<Access>,
    /// Words, and a path with or without a method before it.
    pub query: String,
}

/// One part of a query, which an endpoint must match.
enum Term<'q> {
    /// It is in lower case.
    Word(String),
    /// With the positions of the endpoints that answer it.
    Request(Request<'q>, Vec<u32>),
}

impl EndpointFilter {
    pub(super) fn is_empty(&self) -> bool {
        self.protocols.is_empty() && self.access.is_empty() && self.query.trim().is_empty()
    }

    /// The endpoints that pass every filter, whatever their access is.
    pub(super) fn candidates<'s>(&self, snapshot: &'s Snapshot) -> Vec<&'s Endpoint> {
        let terms = self.terms(snapshot);
        let mut candidates = Vec::new();
        for (position, entry) in (0..).zip(&snapshot.endpoints) {
            let Some(endpoint) = entry.description.as_deref() else {
                continue;
            };
            let matches = |term: &Term| match term {
                Term::Word(word) => has_word(endpoint, word),
                Term::Request(request, answers) => {
                    request.is_prefix_of(entry) || answers.contains(&position)
                }
            };
            if self.admits(endpoint.protocol) && terms.iter().all(matches) {
                candidates.push(endpoint);
            }
        }
        candidates
    }

    fn admits(&self, protocol: Protocol) -> bool {
        if self.protocols.is_empty() {
            // To ask who may use the system is not to ask for its commands or its pages.
            self.access.is_empty() || protocol.takes_requests()
        } else {
            self.protocols.contains(&protocol)
        }
    }

    fn terms(&self, snapshot: &Snapshot) -> Vec<Term<'_>> {
        let request = |method, path| {
            let request = Request { method, path };
            Term::Request(request, request.answers(snapshot))
        };
        let mut terms = Vec::new();
        let mut words = self.query.split_whitespace().peekable();
        while let Some(word) = words.next() {
            let is_method = HTTP_METHODS.contains(&word.to_ascii_uppercase().as_str());
            terms.push(if word.starts_with('/') {
                request("", word)
            } else if is_method && let Some(path) = words.next_if(|next| next.starts_with('/')) {
                request(word, path)
            } else if HTTP_METHODS.contains(&word) {
                request(word, "/")
            } else {
                // In lower case and with no path, `delete` is a word like any other.
                Term::Word(word.to_lowercase())
            });
        }
        terms
    }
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
