//! The reasons in design documents, and in the sections of other documents that are there to give
//! reasons.

use coderec_semantic::{FileId, FileRole, Graph};
use coderec_source::{path, pattern, prose};
use rayon::prelude::*;

use super::{Confidence, Decision, Evidence, EvidenceKind, comments, records};
use crate::findings::finding::id;

const MAX_PER_FILE: usize = 12;

pub(super) fn find(graph: &Graph) -> Vec<Decision> {
    let documents = graph.project.par_files().filter(|(_, it)| {
        matches!(path::extension(&it.path), "md" | "rst" | "adoc")
            && it.role == FileRole::Product
            && !records::is_record(&it.path)
    });
    documents
        .flat_map_iter(|(file, _)| in_file(graph, file))
        .collect()
}

fn in_file(graph: &Graph, file: FileId) -> Vec<Decision> {
    let name = &graph.project[file].path;
    let is_design = pattern!(r"(?i-u)(?:^|/|[-_])(?:architecture|design|designdocument|internals|hacking|rationale|rfcs?|proposals?)(?:[-_./]|$)").is_match(name);
    let is_guide =
        pattern!(r"(?i-u)^(?:docs?/)?(?:readme|contributing|faq|development)\.\w+$").is_match(name);
    let Some(text) = (is_design || is_guide)
        .then(|| graph.project.text(file))
        .flatten()
    else {
        return Vec::new();
    };
    let mut is_fenced = false;
    let mut is_wanted = is_design;
    let paragraphs = text.paragraphs(text.whole(), |line| {
        let line = line.trim();
        is_fenced ^= line.starts_with("```");
        if line.starts_with('#') && !is_fenced {
            is_wanted = is_design
                || pattern!(
                    r"(?i-u)\b(?:rationale|design|architecture|trade-?offs?|decisions?)\b|^#+ why (?:not|we|does|is)\b"
                )
                .is_match(line);
        }
        if is_wanted && !is_fenced && !line.starts_with(['#', '=', '<', '|', '`']) && !line.starts_with("--") {
            line
        } else {
            ""
        }
    });
    let reasons = paragraphs
        .iter()
        .filter_map(|it| comments::reason(it))
        .take(MAX_PER_FILE);
    let decision = |it: coderec_semantic::Quote| Decision {
        id: id("DEC", &[&prose::letters(&it.text)]),
        title: comments::title(&it.text),
        confidence: Confidence::Documented,
        anchor: it.anchor.clone(),
        evidence: vec![Evidence::at(EvidenceKind::Doc, it.text, it.anchor)],
        module: None,
    };
    reasons.map(decision).collect()
}
