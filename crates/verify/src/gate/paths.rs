//! Gate 1: every path and anchor exists inside the root, every import, endpoint and variable is
//! there, no endpoint has the opposite access, and few imports are unresolved.

use coderec_source::Anchor;
use coderec_source::prose::{code, count};
use serde_json::Value;

use super::Context;
use super::tally::{GateId, Tallies};
use crate::documents::Page;
use crate::markdown::{Inline, Statement};
use crate::{JSON_FILE, TRIAGE_FILE};

/// The columns in which every code span is a path of the source.
const PATH_COLUMNS: [&str; 7] = ["File", "Imports", "Module", "Area", "Marker", "From", "To"];

/// The percentages of unresolved imports past which a CID is DEGRADED and INVALID.
const EDGE_LIMITS: (usize, usize) = (10, 30);
const ALIAS_LIMITS: (usize, usize) = (20, 50);

pub(super) fn check_page(context: &Context, page: &Page, tallies: &mut Tallies) {
    // What people write in triage is theirs, and what it lists is in the coherence report too.
    if page.name == TRIAGE_FILE {
        return;
    }
    for statement in &page.statements {
        let anchors = statement.anchors();
        for anchor in anchors.iter() {
            check_anchor(context, tallies, &page.name, anchor, || {
                page.place(statement)
            });
        }
        for inline in PATH_COLUMNS
            .iter()
            .filter_map(|column| statement.inlines(column))
            .flatten()
        {
            if let Inline::Code(path) = inline {
                tallies[GateId::Paths].check(context.sources.exists(path), || {
                    format!(
                        "{}: {} is not in the source.",
                        page.place(statement),
                        code(path)
                    )
                });
            }
        }
        check_wiring(context, page, statement, tallies);
        if let (Some(importer), Some(imported)) = (anchors.first(), statement.cell("Imports")) {
            let message = || {
                format!(
                    "{}: {} does not import {}.",
                    page.place(statement),
                    code(&importer.file),
                    code(&imported)
                )
            };
            tallies[GateId::Paths]
                .compare(context.analysis.imports(&importer.file, &imported), message);
        }
    }
}

/// The names of the endpoints in a row of the system map.
fn endpoint_names(statement: &Statement) -> Vec<String> {
    match (statement.cell("Method"), statement.cell("Route")) {
        (Some(methods), Some(path)) => {
            let methods = methods.split(", ");
            methods.map(|method| format!("{method} {path}")).collect()
        }
        _ => statement.cell("Endpoint").into_iter().collect(),
    }
}

fn check_endpoints(context: &Context, page: &Page, statement: &Statement, tallies: &mut Tallies) {
    let tally = &mut tallies[GateId::Paths];
    for name in endpoint_names(statement) {
        let found = context.analysis.access_of(&name);
        tally.compare(!found.is_empty(), || {
            let place = page.place(statement);
            format!("{place}: the source has no endpoint {}.", code(&name))
        });
        // An access that is unknown, in the CID or in the source, contradicts nothing.
        if let Some(stated) = statement.cell("Access")
            && let Some(actual) = found.first()
            && ["public", "protected"].contains(&stated.as_str())
        {
            let holds = found
                .iter()
                .any(|access| *access == stated || *access == "unknown");
            tally.compare(holds, || {
                let place = page.place(statement);
                format!("{place}: {} is {actual}, and not {stated}.", code(&name))
            });
        }
    }
}

/// An endpoint or a variable that the source no longer has is a false claim, as a lost export is.
fn check_wiring(context: &Context, page: &Page, statement: &Statement, tallies: &mut Tallies) {
    if !statement
        .anchors()
        .iter()
        .any(|anchor| context.can_compare(&anchor.file))
    {
        return;
    }
    check_endpoints(context, page, statement, tallies);
    if let Some(name) = statement.cell("Variable") {
        let message = || {
            format!(
                "{}: the source has no variable {}.",
                page.place(statement),
                code(&name)
            )
        };
        tallies[GateId::Paths].compare(context.analysis.has_variable(&name), message);
    }
}

/// Checks that the file of an anchor exists and has its lines.
fn check_anchor(
    context: &Context,
    tallies: &mut Tallies,
    document: &str,
    anchor: &Anchor,
    place: impl Fn() -> String,
) {
    let file = context.sources.get(&anchor.file);
    tallies[GateId::Paths].check(file.is_some(), || {
        format!("{}: {} is not in the source.", place(), code(&anchor.file))
    });
    if let Some(file) = file.filter(|file| file.at(anchor).is_none()) {
        let message = format!(
            "{}: {} is outside the file, which has {}.",
            place(),
            code(anchor),
            count(file.lines.count() as usize, "line")
        );
        context.moved(tallies, GateId::Paths, document, &anchor.file, message);
    }
}

/// Collects the anchors in `value`: every object that has a file and a line.
fn json_anchors(value: &Value, found: &mut Vec<Anchor>) {
    let line = |key| {
        value[key]
            .as_u64()
            .and_then(|line| u32::try_from(line).ok())
    };
    if let (Some(file), Some(first)) = (value["file"].as_str(), line("line")) {
        found.push(Anchor::new(file, first, line("end_line").unwrap_or(first)));
    }
    let children = value.as_array().into_iter().flatten().chain(
        value
            .as_object()
            .into_iter()
            .flat_map(|object| object.values()),
    );
    for child in children.filter(|child| child.is_array() || child.is_object()) {
        json_anchors(child, found);
    }
}

pub(super) fn check(context: &Context, tallies: &mut Tallies) {
    let mut anchors = Vec::new();
    for key in [
        "dependencies",
        "findings",
        "decisions",
        "env",
        "endpoints",
        "default_access",
        "allow_lists",
        "routes",
        "processes",
        "stores",
        "coverage",
    ]
    .iter()
    {
        json_anchors(&context.cid.json[key], &mut anchors);
    }
    for anchor in anchors.iter() {
        check_anchor(context, tallies, JSON_FILE, anchor, || JSON_FILE.to_owned());
    }

    let quality = context.analysis.quality();
    let tally = &mut tallies[GateId::Paths];
    for link in &quality.escaping_links {
        tally.check(false, || {
            format!(
                "{} is a symbolic link that leaves the root. It was not followed.",
                code(link)
            )
        });
    }
    let shares = [
        (
            "imports of the repository's own files",
            quality.unresolved,
            EDGE_LIMITS,
        ),
        (
            "imports through an alias",
            quality.unresolved_aliases,
            ALIAS_LIMITS,
        ),
    ];
    for (what, (unresolved, total), (degraded, invalid)) in shares {
        let message = |limit| {
            format!(
                "{unresolved} of {total} {what} are unresolved ({:.1}%), which is over {limit}%.",
                100.0 * unresolved as f64 / total as f64
            )
        };
        tally.compare(unresolved * 100 <= total * invalid, || message(invalid));
        if unresolved * 100 > total * degraded && unresolved * 100 <= total * invalid {
            tally.warn(message(degraded));
        }
    }
    if let Some(why) = quality.unsure_scope {
        tally.warn(why);
    }
    for note in quality.boundary_notes {
        tally.note(note);
    }
}
