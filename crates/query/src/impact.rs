//! What a change reaches, or what something rests on, level by level.

use std::collections::{BTreeMap, BTreeSet};

use coderec_facts::snapshot::{Edge, Node, RouteEntry, Snapshot, SymbolKind, Via};
use coderec_source::prose::{count, some_of};
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;

use crate::Target;
use crate::diff::{self, Surface};

const LOWER_BOUND: &str = "This is a lower bound: reflection, injection, events and names built at run time are not followed.";

#[derive(Clone, Copy, Debug)]
pub struct Walk {
    pub depth: usize,
    /// Whether to follow what the start depends on, and not what depends on it.
    pub is_backward: bool,
}

/// One end of an edge.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Reached {
    pub file: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub symbol: Option<String>,
    pub via: Via,
    /// Where the edge is written, in the file that depends on the other.
    pub line: u32,
    /// The other end, as a target.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
    pub is_test: bool,
}

pub(crate) fn word(via: Via) -> &'static str {
    match via {
        Via::Call => "call",
        Via::Reference => "reference",
        Via::Import => "import",
        Via::Convention => "convention",
        Via::Dispatch => "possible call",
        Via::Name => "call by name alone",
    }
}

impl Reached {
    pub(crate) fn of(snapshot: &Snapshot, node: Node, edge: &Edge, from: Option<String>) -> Self {
        let symbol = snapshot.symbol(node).map(|it| it.name.clone());
        Self {
            file: snapshot.path(node.file).to_owned(),
            symbol,
            via: edge.via,
            line: edge.line,
            from,
            is_test: snapshot.is_test(node),
        }
    }

    pub(crate) fn name(&self) -> String {
        self.symbol
            .as_ref()
            .map_or(self.file.clone(), |it| format!("{}::{it}", self.file))
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Hidden {
    file: String,
    line: u32,
    name: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Impact {
    /// The target, or all that a diff changes.
    pub targets: Vec<String>,
    pub backward: bool,
    pub depth: usize,
    pub levels: Vec<Vec<Reached>>,
    /// Whether a greater depth would reach more.
    pub has_more: bool,
    pub routes: Vec<String>,
    pub tests: Vec<String>,
    pub spec_sections: Vec<String>,
    /// The calls, and the accesses to a field, that were not resolved and that could hide more.
    pub unresolved: Vec<Hidden>,
    /// It is always given.
    pub lower_bound: &'static str,
    /// What a diff adds and removes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changes: Option<Surface>,
    /// The symbols whose users were looked for.
    #[serde(skip)]
    pub followed: Vec<Node>,
}

impl Impact {
    pub fn of(snapshot: &Snapshot, target: &Target, walk: Walk) -> Self {
        let mut start = target.nodes(snapshot);
        if let Target::Symbols(all) = target {
            start.extend(snapshot.same_fields(all[0]));
        }
        let mut impact = Self::from(snapshot, start, Vec::new(), walk);
        impact.targets = vec![target.name(snapshot)];
        if let Target::Symbols(all) = target
            && !walk.is_backward
        {
            let field = &snapshot.symbols[all[0] as usize];
            let hidden = |&(file, line): &(u32, u32)| Hidden {
                file: snapshot.path(file).to_owned(),
                line,
                name: field.bare().to_owned(),
            };
            impact
                .unresolved
                .splice(..0, snapshot.unresolved_accesses(field).iter().map(hidden));
        }
        impact
    }

    /// The impact of all that differs between `before` and `index`.
    pub fn of_diff(snapshot: &Snapshot, before: &Snapshot, walk: Walk) -> Self {
        let diff::Diff {
            mut changed,
            removed,
            orphaned,
        } = diff::between(before, snapshot);
        changed.sort_by_key(|it| (snapshot.is_test(*it), it.symbol.is_none()));
        let targets = changed
            .iter()
            .map(|it| snapshot.name(*it))
            .chain(removed.into_iter().map(|it| it + " (removed)"))
            .collect();
        Self {
            targets,
            changes: Some(Surface::between(before, snapshot)),
            ..Self::from(
                snapshot,
                changed,
                if walk.is_backward {
                    Vec::new()
                } else {
                    orphaned
                },
                walk,
            )
        }
    }

    /// `orphaned` are the edges to what no longer exists, each with its name.
    fn from(
        snapshot: &Snapshot,
        start: Vec<Node>,
        orphaned: Vec<(Edge, String)>,
        walk: Walk,
    ) -> Self {
        let ends = |it: &Edge| {
            if walk.is_backward {
                (it.from, it.to)
            } else {
                (it.to, it.from)
            }
        };
        let mut seen: FxHashSet<Node> = start.iter().copied().collect();
        let (mut front, mut expanded, mut levels): (FxHashSet<Node>, Vec<Node>, Vec<Vec<Reached>>) =
            (seen.clone(), Vec::new(), Vec::new());
        let (mut has_more, whole): (_, FxHashSet<u32>) = (
            false,
            start
                .iter()
                .filter(|it| it.symbol.is_none())
                .map(|it| it.file)
                .collect(),
        );
        for level in 0..=walk.depth {
            let mut edges: Vec<(&Edge, Option<&String>)> = match walk.is_backward {
                true => snapshot
                    .edges
                    .iter()
                    .filter(|it| front.contains(&it.from))
                    .map(|it| (it, None))
                    .collect(),
                false => front
                    .iter()
                    .flat_map(|it| snapshot.edges_to(*it))
                    .map(|it| (it, None))
                    .collect(),
            };
            edges.extend(
                orphaned
                    .iter()
                    .filter(|_| level == 0)
                    .map(|(it, name)| (it, Some(name))),
            );
            edges.retain(|(it, _)| !seen.contains(&ends(it).1));
            edges.sort_by_key(|(it, _)| {
                (snapshot.is_test(ends(it).1), ends(it).1, it.via, ends(it).0)
            });
            edges.dedup_by_key(|(it, _)| ends(it).1);
            // An import says no more than a use in the same file does.
            let precise: FxHashSet<u32> = edges
                .iter()
                .map(|it| ends(it.0).1)
                .chain(seen.iter().copied())
                .filter(|it| it.symbol.is_some())
                .map(|it| it.file)
                .collect();
            edges.retain(|(it, _)| !(it.via == Via::Import && precise.contains(&ends(it).1.file)));
            has_more = !edges.is_empty();
            if level == walk.depth {
                break;
            }
            expanded.extend(front.drain());
            if !has_more {
                break;
            }
            seen.extend(edges.iter().map(|it| ends(it.0).1));
            // A class that names a callback is not changed for all who name the class.
            let names_callback = |it: &Edge| {
                matches!(it.via, Via::Convention | Via::Name)
                    && snapshot
                        .symbol(ends(it).1)
                        .is_some_and(|it| it.kind == SymbolKind::Type)
            };
            // Nor is a file for all who import it, if its top level only names one of its own types
            // or values.
            let names_own = |it: &Edge| {
                it.via == Via::Reference
                    && it.from
                        == Node {
                            file: it.to.file,
                            symbol: None,
                        }
                    && snapshot
                        .symbol(it.to)
                        .is_some_and(|symbol| symbol.kind != SymbolKind::Function)
            };
            let is_end = |it: &Edge| names_callback(it) || names_own(it);
            front.extend(
                edges
                    .iter()
                    .filter(|it| walk.is_backward || !is_end(it.0))
                    .map(|it| ends(it.0).1),
            );
            let reached = |(it, gone): &(&Edge, Option<&String>)| {
                Reached::of(
                    snapshot,
                    ends(it).1,
                    it,
                    Some(gone.map_or_else(
                        || snapshot.name(ends(it).0),
                        |name| format!("{name} (removed)"),
                    )),
                )
            };
            levels.push(edges.iter().map(reached).collect());
        }
        let is_reached = |node: Node| seen.contains(&node);
        let sections = seen.iter().flat_map(|it| {
            snapshot
                .symbol(*it)
                .map_or(&snapshot.files[it.file as usize].spec_refs, |it| {
                    &it.spec_refs
                })
        });
        let names: FxHashSet<&str> = expanded
            .iter()
            .filter(|it| !snapshot.is_test(**it))
            .filter_map(|it| snapshot.symbol(*it))
            .filter(|it| !it.is_constructor && !it.kind.is_member())
            .map(|it| it.bare())
            .collect();
        let is_followed =
            |node: &&Node| !walk.is_backward && node.symbol.is_some() && !snapshot.is_test(**node);
        let followed = expanded.iter().filter(is_followed).copied().collect();
        let expanded: FxHashSet<Node> = expanded.into_iter().collect();
        let hides = |it: &&coderec_facts::snapshot::Unresolved| {
            if walk.is_backward {
                expanded.contains(&it.from)
            } else {
                names.contains(it.name.as_str()) && !is_reached(it.from)
            }
        };
        let mut unresolved: Vec<_> = snapshot.unresolved.iter().filter(hides).collect();
        unresolved.sort_by_key(|it| snapshot.is_test(it.from));
        let functions = seen
            .iter()
            .filter(|it| !snapshot.is_test(**it))
            .filter_map(|it| snapshot.symbol(*it));
        let functions: FxHashSet<&str> = functions
            .filter(|it| matches!(it.kind, SymbolKind::Function | SymbolKind::Type))
            .map(|it| it.bare())
            .collect();
        let is_guarded = |it: &RouteEntry| {
            let is_named = |guard: &String| {
                guard
                    .split('(')
                    .next()
                    .and_then(|it| it.rsplit(['.', ' ']).next())
                    .is_some_and(|it| functions.contains(it))
            };
            it.guards.iter().any(is_named) || it.guard_files.iter().any(|file| whole.contains(file))
        };
        let sorted = |all: BTreeSet<&str>| all.into_iter().map(str::to_owned).collect();
        Self {
            targets: Vec::new(),
            backward: walk.is_backward,
            depth: walk.depth,
            levels,
            has_more,
            routes: sorted(
                snapshot
                    .routes
                    .iter()
                    .filter(|it| is_reached(it.handler) || !walk.is_backward && is_guarded(it))
                    .map(|it| it.name.as_str())
                    .collect(),
            ),
            tests: sorted(
                seen.iter()
                    .filter(|it| snapshot.is_test(**it))
                    .map(|it| snapshot.path(it.file))
                    .collect(),
            ),
            spec_sections: sorted(sections.map(|it| it.section.as_str()).collect()),
            unresolved: unresolved
                .into_iter()
                .map(|it| Hidden {
                    file: snapshot.path(it.from.file).to_owned(),
                    line: it.line,
                    name: it.name.clone(),
                })
                .collect(),
            lower_bound: LOWER_BOUND,
            changes: None,
            followed,
        }
    }

    /// The totals come first, since a reader may see only the start.
    pub fn lines(&self) -> Vec<String> {
        let all = || self.levels.iter().flatten();
        let files: BTreeSet<&str> = all().map(|it| it.file.as_str()).collect();
        let subject = if self.changes.is_some() {
            "The change".to_owned()
        } else {
            self.targets.concat()
        };
        let reach = format!(
            "{} in {}",
            count(all().filter(|it| it.symbol.is_some()).count(), "symbol"),
            count(files.len(), "file")
        );
        let mut lines = vec![
            match (
                self.targets.is_empty(),
                self.levels.is_empty(),
                self.backward,
            ) {
                (true, ..) => "Nothing has changed.".to_owned(),
                (_, true, true) => format!(
                    "{subject} rests on nothing else in the repository that the graph shows."
                ),
                (_, true, false) => format!("{subject} reaches nothing else that the graph shows."),
                (.., true) => format!("{subject} rests on {reach}, at depth {}.", self.depth),
                _ => format!("{subject} reaches {reach}, at depth {}.", self.depth),
            } + if self.has_more {
                " A greater depth has more."
            } else {
                ""
            },
        ];
        lines.push(self.lower_bound.to_owned());
        let hidden = self
            .unresolved
            .iter()
            .map(|it| format!("{} at {}:{}", it.name, it.file, it.line));
        lines.extend((!self.unresolved.is_empty()).then(|| {
            format!(
                "{} could hide more: {}.",
                count(self.unresolved.len(), "unresolved use"),
                some_of(hidden, 5)
            )
        }));
        let changed = self.targets.iter().filter(|_| self.changes.is_some());
        lines.extend(
            self.changes.iter().flat_map(Surface::lines).chain(
                changed
                    .clone()
                    .next()
                    .map(|_| format!("Changed: {}", some_of(changed.cloned(), 20))),
            ),
        );
        for (number, level) in (1..).zip(&self.levels) {
            let (tests, product): (Vec<&Reached>, Vec<&Reached>) =
                level.iter().partition(|it| it.is_test);
            lines.push(format!("Level {number}"));
            lines.extend(product.iter().map(|it| {
                let from = it.from.as_deref().unwrap_or_default();
                let short = from.rsplit("::").next().unwrap_or(from);
                match self.backward {
                    true => format!(
                        "  {}  via {} from {short}, line {}",
                        it.name(),
                        word(it.via),
                        it.line
                    ),
                    false => format!(
                        "  {}:{}  {}  via {} to {short}",
                        it.file,
                        it.line,
                        it.symbol.as_deref().unwrap_or("top level"),
                        word(it.via)
                    ),
                }
            }));
            lines.extend(
                (!tests.is_empty()).then(|| format!("  {} in tests", count(tests.len(), "place"))),
            );
        }
        for (label, all) in [
            ("Routes", &self.routes),
            ("Tests", &self.tests),
            ("Spec sections", &self.spec_sections),
        ] {
            lines.extend(
                (!all.is_empty())
                    .then(|| format!("{label} ({})", all.len()))
                    .into_iter()
                    .chain(all.iter().map(|it| format!("  {it}"))),
            );
        }
        lines
    }

    /// The edges that were taken, each from what depends to what it depends on.
    pub fn arrows(&self) -> Vec<(String, String, &'static str)> {
        let arrow = |it: &Reached| {
            let own = it.name();
            let other = it.from.clone().unwrap_or_default();
            if self.backward {
                ((other, own), word(it.via))
            } else {
                ((own, other), word(it.via))
            }
        };
        let all: BTreeMap<_, _> = self.levels.iter().flatten().map(arrow).collect();
        all.into_iter()
            .map(|((from, to), label)| (from, to, label))
            .collect()
    }
}
