//! Finds the comment that says most of why a mechanism is there.

use coderec_facts::Facts;
use coderec_rules::findings::gives_reason;
use coderec_semantic::{FileId, Quote, Text};
use coderec_source::prose::uncomment;
use coderec_source::{Anchor, pattern};
use coderec_syntax::{DeclKind, Span};

use crate::mechanisms::Category;
use crate::mechanisms::file::Place;
use crate::mechanisms::kinds::Kind;
use crate::mechanisms::purpose::{MAX_PLACES, MAX_QUOTE};
use crate::mechanisms::rows::Row;

/// A comment of fewer words is a label.
const MIN_WORDS: usize = 4;
/// A comment elsewhere in the function counts only this many lines from the place.
const MAX_DISTANCE: u32 = 12;

/// How much a paragraph says of a mechanism, from the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Weight {
    None,
    /// It stands beside the place that registers a handler.
    Beside,
    /// It documents the definition.
    Definition,
    /// It stands beside the place, and speaks of such mechanisms.
    OnTopic,
    /// It gives a reason on the topic, a few lines from the place.
    NearbyReason,
    DefinitionReason,
    /// It gives a reason beside the place.
    Reason,
}

/// The first sentences of a paragraph from `start`, as far as they fit in a quotation.
fn quotation(sentences: &[Quote], start: usize) -> Option<Quote> {
    let mut quote = sentences.get(start)?.clone();
    for next in &sentences[start + 1..] {
        if quote.text.len() + next.text.len() > MAX_QUOTE {
            break;
        }
        quote.text = format!("{} {}", quote.text, next.text);
        quote.anchor.end_line = next.anchor.end_line;
    }
    let noise = pattern!(
        r"(?i-u)^(?:@|:param|<(?:param|returns|inherit)|todo\b|fixme\b|copyright|spdx|eslint|rubocop|noqa|nolint|type:|pylint|pragma|https?://[!-~]+$|handle an incoming request|execute the |run the |bootstrap any|register any|create a new )"
    );
    let is_telling = sentences[start].text.len() <= MAX_QUOTE
        && quote.text.split(' ').count() >= MIN_WORDS
        && !noise.is_match(&quote.text);
    is_telling.then_some(quote)
}

/// The paragraphs of a comment, without the lines that are code or rules.
fn paragraphs(text: &Text, span: Span) -> Vec<Vec<Quote>> {
    text.paragraphs(span, |line| {
        let words = uncomment(line.trim_start_matches(';'));
        let is_code = words.ends_with(['{', '}', ';', '('])
            || pattern!(r"^[\w.\[\]-]+ ?[=(]|^[-=*#]{4}").is_match(words);
        if is_code { "" } else { words }
    })
}

/// The comment that ends just above `line`, past any annotations, or that ends the line itself.
fn beside(facts: Facts, file: FileId, text: &Text, line: u32) -> Option<Span> {
    let starts_with = |number: u32, marks: [char; 2]| {
        text.line(number)
            .is_some_and(|line| line.text.starts_with(marks))
    };
    let above = (1..line)
        .rfind(|number| !starts_with(*number, ['@', '[']))
        .unwrap_or(0);
    let Some(summary) = facts.graph.project[file].summary() else {
        let commented = (1..=above)
            .rev()
            .take_while(|number| starts_with(*number, ['#', ';']));
        return text.span_of(&Anchor::new("", commented.last()?, above));
    };
    let comment = *summary.comments.iter().find(|comment| {
        let anchor = text.anchor(**comment);
        let before = text.raw()[..comment.start as usize].trim_end_matches([' ', '\t']);
        anchor.end_line == above && before.ends_with('\n') || anchor.line == line
    })?;
    // A docstring is about the function, and not about its first statement.
    let is_docstring = comment.of(text.raw()).starts_with(['"', '\'']);
    (!is_docstring && summary.doc != Some(comment)).then_some(comment)
}

/// The weightiest paragraph so far.
struct Choice {
    kind: &'static Kind,
    weight: Weight,
    quote: Option<Quote>,
}

impl Choice {
    /// `weigh` is given whether a paragraph has a reason, and whether it is on the topic.
    fn consider(&mut self, text: &Text, comment: Span, weigh: impl Fn(bool, bool) -> Weight) {
        for (position, sentences) in paragraphs(text, comment).iter().enumerate() {
            let reason = sentences
                .iter()
                .position(|sentence| gives_reason(&sentence.text));
            let has_reason =
                |quote: &Quote| reason.is_none_or(|at| quote.text.contains(&sentences[at].text));
            let from_start = quotation(sentences, 0).filter(has_reason);
            let Some(quote) = from_start.or_else(|| quotation(sentences, reason?)) else {
                continue;
            };
            let weight = weigh(reason.is_some(), self.kind.is_topic_of(&quote.text));
            if weight > self.weight && (position == 0 || weight > Weight::Definition) {
                self.weight = weight;
                self.quote = Some(quote);
            }
        }
    }

    fn consider_place(&mut self, facts: Facts, row: &Row, place: &Place) {
        let project = &facts.graph.project;
        let Some(text) = project.text(place.file) else {
            return;
        };
        let holder = row.holder(facts).map(|holder| holder.get(project));
        if let Some(comment) = beside(facts, place.file, &text, place.line) {
            // Above an annotation stands the documentation of what it annotates, which is no word on
            // the annotation.
            let is_doc = holder.is_some_and(|holder| holder.doc == Some(comment))
                && row.definition.is_none();
            let is_described = self.kind.names_code() || self.kind.category == Category::Global;
            self.consider(&text, comment, |has_reason, is_on_topic| {
                match (has_reason, is_on_topic) {
                    (_, false) if is_doc => Weight::None,
                    (true, _) => Weight::Reason,
                    (_, true) => Weight::OnTopic,
                    _ if is_described => Weight::Beside,
                    _ => Weight::None,
                }
            });
        }
        let (Some(function), Some(summary)) = (holder, project[place.file].summary()) else {
            return;
        };
        for &comment in &summary.comments {
            if function.kind == DeclKind::Function
                && (function.span.contains(comment) || function.doc == Some(comment))
                && text.anchor(comment).end_line.abs_diff(place.line) <= MAX_DISTANCE
            {
                self.consider(&text, comment, |has_reason, is_on_topic| {
                    if has_reason && is_on_topic {
                        Weight::NearbyReason
                    } else {
                        Weight::None
                    }
                });
            }
        }
    }
}

pub(crate) fn best(facts: Facts, row: &Row) -> Option<Quote> {
    let project = &facts.graph.project;
    let mut choice = Choice {
        kind: row.kind,
        weight: Weight::None,
        quote: None,
    };
    if row.places.len() <= MAX_PLACES {
        for place in &row.places {
            choice.consider_place(facts, row, place);
        }
    }
    if let Some(definition) = row.definition
        && let Some(text) = project.text(definition.file)
    {
        let decl = definition.get(project);
        if let Some(comment) = decl
            .doc
            .or_else(|| beside(facts, definition.file, &text, decl.line))
        {
            choice.consider(&text, comment, |has_reason, _| {
                if has_reason {
                    Weight::DefinitionReason
                } else {
                    Weight::Definition
                }
            });
        }
    }
    choice.quote
}
