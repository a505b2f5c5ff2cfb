//! What a call reaches, what it gives, and what it expects of its arguments.

use coderec_syntax::{Access, DeclKind, Family, Flags, List, Shape, Term, TermId};

use super::ty::{Args, Bindings};
use super::{Found, Member, Ty, Types};
use crate::{FileId, Symbol};

/// The arguments of a call. Each is evaluated only if it matters.
#[derive(Clone, Copy)]
pub(super) struct Call {
    pub file: FileId,
    pub type_args: List,
    pub args: List,
}

/// What a call reaches.
pub(crate) enum Callee<'g> {
    /// A function, a macro, a type that is constructed, or a script's variable.
    Declared(Member<'g>),
    /// What a variable, a parameter or a field is known to hold.
    Held(Member<'g>),
    /// Something outside, or a conversion.
    External,
    /// A value that may be any function.
    Value,
    Unknown,
}

impl<'g> Types<'g> {
    /// What calling `found` with `args` reaches.
    pub fn callee(&mut self, file: FileId, found: Found<'g>, args: List) -> Callee<'g> {
        let family = self.family(file);
        let call = Call {
            file,
            type_args: List::EMPTY,
            args,
        };
        let members = match found {
            Found::Members(members) => members,
            Found::Value(ty) => {
                // A script's objects and modules are how it passes functions on by name.
                let project = self.project;
                let is_named =
                    |it: &Member| family == Family::Script && !it.symbol.get(project).is_local;
                return match self
                    .nested(|this| this.held_callee(call, &ty))
                    .unwrap_or(Callee::Value)
                {
                    Callee::Declared(member) if !is_named(&member) => Callee::Held(member),
                    callee => callee,
                };
            }
            Found::Library(..) => return Callee::External,
            Found::Nothing => return Callee::Unknown,
        };
        let Some(member) = self.choose(&members, call).cloned() else {
            return Callee::External;
        };
        let decl = member.symbol.get(self.project);
        match (decl.kind, self.signature(member.symbol)) {
            _ if decl.name.is_empty() => return Callee::Value,
            (DeclKind::Function, Some(signature))
                if signature.is_accessor && family != Family::Ruby => {}
            (DeclKind::Function | DeclKind::Macro, _)
            | (DeclKind::Variable | DeclKind::Class, _)
                if family == Family::Script =>
            {
                return Callee::Declared(member);
            }
            (DeclKind::Function | DeclKind::Macro | DeclKind::Variant, _) => {
                return Callee::Declared(Member {
                    symbol: self.search.definition(member.symbol, file),
                    ..member
                });
            }
            (DeclKind::Field, _) if family == Family::Ruby => return Callee::Declared(member),
            (DeclKind::Field, _)
                if family == Family::Script
                    && decl.subject.is_none()
                    && matches!(
                        self.term_of(member.symbol),
                        Term::Signature(_) | Term::Call { .. }
                    ) =>
            {
                return Callee::Declared(member);
            }
            _ => {}
        }
        let held = self.value_of(family, Found::Members(vec![member]));
        if decl.kind.is_type() {
            self.held_callee(call, &held)
        } else {
            self.callee(file, Found::Value(held), args)
        }
    }

    fn held_callee(&mut self, call: Call, ty: &Ty<'g>) -> Callee<'g> {
        let family = self.family(call.file);
        match ty {
            Ty::Function(members) => {
                self.callee(call.file, Found::Members(members.to_vec()), call.args)
            }
            Ty::Module(module) => self.default_export(*module).map_or(Callee::Value, |found| {
                self.callee(call.file, found, call.args)
            }),
            // What a library made, it implements too.
            Ty::External(Shape::Other, "", _) => Callee::External,
            Ty::Static(_) if family == Family::Go => Callee::External,
            Ty::Static(made) if !matches!(**made, Ty::Generic(_)) => {
                match self.lineage(made).first() {
                    Some(Ty::Own(symbol, _)) if symbol.get(self.project).name.is_empty() => {
                        Callee::Value
                    }
                    Some(Ty::Own(symbol, _))
                        if symbol.get(self.project).kind != DeclKind::Interface =>
                    {
                        Callee::Declared(Member::plain(*symbol))
                    }
                    Some(Ty::Own(..) | Ty::External(..)) | None => Callee::External,
                    _ => Callee::Value,
                }
            }
            Ty::Own(..) | Ty::This(_) => match self.call_operator(call.file, ty) {
                found @ Found::Members(_) => self.callee(call.file, found, call.args),
                _ => Callee::Value,
            },
            _ => Callee::Value,
        }
    }

    /// The method that runs when a value is called.
    fn call_operator(&mut self, file: FileId, ty: &Ty<'g>) -> Found<'g> {
        let name = match self.family(file) {
            Family::Python => "__call__",
            Family::Php => "__invoke",
            Family::Kotlin => "invoke",
            Family::C => "operator()",
            _ => return Found::Nothing,
        };
        self.member(file, ty, name, Access::Call)
    }

    pub(super) fn call(&mut self, call: Call, callee: TermId) -> Ty<'g> {
        let found = self.denoted(call.file, callee);
        Ty::union(found.into_iter().map(|it| self.result(call, it)))
    }

    pub(super) fn result(&mut self, call: Call, found: Found<'g>) -> Ty<'g> {
        let family = self.family(call.file);
        let held = match found {
            Found::Members(members) => {
                let Some(member) = self.choose(&members, call).cloned() else {
                    return Ty::Unknown;
                };
                match self
                    .signature(member.symbol)
                    .filter(|it| !it.is_accessor || family == Family::Ruby)
                {
                    Some(signature)
                        if signature.result == TermId::UNKNOWN
                            && self.is_prototype(member.symbol) =>
                    {
                        return Ty::Own(member.symbol, Args::default());
                    }
                    Some(signature) => {
                        let result = member
                            .bindings
                            .apply(&self.of(member.symbol.file, signature.result));
                        let is_open =
                            result.mentions(|it| matches!(it, Ty::Generic(_) | Ty::Object(..)));
                        return if is_open {
                            self.inferred(call, &member).apply(&result)
                        } else {
                            result
                        };
                    }
                    None if member.symbol.get(self.project).kind == DeclKind::Variant
                        || family == Family::Ruby =>
                    {
                        return self.value_of(family, Found::Members(vec![member]));
                    }
                    None => self.value_of(family, Found::Members(vec![member])),
                }
            }
            Found::Library(receiver, name) => return self.library_call(call, &receiver, name),
            Found::Value(ty) => ty,
            Found::Nothing => return Ty::Unknown,
        };
        let results = held.options().iter().map(|ty| {
            self.nested(|this| this.held_result(call, ty))
                .unwrap_or_default()
        });
        Ty::union(results)
    }

    fn held_result(&mut self, call: Call, ty: &Ty<'g>) -> Ty<'g> {
        match ty {
            Ty::Function(members) => self.result(call, Found::Members(members.to_vec())),
            Ty::Module(module) => self
                .default_export(*module)
                .map_or(Ty::Unknown, |found| self.result(call, found)),
            Ty::Static(made) => match &**made {
                Ty::External(Shape::Other, name, args) if args.is_empty() => {
                    self.library_function(call, name)
                }
                Ty::Own(symbol, args) if args.is_empty() => {
                    Ty::Own(*symbol, self.each(call.file, call.type_args))
                }
                made => made.clone(),
            },
            Ty::External(Shape::Other, _, args) if args.is_empty() => Ty::foreign(),
            _ => match (self.as_function(ty), self.call_operator(call.file, ty)) {
                (_, found @ Found::Members(_)) => self.result(call, found),
                (function, _) => function.unwrap_or_default().1,
            },
        }
    }

    /// What the type arguments and the arguments of a call tell of a function's type parameters.
    fn inferred(&mut self, call: Call, member: &Member<'g>) -> Bindings<'g> {
        let type_args = self.each(call.file, call.type_args);
        let mut bindings = self.bindings(member.symbol, &type_args);
        let params = self
            .signature(member.symbol)
            .map_or(List::EMPTY, |it| it.params);
        for (param, &arg) in self
            .each(member.symbol.file, params)
            .iter()
            .zip(self.terms(call.file).list(call.args))
        {
            if param.mentions(|it| matches!(it, Ty::Generic(_))) {
                let arg = self.of(call.file, arg);
                self.infer(param, &arg, &mut bindings);
            }
        }
        bindings
    }

    /// The type of the parameter at `position`.
    pub(super) fn expected(&mut self, call: Call, callee: TermId, position: usize) -> Ty<'g> {
        let family = self.family(call.file);
        let held = match self
            .denoted(call.file, callee)
            .into_iter()
            .find(|it| !matches!(it, Found::Nothing))
        {
            Some(Found::Library(receiver, name)) => {
                return self.library_expects(call, &receiver, name);
            }
            Some(found) => self.value_of(family, found),
            None => return Ty::Unknown,
        };
        let members = match &held {
            Ty::Function(members) => members.to_vec(),
            Ty::Static(made) => match &**made {
                Ty::Own(class, _) => self.constructors(*class),
                Ty::External(_, name, _) => {
                    return self.library_function_expects(call, name, position);
                }
                _ => return Ty::Unknown,
            },
            Ty::External(Shape::Other, "", _) => return held,
            _ => {
                // Of an interface's call signatures, the first that takes as many arguments.
                let count = self.terms(call.file).list(call.args).len();
                let fitting = self
                    .lineage(&held)
                    .iter()
                    .find(|it| matches!(it, Ty::Signature(params, _) if params.len() == count))
                    .cloned();
                let params = self
                    .as_function(&fitting.unwrap_or(held))
                    .unwrap_or_default()
                    .0;
                return params
                    .get(position)
                    .or(params.last())
                    .cloned()
                    .unwrap_or_default();
            }
        };
        let Some(member) = self.choose(&members, call) else {
            return Ty::Unknown;
        };
        let params = self
            .signature(member.symbol)
            .map_or(List::EMPTY, |it| it.params);
        let params = self.each(member.symbol.file, params);
        // Kotlin's trailing lambda is the last parameter, whatever is left out before it.
        let is_trailing =
            family == Family::Kotlin && position + 1 == self.terms(call.file).list(call.args).len();
        let param = params
            .get(position)
            .filter(|_| !is_trailing)
            .or(params.last())
            .cloned()
            .unwrap_or_default();
        // A bound says more of a lambda than the lambda itself does.
        let param = if matches!(param, Ty::Generic(_)) {
            Ty::Intersection(self.lineage(&param))
        } else {
            param
        };
        self.inferred(call, member)
            .apply(&member.bindings.apply(&param))
    }

    /// Whether a script's function is named as a constructor is.
    fn is_prototype(&self, function: Symbol) -> bool {
        self.family(function.file) == Family::Script
            && function
                .get(self.project)
                .name
                .starts_with(char::is_uppercase)
    }

    fn constructors(&mut self, class: Symbol) -> Vec<Member<'g>> {
        let names = ["constructor", class.get(self.project).name.as_str()];
        names
            .iter()
            .flat_map(|name| self.search.declared_in(class, name))
            .map(Member::plain)
            .collect()
    }

    /// The parameters and the result of a value that can be called.
    pub(super) fn as_function(&mut self, ty: &Ty<'g>) -> Option<(Args<'g>, Ty<'g>)> {
        for ancestor in self.lineage(ty).iter() {
            let member = match ancestor {
                Ty::Signature(params, result) => return Some((params.clone(), Ty::clone(result))),
                Ty::External(Shape::Pointer, _, args) => {
                    return self.nested(|this| this.as_function(args.first()?))?;
                }
                Ty::Union(options) => {
                    return self
                        .nested(|this| options.iter().find_map(|it| this.as_function(it)))?;
                }
                Ty::Static(made) => return Some((Args::default(), Ty::clone(made))),
                Ty::Function(members) => Some(members[0].clone()),
                Ty::Own(symbol, args) => self.sole_method(*symbol).map(|method| Member {
                    symbol: method,
                    bindings: self.bindings(*symbol, args),
                    is_sure: true,
                }),
                _ => None,
            };
            if let Some(Member {
                symbol, bindings, ..
            }) = member
                && let Ty::Signature(params, result) =
                    bindings.apply(&self.of(symbol.file, symbol.get(self.project).term))
            {
                return Some((params, Ty::clone(&result)));
            }
        }
        None
    }

    /// The one abstract method of an interface that a lambda can implement.
    fn sole_method(&self, interface: Symbol) -> Option<Symbol> {
        let summary = self.search.summary(interface.file);
        let mut methods = summary.members(interface.decl).filter(|(_, it)| {
            matches!(summary.terms.get(it.term), Term::Signature(_))
                && it.signature.end == it.span.end
                && !it.flags.contains(Flags::STATIC)
        });
        let is_jvm = matches!(self.family(interface.file), Family::Java | Family::Kotlin);
        let (decl, _) = methods
            .next()
            .filter(|_| is_jvm && methods.next().is_none())?;
        Some(Symbol { decl, ..interface })
    }
}
