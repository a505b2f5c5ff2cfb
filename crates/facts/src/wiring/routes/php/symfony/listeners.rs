//! The listeners that Symfony's kernel calls before each controller.

use coderec_semantic::Symbol;
use coderec_syntax::{DeclKind, Flags, Role};

use super::Loader;
use crate::wiring::routes::guards::named;
use crate::wiring::routes::{Guard, GuardCode};

/// The events that come before a controller, by their present names and those before version 4.3.
const EVENTS: [&str; 5] = [
    "RequestEvent",
    "ControllerEvent",
    "ControllerArgumentsEvent",
    "GetResponseEvent",
    "FilterControllerEvent",
];
const EVENT_NAMESPACE: &str = "HttpKernel\\Event\\";

impl Loader<'_, '_, '_> {
    /// The public methods that take such an event. There are many ways to register one, so each is
    /// taken to be in use.
    pub(super) fn listeners(&self) -> Vec<Guard> {
        let world = self.builder.world;
        let mut guards = Vec::new();
        for &class in self.classes.values() {
            let text = world.project.text(class.file);
            if !text.is_some_and(|text| text.raw().contains(EVENT_NAMESPACE)) {
                continue;
            }
            let Some(summary) = world.summary(class.file) else {
                continue;
            };
            for (decl, member) in summary.members(class.decl) {
                let method = Symbol { decl, ..class };
                if member.kind == DeclKind::Function
                    && let Some(site) = world.site(method)
                    && site.node.has(Flags::PUBLIC)
                    && let Some(parameter) = site.node.get(Role::Param)
                    && let Some(written) = parameter.get(Role::Type).and_then(|node| node.path())
                    && written.last().is_some_and(|name| EVENTS.contains(name))
                {
                    guards.push(Guard {
                        runs: GuardCode::Method { class, method },
                        ..named(&method.qualified(world.project), site.with(parameter))
                    });
                }
            }
        }
        guards
    }
}
