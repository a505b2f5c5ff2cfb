//! What was not looked at, so that absence is never taken for a clean result.

use coderec_semantic::{Confidence, FileRole, Gap, GapKind};
use coderec_source::prose::{code, count, some_of, thousands};

use super::Report;
use crate::graphs::SiteCounts;
use crate::markdown::text;
use crate::names::word;

/// What no run of this version looks at.
pub(super) const UNEXAMINED: &str = "What is wired up by a framework that has no pack, and the reasons that only issues and pull requests give.";

/// What this run could not read or resolve, in one line.
pub(super) fn summary(report: &Report) -> Option<String> {
    let gaps = |kinds: &[GapKind]| {
        report
            .cid
            .gaps
            .iter()
            .filter(|gap| kinds.contains(&gap.kind))
            .count()
    };
    let unparsed = report
        .outline
        .languages
        .iter()
        .filter(|it| it.is_program && !it.is_parsed);
    let unparsed = some_of(
        unparsed.map(|it| format!("{} ({})", it.name, count(it.files, "file"))),
        4,
    );
    let unresolved = report
        .graph
        .imports
        .unresolved
        .iter()
        .filter(|it| it.kind.is_fault())
        .count();
    let counted = [
        (gaps(&[GapKind::SyntaxError]), "file", "with syntax errors"),
        (
            gaps(&[GapKind::Encoding]),
            "file",
            "with bytes that could not be decoded",
        ),
        (gaps(&[GapKind::Skipped]), "source file", "skipped"),
        (
            gaps(&[GapKind::Manifest, GapKind::Config]),
            "manifest or config file",
            "not read",
        ),
        (gaps(&[GapKind::Wiring]), "file", "too large to evaluate"),
        (gaps(&[GapKind::Rule]), "rule", "that failed"),
        (
            gaps(&[GapKind::Partial]),
            "file",
            "that the rest of the repository may use",
        ),
        (unresolved, "import", "unresolved"),
        (
            report.wiring.routes.unknown.len(),
            "route",
            "with a computed path",
        ),
        (
            report.wiring.env.unknown.len(),
            "variable",
            "with a computed name",
        ),
        (
            report
                .calls
                .unresolved
                .iter()
                .filter(|it| !it.is_auxiliary)
                .count(),
            "call",
            "in product code unresolved",
        ),
        (
            report.cid.metadata.left_out.len() + report.cid.metadata.ignored_files,
            "path",
            "left out",
        ),
    ];
    let counted = counted
        .into_iter()
        .filter(|(number, ..)| *number > 0)
        .map(|(number, noun, rest)| format!("{} {rest}", count(number, noun)));
    let parts: Vec<String> = (!unparsed.is_empty())
        .then(|| format!("{unparsed} not parsed"))
        .into_iter()
        .chain(counted)
        .collect();
    (!parts.is_empty()).then(|| parts.join("; "))
}

/// The packs that apply.
pub(super) fn packs(report: &Report) -> String {
    let packs = report.graph.frameworks.iter().map(|it| text(&it.pack.name));
    format!(
        "The packs that applied: {}.",
        packs.collect::<Vec<_>>().join(", ")
    )
}

/// How much a CID covers, if that is not all.
pub(super) fn extent(report: &Report) -> Vec<String> {
    let Some(extent) = &report.cid.metadata.extent else {
        return Vec::new();
    };
    if extent.map_only {
        return vec![
            "This is the map alone. `coderec scope PATH` or `coderec full` adds cards, findings and decisions."
                .to_owned(),
        ];
    }
    let why = match (extent.confidence, &extent.lowered_at) {
        (Confidence::Low, Some(at)) => {
            format!(", since code is found by a computed name at {}", code(at))
        }
        (_, Some(at)) => format!(
            ", since an event or a container hides who is called at {}",
            code(at)
        ),
        _ => String::new(),
    };
    let stale = if extent.stale.is_empty() {
        String::new()
    } else {
        format!(
            " Stale: {}; `coderec scope` renews a card, and `coderec gc` deletes it.",
            count(extent.stale.len(), "card")
        )
    };
    vec![
        format!(
            "{} of {} have a current card.{stale}",
            thousands(extent.covered.len()),
            count(report.modules.all().len(), "module")
        ),
        format!(
            "Confidence that none of their callers was missed: {}{why}{}.",
            word(extent.confidence),
            if extent.waived { " (waived)" } else { "" }
        ),
    ]
}

/// What became of the call sites.
pub(super) fn calls(report: &Report) -> Option<String> {
    let SiteCounts {
        bound,
        outside,
        unresolved,
    } = SiteCounts::of(report.calls);
    let bound = thousands(bound);
    let outside = thousands(outside);
    let unresolved = thousands(unresolved);
    (report.calls.sites > 0).then(|| {
        format!(
            "Of {}, tests included, {bound} are bound to the repository's own code, {outside} lead out of it, and {unresolved} are unresolved. `coderec graph calls --unresolved` lists those.",
            count(report.calls.sites, "call site")
        )
    })
}

pub(super) fn gap(gap: &Gap) -> String {
    // The line may be the one after the last, so it is no anchor.
    format!(
        "{}{}: {}",
        code(&gap.file),
        gap.line
            .map(|line| format!(", line {line}"))
            .unwrap_or_default(),
        text(&gap.cause)
    )
}

/// The source files that are counted but not quoted.
pub(super) fn machine_made(report: &Report) -> Vec<String> {
    let kinds = [
        (FileRole::Generated, "Generated, so not quoted"),
        (
            FileRole::Vendored,
            "Copied from another project, so not quoted",
        ),
        (FileRole::Minified, "Minified, so not parsed"),
    ];
    let lines = kinds.into_iter().filter_map(|(role, what)| {
        let files = report
            .graph
            .project
            .files()
            .filter(|(_, file)| file.is_source() && file.role == role);
        Some(some_of(files.map(|(_, file)| code(&file.path)), 20))
            .filter(|list| !list.is_empty())
            .map(|list| format!("{what}: {list}"))
    });
    lines.collect()
}
