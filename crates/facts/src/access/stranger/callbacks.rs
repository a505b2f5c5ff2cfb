//! The functions and guards that a library is given, and runs at once or later.

use coderec_packs::GuardKind;
use coderec_syntax::Role;

use super::library::LibraryCall;
use super::value::{Entry, Value};
use super::{Exit, Flow, Stranger};
use crate::access::fate::{Duty, Refusal, Source};
use crate::access::vocabulary::{self, Denial};
use crate::has_word;

impl<'g> Stranger<'g> {
    /// A call that is given a function, which it runs now or later.
    pub(super) fn call_with_callback(
        &mut self,
        call: &LibraryCall<'g>,
    ) -> Flow<'g, Option<Value<'g>>> {
        let is_wrapper = matches!(
            call.receiver,
            None | Some(Value::Library(..) | Value::Unknown(Source::State))
        );
        let callback = call
            .arguments
            .iter()
            .rev()
            .filter(|argument| argument.key.is_none() || call.arguments.len() == 1)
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
                        && only.value.is_code()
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
            // A stranger may have an empty session, with which the function would be run.
            if self.duty == Duty::Guard && self.may_deny(callback.site) {
                self.run.unexplained.get_or_insert(call.site);
            }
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
        let result = self.invoke(callback, Some(&arguments))?;
        // A method such as `then` or `map` gives the function's result. What a library's function
        // makes of it is not known.
        Ok(Some(
            if is_wrapper && call.name != "then" && call.arguments.len() > 1 {
                passed
            } else {
                result
            },
        ))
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
