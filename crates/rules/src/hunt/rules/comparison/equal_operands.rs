//! An operand that stands twice in one expression.

use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "equal-operands",
    Finder::Comparison,
    Medium,
    Check::Nodes(&[Kind::Binary], check),
)
.languages(&[
    Script, Python, Go, Rust, Java, Kotlin, CSharp, Ruby, Php, Elixir, C,
])
.finds(
    "The same expression on both sides of a comparison, a subtraction or a chain of `and` or \
         `or`.",
)
.spares("Expressions with calls, literals, and `x != x`, which tests for NaN.")
.known_as(&["no-self-compare", "SA4000", "PLR0124", "eq_op"]);

/// The operands of a chain are compared in pairs, so their number is bounded.
const MAX_OPERANDS: usize = 64;

fn check<'g>(code: &Code<'g>, binary: Node<'g>) -> Option<Diagnostic> {
    // A chain is judged once, at its outermost operator.
    if code.parent(binary).tag() == binary.tag() {
        return None;
    }
    let (repeated, severity, impact) = match binary.tag() {
        Tag::And | Tag::Or | Tag::Coalesce => (
            repeated_operand(&binary.operands())?,
            Low,
            "The second adds nothing, and whatever was meant in its place is not tested.",
        ),
        Tag::Equal
        | Tag::NotEqual
        | Tag::Subtract
        | Tag::Less
        | Tag::LessEqual
        | Tag::Greater
        | Tag::GreaterEqual => {
            let sides: Vec<Node> = binary.children().collect();
            (
                repeated_operand(&sides)?,
                Medium,
                "The result is always the same.",
            )
        }
        _ => return None,
    };
    // `x != x` tests for NaN, and C does that with any expression.
    let may_test_nan = matches!(binary.tag(), Tag::Equal | Tag::NotEqual)
        && (repeated.is(Kind::Name) || code.family == C);
    let may_be_call =
        code.family == Ruby && repeated.is(Kind::Name) && code.declarer(repeated).is_none();
    if may_test_nan || may_be_call {
        return None;
    }
    let diagnostic = code.report(
        repeated,
        format!("{} stands twice in one expression", code.show(repeated)),
        impact,
        "Put the operand that was meant in its place, or remove it.",
    );
    Some(diagnostic.at(severity))
}

/// The first operand that repeats an earlier one, and must have the same value.
fn repeated_operand<'g>(operands: &[Node<'g>]) -> Option<Node<'g>> {
    if operands.len() > MAX_OPERANDS {
        return None;
    }
    for (position, operand) in operands.iter().enumerate() {
        let Some(first) = operands[..position]
            .iter()
            .position(|earlier| earlier.is_same(*operand))
        else {
            continue;
        };
        if operand.is_literal() || operand.has_effect() {
            continue;
        }
        // `a && f() && a` tests again what the call may have changed.
        let may_have_changed = operands[first..position]
            .iter()
            .any(|between| between.has_effect());
        let assigns = operands
            .iter()
            .flat_map(|operand| operand.walk())
            .any(|node| matches!(node.kind(), Kind::Assign | Kind::Var));
        return (!may_have_changed && !assigns).then_some(*operand);
    }
    None
}
