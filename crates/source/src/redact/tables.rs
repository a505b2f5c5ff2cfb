//! Cells that are named by the header of their column, in Markdown, Gherkin and CSV, and in an
//! `INSERT` of SQL.

use std::ops::Range;

use super::expressions::Reader;
use super::file_kind::Syntax;
use super::names::{self, Strength};
use super::scanner::{Scanner, skip, trimmed_lines};
use crate::pattern;

/// A cell longer than this is a description rather than a name.
const MAX_HEADER: usize = 40;

pub(super) fn find(scanner: &mut Scanner) {
    find_in_sql(scanner);
    if !matches!(scanner.syntax, Syntax::Prose | Syntax::Unknown) {
        return;
    }
    let text = scanner.text;
    let mut header: Vec<(&str, Option<Strength>)> = Vec::new();
    let mut separator = '|';
    for (line, _) in trimmed_lines(text, 0) {
        let written = &text[line.clone()];
        if header.is_empty() {
            let is_csv = line.start == 0 && written.contains(',') && !written.contains(", ");
            separator = if is_csv { ',' } else { '|' };
        }
        if !written.contains(separator) {
            header.clear();
            continue;
        }
        let row = cells(text, line, separator);
        if header.is_empty() {
            header = row.iter().map(|cell| named(&text[cell.clone()])).collect();
            // A file of data may be long, so its rows are read only if a column needs it.
            if separator == ',' && header.iter().all(|(_, strength)| strength.is_none()) {
                header.clear();
            }
        } else if row.len() == header.len() {
            read_row(scanner, &header, &row);
        }
    }
}

fn named(cell: &str) -> (&str, Option<Strength>) {
    (
        cell,
        if cell.len() <= MAX_HEADER {
            names::strength(cell)
        } else {
            None
        },
    )
}

fn read_row(scanner: &mut Scanner, header: &[(&str, Option<Strength>)], row: &[Range<usize>]) {
    let text = scanner.text;
    // A table of settings has the name in its first cell. The other cells may as well be a type or
    // a remark.
    let (row_name, row_strength) = named(&text[row[0].clone()]);
    for (index, cell) in row.iter().enumerate() {
        let value = &text[cell.clone()];
        // Under `Secret`, a document lists the names of variables.
        let is_variable = value.contains('_') && !value.contains(char::is_lowercase);
        if is_variable || value.contains(' ') {
            continue;
        }
        if let (name, Some(strength)) = header[index] {
            scanner.offer(cell.clone(), strength, name);
        } else if index > 0 && row_strength == Some(Strength::Certain) {
            scanner.offer(cell.clone(), Strength::Possible, row_name);
        }
    }
}

/// Splits a line into cells, without their spaces, quotes and emphasis. There is always at least
/// one.
fn cells(text: &str, line: Range<usize>, separator: char) -> Vec<Range<usize>> {
    const AROUND: [char; 5] = [' ', '\t', '`', '"', '*'];
    let mut at = line.start + usize::from(text[line.clone()].starts_with('|'));
    let mut cells = Vec::new();
    for cell in text[at..line.end].split(separator) {
        let start = at + cell.len() - cell.trim_start_matches(AROUND).len();
        cells.push(start..start + cell.trim_matches(AROUND).len());
        at += cell.len() + 1;
    }
    cells
}

fn find_in_sql(scanner: &mut Scanner) {
    let text = scanner.text;
    for values in pattern!(r"VALUES\s*\(| values\s*\(").find_iter(text) {
        let Some(before) = text[..values.start()].trim_end().strip_suffix(')') else {
            continue;
        };
        let Some((_, columns)) = scanner.line_before(before.len()).rsplit_once('(') else {
            continue;
        };
        let strengths: Vec<Option<Strength>> = columns.split(',').map(names::strength).collect();
        if strengths.iter().all(Option::is_none) {
            continue;
        }
        let strength_of = |index: usize| {
            strengths
                .get(index)
                .copied()
                .flatten()
                .unwrap_or(Strength::Weak)
        };
        let text = scanner.within_reach(values.end());
        let mut row = values.end() - 1;
        while text[row..].starts_with('(')
            && let Some(end) =
                Reader::new(scanner, text, "", Strength::Weak, row).read_arguments(strength_of)
        {
            row = skip(text, end, |c| c == ',' || c.is_whitespace());
        }
    }
}
