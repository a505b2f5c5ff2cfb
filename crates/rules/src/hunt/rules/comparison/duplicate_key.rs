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

fn key_of<'t>(entry: Node<'t>, family: Family) -> Option<&'t str> {
    let key = match entry.kind() {
        Kind::Pair
            if !entry.value()?.is(Kind::Binding)
                && !pattern!(r"^[gs]et\s").is_match(entry.text()) =>
        {
            entry.get(Role::Name)?
        }
        Kind::Case if entry.get(Role::Cond).is_none() => entry.value()?,
        Kind::Function
            if entry.tag() != Tag::Accessor
                && entry.get(Role::Decorator).is_none()
                && entry.get(Role::Body).is_some()
                && !entry.has(Flags::STATIC) =>
        {
            entry.get(Role::Name).filter(|it| {
                it.text() != "_" && !pattern!(r"^(\w+\s+)*[gs]et\s").is_match(entry.text())
            })?
        }
        _ => return None,
    };
    let is_fixed = matches!(
        key.kind(),
        Kind::Key | Kind::Str | Kind::Number | Kind::Binding
    ) || key.is(Kind::Member) && !key.has_effect();
    // Ruby tells a symbol from a string, and Python a number from one.
    is_fixed.then(|| {
        if family == Script
            && entry.is(Kind::Pair)
            && key.identifier().contains(char::is_alphanumeric)
            && !key.identifier().contains('\\')
        {
            key.identifier()
        } else {
            key.text()
        }
    })
}

fn check<'g>(code: &Code<'g>, holder: Node<'g>) -> Option<Diagnostic> {
    need(
        holder.role() != Role::Target
            && !code.is_embedded()
            && (code.family != Ruby || !holder.is(Kind::Class) || !holder.text().contains("alias")),
    )?;
    let entries = if holder.is(Kind::Class) {
        holder.get(Role::Body)?
    } else {
        holder
    };
    let mut seen = FxHashMap::default();
    let (first, second, key) = entries.children().find_map(|entry| {
        let key = key_of(entry, code.family)?;
        Some((seen.insert(key, entry)?, entry, key))
    })?;
    let (title, impact) = match holder.kind() {
        Kind::Switch => ("has two cases", "The second case can never run."),
        Kind::Class => (
            "is defined twice",
            "The second definition replaces the first.",
        ),
        _ => (
            "stands twice in one literal",
            "The second value replaces the first.",
        ),
    };
    let diagnostic = code.report(
        second,
        format!("{} {title}", shown(key)),
        impact,
        "Rename one of the two, or remove one.",
    );
    Some(
        diagnostic
            .see(code.anchor(first))
            .low_if(first.is_same(second) || holder.is(Kind::Map) && first.value()?.is_literal()),
    )
}
