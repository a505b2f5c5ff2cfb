//! Scores how well an argument fits a parameter, chooses between overloads, and infers type
//! parameters from arguments.

use coderec_syntax::{DeclKind, Family, Shape, Term};

use super::invoke::Call;
use super::ty::Bindings;
use super::{Member, Ty, Types};

/// The fit of an argument that cannot be passed. It is low enough to outweigh the other arguments.
/// An argument of unknown type has the fit 0.
pub(super) const MISFIT: i32 = -100;

/// The names of the types that accept any value.
const TOP_TYPES: [&str; 4] = ["Object", "Any", "object", "Serializable"];

/// The fit of an argument that has exactly the parameter's type.
const EXACT_FIT: i32 = 4;

/// At most this many overloads are scored, which bounds the work on generated code.
const MAX_SCORED_OVERLOADS: usize = 64;

impl<'g> Types<'g> {
    /// Chooses the overload that a call refers to. Returns `None` if none takes that many
    /// arguments.
    pub(super) fn choose<'m>(
        &mut self,
        members: &'m [Member<'g>],
        call: Call,
    ) -> Option<&'m Member<'g>> {
        let family = self.family(call.file);
        let terms = self.terms(call.file);
        let args = terms.list(call.args);
        let takes = |member: &&Member| {
            self.signature(member.symbol).is_none_or(|signature| {
                let most = self.terms(member.symbol.file).list(signature.params).len();
                // An extension that is called as a plain function takes its receiver first.
                let most = most
                    + usize::from(
                        family == Family::CSharp
                            && signature.receiver != coderec_syntax::TermId::UNKNOWN,
                    );
                args.len() >= usize::from(signature.required.min(24))
                    && (signature.is_variadic || args.len() <= most)
            })
        };
        let checks_arity = family.has_overloads()
            && family != Family::Rust
            && (family != Family::C || members.len() > 1);
        let candidates: Vec<&Member> = members
            .iter()
            .filter(|member| !checks_arity || takes(member))
            .collect();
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
            // Doubling the sum leaves room to break a tie against a variadic overload.
            2 * fits.sum::<i32>() - i32::from(signature.is_variadic)
        };
        let scored: Vec<i32> = candidates
            .iter()
            .take(MAX_SCORED_OVERLOADS)
            .map(|member| score(member))
            .collect();
        scored
            .iter()
            .position(|score| Some(score) == scored.iter().max())
            .map(|at| candidates[at])
    }

    /// Scores how well `arg` fits `param`, from [`MISFIT`] up to [`EXACT_FIT`].
    pub(super) fn fit(&mut self, param: &Ty<'g>, arg: &Ty<'g>) -> i32 {
        match (param, arg) {
            (Ty::This(param), _) => self.fit(param, arg),
            (_, Ty::This(arg)) => self.fit(param, arg),
            (Ty::External(_, name, _), _) if TOP_TYPES.contains(name) => {
                i32::from(*arg != Ty::Unknown)
            }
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
                let fits = lineage.iter().enumerate().map(|(at, ancestor)| {
                    match head_fit(param, ancestor) {
                        // A nearer ancestor fits better than a farther one.
                        EXACT_FIT if at > 0 => 3 - i32::from(at > 1),
                        fit => fit,
                    }
                });
                fits.max().unwrap_or(0)
            }
            (Ty::External(..), Ty::External(..)) => head_fit(param, arg),
            (Ty::Own(..), Ty::External(..))
            | (Ty::Static(_) | Ty::Signature(..), Ty::External(..) | Ty::Own(..)) => MISFIT,
            (Ty::Own(..) | Ty::External(..), Ty::Static(of)) if matches!(**of, Ty::Own(..)) => {
                MISFIT
            }
            _ => 0,
        }
    }

    /// Binds the type parameters in `param` to the types in the same places in `arg`.
    pub(super) fn infer(&mut self, param: &Ty<'g>, arg: &Ty<'g>, bindings: &mut Bindings<'g>) {
        if !param.mentions(|ty| matches!(ty, Ty::Generic(_))) {
            return;
        }
        let pairs: Vec<(Ty, Ty)> = match (param, arg) {
            (Ty::Generic(id), _) => {
                bindings.bind(*id, arg);
                // A bound such as `F: Fn() -> T` also determines `T`.
                let bounds = self.lineage(param);
                bounds
                    .iter()
                    .filter(|bound| matches!(bound, Ty::Signature(..)))
                    .map(|bound| (bound.clone(), arg.clone()))
                    .collect()
            }
            (Ty::Static(param), Ty::Static(arg)) => vec![(Ty::clone(param), Ty::clone(arg))],
            (Ty::Union(options) | Ty::Intersection(options), _) => options
                .iter()
                .rev()
                .map(|option| (option.clone(), arg.clone()))
                .collect(),
            (Ty::Signature(_, result), _) => self
                .as_function(arg)
                .map(|(_, given)| (Ty::clone(result), given))
                .into_iter()
                .collect(),
            (Ty::Own(_, params) | Ty::External(_, _, params), _) => {
                let same = self
                    .lineage(arg)
                    .iter()
                    .find(|ancestor| head_fit(param, ancestor) > 1)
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

/// Scores how well two types fit, ignoring their type arguments.
fn head_fit(param: &Ty, arg: &Ty) -> i32 {
    let is_plain = |shape| matches!(shape, Shape::Text | Shape::Number | Shape::Bool);
    match (param, arg) {
        (Ty::Own(a, _), Ty::Own(b, _)) if a == b => EXACT_FIT,
        (Ty::External(a, x, _), Ty::External(b, y, _)) => match (*a, *b) {
            (Shape::Other, Shape::Other) => EXACT_FIT * i32::from(x == y && !x.is_empty()),
            (a, b) if a == b => 3 + i32::from(x == y),
            (Shape::Other, plain) | (plain, Shape::Other) if is_plain(plain) => -1,
            (Shape::Other, _) | (_, Shape::Other) => 0,
            _ => MISFIT,
        },
        (_, Ty::Unknown) => 0,
        _ => MISFIT,
    }
}
