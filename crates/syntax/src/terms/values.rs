//! The terms of expressions.

use super::build::Builder;
use super::{Access, List, Shape, Term, TermId};
use crate::{DeclId, DeclKind, Family, Flags, Kind, Node, Role, Tag};

/// No more of a call's arguments, or of an expression's branches, are looked at.
pub(super) const MAX_PARTS: usize = 24;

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
                let is_method = self.family.is_nominal()
                    && self
                        .parent(node)
                        .is_some_and(|it| (it.kind(), it.tag()) == (Kind::Unary, Tag::Ref));
                return self.path(
                    node,
                    if is_method {
                        Access::Call
                    } else {
                        Access::Value
                    },
                );
            }
            (Kind::This | Kind::Super, _) => return self.this(node),
            (Kind::Call | Kind::New, _) => Term::Call {
                callee: self.callee(node),
                type_args: self.type_arguments(node),
                args: self.arguments(node),
            },
            (Kind::Macro, _) => match node
                .get(Role::Callee)
                .map_or("", |it| it.name().unwrap_or(it.text()))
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
            (Kind::Binary, Tag::Add) if node.children().any(|it| it.kind() == Kind::Str) => {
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
        let item = self.either(items.take(3));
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
            (Some(at @ 0..100), _) => Term::Part(of, at as u8),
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
        let mut member = None;
        for outer in self.around(node) {
            match (outer.kind(), outer.tag()) {
                (Kind::Class | Kind::Impl, _) => return Some((self.decl_at(outer)?, member)),
                (Kind::Function, _)
                    if self.family == Family::Script
                        && member.is_some_and(|it| it.kind() == Kind::Function) =>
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
                    let assignment = self.parent(outer).filter(|it| it.kind() == Kind::Assign)?;
                    return Some((self.decl_at(assignment)?, Some(outer)));
                }
                _ => {}
            }
        }
        None
    }

    fn this(&mut self, node: Node<'t>) -> TermId {
        let receiver = self.lambda_receivers(node).next();
        if let Some(receiver) = receiver.filter(|_| node.kind() == Kind::This) {
            return self.value(receiver);
        }
        let Some((owner, member)) = self.owner(node) else {
            return self.this_of_object(node);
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

    /// In a method of an object literal that a variable holds, `this` is that variable.
    fn this_of_object(&mut self, node: Node<'t>) -> TermId {
        let mut outside = self
            .around(node)
            .skip_while(|it| it.tag() != Tag::OwnThis && it.kind() != Kind::Function)
            .skip(1);
        let is_method = [Kind::Pair, Kind::Map]
            .into_iter()
            .all(|kind| outside.next().is_some_and(|it| it.kind() == kind));
        let holder = outside
            .next()
            .filter(|it| is_method && it.kind() != Kind::Pair)
            .and_then(|it| self.decl_at(it));
        drop(outside);
        holder
            .filter(|id| self.decls[id.0 as usize].kind == DeclKind::Variable)
            .map_or(TermId::UNKNOWN, |id| self.add(Term::Decl(id)))
    }
}

/// Whether an index takes a slice.
fn is_range(index: Node) -> bool {
    index.kind() == Kind::Opaque && (index.tag() == Tag::Array || index.text().contains(".."))
}
