//! Tests of the request's path or procedure, by which a guard spares some endpoints.

use std::rc::Rc;

use coderec_semantic::value::Site;

use super::expressions::combine;
use super::questions::Question;
use super::value::{Entry, ListEntry, Value};
use super::{Exit, Flow, Stranger};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Comparison {
    Equal,
    Prefix,
    Suffix,
    Part,
}

/// One comparison of the path with an entry of a constant list.
#[derive(Clone)]
pub(in crate::access) struct Lookup<'g> {
    pub listed: ListEntry<'g>,
    pub text: Rc<str>,
    /// Whether the entry must be the whole path.
    pub is_exact: bool,
    /// Whether the path has the entry, or may have it without a prefix.
    pub fits: bool,
    pub is_sure: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fit {
    Yes,
    /// A router that is mounted may see the path without its prefix, and then it fits.
    Maybe,
    No,
}

impl Comparison {
    pub fn fit(self, path: &str, text: &str) -> Fit {
        let fits = match self {
            Self::Equal => path == text,
            Self::Prefix => path.starts_with(text),
            Self::Suffix => path.ends_with(text),
            Self::Part => path.contains(text),
        };
        let may_fit = match self {
            Self::Equal => path
                .trim_end_matches('/')
                .ends_with(text.trim_end_matches('/')),
            Self::Prefix => path.contains(text),
            Self::Suffix | Self::Part => false,
        };
        if fits {
            Fit::Yes
        } else if may_fit && text.len() > 1 {
            Fit::Maybe
        } else {
            Fit::No
        }
    }

    /// The comparison that a method of texts makes.
    pub fn of(method: &str) -> Option<Self> {
        Some(match crate::access::vocabulary::bare(method).as_str() {
            "equals" | "equalsignorecase" | "equalfold" | "eq" | "eql" => Self::Equal,
            "startswith" | "startwith" | "hasprefix" | "startswithsegments" | "strstartswith" => {
                Self::Prefix
            }
            "endswith" | "endwith" | "hassuffix" | "strendswith" => Self::Suffix,
            "includes" | "include" | "contains" | "strcontains" => Self::Part,
            _ => return None,
        })
    }
}

impl<'g> Stranger<'g> {
    pub(super) fn path(&mut self) -> Value<'g> {
        self.observed.reads_endpoint = true;
        Value::Path
    }

    pub(super) fn method(&mut self) -> Value<'g> {
        self.observed.reads_endpoint = true;
        self.note_question(Question::Method);
        self.request
            .method
            .clone()
            .map_or(Value::UNKNOWN, |method| Value::Text(method, None))
    }

    /// Whether the path fits one of `patterns`: whole paths, and starts of paths before a `(.*)`.
    pub(super) fn match_path(&mut self, patterns: &Value<'g>, site: Site<'g>) -> Flow<'g> {
        self.observed.reads_endpoint = true;
        match patterns {
            Value::List(entries) => {
                let mut result = Value::Bool(false);
                for entry in entries.iter() {
                    result = combine(result, self.match_path(&entry.value, site)?, true);
                }
                Ok(result)
            }
            Value::Text(pattern, _) => {
                let start = pattern.strip_suffix("(.*)");
                let plain = start.unwrap_or(pattern);
                let comparison = start.map_or(Comparison::Equal, |_| Comparison::Prefix);
                let fit = self.path_fit(plain.into(), comparison);
                match fit.filter(|_| !plain.contains(['(', ':', '*'])) {
                    Some(fit) => Ok(Value::Bool(fit == Fit::Yes)),
                    None => Err(Exit::Unsure(site)),
                }
            }
            _ => Err(Exit::Unsure(site)),
        }
    }

    pub(super) fn compare_path(&mut self, other: &Value<'g>, comparison: Comparison) -> Value<'g> {
        let (text, listed) = match other {
            Value::Text(text, listed) => (text, listed),
            Value::Null => return Value::Bool(false),
            Value::List(entries) => {
                let mut result = Value::Bool(false);
                for entry in entries.iter() {
                    result = combine(result, self.compare_path(&entry.value, comparison), true);
                }
                return result;
            }
            _ => return Value::UNKNOWN,
        };
        let Some(fit) = self.path_fit(text.clone(), comparison) else {
            return Value::UNKNOWN;
        };
        if let Some(listed) = listed {
            self.observed.lookups.push(Lookup {
                listed: **listed,
                text: text.clone(),
                is_exact: comparison == Comparison::Equal,
                fits: fit != Fit::No,
                is_sure: fit == Fit::Yes,
            });
        }
        match fit {
            Fit::Maybe => Value::UNKNOWN,
            _ => Value::Bool(fit == Fit::Yes),
        }
    }

    /// Whether `collection` has the first of `wanted` as an element or a key.
    pub(super) fn contains(
        &mut self,
        collection: &Value<'g>,
        wanted: &[Entry<'g>],
        site: Site<'g>,
        frame: usize,
    ) -> Flow<'g> {
        let Some(first) = wanted.first() else {
            return Ok(Value::UNKNOWN);
        };
        Ok(match (collection, &first.value) {
            (Value::Path, text) => self.compare_path(text, Comparison::Part),
            (Value::Missing, _) | (_, Value::Missing) => Value::Tested(false),
            (Value::List(entries) | Value::Map(entries), value) => {
                let mut result = Value::Bool(false);
                for entry in entries.iter() {
                    let element = match &entry.key {
                        Some(key) => {
                            Value::Text(key.clone(), Some(listed_key(entries, entry).into()))
                        }
                        None => entry.value.clone(),
                    };
                    result = combine(result, self.compare(value, &element), true);
                }
                result
            }
            _ => match self.index(collection.clone(), wanted, site, frame)? {
                Value::Missing => Value::Tested(false),
                other => Value::Unknown(other.source()),
            },
        })
    }
}

/// Where a key of a table is written. The table is known by its first entry.
fn listed_key<'g>(entries: &[Entry<'g>], entry: &Entry<'g>) -> ListEntry<'g> {
    ListEntry {
        list: entries[0].site,
        entry: entry.site,
    }
}
