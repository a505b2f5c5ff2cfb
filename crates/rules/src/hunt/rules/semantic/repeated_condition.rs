//! A test whose outcome an earlier test has decided.

use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "repeated-condition",
    Finder::Semantic,
    Medium,
    Check::Nodes(&[Kind::If], check),
)
.languages(&[
    Script, Python, Go, Rust, Java, Kotlin, CSharp, Ruby, Php, Elixir,
])
.finds("A test that an `if` around it, or an earlier branch of its chain, has already decided.")
.spares("Conditions with calls, and values that may change in between.")
.known_as(&["no-dupe-else-if"]);

/// How far back a chain of `else if` is searched.
const MAX_EARLIER_BRANCHES: usize = 40;

fn check<'g>(code: &Code<'g>, branch: Node<'g>) -> Option<Diagnostic> {
    let test = plain_test(branch)?;
    if test.is_literal() {
        return None;
    }
    repeated_in_chain(code, branch, test).or_else(|| repeated_inside(code, branch, test))
}

/// The condition of an `if`, unless evaluating it can change anything.
fn plain_test(branch: Node<'_>) -> Option<Node<'_>> {
    let test = branch.get(Role::Cond)?;
    (!test.has_effect() && branch.get(Role::Init).is_none()).then_some(test)
}

fn repeated_in_chain<'g>(code: &Code<'g>, branch: Node<'g>, test: Node<'g>) -> Option<Diagnostic> {
    let mut earlier = branch;
    for _ in 0..MAX_EARLIER_BRANCHES {
        if earlier.role() != Role::Else {
            break;
        }
        earlier = code.parent(earlier).of(Kind::If)?;
        if plain_test(earlier)?.is_same(test) {
            let diagnostic = code.report(
                test,
                format!("{} is tested twice in one chain", code.show(test)),
                "This branch can never run.",
                "Test the case that was meant, or remove the branch.",
            );
            return Some(diagnostic.see(code.anchor(earlier)));
        }
    }
    None
}

fn repeated_inside<'g>(code: &Code<'g>, branch: Node<'g>, test: Node<'g>) -> Option<Diagnostic> {
    let block = code.parent(branch).of(Kind::Block)?;
    let outer_test = code.parent(block).get(Role::Cond)?;
    if block.role() != Role::Then || !outer_test.is_same(test) {
        return None;
    }
    let function = code.function(branch)?;
    let may_differ = |part: Node<'g>| match part.kind() {
        // Any call, or another thread, may change these.
        Kind::Member | Kind::Index => true,
        Kind::Name if !code.is_local_to(part, function) => true,
        Kind::Name => code.uses(part).any(|used| {
            let is_between = block.holds(used) && used.id() < branch.id();
            let is_in_closure = code
                .function(used)
                .is_some_and(|inner| inner.id() != function.id());
            (is_between || is_in_closure) && may_change(code, used)
        }),
        _ => false,
    };
    if test.walk().any(may_differ) {
        return None;
    }
    // A variable that was set just before is most likely what the test was meant for.
    let meant = code.previous_sibling(branch).and_then(Syntax::binding);
    let fix = match meant {
        Some(name) => format!(
            "Test {} if that was meant, or remove the inner test.",
            code.show(name)
        ),
        None => "Remove the inner test.".to_owned(),
    };
    let title = format!(
        "{} is tested again where it is known to hold",
        code.show(test)
    );
    let diagnostic = code.report(test, title, "The inner test guards nothing.", fix);
    Some(
        diagnostic
            .see(code.anchor(outer_test))
            .low_if(meant.is_none()),
    )
}

fn may_change(code: &Code, used: Node) -> bool {
    used.is(Kind::Binding)
        || matches!(used.role(), Role::Target | Role::Receiver)
        || code.parent(used).tag() == Tag::Ref
}
