//! Gates 3 and 4: each export's signature and each type is at its anchor, to the byte, with its
//! hash.

use coderec_source::Anchor;
use coderec_source::hash::Digest;
use coderec_source::prose::{code, thousands};

use super::Context;
use super::tally::{GateId, Tallies};
use crate::ContractKind;
use crate::documents::Page;
use crate::markdown::Statement;
use crate::sources::Redacted;

/// A paragraph with a name, an anchor, a hash and the users, and the code that follows it.
struct ContractClaim {
    place: String,
    name: String,
    anchor: Anchor,
    hash: String,
    users: Vec<Anchor>,
    /// The whole text, or its start and its end.
    pieces: Vec<String>,
}

/// Reads the paragraph that introduces a contract.
fn claim(page: &Page, statement: &Statement) -> Option<ContractClaim> {
    let [name, anchor, hash, users @ ..] = &statement.codes()[..] else {
        return None;
    };
    let users = users
        .iter()
        .filter_map(|user| Anchor::parse(user))
        .collect();
    Some(ContractClaim {
        place: page.place(statement),
        name: (*name).to_owned(),
        anchor: Anchor::parse(anchor)?,
        hash: (*hash).to_owned(),
        users,
        pieces: Vec::new(),
    })
}

pub(super) fn check_page(context: &Context, page: &Page, tallies: &mut Tallies) {
    if !page.is_card() {
        return;
    }
    for (section, kind, id) in [
        ("Exports", ContractKind::Export, GateId::Contracts),
        ("Types", ContractKind::Type, GateId::Schemas),
    ] {
        let mut claims: Vec<ContractClaim> = Vec::new();
        for statement in page.section(section) {
            match claims.last_mut() {
                Some(last) if statement.is_code_block => last
                    .pieces
                    .push(statement.text().trim_end_matches('\n').to_owned()),
                None if statement.is_code_block => tallies[id].check(false, || {
                    format!("{}: code with no anchor.", page.place(statement))
                }),
                _ => claims.extend(claim(page, statement)),
            }
        }
        for claim in &claims {
            if let Some(file) = context.sources.get(&claim.anchor.file) {
                check_place(context, tallies, &page.name, claim, file);
                check_text(context, tallies, (kind, id), &page.name, claim, file);
            } else {
                tallies[id].not_checked += 1;
            }
        }
    }
}

/// The part that belongs to gate 1: the name is in its file, and its users use it.
fn check_place(
    context: &Context,
    tallies: &mut Tallies,
    page: &str,
    claim: &ContractClaim,
    file: &Redacted,
) {
    let ContractClaim {
        place,
        name,
        anchor,
        ..
    } = claim;
    // A name may be qualified, as in `Class.method`, or be one part of a declaration, as in `Name
    // (part 2)`.
    let bare = name
        .split(" (part")
        .next()
        .and_then(|name| name.rsplit('.').next())
        .unwrap_or_default();
    // A default export need not have a name in the source.
    let is_there = bare == "default"
        || file.at(anchor).is_some_and(|lines| lines.contains(bare))
        || file.text.contains(bare);
    tallies[GateId::Paths].check(is_there, || {
        format!("{place}: {} is not in {}.", code(name), code(&anchor.file))
    });
    for user in &claim.users {
        let message = || format!("{place}: {} does not use {}.", code(&user.file), code(name));
        let lines = context.analysis.uses(&user.file, &anchor.file, name);
        tallies[GateId::Paths].compare(!lines.is_empty(), message);
        if !lines.is_empty() && !lines.contains(&user.line) {
            let message = format!("{place}: {} is not used at {}.", code(name), code(user));
            context.moved(tallies, GateId::Paths, page, &user.file, message);
        }
    }
}

/// The stretches of `text` that start with the first piece and end with the last.
fn stretches<'t>(
    text: &'t str,
    pieces: &'t [String],
) -> impl Iterator<Item = std::ops::Range<usize>> {
    let starts = pieces
        .first()
        .into_iter()
        .flat_map(|first| text.match_indices(first.as_str()))
        .map(|(at, first)| at..at + first.len());
    starts.flat_map(move |start| {
        let ends = pieces
            .get(1)
            .into_iter()
            .flat_map(move |last| text[start.end..].match_indices(last.as_str()));
        let ends = ends.map(move |(at, last)| start.end + at + last.len());
        (pieces.len() == 1)
            .then_some(start.end)
            .into_iter()
            .chain(ends)
            .map(move |end| start.start..end)
    })
}

/// Checks that the quoted text is at its anchor, has its hash, and is a whole declaration.
fn check_text(
    context: &Context,
    tallies: &mut Tallies,
    (kind, id): (ContractKind, GateId),
    page: &str,
    claim: &ContractClaim,
    file: &Redacted,
) {
    let ContractClaim {
        place,
        name,
        anchor,
        hash,
        pieces,
        ..
    } = claim;
    let has_hash = |text: &str| pieces.len() <= 2 && Digest::of(text).short() == *hash;
    let spans_all = |lines: &str, found: &str| found.lines().count() == lines.lines().count();
    let is_at_anchor = file.at(anchor).is_some_and(|lines| {
        stretches(lines, pieces)
            .map(|range| &lines[range])
            .any(|found| has_hash(found) && spans_all(lines, found))
    });
    let elsewhere = || {
        stretches(&file.text, pieces)
            .find(|range| has_hash(&file.text[range.clone()]))
            .map(|range| file.lines.line_of(range.start))
    };
    let subject = format!("{place}: {} at {}", code(name), code(anchor));
    let moved_to = if is_at_anchor { None } else { elsewhere() };
    let is_there = is_at_anchor || moved_to.is_some();
    tallies[id].check(is_there, || {
        format!("{subject} differs from the source, in its text or its hash.")
    });
    if !is_there {
        return;
    }
    // The text may still be there as the start of a longer one, or in a comment.
    let is_whole = context
        .analysis
        .has_contract(kind, &anchor.file, name, hash);
    if is_whole || context.can_compare(&anchor.file) {
        tallies[id].compare(is_whole, || {
            format!("{subject} is not what the source declares under that name.")
        });
    }
    if is_whole && let Some(line) = moved_to {
        context.moved(
            tallies,
            id,
            page,
            &anchor.file,
            format!("{subject} is now at line {line}."),
        );
    }
}

/// Warns if more than half of the source was not parsed.
pub(super) fn check(context: &Context, tallies: &mut Tallies) {
    let (unparsed, total) = context.analysis.quality().unparsed_lines;
    if unparsed * 2 > total {
        tallies[GateId::Contracts].warn(format!(
            "{} of {} lines of source were not parsed, so most contracts are missing.",
            thousands(unparsed),
            thousands(total)
        ));
    }
}
