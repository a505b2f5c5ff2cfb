//! Architecture decision records, in the layouts of Nygard and MADR.

use coderec_formats::Format;
use coderec_formats::outline::{self, Outline};
use coderec_semantic::{FileId, FileRole, Graph, Quote, Text};
use coderec_source::{Anchor, path, prose};
use coderec_syntax::Span;

use super::{Confidence, Decision, Evidence, EvidenceKind, reasons};
use crate::findings::finding::id;

const FOLDERS: [&str; 7] = [
    "adr",
    "adrs",
    "decisions",
    "decision-records",
    "decision_records",
    "architecture-decisions",
    "decision-log",
];

/// The statuses of a record that does not hold, by the starts of their words.
const INACTIVE_STATUSES: [&str; 5] = ["supersed", "reject", "deprecat", "propos", "draft"];

/// A line `Status: ...` belongs to the record's head if it is this near the top.
const HEAD_LINES: u32 = 20;

/// This much of the first paragraph of a section is quoted.
const MAX_SENTENCES: usize = 3;

pub(super) fn find(graph: &Graph) -> Vec<Decision> {
    let candidates = graph
        .project
        .files()
        .filter(|(_, file)| file.role != FileRole::Test && is_record(&file.path));
    candidates.filter_map(|(id, _)| read(graph, id)).collect()
}

pub(super) fn is_record(file: &str) -> bool {
    if !Format::of(file).is_some_and(Format::is_document) {
        return false;
    }
    let file = file.to_lowercase();
    let name = path::stem(&file);
    let is_in_folder = path::parent(&file)
        .split('/')
        .any(|folder| FOLDERS.contains(&folder));
    (is_in_folder || name.starts_with("adr-") || name.starts_with("adr_"))
        && !name.contains("template")
        && !matches!(name, "readme" | "index")
}

/// Whether `decision` comes from a record whose status does not withdraw it.
pub(super) fn is_in_force(decision: &Decision) -> bool {
    let evidence = decision.evidence.iter();
    let mut statuses = evidence.filter(|evidence| evidence.kind == EvidenceKind::Status);
    statuses.all(|status| {
        let status = status.text.to_lowercase();
        !INACTIVE_STATUSES.iter().any(|word| status.contains(word))
    })
}

fn read(graph: &Graph, file: FileId) -> Option<Decision> {
    let path = &graph.project[file].path;
    let text = graph.project.text(file)?;
    let outline = outline::parse(Format::of(path)?, text.raw())?;
    let section = |titles: &[&str]| section_opening(&text, &outline, titles);
    let status = section(&["status"]).or_else(|| status_line(&text));
    let decision = section(&["decision", "decision outcome", "decisions"]);
    let context = section(&["context", "context and problem statement", "rationale"]);
    if status.is_none() && decision.is_none() {
        return None;
    }

    let mut evidence = Vec::new();
    for (kind, quote) in [
        (EvidenceKind::Adr, decision),
        (EvidenceKind::Adr, context),
        (EvidenceKind::Status, status),
    ] {
        if let Some(quote) = quote {
            evidence.push(Evidence::at(
                kind,
                prose::flatten(&quote.text),
                quote.anchor,
            ));
        }
    }
    // The title is taken from the line, where it is redacted and keeps its code spans.
    let line = outline.headings.first()?.line;
    let title = text.line(line)?.text;
    Some(Decision {
        id: id("DEC", &[path]),
        title: prose::flatten(title.trim_matches(['#', '=', ' '])),
        confidence: Confidence::Documented,
        anchor: Anchor::line(path, line),
        evidence,
        module: None,
    })
}

/// The first sentences under the first heading that is one of `titles`.
fn section_opening(text: &Text, outline: &Outline, titles: &[&str]) -> Option<Quote> {
    let heading = outline.headings.iter().find(|heading| {
        titles
            .iter()
            .any(|title| heading.text.eq_ignore_ascii_case(title))
    })?;
    let paragraph = outline
        .paragraphs
        .iter()
        .find(|paragraph| paragraph.line > heading.line)?;
    if outline.heading_above(paragraph.line)?.line != heading.line {
        return None;
    }
    let span = Span::new(paragraph.bytes.start as u32, paragraph.bytes.end as u32);
    reasons::join(text.openings(span, [1, MAX_SENTENCES], str::trim).first()?)
}

/// The value of `status: accepted` in the front matter, or of a line such as `* **Status:** Accepted`.
fn status_line(text: &Text) -> Option<Quote> {
    for line in (1..=HEAD_LINES).map_while(|line| text.line(line)) {
        if let Some((key, value)) = line.text.split_once(':')
            && prose::letters(key).to_lowercase().starts_with("status")
        {
            let status = value.trim_matches(['*', '"', ' ']);
            return (!status.is_empty()).then(|| Quote {
                text: status.to_owned(),
                anchor: line.anchor.clone(),
            });
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use crate::findings::fixture::analyse;

    #[test]
    fn both_layouts_give_title_decision_and_status() {
        let (graph, _) = analyse(
            "-- docs/adr/0001-queue.md --\n# 1. Use a queue\n\n## Status\n\nAccepted\n\n## Decision\n\n```sh\n# Start it\nredis-server\n```\n\nJobs go through\nRedis.\n\
             -- docs/decisions/0002.md --\n---\nstatus: superseded\n---\n# Keep SQL\n## Decision Outcome\nChosen: SQL.\n\
             -- docs/adr/template.md --\n# Title\n## Decision\nWrite here.\n-- docs/adr/notes.md --\n# Notes\nNothing decided.\n",
        );
        let told = |record: &crate::findings::Decision| {
            format!(
                "{}: {:?}",
                record.title,
                record
                    .evidence
                    .iter()
                    .map(|evidence| &evidence.text)
                    .collect::<Vec<_>>()
            )
        };
        assert_eq!(
            super::find(&graph).iter().map(told).collect::<Vec<_>>(),
            [
                r#"1. Use a queue: ["Jobs go through Redis.", "Accepted"]"#,
                r#"Keep SQL: ["Chosen: SQL.", "superseded"]"#
            ]
        );
    }
}
