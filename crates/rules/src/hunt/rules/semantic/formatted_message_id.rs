use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "formatted-message-id",
    Finder::Semantic,
    Medium,
    Check::Nodes(&[Kind::Call], check),
)
.languages(&[Python])
.finds("A message that is formatted before it is translated.")
.spares("A message that is formatted after the call.")
.known_as(&["INT001", "INT002", "INT003"]);

fn check<'g>(code: &Code<'g>, call: Node<'g>) -> Option<Diagnostic> {
    let name = call
        .called()
        .filter(|it| *it == "_" || it.contains("gettext"))?;
    need(code.outside(call)?.contains("gettext"))?;
    let message = call.arg(usize::from(name.contains("pgettext")))?;
    let is_text = |it: Node| it.is(Kind::Str) || it.tag() == Tag::Fused;
    need(match message.kind() {
        Kind::Binary => {
            message.tag() == Tag::Remainder && message.children().next().is_some_and(is_text)
        }
        Kind::Template => message
            .children()
            .any(|it| !it.is(Kind::Str) && !it.is(Kind::Text)),
        _ => message.called() == Some("format") && message.receiver().is_some_and(is_text),
    })?;
    let impact = "The catalogue is searched for the finished text, which it never has, so the message stays untranslated.";
    Some(code.report(
        message,
        "A message is formatted before it is translated",
        impact,
        "Translate the template, and format the result.",
    ))
}
