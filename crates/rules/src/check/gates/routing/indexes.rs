//! An index is a table or a list whose rows lead to the files of one folder.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use coderec_formats::Format;
use coderec_formats::markdown::{Destination, Parent};
use coderec_semantic::FileRole;

use crate::check::document::{README_FILE, SKILL_FILE};
use crate::check::gates::prelude::*;
use crate::check::mentions::PathMention;

/// A list counts if this share of its rows lead to files.
const ROWS_WITH_FILES: Share = Share(2, 3);
/// A list that is called an index is one if it has this share of a folder's files...
const LISTED_BY_NAMED_INDEX: Share = Share(1, 2);
/// ...and what it lacks is a failure if it has this share.
const LISTED_BY_SURE_INDEX: Share = Share(2, 3);
/// Any other list is an index if it has this share, and at least `MIN_LISTED` files.
const LISTED_BY_OTHER_INDEX: Share = Share(4, 5);
const MIN_LISTED: usize = 4;

/// A numerator and a denominator.
struct Share(usize, usize);

impl Share {
    fn is_reached(&self, part: usize, whole: usize) -> bool {
        part * self.1 >= whole * self.0
    }
}

/// What an index lists: the files of a folder that have one extension, or else its folders.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Collection {
    folder: String,
    extension: Option<String>,
}

/// What the rows of a document say of one collection.
#[derive(Default)]
struct Index {
    /// With the line on which each is first listed.
    members: BTreeMap<String, u32>,
    /// Whether `<!-- coderec-index: FOLDER -->` stands before it.
    is_declared: bool,
}

/// A table or a list.
struct Listing {
    start: usize,
    /// The line and the bytes of each row or item.
    rows: Vec<(u32, Range<usize>)>,
}

/// `unreachable` are the files that have been reported already.
pub(super) fn look(context: &Context, document: &Document, unreachable: &[&str]) -> Vec<Look> {
    // The README of a folder of records is their index, and is no record itself.
    if document.traits.excuse.is_some() && document.name() != README_FILE {
        return Vec::new();
    }
    let mut looks = Vec::new();
    for (collection, index) in indexes(context, document) {
        looks.extend(compare(context, document, &collection, &index, unreachable));
    }
    looks
}

fn listings(document: &Document) -> Vec<Listing> {
    let mut listings = Vec::new();
    for table in &document.tables {
        let rows = table.rows.iter().map(|row| (row.line, row.bytes.clone()));
        listings.push(Listing {
            start: table.head.bytes.start,
            rows: rows.collect(),
        });
    }
    for list in &document.lists {
        // An item is about what its first line names. The rest describes that, or is other items.
        let mut rows = Vec::new();
        for (position, item) in list.items.iter().enumerate() {
            let next = list.items.get(position + 1);
            let end = next.map_or(item.bytes.end, |next| next.bytes.start.min(item.bytes.end));
            let start = item.bytes.start.min(end);
            let first_line = document.text[start..end]
                .trim_start_matches('\n')
                .lines()
                .next();
            rows.push((item.line, start..start + first_line.map_or(0, str::len)));
        }
        listings.push(Listing {
            start: list.bytes.start,
            rows,
        });
    }
    listings.sort_by_key(|listing| listing.start);
    listings
}

fn indexes(context: &Context, document: &Document) -> BTreeMap<Collection, Index> {
    let mut indexes = BTreeMap::<Collection, Index>::new();
    for listing in listings(document) {
        let declared_folder = document
            .directive_before(listing.start, "coderec-index")
            .and_then(|folder| path::join(document.dir(), folder));
        let mut rows = Vec::new();
        for (line, bytes) in &listing.rows {
            let files = named_files(context, document, bytes);
            if !files.is_empty() {
                rows.push((*line, files));
            }
        }
        if declared_folder.is_none() && !ROWS_WITH_FILES.is_reached(rows.len(), listing.rows.len())
        {
            continue;
        }
        for (line, files) in rows {
            for file in files {
                let (collection, member) = classify(context, &file);
                let is_declared = declared_folder.as_ref() == Some(&collection.folder);
                let index = indexes.entry(collection).or_default();
                index.is_declared |= is_declared;
                index.members.entry(member.to_owned()).or_insert(line);
            }
        }
    }
    indexes
}

/// The files that a row names, whether or not they exist.
fn named_files(context: &Context, document: &Document, row: &Range<usize>) -> Vec<String> {
    let mut files = Vec::new();
    for link in document.links_in(row) {
        if let Some(destination) = Destination::parse(&link.text)
            && !destination.path.is_empty()
        {
            files.extend(path::join(document.dir(), &destination.path));
        }
    }
    for span in document.spans_in(row) {
        let is_file = PathMention::parse(&span.text).is_some_and(|mention| mention.is_plain_file());
        if is_file && span.parent == Parent::Text {
            let candidates = document.candidates(&span.text);
            let existing = candidates.iter().find(|file| context.paths.exists(file));
            let plausible = || {
                candidates
                    .iter()
                    .find(|file| context.paths.has_parent(file))
            };
            files.extend(existing.or_else(plausible).cloned());
        }
    }
    files
}

/// The collection that `file` belongs to, and the member that it stands for. A `SKILL.md` or a
/// README stands for its folder.
fn classify<'f>(context: &Context, file: &'f str) -> (Collection, &'f str) {
    let is_introduction = matches!(path::name(file), SKILL_FILE | README_FILE);
    let member = if is_introduction {
        path::parent(file)
    } else {
        file
    };
    let is_folder = is_introduction
        || context.project.listing().has_folder(file)
        || !path::name(file).contains('.');
    let collection = Collection {
        folder: path::parent(member).to_owned(),
        extension: (!is_folder).then(|| path::extension(file).to_owned()),
    };
    (collection, member)
}

/// The members of a collection that an index is expected to list.
fn expected_members(context: &Context, collection: &Collection) -> BTreeSet<String> {
    let folder = &collection.folder;
    let mut members = BTreeSet::new();
    for (_, file) in context.project.files_under(folder) {
        if file.role == FileRole::Test && !Format::Markdown.matches(&file.path) {
            continue;
        }
        let inside = path::below(&file.path, folder).unwrap_or_default();
        let name = match (inside.split_once('/'), &collection.extension) {
            (Some((subfolder, _)), None) => subfolder,
            (None, Some(extension)) if path::extension(inside) == extension => inside,
            _ => continue,
        };
        members.insert(path::child(folder, name));
    }
    // These are hidden, or stand for the folder itself.
    let unlisted = pattern!(
        r"(?i-u)^([_.]|(readme|index|summary|skill|agents|claude|routing|license|mod|lib|404)\.)|template"
    );
    members.retain(|member| !unlisted.is_match(path::name(member)));
    members
}

/// Whether the file's name, or the heading above `line`, says that a list of `folder` is an index.
fn is_called_index(document: &Document, line: u32, folder: &str) -> bool {
    let first_word = document
        .name()
        .split('.')
        .next()
        .unwrap_or_default()
        .to_lowercase();
    let headings = pattern!(
        r"(?i-u)\b(index|contents|documentation|references?|skills|scripts|pages|guides)\b"
    );
    matches!(first_word.as_str(), "index" | "routing" | "summary" | "toc")
        || document.name() == README_FILE && folder == document.dir() && !folder.is_empty()
        || headings.is_match(document.heading_at(line))
}

fn compare(
    context: &Context,
    document: &Document,
    collection: &Collection,
    index: &Index,
    unreachable: &[&str],
) -> Vec<Look> {
    let folder = &collection.folder;
    if !index.is_declared && (folder.is_empty() || index.members.len() < 2) {
        return Vec::new();
    }
    let expected = expected_members(context, collection);
    let first_line = index.members.values().min().copied().unwrap_or(1);
    let (listed, unlisted): (Vec<&String>, Vec<&String>) = expected
        .iter()
        .partition(|file| index.members.contains_key(*file));
    let lists = |share: Share| !listed.is_empty() && share.is_reached(listed.len(), expected.len());
    let is_called_index = is_called_index(document, first_line, folder);
    let is_index = if is_called_index {
        lists(LISTED_BY_NAMED_INDEX)
    } else {
        listed.len() >= MIN_LISTED && lists(LISTED_BY_OTHER_INDEX)
    };
    if !index.is_declared && !is_index {
        return Vec::new();
    }

    let paths = &context.paths;
    let mut looks = Vec::new();
    for (file, line) in &index.members {
        if paths.is_absent(file) && !is_placeholder(file) && paths.namesakes(file).is_empty() {
            let message = format!("lists {}, which does not exist", code(file));
            let problem = document.problem(*line, Kind::Index, file, message);
            looks.push(Wrong(
                problem.detail(paths.whereabouts(std::slice::from_ref(file))),
            ));
        } else {
            looks.push(Holds);
        }
    }
    let is_sure = index.is_declared || is_called_index && lists(LISTED_BY_SURE_INDEX);
    for file in unlisted {
        let is_known_to_reader =
            document.text.contains(path::name(file)) || path::is_within(&document.path, file);
        if *file == document.path
            || unreachable.contains(&file.as_str())
            || is_known_to_reader && !index.is_declared
        {
            continue;
        }
        let message = format!(
            "has an index of {} that lacks {}",
            code(folder),
            code(path::name(file))
        );
        let problem = document.problem(first_line, Kind::Index, file, message);
        looks.push(Wrong(problem.sure_if(is_sure)));
    }
    looks
}
