//! Expressions other than names and calls.

use std::rc::Rc;

use coderec_syntax::{Family, Kind, Node, Role, Space, Tag};

use super::statements::{MAX_ITEMS, add, either};
use super::{At, Item, Machine, Text, Val};

impl<'g> Machine<'g> {
    pub(super) fn expression(&mut self, node: Node<'g>, at: At<'g>) -> Val<'g> {
        let value = |this: &mut Self| {
            node.get(Role::Value)
                .map(|it| this.eval(it, at))
                .unwrap_or_default()
        };
        match (node.kind(), node.tag()) {
            (Kind::Str | Kind::Text, _) => at
                .unit
                .string(node)
                .map_or(Val::Unknown, |text| Val::text(&text)),
            (Kind::Key, _) => Val::text(word(node)),
            (Kind::Number, _) => node.integer().map_or(Val::Unknown, Val::Number),
            (Kind::Bool, _) => Val::Bool(node.text().eq_ignore_ascii_case("true")),
            (Kind::Null, _) => Val::Null,
            (Kind::Name, _) => self.name(node, at),
            (Kind::This | Kind::Super, _) => self.this(node, at),
            (Kind::Opaque, _) if node.text() == "import.meta" => {
                self.outside("import.meta", at.site(node))
            }
            (Kind::Member, _) => {
                let receiver = node
                    .get(Role::Receiver)
                    .map(|it| self.eval(it, at))
                    .unwrap_or_default();
                self.member(
                    receiver,
                    node.name().unwrap_or_default(),
                    at.site(node),
                    false,
                )
            }
            (Kind::Index, _) => self.index(node, at),
            (Kind::Call | Kind::New | Kind::Macro, _) => self.call(node, at),
            (Kind::Import, _) => self.import(node, at),
            (Kind::Cast, Tag::Path) => self.type_of(node.get(Role::Type), at),
            (
                Kind::Cast
                | Kind::Await
                | Kind::Propagate
                | Kind::Spread
                | Kind::Pair
                | Kind::Decorator,
                _,
            )
            | (Kind::Unary, Tag::Ref | Tag::Deref) => value(self),
            // C#'s `nameof`.
            (Kind::Template, _) if node.get(Role::Type).is_some() => node
                .get(Role::Type)
                .and_then(|it| it.path()?.pop())
                .map(Val::text)
                .unwrap_or_default(),
            (Kind::Template, _) => Val::Text(node.children().fold(Text::default(), |all, part| {
                all.join(&self.item(part, at).as_text())
            })),
            (Kind::Binary, _) => self.binary(node, at),
            (Kind::List, _) => Val::List(self.items(node.children(), at)),
            (Kind::Map, _) => Val::Map(self.items(node.children(), at)),
            (Kind::Record, _) => self.record(node, at),
            _ => self.children(node, at),
        }
    }

    /// The type that a node names, as a value.
    pub(super) fn type_of(&mut self, node: Option<Node<'g>>, at: At<'g>) -> Val<'g> {
        match node.map(|it| (it, it.path())) {
            Some((node, Some(path))) => self.path(&path, at.site(node), at.inner, Space::Type),
            Some((node, None)) if node.kind() == Kind::This => self.this(node, at),
            _ => Val::Unknown,
        }
    }

    /// Arguments, elements or entries, with those of what is spread in its place.
    pub(super) fn items(
        &mut self,
        nodes: impl Iterator<Item = Node<'g>>,
        at: At<'g>,
    ) -> Rc<[Item<'g>]> {
        let mut items = Vec::new();
        let mut pending = None;
        for node in nodes {
            match (node.kind(), node.get(Role::Name)) {
                (Kind::Pair, Some(key)) => {
                    let key = if key.kind() == Kind::Key {
                        word(key).into()
                    } else {
                        self.item(key, at).as_text().text
                    };
                    items.push(Item {
                        key: Some(key),
                        ..self.item(node.get(Role::Value).unwrap_or(node), at)
                    });
                }
                // Rust's attributes have `key = value` as two arguments.
                (Kind::Key, _) if at.unit.family == Family::Rust => {
                    pending = Some(node.identifier().into())
                }
                (Kind::Spread, _) => match self.eval(node, at) {
                    Val::List(inner) | Val::Map(inner) if items.len() + inner.len() < MAX_ITEMS => {
                        items.extend(inner.iter().cloned())
                    }
                    val => items.push(Item::new(val, at.site(node))),
                },
                // Elixir hands a block to a macro, which runs it when it likes.
                (Kind::Block, _) if at.unit.family == Family::Elixir => {
                    items.push(Item::new(self.function(node, at), at.site(node)))
                }
                _ => items.push(Item {
                    key: pending.take(),
                    ..self.item(node, at)
                }),
            }
        }
        items.into()
    }

    fn index(&mut self, node: Node<'g>, at: At<'g>) -> Val<'g> {
        let Some((receiver, key)) = node.get(Role::Receiver).zip(node.get(Role::Value)) else {
            return self.children(node, at);
        };
        let receiver = self.eval(receiver, at);
        let key = self.item(key, at);
        match (&receiver, &key.val) {
            (Val::List(items), Val::Number(index)) => {
                usize::try_from(*index).ok().and_then(|it| items.get(it))
            }
            (Val::Map(_), name) => name.known().and_then(|name| receiver.entry(name)),
            _ => return self.indexed(&receiver, key, at.site(node)),
        }
        .map(|it| it.val.clone())
        .unwrap_or_default()
    }

    fn binary(&mut self, node: Node<'g>, at: At<'g>) -> Val<'g> {
        let mut operands = node.children();
        let Some(mut left) = operands.next().map(|first| self.item(first, at)) else {
            return Val::Unknown;
        };
        for operand in operands {
            let right = self.item(operand, at);
            let is_concatenation = at.unit.family == Family::Elixir && node.text().contains("<>");
            left.val = match (node.tag(), &left.val) {
                (tag, _) if tag == Tag::Add || is_concatenation => add(&left, &right),
                (Tag::Or | Tag::Coalesce, _) => self.or_else(left.val.clone(), &right),
                (Tag::Remainder, Val::Text(pattern)) => {
                    Val::Text(super::library::format(pattern, right.each()))
                }
                (Tag::In, _) => {
                    self.tested(&right.val, &left, at.site(node));
                    Val::Unknown
                }
                _ => Val::Unknown,
            };
        }
        left.val
    }

    /// `first`, or `fallback` where that is unset.
    pub(super) fn or_else(&mut self, first: Val<'g>, fallback: &Item<'g>) -> Val<'g> {
        match (first, &fallback.val) {
            (Val::Text(text), _) if text.is_unset() => self.defaulted(text, fallback),
            (Val::Text(text), Val::Text(other)) if text.text.is_empty() => {
                Val::Text(text.derive(&other.text))
            }
            (first @ Val::Text(_), _) => first,
            (first, Val::Text(text)) if first.is_unknown() && text.is_known() => {
                let setting = first
                    .name()
                    .map(|name| name.trim_start_matches(['?', '.']).into());
                Val::Text(Text {
                    text: text.text.clone(),
                    setting: setting.or(Some("a setting".into())),
                })
            }
            (first, other) => either(first, other.clone()),
        }
    }
}

/// A symbol, an atom or a key, without its colon.
pub(crate) fn word(node: Node<'_>) -> &str {
    node.identifier().trim_end().trim_matches([':', '"', '\''])
}
