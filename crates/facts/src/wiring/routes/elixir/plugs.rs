//! The plugs and the hooks that run before a handler, each with the function that it is.

use coderec_packs::GuardKind;
use coderec_semantic::Symbol;
use coderec_semantic::value::{Item, Site, Val};
use coderec_syntax::{Kind, Node, Role, Tag};

use super::modules::{Statement, clauses, is_call_of};
use crate::wiring::routes::builder::RouteBuilder;
use crate::wiring::routes::guards::{CONDITIONAL, MAX_NAME, guard, named};
use crate::wiring::routes::tree::{Branch, Handler};
use crate::wiring::routes::{Guard, GuardArgument, GuardCode, Route};

/// The function or the module in a statement `plug …`.
pub(super) fn plug_of(statement: Site<'_>) -> Option<Site<'_>> {
    let mut plug = statement.node.get(Role::Arg)?;
    if plug.kind() == Kind::Binary {
        plug = plug.children().next()?;
    }
    is_call_of(statement.node, "plug").then(|| statement.with(plug))
}

/// The options in a statement `plug …`, without the test after them.
fn plug_options(statement: Site<'_>) -> Option<Site<'_>> {
    let options = statement.node.all(Role::Arg).nth(1)?;
    if options.kind() == Kind::Binary && plug_test(options).is_some() {
        return options.children().next().map(|left| statement.with(left));
    }
    Some(statement.with(options))
}

/// The test after `when` in a statement `plug …`.
fn plug_test(statement: Node<'_>) -> Option<Node<'_>> {
    statement.walk().find_map(|node| {
        let mut operands = node.children().filter(|_| node.kind() == Kind::Binary);
        let (left, right) = (operands.next()?, operands.next()?);
        let start = node.span().start;
        let between = (left.span().end - start) as usize..(right.span().start - start) as usize;
        node.text().get(between)?.contains("when").then_some(right)
    })
}

impl<'g> RouteBuilder<'_, 'g> {
    /// What a statement `plug …` of `owner` runs. A pipeline of plugs gives each of them.
    pub(super) fn plug_guards(&mut self, owner: Symbol, statement: &Statement<'g>) -> Vec<Guard> {
        let Some(plug) = plug_of(statement.site) else {
            return Vec::new();
        };
        let at = self.beside(plug);
        let item = self.item(plug.node, at);
        let mut guards = self.named_plug(owner, &item);
        for guard in &mut guards {
            if guard.expression == Some(plug.key()) {
                guard.expression = Some(statement.site.key());
                if let GuardCode::Method { class, method } = guard.runs {
                    // Only a module's options go through its `init`.
                    let is_module = item.val.known().is_none();
                    let options = GuardArgument::Options {
                        written: plug_options(statement.site).map(|options| options.key()),
                        prepare: self.action(class, Some("init")).filter(|_| is_module),
                    };
                    let arguments = vec![GuardArgument::Request, options];
                    guard.runs = GuardCode::Call {
                        class,
                        method,
                        arguments,
                    };
                }
            }
            if statement.is_conditional && !guard.name.ends_with(CONDITIONAL) {
                guard.name += CONDITIONAL;
            }
        }
        guards
    }

    /// What the atom or the module `plug` runs, where `owner` names it.
    pub(super) fn named_plug(&mut self, owner: Symbol, plug: &Item<'g>) -> Vec<Guard> {
        let site = plug.site;
        let one = |name: &str, runs| {
            vec![Guard {
                runs,
                ..named(name, site)
            }]
        };
        if let Some(name) = plug.val.known() {
            if let Some(pipeline) = self.pipeline_named(owner, name) {
                return self.plugs_in(owner, pipeline);
            }
            return one(
                name,
                match self.imported_function(owner, site, name) {
                    Some(method) => GuardCode::Method {
                        class: self.world.class_around(method).unwrap_or(owner),
                        method,
                    },
                    None => GuardCode::Library(name.to_owned()),
                },
            );
        }
        if site.node.path().is_none() {
            return vec![guard(plug)];
        }
        let written = site.brief(MAX_NAME);
        let Some(module) = self.module_at(site) else {
            let name = plug.val.name().filter(|name| name.ends_with(&written));
            return one(
                &written,
                GuardCode::Library(name.unwrap_or(&written).to_owned()),
            );
        };
        let declared = self.world.site(module);
        let mut guards = declared
            .map(|own| self.plugs_in(module, own))
            .unwrap_or_default();
        if let Some(method) = self.action(module, Some("call")) {
            guards.extend(one(
                &written,
                GuardCode::Method {
                    class: module,
                    method,
                },
            ));
        } else if guards.is_empty() {
            // A library's macro gives it its function.
            let used = self.used_modules(module).pop();
            guards = one(
                &written,
                used.map_or(GuardCode::Class(module), GuardCode::Library),
            );
        }
        guards
    }

    /// The plugs in a module, or in the block of a pipeline of `owner`.
    fn plugs_in(&mut self, owner: Symbol, body: Site<'g>) -> Vec<Guard> {
        if self.running.contains(&body.key()) {
            return Vec::new();
        }
        self.running.push(body.key());
        let statements = self.body_statements(body);
        let guards = statements
            .iter()
            .flat_map(|statement| self.plug_guards(owner, statement));
        let guards = guards.collect();
        self.running.pop();
        guards
    }

    /// The hooks that `on_mount` is given: a module, a module with an argument, or a list of them.
    pub(super) fn mount_hooks(&mut self, hooks: &Item<'g>) -> Vec<Guard> {
        let (module, argument) = match hooks.each() {
            [module, argument] if hooks.site.node.tag() == Tag::Tuple => (module, Some(argument)),
            listed if matches!(hooks.val, Val::List(_)) => {
                return listed
                    .iter()
                    .flat_map(|hook| self.mount_hooks(hook))
                    .collect();
            }
            _ => (hooks, None),
        };
        if module.site.node.path().is_none() {
            return vec![guard(hooks)];
        }
        let pattern = argument.map_or(":default", |argument| argument.site.node.text());
        let mut name = module.site.brief(MAX_NAME);
        if let Some(argument) = argument {
            name = format!("{name} {}", argument.site.brief(MAX_NAME));
        }
        let own = self
            .module_at(module.site)
            .and_then(|own| self.world.site(own));
        let runs = match own {
            Some(own) => {
                let mut clauses = clauses(own, "on_mount").into_iter();
                let chosen = clauses.find(|clause| {
                    let first = clause.node.get(Role::Param).map_or("", Node::text);
                    let is_literal = first.starts_with([':', '{', '[', '%']);
                    first == pattern
                        || !is_literal
                        || !pattern.starts_with(':') && !first.starts_with(':')
                });
                let unknown = GuardCode::Stated(GuardKind::Unknown, Vec::new());
                chosen.map_or(unknown, |clause| GuardCode::Function(clause.key()))
            }
            None => GuardCode::Library(module.site.node.text().to_owned()),
        };
        vec![Guard {
            runs,
            ..named(&name, hooks.site)
        }]
    }

    /// Adds the plugs of a controller, or the hooks of a live view, to one of its routes.
    pub fn add_controller_plugs(
        &mut self,
        branch: &Branch<'g>,
        handler: &Handler<'g>,
        module: Symbol,
        route: &mut Route,
    ) {
        let action = match handler {
            Handler::Class(_, action) | Handler::Named(_, action) => action.as_deref(),
            _ => None,
        };
        for mut statement in self.module_statements(module) {
            let site = statement.site;
            if let Some(hooks) = site
                .node
                .get(Role::Arg)
                .filter(|_| is_call_of(site.node, "on_mount"))
            {
                let at = self.beside(site);
                let hooks = self.item(hooks, at);
                route.guards.extend(self.mount_hooks(&hooks));
            } else if is_call_of(site.node, "plug") && branch.call != "live" {
                let holds = plug_test(site.node)
                    .map_or(Some(true), |test| self.test_holds(site.with(test), action));
                statement.is_conditional |= holds.is_none();
                if holds != Some(false) {
                    route.guards.extend(self.plug_guards(module, &statement));
                }
            }
        }
        // A live view starts its work when it is mounted.
        if branch.call == "live"
            && let Some(mount) = self.action(module, Some("mount"))
            && let Some(function) = self.world.site(mount)
        {
            route.handler = function.anchor();
            route.handler_name = self.handler_name(mount);
            route.symbol = Some(mount);
        }
    }

    /// Whether the test of a plug holds for `action`, if that is known.
    fn test_holds(&mut self, test: Site<'g>, action: Option<&str>) -> Option<bool> {
        let operands: Vec<Site> = test.node.children().map(|node| test.with(node)).collect();
        match (test.node.kind(), test.node.tag(), &operands[..]) {
            (Kind::Block, _, [inner]) => self.test_holds(*inner, action),
            (Kind::Unary, Tag::Not, [inner]) => Some(!self.test_holds(*inner, action)?),
            (Kind::Binary, tag @ (Tag::And | Tag::Or), _) => {
                let results: Vec<_> = operands
                    .iter()
                    .map(|part| self.test_holds(*part, action))
                    .collect();
                let decisive = Some(tag == Tag::Or);
                match results.contains(&decisive) {
                    true => decisive,
                    false => results
                        .iter()
                        .all(Option::is_some)
                        .then_some(tag == Tag::And),
                }
            }
            (Kind::Binary, tag, [subject, listed]) if subject.node.text() == "action" => {
                let at = self.beside(test);
                let listed = self.item(listed.node, at);
                let names: Option<Vec<&str>> =
                    listed.each().iter().map(|name| name.val.known()).collect();
                Some(names?.contains(&action?) == matches!(tag, Tag::In | Tag::Equal))
            }
            _ => None,
        }
    }
}
