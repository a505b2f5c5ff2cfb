//! The terms of names: what declares them, and which assignments and type tests reach them.

use super::build::Builder;
use super::{Access, Term, TermId};
use crate::{Bound, DeclId, DeclKind, Family, Flags, Kind, Node, NodeId, Role, Tag};

/// No more assignments than this are merged into one type.
const MAX_MERGED: usize = 6;

/// A place where a variable takes a type, which holds on every path from `from` until `to`.
#[derive(Clone, Copy)]
pub(super) struct Event<'t> {
    from: NodeId,
    to: NodeId,
    /// The target that is assigned, or the type that a test has found.
    node: Node<'t>,
    is_test: bool,
}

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
            (_, Some(id)) if is_shared && !self.decls[id.0 as usize].is_local => {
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
            .take(2000)
            .any(|it| it.kind == DeclKind::Function && it.name == name.text())
    }

    fn free(&mut self, name: Node<'t>, access: Access) -> TermId {
        let scope = self.scope_of(name);
        // A template writes `<loan-table>` for the component `LoanTable`.
        let word = match name.role() == Role::Callee && name.text().contains('-') {
            true => self.word(&crate::summary::pascal_case(name.text())),
            false => self.word(name.identifier()),
        };
        let free = self.add(Term::Free {
            name: word,
            scope,
            access,
        });
        let receivers: Vec<Node> = self
            .lambda_receivers(name)
            .filter(|_| access != Access::Type)
            .take(3)
            .collect();
        receivers
            .into_iter()
            .rev()
            .fold(free, |otherwise, receiver| {
                let of = self.value(receiver);
                let member = self.add(Term::Member {
                    of,
                    name: word,
                    access,
                });
                self.add(Term::Implicit { member, otherwise })
            })
    }

    /// In Kotlin, the `x` of each `x.apply { … }`, `x.run { … }` and `with(x) { … }` around `node`.
    pub fn lambda_receivers(&self, node: Node<'t>) -> impl Iterator<Item = Node<'t>> {
        let around = self
            .around(node)
            .take_while(|it| self.family == Family::Kotlin && it.kind() != Kind::Function);
        around
            .filter(|it| it.kind() == Kind::Lambda && it.role() == Role::Arg)
            .filter_map(|lambda| {
                let call = self.parent(lambda)?;
                let callee = call.get(Role::Callee)?;
                match callee.name() {
                    Some("apply" | "run") => callee.get(Role::Receiver),
                    _ => call
                        .get(Role::Arg)
                        .filter(|it| callee.text() == "with" && it.id() != lambda.id()),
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
        let earlier = events[..events.partition_point(|it| it.from <= name.id())]
            .iter()
            .rev()
            .take(4 * MAX_MERGED);
        let mut reaching = Vec::new();
        for event in earlier
            .filter(|it| !it.is_test || name.id() < it.to)
            .take(MAX_MERGED)
        {
            reaching.push(*event);
            if name.id() < event.to {
                break;
            }
        }
        let terms: Vec<TermId> = reaching
            .iter()
            .map(|it| {
                if it.is_test {
                    self.type_(it.node)
                } else {
                    self.flowing_into(it.node)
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
            .filter(|it| !it.is_test);
        let targets: Vec<Node> = assigned
            .map(|it| it.node)
            .take(MAX_MERGED)
            .chain([binding])
            .collect();
        let terms = targets
            .into_iter()
            .map(|target| self.flowing_into(target))
            .collect();
        self.union(terms)
    }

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
            events.sort_by_key(|it| it.from);
        }
    }

    fn assignment(&mut self, target: Node<'t>) {
        let replaces = |it: Node| {
            it.kind() == Kind::Assign && matches!(it.tag(), Tag::None | Tag::Or | Tag::Coalesce)
        };
        if target.kind() == Kind::Name
            && !(target.role() == Role::Target && self.parent(target).is_some_and(replaces))
        {
            return;
        }
        let Some(bound) = self.scopes.get(target.id()).filter(|it| it.is_reassigned) else {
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
        let is_branch = |it: &Node<'t>| match it.kind() {
            Kind::Block => self
                .parent(*it)
                .is_none_or(|parent| parent.kind() != Kind::With),
            Kind::Loop => self
                .parent(*it)
                .is_none_or(|parent| parent.kind() != Kind::Comprehension),
            Kind::File
            | Kind::Function
            | Kind::Lambda
            | Kind::Case
            | Kind::Catch
            | Kind::Comprehension => true,
            _ => matches!(it.role(), Role::Then | Role::Else),
        };
        self.around(node).find(is_branch).unwrap_or(node)
    }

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
        let callees = match (self.family, test.kind(), test.tag()) {
            (Family::Python, Kind::Call, _) if test.get(Role::Callee)?.text() == "isinstance" => 1,
            (Family::Script | Family::Php | Family::Kotlin, Kind::Binary, Tag::Is) => 0,
            _ => return None,
        };
        let mut operands = test.children().skip(callees);
        operands.next().zip(operands.next())
    }

    fn type_tests(&mut self, node: Node<'t>) {
        let Some(cond) = node.get(Role::Cond) else {
            return;
        };
        let then = node.get(Role::Then);
        let last = then.map(|it| {
            it.children()
                .last()
                .filter(|_| it.kind() == Kind::Block)
                .unwrap_or(it)
        });
        let leaves = last.is_some_and(|it| {
            matches!(
                it.kind(),
                Kind::Return | Kind::Throw | Kind::Continue | Kind::Break
            )
        });
        let mut waiting = vec![(cond, true)];
        while let Some((test, holds)) = waiting.pop() {
            match (test.kind(), test.tag(), self.type_test(test)) {
                (Kind::Unary, Tag::Not, _) => {
                    waiting.extend(test.children().map(|it| (it, !holds)))
                }
                (Kind::Binary, Tag::And, _) => waiting.extend(
                    test.children()
                        .filter(|it| self.type_test(*it).is_some())
                        .map(|it| (it, holds)),
                ),
                (Kind::Binary, Tag::Or, _) => waiting.extend(
                    test.children()
                        .filter(|it| it.tag() == Tag::Not)
                        .map(|it| (it, holds)),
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
