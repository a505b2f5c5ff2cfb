//! Every way into a system, in any protocol, and who may use it.

use coderec_packs::{GuardKind, Protocol};
use coderec_semantic::{Ecosystem, Package};
use coderec_source::{Anchor, path};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Facts, Route};

/// Whether a stranger with no credentials gets past authentication.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Access {
    Public,
    Protected,
    Unknown,
}

/// What decides, or may decide, who can use an endpoint.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct EndpointGuard {
    pub name: String,
    pub kind: GuardKind,
    /// Where it is put before the handler or, if the handler checks by itself, where it refuses.
    pub anchor: Anchor,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Endpoint {
    pub protocol: Protocol,
    /// What is computed stands between `‹` and `›`.
    pub name: String,
    /// The package that declares it.
    pub service: Option<String>,
    pub framework: String,
    pub declared: Anchor,
    /// There is none if a library answers, or if the code that does was not found.
    pub handler: Option<Anchor>,
    /// Empty for a function with no name.
    pub handler_name: String,
    /// Whether it names an action that its controller lacks.
    pub handler_missing: bool,
    /// Whether a third-party package serves it.
    pub library: bool,
    pub access: Access,
    /// The outermost first.
    pub guards: Vec<EndpointGuard>,
    /// Where the handler refuses by itself, or may. One of `guards` has this anchor.
    pub handler_check: Option<Anchor>,
    /// What else runs before the handler, such as compression or logging.
    pub middleware: Vec<String>,
    /// The roles and permissions that its guards name.
    pub requires: Vec<String>,
    /// The tests under which it is declared.
    pub conditions: Vec<String>,
}

/// What a new endpoint of one framework gets, unless it asks for something else.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct DefaultAccess {
    pub service: Option<String>,
    pub protocol: Protocol,
    /// `protected` if access is closed by default, and `public` if it is open.
    pub access: Access,
    /// The guard that closes it, or that may. There is none if no one guard covers most endpoints.
    pub decided_by: Option<EndpointGuard>,
}

/// A list in the code of the endpoints that a guard lets a stranger use.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AllowList {
    pub name: String,
    pub anchor: Anchor,
    /// The entries that name no endpoint, each with its line.
    pub stale: Vec<(String, Anchor)>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Endpoints {
    /// One for each of [`crate::Routes::all`], in that order.
    pub endpoints: Vec<Endpoint>,
    pub defaults: Vec<DefaultAccess>,
    pub allow_lists: Vec<AllowList>,
}

impl Endpoints {
    pub(crate) fn of(facts: Facts) -> Self {
        let routes: Vec<&Route> = facts.wiring.routes.all().collect();
        let endpoints = routes.iter().map(|route| Endpoint::of(facts, route));
        crate::access::decide(facts, &routes, endpoints.collect())
    }
}

impl Route {
    /// Whether the repository's code that answers it was found. A route at the first line is one that
    /// its file is, and the file answers it.
    pub(crate) fn has_handler(&self) -> bool {
        let is_found = self.symbol.is_some()
            || self.closure.is_some()
            || self.handler != self.declared
            || self.declared.line == 1;
        is_found && !self.is_library && !self.handler_missing
    }
}

impl Endpoint {
    /// The endpoint of a route, whose access is not known yet.
    fn of(facts: Facts, route: &Route) -> Self {
        let has_handler = route.has_handler();
        let home = if has_handler {
            &route.handler
        } else {
            &route.declared
        };
        Self {
            protocol: route.protocol,
            name: route.name(),
            service: package_name(facts, &home.file),
            framework: route.framework.clone(),
            declared: route.declared.clone(),
            handler: has_handler.then(|| route.handler.clone()),
            handler_name: route.handler_name.clone(),
            handler_missing: route.handler_missing,
            library: route.is_library,
            access: Access::Unknown,
            guards: Vec::new(),
            handler_check: None,
            middleware: Vec::new(),
            requires: Vec::new(),
            conditions: route.conditions.clone(),
        }
    }
}

/// The name of the innermost package around `file`, or else that of its folder.
pub(crate) fn package_name(facts: Facts, file: &str) -> Option<String> {
    let packages = &facts.graph.packages.all;
    // A list of requirements makes no package, but with a Dockerfile beside it, it is a service.
    let is_service = |package: &Package| {
        package.is_boundary || facts.project().id_in(&package.dir, "Dockerfile").is_some()
    };
    let package = path::ancestors(file).find_map(|dir| {
        let here = packages.iter().filter(|package| package.dir == dir);
        here.filter(|package| is_service(package))
            .min_by_key(|package| !package.is_boundary)
    })?;
    if let Some(short) = module_name(package) {
        let namesakes = packages
            .iter()
            .filter(|other| module_name(other) == Some(short));
        if namesakes.count() == 1 {
            return Some(short.to_owned());
        }
    }
    let folder = Some(path::name(&package.dir)).filter(|name| !name.is_empty());
    package.name.as_deref().or(folder).map(str::to_owned)
}

/// The last part of the path of a Go module, before any major version.
fn module_name(package: &Package) -> Option<&str> {
    if package.ecosystem != Ecosystem::Go {
        return None;
    }
    let is_version = |part: &&str| {
        let number = part.strip_prefix('v');
        number.is_some_and(|number| number.parse::<u32>().is_ok())
    };
    let mut parts = package.name.as_deref()?.rsplit('/');
    parts.find(|part| !is_version(part))
}
