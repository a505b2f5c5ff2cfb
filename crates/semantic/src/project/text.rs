//! A file's text, which gives out only redacted excerpts.

use std::ops::Range;
use std::sync::Arc;

use coderec_source::text::Lines;
use coderec_source::{Anchor, prose, redact};
use coderec_syntax::Span;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Redacted words of the source, and where they stand.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Quote {
    pub text: String,
    pub anchor: Anchor,
}

pub struct Text {
    path: String,
    text: String,
    lines: Lines,
    secrets: Arc<[Range<usize>]>,
}

impl Text {
    pub(super) fn new(path: String, text: String, secrets: Arc<[Range<usize>]>) -> Self {
        Self {
            path,
            lines: Lines::new(&text),
            text,
            secrets,
        }
    }

    /// The text to search in, with its secrets. Show what is found only through [`Self::excerpt`].
    pub fn raw(&self) -> &str {
        &self.text
    }

    pub fn whole(&self) -> Span {
        Span::new(0, self.text.len() as u32)
    }

    pub fn excerpt(&self, span: Span) -> String {
        redact::excerpt(&self.text, &self.secrets, span.range())
    }

    /// The code of `span` on one line, with single spaces.
    pub fn flat(&self, span: Span) -> Quote {
        Quote {
            text: prose::flat_code(&self.excerpt(span)),
            anchor: self.anchor(span),
        }
    }

    /// The lines of `anchor`.
    pub fn span_of(&self, anchor: &Anchor) -> Option<Span> {
        self.lines
            .bytes_of(anchor.line, anchor.end_line)
            .map(|bytes| Span::new(bytes.start as u32, bytes.end as u32))
    }

    pub fn anchor(&self, span: Span) -> Anchor {
        let (first, last) = self.lines.lines_of(span.range());
        Anchor::new(&self.path, first, last)
    }

    /// `span`, starting at the start of its line if it has several and only blanks come before it.
    pub fn with_indent(&self, span: Span) -> Span {
        let before = self.text[..span.start as usize].trim_end_matches([' ', '\t']);
        let is_first = before.is_empty() || before.ends_with('\n');
        if is_first && span.of(&self.text).contains('\n') {
            Span::new(before.len() as u32, span.end)
        } else {
            span
        }
    }

    /// One line, without its indentation.
    pub fn line(&self, line: u32) -> Option<Quote> {
        let bytes = self.lines.bytes_of(line, line)?;
        let text = redact::excerpt(&self.text, &self.secrets, bytes)
            .trim()
            .to_owned();
        Some(Quote {
            text,
            anchor: Anchor::line(&self.path, line),
        })
    }

    /// The paragraphs of the comment or document at `span`, each as its sentences.
    ///
    /// `strip` takes the markers off a line, or gives nothing for a line that is not prose.
    pub fn paragraphs(&self, span: Span, strip: impl FnMut(&str) -> &str) -> Vec<Vec<Quote>> {
        self.openings(span, [usize::MAX; 2], strip)
    }

    /// The same for only so many paragraphs, and so many sentences of each.
    pub fn openings(
        &self,
        span: Span,
        [max_paragraphs, max_sentences]: [usize; 2],
        mut strip: impl FnMut(&str) -> &str,
    ) -> Vec<Vec<Quote>> {
        let mut paragraphs = Vec::new();
        let mut joined = String::new();
        // Where each line starts in `joined`, with its number.
        let mut starts = Vec::<(usize, u32)>::new();
        let excerpt = self.excerpt(span);
        for (number, line) in (self.anchor(span).line..).zip(excerpt.lines().chain([""])) {
            let line = strip(line);
            let starts_item = ["- ", "* ", "@", ":param", ":return"]
                .iter()
                .any(|mark| line.starts_with(mark));
            if (line.is_empty() || starts_item) && !joined.is_empty() {
                let line_at =
                    |at: usize| starts[starts.partition_point(|(start, _)| *start <= at) - 1].1;
                let quote = |range: Range<usize>| Quote {
                    anchor: Anchor::new(&self.path, line_at(range.start), line_at(range.end - 1)),
                    // Joining lines may bring a name and its secret together.
                    text: redact::clean(&joined[range]).into_owned(),
                };
                paragraphs.push(
                    prose::sentences(&joined)
                        .into_iter()
                        .take(max_sentences)
                        .map(quote)
                        .collect(),
                );
                if paragraphs.len() == max_paragraphs {
                    break;
                }
                joined.clear();
                starts.clear();
            }
            if !line.is_empty() {
                starts.push((joined.len(), number));
                joined.extend([
                    &prose::flatten(line.trim_start_matches("- ").trim_start_matches("* ")),
                    " ",
                ]);
            }
        }
        paragraphs
    }
}
