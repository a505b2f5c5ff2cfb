//! The reasons in design documents, and in the sections of other documents that are there to give
//! reasons.

use coderec_formats::{Format, outline};
use coderec_semantic::{FileId, FileRole, Graph};
use coderec_source::{path, pattern};
use coderec_syntax::Span;
use rayon::prelude::*;

use super::{Decision, EvidenceKind, reasons, records};

/// One long document must not fill the register.
const MAX_PER_FILE: usize = 12;

/// A document is about design if its path has one of these words.
const DESIGN_WORDS: [&str; 10] = [
    "architecture",
    "design",
    "designdocument",
    "internals",
    "hacking",
    "rationale",
    "rfc",
    "rfcs",
    "proposal",
    "proposals",
];

pub(super) fn find(graph: &Graph) -> Vec<Decision> {
    let files = graph.project.par_files();
    files
        .filter(|(_, file)| file.role == FileRole::Product)
        .flat_map_iter(|(file, _)| in_file(graph, file).unwrap_or_default())
        .collect()
}

/// Whether `file`, in lower case, is one of the repository's main guides.
fn is_guide(file: &str) -> bool {
    matches!(path::parent(file), "" | "doc" | "docs")
        && matches!(
            path::stem(file),
            "readme" | "contributing" | "faq" | "development"
        )
}

fn announces_reasons(heading: &str) -> bool {
    pattern!(
        r"(?i-u)\b(?:rationale|design|architecture|trade-?offs?|decisions?)\b|^why (?:not|we|does|is)\b"
    )
    .is_match(heading)
}

fn in_file(graph: &Graph, file: FileId) -> Option<Vec<Decision>> {
    let path = &graph.project[file].path;
    let format = Format::of(path).filter(|format| format.is_document())?;
    let lower_path = path.to_lowercase();
    let mut words = lower_path.split(['/', '-', '_', '.']);
    let is_design = words.any(|word| DESIGN_WORDS.contains(&word));
    if !is_design && !is_guide(&lower_path) || records::is_record(path) {
        return None;
    }
    let text = graph.project.text(file)?;
    let outline = outline::parse(format, text.raw())?;
    let mut decisions = Vec::new();
    for paragraph in &outline.paragraphs {
        let span = Span::new(paragraph.bytes.start as u32, paragraph.bytes.end as u32);
        let heading = outline.heading_above(paragraph.line);
        let is_wanted =
            is_design || heading.is_some_and(|heading| announces_reasons(&heading.text));
        if !is_wanted || !reasons::may_give_reason(span.of(text.raw())) {
            continue;
        }
        for sentences in text.paragraphs(span, str::trim) {
            let reason = reasons::in_paragraph(&sentences);
            decisions.extend(reason.map(|reason| reasons::decision(EvidenceKind::Doc, reason)));
        }
    }
    decisions.truncate(MAX_PER_FILE);
    Some(decisions)
}

#[cfg(test)]
mod tests {
    use crate::findings::fixture::analyse;

    #[test]
    fn a_reason_is_quoted_whole_and_only_from_prose() {
        let (graph, _) = analyse(
            "-- README.md --\nWe sell hats because we like them a lot.\n\nDesign\n------\n\n\
             Jobs are queued because\n`send_mail` can take a minute.\n\n\
             ~~~\nRetry twice because the link may be down.\n~~~\n",
        );
        let decisions = super::find(&graph);
        let titles: Vec<&str> = decisions.iter().map(|decision| &*decision.title).collect();
        assert_eq!(
            titles,
            ["Jobs are queued because `send_mail` can take a minute."]
        );
    }
}
