//! The calls of a library that hand a request on, answer it, or make an answer or an error.

use coderec_packs::Names;
use coderec_syntax::{Kind, Role};

use super::library::LibraryCall;
use super::value::{Entry, Value};
use super::{Exit, Flow, Stranger};
use crate::access::fate::{Duty, Refusal, Source};
use crate::access::vocabulary::{self, Denial};
use crate::has_word;

impl<'g> Stranger<'g> {
    /// A call that hands the request on, answers it, or makes an answer or an error.
    pub(super) fn answer(
        &mut self,
        call: &LibraryCall<'g>,
        full_name: &str,
    ) -> Flow<'g, Option<Value<'g>>> {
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
        if matches!(call.receiver, Some(Value::Missing))
            && has_word(name, &["else_throw", "or_throw"])
        {
            self.note_test();
            return Err(Exit::Throw(Value::Failure, site));
        }
        let is_bare = call.receiver.is_none();
        if is_bare && matches!(call.callee, Value::Given) && name == "reject" {
            return Err(Exit::Throw(Value::Failure, site));
        }
        // The code that a handler leaves the request to may have guards of its own.
        if self.duty == Duty::Handler
            && call.has_request()
            && !call.arguments.is_empty()
            && has_word(name, &["dispatch", "forward", "serve_http"])
        {
            return Err(Exit::Unsure(site));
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
        if vocabulary::is_redirect(name)
            && call.arguments.is_empty()
            && site.node.role() == Role::Receiver
        {
            // Where `redirect().route("login")` leads is in the next call.
            return Ok(Some(Value::library("redirect")));
        }
        if vocabulary::sends_redirect(name) || vocabulary::sends_redirect(full_name) {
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
            || has_failure && call.has_request() && !call.is_logging()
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
                // A page that is shown to strangers may be their answer, or a form for signing in.
                Duty::Guard
                    if self.run.tested_after.is_some() && has_word(name, &["render", "html"]) =>
                {
                    Exit::Unsure(site)
                }
                Duty::Guard => Exit::Stop(site),
                Duty::Handler => Exit::Pass,
            });
        }
        let is_error = has_word(full_name, &["error", "errors", "exception", "errorf"])
            && !call.is_logging()
            && !has_word(name, &["is", "as"]);
        if is_error && call.has_request() && call.receiver.is_some() {
            return Err(Exit::Stop(site));
        }
        Ok(
            (has_failure && !call.is_logging() || is_error || name == "Err")
                .then_some(Value::Failure),
        )
    }

    /// A call that is given a status or an error which denies access, or is named for one.
    fn refuse(&mut self, call: &LibraryCall<'g>, refusal: Refusal<'g>) -> Flow<'g> {
        if call.is_logging() {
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
        // An error that is only stored in the request is for later code to act on.
        if call.has_request() && has_word(call.name, &["insert", "with_value", "set_attribute"]) {
            return Ok(Value::Given);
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
}
