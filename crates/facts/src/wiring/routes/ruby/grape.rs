//! Grape's APIs. A path is the mount points, the prefix, the version, the namespaces and its own,
//! in that order wherever each is declared, so it is put together here and not by nesting.

use coderec_packs::Join;
use coderec_semantic::value::{Cursor, Invocation, Item, PartialText, RouterKind, Val};

use super::with_options_named;
use crate::wiring::routes::builder::RouteBuilder;
use crate::wiring::routes::dialects::library_guard;
use crate::wiring::routes::path_sets::ScopedGuard;
use crate::wiring::routes::tree::{AddedGuard, Handler};
use crate::wiring::routes::{arguments, guards, paths};

/// What holds in one block of an API. An API that is mounted there starts with the same.
#[derive(Clone, Default)]
pub(in crate::wiring::routes) struct GrapeScope {
    mount_path: PartialText,
    prefix: PartialText,
    /// Those that stand in the path.
    versions: Vec<PartialText>,
    namespace: PartialText,
    /// Whether the body that runs is that of a superclass, whose endpoints are not inherited.
    pub is_inherited: bool,
}

fn join(prefix: &PartialText, path: &PartialText) -> PartialText {
    paths::join(prefix, path, Join::Slash)
}

/// The paths, names or versions that a call starts with.
fn leading_texts(call: &Invocation, skipped: usize) -> Vec<PartialText> {
    let given = call.positional().skip(skipped).flat_map(Item::each);
    let texts = given.filter(|arg| arg.val.as_function().is_none());
    texts.map(Item::as_text).collect()
}

impl<'g> RouteBuilder<'_, 'g> {
    fn grape_scope(&mut self) -> &mut GrapeScope {
        &mut self.host.dialects.grape
    }

    pub fn grape_call(
        &mut self,
        kind: RouterKind<'g>,
        parent: usize,
        call: &Invocation<'g>,
        at: Cursor<'g>,
    ) -> Option<Val<'g>> {
        let call = &with_options_named(call);
        let first = leading_texts(call, 0).into_iter().next();
        let block = call.positional().last();
        let block = block.filter(|block| block.val.as_function().is_some());
        let mut inner = self.grape_scope().clone();
        let mut steps = kind.router.steps.iter();
        let step = steps.find(|step| step.call.has(call.method));
        match (call.method, step) {
            ("prefix", _) => self.grape_scope().prefix = first?,
            ("version", _) => {
                let using = call.named("using").and_then(|using| using.val.known());
                inner.versions = match using {
                    None | Some("path") => leading_texts(call, 0),
                    Some(_) => Vec::new(),
                };
                match block {
                    Some(block) => self.grape_block(kind, parent, block, inner),
                    None => *self.grape_scope() = inner,
                }
            }
            ("mount", _) if !inner.is_inherited => self.grape_mount(kind, parent, call, at),
            ("route_param", _) => {
                let parameter = PartialText::new(":").join(&first?);
                inner.namespace = join(&inner.namespace, &parameter);
                self.grape_block(kind, parent, block?, inner);
            }
            (_, Some(step)) if !step.body.is_empty() => {
                if !step.path.is_empty() {
                    inner.namespace = join(&inner.namespace, &first.unwrap_or_default());
                }
                self.grape_block(kind, parent, block?, inner);
            }
            (_, Some(step)) if step.applies.is_some() => {
                let added = match step.guards.is_empty() {
                    true => vec![library_guard(call.method, call.site)],
                    false => guards::guards_of(step, call),
                };
                for guard in added {
                    self.add_grape_guard(parent, ScopedGuard::of(guard));
                }
            }
            (_, Some(step)) if !inner.is_inherited => {
                let function = block?.val.as_function()?;
                let own = leading_texts(call, usize::from(!step.methods.is_empty()));
                let id = self.add_branch(kind, call.site, Some(parent));
                let route = self.branch(id);
                route.paths = full_paths(&inner, own);
                route.methods = arguments::methods(step, call);
                route.handler = Some(Handler::Function(function.site));
            }
            // Any other block describes parameters, declares helpers or handles errors.
            _ if block.is_some() && !self.is_own_call(call) => {}
            _ => return None,
        }
        Some(Val::Unknown)
    }

    fn is_own_call(&self, call: &Invocation<'g>) -> bool {
        self.world.bound_method(call.site, call.method).is_some()
    }

    fn grape_block(
        &mut self,
        kind: RouterKind<'g>,
        parent: usize,
        block: &Item<'g>,
        scope: GrapeScope,
    ) {
        let Some(function) = block.val.as_function() else {
            return;
        };
        let branch = self.add_branch(kind, block.site, Some(parent));
        let outer = std::mem::replace(self.grape_scope(), scope);
        self.in_group(kind, branch, |this| {
            this.invoke(function, None);
        });
        *self.grape_scope() = outer;
    }

    fn grape_mount(
        &mut self,
        kind: RouterKind<'g>,
        parent: usize,
        call: &Invocation<'g>,
        at: Cursor<'g>,
    ) {
        for (application, path) in self.mounted_applications(call, at) {
            let outer = self.grape_scope().clone();
            let path = path.map(|path| path.as_text()).unwrap_or_default();
            self.grape_scope().mount_path = join(&outer.mount_path, &path);
            let branch = self.add_branch(kind, call.site, Some(parent));
            self.branch(branch).call = call.method;
            if let Some(class) = self.class_of_value(&application.val) {
                self.mount_class(branch, class);
            }
            *self.grape_scope() = outer;
        }
    }

    /// A callback covers the endpoints after it, and the mounted APIs before it too.
    fn add_grape_guard(&mut self, parent: usize, mut guard: ScopedGuard<'g>) {
        let tests = self
            .conditions
            .iter()
            .filter(|around| around.test.is_some());
        if tests.count() > self.branch(parent).conditions.len() {
            guard.guard.name += guards::CONDITIONAL;
        }
        let children = self.branch(parent).children.clone();
        let mut ranges = Vec::new();
        for (position, child) in children.iter().enumerate() {
            if self.branch(*child).call == "mount" {
                ranges.push(position..position + 1);
            }
        }
        ranges.push(children.len()..usize::MAX);
        for children in ranges {
            self.branch(parent).added.push(AddedGuard {
                guard: guard.clone(),
                children,
                is_whole: false,
                is_global: false,
            });
        }
    }
}

/// The paths of an endpoint, for each version and each of its `own`.
fn full_paths(scope: &GrapeScope, own: Vec<PartialText>) -> Vec<PartialText> {
    let or_none = |parts: Vec<PartialText>| match parts.is_empty() {
        true => vec![PartialText::default()],
        false => parts,
    };
    let own = or_none(own);
    let start = join(&scope.mount_path, &scope.prefix);
    let mut full = Vec::new();
    for version in or_none(scope.versions.clone()) {
        let above = join(&join(&start, &version), &scope.namespace);
        for path in &own {
            let path = join(&above, path);
            full.push(path.derive(&paths::normal(&path.text, true)));
        }
    }
    full
}
