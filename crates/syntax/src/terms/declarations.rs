//! The terms of declarations: signatures, the bases and attributes of types, and the values of
//! fields.

use super::build::Builder;
use super::{Access, Attribute, List, Shape, Signature, Term, TermId};
use crate::{Family, Flags, Kind, Node, Role, Tag};

/// A function with more ways to return a value has no inferred result.
const MAX_RETURNS: usize = 8;

impl<'t> Builder<'t, '_> {
    /// The term of the declaration whose own node is `node`.
    pub fn declared(&mut self, node: Node<'t>) -> TermId {
        let term = match (node.kind(), node.tag()) {
            (Kind::Function, _) => self.signature(node),
            (Kind::Class | Kind::Impl, _) | (Kind::Alias, Tag::Distinct) => self.class(node),
            (Kind::Alias, _) if node.get(Role::Type).is_none() => {
                Term::Intersection(self.each(node.all(Role::Base), Self::type_))
            }
            (Kind::Alias, _) => Term::Class {
                generics: self.generics(node),
                subject: self.declared_type(node).unwrap_or(TermId::UNKNOWN),
                bases: List::EMPTY,
                attributes: List::EMPTY,
            },
            (Kind::Variant, _) => Term::Object(self.fields(node)),
            // What `attr_reader` declares reads the instance variable of its name.
            (Kind::Field, _)
                if let (Family::Ruby, Some((owner, _))) = (self.family, self.owner(node)) =>
            {
                let name = self.word(&format!("@{}", node.name().unwrap_or_default()));
                Term::Member {
                    of: self.add(Term::This(owner)),
                    name,
                    access: Access::Value,
                }
            }
            (Kind::Field | Kind::Export | Kind::Assign, _) => return self.held(node),
            (Kind::Binding | Kind::Key, _) => match self.parent(node) {
                Some(holder)
                    if matches!(holder.kind(), Kind::Var | Kind::Pair) && is_function(holder) =>
                {
                    return self.held(holder);
                }
                _ => return self.every_value(node),
            },
            _ => return TermId::UNKNOWN,
        };
        self.add(term)
    }

    /// What a field or a variable holds: its declared type, unless its value is a function.
    fn held(&mut self, node: Node<'t>) -> TermId {
        let declared = if is_function(node) {
            None
        } else {
            self.declared_type(node)
        };
        declared.unwrap_or_else(|| self.part(node, Role::Value))
    }

    pub fn signature(&mut self, node: Node<'t>) -> Term {
        let params = node.all(Role::Param);
        let is_variadic = params.clone().any(|param| param.tag() == Tag::Variadic);
        let is_needed = |param: &Node| {
            param.tag() != Tag::Variadic
                && !param.has(Flags::OPTIONAL)
                && param.get(Role::Value).is_none()
        };
        let required = u8::try_from(params.clone().filter(is_needed).count()).unwrap_or(u8::MAX);
        let receiver = node
            .get(Role::Receiver)
            .and_then(|receiver| self.declared_type(receiver))
            .unwrap_or(TermId::UNKNOWN);
        let generics = self.generics(node);
        let params = self.each(params, Self::type_);
        let mut result = self
            .declared_type(node)
            .unwrap_or_else(|| self.returned(node));
        // A script declares the promise itself, where the others declare what `await` gives.
        let is_wrapped = self.family == Family::Script && node.get(Role::Type).is_some();
        if node.has(Flags::ASYNC)
            && !is_wrapped
            && matches!(self.family, Family::Script | Family::Python | Family::Rust)
        {
            result = self.built(Shape::Future, vec![result]);
        }
        let is_accessor = node.tag() == Tag::Accessor;
        Term::Signature(Signature {
            generics,
            receiver,
            params,
            result,
            required,
            is_variadic,
            is_accessor,
        })
    }

    /// The result of a function that declares none.
    fn returned(&mut self, function: Node<'t>) -> TermId {
        let Some(body) = function.get(Role::Body) else {
            return TermId::UNKNOWN;
        };
        if body.kind() != Kind::Block {
            return self.value(body);
        }
        let exits: Vec<Node> = own_nodes(body)
            .filter(|node| matches!(node.kind(), Kind::Return | Kind::Yield))
            .collect();
        // Ruby's `yield` calls a block, and makes no generator.
        let yields =
            exits.iter().any(|exit| exit.kind() == Kind::Yield) && self.family != Family::Ruby;
        let values = exits
            .iter()
            .filter(|exit| (exit.kind() == Kind::Yield) == yields)
            .filter_map(|exit| exit.get(Role::Value));
        let values: Vec<Node> = values.chain(body.get(Role::Value)).collect();
        if values.len() > MAX_RETURNS {
            return TermId::UNKNOWN;
        }
        let terms = values.into_iter().map(|value| self.value(value)).collect();
        let result = self.union(terms);
        if yields {
            self.built(Shape::List, vec![result])
        } else {
            result
        }
    }

    fn class(&mut self, node: Node<'t>) -> Term {
        let members = node.get(Role::Body).into_iter().flat_map(Node::children);
        let embedded = members
            .filter(|member| member.tag() == Tag::Embedded)
            .filter_map(|member| member.get(Role::Type));
        let mut bases: Vec<Node> = node.all(Role::Base).chain(embedded).collect();
        if node.kind() == Kind::Alias
            && let Some(underlying) = node.get(Role::Type)
        {
            bases.push(underlying);
        }
        if self.family == Family::Ruby {
            // The last mixin comes first, and the superclass last.
            bases.reverse();
        }
        let bases = self.each(bases.into_iter(), Self::type_);
        let subject = node
            .get(Role::Receiver)
            .map_or(TermId::UNKNOWN, |receiver| self.type_(receiver));
        let attributes = match self.family {
            Family::Rust if node.tag() == Tag::Struct => self.fields(node),
            _ => self.attributes(node),
        };
        Term::Class {
            generics: self.generics(node),
            subject,
            bases,
            attributes,
        }
    }

    /// The fields that a constructor's parameters declare, and those that methods assign to.
    fn attributes(&mut self, class: Node<'t>) -> List {
        let methods = class
            .get(Role::Body)
            .into_iter()
            .flat_map(Node::children)
            .filter(|member| member.kind() == Kind::Function);
        // Each name, with a target that gives it a value.
        let mut found: Vec<(&str, Node)> = Vec::new();
        for param in methods
            .clone()
            .flat_map(|method| method.all(Role::Param))
            .filter(|param| param.has(Flags::PUBLIC))
        {
            if let Some(target) = param.get(Role::Target) {
                found.push((target.identifier().trim_start_matches('$'), target));
            }
        }
        if self.family.is_dynamic() {
            for target in methods
                .flat_map(Node::walk)
                .filter(|node| node.role() == Role::Target)
            {
                if target.kind() == Kind::Member
                    && target
                        .get(Role::Receiver)
                        .is_some_and(|receiver| self.is_this(receiver))
                    && let Some(name) = target.name()
                {
                    found.push((name, target));
                }
            }
        }
        found.sort_by_key(|(name, _)| *name);

        let mut named = Vec::new();
        for same in found.chunk_by(|(left, _), (right, _)| left == right) {
            let (name, first) = same[0];
            let name = self.word(name);
            let values = same
                .iter()
                .take(MAX_RETURNS)
                .map(|(_, target)| self.flowing_into(*target))
                .collect();
            let value = self.union(values);
            named.push(self.add(Term::Named(name, value)));
            if let Some(owner) = self.decl_at(class) {
                let span = self.parent(first).unwrap_or(first).span();
                self.out.attributes.push(Attribute {
                    owner,
                    name,
                    node: first.id(),
                    span,
                });
            }
        }
        self.list(named)
    }

    fn is_this(&self, node: Node) -> bool {
        node.kind() == Kind::This
            || self
                .scopes
                .get(node.id())
                .is_some_and(|bound| node.at(bound.declarer).role() == Role::Receiver)
    }
}

fn is_function(holder: Node) -> bool {
    holder
        .get(Role::Value)
        .is_some_and(|value| value.kind() == Kind::Lambda)
}

/// The nodes of a function's body, without those of the functions and types in it.
fn own_nodes(body: Node) -> impl Iterator<Item = Node> {
    let next = move |node: &Node| match node.kind() {
        Kind::Function | Kind::Lambda | Kind::Class => node.after(),
        _ => crate::NodeId(node.id().0 + 1),
    };
    std::iter::successors(Some(body), move |node| {
        Some(next(node))
            .filter(|id| *id < body.after())
            .map(|id| body.at(id))
    })
}
