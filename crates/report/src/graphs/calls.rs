//! The graph of calls.

use coderec_semantic::{
    Call, Calls, FileId, Gap, Graph, Obstacle, Project, Selection, Symbol, Via,
};
use coderec_source::{Redacted, redact};
use coderec_syntax::DeclId;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Around, Printable, Tsv, on_one_line};
use crate::document::Diagram;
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

/// The name of the declaration that a site stands in.
fn caller_name(project: &Project, file: FileId, caller: Option<DeclId>) -> Option<String> {
    caller.map(|decl| Symbol { file, decl }.qualified(project))
}

impl CallEdge {
    fn of(project: &Project, call: &Call) -> Self {
        let callee = call.callee.get(project);
        Self {
            from: project[call.from].path.clone(),
            line: call.line,
            caller: caller_name(project, call.from, call.caller),
            to: project[call.callee.file].path.clone(),
            callee: on_one_line(&redact::clean(&callee.name)),
            callee_line: callee.line,
            symbol: call.callee.qualified(project),
            kind: match call.via {
                Via::Binding | Via::Possible => CallKind::Call,
                Via::Held | Via::Override | Via::Name => CallKind::Dispatch,
                Via::Value => CallKind::Reference,
            },
            grade: match call.via {
                Via::Binding | Via::Value => Grade::Observed,
                _ => Grade::Inferred,
            },
            via: call.via,
        }
    }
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
        let is_selected = |&(file, decl): &(FileId, Option<DeclId>)| {
            part.is_none_or(|(selection, _)| selection.holds(project, file, decl))
        };
        let mut resolved: Vec<&Call> = calls.bound.iter().chain(&calls.dispatched).collect();
        if let Some((_, around)) = part {
            let ends = |call: &&Call| {
                (
                    (call.from, call.caller),
                    (call.callee.file, Some(call.callee.decl)),
                )
            };
            around.narrow(&mut resolved, ends, is_selected);
        }
        resolved.sort_unstable_by_key(|call| {
            (call.from, call.line, call.via, call.callee, call.caller)
        });
        let unresolved = calls
            .unresolved
            .iter()
            .filter(|site| is_selected(&(site.from, site.caller)))
            .map(|site| UnresolvedSite {
                from: project[site.from].path.clone(),
                line: site.line,
                caller: caller_name(project, site.from, site.caller),
                name: on_one_line(&site.name),
                obstacle: site.obstacle,
            });
        Self {
            edges: resolved
                .into_iter()
                .map(|call| CallEdge::of(project, call))
                .collect(),
            sites: SiteCounts::of(calls),
            unresolved: lists_unresolved.then(|| unresolved.collect()),
            gaps: project.gaps(),
        }
    }

    pub fn unresolved_tsv(&self) -> Redacted {
        let mut table = Tsv::new(["from", "line", "caller", "name", "obstacle"]);
        for site in self.unresolved.iter().flatten() {
            table.push([
                &site.from,
                &site.line.to_string(),
                site.caller.as_deref().unwrap_or_default(),
                &site.name,
                &word(site.obstacle),
            ]);
        }
        table.finish()
    }
}

impl Printable for CallGraph {
    fn tsv(&self) -> Redacted {
        let mut table = Tsv::new([
            "from",
            "line",
            "caller",
            "to",
            "symbol",
            "callee_line",
            "kind",
            "grade",
        ]);
        for edge in &self.edges {
            table.push([
                &edge.from,
                &edge.line.to_string(),
                edge.caller.as_deref().unwrap_or_default(),
                &edge.to,
                &edge.symbol,
                &edge.callee_line.to_string(),
                &word(edge.kind),
                &word(edge.grade),
            ]);
        }
        table.finish()
    }

    fn diagram(&self) -> Diagram {
        let mut arrows = Vec::new();
        for edge in &self.edges {
            let from = match &edge.caller {
                Some(caller) => format!("{caller} ({})", edge.from),
                None => edge.from.clone(),
            };
            let label = match edge.kind {
                CallKind::Call => String::new(),
                kind => word(kind),
            };
            arrows.push((from, format!("{} ({})", edge.symbol, edge.to), label));
        }
        Diagram::between(
            arrows.iter().flat_map(|(from, to, _)| [from.as_str(), to]),
            arrows
                .iter()
                .map(|(from, to, label)| (from.as_str(), to.as_str(), label.clone())),
        )
    }
}
