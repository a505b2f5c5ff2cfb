//! The guards that a class and its bases put before an action: decorators, fields and filters.

use coderec_packs::Router;
use coderec_semantic::value::{Item, Site, Val, word};
use coderec_semantic::{Symbol, Target};
use coderec_syntax::{DeclKind, Kind, Node, Role, Tag};

use super::builder::RouteBuilder;
use super::guards::{CONDITIONAL, INLINE, extend, guard, inline_name, named, written};
use super::handlers::DISPATCH;
use super::{Guard, GuardCode};

/// The name of a filter, and the code that it runs.
type Filter = (String, GuardCode);

/// The action for which the guards of a class are wanted.
#[derive(Clone, Copy, Default)]
pub(super) struct GuardQuery<'a, 'g> {
    pub action: Option<&'a str>,
    /// What takes the place of the fields of the class.
    pub given: &'a [Item<'g>],
    /// The method, if its own annotations may take the place of those of the class.
    pub method: Option<Site<'g>>,
}

impl<'g> RouteBuilder<'_, 'g> {
    pub fn class_guards(
        &mut self,
        router: &Router,
        class: Symbol,
        query: GuardQuery<'_, 'g>,
    ) -> Vec<Guard> {
        let world = self.world;
        let lineage = self.own_lineage(class);
        let ordered = self.in_order_of_inheritance(class).into_iter();
        let sites: Vec<Site> = ordered.filter_map(|own| world.site(own)).collect();
        let mut guards = Vec::new();
        for (position, &site) in sites.iter().enumerate() {
            let nearer: Vec<Site> = sites[position + 1..]
                .iter()
                .copied()
                .chain(query.method)
                .collect();
            let own = self.decorator_guards(router, site, &nearer, query.action);
            extend(router, &mut guards, own);
            let at = self.beside(site);
            for base in site.node.all(Role::Base) {
                if self
                    .eval(base, at)
                    .name()
                    .is_some_and(|name| router.guards.has(name))
                {
                    guards.push(written(site.with(base)));
                }
            }
            for statement in statements(router, site.node) {
                let statement = site.with(statement);
                for call in self.filter_calls(router, &lineage, statement) {
                    if covers(statement.node, query.action) && covers(call.node, query.action) {
                        let filters = self.filters(router, class, call);
                        apply_filter(router, statement, call, filters, &mut guards);
                    }
                }
            }
        }
        for field in router.guards.iter().filter(|name| !name.contains('.')) {
            if let Some(Val::List(items)) = self.class_field(class, field, query.given) {
                guards.extend(items.iter().map(guard));
            }
        }
        guards
    }

    /// The dependencies in the attributes of the class that `method` is in, and of its bases.
    pub fn inherited_dependencies(&mut self, router: &Router, method: Site<'g>) -> Vec<Guard> {
        let world = self.world;
        let Some(class) = world
            .around(method)
            .and_then(|method| world.class_around(method))
        else {
            return Vec::new();
        };
        let mut guards = Vec::new();
        for site in self
            .in_order_of_inheritance(class)
            .into_iter()
            .filter_map(|own| world.site(own))
        {
            let members = site.node.all(Role::Body).flat_map(Node::children);
            for attribute in members.filter(|member| member.kind() == Kind::Var) {
                guards.extend(self.dependencies(router, site.with(attribute)));
            }
        }
        guards
    }

    /// The decorators of `class` that guard `action`, and for which none of the `nearer`
    /// declarations has a rival.
    fn decorator_guards(
        &mut self,
        router: &Router,
        class: Site<'g>,
        nearer: &[Site<'g>],
        action: Option<&str>,
    ) -> Vec<Guard> {
        let mut nearer_names = Vec::new();
        if !router.rivals.is_empty() {
            let decorators = nearer.iter().flat_map(|site| self.decorators(*site));
            nearer_names.extend(decorators.filter_map(|(name, _)| name));
        }
        self.own_guards(router, class, |name, call| {
            let mut rivals = router.rivals.iter().filter(|rivals| rivals.has(name));
            if rivals.any(|rivals| nearer_names.iter().any(|other| rivals.has(other))) {
                return false;
            }
            let only_for = match &router.for_action {
                Some((names, selector)) if names.has(name) => call.one(selector),
                _ => None,
            };
            let is_for_action = |name: &str| name == DISPATCH || Some(name) == action;
            only_for.is_none_or(|named| named.val.known().is_some_and(is_for_action))
        })
    }

    /// The superclass with all that it has, then what the class includes, then the class.
    fn in_order_of_inheritance(&mut self, class: Symbol) -> Vec<Symbol> {
        let project = self.world.project;
        let mut classes = self.own_lineage(class);
        classes.retain(|own| *own == class || own.get(project).kind == DeclKind::Class);
        let mut ordered = Vec::new();
        for own in classes.into_iter().rev() {
            for part in self.own_lineage(own).into_iter().rev() {
                if !ordered.contains(&part) {
                    ordered.push(part);
                }
            }
        }
        ordered
    }

    /// The filters that `call` names for `class`, each with the code that it runs.
    fn filters(&mut self, router: &Router, class: Symbol, call: Site<'g>) -> Vec<Filter> {
        let mut filters = Vec::new();
        for node in filter_arguments(router, call.node) {
            let name = word(node);
            filters.push(match node.kind() {
                Kind::Lambda => (
                    inline_name(call),
                    GuardCode::Function(call.with(node).key()),
                ),
                _ => (
                    name.to_owned(),
                    self.filter_code(class, name, call.with(node)),
                ),
            });
        }
        if filters.is_empty() {
            let name = callee_name(call.node).unwrap_or_default();
            filters.push((name.to_owned(), GuardCode::Library(name.to_owned())));
        }
        filters
    }

    fn filter_code(&mut self, class: Symbol, name: &str, argument: Site<'g>) -> GuardCode {
        if matches!(argument.node.kind(), Kind::Name | Kind::Member) {
            let at = self.beside(argument);
            match self.eval(argument.node, at) {
                Val::Type(own) => return GuardCode::Class(own),
                Val::Module(Target::Decl(own)) => return GuardCode::Class(own),
                _ => {}
            }
        }
        match self.action(class, Some(name)) {
            Some(method) => GuardCode::Method { class, method },
            None => GuardCode::Library(name.to_owned()),
        }
    }

    /// The call in one statement of a class that adds or skips a filter, or those in the macro of
    /// the repository that the statement calls.
    fn filter_calls(
        &self,
        router: &Router,
        lineage: &[Symbol],
        statement: Site<'g>,
    ) -> Vec<Site<'g>> {
        let world = self.world;
        let is_filter = |node: &Node| {
            let mut names = router.filters.iter().chain(&router.skips);
            callee_name(*node).is_some_and(|callee| names.any(|name| name == callee))
        };
        if let Some(call) = statement.node.walk().find(is_filter) {
            return vec![statement.with(call)];
        }
        let name = callee_name(statement.node).unwrap_or(statement.node.text());
        let definition = lineage.iter().find_map(|own| {
            let mut members = world.summary(own.file)?.members(own.decl);
            let (decl, _) = members.find(|(_, member)| member.name == name)?;
            world.site(Symbol { decl, ..*own })
        });
        let Some(definition) = definition else {
            return Vec::new();
        };
        let calls = definition.node.walk().filter(is_filter);
        calls.map(|call| definition.with(call)).collect()
    }
}

/// Adds the `filters` that `call` names to `guards`, or takes them away.
fn apply_filter(
    router: &Router,
    statement: Site,
    call: Site,
    filters: Vec<Filter>,
    guards: &mut Vec<Guard>,
) {
    let callee = callee_name(call.node).unwrap_or_default();
    let names: Vec<String> = filters.iter().map(|(name, _)| name.clone()).collect();
    let mut arguments = statement
        .node
        .all(Role::Arg)
        .chain(call.node.all(Role::Arg));
    let is_conditional = arguments.any(|argument| matches!(argument.name(), Some("if" | "unless")));
    if !router.skips.iter().any(|skip| skip == callee) {
        // A filter that is declared again moves to the end.
        guards.retain(|guard| !names.contains(&guard.name) || guard.name.starts_with(INLINE));
        let suffix = if is_conditional { CONDITIONAL } else { "" };
        for (name, runs) in filters {
            guards.push(Guard {
                runs,
                ..named(&format!("{name}{suffix}"), statement)
            });
        }
    } else if is_conditional {
        for guard in guards
            .iter_mut()
            .filter(|guard| names.contains(&guard.name))
        {
            guard.name += CONDITIONAL;
        }
    } else {
        guards.retain(|guard| !names.contains(&guard.name));
    }
}

/// The arguments of `call` that name filters.
fn filter_arguments<'t>(router: &Router, call: Node<'t>) -> Vec<Node<'t>> {
    let mut nodes = Vec::new();
    for argument in call.all(Role::Arg) {
        match argument.kind() {
            Kind::Pair | Kind::Spread => continue,
            Kind::List => nodes.extend(argument.children()),
            // Elixir's `plug :name when …`
            Kind::Binary => nodes.extend(argument.children().next()),
            _ => nodes.push(argument),
        }
        if !router.filter_lists {
            break;
        }
    }
    nodes
}

fn callee_name(node: Node<'_>) -> Option<&str> {
    if node.kind() != Kind::Call {
        return None;
    }
    let callee = node.get(Role::Callee)?;
    callee.name().or(Some(callee.identifier()))
}

/// The calls that a class makes as it is declared or made, any of which may add a filter: its own,
/// those of the pack's blocks, and those of its constructor.
fn statements<'t>(router: &Router, class: Node<'t>) -> Vec<Node<'t>> {
    if router.filters.is_empty() {
        return Vec::new();
    }
    let body = |node: Node<'t>| node.all(Role::Body).flat_map(Node::children);
    let mut statements = Vec::new();
    for member in body(class) {
        let callee = callee_name(member);
        if router.filter_blocks.iter().any(|name| callee == Some(name)) {
            statements.extend(member.get(Role::Arg).into_iter().flat_map(body));
        } else if member.tag() == Tag::Constructor {
            statements.extend(body(member));
        } else {
            statements.push(member);
        }
    }
    statements.retain(|statement| matches!(statement.kind(), Kind::Call | Kind::Name));
    statements
}

/// Whether `only`, `except` or Elixir's `when action in` leaves a filter in force for `action`.
fn covers(statement: Node, action: Option<&str>) -> bool {
    let is_action = |node: Node| {
        matches!(node.kind(), Kind::Key | Kind::Str | Kind::Text) && Some(word(node)) == action
    };
    let lists = |node: Node| node.walk().any(is_action);
    statement.walk().all(|node| {
        let name = node.get(Role::Name).map(word).or(callee_name(node));
        match (node.kind(), name) {
            (Kind::Pair, Some(key @ ("only" | "except"))) => {
                node.get(Role::Value).is_some_and(lists) == (key == "only")
            }
            (Kind::Call, Some(key @ ("only" | "except"))) => {
                node.all(Role::Arg).any(lists) == (key == "only")
            }
            (Kind::Binary, _) if node.children().next().map(Node::text) == Some("action") => {
                lists(node) == matches!(node.tag(), Tag::In | Tag::Equal)
            }
            _ => true,
        }
    })
}
