//! `README.md`: the first screen.

use coderec_facts::{EndpointTotals, Store};
use coderec_packs::{EntryKind, StoreKind, Surface};
use coderec_rules::findings::{Confidence, EvidenceKind, Verdict, rows};
use coderec_source::prose::{count, cut, thousands};
use coderec_verify::{STATUS_FILE, TRIAGE_FILE};

use super::{Report, coverage, endpoints, phrases, runtime, system_map};
use crate::cid::{COHERENCE_FILE, MAP_FILE, REGISTER_FILE};
use crate::document::{
    Document, Spans, code, join, labelled, link, message, some_of, strong, text,
};
use crate::phrases::{evidence, inferred, quote};
use crate::spans;

pub(crate) const REASONS_SECTION: &str = "Why it is this way";
pub(crate) const NEXT_SECTION: &str = "Next";

// These limits keep the page to one screen.
const MAX_FINDINGS: usize = 5;
const MAX_DECISIONS: usize = 3;
const MAX_DECISION_BYTES: usize = 240;
const MAX_MECHANISMS: usize = 3;
const MAX_DEFAULTS: usize = 2;
const MAX_STACK: usize = 6;
const MAX_COMMAND_BYTES: usize = 48;

/// A program with more databases than this works on those of others, and nothing says which is its
/// own.
const MAX_OWN_DATABASES: usize = 3;

pub(super) fn build(report: &Report) -> Document {
    let mut page = Document::titled(&report.cid.metadata.project_name);
    page.paragraph(report.outline.purpose.as_ref().map(quote));
    let (services, stores): (Vec<&Store>, Vec<&Store>) = report
        .wiring
        .stores
        .iter()
        .partition(|store| store.kind == StoreKind::Service);
    page.list(labelled([
        ("Source", source(report)),
        ("Size", size(report)),
        ("Stack", stack(report)),
        ("Runs as", processes(report)),
        ("Starts at", starts(report)),
        ("Takes", inputs(report)),
        (
            "Who may call",
            endpoints::access_summary(report, MAX_DEFAULTS),
        ),
        (stores_label(&stores), runtime::store_names(stores, 5)),
        ("Calls out to", runtime::store_names(services, 3)),
        ("Configured by", variables(report)),
        ("Areas", areas(report)),
    ]));
    page.list_section("Coverage is partial", coverage::plain_gaps(report));
    phrases::read_first_section(&mut page, &report.outline.reading);
    phrases::write_path_section(&mut page, &report.outline.write_path);
    if !report.is_map() {
        page.list_section("Findings", findings(report));
        page.list_section("Most easily lost in a rewrite", mechanisms(report));
    }
    page.list_section(REASONS_SECTION, decisions(report));
    page.list_section("Not looked at", gaps(report));

    page.section(NEXT_SECTION);
    let pages = [
        link("System map and module cards", MAP_FILE),
        link("Coherence report", COHERENCE_FILE),
        link("Decision register", REGISTER_FILE),
        link("Triage", TRIAGE_FILE),
        link("Verification", STATUS_FILE),
    ];
    page.paragraph(join(pages, " · "));
    page.paragraph(spans![
        message("Run `coderec verify` to hold this document against the source as it is now."),
        " What is not marked ",
        inferred(),
        " was observed in the source.",
    ]);
    page
}

fn map_link(label: impl Into<Spans>, section: &str) -> Spans {
    link(label, format!("{MAP_FILE}#{section}"))
}

fn source(report: &Report) -> Spans {
    let metadata = &report.cid.metadata;
    let Some(commit) = &metadata.state.commit_sha else {
        let reason = metadata
            .snapshot_reason
            .as_deref()
            .unwrap_or("git was not used");
        return spans!["a snapshot with no history, since ", reason, "."];
    };
    let history = match &metadata.history {
        Some(history) if history.shallow => {
            format!(" of {}, in a shallow clone", history.last_date)
        }
        Some(history) => format!(
            " of {}, the last of {}",
            history.last_date,
            thousands(history.commits)
        ),
        None => ", whose history cannot be read".to_owned(),
    };
    let mut line = spans!["commit ", code(commit.get(..10).unwrap_or(commit)), history];
    if metadata.state.dirty_at_start {
        line.push(spans![", ", strong("with uncommitted changes")]);
    }
    spans![line, "."]
}

fn size(report: &Report) -> Spans {
    let languages = report
        .outline
        .languages
        .iter()
        .filter(|language| language.is_program);
    let product_lines: usize = languages
        .clone()
        .map(|language| language.product_lines)
        .sum();
    let test_lines: usize = languages.clone().map(|language| language.test_lines).sum();
    let mut shares = Vec::new();
    for language in languages {
        let lines = language.product_lines;
        // A language with under one percent of the product is left out.
        if lines == 0 || lines * 100 < product_lines {
            continue;
        }
        let lines = if shares.is_empty() {
            count(lines, "line")
        } else {
            thousands(lines)
        };
        shares.push(format!("{lines} of {}", language.name));
    }
    let tests = match test_lines {
        0 => "no test files".to_owned(),
        lines => format!("{} in test files", count(lines, "line")),
    };
    let modules = count(report.modules.all().len(), "module");
    spans![
        some_of(shares, 4).or("no product code"),
        format!(", in {modules}; {tests}.")
    ]
}

fn stack(report: &Report) -> Spans {
    if report.outline.stack.is_empty() {
        return Spans::new();
    }
    let main = report.outline.stack.iter().take(MAX_STACK).map(|index| {
        let dependency = &report.cid.dependencies[*index];
        let name = code(&dependency.name);
        match &dependency.version {
            Some(version) => spans![name, " ", version],
            None if dependency.specifier.is_empty() => name,
            None => spans![name, " (range ", &dependency.specifier, ")"],
        }
    });
    spans![
        join(main, ", "),
        " (the main ",
        map_link("dependencies", "dependencies"),
        ")."
    ]
}

fn stores_label(stores: &[&Store]) -> &'static str {
    let databases = stores
        .iter()
        .filter(|store| store.used && store.kind == StoreKind::Database);
    if databases.count() > MAX_OWN_DATABASES {
        "Has clients for"
    } else {
        "Keeps state in"
    }
}

fn starts(report: &Report) -> Spans {
    let processes = &report.wiring.processes;
    let mut starts = Vec::new();
    for entry in &report.outline.entries {
        let is_process = processes
            .iter()
            .any(|process| process.anchor == entry.anchor);
        if !entry.is_sample_or_script && !is_process {
            starts.push(phrases::entry_point(entry));
        }
    }
    for group in runtime::entry_groups(report, |entry| entry.kind == EntryKind::Start) {
        for entry in group.entries {
            starts.push(report.anchor(entry.file, entry.line).into());
        }
    }
    some_of(starts, 3)
}

/// One program is often started in several ways, so only the processes of the first way are named.
fn processes(report: &Report) -> Spans {
    let processes = &report.wiring.processes;
    let Some(first) = processes.first() else {
        return Spans::new();
    };
    let commands = processes
        .iter()
        .filter(|process| process.source == first.source)
        .map(|process| {
            spans![
                code(cut(&process.command, MAX_COMMAND_BYTES)),
                " ",
                &process.anchor
            ]
        });
    some_of(commands, 4)
}

/// How many endpoints, jobs and the like bring work into the program.
fn inputs(report: &Report) -> Spans {
    let served = EndpointTotals::of(&report.cid.endpoints).served(report.coverage);
    let mut counts: Vec<Spans> = served
        .into_iter()
        .map(|total| map_link(total, endpoints::SECTION))
        .collect();
    let handlers = runtime::Handlers::of(report);
    let groups = runtime::entry_groups(report, |entry| {
        !matches!(
            entry.kind,
            EntryKind::Start | EntryKind::Middleware | EntryKind::Component
        ) && !handlers.has(entry)
    });
    for group in &groups {
        let is_job = group
            .entries
            .iter()
            .any(|entry| matches!(entry.kind, EntryKind::Job | EntryKind::Schedule));
        let bound = if is_job {
            at_least(report, Surface::Jobs)
        } else {
            ""
        };
        counts.push(text(format!("{bound}{}", group.count())));
    }
    join(counts, ", ")
}

/// What stands before a total of `surface`.
fn at_least(report: &Report, surface: Surface) -> &'static str {
    if report.coverage.is_partial(surface) {
        "at least "
    } else {
        ""
    }
}

fn variables(report: &Report) -> Spans {
    let variables = report.wiring.env.variables.iter();
    let read: Vec<_> = variables
        .filter(|variable| !variable.reads.is_empty())
        .collect();
    if read.is_empty() {
        return Spans::new();
    }
    let mut line = map_link(
        spans![
            at_least(report, Surface::Settings),
            count(read.len(), "environment variable")
        ],
        "environment-variables",
    );
    let secrets = read.iter().filter(|variable| variable.secret).count();
    if secrets > 0 {
        line.push(format!(", {secrets} of them secret"));
    }
    line
}

fn areas(report: &Report) -> Spans {
    let areas = &report.modules.areas;
    if areas.len() < 2 {
        return Spans::new();
    }
    let total: usize = areas.iter().map(|area| area.lines).sum();
    let shares = areas.iter().map(|area| {
        let rounded_percent = (area.lines * 100 + total / 2) / total.max(1);
        spans![system_map::area_name(area), format!(" {rounded_percent}%")]
    });
    spans![some_of(shares, 6), "."]
}

fn findings(report: &Report) -> Vec<Spans> {
    let findings = &report.cid.findings;
    if findings.is_empty() {
        return vec![text("No rule found anything.")];
    }
    let mut lines: Vec<Spans> = rows(report.pending())
        .iter()
        .take(MAX_FINDINGS)
        .map(|cause| phrases::finding_line(cause))
        .collect();
    let total = |verdict| {
        findings
            .iter()
            .filter(|finding| finding.verdict == verdict)
            .count()
    };
    lines.push(text(format!(
        "In all: {} confirmed, {} downgraded, {} dropped.",
        total(Verdict::Confirmed),
        total(Verdict::Downgraded),
        total(Verdict::Dropped),
    )));
    lines
}

fn mechanisms(report: &Report) -> Vec<Spans> {
    let Some(ledger) = report.ledger.filter(|ledger| !ledger.mechanisms.is_empty()) else {
        return Vec::new();
    };
    let mut lines: Vec<Spans> = ledger
        .foremost(|_| true)
        .into_iter()
        .take(MAX_MECHANISMS)
        .map(|mechanism| spans![message(&mechanism.name), " ", &mechanism.anchors[0]])
        .collect();
    let history = match ledger.coverage.history.as_str() {
        "present" => format!(
            "lines were blamed in {}",
            count(ledger.coverage.blamed_files, "file")
        ),
        absence => format!("history: {absence}"),
    };
    let total = thousands(ledger.mechanisms.len());
    lines.push(spans![
        code("coderec mechanisms"),
        format!(" lists all {total}; {history}.")
    ]);
    lines
}

fn decisions(report: &Report) -> Vec<Spans> {
    let decisions = &report.cid.decisions;
    let mut lines: Vec<Spans> = decisions
        .iter()
        .filter(|decision| decision.confidence == Confidence::Documented)
        .filter_map(|decision| decision.evidence.first())
        .filter(|first| {
            matches!(
                first.kind,
                EvidenceKind::Adr | EvidenceKind::Comment | EvidenceKind::Commit
            ) && first.text.len() < MAX_DECISION_BYTES
        })
        .take(MAX_DECISIONS)
        .map(evidence)
        .collect();
    if decisions.len() > lines.len() {
        let total = format!(" has {} in all.", thousands(decisions.len()));
        lines.push(spans![
            "The ",
            link("decision register", REGISTER_FILE),
            total
        ]);
    }
    lines
}

fn gaps(report: &Report) -> Vec<Spans> {
    let mut lines = Vec::new();
    if let Some(extent) = &report.cid.metadata.extent {
        lines.push(coverage::covered_share(report, extent));
    }
    lines.push(spans!["What", coverage::UNEXAMINED]);
    lines.extend(coverage::accepted_gaps(report));
    let unread = coverage::summary(report);
    if !unread.is_empty() {
        lines.push(spans![
            join(unread, "; "),
            ": see the ",
            map_link("system map", "not-read"),
            "."
        ]);
    }
    lines
}
