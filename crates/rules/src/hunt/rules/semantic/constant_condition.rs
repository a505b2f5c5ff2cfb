//! A condition whose outcome does not depend on the values in it.

use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "constant-condition",
    Finder::Semantic,
    Medium,
    Check::Nodes(&[Kind::Binary, Kind::Assert, Kind::Assign], check),
)
.finds(
    "A condition that is always true or always false: `a == 1 or \"b\"`, `a != 1 || a != 2`, \
         an `assert` of a tuple, a comparison with `NaN`, or a constant assigned in a test.",
)
.spares("A literal alone, which is a switch that someone set.")
.known_as(&[
    "no-constant-condition",
    "no-constant-binary-expression",
    "no-cond-assign",
    "F631",
    "use-isnan",
]);

/// The operands of a chain are compared in pairs, so their number is bounded.
const MAX_OPERANDS: usize = 32;

fn check<'g>(code: &Code<'g>, node: Node<'g>) -> Option<Diagnostic> {
    let (outcome, fix) = match (node.kind(), node.tag()) {
        (Kind::Assert, _) if is_filled_tuple(node.get(Role::Cond)?) => {
            ("true", "Remove the parentheses: a tuple is always true.")
        }
        (Kind::Assign, Tag::None)
            if node.role() == Role::Cond
                && node.value()?.is_literal()
                && code.parent(node).is(Kind::If) =>
        {
            ("the same", "Compare, and do not assign.")
        }
        (Kind::Binary, Tag::Equal)
            if code.family == Script && node.children().any(|side| side.text() == "NaN") =>
        {
            ("false", "Use `Number.isNaN`.")
        }
        // A chain is judged once, at its outermost operator.
        (Kind::Binary, operator) if code.parent(node).tag() == operator => return None,
        (Kind::Binary, Tag::And) if compares_with_two_literals(node, Tag::Equal) => {
            ("false", "Join the tests with \"or\".")
        }
        (Kind::Binary, Tag::Or) if compares_with_two_literals(node, Tag::NotEqual) => {
            ("true", "Join the tests with \"and\".")
        }
        (Kind::Binary, Tag::Or) if node.role() == Role::Cond && has_bare_alternative(node) => {
            ("true", "Compare the subject with each value.")
        }
        _ => return None,
    };
    Some(code.report(
        node,
        format!("{} is always {outcome}", code.show(node)),
        "The test decides nothing, so one of its outcomes never happens.",
        fix,
    ))
}

fn is_filled_tuple(node: Node) -> bool {
    node.tag() == Tag::Tuple && node.children().next().is_some()
}

/// A test such as `subject == "literal"`.
struct Comparison<'g> {
    subject: Node<'g>,
    literal: Node<'g>,
}

impl<'g> Comparison<'g> {
    fn of(test: Node<'g>, operator: Tag) -> Option<Self> {
        if !test.is(Kind::Binary) || test.tag() != operator {
            return None;
        }
        let mut sides = test.children();
        let subject = sides.next()?;
        let literal = sides.next()?;
        (matches!(literal.kind(), Kind::Str | Kind::Number) && !subject.has_effect())
            .then_some(Self { subject, literal })
    }

    fn conflicts_with(&self, other: &Self) -> bool {
        self.subject.is_same(other.subject)
            && self.literal.kind() == other.literal.kind()
            && self.literal.identifier() != other.literal.identifier()
    }
}

/// Whether `chain` compares one subject with two different literals by `operator`.
fn compares_with_two_literals(chain: Node, operator: Tag) -> bool {
    let operands = chain.operands().into_iter().take(MAX_OPERANDS);
    let tests: Vec<Comparison> = operands
        .filter_map(|test| Comparison::of(test, operator))
        .collect();
    tests
        .iter()
        .any(|test| tests.iter().any(|other| test.conflicts_with(other)))
}

/// Whether `chain` has a part such as `a == "x" or "y"`.
fn has_bare_alternative(chain: Node) -> bool {
    chain.operands().windows(2).any(|pair| {
        Comparison::of(pair[0], Tag::Equal)
            .is_some_and(|test| test.literal.kind() == pair[1].kind())
    })
}
