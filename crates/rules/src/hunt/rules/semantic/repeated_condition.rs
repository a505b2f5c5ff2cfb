use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "repeated-condition",
    Finder::Semantic,
    Medium,
    Check::Nodes(&[Kind::If], check),
)
.finds("A test that an `if` around it, or an earlier branch of its chain, has already decided.")
.spares("Conditions with calls, and values that may change in between.")
.known_as(&["no-dupe-else-if"]);

fn check<'g>(code: &Code<'g>, branch: Node<'g>) -> Option<Diagnostic> {
    let test = branch
        .get(Role::Cond)
        .filter(|it| !it.is_literal() && !it.has_effect() && branch.get(Role::Init).is_none())?;
    need(code.family != Family::C && code.family != Family::Template)?;
    let chain = std::iter::successors(Some(branch), |it| {
        (it.role() == Role::Else).then(|| code.parent(*it).of(Kind::If))?
    });
    let mut earlier = chain.skip(1).take(40).take_while(|it| {
        it.get(Role::Init).is_none() && it.get(Role::Cond).is_some_and(|it| !it.has_effect())
    });
    if let Some(first) = earlier.find(|it| it.get(Role::Cond).is_some_and(|it| it.is_same(test))) {
        let title = format!("{} is tested twice in one chain", code.show(test));
        return Some(
            code.report(
                test,
                title,
                "This branch can never run.",
                "Test the case that was meant, or remove the branch.",
            )
            .see(code.anchor(first)),
        );
    }
    let block = code
        .parent(branch)
        .of(Kind::Block)
        .filter(|it| it.role() == Role::Then)?;
    let outer = code
        .parent(block)
        .get(Role::Cond)
        .filter(|it| it.is_same(test))?;
    let function = code.function(branch)?;
    let is_local = |it: Node<'g>| code.scope(it).is_some_and(|scope| function.holds(scope));
    need(test.walk().all(|it| {
        !matches!(it.kind(), Kind::Member | Kind::Index) && (!it.is(Kind::Name) || is_local(it))
    }))?;
    let may_change = |it: Node<'g>| {
        it.role() == Role::Target
            || it.role() == Role::Receiver
            || code.parent(it).tag() == Tag::Ref
            || it.is(Kind::Binding)
    };
    let is_between = |it: &Node<'g>| {
        block.holds(*it) && it.id() < branch.id()
            || code
                .function(*it)
                .is_some_and(|it| it.id() != function.id())
    };
    need(
        !test
            .walk()
            .filter(|it| it.is(Kind::Name))
            .flat_map(|it| code.uses(it))
            .filter(is_between)
            .any(may_change),
    )?;
    let fresh = block
        .children()
        .take_while(|it| it.id() < branch.id())
        .last()
        .and_then(Syntax::binding);
    let fix = fresh.map_or("Remove the inner test.".to_owned(), |it| {
        format!(
            "Test {} if that was meant, or remove the inner test.",
            code.show(it)
        )
    });
    let diagnostic = code.report(
        test,
        format!(
            "{} is tested again where it is known to hold",
            code.show(test)
        ),
        "The inner test guards nothing.",
        fix,
    );
    Some(diagnostic.see(code.anchor(outer)).low_if(fresh.is_none()))
}
