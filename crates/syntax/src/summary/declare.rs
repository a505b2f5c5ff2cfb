//! The part of the walk that records declarations and exports.

use super::build::{Place, Summariser, dotted};
use super::{Decl, DeclId, DeclKind, Export};
use crate::{Family, Flags, Kind, Node, Role, Span, Tag, TermId};

/// A variable's signature includes its value if the declaration is no longer than this, and has no
/// more than `MAX_SHORT_LINES` lines.
const MAX_SHORT_VALUE: usize = 160;
const MAX_SHORT_LINES: usize = 3;
/// The signature of a longer variable ends after its callee, unless that is this long itself.
const MAX_CALLEE: usize = 60;

impl<'t> Summariser<'t> {
    /// Records a function or a type that is declared inside a function or an expression.
    pub fn local(&mut self, node: Node<'t>, place: Place) -> Option<DeclId> {
        let name = match node.kind() {
            Kind::Class | Kind::Function | Kind::Impl | Kind::Alias => {
                return self.declare(node, place);
            }
            // Except in JavaScript, a variable with a declared type is known by that type and not
            // by its value.
            Kind::Var if self.family == Family::Script || node.get(Role::Type).is_none() => node
                .get(Role::Target)
                .filter(|name| name.kind() == Kind::Binding),
            Kind::Pair if self.family == Family::Script => {
                node.get(Role::Name).filter(|name| name.kind() == Kind::Key)
            }
            _ => None,
        }?;
        node.get(Role::Value)
            .filter(|value| value.kind() == Kind::Lambda)?;
        self.push(name.identifier(), DeclKind::Function, node, name, place);
        None
    }

    /// Records what `node` declares. Returns the declaration that those in its body belong to.
    pub fn declare(&mut self, node: Node<'t>, place: Place) -> Option<DeclId> {
        let kind = match (node.kind(), node.tag()) {
            (Kind::Var, _) => return self.variables(node, place),
            (Kind::Export, _) => return self.export(node, place),
            (Kind::Assign, Tag::None) if self.family == Family::Script => {
                return self.assigned_member(node, place);
            }
            (Kind::Namespace, _) => DeclKind::Namespace,
            (Kind::Class, Tag::Struct) => DeclKind::Struct,
            (Kind::Class, Tag::Interface) => DeclKind::Interface,
            (Kind::Class, Tag::Enum) => DeclKind::Enum,
            (Kind::Class, _) => DeclKind::Class,
            (Kind::Alias, _) => DeclKind::Alias,
            (Kind::Impl, _) => DeclKind::Impl,
            (Kind::Function, _) => DeclKind::Function,
            (Kind::Field, _) => DeclKind::Field,
            (Kind::Variant, _) => DeclKind::Variant,
            (Kind::MacroDef, _) => DeclKind::Macro,
            _ => return None,
        };
        let name = node.name().unwrap_or(if node.has(Flags::DEFAULT) {
            "default"
        } else {
            ""
        });
        let is_qualified =
            self.family.is_nominal() && matches!(node.kind(), Kind::Namespace | Kind::Class);
        let path = if is_qualified {
            name.replace("::", ".").replace('\\', ".")
        } else {
            String::new()
        };
        let qualifier = path.rsplit_once('.');
        let id = self.push(
            qualifier.map_or(name, |(_, last)| last),
            kind,
            node,
            node,
            place,
        );
        let subject = match kind {
            _ if is_qualified => qualifier.map(|(before, _)| before.into()),
            DeclKind::Function if matches!(self.family, Family::Go | Family::C) => node
                .get(Role::Receiver)
                .and_then(|receiver| dotted(receiver.get(Role::Type)?)),
            DeclKind::Impl => node.get(Role::Receiver).and_then(dotted),
            DeclKind::Alias if node.tag() != Tag::Distinct => node.get(Role::Type).and_then(dotted),
            DeclKind::Namespace => node.get(Role::Value).and_then(Node::string).map(Into::into),
            _ => None,
        };
        let decl = self.summary.decls.last_mut()?;
        decl.subject = subject;
        decl.bases = node
            .all(Role::Base)
            .filter(|base| base.tag() != Tag::Function)
            .filter_map(|base| dotted(base).or_else(|| dotted(base.children().next()?)))
            .collect();
        Some(id)
    }

    fn variables(&mut self, node: Node<'t>, place: Place) -> Option<DeclId> {
        let in_class = place
            .parent
            .is_some_and(|parent| self.summary.decl(parent).kind == DeclKind::Class);
        for target in node.all(Role::Target) {
            // In languages such as Ruby and PHP, other files can see a constant but not a variable.
            let shares = !self.family.is_nominal();
            let is_own = |name: &Node| {
                name.kind() == Kind::Binding && shares
                    || name.id() == target.id() && name.kind() == Kind::Key
            };
            for name in target.walk().filter(is_own) {
                let bound = self.scopes.get(name.id());
                // Skip an assignment to a name that is already declared, and a lambda's parameter
                // inside a default value.
                if bound.is_some_and(|bound| {
                    bound.binding != name.id() || name.at(bound.scope).kind() == Kind::Lambda
                }) {
                    continue;
                }
                let is_function = node
                    .get(Role::Value)
                    .is_some_and(|value| value.kind() == Kind::Lambda);
                let kind = match (in_class, is_function) {
                    (true, _) => DeclKind::Field,
                    (_, true) => DeclKind::Function,
                    _ => DeclKind::Variable,
                };
                self.push(name.identifier(), kind, node, name, place);
            }
        }
        None
    }

    /// Records `Owner.name = …` and `Owner.prototype.name = …`, where the file declares `Owner`.
    fn assigned_member(&mut self, node: Node<'t>, place: Place) -> Option<DeclId> {
        let target = node.get(Role::Target)?;
        let value = node.get(Role::Value)?;
        let (&[owner, name] | &[owner, "prototype", name]) = &target.path()?[..] else {
            return None;
        };
        let bound = self
            .scopes
            .get(target.walk().find(|inner| inner.kind() == Kind::Name)?.id())?;
        let kind = match value.kind() {
            _ if node.at(bound.declarer).kind() == Kind::Import => return None,
            Kind::Lambda => DeclKind::Function,
            Kind::Name | Kind::Member | Kind::Call => DeclKind::Field,
            _ => return None,
        };
        self.push(name, kind, node, node, place);
        self.summary.decls.last_mut()?.subject = Some(owner.into());
        None
    }

    fn export(&mut self, node: Node<'t>, place: Place) -> Option<DeclId> {
        let name = node.name().unwrap_or("default");
        let value = node.get(Role::Value);
        let local = match value.map(|value| (value, dotted(value))) {
            None => name.into(),
            Some((_, Some(path))) => path,
            Some((value, None)) => {
                let kind = match value.kind() {
                    Kind::Lambda => DeclKind::Function,
                    Kind::Class => DeclKind::Class,
                    _ => DeclKind::Variable,
                };
                // An anonymous default export goes by the name of its function or class.
                let own = match value.name() {
                    Some(own) if kind != DeclKind::Variable && node.name().is_none() => own,
                    _ => name,
                };
                self.push(own, kind, node, node, place);
                own.into()
            }
        };
        if place.parent.is_none() {
            self.summary.exports.push(Export {
                name: name.into(),
                local,
            });
        }
        None
    }

    fn push(&mut self, name: &str, kind: DeclKind, node: Node, own: Node, place: Place) -> DeclId {
        let id = DeclId(self.summary.decls.len() as u32);
        let start = node
            .all(Role::Decorator)
            .map(|decorator| decorator.span().start)
            .fold(node.span().start, u32::min);
        let docstring = node
            .get(Role::Body)
            .and_then(|body| body.get(Role::Doc))
            .map(Node::span);
        let kept = [
            Flags::PUBLIC,
            Flags::ASYNC,
            Flags::STATIC,
            Flags::CONST,
            Flags::TYPE_ONLY,
        ];
        let flags = kept
            .into_iter()
            .fold(place.flags & Flags::TEST, |all, flag| {
                all | flag.when(node.has(flag))
            });
        let is_top = place.declares && place.parent.is_none();
        if self.family == Family::Script && is_top && node.has(Flags::PUBLIC) {
            let public = if node.has(Flags::DEFAULT) {
                "default"
            } else {
                name
            };
            self.summary.exports.push(Export {
                name: public.into(),
                local: name.into(),
            });
        }
        let may_start = match self.family {
            Family::Go | Family::Rust | Family::C => is_top && name == "main",
            Family::Kotlin => name == "main" && (is_top || node.has(Flags::STATIC)),
            Family::Java | Family::CSharp => {
                name.eq_ignore_ascii_case("main") && node.has(Flags::STATIC)
            }
            _ => false,
        };
        if may_start && kind == DeclKind::Function && node.get(Role::Receiver).is_none() {
            self.summary.main = Some(self.line(node));
        }
        self.summary.decls.push(Decl {
            name: name.into(),
            kind,
            parent: place.parent,
            node: own.id(),
            flags,
            modifiers: super::Modifiers::of(node, self.family),
            line: self.line(node),
            span: Span::new(start, node.span().end),
            signature: self.signature(node),
            // Python documents with docstrings, and a comment above is only a remark.
            doc: match docstring {
                None if self.family != Family::Python => self.comments.above(start),
                _ => docstring,
            },
            subject: None,
            bases: Vec::new(),
            is_local: !place.declares,
            term: TermId::UNKNOWN,
        });
        id
    }

    fn signature(&self, node: Node) -> Span {
        let whole = node.span();
        let value = match node.get(Role::Value) {
            None if node.kind() == Kind::Alias => node.get(Role::Type),
            value => value,
        };
        let is_short = node.text().len() <= MAX_SHORT_VALUE
            && node.text().lines().nth(MAX_SHORT_LINES).is_none();
        let end = match (node.get(Role::Body), value) {
            (Some(body), _) => body.span().start,
            (_, Some(value))
                if matches!(value.kind(), Kind::Lambda | Kind::Class)
                    && node.kind() != Kind::Alias =>
            {
                value
                    .get(Role::Body)
                    .map_or(whole.end, |body| body.span().start)
            }
            // In a long `x = make(…)`, the callee is the most informative part.
            (_, Some(value)) if !is_short => match value
                .get(Role::Callee)
                .filter(|callee| callee.text().len() < MAX_CALLEE)
            {
                Some(callee) => callee.span().end,
                None => value.span().start,
            },
            _ => whole.end,
        };
        let text = Span::new(whole.start, end)
            .of(self.text)
            .trim_end_matches([' ', '\t', '\n', '(', '\\']);
        Span::new(whole.start, whole.start + text.len() as u32)
    }
}
