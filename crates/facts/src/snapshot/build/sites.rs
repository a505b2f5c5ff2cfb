//! Adds every site at which one node uses another, and the uses that could not be resolved.

use coderec_semantic::{EdgeKind, Referent, Via as Binding, run_of};
use coderec_syntax::Usage;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::places::Places;
use super::{Context, conventions};
use crate::snapshot::{
    Edge, Location, Node, Redeclaration, Snapshot, SymbolKind, UnresolvedAccess, UnresolvedCall,
    Via,
};

pub(super) fn add(snapshot: &mut Snapshot, context: &Context, places: &Places) {
    let mut sites = Sites {
        snapshot,
        context,
        places,
        found: Vec::new(),
    };
    sites.add_calls();
    sites.add_occurrences();
    conventions::add(&mut sites);
    sites.add_imported_names();
    sites.add_imported_files();
    snapshot.sites = one_for_each_line(sites.found);

    for (field, inherited) in &context.occurrences.redeclared {
        if let Some(field) = places.referent(*field)
            && let Some(inherited) = places.referent(*inherited)
        {
            snapshot
                .redeclarations
                .push(Redeclaration { field, inherited });
        }
    }
    add_unresolved_calls(snapshot, context, places);
    add_unresolved_accesses(snapshot, context, places);
}

/// Keeps one site for each way in which a user uses a node on a line.
fn one_for_each_line(mut sites: Vec<Edge>) -> Vec<Edge> {
    sites.par_sort_unstable();
    sites.dedup_by(|later, first| {
        // A call says all that reading the callee or naming its type on that line would say.
        let is_implied =
            later.usage == first.usage || first.usage == Usage::Call && later.usage != Usage::Write;
        is_implied && (later.to, later.from, later.line) == (first.to, first.from, first.line)
    });
    sites
}

/// The sites that have been found so far.
pub(super) struct Sites<'a> {
    pub snapshot: &'a Snapshot,
    pub context: &'a Context<'a>,
    pub places: &'a Places,
    pub found: Vec<Edge>,
}

impl Sites<'_> {
    /// Adds a site of which only the line is known.
    pub fn add_on_line(&mut self, from: Node, line: u32, to: Node, via: Via, usage: Usage) {
        self.found.push(Edge {
            to,
            from,
            line,
            via,
            usage,
            span: self.places.line_span(from.file, line),
        });
    }

    fn add_calls(&mut self) {
        let Self {
            snapshot, places, ..
        } = *self;
        let mut constructors = FxHashMap::default();
        for (position, symbol) in (0..).zip(&snapshot.symbols) {
            if symbol.is_constructor
                && let Some(class) = symbol.parent
            {
                constructors.insert(class, snapshot.node(position));
            }
        }

        let calls = self.context.facts.calls;
        for call in calls.bound.iter().chain(&calls.dispatched) {
            let (via, usage) = match call.via {
                Binding::Binding => (Via::Call, Usage::Call),
                Binding::Value => (Via::Reference, Usage::Read),
                Binding::Possible | Binding::Held | Binding::Override => {
                    (Via::Dispatch, Usage::Call)
                }
                Binding::Name => (Via::Name, Usage::Call),
            };
            let Some(to) = places.symbol(call.callee) else {
                continue;
            };
            let Some(from) = places.user(snapshot, call.from, call.caller, call.node) else {
                continue;
            };
            // The occurrences have the uses of a field, and know whether they read it.
            let callee = snapshot.symbol(to);
            if via == Via::Call && callee.is_some_and(|callee| callee.kind.is_member()) {
                continue;
            }
            let site = Edge {
                to,
                from,
                line: call.line,
                via,
                usage,
                span: match call.node {
                    Some(_) => call.span,
                    None => places.line_span(from.file, call.line),
                },
            };
            self.found.push(site);
            // To make an object is to call its constructor.
            if via == Via::Call
                && let Some(&constructor) = to.symbol.and_then(|class| constructors.get(&class))
            {
                self.found.push(Edge {
                    to: constructor,
                    ..site
                });
            }
        }
    }

    fn add_occurrences(&mut self) {
        for occurrence in &self.context.occurrences.resolved {
            let node = Some(occurrence.node);
            let user = self
                .places
                .user(self.snapshot, occurrence.file, occurrence.within, node);
            if let Some(from) = user
                && let Some(to) = self.places.referent(occurrence.referent)
            {
                self.found.push(Edge {
                    to,
                    from,
                    line: occurrence.line,
                    via: match occurrence.usage {
                        Usage::Call => Via::Call,
                        _ => Via::Reference,
                    },
                    usage: occurrence.usage,
                    span: occurrence.span,
                });
            }
        }
    }

    fn add_imported_files(&mut self) {
        for import in &self.context.facts.graph.imports.edges {
            if let Some(from) = self.places.node(import.from, None)
                && let Some(to) = self.places.node(import.to, None)
            {
                let via = match import.kind {
                    EdgeKind::Convention => Via::Convention,
                    _ => Via::Import,
                };
                self.add_on_line(from, import.line, to, via, Usage::Import);
            }
        }
    }

    /// Adds the uses that the resolver of imports knows, and that the sites so far lack.
    fn add_imported_names(&mut self) {
        let graph = self.context.facts.graph;
        self.found
            .par_sort_unstable_by_key(|site| (site.to, site.from.file));
        let known_count = self.found.len();
        let files = graph.project.files();
        for reference in files.flat_map(|(id, _)| graph.imports.references_into(id)) {
            let Some(to) = self.places.referent(Referent::Decl(reference.symbol)) else {
                continue;
            };
            let Some(file) = self.places.file(reference.file) else {
                continue;
            };
            let known = run_of(&self.found[..known_count], (to, file), |site| {
                (site.to, site.from.file)
            });
            let is_import = graph.project[reference.file]
                .summary()
                .is_some_and(|summary| {
                    let mut imports = summary.imports.iter();
                    imports.any(|import| import.line == reference.line)
                });
            let usage = if is_import && known.iter().all(|site| site.usage != Usage::Import) {
                // The import names it in a way that has no term, as a glob does.
                Usage::Import
            } else if !known.is_empty() {
                continue;
            } else {
                // A few other names have no term, such as `[Audit]` for `AuditAttribute`.
                match self.snapshot.symbol(to) {
                    Some(symbol) if symbol.kind == SymbolKind::Type => Usage::Type,
                    _ => Usage::Read,
                }
            };
            let from = self.snapshot.around(file, reference.line);
            self.add_on_line(from, reference.line, to, Via::Reference, usage);
        }
    }
}

fn add_unresolved_calls(snapshot: &mut Snapshot, context: &Context, places: &Places) {
    for call in &context.facts.calls.unresolved {
        if let Some(from) = places.user(snapshot, call.from, call.caller, Some(call.node)) {
            snapshot.unresolved_calls.push(UnresolvedCall {
                from,
                line: call.line,
                span: call.span,
                name: call.name.clone(),
            });
        }
    }
}

fn add_unresolved_accesses(snapshot: &mut Snapshot, context: &Context, places: &Places) {
    let unresolved = &context.occurrences.unresolved;
    if unresolved.is_empty() {
        return;
    }
    // The names of symbols have been through the redactor, and those of accesses have not.
    let symbols = snapshot.symbols.iter();
    let field_names: FxHashSet<&str> = symbols
        .filter(|symbol| symbol.kind.is_member())
        .map(|field| field.bare())
        .collect();
    let mut seen = FxHashSet::default();
    for access in unresolved {
        if field_names.contains(access.name)
            && let Some(file) = places.file(access.file)
            && seen.insert((file, access.line, access.name))
        {
            snapshot.unresolved_accesses.push(UnresolvedAccess {
                name: access.name.into(),
                location: Location {
                    file,
                    line: access.line,
                    span: access.span,
                },
            });
        }
    }
}
