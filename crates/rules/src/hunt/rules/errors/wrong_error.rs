use super::go;
use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "wrong-error",
    Finder::ErrorHandling,
    High,
    Check::Nodes(&[Kind::If], check),
)
.languages(&[Go])
.finds(
    "An `if` that takes one error and tests another, or that tests one and reports another \
         which is known to be nil.",
)
.spares("An earlier error that has not been tested yet.")
.known_as(&["nilnesserr"]);

fn check<'g>(code: &Code<'g>, branch: Node<'g>) -> Option<Diagnostic> {
    let tested = go::tested(branch)?;
    let then = branch.get(Role::Then)?;
    let before = || {
        code.parent(branch)
            .children()
            .take_while(|it| it.id() < branch.id())
            .last()
    };
    let taken = branch
        .get(Role::Init)
        .or_else(before)
        .and_then(go::assigned)
        .filter(|it| it.text() != tested.text());
    if let Some(taken) =
        taken.filter(|it| code.parent(*it).role() == Role::Init || go::is_known_nil(code, tested))
    {
        let title = format!(
            "{} is assigned, but {} is tested",
            code.show(taken),
            code.show(tested)
        );
        return Some(code.report(
            tested,
            title,
            "A failure of this call goes unnoticed.",
            format!("Test {}.", code.show(taken)),
        ));
    }
    need(!then.mentions(tested.text()))?;
    let other = then
        .own()
        .find(|it| it.is(Kind::Name) && go::is_error(*it) && go::is_known_nil(code, *it))?;
    let title = format!(
        "{} is tested, but {} is reported",
        code.show(tested),
        code.show(other)
    );
    let impact = format!(
        "{} is nil here, so the cause of the failure is lost.",
        code.show(other)
    );
    Some(
        code.report(other, title, impact, format!("Use {}.", code.show(tested)))
            .at(Medium),
    )
}
