//! The representation of types, and the substitution of type parameters.

use std::rc::Rc;

use coderec_syntax::{List, Shape};

use crate::{FileId, Symbol, Target};

/// Types are inspected no deeper than this. They may share parts, and so be exponentially large.
const MAX_NESTING: u8 = 5;
/// A union of more types than this is treated as unknown.
const MAX_UNION: usize = 48;

pub(crate) type Args<'g> = Rc<[Ty<'g>]>;

/// Identifies a type parameter by its file and its index in that file.
pub(crate) type GenericId = (FileId, u32);

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Ty<'g> {
    #[default]
    Unknown,
    Module(Target),
    /// A value of a type of the repository.
    Own(Symbol, Args<'g>),
    /// A value of an external type. The name is empty if it is not known.
    External(Shape, &'g str, Args<'g>),
    Generic(GenericId),
    /// The receiver of a method, which has this type or a subtype.
    This(Rc<Ty<'g>>),
    /// A type itself, as opposed to a value of it. Every external name is treated as one, since we
    /// cannot tell what it is.
    Static(Rc<Ty<'g>>),
    /// A declared function, with its overloads.
    Function(Rc<[Member<'g>]>),
    /// The types of a function's parameters and of its result.
    Signature(Args<'g>, Rc<Ty<'g>>),
    /// An object literal or an object type, whose members are a list of terms.
    Object(FileId, List, Rc<Bindings<'g>>),
    Union(Args<'g>),
    Intersection(Args<'g>),
}

/// A declaration, with the type arguments through which it was reached.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Member<'g> {
    pub symbol: Symbol,
    pub bindings: Bindings<'g>,
    /// Whether it is certain that nothing external is meant instead.
    pub is_sure: bool,
}

impl Member<'_> {
    pub fn plain(symbol: Symbol) -> Self {
        Self {
            symbol,
            bindings: Bindings::default(),
            is_sure: true,
        }
    }
}

/// The types to substitute for type parameters, and for the receiver.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Bindings<'g> {
    pub generics: Vec<(GenericId, Ty<'g>)>,
    pub receiver: Option<Ty<'g>>,
}

impl<'g> Bindings<'g> {
    pub fn get(&self, id: GenericId) -> Option<&Ty<'g>> {
        self.generics
            .iter()
            .find(|(own, _)| *own == id)
            .map(|(_, ty)| ty)
    }

    /// Binds a type parameter, unless it is bound already or `ty` says nothing.
    pub fn bind(&mut self, id: GenericId, ty: &Ty<'g>) {
        if !matches!(ty, Ty::Unknown | Ty::External(Shape::Null, ..)) && self.get(id).is_none() {
            self.generics.push((id, ty.clone()));
        }
    }

    /// Substitutes the bound types in `ty`.
    pub fn apply(&self, ty: &Ty<'g>) -> Ty<'g> {
        if self.generics.is_empty() && self.receiver.is_none() {
            ty.clone()
        } else {
            self.substitute(ty, MAX_NESTING)
        }
    }

    fn substitute(&self, ty: &Ty<'g>, depth: u8) -> Ty<'g> {
        let Some(depth) = depth.checked_sub(1) else {
            return Ty::Unknown;
        };
        let all = |args: &Args<'g>| {
            // Sharing the empty list saves an allocation.
            if args.is_empty() {
                args.clone()
            } else {
                args.iter().map(|arg| self.substitute(arg, depth)).collect()
            }
        };
        match ty {
            Ty::Generic(id) => self.get(*id).unwrap_or(ty).clone(),
            Ty::This(_) => self.receiver.as_ref().unwrap_or(ty).clone(),
            Ty::Own(symbol, args) => Ty::Own(*symbol, all(args)),
            Ty::External(shape, name, args) => Ty::External(*shape, name, all(args)),
            Ty::Static(of) => self.substitute(of, depth).into_static(),
            Ty::Signature(params, result) => {
                Ty::Signature(all(params), self.substitute(result, depth).into())
            }
            Ty::Union(options) => Ty::union(all(options).iter().cloned()),
            Ty::Intersection(parts) => Ty::Intersection(all(parts)),
            Ty::Object(file, members, inner) if !self.generics.is_empty() => {
                let own = inner
                    .generics
                    .iter()
                    .map(|(id, ty)| (*id, self.substitute(ty, depth)));
                let outer = self
                    .generics
                    .iter()
                    .filter(|(id, _)| id.0 == *file && inner.get(*id).is_none());
                let generics = own.chain(outer.cloned()).collect();
                Ty::Object(
                    *file,
                    *members,
                    Bindings {
                        generics,
                        receiver: None,
                    }
                    .into(),
                )
            }
            _ => ty.clone(),
        }
    }
}

impl<'g> Ty<'g> {
    pub fn shaped(shape: Shape, args: impl IntoIterator<Item = Self>) -> Self {
        Self::External(shape, "", args.into_iter().collect())
    }

    /// An external value of which nothing more is known.
    pub fn foreign() -> Self {
        Self::shaped(Shape::Other, [])
    }

    pub fn into_static(self) -> Self {
        if self == Self::Unknown {
            self
        } else {
            Self::Static(self.into())
        }
    }

    /// Builds the union of `types`, without null. `Unknown` stays among the options, so that the
    /// others are not taken for certain.
    pub fn union(types: impl IntoIterator<Item = Self>) -> Self {
        let mut options: Vec<Self> = Vec::new();
        for ty in types {
            for option in ty
                .options()
                .iter()
                .filter(|option| !matches!(option, Self::External(Shape::Null, ..)))
            {
                if !options
                    .iter()
                    .any(|known| known.is_same(option, MAX_NESTING))
                {
                    options.push(option.clone());
                }
            }
        }
        match options.len() {
            1 => options.remove(0),
            2..=MAX_UNION => Self::Union(options.into()),
            _ => Self::Unknown,
        }
    }

    /// Whether two types are the same down to `depth` levels.
    fn is_same(&self, other: &Self, depth: u8) -> bool {
        let all = |a: &[Self], b: &[Self]| {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.is_same(b, depth - 1))
        };
        match (self, other) {
            _ if depth == 0 => true,
            (Self::Own(a, x), Self::Own(b, y)) => a == b && all(x, y),
            (Self::External(a, _, x), Self::External(b, _, y)) => a == b && all(x, y),
            (Self::This(a), Self::This(b)) | (Self::Static(a), Self::Static(b)) => {
                a.is_same(b, depth - 1)
            }
            (Self::Signature(x, a), Self::Signature(y, b)) => all(x, y) && a.is_same(b, depth - 1),
            (Self::Union(x), Self::Union(y)) | (Self::Intersection(x), Self::Intersection(y)) => {
                all(x, y)
            }
            (Self::Object(a, x, _), Self::Object(b, y, _)) => (a, x) == (b, y),
            (Self::Function(a), Self::Function(b)) => a[0].symbol == b[0].symbol,
            (Self::Module(a), Self::Module(b)) => a == b,
            (Self::Generic(a), Self::Generic(b)) => a == b,
            (Self::Unknown, Self::Unknown) => true,
            _ => false,
        }
    }

    /// Returns the options of a union, or else just this type.
    pub fn options(&self) -> &[Self] {
        if let Self::Union(options) = self {
            options
        } else {
            std::slice::from_ref(self)
        }
    }

    /// Returns the type argument at `at`, or `Unknown` if there is none.
    pub fn arg(&self, at: usize) -> Self {
        match self {
            Self::Own(_, args) | Self::External(_, _, args) => {
                args.get(at).cloned().unwrap_or_default()
            }
            _ => Self::Unknown,
        }
    }

    /// Whether `is` accepts this type or any type inside it.
    pub fn mentions(&self, is: fn(&Self) -> bool) -> bool {
        self.mentions_within(is, MAX_NESTING)
    }

    fn mentions_within(&self, is: fn(&Self) -> bool, depth: u8) -> bool {
        let any =
            |types: &[Self]| depth > 0 && types.iter().any(|ty| ty.mentions_within(is, depth - 1));
        is(self)
            || match self {
                Self::Own(_, args)
                | Self::External(_, _, args)
                | Self::Union(args)
                | Self::Intersection(args) => any(args),
                Self::This(of) | Self::Static(of) | Self::Signature(_, of) => {
                    any(std::slice::from_ref(of))
                }
                _ => false,
            }
    }
}
