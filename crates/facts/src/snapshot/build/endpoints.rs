//! Adds the endpoints, each with the code that it runs.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use coderec_semantic::{FileId, run_of};
use coderec_source::Anchor;
use coderec_syntax::{NodeId, Span, Usage};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::places::Places;
use super::{Context, Detail};
use crate::snapshot::{Edge, EndpointEntry, EndpointUses, Grade, Node, Snapshot, SymbolKind};
use crate::{Facts, Guard, GuardCode, Route};

pub(super) fn add(snapshot: &mut Snapshot, context: &Context, places: &Places) {
    let facts = context.facts;
    let mut entries: Vec<(usize, &Route, EndpointEntry)> = Vec::new();
    for (position, route) in facts.wiring.routes.all().enumerate() {
        if let Some(entry) = entry(snapshot, places, route) {
            entries.push((position, route, entry));
        }
    }
    if context.detail == Detail::Uses {
        let found = facts.endpoints();
        let mut finder = UseFinder::new(snapshot, facts, places);
        for (position, route, entry) in &mut entries {
            entry.uses = finder.uses_of(route, entry);
            entry.description = Some(Box::new(found.endpoints[*position].clone()));
        }
        snapshot.default_access = found.defaults.clone();
        snapshot.allow_lists = found.allow_lists.clone();
        snapshot.coverage = facts.coverage().clone();
    }
    for (_, _, entry) in entries {
        snapshot.files[entry.declared.file as usize].is_entry |= entry.is_own;
        snapshot.endpoints.push(entry);
    }
}

fn entry(snapshot: &Snapshot, places: &Places, route: &Route) -> Option<EndpointEntry> {
    Some(EndpointEntry {
        protocol: route.protocol,
        name: route.name(),
        declared: places.location(snapshot, &route.declared)?,
        handler: handler(snapshot, places, route),
        is_own: !route.is_library && !route.handler_missing,
        grade: if route.is_computed() {
            Grade::Inferred
        } else {
            Grade::Proven
        },
        uses: EndpointUses::default(),
        description: None,
    })
}

fn handler(snapshot: &Snapshot, places: &Places, route: &Route) -> Option<Node> {
    // The code around a declaration uses the handlers of all its routes, so it cannot stand for one
    // that was not found.
    if !route.has_handler() {
        return None;
    }
    let file = snapshot.file(&route.handler.file)?;
    if let Some(closure) = &route.closure
        && let Some(node) = places.closure(closure.file, closure.nodes.start)
    {
        return Some(node);
    }
    if let Some(node) = route.symbol.and_then(|symbol| places.symbol(symbol))
        && snapshot
            .symbol(node)
            .is_none_or(|symbol| symbol.owns_code())
    {
        return Some(node);
    }
    Some(snapshot.around(file, route.handler.line))
}

/// What one guard adds to the uses of each endpoint that it is before.
#[derive(Default)]
struct GuardUses {
    code: Vec<Node>,
    holder: Option<Node>,
    hash: u64,
}

struct UseFinder<'a> {
    snapshot: &'a Snapshot,
    facts: Facts<'a>,
    places: &'a Places,
    /// The uses of symbols in the files that declare endpoints or guards, by file and then by place.
    sites: Vec<&'a Edge>,
    /// Most guards are before many endpoints.
    known: BTreeMap<&'a Guard, GuardUses>,
}

impl<'a> UseFinder<'a> {
    fn new(snapshot: &'a Snapshot, facts: Facts<'a>, places: &'a Places) -> Self {
        let mut files = FxHashSet::default();
        for route in facts.wiring.routes.all() {
            files.extend(snapshot.file(&route.declared.file));
            for guard in &route.guards {
                let written = guard.expression.into_iter().chain(function_of(guard));
                files.extend(written.filter_map(|(file, _)| places.file(file)));
            }
        }
        let is_wanted = |site: &&Edge| {
            site.to.symbol.is_some()
                && site.usage != Usage::Import
                && files.contains(&site.from.file)
        };
        let mut sites: Vec<&Edge> = snapshot.sites.iter().filter(is_wanted).collect();
        sites.sort_by_key(|site| (site.from.file, site.span.start));
        Self {
            snapshot,
            facts,
            places,
            sites,
            known: BTreeMap::new(),
        }
    }

    fn uses_of(&mut self, route: &'a Route, entry: &EndpointEntry) -> EndpointUses {
        let mut uses = EndpointUses::default();
        uses.holders.extend(self.holder(&route.declared));
        let mut hashes = Vec::new();
        for guard in &route.guards {
            if !self.known.contains_key(guard) {
                self.known.insert(guard, self.guard_uses(guard));
            }
            let of_guard = &self.known[guard];
            uses.guards.extend(&of_guard.code);
            uses.holders.extend(of_guard.holder);
            hashes.push((&guard.name, of_guard.hash));
        }
        uses.guards_hash = FxBuildHasher.hash_one(hashes);
        if entry.is_own && entry.handler.is_none() {
            uses.named = self.named_in(entry.declared.file, entry.declared.span, None);
        }
        for list in [&mut uses.guards, &mut uses.named, &mut uses.holders] {
            list.sort_unstable();
            list.dedup();
        }
        uses
    }

    fn holder(&self, anchor: &Anchor) -> Option<Node> {
        let file = self.snapshot.file(&anchor.file)?;
        Some(self.snapshot.around(file, anchor.line))
    }

    fn guard_uses(&self, guard: &Guard) -> GuardUses {
        let mut uses = GuardUses {
            holder: self.holder(&guard.anchor),
            ..GuardUses::default()
        };
        let mut in_place: Vec<(FileId, NodeId)> = guard.expression.into_iter().collect();
        if let Some(function) = function_of(guard) {
            // A function that is written where the routes are declared has no symbol to itself.
            match self.symbol_around(function) {
                Some(owner) if Some(owner) != uses.holder => uses.code.push(owner),
                _ => in_place.push(function),
            }
        }
        match guard.runs {
            GuardCode::Class(class) => {
                if let Some(class) = self.places.symbol(class) {
                    uses.code.extend(self.with_members(class));
                }
            }
            GuardCode::Method { method, .. } | GuardCode::Call { method, .. } => {
                uses.code.extend(self.places.symbol(method))
            }
            _ => {}
        }
        // A guard that is a whole file is named after it.
        if guard.name == guard.anchor.file
            && let Some(file) = self.snapshot.file(&guard.name)
        {
            uses.code.extend(self.with_members(Node::top_level(file)));
        }

        let mut texts = Vec::new();
        for (id, node) in in_place {
            let (Some(unit), Some(file)) = (self.facts.unit(id), self.places.file(id)) else {
                continue;
            };
            let span = unit.site(node).node.span();
            let guarded = match guard.runs {
                GuardCode::Wrapper(argument) => Some(unit.site(argument).node.span()),
                _ => None,
            };
            uses.code.extend(self.named_in(file, span, guarded));
            let hole = guarded.unwrap_or(Span::new(span.end, span.end));
            let text = unit.body.text();
            texts.push(Span::new(span.start, hole.start).of(text));
            texts.push(Span::new(hole.end, span.end).of(text));
        }
        let words: Vec<&str> = texts.into_iter().flat_map(str::split_whitespace).collect();
        uses.hash = FxBuildHasher.hash_one(words);
        uses
    }

    /// The innermost symbol that owns the code of a node of a file's tree.
    fn symbol_around(&self, (id, node): (FileId, NodeId)) -> Option<Node> {
        let span = self.facts.unit(id)?.site(node).node.span();
        let (position, _) = self
            .snapshot
            .symbols_in(self.places.file(id)?)
            .rfind(|(_, symbol)| symbol.owns_code() && symbol.span.contains(span))?;
        Some(self.snapshot.node(position))
    }

    /// The symbols that the code in `span` names, but for that in `except`.
    fn named_in(&self, file: u32, span: Span, except: Option<Span>) -> Vec<Node> {
        let in_file = run_of(&self.sites, file, |site| site.from.file);
        let first = in_file.partition_point(|site| site.span.start < span.start);
        let named: Vec<Node> = in_file[first..]
            .iter()
            .take_while(|site| site.span.start < span.end)
            .filter(|site| span.contains(site.span))
            .filter(|site| except.is_none_or(|except| !except.contains(site.span)))
            .map(|site| site.to)
            .collect();

        // A class that is handed over whole runs by its methods. One that only leads to a member
        // does not.
        let parent = |node: &Node| self.snapshot.symbol(*node)?.parent;
        let mut all = Vec::new();
        for &node in &named {
            let is_type = self
                .snapshot
                .symbol(node)
                .is_some_and(|symbol| symbol.kind == SymbolKind::Type);
            let is_member = |other: &Node| {
                let symbol = self.snapshot.symbol(*other);
                parent(other) == node.symbol && symbol.is_some_and(|symbol| !symbol.is_constructor)
            };
            if is_type && !named.iter().any(is_member) {
                all.extend(self.with_members(node));
            } else {
                all.push(node);
            }
        }
        all
    }

    /// A type or a file, and the code that is declared directly in it.
    fn with_members(&self, outer: Node) -> Vec<Node> {
        let members = self
            .snapshot
            .symbols_in(outer.file)
            .filter(|(_, symbol)| symbol.parent == outer.symbol && symbol.owns_code())
            .map(|(position, _)| self.snapshot.node(position));
        std::iter::once(outer).chain(members).collect()
    }
}

fn function_of(guard: &Guard) -> Option<(FileId, NodeId)> {
    match guard.runs {
        GuardCode::Function(function) | GuardCode::Predicate(function) => Some(function),
        _ => None,
    }
}
