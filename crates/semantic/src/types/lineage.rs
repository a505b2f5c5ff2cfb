//! The receiver of a method, and the types whose members a type has.

use coderec_syntax::{DeclKind, Family, Flags, Term, TermId};

use super::ty::Args;
use super::{Ty, Types};
use crate::Symbol;
use crate::resolve::Scope;

/// No more of a type's ancestors are searched.
const MAX_ANCESTORS: usize = 64;

impl<'g> Types<'g> {
    /// The receiver of the members of `owner`: a type, an `impl` block, or a function outside its
    /// type.
    pub(super) fn this(&mut self, owner: Symbol) -> Ty<'g> {
        match (owner.get(self.project).kind, self.term_of(owner)) {
            (DeclKind::Impl, Term::Class { subject, .. }) => self.of(owner.file, subject),
            (_, Term::Class { generics, .. }) => {
                Ty::This(Ty::Own(self.search.whole(owner), self.each(owner.file, generics)).into())
            }
            _ if let Some(subject) = self.search.subject(owner) => {
                Ty::This(Ty::Own(subject, Args::default()).into())
            }
            (_, Term::Signature(signature)) => self.of(owner.file, signature.receiver),
            _ => Ty::Unknown,
        }
    }

    /// The values whose members a bare name may mean, the innermost first.
    pub(super) fn implicit_receivers(&mut self, scope: Scope) -> Vec<Ty<'g>> {
        let summary = self.search.summary(scope.file);
        let family = self.family(scope.file);
        let mut is_static = true;
        let mut receivers = Vec::new();
        for decl in summary.outward(scope.inner) {
            let symbol = Symbol {
                file: scope.file,
                decl,
            };
            let it = summary.decl(decl);
            let receiver = match self.term_of(symbol) {
                Term::Signature(signature)
                    if signature.receiver == TermId::UNKNOWN && it.subject.is_none()
                        || family == Family::CSharp =>
                {
                    is_static = it.flags.contains(Flags::STATIC);
                    continue;
                }
                Term::Class { .. } if is_static && family == Family::Ruby => {
                    self.this(symbol).into_static()
                }
                _ => self.this(symbol),
            };
            receivers.extend(Some(receiver).filter(|it| *it != Ty::Unknown));
            if matches!(family, Family::Ruby | Family::Elixir) {
                break;
            }
        }
        receivers
    }

    /// `ty`, then what it inherits from, embeds or implements, in the order in which members are
    /// searched.
    pub fn lineage(&mut self, ty: &Ty<'g>) -> Args<'g> {
        let each = |this: &mut Self, types: &[Ty<'g>]| {
            let all = types.iter().flat_map(|it| {
                this.nested(|this| this.lineage(it).to_vec())
                    .unwrap_or_default()
            });
            all.take(MAX_ANCESTORS).collect()
        };
        match ty {
            Ty::This(of) => self.lineage(of),
            Ty::Intersection(parts) => each(self, parts),
            Ty::Generic(id) => {
                let bounds = self.each(id.0, self.terms(id.0).generics[id.1 as usize].bounds);
                // A bound that is a parameter itself could lead in a circle.
                each(
                    self,
                    &bounds
                        .iter()
                        .filter(|it| !matches!(it, Ty::Generic(other) if other >= id))
                        .cloned()
                        .collect::<Vec<_>>(),
                )
            }
            Ty::Own(symbol, args) => {
                let ancestors = self.ancestors(*symbol);
                let bindings = self.bindings(*symbol, args);
                [ty.clone()]
                    .into_iter()
                    .chain(ancestors.iter().map(|it| bindings.apply(it)))
                    .collect()
            }
            _ => [ty.clone()].into(),
        }
    }

    /// In terms of the type's own parameters.
    fn ancestors(&mut self, symbol: Symbol) -> Args<'g> {
        if let Some(known) = self.lineages.get(&symbol) {
            return known.clone();
        }
        self.lineages.insert(symbol, Args::default());
        let mut bases = self.implemented(symbol);
        for part in self.search.parts(symbol) {
            if let Term::Class { bases: list, .. } = self.term_of(part) {
                bases.extend(self.each(part.file, list).iter().cloned());
            }
        }
        let lines: Vec<Args> = bases
            .iter()
            .filter_map(|base| self.nested(|this| this.lineage(base)))
            .collect();
        let mut all: Vec<Ty> = lines
            .iter()
            .flat_map(|line| line.iter().cloned())
            .take(4 * MAX_ANCESTORS)
            .collect();
        if self.family(symbol.file) == Family::Go {
            // The shallowest of Go's embedded types wins.
            all.sort_by_key(|ty| !bases.contains(ty));
        }
        // An ancestor that two bases share comes after both.
        let is_same = |a: &Ty, b: &Ty| match (a, b) {
            (Ty::Own(a, _), Ty::Own(b, _)) => a == b,
            (Ty::External(_, a, _), Ty::External(_, b, _)) => a == b && !a.is_empty(),
            _ => false,
        };
        let own = Ty::Own(symbol, Args::default());
        let is_last = |at: usize| {
            !all[at + 1..]
                .iter()
                .chain([&own])
                .any(|later| is_same(&all[at], later))
        };
        let ancestors: Args = (0..all.len())
            .filter(|at| is_last(*at))
            .take(MAX_ANCESTORS)
            .map(|at| all[at].clone())
            .collect();
        self.lineages.insert(symbol, ancestors.clone());
        ancestors
    }
}
