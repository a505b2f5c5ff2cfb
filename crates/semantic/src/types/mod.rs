//! Infers the types of values from declarations, constructors, fields, results and inheritance. One
//! evaluator serves all languages.
//!
//! It evaluates the [`Term`]s in the summaries, so it never loads a file. A type that cannot be
//! known is [`Ty::Unknown`]. A type from outside the repository is [`Ty::External`], which is never
//! mistaken for one inside.

mod ancestors;
mod containers;
mod extensions;
mod invoke;
mod library;
mod lineage;
mod members;
mod overloads;
mod referents;
mod ty;

use std::rc::Rc;

use coderec_syntax::{
    Access, DeclId, DeclKind, Family, List, Shape, Signature, Term, TermId, Terms,
};
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::ancestors::Ancestors;
pub(crate) use self::extensions::Extensions;
pub(crate) use self::invoke::Callee;
pub(crate) use self::library::is_common_method;
use self::ty::{Args, Bindings};
pub(crate) use self::ty::{Member, Ty};
use crate::resolve::{Scope, Search};
use crate::{FileId, Graph, Project, Symbol, Target};

/// Evaluations nest no deeper than this, which protects the stack.
const MAX_DEPTH: u32 = 120;

/// What a name or a member access resolves to.
#[derive(Clone, Debug)]
pub(crate) enum Found<'g> {
    /// A declaration, or the overloads of a function.
    Members(Vec<Member<'g>>),
    /// An external member, with its receiver and its name.
    Library(Ty<'g>, &'g str),
    /// A value that has no declaration.
    Value(Ty<'g>),
    /// The receiver is unknown, or has no such member.
    Nothing,
}

/// The type evaluator. It caches its answers, so reuse one for many terms.
pub(crate) struct Types<'g> {
    project: &'g Project,
    search: Search<'g>,
    extensions: &'g Extensions,
    /// The type of each term. A term is `Unknown` while it is being evaluated, which ends a cycle.
    known: FxHashMap<(FileId, TermId), Ty<'g>>,
    lineages: FxHashMap<Symbol, Args<'g>>,
    /// For each file, the member list of each object type that has an alias, with that alias.
    /// Sorted by list.
    object_aliases: FxHashMap<FileId, Vec<(List, DeclId)>>,
    /// The spreads in which the current lookup is searching for a name, or has not found it.
    searched_spreads: FxHashSet<(FileId, TermId, &'g str)>,
    depth: u32,
}

impl<'g> Types<'g> {
    pub fn new(graph: &'g Graph, extensions: &'g Extensions) -> Self {
        Self {
            project: &graph.project,
            search: Search::new(&graph.names, &graph.project),
            extensions,
            known: FxHashMap::default(),
            lineages: FxHashMap::default(),
            object_aliases: FxHashMap::default(),
            searched_spreads: FxHashSet::default(),
            depth: 0,
        }
    }

    fn terms(&self, file: FileId) -> &'g Terms {
        &self.search.summary(file).terms
    }

    fn family(&self, file: FileId) -> Family {
        self.project[file].family().unwrap_or(Family::Template)
    }

    fn term_of(&self, symbol: Symbol) -> Term {
        self.terms(symbol.file).get(symbol.get(self.project).term)
    }

    pub fn signature(&self, symbol: Symbol) -> Option<Signature> {
        if let Term::Signature(signature) = self.term_of(symbol) {
            Some(signature)
        } else {
            None
        }
    }

    /// Runs `work` one level deeper. Returns `None` if that exceeds [`MAX_DEPTH`].
    fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.depth += 1;
        let result = (self.depth <= MAX_DEPTH).then(|| work(self));
        self.depth -= 1;
        result
    }

    /// Returns the type of a term of `file`.
    pub fn of(&mut self, file: FileId, id: TermId) -> Ty<'g> {
        if id == TermId::UNKNOWN || self.depth >= MAX_DEPTH {
            return Ty::Unknown;
        }
        if let Some(known) = self.known.get(&(file, id)) {
            return known.clone();
        }
        self.known.insert((file, id), Ty::Unknown);
        let ty = self
            .nested(|this| this.evaluate(file, id))
            .unwrap_or_default();
        self.known.insert((file, id), ty.clone());
        ty
    }

    /// Returns the type of each term in `list`.
    fn each(&mut self, file: FileId, list: List) -> Args<'g> {
        self.terms(file)
            .list(list)
            .iter()
            .map(|id| self.of(file, *id))
            .collect()
    }

    /// Applies `answer` to each type that a term may have, and returns the union of the results.
    fn over(
        &mut self,
        file: FileId,
        id: TermId,
        mut answer: impl FnMut(&mut Self, &Ty<'g>) -> Ty<'g>,
    ) -> Ty<'g> {
        let ty = self.of(file, id);
        Ty::union(ty.options().iter().map(|option| answer(self, option)))
    }

    fn evaluate(&mut self, file: FileId, id: TermId) -> Ty<'g> {
        let terms = self.terms(file);
        let family = self.family(file);
        match terms.get(id) {
            Term::Unknown | Term::Class { .. } => Ty::Unknown,
            Term::Decl(_)
            | Term::Free { .. }
            | Term::Imported { .. }
            | Term::Member { .. }
            | Term::Implicit { .. } => {
                let found = self.denoted(file, id);
                Ty::union(found.into_iter().map(|found| self.value_of(family, found)))
            }
            Term::Generic(index) => Ty::Generic((file, index)),
            Term::This(decl) => self.this(Symbol { file, decl }),
            Term::Super(decl) => {
                let this = self.this(Symbol { file, decl });
                Ty::Intersection(self.lineage(&this).iter().skip(1).cloned().collect())
            }
            Term::Static(of) => self.over(file, of, |_, ty| ty.clone().into_static()),
            Term::Instance { of, args } => self.instance(file, of, args),
            Term::Built(shape, args) => Ty::External(shape, "", self.each(file, args)),
            Term::Union(options) => Ty::union(self.each(file, options).iter().cloned()),
            Term::Intersection(parts) => Ty::Intersection(self.each(file, parts)),
            Term::Object(members) => Ty::Object(file, members, Rc::default()),
            Term::Named(_, value) => self.of(file, value),
            Term::Signature(signature) => Ty::Signature(
                self.each(file, signature.params),
                self.of(file, signature.result).into(),
            ),
            Term::Call {
                callee,
                type_args,
                args,
            } => self.call(
                invoke::Call {
                    file,
                    type_args,
                    args,
                },
                callee,
            ),
            Term::Expected {
                callee,
                type_args,
                args,
                position,
            } => self.expected(
                invoke::Call {
                    file,
                    type_args,
                    args,
                },
                callee,
                position.into(),
            ),
            // TypeScript declares a rest parameter as a list, so look inside a list too.
            Term::Input(of, at) => self.over(file, of, |this, ty| {
                match this
                    .as_function(ty)
                    .or_else(|| this.as_function(&ty.arg(0)))
                {
                    Some((params, _)) => params.get(usize::from(at)).cloned().unwrap_or_default(),
                    None => Self::opaque(ty),
                }
            }),
            Term::Output(of) => self.over(file, of, |this, ty| {
                this.as_function(ty)
                    .map(|(_, result)| result)
                    .unwrap_or_default()
            }),
            Term::Index(of) => self.over(file, of, |this, ty| this.indexed(family, ty)),
            Term::Item(of) => self.over(file, of, |this, ty| this.item(family, ty)),
            Term::Key(of) => self.over(file, of, Self::key),
            Term::Part(of, at) => self.over(file, of, |this, ty| this.part(family, ty, at.into())),
            Term::Unwrapped(of) => self.over(file, of, |this, ty| this.unwrapped(family, ty)),
            Term::Entered(of) => self.over(file, of, |this, ty| this.entered(file, ty)),
            Term::Payload { of, pattern, field } => {
                self.payload(file, of, pattern, terms.word(field))
            }
        }
    }

    /// Resolves a term. There is one answer for each type that its receiver may have.
    pub fn denoted(&mut self, file: FileId, id: TermId) -> Vec<Found<'g>> {
        let terms = self.terms(file);
        vec![match terms.get(id) {
            Term::Decl(decl) => Found::Members(vec![Member::plain(Symbol { file, decl })]),
            Term::Free {
                name,
                scope,
                access,
            } => self.free(Scope { file, inner: scope }, terms.word(name), access),
            Term::Imported {
                name,
                import,
                access,
            } => {
                let found = self.search.path(
                    Scope::top(file),
                    Some(import as usize),
                    &[terms.word(name)],
                    access.space(),
                );
                found.map_or(Found::Nothing, |(target, _)| {
                    self.found_for_target(file, target, terms.word(name))
                })
            }
            Term::Member { of, name, access } => {
                if let Some(found) = self.assigned_member(file, of, terms.word(name)) {
                    return vec![found];
                }
                let receiver = self.of(file, of);
                return receiver
                    .options()
                    .iter()
                    .map(|option| self.member(file, option, terms.word(name), access))
                    .collect();
            }
            Term::Implicit { member, otherwise } => {
                let found = self.denoted(file, member);
                let is_found = found
                    .iter()
                    .any(|found| matches!(found, Found::Members(_) | Found::Value(_)));
                let is_external = found
                    .iter()
                    .all(|found| matches!(found, Found::Library(..)));
                let is_common = || matches!(terms.get(member), Term::Member { name, .. } if is_common_method(terms.word(name)));
                return match self.denoted(file, otherwise) {
                    _ if is_found => found,
                    // An external receiver probably has a member with so common a name.
                    _ if is_external && is_common() => found,
                    others => others,
                };
            }
            _ => {
                return self
                    .of(file, id)
                    .options()
                    .iter()
                    .cloned()
                    .map(Found::Value)
                    .collect();
            }
        }]
    }

    /// Resolves a name that no local variable binds.
    fn free(&mut self, scope: Scope, name: &'g str, access: Access) -> Found<'g> {
        let file = scope.file;
        let family = self.family(scope.file);
        let is_constant =
            matches!(family, Family::Ruby | Family::Elixir) && name.starts_with(char::is_uppercase);
        let mut inherited = None;
        if family.has_implicit_receiver() && access != Access::Type && !is_constant {
            for receiver in self.implicit_receivers(scope) {
                match self.member(file, &receiver, name, access) {
                    Found::Nothing => {}
                    found @ Found::Library(..) => inherited = inherited.or(Some(found)),
                    found => return found,
                }
            }
        }
        match self.search.first(scope, name, access.space()) {
            Some(target) => {
                self.found_for_target(file, target, self.search.imported_name(file, name))
            }
            // The file imports the name, but the import leads nowhere.
            None if self.search.index(file).get(None, name).next().is_some()
                && !family.is_nominal() =>
            {
                Found::Nothing
            }
            // A Ruby method may come from whatever includes this module or renders this view.
            None if family == Family::Ruby && !is_constant => Found::Nothing,
            None => match inherited {
                Some(found) if !name.starts_with(char::is_uppercase) => found,
                _ => self.found_for_target(file, Target::External, name),
            },
        }
    }

    /// Converts the result of a name lookup.
    fn found_for_target(&mut self, from: FileId, target: Target, name: &'g str) -> Found<'g> {
        match target {
            Target::Decl(symbol) => Found::Members(
                self.search
                    .overloads(symbol, from)
                    .into_iter()
                    .map(Member::plain)
                    .collect(),
            ),
            Target::External => {
                Found::Value(Ty::External(Shape::Other, name, Args::default()).into_static())
            }
            module => Found::Value(Ty::Module(module)),
        }
    }

    /// Returns the type of the value that reading `found` gives.
    pub fn value_of(&mut self, family: Family, found: Found<'g>) -> Ty<'g> {
        let members = match found {
            Found::Members(members) => members,
            Found::Library(receiver, name) => {
                return self.library_property(family, &receiver, name);
            }
            Found::Value(ty) => return ty,
            Found::Nothing => return Ty::Unknown,
        };
        let Member {
            symbol, bindings, ..
        } = &members[0];
        let file = symbol.file;
        let decl = symbol.get(self.project);
        let ty = match (decl.kind, self.term_of(*symbol)) {
            (DeclKind::Namespace, _) => Ty::Module(Target::Decl(*symbol)),
            (DeclKind::Variant, _) => decl.parent.map_or(Ty::Unknown, |decl| {
                Ty::Own(Symbol { file, decl }, Args::default())
            }),
            (
                DeclKind::Alias,
                Term::Class {
                    subject,
                    bases: List::EMPTY,
                    ..
                },
            ) => self.of(file, subject).into_static(),
            (DeclKind::Alias, Term::Intersection(_)) => self.of(file, decl.term).into_static(),
            (_, Term::Class { .. }) => {
                return Ty::Own(self.search.whole(*symbol), Args::default()).into_static();
            }
            (_, Term::Signature(signature)) if signature.is_accessor => {
                self.of(file, signature.result)
            }
            (DeclKind::Function, Term::Signature(_)) => return Ty::Function(members.into()),
            _ => self.of(file, decl.term),
        };
        bindings.apply(&ty)
    }

    /// Returns the type of an instance of the type that the term `of` names.
    fn instance(&mut self, file: FileId, of: TermId, args: List) -> Ty<'g> {
        let args = self.each(file, args);
        let family = self.family(file);
        let Some(mut found) = self.denoted(file, of).into_iter().next() else {
            return Ty::Unknown;
        };
        let mut named = None;
        if let Found::Members(members) = &mut found {
            members[0].symbol = self.search.with_arity(members[0].symbol, args.len());
            named = Some(members[0].symbol);
        }
        let Ty::Static(ty) = self.value_of(family, found) else {
            return Ty::Unknown;
        };
        match (&*ty, named) {
            (Ty::Own(own, _), Some(symbol)) if *own == self.search.whole(symbol) => {
                Ty::Own(*own, args)
            }
            (Ty::External(Shape::Other, "Self", _), _) if family == Family::Python => {
                Ty::This(Ty::Unknown.into())
            }
            (Ty::External(Shape::Other, "ReturnType", _), _) => args
                .first()
                .and_then(|function| self.as_function(function))
                .map(|(_, result)| result)
                .unwrap_or_default(),
            (Ty::External(Shape::Other, name, own), _) if own.is_empty() && !name.is_empty() => {
                library::instance(family, name, args)
            }
            (_, Some(alias)) => self.bindings(alias, &args).apply(&ty),
            _ => Ty::clone(&ty),
        }
    }

    /// Binds the type parameters of a declaration to `args`.
    fn bindings(&self, symbol: Symbol, args: &[Ty<'g>]) -> Bindings<'g> {
        let mut bindings = Bindings::default();
        if let Term::Class { generics, .. } | Term::Signature(Signature { generics, .. }) =
            self.term_of(symbol)
        {
            let terms = self.terms(symbol.file);
            for (generic, arg) in terms.list(generics).iter().zip(args) {
                if let Term::Generic(index) = terms.get(*generic) {
                    bindings.bind((symbol.file, index), arg);
                }
            }
        }
        bindings
    }
}
