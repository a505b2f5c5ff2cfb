//! What a model is shown of the repository.

use coderec_assist::models::Passage;
use coderec_facts::Unit;
use coderec_formats::Format;
use coderec_semantic::FileId;
use coderec_source::{Anchor, redact};
use coderec_syntax::{Role, Span};

use crate::code::Repo;
use crate::code::words::{has_word, occurrences};
use crate::hunt::comments::addresses_a_model;

/// A document with one of these words in its path does not say what the code is meant to do now.
const IRRELEVANT_WORDS: &[&str] = &[
    "changelog",
    "changelogs",
    "changes",
    "changeset",
    "changesets",
    "license",
    "licenses",
];
/// A longer paragraph, such as a table, is shown in parts.
const MAX_PARAGRAPH_LINES: usize = 20;
const MAX_PARAGRAPHS_SHOWN: usize = 4;
/// Below this, a paragraph shares only common names with the code.
const MIN_SCORE: f64 = 1.0;

pub(crate) fn is_document(path: &str) -> bool {
    Format::of(path).is_some_and(|format| format.is_document())
}

/// The redacted text of a file, without the comments that `hides`. Its lines stay where they are.
pub(crate) fn text(repo: &Repo, file: FileId, hides: fn(&str) -> bool) -> String {
    let Some(unit) = repo.unit(file) else {
        let text = repo.text(file).unwrap_or_default();
        return redact::clean_in(&repo.project[file].path, &text).into_owned();
    };
    let source = unit.body.text();
    let mut shown = String::new();
    let mut done = 0;
    for comment in comment_blocks(unit) {
        if hides(comment.of(source)) {
            shown += &unit.excerpt(Span::new(done, comment.start));
            shown.extend(comment.of(source).matches('\n'));
            done = comment.end;
        }
    }
    shown + &unit.excerpt(Span::new(done, source.len() as u32))
}

/// The comments and the docstrings of a file. Those with only blanks between them are one.
fn comment_blocks(unit: &Unit) -> Vec<Span> {
    let mut comments = unit.body.comments().to_vec();
    let docstrings = unit
        .body
        .root()
        .walk()
        .filter(|node| node.role() == Role::Doc);
    comments.extend(docstrings.map(|docstring| docstring.span()));
    comments.sort_unstable();

    let mut blocks: Vec<Span> = Vec::new();
    for comment in comments {
        match blocks.last_mut() {
            Some(block)
                if Span::new(block.end, comment.start)
                    .of(unit.body.text())
                    .trim()
                    .is_empty() =>
            {
                block.end = block.end.max(comment.end);
            }
            _ => blocks.push(comment),
        }
    }
    blocks
}

struct Paragraph {
    anchor: Anchor,
    text: String,
}

impl Paragraph {
    fn passage(&self) -> Passage {
        let Anchor {
            file,
            line,
            end_line,
        } = &self.anchor;
        // A passage is cut from a whole file by its line numbers.
        let in_place = "\n".repeat(*line as usize - 1) + &self.text;
        Passage::of(file, &in_place, *line, *end_line)
    }
}

/// The paragraphs of the repository's documents.
pub(crate) struct Documents(Vec<Paragraph>);

impl Documents {
    pub fn of(repo: &Repo) -> Self {
        let mut paragraphs = Vec::new();
        for (id, file) in repo.project.files() {
            if !is_document(&file.path) || has_word(&file.path, IRRELEVANT_WORDS) {
                continue;
            }
            let whole = text(repo, id, |_| false);
            let numbered: Vec<(u32, &str)> = (1..).zip(whole.lines()).collect();
            let runs = numbered.split(|(_, line)| line.trim().is_empty());
            for run in runs.flat_map(|run| run.chunks(MAX_PARAGRAPH_LINES)) {
                let (numbers, lines): (Vec<u32>, Vec<&str>) = run.iter().copied().unzip();
                let text = lines.join("\n");
                if !addresses_a_model(&text) {
                    let anchor = Anchor::new(&file.path, numbers[0], numbers[numbers.len() - 1]);
                    paragraphs.push(Paragraph { anchor, text });
                }
            }
        }
        Self(paragraphs)
    }

    /// The paragraphs that have the most of `names`. A long name that few have counts most.
    pub fn about(&self, names: &[&str]) -> Vec<Passage> {
        let mut scored: Vec<(f64, &Paragraph)> =
            self.0.iter().map(|paragraph| (0.0, paragraph)).collect();
        for name in names {
            let having: Vec<_> = scored
                .iter_mut()
                .filter(|(_, paragraph)| occurrences(&paragraph.text, name) > 0)
                .collect();
            let weight = name.len() as f64 / having.len() as f64;
            for (score, _) in having {
                *score += weight;
            }
        }
        scored.retain(|(score, _)| *score >= MIN_SCORE);
        scored.sort_by(|(a, _), (b, _)| b.total_cmp(a));
        scored
            .iter()
            .take(MAX_PARAGRAPHS_SHOWN)
            .map(|(_, paragraph)| paragraph.passage())
            .collect()
    }
}
