//! A library's own router, such as Go's `http.DefaultServeMux`, where middleware is put around it.

use coderec_packs::Names;
use coderec_semantic::value::{Item, Opaque, RouterKind, Unit, Val};
use coderec_source::path;

use super::builder::RouteBuilder;

/// Whether no other folder can import the code of `unit`.
fn is_program(unit: &Unit) -> bool {
    unit.body.text().lines().any(|line| line == "package main")
}

impl<'g> RouteBuilder<'_, 'g> {
    /// `handler`, with a new branch in the place of the library's own router.
    pub fn with_default_router(
        &mut self,
        kind: RouterKind<'g>,
        handler: &Item<'g>,
        depth: u8,
    ) -> Item<'g> {
        let mut handler = handler.clone();
        let (Some((names, _)), Val::Opaque(made)) = (&kind.router.default_router, &handler.val)
        else {
            return handler;
        };
        if names.has(&made.name) {
            let id = self.add_top_branch(kind, handler.site, true);
            self.host.default_routers.push(id);
            handler.val = Val::Router(kind, id);
        } else if let Some(args) = &made.args
            && depth > 0
            && self.spend()
        {
            let args = args
                .iter()
                .map(|arg| self.with_default_router(kind, arg, depth - 1));
            handler.val = Val::from(Opaque {
                args: Some(args.collect()),
                ..Opaque::clone(made)
            });
        }
        handler
    }

    /// Puts the routes that the library's functions add below each such branch of their program.
    pub fn fill_default_routers(&mut self) {
        for id in std::mem::take(&mut self.host.default_routers) {
            let routing = &self.host;
            let (kind, served) = (routing.branches[id].kind, routing.branches[id].site);
            let Some((_, adders)) = &kind.router.default_router else {
                continue;
            };
            let is_adder = |names: &Names| names.iter().any(|name| adders.has(name));
            let mut routes = Vec::new();
            for (route, branch) in routing.live() {
                let unit = branch.site.unit;
                if branch.step.is_some_and(|step| is_adder(&step.new))
                    && routing.is_near(route, served)
                    && (path::parent(&unit.path) == path::parent(&served.unit.path)
                        || !is_program(unit))
                {
                    routes.push(route);
                }
            }
            self.branch(id).children = routes;
        }
    }
}
