//! Where the server of an API stands among the HTTP routes.
//!
//! A server that is no route's handler gets a *probe*: a branch in its place, which is flattened
//! like any route to learn its guards, and is then dropped.

use coderec_packs::{Dialect, Protocol};
use coderec_semantic::value::{Invocation, Item, PartialText, Site, Val};

use super::package_of;
use super::values::holds;
use crate::wiring::routes::arguments::written_paths;
use crate::wiring::routes::builder::RouteBuilder;
use crate::wiring::routes::guards::{guards_of, wrapper};
use crate::wiring::routes::tree::Handler;
use crate::wiring::routes::{Guard, paths};
use crate::wiring::rules::Rule;

/// A server is looked for this many wrappers and tables deep.
const MAX_WRAPPERS: u8 = 4;
const SERVED: [Protocol; 2] = [Protocol::Graphql, Protocol::Trpc];

fn http_router(val: &Val) -> Option<usize> {
    let (kind, id) = val.as_router()?;
    (kind.router.protocol == Protocol::Http).then_some(id)
}

impl<'g> RouteBuilder<'_, 'g> {
    /// Notes a call that gives the server of an API to a router, or a router to such a server.
    pub fn note_api_mount(&mut self, call: &Invocation<'g>) {
        let Some(receiver) = &call.receiver else {
            return;
        };
        if let Some(router) = http_router(&receiver.val) {
            return mount_on(self, router, call);
        }
        if self.host.apis.calls.is_empty() {
            return;
        }
        let options = call.args.iter().flat_map(|arg| arg.val.entries());
        let mut given = call.args.iter().chain(options);
        if let Some(router) = given.find_map(|item| http_router(&item.val))
            && let Some(protocol) = served_by(self, &receiver.val)
        {
            let path = call.args.iter().find_map(|arg| arg.val.entry("path"));
            let paths = Vec::from_iter(path.map(Item::as_text));
            add_probe(self, router, protocol, call.site, paths, Vec::new());
        }
    }
}

/// The protocol of the server or the schema that `val` is or holds.
fn served_by(builder: &RouteBuilder, val: &Val) -> Option<Protocol> {
    let noted = &builder.host.apis.protocols;
    if noted.is_empty() {
        return None;
    }
    SERVED.into_iter().find(|protocol| {
        holds(val, MAX_WRAPPERS, &|inner| match inner {
            Val::Opaque(made) => noted.get(&made.site.key()) == Some(protocol),
            Val::Router(kind, _) => kind.router.protocol == *protocol,
            _ => false,
        })
    })
}

/// Notes a server that a router is given as a plugin, with its options after it.
fn note_plugin<'g>(builder: &mut RouteBuilder<'_, 'g>, call: &Invocation<'g>) -> Option<Protocol> {
    let (plugin, options) = call.args.split_first()?;
    let plugin = plugin.val.as_opaque().filter(|made| made.args.is_none())?;
    let mut rules = builder.world.rules.at(call.site.unit.family, &plugin.name);
    let kind = rules.find_map(|rule| match rule {
        Rule::Api(kind) => Some(kind),
        _ => None,
    })?;
    builder.note_api_call(kind, &plugin.name, &call.with_args(options));
    Some(kind.router.protocol)
}

fn mount_on<'g>(builder: &mut RouteBuilder<'_, 'g>, id: usize, call: &Invocation<'g>) {
    let as_plugin = note_plugin(builder, call).map(|protocol| (0, protocol));
    let as_argument = || {
        let mut args = call.args.iter().enumerate();
        args.find_map(|(position, arg)| Some((position, served_by(builder, &arg.val)?)))
    };
    let Some((position, protocol)) = as_plugin.or_else(as_argument) else {
        return;
    };
    let Some((kind, _)) = call
        .receiver
        .as_ref()
        .and_then(|router| router.val.as_router())
    else {
        return;
    };
    let step = kind
        .router
        .steps
        .iter()
        .find(|step| step.call.has(call.method));
    if step.is_some_and(|step| !step.handler.is_empty()) {
        builder.host.apis.serving.insert(call.site.key(), protocol);
        return;
    }
    let server = &call.args[position];
    let mut paths = step
        .map(|step| written_paths(step, call))
        .unwrap_or_default();
    for path in &mut paths {
        *path = path.derive(&paths::of_router(&path.text, kind.router));
    }
    // What stands after the server runs after it, unless it is a named option.
    let mut before = call.args[..position].to_vec();
    before.extend(
        call.args[position..]
            .iter()
            .filter(|arg| arg.key.is_some())
            .cloned(),
    );
    let before = call.with_args(before);
    let mut guards = step
        .map(|step| guards_of(step, &before))
        .unwrap_or_default();
    guards.extend(wrappers(builder, &server.val));
    add_probe(builder, id, protocol, call.site, paths, guards);
}

/// The calls around a server that no pack describes, the outermost first.
fn wrappers(builder: &RouteBuilder, mut val: &Val) -> Vec<Guard> {
    let mut guards = Vec::new();
    while let Val::Opaque(made) = val
        && !builder.host.apis.protocols.contains_key(&made.site.key())
        && let Some(inner) = made
            .arguments()
            .iter()
            .find(|arg| served_by(builder, &arg.val).is_some())
    {
        guards.push(wrapper(made));
        val = &inner.val;
    }
    guards
}

/// With no `paths`, the server is at the one that its packs give.
fn add_probe<'g>(
    builder: &mut RouteBuilder<'_, 'g>,
    above: usize,
    protocol: Protocol,
    site: Site<'g>,
    mut paths: Vec<PartialText>,
    guards: Vec<Guard>,
) -> usize {
    if paths.is_empty() {
        let routers = builder.world.rules.routers.iter().map(|kind| kind.router);
        let mut alike = routers.filter(|router| router.protocol == protocol);
        let usual = alike.find_map(|router| router.served_at.as_deref());
        paths.extend(usual.map(|name| PartialText::new(&format!("/{name}"))));
    }
    let kind = builder.branch(above).kind;
    let id = builder.add_branch(kind, site, Some(above));
    builder.host.apis.probes.insert(id, protocol);
    let probe = builder.branch(id);
    probe.paths = paths;
    probe.methods = vec!["POST".to_owned()];
    probe.guards = guards;
    probe.handler = Some(Handler::Library(String::new()));
    id
}

/// Adds a probe to the applications of each framework that serves a schema without being asked.
pub(super) fn probe_applications(builder: &mut RouteBuilder) {
    let world = builder.world;
    let mut probed = Vec::new();
    for index in 0..builder.host.apis.fields.len() {
        let field = &builder.host.apis.fields[index];
        let (Some(host), Some(symbol)) = (&field.kind.router.served_by, field.route.symbol) else {
            continue;
        };
        let protocol = field.route.protocol;
        let package = package_of(world, &world.project[symbol.file].path);
        let mut routers = world.rules.routers.iter();
        let kind = routers.find(|kind| kind.router.name == *host);
        let class = world.class_around(symbol).unwrap_or(symbol);
        let (Some(&kind), Some(site)) = (kind, world.site(class)) else {
            continue;
        };
        if !probed.contains(&(package, host)) {
            probed.push((package, host));
            for application in builder.applications(kind, class, site) {
                let id = add_probe(builder, application, protocol, site, Vec::new(), Vec::new());
                // The modules of NestJS give their guards and middleware only to actions.
                if kind.router.dialect == Some(Dialect::Nest) {
                    let probe = builder.branch(id);
                    probe.controller = Some(class);
                    probe.handler = Some(Handler::Function(site.with(site.unit.body.root())));
                }
            }
        }
    }
}
