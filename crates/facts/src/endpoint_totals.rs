//! How endpoints are counted and named, so that every page and every query says the same of them.

use std::collections::BTreeMap;

use coderec_packs::{GuardKind, Protocol, Surface};
use coderec_semantic::value::HOLE;
use coderec_source::prose::{count, thousands};

use crate::{Access, Coverage, DefaultAccess, Endpoint, EndpointGuard};

/// Whether an endpoint counts among those that the repository's own code serves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Served,
    /// A third-party package serves it.
    Library,
    /// It is declared, and the handler that it names does not exist.
    Unanswered,
    /// A router in the browser shows it.
    Page,
}

impl Access {
    /// The word that text and JSON have for it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Public => "public",
            Self::Protected => "protected",
            Self::Unknown => "unknown",
        }
    }
}

/// What one endpoint of `protocol` is called.
pub fn endpoint_noun(protocol: Protocol) -> &'static str {
    match protocol {
        Protocol::Http => "HTTP route",
        Protocol::Grpc => "gRPC method",
        Protocol::Graphql => "GraphQL field",
        Protocol::Trpc => "tRPC procedure",
        Protocol::Websocket => "WebSocket endpoint",
        Protocol::Queue => "queue consumer",
        Protocol::Cli => "command",
        Protocol::Page => "page",
    }
}

/// What a summary calls a refusal in a handler, whose code would say little and fill the line.
pub const HANDLER_CHECK: &str = "a check in the handler";

impl Endpoint {
    /// The name that a summary gives to one of its guards.
    pub fn guard_label<'e>(&self, guard: &'e EndpointGuard) -> &'e str {
        if self.handler_check.as_ref() == Some(&guard.anchor) {
            HANDLER_CHECK
        } else {
            &guard.name
        }
    }

    pub fn standing(&self) -> Standing {
        if self.protocol == Protocol::Page {
            Standing::Page
        } else if self.handler_missing {
            Standing::Unanswered
        } else if self.library {
            Standing::Library
        } else {
            Standing::Served
        }
    }

    /// Whether a part of its name is not known.
    pub fn is_computed(&self) -> bool {
        self.name.contains(HOLE[0])
    }

    /// Whether its access is worth stating. A command, a consumer and a page take no requests, so
    /// theirs is stated only if something guards them.
    pub fn has_access(&self) -> bool {
        self.protocol.takes_requests() || !self.guards.is_empty()
    }

    /// The guards that give it its access, the outermost first: those that turn a stranger away,
    /// those that could not be read, or the exemption that makes it public.
    pub fn deciding_guards(&self) -> Vec<&EndpointGuard> {
        let is_exemption = |guard: &EndpointGuard| guard.kind == GuardKind::Exemption;
        let exemption = self.guards.iter().rposition(is_exemption);
        let in_effect = self.guards[exemption.unwrap_or(0)..].iter();
        let decides = |guard: &&EndpointGuard| match self.access {
            Access::Public => is_exemption(guard),
            Access::Protected => guard.kind.refuses(),
            Access::Unknown => guard.kind == GuardKind::Unknown,
        };
        let deciding: Vec<&EndpointGuard> = in_effect.filter(decides).collect();
        if deciding.is_empty() {
            // An exemption by one guard's own list leaves the other guards in effect.
            return self.guards.iter().filter(decides).collect();
        }
        deciding
    }
}

impl Coverage {
    /// Whether there may be more endpoints of `protocol` than were found.
    pub fn may_lack(&self, protocol: Protocol) -> bool {
        self.gaps.iter().any(|gap| {
            gap.surface == Surface::Endpoints && gap.protocol.is_none_or(|own| own == protocol)
        })
    }
}

/// How many endpoints there are of each kind.
#[derive(Debug, Default)]
pub struct EndpointTotals {
    served: BTreeMap<Protocol, usize>,
    apart: BTreeMap<Standing, usize>,
    /// Only the served endpoints that take requests are counted here.
    access: BTreeMap<Access, usize>,
}

impl EndpointTotals {
    pub fn of<'e>(endpoints: impl IntoIterator<Item = &'e Endpoint>) -> Self {
        let mut totals = Self::default();
        for endpoint in endpoints {
            let standing = endpoint.standing();
            if standing != Standing::Served {
                *totals.apart.entry(standing).or_default() += 1;
                continue;
            }
            *totals.served.entry(endpoint.protocol).or_default() += 1;
            if endpoint.protocol.takes_requests() {
                *totals.access.entry(endpoint.access).or_default() += 1;
            }
        }
        totals
    }

    /// A phrase for each protocol, such as `at least 73 gRPC methods`. Those that take requests come
    /// first, and the most numerous first among them.
    pub fn served(&self, coverage: &Coverage) -> Vec<String> {
        let mut protocols: Vec<(Protocol, usize)> = self.served.clone().into_iter().collect();
        protocols.sort_by_key(|(protocol, total)| {
            (!protocol.takes_requests(), std::cmp::Reverse(*total))
        });
        let mut phrases = Vec::new();
        for (protocol, total) in protocols {
            let bound = if coverage.may_lack(protocol) {
                "at least "
            } else {
                ""
            };
            phrases.push(format!("{bound}{}", count(total, endpoint_noun(protocol))));
        }
        phrases
    }

    /// A phrase for each kind of endpoint that [`Self::served`] leaves out.
    pub fn apart(&self) -> Vec<String> {
        let phrase = |(standing, total): (&Standing, &usize)| match standing {
            Standing::Library => format!("{} that a library serves", count(*total, "endpoint")),
            Standing::Unanswered => format!("{} with no handler", count(*total, "endpoint")),
            Standing::Page | Standing::Served => {
                format!("{} of a router in the browser", count(*total, "page"))
            }
        };
        self.apart.iter().map(phrase).collect()
    }

    /// Whether [`Self::access`] counts all that [`Self::served`] does.
    pub fn all_take_requests(&self) -> bool {
        self.served.keys().all(|protocol| protocol.takes_requests())
    }

    /// Such as `19 public, 62 protected, 2 unknown`. It is `None` if nothing takes requests.
    pub fn access(&self) -> Option<String> {
        let phrases: Vec<String> = self
            .access
            .iter()
            .map(|(access, total)| format!("{} {}", thousands(*total), access.name()))
            .collect();
        (!phrases.is_empty()).then(|| phrases.join(", "))
    }
}

/// One default of access, and the endpoints that it holds for.
pub struct SharedDefault<'d> {
    pub access: Access,
    pub decided_by: Option<&'d EndpointGuard>,
    /// Such as `gRPC methods of billing`. It is empty if the default holds for the whole system.
    pub scope: Vec<String>,
}

impl<'d> SharedDefault<'d> {
    /// Merges the `defaults` that say the same.
    pub fn of(defaults: &'d [DefaultAccess]) -> Vec<Self> {
        let mut merged: Vec<Self> = Vec::new();
        for default in defaults {
            let mut scope = format!("{}s", endpoint_noun(default.protocol));
            let has_rival = defaults.iter().any(|other| {
                other.protocol == default.protocol
                    && (other.access, &other.decided_by) != (default.access, &default.decided_by)
            });
            if has_rival {
                scope = match &default.service {
                    Some(service) => format!("{scope} of {service}"),
                    None => format!("{scope} outside any package"),
                };
            }
            let decided_by = default.decided_by.as_ref();
            let same = merged
                .iter_mut()
                .find(|known| (known.access, known.decided_by) == (default.access, decided_by));
            match same {
                Some(known) if known.scope.contains(&scope) => {}
                Some(known) => known.scope.push(scope),
                None => merged.push(Self {
                    access: default.access,
                    decided_by,
                    scope: vec![scope],
                }),
            }
        }
        if let [only] = &mut merged[..] {
            only.scope.clear();
        }
        merged
    }

    /// What it says, as the predicate of a sentence on access.
    pub fn verdict(&self) -> &'static str {
        match self.access {
            Access::Public => "is open by default",
            Access::Protected => "is closed by default",
            Access::Unknown => "may be closed by default",
        }
    }
}
