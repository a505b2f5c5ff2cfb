//! Records each call, and each name that is passed on as a value and may be a function.

use coderec_source::text::Lines;

use super::build::Builder;
use super::{Access, List, Site, SiteKind, Term, TermId};
use crate::{DeclId, Family, Flags, Kind, Node, Role, Tag};

impl<'t> Builder<'t, '_> {
    /// Records the sites and the closures at and below `node`, which stands in `caller`.
    pub fn sites(&mut self, node: Node<'t>, lines: &Lines, caller: Option<DeclId>, is_test: bool) {
        match node.kind() {
            // The annotations of the other languages are data, and are never called.
            Kind::Decorator if !matches!(self.family, Family::Script | Family::Python) => return,
            Kind::Lambda => self.closure(node),
            Kind::Block if self.is_macro_block(node) => self.closure(node),
            _ => {}
        }
        let is_test = is_test || node.has(Flags::TEST);
        let inner_caller = self.caller_at(node).or(caller);
        for child in node.children() {
            self.sites(child, lines, inner_caller, is_test);
        }

        let Some((kind, callee)) = self.site_at(node) else {
            return;
        };
        let term = match kind {
            SiteKind::Value => self.value(node),
            _ => self.callee(node),
        };
        let kind = match kind {
            SiteKind::Value if !self.may_be_function(node, term) => return,
            SiteKind::Call if callee.is_some_and(|callee| self.is_indirect(callee, term)) => {
                SiteKind::Indirect
            }
            kind => kind,
        };
        let last_part = callee.map(last_part);
        let name = match last_part {
            Some(part) if matches!(part.kind(), Kind::Name | Kind::Key) => part.identifier(),
            _ => "",
        };
        let name = self.word(name);
        let args = if self.family.has_overloads() {
            self.arguments(node)
        } else {
            List::EMPTY
        };
        let span = match last_part {
            Some(part) if node.span().contains(part.span()) => part.span(),
            _ => node.span(),
        };
        self.out.sites.push(Site {
            kind,
            callee: term,
            name,
            args,
            caller,
            node: node.id(),
            span,
            line: lines.line_of(span.start as usize),
            is_test,
        });
    }

    /// What kind of site `node` is, if any, and its callee. Only a `new` may have none, since it can
    /// take its type from where it stands.
    fn site_at(&self, node: Node<'t>) -> Option<(SiteKind, Option<Node<'t>>)> {
        let (kind, callee) = match node.kind() {
            Kind::New if node.get(Role::Callee).is_none() => return Some((SiteKind::Call, None)),
            Kind::Call | Kind::New | Kind::Macro | Kind::Element => {
                (SiteKind::Call, node.get(Role::Callee)?)
            }
            // A decorator with arguments holds a call, which is the site.
            Kind::Decorator => {
                let value = node.get(Role::Value);
                (
                    SiteKind::Call,
                    value.filter(|value| value.kind() != Kind::Call)?,
                )
            }
            Kind::Name if self.is_bare_call(node) => (SiteKind::Call, node),
            Kind::Name | Kind::Member if self.is_passed_on(node) => (SiteKind::Value, node),
            _ => return None,
        };
        if matches!(callee.kind(), Kind::Key | Kind::Lambda) {
            return None;
        }
        Some((kind, Some(callee)))
    }

    /// Whether `name` is that of a variable, a parameter or the variable of a loop.
    fn is_variable(&self, name: Node) -> bool {
        self.scopes.get(name.id()).is_some_and(|bound| {
            let declarer = name.at(bound.declarer);
            matches!(declarer.kind(), Kind::Var | Kind::Param | Kind::Loop)
        })
    }

    /// Whether a name that is passed on, and whose value is `term`, could be a declared function.
    fn may_be_function(&self, name: Node, term: TermId) -> bool {
        match self.out.get(term) {
            Term::Decl(_) | Term::Free { .. } => true,
            Term::Imported { .. } | Term::Member { .. } => !self.is_variable(name),
            _ => false,
        }
    }

    /// Whether `callee`, whose value is `term`, may hold another function when it is called.
    fn is_indirect(&self, callee: Node, term: TermId) -> bool {
        if self.family == Family::Kotlin {
            return false;
        }
        match self.out.get(term) {
            Term::Union(_) => true,
            Term::Decl(_) | Term::Member { .. } => false,
            _ => {
                self.is_variable(callee)
                    && self.scopes.get(callee.id()).is_some_and(|bound| {
                        bound.is_reassigned || callee.at(bound.declarer).kind() == Kind::Param
                    })
            }
        }
    }

    /// In Ruby, a name that is no variable is a call.
    pub fn is_bare_call(&self, name: Node) -> bool {
        self.family == Family::Ruby
            && !matches!(name.role(), Role::Callee | Role::Target)
            && name
                .text()
                .starts_with(|first: char| first.is_lowercase() || first == '_')
            && self.scopes.get(name.id()).is_none()
    }

    fn is_passed_on(&self, node: Node<'t>) -> bool {
        let Some(parent) = self.parent(node) else {
            return false;
        };
        // These pass a function only by a syntax of its own.
        if matches!(
            self.family,
            Family::Java | Family::Kotlin | Family::Php | Family::Elixir | Family::Ruby
        ) {
            return parent.kind() == Kind::Unary && parent.tag() == Tag::Ref;
        }
        match (parent.kind(), node.role()) {
            (Kind::Call | Kind::New, Role::Arg) | (Kind::List | Kind::Record, Role::Child) => true,
            (
                Kind::Pair | Kind::Var | Kind::Assign | Kind::Return | Kind::Field | Kind::Param,
                Role::Value,
            ) => true,
            (Kind::Unary, Role::Value) => parent.tag() == Tag::Ref,
            (Kind::If, Role::Then | Role::Else) | (Kind::Block, Role::Value) => true,
            (Kind::Binary, _) => matches!(parent.tag(), Tag::Or | Tag::Coalesce),
            _ => false,
        }
    }

    /// What a call, a construction, an element or a decorator calls.
    pub fn callee(&mut self, call: Node<'t>) -> TermId {
        let written = match call.kind() {
            Kind::Name => Some(call),
            _ => call.get(Role::Callee).or_else(|| call.get(Role::Value)),
        };
        let Some(mut callee) = written else {
            let wanted = self.expected(call);
            return self.add(Term::Static(wanted));
        };
        if call.kind() != Kind::New {
            callee = without_type_arguments(callee);
        }
        match (call.kind(), callee.kind()) {
            (Kind::New, Kind::Name | Kind::Member | Kind::Type)
                if self.family != Family::Script =>
            {
                let made = self.type_(callee);
                self.add(Term::Static(made))
            }
            (Kind::Macro, _) => self.path(callee, Access::Macro),
            (_, Kind::This | Kind::Super) => {
                let instance = self.value(callee);
                self.add(Term::Static(instance))
            }
            _ => self.path(callee, Access::Call),
        }
    }
}

fn without_type_arguments(callee: Node) -> Node {
    if callee.tag() == Tag::Apply {
        callee.children().next().unwrap_or(callee)
    } else {
        callee
    }
}

/// The name of the member that `callee` is, or else `callee` itself.
fn last_part(callee: Node) -> Node {
    let callee = without_type_arguments(callee);
    match callee.kind() {
        Kind::Member => callee.get(Role::Name).unwrap_or(callee),
        _ => callee,
    }
}
