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

/// The operands of a chain of one operator.
pub(crate) fn operands(chain: Node<'_>) -> Vec<Node<'_>> {
    let of_part = |it| {
        if Syntax::is(it, Kind::Binary) && Node::tag(it) == chain.tag() {
            operands(it)
        } else {
            vec![it]
        }
    };
    chain.children().flat_map(of_part).collect()
}

/// The subject and the literal of a comparison by `operator`.
fn compared(test: Node<'_>, operator: Tag) -> Option<(Node<'_>, Node<'_>)> {
    let mut sides = test
        .of(Kind::Binary)
        .filter(|it| it.tag() == operator)?
        .children();
    let subject = sides.next()?;
    let literal = sides.next()?;
    (!subject.has_effect() && matches!(literal.kind(), Kind::Str | Kind::Number))
        .then_some((subject, literal))
}

fn check<'g>(code: &Code<'g>, node: Node<'g>) -> Option<Diagnostic> {
    let is_test = node.role() == Role::Cond;
    let (outcome, fix) = match (node.kind(), node.tag()) {
        (Kind::Assert, _) => {
            need(
                code.family == Python
                    && node
                        .get(Role::Cond)
                        .is_some_and(|it| it.tag() == Tag::Tuple && it.children().next().is_some()),
            )?;
            ("true", "Remove the parentheses: a tuple is always true.")
        }
        (Kind::Assign, Tag::None)
            if is_test && node.value()?.is_literal() && code.parent(node).is(Kind::If) =>
        {
            ("the same", "Compare, and do not assign.")
        }
        (Kind::Binary, Tag::Equal)
            if code.family == Script && node.children().any(|it| it.text() == "NaN") =>
        {
            ("false", "Use `Number.isNaN`.")
        }
        (Kind::Binary, Tag::Or | Tag::And) if code.parent(node).tag() != node.tag() => {
            let parts = operands(node);
            let is_or = node.tag() == Tag::Or;
            let operator = if is_or { Tag::NotEqual } else { Tag::Equal };
            let tests: Vec<_> = parts
                .iter()
                .take(32)
                .filter_map(|it| compared(*it, operator))
                .collect();
            let differs =
                |a: Node, b: Node| a.kind() == b.kind() && a.identifier() != b.identifier();
            let clashes = tests
                .iter()
                .any(|a| tests.iter().any(|b| a.0.is_same(b.0) && differs(a.1, b.1)));
            let is_bare = |it: &[Node]| {
                compared(it[0], Tag::Equal)
                    .is_some_and(|(_, literal)| literal.kind() == it[1].kind())
            };
            match is_or {
                true if clashes => ("true", "Join the tests with \"and\"."),
                false if clashes => ("false", "Join the tests with \"or\"."),
                true if is_test && parts.windows(2).any(is_bare) => {
                    ("true", "Compare the subject with each value.")
                }
                _ => return None,
            }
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
