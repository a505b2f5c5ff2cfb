//! What commits, tests and its own code say of a mechanism.

use coderec_facts::{Facts, Subject};
use coderec_packs::MarkKind;
use coderec_rules::findings::rationale;
use coderec_semantic::{FileRole, Symbol};
use coderec_source::history::{Part, is_evidence, is_fix, is_race_fix, is_revert, message};
use coderec_source::prose::{code, cut, sentences, some_of};
use coderec_source::{Anchor, Commit, pattern};
use coderec_syntax::DeclKind;

use crate::mechanisms::consumers::Consumers;
use crate::mechanisms::file::last_part;
use crate::mechanisms::rows::Row;
use crate::mechanisms::{Basis, Category};

/// How many bytes of a comment are quoted.
pub(crate) const MAX_QUOTE: usize = 320;
/// A commit's reason may be longer, since it must also say what was changed.
const MAX_COMMIT_QUOTE: usize = 420;
/// What is said at one of more places is not said of them all.
pub(crate) const MAX_PLACES: usize = 3;
/// A shorter name may be a word of any sentence.
const MIN_NAME: usize = 6;
/// How many of a handler's effects are named.
const MAX_EFFECTS: usize = 3;

/// The name by which a commit would speak of a row.
fn distinctive_name<'r>(facts: Facts<'r>, row: &'r Row) -> Option<&'r str> {
    let name = match row.definition {
        Some(definition) => definition.get(&facts.graph.project).name.as_str(),
        None => last_part(row.places[0].subject.as_deref()?),
    };
    // A plain word may be used in any sense.
    let is_compound = name.chars().skip(1).any(|c| c == '_' || c.is_uppercase());
    (name.is_ascii() && name.len() >= MIN_NAME && is_compound).then_some(name)
}

/// Of the commits behind a row's line, the first that speaks of it and says why, with those words.
pub(crate) fn commit(
    facts: Facts,
    row: &Row,
    trail: &[(&Commit, Part)],
) -> Option<(String, Basis)> {
    if row.places.len() > MAX_PLACES {
        return None;
    }
    let name = distinctive_name(facts, row);
    let is_about =
        |text: &str| row.kind.is_topic_of(text) || name.is_some_and(|name| text.contains(name));
    for &(commit, part) in trail {
        if part == Part::Bulk || !is_evidence(commit) {
            continue;
        }
        let words = match rationale(commit) {
            Some(reason) if is_about(&reason) => reason,
            // That it fixed a race is reason enough for a lock or a job.
            _ if is_race_fix(commit)
                && row.kind.category >= Category::Job
                && is_about(&commit.subject) =>
            {
                let whole = message(commit);
                whole[sentences(&whole).swap_remove(0)].to_owned()
            }
            _ => continue,
        };
        return Some((cut(&words, MAX_COMMIT_QUOTE), Basis::Commit(commit.into())));
    }
    None
}

/// The fixes and reverts that wrote a row's line, or that change its file and name it.
pub(crate) fn failures<'l>(
    facts: Facts<'l>,
    row: &Row,
    trail: &[(&'l Commit, Part)],
) -> Vec<&'l Commit> {
    let project = &facts.graph.project;
    let name = distinctive_name(facts, row);
    let holder = row.holder(facts).map(|holder| holder.get(project));
    let function = holder.filter(|holder| holder.kind == DeclKind::Function);
    let names_row = |commit: &&Commit| {
        let has_word = |name: &str| {
            let mut words = commit
                .subject
                .split(|c: char| !c.is_alphanumeric() && c != '_');
            words.any(|word| word == name)
        };
        name.is_some_and(has_word)
            || function.is_some_and(|function| has_word(&function.name))
                && row.kind.is_topic_of(&commit.subject)
    };
    let mut failures = Vec::new();
    for &(commit, part) in trail {
        if part != Part::Bulk && (is_fix(commit) || is_revert(commit)) {
            failures.push(commit);
        }
    }
    let (home, _) = row.home(facts);
    failures.extend(facts.log.fixes(&project[home].path).filter(names_row));
    failures.sort_by_key(|commit| (std::cmp::Reverse(commit.time), &commit.id));
    failures.dedup_by_key(|commit| &commit.id);
    failures
}

/// A test that calls a row's definition, or that calls the function around it and is named after
/// its topic.
pub(crate) fn test(facts: Facts, consumers: &Consumers, row: &Row) -> Option<Basis> {
    let project = &facts.graph.project;
    let tested = row.definition.or_else(|| row.holder(facts))?;
    consumers
        .uses(tested, FileRole::Test)
        .into_iter()
        .find_map(|used| {
            let test = Symbol {
                file: used.file,
                decl: used.inside?,
            };
            let name = test.qualified(project);
            let is_test = test.get(project).kind == DeclKind::Function
                && pattern!(r"(?i-u)test|spec|should").is_match(last_part(&name));
            let is_about = row.definition.is_some() && row.kind.category.is_handler()
                || row.kind.is_topic_of(&last_part(&name).replace('_', " "));
            let anchor = Anchor::line(&project[used.file].path, used.line);
            (is_test && is_about).then_some(Basis::Test { name, anchor })
        })
}

/// What the code of a handler plainly does, as a sentence.
pub(crate) fn effects(facts: Facts, row: &Row) -> Option<String> {
    if !row.kind.category.is_handler() {
        return None;
    }
    let project = &facts.graph.project;
    let (file, span) = match row.definition {
        Some(definition) => (definition.file, definition.get(project).span),
        None => (row.places[0].file, row.places[0].span),
    };
    let mut phrases: Vec<String> = Vec::new();
    for mark in facts
        .marks(file)
        .iter()
        .filter(|mark| span.contains(mark.span))
    {
        let subject = match &mark.subject {
            Some(Subject::Declared(symbol)) => Some(symbol.qualified(project)),
            Some(Subject::Table(name) | Subject::Named(name)) => Some(name.clone()),
            _ => None,
        };
        let phrase = match (mark.kind, subject) {
            (MarkKind::Write, Some(subject)) => format!("writes {}", code(subject)),
            (MarkKind::Enqueue, Some(subject)) => format!("enqueues {}", code(subject)),
            (MarkKind::Redirect, _) => "may redirect".to_owned(),
            (MarkKind::Request, _) => "makes a request".to_owned(),
            _ => continue,
        };
        if !phrases.contains(&phrase) {
            phrases.push(phrase);
        }
    }
    (!phrases.is_empty()).then(|| format!("It {}.", some_of(phrases, MAX_EFFECTS)))
}
