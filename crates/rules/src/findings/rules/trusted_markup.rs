//! A field that is emitted unescaped, and so relies on every writer to sanitise it.

use std::collections::BTreeSet;

use coderec_packs::KnownKind;
use coderec_semantic::FileRole;

use super::prelude::*;

pub(crate) const RULE: Rule =
    Rule::finding("trusted-markup", Kind::Invariant, Check::Repository(check))
        .needing_attacker()
        .also_a_candidate(
            Finder::Security,
            Severity::High,
            "Escape the value, or sanitise it.",
        )
        .finds(
            "A field that a template or a component emits without escaping, and that other code \
             sanitises as it writes it.",
        )
        .spares(
            "Output that is sanitised in the same expression, and fields that nothing is seen to \
             sanitise, of which nothing can be said here. It is SPECULATIVE, since the field is \
             matched by its name.",
        );

/// The words by which projects name code that makes markup safe.
const SANITIZING_WORDS: &[&str] = &["saniti*", "purif*", "dompurify"];

/// An assignment of a sanitised value to a field.
struct SanitizedWrite<'g> {
    field: &'g str,
    at: Anchor,
}

fn check(context: &Context) -> Vec<Diagnostic> {
    let writes = context.in_units(|unit| sanitized_writes(context, unit));
    let mut diagnostics = Vec::new();
    for (field, writes) in group_by(writes, |write| write.field) {
        let enforced: Vec<Anchor> = writes.into_iter().map(|write| write.at).collect();
        let assumed = unescaped_outputs(context, field);
        // Within one file, a reader sees the sanitising and the output together.
        let is_remote = |output: &&Anchor| enforced.iter().all(|write| write.file != output.file);
        if let Some(at) = assumed.iter().find(is_remote).cloned() {
            diagnostics.push(diagnostic(field, at, enforced, assumed));
        }
    }
    diagnostics
}

fn sanitized_writes<'c>(context: &'c Context, unit: &'c Unit) -> Vec<SanitizedWrite<'c>> {
    let Some(file) = context.code(unit) else {
        return Vec::new();
    };
    let mut writes = Vec::new();
    for assignment in file.root.walk().filter(|node| node.is(NodeKind::Assign)) {
        if let Some(target) = assignment.get(Role::Target)
            && target.is(NodeKind::Member)
            && let Some(field) = target.name()
            // An element's `innerHTML` is itself the output, and no stored field.
            && field != "innerHTML"
            && let Some(value) = assignment.value()
            && !value.is_function()
            && value.walk_scope().any(|node| is_sanitizing_call(&file, node))
        {
            let at = file.anchor(assignment);
            writes.push(SanitizedWrite { field, at });
        }
    }
    writes
}

fn is_sanitizing_call<'g>(file: &Code<'g>, node: Node<'g>) -> bool {
    node.is(NodeKind::Call)
        && (has_word(&node.written_path(), SANITIZING_WORDS)
            || file.is_known(KnownKind::Sanitizer, node))
}

/// The lines that emit `field` without escaping it. The tree of a template has neither its filters
/// nor its directives, so this reads text.
fn unescaped_outputs(context: &Context, field: &str) -> Vec<Anchor> {
    let markers: Vec<&str> = context.libraries.unescaped_markers().collect();
    let accesses = [format!(".{field}"), format!("->{field}")];
    let mentions = context.words.active(field);
    let files: BTreeSet<FileId> = mentions.map(|mention| mention.file).collect();
    let mut outputs = Vec::new();
    for id in files {
        let file = context.file(id);
        if file.role != FileRole::Product || file.language.is_none() {
            continue;
        }
        for (number, line) in (1..).zip(context.text(id).lines()) {
            if accesses.iter().any(|access| has_token(line, access))
                && markers.iter().any(|marker| has_token(line, marker))
                && !has_word(line, SANITIZING_WORDS)
                && !has_word(line, &["escape"])
            {
                outputs.push(context.at(id, number));
            }
        }
    }
    outputs
}

/// Whether `line` has `token` where neither of its ends is the middle of a name.
fn has_token(line: &str, token: &str) -> bool {
    let is_letter = |c: char| c.is_alphanumeric() || c == '_';
    let joins = |left: &str, right: &str| left.ends_with(is_letter) && right.starts_with(is_letter);
    line.match_indices(token).any(|(start, _)| {
        !joins(&line[..start], token) && !joins(token, &line[start + token.len()..])
    })
}

fn diagnostic(field: &str, at: Anchor, enforced: Vec<Anchor>, assumed: Vec<Anchor>) -> Diagnostic {
    let name = shown(field);
    let title = format!("{name} is emitted unescaped, so whatever writes it must sanitise it");
    let steelman = format!(
        "Every path that writes {name} may sanitise it today, as {} does. No type tells clean \
         text from raw.",
        code(&enforced[0])
    );
    let impact = format!(
        "A new path that stores {name} as it came lets a script run in the page of {}.",
        code(&at)
    );
    let judgement = Judgement::downgraded(steelman, impact).at(Severity::Medium);
    Diagnostic::new(field, title, at, judgement)
        .speculative()
        .evidence([
            format!("It is enforced at {}.", listed(&enforced)),
            format!("It is assumed at {}.", listed(&assumed)),
        ])
        .related(enforced)
        .related(assumed)
        .symbol(field)
}
