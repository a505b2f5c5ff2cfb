//! What comments, commits and tests say of a mechanism.

use coderec_facts::Facts;
use coderec_facts::Subject;
use coderec_packs::MarkKind;
use coderec_rules::findings::{gives_reason, rationale};
use coderec_semantic::{FileId, FileRole, Quote, Symbol, Text, run_of};
use coderec_source::history::{Part, is_evidence, is_fix, is_race_fix, is_revert, message};
use coderec_source::prose::{code, cut, sentences, some_of, uncomment};
use coderec_source::{Anchor, Commit, pattern};
use coderec_syntax::{DeclKind, Span};

use crate::mechanisms::consumers::Consumers;
use crate::mechanisms::rows::Row;
use crate::mechanisms::sheet::last;
use crate::mechanisms::{Basis, Category};

const MAX_QUOTE: usize = 320;
const MIN_WORDS: usize = 4;
/// What is said at one of more places is not said of them all.
const MAX_PLACES: usize = 3;

/// The first sentences of a paragraph from `start`, as far as they fit in a quotation.
fn quotation(sentences: &[Quote], start: usize) -> Option<Quote> {
    let mut quote = sentences
        .get(start)
        .filter(|it| it.text.len() <= MAX_QUOTE)?
        .clone();
    for next in &sentences[start + 1..] {
        if quote.text.len() + next.text.len() > MAX_QUOTE {
            break;
        }
        quote.text = format!("{} {}", quote.text, next.text);
        quote.anchor.end_line = next.anchor.end_line;
    }
    let is_noise = pattern!(
        r"(?i-u)^(?:@|:param|<(?:param|returns|inherit)|todo\b|fixme\b|copyright|spdx|eslint|rubocop|noqa|nolint|type:|pylint|pragma|https?://[!-~]+$|handle an incoming request|execute the |run the |bootstrap any|register any|create a new )"
    );
    (quote.text.split(' ').count() >= MIN_WORDS && !is_noise.is_match(&quote.text)).then_some(quote)
}

fn paragraphs(text: &Text, span: Span) -> Vec<Vec<Quote>> {
    let is_code = |line: &str| {
        line.ends_with(['{', '}', ';', '('])
            || pattern!(r"^[\w.\[\]-]+ ?[=(]|^[-=*#]{4}").is_match(line)
    };
    text.paragraphs(span, |line| {
        Some(uncomment(line.trim_start_matches(';')))
            .filter(|it| !is_code(it))
            .unwrap_or_default()
    })
}

/// The comment that ends just above `line`, past any annotations, or that ends the line itself.
fn beside(facts: Facts, file: FileId, text: &Text, line: u32) -> Option<Span> {
    let written = |at: u32| text.line(at).map(|it| it.text).unwrap_or_default();
    let above = (1..line)
        .rev()
        .find(|at| !written(*at).starts_with(['@', '[']))
        .unwrap_or(0);
    let Some(summary) = facts.graph.project[file].summary() else {
        let first = (1..=above)
            .rev()
            .take_while(|at| written(*at).starts_with(['#', ';']))
            .last()?;
        return text.span_of(&Anchor::new("", first, above));
    };
    let is_alone = |it: &Span| {
        text.raw()[..it.start as usize]
            .trim_end_matches([' ', '\t'])
            .ends_with('\n')
    };
    let fits = |it: &&Span| {
        text.anchor(**it).end_line == above && is_alone(it) || text.anchor(**it).line == line
    };
    // A docstring is about the function, and not about its first statement.
    let is_doc = |span: &Span| text.raw()[span.range()].starts_with(['"', '\'']);
    summary
        .comments
        .iter()
        .find(fits)
        .filter(|it| !is_doc(it) && summary.doc != Some(**it))
        .copied()
}

/// The comment that says most of why a row is there.
pub(crate) fn comment(facts: Facts, row: &Row) -> Option<Quote> {
    let project = &facts.graph.project;
    let kind = row.kind;
    let mut best: Option<(u32, Quote)> = None;
    // `grade` is given whether a paragraph has a reason, and whether it is on the topic.
    let mut weigh = |text: &Text, span: Span, grade: &dyn Fn(bool, bool) -> u32| {
        for (number, sentences) in paragraphs(text, span).iter().enumerate() {
            let reason = sentences.iter().position(|it| gives_reason(&it.text));
            let whole = quotation(sentences, 0)
                .filter(|it| reason.is_none_or(|at| it.text.contains(&sentences[at].text)));
            let Some(quote) = whole.or_else(|| quotation(sentences, reason?)) else {
                continue;
            };
            let grade = grade(reason.is_some(), kind.is_topic_of(&quote.text));
            if (number == 0 || grade > 2) && grade > best.as_ref().map_or(0, |it| it.0) {
                best = Some((grade, quote));
            }
        }
    };
    let holder = row.holder(facts).map(|it| it.get(project));
    for place in row.places.iter().filter(|_| row.places.len() <= MAX_PLACES) {
        let Some(text) = project.text(place.file) else {
            continue;
        };
        // Above an annotation stands the documentation of what it annotates, which is no word on
        // the annotation.
        let span = beside(facts, place.file, &text, place.line);
        let is_doc = holder.is_some_and(|it| it.doc == span) && row.definition.is_none();
        let is_told =
            kind.category.is_handler() && !kind.is_inline || kind.category == Category::Global;
        if let Some(span) = span {
            weigh(&text, span, &|reason, topic| match (reason, topic) {
                (_, false) if is_doc => 0,
                (true, _) => 6,
                (_, true) => 3,
                _ => u32::from(is_told),
            });
        }
        let function = holder.filter(|it| it.kind == DeclKind::Function);
        let comments = project[place.file]
            .summary()
            .into_iter()
            .flat_map(|it| &it.comments);
        for span in comments.filter(|span| {
            function.is_some_and(|it| it.span.contains(**span) || it.doc == Some(**span))
        }) {
            let is_near = text.anchor(*span).end_line.abs_diff(place.line) <= 12;
            weigh(&text, *span, &|reason, topic| {
                if reason && topic && is_near { 4 } else { 0 }
            });
        }
    }
    if let Some((it, text)) = row
        .definition
        .and_then(|it| Some((it.get(project), project.text(it.file)?)))
    {
        let span = it
            .doc
            .or_else(|| beside(facts, row.definition?.file, &text, it.line));
        if let Some(span) = span {
            weigh(&text, span, &|reason, _| if reason { 5 } else { 2 });
        }
    }
    best.map(|it| it.1)
}

/// The names by which a commit or a test would speak of a row.
fn own_name(facts: Facts, row: &Row) -> Option<String> {
    let defined = row
        .definition
        .map(|it| it.get(&facts.graph.project).name.to_string());
    // A plain word may be used in any sense.
    let is_telling =
        |it: &String| it.len() > 5 && it[1..].contains(|c: char| c == '_' || c.is_uppercase());
    defined
        .or_else(|| {
            row.places[0]
                .subject
                .as_deref()
                .map(|it| last(it).to_owned())
        })
        .filter(|it| it.is_ascii())
        .filter(is_telling)
}

/// Of the commits behind a row's line, the first that speaks of it and says why, with those words.
pub(crate) fn commit(
    facts: Facts,
    row: &Row,
    trail: &[(&Commit, Part)],
) -> Option<(String, Basis)> {
    let name = own_name(facts, row);
    let is_about = |text: &str| {
        row.kind.is_topic_of(text) || name.as_ref().is_some_and(|it| text.contains(it))
    };
    let told = |(commit, _): &(&Commit, Part)| {
        let whole = message(commit);
        let reason = rationale(commit).filter(|it| is_about(it));
        let is_telling =
            is_race_fix(commit) && row.kind.category >= Category::Job && is_about(&commit.subject);
        let words = reason
            .or_else(|| is_telling.then(|| whole[sentences(&whole).swap_remove(0)].to_owned()))?;
        Some((
            cut(&words, MAX_QUOTE + 100),
            Basis::Commit((*commit).into()),
        ))
    };
    trail
        .iter()
        .filter(|(it, part)| {
            *part != Part::Bulk && is_evidence(it) && row.places.len() <= MAX_PLACES
        })
        .find_map(told)
}

/// The fixes and reverts that wrote a row's line, or that change its file and name it.
pub(crate) fn failures<'l>(
    facts: Facts<'l>,
    row: &Row,
    trail: &[(&'l Commit, Part)],
) -> Vec<&'l Commit> {
    let project = &facts.graph.project;
    let name = own_name(facts, row);
    let holder = row
        .holder(facts)
        .map(|it| it.get(project))
        .filter(|it| it.kind == DeclKind::Function);
    let names = |commit: &Commit| {
        let has = |name: &str| {
            commit
                .subject
                .split(|c: char| !c.is_alphanumeric() && c != '_')
                .any(|it| it == name)
        };
        name.as_deref().is_some_and(has)
            || holder.is_some_and(|it| has(&it.name)) && row.kind.is_topic_of(&commit.subject)
    };
    let wrote = trail
        .iter()
        .filter(|(it, part)| *part != Part::Bulk && (is_fix(it) || is_revert(it)));
    let named = facts
        .log
        .fixes(&project[row.home(facts).0].path)
        .filter(|it| names(it));
    let mut all: Vec<&Commit> = wrote.map(|it| it.0).chain(named).collect();
    all.sort_by_key(|it| (std::cmp::Reverse(it.time), &it.id));
    all.dedup_by_key(|it| &it.id);
    all
}

/// A test that calls a row's definition, or that calls the function around it and is named after
/// its topic.
pub(crate) fn test(facts: Facts, consumers: &Consumers, row: &Row) -> Option<Basis> {
    let project = &facts.graph.project;
    let uses = consumers.uses(
        row.definition.or_else(|| row.holder(facts))?,
        FileRole::Test,
    );
    uses.into_iter().find_map(|it| {
        let test = Symbol {
            file: it.file,
            decl: it.inside?,
        };
        let name = test.qualified(project);
        let is_function = test.get(project).kind == DeclKind::Function;
        let is_test = is_function && pattern!(r"(?i-u)test|spec|should").is_match(last(&name));
        let is_about = row.definition.is_some() && row.kind.category.is_handler()
            || row.kind.is_topic_of(&last(&name).replace('_', " "));
        (is_test && is_about).then(|| Basis::Test {
            name,
            anchor: Anchor::line(&project[it.file].path, it.line),
        })
    })
}

/// What the code of a handler plainly does, as a sentence.
pub(crate) fn effects(facts: Facts, row: &Row) -> Option<String> {
    let project = &facts.graph.project;
    let first = &row.places[0];
    let (file, span) = row.definition.map_or((first.file, first.span), |it| {
        (it.file, it.get(project).span)
    });
    let inside = run_of(&facts.wiring.marks, file, |it| it.file)
        .iter()
        .filter(|it| span.contains(it.span));
    let mut told: Vec<String> = Vec::new();
    for mark in inside.filter(|_| row.kind.category.is_handler()) {
        let subject = match &mark.subject {
            Some(Subject::Declared(symbol)) => Some(symbol.qualified(project)),
            Some(Subject::Table(name) | Subject::Named(name)) => Some(name.clone()),
            _ => None,
        };
        let effect = match (mark.kind, subject) {
            (MarkKind::Write, Some(subject)) => format!("writes {}", code(subject)),
            (MarkKind::Enqueue, Some(subject)) => format!("enqueues {}", code(subject)),
            (MarkKind::Redirect, _) => "may redirect".to_owned(),
            (MarkKind::Request, _) => "makes a request".to_owned(),
            _ => continue,
        };
        told.extend((!told.contains(&effect)).then_some(effect));
    }
    (!told.is_empty()).then(|| format!("It {}.", some_of(told, 3)))
}
