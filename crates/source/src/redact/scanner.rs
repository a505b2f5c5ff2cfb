//! The text that is being searched, and the secrets found in it so far.

use std::cell::OnceCell;
use std::ops::Range;

use super::file_kind::Syntax;
use super::names::Strength;
use super::{MASK, literals, random, values};

/// How far a search continues from the name or the program that started it. This keeps the time
/// linear.
const MAX_REACH: usize = 16 * 1024;

/// The most bytes that are read as one word without quotes. The rest of a longer secret is sure to
/// look random.
const MAX_WORD: usize = 512;

/// How much of a line is read before a match. A minified file is one long line, so there must be a
/// limit.
const MAX_LOOK_BACK: usize = 160;

struct Secret {
    range: Range<usize>,
    /// Whether its own format says that it is a secret.
    has_known_format: bool,
}

pub(super) struct Scanner<'t> {
    pub text: &'t str,
    pub syntax: Syntax,
    literals: OnceCell<Vec<Range<usize>>>,
    found: Vec<Secret>,
}

impl<'t> Scanner<'t> {
    pub fn new(text: &'t str, syntax: Syntax) -> Self {
        Self {
            text,
            syntax,
            literals: OnceCell::new(),
            found: Vec::new(),
        }
    }

    /// Returns the content of the one-line string literal that contains the byte `at`.
    pub fn literal_around(&self, at: usize) -> Option<Range<usize>> {
        let all = self
            .literals
            .get_or_init(|| literals::on_one_line(self.text, self.syntax == Syntax::Code));
        let next = all.get(all.partition_point(|literal| literal.end <= at))?;
        next.contains(&at).then(|| next.clone())
    }

    /// Returns the text before `at` on its line, up to [`MAX_LOOK_BACK`] bytes.
    pub fn line_before(&self, at: usize) -> &'t str {
        let window = &self.text[self
            .text
            .ceil_char_boundary(at.saturating_sub(MAX_LOOK_BACK))
            ..at];
        memchr::memrchr(b'\n', window.as_bytes())
            .map_or(window, |line_break| &window[line_break + 1..])
    }

    /// Returns the text from its start to as far as a search from `at` may go.
    pub fn within_reach(&self, at: usize) -> &'t str {
        &self.text[..self.text.floor_char_boundary(at + MAX_REACH)]
    }

    /// Whether `at` is on a line that starts with a comment marker.
    pub fn is_in_comment(&self, at: usize) -> bool {
        let line = self.line_before(at).trim_start();
        ["//", "/*", "* ", "# ", "-- ", "<!--"]
            .iter()
            .any(|marker| line.starts_with(marker))
    }

    /// Masks `range` unconditionally.
    pub fn mask(&mut self, range: Range<usize>) {
        self.add(Secret {
            range,
            has_known_format: false,
        });
    }

    /// Masks a secret whose own format identifies it.
    pub fn mask_token(&mut self, range: Range<usize>) {
        self.add(Secret {
            range,
            has_known_format: true,
        });
    }

    /// Masks the value at `range`, unless it is harmless for a `name` of this strength.
    pub fn offer(&mut self, range: Range<usize>, strength: Strength, name: &str) {
        if let Some(part) = values::secret_part(&self.text[range.clone()], strength, name) {
            self.mask(range.start + part.start..range.start + part.end);
        }
    }

    fn add(&mut self, secret: Secret) {
        let value = &self.text[secret.range.clone()];
        // An existing mask stays as it is, even if the end of an excerpt has cut it short.
        let mask_name = MASK.trim_matches(['[', ']']);
        let is_cut_mask = value
            .strip_suffix('…')
            .is_some_and(|start| MASK.starts_with(start));
        if !is_cut_mask
            && value
                .split(mask_name)
                .any(|piece| piece.contains(char::is_alphanumeric))
        {
            self.found.push(secret);
        }
    }

    /// Forgets every secret that could also be an ordinary word or a sample.
    pub fn keep_evident(&mut self) {
        let text = self.text;
        self.found.retain(|secret| {
            secret.has_known_format || random::looks_random(&text[secret.range.clone()])
        });
    }

    /// Returns the secrets in order, merging those that touch.
    pub fn finish(mut self) -> Vec<Range<usize>> {
        self.found.sort_by_key(|secret| secret.range.start);
        let mut joined: Vec<Range<usize>> = Vec::new();
        for Secret { range, .. } in self.found {
            match joined.last_mut() {
                Some(last) if range.start <= last.end => last.end = last.end.max(range.end),
                _ => joined.push(range),
            }
        }
        joined
    }
}

/// Cuts `text` where a word that starts at `at` must end at the latest.
pub(super) fn within_word(text: &str, at: usize) -> &str {
    &text[..text.floor_char_boundary(at + MAX_WORD)]
}

/// Finds the first character from `at` on for which `skipped` is false.
pub(super) fn skip(text: &str, at: usize, skipped: impl Fn(char) -> bool) -> usize {
    text.len() - text[at..].trim_start_matches(skipped).len()
}

/// Finds the first character from `at` on that is not a space or a tab.
pub(super) fn skip_blanks(text: &str, at: usize) -> usize {
    skip(text, at, |c| c == ' ' || c == '\t')
}

/// The position of the line break that follows `at`, or of the end.
pub(super) fn line_end(text: &str, at: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &text.as_bytes()[at..]).map_or(text.len(), |length| at + length)
}

/// Yields the trimmed range and the indentation of each line from `at` on.
pub(super) fn trimmed_lines(
    text: &str,
    mut at: usize,
) -> impl Iterator<Item = (Range<usize>, usize)> {
    text[at..].split_inclusive('\n').map(move |line| {
        let indent = line.len() - line.trim_start().len();
        let start = at + indent;
        at += line.len();
        (start..start + line.trim().len(), indent)
    })
}

pub(super) fn is_identifier_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// Whether `word` is in `list`, whose entries are separated by spaces.
pub(super) fn is_among(word: &str, list: &str) -> bool {
    // Most words are in no list, and a search for a substring finds that out much faster than
    // splitting does.
    list.contains(word) && list.split_ascii_whitespace().any(|listed| listed == word)
}
