//! Evaluates calls: what they reach, what they return, and what they expect of their arguments.

use coderec_syntax::{Access, DeclKind, Family, Flags, List, Shape, Term, TermId};

use super::ty::{Args, Bindings};
use super::{Found, Member, Ty, Types};
use crate::{FileId, Symbol};

/// The arguments of a call. Each is evaluated only when it is needed.
#[derive(Clone, Copy)]
pub(super) struct Call {
    pub file: FileId,
    pub type_args: List,
    pub args: List,
}

/// What a call reaches.
pub(crate) enum Callee<'g> {
    /// A function, a macro, a constructed type, or a JavaScript variable.
    Declared(Member<'g>),
    /// The function that a variable, a parameter or a field is known to hold.
    Held(Member<'g>),
    /// An external function, or a type conversion.
    External,
    /// A value that may be any function.
    Value,
    Unknown,
}

impl<'g> Types<'g> {
    /// Determines what a call of `found` with `args` reaches.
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
                // JavaScript passes functions on by name through objects and modules, so such a
                // value counts as the declaration itself.
                let project = self.project;
                let is_named = |member: &Member| {
                    family == Family::Script && !member.symbol.get(project).is_local
                };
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
            // Calling a getter calls the value that it returns.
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

    /// Determines what a call of a value of type `ty` reaches.
    fn held_callee(&mut self, call: Call, ty: &Ty<'g>) -> Callee<'g> {
        let family = self.family(call.file);
        match ty {
            Ty::Function(members) => {
                self.callee(call.file, Found::Members(members.to_vec()), call.args)
            }
            Ty::Module(module) => self.default_export(*module).map_or(Callee::Value, |found| {
                self.callee(call.file, found, call.args)
            }),
            // A value that a library made is also implemented by that library.
            Ty::External(Shape::Other, "", _) => Callee::External,
            // In Go, calling a type converts a value.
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

    /// Finds the method that runs when a value is called.
    fn call_operator(&mut self, file: FileId, ty: &Ty<'g>) -> Found<'g> {
        let Some(name) = self.family(file).spec().call_operator else {
            return Found::Nothing;
        };
        self.member(file, ty, name, Access::Call)
    }

    pub(super) fn call(&mut self, call: Call, callee: TermId) -> Ty<'g> {
        let found = self.denoted(call.file, callee);
        Ty::union(found.into_iter().map(|found| self.result(call, found)))
    }

    /// The type that a call of `found` returns.
    pub(super) fn result(&mut self, call: Call, found: Found<'g>) -> Ty<'g> {
        let family = self.family(call.file);
        let held = match found {
            Found::Members(members) => {
                let Some(member) = self.choose(&members, call).cloned() else {
                    return Ty::Unknown;
                };
                match self
                    .signature(member.symbol)
                    .filter(|signature| !signature.is_accessor || family == Family::Ruby)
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
                            result.mentions(|ty| matches!(ty, Ty::Generic(_) | Ty::Object(..)));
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
                (function, _) => function.map(|(_, result)| result).unwrap_or_default(),
            },
        }
    }

    /// Infers a function's type parameters from the type arguments and the arguments of a call.
    fn inferred(&mut self, call: Call, member: &Member<'g>) -> Bindings<'g> {
        let type_args = self.each(call.file, call.type_args);
        let mut bindings = self.bindings(member.symbol, &type_args);
        let params = self
            .signature(member.symbol)
            .map_or(List::EMPTY, |signature| signature.params);
        for (param, &arg) in self
            .each(member.symbol.file, params)
            .iter()
            .zip(self.terms(call.file).list(call.args))
        {
            if param.mentions(|ty| matches!(ty, Ty::Generic(_))) {
                let arg = self.of(call.file, arg);
                self.infer(param, &arg, &mut bindings);
            }
        }
        bindings
    }

    /// The type that `callee` expects of its argument at `position`. It tells the types of a
    /// lambda's parameters.
    pub(super) fn expected(&mut self, call: Call, callee: TermId, position: usize) -> Ty<'g> {
        let family = self.family(call.file);
        let held = match self
            .denoted(call.file, callee)
            .into_iter()
            .find(|found| !matches!(found, Found::Nothing))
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
                // An interface may have several call signatures. Take the first with the right
                // number of parameters.
                let count = self.terms(call.file).list(call.args).len();
                let fitting = self
                    .lineage(&held)
                    .iter()
                    .find(|ancestor| matches!(ancestor, Ty::Signature(params, _) if params.len() == count))
                    .cloned();
                let (params, _) = self
                    .as_function(&fitting.unwrap_or(held))
                    .unwrap_or_default();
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
            .map_or(List::EMPTY, |signature| signature.params);
        let params = self.each(member.symbol.file, params);
        // Kotlin's trailing lambda goes to the last parameter, even if earlier ones are left out.
        let is_trailing =
            family == Family::Kotlin && position + 1 == self.terms(call.file).list(call.args).len();
        let param = match params.get(position) {
            Some(param) if !is_trailing => param.clone(),
            _ => params.last().cloned().unwrap_or_default(),
        };
        // For a parameter such as `F: Fn(T)`, the bound has the lambda's signature.
        let param = if matches!(param, Ty::Generic(_)) {
            Ty::Intersection(self.lineage(&param))
        } else {
            param
        };
        self.inferred(call, member)
            .apply(&member.bindings.apply(&param))
    }

    /// Whether a JavaScript function is a constructor, going by the capital in its name.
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

    /// Returns the parameter types and the result type of a value that can be called.
    pub(super) fn as_function(&mut self, ty: &Ty<'g>) -> Option<(Args<'g>, Ty<'g>)> {
        for ancestor in self.lineage(ty).iter() {
            let member = match ancestor {
                Ty::Signature(params, result) => return Some((params.clone(), Ty::clone(result))),
                Ty::External(Shape::Pointer, _, args) => {
                    return self.nested(|this| this.as_function(args.first()?))?;
                }
                Ty::Union(options) => {
                    return self.nested(|this| {
                        options.iter().find_map(|option| this.as_function(option))
                    })?;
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

    /// Finds the single abstract method of a JVM interface, which a lambda can implement.
    fn sole_method(&self, interface: Symbol) -> Option<Symbol> {
        if !matches!(self.family(interface.file), Family::Java | Family::Kotlin) {
            return None;
        }
        let summary = self.search.summary(interface.file);
        let mut methods = summary.members(interface.decl).filter(|(_, member)| {
            matches!(summary.terms.get(member.term), Term::Signature(_))
                && member.signature.end == member.span.end
                && !member.flags.contains(Flags::STATIC)
        });
        let (decl, _) = methods.next()?;
        methods
            .next()
            .is_none()
            .then_some(Symbol { decl, ..interface })
    }
}
