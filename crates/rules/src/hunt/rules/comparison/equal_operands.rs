use crate::hunt::rules::prelude::*;
use crate::hunt::rules::semantic::constant_condition::operands;

pub(crate) const RULE: Rule = Rule::bug(
    "equal-operands",
    Finder::Comparison,
    Medium,
    Check::Nodes(&[Kind::Binary], check),
)
.finds(
    "The same expression on both sides of a comparison, a subtraction or a chain of `and` or \
         `or`.",
)
.spares("Expressions with calls, literals, and `x != x`, which tests for NaN.")
.known_as(&["no-self-compare", "SA4000", "PLR0124", "eq_op"]);

fn check<'g>(code: &Code<'g>, binary: Node<'g>) -> Option<Diagnostic> {
    let is_chain = matches!(binary.tag(), Tag::And | Tag::Or | Tag::Coalesce);
    let is_equality = matches!(binary.tag(), Tag::Equal | Tag::NotEqual);
    need(
        is_chain
            || is_equality
            || matches!(
                binary.tag(),
                Tag::Subtract | Tag::Less | Tag::LessEqual | Tag::Greater | Tag::GreaterEqual
            ),
    )?;
    need(code.parent(binary).tag() != binary.tag() && code.family != Family::Template)?;
    let parts = if is_chain {
        operands(binary)
    } else {
        binary.children().collect()
    };
    need(
        parts.len() <= 64
            && !parts.iter().any(|it| {
                it.has_effect()
                    && is_chain
                    && it
                        .walk()
                        .any(|it| matches!(it.kind(), Kind::Assign | Kind::Var))
            }),
    )?;
    let repeats = |(at, it): &(usize, &Node)| {
        parts[..*at].iter().any(|earlier| earlier.is_same(**it))
            && !it.is_literal()
            && !it.has_effect()
    };
    let (at, twice) = parts.iter().enumerate().find(repeats)?;
    need(
        !(is_equality && (twice.is(Kind::Name) || code.family == Family::C))
            && (code.family != Ruby || !twice.is(Kind::Name) || code.declarer(*twice).is_some()),
    )?;
    // `a && f() && a` tests again what the call may have changed.
    need(
        !parts[..at]
            .iter()
            .skip_while(|it| !it.is_same(*twice))
            .any(|it| it.has_effect()),
    )?;
    let impact = if is_chain {
        "The second adds nothing, and whatever was meant in its place is not tested."
    } else {
        "The result is always the same."
    };
    let diagnostic = code.report(
        *twice,
        format!("{} stands twice in one expression", code.show(*twice)),
        impact,
        "Put the operand that was meant in its place, or remove it.",
    );
    Some(diagnostic.low_if(is_chain))
}
