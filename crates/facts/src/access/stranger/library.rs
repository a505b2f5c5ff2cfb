//! Calls whose code is not the repository's: what they read, what they answer, and the functions that
//! they are given.

use std::rc::Rc;

use coderec_packs::{GuardKind, Names};
use coderec_semantic::value::{Site, UNKNOWN};
use coderec_syntax::{Kind, Role, Tag};

use super::expressions::{combine, negate};
use super::paths::Comparison;
use super::value::{Entry, Function, Value, source_of};
use super::{Exit, Flow, Slot, Stranger};
use crate::access::fate::{Duty, Refusal, Source};
use crate::access::vocabulary::{self, Denial, RequestPart, bare};
use crate::has_word;

/// The functions and constructors that give the collection or the value which they are given.
const TRANSPARENT: [&str; 13] = [
    "set",
    "frozenset",
    "list",
    "tuple",
    "freeze",
    "hashset",
    "of",
    "aslist",
    "setof",
    "listof",
    "ok",
    "some",
    "url",
];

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
    fn operands(&self) -> impl Iterator<Item = &Value<'g>> {
        self.receiver
            .iter()
            .chain(self.arguments.iter().map(|argument| &argument.value))
    }

    /// Whether it can act on the request or the response.
    fn has_request(&self) -> bool {
        let is_helper = self.receiver.is_none() && self.site.unit.family.spec().has_open_classes;
        is_helper
            || matches!(self.callee, Value::Given)
            || self.operands().any(|value| matches!(value, Value::Given))
    }

    fn source(&self) -> Source {
        let of_receiver = self.receiver.as_ref().unwrap_or(&self.callee).source();
        of_receiver.max(source_of(&self.arguments))
    }

    fn refusal(&self) -> Option<Refusal<'g>> {
        self.arguments
            .iter()
            .find_map(|argument| argument.value.refusal(self.site))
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
        // A call fills the variables that it is given by reference.
        for argument in &call.arguments {
            let node = argument.site.node;
            let target = match (node.kind(), node.tag()) {
                (Kind::Var, _) => node.get(Role::Target),
                (Kind::Unary, Tag::Ref) => node
                    .get(Role::Value)
                    .filter(|inner| inner.kind() == Kind::Name),
                _ => None,
            };
            if let Some(target) = target {
                let filled = if value.has_missing() {
                    Value::Missing
                } else {
                    Value::Unknown(value.source())
                };
                self.bind(call.site.with(target), filled, frame)?;
            }
        }
        Ok(value)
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
        if self.known.lists(family, |rules| &rules.refusals, name) {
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

    /// A call that hands the request on, answers it, or makes an answer or an error.
    fn answer(&mut self, call: &LibraryCall<'g>, full_name: &str) -> Flow<'g, Option<Value<'g>>> {
        let LibraryCall { site, name, .. } = *call;
        let named = vocabulary::denial_of_name(name).or_else(|| {
            let owner = full_name.strip_suffix(".new")?;
            vocabulary::denial_of_name(Names::last(owner))
        });
        let refusal = call
            .refusal()
            .or(named.map(|denial| Refusal { denial, site }));
        let has_failure = call
            .arguments
            .iter()
            .any(|argument| argument.value.has_failure());
        if let Some(first) = call
            .arguments
            .first()
            .filter(|_| refusal.is_some() && has_word(name, &["assert", "unless", "if"]))
        {
            // `abort_unless(user, 401)` refuses on one way only.
            if self.decide(&first.value)? != has_word(name, &["if"]) {
                return Ok(Some(Value::Null));
            }
        }
        if let Some(refusal) = refusal {
            return self.refuse(call, refusal).map(Some);
        }
        if let Some(answer @ (Value::Refusal(_) | Value::Denied(_))) = &call.receiver {
            return Ok(Some(answer.clone()));
        }
        let is_bare = call.receiver.is_none();
        if is_bare && matches!(call.callee, Value::Given) && name == "reject" {
            return Err(Exit::Throw(Value::Failure, site));
        }
        let is_handed = is_bare
            && matches!(call.callee, Value::Given)
            && name != "resolve"
            && call
                .site
                .node
                .get(Role::Callee)
                .is_some_and(|callee| site.unit.body.scopes.get(callee.id()).is_some());
        if is_handed
            || vocabulary::is_continuation(name)
                && (call.has_request() || self.duty == Duty::Guard)
                && !matches!(
                    call.receiver,
                    Some(Value::Missing | Value::Unknown(Source::Input))
                )
        {
            let is_error = |argument: &Entry| {
                argument.value.has_failure() || argument.site.node.kind() == Kind::New
            };
            return Err(if call.arguments.first().is_some_and(is_error) {
                Exit::Stop(site)
            } else {
                Exit::Pass
            });
        }
        if vocabulary::is_redirect(name) || vocabulary::is_redirect(Names::last(full_name)) {
            let mut targets = call.arguments.iter().map(|argument| {
                argument
                    .value
                    .as_text()
                    .unwrap_or(argument.site.node.text())
            });
            let has_sign_in =
                targets.any(vocabulary::names_sign_in) || vocabulary::names_sign_in(name);
            return Err(if has_sign_in {
                Exit::Refuse(Refusal {
                    denial: Denial::SignIn,
                    site,
                })
            } else {
                Exit::Redirect(site)
            });
        }
        if vocabulary::aborts(name) && (call.has_request() || is_bare)
            || has_failure && call.has_request() && !is_logging(call)
        {
            return Err(Exit::Stop(site));
        }
        let is_response = call.has_request()
            && !call.arguments.is_empty()
            && call
                .arguments
                .iter()
                .all(|argument| !matches!(argument.value, Value::Given | Value::Function(_)));
        if is_response && vocabulary::responds(name) {
            return Err(match self.duty {
                Duty::Guard => Exit::Stop(site),
                Duty::Handler => Exit::Pass,
            });
        }
        let is_error = has_word(full_name, &["error", "errors", "exception", "errorf"])
            && !is_logging(call)
            && !has_word(name, &["is", "as"]);
        Ok(
            (has_failure && !is_logging(call) || is_error || name == "Err")
                .then_some(Value::Failure),
        )
    }

    /// A call that is given a status or an error which denies access, or is named for one.
    fn refuse(&mut self, call: &LibraryCall<'g>, refusal: Refusal<'g>) -> Flow<'g> {
        if is_logging(call) {
            return Ok(Value::Null);
        }
        if has_word(call.name, &["is", "as", "equals", "includes", "contains"]) {
            return Ok(Value::UNKNOWN);
        }
        // `token.ok_or(Unauthorized)` gives the refusal only if there is no token.
        if let Some(receiver) = call
            .receiver
            .as_ref()
            .filter(|_| vocabulary::is_fallback(call.name))
        {
            let is_present = self.decide(receiver)?;
            return Ok(if is_present && !receiver.is_about_credentials() {
                receiver.clone()
            } else {
                Value::Denied(refusal)
            });
        }
        if call.has_request() {
            return Err(Exit::Refuse(refusal));
        }
        let is_passed_on = call
            .arguments
            .iter()
            .any(|argument| matches!(argument.value, Value::Denied(_)));
        Ok(if is_passed_on && !vocabulary::aborts(call.name) {
            Value::Denied(refusal)
        } else {
            Value::Refusal(refusal)
        })
    }

    /// Comparisons of texts, and searches of constant lists.
    fn call_on_collection(
        &mut self,
        call: &LibraryCall<'g>,
        frame: usize,
    ) -> Flow<'g, Option<Value<'g>>> {
        let name = bare(call.name);
        let is_function = matches!(call.receiver, None | Some(Value::Library(..)));
        let (subject, rest) = match (&call.receiver, call.arguments.split_first()) {
            (_, Some((first, rest))) if is_function => (&first.value, rest),
            (Some(receiver), _) if !is_function => (receiver, &call.arguments[..]),
            _ => return Ok(None),
        };
        let other = rest.first().map(|argument| &argument.value);
        let comparison = Comparison::of(&name);
        let searches = comparison == Some(Comparison::Part)
            || matches!(
                name.as_str(),
                "has" | "containskey" | "member" | "key" | "haskey"
            );
        Ok(Some(match (subject, other, comparison) {
            (Value::Path, Some(other), Some(comparison)) => self.compare_path(other, comparison),
            (_, Some(other), Some(Comparison::Equal)) => self.compare(subject, other),
            (Value::List(_) | Value::Map(_), Some(_), _) if searches => {
                self.contains(subject, rest, call.site, frame)?
            }
            (_, Some(list), _) if name == "inarray" => {
                self.contains(list, &call.arguments, call.site, frame)?
            }
            (Value::List(entries), _, _)
                if matches!(name.as_str(), "some" | "any" | "anymatch" | "find") =>
            {
                let mut result = Value::Bool(false);
                for entry in entries.iter() {
                    let fits = match other {
                        Some(Value::Function(test)) => {
                            self.invoke(test, Some(std::slice::from_ref(entry)))?
                        }
                        _ => entry.value.clone(),
                    };
                    result = combine(result, fits, true);
                }
                negate(negate(result))
            }
            (Value::Map(_), Some(_), _) if name == "get" => {
                self.index(subject.clone(), rest, call.site, frame)?
            }
            (Value::List(entries), None, _)
                if matches!(name.as_str(), "len" | "size" | "count") =>
            {
                Value::Number(entries.len() as i64)
            }
            (Value::Text(..), ..)
                if is_function && matches!(name.as_str(), "of" | "aslist" | "setof" | "listof") =>
            {
                let mut entries = call.arguments.clone();
                super::expressions::mark_listed(&mut entries, call.site);
                Value::List(entries.into())
            }
            (Value::Path, ..) if !is_function => {
                self.member(Value::Path, call.name, call.site, frame)?
            }
            (Value::Path, ..) if name == "url" => Value::Path,
            (Value::List(_), None, _) if name == "stream" => subject.clone(),
            (_, None, _)
                if TRANSPARENT.contains(&name.as_str())
                    && (is_function || name == "freeze")
                    && !matches!(subject, Value::Function(_)) =>
            {
                subject.clone()
            }
            (Value::Given, Some(Value::Text(..)), _)
                if matches!(name.as_str(), "getattr" | "hasattr") =>
            {
                self.index(Value::Given, rest, call.site, frame)?
            }
            _ => return Ok(None),
        }))
    }

    /// A call that is given a function, which it runs now or later.
    fn call_with_callback(&mut self, call: &LibraryCall<'g>) -> Flow<'g, Option<Value<'g>>> {
        let is_code = |value: &Value| {
            matches!(
                value,
                Value::Function(_)
                    | Value::Deferred(_)
                    | Value::Guard(..)
                    | Value::Class(_)
                    | Value::Object(..)
            )
        };
        let is_wrapper = matches!(
            call.receiver,
            None | Some(Value::Library(..) | Value::Unknown(Source::State))
        );
        let callback = call
            .arguments
            .iter()
            .rev()
            .filter(|argument| argument.key.is_none())
            .find_map(|argument| match &argument.value {
                Value::Function(function) | Value::Deferred(function) => Some(function),
                _ => None,
            });
        let Some(callback) = callback else {
            // `Depends(scheme)` and `UseGuards(Class)` stand for what they are given.
            let mut positional = call
                .arguments
                .iter()
                .filter(|argument| argument.key.is_none());
            return Ok(match (positional.next(), positional.next()) {
                (Some(only), None) if is_wrapper && matches!(only.value, Value::Guard(..)) => {
                    Some(only.value.clone())
                }
                (Some(only), None)
                    if is_wrapper
                        && is_code(&only.value)
                        && has_word(call.name, &["depends", "security"]) =>
                {
                    self.entry_method(&only.value).map(Value::Deferred)
                }
                _ => None,
            });
        };
        let is_absent =
            |value: &Value| matches!(value, Value::Missing | Value::Failure | Value::Denied(_));
        let receiver = call.receiver.clone().unwrap_or(Value::UNKNOWN);
        if vocabulary::is_fallback(call.name) && call.receiver.is_some() {
            if !is_absent(&receiver)
                && (receiver.source() == Source::State || self.fork(receiver.source())?)
            {
                return Ok(Some(receiver));
            }
            if is_absent(&receiver) {
                self.note_test();
            }
            let result = self.invoke(callback, Some(&[Entry::new(Value::Failure, call.site)]))?;
            if has_word(call.name, &["throw"]) {
                return Err(Exit::Throw(self.as_error(result, call.site), call.site));
            }
            return Ok(Some(result));
        }
        if is_absent(&receiver) && call.name != "then" {
            return Ok(Some(receiver));
        }
        let passed = match call.source() {
            _ if call.operands().any(Value::has_missing) => Value::Missing,
            Source::State if is_wrapper && call.name != "then" => {
                return Ok(Some(Value::Deferred(callback.clone())));
            }
            source => Value::Unknown(source),
        };
        let mut arguments = Vec::new();
        for parameter in callback.site.node.all(Role::Param) {
            let is_request = parameter.get(Role::Target).is_some_and(|target| {
                matches!(target.text(), "req" | "request" | "res" | "ctx" | "w" | "r")
            });
            arguments.push(Entry::new(
                if is_request {
                    Value::Given
                } else {
                    passed.clone()
                },
                call.site,
            ));
        }
        self.invoke(callback, Some(&arguments)).map(Some)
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
        self.note_unexplained(name, call.site);
        let holder = match (&call.receiver, &call.callee) {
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
        if is_logging(call) {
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
            // A check whose result is dropped must fail by itself.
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

    /// Runs a guard or a function that a library holds, and gives its result.
    pub(super) fn force(&mut self, value: Value<'g>) -> Flow<'g> {
        match value {
            Value::Deferred(_) => {
                let result = self.settle(value)?;
                self.force(result)
            }
            Value::Guard(ruling, site) => match ruling.kind {
                GuardKind::Authentication | GuardKind::Permission => {
                    self.observed
                        .requires
                        .extend(ruling.requires.iter().cloned());
                    self.note_test();
                    let refusal = Refusal {
                        denial: Denial::Unauthenticated,
                        site,
                    };
                    Err(Exit::Throw(Value::Denied(refusal), site))
                }
                GuardKind::Unknown => Err(Exit::Unsure(site)),
                kind => {
                    self.observed.lenient = Some(kind);
                    Ok(if kind == GuardKind::Optional {
                        self.missing()
                    } else {
                        Value::UNKNOWN
                    })
                }
            },
            other => Ok(other),
        }
    }

    /// Runs a function that a library holds.
    pub(super) fn settle(&mut self, value: Value<'g>) -> Flow<'g> {
        match value {
            Value::Deferred(function) => self.invoke(&function, None),
            other => Ok(other),
        }
    }
}

fn is_logging(call: &LibraryCall) -> bool {
    let callee = call.site.node.get(Role::Callee);
    let receiver = callee.and_then(|callee| callee.get(Role::Receiver));
    let owner = receiver.map_or(call.name, |receiver| {
        receiver.text().split('(').next().unwrap_or_default()
    });
    has_word(
        owner,
        &[
            "log", "logger", "logging", "slog", "console", "tracing", "logrus", "zap", "println",
            "print", "warn", "debug", "sentry",
        ],
    )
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
