//! Statements: assignments, branches, loops and declarations.

use std::rc::Rc;

use coderec_source::pattern;
use coderec_syntax::{Family, Kind, Node, Role, Tag};

use super::{At, Condition, Item, Machine, Text, Val};

/// A loop over a longer list, or inside more loops than this, is run once with an unknown item.
const MAX_TURNS: usize = 500;
const MAX_UNROLLED: u8 = 2;
pub(super) const MAX_ITEMS: usize = 20_000;

impl<'g> Machine<'g> {
    pub(super) fn statement(&mut self, node: Node<'g>, at: At<'g>) -> Val<'g> {
        match node.kind() {
            Kind::File | Kind::Block => {
                let mut result = Val::Unknown;
                for child in node.children() {
                    let val = self.eval(child, at);
                    result = if child.role() == Role::Value {
                        val
                    } else {
                        result
                    };
                }
                result
            }
            Kind::Var if self.frames[at.frame].early.contains(&node.id()) => Val::Unknown,
            Kind::Var | Kind::Assign => self.assignment(node, at),
            Kind::Param => {
                let val = node
                    .get(Role::Value)
                    .map(|value| self.eval(value, at))
                    .unwrap_or_default();
                for target in node.all(Role::Target) {
                    self.bind(target, val.clone(), at);
                }
                val
            }
            Kind::If => self.branch(node, at),
            Kind::Loop => {
                self.turns(
                    node,
                    at,
                    node.all(Role::Body).chain(node.all(Role::Else)).collect(),
                )
                .1
            }
            Kind::Comprehension => {
                let (loops, rest): (Vec<Node>, Vec<Node>) =
                    node.children().partition(|it| it.kind() == Kind::Loop);
                match loops[..] {
                    [only] => self
                        .turns(only, at, rest)
                        .0
                        .map_or(Val::Unknown, |items| Val::List(items.into())),
                    _ => self.children(node, at),
                }
            }
            Kind::Case | Kind::Catch => self.under(None, None, |this| this.children(node, at)),
            Kind::Return => {
                let val = node
                    .get(Role::Value)
                    .map(|value| self.eval(value, at))
                    .unwrap_or_default();
                self.returned.push(val);
                Val::Unknown
            }
            Kind::Function | Kind::Lambda => self.function(node, at),
            Kind::Class | Kind::Impl | Kind::Namespace => self.class(node, at),
            Kind::Field | Kind::Export
                if node.get(Role::Value).is_some() || node.kind() == Kind::Field =>
            {
                self.declared_value(node, at)
            }
            Kind::Alias | Kind::MacroDef | Kind::TypeParam | Kind::Binding | Kind::Type => {
                Val::Unknown
            }
            _ => self.expression(node, at),
        }
    }

    pub(super) fn children(&mut self, node: Node<'g>, at: At<'g>) -> Val<'g> {
        for child in node.children() {
            let _ = self.eval(child, at);
        }
        Val::Unknown
    }

    pub(super) fn under<T>(
        &mut self,
        test: Option<(crate::wiring::units::Site<'g>, bool)>,
        default: Option<(Rc<str>, bool)>,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.last_condition += 1;
        self.conditions.push(Condition {
            id: self.last_condition,
            test,
            default,
        });
        let result = work(self);
        self.conditions.pop();
        result
    }

    fn branch(&mut self, node: Node<'g>, at: At<'g>) -> Val<'g> {
        for init in node.all(Role::Init) {
            let _ = self.eval(init, at);
        }
        let Some(test) = node.get(Role::Cond) else {
            return self.children(node, at);
        };
        if self.routing.is_some() && is_lazy_start(node, test) {
            return self.children(node, at);
        }
        let val = self.eval(test, at);
        // A flag that a caller passes settles the branch. A constant does not, since people edit
        // those.
        let is_argument = test.kind() == Kind::Name
            && at
                .unit
                .body
                .scopes
                .get(test.id())
                .is_some_and(|it| test.at(it.declarer).kind() == Kind::Param);
        let default = match &val {
            Val::Bool(holds) if is_argument => {
                let way = node.get(if *holds { Role::Then } else { Role::Else });
                return way.map(|way| self.eval(way, at)).unwrap_or_default();
            }
            Val::Text(text) if text.is_known() || text.is_unset() => text
                .setting
                .clone()
                .map(|name| (name, text.is_known() && !text.text.is_empty())),
            _ => None,
        };
        let [then, otherwise] = [(Role::Then, true), (Role::Else, false)].map(|(role, holds)| {
            let test = (node.tag() != Tag::Main).then_some((at.site(test), holds));
            let default = default
                .clone()
                .map(|(name, is_true)| (name, is_true == holds));
            node.get(role)
                .map(|way| self.under(test, default, |this| this.eval(way, at)))
                .unwrap_or_default()
        });
        match (default, then, otherwise) {
            (Some((name, true)), Val::Text(text), _)
            | (Some((name, false)), _, Val::Text(text)) => Val::Text(Text {
                setting: Some(name),
                ..text
            }),
            (_, then, otherwise) => either(then, otherwise),
        }
    }

    /// Runs `body` for each item of the loop. If the items are known, gives the last value of each
    /// turn.
    fn turns(
        &mut self,
        node: Node<'g>,
        at: At<'g>,
        body: Vec<Node<'g>>,
    ) -> (Option<Vec<Item<'g>>>, Val<'g>) {
        let mut over = Val::Unknown;
        for part in node
            .children()
            .filter(|it| !matches!(it.role(), Role::Target | Role::Body | Role::Else))
        {
            let val = self.eval(part, at);
            over = if part.role() == Role::Value {
                val
            } else {
                over
            };
        }
        let targets: Vec<Node> = node.all(Role::Target).collect();
        let turn = |this: &mut Self, key: Val<'g>, val: Val<'g>| {
            let values = if targets.len() == 2 {
                vec![key, val]
            } else {
                vec![val]
            };
            for (target, val) in targets.iter().zip(values) {
                this.rebind(*target, val, at);
            }
            body.iter().map(|part| this.item(*part, at)).last()
        };
        let (Val::List(items) | Val::Map(items)) = over.clone() else {
            self.under(None, None, |this| turn(this, Val::Unknown, Val::Unknown));
            return (None, Val::Unknown);
        };
        let is_keyed =
            matches!(over, Val::Map(_)) && targets.len() == 1 && at.unit.family != Family::Php;
        let results = self.unroll(&items, |this, item| {
            let key = item
                .as_ref()
                .and_then(|it| it.key.as_deref())
                .map(Val::text)
                .unwrap_or_default();
            let val = if is_keyed {
                key.clone()
            } else {
                item.map(|it| it.val.clone()).unwrap_or_default()
            };
            turn(this, key, val)
        });
        (results, Val::Unknown)
    }

    /// Does `turn` for each of `items` or, if they are none or too many, once for none.
    pub(super) fn unroll(
        &mut self,
        items: &[Item<'g>],
        mut turn: impl FnMut(&mut Self, Option<&Item<'g>>) -> Option<Item<'g>>,
    ) -> Option<Vec<Item<'g>>> {
        // A list that is empty here may be filled elsewhere.
        if items.is_empty() || items.len() > MAX_TURNS || self.unrolled >= MAX_UNROLLED {
            self.under(None, None, |this| turn(this, None));
            return None;
        }
        self.unrolled += 1;
        let results = items
            .iter()
            .filter_map(|item| turn(self, Some(item)))
            .collect();
        self.unrolled -= 1;
        Some(results)
    }

    fn assignment(&mut self, node: Node<'g>, at: At<'g>) -> Val<'g> {
        let values: Vec<Item> = node
            .all(Role::Value)
            .map(|value| self.item(value, at))
            .collect();
        let targets: Vec<Node> = node.all(Role::Target).collect();
        for way in node.all(Role::Else) {
            let _ = self.eval(way, at);
        }
        for (index, target) in targets.iter().enumerate() {
            let val = match (&values[..], node.tag()) {
                ([value], Tag::Add) => {
                    let before = self.item(*target, at);
                    add(&before, value)
                }
                ([value], Tag::Or | Tag::Coalesce) => {
                    either(self.eval(*target, at), value.val.clone())
                }
                (_, tag) if tag != Tag::None && node.kind() == Kind::Assign => Val::Unknown,
                (
                    [
                        Item {
                            val: Val::List(parts),
                            site,
                            ..
                        },
                    ],
                    _,
                ) if targets.len() > 1 && at.unit.family == Family::Go => parts
                    .get(index)
                    .filter(|_| site.node.kind() == Kind::Call)
                    .map(|it| it.val.clone())
                    .unwrap_or_default(),
                ([value], _) if index == 0 || at.unit.family != Family::Go => value.val.clone(),
                _ => values
                    .get(index)
                    .map(|it| it.val.clone())
                    .unwrap_or_default(),
            };
            let declared = node
                .get(Role::Type)
                .filter(|_| matches!(val, Val::Unknown | Val::Null));
            let val = declared.map_or(val, |it| self.typed(it, at));
            self.bind(*target, val, at);
        }
        values
            .into_iter()
            .next()
            .map(|it| it.val)
            .unwrap_or_default()
    }

    /// Binds a pattern anew, whatever its variables held.
    pub fn rebind(&mut self, target: Node<'g>, val: Val<'g>, at: At<'g>) {
        for bound in target.walk().filter_map(|it| {
            at.unit
                .body
                .scopes
                .get(it.id())
                .filter(|_| it.kind() == Kind::Binding)
        }) {
            self.frames[at.frame].variables.remove(&bound.binding);
        }
        self.bind(target, val, at);
    }

    pub(super) fn bind(&mut self, target: Node<'g>, val: Val<'g>, at: At<'g>) {
        match target.kind() {
            Kind::Binding | Kind::Name => self.set(target, val, at),
            Kind::List => {
                for (index, part) in target.children().enumerate() {
                    let item = if let Val::List(items) = &val {
                        items.get(index)
                    } else {
                        None
                    };
                    self.bind(part, item.map(|it| it.val.clone()).unwrap_or_default(), at);
                }
            }
            Kind::Map => {
                for pair in target.children().filter(|it| it.kind() == Kind::Pair) {
                    let Some((key, part)) = pair.get(Role::Name).zip(pair.get(Role::Value)) else {
                        continue;
                    };
                    let val = self.member(val.clone(), key.identifier(), at.site(pair), false);
                    self.bind(part, val, at);
                }
            }
            Kind::Param => {
                let fallback = target.get(Role::Value).map(|value| self.item(value, at));
                let val = fallback.map_or(val.clone(), |fallback| self.or_else(val, &fallback));
                for inner in target.all(Role::Target) {
                    self.bind(inner, val.clone(), at);
                }
            }
            Kind::Member => {
                let Some((receiver, name)) = target.get(Role::Receiver).zip(target.name()) else {
                    return;
                };
                match (self.eval(receiver, at), &val) {
                    (Val::Object(object), _) => self.set_field(object, name, val),
                    // A class keeps its one instance in a static field.
                    (Val::Type(class), Val::Object(_)) => {
                        let field = self.declaration(class, name);
                        self.constants.extend(field.map(|it| (it, val)));
                    }
                    _ => {}
                }
            }
            _ => {}
        }
    }

    fn set(&mut self, name: Node<'g>, val: Val<'g>, at: At<'g>) {
        let Some(bound) = at.unit.body.scopes.get(name.id()) else {
            return;
        };
        let has_it = |frame: &usize| self.frames[*frame].variables.contains_key(&bound.binding);
        let is_new = name.id() == bound.binding;
        let frame = self
            .frames_from(at.frame)
            .take(if is_new { 1 } else { usize::MAX })
            .find(has_it);
        let frame = frame.unwrap_or(at.frame);
        let condition = self.conditions.last();
        let val = match (
            self.frames[frame].variables.remove(&bound.binding),
            condition,
        ) {
            (Some((before, id)), Some(condition)) if id != condition.id && !is_new => {
                merge(before, val, condition, name)
            }
            (Some((before, _)), _) if before.has_router(0) && val.is_unknown() => before,
            _ => val,
        };
        self.frames[frame]
            .variables
            .insert(bound.binding, (val, condition.map_or(0, |it| it.id)));
    }
}

/// What a variable holds after an assignment that may not run.
fn merge<'g>(before: Val<'g>, after: Val<'g>, condition: &Condition, name: Node) -> Val<'g> {
    match (before, after, &condition.default) {
        (_, Val::Text(text), Some((setting, true)))
        | (Val::Text(text), _, Some((setting, false))) => Val::Text(Text {
            setting: Some(setting.clone()),
            ..text
        }),
        // Nothing, unless something is configured.
        (Val::Text(text), _, _) if text.text.is_empty() && condition.test.is_some() => {
            Val::Text(Text {
                setting: Some(name.identifier().into()),
                ..text
            })
        }
        (before, after, _) => either(after, before),
    }
}

/// One of two values. Of two texts that differ, neither is known.
pub(super) fn either<'g>(first: Val<'g>, second: Val<'g>) -> Val<'g> {
    match (&first, &second) {
        (Val::Text(a), Val::Text(b)) if a == b => first,
        (Val::Text(_) | Val::Bool(_) | Val::Number(_), _)
        | (_, Val::Text(_) | Val::Bool(_) | Val::Number(_)) => Val::Unknown,
        _ if second.has_router(3) && !first.has_router(3)
            || first.is_unknown()
            || matches!(first, Val::Null) =>
        {
            second
        }
        _ => first,
    }
}

pub(super) fn add<'g>(left: &Item<'g>, right: &Item<'g>) -> Val<'g> {
    match (&left.val, &right.val) {
        (Val::Text(_), _) | (_, Val::Text(_)) => Val::Text(left.as_text().join(&right.as_text())),
        (Val::List(_), _) | (_, Val::List(_))
            if left.each().len() + right.each().len() < MAX_ITEMS =>
        {
            Val::List([left.each(), right.each()].concat().into())
        }
        _ => Val::Unknown,
    }
}

/// Whether a branch only fills the field that it finds empty. After it, the field is there in any
/// case.
fn is_lazy_start(branch: Node, test: Node) -> bool {
    let empty = pattern!(
        r"^\(?(?:(?:!|not )([\w.]+)|([\w.]+) (?:===?|is) (?:null|undefined|None|nil))\)?$"
    );
    let tested = empty
        .captures(test.text())
        .and_then(|it| it.get(1).or(it.get(2)));
    let fills = |field: &str, then: Node| {
        let assignments: Vec<Node> = then.walk().filter(|it| it.kind() == Kind::Assign).collect();
        matches!(assignments[..], [only] if only.get(Role::Target).is_some_and(|it| it.text() == field)
            && then.walk().filter(|it| it.kind() == Kind::Call).all(|it| only.span().contains(it.span())))
    };
    branch.get(Role::Else).is_none()
        && tested
            .zip(branch.get(Role::Then))
            .is_some_and(|(field, then)| fills(field.as_str(), then))
}
