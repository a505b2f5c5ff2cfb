//! How a library serves the services of Protocol Buffers.

use serde::Deserialize;

use crate::names::Strings;
use crate::{Globs, Names, Pattern, Selector};

const SERVICE: &str = "{service}";

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct RpcRules {
    /// Of the rules that fit a call, a base or an annotation, the first counts.
    pub service: Vec<ServiceRule>,
    /// What makes a server.
    pub server: Vec<InterceptorRule>,
    pub interceptor: Vec<InterceptorRule>,
    /// Fits the signature of a method that answers a call. It finds the methods of a service
    /// whose definition is not in the repository.
    pub signature: Option<Pattern>,
    /// Fits a parameter of such a method if it takes or gives a stream.
    pub stream: Option<Pattern>,
    /// Generated files that do not say so.
    pub generated: Globs,
    /// Annotations that guard the class or the method on which they stand.
    pub guards: Names,
    /// Identifiers that show a policy which is not read, and which may cover any service.
    pub policies: Names,
    /// Identifiers by which an interceptor ends a call, for a reason that is not read.
    pub closes: Names,
    /// The methods of an interceptor's class that run for a stream.
    pub stream_methods: Names,
}

/// One way to say that some code implements a service.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct ServiceRule {
    pub call: ServiceNames,
    pub base: ServiceNames,
    pub annotation: ServiceNames,
    /// The argument that names the service, in one of the forms of `named`.
    pub service: Selector,
    pub named: ServiceNames,
    /// For an annotation of a method: the argument that names the method.
    pub method: Selector,
    /// Without a definition of the service, the full or the written name must fit this.
    pub origin: Option<Pattern>,
    pub implementation: Selector,
    pub server: Selector,
    /// Options among which there may be interceptors.
    pub options: Selector,
    /// Whether an HTTP router serves it, whose middleware then runs first.
    pub mounted: bool,
    /// Whether it serves the HTTP bindings of the methods. With no `implementation`, it hands each
    /// request on to the service's own server.
    pub gateway: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CallKind {
    Unary,
    Stream,
}

/// A call or an annotation that puts interceptors before services.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct InterceptorRule {
    pub call: Names,
    /// With no `guards`, the class or the function on which it stands is the interceptor.
    pub annotation: Names,
    pub guards: Selector,
    /// Whether the call, with its arguments, is the guard.
    pub is_guard: bool,
    /// Options among which there may be further interceptors.
    pub options: Selector,
    pub only: Option<CallKind>,
    /// Whether it covers every service of its package, wherever it stands.
    pub shared: bool,
    /// The one implementation that it covers.
    pub wraps: Selector,
}

/// The ends of the names that a generator makes, in which `{service}` stands for the name of a
/// service, such as `Register{service}Server`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(from = "Strings")]
pub struct ServiceNames(Vec<String>);

impl From<Strings> for ServiceNames {
    fn from(written: Strings) -> Self {
        Self(written.into_list())
    }
}

impl ServiceNames {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// For each form that the dotted `name` ends with, what stands for the service. It is empty
    /// for a form that names none.
    pub fn services<'n>(&self, name: &'n str) -> impl Iterator<Item = &'n str> {
        self.0.iter().filter_map(move |form| {
            let dots = form.matches('.').count();
            let before = name.rmatch_indices('.').nth(dots);
            let end = before.map_or(name, |(dot, _)| &name[dot + 1..]);
            let Some((prefix, suffix)) = form.split_once(SERVICE) else {
                return (form == end).then_some("");
            };
            let service = end.strip_prefix(prefix)?.strip_suffix(suffix)?;
            (!service.is_empty()).then_some(service)
        })
    }
}
