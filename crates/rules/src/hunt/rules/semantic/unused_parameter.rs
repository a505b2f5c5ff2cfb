use coderec_semantic::Via;

use super::unused_local::is_reflective;
use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "unused-parameter",
    Finder::Structure,
    Low,
    Check::Nodes(&[Kind::Function], check),
)
.languages(&[Python, Script, Ruby, Php, Java, CSharp, Kotlin, Go])
.finds(
    "A parameter that callers pass and the function never reads. It is a candidate where no \
         caller is seen.",
)
.spares("Overrides, callbacks, decorated functions, stubs, and names that start with `_`.")
.known_as(&[
    "ARG001",
    "ARG002",
    "unused-argument",
    "no-unused-vars",
    "unparam",
    "unused",
    "UnusedMethodArgument",
]);

fn check<'g>(code: &Code<'g>, function: Node<'g>) -> Option<Diagnostic> {
    let body = function.get(Role::Body).filter(|it| {
        it.own()
            .any(|it| it.is_call() || it.is(Kind::Assign) || it.is(Kind::Binary))
    })?;
    need(function.get(Role::Decorator).is_none() && !body.statements().first()?.is(Kind::Throw))?;
    let is_unread = |param: &Node<'g>| {
        param.tag() != Tag::Variadic
            && !param.has(Flags::PUBLIC)
            && param.get(Role::Decorator).is_none()
            && !param.text().starts_with('&')
    };
    let is_absent = |name: &Node<'g>| {
        let word = name.text().trim_start_matches('$');
        code.uses(*name).next().is_none()
            && !word.starts_with('_')
            && !among(
                word,
                "this request req res r w ctx context info sender event args",
            )
            && occurrences(function.text(), word) == 1
    };
    let unread: Vec<Node> = function
        .all(Role::Param)
        .filter(is_unread)
        .filter_map(Syntax::binding)
        .filter(is_absent)
        .collect();
    let first = *unread.first()?;
    let symbol = code.symbol(function)?;
    let repo = code.repo;
    need(!is_reflective(body) && (code.family != Ruby || occurrences(body.text(), "super") == 0))?;
    need(
        (function.has(Flags::STATIC) && code.family.has_overloads()
            || repo.functions(function.name()?, code.family).count() == 1)
            && repo.uses(symbol).iter().all(|it| it.via == Via::Binding),
    )?;
    let may_override = function.has(Flags::PUBLIC)
        && code.class(function).is_some_and(|it| {
            it.get(Role::Base).is_some() || it.tag() == Tag::Interface && code.family != Ruby
        });
    need(
        !function
            .all(Role::Param)
            .any(|it| it.text().contains("ResponseWriter")),
    )?;
    need(
        !may_override
            && !function.name()?.starts_with("__")
            && !function.text().starts_with("override"),
    )?;
    let names = some_of(unread.iter().map(|it| code.show(*it)), 4);
    let impact = format!("Whatever a caller passes for {names} has no effect.");
    let diagnostic = code.report(
        first,
        format!("{} ignores {names}", shown(function.name()?)),
        impact,
        "Use it, or take it out of the signature and the calls.",
    );
    Some(diagnostic.speculative_if(repo.uses(symbol).iter().all(|it| it.is_auxiliary)))
}
