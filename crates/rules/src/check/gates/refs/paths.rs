//! Paths in code spans, with the line or the symbol that may follow them.

use super::symbols::has_word;
use crate::check::gates::prelude::*;

/// The path in a code span, and what follows it after a colon or a `#`.
pub(super) fn parts(span: &str) -> Option<(&str, &str)> {
    let found = pattern!(
        r"^((?:[\w.@()\[\]-]+/)+|(?:[\w.@()\[\]-]+/)*[\w.@\[\]-]+\.[A-Za-z]\w{0,5})(?:(?:::?|#)([\w.-]+)(?:\(\))?)?$"
    )
    .captures(span)?;
    Some((
        found.get(1)?.as_str(),
        found.get(2).map_or("", |it| it.as_str()),
    ))
}

/// The file or the folder that `written` means, if only one can be meant.
pub(super) fn resolved(context: &Context, document: &Document, written: &str) -> Option<String> {
    let mut elsewhere = context.paths.ending_in(written);
    let near = context
        .targets(document, written)
        .into_iter()
        .find(|it| context.project.id(it).is_some());
    near.or_else(|| {
        elsewhere
            .next()
            .filter(|_| elsewhere.next().is_none())
            .map(str::to_owned)
    })
}

fn inside(context: &Context, document: &Document, span: &Piece, written: &str, rest: &str) -> Look {
    let file = resolved(context, document, written).filter(|it| {
        context
            .project
            .id(it)
            .is_some_and(|id| context.project[id].is_source())
    });
    let Some((text, file)) =
        file.and_then(|it| Some((context.project.tree().read_text(&it).ok()?, it)))
    else {
        return Holds;
    };
    let (kind, message) = match pattern!(r"^L?([0-9]+)")
        .captures(rest)
        .and_then(|it| it[1].parse::<usize>().ok())
    {
        Some(line) if line > text.lines().count() => (
            Kind::Anchor,
            format!(
                "points to {}, past the end of its {}",
                code(&span.text),
                count(text.lines().count(), "line")
            ),
        ),
        None if !has_word(&text, rest.rsplit('.').next().unwrap_or(rest))
            && !is_placeholder(rest) =>
        {
            (
                Kind::Symbol,
                format!("names {}, which is not in {}", code(rest), code(&file)),
            )
        }
        _ => return Holds,
    };
    if is_hypothetical(document.words(span)) {
        Unchecked("an example")
    } else {
        Wrong(Diagnostic::in_document(
            &document.path,
            span.line,
            kind,
            &span.text,
            message,
        ))
    }
}

pub(super) fn look(context: &Context, document: &Document, span: &Piece) -> Option<Look> {
    let ((written, rest), paths) = (parts(&span.text)?, &context.paths);
    let targets = context.targets(document, written);
    if targets.iter().any(|it| paths.exists(it)) || paths.ending_in(written).next().is_some() {
        return Some(if rest.is_empty() {
            Holds
        } else {
            inside(context, document, span, written, rest)
        });
    }
    let folder = path::parent(written.trim_end_matches('/')).trim_start_matches("./");
    let words = document.words(span);
    let skill = context.skill_of(&document.path);
    let was_there = targets.iter().any(|it| paths.departure(it).is_some());
    // A bare name, or a path whose folder is not in the tree, may be anything.
    let starts_here = |target: &String| context.project.listing().has_folder(path::parent(target));
    let is_own = |target: &&String| {
        skill.is_none_or(|dir| path::is_within(target, dir)) && starts_here(target)
    };
    if folder.is_empty() || folder == "." {
        return None;
    }
    Some(
        if targets.is_empty() || !was_there && !targets.iter().any(|it| is_own(&it)) {
            Unchecked("a path of another project")
        } else if !targets.iter().all(|it| paths.is_absent(it)) {
            Unchecked("a file that a build or the reader makes")
        } else if !was_there
            && (is_placeholder(written)
                || is_hypothetical(words)
                || pattern!(r"(?i-u)example").is_match(document.heading_at(span.line)))
        {
            Unchecked("an example")
        } else if pattern!(r"(?i-u)\b(no longer|any ?more|used to)\b").is_match(words) {
            Unchecked("what is said to be gone")
        } else {
            let is_sure = if was_there {
                !pattern!(
                    r"(?i-u)\b(was|were|removed|deleted|former|old|moved|renamed|create|your)\b"
                )
                .is_match(words)
            } else {
                context.is_guide(document) || skill.is_some()
            };
            let message = format!("points to {}, which does not exist", code(written));
            Wrong(
                Diagnostic::in_document(&document.path, span.line, Kind::Path, written, message)
                    .detail(paths.whereabouts(&targets))
                    .sure_if(is_sure),
            )
        },
    )
}
