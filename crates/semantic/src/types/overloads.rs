//! How well an argument fits a parameter, which overload a call means, and what it tells of type
//! parameters.

use coderec_syntax::{DeclKind, Family, Shape, Term};

use super::invoke::Call;
use super::ty::Bindings;
use super::{Member, Ty, Types};

/// The fit of an argument that cannot be passed. An unknown one has the fit 0.
pub(super) const MISFIT: i32 = -100;

/// The names of the type that every value has.
const TOP: [&str; 4] = ["Object", "Any", "object", "Serializable"];

impl<'g> Types<'g> {
    /// The overload that a call means, unless none takes as many arguments.
    pub(super) fn choose<'m>(
        &mut self,
        members: &'m [Member<'g>],
        call: Call,
    ) -> Option<&'m Member<'g>> {
        let family = self.family(call.file);
        let terms = self.terms(call.file);
        let args = terms.list(call.args);
        let takes = |member: &&Member| {
            self.signature(member.symbol).is_none_or(|it| {
                let most = self.terms(member.symbol.file).list(it.params).len();
                // An extension that is called as a plain function takes its receiver first.
                let most = most
                    + usize::from(
                        family == Family::CSharp && it.receiver != coderec_syntax::TermId::UNKNOWN,
                    );
                args.len() >= usize::from(it.required.min(24))
                    && (it.is_variadic || args.len() <= most)
            })
        };
        let counts = family.has_overloads()
            && family != Family::Rust
            && (family != Family::C || members.len() > 1);
        let candidates: Vec<&Member> = members.iter().filter(|it| !counts || takes(it)).collect();
        if candidates.len() < 2 || !family.has_overloads() {
            return candidates.first().copied();
        }
        let is_named = |at: usize| matches!(terms.get(args[at]), Term::Named(..));
        let actual = self.each(call.file, call.args);
        let mut score = |member: &Member<'g>| {
            let Some(signature) = self.signature(member.symbol) else {
                return 0;
            };
            let params = self.each(member.symbol.file, signature.params);
            let pairs = params
                .iter()
                .zip(actual.iter())
                .enumerate()
                .filter(|(at, _)| !is_named(*at));
            let fits = pairs.map(|(_, (param, arg))| self.fit(&member.bindings.apply(param), arg));
            2 * fits.sum::<i32>() - i32::from(signature.is_variadic)
        };
        let scored: Vec<i32> = candidates.iter().take(64).map(|it| score(it)).collect();
        scored
            .iter()
            .position(|it| Some(it) == scored.iter().max())
            .map(|at| candidates[at])
    }

    /// From [`MISFIT`] up to 4, for the very same type.
    pub(super) fn fit(&mut self, param: &Ty<'g>, arg: &Ty<'g>) -> i32 {
        match (param, arg) {
            (Ty::This(param), _) => self.fit(param, arg),
            (_, Ty::This(arg)) => self.fit(param, arg),
            (Ty::External(_, name, _), _) if TOP.contains(name) => i32::from(*arg != Ty::Unknown),
            (Ty::Generic(_), _) => i32::from(*arg != Ty::Unknown),
            (Ty::External(Shape::Number | Shape::Bool, "", _), Ty::External(Shape::Null, ..)) => {
                MISFIT
            }
            (Ty::Unknown | Ty::Union(_), _)
            | (_, Ty::Unknown | Ty::Union(_) | Ty::External(Shape::Null, ..)) => 0,
            (Ty::Static(_), Ty::Static(_))
            | (Ty::Signature(..), Ty::Signature(..) | Ty::Function(_)) => 3,
            (Ty::Own(symbol, _), Ty::Signature(..) | Ty::Function(_)) => {
                if symbol.get(self.project).kind == DeclKind::Interface {
                    1
                } else {
                    MISFIT
                }
            }
            (
                Ty::External(Shape::Other, ..),
                Ty::Static(_) | Ty::Signature(..) | Ty::Function(_),
            ) => 0,
            (_, Ty::External(Shape::Other, "", _)) => 0,
            (
                Ty::Own(..) | Ty::External(..),
                Ty::Own(..) | Ty::Generic(_) | Ty::Intersection(_),
            ) => {
                let lineage = self.lineage(arg);
                let fits = lineage
                    .iter()
                    .enumerate()
                    .map(|(at, it)| match like(param, it) {
                        4 if at > 0 => 3 - i32::from(at > 1),
                        fit => fit,
                    });
                fits.max().unwrap_or(0)
            }
            (Ty::External(..), Ty::External(..)) => like(param, arg),
            (Ty::Own(..), Ty::External(..))
            | (Ty::Static(_) | Ty::Signature(..), Ty::External(..) | Ty::Own(..)) => MISFIT,
            (Ty::Own(..) | Ty::External(..), Ty::Static(of)) if matches!(**of, Ty::Own(..)) => {
                MISFIT
            }
            _ => 0,
        }
    }

    /// Binds the type parameters in `param` to what stands in their place in `arg`.
    pub(super) fn infer(&mut self, param: &Ty<'g>, arg: &Ty<'g>, bindings: &mut Bindings<'g>) {
        if !param.mentions(|it| matches!(it, Ty::Generic(_))) {
            return;
        }
        let pairs: Vec<(Ty, Ty)> = match (param, arg) {
            (Ty::Generic(id), _) => {
                bindings.bind(*id, arg);
                // `F: Fn() -> T` tells `T`.
                let bounds = self.lineage(param);
                bounds
                    .iter()
                    .filter(|it| matches!(it, Ty::Signature(..)))
                    .map(|it| (it.clone(), arg.clone()))
                    .collect()
            }
            (Ty::Static(param), Ty::Static(arg)) => vec![(Ty::clone(param), Ty::clone(arg))],
            (Ty::Union(options) | Ty::Intersection(options), _) => options
                .iter()
                .rev()
                .map(|it| (it.clone(), arg.clone()))
                .collect(),
            (Ty::Signature(_, result), _) => self
                .as_function(arg)
                .map(|it| (Ty::clone(result), it.1))
                .into_iter()
                .collect(),
            (Ty::Own(_, params) | Ty::External(_, _, params), _) => {
                let same = self
                    .lineage(arg)
                    .iter()
                    .find(|it| like(param, it) > 1)
                    .cloned()
                    .unwrap_or_default();
                params
                    .iter()
                    .enumerate()
                    .map(|(at, param)| (param.clone(), same.arg(at)))
                    .collect()
            }
            _ => Vec::new(),
        };
        for (param, arg) in pairs.iter().filter(|(_, arg)| *arg != Ty::Unknown) {
            self.nested(|this| this.infer(param, arg, bindings));
        }
    }
}

/// How alike two types are by their heads alone.
fn like(param: &Ty, arg: &Ty) -> i32 {
    let is_plain = |shape| matches!(shape, Shape::Text | Shape::Number | Shape::Bool);
    match (param, arg) {
        (Ty::Own(a, _), Ty::Own(b, _)) if a == b => 4,
        (Ty::External(a, x, _), Ty::External(b, y, _)) => match (*a, *b) {
            (Shape::Other, Shape::Other) => 4 * i32::from(x == y && !x.is_empty()),
            (a, b) if a == b => 3 + i32::from(x == y),
            (Shape::Other, plain) | (plain, Shape::Other) if is_plain(plain) => -1,
            (Shape::Other, _) | (_, Shape::Other) => 0,
            _ => MISFIT,
        },
        (_, Ty::Unknown) => 0,
        _ => MISFIT,
    }
}
