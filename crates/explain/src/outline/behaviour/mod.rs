//! Behaviour contracts: what a page renders, when a component branches, and what turns a request
//! away.

mod components;
mod markup;
mod requests;

use coderec_facts::Facts;
use coderec_packs::EntryKind;
use coderec_semantic::{FileId, Quote, Text};
use coderec_source::{Anchor, path};
use coderec_syntax::{Kind, Node, Role, Span};

use crate::outline::card::FileRoutes;

/// A longer test is quoted by its first line.
const MAX_TEST_BYTES: usize = 400;
/// No line is quoted further than this.
const MAX_QUOTE_BYTES: usize = 800;
/// The functions with which frameworks end a request.
const ABORTS: [&str; 6] = ["abort", "abort_if", "head", "halt", "error", "notFound"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum BehaviourKind {
    /// The elements that a page renders, each on a line and indented by its depth.
    RenderTree,
    /// A declaration as it is written.
    Metadata,
    /// The opening tag of `<html>` or `<body>`. This kind and those below are on one line.
    Document,
    Branch,
    Guard,
    /// What runs before a handler, and has nothing to do with who the caller is.
    Middleware,
    Redirect,
}

impl BehaviourKind {
    pub fn is_block(self) -> bool {
        self <= Self::Metadata
    }
}

#[derive(Debug)]
pub struct Behaviour {
    pub kind: BehaviourKind,
    /// The declaration that it stands in, or else the name of its file.
    pub owner: String,
    pub text: String,
    pub anchor: Anchor,
}

struct Finder<'a> {
    facts: Facts<'a>,
    file: FileId,
    text: &'a Text,
    /// Whether the file is a page or a layout.
    is_page: bool,
    found: Vec<(Span, Behaviour)>,
}

/// The contracts of a file, and whether it is a component.
pub(crate) fn of_file(
    facts: Facts,
    id: FileId,
    text: &Text,
    routes: &FileRoutes,
) -> (Vec<Behaviour>, bool) {
    let file = &facts.project()[id];
    let mut entries = facts.registered(id).iter();
    let mut finder = Finder {
        facts,
        file: id,
        text,
        is_page: entries.any(|entry| matches!(entry.kind, EntryKind::Page | EntryKind::Layout)),
        found: Vec::new(),
    };
    let is_single_file_component = file.is_source() && file.is_embedded();
    let is_template = file
        .language
        .is_some_and(|language| ["HTML", "Templates"].contains(&language.name));
    if is_single_file_component || is_template {
        finder.documents();
    }
    if is_single_file_component {
        finder.single_file_component();
    }
    let mut is_component = is_single_file_component;
    if file.is_product()
        && let Some(unit) = facts.unit(id)
    {
        let root = unit.body.root();
        if !is_single_file_component && renders(root) {
            is_component = true;
            finder.jsx_component(root);
        }
        finder.requests(root, routes);
    }
    let mut found = finder.found;
    found.sort_by_key(|(span, behaviour)| (span.start, behaviour.kind));
    let mut behaviours: Vec<Behaviour> =
        found.into_iter().map(|(_, behaviour)| behaviour).collect();
    behaviours.dedup_by(|a, b| a.anchor == b.anchor && a.text == b.text);
    (behaviours, is_component)
}

fn renders(node: Node) -> bool {
    node.walk().any(|inner| inner.kind() == Kind::Element)
}

/// The statement with which a branch ends the function, if it does.
pub(crate) fn exit(branch: Node<'_>) -> Option<Node<'_>> {
    let mut last = branch;
    while last.kind() == Kind::Block {
        last = last.children().last()?;
    }
    let aborts = last
        .get(Role::Callee)
        .is_some_and(|callee| ABORTS.contains(&callee.name().unwrap_or(callee.text())));
    (aborts || matches!(last.kind(), Kind::Return | Kind::Throw)).then_some(last)
}

impl Finder<'_> {
    fn push(&mut self, kind: BehaviourKind, span: Span, quote: Quote) {
        if quote.text.is_empty() {
            return;
        }
        let project = self.facts.project();
        let file = &project[self.file];
        let owner = match self.facts.owner_name(self.file, span) {
            Some(name) if file.is_source() && !name.is_empty() && name != "default" => name,
            _ => path::name(&file.path).to_owned(),
        };
        let behaviour = Behaviour {
            kind,
            owner,
            text: quote.text,
            anchor: quote.anchor,
        };
        self.found.push((span, behaviour));
    }

    /// Adds `text` as what stands at `span`.
    fn push_block(&mut self, kind: BehaviourKind, span: Span, text: String) {
        let anchor = self.text.anchor(span);
        self.push(kind, span, Quote { text, anchor });
    }

    /// Adds the code of `span` on one line.
    fn quote(&mut self, kind: BehaviourKind, span: Span) {
        let mut written = span.of(self.text.raw());
        if written.len() > MAX_TEST_BYTES
            && let Some((first_line, _)) = written.split_once('\n')
        {
            written = first_line;
        }
        let length = written.floor_char_boundary(MAX_QUOTE_BYTES);
        let span = Span::new(span.start, span.start + length as u32);
        self.push(kind, span, self.text.flat(span));
    }
}
