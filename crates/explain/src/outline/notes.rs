//! What the code takes for granted, and what is worth a second look, each with the words or the
//! code that show it.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use coderec_facts::Unit;
use coderec_packs::MarkKind;
use coderec_semantic::{FileId, Quote, Symbol, Text};
use coderec_source::prose::{self, code, count};
use coderec_source::{Anchor, redact};
use coderec_syntax::{DeclKind, Family, Flags, Kind, Node, Role, Span};
use regex::Regex;

use crate::outline::behaviour::exit;
use crate::outline::card::Routed;
use coderec_facts::Facts;

const MAX_CODE: usize = 140;
const MAX_WORDS: usize = 300;
const LONG_FUNCTION: u32 = 200;
/// A handler stands out if this many others in its file share a guard that it lacks.
const LEAST_SIBLINGS: usize = 5;

static TOPICS: LazyLock<[(NoteKind, Regex); 3]> = LazyLock::new(|| {
    let ordering = r"(?i)\b(?:must|has to|have to|needs? to) (?:always )?(?:be (?:called|run|done|set|loaded|imported|registered|executed|placed|added|invoked)|come|run|happen|go|stay) (?:\w+ ){0,3}(?:before|after|first|last)\b|\border(?:ing)? (?:here )?(?:matters|is important|is significant)";
    let concurrency = r"(?i)\b(?:thread-?safe|race conditions?|deadlocks?|concurrent(?:ly)? (?:requests|writes|updates|access|calls))\b";
    let topics = [
        (NoteKind::Debt, r"^(?:@?TODO|FIXME|HACK|XXX)\b"),
        (NoteKind::Ordering, ordering),
        (NoteKind::Concurrency, concurrency),
    ];
    topics.map(|(kind, source)| (kind, Regex::new(source).expect("a valid pattern")))
});
static ANY_TOPIC: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"TODO|FIXME|HACK|XXX|(?i-u:before|after|first|last|order|thread|race|deadlock|concurren)",
    )
    .expect("a valid pattern")
});

/// The assumptions, then the quality flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NoteKind {
    Concurrency,
    Ordering,
    Environment,
    State,
    Precondition,
    Security,
    Inconsistency,
    Smell,
    Debt,
}

impl NoteKind {
    pub fn is_flag(self) -> bool {
        self >= Self::Security
    }
}

#[derive(Debug)]
pub enum Evidence {
    /// A sentence of a comment.
    Words(Quote),
    /// On one line.
    Code(Quote),
}

#[derive(Debug)]
pub struct Note {
    pub kind: NoteKind,
    /// What the evidence shows, with names as code spans. A comment speaks for itself.
    pub statement: String,
    pub evidence: Evidence,
}

struct Finder<'a> {
    facts: Facts<'a>,
    file: FileId,
    text: &'a Text,
    notes: Vec<Note>,
}

pub(crate) fn of_file(facts: Facts, file: FileId, text: &Text, routed: &Routed) -> Vec<Note> {
    let project = &facts.graph.project;
    let mut finder = Finder {
        facts,
        file,
        text,
        notes: Vec::new(),
    };
    if let Some(unit) = project[file]
        .is_product()
        .then(|| facts.units.get(project, file))
        .flatten()
    {
        finder.comments();
        finder.marks();
        finder.variables();
        finder.code(unit, routed);
        finder.odd_one_out(routed);
    }
    finder.notes
}

impl Finder<'_> {
    /// Notes the first line of `span`.
    fn push(&mut self, kind: NoteKind, statement: String, span: Span) {
        let written = span.of(self.text.raw());
        let first = written.lines().next().unwrap_or_default();
        let mut quote = self
            .text
            .flat(Span::new(span.start, span.start + first.len() as u32));
        quote
            .text
            .truncate(quote.text.floor_char_boundary(MAX_CODE));
        quote.text.truncate(quote.text.trim_end().len());
        self.notes.extend((!quote.text.is_empty()).then_some(Note {
            kind,
            statement,
            evidence: Evidence::Code(quote),
        }));
    }

    fn push_line(&mut self, kind: NoteKind, statement: String, line: u32) {
        if let Some(span) = self.text.span_of(&Anchor::line("", line)) {
            self.push(kind, statement.clone(), span);
        }
    }

    /// The name of the function around `span`, as a code span.
    fn owner(&self, span: Span) -> String {
        let project = &self.facts.graph.project;
        let decl = project[self.file].summary().and_then(|it| {
            it.outward(it.around(span))
                .find(|id| !it.decl(*id).is_local)
        });
        decl.map_or_else(
            || "The file".to_owned(),
            |decl| {
                code(
                    Symbol {
                        file: self.file,
                        decl,
                    }
                    .qualified(project),
                )
            },
        )
    }

    fn comments(&mut self) {
        let comments = self.facts.graph.project[self.file]
            .summary()
            .into_iter()
            .flat_map(|it| &it.comments);
        for span in comments.filter(|it| ANY_TOPIC.is_match(it.of(self.text.raw()))) {
            let mut sentences = self
                .text
                .paragraphs(*span, |line| {
                    prose::uncomment(line).trim_start_matches("<p>")
                })
                .into_iter()
                .flatten()
                .filter(|it| it.text.len() <= MAX_WORDS && !it.text.contains("</"));
            let found = sentences.find_map(|it| {
                Some((
                    TOPICS.iter().find(|(_, topic)| topic.is_match(&it.text))?.0,
                    it,
                ))
            });
            self.notes.extend(found.map(|(kind, quote)| Note {
                kind,
                statement: String::new(),
                evidence: Evidence::Words(quote),
            }));
        }
    }

    fn marks(&mut self) {
        let mut last = None;
        for mark in self.facts.marks(self.file) {
            let owner = || self.owner(mark.span);
            let (kind, statement) = match mark.kind {
                MarkKind::Transaction => (
                    NoteKind::Concurrency,
                    format!("{} works in one transaction", owner()),
                ),
                MarkKind::Lock => (
                    NoteKind::Concurrency,
                    format!("{} relies on a lock", owner()),
                ),
                MarkKind::Unguarded => (
                    NoteKind::Security,
                    format!("{} turns off a protection", owner()),
                ),
                MarkKind::Unsafe => (
                    NoteKind::Security,
                    format!("{} takes data for code, SQL or markup", owner()),
                ),
                _ => continue,
            };
            if last.replace((mark.kind, mark.inside)) != Some((mark.kind, mark.inside)) {
                // A chain of calls is marked for its last.
                let at = mark.span.of(self.text.raw()).find(&mark.call).unwrap_or(0) as u32;
                self.push_line(
                    kind,
                    statement,
                    self.text
                        .anchor(Span::new(mark.span.start + at, mark.span.start + at))
                        .line,
                );
            }
        }
    }

    fn variables(&mut self) {
        let path = &self.facts.graph.project[self.file].path;
        for (it, read) in self
            .facts
            .wiring
            .env
            .variables
            .iter()
            .filter_map(|it| Some((it, it.reads.iter().find(|read| read.file == *path)?)))
        {
            if it.required {
                self.push_line(
                    NoteKind::Environment,
                    format!("{} is set", code(&it.name)),
                    read.line,
                );
            } else if it.secret
                && it.default.as_deref() == Some(redact::MASK)
                && it.reads[0] == *read
            {
                self.push_line(
                    NoteKind::Security,
                    format!("The secret {} has a default in the source", code(&it.name)),
                    read.line,
                );
            }
        }
    }

    fn code(&mut self, unit: &Unit, routed: &Routed) {
        let Some(summary) = self.facts.graph.project[self.file].summary() else {
            return;
        };
        let mut function_end = None;
        let mut skipped = None;
        let mut shared = Vec::new();
        for node in unit.body.root().walk() {
            skipped = if node.has(Flags::TEST) {
                skipped.max(Some(node.after()))
            } else {
                skipped
            };
            match node.kind() {
                _ if Some(node.id()) < skipped => {}
                Kind::Function | Kind::Lambda => {
                    function_end = function_end.max(Some(node.after()));
                    let anchor = unit.anchor(node.span());
                    let is_named = node.kind() == Kind::Function
                        || summary
                            .around(node.span())
                            .is_some_and(|id| summary.decl(id).line == anchor.line);
                    if is_named && anchor.end_line - anchor.line >= LONG_FUNCTION {
                        let lines = count((anchor.end_line - anchor.line + 1) as usize, "line");
                        self.push_line(
                            NoteKind::Smell,
                            format!("A function of {lines}"),
                            anchor.line,
                        );
                    }
                    if node.kind() == Kind::Function
                        && !routed
                            .handled
                            .iter()
                            .any(|it| it.handler.line == anchor.line)
                    {
                        self.preconditions(node);
                    }
                }
                Kind::Catch if swallows(node) => self.push(
                    NoteKind::Smell,
                    format!("{} ignores every error", self.owner(node.span())),
                    node.span(),
                ),
                Kind::Assign | Kind::Var
                    if Some(node.id()) < function_end
                        && unit.family != Family::Ruby
                        && unit.family != Family::Php =>
                {
                    let bound = node
                        .get(Role::Target)
                        .and_then(|it| unit.body.scopes.get(it.id()));
                    let outer = bound.filter(|it| {
                        node.at(it.scope).kind() == Kind::File
                            && node.at(it.declarer).kind() == Kind::Var
                            && !shared.contains(&it.binding)
                    });
                    if let Some(bound) = outer.filter(|it| {
                        summary
                            .around(node.at(it.binding).span())
                            .is_some_and(|id| summary.decl(id).kind == DeclKind::Variable)
                    }) {
                        shared.push(bound.binding);
                        let name = code(self.text.excerpt(node.at(bound.binding).span()));
                        self.push(
                            NoteKind::State,
                            format!(
                                "{name} is one for the whole process, and {} changes it",
                                self.owner(node.span())
                            ),
                            node.span(),
                        );
                    }
                }
                _ => {}
            }
        }
    }

    /// What a function insists on before it does anything else.
    fn preconditions(&mut self, function: Node) {
        let statements = function
            .all(Role::Body)
            .flat_map(Node::children)
            .filter(|it| it.role() != Role::Doc);
        for statement in statements {
            let throws = statement
                .get(Role::Then)
                .and_then(exit)
                .is_some_and(|it| it.kind() == Kind::Throw);
            let told = match statement.kind() {
                Kind::Assert => "insists on",
                Kind::If if throws => "refuses",
                _ => break,
            };
            let Some(test) = statement
                .get(Role::Cond)
                .filter(|it| !it.text().contains('\n'))
            else {
                continue;
            };
            self.push(
                NoteKind::Precondition,
                format!("{} {told}", self.owner(function.span())),
                test.span(),
            );
        }
    }

    fn odd_one_out(&mut self, routed: &Routed) {
        let handlers: BTreeMap<&Anchor, &coderec_facts::Route> = routed
            .handled
            .iter()
            .filter(|it| !it.handler_missing)
            .map(|it| (&it.handler, *it))
            .collect();
        let mut names: Vec<&str> = handlers
            .values()
            .flat_map(|it| &it.guards)
            .map(|it| it.name.as_str())
            .collect();
        names.sort_unstable();
        names.dedup();
        let decides_access = |name: &&str| {
            ["auth", "login", "admin", "permi", "require", "staff"]
                .iter()
                .any(|it| name.to_lowercase().contains(it))
        };
        for name in names.into_iter().filter(decides_access) {
            let lacking: Vec<_> = handlers
                .values()
                .filter(|it| !it.guards.iter().any(|guard| guard.name == name))
                .collect();
            if let ([odd], true) = (&lacking[..], handlers.len() > LEAST_SIBLINGS) {
                let others = count(handlers.len() - 1, "other handler");
                let statement = format!(
                    "{} lacks {}, which the {others} of its file have",
                    code(format!("{} {}", odd.method, odd.path)),
                    code(name)
                );
                self.push_line(NoteKind::Inconsistency, statement, odd.handler.line);
            }
        }
    }
}

/// Whether a catch takes any error, does nothing with it, and does not say why.
fn swallows(catch: Node) -> bool {
    let is_broad = catch.get(Role::Type).is_none_or(|it| {
        ["Exception", "BaseException", "Throwable", "StandardError"].contains(&it.text())
    });
    is_broad
        && catch.get(Role::Body).is_some_and(|body| {
            ["", "pass"].contains(&body.text().trim_matches(['{', '}', ' ', '\n', '\t']))
        })
}
