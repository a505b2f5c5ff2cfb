//! Statements: blocks, branches, loops and declarations.

use std::rc::Rc;

use coderec_syntax::{Family, Kind, Node, Role, Tag};

use super::assignments::either;
use super::{Condition, Cursor, Evaluator, Host, InputStep, Item, Mode, Site, Val};

/// A loop over a longer list is run once, with an unknown item.
pub(super) const MAX_TURNS: usize = 500;
/// So is a loop inside this many that are being unrolled.
const MAX_UNROLLED: u8 = 2;
/// A list this short, as the middleware of one row is, is unrolled one level deeper.
const FEW_TURNS: usize = 4;

impl<'g, H: Host<'g>> Evaluator<'g, H> {
    pub(super) fn statement(&mut self, node: Node<'g>, at: Cursor<'g>) -> Val<'g> {
        match node.kind() {
            Kind::File | Kind::Block => {
                let mut result = Val::Unknown;
                for child in node.children() {
                    let val = self.eval(child, at);
                    if child.role() == Role::Value {
                        result = val;
                    }
                    if self.leaves_block(child, at) {
                        break;
                    }
                }
                result
            }
            Kind::Var if self.frames[at.frame].early.contains(&node.id()) => Val::Unknown,
            Kind::Var | Kind::Assign => self.assignment(node, at),
            Kind::Param => {
                let val = self.eval_optional(node.get(Role::Value), at);
                for target in node.all(Role::Target) {
                    self.bind(target, val.clone(), at);
                }
                val
            }
            Kind::If => self.branch(node, at),
            Kind::Switch if self.run_settled_switch(node, at) => Val::Unknown,
            Kind::Loop => {
                let body: Vec<Node> = node.all(Role::Body).chain(node.all(Role::Else)).collect();
                self.run_loop(node, &body, at);
                Val::Unknown
            }
            Kind::Comprehension => {
                let (loops, body): (Vec<Node>, Vec<Node>) = node
                    .children()
                    .partition(|child| child.kind() == Kind::Loop);
                let [only] = loops[..] else {
                    return self.children(node, at);
                };
                let results = self.run_loop(only, &body, at);
                results.map_or(Val::Unknown, |items| Val::List(items.into()))
            }
            Kind::Case | Kind::Catch => self.perhaps(|this| this.children(node, at)),
            Kind::Return => {
                let val = self.eval_optional(node.get(Role::Value), at);
                self.returned.push(val);
                Val::Unknown
            }
            Kind::Function | Kind::Lambda => self.function(node, at),
            Kind::Class | Kind::Impl | Kind::Namespace => self.class(node, at),
            Kind::Field => self.declared_value(node, at),
            Kind::Export if node.get(Role::Value).is_some() => self.declared_value(node, at),
            Kind::Alias | Kind::MacroDef | Kind::TypeParam | Kind::Binding | Kind::Type => {
                Val::Unknown
            }
            _ => self.expression(node, at),
        }
    }

    /// Evaluates the children of a node whose own value is not known.
    pub(super) fn children(&mut self, node: Node<'g>, at: Cursor<'g>) -> Val<'g> {
        for child in node.children() {
            self.eval(child, at);
        }
        Val::Unknown
    }

    /// Does `work` as code that may or may not run.
    pub(super) fn perhaps<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.under(None, None, work)
    }

    /// Does `work` under a [`Condition`] with this `test` and `default`.
    fn under<T>(
        &mut self,
        test: Option<(Site<'g>, bool)>,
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

    fn branch(&mut self, node: Node<'g>, at: Cursor<'g>) -> Val<'g> {
        for init in node.all(Role::Init) {
            self.eval(init, at);
        }
        let Some(test) = node.get(Role::Cond) else {
            return self.children(node, at);
        };
        if H::MODE == Mode::Run && is_lazy_initialisation(node, test) {
            // A router that was given is not made again.
            if self
                .eval_optional(tested_for_absence(test), at)
                .has_router(0)
            {
                return Val::Unknown;
            }
            return self.children(node, at);
        }
        // A parameter that was given a router is not absent.
        if let Some(operand) = tested_for_absence(test)
            && is_parameter(at.site(operand))
            && self.eval(operand, at).as_router().is_some()
            && let Some(way) = node.get(Role::Else)
        {
            return self.eval(way, at);
        }
        let tested = self.eval(test, at);
        if let Some(holds) = self.settled(at.site(test), &tested) {
            return self.eval_optional(node.get(if holds { Role::Then } else { Role::Else }), at);
        }
        let default = match tested {
            // A flag that a caller passes settles the branch. A constant does not, since people
            // edit those.
            Val::Bool(holds) if is_parameter(at.site(test)) => {
                let way = node.get(if holds { Role::Then } else { Role::Else });
                return self.eval_optional(way, at);
            }
            Val::Text(text) if text.is_known() || text.is_unset() => {
                let is_true = text.is_known() && !text.text.is_empty();
                text.setting.map(|name| (name, is_true))
            }
            _ => None,
        };
        let [then, otherwise] = [(Role::Then, true), (Role::Else, false)].map(|(role, holds)| {
            let Some(way) = node.get(role) else {
                return Val::Unknown;
            };
            let test = (node.tag() != Tag::Main).then_some((at.site(test), holds));
            let default = default
                .clone()
                .map(|(name, is_true)| (name, is_true == holds));
            self.under(test, default, |this| this.eval(way, at))
        });
        match (default, then, otherwise) {
            (Some((name, true)), Val::Text(text), _)
            | (Some((name, false)), _, Val::Text(text)) => Val::Text(text.of_setting(name)),
            (_, then, otherwise) => either(then, otherwise),
        }
    }

    /// Runs `body` for each item of the loop `node`. If the items are known, gives the last value
    /// of each turn.
    fn run_loop(
        &mut self,
        node: Node<'g>,
        body: &[Node<'g>],
        at: Cursor<'g>,
    ) -> Option<Vec<Item<'g>>> {
        let mut collection = Val::Unknown;
        for part in node.children() {
            match part.role() {
                Role::Target | Role::Body | Role::Else => {}
                Role::Value => collection = self.eval(part, at),
                _ => _ = self.eval(part, at),
            }
        }
        let targets: Vec<Node> = node.all(Role::Target).collect();
        let turn = |this: &mut Self, key: Val<'g>, val: Val<'g>| {
            match targets[..] {
                [key_target, target] => {
                    this.rebind(key_target, key, at);
                    this.rebind(target, val, at);
                }
                [target, ..] => this.rebind(target, val, at),
                [] => {}
            }
            let mut last = None;
            for part in body {
                last = Some(this.item(*part, at));
            }
            last
        };
        let (Val::List(items) | Val::Map(items)) = &collection else {
            let element = self.step_from(&collection, InputStep::Each, at.site(node));
            self.perhaps(|this| turn(this, Val::Unknown, element));
            return None;
        };
        // One variable goes through the keys of a table, except in PHP.
        let takes_keys = matches!(collection, Val::Map(_))
            && targets.len() == 1
            && at.unit.family != Family::Php;
        self.unroll(items, |this, item| {
            let key = item.and_then(|item| item.key.as_deref());
            let key = key.map(Val::text).unwrap_or_default();
            let val = match item {
                Some(item) if !takes_keys => item.val.clone(),
                _ => key.clone(),
            };
            turn(this, key, val)
        })
    }

    /// Does `turn` for each of `items` or, if they are none or too many, once for no item.
    pub(super) fn unroll(
        &mut self,
        items: &[Item<'g>],
        mut turn: impl FnMut(&mut Self, Option<&Item<'g>>) -> Option<Item<'g>>,
    ) -> Option<Vec<Item<'g>>> {
        let is_short = H::MODE == Mode::Run && items.len() <= FEW_TURNS;
        let max_unrolled = MAX_UNROLLED + u8::from(is_short);
        // A list that is empty here may be filled elsewhere.
        if items.is_empty() || items.len() > MAX_TURNS || self.unrolled >= max_unrolled {
            self.perhaps(|this| turn(this, None));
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
}

fn is_parameter(site: Site) -> bool {
    let bound = site.unit.body.scopes.get(site.node.id());
    site.node.kind() == Kind::Name
        && bound.is_some_and(|bound| site.node.at(bound.declarer).kind() == Kind::Param)
}

/// Whether a branch only fills the field that it finds empty. After it, the field is there in any
/// case.
fn is_lazy_initialisation(branch: Node, test: Node) -> bool {
    let (Some(field), Some(then)) = (tested_for_absence(test), branch.get(Role::Then)) else {
        return false;
    };
    let assignments: Vec<Node> = then
        .walk()
        .filter(|node| node.kind() == Kind::Assign)
        .collect();
    let [assignment] = assignments[..] else {
        return false;
    };
    let mut calls = then.walk().filter(|node| node.kind() == Kind::Call);
    branch.get(Role::Else).is_none()
        && assignment.get(Role::Target).map(Node::text) == Some(field.text())
        && calls.all(|call| assignment.span().contains(call.span()))
}

/// The operand of `!x`, `x == null` or `x is None`.
fn tested_for_absence(test: Node<'_>) -> Option<Node<'_>> {
    match (test.kind(), test.tag()) {
        (Kind::Unary, Tag::Not) => test.get(Role::Value),
        (Kind::Binary, Tag::Equal | Tag::Is) => {
            let right = test.children().nth(1)?;
            let is_null =
                right.kind() == Kind::Null || matches!(right.text(), "undefined" | "null");
            is_null.then(|| test.children().next())?
        }
        _ => None,
    }
}
