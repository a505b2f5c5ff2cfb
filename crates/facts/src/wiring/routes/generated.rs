//! Routes that a generated file registers, and the repository's own methods behind them.

use coderec_semantic::value::{Item, Val};
use coderec_semantic::{FileId, FileRole, Symbol};
use coderec_syntax::DeclKind;

use super::Guard;
use super::builder::RouteBuilder;
use super::guards::guard;
use crate::wiring::world::World;

/// A generator puts at most this many objects between the router and the repository's own.
const MAX_FORWARDERS: usize = 3;

/// Whether `file` is generated, and registers routes.
pub(super) fn registers_routes(world: &World, file: FileId) -> bool {
    let source = &world.project[file];
    let Some(summary) = source.summary() else {
        return false;
    };
    source.role == FileRole::Generated
        && world.rules.routers.iter().any(|kind| {
            let types = &kind.router.generated_types;
            !types.is_empty()
                && kind.framework.speaks(source.family())
                && summary.declared().any(|(_, decl)| types.has(&decl.name))
        })
}

/// The lines of the product that call a function of such a file.
pub(super) fn calling_lines(world: &World) -> Vec<(FileId, u32)> {
    let mut lines = Vec::new();
    for (file, source) in world.project.files() {
        let Some(summary) = source.summary().filter(|_| registers_routes(world, file)) else {
            continue;
        };
        for (id, decl) in summary.declared() {
            if decl.kind == DeclKind::Function && decl.parent.is_none() && !decl.is_attached() {
                let calls = world.calls.to(world.graph, Symbol { file, decl: id });
                let calls = calls.filter(|call| world.project[call.from].is_product());
                lines.extend(calls.map(|call| (call.from, call.line)));
            }
        }
    }
    lines
}

impl<'g> RouteBuilder<'_, 'g> {
    /// The method to which a generated handler hands a request on, and the middleware that it runs
    /// first. Any other handler is given back.
    pub fn behind_generated(&mut self, mut handler: Item<'g>) -> (Item<'g>, Vec<Guard>) {
        let mut guards = Vec::new();
        for _ in 0..MAX_FORWARDERS {
            let Val::Function(function) = handler.val.clone() else {
                break;
            };
            let (Some(Val::Object(object)), Some(name), true) = (
                function.this.as_deref(),
                function.site.node.name(),
                registers_routes(self.world, function.site.unit.id),
            ) else {
                break;
            };
            let mut next = None;
            for (_, field) in self.objects[*object].fields.clone() {
                match &field {
                    Val::List(middleware) => guards.extend(middleware.iter().map(guard)),
                    _ => next = next.or_else(|| self.implementation(&field, name, &handler)),
                }
            }
            match next {
                Some(method) => handler.val = method,
                None => break,
            }
        }
        (handler, guards)
    }

    /// The method `name` of an object, or of the one that a constructor is declared to give.
    fn implementation(&mut self, holder: &Val<'g>, name: &str, at: &Item<'g>) -> Option<Val<'g>> {
        let holder = match holder {
            Val::Object(_) => holder.clone(),
            Val::Opaque(made) if made.args.is_some() => {
                self.invoke(made.from.as_function()?, Some(made.arguments()))
            }
            _ => return None,
        };
        let Val::Object(object) = holder else {
            return None;
        };
        self.action(self.objects[object].class, Some(name))?;
        let method = self.member(holder, name, at.site, true);
        let body = method
            .as_function()?
            .site
            .node
            .get(coderec_syntax::Role::Body);
        body.map(|_| method)
    }
}
