//! A placeholder in a kind of string that does not fill it in.

use crate::hunt::rules::formats::is_logging;
use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "literal-placeholder",
    Finder::Semantic,
    Medium,
    Check::Nodes(&[Kind::Str], check),
)
.languages(&[Python, Script, Ruby, CSharp])
.finds(
    "A message whose placeholder names a local variable, in a string that does not \
         interpolate: a missing `f` or `$`, or the wrong quotes.",
)
.spares("Strings that are stored or passed on, since they may be formatted later.")
.known_as(&[
    "RUF027",
    "no-template-curly-in-string",
    "InterpolationCheck",
]);

fn check<'g>(code: &Code<'g>, string: Node<'g>) -> Option<Diagnostic> {
    let written = string.text();
    if !written.contains('{') || written.starts_with(['`', '$']) {
        return None;
    }
    let parent = code.parent(string);
    let message = if parent.tag() == Tag::Fused {
        parent
    } else {
        string
    };
    if !is_shown_as_it_is(code, message) {
        return None;
    }
    let (placeholder, fix) = match code.family {
        Python => (
            pattern!(r"(?:^|[^{$%])\{([A-Za-z_]\w*)[\w.\[\]()]*(?:[!:][^{}]*)?\}"),
            "Give the string the prefix `f`.",
        ),
        Script => (pattern!(r"\$\{([A-Za-z_]\w*)[\w.]*\}"), "Use backticks."),
        // Between double quotes the placeholder has been escaped on purpose.
        Ruby if written.starts_with('"') => return None,
        Ruby => (pattern!(r"#\{([a-z_]\w*)[\w.]*\}"), "Use double quotes."),
        _ => (
            pattern!(r"(?:^|[^{])\{([a-z_]\w*)[\w.]*\}"),
            "Give the string the prefix `$`.",
        ),
    };
    let name = placeholder.captures(written)?.get(1)?.as_str();
    let mut before = code
        .function(string)?
        .walk()
        .take_while(|node| node.id() < string.id());
    if !before.any(|node| node.is(Kind::Binding) && node.text() == name) {
        return None;
    }
    Some(code.report(
        string,
        format!("The placeholder for {} is never filled in", shown(name)),
        "The message shows the braces, and the value that it was to give is lost.",
        fix,
    ))
}

/// Whether `message` is thrown, logged or printed, with nothing beside it that could fill it in.
fn is_shown_as_it_is<'g>(code: &Code<'g>, message: Node<'g>) -> bool {
    let call = code.parent(message);
    if call.is(Kind::Throw) {
        return true;
    }
    if message.role() != Role::Arg {
        return false;
    }
    let is_alone = call.all(Role::Arg).count() == 1;
    if !code.parent(call).is(Kind::Throw) {
        return is_alone && (is_logging(code, call) || code.is_spelled_as(KnownKind::Print, call));
    }
    // The exceptions of Python often take a code too, and only named arguments fill a message in.
    let fills_in = |key: &str| key == "params" || message.text().contains(&format!("{{{key}"));
    let is_first = call.arg(0).map(Node::id) == Some(message.id());
    is_first
        && (is_alone || code.family == Python)
        && !call.pairs().filter_map(Syntax::key).any(fills_in)
}
