//! Hashes the text of each symbol, so that two snapshots can tell which symbols differ.

use std::hash::BuildHasher;

use coderec_semantic::Text;
use coderec_syntax::Span;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::snapshot::SymbolEntry;

/// Sets the `own_hash` of the `symbols` of one file, and gives that of its top level.
///
/// A field stays a part of its type's text, since a framework may read it where no code names it.
pub(super) fn hash_own_text(symbols: &mut [SymbolEntry], text: &Text) -> u64 {
    let mut children: FxHashMap<Option<u32>, Vec<Span>> = FxHashMap::default();
    for symbol in symbols.iter().filter(|symbol| symbol.owns_code()) {
        children.entry(symbol.parent).or_default().push(symbol.span);
    }
    let hash = |owner: Option<u32>, whole: Span| {
        let inner = children.get(&owner).map_or(&[][..], Vec::as_slice);
        hash_outside(text.raw(), whole, inner)
    };
    for (position, symbol) in (0..).zip(symbols) {
        if !symbol.is_inline {
            symbol.own_hash = hash(Some(position), symbol.span);
        }
    }
    hash(None, text.whole())
}

/// A hash of the lines of `whole` outside `inner`. Blank lines do not count. Indentation does, since
/// it may be syntax.
fn hash_outside(text: &str, whole: Span, inner: &[Span]) -> u64 {
    let mut start = whole.start;
    let mut lines = Vec::new();
    for span in inner.iter().chain(&[Span::new(whole.end, whole.end)]) {
        let between = Span::new(start, span.start).of(text);
        let trimmed = between.lines().map(str::trim_end);
        lines.extend(trimmed.filter(|line| !line.is_empty()));
        start = start.max(span.end);
    }
    FxBuildHasher.hash_one(lines)
}
