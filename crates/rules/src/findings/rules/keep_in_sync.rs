//! A comment that asks for two places to be kept in step by hand.

use std::collections::BTreeSet;

use coderec_facts::words::Place;
use coderec_semantic::{FileRole, Text};
use coderec_source::prose::{cut, uncomment};
use rayon::prelude::*;

use super::prelude::*;

pub(crate) const RULE: Rule = Rule::finding(
    "keep-in-sync",
    Kind::Coupling,
    Check::Repository(check),
)
.finds("A comment that asks for code to be kept in step with something else by hand.")
.spares(
    "Comments that describe what the program itself keeps in step. It is at most DOWNGRADED, \
     since the comment is a warning already.",
);

/// Every such comment has one of these words, so only the files that have one are read.
const SIGNAL_WORDS: [&str; 7] = [
    "sync", "synced", "update", "change", "bump", "Bump", "match",
];

/// A longer line is generated or minified, and no comment that a person wrote.
const MAX_LINE_BYTES: usize = 400;

/// The quotation is cut to this length. It is also the subject, so ids depend on it.
const MAX_QUOTE_BYTES: usize = 160;

/// A shorter word with a dot in it, such as `e.g`, is no file's name.
const MIN_FILE_NAME_BYTES: usize = 5;

fn check(context: &Context) -> Vec<Diagnostic> {
    let mut files: BTreeSet<FileId> = SIGNAL_WORDS
        .iter()
        .flat_map(|word| context.words.all(word))
        .filter(|mention| mention.place != Place::Doc)
        .map(|mention| mention.file)
        .collect();
    files.retain(|id| {
        let file = context.file(*id);
        file.role == FileRole::Product && file.language.is_some() && !file.is_sample()
    });
    files
        .into_par_iter()
        .flat_map_iter(|file| check_file(context, file))
        .collect()
}

fn check_file(context: &Context, file: FileId) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    for (line, written) in (1..).zip(context.text(file).lines()) {
        if written.len() < MAX_LINE_BYTES
            && asks_to_keep_in_step(written)
            && let Some(text) = context.project().text(file)
            && let Some(quote) = quote(&text, line)
        {
            diagnostics.push(diagnostic(context, file, line, &quote));
        }
    }
    diagnostics
}

fn asks_to_keep_in_step(line: &str) -> bool {
    let request = pattern!(concat!(
        r"(?i)^\s*(?://+|#+|/?\*+|<%#|\{#|<!--|--)\s.*?\b(?:",
        r"(?:must|should|needs? to|has to|have to) (?:be kept|stay|remain|be) in sync",
        r"|keep (?:(?:this|these|it|them)[\w ]{0,24})?in sync with",
        r"|(?:if|when(?:ever)?) (?:you )?(?:chang|updat|modif|edit|add)\w* [^.]{0,60}",
        r"\b(?:also|make sure to|be sure to|remember to|must) (?:update|change|add|bump)",
        r"|(?:be sure|make sure|remember|don't forget) to (?:also )?(?:check/)?",
        r"(?:update|change|bump)",
        r"|bump (?:this|the)\b[^.]{0,40}\bwhen)",
    ));
    request.is_match(line)
}

/// The comment at `line`, with the next line if the sentence goes on there.
fn quote(text: &Text, line: u32) -> Option<String> {
    let mut comment = text.line(line)?.text;
    if !comment.ends_with(['.', '>', '}', '/'])
        && let Some(next) = text.line(line + 1)
        && next.text.get(..1) == comment.get(..1)
        && !next.text.starts_with('<')
    {
        comment = format!("{comment} {}", uncomment(&next.text));
    }
    let sentence = comment.trim_matches(|c: char| !c.is_alphanumeric() && !"`.)".contains(c));
    Some(cut(sentence, MAX_QUOTE_BYTES))
}

/// The first file other than `own` that `quote` names.
fn named_file(context: &Context, own: FileId, quote: &str) -> Option<FileId> {
    for found in pattern!(r"[\w./-]+\.\w{1,5}\b").find_iter(quote) {
        let name = found.as_str().trim_start_matches(['.', '/']);
        let mut files = context.project().files();
        if name.len() >= MIN_FILE_NAME_BYTES
            && let Some((id, _)) = files.find(|(id, file)| *id != own && file.path.ends_with(name))
        {
            return Some(id);
        }
    }
    None
}

fn diagnostic(context: &Context, file: FileId, line: u32, quote: &str) -> Diagnostic {
    let at = context.at(file, line);
    let other = named_file(context, file, quote);
    let title = format!(
        "{} must be kept in step with other code by hand",
        code(&at.file)
    );
    let steelman = format!(
        "The comment at {} warns whoever edits this side. Nothing checks that it is obeyed.",
        code(&at)
    );
    let other_side = match other {
        Some(other) => code(context.path(other)),
        None => "the other side".to_owned(),
    };
    let impact = format!(
        "A change to {other_side} alone passes review and the build, and the two sides drift."
    );
    Diagnostic::new(quote, title, at, Judgement::downgraded(steelman, impact))
        .evidence([format!("The comment is {}.", code(quote))])
        .related(other.map(|other| context.at(other, 1)))
        .group("places that must be kept in step by hand".to_owned())
}
