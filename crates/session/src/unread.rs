//! Names what a query could not look into, where that may hold a part of its answer.

use std::collections::HashSet;

use coderec_facts::snapshot::{FileEntry, FileKind, Snapshot};
use coderec_source::{Language, Source};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

/// This many files are named in text. JSON has all.
const MAX_NAMED: usize = 5;

/// A file that was not parsed in full, and that has the words that were asked for.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Unread {
    pub file: String,
    pub cause: String,
}

/// The answer to a query, with what may hide more.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Answered<T> {
    #[serde(flatten)]
    pub answer: T,
    pub unread: Vec<Unread>,
    /// Whether the root is only a folder of its repository, or a sparse checkout. The answer then
    /// covers only that part.
    pub is_partial: bool,
}

impl<T> Answered<T> {
    /// `lines` with the caveats after the first, where a reader who sees only the start still gets
    /// them.
    pub fn lines(&self, lines: impl FnOnce(&T) -> Vec<String>) -> Vec<String> {
        let mut lines = lines(&self.answer);
        let second = lines.len().min(1);
        lines.splice(second..second, caveats(&self.unread, self.is_partial));
        lines
    }
}

/// A sentence on each way in which an answer may be incomplete.
pub(crate) fn caveats(unread: &[Unread], is_partial: bool) -> Vec<String> {
    let mut sentences = Vec::new();
    if !unread.is_empty() {
        let files = unread
            .iter()
            .map(|unread| format!("{} ({})", unread.file, unread.cause));
        sentences.push(format!(
            "Not parsed in full, and may hold more: {}.",
            coderec_source::prose::some_of(files, MAX_NAMED)
        ));
    }
    if is_partial {
        sentences.push(
            "This is only a part of its repository, and the rest was not searched.".to_owned(),
        );
    }
    sentences
}

/// The source files that were not parsed in full, and that are unreadable or whose text `matches`.
fn search(
    snapshot: &Snapshot,
    source: &Source,
    matches: impl Fn(&str) -> bool + Sync,
) -> Vec<Unread> {
    let cause = |file: &FileEntry| {
        let language = Language::of(&file.path).filter(|language| language.is_program)?;
        match snapshot.gaps.iter().find(|gap| gap.file == file.path) {
            Some(gap) => Some(gap.cause.clone()),
            None if file.is_parsed || file.kind == FileKind::Generated => None,
            None => Some(format!("coderec does not read {}", language.name)),
        }
    };
    let unread = snapshot.files.par_iter().filter_map(|file| {
        let cause = cause(file)?;
        let text = source.file(&file.path).ok().flatten();
        text.is_none_or(|text| matches(&text)).then(|| Unread {
            file: file.path.clone(),
            cause,
        })
    });
    unread.collect()
}

/// The same for files that have every word of `query`, in any letter case.
pub(crate) fn with_words(snapshot: &Snapshot, source: &Source, query: &str) -> Vec<Unread> {
    let terms = query
        .split_whitespace()
        .filter(|term| !term.starts_with("tag:") && !term.starts_with("spec:"));
    let words = terms
        .flat_map(|term| term.split(|character: char| !character.is_alphanumeric()))
        .filter(|word| !word.is_empty());
    let words: Vec<String> = words.map(str::to_lowercase).collect();
    if words.is_empty() {
        return Vec::new();
    }
    search(snapshot, source, |text| {
        let text = text.to_lowercase();
        words.iter().all(|word| text.contains(word))
    })
}

/// The same for files in which any of `names` stands as a whole word.
pub(crate) fn with_names<'n>(
    snapshot: &Snapshot,
    source: &Source,
    names: impl Iterator<Item = &'n str>,
) -> Vec<Unread> {
    let names: HashSet<&str> = names.flat_map(|name| identifiers(name).last()).collect();
    search(snapshot, source, |text| {
        identifiers(text).any(|word| names.contains(word))
    })
}

/// The source files of the product that were not read in full, any of which may declare an endpoint.
pub(crate) fn of_product(snapshot: &Snapshot) -> Vec<Unread> {
    let mut unread: Vec<Unread> = Vec::new();
    for gap in &snapshot.gaps {
        let is_product = snapshot.file(&gap.file).is_some_and(|file| {
            let file = &snapshot.files[file as usize];
            file.kind == FileKind::Source && !file.is_sample
        });
        let is_program = Language::of(&gap.file).is_none_or(|language| language.is_program);
        if is_product && is_program && unread.iter().all(|known| known.file != gap.file) {
            unread.push(Unread {
                file: gap.file.clone(),
                cause: gap.cause.clone(),
            });
        }
    }
    unread
}

fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric() && character != '_')
        .filter(|word| !word.is_empty())
}
