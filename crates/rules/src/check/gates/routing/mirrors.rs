//! Tables that two documents keep alike.

use std::collections::BTreeMap;

use coderec_formats::markdown::Table;

use crate::check::gates::prelude::*;

/// More tables than this with one heading are a house style, and no mirrors.
const MAX_ALIKE: usize = 12;

/// Tables that nothing calls mirrors are compared if they have this many equal rows...
const MIN_EQUAL_ROWS: usize = 4;
/// ...which are this percentage of the longer one.
const MIN_EQUAL_PERCENT: usize = 80;

/// What two tables must share to be compared.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Group<'d> {
    /// The name in a `<!-- coderec-mirror: NAME -->` before them.
    Declared(&'d str),
    Heading(Vec<String>),
}

/// A table in its document.
struct Placed<'d> {
    document: &'d Document,
    table: &'d Table,
}

/// A row, with its cells as they are compared.
struct PlainRow {
    line: u32,
    cells: Vec<String>,
}

pub(super) fn look(context: &Context) -> Vec<Look> {
    let mut groups: BTreeMap<Group, Vec<Placed>> = BTreeMap::new();
    for document in &context.documents {
        if document.traits.excuse.is_some() {
            continue;
        }
        for table in &document.tables {
            let group = match document.directive_before(table.head.bytes.start, "coderec-mirror") {
                Some(name) => Group::Declared(name),
                None => {
                    let cells = table.head.cells.iter();
                    Group::Heading(cells.map(|cell| plain(cell).to_lowercase()).collect())
                }
            };
            groups
                .entry(group)
                .or_default()
                .push(Placed { document, table });
        }
    }
    let mut looks = Vec::new();
    for (group, tables) in &groups {
        match (group, &tables[..]) {
            (Group::Declared(name), [only]) => {
                let message = format!("has the only table of the mirror {}", code(name));
                looks.push(Wrong(only.problem(only.table.head.line, name, message)));
            }
            (Group::Declared(_), [first, others @ ..]) => {
                for other in others {
                    looks.extend(compare(first, other, true));
                }
            }
            _ if tables.len() > MAX_ALIKE => {
                looks.push(Unchecked("tables of a heading that many share"));
            }
            _ => {
                for (position, first) in tables.iter().enumerate() {
                    for second in &tables[position + 1..] {
                        looks.extend(compare(first, second, false));
                    }
                }
            }
        }
    }
    looks
}

/// The text of a cell without the folders of its paths, which differ with the place of the
/// document.
fn plain(cell: &str) -> String {
    let mut text = cell.replace(['`', '*', '['], "");
    if text.contains('/') {
        text = pattern!(r"(?:[\w.-]+/)+")
            .replace_all(&text, "")
            .into_owned();
    }
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

impl Placed<'_> {
    /// By their first cells.
    fn rows(&self) -> BTreeMap<String, PlainRow> {
        let mut rows = BTreeMap::new();
        for row in &self.table.rows {
            let cells: Vec<String> = row.cells.iter().map(|cell| plain(cell)).collect();
            let key = cells.first().cloned().unwrap_or_default();
            rows.insert(
                key,
                PlainRow {
                    line: row.line,
                    cells,
                },
            );
        }
        rows
    }

    /// Whether the text from its heading on says that it is kept like another.
    fn is_called_mirror(&self) -> bool {
        let head = &self.table.head;
        let heading = self.document.heading_above(head.line);
        let start = heading.map_or(0, |heading| heading.bytes.start);
        let introduction = self.document.text[start..head.bytes.start].to_lowercase();
        introduction.contains("mirror") || introduction.contains("in sync")
    }

    fn problem(&self, line: u32, subject: &str, message: String) -> Diagnostic {
        self.document.problem(line, Kind::Mirror, subject, message)
    }

    fn place_of(&self, row: &PlainRow) -> String {
        code(format!("{}:L{}", self.document.path, row.line))
    }

    /// The problem that it does not have the row `key` of `other`.
    fn lacks(&self, key: &str, other: &Self, row: &PlainRow) -> Diagnostic {
        let place = other.place_of(row);
        let message = format!(
            "lacks the row {}, which its mirror has at {place}",
            code(key)
        );
        self.problem(self.table.head.line, key, message)
    }
}

/// Whether one is a `SKILL.md`, and the other is the routing file of the same skill.
fn is_skill_and_its_routing(first: &Document, second: &Document) -> bool {
    first.traits.skill.is_some()
        && first.traits.skill == second.traits.skill
        && (first.is_skill() || second.is_skill())
        && (first.path.contains("routing") || second.path.contains("routing"))
}

fn compare(first: &Placed, second: &Placed, is_declared: bool) -> Vec<Look> {
    let first_rows = first.rows();
    let second_rows = second.rows();
    let equal = first_rows
        .iter()
        .filter(|(key, row)| {
            second_rows
                .get(*key)
                .is_some_and(|twin| twin.cells == row.cells)
        })
        .count();
    let longer = first_rows.len().max(second_rows.len());
    let is_said = || {
        first.is_called_mirror()
            || second.is_called_mirror()
            || equal * 2 >= longer && is_skill_and_its_routing(first.document, second.document)
    };
    let is_sure = is_declared || equal > 0 && is_said();
    let is_likely = equal >= MIN_EQUAL_ROWS
        && equal * 100 >= longer * MIN_EQUAL_PERCENT
        && first.document.path != second.document.path;
    if !is_sure && !is_likely {
        return Vec::new();
    }

    let mut looks = Vec::new();
    for (key, row) in &second_rows {
        if !first_rows.contains_key(key) {
            looks.push(Wrong(first.lacks(key, second, row).sure_if(is_sure)));
        }
    }
    for (key, row) in &first_rows {
        looks.push(match second_rows.get(key) {
            Some(twin) if twin.cells == row.cells => Holds,
            Some(twin) => {
                let place = first.place_of(row);
                let message = format!(
                    "has the row {} otherwise than its mirror at {place}",
                    code(key)
                );
                Wrong(second.problem(twin.line, key, message).sure_if(is_sure))
            }
            None => Wrong(second.lacks(key, first, row).sure_if(is_sure)),
        });
    }
    looks
}
