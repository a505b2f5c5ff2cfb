//! How a framework decides the guards of a view from its fields, its settings and its options.

use serde::Deserialize;

use crate::{GuardKind, Names, Selector};

/// One list of guards that each view has. The nearest place that gives the list counts: a method,
/// an option of the route, a field or a decorator, and then a setting.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct ViewPolicy {
    /// The field of a class that holds the list, or a table with one for each method.
    pub field: String,
    /// The decorator whose first argument is the list of a function.
    pub decorator: Names,
    /// The method of a class that chooses the list for each request.
    pub method: Option<String>,
    /// The setting that holds the default, and the key below it after a dot.
    pub setting: Option<String>,
    /// The default is for the views that have a base or a decorator from one of these packages.
    pub packages: Names,
    /// Guards of the whole application that pass those views by.
    pub lifts: Names,
    /// Guards that let a stranger read, and not write.
    pub writes_only: Names,
    /// The method with which a class in the list may refuse a route that is for one object.
    pub object_method: Option<String>,
    /// The kind of each guard in the list, if their code need not be read.
    pub kind: Option<GuardKind>,
}

/// How a guard of many routes is told to pass some by.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Exclusion {
    /// The calls that make such a guard.
    pub guards: Names,
    /// Regular expressions for the paths that it passes by.
    pub paths: Selector,
    /// The option with which a handler opts out, and the argument that gives it another name.
    pub option: (String, Selector),
    /// The table in which a router or a controller has that option for all below it.
    pub table: Option<String>,
}
