//! Routers that reach an application indirectly: through a `Map` or a `Set` that other modules fill,
//! or through a function that is chosen as the program runs.

use std::collections::BTreeSet;
use std::rc::Rc;

use coderec_semantic::FileId;
use coderec_semantic::value::{
    Evaluator, Invocation, Item, Opaque, RouterKind, Site, UNKNOWN, Val,
};
use coderec_syntax::NodeId;
use rustc_hash::FxHashMap;

use super::builder::RouteBuilder;
use super::tree::Routing;
use crate::wiring::scan::Scans;

/// A router is looked for this deep in what is stored, as in `{ value: { router } }`.
pub(super) const MAX_NESTING: u8 = 3;

/// A collection, by the expression that makes it.
type CollectionId = (FileId, NodeId);

#[derive(Default)]
pub(super) struct Registries<'g> {
    /// Only what holds a router is kept.
    contents: FxHashMap<CollectionId, Vec<Item<'g>>>,
    /// The last call of `get`, with its collection and its key. What it gave may be added to.
    last_read: Option<(Site<'g>, CollectionId, Rc<str>)>,
    /// The files that put a router into a collection of another file.
    writers: BTreeSet<FileId>,
    /// Each application that is given to an unknown function, with the branch kept for its routes.
    handed_on: Vec<(usize, usize)>,
}

impl<'g> Routing<'g> {
    /// The place that is kept in the one application of this kind which the package of `site` hands
    /// on.
    pub fn handed_on_near(&self, kind: RouterKind<'g>, site: Site<'g>) -> Option<usize> {
        let mut givers = self.registries.handed_on.iter().filter(|(_, place)| {
            !self.is_superseded(*place)
                && self.branches[*place].kind.has_same_pack(kind)
                && self.is_near(*place, site)
        });
        let (application, mut place) = *givers.next()?;
        // Loaders of routes come after those of middleware, so the last place has the most guards.
        for (other, later) in givers {
            if *other != application {
                return None;
            }
            place = *later;
        }
        Some(place)
    }
}

impl<'g> Registries<'g> {
    pub fn has_handed_on(&self) -> bool {
        !self.handed_on.is_empty()
    }

    fn entry(&mut self, id: CollectionId, key: &Rc<str>, site: Site<'g>) -> &mut Item<'g> {
        let entries = self.contents.entry(id).or_default();
        let position = entries.iter().position(|entry| entry.has_key(key));
        let position = position.unwrap_or_else(|| {
            entries.push(Item {
                key: Some(key.clone()),
                ..Item::new(Val::List([].into()), site)
            });
            entries.len() - 1
        });
        &mut entries[position]
    }
}

fn collection_id(val: &Val) -> Option<CollectionId> {
    let is_collection =
        |made: &&Opaque| made.args.is_some() && matches!(&*made.name, "Map" | "Set");
    Some(val.as_opaque().filter(is_collection)?.site.key())
}

impl<'g> RouteBuilder<'_, 'g> {
    /// Runs all that makes routes. Modules that register routers are loaded before the registry is
    /// read, but only a first run shows which they are.
    pub fn run_with_registries(&mut self, scans: &Scans) {
        self.run_routers(scans, &BTreeSet::new());
        let writers = std::mem::take(&mut self.host.registries.writers);
        if !writers.is_empty() {
            **self = Evaluator::new(self.world.program, Routing::new(self.world));
            self.run_routers(scans, &writers);
        }
        self.adopt_typed_applications();
    }

    /// The value of `call`, if it stores a router in a collection or reads some back.
    pub fn registry_call(&mut self, call: &Invocation<'g>) -> Option<Val<'g>> {
        let receiver = call.receiver.as_ref()?;
        let stored = call.args.last();
        let stored = stored.filter(|item| item.val.has_router(MAX_NESTING));
        if let ("push" | "unshift", Some(stored)) = (call.method, stored) {
            self.note_writer(call.site.unit.id, call);
            let registries = &mut self.host.registries;
            let (read, id, key) = registries.last_read.take()?;
            if read.unit.id != receiver.site.unit.id || !receiver.site.contains(read.node.id()) {
                return None;
            }
            let list = registries.entry(id, &key, call.site);
            list.val = Val::List([list.each(), std::slice::from_ref(stored)].concat().into());
            return Some(Val::Unknown);
        }

        let id = collection_id(&receiver.val)?;
        let key: Option<Rc<str>> = call
            .args
            .first()
            .and_then(|key| key.val.known())
            .map(Rc::from);
        let registries = &mut self.host.registries;
        match call.method {
            "set" => registries.entry(id, &key?, call.site).val = stored?.val.clone(),
            "add" => registries
                .contents
                .entry(id)
                .or_default()
                .push(stored?.clone()),
            "get" => {
                let key = key?;
                registries.last_read = Some((call.site, id, key.clone()));
                let mut entries = registries.contents.get(&id)?.iter();
                return Some(entries.find(|entry| entry.has_key(&key))?.val.clone());
            }
            "values" => return Some(Val::List(registries.contents.get(&id)?[..].into())),
            "forEach" => {
                let entries = registries.contents.get(&id)?.clone();
                self.call_for_each(&entries, call.args.first()?.val.as_function()?);
                return Some(Val::Unknown);
            }
            _ => return None,
        }
        self.note_writer(id.0, call);
        Some(receiver.val.clone())
    }

    /// Notes the file whose code led to `call`, unless it is `owner`, which has the collection.
    fn note_writer(&mut self, owner: FileId, call: &Invocation<'g>) {
        let writer = self.stack.first().unwrap_or(&call.site).unit.id;
        if writer != owner {
            self.host.registries.writers.insert(writer);
        }
    }

    /// Keeps a place among the branches of an application that `call` gives to an unknown function,
    /// or to a library that loads modules.
    pub fn note_handed_on(&mut self, callee: &Val<'g>, call: &Invocation<'g>) {
        let Some((kind, id)) = call.args.first().and_then(|first| first.val.as_router()) else {
            return;
        };
        let is_loader = match callee.name() {
            Some(name) if kind.router.loaders.has(name) => true,
            Some(name) => name.starts_with(UNKNOWN) && call.receiver.is_none() || name == "require",
            None => callee.is_unknown(),
        };
        if is_loader && self.branch(id).is_root && self.branch(id).step.is_some() {
            let place = self.add_branch(kind, call.site, Some(id));
            self.host.registries.handed_on.push((id, place));
        }
    }

    /// A function that takes an application, and that nothing is seen to call, is taken to get the
    /// one that its package gives to an unknown function. Its routes then have that one's guards.
    fn adopt_typed_applications(&mut self) {
        let routing = &self.host;
        let mut adopted = Vec::new();
        for (id, branch) in routing.live() {
            if !branch.is_root || branch.step.is_some() || branch.run.is_none() {
                continue;
            }
            if let Some(place) = routing.handed_on_near(branch.kind, branch.site) {
                adopted.push((place, id));
            }
        }
        for (place, id) in adopted {
            self.branch(place).children.push(id);
        }
    }
}
