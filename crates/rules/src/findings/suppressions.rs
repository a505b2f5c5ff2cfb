//! Finds the `coderec-ignore` comments of a file, and the lines that each covers.

use std::ops::RangeInclusive;

use coderec_facts::Unit;
use coderec_packs::Suppression;
use coderec_syntax::Kind;

/// How comments and decorators start. Such lines may stand between a suppression and the code that
/// it is about.
const PREAMBLE_MARKS: [&str; 6] = ["@", "#", "//", "/*", "*", "["];

/// A suppression in a file, with the lines that it covers.
pub struct Suppressed<'t> {
    pub comment: Suppression<'t>,
    pub line: u32,
    pub covered: RangeInclusive<u32>,
}

/// The suppressions in `text`. `unit` tells its comments from its strings, if the file was parsed.
pub fn suppressions<'t>(text: &'t str, unit: Option<&Unit>) -> Vec<Suppressed<'t>> {
    if !text.contains(Suppression::MARK) {
        return Vec::new();
    }
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let mut found = Vec::new();
    let mut next_offset = 0;
    for (index, written) in lines.iter().enumerate() {
        let offset = next_offset;
        next_offset += written.len();
        let Some(comment) = Suppression::parse(written.trim_end()) else {
            continue;
        };
        if unit.is_some_and(|unit| !is_comment(unit, text, offset + comment.start)) {
            continue;
        }
        let line = index as u32 + 1;
        // A brace may stand before a comment in JSX.
        let stands_alone = written[..comment.start].trim().len() < 2;
        let covered = if comment.is_for_file {
            1..=u32::MAX
        } else if stands_alone {
            line..=line + preamble_length(&lines[index + 1..]) + 1
        } else {
            line..=line
        };
        found.push(Suppressed {
            comment,
            line,
            covered,
        });
    }
    found
}

/// Whether a comment starts at `offset` of `text`.
fn is_comment(unit: &Unit, text: &str, offset: usize) -> bool {
    if unit.is_comment(offset as u32) {
        return true;
    }
    // The parser of a component sees only its script, and not the comments of its markup.
    let mut nodes = unit.body.root().walk();
    text[offset..].starts_with('<')
        && !nodes.any(|node| node.kind() == Kind::Str && node.span().range().contains(&offset))
}

/// How many of `lines`, from the first on, are comments or decorators.
fn preamble_length(lines: &[&str]) -> u32 {
    let is_preamble = |line: &str| {
        let line = line.trim_start();
        PREAMBLE_MARKS.iter().any(|mark| line.starts_with(mark))
    };
    lines.iter().take_while(|line| is_preamble(line)).count() as u32
}
