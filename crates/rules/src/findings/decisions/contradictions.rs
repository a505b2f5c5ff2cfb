//! Decisions to give up a package that the product still imports.

use coderec_semantic::{Dependency, Graph};
use coderec_source::history::Log;
use coderec_source::prose::code;
use coderec_source::{Anchor, pattern};

use super::{Confidence, Decision, Evidence, EvidenceKind, records};

pub(super) fn mark(graph: &Graph, log: &Log, decisions: &mut [Decision]) {
    for decision in decisions {
        if let Some((dependency, import)) = contradiction(graph, log, decision) {
            let text = format!("The product still imports {}.", code(&dependency.name));
            decision
                .evidence
                .push(Evidence::at(EvidenceKind::Pattern, text, import));
            decision.confidence = Confidence::Contradicted;
        }
    }
}

/// The package that `decision` gives up, and a place where it is still imported.
fn contradiction<'g>(
    graph: &'g Graph,
    log: &Log,
    decision: &Decision,
) -> Option<(&'g Dependency, Anchor)> {
    let first = decision.evidence.first()?;
    // A commit that names a place or a case gives the package up only there.
    let mut words = decision.title.split(' ');
    let is_limited = words.any(|word| matches!(word, "in" | "for" | "on" | "when"));
    let statement = match first.kind {
        EvidenceKind::Adr if records::is_in_force(decision) => &first.text,
        EvidenceKind::Commit if !is_limited => &decision.title,
        _ => return None,
    };
    for name in given_up(statement) {
        let mut dependencies = graph.packages.dependencies.iter();
        let Some(dependency) = dependencies.find(|package| package.name.eq_ignore_ascii_case(name))
        else {
            continue;
        };
        // Nor does a commit give it up if it leaves the manifest alone.
        let changes_manifest = first.commit.as_ref().is_none_or(|id| {
            log.of_file(&dependency.declared.file)
                .any(|commit| commit.id == *id)
        });
        if changes_manifest && let Some(import) = import_in_product(graph, dependency) {
            return Some((dependency, import));
        }
    }
    None
}

/// The names that a text says are given up. A "from" counts only after a verb of leaving.
fn given_up(text: &str) -> impl Iterator<Item = &str> {
    let forms = pattern!(
        r"(?i-u)\b(?:replac\w+ `?([\w@/.-]+)`? (?:with|by)|(?:(?:migrat|switch|mov)\w* (?:[!-~]+ ){0,8}?from|instead of|rather than|not use|stop using|no longer use) `?([\w@/.-]*\w))"
    );
    let names = forms
        .captures_iter(text)
        .filter_map(|found| found.get(1).or(found.get(2)));
    names.map(|name| name.as_str())
}

fn import_in_product(graph: &Graph, dependency: &Dependency) -> Option<Anchor> {
    let import = graph.imports.externals.iter().find(|import| {
        !import.is_auxiliary
            && dependency.is_imported_as(&import.package)
            && !graph.project[import.file].is_sample()
    })?;
    Some(Anchor::line(&graph.project[import.file].path, import.line))
}

#[cfg(test)]
mod tests {
    use super::given_up;

    #[test]
    fn only_what_is_left_behind_is_given_up() {
        let text = "We move the client from `axios` to ky instead of got. Types come from zod.";
        assert_eq!(given_up(text).collect::<Vec<_>>(), ["axios", "got"]);
    }
}
