//! Paths in code spans, with the line or the symbol that may follow them.

use coderec_formats::markdown::Parent;

use super::symbols::has_word;
use super::{does_not_exist, past_the_end};
use crate::check::gates::prelude::*;
use crate::check::mentions::{PathMention, leading_number};

pub(super) fn look(context: &Context, document: &Document) -> Vec<Look> {
    let mut looks = Vec::new();
    // The label of a link is checked as that link.
    for span in document
        .code_spans
        .iter()
        .filter(|span| span.parent == Parent::Text)
    {
        let Some(mention) = PathMention::parse(&span.text) else {
            continue;
        };
        let candidates = document.candidates(mention.path);
        // A bare name that is not in the tree may be anything.
        let folder = path::parent(mention.path.trim_end_matches('/')).trim_start_matches("./");
        if context.paths.exists_anywhere(mention.path, &candidates) {
            looks.push(check_inside(context, document, span, &mention));
        } else if !folder.is_empty() && folder != "." {
            looks.push(check_missing(
                context,
                document,
                span,
                mention.path,
                &candidates,
            ));
        }
    }
    looks
}

/// The source file that `written` means, if only one can be meant.
pub(super) fn source_file(context: &Context, document: &Document, written: &str) -> Option<String> {
    let mut candidates = document.candidates(written).into_iter();
    let file = match candidates.find(|file| context.project.id(file).is_some()) {
        Some(near) => near,
        None => match context.paths.ending_in(written)[..] {
            [only] => only.to_owned(),
            _ => return None,
        },
    };
    context.is_source(&file).then_some(file)
}

/// Checks the line or the symbol after a path that exists.
fn check_inside(
    context: &Context,
    document: &Document,
    span: &Inline,
    mention: &PathMention,
) -> Look {
    let inside = mention.inside;
    if inside.is_empty() {
        return Holds;
    }
    let Some(file) = source_file(context, document, mention.path) else {
        return Holds;
    };
    let Ok(text) = context.project.tree().read_text(&file) else {
        return Holds;
    };
    let line_count = text.lines().count();
    let name = inside.rsplit('.').next().unwrap_or(inside);
    let (kind, message) = match leading_number(inside.strip_prefix('L').unwrap_or(inside)) {
        Some(line) if line > line_count => (Kind::Anchor, past_the_end(&span.text, line_count)),
        None if !has_word(&text, name) && !is_placeholder(inside) => (
            Kind::Symbol,
            format!("names {}, which is not in {}", code(inside), code(&file)),
        ),
        _ => return Holds,
    };
    if is_hypothetical(&document.prose(&span.block)) {
        Unchecked("an example")
    } else {
        Wrong(document.problem(span.line, kind, &span.text, message))
    }
}

fn check_missing(
    context: &Context,
    document: &Document,
    span: &Inline,
    written: &str,
    candidates: &[String],
) -> Look {
    let paths = &context.paths;
    let was_removed = candidates.iter().any(|target| paths.was_removed(target));
    let has_own_folder = candidates
        .iter()
        .any(|target| document.is_within_skill(target) && paths.has_parent(target));
    if !was_removed && !has_own_folder {
        return Unchecked("a path of another project");
    }
    if !paths.are_absent(candidates) {
        return Unchecked("a file that a build or the reader makes");
    }
    let prose = document.prose(&span.block);
    let is_under_examples = || {
        document
            .heading_at(span.line)
            .to_lowercase()
            .contains("example")
    };
    if !was_removed && (is_placeholder(written) || is_hypothetical(&prose) || is_under_examples()) {
        return Unchecked("an example");
    }
    if pattern!(r"(?i-u)\b(no longer|any ?more|used to)\b").is_match(&prose) {
        return Unchecked("what is said to be gone");
    }
    let is_sure = if was_removed {
        // The sentence may know that the file is gone, or tell the reader to make it.
        !pattern!(r"(?i-u)\b(was|were|removed|deleted|former|old|moved|renamed|create|your)\b")
            .is_match(&prose)
    } else {
        document.traits.is_guide || document.traits.skill.is_some()
    };
    let problem = document.problem(span.line, Kind::Path, written, does_not_exist(written));
    Wrong(
        problem
            .detail(paths.whereabouts(candidates))
            .sure_if(is_sure),
    )
}
