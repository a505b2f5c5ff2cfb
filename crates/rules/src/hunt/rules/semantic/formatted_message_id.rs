//! A message that is looked up in the catalogue with its values already filled in.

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
    // `pgettext` and its relatives take a context before the message.
    let position = usize::from(call.called()?.contains("pgettext"));
    let message = call.arg(position)?;
    if !is_formatted(message) || !code.resolves_to(KnownKind::Translator, call) {
        return None;
    }
    Some(code.report(
        message,
        "A message is formatted before it is translated",
        "The catalogue is searched for the finished text, which it never has, so the message stays untranslated.",
        "Translate the template, and format the result.",
    ))
}

fn is_formatted(message: Node) -> bool {
    let is_literal = |format: Node| format.is(Kind::Str) || format.tag() == Tag::Fused;
    match message.kind() {
        Kind::Binary => {
            message.tag() == Tag::Remainder && message.children().next().is_some_and(is_literal)
        }
        Kind::Template => message
            .children()
            .any(|part| !matches!(part.kind(), Kind::Str | Kind::Text)),
        _ => message.called() == Some("format") && message.receiver().is_some_and(is_literal),
    }
}
