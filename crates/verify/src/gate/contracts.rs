//! Gates 3 and 4: each export's signature and each type is at its anchor, to the byte, with its
//! hash.

use coderec_source::Anchor;
use coderec_source::hash::Digest;
use coderec_source::prose::{code, thousands};

use super::Context;
use super::tally::{Id, Tallies};
use crate::ContractKind;
use crate::documents::Page;
use crate::markdown::Statement;
use crate::sources::Redacted;

/// A paragraph with a name, an anchor, a hash and the users, and the code that follows it.
struct Claim {
    place: String,
    name: String,
    anchor: Anchor,
    hash: String,
    users: Vec<Anchor>,
    /// The whole text, or its start and its end.
    pieces: Vec<String>,
}

fn claim(page: &Page, statement: &Statement) -> Option<Claim> {
    let [name, anchor, hash, users @ ..] = &statement.codes()[..] else {
        return None;
    };
    let users = users
        .iter()
        .filter_map(|user| Anchor::parse(user))
        .collect();
    Some(Claim {
        place: page.place(statement),
        name: (*name).to_owned(),
        anchor: Anchor::parse(anchor)?,
        hash: (*hash).to_owned(),
        users,
        pieces: Vec::new(),
    })
}

pub(super) fn check_page(context: &Context, page: &Page, tallies: &mut Tallies) {
    for (section, kind, id) in [
        ("Exports", ContractKind::Export, Id::Contracts),
        ("Types", ContractKind::Type, Id::Schemas),
    ] {
        let mut claims: Vec<Claim> = Vec::new();
        for statement in page.section(section).filter(|_| page.is_card()) {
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
    claim: &Claim,
    file: &Redacted,
) {
    let Claim {
        place,
        name,
        anchor,
        ..
    } = claim;
    let bare = name
        .split(" (part")
        .next()
        .and_then(|name| name.rsplit('.').next())
        .unwrap_or_default();
    let is_there = bare == "default"
        || file.at(anchor).is_some_and(|lines| lines.contains(bare))
        || file.text.contains(bare);
    tallies[Id::Paths].check(is_there, || {
        format!("{place}: {} is not in {}.", code(name), code(&anchor.file))
    });
    for user in &claim.users {
        let message = || format!("{place}: {} does not use {}.", code(&user.file), code(name));
        let lines = context.analysis.uses(&user.file, &anchor.file, name);
        tallies[Id::Paths].compare(!lines.is_empty(), message);
        if !lines.is_empty() && !lines.contains(&user.line) {
            let message = format!("{place}: {} is not used at {}.", code(name), code(user));
            context.moved(tallies, Id::Paths, page, &user.file, message);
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

fn check_text(
    context: &Context,
    tallies: &mut Tallies,
    (kind, id): (ContractKind, Id),
    page: &str,
    claim: &Claim,
    file: &Redacted,
) {
    let Claim {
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
            .map(|it| &lines[it])
            .any(|it| has_hash(it) && spans_all(lines, it))
    });
    let elsewhere = || {
        stretches(&file.text, pieces)
            .find(|it| has_hash(&file.text[it.clone()]))
            .map(|it| file.lines.line_of(it.start))
    };
    let told = format!("{place}: {} at {}", code(name), code(anchor));
    let moved_to = (!is_at_anchor).then(elsewhere);
    tallies[id].check(moved_to != Some(None), || {
        format!("{told} differs from the source, in its text or its hash.")
    });
    if moved_to == Some(None) {
        return;
    }
    // The text may still be there as the start of a longer one, or in a comment.
    let is_whole = context
        .analysis
        .has_contract(kind, &anchor.file, name, hash);
    if is_whole || context.can_compare(&anchor.file) {
        tallies[id].compare(is_whole, || {
            format!("{told} is not what the source declares under that name.")
        });
    }
    if let (true, Some(Some(line))) = (is_whole, moved_to) {
        context.moved(
            tallies,
            id,
            page,
            &anchor.file,
            format!("{told} is now at line {line}."),
        );
    }
}

pub(super) fn check(context: &Context, tallies: &mut Tallies) {
    let (unparsed, total) = context.analysis.quality().unparsed_lines;
    if unparsed * 2 > total {
        tallies[Id::Contracts].warn(format!(
            "{} of {} lines of source were not parsed, so most contracts are missing.",
            thousands(unparsed),
            thousands(total)
        ));
    }
}
