//! The terms of expressions.

use super::build::Builder;
use super::{Access, List, Shape, Term, TermId};
use crate::{DeclId, DeclKind, Family, Flags, Kind, Node, Role, Tag};

/// No more of a call's arguments, or of an expression's branches, are looked at.
pub(super) const MAX_PARTS: usize = 24;

/// The type of a list's items is taken from this many of them.
const SAMPLED_ITEMS: usize = 3;

impl<'t> Builder<'t, '_> {
    pub fn value(&mut self, node: Node<'t>) -> TermId {
        self.once(node, |this| this.expression(node))
    }

    /// The value of the child of `node` that has `role`.
    pub fn part(&mut self, node: Node<'t>, role: Role) -> TermId {
        node.get(role)
            .map_or(TermId::UNKNOWN, |child| self.value(child))
    }

    pub fn built(&mut self, shape: Shape, args: Vec<TermId>) -> TermId {
        let args = self.list(args);
        self.add(Term::Built(shape, args))
    }

    /// The value of any of `nodes` that does not leave its block.
    fn either(&mut self, nodes: impl Iterator<Item = Node<'t>>) -> TermId {
        let exits = |node: &Node| {
            matches!(
                node.kind(),
                Kind::Return | Kind::Throw | Kind::Break | Kind::Continue
            )
        };
        let terms = nodes
            .filter(|node| !exits(node))
            .take(MAX_PARTS)
            .map(|node| self.value(node))
            .collect();
        self.union(terms)
    }

    fn expression(&mut self, node: Node<'t>) -> TermId {
        let term = match (node.kind(), node.tag()) {
            (Kind::Name, _) if self.is_bare_call(node) => Term::Call {
                callee: self.callee(node),
                type_args: List::EMPTY,
                args: List::EMPTY,
            },
            (Kind::Name | Kind::Member, _) => {
                // A reference such as `Cart::total` names the method, and not a field of its name.
                let is_method = self.family.is_nominal()
                    && self.parent(node).is_some_and(|parent| {
                        parent.kind() == Kind::Unary && parent.tag() == Tag::Ref
                    });
                let access = if is_method {
                    Access::Call
                } else {
                    Access::Value
                };
                return self.path(node, access);
            }
            (Kind::This | Kind::Super, _) => return self.this(node),
            (Kind::Call | Kind::New, _) => Term::Call {
                callee: self.callee(node),
                type_args: self.type_arguments(node),
                args: self.arguments(node),
            },
            (Kind::Macro, _) => match node
                .get(Role::Callee)
                .map_or("", |callee| callee.name().unwrap_or(callee.text()))
            {
                "vec" => return self.list_of(node.all(Role::Arg)),
                "pin" | "dbg" => return self.part(node, Role::Arg),
                "ready" => Term::Unwrapped(self.part(node, Role::Arg)),
                "format" => Term::Built(Shape::Text, List::EMPTY),
                _ => return TermId::UNKNOWN,
            },
            (Kind::Index, _) if node.get(Role::Value).is_some_and(is_range) => {
                return self.part(node, Role::Receiver);
            }
            (Kind::Index, _) => return self.index(node),
            (Kind::Await | Kind::Propagate, _) => Term::Unwrapped(self.part(node, Role::Value)),
            (Kind::Unary, Tag::Receive) => Term::Item(self.part(node, Role::Value)),
            (Kind::Unary, Tag::Not) | (Kind::Bool, _) => Term::Built(Shape::Bool, List::EMPTY),
            (Kind::Unary, Tag::In) => return TermId::UNKNOWN,
            (Kind::Unary | Kind::Assign | Kind::Var, _) | (Kind::Cast, Tag::Check) => {
                return self.part(node, Role::Value);
            }
            (Kind::Cast, Tag::Path) => {
                Term::Static(self.declared_type(node).unwrap_or(TermId::UNKNOWN))
            }
            (Kind::Cast, _) => return self.declared_type(node).unwrap_or(TermId::UNKNOWN),
            (Kind::Record, _) => {
                return self
                    .declared_type(node)
                    .unwrap_or_else(|| self.expected(node));
            }
            (Kind::Binary, Tag::Or | Tag::Coalesce) => return self.either(node.children()),
            (Kind::Binary, Tag::And) => return self.either(node.children().last().into_iter()),
            (Kind::Binary, Tag::Add)
                if node.children().any(|operand| operand.kind() == Kind::Str) =>
            {
                Term::Built(Shape::Text, List::EMPTY)
            }
            (Kind::Binary, Tag::Add | Tag::Subtract) => {
                return self.either(node.children().take(1));
            }
            (Kind::Binary, Tag::Equal | Tag::NotEqual | Tag::Less | Tag::Greater | Tag::Is) => {
                Term::Built(Shape::Bool, List::EMPTY)
            }
            (Kind::If, _) => return self.either(node.all(Role::Then).chain(node.all(Role::Else))),
            (Kind::Switch, _) => {
                return self.either(
                    node.all(Role::Child)
                        .filter_map(|case| case.all(Role::Body).last()),
                );
            }
            (Kind::Block, _) => return self.part(node, Role::Value),
            (Kind::Try | Kind::Labeled, _) => return self.part(node, Role::Body),
            (Kind::Str | Kind::Template, _) => Term::Built(Shape::Text, List::EMPTY),
            (Kind::Number, _) => Term::Built(Shape::Number, List::EMPTY),
            (Kind::Null, _) => Term::Built(Shape::Null, List::EMPTY),
            (Kind::Element | Kind::Key, _) => Term::Built(Shape::Other, List::EMPTY),
            (Kind::List, Tag::Tuple) => Term::Built(
                Shape::Tuple,
                self.each(node.children().take(MAX_PARTS), Self::value),
            ),
            (Kind::List, _) => return self.list_of(node.children()),
            (Kind::Map, _) if self.family == Family::Script => return self.object(node),
            (Kind::Map, _) => return self.map_of(node.children().next()),
            (Kind::Comprehension, _) => match node.get(Role::Value) {
                Some(entry) if entry.kind() == Kind::Pair => return self.map_of(Some(entry)),
                item => return self.list_of(item.into_iter()),
            },
            (Kind::Opaque, _) if self.family == Family::Rust && is_range(node) => {
                return self.list_of(node.children());
            }
            (Kind::Spread, _) => Term::Item(self.part(node, Role::Value)),
            (Kind::Pair, _) => Term::Named(
                self.word(node.name().unwrap_or_default()),
                self.part(node, Role::Value),
            ),
            (Kind::Lambda, _) => self.signature(node),
            (Kind::Class, _) => {
                return self
                    .decl_at(node)
                    .map_or(TermId::UNKNOWN, |id| self.add(Term::Decl(id)));
            }
            (Kind::Type, _) => Term::Static(self.type_(node)),
            _ => return TermId::UNKNOWN,
        };
        self.add(term)
    }

    pub fn arguments(&mut self, call: Node<'t>) -> List {
        self.each(call.all(Role::Arg).take(MAX_PARTS), Self::value)
    }

    pub fn type_arguments(&mut self, call: Node<'t>) -> List {
        let holder = call
            .get(Role::Callee)
            .filter(|callee| callee.tag() == Tag::Apply)
            .unwrap_or(call);
        self.each(holder.all(Role::TypeArg), Self::type_)
    }

    fn list_of(&mut self, items: impl Iterator<Item = Node<'t>>) -> TermId {
        let item = self.either(items.take(SAMPLED_ITEMS));
        self.built(Shape::List, vec![item])
    }

    fn map_of(&mut self, entry: Option<Node<'t>>) -> TermId {
        let value = entry.map_or(TermId::UNKNOWN, |entry| self.part(entry, Role::Value));
        self.built(Shape::Map, vec![TermId::UNKNOWN, value])
    }

    fn index(&mut self, node: Node<'t>) -> TermId {
        let of = self.part(node, Role::Receiver);
        let key = node.get(Role::Value);
        let term = match (key.and_then(Node::integer), key.and_then(Node::string)) {
            (Some(index @ 0..100), _) => Term::Part(of, index as u8),
            (_, Some(name)) if self.family == Family::Script => Term::Member {
                of,
                name: self.word(&name),
                access: Access::Value,
            },
            _ => Term::Index(of),
        };
        self.add(term)
    }

    /// An object literal. Its members that are plain data are left out.
    fn object(&mut self, node: Node<'t>) -> TermId {
        let mut members = Vec::new();
        for member in node.children() {
            let value = match self.decl_at(member) {
                Some(method) => self.add(Term::Decl(method)),
                None => self.part(member, Role::Value),
            };
            match (member.name(), self.out.get(value)) {
                (_, Term::Built(_, List::EMPTY)) => {}
                (Some(name), _) => {
                    let name = self.word(name);
                    members.push(self.add(Term::Named(name, value)));
                }
                (None, _) => members.push(value),
            }
        }
        let members = self.list(members);
        self.add(Term::Object(members))
    }

    /// A name, or a member of something.
    pub fn path(&mut self, node: Node<'t>, access: Access) -> TermId {
        match (node.kind(), node.get(Role::Receiver), node.name()) {
            (Kind::Name, ..) => self.name(node, access),
            (Kind::Member, Some(receiver), Some(name)) => {
                let is_path =
                    node.tag() == Tag::Path || access == Access::Type && self.family.is_nominal();
                let of = match receiver.kind() {
                    Kind::Name | Kind::Member if is_path => {
                        self.once(receiver, |this| this.path(receiver, Access::Type))
                    }
                    // `Type.class` is no way to the type's own members.
                    Kind::Cast
                        if receiver.tag() == Tag::Path
                            && self.family.is_nominal()
                            && name != "java" =>
                    {
                        self.built(Shape::Other, Vec::new())
                    }
                    _ => self.value(receiver),
                };
                let name = self.word(name);
                self.add(Term::Member { of, name, access })
            }
            _ => self.value(node),
        }
    }

    /// The type or `impl` block that `node` stands in, and the member of it.
    pub fn owner(&self, node: Node<'t>) -> Option<(DeclId, Option<Node<'t>>)> {
        let mut member: Option<Node> = None;
        for outer in self.around(node) {
            match (outer.kind(), outer.tag()) {
                (Kind::Class | Kind::Impl, _) => return Some((self.decl_at(outer)?, member)),
                (Kind::Function, _)
                    if self.family == Family::Script
                        && member.is_some_and(|inner| inner.kind() == Kind::Function) =>
                {
                    return None;
                }
                (Kind::Function, _)
                    if matches!(self.family, Family::C | Family::Kotlin)
                        && outer.get(Role::Receiver).is_some() =>
                {
                    return Some((self.decl_at(outer)?, Some(outer)));
                }
                (Kind::Function | Kind::Field, _) => member = Some(outer),
                (Kind::Lambda, Tag::OwnThis) => {
                    let assignment = self
                        .parent(outer)
                        .filter(|parent| parent.kind() == Kind::Assign)?;
                    return Some((self.decl_at(assignment)?, Some(outer)));
                }
                _ => {}
            }
        }
        None
    }

    fn this(&mut self, node: Node<'t>) -> TermId {
        let receiver = self.lambda_receivers(node).next();
        if node.kind() == Kind::This
            && let Some(receiver) = receiver
        {
            return self.value(receiver);
        }
        let Some((owner, member)) = self.owner(node) else {
            return match self.object_around(node) {
                Some(variable) => self.add(Term::Decl(variable)),
                None => TermId::UNKNOWN,
            };
        };
        let instance = self.add(if node.kind() == Kind::This {
            Term::This(owner)
        } else {
            Term::Super(owner)
        });
        let is_static = match self.family {
            Family::Rust | Family::Elixir => true,
            Family::Script | Family::Ruby => member.is_none_or(|member| member.has(Flags::STATIC)),
            _ => false,
        };
        if is_static {
            self.add(Term::Static(instance))
        } else {
            instance
        }
    }

    /// The variable that holds the object literal in whose method `node` stands. There, `this` is
    /// that variable.
    fn object_around(&self, node: Node<'t>) -> Option<DeclId> {
        let method = self
            .around(node)
            .find(|outer| outer.tag() == Tag::OwnThis || outer.kind() == Kind::Function)?;
        let pair = self.parent(method)?;
        let object = self.parent(pair)?;
        let holder = self.parent(object)?;
        if pair.kind() != Kind::Pair || object.kind() != Kind::Map || holder.kind() == Kind::Pair {
            return None;
        }
        self.decl_at(holder)
            .filter(|id| self.decl(*id).kind == DeclKind::Variable)
    }
}

/// Whether an index takes a slice.
fn is_range(index: Node) -> bool {
    index.kind() == Kind::Opaque && (index.tag() == Tag::Array || index.text().contains(".."))
}
