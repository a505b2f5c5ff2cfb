//! Pins a claim to lines of the source, and tells whether those are still there.

use std::collections::HashMap;

use coderec_report::claims::{Entry, Pin};
use coderec_source::hash::Digest;
use coderec_source::{Anchor, Source, Tree, path, pattern, prose, redact};

use super::context::{Nesting, without_whitespace};
use crate::places;

/// A claim that needs more lines than this is really about a whole file, which changes too often to
/// pin.
const MAX_PINNED_LINES: u32 = 400;

/// A pin quotes this much of its lines, which is enough for a reader to recognise them.
const MAX_QUOTE_CHARS: usize = 160;

/// Hashes `lines` without their whitespace, so that reformatting does not count as a change.
fn digest(lines: &[&str]) -> String {
    Digest::of(without_whitespace(&lines.concat())).short()
}

/// A text file of the source.
struct SourceFile {
    path: String,
    text: String,
    redacted: String,
}

impl SourceFile {
    fn read(tree: &dyn Tree, path: &str) -> Option<Self> {
        let text = tree.read_text(path).ok()?;
        Some(Self {
            path: path.to_owned(),
            redacted: redact::clean_in(path, &text).into_owned(),
            text,
        })
    }

    fn nesting(&self) -> Nesting<'_> {
        Nesting::new(&self.path, &self.text, &self.redacted)
    }

    fn digest(&self) -> String {
        digest(&[&self.redacted])
    }

    /// Finds every place that has the lines of `pin` inside the same blocks as when it was pinned.
    /// Returns the index of each place's first line.
    fn places(&self, nesting: &Nesting, pin: &Pin) -> Vec<usize> {
        // Lines that held no secret when they were pinned may be masked by a later release, and are
        // still the same.
        let unmasked: Vec<&str> = self.text.lines().collect();
        // Looking for the first word is much cheaper than hashing every window of lines.
        let first_word = pin.quote.split([' ', '…']).next().unwrap_or_default();
        let start = first_word.split(redact::MASK).next().unwrap_or_default();
        let has_lines = |all: &[&str], first: usize| {
            all.get(first..first + line_count(pin))
                .is_some_and(|lines| {
                    (lines[0].trim().is_empty() || lines[0].contains(start))
                        && digest(lines) == pin.digest
                })
        };
        let is_in_blocks = |first: usize| {
            pin.context
                .as_ref()
                .is_none_or(|pinned| *pinned == context(nesting, first, line_count(pin)))
        };
        let firsts =
            (0..(nesting.lines.len() + 1).saturating_sub(line_count(pin))).filter(|first| {
                (has_lines(&nesting.lines, *first) || has_lines(&unmasked, *first))
                    && is_in_blocks(*first)
            });
        firsts.collect()
    }
}

fn line_count(pin: &Pin) -> usize {
    pin.anchor.end_line.saturating_sub(pin.anchor.line) as usize + 1
}

/// Hashes the blocks around each of `line_count` lines, starting at the index `first`.
fn context(nesting: &Nesting, first: usize, line_count: usize) -> String {
    let of_lines: Vec<String> = (first..first + line_count)
        .map(|index| nesting.context(index))
        .collect();
    Digest::of(of_lines.join("\0")).short()
}

/// Pins the anchor `written`, which is `file:12`, `file:12-30` or `file:L12-L30`. Returns the pin
/// and the text of its lines, or the reason why the anchor is refused.
pub(super) fn pin(
    source: &Source,
    tree: &dyn Tree,
    written: &str,
) -> Result<(Pin, String), String> {
    let refuse = |cause: String| format!("the anchor {written} {cause}");
    let found = pattern!(r"^(.+):L?([0-9]{1,9})(?:-L?([0-9]{1,9}))?$")
        .captures(written)
        .ok_or_else(|| refuse("has no line; write file:12 or file:12-30".to_owned()))?;
    let number = |at| {
        found
            .get(at)
            .and_then(|digits| digits.as_str().parse::<u32>().ok())
    };
    let first = number(2).unwrap_or(0);
    let last = number(3).or(number(2)).unwrap_or(0);
    let file = places::inside(&found[1], source.root()).or_else(|| path::join("", &found[1]));
    let file = file
        .and_then(|path| SourceFile::read(tree, &path))
        .ok_or_else(|| {
            refuse("names no text file of the source; give its path from the root".to_owned())
        })?;
    let nesting = file.nesting();
    let all = &nesting.lines;
    let lines = all
        .get((first as usize).wrapping_sub(1)..last as usize)
        .filter(|lines| !lines.is_empty());
    let lines = lines.ok_or_else(|| {
        refuse(format!(
            "is not within the {} of its file; correct it",
            prose::count(all.len(), "line")
        ))
    })?;
    let flat = prose::flat_code(&lines.join("\n"));
    if flat.is_empty() || last - first >= MAX_PINNED_LINES {
        return Err(refuse(format!(
            "is blank, or has over {MAX_PINNED_LINES} lines; give the lines that show the claim"
        )));
    }
    let mut pin = Pin {
        anchor: Anchor::new(&file.path, first, last),
        digest: digest(lines),
        quote: prose::cut(&flat, MAX_QUOTE_CHARS),
        context: Some(context(&nesting, first as usize - 1, lines.len())),
        twins: 0,
        file_digest: Some(file.digest()),
    };
    pin.twins = file.places(&nesting, &pin).len().saturating_sub(1);
    Ok((pin, flat))
}

/// Masks the secrets in what `entries` quote from the source. The release that wrote them may have
/// recognised fewer kinds of secret.
pub(super) fn mask_quotes(entries: &mut [Entry]) {
    let mut files: HashMap<String, Vec<String>> = HashMap::new();
    for entry in entries {
        match entry {
            Entry::Claim(claim) => {
                for pin in &mut claim.anchors {
                    pin.quote = redact::clean_in(&pin.anchor.file, &pin.quote).into_owned();
                    files
                        .entry(claim.id.clone())
                        .or_default()
                        .push(pin.anchor.file.clone());
                }
            }
            // An automatic downgrade quotes what stood at the anchor.
            Entry::Downgrade(downgrade) if downgrade.automatic => {
                let output = &mut downgrade.measurement.output;
                for file in files.get(&downgrade.claim).into_iter().flatten() {
                    *output = redact::clean_in(file, output).into_owned();
                }
            }
            Entry::Downgrade(_) => {}
        }
    }
}

/// Finds where the pinned lines are now. If they are gone or have left their block, the error is
/// the text that now stands at the anchor. `renamed` returns the present path of a file that
/// history shows to have moved.
pub(super) fn locate(
    tree: &dyn Tree,
    pin: &Pin,
    renamed: impl Fn(&str) -> Option<String>,
) -> Result<Anchor, String> {
    let file = SourceFile::read(tree, &pin.anchor.file)
        .or_else(|| SourceFile::read(tree, &renamed(&pin.anchor.file)?))
        .or_else(|| only_copy(tree, pin))
        .ok_or_else(|| format!("{} is gone.", pin.anchor.file))?;
    let nesting = file.nesting();
    let recorded = (pin.anchor.line as usize).saturating_sub(1);
    let places = file.places(&nesting, pin);
    let nearest = places.iter().min_by_key(|first| first.abs_diff(recorded));
    match nearest {
        // If one of several identical places is gone, it may have been the pinned one.
        Some(first) if places.len() > pin.twins => Ok(Anchor::new(
            &file.path,
            *first as u32 + 1,
            (first + line_count(pin)) as u32,
        )),
        _ => Err(nesting
            .lines
            .iter()
            .skip(recorded)
            .take(line_count(pin))
            .copied()
            .collect::<Vec<_>>()
            .join("\n")),
    }
}

/// Finds a file that was moved without git's knowledge: the only one with exactly the contents that
/// the pinned file had.
fn only_copy(tree: &dyn Tree, pin: &Pin) -> Option<SourceFile> {
    let wanted = pin.file_digest.as_ref()?;
    let same_extension = tree
        .listing()
        .files()
        .iter()
        .filter(|file| path::extension(file) == path::extension(&pin.anchor.file));
    let mut copies = same_extension
        .filter_map(|path| SourceFile::read(tree, path))
        .filter(|file| file.digest() == *wanted);
    let copy = copies.next()?;
    copies.next().is_none().then_some(copy)
}
