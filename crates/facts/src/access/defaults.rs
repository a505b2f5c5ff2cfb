//! Says whether access is open or closed by default: whether one guard, put in place once, stands
//! before most endpoints.

use std::collections::{BTreeMap, BTreeSet};

use coderec_packs::{GuardKind, Protocol};

use crate::{Access, DefaultAccess, Endpoint, EndpointGuard};

/// Fewer endpoints behind one guard show no rule.
const MIN_COVERED: usize = 3;

pub(super) fn find(endpoints: &[Endpoint]) -> Vec<DefaultAccess> {
    let mut groups: BTreeMap<(Protocol, &Option<String>), Vec<&Endpoint>> = BTreeMap::new();
    for endpoint in endpoints {
        if !endpoint.library && endpoint.protocol.takes_requests() {
            groups
                .entry((endpoint.protocol, &endpoint.service))
                .or_default()
                .push(endpoint);
        }
    }
    let mut defaults = Vec::new();
    for ((protocol, service), group) in groups {
        let (access, guard) = match (
            widest(&group, GuardKind::refuses),
            widest(&group, |kind| kind == GuardKind::Unknown),
        ) {
            (Some(guard), _) => (Access::Protected, Some(guard)),
            (None, Some(guard)) => (Access::Unknown, Some(guard)),
            (None, None) if is_mostly_unknown(&group) => (Access::Unknown, None),
            (None, None) => (Access::Public, None),
        };
        defaults.push(DefaultAccess {
            service: service.clone(),
            protocol,
            access,
            decided_by: guard.cloned(),
        });
    }
    defaults
}

fn is_mostly_unknown(endpoints: &[&Endpoint]) -> bool {
    let unknown = endpoints
        .iter()
        .filter(|endpoint| endpoint.access == Access::Unknown);
    unknown.count() * 2 > endpoints.len()
}

/// The guard of a wanted kind that covers the most endpoints, if that is more than half of them.
/// One that stands on a single controller is no default, unless that has all the endpoints.
fn widest<'e>(
    endpoints: &[&'e Endpoint],
    is_wanted: impl Fn(GuardKind) -> bool,
) -> Option<&'e EndpointGuard> {
    let mut covered: BTreeMap<_, (&EndpointGuard, Vec<&Endpoint>)> = BTreeMap::new();
    for &endpoint in endpoints {
        for guard in endpoint.guards.iter().filter(|guard| is_wanted(guard.kind)) {
            let (_, all) = covered
                .entry((&guard.anchor, &guard.name))
                .or_insert((guard, Vec::new()));
            all.push(endpoint);
        }
    }
    let (guard, all) = covered
        .into_values()
        .rev()
        .max_by_key(|(_, all)| all.len())?;
    let files: BTreeSet<&str> = all
        .iter()
        .filter_map(|endpoint| Some(endpoint.handler.as_ref()?.file.as_str()))
        .collect();
    let is_shared =
        files.iter().any(|file| *file != guard.anchor.file) || all.len() == endpoints.len();
    let is_most = all.len() * 2 > endpoints.len()
        && (all.len() >= MIN_COVERED || all.len() == endpoints.len() && all.len() > 1);
    (is_shared && is_most).then_some(guard)
}
