//! Binds each site of a file to the declarations that its scopes and types lead to.

use coderec_syntax::{DeclKind, Family, Site, SiteKind, Term, Terms};
use rustc_hash::FxHashSet;

use super::{Call, CallTarget, Calls, Obstacle, UnresolvedCall, Via};
use crate::types::{Callee, Found, Member, Ty, Types};
use crate::{FileId, Graph, Symbol};

/// The members through which a function, a class or a module is called, though none declares them.
const IMPLIED_MEMBERS: [&str; 4] = ["call", "apply", "new", "default"];

pub(super) struct KnownNames<'g> {
    /// Every name under which a member may lead into the repository. A call of any other member
    /// needs no evaluation.
    callable: FxHashSet<&'g str>,
    /// The names of the repository's functions and types.
    declared: FxHashSet<&'g str>,
}

impl<'g> KnownNames<'g> {
    pub fn of(graph: &'g Graph) -> Self {
        let mut callable = FxHashSet::from_iter(IMPLIED_MEMBERS);
        let mut declared = FxHashSet::default();
        for summary in graph.project.files().filter_map(|(_, file)| file.summary()) {
            callable.extend(summary.names());
            callable.extend(summary.terms.member_names());
            for decl in &summary.decls {
                if decl.kind == DeclKind::Function || decl.kind.is_type() {
                    declared.insert(decl.name.as_str());
                }
            }
        }
        Self { callable, declared }
    }
}

pub(super) struct Binder<'g> {
    graph: &'g Graph,
    names: &'g KnownNames<'g>,
    types: Types<'g>,
    found: Calls,
}

impl<'g> Binder<'g> {
    pub fn new(graph: &'g Graph, names: &'g KnownNames<'g>) -> Self {
        Self {
            graph,
            names,
            types: Types::new(graph, graph.extensions()),
            found: Calls::default(),
        }
    }

    /// The calls that `files` make, without those that are dispatched.
    pub fn bind(mut self, files: &[FileId]) -> Calls {
        for &file in files {
            if let Some(summary) = self.graph.project[file].summary() {
                self.bind_file(file, &summary.terms);
            }
        }
        self.found.targets.sort_unstable();
        self.found.targets.dedup();
        self.found
    }

    fn bind_file(&mut self, file: FileId, terms: &Terms) {
        for site in &terms.sites {
            let term = terms.get(site.callee);
            let name = terms.word(site.name);
            let is_foreign = matches!(term, Term::Member { .. })
                && !name.is_empty()
                && !self.names.callable.contains(name);
            if site.kind == SiteKind::Value {
                if !is_foreign {
                    self.bind_value(file, site);
                }
                continue;
            }
            self.found.sites += 1;
            if is_foreign || !self.bind_call(file, site, term, name) {
                self.found.outside += 1;
            }
        }
    }

    fn is_auxiliary(&self, file: FileId, site: &Site) -> bool {
        site.is_test || !self.graph.project[file].role.ships()
    }

    fn push(
        &mut self,
        from: FileId,
        site: &Site,
        callee: Symbol,
        via: Via,
        receiver: Option<Symbol>,
    ) {
        self.found.targets.push(CallTarget {
            file: from,
            node: site.node,
            via,
            callee,
        });
        self.found.bound.push(Call {
            callee,
            from,
            line: site.line,
            caller: site.caller,
            via,
            is_auxiliary: self.is_auxiliary(from, site),
            receiver,
            node: Some(site.node),
            span: site.span,
        });
    }

    /// Binds a name that is passed on, if it is that of a function.
    fn bind_value(&mut self, file: FileId, site: &Site) {
        for found in self.types.denoted(file, site.callee) {
            let Found::Members(members) = found else {
                continue;
            };
            let symbol = members[0].symbol;
            let signature = self.types.signature(symbol);
            if symbol.get(&self.graph.project).kind != DeclKind::Variable
                && signature.is_some_and(|signature| !signature.is_accessor)
            {
                self.push(file, site, symbol, Via::Value, None);
            }
        }
    }

    /// Binds a call, and says whether it leads into the repository, or may.
    fn bind_call(&mut self, file: FileId, site: &Site, term: Term, name: &str) -> bool {
        let callees = self.callees(file, site, term, name);
        let mut declared: Vec<&Member> = Vec::new();
        for callee in &callees {
            match callee {
                Callee::Held(member) => self.push(file, site, member.symbol, Via::Held, None),
                Callee::Declared(member) => declared.push(member),
                _ => {}
            }
        }
        let Some(first) = declared.first() else {
            return self.record_unresolved(file, site, name, &callees);
        };

        let is_agreed = declared.len() == callees.len()
            && declared.iter().all(|member| member.symbol == first.symbol);
        for member in declared {
            let receiver = match &member.bindings.receiver {
                Some(receiver) => self.open_receiver(file, term, receiver),
                None => None,
            };
            let via = if is_agreed && member.is_sure {
                Via::Binding
            } else {
                Via::Possible
            };
            self.push(file, site, member.symbol, via, receiver);
        }
        true
    }

    /// What a site calls, for each type that its receiver may have.
    fn callees(&mut self, file: FileId, site: &Site, term: Term, name: &str) -> Vec<Callee<'g>> {
        let family = self.graph.project[file].family();
        // A constructor is reached through its type as a value. Python's `cls` alone is a
        // parameter.
        let constructs = matches!(term, Term::Static(_)) && family != Some(Family::Python)
            || family == Some(Family::Ruby) && name == "new";
        let mut callees = Vec::new();
        for found in self.types.denoted(file, site.callee) {
            callees.push(match self.types.callee(file, found, site.args) {
                Callee::Declared(member) if site.kind == SiteKind::Indirect => Callee::Held(member),
                Callee::Held(member) if constructs => Callee::Declared(member),
                callee => callee,
            });
        }
        callees
    }

    /// Records a call that is bound to nothing if it may still lead into the repository, and says
    /// whether it may.
    fn record_unresolved(
        &mut self,
        file: FileId,
        site: &Site,
        name: &str,
        callees: &[Callee],
    ) -> bool {
        let obstacle = callees.iter().find_map(|callee| match callee {
            Callee::Unknown if !name.is_empty() && self.names.declared.contains(name) => {
                Some(Obstacle::Receiver)
            }
            Callee::Value | Callee::Held(_) => Some(Obstacle::Value),
            _ => None,
        });
        let Some(obstacle) = obstacle else {
            return false;
        };
        self.found.unresolved.push(UnresolvedCall {
            from: file,
            line: site.line,
            caller: site.caller,
            node: site.node,
            span: site.span,
            name: coderec_source::redact::clean(name).into(),
            obstacle,
            is_auxiliary: self.is_auxiliary(file, site),
        });
        true
    }

    /// The declared type of a receiver whose value may be of a subtype.
    fn open_receiver(&mut self, file: FileId, callee: Term, receiver: &Ty<'g>) -> Option<Symbol> {
        let terms = &self.graph.project[file].summary()?.terms;
        let family = self.graph.project[file].family()?;
        if let Term::Member { of, .. } = callee {
            let written = match terms.get(of) {
                Term::Static(inner) => terms.get(inner),
                other => other,
            };
            // A call on a type by its name runs that type's own function. In Rust the name may be
            // that of a trait, whose implementations run instead.
            let is_named_type = match self.types.of(file, of) {
                Ty::Static(instance) => matches!(*instance, Ty::Own(..)),
                _ => false,
            };
            if is_named_type && family != Family::Rust || matches!(written, Term::Super(_)) {
                return None;
            }
        }
        let lineage = self.types.lineage(receiver);
        lineage.iter().find_map(super::dispatch::own_symbol)
    }
}
