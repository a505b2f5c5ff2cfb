//! What an expression is for a request that has no credentials.

use std::rc::Rc;

use coderec_packs::Names;
use coderec_semantic::value::Site;
use coderec_semantic::{Symbol, Target};
use coderec_syntax::Kind;

use crate::access::fate::{Refusal, Source};
use crate::access::known::Ruling;
use crate::access::vocabulary::{self, Denial};

/// A longer text is a message, and not the name of a status.
const MAX_STATUS: usize = 17;

#[derive(Clone)]
pub(super) enum Value<'g> {
    Unknown(Source),
    /// What the framework hands to the code: the request, the response, their context, or the
    /// function that hands the request on.
    Given,
    /// Credentials, or what is found by them. A stranger has none, so it is null, empty and false.
    Missing,
    /// The result of a test of credentials.
    Tested(bool),
    /// The path of the request, or the name of its procedure.
    Path,
    Null,
    Bool(bool),
    Number(i64),
    /// With the constant list that it is an entry of.
    Text(Rc<str>, Option<Rc<ListEntry<'g>>>),
    List(Rc<[Entry<'g>]>),
    Map(Rc<[Entry<'g>]>),
    Function(Function<'g>),
    /// A function that a library was given, and will run when its result is wanted.
    Deferred(Function<'g>),
    Module(Target),
    Class(Symbol),
    /// With the number that tells it from other objects.
    Object(Symbol, usize),
    /// Something outside the repository, by the name that packs have for it, and with the arguments
    /// of the call that gave it.
    Library(Rc<str>, Rc<[Entry<'g>]>),
    /// A library's guard that has yet to run.
    Guard(Rc<Ruling>, Site<'g>),
    /// An answer or an error that denies access. It takes effect if it is sent, thrown or returned.
    Refusal(Refusal<'g>),
    /// The same where it is only named or passed on, so that dropping it does nothing.
    Denied(Refusal<'g>),
    /// Any other error.
    Failure,
}

/// An argument, an element or an entry.
#[derive(Clone)]
pub(super) struct Entry<'g> {
    pub key: Option<Rc<str>>,
    pub value: Value<'g>,
    pub site: Site<'g>,
}

#[derive(Clone, Copy)]
pub(in crate::access) struct ListEntry<'g> {
    pub list: Site<'g>,
    pub entry: Site<'g>,
}

#[derive(Clone)]
pub(super) struct Function<'g> {
    pub site: Site<'g>,
    /// The run of the function around it, if that was seen.
    pub frame: Option<usize>,
    pub this: Option<Rc<Value<'g>>>,
}

impl<'g> Function<'g> {
    pub fn at(site: Site<'g>) -> Self {
        Self {
            site,
            frame: None,
            this: None,
        }
    }

    pub fn on(self, receiver: Value<'g>) -> Self {
        Self {
            this: Some(Rc::new(receiver)),
            ..self
        }
    }
}

impl<'g> Entry<'g> {
    pub fn new(value: Value<'g>, site: Site<'g>) -> Self {
        Self {
            key: None,
            value,
            site,
        }
    }
}

impl<'g> Value<'g> {
    pub const UNKNOWN: Self = Self::Unknown(Source::State);

    pub fn text(text: &str) -> Self {
        Self::Text(text.into(), None)
    }

    pub fn library(name: &str) -> Self {
        Self::Library(name.into(), Rc::new([]))
    }

    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text, _) => Some(text),
            _ => None,
        }
    }

    pub fn entries(&self) -> &[Entry<'g>] {
        match self {
            Self::List(entries) | Self::Map(entries) => entries,
            _ => &[],
        }
    }

    pub fn entry(&self, key: &str) -> Option<&Entry<'g>> {
        let mut entries = self.entries().iter();
        entries.rfind(|entry| entry.key.as_deref() == Some(key))
    }

    /// Whether a branch on it is taken, or else what that depends on.
    pub fn truth(&self) -> Result<bool, Source> {
        Ok(match self {
            Self::Unknown(source) => return Err(*source),
            Self::Library(..) => return Err(Source::State),
            Self::Given => return Err(Source::Request),
            Self::Missing | Self::Null => false,
            Self::Tested(holds) | Self::Bool(holds) => *holds,
            Self::Number(number) => *number != 0,
            Self::Text(text, _) => !text.is_empty(),
            // An empty list is false in some languages, and true in others.
            Self::List(entries) if entries.is_empty() => return Err(Source::State),
            _ => true,
        })
    }

    /// Whether it can be run as a guard: a function, a class, an object or a library's guard.
    pub fn is_code(&self) -> bool {
        matches!(
            self,
            Self::Function(_)
                | Self::Deferred(_)
                | Self::Guard(..)
                | Self::Class(_)
                | Self::Object(..)
        )
    }

    pub fn is_about_credentials(&self) -> bool {
        matches!(
            self,
            Self::Missing | Self::Tested(_) | Self::Failure | Self::Refusal(_) | Self::Denied(_)
        )
    }

    /// Whether it is what credentials that are missing compare equal to.
    pub fn is_empty(&self) -> bool {
        match self {
            Self::Missing
            | Self::Null
            | Self::Bool(false)
            | Self::Tested(false)
            | Self::Number(0) => true,
            Self::Text(text, _) => text.is_empty() || &**text == "undefined",
            _ => false,
        }
    }

    /// Whether it is, or directly holds, credentials that are missing.
    pub fn has_missing(&self) -> bool {
        let is_missing = |value: &Self| matches!(value, Self::Missing);
        is_missing(self) || self.entries().iter().any(|entry| is_missing(&entry.value))
    }

    /// What something that is worked out from it depends on.
    pub fn source(&self) -> Source {
        match self {
            Self::Unknown(source) => *source,
            Self::Given => Source::Request,
            Self::List(entries) | Self::Map(entries) => source_of(entries),
            _ => Source::State,
        }
    }

    /// The denial that it is, names or holds. `site` is where it is used.
    pub fn refusal(&self, site: Site<'g>) -> Option<Refusal<'g>> {
        let denial: Denial = match self {
            Self::Refusal(refusal) | Self::Denied(refusal) => return Some(*refusal),
            Self::Number(status) => vocabulary::denial_of_status(*status)?,
            Self::Text(text, _) if text.len() <= MAX_STATUS => vocabulary::denial_of_name(text)?,
            Self::Library(name, _) => vocabulary::denial_of_name(Names::last(name))?,
            Self::List(entries) | Self::Map(entries) => {
                let mut values = entries.iter().map(|entry| &entry.value);
                return values.find_map(|value| match value {
                    Self::List(_) => None,
                    _ => value.refusal(site),
                });
            }
            _ => return None,
        };
        Some(Refusal { denial, site })
    }

    /// Whether it is, or directly holds, an error that denies nothing or the status of one.
    pub fn has_failure(&self) -> bool {
        const ERROR_STATUSES: std::ops::Range<i64> = 400..600;
        let is_failure = |value: &Self| match value {
            Self::Failure => true,
            Self::Number(status) => ERROR_STATUSES.contains(status),
            _ => false,
        };
        is_failure(self) || self.entries().iter().any(|entry| is_failure(&entry.value))
    }

    /// Whether two values can be told to be equal or not, and which.
    pub fn equals(&self, other: &Self) -> Option<bool> {
        Some(match (self, other) {
            // One of them may be the server's own secret, which it reads through the request.
            (Self::Missing, Self::Missing) => return None,
            (Self::Missing, other) | (other, Self::Missing) => other.is_empty(),
            (Self::Text(left, _), Self::Text(right, _)) => left == right,
            (Self::Number(left), Self::Number(right)) => left == right,
            (Self::Bool(left) | Self::Tested(left), Self::Bool(right) | Self::Tested(right)) => {
                left == right
            }
            (Self::Null, other) | (other, Self::Null) => match other {
                Self::Unknown(_) | Self::Library(..) | Self::Given => return None,
                _ => other.is_empty(),
            },
            _ => return None,
        })
    }

    /// What a variable holds after a fork on `source`, or nothing if the two ways must stay apart.
    pub fn merge(self, other: Self, source: Source) -> Option<Self> {
        let must_stay = |value: &Self| {
            let is_effect = matches!(value, Self::Refusal(_) | Self::Denied(_) | Self::Guard(..));
            is_effect || matches!(value, Self::Function(_) | Self::Deferred(_))
        };
        if must_stay(&self) || must_stay(&other) {
            return None;
        }
        Some(match (&self, &other) {
            (Self::Given, Self::Given)
            | (Self::Path, Self::Path)
            | (Self::Failure, Self::Failure) => self,
            (Self::Missing, _) | (_, Self::Missing) if self.is_empty() && other.is_empty() => {
                Self::Missing
            }
            _ if self.equals(&other) == Some(true) => self,
            (Self::Missing | Self::Tested(_), _) | (_, Self::Missing | Self::Tested(_)) => {
                Self::Unknown(Source::Mixed)
            }
            _ => Self::Unknown(source.max(self.source()).max(other.source())),
        })
    }
}

/// What something that is worked out from all of `entries` depends on.
pub(super) fn source_of(entries: &[Entry]) -> Source {
    let sources = entries.iter().map(|entry| entry.value.source());
    let source = sources.max().unwrap_or(Source::State);
    // Input that is held against a secret of the server may be credentials.
    let is_secret = |entry: &Entry| {
        let is_setting = matches!(
            entry.value,
            Value::Unknown(Source::State) | Value::Library(..)
        );
        is_setting
            && entry.site.node.kind() != Kind::Call
            && crate::has_word(entry.site.node.text(), &["secret", "api_key"])
    };
    if source == Source::Input && entries.iter().any(is_secret) {
        return Source::Mixed;
    }
    source
}

/// The clearest denial among `entries`, since a message may say less than a status beside it.
pub(super) fn refusal_among<'g>(entries: &[Entry<'g>], site: Site<'g>) -> Option<Refusal<'g>> {
    let refusals = entries.iter().filter_map(|entry| entry.value.refusal(site));
    refusals.max_by_key(|refusal| refusal.denial)
}
