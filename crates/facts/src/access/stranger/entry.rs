//! Starts a run: finds the code that a guard or a handler is, and calls it as its framework would.

use coderec_packs::Names;
use coderec_semantic::value::{Site, Val};
use coderec_semantic::{Symbol, Target};
use coderec_syntax::{DeclKind, Family, Kind, Node, NodeId, Role};

use super::calls::has_body;
use super::library::takes_caller;
use super::value::{Entry, Function, Value};
use super::{Exit, Flow, Observed, Request, Stranger};
use crate::access::fate::{Duty, Fate, Refusal};
use crate::access::vocabulary::{self, Denial};
use crate::access::{is_function, known};
use crate::{Guard, GuardCode, has_word};

/// A guard is at most this many factories and wrappers away from the function that runs.
const MAX_LAYERS: u8 = 6;
/// The methods that make a class a guard where no pack names one.
const ENTRY_METHODS: [&str; 6] = [
    "__call__",
    "__invoke",
    "call",
    "handle",
    "ServeHTTP",
    "dispatch",
];

impl<'g> Stranger<'g> {
    /// What a guard does with a stranger, or nothing if there is no code of it to run.
    pub fn meet_guard(
        &mut self,
        guard: &Guard,
        request: &Request<'g>,
    ) -> Option<(Fate<'g>, Observed<'g>)> {
        let expression = guard.expression.and_then(|key| self.site(key));
        let site = match guard.runs {
            GuardCode::Function(function) | GuardCode::Predicate(function) => self.site(function),
            GuardCode::Class(class) | GuardCode::Method { method: class, .. } => {
                self.constants.program.site(class)
            }
            _ => expression,
        }?;
        let (fate, mut observed) = self.explore(request, Duty::Guard, site, &|this| {
            this.start_guard(guard, site)
        });
        if let Some(call) = expression.filter(|_| matches!(fate, Fate::Refused { .. })) {
            observed.requires.extend(self.named_rights(call));
        }
        Some((fate, observed))
    }

    pub fn meet_handler(
        &mut self,
        handler: Site<'g>,
        request: &Request<'g>,
    ) -> (Fate<'g>, Observed<'g>) {
        self.explore(request, Duty::Handler, handler, &|this| {
            let result = this.invoke(&Function::at(handler), None)?;
            let result = this.force(result)?;
            this.conclude(&result, handler)
        })
    }

    /// The same for a class that handles a route. `handler_name` is its name, with the action after
    /// it if the route names one.
    pub fn meet_class(
        &mut self,
        class: Symbol,
        handler_name: &str,
        request: &Request<'g>,
    ) -> Option<Fate<'g>> {
        let project = self.facts.project();
        let site = self
            .constants
            .program
            .site(class)
            .filter(|_| class.get(project).kind.is_type())?;
        // An action with no method has no code that could refuse.
        if handler_name != class.qualified(project) {
            return Some(Fate::Passes);
        }
        let own = self.constants.own_lineage(class);
        let sites = own
            .into_iter()
            .filter_map(|own| self.constants.program.site(own));
        let members = sites.flat_map(|site| {
            site.node
                .all(Role::Body)
                .flat_map(Node::children)
                .map(move |member| site.with(member))
        });
        let methods: Vec<Site> = members.filter(|member| is_function(member.node)).collect();
        let mut fate = Fate::Passes;
        for method in methods {
            match self.meet_handler(method, request).0 {
                Fate::Passes | Fate::Stops => {}
                refused @ Fate::Refused { .. }
                    if ENTRY_METHODS.contains(&method.node.name().unwrap_or_default()) =>
                {
                    return Some(refused);
                }
                _ => fate = Fate::Unsure(site),
            }
        }
        Some(fate)
    }

    /// The function or the class of the repository that a dotted path in a string names.
    pub fn dotted_guard(&mut self, site: Site<'g>, path: &str) -> Option<GuardCode> {
        let Target::Decl(symbol) = self.constants.dotted(site.unit.id, path)? else {
            return None;
        };
        Some(match self.constants.symbol(symbol) {
            Val::Type(class) => GuardCode::Class(class),
            val => GuardCode::Function(val.as_function()?.site.key()),
        })
    }

    /// What the library's guard `name` is, with the arguments that it has at `site`.
    pub fn library_ruling(&mut self, name: &str, site: Site<'g>) -> Option<known::Ruling> {
        match self.known_guard(name, site)? {
            Value::Guard(ruling, _) => Some(known::Ruling::clone(&ruling)),
            _ => None,
        }
    }

    fn start_guard(&mut self, guard: &Guard, site: Site<'g>) -> Flow<'g, ()> {
        let frame = self.new_frame(None, None);
        let value = match guard.runs {
            GuardCode::Function(_) => Value::Function(Function::at(site)),
            GuardCode::Predicate(_) => return self.run_predicate(&Function::at(site)),
            GuardCode::Class(class) => Value::Class(class),
            GuardCode::Method { class, .. } => {
                Value::Function(Function::at(site).on(self.new_object(class)))
            }
            GuardCode::Wrapper(wrapped) => self.call_wrapper(site, wrapped, frame)?,
            _ => self.eval(site, frame)?,
        };
        self.run_guard(value, site, MAX_LAYERS, true)
    }

    /// Evaluates a call of which the argument `wrapped` is what the guard hands a request on to.
    fn call_wrapper(&mut self, call: Site<'g>, wrapped: NodeId, frame: usize) -> Flow<'g> {
        self.run.wrapped = Some((call.unit.id, wrapped));
        self.eval(call, frame)
    }

    /// Runs what a guard's expression gives. `is_first` says that none of the repository's code has
    /// been run for it yet.
    fn run_guard(
        &mut self,
        value: Value<'g>,
        site: Site<'g>,
        layers: u8,
        is_first: bool,
    ) -> Flow<'g, ()> {
        if layers == 0 {
            return Err(Exit::Unsure(site));
        }
        match value {
            Value::Function(function) | Value::Deferred(function)
                if has_body(function.site.node) =>
            {
                let name = function.site.node.name().unwrap_or_default();
                if self
                    .known
                    .lists(site.unit.family, |rules| &rules.predicates, name)
                {
                    return self.run_predicate(&function);
                }
                let result = self.invoke(&function, None)?;
                self.run_guard(result, function.site, layers - 1, false)
            }
            Value::Guard(..) => self.force(value).map(drop),
            Value::Class(class) | Value::Object(class, _)
                if is_first || self.entry_method(&value).is_some() =>
            {
                self.run_class(&value, class, site, layers)
            }
            // `UseGuards(First, Second)`, and a list of guards, run each in turn.
            Value::List(parts) | Value::Library(_, parts)
                if is_made_of_guards(&parts)
                    && (is_first || !matches!(parts[0].value, Value::Object(..))) =>
            {
                for part in parts.iter().filter(|part| part.key.is_none()) {
                    match self.run_guard(part.value.clone(), part.site, layers - 1, true) {
                        Err(Exit::Pass) => {}
                        other => other?,
                    }
                }
                Ok(())
            }
            // Something that could not be read is harmless, unless it is named for access.
            Value::Library(..) | Value::Unknown(_) | Value::Function(_) | Value::Missing
                if is_first && self.observed.lenient.is_none() && !self.observed.has_run_code =>
            {
                let name = site.node.get(Role::Callee).unwrap_or(site.node).text();
                let full_name = match &value {
                    Value::Library(full_name, _) => full_name,
                    _ => name,
                };
                if vocabulary::speaks_of_access(name) || vocabulary::speaks_of_access(full_name) {
                    return Err(Exit::Unsure(site));
                }
                Ok(())
            }
            Value::Library(name, _)
                if vocabulary::checks_access(Names::last(&name))
                    && self.run.tested_after.is_none() =>
            {
                Err(Exit::Unsure(site))
            }
            other => self.conclude(&other, site),
        }
    }

    /// Runs each method by which a class is a guard.
    fn run_class(
        &mut self,
        value: &Value<'g>,
        class: Symbol,
        site: Site<'g>,
        layers: u8,
    ) -> Flow<'g, ()> {
        let object = match value {
            Value::Class(_) => self.new_object(class),
            other => other.clone(),
        };
        let methods = self.entry_methods(&object, class);
        if methods.is_empty() {
            let frame = self.new_frame(None, None);
            return match self.base_guard(&object, class, frame)? {
                Some(guard) => self.run_guard(guard, site, layers - 1, false),
                None if vocabulary::speaks_of_access(&class.get(self.facts.project()).name) => {
                    Err(Exit::Unsure(site))
                }
                None => Ok(()),
            };
        }
        for method in methods {
            match self.run_guard(Value::Function(method), site, layers - 1, false) {
                Err(Exit::Pass) => {}
                other => other?,
            }
        }
        Ok(())
    }

    fn run_predicate(&mut self, function: &Function<'g>) -> Flow<'g, ()> {
        let result = self.invoke(function, None)?;
        let result = self.force(result)?;
        self.conclude(&result, function.site)?;
        if self.decide(&result)? {
            return Ok(());
        }
        Err(Exit::Refuse(Refusal {
            denial: Denial::Forbidden,
            site: function.site,
        }))
    }

    /// Takes the effect of what the outermost function gives back.
    fn conclude(&mut self, result: &Value<'g>, site: Site<'g>) -> Flow<'g, ()> {
        if let Some(refusal) = result.refusal(site) {
            return Err(Exit::Refuse(refusal));
        }
        // A guard that gives a response of its own has not handed the request on.
        let is_answer =
            matches!(result, Value::Library(name, _) if has_word(name, &["response", "render"]));
        if result.has_failure() || is_answer && self.duty == Duty::Guard {
            return Err(Exit::Stop(site));
        }
        Ok(())
    }

    pub(super) fn is_entry_method(&self, family: Family, name: &str) -> bool {
        ENTRY_METHODS.contains(&name) || self.is_guard_method(family, name)
    }

    /// Whether a pack says that a method of this name makes its class a guard.
    pub fn is_guard_method(&self, family: Family, name: &str) -> bool {
        self.known.lists(family, |rules| &rules.methods, name)
            || self.known.lists(family, |rules| &rules.predicates, name)
    }

    fn entry_methods(&mut self, object: &Value<'g>, class: Symbol) -> Vec<Function<'g>> {
        let project = self.facts.project();
        let Some(family) = project[class.file].family() else {
            return Vec::new();
        };
        let mut of_packs = self.known.listed(family, |rules| &rules.predicates);
        of_packs.extend(self.known.listed(family, |rules| &rules.methods));
        let mut methods: Vec<Function> = Vec::new();
        for names in [&of_packs[..], &ENTRY_METHODS[..]] {
            for name in names {
                if let Some(method) = self.constants.declaration(class, Names::last(name))
                    && method.get(project).kind == DeclKind::Function
                    && let Some(site) = self.constants.program.site(method)
                    && methods.iter().all(|known| known.site.key() != site.key())
                {
                    methods.push(Function::at(site).on(object.clone()));
                }
            }
            if !methods.is_empty() {
                break;
            }
        }
        methods
    }

    /// The first method by which a class or an object is a guard.
    pub(super) fn entry_method(&mut self, value: &Value<'g>) -> Option<Function<'g>> {
        let (Value::Class(class) | Value::Object(class, _)) = value else {
            return None;
        };
        self.entry_methods(value, *class).into_iter().next()
    }

    /// The library's guard that a class extends. If the class has a method that is given the caller,
    /// the decision is that method's.
    pub(super) fn base_guard(
        &mut self,
        object: &Value<'g>,
        class: Symbol,
        frame: usize,
    ) -> Flow<'g, Option<Value<'g>>> {
        let program = self.constants.program;
        let mut hook = None;
        for own in self.constants.own_lineage(class) {
            let Some(site) = program.site(own) else {
                continue;
            };
            let members = site.node.all(Role::Body).flat_map(Node::children);
            let mut methods = members
                .filter(|member| member.kind() == Kind::Function)
                .map(|method| Function::at(site.with(method)));
            hook = hook.or_else(|| methods.find(takes_caller));
            for base in site.node.all(Role::Base) {
                let own_frame = self.new_frame(None, self.run.frames[frame].this.clone());
                if let guard @ Value::Guard(..) = self.eval(site.with(base), own_frame)? {
                    return Ok(Some(
                        hook.map_or(guard, |hook| Value::Deferred(hook.on(object.clone()))),
                    ));
                }
            }
        }
        Ok(None)
    }

    /// What a decorator of the handler, or else of its class, has stored under the first of `keys`.
    pub(super) fn metadata(&mut self, keys: &[Entry<'g>]) -> Flow<'g> {
        self.observed.reads_endpoint = true;
        let (Some(key), Some(handler)) = (keys.first(), self.request.handler) else {
            return Ok(Value::UNKNOWN);
        };
        let class = self
            .class_around(handler)
            .and_then(|class| self.constants.program.site(class));
        for owner in [Some(handler), class].into_iter().flatten() {
            for decorator in owner
                .node
                .all(Role::Decorator)
                .filter_map(|node| node.get(Role::Value))
            {
                let site = owner.with(decorator);
                let frame = self.new_frame(None, None);
                // A decorator that is its own key stores its argument.
                let found = if decorator
                    .get(Role::Callee)
                    .is_some_and(|callee| callee.text() == key.site.node.text())
                {
                    let mut arguments = self.entries(site, decorator.all(Role::Arg), frame)?;
                    Some(
                        arguments
                            .pop()
                            .map_or(Value::Bool(true), |argument| argument.value),
                    )
                } else {
                    let tried = self.attempt(|this| this.eval(site, frame));
                    tried
                        .and_then(|(value, _)| self.stored_by(&value, &key.value, site.unit.family))
                };
                if let Some(value) = found {
                    if vocabulary::names_rights(key.site.node.text()) {
                        let rights = self.rights_among(site, |_| true);
                        self.observed.requires.extend(rights);
                    }
                    return Ok(value);
                }
            }
        }
        Ok(if matches!(key.value, Value::Unknown(_)) {
            Value::UNKNOWN
        } else {
            Value::Null
        })
    }

    /// What `decorator`, or one that it is made of, stores under `key`.
    fn stored_by(
        &self,
        decorator: &Value<'g>,
        key: &Value<'g>,
        family: Family,
    ) -> Option<Value<'g>> {
        let Value::Library(name, arguments) = decorator else {
            return None;
        };
        if let [own_key, value] = &arguments[..]
            && self
                .known
                .lists(family, |rules| &rules.writes_metadata, name)
        {
            return (own_key.value.equals(key) == Some(true)).then(|| value.value.clone());
        }
        arguments
            .iter()
            .find_map(|part| self.stored_by(&part.value, key, family))
    }

    /// The roles and permissions among the arguments of the call that gives a guard. They are those
    /// whose key, parameter or callee is named for them.
    fn named_rights(&mut self, call: Site<'g>) -> Vec<String> {
        let Some(callee) = call.node.get(Role::Callee) else {
            return Vec::new();
        };
        let at = self.constants.beside(call);
        let function = self.constants.eval(callee, at);
        let function = self.constants.default_export(function, call);
        let parameters = function
            .as_function()
            .into_iter()
            .flat_map(|function| function.site.node.all(Role::Param));
        let mut names = parameters
            .filter_map(|parameter| parameter.get(Role::Target))
            .filter(|target| target.kind() == Kind::Binding);
        let is_for_rights = vocabulary::names_rights(callee.name().unwrap_or(callee.text()))
            || names.any(|name| vocabulary::names_rights(name.text()));
        self.rights_among(call, |key| {
            key.map_or(is_for_rights, vocabulary::names_rights)
        })
    }

    /// The rights among the arguments of a call, and in its tables, whose key `is_wanted`.
    fn rights_among(
        &mut self,
        call: Site<'g>,
        is_wanted: impl Fn(Option<&str>) -> bool,
    ) -> Vec<String> {
        let at = self.constants.beside(call);
        let (_, call) = self.constants.parts(call.node, at);
        let mut rights = Vec::new();
        for argument in call.args.iter() {
            let options = argument.val.entries();
            for option in if options.is_empty() {
                std::slice::from_ref(argument)
            } else {
                options
            } {
                if is_wanted(option.key.as_deref()) {
                    let named = option
                        .each()
                        .iter()
                        .filter(|item| item.site.node.kind() != Kind::Call);
                    rights.extend(named.filter_map(known::right));
                }
            }
        }
        rights
    }
}

/// Whether all that a list or a call has by position are guards.
fn is_made_of_guards(parts: &[Entry]) -> bool {
    let is_guard = |value: &Value| {
        matches!(
            value,
            Value::Function(_)
                | Value::Deferred(_)
                | Value::Guard(..)
                | Value::Class(_)
                | Value::Object(..)
                | Value::List(_)
                | Value::Library(..)
        )
    };
    let is_code = |value: &Value| is_guard(value) && !matches!(value, Value::Library(..));
    let positional = || {
        parts
            .iter()
            .filter(|part| part.key.is_none())
            .map(|part| &part.value)
    };
    positional().all(is_guard) && positional().any(is_code)
}
