//! The symbols of one file.

use std::hash::BuildHasher;

use coderec_graph::{FileId, Project, Symbol, Text};
use coderec_outline::summary_of;
use coderec_source::prose::cut;
use coderec_syntax::{Decl, DeclId, DeclKind, Family, Flags, Span, Summary};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::{SpecRef, SymbolEntry, SymbolKind, spec};

const MAX_SIGNATURE: usize = 400;

/// An annotation belongs to a symbol that starts at most so many lines below it.
const ANNOTATION_LINES: u32 = 4;

#[derive(Default)]
pub(crate) struct Declared {
    /// A parent is a position in this list.
    pub symbols: Vec<SymbolEntry>,
    /// For each declaration, the symbol that it is or that it stands in.
    pub places: FxHashMap<DeclId, u32>,
    /// The sections that the file names outside its symbols.
    pub spec_refs: Vec<SpecRef>,
    pub own_hash: u64,
}

fn kind(summary: &Summary, decl: &Decl, family: Option<Family>) -> Option<SymbolKind> {
    let is_top = decl.parent.is_none_or(|it| summary.decl(it).kind == DeclKind::Namespace);
    match decl.kind {
        _ if decl.name.is_empty() => None,
        DeclKind::Function | DeclKind::Macro => Some(SymbolKind::Function),
        DeclKind::Namespace if family == Some(Family::Elixir) => Some(SymbolKind::Type),
        DeclKind::Variable if is_top && !decl.is_local => Some(SymbolKind::Value),
        other => other.is_type().then_some(SymbolKind::Type),
    }
}

/// A hash of the lines of `whole` outside `inner`. Blank lines do not count; indentation does, since it may be syntax.
fn own_hash(text: &str, whole: Span, inner: impl Iterator<Item = Span>) -> u64 {
    let (mut at, mut words) = (whole.start, Vec::new());
    for span in inner.chain([Span::new(whole.end, whole.end)]) {
        words.extend(Span::new(at, span.start.max(at)).of(text).lines().map(str::trim_end).filter(|it| !it.is_empty()));
        at = at.max(span.end);
    }
    FxBuildHasher.hash_one(words)
}

pub(crate) fn of_file(project: &Project, file: FileId, at: u32, text: &Text) -> Declared {
    let (mut found, mut spans, mut counts) =
        (Declared::default(), Vec::<Span>::new(), FxHashMap::<String, u32>::default());
    let family = project[file].family();
    for (summary, (id, decl)) in
        project[file].summary().into_iter().flat_map(|it| it.declared_anywhere().map(move |decl| (it, decl)))
    {
        let outer = decl.parent.and_then(|it| found.places.get(&it).copied());
        let parent =
            outer.or_else(|| spans.iter().rposition(|it| decl.is_local && it.contains(decl.span)).map(|it| it as u32));
        let Some(kind) = kind(summary, decl, family) else {
            found.places.extend(parent.map(|it| (id, it)));
            continue;
        };
        let name = Symbol { file, decl: id }.qualified(project);
        let order = counts.entry(name.clone()).or_default();
        *order += 1;
        let lines = text.anchor(decl.span);
        let is_listed = summary.exports.iter().any(|it| decl.parent.is_none() && it.local == decl.name);
        let is_public =
            decl.flags.contains(Flags::PUBLIC) && parent.is_none_or(|it| found.symbols[it as usize].is_exported);
        found.places.insert(id, found.symbols.len() as u32);
        spans.push(decl.doc.map_or(decl.span, |doc| Span::new(doc.start.min(decl.span.start), decl.span.end)));
        found.symbols.push(SymbolEntry {
            file: at,
            name: if *order == 1 { name } else { format!("{name}#{order}") },
            kind,
            parent,
            line: decl.line,
            lines: (lines.line.min(decl.line), lines.end_line),
            signature: cut(&text.flat(decl.signature).text, MAX_SIGNATURE),
            summary: decl.doc.and_then(|it| summary_of(text, it)).map(|it| it.text),
            is_exported: !decl.is_local && (is_public || is_listed),
            is_test: summary.outward(Some(id)).any(|it| summary.decl(it).flags.contains(Flags::TEST)),
            is_constructor: decl.parent.is_some_and(|it| {
                ["__init__", "constructor", "initialize", "__construct", &summary.decl(it).name]
                    .contains(&decl.name.as_str())
            }),
            role: None,
            spec_refs: Vec::new(),
            own_hash: 0,
        });
    }
    let mut inner: FxHashMap<Option<u32>, Vec<Span>> = FxHashMap::default();
    found.symbols.iter().zip(&spans).for_each(|(it, span)| inner.entry(it.parent).or_default().push(*span));
    let hash =
        |owner: Option<u32>, whole| own_hash(text.raw(), whole, inner.get(&owner).into_iter().flatten().copied());
    (0..).zip(&mut found.symbols).for_each(|(at, it)| it.own_hash = hash(Some(at), spans[at as usize]));
    found.own_hash = hash(None, text.whole());
    for (offset, section) in spec::explicit(text.raw()) {
        let line = text.anchor(Span::new(offset as u32, offset as u32 + 1)).line;
        let is_comment = |line: u32| text.line(line).is_some_and(|it| it.text.starts_with(['/', '#', '*', '-', '@']));
        let below = found.symbols.iter().position(|it| {
            (line + 1..=line + ANNOTATION_LINES).contains(&it.lines.0) && (line..it.lines.0).all(is_comment)
        });
        match below.or_else(|| found.symbols.iter().rposition(|it| (it.lines.0..=it.lines.1).contains(&line))) {
            Some(owner) => found.symbols[owner].spec_refs.push(section),
            None => found.spec_refs.push(section),
        }
    }
    found
}
