use super::go;
use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "nil-on-error",
    Finder::ErrorHandling,
    Medium,
    Check::Nodes(&[Kind::If], check),
)
.languages(&[Go])
.finds(
    "`if err != nil { return nil }` in a function that passes its other errors on. It is low \
         if other values are returned with the `nil`.",
)
.spares("Branches that log or have a comment, and probes such as `os.Stat` or a parse.")
.known_as(&["nilerr"]);

fn check<'g>(code: &Code<'g>, branch: Node<'g>) -> Option<Diagnostic> {
    let tested = go::tested(branch)?;
    let then = branch.get(Role::Then)?;
    let function = code.function(branch)?;
    let [exit] = then.statements()[..] else {
        return None;
    };
    need(
        exit.is(Kind::Return)
            && exit.children().last()?.is(Kind::Null)
            && !exit.mentions(tested.text())
            && go::may_fail(function),
    )?;
    let source = branch.get(Role::Init).or_else(|| {
        code.parent(branch)
            .children()
            .take_while(|it| it.id() < branch.id())
            .last()
    })?;
    need(
        !code.has_comment(Span::new(source.span().start, then.span().end))
            && go::assigned(source).is_some(),
    )?;
    need(
        !pattern!(r"^(L?[Ss]tat|Parse|Atoi|Look|Is|Has|Exists|Cookie|Unquote|Compile)")
            .is_match(source.value()?.called()?),
    )?;
    let passes_on = |it: &Node| {
        go::tested(*it)
            .zip(it.get(Role::Then))
            .is_some_and(|(error, then)| then.mentions(error.text()) && then.leaves())
    };
    let others = function.own().filter(passes_on).count();
    need(others > 0)?;
    let title = format!(
        "A failure of {} is returned as success",
        code.show_callee(source.value()?)
    );
    let diagnostic = code.report(
        exit,
        title,
        "The caller goes on as if the work were done.",
        format!("Return {}, or say in a comment why not.", code.show(tested)),
    );
    Some(diagnostic.low_if(exit.children().count() > 1 || others < 2))
}
