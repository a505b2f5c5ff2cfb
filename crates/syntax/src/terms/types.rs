//! The terms of types. Each stands for a value of its type.

use super::build::Builder;
use super::{Access, Generic, List, Shape, Term, TermId};
use crate::{Family, Kind, Node, Role, Tag};

impl<'t> Builder<'t, '_> {
    /// The type that `node` says it has, if it says so.
    pub fn declared_type(&mut self, node: Node<'t>) -> Option<TermId> {
        node.get(Role::Type).map(|written| self.type_(written))
    }

    pub fn type_(&mut self, node: Node<'t>) -> TermId {
        let mut parts = node.all(Role::Child);
        let term = match (node.kind(), node.tag()) {
            (Kind::Type, Tag::Apply) => {
                let of = node
                    .get(Role::Callee)
                    .map_or(TermId::UNKNOWN, |name| self.path(name, Access::Type));
                Term::Instance {
                    of,
                    args: self.each(node.all(Role::TypeArg), Self::type_),
                }
            }
            (Kind::Type, Tag::Array) => {
                Term::Built(Shape::List, self.each(parts.take(1), Self::type_))
            }
            (Kind::Type, Tag::Dictionary) => Term::Built(Shape::Map, self.each(parts, Self::type_)),
            (Kind::Type, Tag::Channel) => {
                Term::Built(Shape::Channel, self.each(parts, Self::type_))
            }
            // Go writes a single result in parentheses too.
            (Kind::Type, Tag::Tuple) if self.family == Family::Go && parts.clone().count() == 1 => {
                return parts
                    .next()
                    .map_or(TermId::UNKNOWN, |only| self.type_(only));
            }
            (Kind::Type, Tag::Tuple) => Term::Built(Shape::Tuple, self.each(parts, Self::type_)),
            (Kind::Type, Tag::Union) | (Kind::List, _) => {
                let options = parts.map(|option| self.type_(option)).collect();
                return self.union(options);
            }
            (Kind::Type, Tag::Intersection) => Term::Intersection(self.each(parts, Self::type_)),
            (Kind::Type, Tag::Function) => self.signature(node),
            (Kind::Type, Tag::TypeOf) => return self.part(node, Role::Value),
            (Kind::Type, Tag::Struct | Tag::Interface) if node.get(Role::Body).is_some() => {
                Term::Object(self.fields(node))
            }
            (Kind::Type, Tag::Ref | Tag::Interface) => {
                return parts
                    .next()
                    .map_or(TermId::UNKNOWN, |inner| self.type_(inner));
            }
            (Kind::Type, _)
                if node
                    .children()
                    .all(|part| matches!(part.kind(), Kind::Str | Kind::Number | Kind::Bool)) =>
            {
                return keyword(node.text())
                    .map_or(TermId::UNKNOWN, |shape| self.built(shape, Vec::new()));
            }
            (Kind::Index, _) => {
                let of = node
                    .get(Role::Receiver)
                    .map_or(TermId::UNKNOWN, |receiver| self.type_(receiver));
                match node
                    .get(Role::Value)
                    .and_then(|key| key.children().next()?.string())
                {
                    Some(name) => Term::Member {
                        of,
                        name: self.word(&name),
                        access: Access::Value,
                    },
                    None => Term::Index(of),
                }
            }
            (Kind::Param, _) => return self.declared_type(node).unwrap_or(TermId::UNKNOWN),
            (Kind::Pair, _) => {
                return node
                    .get(Role::Value)
                    .map_or(TermId::UNKNOWN, |value| self.type_(value));
            }
            (Kind::This, _) => {
                return self
                    .owner(node)
                    .map_or(TermId::UNKNOWN, |(owner, _)| self.add(Term::This(owner)));
            }
            (Kind::Name, _) if let Some(variable) = self.type_variable(node) => {
                // `def copy(self: T) -> T` gives what it is called on.
                let function = self
                    .around(node)
                    .find(|outer| outer.kind() == Kind::Function);
                let is_type_of_self = function
                    .and_then(|function| function.get(Role::Receiver)?.get(Role::Type))
                    .is_some_and(|written| written.text() == node.text());
                match self.owner(node) {
                    Some((owner, _)) if is_type_of_self => Term::This(owner),
                    _ => return self.generic(variable),
                }
            }
            (Kind::Null, _) => Term::Built(Shape::Null, List::EMPTY),
            (Kind::Name | Kind::Member | Kind::Call, _) => Term::Instance {
                of: self.path(node, Access::Type),
                args: List::EMPTY,
            },
            _ => return TermId::UNKNOWN,
        };
        self.add(term)
    }

    /// The members in the body of `node`, each by its name or else by its position.
    pub fn fields(&mut self, node: Node<'t>) -> List {
        let members = node.get(Role::Body).into_iter().flat_map(Node::children);
        let members =
            members.filter(|member| matches!(member.kind(), Kind::Field | Kind::Function));
        let mut named = Vec::new();
        for (position, member) in members.enumerate() {
            let name = match member.name() {
                Some(name) => self.word(name),
                None => self.word(&position.to_string()),
            };
            let term = match self.decl_at(member) {
                Some(method) if member.kind() == Kind::Function => self.add(Term::Decl(method)),
                _ => self.declared_type(member).unwrap_or(TermId::UNKNOWN),
            };
            named.push(self.add(Term::Named(name, term)));
        }
        self.list(named)
    }

    /// The `T = TypeVar(…)` that a Python name stands for.
    fn type_variable(&self, name: Node<'t>) -> Option<Node<'t>> {
        if self.family != Family::Python {
            return None;
        }
        let variable = name.at(self.scopes.get(name.id())?.declarer);
        let callee = variable.get(Role::Value)?.get(Role::Callee)?;
        callee.text().ends_with("TypeVar").then_some(variable)
    }

    /// The type parameter that `param` declares. Later clauses of its owner may add to its bounds.
    pub fn generic(&mut self, param: Node<'t>) -> TermId {
        if let Some(&index) = self.generic_of.get(&param.id()) {
            return self.add(Term::Generic(index));
        }
        let index = self.out.generics.len();
        self.out.generics.push(Generic {
            bounds: List::EMPTY,
        });
        self.generic_of.insert(param.id(), index as u32);
        let clauses = self
            .parent(param)
            .into_iter()
            .flat_map(|owner| owner.all(Role::TypeParam));
        let bounds = clauses
            .filter(|clause| clause.name() == param.name())
            .flat_map(|clause| clause.all(Role::Base));
        let stated = param
            .all(Role::Value)
            .flat_map(|call| call.all(Role::Arg))
            .filter(|argument| argument.name() == Some("bound"));
        self.out.generics[index].bounds = self.each(bounds.chain(stated), Self::type_);
        self.add(Term::Generic(index as u32))
    }

    pub fn generics(&mut self, owner: Node<'t>) -> List {
        let declares = |param: &Node| {
            param
                .get(Role::Name)
                .is_some_and(|name| name.kind() == Kind::Binding)
        };
        let mut params: Vec<Node> = owner.all(Role::TypeParam).filter(declares).collect();
        // A Python class takes the type variables that its bases mention, in the order of
        // `Generic[…]` if it has one.
        let mut bases: Vec<Node> = owner.all(Role::Base).collect();
        bases.sort_by_key(|base| !base.text().contains("Generic["));
        for variable in bases
            .into_iter()
            .flat_map(Node::walk)
            .filter_map(|name| self.type_variable(name))
        {
            if params.iter().all(|known| known.id() != variable.id()) {
                params.push(variable);
            }
        }
        self.each(params.into_iter(), Self::generic)
    }
}

/// The shape of a type that is a keyword or a literal. One that allows any value has none.
fn keyword(text: &str) -> Option<Shape> {
    Some(match text {
        "any" | "unknown" | "object" | "dynamic" | "mixed" | "var" | "auto" | "?" | "*" => {
            return None;
        }
        "string" => Shape::Text,
        "boolean" | "bool" | "true" | "false" => Shape::Bool,
        "void" | "never" | "null" => Shape::Null,
        "array" | "iterable" => Shape::List,
        "callable" => Shape::Other,
        _ if text.starts_with(['"', '\'']) => Shape::Text,
        _ => Shape::Number,
    })
}
