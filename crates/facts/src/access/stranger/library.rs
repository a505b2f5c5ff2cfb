//! Calls whose code is not the repository's, and what they give.

use std::rc::Rc;

use coderec_packs::GuardKind;
use coderec_semantic::value::{Site, UNKNOWN};
use coderec_syntax::{Family, Kind, Role, Tag};

use super::value::{Entry, Function, Value, refusal_among, source_of};
use super::{Exit, Flow, Slot, Stranger};
use crate::access::fate::{Duty, Refusal, Source};
use crate::access::known::Ruling;
use crate::access::vocabulary::{self, Denial, RequestPart};
use crate::has_word;

pub(super) struct LibraryCall<'g> {
    pub site: Site<'g>,
    /// The last name of the callee.
    pub name: &'g str,
    pub receiver: Option<Value<'g>>,
    pub callee: Value<'g>,
    pub arguments: Vec<Entry<'g>>,
}

impl<'g> LibraryCall<'g> {
    /// The receiver, and then each argument.
    pub fn operands(&self) -> impl Iterator<Item = &Value<'g>> {
        self.receiver
            .iter()
            .chain(self.arguments.iter().map(|argument| &argument.value))
    }

    /// Whether it can act on the request or the response.
    pub fn has_request(&self) -> bool {
        let is_helper = self.receiver.is_none() && self.site.unit.family.spec().has_open_classes;
        is_helper
            || matches!(self.callee, Value::Given)
            || self.operands().any(|value| matches!(value, Value::Given))
    }

    pub fn source(&self) -> Source {
        let of_receiver = self.receiver.as_ref().unwrap_or(&self.callee).source();
        of_receiver.max(source_of(&self.arguments))
    }

    pub fn refusal(&self) -> Option<Refusal<'g>> {
        refusal_among(&self.arguments, self.site)
    }

    pub fn is_logging(&self) -> bool {
        let callee = self.site.node.get(Role::Callee);
        let receiver = callee.and_then(|callee| callee.get(Role::Receiver));
        let owner = receiver.map_or(self.name, |receiver| {
            receiver.text().split('(').next().unwrap_or_default()
        });
        has_word(
            owner,
            &[
                "log", "logger", "logging", "slog", "console", "tracing", "logrus", "zap",
                "println", "print", "warn", "debug", "sentry",
            ],
        )
    }

    /// The name by which packs match it.
    fn full_name(&self) -> Rc<str> {
        match &self.callee {
            Value::Library(name, _) => name.clone(),
            _ => {
                let callee = self.site.node.get(Role::Callee);
                let receiver = callee.and_then(|callee| callee.get(Role::Receiver));
                let owner = receiver.and_then(|receiver| receiver.path()?.pop());
                format!("{UNKNOWN}.{}.{}", owner.unwrap_or(UNKNOWN), self.name).into()
            }
        }
    }
}

impl<'g> Stranger<'g> {
    pub(super) fn call_library(&mut self, call: LibraryCall<'g>, frame: usize) -> Flow<'g> {
        let full_name = call.full_name();
        if let Some(value) = self.call_known(&call, &full_name)? {
            return Ok(value);
        }
        if let Some(value) = self.answer(&call, &full_name)? {
            return Ok(value);
        }
        if let Some(value) = self.call_on_collection(&call, frame)? {
            return Ok(value);
        }
        if let Some(value) = self.call_with_callback(&call)? {
            return Ok(value);
        }
        let value = self.library_result(&call, full_name, frame)?;
        let filled = if value.has_missing() {
            Value::Missing
        } else {
            Value::Unknown(value.source())
        };
        self.fill(&call.arguments, filled, frame)?;
        Ok(value)
    }

    /// Gives `value` to the empty variables that a call is given by reference.
    pub(super) fn fill(
        &mut self,
        arguments: &[Entry<'g>],
        value: Value<'g>,
        frame: usize,
    ) -> Flow<'g, ()> {
        for argument in arguments {
            let node = argument.site.node;
            let target = match (node.kind(), node.tag()) {
                (Kind::Var, _) => node.get(Role::Target),
                (Kind::Unary, Tag::Ref) => node
                    .get(Role::Value)
                    .filter(|inner| inner.kind() == Kind::Name),
                _ => None,
            };
            let is_empty = match &argument.value {
                Value::Null => true,
                Value::List(entries) => entries.is_empty(),
                Value::Object(..) => {
                    node.text().starts_with('&') && value.source() == Source::Input
                }
                _ => false,
            };
            if let Some(target) = target.filter(|_| is_empty) {
                self.bind(argument.site.with(target), value.clone(), frame)?;
            }
        }
        Ok(())
    }

    /// The guard that a pack knows by this name, as it is used at `site`.
    pub(super) fn known_guard(&mut self, name: &str, site: Site<'g>) -> Option<Value<'g>> {
        if !self.known.has_guard(site.unit.family, name) {
            return None;
        }
        let at = self.constants.beside(site);
        let (_, call) = self.constants.parts(site.node, at);
        let ruling = self.known.guard(site.unit.family, name, Some(&call))?;
        Some(Value::Guard(Rc::new(ruling), site))
    }

    /// A call that a pack describes.
    fn call_known(&mut self, call: &LibraryCall<'g>, name: &str) -> Flow<'g, Option<Value<'g>>> {
        let family = call.site.unit.family;
        if matches!(call.callee, Value::Guard(..)) {
            return self.force(call.callee.clone()).map(Some);
        }
        if let Some(guard) = self.known_guard(name, call.site) {
            // A guard that is given a function of the caller leaves the decision to that.
            let callback = call
                .arguments
                .iter()
                .find_map(|argument| match &argument.value {
                    Value::Function(function) if takes_caller(function) => Some(function),
                    _ => None,
                });
            return Ok(Some(
                callback.map_or(guard, |function| Value::Deferred(function.clone())),
            ));
        }
        if self.known.lists(family, |rules| &rules.credentials, name) {
            return Ok(Some(self.missing()));
        }
        if let Value::Library(_, made_of) = &call.callee
            && let Some(patterns) = made_of.first()
            && self.known.lists(family, |rules| &rules.path_matchers, name)
        {
            return self.match_path(&patterns.value, call.site).map(Some);
        }
        if self.known.lists(family, |rules| &rules.refusals, name) {
            // A check such as `requireUserSession` throws, whatever is done with its result.
            if family == Family::Script
                && call.site.node.kind() == Kind::Call
                && vocabulary::denial_of_name(call.name).is_none()
            {
                let check = Ruling::of(GuardKind::Authentication);
                return self
                    .force(Value::Guard(Rc::new(check), call.site))
                    .map(Some);
            }
            return Ok(Some(Value::Refusal(Refusal {
                denial: Denial::Unauthenticated,
                site: call.site,
            })));
        }
        if self
            .known
            .lists(family, |rules| &rules.reads_metadata, name)
        {
            return self.metadata(&call.arguments).map(Some);
        }
        Ok(None)
    }

    /// What any other call gives.
    fn library_result(
        &mut self,
        call: &LibraryCall<'g>,
        full_name: Rc<str>,
        frame: usize,
    ) -> Flow<'g> {
        let name = call.name;
        let has_request = call.operands().any(|value| matches!(value, Value::Given));
        let keys: Vec<Entry> = call
            .arguments
            .iter()
            .filter(|argument| !matches!(argument.value, Value::Given))
            .cloned()
            .collect();
        if has_request && vocabulary::is_write(name) {
            if let [key, value] = &keys[..]
                && let Some(key) = key.value.as_text()
            {
                self.write(Slot::Stored(key.into()), value.value.clone());
            }
            return Ok(Value::Given);
        }
        if matches!(call.callee, Value::Missing) && call.receiver.is_none()
            || call.operands().any(Value::has_missing)
        {
            return self.result_for_missing(call, &keys, frame);
        }
        if matches!(call.callee, Value::Missing) {
            return Ok(Value::Missing);
        }
        let is_function = matches!((&call.callee, &call.receiver), (Value::Library(..), None));
        if is_function && call.source() < Source::Input && vocabulary::gets_caller(name)
            || vocabulary::asks_if_known(name)
        {
            return Ok(self.missing());
        }
        self.note_unexplained(name, call.site);
        let holder = match (&call.receiver, &call.callee) {
            (Some(Value::Unknown(Source::Request)), _)
                if vocabulary::request_part(name) == RequestPart::Credentials =>
            {
                return Ok(self.missing());
            }
            (
                Some(receiver @ (Value::Unknown(Source::Input) | Value::Unknown(Source::Request))),
                _,
            ) => receiver.clone(),
            (_, ambient @ (Value::Given | Value::Unknown(Source::Input))) => ambient.clone(),
            _ if has_request => match vocabulary::request_part(name) {
                RequestPart::Other
                    if call
                        .receiver
                        .as_ref()
                        .is_some_and(|receiver| !matches!(receiver, Value::Given))
                        || call.receiver.is_none() =>
                {
                    Value::Unknown(Source::Request)
                }
                RequestPart::Other if !keys.is_empty() => Value::Given,
                _ => self.request_member(name),
            },
            _ => {
                return Ok(match call.source() {
                    Source::State if !full_name.starts_with(UNKNOWN) => {
                        Value::Library(full_name, call.arguments.clone().into())
                    }
                    source => Value::Unknown(source),
                });
            }
        };
        if keys.is_empty() {
            // `extensions.get::<User>()` has its key as a type.
            let written = call
                .site
                .node
                .get(Role::Callee)
                .into_iter()
                .chain([call.site.node]);
            let mut types = written.flat_map(|node| node.all(Role::TypeArg));
            let is_typed = types.any(|written| vocabulary::names_credentials(written.text()));
            return Ok(if is_typed && holder.source() == Source::Request {
                self.missing()
            } else {
                holder
            });
        }
        match holder {
            Value::Given | Value::Unknown(_) => self.index(holder, &keys, call.site, frame),
            Value::Missing => self.result_for_missing(call, &keys, frame),
            other => Ok(other),
        }
    }

    /// What a library makes of credentials that are missing.
    fn result_for_missing(
        &mut self,
        call: &LibraryCall<'g>,
        keys: &[Entry<'g>],
        frame: usize,
    ) -> Flow<'g> {
        if call.is_logging() {
            return Ok(Value::Null);
        }
        if vocabulary::tests_absence(call.name) {
            return Ok(Value::Tested(true));
        }
        if self.run.catches > 0 && vocabulary::verifies(call.name) {
            self.note_test();
            return Err(Exit::Throw(Value::Failure, call.site));
        }
        match keys.first() {
            Some(key)
                if key
                    .value
                    .as_text()
                    .is_some_and(vocabulary::is_against_forgery) =>
            {
                self.index(Value::Missing, keys, call.site, frame)
            }
            // A check must fail by itself, unless something looks at its result.
            _ if self.duty == Duty::Guard && vocabulary::checks_access(call.name) => {
                self.run.unchecked.get_or_insert(call.site);
                self.note_unexplained(call.name, call.site);
                Ok(Value::Missing)
            }
            _ if vocabulary::verifies(call.name) || vocabulary::speaks_of_access(call.name) => {
                self.note_unexplained(call.name, call.site);
                Ok(Value::Missing)
            }
            _ => Ok(Value::Missing),
        }
    }

    /// Notes a call that may check access by itself: it is named so, and nothing takes its result.
    pub(super) fn note_unexplained(&mut self, name: &str, site: Site<'g>) {
        if !vocabulary::checks_access(name) || self.run.catches > 0 {
            return;
        }
        let outer = site.node.at(site
            .path_from_root()
            .iter()
            .rev()
            .nth(1)
            .map_or(site.node.id(), |outer| outer.node.id()));
        let statement = if outer.kind() == Kind::Await {
            outer
        } else {
            site.node
        };
        let is_dropped = matches!(statement.role(), Role::Child | Role::Then | Role::Else)
            && outer.kind() != Kind::Binary
            || outer.kind() == Kind::Block
            || outer.kind() == Kind::Return;
        if is_dropped {
            self.run.unexplained.get_or_insert(site);
        }
    }
}

/// Whether a function has a parameter for the caller who was identified.
pub(super) fn takes_caller(function: &Function) -> bool {
    let mut targets = function
        .site
        .node
        .all(Role::Param)
        .filter_map(|parameter| parameter.get(Role::Target));
    targets.any(|target| target.text() == "user")
}
