//! Architecture decision records, in the layouts of Nygard and MADR.

use coderec_semantic::Quote;
use coderec_semantic::{FileId, FileRole, Graph};
use coderec_source::{Anchor, path, prose};

use super::{Confidence, Decision, Evidence, EvidenceKind};
use crate::findings::finding::id;

pub(super) fn find(graph: &Graph) -> Vec<Decision> {
    let candidates = graph
        .project
        .files()
        .filter(|(_, file)| file.role != FileRole::Test && is_record(&file.path));
    candidates.filter_map(|(id, _)| read(graph, id)).collect()
}

pub(super) fn is_record(file: &str) -> bool {
    const FOLDERS: [&str; 7] = [
        "adr",
        "adrs",
        "decisions",
        "decision-records",
        "decision_records",
        "architecture-decisions",
        "decision-log",
    ];
    let lower = file.to_lowercase();
    let name = path::stem(file).to_lowercase();
    let is_placed = path::parent(&lower)
        .split('/')
        .any(|folder| FOLDERS.contains(&folder))
        || name.starts_with("adr-")
        || name.starts_with("adr_");
    matches!(path::extension(file), "md" | "mdx" | "rst" | "adoc")
        && is_placed
        && !name.contains("template")
        && !["readme", "index"].contains(&name.as_str())
}

fn read(graph: &Graph, file: FileId) -> Option<Decision> {
    let text = graph.project.text(file)?;
    let lines: Vec<Quote> = (1..).map_while(|line| text.line(line)).collect();
    let is_rule =
        |line: &Quote| line.text.len() > 2 && line.text.chars().all(|c| "=-~#*".contains(c));
    // Front matter ends in a rule too.
    let body = if lines.first()?.text == "---" {
        lines
            .iter()
            .skip(1)
            .position(|it| it.text == "---")
            .map_or(0, |at| at + 2)
    } else {
        0
    };
    let headings = lines.iter().enumerate().skip(body).filter(|(at, line)| {
        !line.text.is_empty()
            && !is_rule(line)
            && (line.text.starts_with(['#', '=']) || lines.get(at + 1).is_some_and(is_rule))
    });
    let headings: Vec<(u32, &str)> = headings
        .map(|(_, line)| (line.anchor.line, line.text.trim_matches(['#', '=', ' '])))
        .collect();
    let paragraphs = text.paragraphs(text.whole(), |line| {
        Some(line.trim())
            .filter(|line| !line.starts_with(['#', '=', '<', '|', '`']) && !line.starts_with("--"))
            .unwrap_or_default()
    });
    let section = |names: &[&str]| {
        let at = headings
            .iter()
            .position(|(_, title)| names.iter().any(|name| title.eq_ignore_ascii_case(name)))?;
        let end = headings.get(at + 1).map_or(u32::MAX, |(line, _)| *line);
        let sentences = paragraphs.iter().find(|it| {
            it.first().is_some_and(|first| {
                first.anchor.line > headings[at].0 && first.anchor.end_line < end
            })
        })?;
        Some(super::comments::joined(
            &sentences[..sentences.len().min(3)],
        ))
    };
    let stated = lines.iter().take(20).find(|line| {
        prose::letters(&line.text)
            .to_lowercase()
            .starts_with("status")
            && line.text.contains(':')
    });
    let stated = stated.and_then(|line| {
        Some(Quote {
            text: line
                .text
                .split_once(':')?
                .1
                .trim_matches(['*', '"', ' '])
                .to_owned(),
            ..line.clone()
        })
    });
    let status = section(&["status"])
        .or(stated)
        .filter(|status| !status.text.is_empty());
    let decision = section(&["decision", "decision outcome", "decisions"]);
    let context = section(&["context", "context and problem statement", "rationale"]);
    let &(line, title) = headings
        .first()
        .filter(|_| status.is_some() || decision.is_some())?;
    let evidence = |kind, quote: Option<Quote>| {
        quote.map(|quote| Evidence::at(kind, prose::flatten(&quote.text), quote.anchor))
    };
    let path = &graph.project[file].path;
    Some(Decision {
        id: id("DEC", &[path]),
        title: prose::flatten(title),
        confidence: Confidence::Documented,
        anchor: Anchor::line(path, line),
        evidence: [
            evidence(EvidenceKind::Adr, decision),
            evidence(EvidenceKind::Adr, context),
            evidence(EvidenceKind::Status, status),
        ]
        .into_iter()
        .flatten()
        .collect(),
        module: None,
    })
}

#[cfg(test)]
mod tests {
    use crate::findings::fixture::analyse;

    #[test]
    fn both_layouts_give_title_decision_and_status() {
        let (graph, _) = analyse(
            "-- docs/adr/0001-queue.md --\n# 1. Use a queue\n\n## Status\n\nAccepted\n\n## Decision\n\nJobs go through\nRedis.\n\
             -- docs/decisions/0002.md --\n---\nstatus: superseded\n---\n# Keep SQL\n## Decision Outcome\nChosen: SQL.\n\
             -- docs/adr/template.md --\n# Title\n## Decision\nWrite here.\n-- docs/adr/notes.md --\n# Notes\nNothing decided.\n",
        );
        let told = |it: &crate::findings::Decision| {
            format!(
                "{}: {:?}",
                it.title,
                it.evidence.iter().map(|it| &it.text).collect::<Vec<_>>()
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
