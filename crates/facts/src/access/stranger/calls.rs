//! Calls of the repository's own functions and classes.

use std::rc::Rc;

use coderec_semantic::value::Site;
use coderec_semantic::{Symbol, Via};
use coderec_syntax::{DeclKind, Flags, Kind, Node, Role, Tag};
use rustc_hash::FxHashMap;

use super::library::LibraryCall;
use super::value::{Entry, Function, Value, refusal_among, source_of};
use super::{Exit, Flow, Slot, Stranger};
use crate::access::fate::{Duty, Refusal, Source};
use crate::access::vocabulary;

/// How many calls are followed at once.
const MAX_CALLS: usize = 10;
/// A function is searched this many calls deep for a denial.
const MAX_SEARCH: u8 = 4;
/// A function of fewer bytes may be a getter of the current user, or a test of the path.
const MAX_HELPER: usize = 900;
/// A larger function that speaks of credentials does more than check them.
const MAX_GUARD_PART: usize = 4_000;

impl<'g> Stranger<'g> {
    pub(super) fn call(&mut self, site: Site<'g>, frame: usize) -> Flow<'g> {
        let node = site.node;
        let Some(mut written) = node.get(Role::Callee) else {
            return Ok(Value::UNKNOWN);
        };
        if written.kind() == Kind::Type {
            written = written.get(Role::Callee).unwrap_or(written);
        }
        let callee_site = site.with(written);
        let (receiver, name) = match written.kind() {
            Kind::Member => {
                let receiver = self.eval_child(callee_site, Role::Receiver, frame)?;
                (Some(receiver), written.name().unwrap_or_default())
            }
            Kind::Name => (None, written.identifier()),
            _ => (None, ""),
        };
        if name == "super" {
            return Ok(self.this(site, frame));
        }
        let arguments = node
            .children()
            .filter(|child| !matches!(child.role(), Role::Callee | Role::TypeArg));
        let arguments = self.entries(site, arguments, frame)?;
        if node.kind() == Kind::Macro && vocabulary::bails(name) {
            let refusal = refusal_among(&arguments, site);
            return Err(Exit::Return(refusal.map_or(Value::Failure, Value::Denied)));
        }
        let receiver = match receiver {
            Some(deferred @ Value::Deferred(_)) => Some(self.settle(deferred)?),
            other => other,
        };
        let callee = match &receiver {
            Some(Value::Class(class))
                if name == "new" && self.constants.declaration(*class, name).is_none() =>
            {
                Value::Class(*class)
            }
            Some(
                owner @ (Value::Class(_)
                | Value::Object(..)
                | Value::Module(_)
                | Value::Library(..)),
            ) => self.member(owner.clone(), name, callee_site, frame)?,
            Some(table @ Value::Map(_)) => table
                .entry(name)
                .map_or(Value::UNKNOWN, |entry| entry.value.clone()),
            Some(_) => Value::UNKNOWN,
            None if written.kind() == Kind::Name => self.name(callee_site, frame)?,
            None => self.eval(callee_site, frame)?,
        };
        let callee = match callee {
            Value::Bool(_) | Value::Tested(_) if arguments.is_empty() => return Ok(callee),
            Value::Function(_) | Value::Deferred(_) | Value::Class(_) | Value::Guard(..) => callee,
            Value::Module(_) => {
                let at = self.constants.beside(site);
                let module = self.constants.eval(written, at);
                let val = self.constants.default_export(module, site);
                self.convert(&val, site)?
            }
            // A method of what is missing, such as `user.isAdmin()`, finds nothing.
            _ if matches!(receiver, Some(Value::Missing)) => callee,
            _ => match self.bound_function(site, callee_site, name) {
                Some(function) => Value::Function(match &receiver {
                    Some(receiver) => function.on(receiver.clone()),
                    None => function,
                }),
                None => callee,
            },
        };
        match callee {
            Value::Function(function) | Value::Deferred(function)
                if !is_redirect_helper(&function, name) =>
            {
                let takes_request = arguments
                    .iter()
                    .any(|argument| matches!(argument.value, Value::Given));
                let outputs = if takes_request {
                    arguments.clone()
                } else {
                    Vec::new()
                };
                let result = self.call_own(&function, arguments, site)?;
                self.fill(&outputs, Value::Unknown(Source::Input), frame)?;
                Ok(match result {
                    Value::Unknown(_) | Value::Library(..) if vocabulary::asks_if_known(name) => {
                        self.missing()
                    }
                    result => result,
                })
            }
            Value::Class(class) => self.construct(class, arguments, site),
            callee => self.call_library(
                LibraryCall {
                    site,
                    name,
                    receiver,
                    callee,
                    arguments,
                },
                frame,
            ),
        }
    }

    /// The function that the call graph binds a call to, or the only override of one with no body.
    fn bound_function(
        &mut self,
        call: Site<'g>,
        callee: Site<'g>,
        name: &str,
    ) -> Option<Function<'g>> {
        let project = self.facts.project();
        let program = self.constants.program;
        let targets = self.facts.calls.at(call.unit.id, call.node.id());
        let mut functions = targets.iter().filter(|target| {
            target.via != Via::Value && target.callee.get(project).kind == DeclKind::Function
        });
        let declared = program.site(functions.next()?.callee)?;
        if declared.node.get(Role::Body).is_some() {
            return Some(Function::at(declared));
        }
        let calls = self.facts.calls;
        let overrides = self.overrides.get_or_insert_with(|| {
            let mut by_line: FxHashMap<_, Vec<Symbol>> = FxHashMap::default();
            for call in calls
                .dispatched
                .iter()
                .filter(|call| call.via == Via::Override)
            {
                if project[call.callee.file].is_product() {
                    by_line
                        .entry((call.from, call.line))
                        .or_default()
                        .push(call.callee);
                }
            }
            by_line
        });
        let line = callee
            .with(callee.node.get(Role::Name).unwrap_or(callee.node))
            .line();
        let mut named = overrides
            .get(&(call.unit.id, line))?
            .iter()
            .filter(|function| function.get(project).name == name);
        let only = *named.next()?;
        named
            .next()
            .is_none()
            .then(|| program.site(only).map(Function::at))?
    }

    /// Runs a function if that may tell anything, and else takes it for a library's.
    pub(super) fn call_own(
        &mut self,
        function: &Function<'g>,
        arguments: Vec<Entry<'g>>,
        site: Site<'g>,
    ) -> Flow<'g> {
        if self.is_worth_running(function, &arguments) {
            // A reader wants the line of the guard or the handler, and not that of a helper.
            let here = |refusal| Refusal { site, ..refusal };
            return match self.invoke(function, Some(&arguments)) {
                Ok(Value::Refusal(refusal)) => Ok(Value::Refusal(here(refusal))),
                Ok(Value::Denied(refusal)) => Ok(Value::Denied(here(refusal))),
                Err(Exit::Refuse(refusal)) => Err(Exit::Refuse(here(refusal))),
                Err(Exit::Throw(Value::Denied(refusal), _)) => {
                    Err(Exit::Throw(Value::Denied(here(refusal)), site))
                }
                Err(Exit::Throw(error, _)) => Err(Exit::Throw(error, site)),
                other => other,
            };
        }
        if let Some(refusal) = refusal_among(&arguments, site) {
            return Ok(Value::Refusal(refusal));
        }
        if arguments
            .iter()
            .any(|argument| argument.value.has_missing())
        {
            let name = function.site.node.name().unwrap_or_default();
            if self.duty == Duty::Guard && vocabulary::checks_access(name) {
                self.run.unchecked.get_or_insert(site);
            }
            return Ok(Value::Missing);
        }
        Ok(Value::Unknown(source_of(&arguments)))
    }

    fn is_worth_running(&mut self, function: &Function<'g>, arguments: &[Entry<'g>]) -> bool {
        let site = function.site;
        if self.run.running.len() >= MAX_CALLS
            || self.run.running.contains(&site.key())
            || !has_body(site.node)
        {
            return false;
        }
        let is_given =
            |is_kind: fn(&Value) -> bool| arguments.iter().any(|argument| is_kind(&argument.value));
        let is_small = site.node.text().len() < MAX_HELPER;
        let name = site.node.name().unwrap_or_default();
        self.run.running.is_empty()
            || function.frame.is_some()
            || self.duty == Duty::Guard
                && site.node.text().len() < MAX_GUARD_PART
                && self.speaks_of_credentials(site)
            || is_given(|value| {
                matches!(value, Value::Function(_) | Value::Deferred(_) | Value::Path)
            })
            || self.duty == Duty::Guard && is_given(|value| matches!(value, Value::Given))
            || is_small
                && (self.duty == Duty::Guard
                    || is_given(|value| {
                        value.is_about_credentials() || matches!(value, Value::Given)
                    }))
            || vocabulary::names_credentials(name)
                && (is_small
                    || arguments.is_empty()
                    || is_given(|value| matches!(value, Value::Given | Value::Missing)))
            || is_small && arguments.is_empty() && self.speaks_of_credentials(site)
            || vocabulary::checks_access(name)
            || self.may_deny(site)
    }

    fn speaks_of_credentials(&mut self, function: Site<'g>) -> bool {
        let known = self.speaks.entry(function.key());
        *known.or_insert_with(|| vocabulary::names_credentials(function.node.text()))
    }

    /// Whether a function, or one that it calls, has a status or an error that denies access.
    pub(super) fn may_deny(&mut self, function: Site<'g>) -> bool {
        self.may_deny_within(function, MAX_SEARCH)
    }

    fn may_deny_within(&mut self, function: Site<'g>, depth: u8) -> bool {
        if let Some(known) = self.denies.get(&function.key()) {
            return *known;
        }
        let mut denies = vocabulary::mentions_denial(function.node.text());
        // This entry ends a cycle of calls.
        self.denies.insert(function.key(), denies);
        for node in function.node.walk() {
            if denies || depth == 0 {
                break;
            }
            if let Some(callee) = self.facts.calls.callee(function.unit.id, node.id())
                && callee.get(self.facts.project()).kind == DeclKind::Function
                && let Some(inner) = self.constants.program.site(callee)
            {
                denies = self.may_deny_within(inner, depth - 1);
            }
        }
        self.denies.insert(function.key(), denies);
        denies
    }

    /// Runs a function. With no `arguments`, its parameters are what a framework would give it.
    pub(super) fn invoke(
        &mut self,
        function: &Function<'g>,
        arguments: Option<&[Entry<'g>]>,
    ) -> Flow<'g> {
        let site = function.site;
        if self.run.running.contains(&site.key()) {
            return Ok(Value::UNKNOWN);
        }
        self.entered.insert(site.key());
        self.run.waiting.retain(|waiting| *waiting != site.key());
        self.observed.has_run_code = true;
        self.observed.has_denial |= self.duty == Duty::Guard && self.may_deny(site);
        let this = function
            .this
            .as_deref()
            .filter(|this| !matches!(this, Value::Unknown(_)))
            .cloned();
        let frame = self.new_frame(function.frame, this);
        self.run.running.push(site.key());
        let was_after_test = std::mem::take(&mut self.run.is_after_test);
        let result = self.run_body(site, arguments, frame);
        let is_after_test = std::mem::replace(&mut self.run.is_after_test, was_after_test);
        self.run.running.pop();
        // A function whose result is an error gives null for success.
        let gives_error = site
            .node
            .get(Role::Type)
            .is_some_and(|result| result.text() == "error");
        match result {
            // What is given back just after a test of credentials is the result of that test.
            Err(Exit::Return(Value::Bool(holds))) if is_after_test => Ok(Value::Tested(holds)),
            Err(Exit::Return(value)) if is_after_test && !gives_error && value.is_empty() => {
                Ok(Value::Missing)
            }
            Err(Exit::Return(Value::List(results)))
                if is_after_test && results.first().is_some_and(|first| first.value.is_empty()) =>
            {
                let mut results = results.to_vec();
                results[0].value = Value::Missing;
                Ok(Value::List(results.into()))
            }
            Err(Exit::Return(value)) => Ok(value),
            Err(Exit::Break | Exit::Continue) => Ok(Value::Null),
            other => other,
        }
    }

    fn run_body(
        &mut self,
        function: Site<'g>,
        arguments: Option<&[Entry<'g>]>,
        frame: usize,
    ) -> Flow<'g> {
        self.pass(function, arguments, frame)?;
        // Which clause is taken depends on patterns, which are not compared here.
        if has_other_clauses(function)
            && self.duty == Duty::Guard
            && self.speaks_of_credentials(function)
        {
            return self.run_clauses(function, arguments, frame);
        }
        match function.node.kind() {
            Kind::Block => self.eval(function, frame),
            _ => self.eval_child(function, Role::Body, frame),
        }
    }

    /// Runs the first clause of a function whose patterns fit what it is given.
    fn run_clauses(
        &mut self,
        first: Site<'g>,
        arguments: Option<&[Entry<'g>]>,
        frame: usize,
    ) -> Flow<'g> {
        let mut clause = first;
        while has_other_clauses(clause) {
            let fits = self.clause_fits(clause, arguments, frame)?;
            if self.decide(&fits)? {
                break;
            }
            clause = clause.with(clause.node.at(clause.node.after()));
            self.pass(clause, arguments, frame)?;
        }
        self.eval_child(clause, Role::Body, frame)
    }

    pub(super) fn construct(
        &mut self,
        class: Symbol,
        arguments: Vec<Entry<'g>>,
        site: Site<'g>,
    ) -> Flow<'g> {
        let given = refusal_among(&arguments, site);
        let named = self
            .denial_of_class(class)
            .map(|denial| Refusal { denial, site });
        if let Some(refusal) = given.or(named) {
            return Ok(Value::Denied(Refusal { site, ..refusal }));
        }
        // A conversion, such as Go's `Handler(function)`, gives its argument.
        let declared = class.get(self.facts.project());
        if let ([only], DeclKind::Alias) = (&arguments[..], declared.kind) {
            return Ok(only.value.clone());
        }
        // What only carries credentials that are missing has none either.
        if vocabulary::names_credentials(&declared.name)
            && !arguments.is_empty()
            && arguments
                .iter()
                .all(|argument| matches!(argument.value, Value::Missing))
        {
            return Ok(Value::Missing);
        }
        let object = self.new_object(class);
        let Value::Object(_, id) = object else {
            return Ok(object);
        };
        self.run.made_at.insert(id, site);
        for argument in &arguments {
            if let Some(key) = &argument.key {
                self.write(Slot::Field(id, key.clone()), argument.value.clone());
            }
        }
        if site.node.kind() != Kind::Record
            && let Some(constructor) = self.constructor(class)
            && constructor.node.text().len() < MAX_HELPER
        {
            let parameters = constructor.node.all(Role::Param).zip(&arguments);
            for (parameter, argument) in
                parameters.filter(|(parameter, _)| parameter.has(Flags::PUBLIC))
            {
                let name = parameter
                    .get(Role::Target)
                    .map(Node::text)
                    .unwrap_or_default();
                self.write(
                    Slot::Field(id, Rc::from(name.trim_start_matches('$'))),
                    argument.value.clone(),
                );
            }
            match self.invoke(
                &Function::at(constructor).on(object.clone()),
                Some(&arguments),
            ) {
                // An error that gives its base a status denies when it is thrown, and not before.
                Err(Exit::Refuse(refusal)) => {
                    return Ok(Value::Denied(Refusal { site, ..refusal }));
                }
                Err(exit @ (Exit::Abandon | Exit::Exhausted)) => return Err(exit),
                _ => {}
            }
        }
        Ok(object)
    }

    fn constructor(&mut self, class: Symbol) -> Option<Site<'g>> {
        let program = self.constants.program;
        for own in self.constants.own_lineage(class) {
            let members = program.summary(own.file)?.members(own.decl);
            let mut sites = members.filter_map(|(decl, _)| program.site(Symbol { decl, ..own }));
            if let Some(found) = sites.find(|site| site.node.tag() == Tag::Constructor) {
                return Some(found);
            }
        }
        None
    }
}

/// Whether a function only makes the answer that redirects, so that its call says all.
fn is_redirect_helper(function: &Function, name: &str) -> bool {
    vocabulary::sends_redirect(name)
        && function
            .site
            .node
            .walk()
            .all(|node| node.kind() != Kind::If)
        && function.site.node.get(Role::Param).is_some()
}

pub(super) fn has_body(function: Node) -> bool {
    function.kind() == Kind::Block || function.get(Role::Body).is_some()
}

/// Whether the next declaration is another clause of the same function, as in Elixir.
fn has_other_clauses(function: Site) -> bool {
    let node = function.node;
    if node.kind() != Kind::Function
        || function.unit.family.has_overloads() && !function.unit.family.is_dynamic()
        || node.after() >= function.unit.body.root().after()
    {
        return false;
    }
    let next = node.at(node.after());
    next.kind() == Kind::Function
        && next.name() == node.name()
        && next.all(Role::Param).count() == node.all(Role::Param).count()
}
