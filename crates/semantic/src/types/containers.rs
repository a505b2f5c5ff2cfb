//! The types that loops, indexing, patterns, `await` and `with` take out of a value.

use coderec_syntax::{Access, DeclKind, Family, List, Shape, Term, TermId};

use super::invoke::Call;
use super::members::MemberQuery;
use super::{Found, Ty, Types};
use crate::{FileId, Symbol};

impl<'g> Types<'g> {
    /// Finds the first type among `ty` and its ancestors that has one of `shapes`.
    pub(super) fn shaped(&mut self, ty: &Ty<'g>, shapes: &[Shape]) -> Option<(Shape, Ty<'g>)> {
        self.lineage(ty).iter().find_map(|ancestor| match ancestor {
            Ty::External(shape, ..) if shapes.contains(shape) => Some((*shape, ancestor.clone())),
            _ => None,
        })
    }

    /// Finds the container that `ty` is or inherits from, looking through any pointers.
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

    /// The type of the contents of a value that is not a known container. An external type without
    /// arguments cannot hold one of the repository's types, but anything else might.
    pub(super) fn opaque(ty: &Ty<'g>) -> Ty<'g> {
        if matches!(ty, Ty::External(_, _, args) if args.is_empty()) {
            Ty::foreign()
        } else {
            Ty::Unknown
        }
    }

    /// The type of the variable in a loop over `ty`.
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

    /// The type of a key of `ty`, which is a number for anything but a map or a channel.
    pub(super) fn key(&mut self, ty: &Ty<'g>) -> Ty<'g> {
        match self.container(ty) {
            Some((Shape::Map | Shape::Channel, container)) => container.arg(0),
            Some(_) => Ty::shaped(Shape::Number, []),
            None => Self::opaque(ty),
        }
    }

    /// The type of `value[index]`.
    pub(super) fn indexed(&mut self, family: Family, ty: &Ty<'g>) -> Ty<'g> {
        match (self.container(ty), ty) {
            // The brackets hold the type arguments of a generic function or type.
            (_, Ty::Function(_)) => ty.clone(),
            (_, Ty::Static(of)) if matches!(**of, Ty::Own(..)) => ty.clone(),
            (Some((Shape::Map, map)), _) => map.arg(1),
            // In C we do not distinguish a pointer from what it points to.
            (None, Ty::Own(..)) if family == Family::C => ty.clone(),
            _ => self.item(family, ty),
        }
    }

    /// The type at position `at` when `ty` is destructured.
    pub(super) fn part(&mut self, family: Family, ty: &Ty<'g>, at: usize) -> Ty<'g> {
        match self.container(ty) {
            Some((Shape::Tuple, tuple)) => tuple.arg(at),
            _ => self.indexed(family, ty),
        }
    }

    /// The type after `await` or `?`. JavaScript can await any value, and gets it back.
    pub(super) fn unwrapped(&mut self, family: Family, ty: &Ty<'g>) -> Ty<'g> {
        match self.shaped(ty, &[Shape::Future, Shape::Option, Shape::Result]) {
            Some((_, wrapper)) => wrapper.arg(0),
            None if family == Family::Script => ty.clone(),
            None => Self::opaque(ty),
        }
    }

    /// The type that Python's `with ... as` binds.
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
        // A generator under `@contextmanager` binds what it yields.
        self.shaped(ty, &[Shape::List])
            .map_or_else(|| ty.clone(), |(_, generator)| generator.arg(0))
    }

    /// The type of `field` once the term `of` has matched `pattern`, which names a struct or a
    /// variant of an enum.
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
        let query = MemberQuery {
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
                    query,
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
