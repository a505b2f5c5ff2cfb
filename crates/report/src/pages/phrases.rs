//! Phrases that several pages of a CID share.

use coderec_explain::outline::{EntryPoint, Purpose, Reading, Reason, Step, StepKind};
use coderec_rules::findings::{Finding, heading};
use coderec_semantic::ModuleId;
use coderec_source::prose::count;
use coderec_verify::MODEL_MARK;

use super::Report;
use crate::document::{Document, Spans, code, join, link, message, some_of, strong, text};
use crate::names::word;
use crate::phrases::{inferred, model_statement, quote};
use crate::spans;

/// Adds a paragraph for each thing that a model says of `subject`: a module's path or a finding's
/// id.
pub(super) fn model_notes(report: &Report, page: &mut Document, subject: &str) {
    let notes = &report.cid.metadata.inferred;
    for note in notes.iter().filter(|note| note.of == subject) {
        let statement = &note.statement;
        page.paragraph(spans![
            strong(MODEL_MARK),
            format!(" ({}, ", word(note.kind)),
            code(&statement.model),
            "): ",
            model_statement(
                &statement.text,
                &statement.cited.quote,
                &statement.cited.anchor
            ),
        ]);
    }
}

/// A module's path as a link to its card, from a page at the top of the CID.
pub(super) fn module_link(report: &Report, module: ModuleId) -> Spans {
    let path = code(report.modules[module].path());
    match report.card_name(module) {
        Some(card) => link(path, card),
        None => path,
    }
}

pub(super) fn module_purpose(report: &Report, module: ModuleId) -> Spans {
    let listed = |names: &[String]| join(names.iter().map(code), ", ");
    match &report.outline.card(module).purpose {
        Purpose::Stated(words) => quote(words),
        Purpose::Provides(names) => spans!["Other modules use it most for ", listed(names), "."],
        Purpose::Declares(names) if names.is_empty() => Spans::new(),
        Purpose::Declares(names) => spans!["Declares ", listed(names), "."],
    }
}

pub(super) fn read_first_section(page: &mut Document, readings: &[Reading]) {
    let items = readings
        .iter()
        .map(|reading| spans![&reading.anchor, ": ", reason_to_read(&reading.reason)]);
    page.list_section(spans!["Read first ", inferred()], items);
}

fn reason_to_read(reason: &Reason) -> Spans {
    let spread = |files: usize, modules: usize| match modules {
        0 => count(files, "file"),
        _ => format!(
            "{}, across {}",
            count(files, "file"),
            count(modules, "other module")
        ),
    };
    match reason {
        Reason::EntryPoint => text("a program starts here"),
        Reason::Routes(routes) => spans!["declares ", count(*routes, "route")],
        Reason::Endpoints(endpoints) => spans!["serves ", count(*endpoints, "endpoint")],
        Reason::Writes => text("the main write"),
        Reason::Used {
            files,
            modules,
            names,
        } => {
            let mut phrase = some_of(names.iter().map(code), 3);
            if !phrase.is_empty() {
                phrase.push("; ");
            }
            spans![phrase, "used by ", spread(*files, *modules)]
        }
        Reason::Gathers { files, modules } => spans!["draws on ", spread(*files, *modules)],
        Reason::Largest { lines } => text(count(*lines as usize, "line")),
    }
}

pub(super) fn write_path_section(page: &mut Document, steps: &[Step]) {
    if !steps.is_empty() {
        page.section(spans!["Main write path ", inferred()]);
        page.list([join(steps.iter().map(write_step), " → ")]);
    }
}

fn write_step(step: &Step) -> Spans {
    let mut phrase = text(match step.kind {
        StepKind::Transaction => return spans!["a transaction at ", &step.anchor],
        StepKind::Lock => return spans!["a lock at ", &step.anchor],
        StepKind::Start | StepKind::Call => "",
        StepKind::Write => "writes ",
        StepKind::Callback => "runs ",
        StepKind::Enqueue => "enqueues ",
    });
    if !step.name.is_empty() {
        phrase.push(spans![code(&step.name), " "]);
    }
    spans![phrase, "at ", &step.anchor]
}

pub(super) fn entry_point(entry: &EntryPoint) -> Spans {
    let command = entry
        .command
        .as_ref()
        .map(|(name, runs)| spans![" (the command ", code(name), " runs ", code(runs), ")"]);
    spans![&entry.anchor, command]
}

/// One line for the findings of one cause.
pub(super) fn finding_line(findings: &[&Finding]) -> Spans {
    let first = findings[0];
    let (title, _) = heading(findings);
    spans![
        message(&title),
        if findings.len() > 1 {
            ", as at "
        } else {
            ", at "
        },
        first.anchor(),
        format!(" ({}, {})", word(first.verdict), word(first.severity)),
    ]
}
