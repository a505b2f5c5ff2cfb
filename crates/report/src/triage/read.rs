//! Reads `triage.md` as people and editors leave it, or says on which line it cannot.

use coderec_source::Anchor;

use super::{
    COLUMNS, Entry, GROUPS, GROUPS_NOTE, HUNT, INSTRUCTIONS, NOTES, OPEN, RESOLVED, RESOLVED_NOTE, TITLE, TOTALS,
    Triage, normal,
};
use crate::markdown::MARKER;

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
    inside.strip_suffix('|').unwrap_or(inside).split('|').map(|cell| cell.trim().replace('\0', "|")).collect()
}

/// A word without its emphasis, or its code span and the blanks in that.
fn bare(cell: &str) -> &str {
    cell.trim_matches(|it: char| "*_`".contains(it) || it.is_whitespace())
}

fn is_ours(line: &str) -> bool {
    let heading = line.trim_start_matches('#').trim();
    (line.starts_with('#') && [TITLE, GROUPS, OPEN, HUNT, RESOLVED].contains(&heading))
        || (line.starts_with(TOTALS) && line.ends_with("INVESTIGATE."))
        || [INSTRUCTIONS, GROUPS_NOTE, RESOLVED_NOTE].contains(&line)
}

impl Triage {
    pub fn parse(text: &str) -> Result<Self, TriageError> {
        let mut triage = Self::default();
        let (mut columns, mut in_notes) = (None::<Vec<String>>, false);
        for (line, written) in (1..).zip(text.lines()) {
            let fault = |cause: String| TriageError { line, cause };
            let (trimmed, row) = (written.trim(), cells(written));
            let has = |name: &str| row.iter().any(|cell| cell.eq_ignore_ascii_case(name));
            if ["<<<<<<<", ">>>>>>>", "||||||| "].iter().any(|marker| written.starts_with(marker)) {
                return Err(fault("a merge conflict; settle it".to_owned()));
            } else if trimmed == format!("## {NOTES}") || trimmed == MARKER {
                in_notes = true;
            } else if has("ID") && has("Decision") && !in_notes {
                if let Some(unknown) =
                    row.iter().find(|cell| !COLUMNS.iter().any(|known| known.eq_ignore_ascii_case(cell)))
                {
                    return Err(fault(format!(
                        "the column \"{unknown}\" would be lost; move its text under Rationale"
                    )));
                }
                columns = Some(row);
            } else if let Some(columns) =
                columns.as_ref().filter(|_| !in_notes && (trimmed.starts_with('|') || row.len() > 3))
            {
                if !trimmed.chars().all(|c| "|-: ".contains(c)) {
                    triage.add_row(columns, &row).map_err(fault)?;
                }
            } else if in_notes || !is_ours(trimmed) {
                triage.add_note(written);
            }
        }
        triage.notes.pop_if(|last| last.is_empty());
        Ok(triage)
    }

    fn add_note(&mut self, line: &str) {
        if !line.trim().is_empty() {
            self.notes.push(line.to_owned());
        } else if self.notes.last().is_some_and(|last| !last.is_empty()) {
            self.notes.push(String::new());
        }
    }

    fn add_row(&mut self, columns: &[String], row: &[String]) -> Result<(), String> {
        if row.len() != columns.len() {
            return Err(format!(
                "the row has {} cells, and its table {}; write a bar in a cell as \\|",
                row.len(),
                columns.len()
            ));
        }
        let cell = |name: &str| columns.iter().position(|it| it.eq_ignore_ascii_case(name)).map_or("", |at| &row[at]);
        let decision = Some(bare(cell("Decision"))).filter(|it| !it.is_empty()).map(str::parse).transpose()?;
        let file = Anchor::parse(cell("Where").trim_matches('`')).map(|it| it.file).unwrap_or_default();
        let [finding, seen, rationale] = ["Finding", "Team", "Rationale"].map(|it| cell(it).to_owned());
        let (id, is_blank) = (normal(bare(cell("ID"))), decision.is_none() && rationale.is_empty());
        let entry = Entry { finding, file, seen, decision, rationale };
        if id.is_empty() && !is_blank {
            return Err("the row has no ID; restore it, or move the text under Notes".to_owned());
        }
        match is_blank || self.entries.insert(id.clone(), entry).is_none() {
            true => Ok(()),
            false => Err(format!("{id} is decided twice; keep one row")),
        }
    }
}
