//! The call graph: each site bound to the declaration that a compiler would choose.

mod dispatch;
#[cfg(test)]
mod tests;

use coderec_syntax::{DeclId, DeclKind, Family, Name, NodeId, Site, SiteKind, Term};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;

use crate::resolve::Search;
use crate::types::{Callee, Found, Ty, Types};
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
        let names = callable_names(graph);
        let declared = declared_names(graph);
        let files: Vec<FileId> = graph
            .project
            .files()
            .filter(|(_, it)| it.summary().is_some())
            .map(|(id, _)| id)
            .collect();
        let bind = |files: &[FileId]| {
            let mut binder = Binder {
                graph,
                names: &names,
                declared: &declared,
                types: Types::new(graph, graph.extensions()),
                found: Self::default(),
            };
            for file in files.iter() {
                binder.file(*file);
            }
            binder.found.targets.sort_unstable();
            binder.found.targets.dedup();
            binder.found
        };
        let parts: Vec<Self> = files.par_chunks(FILES_PER_TASK).map(bind).collect();
        let mut all = Self::default();
        for part in parts {
            all.bound.extend(part.bound);
            all.unresolved.extend(part.unresolved);
            all.targets.extend(part.targets);
            all.sites += part.sites;
            all.outside += part.outside;
        }
        all.bound.par_sort_unstable();
        all.bound
            .dedup_by_key(|it| (it.callee, it.from, it.line, it.caller, it.via == Via::Value));
        all.unresolved.sort_by_key(|it| (it.from, it.line));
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
        };
        self.bound.extend(named.into_iter().map(call));
        self.bound.sort();
        self.bound.dedup_by_key(|call| Call {
            node: None,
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

/// The names of the repository's functions and types.
fn declared_names(graph: &Graph) -> FxHashSet<&str> {
    let decls = graph
        .project
        .files()
        .filter_map(|(_, file)| file.summary())
        .flat_map(|summary| &summary.decls);
    decls
        .filter(|it| it.kind == DeclKind::Function || it.kind.is_type())
        .map(|it| it.name.as_str())
        .collect()
}

/// Every name under which a member may lead into the repository.
fn callable_names(graph: &Graph) -> FxHashSet<&str> {
    let mut names = FxHashSet::from_iter(["call", "apply", "new", "default"]);
    for summary in graph.project.files().filter_map(|(_, file)| file.summary()) {
        names.extend(summary.names());
        names.extend(summary.terms.member_names());
    }
    names
}

struct Binder<'g> {
    graph: &'g Graph,
    names: &'g FxHashSet<&'g str>,
    declared: &'g FxHashSet<&'g str>,
    types: Types<'g>,
    found: Calls,
}

impl<'g> Binder<'g> {
    fn file(&mut self, file: FileId) {
        let Some(summary) = self.graph.project[file].summary() else {
            return;
        };
        for site in &summary.terms.sites {
            let term = summary.terms.get(site.callee);
            let name = summary.terms.word(site.name);
            let is_foreign = matches!(term, Term::Member { .. })
                && !name.is_empty()
                && !self.names.contains(name);
            match site.kind {
                SiteKind::Value if is_foreign => {}
                SiteKind::Value => self.value(file, site),
                SiteKind::Call | SiteKind::Indirect => {
                    self.found.sites += 1;
                    let is_inside = !is_foreign && self.call(file, site, term, name);
                    self.found.outside += usize::from(!is_inside);
                }
            }
        }
    }

    fn is_auxiliary(&self, file: FileId, site: &Site) -> bool {
        site.is_test || !self.graph.project[file].role.ships()
    }

    fn push(
        &mut self,
        from: FileId,
        site: &Site,
        callee: Symbol,
        via: Via,
        receiver: Option<Symbol>,
    ) {
        let is_auxiliary = self.is_auxiliary(from, site);
        self.found.targets.push(CallTarget {
            file: from,
            node: site.node,
            via,
            callee,
        });
        self.found.bound.push(Call {
            callee,
            from,
            line: site.line,
            caller: site.caller,
            via,
            is_auxiliary,
            receiver,
            node: Some(site.node),
        });
    }

    fn value(&mut self, file: FileId, site: &Site) {
        for found in self.types.denoted(file, site.callee) {
            if let Found::Members(members) = found
                && members[0].symbol.get(&self.graph.project).kind != DeclKind::Variable
                && self
                    .types
                    .signature(members[0].symbol)
                    .is_some_and(|it| !it.is_accessor)
            {
                self.push(file, site, members[0].symbol, Via::Value, None);
            }
        }
    }

    /// Binds a site, and says whether it leads into the repository, or may.
    fn call(&mut self, file: FileId, site: &Site, term: Term, name: &str) -> bool {
        let found = self.types.denoted(file, site.callee);
        let family = self.graph.project[file].family();
        // A constructor is reached through its type as a value. Python's `cls` alone is a
        // parameter.
        let is_made = matches!(term, Term::Static(_)) && family != Some(Family::Python)
            || family == Some(Family::Ruby) && name == "new";
        let callees = found
            .into_iter()
            .map(|it| match self.types.callee(file, it, site.args) {
                Callee::Declared(member) if site.kind == SiteKind::Indirect => Callee::Held(member),
                Callee::Held(member) if is_made => Callee::Declared(member),
                callee => callee,
            });
        let callees: Vec<Callee> = callees.collect();
        for callee in &callees {
            if let Callee::Held(member) = callee {
                self.push(file, site, member.symbol, Via::Held, None);
            }
        }
        let declared = || {
            callees.iter().filter_map(|it| {
                if let Callee::Declared(member) = it {
                    Some(member)
                } else {
                    None
                }
            })
        };
        let first = declared().next().map(|it| it.symbol);
        let is_agreed = declared().filter(|it| Some(it.symbol) == first).count() == callees.len();
        for member in declared() {
            let receiver = member
                .bindings
                .receiver
                .as_ref()
                .and_then(|it| self.open_receiver(file, term, it));
            let via = if is_agreed && member.is_sure {
                Via::Binding
            } else {
                Via::Possible
            };
            self.push(file, site, member.symbol, via, receiver);
        }
        let obstacle = callees
            .iter()
            .filter(|_| first.is_none())
            .find_map(|callee| match callee {
                Callee::Unknown if !name.is_empty() && self.declared.contains(name) => {
                    Some(Obstacle::Receiver)
                }
                Callee::Value | Callee::Held(_) => Some(Obstacle::Value),
                _ => None,
            });
        let is_auxiliary = self.is_auxiliary(file, site);
        self.found
            .unresolved
            .extend(obstacle.map(|obstacle| UnresolvedCall {
                from: file,
                line: site.line,
                caller: site.caller,
                node: site.node,
                name: coderec_source::redact::clean(name).into(),
                obstacle,
                is_auxiliary,
            }));
        first.is_some() || obstacle.is_some()
    }

    /// The declared type of a receiver whose value may be of a subtype.
    fn open_receiver(&mut self, file: FileId, callee: Term, receiver: &Ty<'g>) -> Option<Symbol> {
        let terms = &self.graph.project[file].summary()?.terms;
        let family = self.graph.project[file].family()?;
        if let Term::Member { of, .. } = callee {
            let written = if let Term::Static(inner) = terms.get(of) {
                inner
            } else {
                of
            };
            let is_named_type =
                matches!(self.types.of(file, of), Ty::Static(it) if matches!(*it, Ty::Own(..)));
            if is_named_type && family != Family::Rust
                || matches!(terms.get(written), Term::Super(_))
            {
                return None;
            }
        }
        self.types.lineage(receiver).iter().find_map(|it| {
            if let Ty::Own(symbol, _) = it {
                Some(*symbol)
            } else {
                None
            }
        })
    }
}
