//! Finds files, symbols, routes and variables, and ranks them.

use coderec_facts::snapshot::{FileKind, Node, Snapshot, SpecRef, SymbolKind, TAGS};
use coderec_rules::warnings::Designation;
use coderec_source::prose::{count, cut, some_of, thousands};
use coderec_source::{path, redact};
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::target::{TargetError, near};

/// More than the most that being used adds to a score, so that a field ranks below a function or
/// type that matches as well.
const FIELD_PENALTY: i32 = 14;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum FindKind {
    Route,
    Variable,
    Symbol,
    File,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Match {
    pub kind: FindKind,
    /// A symbol's name in its file, a route's method and path, a variable's name, or a file's path.
    pub name: String,
    pub file: String,
    pub line: u32,
    /// A signature, a handler, further reads, or a purpose.
    pub detail: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Found {
    /// How many match, listed or not.
    pub total: usize,
    /// The best first.
    pub results: Vec<Match>,
}

#[derive(Default)]
struct Query {
    /// What is left once the filters are taken out.
    text: String,
    words: Vec<String>,
    joined: String,
    tags: Vec<String>,
    sections: Vec<String>,
}

/// Whether `word`, which is in lower case, starts a word of `text`.
fn has_word(text: &str, word: &str) -> bool {
    let bytes = text.as_bytes();
    let wanted = word.as_bytes();
    let starts = |at: usize| {
        at == 0
            || !bytes[at - 1].is_ascii_alphabetic()
            || bytes[at].is_ascii_uppercase()
                && (bytes[at - 1].is_ascii_lowercase()
                    || bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase))
    };
    bytes
        .windows(wanted.len().max(1))
        .enumerate()
        .any(|(at, it)| it.eq_ignore_ascii_case(wanted) && starts(at))
}

impl Query {
    fn parse(written: &str) -> Self {
        let mut query = Self::default();
        let mut rest = Vec::new();
        for part in written.split_whitespace() {
            match (
                part.strip_prefix("tag:"),
                part.strip_prefix("spec:").or(part.strip_prefix('§')),
            ) {
                (Some(tag), _) => query.tags.push(tag.to_lowercase()),
                (_, Some(section)) => query
                    .sections
                    .push(format!("§{}", section.trim_start_matches('§'))),
                _ => rest.push(part),
            }
        }
        let words = rest
            .iter()
            .flat_map(|it| it.split(|c: char| !c.is_alphanumeric()))
            .map(coderec_facts::snake_case);
        query.words = words
            .flat_map(|it| {
                it.split('_')
                    .filter(|it| !it.is_empty())
                    .map(str::to_lowercase)
                    .collect::<Vec<_>>()
            })
            .collect();
        query.joined = query.words.concat();
        query.text = rest.join(" ").replace("::", ".");
        query
    }

    fn admits(&self, tags: &[String], sections: &[SpecRef]) -> bool {
        let has = |wanted: &String| {
            sections.iter().any(|it| {
                it.section
                    .strip_prefix(wanted)
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
            })
        };
        self.tags.iter().all(|it| tags.contains(it)) && self.sections.iter().all(has)
    }

    /// How well something with these `names` matches. Every word must be in a name, in its `place`
    /// or in its `doc`.
    fn score(&self, names: [&str; 2], place: &str, doc: &str) -> Option<i32> {
        if self.words.is_empty() {
            return self.text.is_empty().then_some(0);
        }
        // `sendalerts` is two words, though nothing in it says so.
        if self.words.len() > 1
            && names[1].eq_ignore_ascii_case(&self.joined)
            && !names.contains(&self.text.as_str())
        {
            return Some(100);
        }
        let worth = |word: &String| {
            [(names[1], 30), (names[0], 22), (place, 10), (doc, 8)]
                .into_iter()
                .find(|(text, _)| has_word(text, word))
                .map(|it| it.1)
        };
        let sum: i32 = self
            .words
            .iter()
            .map(worth)
            .sum::<Option<i32>>()
            .filter(|_| {
                self.words
                    .iter()
                    .any(|it| has_word(names[0], it) || has_word(doc, it))
            })?;
        let exact = if names.contains(&self.text.as_str()) {
            70
        } else {
            50 * i32::from(names.iter().any(|it| it.eq_ignore_ascii_case(&self.text)))
        };
        let spare = names[1].len().saturating_sub(self.text.len()).min(24) as i32 / 3;
        Some(sum * 2 / self.words.len() as i32 + exact - spare)
    }
}

/// Whether `route` answers the path `asked`, in which parameters may have values.
fn answers(route: &str, asked: &str) -> bool {
    let names = |path: &'_ str| {
        path.split('/')
            .filter(|it| !it.is_empty())
            .map(str::to_owned)
            .collect::<Vec<_>>()
    };
    let own = names(route);
    let asked = names(asked);
    own.len() == asked.len()
        && own
            .iter()
            .zip(&asked)
            .all(|(a, b)| a == b || a.contains('{'))
}

/// `written` has words, and filters such as `tag:db` and `§8.1`.
pub fn find(
    snapshot: &Snapshot,
    copies: &[Designation],
    written: &str,
    only: Option<FindKind>,
    most: usize,
) -> Result<Found, TargetError> {
    let query = Query::parse(written);
    let unknown = |near| TargetError::Unknown {
        target: crate::printable(&redact::clean(written)),
        near,
    };
    if let Some(tag) = query
        .tags
        .iter()
        .find(|it| !TAGS.iter().any(|known| known.0 == *it))
    {
        let mut known: Vec<&str> = TAGS.iter().map(|it| it.0).collect();
        known.sort_by_key(|it| strsim::damerau_levenshtein(tag, it));
        return Err(unknown(
            known.iter().take(3).map(|it| format!("tag:{it}")).collect(),
        ));
    }
    let is_listing = query.text.is_empty();
    let wants = |kind| {
        only.map_or(
            !is_listing
                || kind == FindKind::File
                || kind == FindKind::Symbol && !query.sections.is_empty(),
            |it| it == kind,
        )
    };
    let stale: FxHashSet<&str> = copies
        .iter()
        .flat_map(|it| &it.stale_candidates)
        .map(String::as_str)
        .collect();
    let standing = |node: Node| {
        let file = &snapshot.files[node.file as usize];
        let aside = if snapshot.is_test(node) || file.kind == FileKind::Generated {
            35
        } else {
            12 * i32::from(file.kind != FileKind::Source)
        };
        ((snapshot.edges_to(node).len() + 1).ilog2() as i32 * 2).min(12)
            - aside
            - 30 * i32::from(stale.contains(file.path.as_str()))
    };
    let admits = |node: Node| {
        let file = &snapshot.files[node.file as usize];
        query.admits(
            &file.tags,
            snapshot
                .symbol(node)
                .map_or(&file.spec_refs, |it| &it.spec_refs),
        )
    };
    let mut scored: Vec<(i32, FindKind, u32)> = Vec::new();
    for (at, it) in (0..).zip(&snapshot.files).filter(|(file, _)| {
        wants(FindKind::File)
            && admits(Node {
                file: *file,
                symbol: None,
            })
    }) {
        let name = if query.text.contains('.') {
            path::name(&it.path)
        } else {
            path::stem(&it.path)
        };
        scored.extend(query.score([&it.path, name], "", &it.purpose).map(|score| {
            (
                score - 6
                    + standing(Node {
                        file: at,
                        symbol: None,
                    }),
                FindKind::File,
                at,
            )
        }));
    }
    // A closure is found as the route that it handles.
    let named = (0..)
        .zip(&snapshot.symbols)
        .filter(|(_, symbol)| symbol.kind != SymbolKind::Closure);
    for (at, it) in named.filter(|(at, _)| wants(FindKind::Symbol) && admits(snapshot.node(*at))) {
        let score = query.score(
            [&it.name, it.bare()],
            snapshot.path(it.file),
            it.summary.as_deref().unwrap_or_default(),
        );
        let bonus = i32::from(it.is_exported)
            - if it.kind.is_member() {
                FIELD_PENALTY
            } else {
                0
            };
        scored.extend(score.map(|score| {
            (
                score + standing(snapshot.node(at)) + bonus,
                FindKind::Symbol,
                at,
            )
        }));
    }
    let (method, asked) = query.text.rsplit_once(' ').unwrap_or(("", &query.text));
    for (at, it) in (0..)
        .zip(&snapshot.routes)
        .filter(|(_, it)| wants(FindKind::Route) && admits(it.handler))
    {
        let (own_method, own) = it.name.split_once(' ').unwrap_or_default();
        let is_hit = asked.starts_with('/')
            && answers(own, asked)
            && (method.is_empty()
                || own_method == "ANY"
                || own_method.eq_ignore_ascii_case(method));
        let by_words = query
            .score([&it.name, own], "", "")
            .map(|score| score + if asked.starts_with('/') { 60 } else { -12 });
        scored.extend(
            is_hit
                .then(|| 300 - own.matches('{').count() as i32)
                .or(by_words)
                .map(|score| (score, FindKind::Route, at)),
        );
    }
    for (at, it) in (0..).zip(&snapshot.variables).filter(|(_, it)| {
        wants(FindKind::Variable)
            && it
                .reads
                .iter()
                .any(|read| admits(snapshot.around(read.0, read.1)))
    }) {
        scored.extend(query.score([&it.name, &it.name], "", "").map(|score| {
            (
                if it.name == query.text {
                    score + 20
                } else {
                    score - 8
                },
                FindKind::Variable,
                at,
            )
        }));
    }
    if scored.is_empty() {
        return Err(unknown(near(snapshot, &query.text, None)));
    }
    scored.sort_unstable_by_key(|(score, kind, at)| (-score, *kind, *at));
    Ok(Found {
        total: scored.len(),
        results: scored
            .iter()
            .take(most)
            .map(|(_, kind, at)| describe(snapshot, *kind, *at as usize))
            .collect(),
    })
}

fn describe(snapshot: &Snapshot, kind: FindKind, at: usize) -> Match {
    let (name, (file, line), detail) = match kind {
        FindKind::File => (
            &snapshot.files[at].path,
            (at as u32, 1),
            snapshot.files[at].purpose.clone(),
        ),
        FindKind::Symbol => (
            &snapshot.symbols[at].name,
            (snapshot.symbols[at].file, snapshot.symbols[at].line),
            snapshot.symbols[at].signature.clone(),
        ),
        FindKind::Route => {
            let it = &snapshot.routes[at];
            let guards = if it.guards.is_empty() {
                String::new()
            } else {
                format!(", behind {}", some_of(it.guards.iter().rev().cloned(), 3))
            };
            (
                &it.name,
                it.declared,
                format!("handled by {}{guards}", snapshot.name(it.handler)),
            )
        }
        FindKind::Variable => {
            let it = &snapshot.variables[at];
            let others = it
                .reads
                .iter()
                .skip(1)
                .map(|(file, line)| format!("{}:{line}", snapshot.path(*file)));
            (
                &it.name,
                it.reads[0],
                if it.reads.len() == 1 {
                    "read here alone".to_owned()
                } else {
                    format!("also read at {}", some_of(others, 5))
                },
            )
        }
    };
    Match {
        kind,
        name: name.clone(),
        file: snapshot.path(file).to_owned(),
        line,
        detail,
    }
}

impl Found {
    pub fn lines(&self) -> Vec<String> {
        let line = |it: &Match| match it.kind {
            FindKind::File => format!("{}  {}", it.file, cut(&it.detail, 120)),
            FindKind::Symbol => format!(
                "{}:{}  {}  {}",
                it.file,
                it.line,
                it.name,
                cut(&it.detail, 120)
            ),
            FindKind::Route => format!("{}:{}  route {}  {}", it.file, it.line, it.name, it.detail),
            FindKind::Variable => format!(
                "{}:{}  variable {}  {}",
                it.file, it.line, it.name, it.detail
            ),
        };
        let rest = (self.total > self.results.len()).then(|| {
            format!(
                "The best {} of {}.",
                thousands(self.results.len()),
                count(self.total, "result")
            )
        });
        self.results.iter().map(line).chain(rest).collect()
    }
}
