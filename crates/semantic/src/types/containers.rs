//! What loops, indexes, patterns, `await` and `with` take out of a value.

use coderec_syntax::{Access, DeclKind, Family, List, Shape, Term, TermId};

use super::invoke::Call;
use super::members::Wanted;
use super::{Found, Ty, Types};
use crate::{FileId, Symbol};

impl<'g> Types<'g> {
    /// The first type in the lineage of `ty` that has one of `shapes`.
    pub(super) fn shaped(&mut self, ty: &Ty<'g>, shapes: &[Shape]) -> Option<(Shape, Ty<'g>)> {
        self.lineage(ty).iter().find_map(|it| match it {
            Ty::External(shape, ..) if shapes.contains(shape) => Some((*shape, it.clone())),
            _ => None,
        })
    }

    /// The same for any container, behind any pointers.
    fn container(&mut self, ty: &Ty<'g>) -> Option<(Shape, Ty<'g>)> {
        use Shape::{Channel, List, Map, Option, Pointer, Query, Result, Tuple};
        match self.shaped(
            ty,
            &[List, Map, Tuple, Channel, Query, Option, Result, Pointer],
        )? {
            (Pointer, pointer) => self.nested(|this| this.container(&pointer.arg(0)))?,
            found => Some(found),
        }
    }

    /// What is in a value that is no known container: nothing of the repository's, if nothing says
    /// that it may be.
    pub(super) fn opaque(ty: &Ty<'g>) -> Ty<'g> {
        if matches!(ty, Ty::External(_, _, args) if args.is_empty()) {
            Ty::foreign()
        } else {
            Ty::Unknown
        }
    }

    pub(super) fn item(&mut self, family: Family, ty: &Ty<'g>) -> Ty<'g> {
        match (self.container(ty), family) {
            (Some((Shape::Map, map)), Family::Python) => map.arg(0),
            (Some((Shape::Map, map)), Family::Php | Family::Go) => map.arg(1),
            (Some((Shape::Map, map)), _) => Ty::shaped(Shape::Tuple, [map.arg(0), map.arg(1)]),
            (Some((Shape::Tuple, Ty::External(_, _, parts))), _) => {
                Ty::union(parts.iter().cloned())
            }
            (Some((_, list)), _) => list.arg(0),
            // A loop over an enum gives its members.
            (None, _) => match ty {
                Ty::Static(of) if matches!(**of, Ty::Own(..)) => Ty::clone(of),
                _ => Self::opaque(ty),
            },
        }
    }

    pub(super) fn key(&mut self, ty: &Ty<'g>) -> Ty<'g> {
        match self.container(ty) {
            Some((Shape::Map | Shape::Channel, it)) => it.arg(0),
            Some(_) => Ty::shaped(Shape::Number, []),
            None => Self::opaque(ty),
        }
    }

    pub(super) fn indexed(&mut self, family: Family, ty: &Ty<'g>) -> Ty<'g> {
        match (self.container(ty), ty) {
            // A generic function or type with its arguments.
            (_, Ty::Function(_)) => ty.clone(),
            (_, Ty::Static(of)) if matches!(**of, Ty::Own(..)) => ty.clone(),
            (Some((Shape::Map, map)), _) => map.arg(1),
            // A pointer is not told from what it points to.
            (None, Ty::Own(..)) if family == Family::C => ty.clone(),
            _ => self.item(family, ty),
        }
    }

    pub(super) fn part(&mut self, family: Family, ty: &Ty<'g>, at: usize) -> Ty<'g> {
        match self.container(ty) {
            Some((Shape::Tuple, tuple)) => tuple.arg(at),
            _ => self.indexed(family, ty),
        }
    }

    pub(super) fn unwrapped(&mut self, family: Family, ty: &Ty<'g>) -> Ty<'g> {
        match self.shaped(ty, &[Shape::Future, Shape::Option, Shape::Result]) {
            Some((_, wrapper)) => wrapper.arg(0),
            None if family == Family::Script => ty.clone(),
            None => Self::opaque(ty),
        }
    }

    pub(super) fn entered(&mut self, file: FileId, ty: &Ty<'g>) -> Ty<'g> {
        let call = Call {
            file,
            type_args: List::EMPTY,
            args: List::EMPTY,
        };
        for name in ["__enter__", "__aenter__"] {
            if let found @ Found::Members(_) = self.member(file, ty, name, Access::Call) {
                let result = self.result(call, found);
                return self.unwrapped(Family::Script, &result);
            }
        }
        // A generator that is made a context manager gives what it yields.
        self.shaped(ty, &[Shape::List])
            .map_or_else(|| ty.clone(), |(_, generator)| generator.arg(0))
    }

    /// A field of `of`, which has matched `pattern`: a struct, or a variant of an enum.
    pub(super) fn payload(
        &mut self,
        file: FileId,
        of: TermId,
        pattern: TermId,
        field: &'g str,
    ) -> Ty<'g> {
        let whole = self.of(file, of);
        let family = self.family(file);
        let Some(found) = self.denoted(file, pattern).into_iter().next() else {
            return Ty::Unknown;
        };
        let wanted = Wanted {
            from: file,
            name: field,
            access: Access::Value,
            is_static: false,
        };
        let found = match &found {
            Found::Members(members)
                if members[0].symbol.get(self.project).kind == DeclKind::Variant =>
            {
                let variant = members[0].symbol;
                let (Term::Object(fields), Some(decl)) =
                    (self.term_of(variant), variant.get(self.project).parent)
                else {
                    return Ty::Unknown;
                };
                let args = if let Ty::Own(_, args) = &whole {
                    &args[..]
                } else {
                    &[]
                };
                self.object_member(
                    variant.file,
                    fields,
                    &self.bindings(Symbol { decl, ..variant }, args),
                    wanted,
                )
            }
            _ => match self.value_of(family, found) {
                Ty::Static(made) => match &*made {
                    Ty::External(
                        _,
                        name @ ("Some" | "Ok" | "Err" | "Ready" | "Borrowed" | "Owned"),
                        _,
                    ) => {
                        let inside = |ty: &Ty<'g>| match ty {
                            Ty::External(Shape::Other, ..) => Self::opaque(ty),
                            Ty::External(..) => ty.arg(usize::from(*name == "Err")),
                            _ => Ty::Unknown,
                        };
                        return Ty::union(whole.options().iter().map(inside));
                    }
                    Ty::External(..) => return Self::opaque(&whole),
                    made => self.member(file, made, field, Access::Value),
                },
                _ => Found::Nothing,
            },
        };
        self.value_of(family, found)
    }
}
