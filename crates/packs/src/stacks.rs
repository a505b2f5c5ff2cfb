//! Middleware that an application names in one place and uses in another, and the routes that a
//! library adds by one call.

use serde::Deserialize;

use crate::Names;

/// The stack that a call adds its guards to. A stack is a list of middleware with a name.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stack {
    /// The one that its first argument names.
    Named,
    /// The one that has the name of the call.
    Own,
    /// The one that runs before every route of the application.
    Global,
}

/// Where an application lists its middleware, beside the steps that have a `stack`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct StackRules {
    /// The base of the class that has the next two fields.
    pub kernel: Names,
    /// Fields that list the middleware of every route.
    pub global: Vec<String>,
    /// Fields that are tables of aliases or of groups.
    pub named: Vec<String>,
}

/// The routes that one call of a library adds for one of its controllers.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct RouteSet {
    pub call: Names,
    /// The name of the controller, which the options of the call go by.
    pub controller: String,
    /// The library's own class for it.
    pub class: String,
    /// What the model or the options must switch on for it to be there.
    pub feature: Option<String>,
    /// Whether the feature is on unless the call says otherwise.
    pub is_default: bool,
    /// A part of a path in braces is empty unless the call renames it.
    pub routes: Vec<crate::Action>,
    /// The actions that turn a stranger away. Without the key, that is not known of any.
    pub protects: Option<Vec<String>>,
}
