//! Finds the assignments and the type tests that give a variable another type.

use super::build::Builder;
use crate::{Family, Flags, Kind, Node, NodeId, Role, Tag};

/// A place where a variable takes a type, which holds on every path from `from` until `to`.
#[derive(Clone, Copy)]
pub(super) struct Event<'t> {
    pub from: NodeId,
    pub to: NodeId,
    /// The target that is assigned, or the type that a test has found.
    pub node: Node<'t>,
    pub is_test: bool,
}

impl<'t> Builder<'t, '_> {
    pub fn find_events(&mut self, root: Node<'t>) {
        for node in root.walk() {
            match node.kind() {
                Kind::Binding | Kind::Name if self.family.is_dynamic() => self.assignment(node),
                Kind::If | Kind::Assert => self.type_tests(node),
                Kind::Switch => self.type_cases(node),
                _ => {}
            }
        }
        for events in self.events.values_mut() {
            events.sort_by_key(|event| event.from);
        }
    }

    fn assignment(&mut self, target: Node<'t>) {
        let replaces = |parent: Node| {
            parent.kind() == Kind::Assign
                && matches!(parent.tag(), Tag::None | Tag::Or | Tag::Coalesce)
        };
        if target.kind() == Kind::Name
            && !(target.role() == Role::Target && self.parent(target).is_some_and(replaces))
        {
            return;
        }
        let Some(bound) = self
            .scopes
            .get(target.id())
            .filter(|bound| bound.is_reassigned)
        else {
            return;
        };
        let declarer = target.at(bound.declarer);
        if matches!(declarer.kind(), Kind::Var | Kind::Param) && declarer.get(Role::Type).is_some()
        {
            return;
        }
        let event = Event {
            from: target.after(),
            to: self.block_of(target).after(),
            node: target,
            is_test: false,
        };
        self.events.entry(bound.binding).or_default().push(event);
    }

    /// The innermost node around `node` that may be skipped while what follows it runs.
    fn block_of(&self, node: Node<'t>) -> Node<'t> {
        let is_branch = |outer: &Node<'t>| match outer.kind() {
            Kind::Block => self
                .parent(*outer)
                .is_none_or(|parent| parent.kind() != Kind::With),
            Kind::Loop => self
                .parent(*outer)
                .is_none_or(|parent| parent.kind() != Kind::Comprehension),
            Kind::File
            | Kind::Function
            | Kind::Lambda
            | Kind::Case
            | Kind::Catch
            | Kind::Comprehension => true,
            _ => matches!(outer.role(), Role::Then | Role::Else),
        };
        self.around(node).find(is_branch).unwrap_or(node)
    }

    /// Records that `name` has the type `to_type` at the nodes from `from` until `to`.
    fn narrow(&mut self, name: Node<'t>, to_type: Node<'t>, from: NodeId, to: NodeId) {
        if let Some(bound) = self.scopes.get(name.id()) {
            self.events.entry(bound.binding).or_default().push(Event {
                from,
                to,
                node: to_type,
                is_test: true,
            });
        }
    }

    /// The variable and the type of `x instanceof T`, `x is T` or `isinstance(x, T)`.
    fn type_test(&self, test: Node<'t>) -> Option<(Node<'t>, Node<'t>)> {
        let skipped = match (self.family, test.kind(), test.tag()) {
            (Family::Python, Kind::Call, _) if test.get(Role::Callee)?.text() == "isinstance" => 1,
            (Family::Script | Family::Php | Family::Kotlin, Kind::Binary, Tag::Is) => 0,
            _ => return None,
        };
        let mut operands = test.children().skip(skipped);
        operands.next().zip(operands.next())
    }

    fn type_tests(&mut self, node: Node<'t>) {
        let Some(cond) = node.get(Role::Cond) else {
            return;
        };
        let then = node.get(Role::Then);
        let leaves = then.is_some_and(ends_in_jump);
        // Each part of the condition, and whether it holds in the first branch.
        let mut waiting = vec![(cond, true)];
        while let Some((test, holds)) = waiting.pop() {
            match (test.kind(), test.tag(), self.type_test(test)) {
                (Kind::Unary, Tag::Not, _) => {
                    waiting.extend(test.children().map(|operand| (operand, !holds)))
                }
                (Kind::Binary, Tag::And, _) => waiting.extend(
                    test.children()
                        .filter(|operand| self.type_test(*operand).is_some())
                        .map(|operand| (operand, holds)),
                ),
                (Kind::Binary, Tag::Or, _) => waiting.extend(
                    test.children()
                        .filter(|operand| operand.tag() == Tag::Not)
                        .map(|operand| (operand, holds)),
                ),
                (.., Some((name, to_type))) if holds => {
                    self.narrow(
                        name,
                        to_type,
                        test.after(),
                        then.unwrap_or_else(|| self.block_of(node)).after(),
                    );
                }
                (.., Some((name, to_type))) if leaves => {
                    self.narrow(name, to_type, node.after(), self.block_of(node).after())
                }
                _ => {}
            }
        }
    }

    /// A switch on the type of a variable gives it that type in each case that names just one.
    fn type_cases(&mut self, switch: Node<'t>) {
        let Some(name) = switch.get(Role::Target).or(switch.get(Role::Value)) else {
            return;
        };
        for case in switch
            .all(Role::Child)
            .filter(|case| case.all(Role::Type).count() == 1 && !case.has(Flags::DEFAULT))
        {
            for to_type in case.all(Role::Type) {
                self.narrow(name, to_type, to_type.after(), case.after());
            }
        }
    }
}

/// Whether the code after a branch is never reached from it.
fn ends_in_jump(branch: Node) -> bool {
    let last = match branch.kind() {
        Kind::Block => branch.children().last().unwrap_or(branch),
        _ => branch,
    };
    matches!(
        last.kind(),
        Kind::Return | Kind::Throw | Kind::Continue | Kind::Break
    )
}
