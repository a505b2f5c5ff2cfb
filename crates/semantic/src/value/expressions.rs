//! Expressions other than names and calls.

use std::rc::Rc;

use coderec_syntax::{Family, Kind, Node, Role, Space, Tag};

use super::assignments::either;
use super::{
    Access, Cursor, Evaluator, Event, Host, InputStep, Item, Opaque, PartialText, Val, library,
};

/// No list grows longer, so that doubling one in a loop cannot exhaust memory.
pub(super) const MAX_ITEMS: usize = 20_000;

impl<'g, H: Host<'g>> Evaluator<'g, H> {
    pub(super) fn expression(&mut self, node: Node<'g>, at: Cursor<'g>) -> Val<'g> {
        match (node.kind(), node.tag()) {
            (Kind::Str | Kind::Text, _) => match at.unit.string(node) {
                Some(text) => Val::text(&text),
                None => Val::Unknown,
            },
            (Kind::Key, _) => Val::text(word(node)),
            (Kind::Number, _) => node.integer().map_or(Val::Unknown, Val::Number),
            (Kind::Bool, _) => Val::Bool(node.text().eq_ignore_ascii_case("true")),
            (Kind::Null, _) => Val::Null,
            (Kind::Name, _) => self.name(node, at),
            (Kind::This, _) => self.this(at),
            (Kind::Super, _) => self.base_object(node, at),
            (Kind::Opaque, _) if node.text() == "import.meta" => {
                Opaque::named("import.meta", at.site(node)).into()
            }
            (Kind::Opaque, _) if Self::reads_attribute(node, at) => self.attribute(node, at),
            (Kind::Member, _) => {
                let written = node.get(Role::Receiver);
                // PHP keeps classes apart from constants, and `Class::CONSTANT` starts with a class.
                let names_class = at.unit.family == Family::Php
                    && node.tag() == Tag::Path
                    && written.is_some_and(|owner| {
                        owner.kind() == Kind::Name && owner.text().starts_with(char::is_uppercase)
                    });
                let receiver = if names_class {
                    self.type_of(written, at)
                } else {
                    self.eval_optional(written, at)
                };
                let name = node.name().unwrap_or_default();
                self.member(receiver, name, at.site(node), false)
            }
            (Kind::Index, _) => self.index(node, at),
            (Kind::Call | Kind::New | Kind::Macro, _) => self.call(node, at),
            (Kind::Import, _) => self.import(node, at),
            (Kind::Cast, Tag::Path) => self.type_of(node.get(Role::Type), at),
            (Kind::Cast | Kind::Await | Kind::Propagate | Kind::Spread, _)
            | (Kind::Pair | Kind::Decorator, _)
            | (Kind::Unary, Tag::Ref | Tag::Deref) => self.eval_optional(node.get(Role::Value), at),
            (Kind::Unary, Tag::Subtract) => match self.eval_optional(node.get(Role::Value), at) {
                Val::Number(number) => number.checked_neg().map_or(Val::Unknown, Val::Number),
                _ => Val::Unknown,
            },
            (Kind::Unary, Tag::Not) if self.runs_script(at.site(node)) => {
                let operand = self.eval_optional(node.get(Role::Value), at);
                operand
                    .as_bool()
                    .map_or(Val::Unknown, |holds| Val::Bool(!holds))
            }
            (Kind::Template, _) => self.template(node, at),
            (Kind::Binary, _) => self.binary(node, at),
            (Kind::List, _) => Val::List(self.items(node.children(), at)),
            (Kind::Map, _) => Val::Map(self.items(node.children(), at)),
            (Kind::Record, _) => self.record(node, at),
            _ => self.children(node, at),
        }
    }

    fn template(&mut self, node: Node<'g>, at: Cursor<'g>) -> Val<'g> {
        // C#'s `nameof` is a template with a type.
        if let Some(named) = node.get(Role::Type) {
            let name = named.path().and_then(|mut path| path.pop());
            return name.map(Val::text).unwrap_or_default();
        }
        let mut text = PartialText::default();
        for part in node.children() {
            text = text.join(&self.item(part, at).as_text());
        }
        Val::Text(text)
    }

    /// The type that a node names, as a value.
    pub(super) fn type_of(&mut self, node: Option<Node<'g>>, at: Cursor<'g>) -> Val<'g> {
        let Some(node) = node else {
            return Val::Unknown;
        };
        match node.path() {
            Some(path) => self.path(&path, at.site(node), at.inner, Space::Type),
            None if node.kind() == Kind::This => self.this(at),
            None => Val::Unknown,
        }
    }

    /// Arguments, elements or entries, with those of what is spread in its place.
    pub(super) fn items(
        &mut self,
        nodes: impl Iterator<Item = Node<'g>>,
        at: Cursor<'g>,
    ) -> Rc<[Item<'g>]> {
        let mut items = Vec::new();
        let mut pending_key = None;
        for node in nodes {
            match (node.kind(), node.get(Role::Name)) {
                (Kind::Pair, Some(key)) => {
                    let key = match key.kind() {
                        Kind::Key => word(key).into(),
                        _ => self.item(key, at).as_text().text,
                    };
                    items.push(Item {
                        key: Some(key),
                        ..self.item(node.get(Role::Value).unwrap_or(node), at)
                    });
                }
                // Rust's attributes have `key = value` as two arguments.
                (Kind::Key, _) if at.unit.family == Family::Rust => {
                    pending_key = Some(node.identifier().into());
                }
                (Kind::Spread, _) => match self.eval(node, at) {
                    Val::List(inner) | Val::Map(inner) if items.len() + inner.len() < MAX_ITEMS => {
                        items.extend(inner.iter().cloned());
                    }
                    // What stands in the place of a spread input is its first element.
                    val if self.input_of(&val).is_some() => {
                        let first = self.step_from(&val, InputStep::Position(0), at.site(node));
                        items.push(Item::new(first, at.site(node)));
                    }
                    val => items.push(Item::new(val, at.site(node))),
                },
                // Elixir hands a block to a macro, which runs it when it likes.
                (Kind::Block, _) if at.unit.family == Family::Elixir => {
                    items.push(Item::new(self.function(node, at), at.site(node)));
                }
                _ => items.push(Item {
                    key: pending_key.take(),
                    ..self.item(node, at)
                }),
            }
        }
        items.into()
    }

    fn index(&mut self, node: Node<'g>, at: Cursor<'g>) -> Val<'g> {
        let (Some(table), Some(key)) = (node.get(Role::Receiver), node.get(Role::Value)) else {
            return self.children(node, at);
        };
        let table = &self.eval(table, at);
        let key = &self.item(key, at);
        let position = match key.val {
            Val::Number(number) => usize::try_from(number).ok(),
            _ => None,
        };
        let found = match (table, position) {
            (Val::List(items), Some(position)) => items.get(position),
            (Val::Map(_), _) => key.val.known().and_then(|name| table.entry(name)),
            (Val::Object(_) | Val::Module(_) | Val::Type(_), None)
                if self.runs_script(key.site) =>
            {
                return match key.val.known() {
                    Some(name) => self.member(table.clone(), name, at.site(node), true),
                    None => Val::Unknown,
                };
            }
            // A generic class with its arguments is the class.
            (Val::Opaque(_) | Val::Type(_), _) if super::native::is_type_argument(key) => {
                return table.clone();
            }
            _ => {
                let site = at.site(node);
                if let Some(val) = H::external(self, Access::Index { table, key }, site) {
                    return val;
                }
                let step = match (position, key.val.known()) {
                    (Some(position), _) => InputStep::Position(position),
                    (_, Some(name)) => InputStep::Member(name.into()),
                    _ => return Val::Unknown,
                };
                return self.step_from(table, step, site);
            }
        };
        found.map(|item| item.val.clone()).unwrap_or_default()
    }

    fn binary(&mut self, node: Node<'g>, at: Cursor<'g>) -> Val<'g> {
        let mut operands = node.children();
        let Some(first) = operands.next() else {
            return Val::Unknown;
        };
        let is_concatenation = at.unit.family == Family::Elixir && node.text().contains("<>");
        let operator = if is_concatenation {
            Tag::Add
        } else {
            node.tag()
        };
        let mut left = self.item(first, at);
        if operator == Tag::Add {
            left = self.with_class_name(left);
        }
        for operand in operands {
            let right = self.item(operand, at);
            if self.runs_script(right.site)
                && let Some(val) =
                    super::script_conditions::operation(operator, &left.val, &right.val)
            {
                left.val = val;
                continue;
            }
            left.val = match (operator, &left.val, &right.val) {
                (Tag::Add, ..) => add(&left, &right),
                (Tag::Subtract, Val::Number(a), Val::Number(b)) => number(a.checked_sub(*b)),
                (Tag::Multiply, Val::Number(a), Val::Number(b)) => number(a.checked_mul(*b)),
                (Tag::Or | Tag::Coalesce, ..) => self.or_else(left.val.clone(), &right),
                (Tag::Remainder, Val::Text(pattern), _) => {
                    Val::Text(library::printf(pattern, right.each()))
                }
                (Tag::In, _, table) => {
                    H::external(self, Access::Contains { table, key: &left }, at.site(node));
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
            (Val::Text(unset), other) if unset.is_unset() => {
                let setting = unset.setting.clone().unwrap_or_default();
                H::observe(self, Event::Fallback(&setting, fallback));
                match other {
                    Val::Text(text) if text.setting.is_some() => other.clone(),
                    Val::Text(text) => Val::Text(text.clone().of_setting(setting)),
                    _ => Val::Text(unset),
                }
            }
            (Val::Text(text), Val::Text(other)) if text.text.is_empty() => {
                Val::Text(text.derive(&other.text))
            }
            (first @ Val::Text(_), _) => first,
            // Each caller decides an input, and the fallback is only for those that leave it out.
            (first, Val::Text(_)) if self.input_of(&first).is_some() => first,
            (first, Val::Text(text)) if first.is_unknown() && text.is_known() => {
                let name = first.name().map(|name| name.trim_start_matches(['?', '.']));
                Val::Text(text.clone().of_setting(name.unwrap_or("a setting")))
            }
            (first, other) => either(first, other.clone()),
        }
    }
}

fn number<'g>(checked: Option<i64>) -> Val<'g> {
    checked.map_or(Val::Unknown, Val::Number)
}

pub(super) fn add<'g>(left: &Item<'g>, right: &Item<'g>) -> Val<'g> {
    let joined = || Val::Text(left.as_text().join(&right.as_text()));
    match (&left.val, &right.val) {
        (Val::Text(_), _) | (_, Val::Text(_)) => joined(),
        (Val::Number(a), Val::Number(b)) => number(a.checked_add(*b)),
        (Val::List(_), _) | (_, Val::List(_))
            if left.each().len() + right.each().len() < MAX_ITEMS =>
        {
            Val::List([left.each(), right.each()].concat().into())
        }
        // `base + path` is a text if a caller gives texts. If not, it stays two holes.
        (Val::Opaque(_) | Val::Unknown, Val::Opaque(opaque)) if opaque.input.is_some() => joined(),
        _ => Val::Unknown,
    }
}

/// A symbol, an atom or a key, without its colon.
pub fn word(node: Node<'_>) -> &str {
    node.identifier().trim_end().trim_matches([':', '"', '\''])
}
