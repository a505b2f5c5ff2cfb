//! Finds the member of a value, a type or a module.

use coderec_syntax::{Access, Decl, DeclKind, Family, Flags, List, Shape, Space, Term, TermId};

use super::ty::Bindings;
use super::{Found, Member, Ty, Types};
use crate::resolve::Scope;
use crate::{FileId, Symbol, Target};

/// A question for a member.
#[derive(Clone, Copy)]
pub(super) struct Wanted<'g> {
    /// The file that asks.
    pub from: FileId,
    pub name: &'g str,
    pub access: Access,
    /// Whether it is asked of a type, and not of a value.
    pub is_static: bool,
}

/// Whether a base from outside is more than a marker.
fn is_substantial(base: &Ty) -> bool {
    !matches!(base, Ty::External(_, "Generic" | "Protocol" | "ABC", _))
}

impl<'g> Types<'g> {
    pub fn member(
        &mut self,
        from: FileId,
        of: &Ty<'g>,
        name: &'g str,
        access: Access,
    ) -> Found<'g> {
        let wanted = Wanted {
            from,
            name,
            access,
            is_static: matches!(of, Ty::Static(_)),
        };
        let found = self.nested(|this| match of {
            Ty::Module(module) => this.module_member(*module, wanted),
            Ty::Function(members) if matches!(name, "call" | "apply") => {
                Found::Members(members.to_vec())
            }
            Ty::Static(instance) if name == "new" && this.family(from) == Family::Ruby => {
                Found::Value(Ty::Static(instance.clone()))
            }
            Ty::Static(_)
                if matches!(name, "Companion" | "java") && this.family(from) == Family::Kotlin =>
            {
                Found::Value(of.clone())
            }
            Ty::Static(instance) => this.type_member(of, instance, wanted),
            _ => this.type_member(of, of, wanted),
        });
        match found {
            Some(found @ (Found::Members(_) | Found::Value(_))) => found,
            found => self
                .extension(of, wanted)
                .or(found)
                .unwrap_or(Found::Nothing),
        }
    }

    /// A member that a script assigns to the function or variable that the term `of` names.
    pub(super) fn assigned_member(
        &mut self,
        file: FileId,
        of: TermId,
        name: &str,
    ) -> Option<Found<'g>> {
        let is_named = matches!(
            self.terms(file).get(of),
            Term::Free { .. } | Term::Imported { .. } | Term::Member { .. }
        );
        if self.family(file) != Family::Script
            || !is_named
            || !self.search.is_attached_anywhere(name)
        {
            return None;
        }
        let owner = match self.nested(|this| this.denoted(file, of))?.pop()? {
            Found::Value(Ty::Module(module)) => self.default_export(module)?,
            found => found,
        };
        let Found::Members(owners) = owner else {
            return None;
        };
        let assigned = self.search.attached(owners[0].symbol, name).first()?;
        Some(Found::Members(vec![Member::plain(*assigned)]))
    }

    fn module_member(&mut self, module: Target, wanted: Wanted<'g>) -> Found<'g> {
        let Wanted {
            from, name, access, ..
        } = wanted;
        if let Some(target) = self
            .search
            .member(Scope::top(from), module, name, access.space())
        {
            return self.targeted(from, target, name);
        }
        // What CommonJS exports whole has the module's members.
        match self.default_export(module) {
            Some(found) => {
                let whole = self.value_of(Family::Script, found);
                self.member(from, &whole, name, access)
            }
            None if matches!(module, Target::Namespace(_)) => {
                self.targeted(from, Target::External, name)
            }
            None => Found::Nothing,
        }
    }

    pub(super) fn default_export(&mut self, module: Target) -> Option<Found<'g>> {
        let Target::File(file) = module else {
            return None;
        };
        let target =
            self.search
                .member(Scope::top(file), module, "default", Access::Value.space())?;
        (self.family(file) == Family::Script && target != module)
            .then(|| self.targeted(file, target, ""))
    }

    /// `receiver` is `instance`, or its type.
    fn type_member(
        &mut self,
        receiver: &Ty<'g>,
        instance: &Ty<'g>,
        wanted: Wanted<'g>,
    ) -> Found<'g> {
        let family = self.family(wanted.from);
        let mut members = Vec::new();
        let mut outside = None;
        let mut property = None;
        let lineage = self.lineage(instance);
        for ancestor in lineage.iter() {
            let found = match ancestor {
                Ty::Own(symbol, args) => {
                    let bindings = Bindings {
                        receiver: Some(instance.clone()),
                        ..self.bindings(*symbol, args)
                    };
                    self.own_member(*symbol, bindings, wanted)
                }
                Ty::Object(file, list, bindings) => {
                    self.object_member(*file, *list, bindings, wanted)
                }
                Ty::Union(options) => {
                    let mut found = options
                        .iter()
                        .map(|it| self.member(wanted.from, it, wanted.name, wanted.access));
                    found
                        .find(|it| !matches!(it, Found::Nothing))
                        .unwrap_or(Found::Nothing)
                }
                Ty::Module(_) | Ty::Static(_) if ancestor != instance => {
                    self.member(wanted.from, ancestor, wanted.name, wanted.access)
                }
                Ty::External(..) | Ty::Function(_) | Ty::Signature(..) => {
                    outside = outside.or(Some(ancestor));
                    Found::Nothing
                }
                _ => Found::Nothing,
            };
            // In Rust a type's methods are in its `impl` blocks, and come before those that its
            // traits provide.
            let found = match found {
                Found::Nothing if family == Family::Rust && ancestor == &lineage[0] => {
                    self.impl_member(ancestor, wanted)
                }
                found => found,
            };
            match found {
                Found::Nothing => {}
                // What comes earlier in Python's order, from outside, is likely to have a name that
                // is so common.
                Found::Members(_)
                    if family == Family::Python
                        && outside.is_some_and(is_substantial)
                        && super::is_common_method(wanted.name) =>
                {
                    break;
                }
                Found::Members(more)
                    if family.has_overloads()
                        && family != Family::Rust
                        && self
                            .signature(more[0].symbol)
                            .is_some_and(|it| !it.is_accessor) =>
                {
                    members.extend(more)
                }
                // Kotlin calls a property only where no function has its name.
                Found::Members(more)
                    if family == Family::Kotlin
                        && wanted.access == Access::Call
                        && !more[0].symbol.get(self.project).kind.is_type() =>
                {
                    property = property.or(Some(Found::Members(more)));
                }
                // What is assigned to a field does not change the type that a base declares for it.
                found @ Found::Value(_)
                    if matches!(family, Family::Script | Family::Php)
                        && matches!(ancestor, Ty::Own(..))
                        && !wanted.is_static =>
                {
                    property = property.or(Some(found));
                }
                found if members.is_empty() => return found,
                _ => {}
            }
        }
        if !members.is_empty() {
            return Found::Members(members);
        }
        if let Some(property) = property {
            return self.extension(receiver, wanted).unwrap_or(property);
        }
        let pointee = self
            .shaped(instance, &[Shape::Pointer])
            .filter(|_| !wanted.is_static)
            .map(|(_, it)| it.arg(0));
        match pointee {
            Some(pointee) if !matches!(wanted.name, "clone" | "as_ref" | "as_mut" | "borrow" | "get" if family != Family::Rust || wanted.name != "get") => {
                self.member(wanted.from, &pointee, wanted.name, wanted.access)
            }
            // There every type has members that the repository does not declare: those of `Object`,
            // or derived ones.
            _ if outside.is_some()
                || matches!(family, Family::Rust | Family::Java | Family::CSharp)
                    && matches!(lineage.first(), Some(Ty::Own(..))) =>
            {
                Found::Library(receiver.clone(), wanted.name)
            }
            _ if super::library::has_rule(family, wanted.name)
                && !lineage.is_empty()
                && lineage[0] != Ty::Unknown =>
            {
                Found::Library(receiver.clone(), wanted.name)
            }
            _ => Found::Nothing,
        }
    }

    /// What a type declares itself.
    fn own_member(
        &mut self,
        owner: Symbol,
        bindings: Bindings<'g>,
        wanted: Wanted<'g>,
    ) -> Found<'g> {
        let family = self.family(owner.file);
        // A nested type may be declared in a file of its own.
        if let Some(nested) = self
            .search
            .nested(owner, wanted.name, Space::Type, wanted.from)
            .filter(|_| wanted.is_static)
        {
            return self.targeted(wanted.from, nested, wanted.name);
        }
        let mut symbols = self.search.declared_in(owner, wanted.name);
        symbols.retain(|symbol| self.suits(family, *symbol, wanted));
        let is_method = |it: &Symbol| self.signature(*it).is_some_and(|it| !it.is_accessor);
        if wanted.access == Access::Call && family.has_overloads() && symbols.iter().any(is_method)
        {
            symbols.retain(is_method);
        }
        // Of a static and an instance member, the one that is asked for; and of a getter and a
        // setter, the first.
        if !family.has_overloads() {
            symbols.sort_by_key(|it| {
                it.get(self.project).flags.contains(Flags::STATIC) != wanted.is_static
            });
        }
        let is_told = |decl: &Decl| {
            !family.is_dynamic()
                || decl.kind != DeclKind::Field
                || !matches!(
                    self.terms(owner.file).get(decl.term),
                    Term::Unknown | Term::Built(Shape::Null, _)
                )
        };
        if !symbols
            .first()
            .is_some_and(|it| is_told(it.get(self.project)))
            && (wanted.access != Access::Call && !wanted.is_static || family.is_dynamic())
        {
            for part in self.search.parts(owner) {
                if let Term::Class { attributes, .. } = self.term_of(part)
                    && let found @ Found::Value(_) =
                        self.object_member(part.file, attributes, &bindings, wanted)
                {
                    return found;
                }
            }
        }
        if symbols.is_empty() {
            return self.companion_member(owner, wanted);
        }
        Found::Members(
            symbols
                .into_iter()
                .map(|symbol| Member {
                    symbol,
                    bindings: bindings.clone(),
                    is_sure: true,
                })
                .collect(),
        )
    }

    /// A Ruby module's `ClassMethods` holds what a class that includes it has as a class.
    fn companion_member(&mut self, owner: Symbol, wanted: Wanted<'g>) -> Found<'g> {
        if self.family(owner.file) != Family::Ruby || !wanted.is_static {
            return Found::Nothing;
        }
        let holders = self.search.declared_in(owner, "ClassMethods");
        let inner = Wanted {
            is_static: false,
            ..wanted
        };
        holders.first().map_or(Found::Nothing, |holder| {
            self.own_member(*holder, Bindings::default(), inner)
        })
    }

    /// Whether a declaration of the right name can be what is wanted, where fields and methods have
    /// names apart.
    fn suits(&self, family: Family, symbol: Symbol, wanted: Wanted) -> bool {
        let decl = symbol.get(self.project);
        let is_method = decl.kind == DeclKind::Function
            && self.signature(symbol).is_some_and(|it| !it.is_accessor);
        match (family, wanted.access) {
            (_, Access::Type) if family.is_nominal() => decl.kind.is_type(),
            (Family::Java | Family::Php, Access::Call) => is_method,
            (Family::Java | Family::Php, _) => !is_method,
            (Family::Kotlin, _)
                if self
                    .signature(symbol)
                    .is_some_and(|it| it.receiver != TermId::UNKNOWN) =>
            {
                false
            }
            (Family::Kotlin, Access::Value) => !is_method,
            (Family::Rust, access) if access == Access::Call || wanted.is_static => {
                decl.kind != DeclKind::Field
            }
            (Family::Ruby, _) if is_method => {
                // What a module defines for instances is also what a class that extends it has.
                let in_module = decl.parent.is_some_and(|id| {
                    Symbol { decl: id, ..symbol }.get(self.project).kind == DeclKind::Interface
                });
                decl.flags.contains(Flags::STATIC) == wanted.is_static
                    || wanted.is_static && in_module
            }
            _ => true,
        }
    }

    pub(super) fn object_member(
        &mut self,
        file: FileId,
        list: List,
        bindings: &Bindings<'g>,
        wanted: Wanted<'g>,
    ) -> Found<'g> {
        let terms = self.terms(file);
        for &id in terms.list(list).iter().rev() {
            let found = match terms.get(id) {
                Term::Named(name, _) if terms.word(name) != wanted.name => continue,
                Term::Named(_, value) => match terms.get(value) {
                    Term::Decl(decl) => Found::Members(vec![Member {
                        symbol: Symbol { file, decl },
                        bindings: bindings.clone(),
                        is_sure: true,
                    }]),
                    _ => Found::Value(bindings.apply(&self.of(file, value))),
                },
                _ => {
                    let spread = bindings.apply(&self.of(file, id));
                    self.member(wanted.from, &spread, wanted.name, wanted.access)
                }
            };
            if matches!(found, Found::Members(_) | Found::Value(_)) {
                return found;
            }
        }
        Found::Nothing
    }
}
