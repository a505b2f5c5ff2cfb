//! Code that steps around a protection of its framework.

use coderec_packs::MarkKind;

use super::prelude::*;

pub(crate) const RULE: Rule =
    Rule::flag("lifted-protection", FlagKind::Security, Check::File(check))
        .finds("A call that turns a protection off, or that takes data for code, SQL or markup.")
        .spares("What no pack marks as `unguarded` or `unsafe`, and repeats within one function.");

fn check(repo: &Repo, file: FileId, text: &str) -> Vec<Diagnostic> {
    let Some(unit) = repo.unit(file) else {
        return Vec::new();
    };
    let mut diagnostics = Vec::new();
    let mut previous = None;
    for mark in repo.facts.marks(file) {
        let predicate = match mark.kind {
            MarkKind::Unguarded => "turns off a protection",
            MarkKind::Unsafe => "takes data for code, SQL or markup",
            _ => continue,
        };
        if previous == Some((mark.kind, mark.inside)) {
            continue;
        }
        previous = Some((mark.kind, mark.inside));
        // A chain of calls is marked for its last, which may be some lines down.
        let start = mark.span.start + mark.span.of(text).find(&mark.call).unwrap_or(0) as u32;
        let at = repo.facts.at(file, unit.line(Span::new(start, start)));
        diagnostics.push(flag(
            at,
            format!("{} {predicate}", repo.facts.owner(file, mark.span)),
        ));
    }
    diagnostics
}
