//! Decisions to give up a package that the product still imports.

use coderec_semantic::{Graph, is_sample_or_script};
use coderec_source::history::Log;
use coderec_source::prose::code;
use coderec_source::{Anchor, pattern};

use super::{Confidence, Decision, Evidence, EvidenceKind};

/// The names that a text says are given up.
fn given_up(text: &str) -> impl Iterator<Item = &str> {
    let forms = pattern!(
        r"(?i-u)\b(?:replac\w+ `?([\w@/.-]+)`? (?:with|by)|(?:from|instead of|rather than|not use|stop using|no longer use|away from) `?([\w@/.-]*\w))"
    );
    let is_turn = pattern!(
        r"(?i-u)\b(?:replac|migrat|switch|mov|instead|rather|not use|stop using|no longer)"
    )
    .is_match(text);
    forms
        .captures_iter(text)
        .filter(move |_| is_turn)
        .filter_map(|it| it.get(1).or(it.get(2)))
        .map(|it| it.as_str())
}

pub(super) fn mark(graph: &Graph, log: &Log, all: &mut [Decision]) {
    let still_used = |name: &str| {
        let dependency = graph
            .packages
            .dependencies
            .iter()
            .find(|it| it.name.eq_ignore_ascii_case(name))?;
        let is_own = |it: &&coderec_semantic::External| {
            !it.is_auxiliary && !is_sample_or_script(&graph.project[it.file].path)
        };
        let import = graph
            .imports
            .externals
            .iter()
            .filter(is_own)
            .find(|it| dependency.is_imported_as(&it.package))?;
        Some((
            dependency,
            Anchor::line(&graph.project[import.file].path, import.line),
        ))
    };
    for decision in all {
        let Some(first) = decision.evidence.first() else {
            continue;
        };
        let is_in_force = |it: &Evidence| {
            it.kind != EvidenceKind::Status
                || !pattern!(r"(?i-u)supersed|reject|deprecat|propos|diagnostic").is_match(&it.text)
        };
        let stated = match first.kind {
            EvidenceKind::Adr if decision.evidence.iter().all(is_in_force) => first.text.as_str(),
            // A commit that names a place gives the package up only there.
            EvidenceKind::Commit
                if !pattern!(r" (?:in|for|on|when) ").is_match(&decision.title) =>
            {
                &decision.title
            }
            _ => continue,
        };
        // Nor does one that leaves the manifest alone give it up.
        let changes = |manifest: &str| {
            first
                .commit
                .as_ref()
                .is_none_or(|id| log.of_file(manifest).any(|it| it.id == *id))
        };
        let used = given_up(stated)
            .filter_map(still_used)
            .find(|it| changes(&it.0.declared.file));
        if let Some((dependency, anchor)) = used {
            let text = format!("The product still imports {}.", code(&dependency.name));
            decision
                .evidence
                .push(Evidence::at(EvidenceKind::Pattern, text, anchor));
            decision.confidence = Confidence::Contradicted;
        }
    }
}
