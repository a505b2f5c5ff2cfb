//! Cuts one file into words.

use crate::Unit;
use coderec_semantic::{FileId, FileRole};
use coderec_source::path;
use coderec_syntax::{Family, Kind, Role, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Mention, Phrase, Place, Words, base, is_doc, key};
use crate::Facts;
use coderec_source::pattern;

/// A larger file that is no source is data.
const MAX_DATA_BYTES: usize = 1 << 20;
const MAX_PHRASE_BYTES: usize = 200;

struct Scanner<'s> {
    file: FileId,
    family: Option<Family>,
    /// The names of source files and their folders.
    names: &'s FxHashSet<&'s str>,
    /// What stands in a later place is passed over.
    last: Place,
    seen: FxHashMap<(u64, Place), (u32, u32)>,
    found: Words,
}

pub(super) fn file(
    facts: &Facts,
    id: FileId,
    names: &FxHashSet<&str>,
    last: Place,
) -> Option<Words> {
    let file = &facts.project()[id];
    let family = file.family().filter(|it| *it != Family::Template);
    let mut scanner = Scanner {
        file: id,
        family,
        names,
        last,
        seen: FxHashMap::default(),
        found: Words::default(),
    };
    if family.is_some() && file.role == FileRole::Product {
        let unit = facts.unit(id)?;
        scanner.read(unit.body.text(), &regions(unit), Place::Code);
    } else {
        let text = facts
            .read(id)
            .filter(|text| file.language.is_some() || text.len() <= MAX_DATA_BYTES)?;
        match (family, is_doc(&file.path)) {
            (Some(_), _) => scanner.read(&text, &[], Place::Code),
            // MDX imports components, and uses them as tags.
            (_, true) if path::extension(&file.path) == "mdx" => scanner.read(
                &text,
                &lines(&text, &["import ", "<"], Place::Text),
                Place::Doc,
            ),
            (_, true) if last < Place::Doc => {}
            (_, true) => scanner.read(&text, &[], Place::Doc),
            _ if file.language.is_some_and(|it| !it.is_program) => scanner.read(
                &text,
                &markup_comments(&text).collect::<Vec<_>>(),
                Place::Text,
            ),
            _ => scanner.read(&text, &lines(&text, &["# "], Place::Comment), Place::Text),
        }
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

/// The lines that start with one of `marks`.
fn lines(text: &str, marks: &[&str], place: Place) -> Vec<(Span, Place)> {
    let spans = text.split_inclusive('\n').scan(0, |end, line| {
        *end += line.len() as u32;
        Some((Span::new(*end - line.len() as u32, *end), line))
    });
    spans
        .filter(|(_, line)| marks.iter().any(|it| line.trim_start().starts_with(it)))
        .map(|(span, _)| (span, place))
        .collect()
}

/// The comments of a template that no program sees.
fn markup_comments(text: &str) -> impl Iterator<Item = (Span, Place)> {
    let comments = pattern!(r"(?s)<%#.*?%>|\{# .*?#\}|\{\{--.*?--\}\}").find_iter(text);
    comments.map(|it| {
        (
            Span::new(it.start() as u32, it.end() as u32),
            Place::Comment,
        )
    })
}

/// The strings and comments of a parsed file, in order.
fn regions(unit: &Unit) -> Vec<(Span, Place)> {
    let strings = unit
        .body
        .root()
        .walk()
        .filter(|it| matches!(it.kind(), Kind::Str | Kind::Text))
        .map(|it| match it.role() {
            Role::Source => (it.span(), Place::Import),
            Role::Doc => (it.span(), Place::Comment),
            _ => (it.span(), Place::Text),
        });
    let mut all: Vec<_> = strings
        .chain(
            unit.body
                .comments()
                .iter()
                .map(|span| (*span, Place::Comment)),
        )
        .collect();
    all.extend(markup_comments(if unit.path.ends_with(".erb") {
        unit.body.text()
    } else {
        ""
    }));
    all.sort_unstable_by_key(|(span, _)| span.start);
    all
}

const WORD: u8 = 1;
/// What may join the words of a phrase.
const JOINT: u8 = 2;

const CLASSES: [u8; 256] = {
    let mut all = [WORD; 256];
    let mut byte = 0u8;
    while byte < 0x80 {
        all[byte as usize] = match byte {
            b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' | b'_' => WORD,
            b'.' | b'/' | b'-' | b'@' | b'*' => JOINT,
            _ => 0,
        };
        byte += 1;
    }
    all
};

fn is_word(byte: u8) -> bool {
    CLASSES[usize::from(byte)] == WORD
}

impl Scanner<'_> {
    fn read(&mut self, text: &str, mut regions: &[(Span, Place)], usual: Place) {
        let bytes = text.as_bytes();
        let mut at = 0;
        let mut line = 1;
        self.seen.reserve((text.len() / 48).min(4096));
        while let Some(&first) = bytes.get(at) {
            if CLASSES[usize::from(first)] == 0 {
                line += u32::from(first == b'\n');
                at += 1;
                continue;
            }
            let mut end = at;
            let mut classes = 0;
            while let Some(class @ 1..) = bytes.get(end).map(|it| CLASSES[usize::from(*it)]) {
                (end, classes) = (end + 1, classes | class);
            }
            while regions
                .first()
                .is_some_and(|(span, _)| span.end as usize <= at)
            {
                regions = &regions[1..];
            }
            let place = regions
                .first()
                .filter(|(span, _)| span.start as usize <= at)
                .map_or(usual, |it| it.1);
            if place > self.last {
                at = end;
                continue;
            }
            let run = &text[at..end];
            let is_quoted = at > 0 && b"\"'`".contains(&bytes[at - 1]);
            self.identifiers(run, classes == WORD, &bytes[end..], place, line);
            if (place != Place::Code || is_quoted) && run.len() <= MAX_PHRASE_BYTES {
                if classes != WORD || place == Place::Text {
                    self.phrase(run, place, line);
                }
                if place < Place::Import
                    && (is_quoted || bytes.get(end).is_some_and(|it| b"\"'`".contains(it)))
                {
                    self.affix(&text[..at], run, &text[end..], line);
                }
            }
            at = end;
        }
    }

    fn note(&mut self, word: &str, place: Place, line: u32) {
        self.seen.entry((key(word), place)).or_insert((line, 0)).1 += 1;
    }

    fn identifiers(&mut self, mut run: &str, is_one: bool, after: &[u8], place: Place, line: u32) {
        let is_macro = self.family == Some(Family::Rust)
            && after.starts_with(b"!")
            && !after.starts_with(b"!=");
        loop {
            let end = if is_one {
                None
            } else {
                run.bytes().position(|it| !is_word(it))
            };
            let word = &run[..end.unwrap_or(run.len())];
            let is_name = word
                .bytes()
                .next()
                .is_some_and(|it| !it.is_ascii_digit() || place == Place::Text);
            if is_name && !(is_macro && end.is_none()) {
                self.note(word, place, line);
            }
            let Some(end) = end else { return };
            run = &run[end + 1..];
        }
    }

    fn phrase(&mut self, run: &str, place: Place, line: u32) {
        let trimmed = run.trim_end_matches('.');
        if trimmed.bytes().all(is_word) {
            let is_path = place == Place::Text && self.names.contains(trimmed);
            let phrase = || Phrase {
                key: key(trimmed),
                file: self.file,
                line,
                place,
                text: run.into(),
            };
            return self.found.paths.extend(is_path.then(phrase));
        }
        let is_path = trimmed.bytes().any(|it| it == b'/');
        // A path holds the names of packages, with a scope or without.
        let tails =
            std::iter::successors(is_path.then_some(trimmed), |it| Some(it.split_once('/')?.1));
        let parts = tails.flat_map(|tail| {
            let mut ends = tail
                .bytes()
                .enumerate()
                .filter(|it| it.1 == b'/')
                .map(|it| it.0)
                .chain([tail.len()]);
            [ends.next(), ends.next().filter(|_| tail.starts_with('@'))]
                .into_iter()
                .flatten()
                .map(|end| &tail[..end])
        });
        let others = parts
            .chain(trimmed.rsplit('.').next())
            .filter(|it| it.len() < trimmed.len());
        for word in others
            .chain([trimmed])
            .filter(|it| !it.bytes().all(is_word))
        {
            self.note(word, place, line);
        }
        if place == Place::Comment {
            return;
        }
        let last = trimmed
            .rsplit('/')
            .find(|it| !it.is_empty() && !it.bytes().any(|it| it == b'*'))
            .unwrap_or_default();
        let stem = base(last);
        let dotted = last
            .rsplit('.')
            .take(if is_path { 0 } else { 2 })
            .filter(|it| *it != stem);
        for name in dotted.chain([stem]).filter(|it| self.names.contains(it)) {
            self.found.paths.push(Phrase {
                key: key(name),
                file: self.file,
                line,
                place,
                text: run.into(),
            });
        }
    }

    /// Keeps a string that is joined to something computed.
    fn affix(&mut self, before: &str, run: &str, after: &str, line: u32) {
        let file = self.file;
        let quotes = ['"', '\'', '`'];
        let phrase = |text: &str| Phrase {
            key: key(text),
            file,
            line,
            place: Place::Text,
            text: text.into(),
        };
        let is_open = ["${", "#{", "{", "%s", "%d", "%v", "<%", "$"]
            .iter()
            .any(|it| after.starts_with(it))
            || after.strip_prefix(quotes).is_some_and(|rest| {
                run.ends_with(['_', '.'])
                    || rest.trim_start_matches(' ').starts_with(['+', '~'])
                    || rest.starts_with(" .")
            });
        if is_open && before.ends_with(quotes) {
            self.found.starts.push(phrase(run));
        }
        let (run, follows) = match run
            .strip_prefix(['s', 'd', 'v'])
            .filter(|_| before.ends_with('%'))
        {
            Some(rest) => (rest, true),
            None => (
                run,
                before.ends_with('}')
                    || before.strip_suffix(quotes).is_some_and(|it| {
                        it.ends_with(['+', '.']) || it.ends_with("+ ") || it.ends_with(". ")
                    }),
            ),
        };
        if follows && after.starts_with(quotes) && run.len() > 2 {
            self.found.ends.push(phrase(run));
        }
    }
}
