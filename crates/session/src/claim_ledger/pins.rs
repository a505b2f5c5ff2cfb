//! Pins a claim to lines of the source, and tells whether those are still there.

use std::collections::HashMap;

use coderec_report::claims::{Entry, Pin};
use coderec_source::hash::Digest;
use coderec_source::{Anchor, Source, Tree, path, pattern, prose, redact};

use super::context::{Outline, without_blanks};
use crate::places;

/// A claim that needs more lines is about a file, which changes too often to pin.
const MOST_LINES: u32 = 400;

fn digest(lines: &[&str]) -> String {
    Digest::of(without_blanks(&lines.concat())).short()
}

/// A text file of the source.
struct File {
    path: String,
    text: String,
    redacted: String,
}

impl File {
    fn read(tree: &dyn Tree, path: &str) -> Option<Self> {
        let text = tree.read_text(path).ok()?;
        Some(Self {
            path: path.to_owned(),
            redacted: redact::clean_in(path, &text).into_owned(),
            text,
        })
    }

    fn outline(&self) -> Outline<'_> {
        Outline::new(&self.path, &self.text, &self.redacted)
    }

    fn digest(&self) -> String {
        digest(&[&self.redacted])
    }

    /// The index of the first line of each place that has the lines of `pin`, in the blocks that
    /// they were in.
    fn places(&self, outline: &Outline, pin: &Pin) -> Vec<usize> {
        // Lines that held no secret when they were pinned may be masked by a later release, and are
        // still the same.
        let unmasked: Vec<&str> = self.text.lines().collect();
        let first_word = pin.quote.split([' ', '…']).next().unwrap_or_default();
        let start = first_word.split(redact::MASK).next().unwrap_or_default();
        let has_lines = |all: &[&str], first: usize| {
            all.get(first..first + height(pin)).is_some_and(|lines| {
                (lines[0].trim().is_empty() || lines[0].contains(start))
                    && digest(lines) == pin.digest
            })
        };
        let is_in_blocks = |first: usize| {
            pin.context
                .as_ref()
                .is_none_or(|pinned| *pinned == context(outline, first, height(pin)))
        };
        let firsts = (0..(outline.lines.len() + 1).saturating_sub(height(pin))).filter(|first| {
            (has_lines(&outline.lines, *first) || has_lines(&unmasked, *first))
                && is_in_blocks(*first)
        });
        firsts.collect()
    }
}

fn height(pin: &Pin) -> usize {
    pin.anchor.end_line.saturating_sub(pin.anchor.line) as usize + 1
}

fn context(outline: &Outline, first: usize, height: usize) -> String {
    let of_lines: Vec<String> = (first..first + height)
        .map(|index| outline.context(index))
        .collect();
    Digest::of(of_lines.join("\0")).short()
}

/// The pin for `written`, which is `file:12`, `file:12-30` or `file:L12-L30`, with the text of its
/// lines.
pub(super) fn pin(
    source: &Source,
    tree: &dyn Tree,
    written: &str,
) -> Result<(Pin, String), String> {
    let refuse = |cause: String| format!("the anchor {written} {cause}");
    let found = pattern!(r"^(.+):L?([0-9]{1,9})(?:-L?([0-9]{1,9}))?$")
        .captures(written)
        .ok_or_else(|| refuse("has no line; write file:12 or file:12-30".to_owned()))?;
    let number = |at| found.get(at).and_then(|it| it.as_str().parse::<u32>().ok());
    let first = number(2).unwrap_or(0);
    let last = number(3).or(number(2)).unwrap_or(0);
    let file = places::inside(&found[1], source.root()).or_else(|| path::join("", &found[1]));
    let file = file
        .and_then(|path| File::read(tree, &path))
        .ok_or_else(|| {
            refuse("names no text file of the source; give its path from the root".to_owned())
        })?;
    let outline = file.outline();
    let all = &outline.lines;
    let lines = all
        .get((first as usize).wrapping_sub(1)..last as usize)
        .filter(|it| !it.is_empty());
    let lines = lines.ok_or_else(|| {
        refuse(format!(
            "is not within the {} of its file; correct it",
            prose::count(all.len(), "line")
        ))
    })?;
    let flat = prose::flat_code(&lines.join("\n"));
    if flat.is_empty() || last - first >= MOST_LINES {
        return Err(refuse(format!(
            "is blank, or has over {MOST_LINES} lines; give the lines that show the claim"
        )));
    }
    let mut pin = Pin {
        anchor: Anchor::new(&file.path, first, last),
        digest: digest(lines),
        quote: prose::cut(&flat, 160),
        context: Some(context(&outline, first as usize - 1, lines.len())),
        twins: 0,
        file_digest: Some(file.digest()),
    };
    pin.twins = file.places(&outline, &pin).len().saturating_sub(1);
    Ok((pin, flat))
}

/// Masks what `entries` quote from the source. The release that wrote them may have known fewer
/// secrets.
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

/// Where the pinned lines are now. If they are gone or have left their block, it fails with what
/// stands at the anchor. `renamed` gives the present path of a file that history shows to have
/// moved.
pub(super) fn locate(
    tree: &dyn Tree,
    pin: &Pin,
    renamed: impl Fn(&str) -> Option<String>,
) -> Result<Anchor, String> {
    let file = File::read(tree, &pin.anchor.file)
        .or_else(|| File::read(tree, &renamed(&pin.anchor.file)?))
        .or_else(|| only_copy(tree, pin))
        .ok_or_else(|| format!("{} is gone.", pin.anchor.file))?;
    let outline = file.outline();
    let recorded = (pin.anchor.line as usize).saturating_sub(1);
    let places = file.places(&outline, pin);
    // Once one of several equal places is gone, nothing says that it was not the pinned one.
    match places
        .iter()
        .min_by_key(|first| first.abs_diff(recorded))
        .filter(|_| places.len() > pin.twins)
    {
        Some(first) => Ok(Anchor::new(
            &file.path,
            *first as u32 + 1,
            (first + height(pin)) as u32,
        )),
        None => Err(outline
            .lines
            .iter()
            .skip(recorded)
            .take(height(pin))
            .copied()
            .collect::<Vec<_>>()
            .join("\n")),
    }
}

/// The one file that has all that the pinned file had, if exactly one does.
fn only_copy(tree: &dyn Tree, pin: &Pin) -> Option<File> {
    let wanted = pin.file_digest.as_ref()?;
    let alike = tree
        .listing()
        .files()
        .iter()
        .filter(|file| path::extension(file) == path::extension(&pin.anchor.file));
    let mut copies = alike
        .filter_map(|path| File::read(tree, path))
        .filter(|file| file.digest() == *wanted);
    copies.next().filter(|_| copies.next().is_none())
}
