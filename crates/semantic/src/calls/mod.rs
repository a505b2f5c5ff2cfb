//! The call graph: each site bound to the declaration that a compiler would choose.

mod binder;
mod dispatch;
#[cfg(test)]
mod tests;

use coderec_syntax::{DeclId, Name, NodeId, Span};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use self::binder::{Binder, KnownNames};
use crate::resolve::Search;
use crate::{FileId, Graph, Symbol, run_of};

/// This many files share an evaluator and what it remembers. A fixed number keeps the result the
/// same on any threads.
pub(crate) const FILES_PER_TASK: usize = 96;

/// How a site reaches a declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Via {
    /// Scopes and types bind it.
    Binding,
    /// The same, but its receiver may have another type too.
    Possible,
    /// It is passed as a value, or named by a string that a framework resolves.
    Value,
    /// A variable, a parameter or a field that is called may hold it.
    Held,
    /// It overrides or implements the method that is bound.
    Override,
    /// Its receiver is unknown, and few methods have its name.
    Name,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Call {
    pub callee: Symbol,
    pub from: FileId,
    pub line: u32,
    /// The declaration that the site stands in.
    pub caller: Option<DeclId>,
    pub via: Via,
    /// Whether a test, a migration or any other code that is not the product's makes it.
    pub is_auxiliary: bool,
    /// The type of its receiver, if a subtype may override the callee.
    receiver: Option<Symbol>,
    /// The call in the tree of its file, unless a string names the callee.
    pub node: Option<NodeId>,
    /// The callee's name where it is called. Empty if there is no node.
    pub span: Span,
}

/// A declaration that one node of a file's tree calls, or passes on as a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct CallTarget {
    file: FileId,
    node: NodeId,
    pub via: Via,
    pub callee: Symbol,
}

/// Why a site may hide a call into the repository.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Obstacle {
    /// The repository declares its name, but its receiver is unknown or lacks it.
    Receiver,
    /// It calls a parameter, a variable or a field that may hold any function.
    Value,
}

#[derive(Clone, Debug)]
pub struct UnresolvedCall {
    pub from: FileId,
    pub line: u32,
    pub caller: Option<DeclId>,
    pub node: NodeId,
    pub span: Span,
    pub name: Name,
    pub obstacle: Obstacle,
    pub is_auxiliary: bool,
}

#[derive(Debug, Default)]
pub struct Calls {
    /// What the sites are bound to, may hold or pass on, in the order of their callees.
    pub bound: Vec<Call>,
    /// Overrides and matches by name: one for each caller and further target, in the order of their
    /// callees.
    pub dispatched: Vec<Call>,
    /// In the order of files and lines.
    pub unresolved: Vec<UnresolvedCall>,
    /// How many call sites there are, and how many of them lead out of the repository.
    pub sites: usize,
    pub outside: usize,
    /// Sorted by file and node. `bound` cannot answer for a node, because it keeps only one of the
    /// calls of a function on a line.
    targets: Vec<CallTarget>,
}

impl Calls {
    pub fn of(graph: &Graph) -> Self {
        let names = KnownNames::of(graph);
        let files: Vec<FileId> = graph
            .project
            .files()
            .filter(|(_, file)| file.summary().is_some())
            .map(|(id, _)| id)
            .collect();
        let parts: Vec<Self> = files
            .par_chunks(FILES_PER_TASK)
            .map(|files| Binder::new(graph, &names).bind(files))
            .collect();

        let mut all = Self::default();
        for part in parts {
            all.bound.extend(part.bound);
            all.unresolved.extend(part.unresolved);
            all.targets.extend(part.targets);
            all.sites += part.sites;
            all.outside += part.outside;
        }
        all.bound.par_sort_unstable();
        // One call is kept for each callee on a line, and beside it one use of it as a value.
        all.bound.dedup_by_key(|call| {
            let is_value = call.via == Via::Value;
            (call.callee, call.from, call.line, call.caller, is_value)
        });
        all.unresolved.sort_by_key(|call| (call.from, call.line));
        all.dispatched = all.dispatch(graph);
        all
    }

    /// What a node of `file` is bound to, may hold or passes on, the surest first. Overrides and
    /// matches by name are not among them.
    pub fn at(&self, file: FileId, node: NodeId) -> &[CallTarget] {
        run_of(&self.targets, (file, node), |target| {
            (target.file, target.node)
        })
    }

    /// The declaration that the call at `node` is bound to for certain. A subtype may still override
    /// it.
    pub fn callee(&self, file: FileId, node: NodeId) -> Option<Symbol> {
        match self.at(file, node) {
            [only] if only.via == Via::Binding => Some(only.callee),
            _ => None,
        }
    }

    /// Adds the declarations that strings name: each with the file, the line and the declaration of
    /// its string.
    pub fn add_named(
        &mut self,
        named: impl IntoIterator<Item = (Symbol, FileId, u32, Option<DeclId>)>,
    ) {
        let call = |(callee, from, line, caller)| Call {
            callee,
            from,
            line,
            caller,
            via: Via::Value,
            is_auxiliary: false,
            receiver: None,
            node: None,
            span: Span::default(),
        };
        self.bound.extend(named.into_iter().map(call));
        self.bound.sort();
        self.bound.dedup_by_key(|call| Call {
            node: None,
            span: Span::default(),
            ..*call
        });
    }

    /// The sites that may reach `symbol` or, if that only declares a function, its definition.
    pub fn to(
        &self,
        graph: &Graph,
        symbol: Symbol,
    ) -> impl Iterator<Item = &Call> + Clone + use<'_> {
        let symbol = Search::new(&graph.names, &graph.project).definition(symbol, symbol.file);
        [&self.bound, &self.dispatched]
            .into_iter()
            .flat_map(move |calls| run_of(calls, symbol, |call| call.callee))
    }
}
