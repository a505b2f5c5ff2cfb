//! A request as a user writes it, and the endpoints that would answer it.

use std::cmp::Reverse;

use coderec_facts::snapshot::{EndpointEntry, Fact, Snapshot};
use coderec_facts::{Protocol, path_segments};

/// The method of a route that takes every one.
const ANY: &str = "ANY";

/// Such as `POST /orders/7`, or a path alone.
#[derive(Clone, Copy)]
pub(crate) struct Request<'t> {
    /// It is empty if none was given.
    pub method: &'t str,
    pub path: &'t str,
}

/// How loosely an endpoint fits a request. The closest fit sorts first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Fit {
    /// How many segments of the request a wildcard has to take, and one for the wildcard itself.
    swallowed: usize,
    /// How many segments fill a parameter.
    filled: usize,
    /// How much fixed text stands beside those parameters, as `.json` does in `{id}.json`.
    affixes: Reverse<usize>,
    is_page: bool,
    /// Whether a method was asked for, and the route takes any.
    is_any_method: bool,
}

impl Fit {
    /// How much ranking takes from the score of a perfect fit.
    pub fn penalty(self) -> i32 {
        (self.swallowed * 4 + self.filled + usize::from(self.is_page)) as i32
    }
}

impl<'t> Request<'t> {
    pub fn parse(text: &'t str) -> Option<Self> {
        let (method, path) = text.split_once(' ').unwrap_or(("", text));
        let path = path.trim_start();
        let is_method = method.bytes().all(|byte| byte.is_ascii_alphabetic());
        (is_method && path.starts_with('/')).then_some(Self { method, path })
    }

    pub fn takes_method(&self, endpoint: &EndpointEntry) -> bool {
        let (method, _) = endpoint.method_and_path();
        self.method.is_empty() || method == ANY || method.eq_ignore_ascii_case(self.method)
    }

    /// How well `endpoint` answers it, if at all.
    pub fn fit(&self, endpoint: &EndpointEntry) -> Option<Fit> {
        let (method, path) = endpoint.method_and_path();
        if !path.starts_with('/') || !self.takes_method(endpoint) {
            return None;
        }
        let mut served = segments(path);
        let asked = path_segments(self.path);
        let mut swallowed = 0;
        if served != asked && served.last().is_some_and(|last| last.ends_with('*')) {
            let stem = served.pop()?.trim_end_matches('*');
            if !asked.get(served.len()).unwrap_or(&"").starts_with(stem) {
                return None;
            }
            swallowed = asked.len().checked_sub(served.len())? + 1;
        } else if served.len() != asked.len() {
            return None;
        }
        let mut filled = 0;
        let mut affixes = 0;
        for (served, asked) in served.iter().zip(&asked) {
            if served != asked {
                affixes += affixes_around_value(served, asked)?;
                filled += 1;
            }
        }
        Some(Fit {
            swallowed,
            filled,
            affixes: Reverse(affixes),
            is_page: endpoint.protocol == Protocol::Page,
            is_any_method: method == ANY && !self.method.is_empty(),
        })
    }

    /// Whether the path of `endpoint` starts with the segments of this one.
    pub fn is_prefix_of(&self, endpoint: &EndpointEntry) -> bool {
        let (_, path) = endpoint.method_and_path();
        path.starts_with('/')
            && self.takes_method(endpoint)
            && segments(path).starts_with(&path_segments(self.path))
    }

    /// The positions of the endpoints that answer it most closely.
    pub fn answers(&self, snapshot: &Snapshot) -> Vec<u32> {
        let mut fits = Vec::new();
        for (position, endpoint) in (0..).zip(&snapshot.endpoints) {
            if let Some(fit) = self.fit(endpoint) {
                fits.push((fit, position));
            }
        }
        let best = fits.iter().map(|(fit, _)| *fit).min();
        fits.retain(|(fit, _)| Some(*fit) == best);
        fits.into_iter().map(|(_, position)| position).collect()
    }
}

fn segments(path: &str) -> Vec<&str> {
    let all = path.split('/');
    all.filter(|segment| !segment.is_empty()).collect()
}

/// The length of the fixed text around the parameters of `served`, if `asked` is `served` with values
/// for them.
fn affixes_around_value(served: &str, asked: &str) -> Option<usize> {
    let (before, _) = served.split_once('{')?;
    let (_, after) = served.rsplit_once('}')?;
    let value = asked.strip_prefix(before)?.strip_suffix(after)?;
    (!value.is_empty()).then_some(before.len() + after.len())
}

/// The positions of the endpoints whose name is `text`, with or without its protocol and a colon
/// before it.
pub(crate) fn named(snapshot: &Snapshot, text: &str) -> Vec<u32> {
    let is_named = |endpoint: &EndpointEntry| {
        let after_protocol = text
            .strip_prefix(endpoint.protocol.name())
            .and_then(|rest| rest.strip_prefix(':'));
        text == endpoint.name || after_protocol == Some(endpoint.name.as_str())
    };
    (0..)
        .zip(&snapshot.endpoints)
        .filter(|(_, endpoint)| is_named(endpoint))
        .map(|(position, _)| position)
        .collect()
}

/// The distinct keys of the endpoints at `positions`, each of which is a target.
pub(crate) fn keys(snapshot: &Snapshot, positions: &[u32]) -> Vec<String> {
    let mut keys: Vec<String> = positions
        .iter()
        .map(|position| {
            snapshot.endpoints[*position as usize]
                .key(snapshot)
                .to_string()
        })
        .collect();
    keys.sort();
    keys.dedup();
    keys
}
