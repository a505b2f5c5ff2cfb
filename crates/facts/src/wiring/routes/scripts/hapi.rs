//! The tables, plugins and authentication of hapi.

use coderec_packs::{Applies, Dialect, GuardKind};
use coderec_semantic::value::{Invocation, Item, RouterKind, Val};
use coderec_source::path;
use coderec_syntax::{Kind, Role};

use super::super::Guard;
use super::super::builder::RouteBuilder;
use super::super::guards::{CONDITIONAL, MAX_NAME, guard};
use super::super::tree::Handler;
use super::{is_product_script, stated};

/// The name of the guard that a server's routes have unless they set `auth`.
const DEFAULT: &str = "auth.default";
/// The packages that make a server of a manifest.
const COMPOSERS: [&str; 2] = ["@hapi/glue", "glue"];
/// A plugin may be given as `{ plugin: { plugin: { register } } }`.
const MAX_WRAPPERS: usize = 4;

fn option<'a, 'g>(table: &'a Item<'g>, keys: &[&str]) -> Option<&'a Item<'g>> {
    keys.iter()
        .try_fold(table, |table, key| table.val.entry(key))
}

/// The guard that a value of `auth` states.
fn authentication(name: &str, auth: &Item) -> Guard {
    let scopes = option(auth, &["scope"]).or(option(auth, &["access", "scope"]));
    let scopes = scopes.into_iter().flat_map(Item::each);
    let requires: Vec<String> = scopes
        .map(|scope| scope.as_text().text.to_string())
        .collect();
    let mode = option(auth, &["mode"]).map_or(Some("required"), |mode| mode.val.known());
    let kind = match (&auth.val, mode) {
        (Val::Bool(false), _) | (_, Some("try" | "optional")) => GuardKind::Optional,
        (Val::Map(entries), _) if entries.iter().any(|entry| entry.key.is_none()) => {
            GuardKind::Unknown
        }
        (Val::Map(_), Some(_)) if !requires.is_empty() => GuardKind::Permission,
        (Val::Map(_) | Val::Text(_), Some(_)) => GuardKind::Authentication,
        _ => GuardKind::Unknown,
    };
    stated(name, auth.site, kind, requires)
}

impl<'g> RouteBuilder<'_, 'g> {
    /// A call on the server `id`, or on its `auth`.
    pub(super) fn hapi_call(
        &mut self,
        kind: RouterKind<'g>,
        id: usize,
        call: &Invocation<'g>,
    ) -> Option<Val<'g>> {
        let first = self.exported(call.args.first()?);
        match call.method {
            "route" => {
                for route in first.each().iter().flat_map(Item::each) {
                    self.add_hapi_route(id, call, route);
                }
            }
            "register" => {
                for plugin in first.each() {
                    self.register_plugin(kind, id, plugin, call.args.get(1));
                }
            }
            "default" => {
                let guards = vec![authentication(DEFAULT, &first)];
                self.guard_routes(id, Applies::Application, call, guards);
            }
            _ => return None,
        }
        Some(Val::Router(kind, id))
    }

    fn add_hapi_route(&mut self, id: usize, call: &Invocation<'g>, table: &Item<'g>) {
        let route = self.branch(id).children.len();
        self.route_call(&Invocation {
            site: table.site,
            ..call.with_args([Item::new(table.val.clone(), table.site)])
        });
        let Some(&route) = self.branch(id).children.get(route) else {
            return;
        };
        let route = self.branch(route);
        if let Some(handler) = option(table, &["handler"])
            && let Some(builtin) = handler
                .val
                .entries()
                .first()
                .and_then(|entry| entry.key.clone())
        {
            route.handler = Some(Handler::Library(builtin.to_string()));
        }
        let Some(options) = option(table, &["options"]).or(option(table, &["config"])) else {
            return;
        };
        // Options that cannot be read may hold an `auth`.
        let mut unread = options
            .val
            .entries()
            .iter()
            .filter(|entry| entry.key.is_none());
        let unread = match options.val {
            Val::Map(_) => unread.next(),
            _ => Some(options),
        };
        if let Some(auth) = option(options, &["auth"]).or(unread) {
            let name = format!("auth: {}", auth.site.brief(MAX_NAME));
            route.guards.push(authentication(&name, auth));
            route.without = vec![DEFAULT.to_owned(), format!("{DEFAULT}{CONDITIONAL}")];
        }
        let before = option(options, &["pre"]).into_iter().flat_map(Item::each);
        for method in before.flat_map(Item::each) {
            route
                .guards
                .push(guard(option(method, &["method"]).unwrap_or(method)));
        }
    }

    /// `options` are those of all the plugins that one call registers.
    fn register_plugin(
        &mut self,
        kind: RouterKind<'g>,
        id: usize,
        given: &Item<'g>,
        options: Option<&Item<'g>>,
    ) {
        let mut plugin = given.clone();
        for _ in 0..MAX_WRAPPERS {
            if let Some(module) = plugin
                .val
                .known()
                .and_then(|path| self.module_at(path, plugin.site))
            {
                plugin.val = module;
            }
            plugin = self.exported(&plugin);
            let inner = self.property(&plugin, "register");
            match inner.or_else(|| self.property(&plugin, "plugin")) {
                Some(inner) => plugin = inner,
                None => break,
            }
        }
        let Val::Function(register) = &plugin.val else {
            return;
        };
        let mut tables = [Some(given), options].into_iter().flatten();
        let prefix = tables.find_map(|table| option(table, &["routes", "prefix"]));
        let branch = self.add_branch(kind, given.site, Some(id));
        self.branch(branch).paths.extend(prefix.map(Item::as_text));
        let mut args = vec![Item::new(Val::Router(kind, branch), given.site)];
        args.extend(option(given, &["options"]).map(|own| Item::new(own.val.clone(), own.site)));
        self.invoke(register, Some(&args));
    }

    /// Makes a server of each manifest for Glue, which lists its plugins under `register.plugins`.
    pub(super) fn register_manifests(&mut self) {
        let Some(framework) = self.pack_of(Dialect::Hapi) else {
            return;
        };
        let world = self.world;
        let mut units = self.importers(|import| COMPOSERS.contains(&import.source.as_str()));
        let Some(router) = framework.pack.router.first().filter(|_| !units.is_empty()) else {
            return;
        };
        let kind = RouterKind { framework, router };
        for (id, file) in world.project.files() {
            if is_product_script(file) && path::stem(&file.path) == "manifest" {
                units.extend(world.unit(id));
            }
        }
        for unit in units {
            let pairs = unit
                .body
                .root()
                .walk()
                .filter(|node| node.kind() == Kind::Pair);
            let tables = pairs.filter(|pair| pair.name() == Some("register"));
            for table in tables.filter_map(|pair| pair.get(Role::Value)) {
                self.fuelled(unit, |this| {
                    let at = this.top(unit);
                    let table = this.item(table, at);
                    let server = this.add_top_branch(kind, table.site, true);
                    for plugin in option(&table, &["plugins"])
                        .into_iter()
                        .flat_map(Item::each)
                    {
                        this.register_plugin(kind, server, plugin, None);
                    }
                });
            }
        }
    }
}
