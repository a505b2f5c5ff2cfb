//! Values that go by a name: entries, assignments, and calls such as `log.Int("size", size)`.

use crate::hunt::rules::prelude::*;

/// The label of `entry`, and its value.
pub(super) fn labelled(entry: Node<'_>) -> Option<(&str, Node<'_>)> {
    match entry.kind() {
        Kind::Pair => entry.key().zip(entry.value()),
        Kind::Assign | Kind::Var if entry.tag() == Tag::None || entry.tag() == Tag::Hoisted => {
            entry.get(Role::Target)?.last_name().zip(entry.value())
        }
        Kind::Call if entry.all(Role::Arg).count() == 2 => {
            Some((entry.arg(0)?.of(Kind::Str)?.identifier(), entry.arg(1)?))
        }
        _ => None,
    }
}

/// The name that a value is read by: that of a member, or of a getter.
pub(super) fn source(value: Node<'_>) -> Option<&str> {
    match value.kind() {
        Kind::Call if value.get(Role::Arg).is_none() && value.receiver().is_some() => {
            value.called()
        }
        Kind::Member => value.name(),
        _ => None,
    }
}

/// Whether two things of these names are often exchanged on purpose.
pub(super) fn is_reversible(name: &str) -> bool {
    const WORDS: &str = "x y a b width height from to src dst source target start end left right top bottom old new first second last
        min max before after next prev previous current key value row col column sender receiver in out input output expected actual
        inserted deleted added removed undo redo local remote rows cols up down 1 2";
    name.len() < 3 || words(name).iter().any(|it| among(it, WORDS))
}
