//! Looks up a member of a value, a type or a module.

use coderec_syntax::{Access, Decl, DeclKind, Family, Flags, List, Shape, Space, Term, TermId};

use super::ty::Bindings;
use super::{Found, Member, Ty, Types};
use crate::resolve::Scope;
use crate::{FileId, Symbol, Target};

/// A request for a member.
#[derive(Clone, Copy)]
pub(super) struct MemberQuery<'g> {
    /// The file in which the member is used.
    pub from: FileId,
    pub name: &'g str,
    pub access: Access,
    /// Whether the member is accessed on a type rather than on a value.
    pub is_static: bool,
}

/// Whether an external base class has members of its own, unlike Python's marker classes.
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
        let query = MemberQuery {
            from,
            name,
            access,
            is_static: matches!(of, Ty::Static(_)),
        };
        let found = self.nested(|this| match of {
            Ty::Module(module) => this.module_member(*module, query),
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
            Ty::Static(instance) => this.type_member(of, instance, query),
            _ => this.type_member(of, of, query),
        });
        match found {
            Some(found @ (Found::Members(_) | Found::Value(_))) => found,
            found => self
                .extension(of, query)
                .or(found)
                .unwrap_or(Found::Nothing),
        }
    }

    /// Finds a member that JavaScript assigns to a function or a variable, as in `f.cache = ...`.
    /// The term `of` names that function or variable.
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

    fn module_member(&mut self, module: Target, query: MemberQuery<'g>) -> Found<'g> {
        let MemberQuery {
            from, name, access, ..
        } = query;
        if let Some(target) = self
            .search
            .member(Scope::top(from), module, name, access.space())
        {
            return self.found_for_target(from, target, name);
        }
        // The value of `module.exports` supplies the members of a CommonJS module.
        match self.default_export(module) {
            Some(found) => {
                let whole = self.value_of(Family::Script, found);
                self.member(from, &whole, name, access)
            }
            None if matches!(module, Target::Namespace(_)) => {
                self.found_for_target(from, Target::External, name)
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
            .then(|| self.found_for_target(file, target, ""))
    }

    /// Looks for a member in `instance` and its ancestors. `receiver` is `instance` itself, or its
    /// type for a static access.
    fn type_member(
        &mut self,
        receiver: &Ty<'g>,
        instance: &Ty<'g>,
        query: MemberQuery<'g>,
    ) -> Found<'g> {
        let family = self.family(query.from);
        let mut members = Vec::new();
        let mut external_base = None;
        let mut property = None;
        let lineage = self.lineage(instance);
        for ancestor in lineage.iter() {
            let found = match ancestor {
                Ty::Own(symbol, args) => {
                    let bindings = Bindings {
                        receiver: Some(instance.clone()),
                        ..self.bindings(*symbol, args)
                    };
                    self.own_member(*symbol, bindings, query)
                }
                Ty::Object(file, list, bindings) => {
                    self.object_member(*file, *list, bindings, query)
                }
                Ty::Union(options) => {
                    let mut found = options
                        .iter()
                        .map(|option| self.member(query.from, option, query.name, query.access));
                    found
                        .find(|found| !matches!(found, Found::Nothing))
                        .unwrap_or(Found::Nothing)
                }
                Ty::Module(_) | Ty::Static(_) if ancestor != instance => {
                    self.member(query.from, ancestor, query.name, query.access)
                }
                Ty::External(..) | Ty::Function(_) | Ty::Signature(..) => {
                    external_base = external_base.or(Some(ancestor));
                    Found::Nothing
                }
                _ => Found::Nothing,
            };
            // In Rust a type's methods are in its `impl` blocks, and come before those that its
            // traits provide.
            let found = match found {
                Found::Nothing if family == Family::Rust && ancestor == &lineage[0] => {
                    self.impl_member(ancestor, query)
                }
                found => found,
            };
            match found {
                Found::Nothing => {}
                // An external base comes earlier in Python's method resolution order, and probably
                // has a method with so common a name.
                Found::Members(_)
                    if family == Family::Python
                        && external_base.is_some_and(is_substantial)
                        && super::is_common_method(query.name) =>
                {
                    break;
                }
                // Overloads are collected from all ancestors.
                Found::Members(more)
                    if family.has_overloads()
                        && family != Family::Rust
                        && self
                            .signature(more[0].symbol)
                            .is_some_and(|signature| !signature.is_accessor) =>
                {
                    members.extend(more)
                }
                // Kotlin calls a property only if no function has its name.
                Found::Members(more)
                    if family == Family::Kotlin
                        && query.access == Access::Call
                        && !more[0].symbol.get(self.project).kind.is_type() =>
                {
                    property = property.or(Some(Found::Members(more)));
                }
                // Assigning to a field does not change the type that a base class declares for it.
                found @ Found::Value(_)
                    if matches!(family, Family::Script | Family::Php)
                        && matches!(ancestor, Ty::Own(..))
                        && !query.is_static =>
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
            return self.extension(receiver, query).unwrap_or(property);
        }
        // A smart pointer has a few methods of its own, and passes the rest on to its target.
        let is_pointer_method = match query.name {
            "clone" | "as_ref" | "as_mut" | "borrow" => true,
            "get" => family != Family::Rust,
            _ => false,
        };
        match self.shaped(instance, &[Shape::Pointer]) {
            Some((_, pointer)) if !query.is_static && !is_pointer_method => {
                self.member(query.from, &pointer.arg(0), query.name, query.access)
            }
            // In these languages every type has members that the repository does not declare, such
            // as those of `Object` or derived ones.
            _ if external_base.is_some()
                || matches!(family, Family::Rust | Family::Java | Family::CSharp)
                    && matches!(lineage.first(), Some(Ty::Own(..))) =>
            {
                Found::Library(receiver.clone(), query.name)
            }
            _ if super::library::is_universal_member(family, query.name)
                && !lineage.is_empty()
                && lineage[0] != Ty::Unknown =>
            {
                Found::Library(receiver.clone(), query.name)
            }
            _ => Found::Nothing,
        }
    }

    /// Looks for a member that `owner` declares itself.
    fn own_member(
        &mut self,
        owner: Symbol,
        bindings: Bindings<'g>,
        query: MemberQuery<'g>,
    ) -> Found<'g> {
        let family = self.family(owner.file);
        // A nested type may be declared in a file of its own.
        if query.is_static
            && let Some(nested) = self
                .search
                .nested(owner, query.name, Space::Type, query.from)
        {
            return self.found_for_target(query.from, nested, query.name);
        }
        let mut symbols = self.search.declared_in(owner, query.name);
        symbols.retain(|symbol| self.suits(family, *symbol, query));
        let is_method = |symbol: &Symbol| {
            self.signature(*symbol)
                .is_some_and(|signature| !signature.is_accessor)
        };
        if query.access == Access::Call && family.has_overloads() && symbols.iter().any(is_method) {
            symbols.retain(is_method);
        }
        // Prefer a static or an instance member according to the access. The sort is stable, so of
        // a getter and a setter the first stays first.
        if !family.has_overloads() {
            symbols.sort_by_key(|symbol| {
                symbol.get(self.project).flags.contains(Flags::STATIC) != query.is_static
            });
        }
        let has_known_type = |decl: &Decl| {
            !family.is_dynamic()
                || decl.kind != DeclKind::Field
                || !matches!(
                    self.terms(owner.file).get(decl.term),
                    Term::Unknown | Term::Built(Shape::Null, _)
                )
        };
        // Without a declared type, go by what the methods assign to the attribute.
        if !symbols
            .first()
            .is_some_and(|symbol| has_known_type(symbol.get(self.project)))
            && (query.access != Access::Call && !query.is_static || family.is_dynamic())
        {
            for part in self.search.parts(owner) {
                if let Term::Class { attributes, .. } = self.term_of(part)
                    && let found @ Found::Value(_) =
                        self.object_member(part.file, attributes, &bindings, query)
                {
                    return found;
                }
            }
        }
        if symbols.is_empty() {
            return self.companion_member(owner, query);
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

    /// Looks in a Ruby module's `ClassMethods`, which become class methods of whatever includes the
    /// module.
    fn companion_member(&mut self, owner: Symbol, query: MemberQuery<'g>) -> Found<'g> {
        if self.family(owner.file) != Family::Ruby || !query.is_static {
            return Found::Nothing;
        }
        let holders = self.search.declared_in(owner, "ClassMethods");
        let inner = MemberQuery {
            is_static: false,
            ..query
        };
        holders.first().map_or(Found::Nothing, |holder| {
            self.own_member(*holder, Bindings::default(), inner)
        })
    }

    /// Whether a declaration with the right name suits the kind of access. Some languages let a
    /// field and a method share a name.
    fn suits(&self, family: Family, symbol: Symbol, query: MemberQuery) -> bool {
        let decl = symbol.get(self.project);
        let is_method = decl.kind == DeclKind::Function
            && self
                .signature(symbol)
                .is_some_and(|signature| !signature.is_accessor);
        match (family, query.access) {
            (_, Access::Type) if family.is_nominal() => decl.kind.is_type(),
            (Family::Java | Family::Php, Access::Call) => is_method,
            (Family::Java | Family::Php, _) => !is_method,
            (Family::Kotlin, _)
                if self
                    .signature(symbol)
                    .is_some_and(|signature| signature.receiver != TermId::UNKNOWN) =>
            {
                false
            }
            (Family::Kotlin, Access::Value) => !is_method,
            (Family::Rust, access) if access == Access::Call || query.is_static => {
                decl.kind != DeclKind::Field
            }
            (Family::Ruby, _) if is_method => {
                // A module's instance methods become class methods of a class that extends it.
                let in_module = decl.parent.is_some_and(|id| {
                    Symbol { decl: id, ..symbol }.get(self.project).kind == DeclKind::Interface
                });
                decl.flags.contains(Flags::STATIC) == query.is_static
                    || query.is_static && in_module
            }
            _ => true,
        }
    }

    /// Looks for a member in what an object takes in. Objects may take each other in, so one lookup
    /// searches each spread only once.
    fn spread_member(
        &mut self,
        file: FileId,
        id: TermId,
        bindings: &Bindings<'g>,
        query: MemberQuery<'g>,
    ) -> Found<'g> {
        let spread = bindings.apply(&self.of(file, id));
        let is_outermost = self.searched_spreads.is_empty();
        let key = (file, id, query.name);
        if !self.searched_spreads.insert(key) {
            return Found::Nothing;
        }
        let found = self.member(query.from, &spread, query.name, query.access);
        if is_outermost {
            self.searched_spreads.clear();
        } else if !matches!(found, Found::Nothing) {
            self.searched_spreads.remove(&key);
        }
        found
    }

    /// Looks for a member in an object literal or type. Later entries override earlier ones.
    pub(super) fn object_member(
        &mut self,
        file: FileId,
        list: List,
        bindings: &Bindings<'g>,
        query: MemberQuery<'g>,
    ) -> Found<'g> {
        let terms = self.terms(file);
        for &id in terms.list(list).iter().rev() {
            let found = match terms.get(id) {
                Term::Named(name, _) if terms.word(name) != query.name => continue,
                Term::Named(_, value) => match terms.get(value) {
                    Term::Decl(decl) => Found::Members(vec![Member {
                        symbol: Symbol { file, decl },
                        bindings: bindings.clone(),
                        is_sure: true,
                    }]),
                    _ => Found::Value(bindings.apply(&self.of(file, value))),
                },
                _ => self.spread_member(file, id, bindings, query),
            };
            if matches!(found, Found::Members(_) | Found::Value(_)) {
                return found;
            }
        }
        Found::Nothing
    }
}
