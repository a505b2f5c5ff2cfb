//! Routers that are tables of procedures, each of which a chain of calls on a builder makes.

use std::rc::Rc;

use coderec_packs::{GuardKind, Names, Procedures, Protocol};
use coderec_semantic::value::{Item, Opaque, PartialText, Site, Val};
use coderec_syntax::{DeclKind, Kind, Node, Role, Tag};
use rustc_hash::FxHashSet;

use super::values::{MAX_DEPTH, forced, holds, is_named, settled, unread};
use crate::wiring::routes::builder::RouteBuilder;
use crate::wiring::routes::guards::{guard, named, written};
use crate::wiring::routes::tree::Handler;
use crate::wiring::routes::{Guard, GuardCode};

/// No real procedure is made by a longer chain of members and calls.
const MAX_LINKS: usize = 128;

/// The calls that made a value, in the order in which they ran.
struct Chain<'g> {
    calls: Vec<Rc<Opaque<'g>>>,
    /// Whether it starts at one of the library's builders.
    is_whole: bool,
}

struct Reader<'b, 'e, 'g> {
    builder: &'b mut RouteBuilder<'e, 'g>,
    rules: &'g Procedures,
}

/// Puts the procedures and the routers in `table` below the branch `id`.
pub(super) fn add<'g>(builder: &mut RouteBuilder<'_, 'g>, id: usize, table: &Item<'g>) {
    let router = builder.branch(id).kind.router;
    if let Some(rules) = &router.procedures {
        Reader { builder, rules }.add(id, table, MAX_DEPTH);
    }
}

impl<'g> Reader<'_, '_, 'g> {
    fn add(&mut self, parent: usize, item: &Item<'g>, depth: u8) {
        if depth == 0 || !self.builder.spend() {
            return;
        }
        let item = settled(self.builder, item);
        match &item.val {
            Val::Router(_, inner) if !self.builder.host.holds(*inner, parent) => {
                self.builder.branch(parent).children.push(*inner);
            }
            Val::Map(entries) => {
                for entry in entries.iter() {
                    let below = self.below(parent, entry.site);
                    let name = entry.key.as_deref().map(PartialText::new);
                    self.builder.branch(below).paths = Vec::from_iter(name);
                    self.add(below, entry, depth - 1);
                }
            }
            Val::Opaque(_) | Val::Unknown | Val::Object(_) => self.add_made(parent, &item, depth),
            _ => {}
        }
    }

    fn below(&mut self, parent: usize, site: Site<'g>) -> usize {
        let kind = self.builder.branch(parent).kind;
        // A chain of calls is declared where it starts.
        let start = site.node.walk().find(|node| node.kind() == Kind::Name);
        let site = site.with(start.unwrap_or(site.node));
        self.builder.add_branch(kind, site, Some(parent))
    }

    /// Adds the procedure or the group that `item` is, or else an endpoint whose name is not known.
    fn add_made(&mut self, parent: usize, item: &Item<'g>, depth: u8) {
        let chain = self.chain(item);
        let id = self.below(parent, item.site);
        self.builder.branch(id).guards = self.guards(&chain, depth);
        let rules = self.rules;
        for call in chain.calls.iter().rev() {
            let Some(given) = call.arguments().first() else {
                continue;
            };
            let method = Names::last(&call.name);
            if rules.groups.has(method) {
                let table = self.loaded(given);
                return self.add(id, &table, depth - 1);
            }
            if rules.ends.has(method) {
                let router = self.builder.branch(id).kind.router;
                let (handler, wrappers) = self.builder.handler_of(router, given, None);
                let branch = self.builder.branch(id);
                if !chain.is_whole {
                    branch.guards.push(unread(branch.site));
                }
                branch.wrappers = wrappers;
                branch.handler = Some(handler);
                return;
            }
        }
        // What a module exports beside its procedures is passed over.
        if item.site.node.kind() != Kind::Binding {
            let branch = self.builder.branch(id);
            branch.paths = vec![item.as_text()];
            branch.handler = Some(Handler::Unknown);
        }
    }

    /// What a loader such as `() => import("./a").then((module) => module.router)` gives.
    fn loaded(&mut self, loader: &Item<'g>) -> Item<'g> {
        let mut item = forced(self.builder, loader);
        if let Val::Opaque(then) = item.val.clone()
            && let Some(Val::Function(pick)) = then.arguments().first().map(|arg| &arg.val)
            && let Some(member) = then.from.as_opaque()
            && matches!(member.from, Val::Module(_))
        {
            let module = Item::new(member.from.clone(), item.site);
            item.val = self.builder.invoke(pick, Some(&[module]));
        } else if let [only] = item.val.entries()
            && only.val.as_router().is_some()
            && loader.val.as_function().is_some()
        {
            item.val = only.val.clone();
        }
        item
    }

    fn chain(&mut self, item: &Item<'g>) -> Chain<'g> {
        let mut chain = Chain {
            calls: Vec::new(),
            is_whole: false,
        };
        let mut link = item.clone();
        for _ in 0..MAX_LINKS {
            link = settled(self.builder, &link);
            chain.is_whole |= is_named(&link.val, &self.rules.builders);
            let Val::Opaque(made) = link.val.clone() else {
                break;
            };
            link.val = made.from.clone();
            if made.args.is_some() {
                chain.calls.push(made);
            }
        }
        chain.calls.reverse();
        chain
    }

    fn guards(&mut self, chain: &Chain<'g>, depth: u8) -> Vec<Guard> {
        let mut guards = Vec::new();
        for call in &chain.calls {
            let method = Names::last(&call.name);
            let Some(given) = call.arguments().first().filter(|_| depth > 0) else {
                continue;
            };
            if self.rules.guards.has(method) {
                guards.extend(self.middleware(given, depth - 1));
            } else if self.rules.joins.has(method) {
                let joined = self.chain(given);
                guards.extend(self.guards(&joined, depth - 1));
                if !joined.is_whole {
                    guards.push(unread(given.site));
                }
            }
        }
        guards
    }

    /// A guard for each function that the middleware `given` runs.
    fn middleware(&mut self, given: &Item<'g>, depth: u8) -> Vec<Guard> {
        if let Val::Function(function) = &given.val {
            return vec![self.running(self.shown(given.site), function.site)];
        }
        let mut guards = Vec::new();
        for call in self.chain(given).calls {
            let Some(inner) = call.arguments().first().filter(|_| depth > 0) else {
                continue;
            };
            if !self.rules.middleware.has(Names::last(&call.name)) {
                continue;
            }
            match &inner.val {
                Val::Function(function) => {
                    guards.push(self.running(written(given.site), function.site))
                }
                _ => guards.extend(self.middleware(inner, depth - 1)),
            }
        }
        if guards.is_empty() {
            guards.push(guard(given));
        }
        guards
    }

    /// `guard`, as it runs `function`. One that may refuse, and that tests what a procedure says of
    /// itself, does not do the same for all procedures.
    fn running(&self, guard: Guard, function: Site<'g>) -> Guard {
        let wanted = self.rules.metadata.as_deref();
        let is_metadata = |node: Node| {
            matches!(node.kind(), Kind::Name | Kind::Key) && Some(node.identifier()) == wanted
        };
        let tests = function.node.walk().filter_map(|node| node.get(Role::Cond));
        let values = function.node.walk().filter(|node| node.kind() == Kind::Var);
        let mut read = tests
            .chain(values.filter_map(|node| node.get(Role::Value)))
            .flat_map(Node::walk);
        let throws = function.node.walk().any(|node| node.kind() == Kind::Throw);
        if throws && read.any(is_metadata) {
            let runs = GuardCode::Stated(GuardKind::Unknown, Vec::new());
            return Guard { runs, ..guard };
        }
        guard.running(function)
    }

    /// A function with no name goes by the variable that holds its builder.
    fn shown(&self, middleware: Site<'g>) -> Guard {
        let world = self.builder.world;
        let holder = world
            .around(middleware)
            .map(|around| around.get(world.project));
        match holder {
            Some(holder) if middleware.node.kind() == Kind::Lambda => Guard {
                code: None,
                ..named(&holder.name, middleware)
            },
            _ => written(middleware),
        }
    }
}

/// Any router can be the top of an API. Where some are seen to be, because a server is given them
/// or a client their type, the others belong somewhere below those and their prefix is not known.
pub(super) fn choose_roots(builder: &mut RouteBuilder) {
    let routing = &builder.host;
    let mut tops = Vec::new();
    let mut children = FxHashSet::default();
    for (id, branch) in routing.live() {
        if branch.kind.router.protocol == Protocol::Trpc {
            tops.push(id);
            children.extend(branch.children.iter().copied());
        }
    }
    tops.retain(|id| !children.contains(id));
    let is_top = |id: &usize| {
        let is_it = |val: &Val| matches!(val, Val::Router(_, given) if given == id);
        let mut args = routing
            .apis
            .calls
            .iter()
            .flat_map(|noted| noted.call.args.iter());
        let site = routing.branches[*id].site;
        routing.apis.protocols.contains_key(&site.key())
            || args.any(|arg| holds(&arg.val, 2, &is_it))
            || has_exported_type(builder, site)
    };
    let (served, others): (Vec<usize>, Vec<usize>) = tops.into_iter().partition(is_top);
    if !served.is_empty() {
        for id in others {
            builder.branch(id).is_root = false;
        }
    }
}

/// Whether the file of a router takes the type of the variable or the function that holds it.
fn has_exported_type(builder: &RouteBuilder, router: Site) -> bool {
    let world = builder.world;
    let Some(holder) = world.around(router).map(|around| around.get(world.project)) else {
        return false;
    };
    let mut nodes = router.unit.body.root().walk();
    holder.kind != DeclKind::Class
        && nodes.any(|node| {
            let operand = node.get(Role::Value);
            node.tag() == Tag::TypeOf && operand.is_some_and(|name| name.text() == holder.name)
        })
}
