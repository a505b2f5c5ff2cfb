//! An index is a table or a list whose rows lead to the files of one folder.

use std::collections::{BTreeMap, BTreeSet};

use coderec_semantic::FileRole;

use crate::check::document::{Listing, Row};
use crate::check::gates::prelude::*;
use crate::check::gates::refs::links;

/// The files that a row names, whether or not they are there.
fn named(context: &Context, document: &Document, row: &Row) -> Vec<String> {
    let within = |all: &[Piece]| {
        all.partition_point(|it| it.line < row.line)..all.partition_point(|it| it.line <= row.line)
    };
    let linked = document.links[within(&document.links)]
        .iter()
        .filter_map(|it| {
            path::join(
                document.dir(),
                &links::parts(&it.text).filter(|it| !it.0.is_empty())?.0,
            )
        });
    let spans = document.spans[within(&document.spans)]
        .iter()
        .filter(|it| !it.is_label && pattern!(r"^[\w./-]+\.[a-z]\w{0,4}$").is_match(&it.text));
    let spans = spans.filter_map(|it| {
        let targets = context.targets(document, &it.text);
        targets
            .iter()
            .find(|it| context.paths.exists(it))
            .or_else(|| {
                targets
                    .iter()
                    .find(|it| context.project.listing().has_folder(path::parent(it)))
            })
            .cloned()
    });
    linked.chain(spans).collect()
}

/// The folder and the extension of a file, or of the `SKILL.md` or the README that stands for a
/// folder.
fn class(context: &Context, file: &str) -> (String, String, String) {
    let is_head = ["SKILL.md", "README.md"].contains(&path::name(file));
    let member = if is_head { path::parent(file) } else { file };
    let extension =
        if is_head || context.project.listing().has_folder(file) || !path::name(file).contains('.')
        {
            "/"
        } else {
            path::extension(file)
        };
    (
        path::parent(member).to_owned(),
        extension.to_owned(),
        member.to_owned(),
    )
}

fn members(context: &Context, folder: &str, extension: &str) -> BTreeSet<String> {
    let files = context
        .project
        .files_under(folder)
        .filter(|(_, it)| it.role != FileRole::Test || it.path.ends_with(".md"))
        .map(|(_, it)| it.path.as_str());
    let all = files.filter_map(|file| match path::below(file, folder)?.split_once('/') {
        Some((dir, _)) => (extension == "/").then(|| path::child(folder, dir)),
        None => (path::extension(file) == extension).then(|| file.to_owned()),
    });
    all.filter(|it| {
        !pattern!(r"(?i-u)^([_.]|(readme|index|summary|skill|agents|claude|routing|license|mod|lib|404)\.)|template")
            .is_match(path::name(it))
    })
    .collect()
}

/// The folder that `<!-- coderec-index: FOLDER -->` before a table or a list names.
fn declared(document: &Document, listing: &Listing) -> Option<String> {
    let before = document.text[..listing.start]
        .trim_end()
        .lines()
        .next_back()?;
    path::join(
        document.dir(),
        &pattern!(r"<!--\s*coderec-index:\s*(\S+)\s*-->").captures(before)?[1],
    )
}

/// What the rows of a document say of one folder.
#[derive(Default)]
struct Index {
    /// With the line of each.
    members: BTreeMap<String, u32>,
    is_declared: bool,
}

fn indexes(context: &Context, document: &Document) -> BTreeMap<(String, String), Index> {
    let mut all = BTreeMap::<_, Index>::new();
    for listing in &document.listings {
        let entries: Vec<(u32, String)> = listing
            .rows
            .iter()
            .flat_map(|row| {
                named(context, document, row)
                    .into_iter()
                    .map(|it| (row.line, it))
            })
            .collect();
        let folder = declared(document, listing);
        let leads_to_files = entries.iter().map(|it| it.0).collect::<BTreeSet<_>>().len() * 3
            >= listing.rows.len() * 2;
        for (line, (dir, extension, member)) in entries
            .into_iter()
            .filter(|_| leads_to_files || folder.is_some())
            .map(|(line, it)| (line, class(context, &it)))
        {
            let is_declared = folder.as_ref() == Some(&dir);
            let index = all.entry((dir, extension)).or_default();
            index.is_declared |= is_declared;
            index.members.entry(member).or_insert(line);
        }
    }
    all
}

/// Each reference of a skill has to be named by some other file of it, or no agent ever loads it.
fn reachable(context: &Context, skill: &Document) -> Vec<Look> {
    let files: Vec<&str> = context
        .project
        .files_under(skill.dir())
        .map(|it| it.1.path.as_str())
        .collect();
    let is_reference = |file: &&&str| {
        path::below(file, skill.dir())
            .is_some_and(|it| pattern!(r"^references?/.*\.md$").is_match(it))
    };
    let look = |file: &&str| {
        let folder = format!(
            "{}/`",
            path::below(path::parent(file), skill.dir()).unwrap_or_default()
        );
        let names_it = |it: &Document| {
            it.path != *file
                && (it.text.contains(path::name(file))
                    || folder.matches('/').count() > 1 && it.text.contains(&folder))
        };
        let whole = format!(
            "{}/{}",
            path::name(skill.dir()),
            path::below(file, skill.dir()).unwrap_or_default()
        );
        let loads_it = |it: &Document| it.text.contains(&whole) && context.excuse(it).is_none();
        match files
            .iter()
            .filter_map(|it| context.document(it))
            .any(names_it)
            || context.documents.iter().any(loads_it)
        {
            true => Holds,
            false => Wrong(Diagnostic::in_document(
                &skill.path,
                1,
                Kind::Index,
                file,
                format!(
                    "does not lead to {}, nor does any file of its skill",
                    code(file)
                ),
            )),
        }
    };
    files.iter().filter(is_reference).map(look).collect()
}

pub(super) fn look(context: &Context, document: &Document) -> Vec<Look> {
    let mut looks = if document.is_skill() {
        reachable(context, document)
    } else {
        Vec::new()
    };
    let unreached: Vec<String> = looks
        .iter()
        .filter_map(|it| {
            if let Wrong(it) = it {
                Some(it.subject.clone())
            } else {
                None
            }
        })
        .collect();
    for ((folder, extension), index) in indexes(context, document)
        .into_iter()
        .filter(|_| context.excuse(document).is_none() || path::name(&document.path) == "README.md")
    {
        let all = members(context, &folder, &extension);
        let first = index.members.values().min().copied().unwrap_or(1);
        let listed = all
            .iter()
            .filter(|it| index.members.contains_key(*it))
            .count();
        let is_named_index = pattern!(r"(?i-u)^(index|routing|summary|toc)\.")
            .is_match(path::name(&document.path))
            || pattern!(
                r"(?i-u)\b(index|contents|documentation|references?|skills|scripts|pages|guides)\b"
            )
            .is_match(document.heading_at(first))
            || folder == document.dir()
                && !folder.is_empty()
                && path::name(&document.path) == "README.md";
        let is_index = !folder.is_empty()
            && index.members.len() > 1
            && if is_named_index {
                listed * 2 >= all.len() && listed > 0
            } else {
                listed > 3 && listed * 5 >= all.len() * 4
            };
        if !index.is_declared && !is_index {
            continue;
        }
        let (is_sure, problem) = (
            index.is_declared || is_named_index && listed * 3 >= all.len() * 2,
            |line, file: &str, message| {
                Diagnostic::in_document(&document.path, line, Kind::Index, file, message)
            },
        );
        looks.extend(index.members.iter().map(|(file, line)| {
            match context.paths.is_absent(file)
                && !is_placeholder(file)
                && context.paths.namesakes(file).is_empty()
            {
                true => Wrong(
                    problem(
                        *line,
                        file,
                        format!("lists {}, which does not exist", code(file)),
                    )
                    .detail(context.paths.whereabouts(std::slice::from_ref(file))),
                ),
                false => Holds,
            }
        }));
        let unlisted = all.iter().filter(|it| {
            !index.members.contains_key(*it) && **it != document.path && !unreached.contains(it)
        });
        let unlisted = unlisted.filter(|it| {
            index.is_declared
                || !document.text.contains(path::name(it)) && !path::is_within(&document.path, it)
        });
        looks.extend(unlisted.map(|file| {
            Wrong(
                problem(
                    first,
                    file,
                    format!(
                        "has an index of {} that lacks {}",
                        code(&folder),
                        code(path::name(file))
                    ),
                )
                .sure_if(is_sure),
            )
        }));
    }
    looks
}
