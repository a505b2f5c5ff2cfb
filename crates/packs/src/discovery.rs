//! Routers and prefixes that a framework finds for itself, though no call leads to them.

use serde::Deserialize;

use crate::{Covers, Names, Selector};

/// Something outside the routes that gives them a prefix.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Prefix {
    /// The last names of calls, annotations and fields whose first argument or value it is.
    pub from: Names,
    /// With these, only a call counts that is given one of these classes, and its last argument is
    /// the prefix.
    pub mounts: Names,
    /// Calls whose first argument takes its place for the routes of the class that they are in.
    pub replaced_by: Names,
    /// Elements of XML files whose `paths` it is.
    pub elements: Vec<crate::XmlElement>,
    pub covers: Covers,
    /// The argument that picks the controllers, by an annotation or by a package.
    pub only: Selector,
}

/// Classes that are routers, which the framework finds by their base.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct ClassRouter {
    pub base: Names,
    /// The methods that are run on the class's branch, after its constructor.
    pub setup: Vec<String>,
    /// The methods that handle the branch's own route.
    pub handlers: Vec<String>,
    /// The calls on a router that put all such classes below it.
    pub registered_by: Names,
    /// Fields to which the constructor may assign a guard of all the class's routes.
    pub guard_fields: Names,
    /// Options that hold the `revision` of the classes which ask for none.
    pub default_revision: Names,
}
