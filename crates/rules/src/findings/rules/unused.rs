//! What the rules for unused declarations share.

use coderec_source::redact;
use coderec_syntax::DeclKind;

use super::prelude::*;
use crate::check::is_chronicle;
use coderec_facts::liveness::{Audience, Idle};
use coderec_facts::words::Place;

/// Such as "The function `total`".
pub(super) fn described(context: &Context, it: &Idle) -> String {
    let decl = it.symbol.get(context.project());
    let noun = match decl.kind {
        DeclKind::Function if it.owner.is_some() => "method",
        _ if it.owner.is_some() => "constant",
        DeclKind::Function => "function",
        DeclKind::Class => "class",
        kind if kind.is_type() => "type",
        _ => "value",
    };
    format!("The {noun} {}", shown(&subject(context, it)))
}

pub(super) fn subject(context: &Context, it: &Idle) -> String {
    let name = if it.name == "default" {
        it.symbol.get(context.project()).name.as_str()
    } else {
        &it.name
    };
    redact::clean(
        &it.owner
            .iter()
            .map(String::as_str)
            .chain([name])
            .collect::<Vec<_>>()
            .join("."),
    )
    .into_owned()
}

/// A reason to think that someone outside the repository uses it.
pub(super) fn doubt(context: &Context, file: FileId, name: &str) -> Option<String> {
    let name = name.trim_end_matches(['!', '?']);
    let is_rare =
        name.len() > 7 && (name.contains('_') || name.chars().skip(1).any(char::is_uppercase));
    let documented = context.words.all(name).iter().find(|it| {
        is_rare
            && (it.place == Place::Doc || !context.project()[it.file].is_source())
            && !is_chronicle(context.path(it.file))
    });
    match (documented, context.liveness.audience(file)) {
        (Some(it), _) => Some(format!(
            "{} names it, so someone may use it by hand.",
            code(context.at(it.file, it.line))
        )),
        (_, Audience::Trespassers) if !context.path(file).ends_with(".rs") => Some(format!(
            "{} is in a package that others can install, so they could import it.",
            code(context.path(file))
        )),
        _ => None,
    }
}

pub(super) fn lines(context: &Context, it: &Idle) -> usize {
    let span = it.symbol.get(context.project()).span;
    context
        .unit(it.symbol.file)
        .map_or(1, |unit| span.of(unit.body.text()).lines().count())
}

/// The finding for a declaration that nothing uses. `checked` says what else could have used it.
pub(super) fn diagnostic(
    context: &Context,
    it: &Idle,
    checked: String,
    plural: &str,
) -> Diagnostic {
    let file = it.symbol.file;
    let at = context.declared_at(it.symbol);
    let size = lines(context, it);
    let steelman = format!(
        "{checked} A search of {} found no live use of {}, and no string near {} that the name could be built from.",
        context.searched(),
        shown(&it.symbol.get(context.project()).name),
        code(&at.file)
    );
    let impact = format!(
        "{} that no run reaches must still be read and kept in step with {}.",
        count(size, "line"),
        context.module_of(&at.file)
    );
    let judgement = Judgement::confirmed(
        if size >= 40 {
            Severity::Medium
        } else {
            Severity::Low
        },
        steelman,
        impact,
    );
    let users: Vec<&str> = context
        .graph
        .imports
        .references_to(it.symbol)
        .iter()
        .map(|it| context.path(it.file))
        .collect();
    let dead_users =
        (!users.is_empty()).then(|| format!("Only unused files refer to it: {}.", listed(users)));
    let group = format!("{plural} in {}", context.module_of(&at.file));
    Diagnostic::new(
        subject(context, it),
        format!("{} is never used", described(context, it)),
        at.clone(),
        judgement.unless(doubt(context, file, &it.name)),
    )
    .evidence([format!(
        "It is declared at {}, and no live file or test refers to it.",
        code(at)
    )])
    .evidence(dead_users)
    .symbol(&it.name)
    .group(group)
}
