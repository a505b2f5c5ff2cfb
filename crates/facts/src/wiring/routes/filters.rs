//! The filters that a controller adds and skips, by calls in its body, its macros or its constructor.

use coderec_packs::Router;
use coderec_semantic::Symbol;
use coderec_semantic::value::{Cursor, Invocation, Item, Site, Val, word};
use coderec_syntax::{DeclKind, Flags, Kind, Node, Role, Tag};

use super::builder::RouteBuilder;
use super::guards::{CONDITIONAL, INLINE, guard, inline_name, named};
use super::ruby::{function_in, with_options_named, written_block};
use super::{Guard, GuardCode};

/// A macro is followed through this many others.
const MAX_MACROS: u8 = 3;

/// One action of one controller, and its guards so far.
struct Target<'a> {
    router: &'a Router,
    class: Symbol,
    action: Option<&'a str>,
    guards: &'a mut Vec<Guard>,
}

/// What the code around a call says of it.
#[derive(Clone, Default)]
struct Context<'g> {
    /// The call of the macro that led here, which is where the filter is decided.
    caller: Option<Site<'g>>,
    /// What `with_options` or a chain of calls adds to its options.
    options: Vec<Item<'g>>,
    is_conditional: bool,
    macros: u8,
}

fn callee_name(node: Node<'_>) -> Option<&str> {
    match node.kind() {
        Kind::Name => Some(node.identifier()),
        Kind::Call => {
            let callee = node.get(Role::Callee)?;
            callee.name().or(Some(callee.identifier()))
        }
        _ => None,
    }
}

fn has_name(names: &[String], name: &str) -> bool {
    names.iter().any(|known| known == name)
}

/// Whether `only` and `except` leave a filter in force for `action`, if that is known.
fn covers(call: &Invocation, action: Option<&str>) -> Option<bool> {
    for (key, must_list) in [("only", true), ("except", false)] {
        let Some(option) = call
            .named(key)
            .filter(|option| !matches!(option.val, Val::Null))
        else {
            continue;
        };
        let listed: Vec<&Item> = option.each().iter().flat_map(Item::each).collect();
        let is_listed = listed
            .iter()
            .any(|item| action.is_some() && item.val.known() == action);
        if !is_listed && listed.iter().any(|item| item.val.known().is_none()) {
            return None;
        }
        if is_listed != must_list {
            return Some(false);
        }
    }
    Some(true)
}

/// Whether `if` or `unless` may keep a filter from running.
fn has_test(router: &Router, call: &Invocation) -> bool {
    let is_never_true = |test: &Item| {
        let name = test.val.known();
        name.is_some_and(|name| has_name(&router.false_tests, name))
    };
    call.named("if").is_some()
        || call
            .named("unless")
            .is_some_and(|test| !is_never_true(test))
}

impl<'g> RouteBuilder<'_, 'g> {
    /// Applies to `guards` the filters that `part`, which is `class` or what that inherits from,
    /// has for `action`.
    pub fn apply_filters(
        &mut self,
        router: &Router,
        class: Symbol,
        part: Site<'g>,
        action: Option<&str>,
        guards: &mut Vec<Guard>,
    ) {
        if router.filters.is_empty() {
            return;
        }
        let mut target = Target {
            router,
            class,
            action,
            guards,
        };
        self.filters_in_body(part, &Context::default(), &mut target);
    }

    fn filters_in_body(&mut self, owner: Site<'g>, context: &Context<'g>, target: &mut Target) {
        let at = self.beside(owner);
        for body in owner.node.all(Role::Body) {
            self.filters_in(body, at, context, target);
        }
    }

    fn filters_in(
        &mut self,
        node: Node<'g>,
        at: Cursor<'g>,
        context: &Context<'g>,
        target: &mut Target,
    ) {
        let router = target.router;
        let name = node.name().unwrap_or_default();
        match node.kind() {
            Kind::Block => {
                for child in node.children() {
                    self.filters_in(child, at, context, target);
                }
            }
            Kind::If => {
                let inner = Context {
                    is_conditional: true,
                    ..context.clone()
                };
                for way in node.all(Role::Then).chain(node.all(Role::Else)) {
                    self.filters_in(way, at, &inner, target);
                }
            }
            Kind::Function
                if node.tag() == Tag::Constructor || has_name(&router.filter_blocks, name) =>
            {
                self.filters_in_body(at.site(node), context, target);
            }
            Kind::Function if node.has(Flags::STATIC) && has_name(&router.filters, name) => {
                self.listed_filters(at.site(node), context, target);
            }
            Kind::Call | Kind::Name => self.filter_call(node, at, context, target),
            _ => {}
        }
    }

    /// Applies the list that a static method returns, as that of Laravel's `HasMiddleware` does.
    fn listed_filters(&mut self, method: Site<'g>, context: &Context<'g>, target: &mut Target) {
        let world = self.world;
        let is_overridden = self.action(target.class, method.node.name()) != world.around(method);
        let Some(symbol) = world.around(method).filter(|_| !is_overridden) else {
            return;
        };
        let Val::Function(function) = self.symbol(symbol) else {
            return;
        };
        let listed = Item::new(self.invoke(&function, None), method);
        for item in listed.each() {
            let at = self.beside(item.site);
            if matches!(item.site.node.kind(), Kind::New | Kind::Call) {
                let (node, options) = self.without_chain(item.site.node, at);
                let (_, call) = self.parts(node, at);
                let call = with_options_named(&call.with_args([&call.args[..], &options].concat()));
                self.apply_filter(&call, context, target);
            } else {
                target.guards.push(guard(item));
            }
        }
    }

    /// The call at the start of `first()->only(…)->except(…)`, and the others as its options.
    fn without_chain(&mut self, mut node: Node<'g>, at: Cursor<'g>) -> (Node<'g>, Vec<Item<'g>>) {
        let mut options = Vec::new();
        while let Some(key @ ("only" | "except")) = callee_name(node)
            && let Some(inner) = node
                .get(Role::Callee)
                .and_then(|callee| callee.get(Role::Receiver))
        {
            let actions = node.all(Role::Arg).map(|arg| self.item(arg, at)).collect();
            options.push(Item {
                key: Some(key.into()),
                ..Item::new(Val::List(actions), at.site(node))
            });
            node = inner;
        }
        (node, options)
    }

    fn filter_call(
        &mut self,
        statement: Node<'g>,
        at: Cursor<'g>,
        context: &Context<'g>,
        target: &mut Target,
    ) {
        let router = target.router;
        let (node, chained) = self.without_chain(statement, at);
        let Some(name) = callee_name(node) else {
            return;
        };
        let lists = [&router.filters, &router.skips, &router.guard_calls];
        if lists.iter().any(|names| has_name(names, name)) {
            let (_, call) = self.parts(node, at);
            let args = [&call.args[..], &chained, &context.options].concat();
            self.apply_filter(&with_options_named(&call.with_args(args)), context, target);
        } else if has_name(&router.filter_blocks, name) {
            let (_, call) = self.parts(node, at);
            let mut inner = context.clone();
            inner
                .options
                .extend(call.args.iter().filter(|arg| arg.key.is_some()).cloned());
            if let Some(block) = written_block(node) {
                self.filters_in_body(at.site(block), &inner, target);
            }
        } else if context.macros < MAX_MACROS
            && let Some(definition) = self.macro_named(target.class, name)
        {
            let (_, call) = self.parts(node, at);
            let inside = self.beside(definition);
            self.bind_ruby_parameters(definition.node, &call.args, inside);
            let inner = Context {
                caller: context.caller.or(Some(call.site)),
                macros: context.macros + 1,
                ..context.clone()
            };
            self.filters_in_body(definition, &inner, target);
        }
    }

    /// The function `name` of a class or of what it inherits from, their inner modules too.
    fn macro_named(&mut self, class: Symbol, name: &str) -> Option<Site<'g>> {
        let world = self.world;
        self.own_lineage(class).into_iter().find_map(|own| {
            let summary = world.summary(own.file)?;
            let whole = summary.decl(own.decl).span;
            let (decl, _) = summary.declared().find(|(_, decl)| {
                decl.kind == DeclKind::Function && decl.name == name && whole.contains(decl.span)
            })?;
            world.site(Symbol { decl, ..own })
        })
    }

    /// Adds the filters that `call` names to the guards, or takes them away.
    fn apply_filter(&mut self, call: &Invocation<'g>, context: &Context<'g>, target: &mut Target) {
        let router = target.router;
        let is_covered = covers(call, target.action);
        if is_covered == Some(false) {
            return;
        }
        let is_conditional =
            context.is_conditional || is_covered.is_none() || has_test(router, call);
        let filters = self.named_filters(call, context.caller.unwrap_or(call.site), target);
        let is_named = |guard: &Guard| {
            let name = guard.name.trim_end_matches(CONDITIONAL);
            !name.starts_with(INLINE) && filters.iter().any(|filter| filter.name == name)
        };
        if has_name(&router.skips, call.method) && is_conditional {
            for guard in target.guards.iter_mut() {
                if is_named(guard) && !guard.name.ends_with(CONDITIONAL) {
                    guard.name += CONDITIONAL;
                }
            }
            return;
        }
        // A filter that is declared again takes the place of the first.
        target.guards.retain(|guard| !is_named(guard));
        if has_name(&router.skips, call.method) {
            return;
        }
        for (position, mut filter) in filters.into_iter().enumerate() {
            if is_conditional {
                filter.name += CONDITIONAL;
            }
            if call.method.starts_with("prepend") {
                target.guards.insert(position, filter);
            } else {
                target.guards.push(filter);
            }
        }
    }

    /// The name by which packs know a filter that the repository does not declare.
    fn library_filter(&self, router: &Router, name: &str) -> String {
        // Devise makes one for each model, and no other library has names of this form.
        let is_for_model = name.starts_with("authenticate_") && name.ends_with('!');
        let mut required = self.world.graph.packages.dependencies.iter();
        if is_for_model
            && !router.route_sets.is_empty()
            && required.any(|gem| gem.name.starts_with("devise"))
        {
            return "Devise.authenticate!".to_owned();
        }
        name.to_owned()
    }

    /// The filters that `call` names, each with the code that it runs and with its anchor at `site`.
    fn named_filters(
        &mut self,
        call: &Invocation<'g>,
        site: Site<'g>,
        target: &Target,
    ) -> Vec<Guard> {
        let Target { router, class, .. } = *target;
        let filter = |name: &str, runs| Guard {
            runs,
            expression: Some(call.site.key()),
            ..named(name, site)
        };
        if has_name(&router.guard_calls, call.method) {
            return vec![filter(
                call.method,
                GuardCode::Library(call.method.to_owned()),
            )];
        }
        let count = if router.filter_lists { usize::MAX } else { 1 };
        let given = call.positional().take(count).flat_map(Item::each);
        let mut filters = Vec::new();
        for item in given.filter(|item| item.key.is_none()) {
            let written = word(item.site.node);
            filters.push(if let Some(function) = function_in(&item.val) {
                filter(
                    &inline_name(call.site),
                    GuardCode::Function(function.site.key()),
                )
            } else if let Some(own) = self.class_of_value(&item.val) {
                filter(written, GuardCode::Class(own))
            } else if let Some(name) = item.val.known() {
                // Where middleware has aliases, a text is one of those.
                let method = self
                    .action(class, Some(name))
                    .filter(|_| router.stacks.is_none());
                filter(
                    name,
                    match method {
                        Some(method) => GuardCode::Method { class, method },
                        None => GuardCode::Library(self.library_filter(router, name)),
                    },
                )
            } else {
                Guard {
                    anchor: site.anchor(),
                    ..guard(item)
                }
            });
        }
        filters
    }
}
