//! What `map` and the queries print.

use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use coderec_query::printable;
use coderec_report::graphs::Diagram;
use coderec_session::{Answered, Error, Impact, Listener, MapOptions, Mapped, Session};
use coderec_source::prose::{count, thousands};
use serde::Serialize;

use crate::console::Console;
use crate::replies::{Reply, Style, json};

const POLL: Duration = Duration::from_millis(400);
const SHOWN_WARNINGS: usize = 20;

fn text(lines: Vec<String>) -> String {
    lines.iter().map(|line| printable(line) + "\n").collect()
}

pub fn answer(data: &impl Serialize, lines: Vec<String>, style: Style) -> Reply {
    Reply::plain(if style == Style::Json {
        json(data)
    } else {
        text(lines)
    })
}

pub fn mermaid(answered: &Answered<Impact>) -> String {
    let impact = &answered.answer;
    let caveats = answered.lines(|_| Vec::new());
    let caveats: String = caveats
        .iter()
        .map(|line| format!("  %% {}\n", printable(line)))
        .collect();
    let arrows = impact.arrows();
    let nodes = arrows.iter().flat_map(|it| [it.0.as_str(), &it.1]).chain(
        impact
            .targets
            .iter()
            .map(String::as_str)
            .filter(|_| arrows.is_empty()),
    );
    let diagram = Diagram::between(
        nodes,
        arrows
            .iter()
            .map(|(from, to, label)| (from.as_str(), to.as_str(), (*label).to_owned())),
    );
    format!(
        "{}  %% {} {} could hide more.\n{caveats}",
        diagram.mermaid(),
        impact.lower_bound,
        count(impact.unresolved.len(), "unresolved call")
    )
}

pub fn map(mapped: &Mapped, style: Style) -> Reply {
    let changes = &mapped.changes;
    let counts = mapped.warnings;
    let tally = [
        (changes.modified.len(), "modified"),
        (changes.added.len(), "added"),
        (changes.deleted.len(), "deleted"),
        (changes.renamed.len(), "renamed"),
    ];
    let tally = tally
        .map(|(number, what)| format!("{} {what}", thousands(number)))
        .join(", ");
    let mut lines = vec![match (
        &changes.rebuilt_because,
        changes.is_full_build,
        changes.written.is_empty(),
    ) {
        (Some(cause), ..) => format!("Built the codemap again, since {cause}."),
        (_, true, _) => "Built the codemap in full.".to_owned(),
        (.., true) => "The codemap is current; nothing was written.".to_owned(),
        _ => format!("Refreshed the codemap: {tally}."),
    }];
    lines.push(format!(
        "  {} in {}",
        count(mapped.files, "file"),
        mapped.out.display()
    ));
    lines.push(format!("  Stages: {}", mapped.stages_run.join(", ")));
    lines.push(format!(
        "  Warnings: {} ({} high, {} medium, {} low)",
        counts.total, counts.high, counts.medium, counts.low
    ));
    lines.extend(
        mapped
            .high
            .iter()
            .take(SHOWN_WARNINGS)
            .map(|it| format!("  High: {}", it.join(" "))),
    );
    lines.extend((mapped.high.len() > SHOWN_WARNINGS).then(|| {
        format!(
            "  and {} more in warnings.json",
            mapped.high.len() - SHOWN_WARNINGS
        )
    }));
    lines.extend(mapped.notes.iter().map(|it| format!("  {it}")));
    let review = if counts.total > 0 {
        "read warnings.json, and "
    } else {
        ""
    };
    lines.extend((!changes.written.is_empty()).then(|| {
        format!("Next: {review}commit the folder. To settle a merge conflict in it, run `coderec map` again.")
    }));
    if style == Style::Quiet {
        Reply::plain(String::new())
    } else {
        answer(mapped, lines, style)
    }
}

/// Refreshes the map after each change, until the program is ended or its output is closed.
pub fn watch(
    session: &Session,
    root: &Path,
    options: MapOptions,
    style: Style,
    console: &Console,
) -> Result<Reply, Error> {
    let print = |mapped: &Mapped| {
        console.clear();
        io::stdout()
            .write_all(map(mapped, style).text.as_bytes())
            .is_ok()
    };
    let mut mapped = session.map(root, &options)?;
    let options = MapOptions {
        full: false,
        ..options
    };
    let mut is_heard = print(&mapped);
    let mut last_error = String::new();
    while is_heard {
        std::thread::sleep(POLL);
        if session.is_mapped(root, &options, &mapped)? {
            continue;
        }
        // A config that is half typed must not end the watch.
        match session.map(root, &options) {
            Ok(new) => {
                (is_heard, mapped, last_error) = (
                    new.changes.written.is_empty() || print(&new),
                    new,
                    String::new(),
                )
            }
            Err(error) if error.to_string() != last_error => {
                last_error = error.to_string();
                console.warn(&last_error);
            }
            Err(_) => {}
        }
    }
    Ok(Reply::plain(String::new()))
}
