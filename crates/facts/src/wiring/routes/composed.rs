//! The repository's own annotations and base classes, and what they stand for.

use std::rc::Rc;

use coderec_packs::{GuardKind, Names, Router};
use coderec_semantic::value::{FunctionId, Invocation, RouterKind, Site, Val};
use coderec_semantic::{Lookup, Resolution, Symbol, Target};
use coderec_source::Anchor;
use coderec_syntax::{DeclKind, Kind, Modifiers, Node, Role, Space, Tag};

use super::blocks::is_jvm_or_dotnet;
use super::builder::RouteBuilder;
use super::guards::written;
use super::{Guard, GuardCode, Route};

/// Annotations are followed through this many others.
const MAX_COMPOSED: u8 = 3;

#[derive(Clone)]
pub(super) struct Annotation<'g> {
    /// Its name, if a library declares it.
    pub name: Option<Rc<str>>,
    /// Its declaration, if the repository has that.
    pub own: Option<Symbol>,
    pub call: Invocation<'g>,
}

/// Whether `name` is one of `names`. One that a wildcard imports has only its last part.
pub(super) fn is_one_of(names: &Names, name: &str) -> bool {
    names.has(name) || names.iter().any(|known| Names::last(known) == name)
}

impl Annotation<'_> {
    pub fn is(&self, names: &Names) -> bool {
        self.name
            .as_ref()
            .is_some_and(|name| is_one_of(names, name))
    }
}

impl<'g> RouteBuilder<'_, 'g> {
    /// The annotations that are written on a declaration.
    pub fn annotations(&mut self, site: Site<'g>) -> Vec<Annotation<'g>> {
        let decorators = site.node.all(Role::Decorator);
        let values = decorators.filter_map(|node| node.get(Role::Value));
        values
            .map(|node| self.annotation(site.with(node)))
            .collect()
    }

    /// The annotation whose expression is at `key`, if that is one.
    pub fn annotation_at(&mut self, (file, node): FunctionId) -> Option<Annotation<'g>> {
        let site = self.world.unit(file)?.site(node);
        let parent = site.path_from_root().into_iter().nth_back(1)?;
        (parent.node.kind() == Kind::Decorator).then(|| self.annotation(site))
    }

    fn annotation(&mut self, site: Site<'g>) -> Annotation<'g> {
        let at = self.beside(site);
        let (callee, call) = self.parts(site.node, at);
        let callee = self.callee(callee, &call, at);
        let mut own = callee.as_type();
        // C# lets an attribute leave out the end of its name.
        if own.is_none()
            && let Resolution::Own(Target::Decl(class)) =
                self.look_up_name(site, &format!("{}Attribute", call.method), Space::Type)
        {
            own = Some(class);
        }
        let external = callee.as_opaque().filter(|_| own.is_none());
        Annotation {
            name: external.map(|external| external.name.clone()),
            own,
            call,
        }
    }

    /// The library's annotations on a declaration, and those that the repository's own stand for.
    /// The second are placed at the use, and have its arguments before their own.
    pub fn library_annotations(&mut self, site: Site<'g>) -> Vec<(Rc<str>, Invocation<'g>)> {
        if !is_jvm_or_dotnet(site.unit.family) {
            let decorators = self.decorators(site).into_iter();
            return decorators
                .filter_map(|(name, call)| Some((name?, call)))
                .collect();
        }
        let mut found = Vec::new();
        for used in self.annotations(site) {
            let Some(own) = used.own else {
                found.extend(used.name.map(|name| (name, used.call)));
                continue;
            };
            for (name, mut call) in self.stood_for(own, MAX_COMPOSED) {
                call.site = used.call.site;
                if !used.call.args.is_empty() {
                    let named = call.args.iter().filter(|arg| arg.key.is_some());
                    let named = named.filter(|arg| !arg.has_key("value") && !arg.has_key("path"));
                    call.args = used.call.args.iter().chain(named).cloned().collect();
                }
                found.push((name, call));
            }
        }
        found
    }

    /// The library's annotations that one of the repository's has, or that it extends.
    fn stood_for(&mut self, own: Symbol, depth: u8) -> Vec<(Rc<str>, Invocation<'g>)> {
        let Some(site) = self.world.site(own).filter(|_| depth > 0) else {
            return Vec::new();
        };
        let mut found = Vec::new();
        for meta in self.annotations(site) {
            match meta.own {
                Some(inner) => found.extend(self.stood_for(inner, depth - 1)),
                None => found.extend(meta.name.map(|name| (name, meta.call))),
            }
        }
        for base in self.external_lineage(own) {
            let name = base.trim_end_matches("Attribute");
            let mut call = self.base_call(own).unwrap_or_else(|| bare_call(site));
            // The method of a route may be in the name of its attribute.
            let mut bases = site.node.all(Role::Base).map(Node::text);
            call.method = bases.find(|text| text.contains(name)).unwrap_or_default();
            found.push((name.into(), call));
        }
        found
    }

    /// The call by which a class initialises its base.
    pub fn base_call(&mut self, class: Symbol) -> Option<Invocation<'g>> {
        let site = self.world.site(class)?;
        let at = self.beside(site);
        // A primary constructor has the arguments beside the base.
        let args: Vec<Node> = site.node.all(Role::Arg).collect();
        if !args.is_empty() {
            let args: Vec<_> = args.into_iter().map(|arg| self.item(arg, at)).collect();
            return Some(bare_call(site).with_args(args));
        }
        let members = site.node.all(Role::Body).flat_map(Node::children);
        let constructors = members.filter(|member| member.tag() == Tag::Constructor);
        let mut calls = constructors.filter_map(|constructor| constructor.get(Role::Init));
        let call = calls.find(|call| {
            let callee = call.get(Role::Callee);
            callee.is_some_and(|callee| callee.kind() == Kind::Super)
        })?;
        Some(self.parts(call, at).1)
    }

    /// The declarations of a type and of all that it inherits from in the repository, the nearest
    /// first. A partial type has several.
    pub fn declarations_of(&mut self, class: Symbol) -> Vec<Symbol> {
        let lookup = Lookup::new(self.world.graph);
        let mut all = Vec::new();
        for own in self.own_lineage(class) {
            all.push(own);
            if own
                .get(self.world.project)
                .modifiers
                .contains(Modifiers::PARTIAL)
            {
                all.extend(lookup.parts(own).into_iter().filter(|part| *part != own));
            }
        }
        all
    }

    fn is_concrete(&self, class: Symbol) -> bool {
        let decl = class.get(self.world.project);
        decl.kind == DeclKind::Class && !decl.modifiers.contains(Modifiers::ABSTRACT)
    }

    /// The classes that can be made, and that inherit from one of a library's `bases`.
    pub fn concrete_heirs(&mut self, bases: &'g Names) -> Vec<Symbol> {
        let mut heirs = self
            .host
            .programs
            .possible_heirs(bases.iter().map(Names::last));
        heirs.retain(|class| {
            let lineage = self.external_lineage(*class);
            self.is_concrete(*class) && lineage.iter().any(|base| is_one_of(bases, base))
        });
        heirs
    }

    /// The same for a type of the repository.
    pub fn concrete_subtypes(&mut self, base: Symbol) -> Vec<Symbol> {
        let name = base.get(self.world.project).name.as_str();
        let mut heirs = self.host.programs.possible_heirs([name].into_iter());
        heirs.retain(|class| self.is_concrete(*class) && self.own_lineage(*class).contains(&base));
        heirs
    }

    /// The router that a route belongs to. That of a page is the first of its pack.
    pub fn kind_of(&self, route: &Route) -> Option<RouterKind<'g>> {
        if let Some(branch) = route.branch {
            return Some(self.host.branches[branch].kind);
        }
        let mut kinds = self.world.rules.routers.iter().copied();
        kinds.find(|kind| route.is_page && kind.framework.pack.name == route.framework)
    }

    /// The repository's own annotations on the handler of a route, on its class and on its parameters,
    /// with the types of those, and the guards that the annotations stand for.
    pub fn annotation_guards(&mut self, route: &Route) -> (Vec<Symbol>, Vec<Guard>) {
        let world = self.world;
        let has_annotations = |symbol: &Symbol| {
            let family = world.project[symbol.file].family();
            family.is_some_and(is_jvm_or_dotnet)
        };
        let (Some(kind), Some(symbol)) =
            (self.kind_of(route), route.symbol.filter(has_annotations))
        else {
            return Default::default();
        };
        let handler = match &route.closure {
            Some(closure) => world
                .unit(closure.file)
                .map(|unit| unit.site(closure.nodes.start)),
            None => world.site(symbol),
        };
        let classes = self
            .controller_of(route)
            .map(|class| self.declarations_of(class));
        let classes = classes.into_iter().flatten().rev();
        let mut sites: Vec<Site> = classes.filter_map(|class| world.site(class)).collect();
        sites.extend(handler);
        let mut annotations = Vec::new();
        let mut guards = Vec::new();
        for site in sites {
            for used in self.annotations(site) {
                annotations.extend(used.own);
                guards.extend(self.guards_behind(kind.router, &used));
            }
        }
        if let Some(class) = self.controller_of(route) {
            guards.extend(self.controller_hooks(kind.router, class));
        }
        for parameter in handler.iter().flat_map(|site| site.node.all(Role::Param)) {
            let site = handler.map(|handler| handler.with(parameter));
            let used = site.map(|site| self.annotations(site)).unwrap_or_default();
            annotations.extend(used.iter().filter_map(|used| used.own));
            if let Some(site) = site
                && let Some(written) = parameter.get(Role::Type).and_then(Node::path)
            {
                annotations.extend(self.type_at(&written.join("."), site));
            }
            for annotation in used.iter().filter(|used| used.is(&kind.router.guards)) {
                let mut guard = written(annotation.call.site);
                let declared = parameter.get(Role::Type).and_then(Node::path);
                if declared.is_some_and(|path| path.last() == Some(&"Optional")) {
                    guard.runs = GuardCode::Stated(GuardKind::Optional, Vec::new());
                }
                guards.push(guard);
            }
        }
        guards.retain(|guard| {
            route
                .guards
                .iter()
                .all(|own| own.anchor != guard.anchor || own.runs != guard.runs)
        });
        (annotations, guards)
    }

    /// The methods of a controller that run before each of its actions.
    fn controller_hooks(&mut self, router: &Router, class: Symbol) -> Vec<Guard> {
        let world = self.world;
        let mut guards = Vec::new();
        for name in &router.view_hooks {
            if let Some(method) = self.action(class, Some(name))
                && let Some(site) = world.site(method)
            {
                let anchor = Anchor::line(&site.unit.path, site.line());
                guards.push(Guard::at(
                    name.clone(),
                    anchor,
                    GuardCode::Method { class, method },
                ));
            }
        }
        guards
    }

    /// The guards that one annotation brings from elsewhere: the filter that it is or names, or the
    /// library's guards that it stands for.
    fn guards_behind(&mut self, router: &Router, used: &Annotation<'g>) -> Vec<Guard> {
        let guard = written(used.call.site);
        let running = |class| Guard {
            runs: GuardCode::Class(class),
            ..guard.clone()
        };
        let Some(own) = used.own else {
            let named = used
                .is(&router.filter_bases)
                .then(|| class_given(&used.call));
            return Vec::from_iter(named.flatten().map(running));
        };
        let bases = self.external_lineage(own);
        let mut bases = bases.iter().map(|base| base.trim_end_matches("Attribute"));
        if bases.any(|base| is_one_of(&router.filter_bases, base)) {
            let named = self.base_call(own).and_then(|call| class_given(&call));
            return vec![running(named.unwrap_or(own))];
        }
        let mut guards = Vec::new();
        for (name, call) in self.stood_for(own, MAX_COMPOSED) {
            if router.guards.has(&name) || router.exemptions.has(&name) {
                let mut guard = guard.clone();
                match self.annotation_at(call.site.key()) {
                    Some(_) => guard.expression = Some(call.site.key()),
                    None => guard.runs = GuardCode::Library(name.to_string()),
                }
                guards.push(guard);
            }
        }
        guards
    }
}

fn bare_call(site: Site<'_>) -> Invocation<'_> {
    Invocation {
        site,
        method: "",
        receiver: None,
        types: Vec::new(),
        args: [].into(),
    }
}

/// The class of the repository that a call is given first, as an argument or as a type argument.
fn class_given(call: &Invocation) -> Option<Symbol> {
    match call.types.first().or(call.args.first())?.val {
        Val::Type(class) => Some(class),
        _ => None,
    }
}
