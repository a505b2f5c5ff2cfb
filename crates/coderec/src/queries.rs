//! What `map` and the queries print.

use std::ops::ControlFlow;
use std::path::Path;

use coderec_report::document::Diagram;
use coderec_session::{
    Answered, EndpointList, Error, Impact, Listener, MapOptions, Mapped, Session, openapi,
};
use coderec_source::Redacted;
use coderec_source::prose::{count, thousands};
use serde::Serialize;

use crate::args::queries::{Endpoints, EndpointsFormat};
use crate::console::{self, Console};
use crate::replies::{Reply, Style};

const MAX_WARNINGS: usize = 20;

/// `data` as JSON, or else `lines`.
pub fn answer(data: &impl Serialize, lines: Vec<String>, style: Style) -> Reply {
    Reply::success(match style {
        Style::Json => Redacted::json(data),
        Style::Text | Style::Quiet => Redacted::lines(lines),
    })
}

pub fn endpoints(
    session: &Session,
    root: &Path,
    args: &Endpoints,
    style: Style,
    console: &Console,
) -> Result<Reply, Error> {
    let mut workspace = session.open(root, &args.source.options())?;
    let listed = workspace.endpoints(&args.filter())?;
    let EndpointList {
        endpoints,
        coverage,
        ..
    } = &listed.answer;
    // Several other commands take the root as their argument.
    if endpoints.is_empty()
        && let [word] = &args.words[..]
        && Path::new(word).is_dir()
    {
        console.warn(&format!(
            "{word} was taken as a query; give the source folder with --sot"
        ));
    }
    if args.format != EndpointsFormat::Openapi {
        return Ok(answer(&listed, listed.lines(EndpointList::lines), style));
    }
    for caveat in listed.lines(|_| Vec::new()) {
        console.warn(&caveat);
    }
    Ok(Reply::success(openapi::document(
        &workspace.name(),
        endpoints,
        coverage,
    )))
}

/// A diagram of an impact, with its caveats as comments.
pub fn mermaid(answered: &Answered<Impact>) -> Reply {
    let impact = &answered.answer;
    let arrows = impact.arrows();
    let mut nodes: Vec<&str> = arrows
        .iter()
        .flat_map(|(from, to, _)| [from.as_str(), to])
        .collect();
    if arrows.is_empty() {
        nodes.extend(impact.targets.iter().map(String::as_str));
    }
    let arrows = arrows
        .iter()
        .map(|(from, to, label)| (from.as_str(), to.as_str(), label.to_string()));
    let mut text = Diagram::between(nodes.into_iter(), arrows).mermaid();

    let unresolved = count(impact.unresolved.len(), "unresolved call");
    let mut caveats = vec![format!(
        "{} {unresolved} could hide more.",
        impact.lower_bound
    )];
    caveats.extend(answered.lines(|_| Vec::new()));
    text.push(&Redacted::lines(
        caveats.iter().map(|caveat| format!("  %% {caveat}")),
    ));
    Reply::success(text)
}

fn map_headline(mapped: &Mapped) -> String {
    let changes = &mapped.changes;
    if let Some(cause) = &changes.rebuilt_because {
        return format!("Built the codemap again, since {cause}.");
    }
    if changes.is_full_build {
        return "Built the codemap in full.".to_owned();
    }
    if changes.written.is_empty() {
        return "The codemap is current; nothing was written.".to_owned();
    }
    format!(
        "Refreshed the codemap: {} modified, {} added, {} deleted, {} renamed.",
        thousands(changes.modified.len()),
        thousands(changes.added.len()),
        thousands(changes.deleted.len()),
        thousands(changes.renamed.len()),
    )
}

pub fn map(mapped: &Mapped, style: Style) -> Reply {
    if style == Style::Quiet {
        return Reply::silent();
    }
    let warnings = mapped.warnings;
    let mut lines = vec![
        map_headline(mapped),
        format!(
            "  {} in {}",
            count(mapped.files, "file"),
            mapped.out.display()
        ),
        format!("  Stages: {}", mapped.stages_run.join(", ")),
        format!(
            "  Warnings: {} ({} high, {} medium, {} low)",
            warnings.total, warnings.high, warnings.medium, warnings.low
        ),
    ];
    for [concern, action] in mapped.high.iter().take(MAX_WARNINGS) {
        lines.push(format!("  High: {concern} {action}"));
    }
    if mapped.high.len() > MAX_WARNINGS {
        lines.push(format!(
            "  and {} more in warnings.json",
            mapped.high.len() - MAX_WARNINGS
        ));
    }
    for note in &mapped.notes {
        lines.push(format!("  {note}"));
    }
    if !mapped.changes.written.is_empty() {
        let review = if warnings.total > 0 {
            "read warnings.json, and "
        } else {
            ""
        };
        lines.push(format!(
            "Next: {review}commit the folder. To settle a merge conflict in it, run `coderec map` again."
        ));
    }
    answer(mapped, lines, style)
}

/// Prints each refresh of the map, until the program is ended or its output is closed.
pub fn watch(
    session: &Session,
    root: &Path,
    options: MapOptions,
    style: Style,
    console: &Console,
) -> Result<Reply, Error> {
    session.watch(root, options, |mapped| {
        console.clear();
        match console::print(&map(mapped, style).text) {
            Ok(()) => ControlFlow::Continue(()),
            Err(_) => ControlFlow::Break(()),
        }
    })?;
    Ok(Reply::silent())
}
