//! The symbols of one file.

use std::hash::BuildHasher;

use crate::Closure;
use crate::summary_of;
use coderec_semantic::{FileId, Project, Referent, Symbol, Text};
use coderec_source::prose::cut;
use coderec_source::redact;
use coderec_syntax::{Attribute, DeclId, DeclKind, Family, Flags, Span, Summary};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::snapshot::edges::Positions;
use crate::snapshot::{Detail, SpecRef, SymbolEntry, SymbolKind, spec};

const MAX_SIGNATURE: usize = 400;

/// An annotation belongs to a symbol that starts at most so many lines below it.
const ANNOTATION_LINES: u32 = 4;

#[derive(Default)]
pub(crate) struct Declared {
    /// A parent is a position in this list.
    pub symbols: Vec<SymbolEntry>,
    pub positions: Positions,
    /// The sections that the file names outside its symbols.
    pub spec_refs: Vec<SpecRef>,
    pub own_hash: u64,
}

/// What is wanted of each file, beside its declarations.
pub(crate) struct Scope<'a> {
    pub detail: Detail,
    pub attributes: &'a FxHashSet<Referent>,
    /// Each closure that handles a route, with the name of that route.
    pub closures: FxHashMap<FileId, Vec<(&'a Closure, String)>>,
}

/// What makes a symbol.
enum Origin<'a> {
    Decl(DeclId),
    Attribute(&'a Attribute),
    Closure(&'a Closure, &'a str),
}

struct Collector<'a> {
    project: &'a Project,
    detail: Detail,
    file: FileId,
    /// The position of the file in the index.
    position: u32,
    summary: &'a Summary,
    text: &'a Text,
    found: Declared,
    /// Of each symbol, with its doc.
    spans: Vec<Span>,
}

pub(crate) fn of_file(
    project: &Project,
    file: FileId,
    position: u32,
    text: &Text,
    scope: &Scope,
) -> Declared {
    let empty = Summary::default();
    let summary = project[file].summary().unwrap_or(&empty);
    let mut origins: Vec<(u32, Origin)> = Vec::new();
    for attribute in &summary.terms.attributes {
        if scope
            .attributes
            .contains(&Referent::Attribute(file, attribute.node))
        {
            origins.push((attribute.span.start, Origin::Attribute(attribute)));
        }
    }
    for (closure, route) in scope.closures.get(&file).into_iter().flatten() {
        origins.push((closure.span.start, Origin::Closure(closure, route)));
    }
    origins.sort_by_key(|(start, _)| *start);

    let mut collector = Collector {
        project,
        detail: scope.detail,
        file,
        position,
        summary,
        text,
        found: Declared::default(),
        spans: Vec::new(),
    };
    // The declarations keep their own order, in which each follows its parent, and the others are
    // put between them.
    let mut origins = origins.into_iter().peekable();
    for (id, decl) in summary.declared_anywhere() {
        while let Some((_, origin)) = origins.next_if(|(start, _)| *start < decl.span.start) {
            collector.add(origin);
        }
        collector.add(Origin::Decl(id));
    }
    for (_, origin) in origins {
        collector.add(origin);
    }
    collector.number_namesakes();
    collector.hash();
    collector.assign_spec_refs();
    collector.found
}

impl Collector<'_> {
    fn add(&mut self, origin: Origin) {
        let position = self.found.symbols.len() as u32;
        match origin {
            Origin::Decl(id) => self.add_decl(id),
            Origin::Attribute(attribute) => {
                let Some(&parent) = self.found.positions.decls.get(&attribute.owner) else {
                    return;
                };
                let owner = &self.found.symbols[parent as usize];
                let own = redact::clean(self.summary.terms.word(attribute.name));
                let entry = SymbolEntry {
                    namespaced: owner
                        .namespaced
                        .as_ref()
                        .map(|owner| format!("{owner}.{own}")),
                    is_test: owner.is_test,
                    ..self.entry(
                        format!("{}.{own}", owner.name),
                        SymbolKind::Field,
                        Some(parent),
                        attribute.span,
                    )
                };
                self.found
                    .positions
                    .attributes
                    .insert(attribute.node, position);
                self.push(entry, attribute.span);
            }
            Origin::Closure(closure, route) => {
                let entry = self.entry(
                    format!("<{route}>"),
                    SymbolKind::Closure,
                    self.around(closure.span),
                    closure.span,
                );
                self.found
                    .positions
                    .closures
                    .push((closure.nodes.clone(), position));
                self.push(entry, closure.span);
            }
        }
    }

    fn add_decl(&mut self, id: DeclId) {
        let summary = self.summary;
        let decl = self.summary.decl(id);
        let outer = decl
            .parent
            .and_then(|parent| self.found.positions.decls.get(&parent).copied());
        let parent = if decl.is_local {
            outer.max(self.around(decl.span))
        } else {
            outer
        };
        let Some(kind) = self.kind(id) else {
            self.found
                .positions
                .decls
                .extend(parent.map(|parent| (id, parent)));
            return;
        };

        let symbol = Symbol {
            file: self.file,
            decl: id,
        };
        let name = symbol.qualified(self.project);
        let namespaced = if self.detail == Detail::Uses {
            symbol.namespaced(self.project)
        } else {
            None
        };
        // Only queries show a field, and to quote one takes a pass of the redactor over its file.
        let is_shown = self.detail == Detail::Uses || !kind.is_member();
        let is_listed = decl.parent.is_none()
            && summary
                .exports
                .iter()
                .any(|export| export.local == decl.name);
        let is_public = decl.flags.contains(Flags::PUBLIC)
            && parent.is_none_or(|parent| self.found.symbols[parent as usize].is_exported);
        let is_constructor = kind == SymbolKind::Function
            && decl.parent.is_some_and(|class| {
                let names = [
                    "__init__",
                    "constructor",
                    "initialize",
                    "__construct",
                    &summary.decl(class).name,
                ];
                names.contains(&decl.name.as_str())
            });
        let lines = self.text.anchor(decl.span);
        let entry = SymbolEntry {
            file: self.position,
            namespaced: namespaced.filter(|namespaced| *namespaced != name),
            name,
            kind,
            parent,
            line: decl.line,
            lines: (lines.line.min(decl.line), lines.end_line),
            signature: if is_shown {
                cut(&self.text.flat(decl.signature).text, MAX_SIGNATURE)
            } else {
                String::new()
            },
            summary: decl
                .doc
                .filter(|_| is_shown)
                .and_then(|doc| summary_of(self.text, doc))
                .map(|quote| quote.text),
            is_exported: !decl.is_local && (is_public || is_listed),
            is_test: summary
                .outward(Some(id))
                .any(|outer| summary.decl(outer).flags.contains(Flags::TEST)),
            is_constructor,
            ..SymbolEntry::default()
        };
        self.found
            .positions
            .decls
            .insert(id, self.found.symbols.len() as u32);
        let start = decl
            .doc
            .map_or(decl.span.start, |doc| doc.start.min(decl.span.start));
        self.push(entry, Span::new(start, decl.span.end));
    }

    fn kind(&self, id: DeclId) -> Option<SymbolKind> {
        let decl = self.summary.decl(id);
        let is_top = decl
            .parent
            .is_none_or(|parent| self.summary.decl(parent).kind == DeclKind::Namespace);
        match decl.kind {
            _ if decl.name.is_empty() => None,
            DeclKind::Function | DeclKind::Macro => Some(SymbolKind::Function),
            DeclKind::Field if self.summary.is_function_field(id) => Some(SymbolKind::Function),
            DeclKind::Field => Some(SymbolKind::Field),
            DeclKind::Variant => Some(SymbolKind::Variant),
            DeclKind::Namespace if self.project[self.file].family() == Some(Family::Elixir) => {
                Some(SymbolKind::Type)
            }
            DeclKind::Variable if is_top && !decl.is_local => Some(SymbolKind::Value),
            // The constant of a module or an enum.
            DeclKind::Variable if !decl.is_local => Some(SymbolKind::Field),
            other => other.is_type().then_some(SymbolKind::Type),
        }
    }

    /// The entry of a symbol that has no declaration. Its first line stands for a signature.
    fn entry(
        &self,
        name: String,
        kind: SymbolKind,
        parent: Option<u32>,
        span: Span,
    ) -> SymbolEntry {
        let lines = self.text.anchor(span);
        let first_line = span.of(self.text.raw()).lines().next().unwrap_or_default();
        let signature = self
            .text
            .flat(Span::new(span.start, span.start + first_line.len() as u32));
        SymbolEntry {
            file: self.position,
            name,
            kind,
            parent,
            line: lines.line,
            lines: (lines.line, lines.end_line),
            signature: cut(&signature.text, MAX_SIGNATURE),
            ..SymbolEntry::default()
        }
    }

    fn push(&mut self, entry: SymbolEntry, span: Span) {
        self.found.symbols.push(entry);
        self.spans.push(span);
    }

    /// The innermost symbol so far around `span`, other than a field.
    fn around(&self, span: Span) -> Option<u32> {
        let mut symbols = self.found.symbols.iter().zip(&self.spans);
        let position =
            symbols.rposition(|(symbol, own)| !symbol.kind.is_member() && own.contains(span))?;
        Some(position as u32)
    }

    /// Puts `#2` after the second symbol of a name, and so on. Fields come last, so that a method
    /// keeps its name when a field of that name is added.
    fn number_namesakes(&mut self) {
        let mut counts: FxHashMap<String, u32> = FxHashMap::default();
        for members in [false, true] {
            for symbol in self
                .found
                .symbols
                .iter_mut()
                .filter(|symbol| symbol.kind.is_member() == members)
            {
                let count = counts.entry(symbol.name.clone()).or_default();
                *count += 1;
                if *count > 1 {
                    symbol.name = format!("{}#{count}", symbol.name);
                }
            }
        }
    }

    /// A field stays a part of its type's text, since a framework may read it where no code names
    /// it.
    fn hash(&mut self) {
        let mut inner: FxHashMap<Option<u32>, Vec<Span>> = FxHashMap::default();
        for (symbol, span) in self.found.symbols.iter().zip(&self.spans) {
            if !symbol.kind.is_member() {
                inner.entry(symbol.parent).or_default().push(*span);
            }
        }
        let hash = |owner, whole| {
            own_hash(
                self.text.raw(),
                whole,
                inner.get(&owner).map_or(&[], Vec::as_slice),
            )
        };
        for (position, symbol) in (0..).zip(&mut self.found.symbols) {
            symbol.own_hash = hash(Some(position), self.spans[position as usize]);
        }
        self.found.own_hash = hash(None, self.text.whole());
    }

    /// Gives each annotation to the symbol below it, or else to the one around it, or else to the
    /// file.
    fn assign_spec_refs(&mut self) {
        let text = self.text;
        let is_comment = |line: u32| {
            text.line(line)
                .is_some_and(|line| line.text.starts_with(['/', '#', '*', '-', '@']))
        };
        for (offset, section) in spec::explicit(text.raw()) {
            let line = text
                .anchor(Span::new(offset as u32, offset as u32 + 1))
                .line;
            let symbols = &mut self.found.symbols;
            let is_below = |symbol: &SymbolEntry| {
                (line + 1..=line + ANNOTATION_LINES).contains(&symbol.lines.0)
                    && (line..symbol.lines.0).all(is_comment)
            };
            let below = symbols
                .iter()
                .position(|symbol| !symbol.kind.is_member() && is_below(symbol));
            match below.or_else(|| {
                symbols
                    .iter()
                    .rposition(|symbol| !symbol.kind.is_member() && symbol.has_line(line))
            }) {
                Some(owner) => symbols[owner].spec_refs.push(section),
                None => self.found.spec_refs.push(section),
            }
        }
    }
}

/// A hash of the lines of `whole` outside `inner`. Blank lines do not count; indentation does,
/// since it may be syntax.
fn own_hash(text: &str, whole: Span, inner: &[Span]) -> u64 {
    let mut start = whole.start;
    let mut lines = Vec::new();
    for span in inner.iter().chain(&[Span::new(whole.end, whole.end)]) {
        let between = Span::new(start, span.start).of(text);
        lines.extend(
            between
                .lines()
                .map(str::trim_end)
                .filter(|line| !line.is_empty()),
        );
        start = start.max(span.end);
    }
    FxBuildHasher.hash_one(lines)
}
