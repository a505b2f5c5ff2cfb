//! `decision_register.md`: the reasons that the repository gives, in its own words.

use std::collections::BTreeMap;

use coderec_findings::{Confidence, Decision, EvidenceKind};
use coderec_graph::Quote;
use coderec_source::prose::{code, count, some_of};

use super::{Report, evidence};
use crate::markdown::{self, Page, message, text};

pub(super) fn render(report: &Report) -> String {
    let (all, metadata) = (&report.cid.decisions, &report.cid.metadata);
    let mut page = Page::new(&format!("Decision register of {}", text(&metadata.project_name)));
    let (ratified, documented): (Vec<&Decision>, Vec<&Decision>) =
        all.iter().partition(|it| it.confidence == Confidence::Ratified);
    let (comments, records): (Vec<&Decision>, Vec<&Decision>) =
        documented.into_iter().partition(|it| it.module.is_some());
    page.paragraph(format!(
        "Found: {} and {} with a reason. Each has the confidence *Documented*, and is quoted.",
        count(records.len(), "decision record"),
        count(comments.len(), "comment")
    ));
    let history = if metadata.state.commit_sha.is_some() { "commit messages" } else { "history (a snapshot has none)" };
    page.paragraph(format!("Not looked at: {history}, design documents that are not decision records, patterns in the code, and comments in tests."));
    if !records.is_empty() {
        page.section("Decision records");
    }
    for it in records {
        page.subsection(&markdown::quote(&Quote { text: it.title.clone(), anchor: it.anchor.clone() }));
        let lines = it
            .evidence
            .iter()
            .map(|it| if it.kind == EvidenceKind::Status { format!("Status: {}", evidence(it)) } else { evidence(it) });
        page.list(lines.chain([code(&it.id)]));
    }
    let accepted = ratified.iter().map(|it| {
        let rationale = it
            .evidence
            .first()
            .map(evidence)
            .filter(|text| !text.is_empty())
            .unwrap_or_else(|| "none given".to_owned());
        format!("{} {}. Rationale: {rationale} · {}", message(&it.title), code(&it.anchor), code(&it.id))
    });
    page.list_section("Ratified in triage", accepted);
    let mut by_module: BTreeMap<&str, Vec<&Decision>> = BTreeMap::new();
    comments.into_iter().for_each(|it| by_module.entry(it.module.as_deref().unwrap_or_default()).or_default().push(it));
    if !by_module.is_empty() {
        page.section("Reasons in comments");
    }
    for (id, decisions) in report.modules.all().filter_map(|(id, module)| Some((id, by_module.get(module.path())?))) {
        page.subsection(&report.module_link(id));
        page.list(decisions.iter().filter_map(|it| {
            let (first, copies) = it.evidence.split_first()?;
            let also = some_of(copies.iter().filter_map(|copy| copy.anchor.as_ref().map(code)), 3);
            Some(format!(
                "{}{}{also} · {}",
                evidence(first),
                if also.is_empty() { "" } else { ", also at " },
                code(&it.id)
            ))
        }));
    }
    page.finish()
}
