//! What was not looked at, so that absence is never taken for a clean result.

use coderec_facts::CoverageGap;
use coderec_semantic::{Confidence, FileRole, GapKind};
use coderec_source::path;
use coderec_source::prose::{self, count, thousands};

use super::Report;
use crate::cid::MAP_FILE;
use crate::document::{Document, Spans, code, join, link, message, some_of, text};
use crate::graphs::SiteCounts;
use crate::names::word;
use crate::{Extent, spans};

/// What no run looks at. It continues a sentence that has the word "what" before it.
pub(super) const UNEXAMINED: &str = " is wired up by a framework that has no pack, and the reasons \
     that only issues and pull requests give.";

const MAX_UNPARSED_LANGUAGES: usize = 4;
const MAX_UNQUOTED_FILES: usize = 20;
const MAX_FIRST_GAPS: usize = 3;
const MAX_OTHER_PLACES: usize = 5;

/// What this run could not read or resolve, in a few words each.
pub(super) fn summary(report: &Report) -> Vec<String> {
    let mut parts = Vec::new();
    let unparsed = report
        .outline
        .languages
        .iter()
        .filter(|language| language.is_program && !language.is_parsed)
        .map(|language| format!("{} ({})", language.name, count(language.files, "file")));
    let unparsed = prose::some_of(unparsed, MAX_UNPARSED_LANGUAGES);
    if !unparsed.is_empty() {
        parts.push(format!("{unparsed} not parsed"));
    }

    let mut add = |number: usize, noun: &str, problem: &str| {
        if number > 0 {
            parts.push(format!("{} {problem}", count(number, noun)));
        }
    };
    let gaps = |kind: GapKind| {
        report
            .cid
            .gaps
            .iter()
            .filter(|gap| gap.kind == kind)
            .count()
    };
    add(gaps(GapKind::SyntaxError), "file", "with syntax errors");
    add(
        gaps(GapKind::Encoding),
        "file",
        "with bytes that could not be decoded",
    );
    add(gaps(GapKind::Skipped), "source file", "skipped");
    let unread = gaps(GapKind::Manifest) + gaps(GapKind::Config);
    add(unread, "manifest or config file", "not read");
    add(gaps(GapKind::Wiring), "file", "too large to evaluate");
    add(gaps(GapKind::Rule), "rule", "that failed");
    add(
        gaps(GapKind::Partial),
        "file",
        "that the rest of the repository may use",
    );

    let imports = report.graph.imports.unresolved.iter();
    add(
        imports.filter(|import| import.kind.is_fault()).count(),
        "import",
        "unresolved",
    );
    add(
        report.wiring.routes.unknown.len(),
        "route",
        "with a computed path",
    );
    add(
        report.wiring.env.unknown.len(),
        "variable",
        "with a computed name",
    );
    let calls = report
        .calls
        .unresolved
        .iter()
        .filter(|call| !call.is_auxiliary);
    add(calls.count(), "call", "in product code unresolved");
    let metadata = &report.cid.metadata;
    add(
        metadata.left_out.len() + metadata.ignored_files,
        "path",
        "left out",
    );
    parts
}

/// How many modules a partial CID has cards for.
pub(super) fn covered_share(report: &Report, extent: &Extent) -> Spans {
    if extent.map_only {
        return message(
            "This is the map alone. `coderec scope PATH` or `coderec full` adds cards, findings \
             and decisions.",
        );
    }
    let mut line = text(format!(
        "{} of {} have a current card.",
        thousands(extent.covered.len()),
        count(report.modules.all().len(), "module")
    ));
    if !extent.stale.is_empty() {
        line.push(message(&format!(
            " Stale: {}; `coderec scope` renews a card, and `coderec gc` deletes it.",
            count(extent.stale.len(), "card")
        )));
    }
    line
}

/// How sure it is that a partial CID has all the callers of its modules.
pub(super) fn caller_confidence(extent: &Extent) -> Spans {
    let mut line = spans![
        "Confidence that none of their callers was missed: ",
        word(extent.confidence)
    ];
    if let Some(anchor) = &extent.lowered_at {
        line.push(match extent.confidence {
            Confidence::Low => ", since code is found by a computed name at ",
            _ => ", since an event or a container hides who is called at ",
        });
        line.push(anchor);
    }
    if extent.waived {
        line.push(" (waived)");
    }
    spans![line, "."]
}

/// `sentences` about `gap`, with its first place as an anchor.
fn with_anchor(gap: &CoverageGap, sentences: &str) -> Spans {
    let first = &gap.anchors[0];
    match sentences.split_once(&prose::code(first)) {
        Some((before, after)) => spans![message(before), first, message(after)],
        None => message(sentences),
    }
}

/// The gaps that make the coverage partial, for the first screen.
pub(super) fn plain_gaps(report: &Report) -> Vec<Spans> {
    let gaps = &report.coverage.gaps;
    let first = gaps.iter().take(MAX_FIRST_GAPS);
    let mut lines: Vec<Spans> = first.map(|gap| with_anchor(gap, &gap.reason)).collect();
    if gaps.len() > MAX_FIRST_GAPS {
        let map = link("system map", format!("{MAP_FILE}#not-explained"));
        lines.push(spans![
            "The ",
            map,
            format!(" has all {} gaps.", gaps.len())
        ]);
    }
    lines
}

/// The gaps that the config accepts, each with its reason.
pub(super) fn accepted_gaps(report: &Report) -> impl Iterator<Item = Spans> {
    let accepted = report.coverage.accepted.iter();
    accepted.map(|entry| with_anchor(&entry.gap, &entry.sentences()))
}

/// The section of the system map that lists every witness that nothing explains.
pub(super) fn not_explained(report: &Report, page: &mut Document) {
    let coverage = report.coverage;
    let plain = coverage.gaps.iter().map(|gap| (gap, gap.reason.clone()));
    let accepted = coverage
        .accepted
        .iter()
        .map(|entry| (&entry.gap, entry.sentences()));
    let minor = coverage.minor.iter().map(|gap| (gap, gap.as_minor()));
    let mut lines = Vec::new();
    for (gap, sentences) in plain.chain(accepted).chain(minor) {
        let mut line = with_anchor(gap, &sentences);
        if gap.anchors.len() > 1 {
            let others = gap.anchors[1..].iter().take(MAX_OTHER_PLACES);
            line.push(spans![" See also ", join(others, ", "), "."]);
        }
        lines.push(line);
    }
    page.list_section("Not explained", lines);
}

/// The section of the system map that lists all that was not read.
pub(super) fn not_read(report: &Report, page: &mut Document) {
    let metadata = &report.cid.metadata;
    let packs = report
        .graph
        .frameworks
        .iter()
        .map(|framework| &framework.pack.name);
    let mut lines = vec![
        spans!["Not looked at in any repository: what", UNEXAMINED],
        spans!["The packs that applied: ", join(packs, ", "), "."],
        text("Files that git ignores are no part of the source."),
    ];
    if report.calls.sites > 0 {
        lines.push(call_sites(report));
    }
    for gap in &report.cid.gaps {
        // The line may be the one after the last, so it is no anchor.
        let line = gap.line.map(|line| format!(", line {line}"));
        lines.push(spans![code(&gap.file), line, ": ", &gap.cause]);
    }
    lines.extend(unquoted_files(report));
    for left_out in &metadata.left_out {
        let reason = message(left_out.reason.describe());
        lines.push(spans![code(path::shown(&left_out.path)), ": ", reason]);
    }
    page.list_section("Not read", lines);

    let project = &report.graph.project;
    if let Some(patterns) = project.id(".coderecignore").and_then(|id| project.text(id)) {
        let removed = count(metadata.ignored_files, "file");
        page.paragraph(message(&format!("`.coderecignore` removes {removed}:")));
        page.code_block("gitignore", patterns.excerpt(patterns.whole()).trim_end());
    }
}

fn call_sites(report: &Report) -> Spans {
    let sites = SiteCounts::of(report.calls);
    message(&format!(
        "Of {}, tests included, {} are bound to the repository's own code, {} lead out of it, and \
         {} are unresolved. `coderec graph calls --unresolved` lists those.",
        count(report.calls.sites, "call site"),
        thousands(sites.bound),
        thousands(sites.outside),
        thousands(sites.unresolved),
    ))
}

/// The source files that are counted but not quoted.
fn unquoted_files(report: &Report) -> Vec<Spans> {
    let mut lines = Vec::new();
    for (role, label) in [
        (FileRole::Generated, "Generated, so not quoted: "),
        (
            FileRole::Vendored,
            "Copied from another project, so not quoted: ",
        ),
        (FileRole::Minified, "Minified, so not parsed: "),
    ] {
        let files = report.graph.project.files().map(|(_, file)| file);
        let files = files.filter(|file| file.is_source() && file.role == role);
        let paths = some_of(files.map(|file| code(&file.path)), MAX_UNQUOTED_FILES);
        if !paths.is_empty() {
            lines.push(spans![label, paths]);
        }
    }
    lines
}
