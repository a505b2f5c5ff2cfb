use coderec_syntax::Span;

use super::copied_function::{name, parallel};
use crate::findings::copies::{Drift, Function};
use coderec_facts::liveness::Reach;

use super::prelude::*;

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
    let diagnostic = |(a, b, share): &Drift| {
        let [first, second] = [a, b].map(|it| context.declared_at(it.symbol));
        let [name, other] = &[a, b].map(|it| name(context, it));
        let differences: Vec<Anchor> = [(a, b), (b, a)]
            .into_iter()
            .filter_map(|(own, other)| first_difference(context, own, other))
            .collect();
        let steelman = format!(
            "The difference at {} may be meant. But {:.0}% of the two is the same, so one was very likely copied from the other.",
            code(differences.first()?),
            share * 100.0
        );
        let judgement = Judgement::downgraded(
            steelman,
            format!(
                "A fix made at {} may never have reached {}, or the other way round.",
                code(&first),
                code(&second)
            ),
        );
        let title = match name == other {
            true => format!("The two copies of {} differ", shown(name)),
            false => format!(
                "{} and {} are copies that differ",
                shown(name),
                shown(other)
            ),
        };
        let diagnostic =
            Diagnostic::new(format!("{name} {other}"), title, first.clone(), judgement).evidence([
                format!(
                    "{} and {} first differ at {}.",
                    code(first),
                    code(&second),
                    listed(&differences)
                ),
            ]);
        let is_live = [a, b]
            .iter()
            .all(|it| context.liveness.reach(it.symbol.file) == Reach::Product);
        (is_live && parallel(context, a.symbol.file, b.symbol.file).is_none()).then(|| {
            diagnostic
                .related([second])
                .related(differences)
                .symbol(name.as_str())
                .group("pairs of copied functions that differ".to_owned())
        })
    };
    context
        .copies
        .drifted
        .iter()
        .filter_map(diagnostic)
        .collect()
}

/// The first line of the body of `own` that `other` lacks.
fn first_difference(context: &Context, own: &Function, other: &Function) -> Option<Anchor> {
    let unit = context.unit(own.symbol.file)?;
    let decl = own.symbol.get(context.project());
    let theirs = other
        .symbol
        .get(context.project())
        .span
        .of(context.unit(other.symbol.file)?.body.text());
    let body = Span::new(decl.signature.end.max(decl.span.start), decl.span.end);
    let is_code = |line: u32| {
        unit.span_of(line)
            .is_some_and(|it| !unit.is_comment(it.start))
    };
    let mut lines = (unit.line(body)..).zip(body.of(unit.body.text()).lines());
    lines
        .find(|(line, text)| !theirs.contains(text.trim()) && is_code(*line))
        .map(|(line, _)| context.at(unit.id, line))
}
