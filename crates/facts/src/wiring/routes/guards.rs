//! What a guard is called, and the guards of a handler itself: its decorators and dependencies.

use std::rc::Rc;

use coderec_packs::{Router, Step};
use coderec_semantic::value::{Invocation, Item, Opaque, Site, Unit, Val};
use coderec_semantic::{Framework, Resolution, Target};
use coderec_source::{Anchor, path, redact};
use coderec_syntax::{Family, Kind, Node, Role, Space, Span};
use rustc_hash::FxHashSet;

use super::builder::RouteBuilder;
use super::{Guard, GuardCode, arguments};

pub(super) const CONDITIONAL: &str = " (conditional)";
/// The start of the name of a guard that is a function with no name.
pub(super) const INLINE: &str = "inline ";
/// A name is cut after this many bytes, to fit in a table.
pub(super) const MAX_NAME: usize = 60;
/// The code of a guard is left out if it is longer.
const MAX_CODE: usize = 240;

/// A decorator, with its external name if it has one.
pub(super) type Decorator<'g> = (Option<Rc<str>>, Invocation<'g>);

/// Whether a decorator wraps what it stands on, and so runs before it. Elsewhere it is an
/// annotation, and guards only if a pack says so.
pub(super) fn decorators_wrap(unit: &Unit) -> bool {
    unit.family == Family::Python
}

/// The name of the method that a call calls, since a chain of calls may start far above it.
pub(super) fn method_name(call: Site<'_>) -> Site<'_> {
    let name = call
        .node
        .get(Role::Callee)
        .and_then(|callee| callee.get(Role::Name));
    call.with(name.unwrap_or(call.node))
}

pub(super) fn named(name: &str, site: Site) -> Guard {
    let code = site.brief(MAX_CODE);
    Guard {
        name: redact::clean(name).replace(['\n', '\t'], " "),
        anchor: site.anchor(),
        code: (!code.ends_with('…')).then_some(code),
        expression: Some(site.key()),
        runs: GuardCode::Unresolved,
    }
}

/// A function with no name goes by its file.
pub(super) fn inline_name(site: Site) -> String {
    format!("{INLINE}in {}", path::name(&site.unit.path))
}

/// A guard as it is written, or by its callee if that is long.
pub(super) fn written(site: Site) -> Guard {
    let function = |name: &str| Guard {
        code: None,
        ..named(name, site)
    };
    let text = site.brief(MAX_NAME);
    match (site.node.kind(), site.node.get(Role::Callee)) {
        (Kind::Lambda, _) => function(&inline_name(site)),
        (Kind::Function, _) => function(site.node.name().unwrap_or_default()),
        (_, Some(callee)) if text.ends_with('…') => {
            named(&format!("{}(…)", site.with(callee).brief(MAX_NAME)), site)
        }
        _ => named(&text, site),
    }
}

pub(super) fn guard(item: &Item) -> Guard {
    let guard = guard_of_value(item);
    match item.site.unit.family {
        Family::Script => super::scripts::with_own_test(guard, item.site),
        _ => guard,
    }
}

fn guard_of_value(item: &Item) -> Guard {
    let guard = match item.val.known() {
        Some(name) => named(name, item.site),
        None => written(item.site),
    };
    let runs = match &item.val {
        Val::Function(function) => return guard.running(function.site),
        Val::Type(class) => GuardCode::Class(*class),
        Val::Text(text) => GuardCode::Library(text.text.to_string()),
        // It may have come here through variables and parameters.
        Val::Opaque(made) if made.site.node.kind() != Kind::Binding => {
            return Guard {
                expression: Some(made.site.key()),
                ..guard
            };
        }
        _ => GuardCode::Unresolved,
    };
    Guard { runs, ..guard }
}

/// The function that is wrapped around a handler or a router.
pub(super) fn wrapper(call: &Opaque) -> Guard {
    let arguments = || {
        call.arguments()
            .iter()
            .rev()
            .filter(|arg| arg.key.is_none())
    };
    let is_code = |arg: &&Item| match &arg.val {
        Val::Function(_) | Val::Object(_) => true,
        Val::Opaque(made) => made.args.is_some(),
        _ => false,
    };
    let router = arguments().find(|arg| arg.val.has_router(3));
    let wrapped = router.or_else(|| arguments().find(is_code));
    Guard {
        expression: Some(call.site.key()),
        runs: wrapped.map_or(GuardCode::Unresolved, |arg| {
            GuardCode::Wrapper(arg.site.node.id())
        }),
        ..shown_wrapper(call)
    }
}

fn shown_wrapper(call: &Opaque) -> Guard {
    let node = call.site.node;
    let callee = written(call.site.with(node.get(Role::Callee).unwrap_or(node)));
    // What it is told beside the handler is often the right that it asks for.
    let is_word = |arg: &&Item| arg.site.node.kind() == Kind::Str && arg.val.known() != Some("");
    let words = call.arguments().iter().filter(is_word);
    let words: Vec<String> = words.map(|arg| arg.site.brief(MAX_NAME)).collect();
    if words.is_empty() {
        return callee;
    }
    let whole = named(
        &format!("{}(…, {})", callee.name, words.join(", ")),
        call.site,
    );
    match whole.code {
        Some(_) => whole,
        None => Guard {
            name: whole.name,
            ..callee
        },
    }
}

/// A call on a router that is itself the guard.
pub(super) fn of_call(call: &Invocation) -> Guard {
    named(call.method, method_name(call.site))
}

/// A call that guards what its block declares.
pub(super) fn before_block(call: Site) -> Guard {
    let whole = call.node.span();
    let block = call.node.all(Role::Arg).last();
    let head = Span::new(
        whole.start,
        block.map_or(whole.end, |block| block.span().start),
    );
    Guard {
        name: call.unit.brief(head, MAX_NAME),
        anchor: Anchor::line(&call.unit.path, call.line()),
        code: None,
        ..named("", call)
    }
}

/// The guards that a step takes from a call.
pub(super) fn guards_of(step: &Step, call: &Invocation) -> Vec<Guard> {
    if step.is_guard && super::blocks::is_jvm_or_dotnet(call.site.unit.family) {
        return vec![super::blocks::guard_of_call(step, call)];
    }
    if step.is_guard {
        return vec![Guard {
            name: arguments::shown(call),
            ..of_call(call)
        }];
    }
    let mut paths = call.all(&step.path);
    paths.retain(|path| matches!(path.val, Val::Text(_)));
    let is_guard = |item: &&Item| {
        paths.iter().all(|path| path.site.key() != item.site.key())
            && !item.val.has_router(2)
            && !matches!(item.val, Val::Map(_) | Val::Module(_))
    };
    let picked = call.all(&step.guards).into_iter();
    picked.filter(is_guard).map(guard).collect()
}

/// Adds `new` to `guards`. An exemption takes the place of what is above it.
pub(super) fn extend(router: &Router, guards: &mut Vec<Guard>, new: Vec<Guard>) {
    if new.iter().any(|guard| router.exemptions.has(&guard.name)) {
        guards.clear();
    }
    guards.extend(new);
}

impl<'g> RouteBuilder<'_, 'g> {
    /// The decorators of a function or a class, but for those that are calls on a router.
    pub fn decorators(&mut self, site: Site<'g>) -> Vec<Decorator<'g>> {
        let at = self.beside(site);
        let mut decorators = Vec::new();
        for node in site
            .node
            .all(Role::Decorator)
            .filter_map(|node| node.get(Role::Value))
        {
            let (callee, call) = self.parts(node, at);
            if call
                .receiver
                .iter()
                .all(|receiver| receiver.val.as_router().is_none())
            {
                let callee = self.callee(callee, &call, at);
                if let Some(parts) = self.composed_decorators(&callee, &call) {
                    decorators.extend(parts);
                    continue;
                }
                decorators.push((
                    callee.as_opaque().map(|external| external.name.clone()),
                    call,
                ));
            }
        }
        decorators
    }

    /// Whether a decorator with this external name, if it has one, guards a handler in `unit`.
    fn is_guard(&self, router: &Router, name: Option<&str>, unit: &'g Unit) -> bool {
        let Some(name) = name else {
            return decorators_wrap(unit);
        };
        if !decorators_wrap(unit) {
            return router.guards.has(name) || router.exemptions.has(name);
        }
        let is_routing = |step: &Step| {
            step.narrows.has(name) || step.extends.has(name) || step.annotation.has(name)
        };
        let is_inert = |framework: &Framework| {
            Framework::names_package(&framework.pack.inert_decorators, name)
        };
        !router.steps.iter().any(is_routing) && !self.world.frameworks_of(unit).any(is_inert)
    }

    /// The guards that stand on a function or a class, less the decorators that `counts` refuses by
    /// name or by call.
    pub fn own_guards(
        &mut self,
        router: &Router,
        site: Site<'g>,
        counts: impl Fn(&str, &Invocation<'g>) -> bool,
    ) -> Vec<Guard> {
        let mut guards = Vec::new();
        for (name, call) in self.decorators(site) {
            let name = name.as_deref();
            if name.is_some_and(|name| router.guard_lists.has(name)) {
                guards.extend(super::scripts::listed_guards(self, &call));
            } else if self.is_guard(router, name, site.unit)
                && counts(name.unwrap_or_default(), &call)
            {
                guards.push(written(call.site));
            }
        }
        for parameter in site.node.all(Role::Param) {
            guards.extend(self.dependencies(router, site.with(parameter)));
        }
        guards
    }

    /// The guards in a parameter or a field, and those in the variables that it names: an alias that
    /// is its type, or a dependency that was made elsewhere.
    pub fn dependencies(&mut self, router: &Router, site: Site<'g>) -> Vec<Guard> {
        if router.guards.is_empty() {
            return Vec::new();
        }
        let mut guards = self.guard_calls(router, site);
        let mut waiting: Vec<(Site, Site)> = uses(site).map(|used| (used, used)).collect();
        waiting.reverse();
        let mut seen = FxHashSet::default();
        while let Some((written, used)) = waiting.pop() {
            let Some(declaration) = self.alias_declaration(used) else {
                continue;
            };
            if !seen.insert(declaration.key()) || !self.spend() {
                continue;
            }
            let inner = self.guard_calls(router, declaration).into_iter();
            guards.extend(inner.map(|guard| Guard {
                expression: guard.expression,
                ..named(&guard.name, written)
            }));
            waiting.extend(uses(declaration).map(|used| (written, used)));
        }
        guards
    }

    /// The calls at or below `site` that the pack takes for guards.
    fn guard_calls(&mut self, router: &Router, site: Site<'g>) -> Vec<Guard> {
        let at = self.beside(site);
        let mut guards = Vec::new();
        for node in site.node.walk() {
            if node.kind() == Kind::Call
                && node.get(Role::Arg).is_some()
                && let Some(callee) = node.get(Role::Callee)
                && self
                    .eval(callee, at)
                    .name()
                    .is_some_and(|name| router.guards.has(name))
            {
                guards.push(written(site.with(node)));
            }
        }
        guards
    }

    /// The declaration of the variable or the alias that is named at `alias`.
    pub fn alias_declaration(&mut self, alias: Site<'g>) -> Option<Site<'g>> {
        let mut names = alias.node.path()?.into_iter();
        let mut found = self.look_up_name(alias, names.next()?, Space::Value);
        for name in names {
            let Resolution::Own(module) = found else {
                return None;
            };
            found = self.look_up(alias.unit.id, module, name, Space::Value);
        }
        let Resolution::Own(Target::Decl(symbol)) = found else {
            return None;
        };
        let declared = self.world.site(symbol)?;
        match declared.node.kind() {
            Kind::Alias => Some(declared),
            Kind::Binding => {
                let bound = declared.unit.body.scopes.get(declared.node.id())?;
                let declarer = declared.unit.site(bound.declarer);
                (declarer.node.kind() == Kind::Var).then_some(declarer)
            }
            _ => None,
        }
    }
}

/// The names in the type and the value of a declaration, but for those inside calls.
fn uses<'g>(declaration: Site<'g>) -> impl Iterator<Item = Site<'g>> {
    let parts = declaration.node.children();
    let mut waiting: Vec<Node> = parts
        .filter(|part| matches!(part.role(), Role::Type | Role::Value))
        .collect();
    let mut names = Vec::new();
    while let Some(node) = waiting.pop() {
        match node.kind() {
            Kind::Name | Kind::Member => names.push(declaration.with(node)),
            Kind::Type | Kind::Index | Kind::List | Kind::Binary => waiting.extend(node.children()),
            _ => {}
        }
    }
    names.into_iter().rev()
}
