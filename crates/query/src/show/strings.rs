//! The strings that spell a symbol's name.
//!
//! They are searched for when asked, since a snapshot of every string would cost each build more
//! than this costs a query.

use std::ops::Range;

use coderec_facts::snapshot::{FileEntry, FileKind, Snapshot};
use coderec_source::text::Lines;
use coderec_source::{prose, redact};
use coderec_syntax::{Dialect, Family, Kind, Role};
use memchr::memmem::Finder;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

/// A string is cut after this many bytes.
const MAX_STRING: usize = 120;

/// A string that has a symbol's name. Nothing says that it means the symbol.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Spelling {
    pub(crate) file: String,
    pub(crate) line: u32,
    pub(crate) text: String,
}

/// The strings of code and config that are `name`, or a path of names that has it, such as
/// `"shop.cart.total"`. Those of tests come last.
pub(super) fn spellings(
    snapshot: &Snapshot,
    name: &str,
    read: &(impl Fn(&str) -> Option<String> + Sync),
) -> Vec<Spelling> {
    let is_searched = |kind| matches!(kind, FileKind::Source | FileKind::Test | FileKind::Config);
    let mut files: Vec<&FileEntry> = snapshot.files.iter().collect();
    files.retain(|file| is_searched(file.kind));
    files.sort_by_key(|file| file.kind == FileKind::Test);
    let finder = Finder::new(name);
    files
        .into_par_iter()
        .flat_map_iter(|file| in_file(file, &read(&file.path).unwrap_or_default(), name, &finder))
        .collect()
}

fn in_file(file: &FileEntry, text: &str, name: &str, finder: &Finder) -> Vec<Spelling> {
    let mut paths: Vec<Range<usize>> = finder
        .find_iter(text.as_bytes())
        .filter_map(|start| path_around(text, start..start + name.len()))
        .collect();
    paths.dedup();
    match Dialect::of(&file.path) {
        // The tree of a template lacks most of its text.
        Some(dialect) if file.is_parsed && dialect.family() != Family::Template => {
            keep_strings_of_code(&mut paths, text, name, dialect);
        }
        // YAML and the like need no quotes, but there a bare word is far more often a key or plain
        // text.
        _ => paths.retain(|path| {
            let is_qualified = path.len() > name.len() + 1 && text[path.clone()].ends_with(name);
            is_quoted(text, path) || file.kind == FileKind::Config && is_qualified
        }),
    }
    if paths.is_empty() {
        return Vec::new();
    }

    // Even to say where a secret has the name would tell something about it.
    let secrets = redact::find_in(&file.path, text);
    paths.retain(|path| {
        let overlaps = |secret: &Range<usize>| secret.start < path.end && path.start < secret.end;
        !secrets.iter().any(overlaps)
    });
    let lines = Lines::new(text);
    let spelling = |path: Range<usize>| Spelling {
        file: file.path.clone(),
        line: lines.line_of(path.start),
        text: prose::cut(&text[path], MAX_STRING),
    };
    paths.into_iter().map(spelling).collect()
}

/// The path of names around `word`, if that is a whole name in it.
fn path_around(text: &str, word: Range<usize>) -> Option<Range<usize>> {
    let is_in_name = |character: char| character.is_alphanumeric() || character == '_';
    let before = &text[..word.start];
    let after = &text[word.end..];
    if before.ends_with(is_in_name) || after.starts_with(is_in_name) {
        return None;
    }
    let is_in_path = |character: char| is_in_name(character) || ".:#@\\".contains(character);
    let start = before.trim_end_matches(is_in_path).len();
    let end = text.len() - after.trim_start_matches(is_in_path).len();
    Some(start..end)
}

fn is_quoted(text: &str, path: &Range<usize>) -> bool {
    let is_between =
        |quote| text[..path.start].ends_with(quote) && text[path.end..].starts_with(quote);
    ['"', '\'', '`'].into_iter().any(is_between)
}

/// Keeps the `paths` that are the whole of a string, or a symbol such as `:total`.
fn keep_strings_of_code(paths: &mut Vec<Range<usize>>, text: &str, name: &str, dialect: Dialect) {
    let has_symbols = dialect.family().spec().has_symbol_literals;
    paths.retain(|path| {
        is_quoted(text, path) || has_symbols && text[path.clone()].strip_prefix(':') == Some(name)
    });
    if paths.is_empty() {
        return;
    }
    // What looks like a string may be a part of a comment or a docstring.
    let Ok(tree) = coderec_syntax::lower(text, dialect) else {
        return;
    };
    let mut comments = tree.comments.clone();
    for node in tree.root(text).walk() {
        if node.kind() == Kind::Str && node.role() == Role::Doc {
            comments.push(node.span());
        }
    }
    paths.retain(|path| {
        !comments
            .iter()
            .any(|comment| comment.range().contains(&path.start))
    });
}
