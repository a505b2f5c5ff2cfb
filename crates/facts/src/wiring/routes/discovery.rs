//! Classes whose routes no call names: those that a framework finds by their base, and those that
//! the repository's own scan finds by reflection.

use coderec_packs::{ClassRouter, Dialect, Join, Names, Selector};
use coderec_semantic::Symbol;
use coderec_semantic::value::{
    Closure, Invocation, Item, Opaque, PartialText, RouterKind, Site, Val,
};
use coderec_syntax::{DeclKind, Kind, Node, Role, Tag};

use super::blocks::is_jvm_or_dotnet;
use super::builder::RouteBuilder;
use super::class_guards::GuardQuery;
use super::prefixes::Given;
use super::tree::Handler;
use super::{guards, paths};
use crate::wiring::rules::Rule;

#[derive(Default)]
pub(super) struct Discovery {
    /// The class for which a scan is being run.
    scanned: Option<Symbol>,
    /// The version that the class which is being run has asked for.
    pub revision: Option<PartialText>,
}

impl<'g> RouteBuilder<'_, 'g> {
    /// Runs each class that a pack takes for a router.
    pub fn run_discovered_classes(&mut self) {
        let world = self.world;
        for &kind in &world.rules.routers {
            let Some(rule) = &kind.router.classes else {
                continue;
            };
            if kind.router.dialect == Some(Dialect::Repositories) {
                self.add_repositories(kind, rule);
                continue;
            }
            let default_revisions =
                self.given_in_code(kind.framework, &rule.default_revision, &Selector::default());
            for class in self.concrete_heirs(&rule.base) {
                // The classes of other languages are run by their bodies.
                if let Some(site) = world
                    .site(class)
                    .filter(|site| is_jvm_or_dotnet(site.unit.family))
                {
                    self.fuelled(site.unit, |this| {
                        this.run_discovered(kind, rule, class, site, &default_revisions)
                    });
                }
            }
        }
    }

    fn run_discovered(
        &mut self,
        kind: RouterKind<'g>,
        rule: &ClassRouter,
        class: Symbol,
        site: Site<'g>,
        default_revisions: &[Given<'g>],
    ) {
        let world = self.world;
        let programs = self.host.programs.clone();
        let home = programs.home(&site.unit.path);
        let registration = self.host.live().find(|(_, branch)| {
            rule.registered_by.has(branch.call) && programs.runs_with(home, &branch.site.unit.path)
        });
        let parent = registration.map(|(id, _)| id);
        let name = site.with(site.node.get(Role::Name).unwrap_or(site.node));
        let id = self.add_branch(kind, name, parent);
        self.branch(id).is_root = parent.is_none();
        for mapping in self.mappings(site) {
            let normal =
                |path: &PartialText| path.derive(&paths::of_router(&path.text, kind.router));
            self.branch(id)
                .paths
                .extend(mapping.paths.iter().map(normal));
            self.branch(id).methods.extend(mapping.methods);
        }
        self.branch(id).guards = self.class_guards(kind.router, class, GuardQuery::default());
        self.include_class(kind, id, class);
        self.include_annotated(kind, id, site);
        self.add_field_guards(&rule.guard_fields, id, class);
        for name in &rule.setup {
            if let Some(method) = self.method_of(class, name) {
                let args = self.routers_for(method.site, id);
                self.in_group(kind, id, |this| _ = this.invoke(&method, Some(&args)));
            }
        }
        let mut defaults = default_revisions.iter();
        let default = defaults.find(|given| programs.runs_with(home, given.file));
        let revision = self.host.discovery.revision.take();
        let revision = revision.or_else(|| default.map(|given| given.path.clone()));
        if let Some(revision) = revision.filter(|number| &*number.text != "0") {
            self.add_revision(kind, id, &revision);
        }
        let mut handlers = rule.handlers.iter();
        let handler = handlers.find_map(|name| world.site(self.action(class, Some(name))?));
        let branch = self.branch(id);
        if !rule.handlers.is_empty() && !branch.paths.is_empty() {
            branch.handler = Some(handler.map_or(Handler::Class(class, None), Handler::Function));
        }
    }

    /// Includes each class that an annotation at `site` names as a step would, as `[Group<Staff>]` does.
    fn include_annotated(&mut self, kind: RouterKind<'g>, id: usize, site: Site<'g>) {
        for annotation in self.annotations(site) {
            let mut steps = kind.router.steps.iter();
            if let Some(step) = steps.find(|step| step.call.has(annotation.call.method))
                && let Some(included) = annotation.call.one(&step.includes)
                && let Some(class) = included.val.as_type()
            {
                self.include_class(kind, id, class);
            }
        }
    }

    /// Gives a branch the guards that the constructors of `class` assign to one of `fields`.
    fn add_field_guards(&mut self, fields: &Names, id: usize, class: Symbol) {
        if fields.is_empty() {
            return;
        }
        let world = self.world;
        let lineage = self.own_lineage(class);
        for site in lineage.into_iter().filter_map(|own| world.site(own)) {
            let members = site.node.all(Role::Body).flat_map(Node::children);
            let constructors = members.filter(|member| member.tag() == Tag::Constructor);
            for node in constructors.flat_map(Node::walk) {
                if node.kind() == Kind::Assign
                    && let Some(target) = node.get(Role::Target)
                    && fields.has(target.text().trim_start_matches("this."))
                    && let Some(value) = node.get(Role::Value)
                {
                    let at = self.beside(site.with(node));
                    let guard = guards::guard(&self.item(value, at));
                    self.branch(id).guards.push(guard);
                }
            }
        }
    }

    /// Puts a version after the paths of a branch or, where the options ask for that, before them.
    fn add_revision(&mut self, kind: RouterKind<'g>, id: usize, number: &PartialText) {
        let programs = self.host.programs.clone();
        let options = programs.mentions(kind.framework, ["PrependToRoute"].into_iter());
        let version = PartialText::new("v").join(number);
        let branch = self.branch(id);
        if options.is_empty() {
            for path in &mut branch.paths {
                *path = paths::join(path, &version, Join::Slash);
            }
        } else {
            let later = branch.lead.take().unwrap_or_default();
            branch.lead = Some(paths::join(&version, &later, Join::Slash));
        }
    }

    /// Runs the constructors of `class` on a branch. What they give to the library's base is the step
    /// called `base`, and a type argument of that base is a class around this one.
    pub fn include_class(&mut self, kind: RouterKind<'g>, id: usize, class: Symbol) {
        let world = self.world;
        let mut lineage = self.own_lineage(class);
        lineage.retain(|own| own.get(world.project).kind == DeclKind::Class);
        let Some(furthest) = lineage.last().and_then(|own| world.site(*own)) else {
            return;
        };
        if self.running.contains(&furthest.key()) {
            return;
        }
        self.running.push(furthest.key());
        if let Some(call) = lineage.last().and_then(|own| self.base_call(*own)) {
            self.route_call(&Invocation {
                method: "base",
                receiver: Some(Item::new(Val::Router(kind, id), call.site)),
                ..call
            });
        }
        for site in lineage.into_iter().rev().filter_map(|own| world.site(own)) {
            let mut members = site.node.all(Role::Body).flat_map(Node::children);
            if let Some(constructor) = members.find(|member| member.tag() == Tag::Constructor) {
                let function = Closure::new(site.with(constructor), self.top(site.unit).frame);
                self.in_group(kind, id, |this| _ = this.invoke(&function, None));
            }
        }
        let is_included = self.branch(id).site.unit.id != furthest.unit.id
            || !furthest.contains(self.branch(id).site.node.id());
        let base = furthest.node.get(Role::Base).filter(|_| is_included);
        if let Some(outer) = base.and_then(|base| base.get(Role::TypeArg)?.path())
            && let Some(outer) = self.class_named("", &outer.join("."), furthest)
            && kind
                .router
                .steps
                .iter()
                .any(|step| !step.includes.is_empty())
            && self.own_lineage(class).len() == 1
        {
            self.include_class(kind, id, outer);
        }
        self.running.pop();
    }

    fn method_of(&mut self, class: Symbol, name: &str) -> Option<Closure<'g>> {
        let method = self.action(class, Some(name))?;
        self.symbol(method).as_function().cloned()
    }

    /// The kind of router that a parameter is declared as.
    fn declared_router(&self, parameter: Site<'g>) -> Option<RouterKind<'g>> {
        let name = parameter.node.get(Role::Type)?.path()?.join(".");
        let mut rules = self.world.rules.at(parameter.unit.family, &name);
        rules.find_map(|rule| match rule {
            Rule::RouterType(kind, _) => Some(kind),
            _ => None,
        })
    }

    /// Arguments for `function` that give the branch `id` to each parameter which is a router.
    fn routers_for(&self, function: Site<'g>, id: usize) -> Vec<Item<'g>> {
        let mut args = Vec::new();
        for parameter in function
            .node
            .all(Role::Param)
            .map(|node| function.with(node))
        {
            let router = self
                .declared_router(parameter)
                .map(|kind| Val::Router(kind, id));
            args.push(Item::new(router.unwrap_or_default(), parameter));
        }
        args
    }

    /// A method with no body that is given a router is run as each subtype implements it.
    pub fn run_implementations(&mut self, function: Site<'g>, call: &Invocation<'g>) {
        let receiver = call.receiver.iter();
        if !is_jvm_or_dotnet(function.unit.family)
            || !receiver
                .chain(call.args.iter())
                .any(|arg| arg.val.as_router().is_some())
        {
            return;
        }
        let world = self.world;
        let (None, Some(name)) = (function.node.get(Role::Body), function.node.name()) else {
            return;
        };
        let Some(base) = world
            .around(function)
            .and_then(|own| world.class_around(own))
        else {
            return;
        };
        let programs = self.host.programs.clone();
        let home = programs.home(&self.stack.first().unwrap_or(&call.site).unit.path);
        let scanned = self.host.discovery.scanned;
        for class in self.concrete_subtypes(base) {
            if scanned.is_none_or(|scanned| scanned == class)
                && programs.runs_with(home, &world.project[class.file].path)
                && let Some(method) = self.method_of(class, name)
            {
                self.invoke(&method, Some(&call.args));
            }
        }
    }

    /// Runs `function` once for each class that it finds by reflection, if it is such a scan.
    pub fn run_scan(&mut self, function: &Closure<'g>, call: &Invocation<'g>) -> Option<Val<'g>> {
        if self.host.discovery.scanned.is_some() {
            return None;
        }
        let site = function.site;
        let at = self.beside(site);
        let is_type = |node: &Node| node.kind() == Kind::Cast && node.tag() == Tag::Path;
        let mut named = site.node.walk().filter(is_type);
        let base = named.find_map(|node| self.eval(node, at).as_type())?;
        let programs = self.host.programs.clone();
        let home = programs.home(&call.site.unit.path);
        let mut classes = self.concrete_subtypes(base);
        classes.retain(|class| {
            programs.runs_with(home, &self.world.project[class.file].path)
                && self.routing_method(*class).is_some()
        });
        let mut result = None;
        for class in classes {
            self.host.discovery.scanned = Some(class);
            self.stack.push(call.site);
            result = Some(self.invoke(function, Some(&call.args)));
            self.stack.pop();
        }
        self.host.discovery.scanned = None;
        result
    }

    /// The first method of a class that takes a router.
    fn routing_method(&mut self, class: Symbol) -> Option<Closure<'g>> {
        let site = self.world.site(class)?;
        let takes_router = |member: &Node<'g>| {
            let mut parameters = member.all(Role::Param);
            parameters.any(|parameter| self.declared_router(site.with(parameter)).is_some())
        };
        let method = site
            .node
            .all(Role::Body)
            .flat_map(Node::children)
            .find(takes_router)?;
        Some(Closure::new(site.with(method), self.top(site.unit).frame))
    }

    /// The value of a call of .NET's reflection on the class that is being scanned.
    pub fn reflective_call(&mut self, call: &Invocation<'g>) -> Option<Val<'g>> {
        let class = self.host.discovery.scanned?;
        match call.method {
            "Invoke" => {
                let args = call.args.last()?.each();
                args.iter().find_map(|arg| arg.val.as_router())?;
                let method = self.routing_method(class)?;
                Some(self.invoke(&method, Some(args)))
            }
            "GetValue" => {
                let property = call.receiver.as_ref()?.val.as_opaque()?;
                let field = self.declaration(class, property.arguments().first()?.val.known()?)?;
                let is_own = self.world.class_around(field) == Some(class);
                Some(if is_own {
                    self.symbol(field)
                } else {
                    Val::text("")
                })
            }
            _ => None,
        }
    }

    /// The value of `type.Name` in a scan, and of `value.GetType().Name`.
    pub fn reflected_name(&mut self, member: &Opaque<'g>) -> Option<Val<'g>> {
        let owner = member.name.strip_suffix(".Name")?;
        let class = if Names::last(owner) == "GetType" {
            let object = member.from.chain().find_map(|val| match val {
                Val::Object(object) => Some(self.objects[*object].class),
                _ => None,
            });
            self.host.discovery.scanned.or(object)?
        } else {
            self.host
                .discovery
                .scanned
                .filter(|_| member.from.is_unknown())?
        };
        let name = class.get(self.world.project).name.as_str();
        // A class that overrides a text of its base may go by that instead.
        let site = self.world.site(class)?;
        let mut members = site.node.all(Role::Body).flat_map(Node::children);
        let is_renamed = members.any(|member| {
            member.kind() == Kind::Field && member.text().contains("override string")
        });
        Some(Val::Text(if is_renamed {
            PartialText::hole(name)
        } else {
            PartialText::new(name)
        }))
    }
}
