//! What Sinatra's steps cannot say: its classic style, extensions, conditions and patterns.

use coderec_packs::Dialect;
use coderec_semantic::Symbol;
use coderec_semantic::value::{Invocation, Item, PartialText, RouterKind, Site, Unit, Val};
use coderec_syntax::{Kind, Node, Role};

use super::{with_options_named, written_block};
use crate::wiring::routes::builder::RouteBuilder;
use crate::wiring::routes::guards::{CONDITIONAL, MAX_NAME, guard, named};
use crate::wiring::routes::{Guard, GuardCode, paths};

/// The class that the calls at the top of a file are made on.
const CLASSIC: &str = "Sinatra.Application";

/// Whether the top level of a file declares a route or a filter. A file of Rails' routes and a
/// Rakefile have calls of the same names, but none with both a path and a block.
fn is_classic(kind: RouterKind, unit: &Unit) -> bool {
    let statements = unit.body.root().children();
    // A loop or a branch may hold them, and a class or a method has routes of another router.
    let outside = statements.filter(|node| matches!(node.kind(), Kind::Call | Kind::If));
    outside.flat_map(Node::walk).any(|statement| {
        let Some(callee) = statement.get(Role::Callee) else {
            return false;
        };
        let mut steps = kind.router.steps.iter();
        let Some(step) = steps.find(|step| step.call.has(callee.text())) else {
            return false;
        };
        let first = statement.get(Role::Arg).map_or("", Node::text);
        let has_path = first.get(1..2) == Some("/") || first.starts_with(['%', '[', '/']);
        let is_filter = step.applies.is_some() && !step.path.is_empty();
        let is_route = !step.handler.is_empty() && !first.starts_with(':');
        written_block(statement).is_some() && (has_path || is_filter || is_route)
    })
}

/// A pattern in the form of a path. A regular expression has no value of its own.
fn pattern_path(pattern: &Item) -> Option<PartialText> {
    if let Val::Text(text) = &pattern.val {
        return Some(text.derive(&text.text.replace("/?", "/").replace(".?", ".")));
    }
    let written = pattern.site.unit.excerpt(pattern.site.node.span());
    let delimited = written.strip_prefix("%r").unwrap_or(&written);
    if pattern.site.node.kind() != Kind::Opaque || !delimited.starts_with(['/', '{', '(', '[']) {
        return None;
    }
    let inner = delimited.trim_end_matches(char::is_alphabetic);
    let mut inner = inner.to_owned();
    // With the flag `x`, spaces and comments are no part of it.
    if delimited[inner.len()..].contains('x') {
        let lines = inner
            .lines()
            .map(|line| line.split(" #").next().unwrap_or_default());
        inner = lines.flat_map(str::split_whitespace).collect();
    }
    let inner = inner.get(1..inner.len() - 1)?.trim_start_matches("\\A");
    let inner = inner.trim_end_matches("\\z").replace("(?<", "(?P<");
    Some(PartialText::new(&paths::of_regex(&inner)))
}

impl<'g> RouteBuilder<'_, 'g> {
    /// The branch of the classic application in the folder `root`, whose files all share it.
    pub fn classic_application(&mut self, kind: RouterKind<'g>, root: &str) -> Option<usize> {
        if let Some(known) = self.host.dialects.classic.get(root) {
            return *known;
        }
        let world = self.world;
        let files = world.project.files_under(root).filter(|(_, file)| {
            file.is_product()
                && !file.is_sample()
                && kind.framework.speaks(file.family())
                && kind.framework.root_of(&file.path) == Some(root)
        });
        let units = files.filter_map(|(id, _)| world.unit(id));
        let units: Vec<&Unit> = units.filter(|unit| is_classic(kind, unit)).collect();
        let branch = units.first().map(|&first| {
            self.apart(first, |evaluator| {
                let site = first.site(first.body.root().id());
                RouteBuilder::of(evaluator).add_top_branch(kind, site, true)
            })
        });
        self.host.dialects.classic.insert(root.to_owned(), branch);
        let branch = branch?;
        for unit in units {
            self.apart(unit, |evaluator| {
                RouteBuilder::of(evaluator).in_group(kind, branch, |this| this.run_file(unit));
            });
        }
        Some(branch)
    }

    /// Puts the classic application below `parent`, if `name` is that.
    pub fn mount_classic(&mut self, parent: usize, name: &str, site: Site<'g>) -> bool {
        let mut kinds = self.world.rules.routers.iter().copied();
        if name.starts_with(CLASSIC)
            && let Some(kind) = kinds.find(|kind| kind.router.dialect == Some(Dialect::Sinatra))
            && let Some(root) = kind.framework.root_of(&site.unit.path)
            && let Some(application) = self.classic_application(kind, root)
        {
            self.adopt_router(parent, application);
            return true;
        }
        false
    }

    pub fn sinatra_call(
        &mut self,
        kind: RouterKind<'g>,
        parent: usize,
        call: &Invocation<'g>,
    ) -> Option<Val<'g>> {
        let call = &with_options_named(call);
        let first = call.positional().next();
        let block = written_block(call.site.node).map(|block| call.site.with(block));
        match call.method {
            "register" => self.register_extensions(kind, parent, call),
            "set" => {
                let name = first?.val.known()?.to_owned();
                let mut calls = block?.node.walk().filter(|node| {
                    node.get(Role::Callee)
                        .is_some_and(|callee| callee.text() == "condition")
                });
                let test = call.site.with(written_block(calls.next()?)?);
                self.host.dialects.conditions.insert(name, test.key());
            }
            "configure" => {
                let mut environments = call.positional().filter_map(|arg| arg.val.known());
                let is_limited = environments.clone().next().is_some();
                if !is_limited || environments.any(|name| name == "production") {
                    return None;
                }
            }
            // These blocks run for a request, or only declare methods.
            "helpers" | "error" | "not_found" | "after" | "template" | "layout" => {}
            "use" => {
                let class = first?.val.as_type();
                match class.filter(|class| self.class_kind(*class).is_some()) {
                    Some(class) => self.use_application(kind, parent, class, call),
                    None => {
                        self.step_on(kind, parent, call);
                        self.spare_used_applications(parent);
                    }
                }
            }
            _ => return self.sinatra_step(kind, parent, call),
        }
        Some(Val::Unknown)
    }

    /// Takes in another application as middleware. It answers before the filters of this one run,
    /// so its branch comes first, where they do not cover it.
    fn use_application(
        &mut self,
        kind: RouterKind<'g>,
        parent: usize,
        class: Symbol,
        call: &Invocation<'g>,
    ) {
        let position = self.used_applications(parent);
        let used = self.add_branch(kind, call.site, None);
        self.branch(used).call = call.method;
        self.branch(used).is_root = true;
        let branch = self.branch(parent);
        branch.children.insert(position, used);
        for added in &mut branch.added {
            if matches!(added.guard.guard.runs, GuardCode::Function(_)) {
                added.children.start = position + 1;
            }
        }
        self.mount_class(used, class);
    }

    fn used_applications(&self, parent: usize) -> usize {
        let children = self.host.branches[parent].children.iter();
        children
            .take_while(|child| self.host.branches[**child].call == "use")
            .count()
    }

    /// Keeps the guard that was last added from covering the applications that answer before it.
    fn spare_used_applications(&mut self, parent: usize) {
        let count = self.used_applications(parent);
        if let Some(added) = self.branch(parent).added.last_mut() {
            added.children.start = count;
        }
    }

    fn register_extensions(&mut self, kind: RouterKind<'g>, parent: usize, call: &Invocation<'g>) {
        let application = [Item::new(Val::Router(kind, parent), call.site)];
        for module in call.positional().filter_map(|arg| arg.val.as_type()) {
            if let Some(hook) = self.action(module, Some("registered"))
                && let Val::Function(hook) = self.symbol(hook)
            {
                self.invoke(&hook, Some(&application));
            }
        }
    }

    /// Takes a step with its patterns as paths, and adds the conditions that the repository defines.
    fn sinatra_step(
        &mut self,
        kind: RouterKind<'g>,
        parent: usize,
        call: &Invocation<'g>,
    ) -> Option<Val<'g>> {
        let mut steps = kind.router.steps.iter();
        let step = steps.find(|step| step.call.has(call.method))?;
        let block = call.positional().last();
        let block = block.filter(|block| block.val.as_function().is_some())?;
        let mut args = call.args.to_vec();
        let mut is_vague = false;
        for arg in args.iter_mut().filter(|arg| arg.key.is_none()) {
            if let Some(path) = pattern_path(arg) {
                is_vague |= !path.is_known() || arg.site.node.kind() == Kind::Opaque;
                arg.val = Val::Text(path);
            }
        }
        let is_filter = step.applies.is_some();
        // A filter whose pattern or conditions cannot be compared with a path may cover any route.
        let is_vague = is_filter && (is_vague || args.iter().any(|arg| arg.key.is_some()));
        if is_vague {
            args = vec![block.clone()];
        }
        let next = self.host.branches.len();
        let result = self.step_on(kind, parent, &call.with_args(args));
        if is_filter {
            self.spare_used_applications(parent);
        }
        if is_filter && let Some(added) = self.branch(parent).added.last_mut() {
            let suffix = if is_vague { CONDITIONAL } else { "" };
            if !added.guard.guard.name.ends_with(CONDITIONAL) {
                added.guard.guard.name = guard(block).name + suffix;
            }
        } else if next < self.host.branches.len() {
            for option in call.args.iter() {
                let key = option.key.as_deref().unwrap_or_default();
                if let Some(&test) = self.host.dialects.conditions.get(key) {
                    let name = format!("{key}: {}", option.site.brief(MAX_NAME));
                    self.branch(next).guards.push(Guard {
                        runs: GuardCode::Predicate(test),
                        ..named(&name, option.site)
                    });
                }
            }
        }
        result
    }
}
