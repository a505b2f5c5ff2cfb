//! Values that go by a name: entries, assignments, and calls such as `log.Int("size", size)`.

use crate::hunt::rules::prelude::*;

/// Each of these has a counterpart with which code often exchanges it on purpose.
const REVERSIBLE_WORDS: &[&str] = &[
    "x", "y", "a", "b", "1", "2", "width", "height", "from", "to", "src", "dst", "source",
    "target", "start", "end", "left", "right", "top", "bottom", "old", "new", "first", "second",
    "last", "min", "max", "before", "after", "next", "prev", "previous", "current", "key", "value",
    "row", "rows", "col", "cols", "column", "sender", "receiver", "in", "out", "input", "output",
    "expected", "actual", "inserted", "deleted", "added", "removed", "undo", "redo", "local",
    "remote", "up", "down",
];
/// A shorter name says too little about what belongs in it.
const MIN_TELLING_LENGTH: usize = 3;

#[derive(Clone, Copy)]
pub(super) struct Labelled<'g> {
    pub label: &'g str,
    pub value: Node<'g>,
}

impl<'g> Labelled<'g> {
    pub fn of(entry: Node<'g>) -> Option<Self> {
        let (label, value) = match entry.kind() {
            Kind::Pair => (entry.key()?, entry.value()?),
            Kind::Assign | Kind::Var if matches!(entry.tag(), Tag::None | Tag::Hoisted) => {
                (entry.get(Role::Target)?.last_name()?, entry.value()?)
            }
            Kind::Call if entry.all(Role::Arg).count() == 2 => {
                (entry.arg(0)?.of(Kind::Str)?.identifier(), entry.arg(1)?)
            }
            _ => return None,
        };
        Some(Self { label, value })
    }

    /// The member that the value reads, or the getter that it calls.
    fn member(self) -> Option<Node<'g>> {
        if self.value.is(Kind::Call) && self.value.get(Role::Arg).is_none() {
            return self.value.get(Role::Callee)?.of(Kind::Member);
        }
        self.value.of(Kind::Member)
    }

    /// The object that the value is taken from.
    pub fn object(self) -> Option<Node<'g>> {
        self.value.receiver().or(self.value.get(Role::Receiver))
    }

    /// Whether the value is a member whose name has all words of the label.
    pub fn is_named_after_value(self) -> bool {
        let Some(name) = self.member().and_then(Node::name) else {
            return false;
        };
        let member_words = words(name);
        words(self.label)
            .iter()
            .all(|word| member_words.contains(word))
    }
}

/// Whether two things of such a name are often exchanged on purpose.
pub(super) fn is_reversible(name: &str) -> bool {
    name.len() < MIN_TELLING_LENGTH || has_word(name, REVERSIBLE_WORDS)
}
