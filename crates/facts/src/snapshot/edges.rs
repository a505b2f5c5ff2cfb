//! Joins the nodes of a snapshot: every site at which one uses another, and one edge for each pair.

use std::ops::Range;

use crate::Facts;
use coderec_semantic::{EdgeKind, FileId, Occurrences, Referent, Symbol, Via as Binding, run_of};
use coderec_syntax::{DeclId, NodeId, Usage};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::snapshot::{Edge, FileKind, Node, Snapshot, SymbolKind, Unresolved, Via, indirect};

/// Where the declarations of one file are among its symbols.
#[derive(Default)]
pub(crate) struct Positions {
    /// The position of the file's first symbol in the snapshot. The other positions are counted from
    /// there.
    pub first: u32,
    /// For each declaration, the symbol that it is or that it stands in.
    pub decls: FxHashMap<DeclId, u32>,
    pub attributes: FxHashMap<NodeId, u32>,
    /// In the order of the text.
    pub closures: Vec<(Range<NodeId>, u32)>,
}

/// Where the graph's files and declarations are in the snapshot.
pub(crate) struct Places {
    pub files: FxHashMap<FileId, u32>,
    pub positions: Vec<Positions>,
}

impl Places {
    pub fn node(&self, file: FileId, decl: Option<DeclId>) -> Option<Node> {
        let file = *self.files.get(&file)?;
        let own = &self.positions[file as usize];
        Some(Node {
            file,
            symbol: decl
                .and_then(|decl| own.decls.get(&decl))
                .map(|position| own.first + position),
        })
    }

    pub fn symbol(&self, symbol: Symbol) -> Option<Node> {
        self.node(symbol.file, Some(symbol.decl))
    }

    /// The innermost closure around a node of a file's tree, if that is a symbol.
    pub fn closure(&self, file: FileId, node: NodeId) -> Option<Node> {
        let file = *self.files.get(&file)?;
        let own = &self.positions[file as usize];
        let before = &own.closures[..own
            .closures
            .partition_point(|(nodes, _)| nodes.start <= node)];
        let (_, position) = before.iter().rfind(|(nodes, _)| nodes.contains(&node))?;
        Some(Node {
            file,
            symbol: Some(own.first + position),
        })
    }

    fn referent(&self, referent: Referent) -> Option<Node> {
        match referent {
            Referent::Decl(symbol) => self.symbol(symbol).filter(|node| node.symbol.is_some()),
            Referent::Attribute(file, node) => {
                let file = *self.files.get(&file)?;
                let own = &self.positions[file as usize];
                Some(Node {
                    file,
                    symbol: Some(own.first + own.attributes.get(&node)?),
                })
            }
        }
    }
}

impl Snapshot {
    pub(crate) fn join(&mut self, facts: &Facts, occurrences: &Occurrences, places: &Places) {
        let mut sites = self.calls(facts, places);
        for occurrence in &occurrences.resolved {
            let from = self.user(
                places,
                occurrence.file,
                occurrence.within,
                Some(occurrence.node),
            );
            if let (Some(to), Some(from)) = (places.referent(occurrence.referent), from) {
                let via = if occurrence.usage == Usage::Call {
                    Via::Call
                } else {
                    Via::Reference
                };
                sites.push(Edge {
                    to,
                    from,
                    line: occurrence.line,
                    via,
                    usage: occurrence.usage,
                });
            }
        }
        sites.extend(self.conventions(facts, places));
        sites.par_sort_unstable();
        let imports = self.imports(facts, places, &sites);
        sites.extend(imports);
        sites.par_sort_unstable();
        // A call on a line says all that reading the callee or naming its type there would say.
        sites.dedup_by(|later, first| {
            let is_implied = later.usage == first.usage
                || first.usage == Usage::Call && later.usage != Usage::Write;
            (later.to, later.from, later.line) == (first.to, first.from, first.line) && is_implied
        });
        self.edges = self.strongest(&sites);
        sites.retain(|site| site.to.symbol.is_some());
        self.sites = sites;
        for (own, base) in &occurrences.redeclared {
            let [own, base] =
                [own, base].map(|field| places.referent(*field).and_then(|node| node.symbol));
            self.redeclared.extend(own.zip(base));
        }
        self.add_unresolved(facts, occurrences, places);
    }

    /// The node that the code at `node` belongs to, given the declaration that it stands in.
    fn user(
        &self,
        places: &Places,
        file: FileId,
        within: Option<DeclId>,
        node: Option<NodeId>,
    ) -> Option<Node> {
        let mut user = places.node(file, within)?;
        // The value of a field is computed when its type is loaded or made, whether or not anything
        // reads the field.
        if let Some(field) = self.symbol(user).filter(|symbol| symbol.kind.is_member()) {
            user.symbol = field.parent;
        }
        // Symbols are in the order of the text, so of two around one place the later is the inner.
        Some(
            node.and_then(|node| places.closure(file, node))
                .map_or(user, |closure| closure.max(user)),
        )
    }

    fn calls(&self, facts: &Facts, places: &Places) -> Vec<Edge> {
        let mut constructors = FxHashMap::default();
        for (position, symbol) in (0..).zip(&self.symbols) {
            if let Some(class) = symbol.parent.filter(|_| symbol.is_constructor) {
                constructors.insert(class, position);
            }
        }
        let mut sites = Vec::new();
        for call in facts.calls.bound.iter().chain(&facts.calls.dispatched) {
            let (via, usage) = match call.via {
                Binding::Binding => (Via::Call, Usage::Call),
                Binding::Value => (Via::Reference, Usage::Read),
                Binding::Possible | Binding::Held | Binding::Override => {
                    (Via::Dispatch, Usage::Call)
                }
                Binding::Name => (Via::Name, Usage::Call),
            };
            let from = self.user(places, call.from, call.caller, call.node);
            let (Some(to), Some(from)) = (places.symbol(call.callee), from) else {
                continue;
            };
            // The occurrences have the uses of a field, and know whether they read it.
            if via == Via::Call
                && self
                    .symbol(to)
                    .is_some_and(|symbol| symbol.kind.is_member())
            {
                continue;
            }
            let site = Edge {
                to,
                from,
                line: call.line,
                via,
                usage,
            };
            sites.push(site);
            // To make an object is to call its constructor.
            if via == Via::Call
                && let Some(constructor) = to.symbol.and_then(|class| constructors.get(&class))
            {
                sites.push(Edge {
                    to: self.node(*constructor),
                    ..site
                });
            }
        }
        sites
    }

    /// What frameworks join.
    fn conventions(&self, facts: &Facts, places: &Places) -> Vec<Edge> {
        let mut sites = indirect::enqueued(self, facts, |job| places.symbol(job));
        sites.extend(indirect::by_symbol(self, facts));
        for link in &facts.wiring.links {
            let to = places.node(link.to, link.symbol.map(|symbol| symbol.decl));
            if let (Some(to), Some(from)) = (to, self.user(places, link.from, link.caller, None)) {
                sites.push(Edge {
                    to,
                    from,
                    line: link.line,
                    via: Via::Convention,
                    usage: Usage::Read,
                });
            }
        }
        // A variable such as `const GET = guarded(() => …)` holds the closure in its value.
        for (position, closure) in (0..)
            .zip(&self.symbols)
            .filter(|(_, symbol)| symbol.kind == SymbolKind::Closure)
        {
            if let Some(holder) = closure
                .parent
                .filter(|parent| self.symbols[*parent as usize].kind == SymbolKind::Value)
            {
                let to = self.node(position);
                let from = self.node(holder);
                sites.push(Edge {
                    to,
                    from,
                    line: closure.line,
                    via: Via::Reference,
                    usage: Usage::Read,
                });
            }
        }
        sites
    }

    /// The imports of files and of symbols. `known` are the other sites, sorted.
    fn imports(&self, facts: &Facts, places: &Places, known: &[Edge]) -> Vec<Edge> {
        let graph = facts.graph;
        let mut sites = Vec::new();
        for import in &graph.imports.edges {
            if let (Some(to), Some(from)) =
                (places.node(import.to, None), places.node(import.from, None))
            {
                let via = if import.kind == EdgeKind::Convention {
                    Via::Convention
                } else {
                    Via::Import
                };
                sites.push(Edge {
                    to,
                    from,
                    line: import.line,
                    via,
                    usage: Usage::Import,
                });
            }
        }
        for reference in places
            .files
            .keys()
            .flat_map(|file| graph.imports.references_into(*file))
        {
            let to = places.referent(Referent::Decl(reference.symbol));
            let (Some(to), Some(&file)) = (to, places.files.get(&reference.file)) else {
                continue;
            };
            let mut imports = graph.project[reference.file]
                .summary()
                .into_iter()
                .flat_map(|summary| &summary.imports);
            let in_file = run_of(known, (to, file), |site| (site.to, site.from.file));
            let is_import = imports.any(|import| import.line == reference.line);
            let usage = if is_import && in_file.iter().all(|site| site.usage != Usage::Import) {
                // The import names it in a way that has no term, as a glob does.
                Usage::Import
            } else if in_file.is_empty() {
                // The resolver of imports knows a few names that have no term, such as `[Audit]`
                // for `AuditAttribute`.
                if self
                    .symbol(to)
                    .is_some_and(|symbol| symbol.kind == SymbolKind::Type)
                {
                    Usage::Type
                } else {
                    Usage::Read
                }
            } else {
                continue;
            };
            let from = self.around(file, reference.line);
            sites.push(Edge {
                to,
                from,
                line: reference.line,
                via: Via::Reference,
                usage,
            });
        }
        sites
    }

    /// For each pair of nodes, the surest of the sorted `sites` that make one depend on the other.
    fn strongest(&self, sites: &[Edge]) -> Vec<Edge> {
        let mut edges = Vec::new();
        for in_one_file in sites.chunk_by(|a, b| (a.to, a.from.file) == (b.to, b.from.file)) {
            let to = in_one_file[0].to;
            let file = in_one_file[0].from.file;
            // To import a symbol is no use of it, unless the file does nothing else with it and so
            // passes it on.
            let is_test = self.files[file as usize].kind == FileKind::Test;
            let counts_imports = to.symbol.is_none()
                || to.file != file
                    && !is_test
                    && in_one_file.iter().all(|site| site.usage == Usage::Import);
            for pair in in_one_file.chunk_by(|a, b| a.from == b.from) {
                let is_own_name = |site: &Edge| {
                    site.via == Via::Reference
                        && self
                            .outward(site.from)
                            .any(|outer| Some(outer) == to.symbol)
                };
                let counted = pair.iter().filter(|site| {
                    site.from != to
                        && !is_own_name(site)
                        && (counts_imports || site.usage != Usage::Import)
                });
                edges.extend(counted.min_by_key(|site| site.via));
            }
        }
        edges
    }

    fn add_unresolved(&mut self, facts: &Facts, occurrences: &Occurrences, places: &Places) {
        for call in &facts.calls.unresolved {
            if let Some(from) = self.user(places, call.from, call.caller, Some(call.node)) {
                self.unresolved.push(Unresolved {
                    from,
                    line: call.line,
                    name: call.name.to_string(),
                });
            }
        }
        self.unresolved.sort_by_key(|call| (call.from, call.line));

        // The names of symbols have been through the redactor, and those of accesses have not.
        let fields = self.symbols.iter().filter(|symbol| symbol.kind.is_member());
        let names: FxHashSet<&str> = fields.map(|field| field.bare()).collect();
        let mut by_name: FxHashMap<&str, Vec<(u32, u32)>> = FxHashMap::default();
        for access in occurrences
            .unresolved
            .iter()
            .filter(|access| names.contains(access.name))
        {
            if let Some(file) = places.files.get(&access.file) {
                by_name
                    .entry(access.name)
                    .or_default()
                    .push((*file, access.line));
            }
        }
        for (name, mut lines) in by_name {
            lines.sort_unstable();
            lines.dedup();
            self.unresolved_fields.insert(name.to_owned(), lines);
        }
    }
}
