//! Records each name that is read, written or used as a type. What is called is a
//! [`Site`](super::Site) instead.

use coderec_source::text::Lines;

use super::build::Builder;
use super::{Access, List, Mention, MentionForm, Term, TermId, Usage};
use crate::{DeclId, Family, Kind, Node, Role, Tag};

/// Where in the file a node stands.
#[derive(Clone, Copy, Default)]
pub(super) struct Position {
    /// The innermost declaration around it.
    within: Option<DeclId>,
    is_type: bool,
    /// Whether it takes a value: the target of an assignment, or a part of a pattern.
    is_target: bool,
    /// Whether it is in the pattern of a case, where a name that binds nothing is compared with.
    is_matched: bool,
}

impl<'t> Builder<'t, '_> {
    /// Records the mentions at and below `node`.
    pub fn mentions(&mut self, node: Node<'t>, lines: &Lines, mut position: Position) {
        match node.kind() {
            Kind::Import => return self.imported_names(node, lines, position),
            // The attributes of these languages are free-form tokens, whose words only look like
            // names.
            Kind::Decorator if matches!(self.family, Family::Rust | Family::C) => return,
            _ => {}
        }
        position.within = self.caller_at(node).or(position.within);
        for child in node.children() {
            if !matches!(child.kind(), Kind::Key | Kind::Str | Kind::Number) {
                let inner = self.position_of(child, node, position);
                self.mentions(child, lines, inner);
            }
        }

        let found = match node.kind() {
            Kind::Name | Kind::Member | Kind::Binding => self.mentioned_name(node, position),
            Kind::Pair => self.mentioned_key(node, position),
            _ => None,
        };
        if let Some((name, term, usage)) = found {
            let mention = Mention {
                form: self.form_of(node),
                ..self.mention(name, term, usage, lines, position)
            };
            self.out.mentions.push(mention);
        }
    }

    /// The position of `child`, given that of its `parent`.
    fn position_of(&self, child: Node, parent: Node, position: Position) -> Position {
        let is_target = match child.role() {
            Role::Target => true,
            // In a pattern, these are the value of a default and the type that is matched.
            Role::Value if parent.kind() == Kind::Param => false,
            Role::Type => false,
            _ => {
                position.is_target
                    && !matches!(parent.kind(), Kind::Member | Kind::Index | Kind::Call)
            }
        };
        Position {
            within: position.within,
            is_type: self.is_type_position(child, parent, position),
            is_target,
            is_matched: is_target && (position.is_matched || parent.kind() == Kind::Case),
        }
    }

    fn form_of(&self, node: Node<'t>) -> MentionForm {
        let is_attribute = || {
            self.parent(node)
                .is_some_and(|parent| parent.kind() == Kind::Element)
        };
        match node.kind() {
            Kind::Member => MentionForm::Access,
            Kind::Pair if node.role() == Role::Arg && !is_attribute() => MentionForm::Argument,
            _ => MentionForm::Name,
        }
    }

    fn mention(
        &mut self,
        name: Node,
        term: TermId,
        usage: Usage,
        lines: &Lines,
        position: Position,
    ) -> Mention {
        Mention {
            term,
            name: self.word(name.identifier()),
            usage,
            form: MentionForm::Name,
            within: position.within,
            node: name.id(),
            span: name.span(),
            line: lines.line_of(name.span().start as usize),
        }
    }

    fn imported_names(&mut self, import: Node<'t>, lines: &Lines, position: Position) {
        // One `use` of Rust brings in the value and the type of a name, which are looked up apart.
        let accesses = match self.family {
            Family::Rust => &[Access::Value, Access::Type][..],
            _ => &[Access::Value],
        };
        let names = import.children().filter_map(|item| item.get(Role::Target));
        for name in names {
            for &access in accesses {
                let term = match self.imports.get(&import.id()) {
                    _ if name.kind() == Kind::Binding => self.name(name, access),
                    // A re-export binds no name in its own file.
                    Some(&import) => {
                        let name = self.word(name.identifier());
                        self.add(Term::Imported {
                            name,
                            import,
                            access,
                        })
                    }
                    None => continue,
                };
                let mention = self.mention(name, term, Usage::Import, lines, position);
                self.out.mentions.push(mention);
            }
        }
    }

    fn is_type_position(&self, child: Node, parent: Node, position: Position) -> bool {
        match (parent.kind(), child.role()) {
            (_, Role::Type | Role::TypeArg | Role::Base) | (Kind::Impl, Role::Receiver) => true,
            (Kind::Type, role) => parent.tag() != Tag::TypeOf && role != Role::Body,
            (Kind::Member | Kind::List, _) => position.is_type,
            // There an annotation names a type, where a decorator of Python or a script is called.
            (Kind::Decorator, Role::Value) => self.family.is_nominal(),
            (Kind::Call, Role::Callee) => position.is_type && self.family.is_nominal(),
            _ => false,
        }
    }

    /// The identifier, the term and the usage of a name or a member, unless it is a local variable
    /// or is called.
    fn mentioned_name(
        &mut self,
        node: Node<'t>,
        position: Position,
    ) -> Option<(Node<'t>, TermId, Usage)> {
        let parent = self.parent(node)?;
        let is_called = node.role() == Role::Callee && !position.is_type;
        if is_called || node.kind() == Kind::Name && self.is_bare_call(node) {
            return None;
        }
        let name = if node.kind() == Kind::Member {
            node.get(Role::Name)?
        } else {
            node
        };
        if node.kind() != Kind::Member && !self.may_name_declaration(node) {
            return None;
        }

        // In Elixir, `Shop.Cart` is one name, which says nothing of a module `Shop`.
        if self.family == Family::Elixir
            && parent.kind() == Kind::Member
            && parent
                .name()
                .is_some_and(|last| last.starts_with(char::is_uppercase))
        {
            return None;
        }
        // A case of Java names a member of the enum that is switched on, without the enum's name.
        if self.family == Family::Java
            && (parent.kind(), node.kind(), node.role()) == (Kind::Case, Kind::Name, Role::Value)
        {
            let switched = self.part(self.parent(parent)?, Role::Value);
            let of = self.add(Term::Static(switched));
            let word = self.word(name.identifier());
            let member = self.add(Term::Member {
                of,
                name: word,
                access: Access::Value,
            });
            let otherwise = self.name(node, Access::Value);
            return Some((
                name,
                self.add(Term::Implicit { member, otherwise }),
                Usage::Read,
            ));
        }

        let is_path = parent.kind() == Kind::Member && parent.tag() == Tag::Path;
        let access = if position.is_type || is_path {
            Access::Type
        } else {
            Access::Value
        };
        let term = if node.kind() == Kind::Member {
            self.path(node, access)
        } else {
            self.name(node, access)
        };
        let usage = if parent.kind() == Kind::Export {
            Usage::Import
        } else if position.is_type {
            Usage::Type
        } else if position.is_target && !position.is_matched || is_increment(parent) {
            Usage::Write
        } else {
            Usage::Read
        };
        Some((name, term, usage))
    }

    /// Whether a `Name` or a `Binding` is neither a local variable nor the declaration itself.
    fn may_name_declaration(&self, name: Node) -> bool {
        let Some(bound) = self.scopes.get(name.id()) else {
            return name.kind() == Kind::Name;
        };
        let is_declared =
            self.decl_of.contains_key(&bound.binding) || self.decl_of.contains_key(&bound.declarer);
        match name.kind() {
            Kind::Binding => {
                bound.binding != name.id() && is_declared && name.role() == Role::Target
            }
            _ => is_declared || name.at(bound.declarer).kind() == Kind::Import,
        }
    }

    /// The field that the key of a pair stands for: in a literal or a pattern of a type, or in a
    /// call of a type.
    fn mentioned_key(
        &mut self,
        pair: Node<'t>,
        position: Position,
    ) -> Option<(Node<'t>, TermId, Usage)> {
        let key = pair
            .get(Role::Name)
            .filter(|key| matches!(key.kind(), Kind::Key | Kind::Name))?;
        let holder = self.parent(pair)?;
        let of = match holder.kind() {
            Kind::Record => self.value(holder),
            // The initialiser of a new object, as in C#'s `new Cart { Total = 1 }`.
            Kind::List => self.value(
                self.parent(holder)
                    .filter(|made| made.kind() == Kind::New)?,
            ),
            Kind::Map if self.family != Family::Script => return None,
            Kind::Map if position.is_target => self.flowing_into(holder),
            Kind::Map => self.expected(holder),
            Kind::Element if holder.get(Role::Callee).is_some() => {
                let callee = self.callee(holder);
                self.add(Term::Expected {
                    callee,
                    type_args: List::EMPTY,
                    args: List::EMPTY,
                    position: 0,
                })
            }
            // This is unknown unless the callee is a type, so the parameter of a function is not
            // taken for a field.
            Kind::Call | Kind::New => {
                let of = self.callee(holder);
                self.add(Term::Instance {
                    of,
                    args: List::EMPTY,
                })
            }
            _ => return None,
        };
        if of == TermId::UNKNOWN {
            return None;
        }
        let name = self.word(key.identifier());
        let term = self.add(Term::Member {
            of,
            name,
            access: Access::Value,
        });
        // A pattern reads the field, and a literal or a call sets it.
        let usage = if position.is_target {
            Usage::Read
        } else {
            Usage::Write
        };
        Some((key, term, usage))
    }
}

fn is_increment(node: Node) -> bool {
    node.kind() == Kind::Unary
        && ["++", "--"]
            .iter()
            .any(|sign| node.text().starts_with(sign) || node.text().ends_with(sign))
}
