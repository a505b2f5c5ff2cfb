//! Gives each guard its kind, for one endpoint.

use std::collections::BTreeMap;

use coderec_packs::GuardKind;
use coderec_semantic::value::Site;

use super::fate::Fate;
use super::known::Ruling;
use super::stranger::{Lookup, Observed, Request, Stranger};
use super::vocabulary::{self, Denial};
use crate::{Facts, Guard, GuardCode};

/// How the name of a guard ends if it runs only under some test.
const CONDITIONAL: &str = " (conditional)";

/// What a guard is to one endpoint.
#[derive(Clone)]
pub(super) struct Judged<'g> {
    pub kind: GuardKind,
    pub requires: Vec<String>,
    /// The lists in which it looked for the endpoint.
    pub lookups: Vec<Lookup<'g>>,
    /// Whether it is an exemption by its own list, which does not lift other guards.
    pub is_by_list: bool,
}

impl From<Ruling> for Judged<'_> {
    fn from(Ruling { kind, requires }: Ruling) -> Self {
        Self {
            kind,
            requires,
            lookups: Vec::new(),
            is_by_list: false,
        }
    }
}

pub(super) struct Judge<'g> {
    facts: Facts<'g>,
    pub stranger: Stranger<'g>,
    /// The guards that do the same for every endpoint.
    settled: BTreeMap<Guard, Judged<'g>>,
}

impl<'g> Judge<'g> {
    pub fn new(facts: Facts<'g>) -> Self {
        Self {
            facts,
            stranger: Stranger::new(facts),
            settled: BTreeMap::new(),
        }
    }

    /// What `guard` does with `requests`, which are all for one endpoint.
    pub fn guard(&mut self, guard: &Guard, requests: &[Request<'g>]) -> Judged<'g> {
        if let Some(known) = self.settled.get(guard) {
            return known.clone();
        }
        let (mut judged, reads_endpoint) = self.for_request(guard, &requests[0]);
        for request in requests[1..].iter().filter(|_| reads_endpoint) {
            let (other, _) = self.for_request(guard, request);
            if other.kind != judged.kind {
                judged.kind = GuardKind::Unknown;
            }
        }
        let decides = judged.kind.refuses() || judged.kind == GuardKind::Exemption;
        if decides && guard.name.ends_with(CONDITIONAL) {
            judged.kind = GuardKind::Unknown;
        }
        if !reads_endpoint {
            self.settled.insert(guard.clone(), judged.clone());
        }
        judged
    }

    /// Also tells whether the guard may do something else for another request.
    fn for_request(&mut self, guard: &Guard, request: &Request<'g>) -> (Judged<'g>, bool) {
        let site = self.site_of(guard);
        let mut own = None;
        match (&guard.runs, site) {
            (GuardCode::Stated(kind, requires), _) => {
                let ruling = Ruling {
                    kind: *kind,
                    requires: requires.clone(),
                };
                return (ruling.into(), false);
            }
            _ if vocabulary::is_against_forgery(&guard.name) => {
                return (Ruling::of(GuardKind::Middleware).into(), false);
            }
            (GuardCode::Library(written), Some(site)) => {
                if let Some(ruling) = self.named_in_string(written, site) {
                    return (ruling.into(), false);
                }
                let Some(runs) = self.stranger.dotted_guard(site, written) else {
                    return (by_name(guard).into(), false);
                };
                own = Some(Guard {
                    runs,
                    ..guard.clone()
                });
            }
            _ => {}
        }
        match self
            .stranger
            .meet_guard(own.as_ref().unwrap_or(guard), request)
        {
            Some((fate, observed)) => {
                let reads_endpoint = observed.reads_endpoint;
                (judged(guard, fate, observed), reads_endpoint)
            }
            None => (by_name(guard).into(), false),
        }
    }

    /// The expression of a guard, or else the file that puts it in place.
    fn site_of(&self, guard: &Guard) -> Option<Site<'g>> {
        let expression = guard.expression.and_then(|key| self.stranger.site(key));
        expression.or_else(|| {
            let unit = self
                .facts
                .unit(self.facts.project().id(&guard.anchor.file)?)?;
            Some(unit.site(unit.body.root().id()))
        })
    }

    /// A library's guard that is written as `name` or as `name:right,right`.
    fn named_in_string(&mut self, written: &str, site: Site<'g>) -> Option<Ruling> {
        if let Some(ruling) = self.stranger.library_ruling(written, site) {
            return Some(ruling);
        }
        let (name, rights) = written.split_once(':')?;
        let mut ruling = self.stranger.library_ruling(name, site)?;
        if ruling.kind == GuardKind::Permission {
            ruling.requires = rights.split([',', '|']).map(str::to_owned).collect();
        }
        Some(ruling)
    }
}

/// A guard whose code is not known is harmless, unless it is named for access.
fn by_name(guard: &Guard) -> Ruling {
    Ruling::of(if vocabulary::is_suspect(&guard.name) {
        GuardKind::Unknown
    } else {
        GuardKind::Middleware
    })
}

fn judged<'g>(guard: &Guard, fate: Fate<'g>, observed: Observed<'g>) -> Judged<'g> {
    // A guard that is named for access lets a stranger through only if its code shows why.
    let is_understood = observed.branches_on_credentials
        || observed.reads_endpoint
        || observed.lenient.is_some()
        || observed.has_run_code && !observed.may_stop && !observed.has_denial;
    let is_suspect = vocabulary::is_suspect(&guard.name);
    let is_for_caller = is_suspect || vocabulary::names_credentials(&guard.name);
    let kind = match fate {
        // A token in the input may be the credentials, or only what the request is about.
        Fate::Refused { refusal, .. }
            if refusal.denial == Denial::Failure && !observed.reads_credentials =>
        {
            GuardKind::Unknown
        }
        Fate::Refused { .. } if observed.requires.is_empty() => GuardKind::Authentication,
        Fate::Refused { .. } => GuardKind::Permission,
        Fate::Unsure(_) => GuardKind::Unknown,
        // No guard stops everyone, so the way on was not found.
        Fate::Stops if observed.reads_credentials || observed.has_denial => GuardKind::Unknown,
        Fate::Passes | Fate::Stops => match observed.lenient {
            Some(kind) if !observed.has_run_code => kind,
            _ if is_suspect && (!is_understood || observed.may_refuse.is_some()) => {
                GuardKind::Unknown
            }
            _ if !is_understood && observed.challenge.is_some() => GuardKind::Unknown,
            _ if !is_understood && observed.may_stop && vocabulary::is_demand(&guard.name) => {
                GuardKind::Unknown
            }
            _ if observed.reads_credentials
                && (is_for_caller || observed.branches_on_credentials && observed.has_denial) =>
            {
                GuardKind::Optional
            }
            Some(GuardKind::Optional) => GuardKind::Optional,
            _ => GuardKind::Middleware,
        },
    };
    Judged {
        kind,
        requires: if kind == GuardKind::Permission {
            observed.requires
        } else {
            Vec::new()
        },
        lookups: observed.lookups,
        is_by_list: false,
    }
}
