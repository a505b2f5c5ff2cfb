//! The one handler of a file that lacks the guard of all the others.

use std::collections::{BTreeMap, BTreeSet};

use coderec_facts::{Access, Endpoint};
use coderec_packs::GuardKind;

use super::prelude::*;

pub(crate) const RULE: Rule =
    Rule::flag("odd-handler", FlagKind::Inconsistency, Check::File(check))
        .finds("The one handler among six or more in a file that lacks their guard of access.")
        .spares("Middleware, handlers that another guard protects, and files in which several handlers lack one.");

/// A handler stands out if this many others in its file share a guard that it lacks.
const MIN_SIBLINGS: usize = 5;

fn check(repo: &Repo, file: FileId, _: &str) -> Vec<Diagnostic> {
    let path = repo.facts.path(file);
    let mut handlers: BTreeMap<&Anchor, &Endpoint> = BTreeMap::new();
    for endpoint in &repo.facts.endpoints().endpoints {
        if let Some(handler) = &endpoint.handler
            && handler.file == path
            && endpoint.protocol.takes_requests()
        {
            handlers.insert(handler, endpoint);
        }
    }
    if handlers.len() <= MIN_SIBLINGS {
        return Vec::new();
    }
    let guards: BTreeSet<&str> = handlers
        .values()
        .flat_map(|endpoint| &endpoint.guards)
        .filter(|guard| guard.kind.refuses() || guard.kind == GuardKind::Unknown)
        .map(|guard| guard.name.as_str())
        .collect();
    let mut diagnostics = Vec::new();
    for name in guards {
        let mut lacking = handlers.clone();
        lacking.retain(|_, endpoint| endpoint.guards.iter().all(|guard| guard.name != name));
        if let Some((handler, endpoint)) = lacking.first_key_value()
            && lacking.len() == 1
            && endpoint.access != Access::Protected
        {
            let statement = format!(
                "{} lacks {}, which the {} of its file have",
                code(&endpoint.name),
                code(name),
                count(handlers.len() - 1, "other handler"),
            );
            diagnostics.push(flag(Anchor::clone(handler), statement));
        }
    }
    diagnostics
}
