use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "unraised-exception",
    Finder::ErrorHandling,
    High,
    Check::Nodes(&[Kind::Call, Kind::New], check),
)
.languages(&[Python, Script, Java, CSharp, Php])
.finds(
    "An exception that is built and dropped, or that a Python function returns although it \
         raises that type elsewhere.",
)
.spares("Functions that build an exception for their caller to raise.")
.known_as(&["no-new", "PLW0133", "pointless-exception-statement"]);

fn check<'g>(code: &Code<'g>, call: Node<'g>) -> Option<Diagnostic> {
    let name = call.called().filter(|it| {
        it.starts_with(char::is_uppercase)
            && pattern!(r"(Error|Exception|Denied|^Http404)$").is_match(it)
    })?;
    need(
        call.is(Kind::New)
            || code.family == Python
                && code
                    .target(call)
                    .is_none_or(|(_, it)| it.tag() == Tag::Constructor),
    )?;
    let keyword = if code.family == Python {
        "raise"
    } else {
        "throw"
    };
    let fix = format!("Put `{keyword}` before it.");
    if code.is_statement(call) && !code.is_embedded() {
        return Some(code.report(
            call,
            format!("{} is built and dropped", shown(name)),
            "The code goes on as if nothing were wrong.",
            fix,
        ));
    }
    let function = code
        .function(call)
        .filter(|_| code.family == Python && code.parent(call).is(Kind::Return))?;
    let raised = function
        .own()
        .find(|it| it.is(Kind::Throw) && it.value().and_then(Syntax::called) == Some(name))?;
    need(
        !function
            .get(Role::Type)
            .is_some_and(|it| pattern!(r"Error|Exception").is_match(it.text())),
    )?;
    need(
        function
            .results()
            .iter()
            .filter(|it| it.called() == Some(name))
            .count()
            == 1,
    )?;
    let diagnostic = code.report(
        code.parent(call),
        format!("{} is returned, and not raised", shown(name)),
        "The caller takes the exception for a result.",
        "Write `raise` in place of `return`.",
    );
    Some(diagnostic.see(code.anchor(raised)))
}
