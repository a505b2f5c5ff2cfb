//! Finds the members that are declared away from their type: those of Rust's `impl` blocks, and the
//! extension functions of Kotlin and C#.

use coderec_syntax::{Access, DeclKind, Family, Name, Shape, Space, Term, TermId};
use rustc_hash::FxHashMap;

use super::members::MemberQuery;
use super::overloads::MISFIT;
use super::ty::Bindings;
use super::{Found, Member, Ty, Types};
use crate::resolve::Scope;
use crate::{Graph, Symbol, Target};

/// The type that an `impl` block is for, without its arguments.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Head {
    Own(Symbol),
    External(Shape, Name),
    /// A type parameter, as in a blanket `impl<T>`.
    Any,
}

impl Head {
    fn of(ty: &Ty) -> Option<Self> {
        match ty {
            Ty::Own(symbol, _) => Some(Self::Own(*symbol)),
            Ty::External(Shape::Other, "", _) => None,
            // Vectors and owned strings have the methods of slices and `str`, so they share a key.
            Ty::External(shape @ (Shape::List | Shape::Text), ..) => {
                Some(Self::External(*shape, Name::default()))
            }
            Ty::External(shape, name, _) => Some(Self::External(*shape, (*name).into())),
            Ty::Intersection(parts) => Self::of(parts.first()?),
            Ty::Generic(_) => Some(Self::Any),
            _ => None,
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Extensions {
    /// The `impl` blocks that implement a trait, by their type.
    impls: FxHashMap<Head, Vec<Symbol>>,
    /// The items of all `impl` blocks, by type and name. Inherent items come before those of
    /// traits.
    items: FxHashMap<(Head, Name), Vec<Symbol>>,
    /// The extension functions of Kotlin and C#, by name.
    functions: FxHashMap<Name, Vec<Symbol>>,
}

impl Extensions {
    pub fn of(graph: &Graph) -> Self {
        // The index is built by an evaluator that does not know any extensions yet.
        let none = Self::default();
        let mut this = Self::default();
        let mut types = Types::new(graph, &none);
        for (file, summary) in graph.project.summaries(Family::Rust) {
            for (decl, block) in summary
                .declared_anywhere()
                .filter(|(_, decl)| decl.kind == DeclKind::Impl)
            {
                let Some(head) = Head::of(&types.this(Symbol { file, decl })) else {
                    continue;
                };
                for (decl, item) in summary.members(decl) {
                    let items = this
                        .items
                        .entry((head.clone(), item.name.clone()))
                        .or_default();
                    items.insert(
                        if block.bases.is_empty() {
                            0
                        } else {
                            items.len()
                        },
                        Symbol { file, decl },
                    );
                }
                if !block.bases.is_empty() {
                    this.impls
                        .entry(head)
                        .or_default()
                        .push(Symbol { file, decl });
                }
            }
        }
        for (file, summary) in graph
            .project
            .summaries(Family::Kotlin)
            .chain(graph.project.summaries(Family::CSharp))
        {
            for (decl, declared) in summary.declared_anywhere() {
                if types
                    .signature(Symbol { file, decl })
                    .is_some_and(|signature| signature.receiver != TermId::UNKNOWN)
                {
                    this.functions
                        .entry(declared.name.clone())
                        .or_default()
                        .push(Symbol { file, decl });
                }
            }
        }
        this
    }
}

impl<'g> Types<'g> {
    /// Returns the trait that an `impl` block implements.
    pub fn trait_of(&mut self, block: Symbol) -> Ty<'g> {
        let Term::Class { bases, .. } = self.term_of(block) else {
            return Ty::Unknown;
        };
        self.each(block.file, bases)
            .first()
            .cloned()
            .unwrap_or_default()
    }

    /// Returns the traits that a type implements, in terms of its own type parameters.
    pub(super) fn implemented(&mut self, symbol: Symbol) -> Vec<Ty<'g>> {
        let Some(blocks) = self.extensions.impls.get(&Head::Own(symbol)) else {
            return Vec::new();
        };
        let Ty::This(own) = self.this(symbol) else {
            return Vec::new();
        };
        let traits = blocks.iter().map(|&block| {
            let associated = |this: &mut Self, name| {
                let alias = this.search.declared_in(block, name).into_iter().next();
                let found = alias.map_or(Found::Nothing, |alias| {
                    Found::Members(vec![Member::plain(alias)])
                });
                if let Ty::Static(ty) = this.value_of(Family::Rust, found) {
                    Ty::clone(&ty)
                } else {
                    Ty::Unknown
                }
            };
            // A few standard traits make a type behave like one of the built-in shapes.
            let implemented = match self.trait_of(block) {
                Ty::External(_, name @ ("Iterator" | "IntoIterator"), _) => {
                    Ty::External(Shape::List, name, [associated(self, "Item")].into())
                }
                Ty::External(_, name @ "Future", _) => {
                    Ty::External(Shape::Future, name, [associated(self, "Output")].into())
                }
                Ty::External(_, name @ "Deref", _) => {
                    Ty::External(Shape::Pointer, name, [associated(self, "Target")].into())
                }
                Ty::External(_, name @ "Index", _) => Ty::External(
                    Shape::Map,
                    name,
                    [Ty::Unknown, associated(self, "Output")].into(),
                ),
                Ty::External(_, name, _) => Ty::External(Shape::Other, name, [].into()),
                other => other,
            };
            self.block_bindings(block, &own).apply(&implemented)
        });
        traits.collect()
    }

    fn block_bindings(&mut self, block: Symbol, receiver: &Ty<'g>) -> Bindings<'g> {
        let subject = self.this(block);
        let mut bindings = Bindings::default();
        self.infer(&subject, receiver, &mut bindings);
        bindings
    }

    /// Looks for a member in the `impl` blocks of a type of the repository.
    pub(super) fn impl_member(&mut self, receiver: &Ty<'g>, query: MemberQuery<'g>) -> Found<'g> {
        // `value.name` without a call is always a field.
        if !query.is_static && query.access == Access::Value {
            return Found::Nothing;
        }
        match Head::of(receiver) {
            Some(head @ Head::Own(_)) => {
                self.items(head, receiver, query).unwrap_or(Found::Nothing)
            }
            _ => Found::Nothing,
        }
    }

    fn items(
        &mut self,
        head: Head,
        receiver: &Ty<'g>,
        query: MemberQuery<'g>,
    ) -> Option<Found<'g>> {
        let is_own = matches!(head, Head::Own(_));
        let mut members = Vec::new();
        for &symbol in self.extensions.items.get(&(head, query.name.into()))? {
            let block = Symbol {
                decl: symbol.get(self.project).parent?,
                ..symbol
            };
            let subject = self.this(block);
            if (is_own || self.is_trait_in_scope(block, query))
                && self.may_apply(&subject, receiver)
            {
                members.push(Member {
                    symbol,
                    bindings: self.block_bindings(block, receiver),
                    is_sure: is_own,
                });
            }
        }
        (!members.is_empty()).then_some(Found::Members(members))
    }

    fn is_trait_in_scope(&mut self, block: Symbol, query: MemberQuery) -> bool {
        let Ty::Own(implemented, _) = self.trait_of(block) else {
            return false;
        };
        let name = &implemented.get(self.project).name;
        let is_named = |source: &Name| source.rsplit('.').next() == Some(name);
        self.search.first(Scope::top(query.from), name, Space::Type)
            == Some(Target::Decl(implemented))
            || self
                .search
                .summary(query.from)
                .imports
                .iter()
                .any(|import| is_named(&import.source))
    }

    /// Whether an `impl` block for `subject` may apply to `receiver`, going by their type arguments
    /// and bounds.
    fn may_apply(&mut self, subject: &Ty<'g>, receiver: &Ty<'g>) -> bool {
        match subject {
            Ty::Generic(_) => {
                let bounds = self.lineage(subject);
                bounds
                    .iter()
                    .filter(|bound| matches!(bound, Ty::Own(..)))
                    .all(|bound| self.fit(bound, receiver) > 0)
            }
            Ty::Own(_, args) | Ty::External(_, _, args) => args
                .iter()
                .enumerate()
                .all(|(at, arg)| self.fit(arg, &receiver.arg(at)) != MISFIT),
            _ => true,
        }
    }

    /// Looks for a member that `receiver` does not declare or inherit.
    pub(super) fn extension(
        &mut self,
        receiver: &Ty<'g>,
        query: MemberQuery<'g>,
    ) -> Option<Found<'g>> {
        match self.family(query.from) {
            Family::Rust if query.access == Access::Call && *receiver != Ty::Unknown => {
                let instance = if let Ty::Static(instance) = receiver {
                    instance
                } else {
                    receiver
                };
                let head = Head::of(instance).filter(|head| matches!(head, Head::External(..)));
                head.into_iter()
                    .chain([Head::Any])
                    .find_map(|head| self.items(head, instance, query))
            }
            Family::Kotlin | Family::CSharp if !matches!(receiver, Ty::Module(_)) => {
                self.extension_function(receiver, query)
            }
            _ => None,
        }
    }

    fn extension_function(
        &mut self,
        receiver: &Ty<'g>,
        query: MemberQuery<'g>,
    ) -> Option<Found<'g>> {
        let name = self.search.imported_name(query.from, query.name);
        let mut fitting = Vec::new();
        for &symbol in self.extensions.functions.get(name)? {
            let signature = self.signature(symbol)?;
            let extended = self.of(symbol.file, signature.receiver);
            let fit = match (&extended, receiver) {
                // A number is not widened to find an extension.
                (Ty::External(Shape::Number, query, _), Ty::External(Shape::Number, given, _))
                    if query != given =>
                {
                    -i32::from(!given.is_empty())
                }
                _ => self.fit(&extended, receiver),
            };
            let suits_access =
                signature.is_accessor == (query.access != Access::Call) || query.is_static;
            if fit >= 0 && suits_access && self.search.sees_extension(query.from, symbol) {
                let mut bindings = Bindings::default();
                self.infer(&extended, receiver, &mut bindings);
                fitting.push((
                    -fit,
                    Member {
                        symbol,
                        bindings,
                        is_sure: fit > 0,
                    },
                ));
            }
        }
        fitting.sort_by_key(|(misfit, _)| *misfit);
        // If the receiver is not known to fit, a name of one word or one that libraries also use is
        // more likely a library's.
        let is_distinct =
            name.chars().skip(1).any(char::is_uppercase) && !super::is_common_method(name);
        fitting.retain(|(_, member)| member.is_sure || is_distinct);
        (!fitting.is_empty())
            .then(|| Found::Members(fitting.into_iter().map(|(_, member)| member).collect()))
    }
}
