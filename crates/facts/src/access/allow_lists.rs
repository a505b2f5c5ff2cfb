//! Finds the lists by which a guard lets strangers use some endpoints.
//!
//! A constant list is one if the guard looks for each endpoint in it, refuses some that are not
//! there, and does not refuse those that are.

use std::collections::BTreeMap;
use std::rc::Rc;

use coderec_packs::GuardKind;
use coderec_semantic::value::{FunctionId, Site};
use coderec_source::Anchor;
use coderec_syntax::{Kind, Role};

use super::guards::Judged;
use crate::AllowList;

/// What the guards did with the endpoints that they looked for in one list.
#[derive(Default)]
struct Uses<'g> {
    list: Option<Site<'g>>,
    refuses_unlisted: bool,
    spares_listed: bool,
    /// The entries that must be a whole path, each with its place and whether an endpoint has it.
    entries: BTreeMap<Rc<str>, (Site<'g>, bool)>,
}

/// Gives the lists, and makes each guard an exemption for the endpoints that its list names.
pub(super) fn find<'g>(judged: &mut [Vec<Judged<'g>>]) -> Vec<AllowList> {
    let mut lists: BTreeMap<FunctionId, Uses<'g>> = BTreeMap::new();
    for guard in judged.iter().flatten() {
        let refuses = guard.kind.refuses();
        let is_listed = guard.lookups.iter().any(|lookup| lookup.fits);
        for lookup in &guard.lookups {
            let uses = lists.entry(lookup.listed.list.key()).or_default();
            uses.list = Some(lookup.listed.list);
            uses.refuses_unlisted |= refuses && !is_listed;
            uses.spares_listed |= !refuses && lookup.fits;
            if lookup.is_exact {
                let entry = uses.entries.entry(lookup.text.clone());
                entry.or_insert((lookup.listed.entry, false)).1 |= lookup.fits;
            }
        }
    }
    lists.retain(|_, uses| uses.refuses_unlisted && uses.spares_listed);
    for guard in judged.iter_mut().flatten() {
        let refuses = guard.kind.refuses();
        let mut lookups = guard.lookups.iter();
        if !refuses
            && lookups.any(|lookup| lookup.is_sure && lists.contains_key(&lookup.listed.list.key()))
        {
            guard.kind = GuardKind::Exemption;
            guard.is_by_list = true;
        }
    }
    lists.into_values().filter_map(describe).collect()
}

fn describe(uses: Uses) -> Option<AllowList> {
    let list = uses.list?;
    let line = |site: Site| Anchor::line(&site.unit.path, site.line());
    let mut outward = list.path_from_root().into_iter().rev();
    let declaration = outward.find(|outer| {
        matches!(
            outer.node.kind(),
            Kind::Var | Kind::Field | Kind::Assign | Kind::Function
        )
    });
    let variable = declaration.filter(|declaration| declaration.node.kind() != Kind::Function);
    let name = variable.and_then(|variable| {
        variable
            .node
            .get(Role::Target)
            .or(variable.node.get(Role::Name))
    });
    // A path with an extension or a wildcard is for files, which no route declares.
    let is_for_files = |entry: &str| {
        entry.contains('*')
            || entry
                .rsplit('/')
                .next()
                .is_some_and(|last| last.contains('.'))
    };
    let stale = uses
        .entries
        .into_iter()
        .filter(|(entry, (_, is_used))| !is_used && !is_for_files(entry));
    Some(AllowList {
        name: name.map_or_else(String::new, |name| name.text().to_owned()),
        anchor: line(variable.unwrap_or(list)),
        stale: stale
            .map(|(entry, (site, _))| (entry.to_string(), line(site)))
            .collect(),
    })
}
