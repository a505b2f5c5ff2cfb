//! What the rules for unused declarations share.

use coderec_facts::liveness::{Audience, Idle};
use coderec_facts::words::Place;
use coderec_source::redact;
use coderec_syntax::DeclKind;

use super::prelude::*;
use crate::check::is_chronicle;

/// From this many lines on, an unused declaration is a burden and not only clutter.
const MEDIUM_LINES: usize = 40;

/// A shorter name, or one of a single word, may stand in a document by chance.
const MIN_DISTINCTIVE_BYTES: usize = 8;

/// A phrase such as "The function `total`".
pub(super) fn describe(context: &Context, idle: &Idle) -> String {
    let is_member = idle.owner.is_some();
    let noun = match idle.symbol.get(context.project()).kind {
        DeclKind::Function if is_member => "method",
        _ if is_member => "constant",
        DeclKind::Function => "function",
        DeclKind::Class => "class",
        kind if kind.is_type() => "type",
        _ => "value",
    };
    format!("The {noun} {}", shown(&subject(context, idle)))
}

/// Its name, after that of its owner if it is a member.
pub(super) fn subject(context: &Context, idle: &Idle) -> String {
    let name = match idle.name.as_str() {
        "default" => idle.symbol.get(context.project()).name.as_str(),
        exported => exported,
    };
    let qualified = match &idle.owner {
        Some(owner) => format!("{owner}.{name}"),
        None => name.to_owned(),
    };
    redact::clean(&qualified).into_owned()
}

/// A reason to think that someone outside the repository uses `name` of `file`.
pub(super) fn outside_use(context: &Context, file: FileId, name: &str) -> Option<String> {
    if let Some(at) = documented_at(context, name.trim_end_matches(['!', '?'])) {
        let at = code(at);
        return Some(format!("{at} names it, so someone may use it by hand."));
    }
    let path = context.path(file);
    // Rust's compiler keeps others from what a crate does not offer.
    if context.liveness.audience(file) == Audience::Trespassers && !path.ends_with(".rs") {
        return Some(format!(
            "{} is in a package that others can install, so they could import it.",
            code(path)
        ));
    }
    None
}

/// Where a document or a config file has `name`, if that cannot be chance.
fn documented_at(context: &Context, name: &str) -> Option<Anchor> {
    let has_several_words = name.contains('_') || name.chars().skip(1).any(char::is_uppercase);
    if name.len() < MIN_DISTINCTIVE_BYTES || !has_several_words {
        return None;
    }
    let mention = context.words.all(name).iter().find(|mention| {
        let file = context.file(mention.file);
        (mention.place == Place::Doc || !file.is_source()) && !is_chronicle(&file.path)
    })?;
    Some(context.at(mention.file, mention.line))
}

/// The finding for a declaration that nothing uses. `ruled_out` says what else could have used it,
/// and `plural` names such declarations in the title of a group.
pub(super) fn diagnostic(
    context: &Context,
    idle: &Idle,
    ruled_out: &str,
    plural: &str,
) -> Diagnostic {
    let file = idle.symbol.file;
    let decl = idle.symbol.get(context.project());
    let at = context.declared_at(idle.symbol);
    let module = context.module_of(&at.file);
    let unit = context.unit(file);
    let lines = unit.map_or(1, |unit| decl.span.of(unit.body.text()).lines().count());
    let title = format!("{} is never used", describe(context, idle));
    let steelman = format!(
        "{ruled_out} A search of {} found no live use of {}, and no string near {} that the name \
         could be built from.",
        context.searched(),
        shown(&decl.name),
        code(&at.file)
    );
    let impact = format!(
        "{} that no run reaches must still be read and kept in step with {module}.",
        count(lines, "line")
    );
    let severity = if lines >= MEDIUM_LINES {
        Severity::Medium
    } else {
        Severity::Low
    };
    let judgement = Judgement::confirmed(severity, steelman, impact)
        .unless(outside_use(context, file, &idle.name));

    let mut evidence = vec![format!(
        "It is declared at {}, and no live file or test refers to it.",
        code(&at)
    )];
    let references = context.graph.imports.references_to(idle.symbol);
    if !references.is_empty() {
        let users = listed(references.iter().map(|used| context.path(used.file)));
        evidence.push(format!("Only unused files refer to it: {users}."));
    }
    Diagnostic::new(subject(context, idle), title, at, judgement)
        .evidence(evidence)
        .symbol(&idle.name)
        .group(format!("{plural} in {module}"))
}
