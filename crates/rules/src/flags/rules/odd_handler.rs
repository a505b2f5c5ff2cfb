//! The one handler of a file that lacks the guard of all the others.

use std::collections::{BTreeMap, BTreeSet};

use coderec_facts::Route;

use super::prelude::*;

pub(crate) const RULE: Rule =
    Rule::flag("odd-handler", FlagKind::Inconsistency, Check::File(check))
        .finds("The one handler among six or more in a file that lacks their guard of access.")
        .spares("Guards that do not control access, and files in which several handlers lack one.");

/// A handler stands out if this many others in its file share a guard that it lacks.
const MIN_SIBLINGS: usize = 5;

fn check(repo: &Repo, file: FileId, _: &str) -> Vec<Diagnostic> {
    let routes = &repo.facts.wiring.routes;
    let path = repo.facts.path(file);
    let handlers: BTreeMap<&Anchor, &Route> = routes
        .own()
        .filter(|route| route.protocol.takes_requests())
        .filter(|route| route.handler.file == path && !route.handler_missing)
        .map(|route| (&route.handler, route))
        .collect();
    if handlers.len() <= MIN_SIBLINGS {
        return Vec::new();
    }
    let guards: BTreeSet<&str> = handlers
        .values()
        .flat_map(|route| &route.guards)
        .filter(|guard| guard.controls_access())
        .map(|guard| guard.name.as_str())
        .collect();
    let mut diagnostics = Vec::new();
    for name in guards {
        let lacks_it = |route: &&&Route| route.guards.iter().all(|guard| guard.name != name);
        let lacking: Vec<_> = handlers.values().filter(lacks_it).collect();
        if let [route] = lacking[..] {
            let statement = format!(
                "{} lacks {}, which the {} of its file have",
                code(route.name()),
                code(name),
                count(handlers.len() - 1, "other handler"),
            );
            diagnostics.push(flag(route.handler.clone(), statement));
        }
    }
    diagnostics
}
