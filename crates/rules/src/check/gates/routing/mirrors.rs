//! Tables that two documents keep alike.

use std::collections::BTreeMap;

use crate::check::document::{Listing, Row};
use crate::check::gates::prelude::*;

/// More tables than this with one heading are a house style, and no mirrors.
const MOST_ALIKE: usize = 12;

struct Table<'d> {
    document: &'d Document,
    listing: &'d Listing,
    line: u32,
}

/// A cell without the folders of its paths, which differ with the place of the document.
fn plain(cell: &str) -> String {
    let words = pattern!(r"\]\([^()]*\)|(?:[\w.-]+/)+|[`*\[]").replace_all(cell, "");
    words.split_whitespace().collect::<Vec<_>>().join(" ")
}

impl<'d> Table<'d> {
    fn rows(&self) -> BTreeMap<String, &'d Row> {
        self.listing
            .rows
            .iter()
            .map(|it| (plain(&it.cells[0]), it))
            .collect()
    }

    /// The lines between it and the heading above it.
    fn introduction(&self) -> &'d str {
        let before = &self.document.text[..self.listing.start];
        &before[before.rfind("\n#").unwrap_or(0)..]
    }

    /// The name that `<!-- coderec-mirror: NAME -->` right before it gives it.
    fn declared(&self) -> Option<&'d str> {
        Some(
            pattern!(r"<!--\s*coderec-mirror:\s*(\S+)\s*-->\s*$")
                .captures(self.introduction())?
                .get(1)?
                .as_str(),
        )
    }
}

fn compare(context: &Context, first: &Table, second: &Table) -> Vec<Look> {
    let ours = first.rows();
    let theirs = second.rows();
    let is_same = |a: &Row, b: &Row| {
        a.cells
            .iter()
            .map(|it| plain(it))
            .eq(b.cells.iter().map(|it| plain(it)))
    };
    let equal = ours
        .iter()
        .filter(|(key, row)| theirs.get(*key).is_some_and(|it| is_same(row, it)))
        .count();
    let skill = context
        .skill_of(&first.document.path)
        .filter(|it| Some(*it) == context.skill_of(&second.document.path));
    let is_said = [first, second]
        .iter()
        .any(|it| pattern!(r"(?i-u)mirror|in sync").is_match(it.introduction()));
    let is_sure = first.declared().is_some()
        || equal > 0
            && (is_said
                || skill.is_some()
                    && equal * 2 >= ours.len().max(theirs.len())
                    && [first, second].iter().any(|it| it.document.is_skill())
                    && [first, second]
                        .iter()
                        .any(|it| it.document.path.contains("routing")));
    if !is_sure
        && (equal < 4
            || equal * 5 < ours.len().max(theirs.len()) * 4
            || first.document.path == second.document.path)
    {
        return Vec::new();
    }
    let wrong = |table: &Table, line, key: &str, message: String| {
        Wrong(
            Diagnostic::in_document(&table.document.path, line, Kind::Mirror, key, message)
                .sure_if(is_sure),
        )
    };
    let place = |table: &Table, line: u32| code(format!("{}:L{line}", table.document.path));
    let lacks = |table: &Table, other: &Table, key: &str, row: &Row| {
        wrong(
            table,
            table.line,
            key,
            format!(
                "lacks the row {}, which its mirror has at {}",
                code(key),
                place(other, row.line)
            ),
        )
    };
    let mut looks: Vec<Look> = theirs
        .iter()
        .filter(|it| !ours.contains_key(it.0))
        .map(|(key, row)| lacks(first, second, key, row))
        .collect();
    looks.extend(ours.iter().map(|(key, row)| match theirs.get(key) {
        Some(twin) if is_same(row, twin) => Holds,
        Some(twin) => wrong(
            second,
            twin.line,
            key,
            format!(
                "has the row {} otherwise than its mirror at {}",
                code(key),
                place(first, row.line)
            ),
        ),
        None => lacks(second, first, key, row),
    }));
    looks
}

pub(super) fn look(context: &Context) -> Vec<Look> {
    let mut groups: BTreeMap<Vec<String>, Vec<Table>> = BTreeMap::new();
    for document in context
        .documents
        .iter()
        .filter(|it| context.excuse(it).is_none())
    {
        for (listing, head) in document
            .listings
            .iter()
            .filter_map(|it| Some((it, it.head.as_ref()?)))
        {
            let table = Table {
                document,
                listing,
                line: head.line,
            };
            let key = table.declared().map_or_else(
                || {
                    head.cells
                        .iter()
                        .map(|it| plain(it).to_lowercase())
                        .collect()
                },
                |name| vec![format!("\0{name}")],
            );
            groups.entry(key).or_default().push(table);
        }
    }
    let mut looks = Vec::new();
    for tables in groups.values() {
        match (&tables[..], tables[0].declared()) {
            ([only], Some(name)) => looks.push(Wrong(Diagnostic::in_document(
                &only.document.path,
                only.line,
                Kind::Mirror,
                name,
                format!("has the only table of the mirror {}", code(name)),
            ))),
            ([first, rest @ ..], Some(_)) => {
                looks.extend(rest.iter().flat_map(|it| compare(context, first, it)))
            }
            _ if tables.len() > MOST_ALIKE => {
                looks.push(Unchecked("tables of a heading that many share"))
            }
            _ => looks.extend((0..tables.len()).flat_map(|a| {
                (a + 1..tables.len()).flat_map(move |b| compare(context, &tables[a], &tables[b]))
            })),
        }
    }
    looks
}
