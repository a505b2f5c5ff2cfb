//! Pins a claim to lines of the source, and tells whether those are still there.

use coderec_report::claims::Pin;
use coderec_source::hash::Digest;
use coderec_source::{Anchor, Source, Tree, path, pattern, prose, redact};

use crate::places;

/// A claim that needs more lines is about a file, which changes too often to pin.
const MOST_LINES: u32 = 400;

fn digest(lines: &[&str]) -> String {
    Digest::of(lines.iter().flat_map(|it| it.split_whitespace()).collect::<String>()).short()
}

fn text(tree: &dyn Tree, file: &str) -> Option<String> {
    Some(redact::clean(&tree.read_text(file).ok()?).into_owned())
}

/// The pin for `written`, which is `file:12`, `file:12-30` or `file:L12-L30`, with the text of its lines.
pub(super) fn pin(source: &Source, tree: &dyn Tree, written: &str) -> Result<(Pin, String), String> {
    let refuse = |cause: String| format!("the anchor {written} {cause}");
    let found = pattern!(r"^(.+):L?([0-9]{1,9})(?:-L?([0-9]{1,9}))?$")
        .captures(written)
        .ok_or_else(|| refuse("has no line; write file:12 or file:12-30".to_owned()))?;
    let number = |at| found.get(at).and_then(|it| it.as_str().parse::<u32>().ok());
    let (first, last) = (number(2).unwrap_or(0), number(3).or(number(2)).unwrap_or(0));
    let file = places::inside(&found[1], source.root()).or_else(|| path::join("", &found[1]));
    let (text, file) = file
        .and_then(|it| Some((text(tree, &it)?, it)))
        .ok_or_else(|| refuse("names no text file of the source; give its path from the root".to_owned()))?;
    let all: Vec<&str> = text.lines().collect();
    let lines = all.get((first as usize).wrapping_sub(1)..last as usize).filter(|it| !it.is_empty());
    let lines = lines.ok_or_else(|| {
        refuse(format!("is not within the {} of its file; correct it", prose::count(all.len(), "line")))
    })?;
    let flat = prose::flat_code(&lines.join("\n"));
    if flat.is_empty() || last - first >= MOST_LINES {
        return Err(refuse(format!("is blank, or has over {MOST_LINES} lines; give the lines that show the claim")));
    }
    Ok((Pin { anchor: Anchor::new(file, first, last), digest: digest(lines), quote: prose::cut(&flat, 160) }, flat))
}

/// What stands at the anchor now, if the pinned lines are nowhere in their file. Lines that only moved are no change.
pub(super) fn change(tree: &dyn Tree, pin: &Pin) -> Option<String> {
    let Some(text) = text(tree, &pin.anchor.file) else { return Some(format!("{} is gone.", pin.anchor.file)) };
    let (all, height) =
        (text.lines().collect::<Vec<_>>(), pin.anchor.end_line.saturating_sub(pin.anchor.line) as usize + 1);
    let start = pin.quote.split(' ').next().unwrap_or_default().trim_end_matches('…');
    let is_there =
        all.windows(height).any(|it| (it[0].trim().is_empty() || it[0].contains(start)) && digest(it) == pin.digest);
    (!is_there).then(|| {
        all.iter()
            .skip((pin.anchor.line as usize).saturating_sub(1))
            .take(height)
            .copied()
            .collect::<Vec<_>>()
            .join("\n")
    })
}
