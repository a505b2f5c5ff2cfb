//! Starts a run: finds the code that a guard or a handler is, and calls it as its framework would.

use coderec_packs::Names;
use coderec_semantic::value::{Site, Val};
use coderec_semantic::{Symbol, Target};
use coderec_syntax::{Node, NodeId, Role};

use super::calls::has_body;
use super::classes::ENTRY_METHODS;
use super::value::{Entry, Function, Value};
use super::{Asked, Exit, Flow, Observed, Request, Stranger};
use crate::access::fate::{Duty, Fate, Refusal};
use crate::access::vocabulary::{self, Denial};
use crate::access::{is_function, known};
use crate::{Guard, GuardCode, has_word};

/// A guard is at most this many factories and wrappers away from the function that runs.
const MAX_LAYERS: u8 = 6;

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
            GuardCode::Class(class)
            | GuardCode::Method { method: class, .. }
            | GuardCode::Call { method: class, .. } => self.constants.program.site(class),
            _ => expression,
        }?;
        let start = |this: &mut Self| this.start_guard(guard, site);
        self.asked = Asked::default();
        self.is_plain = true;
        let (mut fate, mut observed) = self.explore(request, Duty::Guard, site, &start);
        self.is_plain = false;
        // A plain request may fail for want of something that any stranger could send.
        let is_settled = match fate {
            Fate::Passes => true,
            Fate::Refused { refusal, .. } => refusal.denial > Denial::Forbidden,
            Fate::Stops | Fate::Unsure(_) => false,
        };
        if !is_settled && observed.reads_extras {
            let (full_fate, full_observed) = self.explore(request, Duty::Guard, site, &start);
            // What gets past a refusal for want of credentials is other credentials.
            let has_other_credentials =
                matches!((fate, full_fate), (Fate::Refused { .. }, Fate::Unsure(_)))
                    && observed.reads_credentials;
            if !has_other_credentials {
                (fate, observed) = (full_fate, full_observed);
            }
        }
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
        self.asked = Asked::default();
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
            GuardCode::Call {
                class,
                ref arguments,
                ..
            } => {
                let method = Function::at(site).on(self.new_object(class));
                let result = self.call_configured(&method, arguments)?;
                return self.run_guard(result, site, MAX_LAYERS, false);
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
    pub(super) fn run_guard(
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
            Value::Module(target) => {
                let export = self.constants.default_export(Val::Module(target), site);
                let export = self.convert(&export, site)?;
                self.run_guard(export, site, layers - 1, is_first)
            }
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
}

/// Whether all that a list or a call has by position are guards.
fn is_made_of_guards(parts: &[Entry]) -> bool {
    let is_own = |value: &Value| value.is_code() || matches!(value, Value::List(_));
    let is_guard = |value: &Value| is_own(value) || matches!(value, Value::Library(..));
    let positional = || {
        parts
            .iter()
            .filter(|part| part.key.is_none())
            .map(|part| &part.value)
    };
    positional().all(is_guard) && positional().any(is_own)
}
