//! Cuts one file into words.

use coderec_semantic::{FileId, FileRole};
use coderec_source::path;
use coderec_syntax::Family;
use rustc_hash::FxHashMap;

use super::regions::{self, Region};
use super::{Mention, Phrase, Place, Scope, Words, base, is_doc, key};
use crate::Facts;

/// A larger file that is no source is data.
const MAX_DATA_BYTES: usize = 1 << 20;
/// A longer run is an encoded blob, and no path or name.
const MAX_PHRASE_BYTES: usize = 200;
/// Source has about one distinct word for this many bytes.
const BYTES_PER_WORD: usize = 48;
/// A large file repeats its words, so no more room than this is made for them in advance.
const MAX_RESERVED_WORDS: usize = 4096;

const QUOTES: [char; 3] = ['"', '\'', '`'];

/// The class of the bytes that make up identifiers.
const WORD: u8 = 1;
/// The class of the bytes that may join the words of a phrase.
const JOINT: u8 = 2;

const CLASSES: [u8; 256] = {
    let mut classes = [WORD; 256];
    let mut byte = 0u8;
    while byte < 0x80 {
        classes[byte as usize] = match byte {
            b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' | b'_' => WORD,
            b'.' | b'/' | b'-' | b'@' | b'*' => JOINT,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

fn is_word(byte: u8) -> bool {
    CLASSES[usize::from(byte)] == WORD
}

fn is_quote(byte: u8) -> bool {
    QUOTES.contains(&char::from(byte))
}

struct Scanner<'s> {
    file: FileId,
    scope: &'s Scope<'s>,
    /// Whether `name!` calls a macro, which no function of that name is used by.
    skips_macros: bool,
    line: u32,
    /// For each word in each place, its first line and its count.
    seen: FxHashMap<(u64, Place), (u32, u32)>,
    found: Words,
}

pub(super) fn file(facts: &Facts, id: FileId, scope: &Scope) -> Option<Words> {
    let file = &facts.project()[id];
    let is_code = file
        .family()
        .is_some_and(|family| !family.spec().is_markup());
    let is_mdx = path::extension(&file.path) == "mdx";
    let is_document = !is_code && is_doc(&file.path);
    if is_document && !is_mdx && scope.vocabulary.is_some() {
        return None;
    }
    let mut scanner = Scanner {
        file: id,
        scope,
        skips_macros: file.family() == Some(Family::Rust),
        line: 1,
        seen: FxHashMap::default(),
        found: Words::default(),
    };
    if is_code && file.role == FileRole::Product {
        let unit = facts.unit(id)?;
        scanner.read(unit.body.text(), &regions::of_code(unit), Place::Code);
    } else {
        let text = facts.read(id)?;
        if file.language.is_none() && text.len() > MAX_DATA_BYTES {
            return None;
        }
        let (regions, usual) = if is_code {
            (Vec::new(), Place::Code)
        } else if is_mdx {
            // MDX imports components, and uses them as tags.
            (
                regions::of_lines(&text, &["import ", "<"], Place::Text),
                Place::Doc,
            )
        } else if is_document {
            (Vec::new(), Place::Doc)
        } else if file.language.is_some_and(|language| !language.is_program) {
            (regions::of_markup(&text), Place::Text)
        } else {
            (
                regions::of_lines(&text, &["# "], Place::Comment),
                Place::Text,
            )
        };
        scanner.read(&text, &regions, usual);
    }
    let mentions = scanner
        .seen
        .into_iter()
        .map(|((word, place), (line, count))| Mention {
            word,
            file: id,
            place,
            line,
            count,
        });
    Some(Words {
        files: usize::from(file.language.is_some()),
        mentions: mentions.collect(),
        ..scanner.found
    })
}

impl Scanner<'_> {
    /// Goes through the runs of words and joints. Those outside `regions` have the place `usual`.
    fn read(&mut self, text: &str, mut regions: &[Region], usual: Place) {
        let vocabulary = self.scope.vocabulary;
        if vocabulary.is_none() {
            self.seen
                .reserve((text.len() / BYTES_PER_WORD).min(MAX_RESERVED_WORDS));
        }
        let notes_code = vocabulary.is_none_or(|vocabulary| vocabulary.counts_in_code);
        let bytes = text.as_bytes();
        let mut end = 0;
        while let Some(&first) = bytes.get(end) {
            if CLASSES[usize::from(first)] == 0 {
                self.line += u32::from(first == b'\n');
                end += 1;
                continue;
            }
            let start = end;
            let mut classes = 0;
            while let Some(class @ 1..) = bytes.get(end).map(|byte| CLASSES[usize::from(*byte)]) {
                classes |= class;
                end += 1;
            }
            while regions
                .first()
                .is_some_and(|(span, _)| span.end as usize <= start)
            {
                regions = &regions[1..];
            }
            let place = match regions.first() {
                Some((span, place)) if span.start as usize <= start => *place,
                _ => usual,
            };
            if vocabulary.is_some() && !place.is_active() {
                continue;
            }
            let run = &text[start..end];
            let is_one_word = classes == WORD;
            if notes_code || place != Place::Code {
                self.identifiers(run, is_one_word, &bytes[end..], place);
            }
            // The strings of a file that has no tree are known only by their quotes.
            let follows_quote = start > 0 && is_quote(bytes[start - 1]);
            if (place == Place::Code && !follows_quote) || run.len() > MAX_PHRASE_BYTES {
                continue;
            }
            if !is_one_word || place == Place::Text {
                self.phrase(run, place);
            }
            let precedes_quote = bytes.get(end).copied().is_some_and(is_quote);
            if place < Place::Import && (follows_quote || precedes_quote) {
                self.affixes(&text[..start], run, &text[end..]);
            }
        }
    }

    fn note(&mut self, word: &str, place: Place) {
        let key = key(word);
        if self
            .scope
            .vocabulary
            .is_none_or(|vocabulary| vocabulary.keys.contains(&key))
        {
            let (_, count) = self.seen.entry((key, place)).or_insert((self.line, 0));
            *count += 1;
        }
    }

    fn new_phrase(&self, name: &str, text: &str, place: Place) -> Phrase {
        Phrase {
            key: key(name),
            file: self.file,
            line: self.line,
            place,
            text: text.into(),
        }
    }

    /// Notes each identifier of a run.
    fn identifiers(&mut self, mut run: &str, is_one_word: bool, after: &[u8], place: Place) {
        if !is_one_word {
            while let Some(joint) = run.bytes().position(|byte| !is_word(byte)) {
                self.identifier(&run[..joint], place);
                run = &run[joint + 1..];
            }
        }
        let is_macro = self.skips_macros && after.starts_with(b"!") && !after.starts_with(b"!=");
        if !is_macro {
            self.identifier(run, place);
        }
    }

    fn identifier(&mut self, word: &str, place: Place) {
        // In a string or a config file, a key may start with a digit.
        if let Some(first) = word.bytes().next()
            && (!first.is_ascii_digit() || place == Place::Text)
        {
            self.note(word, place);
        }
    }

    /// Notes a run as a whole, and keeps it if it may be the path of a source file or a folder.
    fn phrase(&mut self, run: &str, place: Place) {
        let trimmed = run.trim_end_matches('.');
        if trimmed.bytes().all(is_word) {
            if place == Place::Text {
                self.path(trimmed, run, place);
            }
            return;
        }
        self.compounds(trimmed, place);
        if place == Place::Comment {
            return;
        }
        let last = trimmed
            .rsplit('/')
            .find(|name| !name.is_empty() && !name.contains('*'))
            .unwrap_or_default();
        let stem = base(last);
        if !trimmed.contains('/') {
            // A dotted name ends in a module, or in a module and something that it declares.
            for name in last.rsplit('.').take(2).filter(|name| *name != stem) {
                self.path(name, run, place);
            }
        }
        self.path(stem, run, place);
    }

    fn path(&mut self, last_name: &str, run: &str, place: Place) {
        if self.scope.path_names.contains(last_name) {
            let phrase = self.new_phrase(last_name, run, place);
            self.found.paths.push(phrase);
        }
    }

    /// Notes a run with joints in it, and those of its parts that have joints too.
    fn compounds(&mut self, run: &str, place: Place) {
        let mut note_part = |part: &str| {
            if part.len() < run.len() && !part.bytes().all(is_word) {
                self.note(part, place);
            }
        };
        if run.contains('/') {
            // A path holds the names of packages, with a scope or without.
            for tail in std::iter::successors(Some(run), |tail| Some(tail.split_once('/')?.1)) {
                let mut ends = tail
                    .match_indices('/')
                    .map(|(at, _)| at)
                    .chain([tail.len()]);
                if let Some(end) = ends.next() {
                    note_part(&tail[..end]);
                }
                if tail.starts_with('@')
                    && let Some(end) = ends.next()
                {
                    note_part(&tail[..end]);
                }
            }
        }
        note_part(run.rsplit('.').next().unwrap_or_default());
        self.note(run, place);
    }

    /// Keeps a string that is joined to something computed.
    fn affixes(&mut self, before: &str, run: &str, after: &str) {
        const PLACEHOLDERS: [&str; 7] = ["$", "#{", "{", "%s", "%d", "%v", "<%"];
        let is_interpolated = PLACEHOLDERS.iter().any(|start| after.starts_with(start));
        let is_concatenated = after.strip_prefix(QUOTES).is_some_and(|rest| {
            run.ends_with(['_', '.'])
                || rest.trim_start_matches(' ').starts_with(['+', '~'])
                || rest.starts_with(" .")
        });
        if before.ends_with(QUOTES) && (is_interpolated || is_concatenated) {
            let phrase = self.new_phrase(run, run, Place::Text);
            self.found.starts.push(phrase);
        }

        let follows_operator = before
            .strip_suffix(QUOTES)
            .is_some_and(|code| code.strip_suffix(' ').unwrap_or(code).ends_with(['+', '.']));
        let suffix = if before.ends_with('%') {
            // The first letter belongs to the placeholder, as in `%s_count`.
            run.strip_prefix(['s', 'd', 'v'])
        } else if before.ends_with('}') || follows_operator {
            Some(run)
        } else {
            None
        };
        if let Some(suffix) = suffix
            && suffix.len() > 2
            && after.starts_with(QUOTES)
        {
            let phrase = self.new_phrase(suffix, suffix, Place::Text);
            self.found.ends.push(phrase);
        }
    }
}
