//! The words and filters of a query, and how well a name matches them.

use coderec_facts::snake_case;
use coderec_facts::snapshot::SpecRef;

/// What a word is worth, by the best of the texts that has it.
const IN_BARE_NAME: i32 = 30;
const IN_FULL_NAME: i32 = 22;
const IN_PATH: i32 = 10;
const IN_DOC: i32 = 8;

/// What is added where the whole query is the name, as it is written or in another letter case.
const EXACT_BONUS: i32 = 70;
const OTHER_CASE_BONUS: i32 = 50;

/// The score of a name that is the query's words with nothing between them.
const JOINED_SCORE: i32 = 100;

/// A name loses a point for every three letters that the query lacks, up to this many letters.
const MAX_SPARE_LETTERS: usize = 24;

/// The texts by which something can be found.
#[derive(Clone, Copy, Default)]
pub(super) struct Texts<'t> {
    pub full_name: &'t str,
    pub bare_name: &'t str,
    pub path: &'t str,
    pub doc: &'t str,
}

#[derive(Default)]
pub(super) struct Query {
    /// What is left once the filters are taken out.
    pub text: String,
    /// The words of that, in lower case.
    words: Vec<String>,
    /// The same, with nothing between them.
    joined: String,
    pub tags: Vec<String>,
    pub sections: Vec<String>,
}

impl Query {
    pub fn parse(written: &str) -> Self {
        let mut query = Self::default();
        let mut terms = Vec::new();
        for term in written.split_whitespace() {
            if let Some(tag) = term.strip_prefix("tag:") {
                query.tags.push(tag.to_lowercase());
            } else if let Some(section) = term.strip_prefix("spec:").or(term.strip_prefix('§')) {
                let number = section.trim_start_matches('§');
                query.sections.push(format!("§{number}"));
            } else {
                terms.push(term);
            }
        }
        query.text = terms.join(" ").replace("::", ".");
        for identifier in query
            .text
            .split(|character: char| !character.is_alphanumeric())
        {
            for word in snake_case(identifier).split('_') {
                if !word.is_empty() {
                    query.words.push(word.to_lowercase());
                }
            }
        }
        query.joined = query.words.concat();
        query
    }

    /// Whether something with these tags and spec sections passes the filters.
    pub fn admits(&self, tags: &[String], sections: &[SpecRef]) -> bool {
        let implements = |wanted: &String| {
            sections.iter().any(|reference| {
                let below = reference.section.strip_prefix(wanted);
                below.is_some_and(|below| below.is_empty() || below.starts_with('.'))
            })
        };
        self.tags.iter().all(|tag| tags.contains(tag)) && self.sections.iter().all(implements)
    }

    /// How well something matches. Every word must be in one of its texts, and at least one in its
    /// name or its doc.
    pub fn score(&self, texts: Texts) -> Option<i32> {
        if self.words.is_empty() {
            return self.text.is_empty().then_some(0);
        }
        let names = [texts.full_name, texts.bare_name];
        let is_exact = names.contains(&self.text.as_str());
        // `sendalerts` is two words, though nothing in it says so.
        if self.words.len() > 1 && !is_exact && texts.bare_name.eq_ignore_ascii_case(&self.joined) {
            return Some(JOINED_SCORE);
        }

        let weighted = [
            (texts.bare_name, IN_BARE_NAME),
            (texts.full_name, IN_FULL_NAME),
            (texts.path, IN_PATH),
            (texts.doc, IN_DOC),
        ];
        let mut sum = 0;
        for word in &self.words {
            let (_, weight) = weighted.iter().find(|(text, _)| has_word(text, word))?;
            sum += weight;
        }
        let is_own = |word: &String| has_word(texts.full_name, word) || has_word(texts.doc, word);
        if !self.words.iter().any(is_own) {
            return None;
        }

        let bonus = if is_exact {
            EXACT_BONUS
        } else if names
            .iter()
            .any(|name| name.eq_ignore_ascii_case(&self.text))
        {
            OTHER_CASE_BONUS
        } else {
            0
        };
        let spare_letters = texts.bare_name.len().saturating_sub(self.text.len());
        let penalty = spare_letters.min(MAX_SPARE_LETTERS) as i32 / 3;
        Some(sum * 2 / self.words.len() as i32 + bonus - penalty)
    }
}

/// Whether `word`, which is in lower case, starts a word of `text`.
fn has_word(text: &str, word: &str) -> bool {
    let bytes = text.as_bytes();
    let starts_word = |offset: usize| {
        if offset == 0 || !bytes[offset - 1].is_ascii_alphabetic() {
            return true;
        }
        // A capital starts a word in `sendAlert`, and in `HTTPServer`.
        bytes[offset].is_ascii_uppercase()
            && (bytes[offset - 1].is_ascii_lowercase()
                || bytes.get(offset + 1).is_some_and(u8::is_ascii_lowercase))
    };
    let mut windows = bytes.windows(word.len().max(1)).enumerate();
    windows
        .any(|(offset, window)| window.eq_ignore_ascii_case(word.as_bytes()) && starts_word(offset))
}
