//! The closures of a file: what each is called, and what a framework takes it for.

use std::ops::Range;

use coderec_packs::{ClosureRule, EntryKind, MarkKind};
use coderec_semantic::{FileId, FileRole, Text};
use coderec_source::{prose, redact};
use coderec_syntax::{Closure, DeclKind, NodeId, Recipient, Span, Summary};
use rustc_hash::{FxHashMap, FxHashSet};

use super::places::Places;
use super::{Context, Detail};
use crate::snapshot::Node;
use crate::{Facts, Registered};

/// The string in a closure's name is cut after this many bytes.
const MAX_LABEL: usize = 80;

/// For each file, the closures that handle routes, each with the name of the first of its routes.
pub(super) type RouteClosures<'a> = FxHashMap<FileId, Vec<(&'a crate::Closure, String)>>;

pub(super) fn of_routes<'a>(facts: &Facts<'a>) -> RouteClosures<'a> {
    let mut seen = FxHashSet::default();
    let mut by_file = RouteClosures::default();
    for route in facts.wiring.routes.own() {
        if let Some(closure) = &route.closure
            && seen.insert((closure.file, closure.nodes.start))
        {
            let in_file = by_file.entry(closure.file).or_default();
            in_file.push((closure, route.name()));
        }
    }
    by_file
}

/// The symbols of the closures that handle routes.
pub(super) fn handlers(context: &Context, places: &Places) -> FxHashSet<Node> {
    let closures = context.route_closures.values().flatten();
    closures
        .filter_map(|(closure, _)| places.closure(closure.file, closure.nodes.start))
        .collect()
}

/// What is known of why a closure is there.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Route,
    /// A pack says that it is a job, a listener, a test or the like.
    Entry(EntryKind),
    /// It is assigned, or passed beside a string, so it has a name that a reader would know it by.
    Named,
    Anonymous,
}

pub(super) struct NamedClosure {
    pub nodes: Range<NodeId>,
    pub span: Span,
    /// Its own name, between angle brackets.
    pub name: String,
    pub purpose: Purpose,
}

/// The closures of a file that become symbols.
pub(super) fn of_file(
    context: &Context,
    file: FileId,
    summary: &Summary,
    text: &Text,
) -> Vec<NamedClosure> {
    let mut found = Vec::new();
    let mut handlers = FxHashSet::default();
    for (closure, route) in context.route_closures.get(&file).into_iter().flatten() {
        handlers.insert(closure.nodes.start);
        found.push(NamedClosure {
            nodes: closure.nodes.clone(),
            span: closure.span,
            name: bracketed(route),
            purpose: Purpose::Route,
        });
    }
    if context.detail == Detail::Calls || summary.terms.closures.is_empty() {
        return found;
    }

    let mut roles = Roles::new(&context.facts, file, summary, text);
    for closure in &summary.terms.closures {
        if handlers.contains(&closure.nodes.start) {
            continue;
        }
        let purpose = match (roles.of(closure), closure.recipient) {
            (Some(kind), _) => Purpose::Entry(kind),
            (None, Recipient::Variable(_) | Recipient::Call { label: Some(_), .. }) => {
                Purpose::Named
            }
            (None, _) => Purpose::Anonymous,
        };
        found.push(NamedClosure {
            nodes: closure.nodes.clone(),
            span: closure.span,
            name: bracketed(&redact::clean(&name(closure, summary, text))),
            purpose,
        });
    }
    found
}

/// Names a closure after what it is assigned to, or after the call that takes it and that call's
/// first string.
fn name(closure: &Closure, summary: &Summary, text: &Text) -> String {
    let unquoted = |span: Span| {
        let written = text.flat(span).text;
        prose::cut(written.trim_matches(['"', '\'', '`', ':']), MAX_LABEL)
    };
    match closure.recipient {
        Recipient::Variable(name) | Recipient::Key(name) => unquoted(name),
        Recipient::Call { callee, label, .. } => {
            let callee = summary.terms.word(callee).trim_start_matches('.');
            match label {
                Some(label) => format!("{callee} {}", unquoted(label)),
                None => callee.to_owned(),
            }
        }
        Recipient::Other => "closure".to_owned(),
    }
}

/// In a symbol's name, `.<` starts the part that is a closure's, so it must not stand inside one.
fn bracketed(name: &str) -> String {
    format!("<{}>", name.replace(".<", ". <"))
}

/// Tells what frameworks take the closures of one file for.
struct Roles<'a> {
    summary: &'a Summary,
    text: &'a Text,
    is_test_file: bool,
    rules: Vec<&'a ClosureRule>,
    /// The spans of the calls that listen for an event.
    listening_calls: FxHashSet<Span>,
    /// What calls register, by line. Each is taken by the first closure on its line.
    registered: FxHashMap<u32, EntryKind>,
}

impl<'a> Roles<'a> {
    fn new(facts: &Facts<'a>, file: FileId, summary: &'a Summary, text: &'a Text) -> Self {
        let source = &facts.project()[file];
        let frameworks = facts.graph.frameworks.iter();
        let marks = facts.marks(file).iter();
        let entries = facts.registered(file).iter();
        Self {
            summary,
            text,
            is_test_file: source.role == FileRole::Test,
            rules: frameworks
                .filter(|framework| framework.speaks(source.family()))
                .flat_map(|framework| &framework.pack.closure)
                .collect(),
            listening_calls: marks
                .filter(|mark| mark.kind == MarkKind::Listen)
                .map(|mark| mark.span)
                .collect(),
            registered: entries
                .filter(|entry| may_be_closure(entry, summary))
                .map(|entry| (entry.line, entry.kind))
                .collect(),
        }
    }

    fn of(&mut self, closure: &Closure) -> Option<EntryKind> {
        if let Some(kind) = self.take_registered(closure.span) {
            return Some(kind);
        }
        let Recipient::Call { span, callee, .. } = closure.recipient else {
            return None;
        };
        if self.listening_calls.contains(&span) {
            return Some(EntryKind::Listener);
        }
        let callee = self.summary.terms.word(callee);
        let rule = self.rules.iter().find(|rule| {
            rule.call.has(callee) && (self.is_test_file || rule.kind != EntryKind::Test)
        });
        match rule {
            Some(rule) => Some(rule.kind),
            None => self.take_registered(span),
        }
    }

    fn take_registered(&mut self, span: Span) -> Option<EntryKind> {
        if self.registered.is_empty() {
            return None;
        }
        self.registered.remove(&self.text.anchor(span).line)
    }
}

/// Whether `entry` is code that runs, and is neither a declared function or type nor a whole file.
fn may_be_closure(entry: &Registered, summary: &Summary) -> bool {
    let runs = matches!(
        entry.kind,
        EntryKind::Command
            | EntryKind::Job
            | EntryKind::Schedule
            | EntryKind::Listener
            | EntryKind::Operation
            | EntryKind::Middleware
    );
    let is_declared = match entry.symbol {
        Some(symbol) => {
            let decl = summary.decl(symbol.decl);
            decl.kind != DeclKind::Variable && decl.line >= entry.line
        }
        None => entry.line == 1,
    };
    runs && !is_declared
}
