//! `README.md`: the first screen.

use coderec_packs::{EntryKind, StoreKind};
use coderec_rules::findings::{Confidence, EvidenceKind, Verdict, rows};
use coderec_source::Anchor;
use coderec_source::prose::{code, count, cut, some_of, thousands};
use coderec_verify::{STATUS_FILE, TRIAGE_FILE};

use super::{
    COHERENCE, INFERRED, MAP, REGISTER, Report, chain, coverage, entry, evidence, finding_line,
    labelled, reading, running, system_map,
};
use crate::markdown::{self, Page, link, text};

const TOP_FINDINGS: usize = 5;
const TOP_DECISIONS: usize = 3;
const TOP_MECHANISMS: usize = 3;

pub(super) fn render(report: &Report) -> String {
    let mut page = Page::new(&text(&report.cid.metadata.project_name));
    page.paragraph(
        report
            .outline
            .purpose
            .as_ref()
            .map(markdown::quote)
            .unwrap_or_default(),
    );
    let facts = [
        ("Source", source(report)),
        ("Size", size(report)),
        ("Stack", stack(report)),
        ("Runs as", processes(report)),
        ("Starts at", starts(report)),
        ("Takes", intake(report)),
        (
            stores_label(report),
            running::store_names(report.wiring.stores.iter(), false, 5),
        ),
        (
            "Calls out to",
            running::store_names(report.wiring.stores.iter(), true, 3),
        ),
        ("Configured by", variables(report)),
        ("Areas", areas(report)),
    ];
    page.list(labelled(facts));
    page.list_section(
        &format!("Read first {INFERRED}"),
        report.outline.reading.iter().map(reading),
    );
    let write = Some(chain(&report.outline.write_path)).filter(|it| !it.is_empty());
    page.list_section(&format!("Main write path {INFERRED}"), write);
    page.list_section(
        "Findings",
        findings(report).into_iter().filter(|_| !report.is_map()),
    );
    page.list_section("Most easily lost in a rewrite", mechanisms(report));
    page.list_section("Why it is this way", decisions(report));
    let gaps = coverage::summary(report).map(|summary| {
        format!(
            "{summary}: see the {}.",
            link("system map", &format!("{MAP}#not-read"))
        )
    });
    page.list_section(
        "Not looked at",
        coverage::extent(report)
            .into_iter()
            .take(1)
            .chain([coverage::UNEXAMINED.to_owned()])
            .chain(gaps),
    );
    page.section("Next");
    let pages = [
        ("System map and module cards", MAP),
        ("Coherence report", COHERENCE),
        ("Decision register", REGISTER),
        ("Triage", TRIAGE_FILE),
        ("Verification", STATUS_FILE),
    ];
    page.paragraph(pages.map(|(label, target)| link(label, target)).join(" · "));
    page.paragraph("Run `coderec verify` to hold this document against the source as it is now. What is not marked *(inferred)* was observed in the source.");
    page.finish()
}

fn source(report: &Report) -> String {
    let metadata = &report.cid.metadata;
    let Some(commit) = &metadata.state.commit_sha else {
        return format!(
            "a snapshot with no history, since {}.",
            text(
                metadata
                    .snapshot_reason
                    .as_deref()
                    .unwrap_or("git was not used")
            )
        );
    };
    let mut told = format!("commit {}", code(commit.get(..10).unwrap_or(commit)));
    told += &match &metadata.history {
        Some(history) if history.shallow => {
            format!(" of {}, in a shallow clone", text(&history.last_date))
        }
        Some(history) => format!(
            " of {}, the last of {}",
            text(&history.last_date),
            thousands(history.commits)
        ),
        None => ", whose history cannot be read".to_owned(),
    };
    told + if metadata.state.dirty_at_start {
        ", **with uncommitted changes**."
    } else {
        "."
    }
}

fn size(report: &Report) -> String {
    let programs = || {
        report
            .outline
            .languages
            .iter()
            .filter(|language| language.is_program)
    };
    let (product, tests) = programs().fold((0, 0), |(product, tests), it| {
        (product + it.product_lines, tests + it.test_lines)
    });
    let main = programs().filter(|it| it.product_lines * 100 >= product && it.product_lines > 0);
    let lines = main.enumerate().map(|(at, it)| {
        format!(
            "{} of {}",
            if at == 0 {
                count(it.product_lines, "line")
            } else {
                thousands(it.product_lines)
            },
            it.name
        )
    });
    let lines = Some(some_of(lines, 4))
        .filter(|lines| !lines.is_empty())
        .unwrap_or_else(|| "no product code".to_owned());
    let tests = if tests == 0 {
        "no test files".to_owned()
    } else {
        format!("{} in test files", count(tests, "line"))
    };
    format!(
        "{lines}, in {}; {tests}.",
        count(report.modules.all().len(), "module")
    )
}

fn stack(report: &Report) -> String {
    let used = report
        .outline
        .stack
        .iter()
        .take(6)
        .map(|index| &report.cid.dependencies[*index])
        .map(|it| {
            let range =
                (!it.specifier.is_empty()).then(|| format!("(range {})", text(&it.specifier)));
            code(&it.name)
                + &it
                    .version
                    .as_deref()
                    .map(text)
                    .or(range)
                    .map(|it| format!(" {it}"))
                    .unwrap_or_default()
        });
    let used = used.collect::<Vec<_>>().join(", ");
    if used.is_empty() {
        used
    } else {
        format!(
            "{used} (the main {}).",
            link("dependencies", &format!("{MAP}#dependencies"))
        )
    }
}

/// A program with so many databases works on those of others, and nothing says which is its own.
fn stores_label(report: &Report) -> &'static str {
    let databases = report
        .wiring
        .stores
        .iter()
        .filter(|it| it.used && it.kind == StoreKind::Database);
    if databases.count() > 3 {
        "Has clients for"
    } else {
        "Keeps state in"
    }
}

fn starts(report: &Report) -> String {
    let is_told = |anchor: &Anchor| {
        report
            .wiring
            .processes
            .iter()
            .any(|it| it.anchor == *anchor)
    };
    let own = report
        .outline
        .entries
        .iter()
        .filter(|it| !it.is_sample_or_script && !is_told(&it.anchor))
        .map(entry);
    let loaded = running::arrivals(report, |it| it.kind == EntryKind::Start)
        .into_iter()
        .flat_map(|(_, entries)| entries);
    some_of(
        own.chain(loaded.map(|it| code(Anchor::line(report.path(it.file), it.line)))),
        3,
    )
}

/// One program is often started in several ways, and those of the first way tell it.
fn processes(report: &Report) -> String {
    let all = &report.wiring.processes;
    let first = all
        .iter()
        .filter(|it| all.first().is_some_and(|first| first.source == it.source));
    some_of(
        first.map(|it| format!("{} {}", code(cut(&it.command, 48)), code(&it.anchor))),
        4,
    )
}

fn intake(report: &Report) -> String {
    let routes = &report.wiring.routes;
    let answered = routes
        .known
        .iter()
        .chain(&routes.unknown)
        .filter(|it| !it.handler_missing)
        .count();
    let routes = (answered > 0).then(|| link(&count(answered, "route"), &format!("{MAP}#routes")));
    let others = running::arrivals(report, |it| {
        ![
            EntryKind::Start,
            EntryKind::Middleware,
            EntryKind::Component,
        ]
        .contains(&it.kind)
    });
    routes
        .into_iter()
        .chain(
            others
                .iter()
                .map(|(noun, entries)| count(entries.len(), noun)),
        )
        .collect::<Vec<_>>()
        .join(", ")
}

fn variables(report: &Report) -> String {
    let read: Vec<_> = report
        .wiring
        .env
        .variables
        .iter()
        .filter(|it| !it.reads.is_empty())
        .collect();
    let secrets = match read.iter().filter(|it| it.secret).count() {
        0 => String::new(),
        secrets => format!(", {secrets} of them secret"),
    };
    if read.is_empty() {
        String::new()
    } else {
        link(
            &count(read.len(), "environment variable"),
            &format!("{MAP}#environment-variables"),
        ) + &secrets
    }
}

fn areas(report: &Report) -> String {
    let total: usize = report.modules.areas.iter().map(|area| area.lines).sum();
    let told = report.modules.areas.iter().map(|area| {
        format!(
            "{} {}%",
            system_map::area_name(area),
            (area.lines * 100 + total / 2) / total.max(1)
        )
    });
    if report.modules.areas.len() > 1 {
        some_of(told, 6) + "."
    } else {
        String::new()
    }
}

fn findings(report: &Report) -> Vec<String> {
    let all = &report.cid.findings;
    let mut lines: Vec<String> = rows(report.pending())
        .iter()
        .take(TOP_FINDINGS)
        .map(|it| finding_line(it))
        .collect();
    let with = |verdict| all.iter().filter(|it| it.verdict == verdict).count();
    let confirmed = with(Verdict::Confirmed);
    let downgraded = with(Verdict::Downgraded);
    let dropped = with(Verdict::Dropped);
    lines.push(match all.len() {
        0 => "No rule found anything.".to_owned(),
        _ => format!("In all: {confirmed} confirmed, {downgraded} downgraded, {dropped} dropped."),
    });
    lines
}

fn mechanisms(report: &Report) -> Vec<String> {
    let Some(ledger) = report
        .ledger
        .filter(|it| !report.is_map() && !it.mechanisms.is_empty())
    else {
        return Vec::new();
    };
    let foremost = ledger.foremost(|_| true).into_iter().take(TOP_MECHANISMS);
    let lines =
        foremost.map(|it| format!("{} {}", markdown::message(&it.name), code(&it.anchors[0])));
    let history = match ledger.coverage.history.as_str() {
        "present" => format!(
            "lines were blamed in {}",
            count(ledger.coverage.blamed_files, "file")
        ),
        absent => format!("history: {}", text(absent)),
    };
    lines
        .chain([format!(
            "`coderec mechanisms` lists all {}; {history}.",
            thousands(ledger.mechanisms.len())
        )])
        .collect()
}

fn decisions(report: &Report) -> Vec<String> {
    let all = &report.cid.decisions;
    let firsts = all
        .iter()
        .filter(|it| it.confidence == Confidence::Documented)
        .filter_map(|it| it.evidence.first())
        .filter(|it| {
            matches!(
                it.kind,
                EvidenceKind::Adr | EvidenceKind::Comment | EvidenceKind::Commit
            )
        });
    let mut lines: Vec<String> = firsts
        .filter(|it| it.text.len() < 240)
        .take(TOP_DECISIONS)
        .map(evidence)
        .collect();
    lines.extend((all.len() > lines.len()).then(|| {
        format!(
            "The {} has {} in all.",
            link("decision register", REGISTER),
            thousands(all.len())
        )
    }));
    lines
}
