//! Tells the strings and comments of a file from the rest.

use coderec_source::pattern;
use coderec_syntax::{Kind, Role, Span};

use super::Place;
use crate::Unit;

/// A stretch of a file whose words have another place than is usual in that file.
pub(super) type Region = (Span, Place);

/// The strings and comments of a parsed file, in order.
pub(super) fn of_code(unit: &Unit) -> Vec<Region> {
    let mut regions = Vec::new();
    for node in unit.body.root().walk() {
        if matches!(node.kind(), Kind::Str | Kind::Text) {
            let place = match node.role() {
                Role::Source => Place::Import,
                Role::Doc => Place::Comment,
                _ => Place::Text,
            };
            regions.push((node.span(), place));
        }
    }
    for comment in unit.body.comments() {
        regions.push((*comment, Place::Comment));
    }
    if unit.path.ends_with(".erb") {
        regions.extend(of_markup(unit.body.text()));
    }
    regions.sort_unstable_by_key(|(span, _)| span.start);
    regions
}

/// The comments of a template that no program sees.
pub(super) fn of_markup(text: &str) -> Vec<Region> {
    pattern!(r"(?s)<%#.*?%>|\{# .*?#\}|\{\{--.*?--\}\}")
        .find_iter(text)
        .map(|comment| Span::new(comment.start() as u32, comment.end() as u32))
        .map(|span| (span, Place::Comment))
        .collect()
}

/// The lines that start with one of `prefixes`.
pub(super) fn of_lines(text: &str, prefixes: &[&str], place: Place) -> Vec<Region> {
    let mut regions = Vec::new();
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        let end = start + line.len() as u32;
        let content = line.trim_start();
        if prefixes.iter().any(|prefix| content.starts_with(prefix)) {
            regions.push((Span::new(start, end), place));
        }
        start = end;
    }
    regions
}
