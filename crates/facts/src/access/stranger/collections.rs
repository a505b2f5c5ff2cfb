//! The calls of a library that compare texts and search constant lists.

use super::expressions::{combine, negate};
use super::library::LibraryCall;
use super::paths::Comparison;
use super::value::Value;
use super::{Flow, Stranger};
use crate::access::vocabulary::{self, bare};

/// The functions and constructors that give the collection or the value which they are given.
const TRANSPARENT: [&str; 17] = [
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
    "ready",
    "fromresult",
    "just",
    "pin",
];

impl<'g> Stranger<'g> {
    /// Comparisons of texts, and searches of constant lists.
    pub(super) fn call_on_collection(
        &mut self,
        call: &LibraryCall<'g>,
        frame: usize,
    ) -> Flow<'g, Option<Value<'g>>> {
        let name = bare(call.name);
        let is_function = matches!(call.receiver, None | Some(Value::Library(..)));
        let (subject, rest) = match (&call.receiver, call.arguments.split_first()) {
            (_, Some((first, rest))) if is_function => (&first.value, rest),
            (Some(receiver), _) if !is_function => (receiver, &call.arguments[..]),
            // `Optional.empty()` is the null of its language.
            (Some(_), None) if name == "empty" && call.name == name => {
                return Ok(Some(Value::Null));
            }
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
                match (
                    self.index(subject.clone(), rest, call.site, frame)?,
                    rest.get(1),
                ) {
                    (Value::Null, Some(default)) => default.value.clone(),
                    (value, _) => value,
                }
            }
            (Value::List(entries), None, _)
                if matches!(name.as_str(), "len" | "size" | "count") =>
            {
                Value::Number(entries.len() as i64)
            }
            (Value::Text(text, _), None, _) if matches!(name.as_str(), "len" | "strlen") => {
                Value::Number(text.len() as i64)
            }
            (Value::Null, None, _) if vocabulary::tests_absence(call.name) => Value::Bool(true),
            (Value::Null, None, _) if vocabulary::tests_presence(call.name) => Value::Bool(false),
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
}
