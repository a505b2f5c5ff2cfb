//! A default argument that keeps what earlier calls have put into it.

use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "mutated-default",
    Finder::Semantic,
    Medium,
    Check::Nodes(&[Kind::Param], check),
)
.languages(&[Python])
.finds("A default argument that is a list, a dict or a set, and that the function changes.")
.spares("A parameter that is rebound first, and one whose name says that it is a cache.")
.known_as(&["B006", "dangerous-default-value"]);

/// A parameter with one of these words in its name is meant to outlive a call.
const CACHE_WORDS: &[&str] = &["cache", "caches", "cached", "memo", "memoized", "registry"];

fn check<'g>(code: &Code<'g>, param: Node<'g>) -> Option<Diagnostic> {
    let name = param.binding()?;
    if param.role() != Role::Param || !is_mutable(code, param.value()?) {
        return None;
    }
    // Callers are not meant to pass a parameter that starts with `_`, so it is a cache too.
    if name.text().starts_with('_') || has_word(name.text(), CACHE_WORDS) {
        return None;
    }
    let mut until_rebound = code.uses(name).take_while(|used| !used.is(Kind::Binding));
    let change = until_rebound.find(|used| is_change(code, *used))?;
    let diagnostic = code.report(
        param,
        format!(
            "The default of {} is shared between calls, and changed",
            code.show(name)
        ),
        format!(
            "What line {} puts into it is still there in every later call that omits the argument.",
            code.line(change)
        ),
        "Default to `None`, and make a new value in the function.",
    );
    Some(diagnostic.see(code.anchor(change)))
}

fn is_mutable<'g>(code: &Code<'g>, default: Node<'g>) -> bool {
    match default.kind() {
        Kind::Map => true,
        Kind::List => default.tag() != Tag::Tuple,
        Kind::Call => code.is_known(KnownKind::MutableCollection, default),
        _ => false,
    }
}

fn is_change<'g>(code: &Code<'g>, used: Node<'g>) -> bool {
    let parent = code.parent(used);
    match parent.kind() {
        Kind::Index => used.role() == Role::Receiver && parent.role() == Role::Target,
        // `+=` changes a list in place.
        Kind::Assign => used.role() == Role::Target,
        _ => code
            .call_on(used)
            .is_some_and(|call| code.is_spelled_as(KnownKind::Mutator, call)),
    }
}
