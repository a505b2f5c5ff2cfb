//! The text that is being searched, and the secrets found in it so far.

use std::cell::OnceCell;
use std::ops::Range;

use super::file_kind::Syntax;
use super::names::Strength;
use super::{MASK, literals, random, values};

/// How far a search goes on from the name or the program that started it. This keeps the time
/// linear.
const REACH: usize = 16 * 1024;

/// The most bytes that are read as one word without quotes. The rest of a longer secret is sure to
/// look random.
const MAX_WORD: usize = 512;

/// How much of its line is read before a match. A minified file is one long line.
const LOOK_BACK: usize = 160;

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

    /// The content of the string literal that has the byte `at`, if that literal is on one line.
    pub fn literal_around(&self, at: usize) -> Option<Range<usize>> {
        let all = self
            .literals
            .get_or_init(|| literals::on_one_line(self.text, self.syntax == Syntax::Code));
        let next = all.get(all.partition_point(|literal| literal.end <= at))?;
        next.contains(&at).then(|| next.clone())
    }

    /// What stands before `at` on its line, or the end of that if the line is long.
    pub fn line_before(&self, at: usize) -> &'t str {
        let window = &self.text[self.text.ceil_char_boundary(at.saturating_sub(LOOK_BACK))..at];
        memchr::memrchr(b'\n', window.as_bytes())
            .map_or(window, |line_break| &window[line_break + 1..])
    }

    /// The text from its start to as far as a search from `at` may go.
    pub fn within_reach(&self, at: usize) -> &'t str {
        &self.text[..self.text.floor_char_boundary(at + REACH)]
    }

    /// Whether `at` is on a line that is all comment.
    pub fn is_in_comment(&self, at: usize) -> bool {
        let line = self.line_before(at).trim_start();
        ["//", "/*", "* ", "# ", "-- ", "<!--"]
            .iter()
            .any(|marker| line.starts_with(marker))
    }

    pub fn mask(&mut self, range: Range<usize>) {
        self.add(Secret {
            range,
            has_known_format: false,
        });
    }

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
        // What is masked stays as it is, and so does a mask that the end of an excerpt cuts short.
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

    /// The secrets in order, with those that touch joined.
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

/// `text` from its start to as far as a word that starts at `at` may go.
pub(super) fn within_word(text: &str, at: usize) -> &str {
    &text[..text.floor_char_boundary(at + MAX_WORD)]
}

/// The position of the first character from `at` on that is not `skipped`.
pub(super) fn skip(text: &str, at: usize, skipped: impl Fn(char) -> bool) -> usize {
    text.len() - text[at..].trim_start_matches(skipped).len()
}

/// The position of the first character from `at` on that is no space or tab.
pub(super) fn skip_blanks(text: &str, at: usize) -> usize {
    skip(text, at, |c| c == ' ' || c == '\t')
}

/// The position of the line break that follows `at`, or of the end.
pub(super) fn line_end(text: &str, at: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &text.as_bytes()[at..]).map_or(text.len(), |length| at + length)
}

/// The lines from `at` on, each without the blanks around it, and with how many of those it starts
/// with.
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

/// Whether `word` is one of those in `list`, which has spaces between them.
pub(super) fn is_among(word: &str, list: &str) -> bool {
    // Most words are in no list, and a search for a substring finds that out much faster than
    // splitting does.
    list.contains(word) && list.split_ascii_whitespace().any(|listed| listed == word)
}
