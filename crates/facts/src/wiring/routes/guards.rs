//! The guards of a handler itself: its decorators and dependencies, and the filters of its class
//! after inheritance.

use coderec_packs::Router;
use coderec_semantic::Symbol;
use coderec_source::{Anchor, redact};
use coderec_syntax::{DeclKind, Family, Kind, Node, Role, Tag};

use super::Guard;
use crate::wiring::eval::{Call, CallResult, Item, Machine, Val, word};
use crate::wiring::units::Site;

pub(super) const CONDITIONAL: &str = " (conditional)";
const MAX_NAME: usize = 60;
const MAX_CODE: usize = 240;

/// The action for which the guards of a class are wanted.
#[derive(Clone, Copy, Default)]
pub(super) struct Asked<'a, 'g> {
    pub action: Option<&'a str>,
    /// What takes the place of the fields of the class.
    pub given: &'a [Item<'g>],
    /// The method, if its own annotations may take the place of those of the class.
    pub method: Option<Site<'g>>,
}

fn named(name: &str, site: Site) -> Guard {
    let code = Some(site.brief(MAX_CODE)).filter(|it| !it.ends_with('…'));
    Guard {
        name: redact::clean(name).replace(['\n', '\t'], " "),
        anchor: site.anchor(),
        code,
    }
}

/// A function with no name goes by its file.
fn inline(site: Site) -> String {
    format!("inline in {}", coderec_source::path::name(&site.unit.path))
}

/// A guard as it is written, or by its callee if that is long.
fn written(site: Site) -> Guard {
    let callee = site
        .node
        .get(Role::Callee)
        .map(|node| Site { node, ..site });
    match (site.brief(MAX_NAME), callee) {
        _ if site.node.kind() == Kind::Lambda => Guard {
            code: None,
            ..named(&inline(site), site)
        },
        _ if site.node.kind() == Kind::Function => Guard {
            code: None,
            ..named(site.node.name().unwrap_or_default(), site)
        },
        (text, Some(callee)) if text.ends_with('…') => {
            named(&format!("{}(…)", callee.brief(MAX_NAME)), site)
        }
        (text, _) => named(&text, site),
    }
}

pub(super) fn guard(item: &Item) -> Guard {
    item.val
        .known()
        .map_or_else(|| written(item.site), |name| named(name, item.site))
}

/// The function that is wrapped around a handler or a router.
pub(super) fn wrapper(made: &CallResult) -> Guard {
    let callee = written(Site {
        node: made.site.node.get(Role::Callee).unwrap_or(made.site.node),
        ..made.site
    });
    // What it is told beside the handler is often the right that it asks for.
    let told = made
        .args
        .iter()
        .flat_map(|it| it.iter())
        .filter(|it| it.site.node.kind() == Kind::Str && it.val.known() != Some(""));
    match told
        .map(|it| it.site.brief(MAX_NAME))
        .collect::<Vec<_>>()
        .join(", ")
    {
        words if words.is_empty() => callee,
        words => {
            let whole = named(&format!("{}(…, {words})", callee.name), made.site);
            if whole.code.is_some() {
                whole
            } else {
                Guard {
                    name: whole.name,
                    ..callee
                }
            }
        }
    }
}

/// A call on a router that is itself the guard.
pub(super) fn of_call(call: &Call) -> Guard {
    let name = call
        .site
        .node
        .get(Role::Callee)
        .and_then(|it| it.get(Role::Name));
    named(
        call.method,
        Site {
            node: name.unwrap_or(call.site.node),
            ..call.site
        },
    )
}

/// A call that guards what its block declares.
pub(super) fn before_block(site: Site) -> Guard {
    let block = site
        .node
        .all(Role::Arg)
        .last()
        .map_or(site.node.span().end, |it| it.span().start);
    let span = coderec_syntax::Span::new(site.node.span().start, block);
    Guard {
        name: site.unit.brief(span, MAX_NAME),
        anchor: Anchor::line(&site.unit.path, site.line()),
        code: None,
    }
}

/// Adds `new` to `guards`. An exemption takes the place of what is above it.
pub(super) fn extend(router: &Router, guards: &mut Vec<Guard>, new: Vec<Guard>) {
    if new.iter().any(|it| router.exemptions.has(&it.name)) {
        guards.clear();
    }
    guards.extend(new);
}

impl<'g> Machine<'g> {
    /// Each decorator of a function or a class, with its outside name if it has one. Those that
    /// declare routes are left out.
    pub(super) fn decorators(
        &mut self,
        site: Site<'g>,
    ) -> Vec<(Option<std::rc::Rc<str>>, Call<'g>)> {
        let at = self.beside(site);
        let mut all = Vec::new();
        for node in site
            .node
            .all(Role::Decorator)
            .filter_map(|it| it.get(Role::Value))
        {
            let (callee, call) = self.parts(node, at);
            if !matches!(
                call.receiver,
                Some(Item {
                    val: Val::Router(..),
                    ..
                })
            ) {
                let name = if let Val::CallResult(made) = self.callee(callee, &call, at) {
                    Some(made.name.clone())
                } else {
                    None
                };
                all.push((name, call));
            }
        }
        all
    }

    /// The guards that stand on a function or a class, less the decorators that `counts` refuses by
    /// name or by call.
    pub(super) fn own_guards(
        &mut self,
        router: &Router,
        site: Site<'g>,
        counts: impl Fn(&str, &Call<'g>) -> bool,
    ) -> Vec<Guard> {
        let is_routing = |name: &str| {
            router
                .steps
                .iter()
                .any(|it| it.narrows.has(name) || it.extends.has(name) || it.annotation.has(name))
        };
        // Python's decorators wrap the handler. An annotation is a guard only if the pack says so.
        let is_guard = |name: Option<&str>| match site.unit.family {
            Family::Python => !name.is_some_and(|it| {
                is_routing(it) || it.starts_with("drf_") || it.starts_with("typing.")
            }),
            _ => name.is_some_and(|it| router.guards.has(it) || router.exemptions.has(it)),
        };
        let decorators = self.decorators(site).into_iter().filter(|(name, call)| {
            is_guard(name.as_deref()) && counts(name.as_deref().unwrap_or_default(), call)
        });
        let mut guards: Vec<Guard> = decorators.map(|(_, call)| written(call.site)).collect();
        for param in site
            .node
            .all(Role::Param)
            .filter(|_| site.unit.family == Family::Python)
        {
            guards.extend(self.dependencies(
                router,
                Site {
                    node: param,
                    ..site
                },
                true,
            ));
        }
        guards
    }

    /// The calls in a parameter that the pack takes for guards, and those in the alias that is its
    /// type.
    fn dependencies(&mut self, router: &Router, site: Site<'g>, follows_alias: bool) -> Vec<Guard> {
        let at = self.beside(site);
        let mut found = Vec::new();
        for call in site
            .node
            .walk()
            .filter(|it| it.kind() == Kind::Call && it.get(Role::Arg).is_some())
        {
            let callee = call
                .get(Role::Callee)
                .map(|it| self.eval(it, at))
                .unwrap_or_default();
            found.extend(
                callee
                    .name()
                    .filter(|name| router.guards.has(name))
                    .map(|_| written(at.site(call))),
            );
        }
        let alias = site
            .node
            .get(Role::Type)
            .filter(|it| follows_alias && it.kind() == Kind::Name);
        let meaning = alias.map(|it| {
            self.lookup.name(
                site.unit.id,
                None,
                site.line(),
                it.text(),
                coderec_syntax::Space::Value,
            )
        });
        if let (
            Some(coderec_semantic::Resolution::Own(coderec_semantic::Target::Decl(symbol))),
            Some(alias),
        ) = (meaning, alias)
            && let Some(declared) = self.world.site(symbol)
            && let Some(bound) = declared.unit.body.scopes.get(declared.node.id())
        {
            let inner = self.dependencies(
                router,
                Site {
                    node: declared.node.at(bound.declarer),
                    ..declared
                },
                false,
            );
            found.extend(inner.into_iter().map(|it| named(&it.name, at.site(alias))));
        }
        found
    }

    /// The guards that a class and its bases put before an action.
    pub(super) fn class_guards(
        &mut self,
        router: &Router,
        class: Symbol,
        asked: Asked<'_, 'g>,
    ) -> Vec<Guard> {
        let world = self.world;
        let lineage = self.own_lineage(class);
        let mut guards = Vec::new();
        let sites: Vec<Site> = self
            .in_order_of_inheritance(class)
            .into_iter()
            .filter_map(|own| world.site(own))
            .collect();
        for (index, &site) in sites.iter().enumerate() {
            let nearer = sites[index + 1..]
                .iter()
                .chain(&asked.method)
                .filter(|_| !router.rivals.is_empty());
            let nearer: Vec<_> = nearer
                .flat_map(|it| self.decorators(*it))
                .filter_map(|(name, _)| name)
                .collect();
            let own = self.own_guards(router, site, |name, call| {
                let is_replaced = router
                    .rivals
                    .iter()
                    .any(|set| set.has(name) && nearer.iter().any(|it| set.has(it)));
                let named = router
                    .for_action
                    .as_ref()
                    .filter(|(names, _)| names.has(name))
                    .and_then(|(_, it)| call.one(it));
                !is_replaced
                    && named.is_none_or(|it| {
                        it.val
                            .known()
                            .is_some_and(|it| it == "dispatch" || Some(it) == asked.action)
                    })
            });
            extend(router, &mut guards, own);
            let at = self.beside(site);
            for base in site
                .node
                .all(Role::Base)
                .filter(|_| site.unit.family == Family::Python)
            {
                let is_guard = self
                    .eval(base, at)
                    .name()
                    .is_some_and(|name| router.guards.has(name));
                guards.extend(is_guard.then(|| written(at.site(base))));
            }
            for statement in statements(site.node)
                .into_iter()
                .filter(|_| !router.filters.is_empty())
            {
                self.filter(
                    router,
                    &lineage,
                    at.site(statement),
                    asked.action,
                    &mut guards,
                );
            }
        }
        for name in router.guards.iter().filter(|it| !it.contains('.')) {
            if let Some(Val::List(items)) = self.class_field(class, name, asked.given) {
                guards.extend(items.iter().map(guard));
            }
        }
        guards
    }

    /// The superclass with all that it has, then what the class includes, then the class.
    fn in_order_of_inheritance(&mut self, class: Symbol) -> Vec<Symbol> {
        let project = self.world.project();
        let classes: Vec<Symbol> = self
            .own_lineage(class)
            .into_iter()
            .filter(|it| *it == class || it.get(project).kind == DeclKind::Class)
            .collect();
        let mut ordered = Vec::new();
        for own in classes.into_iter().rev() {
            for part in self.own_lineage(own).into_iter().rev() {
                ordered.extend((!ordered.contains(&part)).then_some(part));
            }
        }
        ordered
    }

    /// Applies one statement of a class, if it adds or skips a filter, or calls a macro of the
    /// repository that does.
    fn filter(
        &mut self,
        router: &Router,
        lineage: &[Symbol],
        site: Site<'g>,
        action: Option<&str>,
        guards: &mut Vec<Guard>,
    ) {
        let is_filter = |it: &Node| {
            callee_name(*it).is_some_and(|name| {
                router
                    .filters
                    .iter()
                    .chain(&router.skips)
                    .any(|it| it == name)
            })
        };
        let mut calls: Vec<Site> = site
            .node
            .walk()
            .filter(is_filter)
            .take(1)
            .map(|node| Site { node, ..site })
            .collect();
        if calls.is_empty() && site.unit.family == Family::Ruby {
            let name = callee_name(site.node).unwrap_or(site.node.text());
            let members = lineage.iter().flat_map(|own| {
                self.world
                    .summary(own.file)
                    .into_iter()
                    .flat_map(|it| it.members(own.decl))
                    .map(|(decl, it)| (Symbol { decl, ..*own }, it))
            });
            let body = members
                .filter(|(_, it)| it.name == name)
                .find_map(|(symbol, _)| self.world.site(symbol));
            calls.extend(body.iter().flat_map(|body| {
                body.node
                    .walk()
                    .filter(is_filter)
                    .map(|node| Site { node, ..*body })
            }));
        }
        for call in calls
            .into_iter()
            .filter(|call| covers(site.node, action) && covers(call.node, action))
        {
            let name = callee_name(call.node).unwrap_or_default();
            let positional = call
                .node
                .all(Role::Arg)
                .filter(|it| !matches!(it.kind(), Kind::Pair | Kind::Spread));
            let listed = positional
                .take(if site.unit.family == Family::Ruby {
                    usize::MAX
                } else {
                    1
                })
                .flat_map(|it| match it.kind() {
                    Kind::List => it.children().collect(),
                    Kind::Binary => it.children().take(1).collect(),
                    _ => vec![it],
                });
            let label = |node: Node| {
                if node.kind() == Kind::Lambda {
                    inline(Site { node, ..call })
                } else {
                    word(node).to_owned()
                }
            };
            let mut names: Vec<String> = listed.map(label).collect();
            names.extend(names.is_empty().then(|| name.to_owned()));
            let is_conditional = [site.node, call.node]
                .iter()
                .flat_map(|it| it.all(Role::Arg))
                .any(|it| matches!(it.name(), Some("if" | "unless")));
            match (router.skips.iter().any(|it| it == name), is_conditional) {
                (true, false) => guards.retain(|it| !names.contains(&it.name)),
                (true, true) => guards
                    .iter_mut()
                    .filter(|it| names.contains(&it.name))
                    .for_each(|it| it.name += CONDITIONAL),
                (false, _) => {
                    guards.retain(|it| !names.contains(&it.name) || it.name.starts_with("inline "));
                    let suffix = if is_conditional { CONDITIONAL } else { "" };
                    guards.extend(
                        names
                            .iter()
                            .map(|name| named(&format!("{name}{suffix}"), site)),
                    );
                }
            }
        }
    }
}

fn callee_name(node: Node<'_>) -> Option<&str> {
    let callee = node
        .get(Role::Callee)
        .filter(|_| node.kind() == Kind::Call)?;
    callee.name().or(Some(callee.identifier()))
}

/// What a class runs as it is declared or made: its own statements, those of `included`, and those
/// of PHP's constructor.
fn statements(class: Node<'_>) -> Vec<Node<'_>> {
    let inside = |node: Node<'_>| {
        matches!(callee_name(node), Some("included")) || node.name() == Some("__construct")
    };
    let own = class.all(Role::Body).flat_map(Node::children);
    let expanded = own.flat_map(|node| match inside(node) {
        true => node
            .get(Role::Arg)
            .unwrap_or(node)
            .all(Role::Body)
            .flat_map(Node::children)
            .collect(),
        false => vec![node],
    });
    expanded
        .filter(|it| matches!(it.kind(), Kind::Call | Kind::Name))
        .collect()
}

/// Whether `only`, `except` or Elixir's `when action in` leaves a filter in force for `action`.
fn covers(statement: Node, action: Option<&str>) -> bool {
    let lists = |node: Node| {
        node.walk().any(|it| {
            matches!(it.kind(), Kind::Key | Kind::Str | Kind::Text) && Some(word(it)) == action
        })
    };
    statement.walk().all(|node| {
        match (
            node.kind(),
            node.get(Role::Name).map(word).or(callee_name(node)),
        ) {
            (Kind::Pair, Some(key @ ("only" | "except"))) => {
                node.get(Role::Value).is_some_and(lists) == (key == "only")
            }
            (Kind::Call, Some(key @ ("only" | "except"))) => {
                node.all(Role::Arg).any(lists) == (key == "only")
            }
            (Kind::Binary, _)
                if node
                    .children()
                    .next()
                    .is_some_and(|it| it.text() == "action") =>
            {
                lists(node) == matches!(node.tag(), Tag::In | Tag::Equal)
            }
            _ => true,
        }
    })
}
