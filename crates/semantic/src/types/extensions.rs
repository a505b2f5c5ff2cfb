//! Members that are declared away from their type: Rust's `impl` blocks, and the extensions of
//! Kotlin and C#.

use coderec_syntax::{Access, DeclKind, Family, Name, Shape, Space, Term, TermId};
use rustc_hash::FxHashMap;

use super::members::Wanted;
use super::overloads::MISFIT;
use super::ty::Bindings;
use super::{Found, Member, Ty, Types};
use crate::resolve::Scope;
use crate::{Graph, Symbol, Target};

/// What an `impl` block is for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Head {
    Own(Symbol),
    External(Shape, Name),
    Any,
}

impl Head {
    fn of(ty: &Ty) -> Option<Self> {
        match ty {
            Ty::Own(symbol, _) => Some(Self::Own(*symbol)),
            Ty::External(Shape::Other, "", _) => None,
            // Slices and strings lend their methods to vectors and owned strings.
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
    /// The blocks that implement a trait.
    impls: FxHashMap<Head, Vec<Symbol>>,
    /// What the blocks declare, by name. Those of no trait come first.
    items: FxHashMap<(Head, Name), Vec<Symbol>>,
    functions: FxHashMap<Name, Vec<Symbol>>,
}

impl Extensions {
    pub fn of(graph: &Graph) -> Self {
        let none = Self::default();
        let mut this = Self::default();
        let mut types = Types::new(graph, &none);
        for (file, summary) in graph.project.summaries(Family::Rust) {
            for (decl, block) in summary
                .declared_anywhere()
                .filter(|(_, it)| it.kind == DeclKind::Impl)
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
            for (decl, it) in summary.declared_anywhere() {
                if types
                    .signature(Symbol { file, decl })
                    .is_some_and(|it| it.receiver != TermId::UNKNOWN)
                {
                    this.functions
                        .entry(it.name.clone())
                        .or_default()
                        .push(Symbol { file, decl });
                }
            }
        }
        this
    }
}

impl<'g> Types<'g> {
    /// The trait of an `impl` block.
    pub fn trait_of(&mut self, block: Symbol) -> Ty<'g> {
        let Term::Class { bases, .. } = self.term_of(block) else {
            return Ty::Unknown;
        };
        self.each(block.file, bases)
            .first()
            .cloned()
            .unwrap_or_default()
    }

    /// The traits that a type implements, in terms of its own parameters.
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
                let found =
                    alias.map_or(Found::Nothing, |it| Found::Members(vec![Member::plain(it)]));
                if let Ty::Static(ty) = this.value_of(Family::Rust, found) {
                    Ty::clone(&ty)
                } else {
                    Ty::Unknown
                }
            };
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

    /// An item of the `impl` blocks for `receiver`.
    pub(super) fn impl_member(&mut self, receiver: &Ty<'g>, wanted: Wanted<'g>) -> Found<'g> {
        match Head::of(receiver).filter(|_| wanted.is_static || wanted.access != Access::Value) {
            Some(head @ Head::Own(_)) => {
                self.items(head, receiver, wanted).unwrap_or(Found::Nothing)
            }
            _ => Found::Nothing,
        }
    }

    fn items(&mut self, head: Head, receiver: &Ty<'g>, wanted: Wanted<'g>) -> Option<Found<'g>> {
        let is_own = matches!(head, Head::Own(_));
        let mut members = Vec::new();
        for &symbol in self.extensions.items.get(&(head, wanted.name.into()))? {
            let block = Symbol {
                decl: symbol.get(self.project).parent?,
                ..symbol
            };
            let subject = self.this(block);
            if (is_own || self.is_trait_in_scope(block, wanted))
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

    fn is_trait_in_scope(&mut self, block: Symbol, wanted: Wanted) -> bool {
        let Ty::Own(implemented, _) = self.trait_of(block) else {
            return false;
        };
        let name = &implemented.get(self.project).name;
        let is_named = |source: &Name| source.rsplit('.').next() == Some(name);
        self.search
            .first(Scope::top(wanted.from), name, Space::Type)
            == Some(Target::Decl(implemented))
            || self
                .search
                .summary(wanted.from)
                .imports
                .iter()
                .any(|import| is_named(&import.source))
    }

    /// Whether a block for `subject` may apply to `receiver`, by their arguments and bounds.
    fn may_apply(&mut self, subject: &Ty<'g>, receiver: &Ty<'g>) -> bool {
        match subject {
            Ty::Generic(_) => {
                let bounds = self.lineage(subject);
                bounds
                    .iter()
                    .filter(|it| matches!(it, Ty::Own(..)))
                    .all(|bound| self.fit(bound, receiver) > 0)
            }
            Ty::Own(_, args) | Ty::External(_, _, args) => args
                .iter()
                .enumerate()
                .all(|(at, arg)| self.fit(arg, &receiver.arg(at)) != MISFIT),
            _ => true,
        }
    }

    /// A member that `receiver` does not have itself.
    pub(super) fn extension(&mut self, receiver: &Ty<'g>, wanted: Wanted<'g>) -> Option<Found<'g>> {
        match self.family(wanted.from) {
            Family::Rust if wanted.access == Access::Call && *receiver != Ty::Unknown => {
                let instance = if let Ty::Static(instance) = receiver {
                    instance
                } else {
                    receiver
                };
                let head = Head::of(instance).filter(|head| matches!(head, Head::External(..)));
                head.into_iter()
                    .chain([Head::Any])
                    .find_map(|head| self.items(head, instance, wanted))
            }
            Family::Kotlin | Family::CSharp if !matches!(receiver, Ty::Module(_)) => {
                self.extension_function(receiver, wanted)
            }
            _ => None,
        }
    }

    fn extension_function(&mut self, receiver: &Ty<'g>, wanted: Wanted<'g>) -> Option<Found<'g>> {
        let name = self.search.imported_name(wanted.from, wanted.name);
        let mut fitting = Vec::new();
        for &symbol in self.extensions.functions.get(name)? {
            let signature = self.signature(symbol)?;
            let extended = self.of(symbol.file, signature.receiver);
            let fit = match (&extended, receiver) {
                // A number is not widened to find an extension.
                (Ty::External(Shape::Number, wanted, _), Ty::External(Shape::Number, given, _))
                    if wanted != given =>
                {
                    -i32::from(!given.is_empty())
                }
                _ => self.fit(&extended, receiver),
            };
            let is_read_rightly =
                signature.is_accessor == (wanted.access != Access::Call) || wanted.is_static;
            if fit >= 0 && is_read_rightly && self.search.sees_extension(wanted.from, symbol) {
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
        // On a receiver that is not known to fit, one word, or a name that libraries use too, is
        // likelier theirs.
        let is_distinct =
            name.chars().skip(1).any(char::is_uppercase) && !super::is_common_method(name);
        fitting.retain(|(_, member)| member.is_sure || is_distinct);
        (!fitting.is_empty())
            .then(|| Found::Members(fitting.into_iter().map(|(_, member)| member).collect()))
    }
}
