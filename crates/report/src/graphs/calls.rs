//! The graph of calls.

use coderec_semantic::{Call, Calls, FileId, Gap, Graph, Obstacle, Selection, Symbol, Via};
use coderec_source::redact;
use coderec_syntax::DeclId;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Around, Diagram, Printable, table};
use crate::names::word;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum CallKind {
    /// The declaration that a compiler would bind the site to.
    Call,
    /// A further possible target.
    Dispatch,
    /// A function that is passed as a value.
    Reference,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Grade {
    Observed,
    Inferred,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct CallEdge {
    pub from: String,
    pub line: u32,
    /// The declaration that the site stands in, as `Type.method`. At the top level of a file there
    /// is none.
    pub caller: Option<String>,
    pub to: String,
    /// The bare declared name.
    pub callee: String,
    pub callee_line: u32,
    /// The callee as `Type.method`.
    pub symbol: String,
    pub kind: CallKind,
    pub grade: Grade,
    pub via: Via,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct UnresolvedSite {
    pub from: String,
    pub line: u32,
    pub caller: Option<String>,
    pub name: String,
    pub obstacle: Obstacle,
}

/// The call sites of the whole repository.
#[derive(Debug, Serialize, JsonSchema)]
pub struct SiteCounts {
    pub bound: usize,
    /// Those that lead out of the repository.
    pub outside: usize,
    pub unresolved: usize,
}

impl SiteCounts {
    pub fn of(calls: &Calls) -> Self {
        let outside = calls.outside;
        let unresolved = calls.unresolved.len();
        Self {
            bound: calls.sites - outside - unresolved,
            outside,
            unresolved,
        }
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct CallGraph {
    pub edges: Vec<CallEdge>,
    pub sites: SiteCounts,
    /// Listed only on request.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unresolved: Option<Vec<UnresolvedSite>>,
    /// Files that could not be read in full, and so may have more edges.
    pub gaps: Vec<Gap>,
}

impl CallGraph {
    /// The whole graph, or the part around a selection.
    pub fn of(
        graph: &Graph,
        calls: &Calls,
        part: Option<(&Selection, Around)>,
        lists_unresolved: bool,
    ) -> Self {
        let project = &graph.project;
        let mut all: Vec<Call> = [&calls.bound[..], &calls.dispatched].concat();
        let is_selected = |&(file, decl): &(FileId, Option<DeclId>)| {
            part.is_none_or(|(it, _)| it.holds(project, file, decl))
        };
        if let Some((_, around)) = part {
            around.narrow(
                &mut all,
                |it| ((it.from, it.caller), (it.callee.file, Some(it.callee.decl))),
                is_selected,
            );
        }
        all.sort_unstable_by_key(|it| (it.from, it.line, it.via, it.callee, it.caller));
        let caller =
            |file, decl: Option<DeclId>| decl.map(|decl| Symbol { file, decl }.qualified(project));
        let edge = |it: Call| CallEdge {
            from: project[it.from].path.clone(),
            line: it.line,
            caller: caller(it.from, it.caller),
            to: project[it.callee.file].path.clone(),
            callee: redact::clean(&it.callee.get(project).name).replace(['\t', '\n'], " "),
            callee_line: it.callee.get(project).line,
            symbol: it.callee.qualified(project),
            kind: match it.via {
                Via::Binding | Via::Possible => CallKind::Call,
                Via::Held | Via::Override | Via::Name => CallKind::Dispatch,
                Via::Value => CallKind::Reference,
            },
            grade: if matches!(it.via, Via::Binding | Via::Value) {
                Grade::Observed
            } else {
                Grade::Inferred
            },
            via: it.via,
        };
        let unresolved = calls
            .unresolved
            .iter()
            .filter(|it| is_selected(&(it.from, it.caller)))
            .map(|it| UnresolvedSite {
                from: project[it.from].path.clone(),
                line: it.line,
                caller: caller(it.from, it.caller),
                name: it.name.replace(['\t', '\n'], " "),
                obstacle: it.obstacle,
            });
        Self {
            edges: all.into_iter().map(edge).collect(),
            sites: SiteCounts::of(calls),
            unresolved: lists_unresolved.then(|| unresolved.collect()),
            gaps: project.gaps(),
        }
    }

    pub fn unresolved_tsv(&self) -> String {
        let rows = self.unresolved.iter().flatten().map(|it| {
            [
                it.from.clone(),
                it.line.to_string(),
                it.caller.clone().unwrap_or_default(),
                it.name.clone(),
                word(it.obstacle),
            ]
        });
        table(["from", "line", "caller", "name", "obstacle"], rows)
    }
}

impl Printable for CallGraph {
    fn tsv(&self) -> String {
        let rows = self.edges.iter().map(|it| {
            let line = it.line.to_string();
            let caller = it.caller.clone().unwrap_or_default();
            let callee_line = it.callee_line.to_string();
            [
                it.from.clone(),
                line,
                caller,
                it.to.clone(),
                it.symbol.clone(),
                callee_line,
                word(it.kind),
                word(it.grade),
            ]
        });
        table(
            [
                "from",
                "line",
                "caller",
                "to",
                "symbol",
                "callee_line",
                "kind",
                "grade",
            ],
            rows,
        )
    }

    fn diagram(&self) -> Diagram {
        let node = |file: &str, name: Option<&String>| {
            name.map_or_else(|| file.to_owned(), |name| format!("{name} ({file})"))
        };
        let ends: Vec<_> = self
            .edges
            .iter()
            .map(|it| {
                (
                    node(&it.from, it.caller.as_ref()),
                    node(&it.to, Some(&it.symbol)),
                    it.kind,
                )
            })
            .collect();
        let label = |kind| {
            if kind == CallKind::Call {
                String::new()
            } else {
                word(kind)
            }
        };
        let arrows = ends
            .iter()
            .map(|(from, to, kind)| (from.as_str(), to.as_str(), label(*kind)));
        Diagram::between(
            ends.iter()
                .flat_map(|(from, to, _)| [from.as_str(), to.as_str()]),
            arrows,
        )
    }
}
