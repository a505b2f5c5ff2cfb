//! Every place that names a symbol: the sites that the graph resolves, and the strings that spell
//! its name.

use std::ops::Range;

use coderec_facts::snapshot::{Edge, FileEntry, FileKind, Snapshot, Via};
use coderec_source::text::Lines;
use coderec_source::{prose, redact};
use coderec_syntax::{Dialect, Family, Kind, Role, Usage};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use crate::impact::word;

/// The most characters of a string that are shown.
const MAX_STRING: usize = 120;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Site {
    pub(crate) file: String,
    line: u32,
    /// The symbol that it stands in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) symbol: Option<String>,
    usage: Usage,
    via: Via,
    is_test: bool,
}

/// A string that has a symbol's name. Nothing says that it means the symbol.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Spelling {
    pub(crate) file: String,
    pub(crate) line: u32,
    pub(crate) text: String,
}

impl Site {
    /// The product's first, and then by file and line.
    pub(crate) fn all(snapshot: &Snapshot, mut edges: Vec<Edge>) -> Vec<Self> {
        edges.sort_by_key(|edge| {
            (
                snapshot.is_test(edge.from),
                edge.from.file,
                edge.line,
                edge.usage,
                edge.via,
            )
        });
        edges.dedup_by_key(|edge| (edge.from.file, edge.line, edge.usage));
        let site = |edge: &Edge| Self {
            file: snapshot.path(edge.from.file).to_owned(),
            line: edge.line,
            symbol: snapshot.symbol(edge.from).map(|symbol| symbol.name.clone()),
            usage: edge.usage,
            via: edge.via,
            is_test: snapshot.is_test(edge.from),
        };
        edges.iter().map(site).collect()
    }

    fn label(&self) -> &'static str {
        match (self.via, self.usage) {
            (Via::Reference, Usage::Read) => "read",
            (Via::Reference, Usage::Write) => "write",
            (Via::Reference, Usage::Type) => "type",
            (Via::Reference, Usage::Import) => "import",
            (Via::Dispatch, Usage::Read) => "possible read",
            (Via::Dispatch, Usage::Write) => "possible write",
            (via, _) => word(via),
        }
    }

    /// One line of text for each user and way of using, with all its line numbers.
    pub(crate) fn lines(sites: &[Self]) -> Vec<String> {
        let mut rows = Vec::new();
        for in_file in sites.chunk_by(|a, b| a.file == b.file) {
            let mut groups: Vec<(&Self, Vec<String>)> = Vec::new();
            for site in in_file {
                match groups
                    .iter_mut()
                    .find(|(first, _)| first.symbol == site.symbol && first.label() == site.label())
                {
                    Some((_, lines)) => lines.push(site.line.to_string()),
                    None => groups.push((site, vec![site.line.to_string()])),
                }
            }
            for (site, lines) in groups {
                let user = site.symbol.as_deref().unwrap_or("top level");
                rows.push(format!(
                    "  {}:{}  {user}  ({})",
                    site.file,
                    lines.join(", "),
                    site.label()
                ));
            }
        }
        rows
    }
}

/// The strings of code and config that are `name`, or a path of names that has it, such as
/// `"shop.cart.total"`.
///
/// They are searched for when asked, since a snapshot of every string would cost each build more than
/// this costs a query.
pub(crate) fn spellings(
    snapshot: &Snapshot,
    name: &str,
    read: &(impl Fn(&str) -> Option<String> + Sync),
) -> Vec<Spelling> {
    let finder = memchr::memmem::Finder::new(name);
    let in_file = |file: &FileEntry| {
        let text = read(&file.path).unwrap_or_default();
        let mut paths: Vec<Range<usize>> = finder
            .find_iter(text.as_bytes())
            .filter_map(|start| path_around(&text, start..start + name.len()))
            .collect();
        paths.dedup();
        keep_strings(&mut paths, file, &text, name);
        if paths.is_empty() {
            return Vec::new();
        }
        // Even to say where a secret has the name would tell something about it.
        let secrets = redact::find_in(&file.path, &text);
        paths.retain(|path| {
            !secrets
                .iter()
                .any(|secret| secret.start < path.end && path.start < secret.end)
        });
        let lines = Lines::new(&text);
        let spelling = |path: Range<usize>| Spelling {
            file: file.path.clone(),
            line: lines.line_of(path.start),
            text: prose::cut(&text[path], MAX_STRING),
        };
        paths.into_iter().map(spelling).collect()
    };
    let mut files: Vec<&FileEntry> = snapshot
        .files
        .iter()
        .filter(|file| {
            matches!(
                file.kind,
                FileKind::Source | FileKind::Test | FileKind::Config
            )
        })
        .collect();
    files.sort_by_key(|file| file.kind == FileKind::Test);
    files.into_par_iter().flat_map_iter(in_file).collect()
}

/// The path of names around `word`, if that is a whole name in it.
fn path_around(text: &str, word: Range<usize>) -> Option<Range<usize>> {
    let is_letter = |c: char| c.is_alphanumeric() || c == '_';
    if text[..word.start].ends_with(is_letter) || text[word.end..].starts_with(is_letter) {
        return None;
    }
    let is_part = |c: char| is_letter(c) || ".:#@\\".contains(c);
    let start = text[..word.start].trim_end_matches(is_part).len();
    let end = text.len() - text[word.end..].trim_start_matches(is_part).len();
    Some(start..end)
}

/// Keeps the `paths` that are the whole of a string.
fn keep_strings(paths: &mut Vec<Range<usize>>, file: &FileEntry, text: &str, name: &str) {
    let is_quoted = |path: &Range<usize>| {
        ['"', '\'', '`']
            .into_iter()
            .any(|quote| text[..path.start].ends_with(quote) && text[path.end..].starts_with(quote))
    };
    let dialect = Dialect::of(&file.path)
        .filter(|dialect| file.is_parsed && dialect.family() != Family::Template);
    let Some(dialect) = dialect else {
        // YAML and the like need no quotes, but there a bare word is far more often a key or plain
        // text.
        let is_qualified = |path: &Range<usize>| {
            file.kind == FileKind::Config
                && path.len() > name.len() + 1
                && text[path.clone()].ends_with(name)
        };
        paths.retain(|path| is_quoted(path) || is_qualified(path));
        return;
    };

    let has_symbols = matches!(dialect.family(), Family::Ruby | Family::Elixir);
    paths.retain(|path| {
        is_quoted(path) || has_symbols && text[path.clone()].strip_prefix(':') == Some(name)
    });
    if paths.is_empty() {
        return;
    }
    // What looks like a string may be a part of a comment or a docstring.
    let Ok(tree) = coderec_syntax::lower(text, dialect) else {
        return;
    };
    let docstrings = tree
        .root(text)
        .walk()
        .filter(|node| node.kind() == Kind::Str && node.role() == Role::Doc);
    let prose: Vec<Range<usize>> = docstrings
        .map(|node| node.span())
        .chain(tree.comments.iter().copied())
        .map(|span| span.range())
        .collect();
    paths.retain(|path| !prose.iter().any(|range| range.contains(&path.start)));
}
