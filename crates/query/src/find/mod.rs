//! Finds files, symbols, endpoints and variables, and ranks them.

mod query;

use coderec_facts::snapshot::{
    EndpointEntry, FileKind, Node, Snapshot, SymbolKind, TAGS, VariableRead,
};
use coderec_facts::{Access, Protocol, endpoint_noun};
use coderec_rules::warnings::Designation;
use coderec_source::path;
use coderec_source::prose::{count, cut, some_of, thousands};
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::query::{Query, Texts};
use crate::endpoints::{Request, access_phrase};
use crate::target::{TargetError, near, shown};

/// The most that being used adds to a score. Each doubling of the users adds two.
const MAX_USE_BONUS: i32 = 12;

/// This is more than being used can add, so that a field ranks below a function or a type that
/// matches as well.
const FIELD_PENALTY: i32 = MAX_USE_BONUS + 2;

/// These put a file, an endpoint and a variable below a symbol that matches as well.
const FILE_PENALTY: i32 = 6;
const ENDPOINT_PENALTY: i32 = 12;
const VARIABLE_PENALTY: i32 = 8;

/// These put the product's source first.
const TEST_OR_GENERATED_PENALTY: i32 = 35;
const STALE_COPY_PENALTY: i32 = 30;
const NOT_SOURCE_PENALTY: i32 = 12;

/// A query that is a variable's name, or that is written as a path, is after such a thing.
const EXACT_VARIABLE_BONUS: i32 = 20;
const PATH_QUERY_BONUS: i32 = 60;

/// An endpoint that answers the request in the query, or whose full name it is, ranks above all else.
const ANSWERING_SCORE: i32 = 300;

/// A signature or a purpose is cut after this many bytes in text. JSON has all of it.
const MAX_DETAIL: usize = 120;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum FindKind {
    /// An HTTP route.
    Route,
    /// As a filter, an endpoint of any protocol. As the kind of a result, one that is no HTTP route.
    Endpoint,
    Variable,
    Symbol,
    File,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Match {
    pub kind: FindKind,
    /// A symbol's name in its file, an endpoint's name, a variable's name, or a file's path.
    pub name: String,
    pub file: String,
    pub line: u32,
    /// A signature, a handler, further reads, or a purpose.
    pub detail: String,
    /// Only routes and other endpoints have this and the next.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub protocol: Option<Protocol>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub access: Option<Access>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Found {
    /// How many match, listed or not.
    pub total: usize,
    /// The best first.
    pub results: Vec<Match>,
}

/// `written` has words, and filters such as `tag:db` and `§8.1`.
pub fn find(
    snapshot: &Snapshot,
    copies: &[Designation],
    written: &str,
    only: Option<FindKind>,
    limit: usize,
) -> Result<Found, TargetError> {
    let query = Query::parse(written);
    let unknown = |near: Vec<String>| TargetError::Unknown {
        target: shown(written),
        near,
    };
    for tag in &query.tags {
        if TAGS.iter().all(|(known, _)| known != tag) {
            return Err(unknown(near_tags(tag)));
        }
    }

    let stale_files = copies.iter().flat_map(|copy| &copy.stale_candidates);
    let mut search = Search {
        snapshot,
        query: &query,
        stale_files: stale_files.map(String::as_str).collect(),
        hits: Vec::new(),
    };
    let is_wanted = |kind: FindKind| match only {
        Some(only) => kind == only,
        None if !query.text.is_empty() => true,
        // Filters alone list files, and the symbols that implement a section.
        None => kind == FindKind::File || kind == FindKind::Symbol && !query.sections.is_empty(),
    };
    if is_wanted(FindKind::File) {
        search.files();
    }
    if is_wanted(FindKind::Symbol) {
        search.symbols();
    }
    if is_wanted(FindKind::Route) || is_wanted(FindKind::Endpoint) {
        search.endpoints(only == Some(FindKind::Route));
    }
    if is_wanted(FindKind::Variable) {
        search.variables();
    }

    let mut hits = search.hits;
    if hits.is_empty() {
        return Err(unknown(near(snapshot, &query.text, None)));
    }
    hits.sort_unstable_by_key(|hit| (-hit.score, hit.kind, hit.position));
    let best = hits.iter().take(limit);
    Ok(Found {
        total: hits.len(),
        results: best.map(|hit| hit.describe(snapshot)).collect(),
    })
}

fn near_tags(typed: &str) -> Vec<String> {
    let mut tags = TAGS.map(|(tag, _)| tag);
    tags.sort_by_key(|tag| strsim::damerau_levenshtein(typed, tag));
    tags[..3].iter().map(|tag| format!("tag:{tag}")).collect()
}

struct Hit {
    score: i32,
    kind: FindKind,
    /// A position in the snapshot's list of that kind. For a variable, that of its first read.
    position: u32,
}

struct Search<'a> {
    snapshot: &'a Snapshot,
    query: &'a Query,
    stale_files: FxHashSet<&'a str>,
    hits: Vec<Hit>,
}

impl Search<'_> {
    fn add(&mut self, kind: FindKind, position: u32, score: i32) {
        self.hits.push(Hit {
            score,
            kind,
            position,
        });
    }

    fn passes_filters(&self, node: Node) -> bool {
        let file = &self.snapshot.files[node.file as usize];
        let sections = match self.snapshot.symbol(node) {
            Some(symbol) => &symbol.spec_refs,
            None => &file.spec_refs,
        };
        self.query.admits(&file.tags, sections)
    }

    /// What a node adds to its score, whatever the query.
    fn importance(&self, node: Node) -> i32 {
        let file = &self.snapshot.files[node.file as usize];
        let users = self.snapshot.edges_to(node).len();
        let mut importance = ((users + 1).ilog2() as i32 * 2).min(MAX_USE_BONUS);
        if self.snapshot.is_test(node) || file.kind == FileKind::Generated {
            importance -= TEST_OR_GENERATED_PENALTY;
        } else if file.kind != FileKind::Source {
            importance -= NOT_SOURCE_PENALTY;
        }
        if self.stale_files.contains(file.path.as_str()) {
            importance -= STALE_COPY_PENALTY;
        }
        importance
    }

    fn files(&mut self) {
        let has_extension = self.query.text.contains('.');
        for (position, file) in (0..).zip(&self.snapshot.files) {
            let node = Node::top_level(position);
            let texts = Texts {
                full_name: &file.path,
                bare_name: if has_extension {
                    path::name(&file.path)
                } else {
                    path::stem(&file.path)
                },
                path: "",
                doc: &file.purpose,
            };
            if self.passes_filters(node)
                && let Some(score) = self.query.score(texts)
            {
                let score = score + self.importance(node) - FILE_PENALTY;
                self.add(FindKind::File, position, score);
            }
        }
    }

    fn symbols(&mut self) {
        for (position, symbol) in (0..).zip(&self.snapshot.symbols) {
            // Only a closure that is a job, a listener, a test or the like is listed. One that
            // handles an endpoint is found as that endpoint.
            if symbol.kind == SymbolKind::Closure && symbol.role.is_none() {
                continue;
            }
            let node = self.snapshot.node(position);
            let texts = Texts {
                full_name: &symbol.name,
                bare_name: symbol.bare(),
                path: self.snapshot.path(symbol.file),
                doc: symbol.summary.as_deref().unwrap_or_default(),
            };
            if self.passes_filters(node)
                && let Some(mut score) = self.query.score(texts)
            {
                score += self.importance(node) + i32::from(symbol.is_exported);
                if symbol.kind.is_member() {
                    score -= FIELD_PENALTY;
                }
                self.add(FindKind::Symbol, position, score);
            }
        }
    }

    fn endpoints(&mut self, is_only_http: bool) {
        for (position, entry) in (0..).zip(&self.snapshot.endpoints) {
            let kind = match entry.protocol {
                Protocol::Http => FindKind::Route,
                _ if is_only_http => continue,
                _ => FindKind::Endpoint,
            };
            let home = entry
                .handler
                .unwrap_or(Node::top_level(entry.declared.file));
            if self.passes_filters(home)
                && let Some(mut score) = self.score_of_endpoint(entry)
            {
                if !entry.is_own {
                    score -= NOT_SOURCE_PENALTY;
                }
                self.add(kind, position, score);
            }
        }
    }

    fn score_of_endpoint(&self, entry: &EndpointEntry) -> Option<i32> {
        let text = &self.query.text;
        let request = Request::parse(text);
        if let Some(fit) = request.and_then(|request| request.fit(entry)) {
            return Some(ANSWERING_SCORE - fit.penalty());
        }
        let (_, path) = entry.method_and_path();
        let bare_name = match entry.protocol {
            Protocol::Grpc | Protocol::Graphql | Protocol::Trpc => {
                path.rsplit(['/', '.']).next().unwrap_or(path)
            }
            _ => path,
        };
        if *text == entry.name && bare_name != entry.name {
            return Some(ANSWERING_SCORE);
        }
        let score = self.query.score(Texts {
            full_name: &entry.name,
            bare_name,
            ..Texts::default()
        })?;
        Some(match request {
            Some(_) => score + PATH_QUERY_BONUS,
            None => score - ENDPOINT_PENALTY,
        })
    }

    fn variables(&mut self) {
        let snapshot = self.snapshot;
        let mut position = 0;
        for reads in reads_by_variable(&snapshot.variable_reads) {
            let name = &reads[0].name;
            let texts = Texts {
                full_name: name,
                bare_name: name,
                ..Texts::default()
            };
            let passes_filters = |read: &VariableRead| {
                self.passes_filters(snapshot.around(read.location.file, read.location.line))
            };
            if let Some(score) = self.query.score(texts)
                && reads.iter().any(passes_filters)
            {
                let score = if *name == self.query.text {
                    score + EXACT_VARIABLE_BONUS
                } else {
                    score - VARIABLE_PENALTY
                };
                self.add(FindKind::Variable, position, score);
            }
            position += reads.len() as u32;
        }
    }
}

fn reads_by_variable(reads: &[VariableRead]) -> impl Iterator<Item = &[VariableRead]> {
    reads.chunk_by(|left, right| left.name == right.name)
}

/// What answers an endpoint, and who may use it.
fn endpoint_detail(snapshot: &Snapshot, entry: &EndpointEntry) -> String {
    let description = entry.description.as_deref();
    let mut detail = match (entry.handler, description) {
        (Some(handler), _) => format!("handled by {}", snapshot.name(handler)),
        (None, Some(endpoint)) if endpoint.handler_missing => return "has no handler".to_owned(),
        (None, Some(endpoint)) if endpoint.library => "served by a library".to_owned(),
        (None, _) => "its handler was not found".to_owned(),
    };
    if let Some(endpoint) = description
        && endpoint.has_access()
    {
        detail += &format!("; {}", access_phrase(endpoint));
    }
    detail
}

impl Hit {
    fn describe(&self, snapshot: &Snapshot) -> Match {
        let position = self.position as usize;
        let matched = |name: &str, file: u32, line: u32, detail: String| Match {
            kind: self.kind,
            name: name.to_owned(),
            file: snapshot.path(file).to_owned(),
            line,
            detail,
            protocol: None,
            access: None,
        };
        match self.kind {
            FindKind::File => {
                let file = &snapshot.files[position];
                matched(&file.path, self.position, 1, file.purpose.clone())
            }
            FindKind::Symbol => {
                let symbol = &snapshot.symbols[position];
                let signature = symbol.signature.clone();
                matched(&symbol.name, symbol.file, symbol.line, signature)
            }
            FindKind::Route | FindKind::Endpoint => {
                let entry = &snapshot.endpoints[position];
                let detail = endpoint_detail(snapshot, entry);
                Match {
                    protocol: Some(entry.protocol),
                    access: entry.description.as_ref().map(|endpoint| endpoint.access),
                    ..matched(
                        &entry.name,
                        entry.declared.file,
                        entry.declared.line,
                        detail,
                    )
                }
            }
            FindKind::Variable => {
                let first = &snapshot.variable_reads[position];
                let others: Vec<String> = snapshot.variable_reads[position + 1..]
                    .iter()
                    .take_while(|read| read.name == first.name)
                    .map(|read| read.location)
                    .map(|place| format!("{}:{}", snapshot.path(place.file), place.line))
                    .collect();
                let detail = if others.is_empty() {
                    "read here alone".to_owned()
                } else {
                    format!("also read at {}", some_of(others, 5))
                };
                matched(
                    &first.name,
                    first.location.file,
                    first.location.line,
                    detail,
                )
            }
        }
    }
}

impl Match {
    fn text(&self) -> String {
        let Self {
            name,
            file,
            line,
            detail,
            ..
        } = self;
        match self.kind {
            FindKind::File => format!("{file}  {}", cut(detail, MAX_DETAIL)),
            FindKind::Symbol => format!("{file}:{line}  {name}  {}", cut(detail, MAX_DETAIL)),
            FindKind::Route => format!("{file}:{line}  route {name}  {detail}"),
            FindKind::Endpoint => {
                let noun = endpoint_noun(self.protocol.unwrap_or_default());
                format!("{file}:{line}  {noun} {name}  {detail}")
            }
            FindKind::Variable => format!("{file}:{line}  variable {name}  {detail}"),
        }
    }
}

impl Found {
    pub fn lines(&self) -> Vec<String> {
        let mut lines: Vec<String> = self.results.iter().map(Match::text).collect();
        if self.total > self.results.len() {
            let listed = thousands(self.results.len());
            lines.push(format!(
                "The best {listed} of {}.",
                count(self.total, "result")
            ));
        }
        lines
    }
}
