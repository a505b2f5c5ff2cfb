//! Gives each guard its kind, for one endpoint.

use std::collections::BTreeMap;

use coderec_packs::GuardKind;
use coderec_semantic::value::Site;
use coderec_source::Anchor;
use coderec_syntax::{Kind, Node};

use super::fate::Fate;
use super::known::Ruling;
use super::stranger::{Asked, Lookup, Observed, Request, Stranger};
use super::vocabulary::{self, Denial};
use crate::{Facts, Guard, GuardCode};

/// No more outcomes of one guard are kept, since each is tried for every endpoint.
const MAX_OUTCOMES: usize = 64;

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
    /// What each guard has done, with what it asked about the endpoint.
    settled: BTreeMap<Guard, Vec<(Asked, Judged<'g>)>>,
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
        let mut judged = self.remembered(guard, &requests[0]);
        for request in &requests[1..] {
            let other = self.remembered(guard, request);
            if other.kind != judged.kind {
                judged.kind = GuardKind::Unknown;
            }
        }
        let decides = judged.kind.refuses() || judged.kind == GuardKind::Exemption;
        if decides && guard.is_conditional() {
            judged.kind = GuardKind::Unknown;
        }
        judged
    }

    fn remembered(&mut self, guard: &Guard, request: &Request<'g>) -> Judged<'g> {
        let key = self.without_place(guard);
        let mut earlier = self.settled.get(&key).into_iter().flatten();
        if let Some((_, judged)) = earlier.find(|(asked, _)| asked.holds_for(request)) {
            return judged.clone();
        }
        self.stranger.asked = Asked::default();
        let judged = self.for_request(guard, request);
        let outcomes = self.settled.entry(key).or_default();
        if outcomes.len() < MAX_OUTCOMES {
            outcomes.push((std::mem::take(&mut self.stranger.asked), judged.clone()));
        }
        judged
    }

    /// What is the same for each place of one file where a guard such as `auth()` is written.
    fn without_place(&self, guard: &Guard) -> Guard {
        let expression = guard.expression.and_then(|key| self.stranger.site(key));
        let is_wrapper = matches!(guard.runs, GuardCode::Wrapper(_));
        let Some(site) = expression.filter(|site| !is_wrapper && is_same_in_file(*site)) else {
            return guard.clone();
        };
        Guard {
            anchor: Anchor::line(&site.unit.path, 1),
            code: Some(site.node.text().to_owned()),
            expression: None,
            ..guard.clone()
        }
    }

    fn for_request(&mut self, guard: &Guard, request: &Request<'g>) -> Judged<'g> {
        let site = self.site_of(guard);
        let mut own = None;
        match (&guard.runs, site) {
            (GuardCode::Stated(kind, requires), _) => {
                let ruling = Ruling {
                    kind: *kind,
                    requires: requires.clone(),
                };
                return ruling.into();
            }
            _ if vocabulary::is_against_forgery(&guard.name) => {
                return Ruling::of(GuardKind::Middleware).into();
            }
            (GuardCode::Library(written), Some(site)) => {
                if let Some(ruling) = self.named_in_string(written, site) {
                    return ruling.into();
                }
                let Some(runs) = self.stranger.dotted_guard(site, written) else {
                    return by_name(guard).into();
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
            Some((fate, observed)) => judged(guard, fate, observed),
            None => by_name(guard).into(),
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

/// Whether a call would mean the same anywhere in its file, since it has no local names.
fn is_same_in_file(call: Site) -> bool {
    let is_local = |node: Node| {
        let bound = call.unit.body.scopes.get(node.id());
        matches!(node.kind(), Kind::This | Kind::Super)
            || bound.is_some_and(|bound| node.at(bound.scope).kind() != Kind::File)
    };
    call.node.kind() == Kind::Call
        && !call.unit.family.has_implicit_receiver()
        && !call.node.walk().any(is_local)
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
