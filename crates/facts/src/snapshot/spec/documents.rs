//! Classifies documents, chooses the canonical spec, and infers which files implement its sections.

use std::cmp::Reverse;

use coderec_formats::markdown::{self, Heading, Markdown};
use coderec_semantic::Text;
use coderec_source::prose::{self, some_of};
use coderec_source::{path, pattern, redact};
use coderec_syntax::Span;
use rustc_hash::FxHashMap;

use super::{MIN_CONFIDENCE, SPEC_CONFIG, SpecConfig, distinct};
use crate::snapshot::{Doc, DocClass, FileEntry, FileKind, SpecRef};

/// The confidence that a file implements a section which names it by its path.
const NAMED_CONFIDENCE: f64 = 0.9;

/// A document with this many marks of numbered sections is a spec, whatever its name.
const MIN_SECTION_MARKS: usize = 3;

/// A title is cut after this many bytes.
const MAX_TITLE: usize = 160;

/// The class of the document at `file`, and its title if it has one.
pub fn read(config: &SpecConfig, file: &str, text: &Text) -> (Doc, Option<String>) {
    let parsed = markdown::parse(text.raw());
    let is_section = |heading: &&Heading| match heading.level {
        2 => true,
        3 => is_numbered_item(&heading.text),
        _ => false,
    };
    let doc = Doc {
        doc_class: classify(config, file, || section_marks(text.raw(), &parsed)),
        is_canonical_spec: false,
        spec_version: None,
        section_count: headings(text.raw(), &parsed).filter(is_section).count(),
    };
    let title = title_span(text.raw(), &parsed)
        .map(|span| prose::cut(&prose::flatten(&text.excerpt(span)), MAX_TITLE));
    (doc, title)
}

/// The headings that start with `#`. Documents in other formats are read as Markdown too, and there a
/// line of dashes under some text need not make a heading.
fn headings<'m>(text: &str, parsed: &'m Markdown) -> impl Iterator<Item = &'m Heading> {
    parsed
        .headings
        .iter()
        .filter(|heading| text[heading.bytes.clone()].starts_with('#'))
}

/// The `title` of the front matter, or else the first heading of the top level.
fn title_span(text: &str, parsed: &Markdown) -> Option<Span> {
    let rest_of_line = |start: usize| {
        let line = text[start..].lines().next().unwrap_or_default();
        Span::new(start as u32, (start + line.len()) as u32)
    };
    if let Some(front_matter) = &parsed.front_matter {
        let mut offset = front_matter.start;
        for line in text[front_matter.clone()].split_inclusive('\n') {
            if line.starts_with("title:") {
                return Some(rest_of_line(offset + "title:".len()));
            }
            offset += line.len();
        }
    }
    let first = headings(text, parsed).find(|heading| heading.level == 1)?;
    Some(rest_of_line(first.bytes.start + "#".len()))
}

/// The number that a heading starts with: `8.1` for `§8.1 Sessions`.
fn section_number(heading: &str) -> Option<&str> {
    let heading = heading.trim_start_matches('§').trim_start();
    let rest = heading
        .trim_start_matches(|character: char| character.is_ascii_digit() || character == '.');
    let written = &heading[..heading.len() - rest.len()];
    let starts_word = !written.ends_with('.') && rest.starts_with(char::is_alphanumeric);
    if starts_word || !written.starts_with(char::is_numeric) {
        return None;
    }
    Some(written.trim_end_matches('.'))
}

/// Whether a heading starts as `2.` or `2.1` does, and not with a mere number such as `404`.
fn is_numbered_item(heading: &str) -> bool {
    heading
        .split_once('.')
        .is_some_and(|(number, _)| number.parse::<u64>().is_ok())
}

/// How often the text has `§8`, or a heading with as many numbers as its level, as `## 8.1` has.
fn section_marks(text: &str, parsed: &Markdown) -> usize {
    let signs = text
        .split('§')
        .skip(1)
        .filter(|after| after.starts_with(char::is_numeric));
    let numbered = headings(text, parsed).filter(|heading| {
        // A number that is a link, as in `## [1.2.0]`, is a version.
        let written = text[heading.bytes.clone()].trim_start_matches(['#', ' ']);
        let parts = section_number(written).map_or(0, |number| number.split('.').count());
        matches!(heading.level, 2 | 3)
            && parts >= usize::from(heading.level)
            && !written.starts_with('§')
    });
    signs.count() + numbered.count()
}

fn classify(config: &SpecConfig, file: &str, count_marks: impl FnOnce() -> usize) -> DocClass {
    let is_among = |paths: &[String]| paths.iter().any(|path| path == file);
    if config.canonical.as_deref() == Some(file) || is_among(&config.supporting) {
        return DocClass::Spec;
    }

    let lower_case = file.to_lowercase();
    let name = path::name(&lower_case);
    let conventions = pattern!(
        r"^(agents|claude|contributing|style\w*|code_of_conduct|security|.*principles|.*guidelines)\.\w+$"
    );
    if is_among(&config.operational) || conventions.is_match(name) {
        return DocClass::Operational;
    }
    // The versions in a changelog look like numbered sections.
    let records = pattern!(r"change_?log|changes|history|release|news|licen[cs]e|upgrad");
    if records.is_match(&lower_case) {
        return DocClass::Informational;
    }
    let specs = pattern!(
        r"(^|[^a-z])(design|spec(ification)?|plan|roadmap|architecture)s?([^a-z].*)?\.md$"
    );
    if specs.is_match(name) || count_marks() >= MIN_SECTION_MARKS {
        DocClass::Spec
    } else {
        DocClass::Informational
    }
}

/// Marks the canonical spec, and gives the source files that name no section those that can be
/// inferred. `read` gives the text of a file. Returns what the user should know of the choice.
pub fn link_to_spec(
    config: &SpecConfig,
    files: &mut [FileEntry],
    read: impl Fn(&str) -> String,
) -> Vec<String> {
    let mut notes = Vec::new();
    for named in config.documents() {
        if files.iter().all(|file| file.path != *named) {
            let named = redact::clean(named);
            notes.push(format!(
                "{SPEC_CONFIG} names {named}, which is not in the source."
            ));
        }
    }

    let mut spec_text = String::new();
    let candidates = candidates(config, files, &read);
    if let Some((&chosen, others)) = candidates.split_first() {
        if config.canonical.is_none() {
            notes.push(note_on_choice(files, chosen, others));
        }
        spec_text = read(&files[chosen].path);
        if let Some(doc) = &mut files[chosen].doc {
            doc.is_canonical_spec = true;
            doc.spec_version = config.version.clone();
        }
    }

    let sections_by_path = sections_by_path(&spec_text);
    for file in files {
        if file.kind != FileKind::Source || !file.spec_refs.is_empty() {
            continue;
        }
        let mut sections = sections_by_path
            .get(file.path.as_str())
            .cloned()
            .unwrap_or_default();
        for (tag, section) in &config.sections_by_tag {
            if file.tags.contains(tag) && section.confidence >= MIN_CONFIDENCE {
                sections.push(section.clone());
            }
        }
        file.spec_refs = distinct(sections.into_iter());
    }
    notes
}

/// The positions of the documents that may be the canonical spec, the likeliest first.
fn candidates(
    config: &SpecConfig,
    files: &[FileEntry],
    read: &impl Fn(&str) -> String,
) -> Vec<usize> {
    let mut positions = Vec::new();
    for (position, file) in files.iter().enumerate() {
        let class = file.doc.as_ref().map(|doc| doc.doc_class);
        let named = config.canonical.as_ref();
        if class == Some(DocClass::Spec) && named.is_none_or(|named| *named == file.path) {
            positions.push(position);
        }
    }
    positions.sort_by_cached_key(|position| {
        let path = &files[*position].path;
        let text = read(path);
        let marks = section_marks(&text, &markdown::parse(&text));
        (Reverse(marks), path.matches('/').count())
    });
    positions
}

fn note_on_choice(files: &[FileEntry], chosen: usize, others: &[usize]) -> String {
    let mut note = format!(
        "Took {} for the canonical spec, by its name and its numbered sections.",
        files[chosen].path
    );
    if !others.is_empty() {
        let paths = others.iter().map(|other| files[*other].path.clone());
        note += &format!(" Other candidates: {}.", some_of(paths, 3));
    }
    note + &format!(" Name another in .codemap/{SPEC_CONFIG}.")
}

/// For each path that a spec names, the numbered sections that name it.
fn sections_by_path(text: &str) -> FxHashMap<&str, Vec<SpecRef>> {
    let parsed = markdown::parse(text);
    let mut sections: FxHashMap<&str, Vec<SpecRef>> = FxHashMap::default();
    for (index, heading) in parsed.headings.iter().enumerate() {
        let Some(number) = section_number(&heading.text) else {
            continue;
        };
        let next = parsed.headings.get(index + 1);
        let end = next.map_or(text.len(), |next| next.bytes.start);
        let paths = pattern!(r"[\w.-]+(/[\w.-]+)*\.\w+");
        for path in paths.find_iter(&text[heading.bytes.start..end]) {
            sections
                .entry(path.as_str().trim_start_matches("./"))
                .or_default()
                .push(SpecRef::inferred(number, NAMED_CONFIDENCE));
        }
    }
    sections
}
