//! What stands before a controller in Rails: the application's middleware, and constraints.

use coderec_packs::GuardKind;
use coderec_semantic::value::{Invocation, Item, Unit, Val};
use coderec_source::path;
use coderec_syntax::{Kind, Node, Role};

use super::Draw;
use super::scope::Scope;
use crate::wiring::routes::guards::{CONDITIONAL, before_block, guard};
use crate::wiring::routes::ruby::function_in;
use crate::wiring::routes::{Guard, GuardCode};

/// The blocks of Devise that admit a request by its session. Packs know them below this name.
const SESSION_BLOCKS: [&str; 3] = ["authenticate", "authenticated", "unauthenticated"];
const SESSION_MODULE: &str = "Devise.Routes";

/// Whether a file, as seen from the application's folder, may add middleware in production.
fn configures_production(file: &str) -> bool {
    matches!(
        file,
        "config.ru" | "config/application.rb" | "config/environments/production.rb"
    ) || file.starts_with("config/initializers/")
}

/// The middleware that a call adds to the application.
fn added_middleware<'t>(call: Node<'t>, unit: &Unit) -> Option<Node<'t>> {
    let callee = call.get(Role::Callee)?.text();
    let position = match callee.rsplit_once("middleware.") {
        Some((_, "use" | "unshift")) => 0,
        Some((_, "insert" | "insert_before" | "insert_after" | "swap")) => 1,
        None if callee == "use" && path::name(&unit.path) == "config.ru" => 0,
        _ => return None,
    };
    call.all(Role::Arg).nth(position)
}

impl<'g> Draw<'_, '_, 'g> {
    /// Gives the branch of `scope` the middleware that the application of `unit` adds.
    pub(super) fn add_middleware(&mut self, scope: &Scope<'g>, unit: &Unit) {
        let world = self.builder.world;
        let root = scope.kind.framework.root_of(&unit.path).unwrap_or_default();
        let files = world.project.files_under(root);
        let files = files
            .filter(|(_, file)| path::below(&file.path, root).is_some_and(configures_production));
        for config in files.filter_map(|(id, _)| world.unit(id)) {
            for node in config.body.root().walk() {
                let Some(middleware) = added_middleware(node, config) else {
                    continue;
                };
                let site = config.site(middleware.id());
                let at = self.builder.beside(site);
                let mut added = guard(&self.builder.item(middleware, at));
                if site
                    .path_from_root()
                    .iter()
                    .any(|around| around.node.kind() == Kind::If)
                {
                    added.name += CONDITIONAL;
                }
                self.builder.branch(scope.branch).guards.push(added);
            }
        }
    }

    /// `scope`, behind the constraint that `call` is or has.
    pub(super) fn constrained(&mut self, call: &Invocation<'g>, scope: &Scope<'g>) -> Scope<'g> {
        let added = if SESSION_BLOCKS.contains(&call.method) {
            Guard {
                runs: GuardCode::Library(format!("{SESSION_MODULE}.{}", call.method)),
                ..before_block(call.site)
            }
        } else if call.method == "constraints" {
            let shown = before_block(call.site);
            // Options only narrow the requests that fit, by their host or their parameters.
            match call.args.first().filter(|first| first.key.is_none()) {
                Some(constraint) if call.args.len() > 1 => Guard {
                    name: shown.name,
                    anchor: shown.anchor,
                    ..self.constraint(constraint)
                },
                _ => Guard {
                    runs: GuardCode::Stated(GuardKind::Middleware, Vec::new()),
                    ..shown
                },
            }
        } else {
            match call.named("constraints") {
                Some(constraint) if !matches!(constraint.val, Val::Map(_)) => {
                    self.constraint(constraint)
                }
                _ => return scope.clone(),
            }
        };
        let inner = self.below(scope, call.site);
        self.builder.branch(inner.branch).guards.push(added);
        inner
    }

    fn constraint(&mut self, constraint: &Item<'g>) -> Guard {
        let shown = guard(constraint);
        let runs = if let Some(function) = function_in(&constraint.val) {
            GuardCode::Predicate(function.site.key())
        } else if let Some(class) = self.builder.class_of_value(&constraint.val) {
            GuardCode::Class(class)
        } else if constraint.val.chain().any(|val| matches!(val, Val::Map(_))) {
            // A table that is tidied first, as by `{ … }.compact`.
            GuardCode::Stated(GuardKind::Middleware, Vec::new())
        } else {
            return shown;
        };
        Guard { runs, ..shown }
    }
}
