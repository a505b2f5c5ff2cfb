//! What a node takes from its surroundings: the value that flows into a pattern, and the type that
//! is expected of a value.

use super::build::Builder;
use super::values::MAX_PARTS;
use super::{Access, List, Shape, Term, TermId};
use crate::{Family, Flags, Kind, Node, Role, Tag};

/// The position of `node` among the children of `parent` that have its role. It is at most
/// what a term can hold.
fn position(node: Node, parent: Node) -> u8 {
    parent
        .all(node.role())
        .take(u8::MAX.into())
        .take_while(|other| other.id() != node.id())
        .count() as u8
}

impl<'t> Builder<'t, '_> {
    /// The value that a target, or a part of a pattern, receives.
    pub fn flowing_into(&mut self, target: Node<'t>) -> TermId {
        match target.kind() {
            Kind::Binding => self.once(target, |this| this.received(target)),
            _ => self.received(target),
        }
    }

    fn received(&mut self, target: Node<'t>) -> TermId {
        let Some(parent) = self.parent(target) else {
            return TermId::UNKNOWN;
        };
        let term = match (parent.kind(), parent.tag()) {
            (Kind::Param, _) => return self.parameter(parent),
            (Kind::Var | Kind::Assign | Kind::Loop | Kind::Catch, _)
                if parent.get(Role::Type).is_some() =>
            {
                return self.declared_type(parent).unwrap_or(TermId::UNKNOWN);
            }
            (Kind::Var | Kind::Loop, Tag::Each) => {
                let items = self.part(parent, Role::Value);
                let has_keys = self.family == Family::Go
                    || self.family == Family::Php && parent.all(Role::Target).count() == 2;
                match (has_keys, position(target, parent)) {
                    (false, _) => Term::Item(items),
                    (true, 0) => Term::Key(items),
                    (true, _) => Term::Index(items),
                }
            }
            (Kind::Var | Kind::Assign, _) => return self.assigned(target, parent),
            (Kind::Switch, _) => return self.part(parent, Role::Value),
            (Kind::Case, _) => {
                return self
                    .parent(parent)
                    .map_or(TermId::UNKNOWN, |switch| self.part(switch, Role::Value));
            }
            (Kind::List, _) => Term::Part(self.received(parent), position(target, parent)),
            (Kind::Record, _) => self.payload(parent, &position(target, parent).to_string()),
            (Kind::Pair, _) => match (self.parent(parent), parent.name()) {
                (Some(record), Some(name)) if record.kind() == Kind::Record => {
                    self.payload(record, name)
                }
                (Some(map), Some(name)) => Term::Member {
                    of: self.received(map),
                    name: self.word(name),
                    access: Access::Value,
                },
                _ => return TermId::UNKNOWN,
            },
            (Kind::Spread, _) => {
                return self
                    .parent(parent)
                    .map_or(TermId::UNKNOWN, |whole| self.received(whole));
            }
            (Kind::Opaque | Kind::Unary, _) if self.family != Family::Script => {
                return self.received(parent);
            }
            _ => return TermId::UNKNOWN,
        };
        self.add(term)
    }

    /// The term of a `field` that the pattern `record` takes out of its value.
    fn payload(&mut self, record: Node<'t>, field: &str) -> Term {
        let pattern = record
            .get(Role::Type)
            .map_or(TermId::UNKNOWN, |name| self.path(name, Access::Value));
        Term::Payload {
            of: self.received(record),
            pattern,
            field: self.word(field),
        }
    }

    /// The value that one `target` of an assignment receives. Go assigns to several at once.
    fn assigned(&mut self, target: Node<'t>, assignment: Node<'t>) -> TermId {
        let index = position(target, assignment);
        let values = assignment.all(Role::Value);
        let is_single = self.family != Family::Go || assignment.all(Role::Target).count() == 1;
        match values.clone().next() {
            None => TermId::UNKNOWN,
            Some(value) if is_single => self.value(value),
            Some(call) if call.kind() == Kind::Call && values.clone().count() == 1 => {
                let results = self.value(call);
                self.add(Term::Part(results, index))
            }
            Some(_) => values
                .clone()
                .nth(index.into())
                .map_or(TermId::UNKNOWN, |value| self.value(value)),
        }
    }

    fn parameter(&mut self, param: Node<'t>) -> TermId {
        let Some(owner) = self.parent(param) else {
            return TermId::UNKNOWN;
        };
        if let Some(declared) = self.declared_type(param) {
            // In a script the declared type is the list itself.
            let is_list = param.tag() == Tag::Variadic && self.family != Family::Script;
            return if is_list {
                self.built(Shape::List, vec![declared])
            } else {
                declared
            };
        }
        let term = match (owner.kind(), param.role()) {
            (_, Role::Receiver) => {
                let instance = self
                    .owner(param)
                    .map_or(TermId::UNKNOWN, |(class, _)| self.add(Term::This(class)));
                if owner.has(Flags::STATIC) {
                    Term::Static(instance)
                } else {
                    return instance;
                }
            }
            (Kind::With, _) => Term::Entered(self.part(param, Role::Value)),
            (_, Role::Param) if param.tag() == Tag::Variadic => {
                return self.built(Shape::Other, Vec::new());
            }
            (Kind::Lambda, _) if param.get(Role::Value).is_none() => {
                Term::Input(self.expected(owner), position(param, owner))
            }
            (Kind::Function | Kind::Lambda, _) => return self.part(param, Role::Value),
            // A part of a pattern that has a default.
            _ => {
                let terms = vec![self.received(param), self.part(param, Role::Value)];
                return self.union(terms);
            }
        };
        self.add(term)
    }

    /// The type that the place of `value` asks for.
    pub fn expected(&mut self, value: Node<'t>) -> TermId {
        let Some(parent) = self.parent(value) else {
            return TermId::UNKNOWN;
        };
        let term = match (parent.kind(), value.role()) {
            (Kind::Call | Kind::New, Role::Arg) => {
                // The arguments that need this very question answered are left out.
                let is_plain = |argument: Node| {
                    !matches!(argument.kind(), Kind::Lambda | Kind::Map)
                        && argument.id() != value.id()
                };
                let args = parent.all(Role::Arg).take(MAX_PARTS);
                let args = self.each(args, |this, argument| {
                    if is_plain(argument) {
                        this.value(argument)
                    } else {
                        TermId::UNKNOWN
                    }
                });
                let callee = self.callee(parent);
                let type_args = self.type_arguments(parent);
                Term::Expected {
                    callee,
                    type_args,
                    args,
                    position: position(value, parent),
                }
            }
            (Kind::Var | Kind::Field | Kind::Param | Kind::Cast, Role::Value) => {
                return self.declared_type(parent).unwrap_or(TermId::UNKNOWN);
            }
            (Kind::Assign, Role::Value) => return self.part(parent, Role::Target),
            (Kind::Pair, Role::Value) => {
                let of = match self.parent(parent) {
                    Some(element)
                        if element.kind() == Kind::Element
                            && element.get(Role::Callee).is_some() =>
                    {
                        let callee = self.callee(element);
                        self.add(Term::Expected {
                            callee,
                            type_args: List::EMPTY,
                            args: List::EMPTY,
                            position: 0,
                        })
                    }
                    Some(map) if map.kind() == Kind::Map => self.expected(map),
                    Some(record) if record.kind() == Kind::Record => self.value(record),
                    _ => return TermId::UNKNOWN,
                };
                Term::Member {
                    of,
                    name: self.word(parent.name().unwrap_or_default()),
                    access: Access::Value,
                }
            }
            (Kind::List, _) => match self
                .parent(parent)
                .filter(|outer| outer.kind() == Kind::New)
            {
                // The items that a collection is made with.
                Some(made) => Term::Item(self.value(made)),
                None => Term::Item(self.expected(parent)),
            },
            (Kind::Record, Role::Child) => Term::Item(self.value(parent)),
            (Kind::If, Role::Then | Role::Else) | (Kind::Binary, _) => {
                return self.expected(parent);
            }
            (Kind::Return, _) | (Kind::Lambda | Kind::Function, Role::Body) => {
                let is_function =
                    |outer: &Node| matches!(outer.kind(), Kind::Function | Kind::Lambda);
                let Some(function) = self.around(value).find(is_function) else {
                    return TermId::UNKNOWN;
                };
                match self.declared_type(function) {
                    Some(declared) => return declared,
                    None => Term::Output(self.expected(function)),
                }
            }
            _ => return TermId::UNKNOWN,
        };
        self.add(term)
    }
}
