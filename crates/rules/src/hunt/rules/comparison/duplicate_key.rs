//! A key, a case or a method that stands twice, so that one of the two is dead.

use rustc_hash::FxHashMap;

use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "duplicate-key",
    Finder::Comparison,
    Medium,
    Check::Nodes(&[Kind::Map, Kind::Switch, Kind::Class], check),
)
.languages(&[Python, Script, Php, Ruby])
.finds(
    "A key that stands twice in one literal, a value with two cases in one switch, or a \
         method that a class defines twice.",
)
.spares("Getters and setters, overloads, and decorated methods.")
.known_as(&[
    "F601",
    "F811",
    "no-dupe-keys",
    "no-duplicate-case",
    "DuplicateHashKey",
]);

fn check<'g>(code: &Code<'g>, holder: Node<'g>) -> Option<Diagnostic> {
    if holder.role() == Role::Target || code.is_embedded() {
        return None;
    }
    let entries = if holder.is(Kind::Class) {
        holder.get(Role::Body)?
    } else {
        holder
    };
    let mut seen = FxHashMap::default();
    let (first, second, key) = entries.children().find_map(|entry| {
        let key = key_of(code, entry)?;
        Some((seen.insert(key, entry)?, entry, key))
    })?;
    let (fault, impact) = match holder.kind() {
        Kind::Switch => ("has two cases", "The second case can never run."),
        // Ruby keeps the first definition under an alias, which is not lowered.
        Kind::Class if code.family == Ruby && holder.text().contains("alias") => return None,
        Kind::Class => (
            "is defined twice",
            "The second definition replaces the first.",
        ),
        _ => (
            "stands twice in one literal",
            "The second value replaces the first.",
        ),
    };
    let loses_little = first.is_same(second) || holder.is(Kind::Map) && first.value()?.is_literal();
    let diagnostic = code.report(
        second,
        format!("{} {fault}", shown(key)),
        impact,
        "Rename one of the two, or remove one.",
    );
    Some(diagnostic.see(code.anchor(first)).low_if(loses_little))
}

/// The text by which an entry is the same as another, if that is fixed.
fn key_of<'g>(code: &Code, entry: Node<'g>) -> Option<&'g str> {
    // A getter and its setter share a name.
    if entry.tag() == Tag::Accessor {
        return None;
    }
    let key = match entry.kind() {
        Kind::Pair if !entry.value()?.is(Kind::Binding) => entry.get(Role::Name)?,
        Kind::Case if entry.get(Role::Cond).is_none() => entry.value()?,
        Kind::Function if !may_share_name(entry) => entry.get(Role::Name)?,
        _ => return None,
    };
    let is_fixed = match key.kind() {
        Kind::Key | Kind::Str | Kind::Number | Kind::Binding => true,
        Kind::Member => !key.has_effect(),
        _ => false,
    };
    if !is_fixed {
        return None;
    }
    // JavaScript turns every key into a string. Ruby tells a symbol from a string, and Python a
    // number from one.
    let unquoted = key.identifier();
    let is_plain_word = unquoted.contains(char::is_alphanumeric) && !unquoted.contains('\\');
    if code.family == Script && entry.is(Kind::Pair) && is_plain_word {
        Some(unquoted)
    } else {
        Some(key.text())
    }
}

/// Overloads, static methods and methods that a decorator registers may have a namesake.
fn may_share_name(method: Node) -> bool {
    method.get(Role::Body).is_none()
        || method.has(Flags::STATIC)
        || method.is_decorated()
        || method.name() == Some("_")
}
