//! The guards of a view that no call puts before it: its bases, its hooks and its policies.

use coderec_packs::{GuardKind, Protocol, Router, ViewPolicy};
use coderec_semantic::value::{Item, RouterKind, Site, UNKNOWN, Val};
use coderec_semantic::{Framework, Symbol, Target};
use coderec_source::Anchor;
use coderec_syntax::{Kind, Role};

use super::builder::RouteBuilder;
use super::choices::{Choice, Request};
use super::flatten::Inherited;
use super::guards::{CONDITIONAL, guard, named, written};
use super::tree::{Branch, Handler};
use super::{Guard, GuardCode, Route, paths};

/// The methods with which a request only reads.
pub(super) const READING_METHODS: [&str; 3] = ["GET", "HEAD", "OPTIONS"];

/// What answers a route.
#[derive(Clone, Copy)]
enum View<'g> {
    Function(Site<'g>),
    Class(Symbol),
}

/// A guard that stands for a policy which cannot be read.
pub(super) fn unreadable(name: &str, anchor: Anchor) -> Guard {
    let runs = GuardCode::Stated(GuardKind::Unknown, Vec::new());
    Guard::at(name.to_owned(), anchor, runs)
}

impl<'g> RouteBuilder<'_, 'g> {
    /// Adds the guards that depend on the handler and the method of one finished route.
    pub fn complete_guards(
        &mut self,
        branch: &Branch<'g>,
        handler: &Handler<'g>,
        inherited: &Inherited<'g>,
        route: &mut Route,
    ) {
        self.add_view_guards(branch, handler, inherited, route);
        self.unfold_decorators(branch.kind.router, route);
    }

    fn add_view_guards(
        &mut self,
        branch: &Branch<'g>,
        handler: &Handler<'g>,
        inherited: &Inherited<'g>,
        route: &mut Route,
    ) {
        let router = branch.kind.router;
        self.apply_authenticators(inherited, route);
        self.apply_route_class(inherited, route);
        let view = match handler {
            Handler::Function(function) => {
                self.apply_exclusions(router, *function, inherited, route);
                self.apply_class_dependencies(router, *function, route);
                self.apply_providers(router, *function, inherited, route);
                let extractors = self.extractors(router, *function);
                route.guards.extend(extractors);
                View::Function(*function)
            }
            Handler::Class(class, _) if !router.views.is_empty() => {
                self.apply_bases(router, *class, route);
                self.apply_hooks(router, *class, route);
                View::Class(*class)
            }
            // A library's view may be one that a guard of the whole application passes by.
            _ => {
                for guard in &mut route.guards {
                    let mut policies = router.view_policies.iter();
                    if policies.any(|policy| policy.lifts.has(&guard.name)) {
                        *guard = unreadable(&guard.name, guard.anchor.clone());
                    }
                }
                return;
            }
        };
        for policy in &router.view_policies {
            self.apply_policy(branch, policy, view, route);
        }
    }

    /// Gives a route the protocol of its class's bases, and a guard for each that is not known.
    fn apply_bases(&mut self, router: &Router, class: Symbol, route: &mut Route) {
        for base in self.external_lineage(class) {
            let mut views = router.views.iter().filter(|view| view.base.has(&base));
            if let Some(protocol) = views.find_map(|view| view.protocol) {
                route.protocol = protocol;
            }
        }
        if route.protocol != Protocol::Http {
            route.method.clear();
        }
        if router.inert_bases.is_empty() {
            return;
        }
        let world = self.world;
        let lineage = self.own_lineage(class).into_iter();
        for site in lineage.filter_map(|own| world.site(own)) {
            let at = self.beside(site);
            for base in site.node.all(Role::Base) {
                if let Val::Opaque(external) = self.eval(base, at)
                    && base.kind() != Kind::Pair
                    && !router.guards.has(&external.name)
                    && !Framework::names_package(&router.inert_bases, &external.name)
                {
                    route.guards.push(written(site.with(base)));
                }
            }
        }
    }

    /// The declarations of the method `name` in a class and its bases, the nearest first.
    fn overrides(&mut self, class: Symbol, name: &str) -> Vec<Symbol> {
        let mut methods = Vec::new();
        for own in self.own_lineage(class) {
            let method = self.action(own, Some(name));
            methods.extend(method.filter(|method| !methods.contains(method)));
        }
        methods
    }

    /// Adds the methods that run before an action, each behind its decorators.
    fn apply_hooks(&mut self, router: &Router, class: Symbol, route: &mut Route) {
        let world = self.world;
        for name in &router.view_hooks {
            for method in self.overrides(class, name) {
                let Some(site) = world.site(method) else {
                    continue;
                };
                let decorators = self.own_guards(router, site, |_, _| true);
                route.guards.extend(decorators);
                let anchor = Anchor::line(&site.unit.path, method.get(world.project).line);
                let runs = GuardCode::Method { class, method };
                let hook = Guard::at(method.qualified(world.project), anchor, runs);
                route.guards.push(hook);
                if !hands_on(site, name) {
                    break;
                }
            }
        }
        // An action that is inherited from another file is shown as its class, and keeps its guards.
        if route.symbol == Some(class)
            && let Some((_, action)) = route.handler_name.rsplit_once('.')
            && let Some(method) = self.action(class, Some(action))
            && let Some(site) = world.site(method)
        {
            let decorators = self.own_guards(router, site, |_, _| true);
            route.guards.extend(decorators);
        }
    }

    /// Whether the class has a method `name` that takes every request, and does not hand it on.
    pub fn dispatches_alone(&mut self, class: Symbol, name: &str) -> bool {
        let world = self.world;
        let mut sites = self.overrides(class, name).into_iter();
        sites.any(|method| world.site(method).is_none_or(|site| !hands_on(site, name)))
    }

    fn apply_policy(
        &mut self,
        branch: &Branch<'g>,
        policy: &'g ViewPolicy,
        view: View<'g>,
        route: &mut Route,
    ) {
        let router = branch.kind.router;
        let marks = match view {
            View::Class(class) => self.external_lineage(class),
            View::Function(function) => {
                let decorators = self.decorators(function).into_iter();
                decorators.filter_map(|(name, _)| name).collect()
            }
        };
        let mut marks = marks
            .iter()
            .filter(|name| Framework::names_package(&policy.packages, name));
        if marks.clone().next().is_some() {
            route.guards.retain(|guard| !policy.lifts.has(&guard.name));
        }
        // Any other base of the package may have a list of its own.
        let has_default = marks.any(|name| {
            matches!(view, View::Function(_)) || router.views.iter().any(|view| view.base.has(name))
        });
        let guards = match self.own_list(branch, policy, view, route) {
            Some(guards) => guards,
            None if has_default => self.default_list(branch.kind, policy),
            None => Vec::new(),
        };
        for mut guard in guards {
            let is_for_writes =
                matches!(&guard.runs, GuardCode::Library(name) if policy.writes_only.has(name));
            let kind = match route.method.as_str() {
                _ if !is_for_writes => policy.kind,
                paths::ANY => Some(GuardKind::Unknown),
                method if READING_METHODS.contains(&method) => Some(GuardKind::Optional),
                _ => Some(GuardKind::Authentication),
            };
            if let Some(kind) = kind {
                guard.runs = GuardCode::Stated(kind, Vec::new());
            }
            let for_object = self.object_check(policy, &guard, route);
            route.guards.push(guard);
            route.guards.extend(for_object);
        }
    }

    /// The method with which `listed` checks an object. It runs only if the view asks for one.
    fn object_check(
        &mut self,
        policy: &ViewPolicy,
        listed: &Guard,
        route: &Route,
    ) -> Option<Guard> {
        let GuardCode::Class(class) = listed.runs else {
            return None;
        };
        let name = policy
            .object_method
            .as_ref()
            .filter(|_| route.path.contains('{'))?;
        let method = self.action(class, Some(name))?;
        let runs = GuardCode::Predicate(self.world.site(method)?.key());
        let name = method.qualified(self.world.project) + CONDITIONAL;
        Some(Guard::at(name, listed.anchor.clone(), runs))
    }

    /// The list that a view gives for itself, if it does.
    fn own_list(
        &mut self,
        branch: &Branch<'g>,
        policy: &ViewPolicy,
        view: View<'g>,
        route: &mut Route,
    ) -> Option<Vec<Guard>> {
        let class = match view {
            View::Class(class) => class,
            View::Function(function) => {
                let mut decorators = self.decorators(function).into_iter();
                let (_, call) = decorators.find(|(name, _)| {
                    name.as_ref().is_some_and(|name| policy.decorator.has(name))
                })?;
                let decorator = Some(call.site.key());
                route.guards.retain(|guard| guard.expression != decorator);
                return Some(self.listed_guards(call.args.first()?));
            }
        };
        let request = Request {
            action: route.handler_name.rsplit_once('.').map(|(_, last)| last),
            method: Some(route.method.as_str()).filter(|method| *method != paths::ANY),
            field: &policy.field,
        };
        let choosers = policy
            .method
            .as_ref()
            .map(|name| self.overrides(class, name));
        for method in choosers.unwrap_or_default() {
            let site = self.world.site(method)?;
            match self.choice(site, request) {
                Choice::Listed(list) => return Some(self.listed_guards(&list)),
                Choice::Inherited => {}
                Choice::Unknown => {
                    let name = method.qualified(self.world.project);
                    return Some(vec![unreadable(&name, site.anchor())]);
                }
            }
        }
        let given = branch.given.iter().find(|item| item.has_key(&policy.field));
        let list = match given {
            Some(given) => given.clone(),
            None => {
                let field = self.declaration(class, &policy.field)?;
                Item::new(self.symbol(field), self.world.site(field)?)
            }
        };
        match (&list.val, request.method) {
            (Val::Map(_), Some(method)) => {
                let entry = list.val.entry(&method.to_lowercase());
                Some(
                    entry
                        .map(|list| self.listed_guards(list))
                        .unwrap_or_default(),
                )
            }
            _ => Some(self.listed_guards(&list)),
        }
    }

    /// The list that the settings give. If they give it in a way that cannot be read, it is one
    /// guard of an unknown kind.
    fn default_list(&mut self, kind: RouterKind<'g>, policy: &'g ViewPolicy) -> Vec<Guard> {
        let (Some(path), Some(settings)) = (&policy.setting, &kind.framework.pack.settings) else {
            return Vec::new();
        };
        if let Some(known) = self.host.options.defaults.get(path.as_str()) {
            return known.clone();
        }
        let (name, key) = path.split_once('.').unwrap_or((path, path));
        let table = self.setting(kind.framework, settings, name);
        let list = table.as_ref().and_then(|table| table.val.entry(key));
        let mut guards = list
            .map(|list| self.listed_guards(list))
            .unwrap_or_default();
        // Another file of settings, or a later statement, may put another list in its place.
        let mut mentions = self.mentions(kind.framework, key);
        if mentions.len() > usize::from(list.is_some()) {
            guards = Vec::from_iter(mentions.pop().map(|anchor| unreadable(key, anchor)));
        }
        self.host.options.defaults.insert(path, guards.clone());
        guards
    }

    /// The places where the product writes the `key` of a setting.
    fn mentions(&self, framework: &Framework, key: &str) -> Vec<Anchor> {
        let project = self.world.project;
        let mut anchors = Vec::new();
        for (id, file) in project.files() {
            if file.is_core()
                && framework.speaks(file.family())
                && !coderec_source::path::name(&file.path).contains("test")
                && project
                    .text(id)
                    .is_some_and(|text| text.raw().contains(key))
                && let Some(unit) = self.world.unit(id)
            {
                let nodes = unit.body.root().walk();
                let keys = nodes.filter(|node| {
                    matches!(node.kind(), Kind::Str | Kind::Key) && node.identifier() == key
                });
                anchors.extend(keys.map(|node| unit.anchor(node.span())));
            }
        }
        anchors
    }

    /// The guards in a list of classes, objects and dotted names.
    pub fn listed_guards(&mut self, list: &Item<'g>) -> Vec<Guard> {
        let Val::List(items) = &list.val else {
            return vec![unreadable(&written(list.site).name, list.site.anchor())];
        };
        let mut guards = Vec::new();
        for item in items.iter() {
            let mut listed = guard(item);
            match &item.val {
                Val::Text(name) => {
                    if let Some(Target::Decl(own)) = self.dotted_anywhere(item.site, &name.text) {
                        let runs = guard(&Item::new(self.symbol(own), item.site)).runs;
                        listed = Guard {
                            runs,
                            ..named(&name.text, item.site)
                        };
                    }
                    let mut around = item.site.path_from_root().into_iter();
                    if around.any(|outer| outer.node.kind() == Kind::If) {
                        listed.name += CONDITIONAL;
                    }
                }
                Val::Object(object) => listed.runs = GuardCode::Class(self.objects[*object].class),
                Val::Opaque(external)
                    if external.arguments().is_empty() && !external.name.starts_with(UNKNOWN) =>
                {
                    listed.runs = GuardCode::Library(external.name.to_string());
                }
                _ => {}
            }
            guards.push(listed);
        }
        guards
    }
}

/// Whether the method at `site` calls its namesake in a base.
fn hands_on(site: Site, name: &str) -> bool {
    let mut nodes = site.node.walk();
    nodes.any(|node| node.kind() == Kind::Member && node.name() == Some(name))
}
