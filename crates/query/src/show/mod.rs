//! A file's outline, a folder's briefing, a symbol's source with its callers and callees, or an
//! endpoint with its guards and its handler.

mod sites;
mod strings;
mod text;

use coderec_facts::snapshot::{
    Edge, EndpointEntry, FileEntry, FileKind, Node, Snapshot, SpecRef, SymbolEntry, SymbolKind, Via,
};
use coderec_facts::{Endpoint, Reach};
use coderec_rules::warnings::Designation;
use coderec_source::prose::{count, some_of};
use coderec_source::{path, redact};
use schemars::JsonSchema;
use serde::Serialize;

use self::sites::Site;
use self::strings::Spelling;
use crate::Target;
use crate::endpoints::Mentioned;
use crate::impact::Reached;

/// A line of text names this many endpoints, fields or places, and counts the others.
const MAX_NAMED: usize = 8;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Outlined {
    name: String,
    kind: SymbolKind,
    line: u32,
    end_line: u32,
    signature: String,
    exported: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Shown {
    File {
        file: String,
        purpose: String,
        lines: u32,
        tags: Vec<String>,
        spec_refs: Vec<SpecRef>,
        /// Whether it runs, and the copies that it could be mistaken for.
        cautions: Vec<String>,
        /// The names of the HTTP routes among the `endpoints`.
        routes: Vec<String>,
        /// Those that it handles.
        endpoints: Vec<Mentioned>,
        symbols: Vec<Outlined>,
        imports: Vec<String>,
        imported_by: Vec<String>,
    },
    Folder {
        path: String,
        /// Of the module that it is, as plain text.
        briefing: Option<String>,
        /// Each file and folder in it, with its purpose or its size.
        entries: Vec<[String; 2]>,
    },
    Symbol {
        file: String,
        symbol: String,
        line: u32,
        end_line: u32,
        spec_refs: Vec<SpecRef>,
        cautions: Vec<String>,
        /// The names of the HTTP routes among the `endpoints`.
        routes: Vec<String>,
        /// Those that it handles.
        endpoints: Vec<Mentioned>,
        /// Each symbol that uses it or a symbol in it, once.
        callers: Vec<Reached>,
        /// Each line outside it that names it.
        sites: Vec<Site>,
        /// The strings that spell its name. They are not among its callers or sites.
        strings: Vec<Spelling>,
        callees: Vec<Reached>,
        /// The uses of this name that could not be resolved, as `file:line`. Each may be a further
        /// site.
        unresolved: Vec<String>,
        source: String,
    },
    Endpoint {
        /// There are several if several services or implementations have one of this name.
        endpoints: Vec<Endpoint>,
        /// Each of their handlers that is known: a symbol, or a file that is a page.
        handlers: Vec<Shown>,
    },
}

/// `read` gives the text of a file, and `briefing` that of a module. It parses files, so call it on
/// threads with [`coderec_syntax::STACK_BYTES`] of stack.
pub fn show(
    snapshot: &Snapshot,
    copies: &[Designation],
    target: &Target,
    read: impl Fn(&str) -> Option<String> + Sync,
    briefing: impl Fn(&str) -> Option<String>,
) -> Shown {
    let view = |target: &Target| View {
        snapshot,
        copies,
        nodes: target.nodes(snapshot),
    };
    let show_code = |target: &Target| match target {
        Target::File(file) => Some(view(target).file(*file)),
        Target::Symbols(overloads) => Some(view(target).symbol(overloads, &read)),
        Target::Folder(_) | Target::Endpoints(_) => None,
    };
    if let Target::Folder(dir) = target {
        return folder(snapshot, dir, briefing(path::shown(dir)));
    }
    show_code(target).unwrap_or_else(|| Shown::Endpoint {
        endpoints: target
            .endpoints(snapshot)
            .map(|(_, endpoint)| endpoint.clone())
            .collect(),
        handlers: target
            .handlers(snapshot)
            .iter()
            .filter_map(show_code)
            .collect(),
    })
}

fn folder(snapshot: &Snapshot, dir: &str, briefing: Option<String>) -> Shown {
    // Each file below the folder, with the entry that it is listed under: `name` or `name/`.
    let mut files: Vec<(&str, &FileEntry)> = Vec::new();
    for file in &snapshot.files {
        if let Some(below) = path::below(&file.path, dir) {
            files.push((below.split_inclusive('/').next().unwrap_or_default(), file));
        }
    }
    let mut entries = Vec::new();
    for group in files.chunk_by(|(left, _), (right, _)| left == right) {
        let (name, first) = group[0];
        let about = if name.ends_with('/') {
            count(group.len(), "file")
        } else {
            first.purpose.clone()
        };
        entries.push([name.to_owned(), about]);
    }
    Shown::Folder {
        path: format!("{}/", path::shown(dir)),
        briefing,
        entries,
    }
}

/// A file or a symbol, and the snapshot around it.
struct View<'a> {
    snapshot: &'a Snapshot,
    copies: &'a [Designation],
    /// The target and all that is declared in it, sorted.
    nodes: Vec<Node>,
}

impl View<'_> {
    fn contains(&self, node: Node) -> bool {
        self.nodes.binary_search(&self.snapshot.owner(node)).is_ok()
    }

    /// The edges that lead into the target, each with the node that it comes from.
    fn incoming(&self) -> impl Iterator<Item = (Node, &Edge)> {
        self.nodes
            .iter()
            .flat_map(|node| self.snapshot.edges_to(*node))
            .filter(|edge| !self.contains(edge.from))
            .map(|edge| (edge.from, edge))
    }

    /// The edges that leave the target, each with the node that it leads to.
    fn outgoing(&self) -> impl Iterator<Item = (Node, &Edge)> {
        let own_file = self.nodes[0].file;
        let edges = self.snapshot.edges.iter();
        edges
            .filter(move |edge| edge.from.file == own_file)
            .filter(|edge| self.contains(edge.from) && !self.contains(edge.to))
            .map(|edge| (edge.to, edge))
    }

    fn handled(&self) -> impl Iterator<Item = &EndpointEntry> {
        let entries = self.snapshot.endpoints.iter();
        entries.filter(|entry| entry.handler.is_some_and(|handler| self.contains(handler)))
    }

    fn routes(&self) -> Vec<String> {
        let routes = self.handled().filter(|entry| entry.is_route());
        routes.map(|route| route.name.clone()).collect()
    }

    /// What a reader should know before trusting a file: its copies, whether it runs, and its gaps.
    fn file_cautions(&self, file: u32) -> Vec<String> {
        let entry = &self.snapshot.files[file as usize];
        let mut cautions = Vec::new();
        for copy in self.copies {
            if !copy.cluster.contains(&entry.path) {
                continue;
            }
            let lead = if copy.canonical == entry.path {
                "It has copies."
            } else {
                "This may not be the copy that runs."
            };
            cautions.push(format!("{lead} {}", copy.concern));
        }
        if entry.reach == Reach::Nothing {
            cautions.push("No entry point and no test leads to this file.".to_owned());
        } else if entry.reach == Reach::Tests && entry.kind == FileKind::Source {
            cautions.push("Only tests lead to this file.".to_owned());
        }
        for gap in self
            .snapshot
            .gaps
            .iter()
            .filter(|gap| gap.file == entry.path)
        {
            cautions.push(match gap.line {
                Some(line) => format!("{}:{line}: {}.", gap.file, gap.cause),
                None => format!("{}: {}.", gap.file, gap.cause),
            });
        }
        cautions
    }

    fn file(&self, file: u32) -> Shown {
        let mut symbols = Vec::new();
        for (_, symbol) in self.snapshot.symbols_in(file) {
            let is_listed = match symbol.kind {
                SymbolKind::Closure => symbol.role.is_some(),
                _ => !self.snapshot.is_local(symbol),
            };
            if is_listed {
                symbols.push(Outlined {
                    name: symbol.name.clone(),
                    kind: symbol.kind,
                    line: symbol.line,
                    end_line: symbol.lines.1,
                    signature: symbol.signature.clone(),
                    exported: symbol.is_exported,
                });
            }
        }
        let entry = self.snapshot.files[file as usize].clone();
        Shown::File {
            file: entry.path,
            purpose: entry.purpose,
            lines: entry.lines,
            tags: entry.tags,
            spec_refs: entry.spec_refs,
            cautions: self.file_cautions(file),
            routes: self.routes(),
            endpoints: self.handled().map(Mentioned::of).collect(),
            symbols,
            imports: self.imported_files(self.outgoing()),
            imported_by: self.imported_files(self.incoming()),
        }
    }

    /// The files at the far ends of those `edges` that are imports, with the tests last.
    fn imported_files<'e>(&self, edges: impl Iterator<Item = (Node, &'e Edge)>) -> Vec<String> {
        let mut files: Vec<Node> = edges
            .filter(|(_, edge)| matches!(edge.via, Via::Import | Via::Convention))
            .map(|(end, _)| Node::top_level(end.file))
            .collect();
        files.sort_unstable_by_key(|file| (self.snapshot.is_test(*file), *file));
        files.dedup();
        files.iter().map(|file| self.snapshot.name(*file)).collect()
    }

    fn symbol(&self, overloads: &[u32], read: &(impl Fn(&str) -> Option<String> + Sync)) -> Shown {
        let snapshot = self.snapshot;
        let first = &snapshot.symbols[overloads[0] as usize];
        let last = &snapshot.symbols[overloads[overloads.len() - 1] as usize];
        let file = snapshot.path(first.file);
        let (line, _) = first.lines;
        let (_, end_line) = last.lines;
        let text = read(file).unwrap_or_default();
        let same_fields = snapshot.same_fields(overloads[0]);
        Shown::Symbol {
            file: file.to_owned(),
            symbol: first.name.clone(),
            line,
            end_line,
            spec_refs: first.spec_refs.clone(),
            cautions: self.symbol_cautions(first, &same_fields),
            routes: self.routes(),
            endpoints: self.handled().map(Mentioned::of).collect(),
            callers: self.neighbours(self.incoming()),
            sites: self.sites(overloads, &same_fields),
            strings: match first.kind {
                SymbolKind::Closure => Vec::new(),
                _ => strings::spellings(snapshot, first.bare(), read),
            },
            callees: self.neighbours(self.outgoing()),
            unresolved: self.unresolved_uses(first),
            source: redact::lines_in(file, &text, line, end_line).unwrap_or_default(),
        }
    }

    /// Each far end of `edges` once, by its surest edge, with the tests last.
    fn neighbours<'e>(&self, edges: impl Iterator<Item = (Node, &'e Edge)>) -> Vec<Reached> {
        let mut edges: Vec<(Node, &Edge)> = edges.collect();
        edges.sort_by_key(|(end, edge)| (self.snapshot.is_test(*end), *end, edge.via));
        edges.dedup_by_key(|(end, _)| *end);
        let reached = |(end, edge)| Reached::of(self.snapshot, end, edge, None);
        edges.into_iter().map(reached).collect()
    }

    fn sites(&self, overloads: &[u32], same_fields: &[Node]) -> Vec<Site> {
        let snapshot = self.snapshot;
        let mut sites: Vec<Edge> = Vec::new();
        for &node in &self.nodes {
            // To make an object is to name its type, and to use any other member is not.
            let is_constructor = snapshot
                .symbol(node)
                .is_some_and(|symbol| symbol.is_constructor);
            if is_constructor || node.symbol.is_some_and(|own| overloads.contains(&own)) {
                sites.extend(snapshot.sites_of(node));
            }
        }
        for site in same_fields
            .iter()
            .flat_map(|field| snapshot.sites_of(*field))
        {
            sites.push(Edge {
                via: Via::Dispatch,
                ..*site
            });
        }
        sites.retain(|site| !self.contains(site.from));
        Site::list(snapshot, sites)
    }

    fn unresolved_uses(&self, symbol: &SymbolEntry) -> Vec<String> {
        let snapshot = self.snapshot;
        let place = |file: u32, line: u32| format!("{}:{line}", snapshot.path(file));
        if symbol.kind.is_member() {
            let accesses = snapshot.possible_accesses(symbol).into_iter();
            return accesses
                .map(|access| place(access.file, access.line))
                .collect();
        }
        let name = symbol.bare();
        let calls = snapshot.unresolved_calls.iter();
        calls
            .filter(|call| call.name == name)
            .map(|call| place(call.from.file, call.line))
            .collect()
    }

    fn symbol_cautions(&self, symbol: &SymbolEntry, same_fields: &[Node]) -> Vec<String> {
        let snapshot = self.snapshot;
        let mut cautions = self.file_cautions(symbol.file);
        for (position, other) in snapshot.symbols_in(symbol.file) {
            if other.kind.is_member()
                && other.kind != symbol.kind
                && other.plain() == symbol.plain()
            {
                let name = snapshot.name(snapshot.node(position));
                cautions.push(format!("A field has this name too: {name}."));
            }
        }
        if !same_fields.is_empty() {
            let names = same_fields.iter().map(|field| snapshot.name(*field));
            let names = some_of(names, MAX_NAMED);
            cautions.push(format!("A base or a subtype declares it too: {names}."));
        }
        cautions
    }
}
