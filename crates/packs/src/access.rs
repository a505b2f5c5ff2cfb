//! What a library does to identify a caller, and to turn one away.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Names, Pattern, Selector};

/// What something that runs before a handler does with a stranger, who has no credentials.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum GuardKind {
    /// It turns a stranger away.
    Authentication,
    /// It turns a stranger away, and also asks for a role or a permission.
    Permission,
    /// It identifies a caller who has credentials, and lets a stranger through.
    Optional,
    /// It lets a stranger past the guards before it.
    Exemption,
    /// It has nothing to do with who the caller is.
    Middleware,
    /// It may or may not turn a stranger away.
    Unknown,
}

impl GuardKind {
    /// Whether it turns a stranger away.
    pub fn refuses(self) -> bool {
        matches!(self, Self::Authentication | Self::Permission)
    }
}

/// A library's guard: a middleware, a decorator, an annotation, a class or a filter. Of the rules
/// that fit a guard, the first counts.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KnownGuard {
    pub kind: GuardKind,
    /// Its resolved name or, if it is named in a string, that text up to any colon.
    pub name: Names,
    /// The rule is only for uses in which the code of this argument fits the pattern.
    pub when: Option<(Selector, Pattern)>,
    /// The roles or permissions that it asks for.
    #[serde(default)]
    pub requires: Selector,
}

/// What it takes to read a guard that the repository has written itself.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct AccessRules {
    /// Functions and values that give the caller's identity or credentials, and nothing for a
    /// stranger.
    pub credentials: Names,
    /// Functions and errors that refuse a caller, where no status such as 401 or `Forbidden` shows
    /// it.
    pub refusals: Names,
    /// The methods by which a class is a guard.
    pub methods: Names,
    /// The same for methods that refuse a caller by returning false.
    pub predicates: Names,
    /// Decorators that store their second argument on a handler, under their first.
    pub writes_metadata: Names,
    /// Functions by which a guard reads that, by their first argument.
    pub reads_metadata: Names,
    /// Functions that take paths, and give a function which tests a request for them.
    pub path_matchers: Names,
}
