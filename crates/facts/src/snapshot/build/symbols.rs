//! The symbols of one file.

use std::ops::Range;

use coderec_semantic::{FileId, Referent, Symbol, Text};
use coderec_source::prose::cut;
use coderec_source::redact;
use coderec_syntax::{Attribute, DeclId, DeclKind, Family, Flags, NodeId, Span, Summary};
use rustc_hash::FxHashMap;

use super::closures::{self, NamedClosure, Purpose};
use super::places::Positions;
use super::surface::role_name;
use super::{Context, Detail, hashes};
use crate::snapshot::spec::annotations;
use crate::snapshot::{SpecRef, SymbolEntry, SymbolKind};
use crate::summary_of;

/// A signature is cut after this many bytes.
const MAX_SIGNATURE: usize = 400;

#[derive(Default)]
pub(super) struct FileSymbols {
    /// A parent is a position in this list.
    pub symbols: Vec<SymbolEntry>,
    pub positions: Positions,
    /// The spec sections that the file names outside its symbols.
    pub own_sections: Vec<SpecRef>,
    /// A hash of the file's text outside its symbols.
    pub top_level_hash: u64,
}

/// What makes a symbol that has no declaration.
enum Undeclared<'a> {
    Attribute(&'a Attribute),
    Closure(NamedClosure),
}

impl Undeclared<'_> {
    fn start(&self) -> u32 {
        match self {
            Self::Attribute(attribute) => attribute.span.start,
            Self::Closure(closure) => closure.span.start,
        }
    }
}

pub(super) fn collect(context: &Context, file: FileId, text: &Text) -> FileSymbols {
    let empty = Summary::default();
    let summary = context.facts.project()[file].summary().unwrap_or(&empty);
    let mut undeclared: Vec<Undeclared> = closures::of_file(context, file, summary, text)
        .into_iter()
        .map(Undeclared::Closure)
        .collect();
    for attribute in &summary.terms.attributes {
        let referent = Referent::Attribute(file, attribute.node);
        if context.occurrences.attributes.contains(&referent) {
            undeclared.push(Undeclared::Attribute(attribute));
        }
    }
    undeclared.sort_by_key(Undeclared::start);

    let mut collector = Collector {
        context,
        file,
        summary,
        text,
        found: FileSymbols::default(),
        enclosing: Vec::new(),
        last_with_code: None,
        closures: Vec::new(),
        purposes: FxHashMap::default(),
    };
    // The declarations keep their own order, in which each follows its parent, and the others are
    // put between them.
    let mut undeclared = undeclared.into_iter().peekable();
    for (id, decl) in summary.declared_anywhere() {
        while let Some(earlier) = undeclared.next_if(|next| next.start() < decl.span.start) {
            collector.add_undeclared(earlier);
        }
        collector.add_decl(id);
    }
    for later in undeclared {
        collector.add_undeclared(later);
    }
    collector.finish()
}

struct Collector<'a> {
    context: &'a Context<'a>,
    file: FileId,
    summary: &'a Summary,
    text: &'a Text,
    found: FileSymbols,
    /// For each symbol, the innermost one whose text holds it. Its parent may be another, since a
    /// parent is found by scope.
    enclosing: Vec<Option<u32>>,
    /// The last symbol so far that is no field.
    last_with_code: Option<u32>,
    closures: Vec<(Range<NodeId>, u32)>,
    /// The purpose of each symbol that is a closure.
    purposes: FxHashMap<u32, Purpose>,
}

impl Collector<'_> {
    fn symbol(&self, position: u32) -> &SymbolEntry {
        &self.found.symbols[position as usize]
    }

    /// The symbols so far around `span`, other than fields, the innermost first.
    fn around(&self, span: Span) -> impl Iterator<Item = u32> {
        std::iter::successors(self.last_with_code, |inner| self.enclosing[*inner as usize])
            .filter(move |position| self.symbol(*position).span.contains(span))
    }

    /// The innermost of those that is no inline closure.
    fn owner_of(&self, span: Span) -> Option<u32> {
        self.around(span)
            .find(|position| !self.symbol(*position).is_inline)
    }

    fn push(&mut self, symbol: SymbolEntry) -> u32 {
        let position = self.found.symbols.len() as u32;
        // Symbols with one span, as in `const { a, b } = c`, would make the chain as long as their
        // list.
        let enclosing = self
            .around(symbol.span)
            .find(|outer| self.symbol(*outer).span != symbol.span);
        self.enclosing.push(enclosing);
        if !symbol.kind.is_member() {
            self.last_with_code = Some(position);
        }
        self.found.symbols.push(symbol);
        position
    }

    fn add_undeclared(&mut self, undeclared: Undeclared) {
        match undeclared {
            Undeclared::Attribute(attribute) => self.add_attribute(attribute),
            Undeclared::Closure(closure) => self.add_closure(closure),
        }
    }

    fn add_attribute(&mut self, attribute: &Attribute) {
        let Some(&parent) = self.found.positions.decls.get(&attribute.owner) else {
            return;
        };
        let owner = self.symbol(parent);
        let name = redact::clean(self.summary.terms.word(attribute.name));
        let position = self.push(SymbolEntry {
            name: format!("{}.{name}", owner.name),
            namespaced: owner
                .namespaced
                .as_ref()
                .map(|owner| format!("{owner}.{name}")),
            kind: SymbolKind::Field,
            parent: Some(parent),
            signature: self.first_line(attribute.span),
            is_test: owner.is_test,
            ..self.entry_at(attribute.span)
        });
        let attributes = &mut self.found.positions.attributes;
        attributes.insert(attribute.node, position);
    }

    fn add_closure(&mut self, closure: NamedClosure) {
        let owner = self.owner_of(closure.span);
        let is_inline = match closure.purpose {
            Purpose::Route | Purpose::Entry(_) => false,
            // Its name says more than that of the file, or of a closure that only groups others as
            // that of `describe` does.
            Purpose::Named => {
                owner.is_some_and(|owner| self.purposes.get(&owner) != Some(&Purpose::Named))
            }
            Purpose::Anonymous => true,
        };
        let mut entry = SymbolEntry {
            name: closure.name,
            kind: SymbolKind::Closure,
            parent: owner,
            is_test: owner.is_some_and(|owner| self.symbol(owner).is_test),
            is_inline,
            ..self.entry_at(closure.span)
        };
        if is_inline {
            entry.parent = self.around(closure.span).next();
        } else {
            entry.signature = self.first_line(closure.span);
        }
        if let Purpose::Entry(kind) = closure.purpose {
            entry.role = Some(role_name(kind));
        }
        let position = self.push(entry);
        self.closures.push((closure.nodes, position));
        self.purposes.insert(position, closure.purpose);
    }

    fn add_decl(&mut self, id: DeclId) {
        let summary = self.summary;
        let decl = summary.decl(id);
        let decls = &self.found.positions.decls;
        let mut parent = decl.parent.and_then(|outer| decls.get(&outer).copied());
        if decl.is_local {
            parent = parent.max(self.owner_of(decl.span));
        }
        let Some(kind) = self.kind(id) else {
            if let Some(parent) = parent {
                self.found.positions.decls.insert(id, parent);
            }
            return;
        };

        let project = self.context.facts.project();
        let symbol = Symbol {
            file: self.file,
            decl: id,
        };
        let lines = self.text.anchor(decl.span);
        let doc_start = decl.doc.map_or(decl.span.start, |doc| doc.start);
        let mut entry = SymbolEntry {
            name: symbol.qualified(project),
            kind,
            parent,
            line: decl.line,
            lines: (lines.line.min(decl.line), lines.end_line),
            span: Span::new(doc_start.min(decl.span.start), decl.span.end),
            is_exported: self.is_exported(id, parent),
            is_test: summary
                .outward(Some(id))
                .any(|outer| summary.decl(outer).flags.contains(Flags::TEST)),
            is_constructor: kind == SymbolKind::Function && self.is_constructor(id),
            ..SymbolEntry::default()
        };
        let is_for_queries = self.context.detail == Detail::Uses;
        if is_for_queries {
            let namespaced = symbol.namespaced(project);
            entry.namespaced = namespaced.filter(|namespaced| *namespaced != entry.name);
        }
        // Only queries show a field, and each quotation takes a pass of the redactor.
        if is_for_queries || !kind.is_member() {
            entry.signature = cut(&self.text.flat(decl.signature).text, MAX_SIGNATURE);
            let first_sentence = decl.doc.and_then(|doc| summary_of(self.text, doc));
            entry.summary = first_sentence.map(|quote| quote.text);
        }
        let position = self.push(entry);
        self.found.positions.decls.insert(id, position);
    }

    /// The kind of symbol that a declaration is, if it is one.
    fn kind(&self, id: DeclId) -> Option<SymbolKind> {
        let decl = self.summary.decl(id);
        if decl.name.is_empty() {
            return None;
        }
        let is_top_level = decl
            .parent
            .is_none_or(|parent| self.summary.decl(parent).kind == DeclKind::Namespace);
        let family = self.context.facts.project()[self.file].family();
        match decl.kind {
            DeclKind::Function | DeclKind::Macro => Some(SymbolKind::Function),
            DeclKind::Field if self.summary.is_function_field(id) => Some(SymbolKind::Function),
            DeclKind::Field => Some(SymbolKind::Field),
            DeclKind::Variant => Some(SymbolKind::Variant),
            // A module of Elixir is what a class is elsewhere.
            DeclKind::Namespace if family == Some(Family::Elixir) => Some(SymbolKind::Type),
            DeclKind::Variable if decl.is_local => None,
            DeclKind::Variable if is_top_level => Some(SymbolKind::Value),
            // This is the constant of a module or an enum.
            DeclKind::Variable => Some(SymbolKind::Field),
            other if other.is_type() => Some(SymbolKind::Type),
            _ => None,
        }
    }

    fn is_exported(&self, id: DeclId, parent: Option<u32>) -> bool {
        let decl = self.summary.decl(id);
        if decl.is_local {
            return false;
        }
        let is_public = decl.flags.contains(Flags::PUBLIC)
            && parent.is_none_or(|parent| self.symbol(parent).is_exported);
        let mut exports = self.summary.exports.iter();
        is_public || decl.parent.is_none() && exports.any(|export| export.local == decl.name)
    }

    fn is_constructor(&self, id: DeclId) -> bool {
        let decl = self.summary.decl(id);
        let family = self.context.facts.project()[self.file].family();
        let own_name = family.and_then(|family| family.spec().constructor);
        decl.parent
            .is_some_and(|class| decl.name == own_name.unwrap_or(&self.summary.decl(class).name))
    }

    /// An entry with only the place of a symbol that has no declaration.
    fn entry_at(&self, span: Span) -> SymbolEntry {
        let lines = self.text.anchor(span);
        SymbolEntry {
            line: lines.line,
            lines: (lines.line, lines.end_line),
            span,
            ..SymbolEntry::default()
        }
    }

    /// The first line of `span`, which stands for the signature of a symbol with no declaration.
    fn first_line(&self, span: Span) -> String {
        let line = span.of(self.text.raw()).lines().next().unwrap_or_default();
        let line = Span::new(span.start, span.start + line.len() as u32);
        cut(&self.text.flat(line).text, MAX_SIGNATURE)
    }

    fn finish(mut self) -> FileSymbols {
        self.settle_names();
        let mut found = self.found;
        found.positions.set_closures(self.closures);
        if self.context.detail == Detail::Uses {
            found.top_level_hash = hashes::hash_own_text(&mut found.symbols, self.text);
        }
        let annotations = annotations::find(&self.context.facts, self.file, self.text.raw());
        for (offset, section) in annotations {
            match annotations::subject(&found.symbols, self.text, offset) {
                Some(position) => found.symbols[position].spec_refs.push(section),
                None => found.own_sections.push(section),
            }
        }
        found
    }

    /// Puts the name of its owner before that of each closure, and `#2` after the second symbol of a
    /// name. Fields are numbered last, so that a method keeps its name when such a field is added.
    fn settle_names(&mut self) {
        let symbols = &mut self.found.symbols;
        let mut order: Vec<usize> = (0..symbols.len()).collect();
        order.sort_by_key(|position| symbols[*position].kind.is_member());
        let mut counts: FxHashMap<String, u32> = FxHashMap::default();
        for position in order {
            let mut name = std::mem::take(&mut symbols[position].name);
            // A route's name is enough to know it by, wherever it is declared.
            let purpose = self.purposes.get(&(position as u32));
            if purpose.is_some_and(|purpose| *purpose != Purpose::Route) {
                let parent_of = |inner: &u32| symbols[*inner as usize].parent;
                let owner = std::iter::successors(symbols[position].parent, parent_of)
                    .map(|outer| &symbols[outer as usize])
                    .find(|outer| !outer.is_inline);
                if let Some(owner) = owner {
                    name = format!("{}.{name}", owner.name);
                }
            }
            symbols[position].name = unique(name, &mut counts);
        }
    }
}

/// `name`, with a number if it is taken. `counts` says how often each name has been asked for.
fn unique(name: String, counts: &mut FxHashMap<String, u32>) -> String {
    let mut candidate = name.clone();
    // A quoted name may itself end in `#2`, so even a numbered one can be taken.
    while counts.contains_key(&candidate) {
        let count = counts.entry(name.clone()).or_default();
        *count += 1;
        candidate = format!("{name}#{count}");
    }
    counts.insert(candidate.clone(), 1);
    candidate
}
