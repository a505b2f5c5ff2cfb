//! Assignments, patterns, and what a variable holds where two ways meet.

use coderec_syntax::{Family, Kind, Node, Role, Tag};

use super::expressions::add;
use super::{Condition, Cursor, Evaluator, Event, Host, Item, Val};

impl<'g, H: Host<'g>> Evaluator<'g, H> {
    pub(super) fn assignment(&mut self, node: Node<'g>, at: Cursor<'g>) -> Val<'g> {
        let values: Vec<Item> = node
            .all(Role::Value)
            .map(|value| self.item(value, at))
            .collect();
        for way in node.all(Role::Else) {
            self.eval(way, at);
        }
        for (position, target) in node.all(Role::Target).enumerate() {
            let mut val = match (&values[..], node.tag()) {
                ([value], Tag::Add) => add(&self.item(target, at), value),
                ([value], Tag::Or | Tag::Coalesce) => {
                    either(self.eval(target, at), value.val.clone())
                }
                (_, tag) if tag != Tag::None && node.kind() == Kind::Assign => Val::Unknown,
                _ => value_at(position, &values, at.site(node)),
            };
            let is_untyped = match &val {
                Val::Opaque(opaque) => opaque.input.is_some() && val.is_unknown(),
                other => matches!(other, Val::Unknown | Val::Null),
            };
            if is_untyped && let Some(declared) = node.get(Role::Type) {
                let typed = self.typed(declared, at);
                val = match self.input_of(&val).cloned() {
                    Some(input) => self.as_input(typed, input, at.site(target)),
                    None => typed,
                };
            }
            self.bind(target, val, at);
        }
        let first = values.into_iter().next();
        first.map(|value| value.val).unwrap_or_default()
    }

    /// Binds a pattern anew, whatever its variables held.
    pub fn rebind(&mut self, target: Node<'g>, val: Val<'g>, at: Cursor<'g>) {
        for binding in target.walk().filter(|node| node.kind() == Kind::Binding) {
            if let Some(bound) = at.unit.body.scopes.get(binding.id()) {
                self.frames[at.frame].variables.remove(&bound.binding);
            }
        }
        self.bind(target, val, at);
    }

    pub(super) fn bind(&mut self, target: Node<'g>, val: Val<'g>, at: Cursor<'g>) {
        match target.kind() {
            Kind::Binding | Kind::Name => self.set_variable(target, val, at),
            Kind::List => {
                for (position, part) in target.children().enumerate() {
                    let element = match &val {
                        Val::List(items) => items.get(position).map(|item| item.val.clone()),
                        // A method of a router that gives several values gives the router first.
                        Val::Router(..) if position == 0 => Some(val.clone()),
                        _ => None,
                    };
                    self.bind(part, element.unwrap_or_default(), at);
                }
            }
            Kind::Map => {
                for pair in target.children().filter(|child| child.kind() == Kind::Pair) {
                    if let (Some(key), Some(part)) = (pair.name(), pair.get(Role::Value)) {
                        let member = self.member(val.clone(), key, at.site(pair), false);
                        self.bind(part, member, at);
                    }
                }
            }
            // A pattern with a default.
            Kind::Param => {
                let val = match target.get(Role::Value) {
                    Some(default) => {
                        let fallback = self.item(default, at);
                        self.or_else(val, &fallback)
                    }
                    None => val,
                };
                for inner in target.all(Role::Target) {
                    self.bind(inner, val.clone(), at);
                }
            }
            Kind::Member => {
                let (Some(receiver), Some(name)) = (target.get(Role::Receiver), target.name())
                else {
                    return;
                };
                match (self.eval(receiver, at), &val) {
                    (Val::Object(object), _) => self.set_field(object, name, val),
                    (Val::Map(entries), _) if self.runs_script(at.site(target)) => {
                        self.add_entry(
                            receiver,
                            &entries,
                            name,
                            Item::new(val, at.site(target)),
                            at,
                        );
                    }
                    // A class keeps its one instance in a static field.
                    (Val::Type(class), Val::Object(_)) => {
                        if let Some(field) = self.declaration(class, name) {
                            self.constants.insert(field, val);
                        }
                    }
                    (Val::Router(_, router), _) => {
                        let item = Item::new(val, at.site(target));
                        H::observe(self, Event::RouterField(router, name, &item));
                    }
                    _ => H::observe(self, Event::Field(name, &Item::new(val, at.site(target)))),
                }
            }
            _ => {}
        }
    }

    fn set_variable(&mut self, name: Node<'g>, val: Val<'g>, at: Cursor<'g>) {
        let Some(bound) = at.unit.body.scopes.get(name.id()) else {
            return;
        };
        let is_declaration = name.id() == bound.binding;
        let holds = |frame: &usize| self.frames[*frame].variables.contains_key(&bound.binding);
        let frame = if is_declaration {
            at.frame
        } else {
            self.frames_from(at.frame).find(holds).unwrap_or(at.frame)
        };
        let condition = self.conditions.last();
        let variables = &mut self.frames[frame].variables;
        let val = match (variables.remove(&bound.binding), condition) {
            (Some((before, id)), Some(condition)) if id != condition.id && !is_declaration => {
                merge(before, val, condition, name)
            }
            (Some((router @ Val::Router(..), _)), _) if val.is_unknown() => router,
            _ => val,
        };
        let condition_id = condition.map_or(0, |condition| condition.id);
        variables.insert(bound.binding, (val, condition_id));
    }
}

/// What the target at `position` of an assignment gets.
fn value_at<'g>(position: usize, values: &[Item<'g>], assignment: super::Site) -> Val<'g> {
    let has_tuple_results = assignment.unit.family == Family::Go;
    let is_multiple = assignment.node.all(Role::Target).nth(1).is_some();
    let found = match values {
        [value] if has_tuple_results && is_multiple => match &value.val {
            Val::List(results) if value.site.node.kind() == Kind::Call => results.get(position),
            Val::List(_) => None,
            _ => values.get(position),
        },
        // `a = b = 1`
        [value] => Some(value),
        _ => values.get(position),
    };
    found.map(|value| value.val.clone()).unwrap_or_default()
}

/// What a variable holds after an assignment that may not run.
fn merge<'g>(before: Val<'g>, after: Val<'g>, condition: &Condition, name: Node) -> Val<'g> {
    match (before, after, &condition.default) {
        (_, Val::Text(text), Some((setting, true)))
        | (Val::Text(text), _, Some((setting, false))) => {
            Val::Text(text.of_setting(setting.clone()))
        }
        // It is empty unless something is configured.
        (Val::Text(text), ..) if text.text.is_empty() && condition.test.is_some() => {
            Val::Text(text.of_setting(name.identifier()))
        }
        (before, after, _) => either(after, before),
    }
}

/// One of two values. Of two texts or inputs that differ, neither is known.
pub(super) fn either<'g>(first: Val<'g>, second: Val<'g>) -> Val<'g> {
    let is_literal = |val: &Val| matches!(val, Val::Text(_) | Val::Bool(_) | Val::Number(_));
    let input = |val: &Val<'g>| val.as_opaque().and_then(|opaque| opaque.input.clone());
    match (&first, &second) {
        (Val::Text(a), Val::Text(b)) if a == b => first,
        _ if is_literal(&first) || is_literal(&second) => Val::Unknown,
        _ if first.is_unknown() && second.is_unknown() && input(&first) != input(&second) => {
            Val::Unknown
        }
        (Val::Null, _) => second,
        // In `strict ? [] : [guard]`, the guard must not be lost.
        (Val::List(none), Val::List(some))
            if none.is_empty()
                && some
                    .iter()
                    .any(|item| item.site.unit.family == Family::Script) =>
        {
            second
        }
        _ if first.is_unknown() || second.has_router(3) && !first.has_router(3) => second,
        _ => first,
    }
}
