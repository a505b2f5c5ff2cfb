//! Reads `triage.md` as people and editors leave it, or says on which line it cannot.
//!
//! A decision that is not understood must never become a note, since it would then stop counting
//! with no word. That is why it is read line by line: a Markdown parser silently drops the extra
//! cells of a row, and takes a row after a blank line for a paragraph.

use std::sync::LazyLock;

use coderec_rules::findings::normal_id;
use coderec_source::{Anchor, Redacted, pattern};

use super::{
    COLUMNS, GROUPS, GROUPS_NOTE, HUNT, NOTES, OPEN, RESOLVED, RESOLVED_NOTE, Row, Ruling, TITLE,
    Triage, render,
};
use crate::document::markdown::{self, MARKER};

static INSTRUCTIONS: LazyLock<Redacted> =
    LazyLock::new(|| markdown::inline(&render::instructions()));
static TOTALS_LABEL: LazyLock<Redacted> =
    LazyLock::new(|| markdown::inline(&render::totals_label()));

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct TriageError {
    pub line: usize,
    pub cause: String,
}

/// The cells of a row, with their escaped bars restored.
fn cells(line: &str) -> Vec<String> {
    let line = line.trim().replace("\\|", "\0");
    let inside = line.strip_prefix('|').unwrap_or(&line);
    inside
        .strip_suffix('|')
        .unwrap_or(inside)
        .split('|')
        .map(|cell| cell.trim().replace('\0', "|"))
        .collect()
}

/// A word without its emphasis, or its code span and the blanks in that.
fn bare(cell: &str) -> &str {
    cell.trim_matches(|c: char| "*_`".contains(c) || c.is_whitespace())
}

/// The column of ours that a cell of a header names.
fn column(cell: &str) -> Option<&'static str> {
    COLUMNS
        .into_iter()
        .find(|known| known.eq_ignore_ascii_case(bare(cell)))
}

/// Whether coderec writes this line on every run, so that it is no note.
fn is_ours(line: &str) -> bool {
    let heading = line.trim_start_matches('#').trim();
    (line.starts_with('#') && [TITLE, GROUPS, OPEN, HUNT, RESOLVED].contains(&heading))
        || (line.starts_with(TOTALS_LABEL.as_str()) && line.ends_with("INVESTIGATE."))
        || [INSTRUCTIONS.as_str(), GROUPS_NOTE, RESOLVED_NOTE].contains(&line)
}

/// Whether a row has the id of a finding and a decision, wherever it stands.
fn is_decision(row: &[String]) -> bool {
    let is_id = |cell: &String| pattern!(r"^(?i-u:[a-z]{1,2}-[0-9a-f]{8})$").is_match(bare(cell));
    row.iter().any(is_id) && row.iter().any(|cell| bare(cell).parse::<Ruling>().is_ok())
}

/// The columns of a header, which must all be ours and include the two that a decision needs.
fn header(row: &[String]) -> Result<Vec<&'static str>, String> {
    let columns: Vec<&str> = row.iter().filter_map(|cell| column(cell)).collect();
    if let Some(lacking) = ["ID", "Decision"]
        .into_iter()
        .find(|needed| !columns.contains(needed))
    {
        return Err(format!(
            "the table has no column \"{lacking}\"; give that column its name back"
        ));
    }
    match row.iter().find(|cell| column(cell).is_none()) {
        Some(unknown) => Err(format!(
            "the column \"{unknown}\" would be lost; move its text under Rationale"
        )),
        None => Ok(columns),
    }
}

#[derive(Default)]
struct Reader {
    triage: Triage,
    /// Those of the table of decisions that rows belong to, if there is one.
    columns: Option<Vec<&'static str>>,
    /// The id and the file of each row of that table in which something is written.
    written: Vec<(String, String)>,
    in_notes: bool,
}

impl Reader {
    /// `next` is the first line after `line` that is not blank.
    fn read(&mut self, line: &str, next: &str) -> Result<(), String> {
        let trimmed = line.trim();
        let row = cells(line);
        if ["<<<<<<<", ">>>>>>>", "||||||| "]
            .iter()
            .any(|marker| line.starts_with(marker))
        {
            return Err("a merge conflict; settle it".to_owned());
        }
        if trimmed == format!("## {NOTES}") || trimmed == MARKER {
            self.in_notes = true;
            self.columns = None;
            return Ok(());
        }
        // Notes may stand above our sections, and end where one of those begins.
        if is_ours(trimmed) && (!self.in_notes || is_ours(next) || next.starts_with('|')) {
            self.in_notes = false;
            return Ok(());
        }

        // A row of data has at most one cell that reads like the name of a column.
        if row.iter().filter(|cell| column(cell).is_some()).count() > 1 {
            match header(&row) {
                Ok(columns) => {
                    self.columns = Some(columns);
                    self.written.clear();
                    return Ok(());
                }
                Err(cause) if !self.in_notes => return Err(cause),
                Err(_) => self.columns = None,
            }
        }
        let is_row = trimmed.starts_with('|') || row.len() > 3;
        match self.columns.clone() {
            Some(_) if is_row && trimmed.chars().all(|c| "|-: ".contains(c)) => Ok(()),
            Some(columns) if is_row => self.add_row(&columns, &row),
            _ if is_decision(&row) => {
                let cause = "this decision is in no table with the columns ID and Decision; move \
                             its row to one";
                Err(cause.to_owned())
            }
            _ => {
                if self.in_notes {
                    self.columns = None;
                }
                self.add_note(line);
                Ok(())
            }
        }
    }

    fn add_note(&mut self, line: &str) {
        let notes = &mut self.triage.notes;
        if !line.trim().is_empty() {
            notes.push(line.to_owned());
        } else if notes.last().is_some_and(|last| !last.is_empty()) {
            notes.push(String::new());
        }
    }

    fn add_row(&mut self, columns: &[&str], row: &[String]) -> Result<(), String> {
        if row.len() != columns.len() {
            return Err(format!(
                "the row has {} cells, and its table {}; write a bar in a cell as \\|",
                row.len(),
                columns.len()
            ));
        }
        let cell = |name: &str| {
            columns
                .iter()
                .position(|column| *column == name)
                .map_or("", |at| &row[at])
        };
        let decision = match bare(cell("Decision")) {
            "" => None,
            written => Some(written.parse()?),
        };
        if decision.is_none() && cell("Rationale").is_empty() {
            return Ok(());
        }
        let id = normal_id(bare(cell("ID")));
        if id.is_empty() {
            return Err("the row has no ID; restore it, or move the text under Notes".to_owned());
        }
        let place = cell("Where").trim_matches(['`', ' ']);
        let file = Anchor::parse(place).map_or(place.to_owned(), |anchor| anchor.file);
        if self.written.contains(&(id.clone(), file.clone())) {
            return Err(format!("{id} is decided twice; keep one row"));
        }
        self.written.push((id.clone(), file.clone()));
        let written = Row {
            finding: cell("Finding").to_owned(),
            file,
            digest: String::new(),
            team_cell: cell("Team").to_owned(),
            decision,
            rationale: cell("Rationale").to_owned(),
        };
        self.triage.add(id, written);
        Ok(())
    }
}

impl Triage {
    pub fn parse(text: &str) -> Result<Self, TriageError> {
        let mut reader = Reader::default();
        let lines: Vec<&str> = text.lines().collect();
        for (at, line) in lines.iter().enumerate() {
            let next = lines[at + 1..]
                .iter()
                .map(|line| line.trim())
                .find(|line| !line.is_empty());
            reader
                .read(line, next.unwrap_or_default())
                .map_err(|cause| TriageError {
                    line: at + 1,
                    cause,
                })?;
        }
        reader.triage.notes.pop_if(|last| last.is_empty());
        Ok(reader.triage)
    }
}
