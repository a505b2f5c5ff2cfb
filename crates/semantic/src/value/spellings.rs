//! Values that one language spells in a way of its own: Elixir's attributes, and PHP's class names.

use coderec_syntax::{Family, Kind, Node, Tag};

use super::{Cursor, Evaluator, Host, Item, Mode, UNKNOWN, Val};

impl<'g, H: Host<'g>> Evaluator<'g, H> {
    /// Whether `node` reads an attribute of an Elixir module. A survey has seen its value where
    /// that is written, and need not see it again.
    pub(super) fn reads_attribute(node: Node<'g>, at: Cursor<'g>) -> bool {
        H::MODE == Mode::Run
            && at.unit.family == Family::Elixir
            && node.text().starts_with('@')
            && node.children().next().is_none()
    }

    /// What the attribute at `read` was last set to.
    pub(super) fn attribute(&mut self, read: Node<'g>, at: Cursor<'g>) -> Val<'g> {
        let before = at
            .unit
            .body
            .root()
            .walk()
            .take_while(|node| node.id() < read.id());
        let definitions = before.filter(|node| {
            let rest = node.text().strip_prefix(read.text());
            node.kind() == Kind::Opaque
                && node.after() <= read.id()
                && rest.is_some_and(|rest| rest.starts_with([' ', '(']))
        });
        let value = definitions.last().and_then(|node| node.children().next());
        self.eval_optional(value, at)
    }

    /// `item`, or the text that it is if it is PHP's `Name::class`.
    pub(super) fn with_class_name(&self, mut item: Item<'g>) -> Item<'g> {
        let node = item.site.node;
        if item.site.unit.family == Family::Php
            && (node.kind(), node.tag()) == (Kind::Cast, Tag::Path)
        {
            let name = match &item.val {
                Val::Type(class) => Some(class.full_name(self.program.project)),
                other => other
                    .name()
                    .filter(|name| !name.starts_with(UNKNOWN))
                    .map(str::to_owned),
            };
            if let Some(name) = name {
                item.val = Val::text(&name.replace('.', "\\"));
            }
        }
        item
    }
}
