//! Behaviour contracts: what a page renders, when a component branches, and what turns a request
//! away.

use coderec_packs::{EntryKind, MarkKind};
use coderec_semantic::{FileId, Quote, Symbol, Text};
use coderec_source::{Anchor, path};
use coderec_syntax::{Family, Kind, Node, Role, Span, Summary, Tag};

use crate::outline::card::Routed;
use crate::outline::markup;
use coderec_facts::Facts;

/// A guard that is longer is quoted by its test alone, and a test that is longer by its first line.
const MAX_STATEMENT: usize = 160;
const MAX_TEST: usize = 400;
const METADATA: [&str; 3] = ["metadata", "viewport", "config"];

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
    Redirect,
}

#[derive(Debug)]
pub struct Behaviour {
    pub kind: BehaviourKind,
    /// The declaration that it stands in, or else the name of its file.
    pub owner: String,
    pub text: String,
    pub anchor: Anchor,
}

impl BehaviourKind {
    pub fn is_block(self) -> bool {
        self <= Self::Metadata
    }
}

struct Finder<'a> {
    facts: Facts<'a>,
    file: FileId,
    text: &'a Text,
    found: Vec<(Span, Behaviour)>,
}

/// The contracts of a file, and whether it is a component.
pub(crate) fn of_file(
    facts: Facts,
    file: FileId,
    text: &Text,
    routed: &Routed,
) -> (Vec<Behaviour>, bool) {
    let project = &facts.graph.project;
    let mut finder = Finder {
        facts,
        file,
        text,
        found: Vec::new(),
    };
    let is_page = facts
        .registered(file)
        .iter()
        .any(|it| matches!(it.kind, EntryKind::Page | EntryKind::Layout));
    let is_single_file = ["vue", "svelte"].contains(&path::extension(&project[file].path));
    if is_single_file
        || project[file]
            .language
            .is_some_and(|it| ["HTML", "Templates"].contains(&it.name))
    {
        finder.markup(is_single_file, is_page);
    }
    let mut has_elements = false;
    if let Some((unit, summary)) = project[file]
        .is_product()
        .then(|| facts.units.get(project, file))
        .flatten()
        .zip(project[file].summary())
    {
        let root = unit.body.root();
        has_elements = !is_single_file
            && unit.family == Family::Script
            && root.walk().any(|it| it.kind() == Kind::Element);
        if has_elements {
            finder.component(root, is_page);
        }
        finder.requests(root, summary, routed, is_page);
    }
    let mut found = finder.found;
    found.sort_by_key(|(span, it)| (span.start, it.kind));
    found.dedup_by(|(_, a), (_, b)| (&a.anchor, &a.text) == (&b.anchor, &b.text));
    (
        found.into_iter().map(|(_, it)| it).collect(),
        has_elements || is_single_file,
    )
}

fn renders(node: Node) -> bool {
    node.walk().any(|it| it.kind() == Kind::Element)
}

/// Whether a branch ends the function.
pub(crate) fn exit(branch: Node<'_>) -> Option<Node<'_>> {
    let last = std::iter::successors(Some(branch), |it| {
        it.children().last().filter(|_| it.kind() == Kind::Block)
    })
    .last()?;
    let callee = last
        .get(Role::Callee)
        .map(|it| it.name().unwrap_or(it.text()));
    let aborts = callee
        .is_some_and(|it| ["abort", "abort_if", "head", "halt", "error", "notFound"].contains(&it));
    (matches!(last.kind(), Kind::Return | Kind::Throw) || aborts).then_some(last)
}

impl Finder<'_> {
    fn push(&mut self, kind: BehaviourKind, span: Span, Quote { text, anchor }: Quote) {
        let project = &self.facts.graph.project;
        let summary = project[self.file]
            .summary()
            .filter(|_| project[self.file].is_source());
        let outermost = summary.and_then(|it| {
            it.outward(it.around(span))
                .find(|id| !it.decl(*id).is_local)
        });
        let owner = outermost
            .map(|decl| {
                Symbol {
                    file: self.file,
                    decl,
                }
                .qualified(project)
            })
            .filter(|it| !it.is_empty() && it != "default");
        let owner = owner.unwrap_or_else(|| path::name(&project[self.file].path).to_owned());
        self.found.extend((!text.is_empty()).then_some((
            span,
            Behaviour {
                kind,
                owner,
                text,
                anchor,
            },
        )));
    }

    fn quote(&mut self, kind: BehaviourKind, span: Span) {
        let written = span.of(self.text.raw());
        let first = written
            .find('\n')
            .filter(|_| written.len() > MAX_TEST)
            .unwrap_or(written.len());
        let span = Span::new(
            span.start,
            span.start + written.floor_char_boundary(first.min(2 * MAX_TEST)) as u32,
        );
        self.push(kind, span, self.text.flat(span));
    }

    fn markup(&mut self, is_single_file: bool, is_page: bool) {
        for span in markup::documents(self.text.raw()) {
            self.quote(BehaviourKind::Document, span);
        }
        if is_single_file {
            for span in markup::branches(self.text.raw()) {
                self.quote(BehaviourKind::Branch, span);
            }
        }
        if let Some((span, tree)) = (is_single_file && is_page)
            .then(|| markup::tree(self.text.raw()))
            .flatten()
        {
            self.push(
                BehaviourKind::RenderTree,
                span,
                Quote {
                    text: tree,
                    anchor: self.text.anchor(span),
                },
            );
        }
    }

    fn component(&mut self, root: Node, is_page: bool) {
        let mut outer_end = root.id();
        for node in root.walk() {
            match (node.kind(), node.tag()) {
                (Kind::If | Kind::Case, _)
                    if node
                        .children()
                        .filter(|it| !matches!(it.role(), Role::Cond | Role::Value))
                        .any(renders) =>
                {
                    node.get(Role::Cond)
                        .or(node.get(Role::Value))
                        .into_iter()
                        .for_each(|it| self.quote(BehaviourKind::Branch, it.span()))
                }
                // `if (!open) return null`
                (Kind::If, _)
                    if node
                        .get(Role::Then)
                        .and_then(exit)
                        .and_then(|it| it.get(Role::Value))
                        .is_some_and(|it| it.text() == "null") =>
                {
                    let summary = self.facts.graph.project[self.file].summary();
                    let owner = summary.and_then(|it| Some(it.decl(it.around(node.span())?)));
                    if owner.is_some_and(|it| {
                        it.name.starts_with(char::is_uppercase) || it.name == "default"
                    }) && let Some(it) = node.get(Role::Cond)
                    {
                        self.quote(BehaviourKind::Branch, it.span());
                    }
                }
                (Kind::Binary, Tag::And | Tag::Or | Tag::Coalesce)
                    if node
                        .children()
                        .last()
                        .is_some_and(|it| it.kind() == Kind::Element) =>
                {
                    let tests = node.children().count() - 1;
                    let first = node.children().next();
                    let last = node.children().take(tests).last();
                    if let Some((first, last)) = first.zip(last) {
                        self.quote(
                            BehaviourKind::Branch,
                            Span::new(first.span().start, last.span().end),
                        );
                    }
                }
                (Kind::Element, _) => {
                    if node
                        .get(Role::Callee)
                        .is_some_and(|it| ["html", "body", "Html"].contains(&it.text()))
                    {
                        let last = node
                            .all(Role::Arg)
                            .last()
                            .or(node.get(Role::Callee))
                            .map_or(node.span().start, |it| it.span().end);
                        let close = Span::new(last, node.span().end)
                            .of(self.text.raw())
                            .find('>')
                            .unwrap_or(0);
                        self.quote(
                            BehaviourKind::Document,
                            Span::new(node.span().start, last + close as u32 + 1),
                        );
                    }
                    if is_page && node.id() >= outer_end {
                        let quote = Quote {
                            text: markup::outline(node),
                            anchor: self.text.anchor(node.span()),
                        };
                        self.push(BehaviourKind::RenderTree, node.span(), quote);
                    }
                    outer_end = outer_end.max(node.after());
                }
                _ => {}
            }
        }
    }

    /// The guards and redirects of handlers, pages and middleware.
    fn requests(&mut self, root: Node, summary: &Summary, routed: &Routed, is_page: bool) {
        let facts = self.facts;
        let text = self.text;
        let mut spans: Vec<Span> = routed
            .handled
            .iter()
            .filter_map(|it| text.span_of(&it.handler))
            .collect();
        for entry in facts
            .registered(self.file)
            .iter()
            .filter(|it| it.kind == EntryKind::Middleware || is_page)
        {
            let decl = entry.symbol.map(|it| summary.decl(it.decl));
            match decl.filter(|it| METADATA.contains(&it.name.as_str())) {
                Some(decl) => {
                    let span = text.with_indent(decl.span);
                    self.push(
                        BehaviourKind::Metadata,
                        span,
                        Quote {
                            text: text.excerpt(span),
                            anchor: text.anchor(span),
                        },
                    );
                }
                None => spans.push(
                    decl.filter(|it| !it.span.range().is_empty())
                        .map_or(root.span(), |it| it.span),
                ),
            }
        }
        for guard in routed
            .guards
            .iter()
            .collect::<std::collections::BTreeSet<_>>()
        {
            if let Some((span, code)) = text.span_of(&guard.anchor).zip(guard.code.clone()) {
                let start = span.start
                    + (span.range().len() - span.of(text.raw()).trim_start().len()) as u32;
                self.push(
                    BehaviourKind::Guard,
                    Span::new(start, start + 1),
                    Quote {
                        text: code,
                        anchor: guard.anchor.clone(),
                    },
                );
            }
        }
        spans.sort_unstable();
        spans.dedup();
        let is_inside = |span: Span| spans.iter().any(|it| it.contains(span));
        let redirects: Vec<Span> = facts
            .marks(self.file)
            .iter()
            .filter(|it| it.kind == MarkKind::Redirect && is_inside(it.span))
            .map(|it| it.span)
            .collect();
        let mut quoted: Vec<Span> = Vec::new();
        for node in root
            .walk()
            .filter(|it| it.kind() == Kind::If && is_inside(it.span()))
        {
            let Some((test, then)) = node.get(Role::Cond).zip(node.get(Role::Then)) else {
                continue;
            };
            // Handing an error on is no decision about the request.
            let is_error = ["err != nil", "err"].contains(&test.text());
            if !is_error
                && !renders(then)
                && (exit(then).is_some() || redirects.iter().any(|it| then.span().contains(*it)))
            {
                let whole = Span::new(node.span().start, then.span().end.max(test.span().end));
                let span = if text.flat(whole).text.len() <= MAX_STATEMENT
                    && !whole.of(text.raw()).contains(['#'])
                    && !whole.of(text.raw()).contains("// ")
                {
                    whole
                } else {
                    test.span()
                };
                self.quote(BehaviourKind::Guard, span);
                quoted.push(span);
            }
        }
        for it in redirects
            .into_iter()
            .filter(|it| !quoted.iter().any(|guard| guard.contains(*it)))
        {
            self.quote(BehaviourKind::Redirect, it);
        }
    }
}
