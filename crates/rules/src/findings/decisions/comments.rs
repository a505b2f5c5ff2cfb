//! The comments that say why.

use std::cmp::Reverse;
use std::sync::LazyLock;

use coderec_semantic::{FileId, Graph, Modules};
use coderec_source::prose;
use rayon::prelude::*;
use regex::Regex;

use super::reasons::{self, in_any_case};
use super::{Decision, EvidenceKind};

// A comment's weight orders the register. What is at stake counts most, then how widely its file is
// used, then whether it is long enough to explain anything.
const WEIGHT_PER_STAKE: u32 = 4;
const MAX_STAKES: usize = 3;
const MAX_WEIGHT_OF_USERS: u32 = 6;
const WEIGHT_OF_LENGTH: u32 = 3;
const LONG_REASON_BYTES: usize = 70;

/// Signs that a choice was weighed, or that getting it wrong has hurt.
static STAKES: LazyLock<Regex> = LazyLock::new(|| {
    in_any_case(
        r"\b(?:instead of|rather than|on purpose|intentionally|deliberately|must|never|deadlocks?|races?|concurren\w+|security|attacks?|atomic\w*|transaction|lock|leaks?|corrupt\w*|backwards?|compatib\w+|data loss)\b",
    )
});

/// The heaviest first.
pub(super) fn find(graph: &Graph, modules: &Modules) -> Vec<Decision> {
    let product = graph
        .project
        .par_files()
        .filter(|(_, file)| file.is_product());
    let mut found: Vec<(u32, Decision)> = product
        .flat_map_iter(|(file, _)| in_file(graph, modules, file))
        .collect();
    found.sort_by_key(|(weight, _)| Reverse(*weight));
    found.into_iter().map(|(_, decision)| decision).collect()
}

/// A line of a comment without its marks, or nothing if it is code.
fn prose_of(line: &str) -> &str {
    let line = prose::uncomment(line);
    let is_code = line.starts_with(">>>")
        || line.starts_with("```")
        || line.ends_with(['{', '}'])
        || line.ends_with(");");
    if is_code { "" } else { line }
}

fn weight(reason: &str, users: u32) -> u32 {
    let stakes = STAKES.find_iter(reason).take(MAX_STAKES).count() as u32;
    let mut weight = WEIGHT_PER_STAKE * stakes + (users + 1).ilog2().min(MAX_WEIGHT_OF_USERS);
    if reason.len() > LONG_REASON_BYTES {
        weight += WEIGHT_OF_LENGTH;
    }
    weight
}

fn in_file(graph: &Graph, modules: &Modules, file: FileId) -> Vec<(u32, Decision)> {
    let mut found = Vec::new();
    let Some(summary) = graph.project[file].summary() else {
        return found;
    };
    if summary.comments.is_empty() {
        return found;
    }
    let Some(text) = graph.project.text(file) else {
        return found;
    };
    let references = graph.imports.references_into(file).iter();
    let users = references
        .filter(|reference| !reference.is_auxiliary)
        .count() as u32;
    for comment in &summary.comments {
        if !reasons::may_give_reason(comment.of(text.raw())) {
            continue;
        }
        for sentences in text.paragraphs(*comment, prose_of) {
            if let Some(reason) = reasons::in_paragraph(&sentences) {
                let weight = weight(&reason.text, users);
                let mut decision = reasons::decision(EvidenceKind::Comment, reason);
                decision.module = modules
                    .of(file)
                    .map(|module| modules[module].path().to_owned());
                found.push((weight, decision));
            }
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use crate::findings::fixture::analyse;

    fn quoted(comment: &str) -> Vec<String> {
        let (graph, modules) = analyse(&format!("-- a.go --\npackage a\n{comment}\nvar x = 1\n"));
        crate::findings::decisions(&graph, &modules)
            .iter()
            .map(|decision| format!("{} {}", decision.anchor, decision.evidence[0].text))
            .collect()
    }

    #[test]
    fn a_reason_is_quoted_with_what_it_leans_on() {
        assert_eq!(
            quoted("// Sorts. We lock the row\n// because two workers race."),
            ["a.go:L2-L3 We lock the row because two workers race."]
        );
        assert_eq!(
            quoted("// Without locking, two pings can lead to a deadlock.").len(),
            1
        );
        assert_eq!(
            quoted("/* Copy first. Otherwise the caller would see it change. */"),
            ["a.go:L2 Copy first. Otherwise the caller would see it change."]
        );
    }

    #[test]
    fn a_keyword_alone_is_no_reason() {
        for comment in [
            "// Just because.",
            "// Returns an error because the name is taken.",
            "// Gives the cached value, otherwise it reads the file.",
            "// Supported since version 2 of the API.",
            "// log(\"failed because of the disk\");",
        ] {
            assert_eq!(quoted(comment), [""; 0], "{comment}");
        }
    }
}
