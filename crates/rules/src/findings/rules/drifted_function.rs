//! Two copies of a function that are no longer the same.

use coderec_syntax::Span;

use super::duplication::{are_parallel, function_name};
use super::prelude::*;
use crate::findings::copies::{DriftedPair, Function};

pub(crate) const RULE: Rule = Rule::finding(
    "drifted-function",
    Kind::Duplication,
    Check::Repository(check),
)
.also_a_candidate(
    Finder::Comparison,
    Severity::Medium,
    "Carry the difference over, or share one function.",
)
.finds(
    "Two functions in different modules that share at least three quarters of their code and \
     their name, or nine tenths under different names.",
)
.spares(
    "Families of three or more that look alike, which follow a pattern, and parallel \
     implementations in folders side by side. It is at most DOWNGRADED, since the difference \
     may be meant.",
);

fn check(context: &Context) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    for pair in &context.copies.drifted {
        let a = pair.first.symbol.file;
        let b = pair.second.symbol.file;
        if !context.is_live(a) || !context.is_live(b) || are_parallel(context, a, b) {
            continue;
        }
        let mut differences = Vec::new();
        differences.extend(first_difference(context, &pair.first, &pair.second));
        differences.extend(first_difference(context, &pair.second, &pair.first));
        if !differences.is_empty() {
            diagnostics.push(diagnostic(context, pair, differences));
        }
    }
    diagnostics
}

/// The first line of code in the body of `own` that `other` lacks.
fn first_difference(context: &Context, own: &Function, other: &Function) -> Option<Anchor> {
    let project = context.project();
    let unit = context.unit(own.symbol.file)?;
    let other_file = context.unit(other.symbol.file)?.body.text();
    let other_text = other.symbol.get(project).span.of(other_file);
    let decl = own.symbol.get(project);
    let body = Span::new(decl.signature.end.max(decl.span.start), decl.span.end);
    for (line, text) in (unit.line(body)..).zip(body.of(unit.body.text()).lines()) {
        let start = unit.span_of(line);
        let is_code = start.is_some_and(|span| !unit.is_comment(span.start));
        if is_code && !other_text.contains(text.trim()) {
            return Some(context.at(unit.id, line));
        }
    }
    None
}

fn diagnostic(context: &Context, pair: &DriftedPair, differences: Vec<Anchor>) -> Diagnostic {
    let first = context.declared_at(pair.first.symbol);
    let second = context.declared_at(pair.second.symbol);
    let name = function_name(context, &pair.first);
    let other_name = function_name(context, &pair.second);
    let title = if name == other_name {
        format!("The two copies of {} differ", shown(name))
    } else {
        format!(
            "{} and {} are copies that differ",
            shown(name),
            shown(other_name)
        )
    };
    let steelman = format!(
        "The difference at {} may be meant. But {:.0}% of the two is the same, so one was very \
         likely copied from the other.",
        code(&differences[0]),
        pair.similarity * 100.0
    );
    let impact = format!(
        "A fix made at {} may never have reached {}, or the other way round.",
        code(&first),
        code(&second)
    );
    let evidence = format!(
        "{} and {} first differ at {}.",
        code(&first),
        code(&second),
        listed(&differences)
    );
    let judgement = Judgement::downgraded(steelman, impact);
    Diagnostic::new(format!("{name} {other_name}"), title, first, judgement)
        .evidence([evidence])
        .see(second)
        .related(differences)
        .symbol(name)
        .group("pairs of copied functions that differ".to_owned())
}
