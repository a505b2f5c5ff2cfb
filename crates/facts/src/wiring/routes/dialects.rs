//! Where the frameworks of Ruby, PHP and Elixir join the steps: at each call, and at each route.

use std::collections::BTreeMap;

use coderec_packs::Dialect;
use coderec_semantic::Symbol;
use coderec_semantic::value::{Cursor, FunctionId, HOLE, Invocation, Item, RouterKind, Site, Val};
use coderec_source::Anchor;
use coderec_syntax::Kind;
use rustc_hash::FxHashMap;

use super::builder::RouteBuilder;
use super::flatten::Inherited;
use super::guards::named;
use super::ruby::GrapeScope;
use super::stacks::Stacks;
use super::tree::{Branch, Handler};
use super::{Guard, GuardCode, Route};

/// Each optional part doubles the paths of a route, so one with more is left as it is written.
const MAX_OPTIONAL_PARTS: usize = 4;

/// What the dialects keep while routers are followed.
#[derive(Default)]
pub(super) struct Dialects<'g> {
    /// The branch of each class that is a router, by its pack's folder and its full name.
    pub class_routers: FxHashMap<(Option<&'g str>, String), usize>,
    /// The classes and the Elixir modules whose bodies are running, the outermost first.
    pub open_classes: Vec<Symbol>,
    /// Sinatra's classic application in each folder.
    pub classic: FxHashMap<String, Option<usize>>,
    /// The tests of the conditions that a Sinatra application defines for its routes.
    pub conditions: FxHashMap<String, FunctionId>,
    pub grape: GrapeScope,
    pub stacks: Stacks<'g>,
    /// The constants that PHP's `define` gives a text. They are read when one is first wanted.
    pub defined: Option<BTreeMap<String, String>>,
}

/// A guard that a library has under `name`. Its arguments are those of the call at `site`.
pub(super) fn library_guard(name: &str, site: Site) -> Guard {
    Guard {
        runs: GuardCode::Library(name.to_owned()),
        anchor: Anchor::line(&site.unit.path, site.line()),
        ..named(name, site)
    }
}

/// `path` with and without each part that stands between `brackets`.
pub(super) fn expand_optional(path: &str, brackets: [char; 2]) -> Vec<String> {
    if path.matches(brackets[0]).count() <= MAX_OPTIONAL_PARTS
        && !path.contains(HOLE[0])
        && let Some((head, after)) = path.split_once(brackets[1])
        && let Some((before, inside)) = head.rsplit_once(brackets[0])
    {
        let without = expand_optional(&format!("{before}{after}"), brackets);
        let with = expand_optional(&format!("{before}{inside}{after}"), brackets);
        return [without, with].concat();
    }
    vec![path.to_owned()]
}

impl<'g> RouteBuilder<'_, 'g> {
    /// Takes a call that the steps cannot take by themselves.
    pub fn dialect_call(&mut self, call: &Invocation<'g>, at: Cursor<'g>) -> Option<Val<'g>> {
        if let Some(val) = self.php_call(call) {
            return Some(val);
        }
        let (kind, branch) = self.addressed_router(call)?;
        let taken = match kind.router.dialect {
            Some(Dialect::Rack) => self.rack_call(kind, branch, call),
            Some(Dialect::Sinatra) => self.sinatra_call(kind, branch, call),
            Some(Dialect::Grape) => return self.grape_call(kind, branch, call, at),
            Some(Dialect::Plug) => return self.plug_call(kind, branch, call, at),
            _ => self.stack_call(kind, call),
        };
        let is_own_receiver = call
            .receiver
            .as_ref()
            .is_some_and(|receiver| receiver.val.as_router().is_some_and(|(_, id)| id == branch));
        match taken {
            None if !is_own_receiver => self.step_on(kind, branch, call),
            taken => taken,
        }
    }

    /// The router that a call is for, which may be the group that is open.
    fn addressed_router(&self, call: &Invocation<'g>) -> Option<(RouterKind<'g>, usize)> {
        let open = self.host.position.groups.last().copied();
        let Some(receiver) = &call.receiver else {
            return open.filter(|(kind, _)| kind.router.implicit && kind.router.dialect.is_some());
        };
        let own = receiver.val.as_router();
        let Some((kind, _)) = open else {
            return own;
        };
        let is_application = own.is_some_and(|(_, id)| self.host.branches[id].is_root);
        let stands_for_group =
            kind.router.shares_group && (is_application || receiver.site.node.kind() == Kind::This);
        // A macro of another module declares routes where it is called.
        let may_be_macro = kind.router.dialect == Some(Dialect::Plug);
        if stands_for_group || may_be_macro {
            open
        } else {
            own
        }
    }

    /// Takes the step that `call` would be on the branch `id`.
    pub fn step_on(
        &mut self,
        kind: RouterKind<'g>,
        id: usize,
        call: &Invocation<'g>,
    ) -> Option<Val<'g>> {
        self.route_call(&Invocation {
            receiver: Some(Item::new(Val::Router(kind, id), call.site)),
            ..call.clone()
        })
    }

    /// The routes of one branch with all of their guards, and with each form of their paths.
    pub fn completed(
        &mut self,
        branch: &Branch<'g>,
        handler: &Handler<'g>,
        inherited: &Inherited<'g>,
        mut routes: Vec<Route>,
    ) -> Vec<Route> {
        let router = branch.kind.router;
        for route in &mut routes {
            if router.stacks.is_some() {
                self.expand_stacks(branch, &inherited.without, route);
            }
            self.add_request_guards(router, route);
            if router.dialect == Some(Dialect::Plug)
                && let Some(class) = self.class_of(handler, inherited, branch.site)
            {
                self.add_controller_plugs(branch, handler, class, route);
            }
        }
        let Some(brackets) = router.optional else {
            return routes;
        };
        let mut expanded = Vec::new();
        for route in routes {
            for path in expand_optional(&route.path, brackets) {
                expanded.push(Route {
                    path: super::paths::finish(&path),
                    ..route.clone()
                });
            }
        }
        expanded
    }
}
