//! The terms of names: what declares them, and which assignments and type tests reach them.

use super::build::Builder;
use super::{Access, Term, TermId};
use crate::{Bound, DeclId, DeclKind, Family, Kind, Node, Role};

/// No more assignments than this are merged into one type.
const MAX_MERGED: usize = 6;

/// No more events than this are looked through for those, which keeps a long function linear.
const MAX_EVENTS: usize = 4 * MAX_MERGED;

/// No more declarations than this are looked through for a function, for the same reason.
const MAX_DECLS: usize = 2000;

/// A name is looked up in the receivers of at most this many lambdas around it.
const MAX_RECEIVERS: usize = 3;

impl<'t> Builder<'t, '_> {
    pub fn name(&mut self, name: Node<'t>, access: Access) -> TermId {
        let Some(bound) = self.scopes.get(name.id()) else {
            return self.free(name, access);
        };
        let declarer = name.at(bound.declarer);
        let scope = name.at(bound.scope);
        let is_shared = matches!(scope.kind(), Kind::File | Kind::Namespace);
        let decl = self
            .decl_of
            .get(&bound.binding)
            .or(self.decl_of.get(&bound.declarer))
            .copied();
        let term = match (declarer.kind(), decl) {
            (Kind::Import, _) if is_shared => return self.free(name, access),
            (Kind::Import, _) => match self.imports.get(&declarer.id()) {
                Some(&import) => Term::Imported {
                    name: self.word(name.identifier()),
                    import,
                    access,
                },
                None => return TermId::UNKNOWN,
            },
            (Kind::TypeParam, _) => Term::Static(self.generic(declarer)),
            (Kind::Lambda, _) => return self.value(declarer),
            (_, Some(id)) if is_shared && !self.decl(id).is_local => {
                return self.free(name, access);
            }
            (_, Some(id)) => Term::Decl(id),
            // Kotlin calls a variable only where no function has its name.
            _ if self.family == Family::Kotlin
                && access == Access::Call
                && self.declares_function(name) =>
            {
                return self.free(name, access);
            }
            _ => return self.variable(name, bound),
        };
        self.add(term)
    }

    fn declares_function(&self, name: Node) -> bool {
        self.decls
            .iter()
            .take(MAX_DECLS)
            .any(|decl| decl.kind == DeclKind::Function && decl.name == name.text())
    }

    /// The term of a name that no local scope binds.
    fn free(&mut self, name: Node<'t>, access: Access) -> TermId {
        let scope = self.scope_of(name);
        // A template writes `<loan-table>` for the component `LoanTable`.
        let word = if name.role() == Role::Callee && name.text().contains('-') {
            self.word(&crate::summary::pascal_case(name.text()))
        } else {
            self.word(name.identifier())
        };
        let mut term = self.add(Term::Free {
            name: word,
            scope,
            access,
        });
        if access == Access::Type {
            return term;
        }
        let receivers: Vec<Node> = self.lambda_receivers(name).take(MAX_RECEIVERS).collect();
        for receiver in receivers.into_iter().rev() {
            let of = self.value(receiver);
            let member = self.add(Term::Member {
                of,
                name: word,
                access,
            });
            term = self.add(Term::Implicit {
                member,
                otherwise: term,
            });
        }
        term
    }

    /// In Kotlin, the `x` of each `x.apply { … }`, `x.run { … }` and `with(x) { … }` around `node`.
    pub fn lambda_receivers(&self, node: Node<'t>) -> impl Iterator<Item = Node<'t>> {
        let around = self
            .around(node)
            .take_while(|outer| self.family == Family::Kotlin && outer.kind() != Kind::Function);
        around
            .filter(|outer| outer.kind() == Kind::Lambda && outer.role() == Role::Arg)
            .filter_map(|lambda| {
                let call = self.parent(lambda)?;
                let callee = call.get(Role::Callee)?;
                match callee.name() {
                    Some("apply" | "run") => callee.get(Role::Receiver),
                    _ if callee.text() == "with" => call
                        .get(Role::Arg)
                        .filter(|first| first.id() != lambda.id()),
                    _ => None,
                }
            })
    }

    /// The declaration from whose inside a free name is looked up.
    fn scope_of(&self, name: Node<'t>) -> Option<DeclId> {
        let counts = |outer: &Node| match outer.kind() {
            Kind::Namespace => true,
            // A type's own members are not in scope in its list of bases.
            Kind::Class => {
                self.family.is_nominal()
                    && outer
                        .get(Role::Body)
                        .is_some_and(|body| body.id() < name.id())
            }
            Kind::Function => self.family.is_nominal(),
            _ => false,
        };
        if matches!(self.family, Family::Python | Family::Go) {
            return None;
        }
        self.around(name)
            .filter(counts)
            .find_map(|outer| self.decl_at(outer))
    }

    /// The value of a local variable where `name` reads it.
    fn variable(&mut self, name: Node<'t>, bound: Bound) -> TermId {
        let events = self
            .events
            .get(&bound.binding)
            .map_or(&[][..], Vec::as_slice);
        let earlier = events[..events.partition_point(|event| event.from <= name.id())]
            .iter()
            .rev()
            .take(MAX_EVENTS);
        let mut reaching = Vec::new();
        for event in earlier
            .filter(|event| !event.is_test || name.id() < event.to)
            .take(MAX_MERGED)
        {
            reaching.push(*event);
            if name.id() < event.to {
                break;
            }
        }
        let terms: Vec<TermId> = reaching
            .iter()
            .map(|event| {
                if event.is_test {
                    self.type_(event.node)
                } else {
                    self.flowing_into(event.node)
                }
            })
            .collect();
        match reaching.last() {
            Some(last)
                if name.id() < last.to || self.family.is_dynamic() && bound.is_reassigned =>
            {
                match self.union(terms) {
                    // A closure may run after an assignment that is written below it.
                    TermId::UNKNOWN => self.every_value(name.at(bound.binding)),
                    term => term,
                }
            }
            _ => self.flowing_into(name.at(bound.binding)),
        }
    }

    /// Whatever is assigned to a variable, anywhere.
    pub fn every_value(&mut self, binding: Node<'t>) -> TermId {
        let assigned = self
            .events
            .get(&binding.id())
            .into_iter()
            .flatten()
            .filter(|event| !event.is_test);
        let targets: Vec<Node> = assigned
            .map(|event| event.node)
            .take(MAX_MERGED)
            .chain([binding])
            .collect();
        let terms = targets
            .into_iter()
            .map(|target| self.flowing_into(target))
            .collect();
        self.union(terms)
    }
}
