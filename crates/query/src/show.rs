//! A file's outline, a folder's briefing, or a symbol's source with its callers and callees.

use std::collections::HashSet;

use coderec_facts::snapshot::{Edge, Node, Snapshot, SpecRef, SymbolEntry, SymbolKind, Via};
use coderec_rules::warnings::Designation;
use coderec_source::prose::{count, cut, some_of};
use coderec_source::{path, redact};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Target;
use crate::impact::{Reached, word};
use crate::sites::{self, Site, Spelling};

/// So many strings that spell a name are printed. JSON has all.
const STRINGS_SHOWN: usize = 20;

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
        routes: Vec<String>,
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
        routes: Vec<String>,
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
}

fn cautions(snapshot: &Snapshot, copies: &[Designation], file: u32) -> Vec<String> {
    let entry = &snapshot.files[file as usize];
    let clusters = copies.iter().filter(|it| it.cluster.contains(&entry.path));
    let copies = clusters.map(|it| {
        format!(
            "{} {}",
            if it.canonical == entry.path {
                "It has copies."
            } else {
                "This may not be the copy that runs."
            },
            it.concern
        )
    });
    let unreached = match entry.reach {
        coderec_facts::Reach::Nothing => Some("No entry point and no test leads to this file."),
        coderec_facts::Reach::Tests if entry.kind == coderec_facts::snapshot::FileKind::Source => {
            Some("Only tests lead to this file.")
        }
        _ => None,
    };
    let gaps = snapshot
        .gaps
        .iter()
        .filter(|gap| gap.file == entry.path)
        .map(|gap| match gap.line {
            Some(line) => format!("{}:{line}: {}.", gap.file, gap.cause),
            None => format!("{}: {}.", gap.file, gap.cause),
        });
    copies
        .chain(unreached.map(str::to_owned))
        .chain(gaps)
        .collect()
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
    let mut nodes = target.nodes(snapshot);
    nodes.sort_unstable();
    let is_inside = |node: &Node| nodes.binary_search(node).is_ok();
    let routes = snapshot
        .routes
        .iter()
        .filter(|it| is_inside(&it.handler))
        .map(|it| it.name.clone())
        .collect();
    let inward = || {
        nodes
            .iter()
            .flat_map(|it| snapshot.edges_to(*it))
            .filter(|it| !is_inside(&it.from))
    };
    let outward = || {
        snapshot
            .edges
            .iter()
            .filter(|it| is_inside(&it.from) && !is_inside(&it.to))
    };
    match target {
        Target::Folder(dir) => folder(snapshot, dir, briefing(path::shown(dir))),
        Target::File(file) => {
            let entry = snapshot.files[*file as usize].clone();
            let files = |all: &mut dyn Iterator<Item = Node>| {
                let mut all: Vec<(bool, u32)> = all
                    .map(|it| (snapshot.is_test(Node { symbol: None, ..it }), it.file))
                    .collect();
                all.sort_unstable();
                all.dedup();
                all.into_iter()
                    .map(|it| snapshot.path(it.1).to_owned())
                    .collect()
            };
            let is_import = |it: &&Edge| matches!(it.via, Via::Import | Via::Convention);
            let is_listed =
                |it: &&SymbolEntry| it.kind != SymbolKind::Closure && !snapshot.is_local(it);
            let outlined = |it: &SymbolEntry| Outlined {
                name: it.name.clone(),
                kind: it.kind,
                line: it.line,
                end_line: it.lines.1,
                signature: it.signature.clone(),
                exported: it.is_exported,
            };
            Shown::File {
                cautions: cautions(snapshot, copies, *file),
                symbols: snapshot
                    .symbols_in(*file)
                    .map(|it| it.1)
                    .filter(is_listed)
                    .map(outlined)
                    .collect(),
                imports: files(&mut outward().filter(is_import).map(|it| it.to)),
                imported_by: files(&mut inward().filter(is_import).map(|it| it.from)),
                file: entry.path,
                purpose: entry.purpose,
                lines: entry.lines,
                tags: entry.tags,
                spec_refs: entry.spec_refs,
                routes,
            }
        }
        Target::Symbols(all) => {
            let first = &snapshot.symbols[all[0] as usize];
            let last = &snapshot.symbols[all[all.len() - 1] as usize];
            let (file, (line, end_line)) =
                (snapshot.path(first.file), (first.lines.0, last.lines.1));
            let ends = |edges: &mut dyn Iterator<Item = &Edge>, end: fn(&Edge) -> Node| {
                let mut edges: Vec<&Edge> = edges.collect();
                edges.sort_by_key(|it| (snapshot.is_test(end(it)), end(it), it.via));
                edges.dedup_by_key(|it| end(it));
                edges
                    .into_iter()
                    .map(|it| Reached::of(snapshot, end(it), it, None))
                    .collect()
            };
            let calls = snapshot
                .unresolved
                .iter()
                .filter(|call| call.name == first.bare() && !first.kind.is_member());
            let unresolved = calls
                .map(|call| (call.from.file, call.line))
                .chain(snapshot.unresolved_accesses(first).iter().copied());
            // To make an object is to name its type, and to use any other member is not.
            let is_named = |node: &&Node| {
                node.symbol.is_some_and(|own| all.contains(&own))
                    || snapshot.symbol(**node).is_some_and(|it| it.is_constructor)
            };
            let own = nodes
                .iter()
                .filter(is_named)
                .flat_map(|node| snapshot.sites_of(*node))
                .copied();
            let same_fields = snapshot.same_fields(all[0]);
            let shared = same_fields
                .iter()
                .flat_map(|field| snapshot.sites_of(*field));
            let sites = own
                .chain(shared.map(|site| Edge {
                    via: Via::Dispatch,
                    ..*site
                }))
                .filter(|site| !is_inside(&site.from));
            let mut cautions = cautions(snapshot, copies, first.file);
            let is_namesake = |other: &SymbolEntry| {
                other.kind.is_member() && other.kind != first.kind && other.plain() == first.plain()
            };
            for (position, _) in snapshot
                .symbols_in(first.file)
                .filter(|(_, other)| is_namesake(other))
            {
                cautions.push(format!(
                    "A field has this name too: {}.",
                    snapshot.name(snapshot.node(position))
                ));
            }
            if !same_fields.is_empty() {
                let names = some_of(same_fields.iter().map(|field| snapshot.name(*field)), 8);
                cautions.push(format!("A base or a subtype declares it too: {names}."));
            }
            Shown::Symbol {
                file: file.to_owned(),
                symbol: first.name.clone(),
                line,
                end_line,
                spec_refs: first.spec_refs.clone(),
                cautions,
                routes,
                callers: ends(&mut inward(), |it| it.from),
                sites: Site::all(snapshot, sites.collect()),
                strings: sites::spellings(snapshot, first.bare(), &read),
                callees: ends(&mut outward(), |it| it.to),
                unresolved: unresolved
                    .map(|(file, line)| format!("{}:{line}", snapshot.path(file)))
                    .collect(),
                source: redact::lines_in(file, &read(file).unwrap_or_default(), line, end_line)
                    .unwrap_or_default(),
            }
        }
    }
}

fn folder(snapshot: &Snapshot, dir: &str, briefing: Option<String>) -> Shown {
    let below: Vec<_> = snapshot
        .files
        .iter()
        .filter_map(|it| Some((path::below(&it.path, dir)?, it)))
        .collect();
    let first = |rest: &'_ str| {
        rest.split_inclusive('/')
            .next()
            .unwrap_or_default()
            .to_owned()
    };
    let entry = |same: &[(&str, &coderec_facts::snapshot::FileEntry)]| match first(same[0].0) {
        name if name.ends_with('/') => [name, count(same.len(), "file")],
        name => [name, same[0].1.purpose.clone()],
    };
    Shown::Folder {
        path: format!("{}/", path::shown(dir)),
        briefing,
        entries: below
            .chunk_by(|a, b| first(a.0) == first(b.0))
            .map(entry)
            .collect(),
    }
}

fn labelled(label: &str, all: impl IntoIterator<Item = String>, most: usize) -> Option<String> {
    Some(some_of(all, most))
        .filter(|it| !it.is_empty())
        .map(|it| format!("{label}: {it}"))
}

impl Shown {
    pub fn lines(&self) -> Vec<String> {
        let sections =
            |all: &[SpecRef]| labelled("Implements", all.iter().map(|it| it.section.clone()), 12);
        let warned = |all: &[String]| {
            all.iter()
                .map(|it| format!("Caution: {it}"))
                .collect::<Vec<_>>()
        };
        match self {
            Self::Folder {
                path,
                briefing,
                entries,
            } => {
                let told = briefing.iter().flat_map(|it| it.lines()).map(str::to_owned);
                told.chain([format!("In {path}")])
                    .chain(
                        entries
                            .iter()
                            .map(|[name, about]| format!("  {name}  {}", cut(about, 100))),
                    )
                    .collect()
            }
            Self::File {
                file,
                purpose,
                lines,
                tags,
                spec_refs,
                cautions,
                routes,
                symbols,
                imports,
                imported_by,
            } => {
                let facts = [
                    labelled("Tags", tags.clone(), 20),
                    sections(spec_refs),
                    labelled("Handles", routes.clone(), 8),
                    labelled("Imports", imports.clone(), 12),
                    labelled("Imported by", imported_by.clone(), 12),
                ];
                let outline = symbols.iter().map(|it| {
                    format!(
                        "{:>5}  {}{}",
                        it.line,
                        "  ".repeat(it.name.matches('.').count()),
                        cut(
                            if it.signature.is_empty() {
                                &it.name
                            } else {
                                &it.signature
                            },
                            160
                        )
                    )
                });
                [format!(
                    "{file}, {}. {purpose}",
                    count(*lines as usize, "line")
                )]
                .into_iter()
                .chain(warned(cautions))
                .chain(facts.into_iter().flatten())
                .chain(outline)
                .collect()
            }
            Self::Symbol {
                file,
                symbol,
                line,
                end_line,
                spec_refs,
                cautions,
                routes,
                callers,
                sites,
                strings,
                callees,
                unresolved,
                source,
            } => {
                let mut all = vec![format!(
                    "{file}:{line}-{end_line}  {symbol}; {}, {}",
                    count(callers.len(), "known user"),
                    count(callees.len(), "callee")
                )];
                all.extend(
                    warned(cautions).into_iter().chain(
                        [sections(spec_refs), labelled("Handles", routes.clone(), 8)]
                            .into_iter()
                            .flatten(),
                    ),
                );
                all.extend(
                    (*line..)
                        .zip(source.lines())
                        .map(|(line, text)| format!("{line:>5}  {text}")),
                );
                all.push(
                    if sites.is_empty() && callers.is_empty() {
                        "Used by nothing that the graph shows. Reflection, templates and frameworks may still use it."
                    } else {
                        "Used by"
                    }
                    .to_owned(),
                );
                all.extend(Site::lines(sites));
                let named: HashSet<_> = sites
                    .iter()
                    .map(|site| (&site.file, &site.symbol))
                    .collect();
                for caller in callers
                    .iter()
                    .filter(|caller| !named.contains(&(&caller.file, &caller.symbol)))
                {
                    let user = caller.symbol.as_deref().unwrap_or("top level");
                    all.push(format!(
                        "  {}:{}  {user}  ({} to a member)",
                        caller.file,
                        caller.line,
                        word(caller.via)
                    ));
                }
                all.extend(labelled(
                    "Unresolved uses of this name, which may be more",
                    unresolved.clone(),
                    8,
                ));
                if !strings.is_empty() {
                    all.push("Strings that spell its name, and may mean something else".to_owned());
                }
                for string in strings.iter().take(STRINGS_SHOWN) {
                    all.push(format!(
                        "  {}:{}  {}",
                        string.file, string.line, string.text
                    ));
                }
                if strings.len() > STRINGS_SHOWN {
                    all.push(format!("  and {} more", strings.len() - STRINGS_SHOWN));
                }
                all.extend((!callees.is_empty()).then(|| "Uses".to_owned()));
                all.extend(
                    callees.iter().map(|it| {
                        format!("  {}  ({} on line {})", it.name(), word(it.via), it.line)
                    }),
                );
                all
            }
        }
    }
}
