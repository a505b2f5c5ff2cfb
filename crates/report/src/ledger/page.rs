//! `mechanisms.md`.

use std::collections::BTreeMap;

use coderec_explain::mechanisms::{Change, Coverage, Label, Ledger, Mechanism};
use coderec_source::prose::{code, count, cut, some_of, thousands};

use super::{Header, purpose, tally};
use crate::markdown::{Page, message, said, text};
use crate::names::word;

const MAX_DETAILED: usize = 25;
const MAX_LISTED: usize = 8;

fn or_dash(text: String) -> String {
    if text.is_empty() {
        "—".to_owned()
    } else {
        text
    }
}

fn words<T: serde::Serialize>(all: &[T]) -> String {
    or_dash(some_of(all.iter().map(word), usize::MAX))
}

fn verdict(it: &Mechanism) -> String {
    let target = it
        .target
        .as_deref()
        .map(|own| format!(" → {}", message(own)))
        .unwrap_or_default();
    it.verdict
        .map(|own| word(own) + &target)
        .unwrap_or_default()
}

fn change(it: &Change) -> String {
    said(&cut(&it.subject, 110), &it.commit, &it.date)
}

pub(super) fn render(header: &Header, ledger: &Ledger) -> String {
    let all = &ledger.mechanisms;
    let mut page = Page::new(&format!("Mechanisms of {}", text(&header.project_name)));
    let pin = header
        .commit_sha
        .as_deref()
        .map_or("a snapshot".to_owned(), |it| {
            format!("commit {}", code(cut(it, 10).trim_end_matches('…')))
        });
    let scope = Some(some_of(ledger.coverage.scope.iter().map(code), MAX_LISTED))
        .filter(|it| !it.is_empty());
    page.paragraph(format!(
        "Source: {pin}{} · Scope: {} · Mechanisms: {} · Evidence: {}",
        if header.is_dirty {
            " with uncommitted changes"
        } else {
            ""
        },
        scope.as_deref().unwrap_or("the whole application"),
        thousands(all.len()),
        or_dash(tally(all.iter().map(|it| it.evidence))),
    ));
    page.paragraph(match &ledger.target {
        Some(target) => format!(
            "Verdicts are candidates for {}; whoever plans the rewrite decides.",
            text(target)
        ),
        None => "There are no verdicts, since no `--target` was given.".to_owned(),
    });
    let risky = ledger.foremost(|_| true);
    for (at, it) in risky.iter().take(MAX_DETAILED).enumerate() {
        if at == 0 {
            page.section("High-Risk Mechanisms");
        }
        detail(&mut page, it);
    }
    page.section("Draft Ledger");
    let mut sorted: Vec<&Mechanism> = all.iter().collect();
    sorted.sort_by_key(|it| (it.category, &it.anchors[0]));
    for rows in sorted.chunk_by(|a, b| a.category == b.category) {
        page.subsection(&format!("{} ({})", word(rows[0].category), rows.len()));
        table(&mut page, rows, ledger.target.is_some());
    }
    let implied = ledger
        .implied
        .iter()
        .map(|it| format!("**{}:** {}", it.framework, message(&it.text)));
    page.list_section("Implicit Framework Behavior", implied);
    let mut questions: BTreeMap<&str, Vec<&Mechanism>> = BTreeMap::new();
    for (own, it) in all
        .iter()
        .filter_map(|it| Some((it.question.as_deref()?, it)))
    {
        questions.entry(own).or_default().push(it);
    }
    for (at, (question, rows)) in questions.into_iter().enumerate() {
        if at == 0 {
            page.section("Questions");
        }
        page.paragraph(format!("**{}**", message(question)));
        page.list(rows.iter().map(|it| {
            format!(
                "{} {} {}: {}",
                it.id,
                message(&it.name),
                code(&it.anchors[0]),
                code(&it.code)
            )
        }));
    }
    page.table_section(
        "Coverage",
        "",
        ["Area", "Investigated", "Not investigated (why)"],
        coverage(&ledger.coverage),
    );
    page.finish()
}

fn table(page: &mut Page, rows: &[&Mechanism], has_verdicts: bool) {
    let cells = rows.iter().map(|it| {
        [
            it.id.clone(),
            format!(
                "{} {}",
                message(&it.name),
                some_of(it.anchors.iter().map(code), 2)
            ),
            purpose(it),
            word(it.evidence),
            words(&it.tags),
            words(&it.guarantees),
            or_dash(some_of(it.consumers.iter().map(|own| code(&own.name)), 3)),
            verdict(it),
            it.confidence.map(word).unwrap_or_default(),
        ]
    });
    let headings = [
        "ID",
        "Mechanism",
        "Purpose",
        "Evidence",
        "Tags",
        "Guarantees",
        "Consumers now",
        "Candidate verdict → target",
        "Conf",
    ];
    if has_verdicts {
        page.table(headings, cells);
    } else {
        page.table::<7>(
            std::array::from_fn(|at| headings[at]),
            cells.map(|row| std::array::from_fn(|at| row[at].clone())),
        );
    }
}

fn detail(page: &mut Page, it: &Mechanism) {
    page.subsection(&format!("{} {}", it.id, message(&it.name)));
    let is_derived = matches!(it.evidence, Label::Inferred | Label::Observed);
    let consumers = it
        .consumers
        .iter()
        .map(|own| format!("{} {}", code(&own.name), code(&own.anchor)));
    let facts = [
        (
            "Anchor",
            format!(
                "{}: {}",
                some_of(it.anchors.iter().map(code), 4),
                code(&it.code)
            ),
        ),
        (
            "Does",
            if is_derived {
                String::new()
            } else {
                message(&it.does)
            },
        ),
        (
            "Purpose",
            format!("{} *({})*", purpose(it), word(it.evidence)),
        ),
        ("Guarantees", words(&it.guarantees)),
        ("Consumers now", some_of(consumers, 5)),
        (
            "Introduced by",
            it.introduced.as_ref().map(change).unwrap_or_default(),
        ),
        (
            "Failure history",
            some_of(it.failures.iter().map(change), 3),
        ),
        (
            "Candidate",
            it.confidence
                .map(|own| format!("{} *({})*", verdict(it), word(own)))
                .unwrap_or_default(),
        ),
        (
            "Why not MAP",
            it.why_not_map.as_deref().map(message).unwrap_or_default(),
        ),
        (
            "Open question",
            it.question.as_deref().map(message).unwrap_or_default(),
        ),
    ];
    page.list(crate::pages::labelled(facts));
}

fn coverage(it: &Coverage) -> Vec<[String; 3]> {
    let listed = |files: &[String], why: &str| {
        (!files.is_empty()).then(|| {
            format!(
                "{} ({why}): {}",
                count(files.len(), "file"),
                some_of(files.iter().map(code), MAX_LISTED)
            )
        })
    };
    let beyond = |flag: &str| {
        listed(
            it.frontier.get(flag)?,
            &format!("the frontier of {}", code(flag)),
        )
    };
    let outside = (it.out_of_scope > 0)
        .then(|| format!("{} (outside the scope)", count(it.out_of_scope, "file")));
    let generic = (!it.generic_only.is_empty())
        .then(|| format!("The libraries of {} (no pack)", it.generic_only.join(", ")));
    let always = |words: &str| Some(words.to_owned());
    let row = |area: &str, done: String, left: &[Option<String>]| {
        [
            area.to_owned(),
            done,
            or_dash(
                left.iter()
                    .flatten()
                    .cloned()
                    .collect::<Vec<_>>()
                    .join("; "),
            ),
        ]
    };
    let has_history = it.history == "present";
    let history = match has_history {
        true => format!(
            "{}; lines blamed in {}",
            count(it.commits, "commit"),
            count(it.blamed_files, "file")
        ),
        false => format!("history: {}", text(&it.history)),
    };
    let aside = always("tests, examples, scripts and generated code (not the application)");
    let files = format!(
        "{}, {} bytes",
        count(it.files, "file"),
        thousands(it.bytes as usize)
    );
    vec![
        row(
            "Files",
            files,
            &[
                outside,
                beyond("--max-files"),
                beyond("--max-bytes"),
                listed(&it.unparsed, "not parsed"),
                aside,
            ],
        ),
        row(
            "Probes",
            format!(
                "All twelve categories, by shapes, the application's own wrappers and these packs: {}",
                text(&it.packs.join(", "))
            ),
            &[
                generic,
                always("mechanisms that only a name or a convention of this application shows"),
            ],
        ),
        row(
            "History",
            history,
            &[
                (!has_history).then(|| "Hotspots, fixes and the commits behind lines".to_owned()),
                it.is_history_cut
                    .then(|| "Older commits (the frontier of `--history-depth`)".to_owned()),
                beyond("--blame"),
                listed(&it.missing_objects, "git lacks their old versions"),
            ],
        ),
        row(
            "Rows",
            "The riskiest first".to_owned(),
            &[beyond("--max-rows")],
        ),
        row(
            "Consumers",
            "Routes, calls and imports in this repository".to_owned(),
            &[always("Other repositories, and calls by a computed name")],
        ),
    ]
}
