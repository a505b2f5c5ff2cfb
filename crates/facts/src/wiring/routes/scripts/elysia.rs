//! The plugins of Elysia, how far their hooks reach, and the macros that a route switches on.

use std::rc::Rc;

use coderec_packs::{Applies, GuardKind};
use coderec_semantic::value::{Invocation, Item, RouterKind, UNKNOWN, Val};
use rustc_hash::FxHashMap;

use super::super::Guard;
use super::super::builder::RouteBuilder;
use super::super::guards::MAX_NAME;
use super::stated;

/// The options that run before a handler, in that order.
const HOOKS: [&str; 4] = ["transform", "derive", "resolve", "beforeHandle"];
/// The options that are Elysia's own, and guard nothing. Any other is a macro.
const PLAIN_OPTIONS: [&str; 18] = [
    "as",
    "schema",
    "body",
    "query",
    "params",
    "headers",
    "cookie",
    "response",
    "detail",
    "tags",
    "type",
    "parse",
    "error",
    "afterHandle",
    "afterResponse",
    "mapResponse",
    "config",
    "seed",
];

#[derive(Default)]
pub(super) struct Plugins<'g> {
    /// The hooks of each instance that also hold for the one that uses it, each with whether it goes
    /// on to all above that.
    exported: FxHashMap<usize, Vec<(Guard, bool)>>,
    macros: FxHashMap<Rc<str>, Item<'g>>,
}

/// Whether hooks of this scope go on to all instances above. They stay local with `None`.
fn is_global(scope: Option<&Item>) -> Option<bool> {
    match scope?.val.known()? {
        "global" => Some(true),
        "scoped" | "plugin" => Some(false),
        _ => None,
    }
}

impl<'g> RouteBuilder<'_, 'g> {
    /// A call on the instance `id`.
    pub(super) fn elysia_call(
        &mut self,
        kind: RouterKind<'g>,
        id: usize,
        call: &Invocation<'g>,
    ) -> Option<Val<'g>> {
        let first = call.args.first()?;
        match (call.method, &call.args[..]) {
            ("use", _) => {
                for plugin in first.each() {
                    self.use_plugin(kind, id, call, plugin);
                }
            }
            ("as", _) => self.export_hooks(id, 0, is_global(Some(first))),
            ("state", [_]) => self.add_to_member("store", first),
            ("decorate", [_]) => self.add_to_member("decorator", first),
            ("macro", [name, definition]) => {
                let macros = &mut self.host.scripts.elysia.macros;
                macros.insert(name.val.known()?.into(), definition.clone());
            }
            ("macro", _) => {
                let named = first.val.entries().iter();
                let named = named.filter_map(|entry| Some((entry.key.clone()?, entry.clone())));
                self.host.scripts.elysia.macros.extend(named);
            }
            _ => {
                let added = self.branch(id).added.len();
                let mut args = call.args.to_vec();
                let position = match call.method {
                    "guard" => Some(0),
                    "group" => Some(1),
                    "route" => Some(3),
                    "ws" => None,
                    _ => Some(2),
                };
                if let Some(options) = position.and_then(|position| args.get_mut(position)) {
                    self.gather_hooks(options);
                }
                let val = self.route_call(&call.with_args(args));
                self.export_hooks(id, added, is_global(first.val.entry("as")));
                return val;
            }
        }
        Some(Val::Router(kind, id))
    }

    /// Adds a table, or the one that a function gives, to the member `name` of all instances.
    fn add_to_member(&mut self, name: &str, given: &Item<'g>) {
        let added = self.lazy_value(given).val;
        let table = self
            .host
            .scripts
            .decorations
            .entry(name.into())
            .or_default();
        *table = Val::Map([table.entries(), added.entries()].concat().into());
    }

    /// Lets the hooks of the instance `id`, from the one at `start`, reach those that use it.
    fn export_hooks(&mut self, id: usize, start: usize, is_global: Option<bool>) {
        let Some(is_global) = is_global else {
            return;
        };
        let added = self.branch(id).added[start..].iter();
        let hooks: Vec<_> = added
            .map(|added| (added.guard.guard.clone(), is_global))
            .collect();
        self.host
            .scripts
            .elysia
            .exported
            .entry(id)
            .or_default()
            .extend(hooks);
    }

    fn use_plugin(
        &mut self,
        kind: RouterKind<'g>,
        id: usize,
        call: &Invocation<'g>,
        given: &Item<'g>,
    ) {
        let mut plugin = self.exported(given);
        // A function of the repository may give one that takes the instance.
        if let Val::Opaque(made) = plugin.val.clone()
            && let Val::Function(maker) = &made.from
        {
            plugin.val = self.invoke(maker, Some(made.arguments()));
        }
        if let Val::Function(function) = plugin.val.clone() {
            let instance = Item::new(Val::Router(kind, id), given.site);
            plugin.val = self.invoke(&function, Some(&[instance]));
            if plugin
                .val
                .as_router()
                .is_none_or(|(_, result)| result == id)
            {
                return;
            }
        }
        let Some((_, used)) = plugin.val.as_router() else {
            if plugin
                .val
                .name()
                .is_none_or(|name| name.starts_with(UNKNOWN))
            {
                let name = given.site.brief(MAX_NAME);
                let unread = stated(&name, given.site, GuardKind::Unknown, Vec::new());
                self.guard_routes(id, Applies::Later, call, vec![unread]);
            }
            return;
        };
        let branch = self.add_branch(kind, given.site, Some(id));
        self.mount(branch, &plugin);
        let hooks = self.host.scripts.elysia.exported.get(&used).cloned();
        for (hook, is_global) in hooks.unwrap_or_default() {
            let added = &self.branch(id).added;
            let start = added.len();
            if added.iter().all(|other| other.guard.guard != hook) {
                self.guard_routes(id, Applies::Later, call, vec![hook]);
                self.export_hooks(id, start, is_global.then_some(true));
            }
        }
    }

    /// Puts all that the table `options` runs before a handler under its key `beforeHandle`.
    fn gather_hooks(&mut self, options: &mut Item<'g>) {
        let Val::Map(entries) = options.val.clone() else {
            return;
        };
        let mut hooks = Vec::new();
        for entry in entries.iter() {
            let key = entry.key.as_deref().unwrap_or_default();
            if HOOKS.contains(&key) {
                hooks.extend_from_slice(entry.each());
            } else if !PLAIN_OPTIONS.contains(&key) && entry.val.as_bool() != Some(false) {
                hooks.extend(self.macro_hooks(key, entry));
            }
        }
        let gathered = Item {
            key: Some("beforeHandle".into()),
            ..Item::new(Val::List(hooks.into()), options.site)
        };
        options.val = Val::Map([&entries[..], &[gathered]].concat().into());
    }

    /// The hooks of the macro `name`. One that cannot be read is given as its name.
    fn macro_hooks(&mut self, name: &str, argument: &Item<'g>) -> Vec<Item<'g>> {
        let definition = self.host.scripts.elysia.macros.get(name);
        let table = match definition.map(|definition| definition.val.clone()) {
            Some(Val::Function(function)) => {
                let argument = Item::new(argument.val.clone(), argument.site);
                self.invoke(&function, Some(&[argument]))
            }
            other => other.unwrap_or_default(),
        };
        let is_own = |entry: &Item| {
            let key = entry.key.as_deref().unwrap_or_default();
            HOOKS.contains(&key) || PLAIN_OPTIONS.contains(&key)
        };
        if table.entries().is_empty() || !table.entries().iter().all(is_own) {
            return vec![Item::new(
                Val::text(&format!("{name} (macro)")),
                argument.site,
            )];
        }
        let hooks = HOOKS.iter().filter_map(|hook| table.entry(hook));
        hooks.flat_map(Item::each).cloned().collect()
    }
}
