//! The rarer ways in which a step joins its branch to others: upward, sideways, by a tuple, by a
//! class or by the members of a resource.

use coderec_packs::{Join, Protocol, Step};
use coderec_semantic::value::{Evaluator, Invocation, Item, PartialText, RouterKind, Site, Val};
use coderec_semantic::{Resolution, Symbol, Target};
use coderec_source::path;
use coderec_syntax::{DeclKind, Kind, Node, Space};

use super::arguments::{words, written_paths};
use super::builder::RouteBuilder;
use super::class_guards::GuardQuery;
use super::guards::{CONDITIONAL, guards_of};
use super::handlers::LISTED_METHODS;
use super::path_sets::{PathSet, ScopedGuard};
use super::paths;
use super::tree::{AddedGuard, Handler, Routing};
use crate::wiring::rules::Rule;

/// No real application nests its groups deeper.
const MAX_GROUPS: usize = 16;
/// An object with more fields is the state of a server, which nearly every function is given.
const MAX_ADAPTER_FIELDS: usize = 3;

/// Whether a function gives a list and calls nothing, so that it costs little to follow.
pub(super) fn is_table(function: Site) -> bool {
    let is_call = |node: Node| matches!(node.kind(), Kind::Call | Kind::New | Kind::Loop);
    let is_list = |node: Node| matches!(node.kind(), Kind::List | Kind::Record | Kind::Macro);
    !function.node.walk().any(is_call) && function.node.walk().any(is_list)
}

impl<'g> RouteBuilder<'_, 'g> {
    /// Gives a branch its version and its nesting, and puts it below the router that the call
    /// names as its parent.
    pub fn link_branch(&mut self, id: usize, step: &Step, call: &Invocation<'g>) {
        if let Some(version) = call.one(&step.version) {
            let version = version.as_text();
            let start = if version.text.starts_with('v') {
                "/"
            } else {
                "/v"
            };
            self.branch(id).lead = Some(PartialText::new(start).join(&version));
        }
        if let Some(outer) = call.one(&step.nested_in) {
            let start = match outer.val.as_router() {
                Some((_, outer)) => self
                    .branch(outer)
                    .paths
                    .first()
                    .cloned()
                    .unwrap_or_default(),
                None => outer.as_text(),
            };
            let noun = words(call, &step.noun)
                .pop()
                .unwrap_or_else(|| "nested".to_owned());
            let branch = self.branch(id);
            let name = branch.kind.router.parameter.as_deref().unwrap_or("id");
            let parameter = PartialText::new(&format!("/{{{noun}_{name}}}/"));
            for path in &mut branch.paths {
                *path = start.join(path).join(&parameter);
            }
        }
        for mounted in call.all(&step.mount) {
            self.load_module_of(mounted);
        }
        let Some((_, parent)) = call.one(&step.parent).and_then(|arg| arg.val.as_router()) else {
            return;
        };
        if self.host.holds(id, parent) || self.host.holds(parent, id) {
            return;
        }
        self.branch(parent).children.push(id);
        if step.applies.is_some() {
            for guard in std::mem::take(&mut self.branch(id).guards) {
                self.add_for_children(parent, ScopedGuard::of(guard), 0);
            }
        }
    }

    /// Runs the module that a mounted router is imported from, since that may add its routes
    /// without making it.
    fn load_module_of(&mut self, mounted: &Item<'g>) {
        let Item { val, site, .. } = mounted;
        if val.as_router().is_some()
            && site.node.kind() == Kind::Name
            && let Resolution::Own(Target::Decl(variable)) =
                self.look_up_name(*site, site.node.identifier(), Space::Value)
            && variable.file != site.unit.id
            && let Some(unit) = self.world.unit(variable.file)
        {
            self.load(unit, true);
        }
    }

    /// What a dotted name means. Settings may put any folder on the search path, so it is also
    /// looked for from the one file whose path ends as the name starts.
    pub fn dotted_anywhere(&mut self, site: Site<'g>, name: &str) -> Option<Target> {
        if let Some(found) = self.dotted(site.unit.id, name) {
            return Some(found);
        }
        let (module, last) = name.rsplit_once('.')?;
        let extension = path::extension(&site.unit.path);
        let project = self.world.project;
        let file_of = |module: &str| {
            let tail = format!("/{}.{extension}", module.replace('.', "/"));
            let mut files = project
                .files()
                .filter(|(_, file)| file.is_core() && file.path.ends_with(&tail));
            let (file, _) = files.next()?;
            (module.contains('.') && files.next().is_none()).then_some(file)
        };
        if let Some(file) = file_of(name) {
            return Some(Target::File(file));
        }
        match self.look_up(
            site.unit.id,
            Target::File(file_of(module)?),
            last,
            Space::Value,
        ) {
            Resolution::Own(found) => Some(found),
            _ => None,
        }
    }

    fn add_for_children(&mut self, id: usize, guard: ScopedGuard<'g>, first_child: usize) {
        self.branch(id).added.push(AddedGuard {
            guard: ScopedGuard {
                is_added: true,
                ..guard
            },
            children: first_child..usize::MAX,
            is_whole: false,
            is_global: false,
        });
    }

    /// Adds the guards that `call` gave the branch `id` to the later routes of the routers above.
    pub fn spill(&mut self, id: usize, step: &Step, call: &Invocation<'g>) {
        let mut guards = guards_of(step, call);
        if guards.is_empty()
            || call
                .all(&step.mount)
                .iter()
                .any(|arg| arg.val.has_router(0))
        {
            return;
        }
        let router = self.branch(id).kind.router;
        // A group has its path already.
        let mut written = written_paths(step, call);
        if step.gives.is_some() || written.is_empty() {
            written = vec![PartialText::default()];
        }
        let tests = self.conditions.iter().filter(|way| way.test.is_some());
        let tests = tests.count();
        let mut inner = id;
        for _ in 0..MAX_GROUPS {
            let mut branches = self.host.branches[..inner].iter();
            let Some(outer) = branches.rposition(|branch| branch.children.contains(&inner)) else {
                return;
            };
            let own = self.branch(inner).paths.first().cloned();
            for path in &mut written {
                *path = paths::join(&own.clone().unwrap_or_default(), path, Join::Slash);
            }
            for guard in &mut guards {
                if tests > self.branch(outer).conditions.len() && !guard.name.ends_with(CONDITIONAL)
                {
                    guard.name += CONDITIONAL;
                }
                let prefixes = written.iter().map(|path| PathSet::prefix(path, router));
                let scoped = ScopedGuard {
                    paths: prefixes.collect(),
                    ..ScopedGuard::of(guard.clone())
                };
                let later = self.branch(outer).children.len();
                self.add_for_children(outer, scoped, later);
            }
            inner = outer;
        }
    }

    /// The step that a call is, if its callee is a method that was taken off a router before.
    pub fn bound_call(&mut self, callee: &Val<'g>, call: &Invocation<'g>) -> Option<Val<'g>> {
        let method = callee.as_opaque().filter(|member| member.args.is_none())?;
        method.from.as_router()?;
        self.route_call(&Invocation {
            method: method.site.node.name()?,
            receiver: Some(Item::new(method.from.clone(), method.site)),
            ..call.clone()
        })
    }

    /// The router that the member `name` of another is, as a router of another kind.
    pub fn member_router(receiver: &Val<'g>, name: &str) -> Option<Val<'g>> {
        let (kind, id) = receiver.as_router()?;
        let wanted = kind.router.members.get(name)?;
        let mut routers = kind.framework.pack.router.iter();
        let router = routers.find(|router| router.name == *wanted)?;
        Some(Val::Router(RouterKind { router, ..kind }, id))
    }

    /// Whether `val` is an object that does little but hold a router, as one does that puts the
    /// router behind an interface.
    pub fn is_adapter(evaluator: &Evaluator<'g, Routing<'g>>, val: &Val<'g>) -> bool {
        let Val::Object(object) = val else {
            return false;
        };
        let fields = &evaluator.objects[*object].fields;
        fields.len() <= MAX_ADAPTER_FIELDS && fields.iter().any(|(_, field)| field.has_router(0))
    }

    /// The route that a tuple such as `("/about", About)` stands for.
    pub fn tuple_route(&mut self, kind: RouterKind<'g>, item: &Item<'g>) -> Option<usize> {
        let step = kind.router.steps.iter().find(|step| step.tuple)?;
        let Val::List(parts) = &item.val else {
            return None;
        };
        if !matches!(parts.first()?.val, Val::Text(_)) {
            return None;
        }
        let call = Invocation {
            site: item.site,
            method: "",
            receiver: None,
            types: Vec::new(),
            args: parts.clone(),
        };
        let id = self.add_branch(kind, item.site, None);
        self.describe(id, step, &call);
        Some(id)
    }

    /// Adds a route for each member of a resource that answers a method, and tells whether there
    /// is any.
    pub fn add_responders(&mut self, id: usize, step: &Step, call: &Invocation<'g>) -> bool {
        let (Some(start), Some(resource)) = (&step.responders, call.one(&step.handler)) else {
            return false;
        };
        let kind = self.branch(id).kind;
        let end = words(call, &step.action).pop();
        let end = end.map(|end| format!("_{end}")).unwrap_or_default();
        let mut answers = Vec::from(LISTED_METHODS.map(|method| (method, kind)));
        for router in &kind.framework.pack.router {
            if router.protocol != Protocol::Http {
                answers.push((router.protocol.name(), RouterKind { router, ..kind }));
            }
        }
        for (word, kind) in answers {
            let name = format!("{start}{word}{end}");
            let member = self.member(resource.val.clone(), &name, resource.site, true);
            if let Val::Function(function) = member {
                let route = self.add_branch(kind, call.site, Some(id));
                self.branch(route).methods = Vec::from_iter(paths::method_in(word));
                self.branch(route).handler = Some(Handler::Function(function.site));
            }
        }
        if self.branch(id).children.is_empty() {
            return false;
        }
        if let Val::Object(object) = resource.val {
            let class = self.objects[object].class;
            let guards = self.class_guards(kind.router, class, GuardQuery::default());
            self.branch(id).guards.extend(guards);
        }
        true
    }

    /// The branch of a class whose annotated methods are routes, which has yet to be mounted.
    pub fn class_router(&mut self, kind: RouterKind<'g>, class: Symbol) -> Option<usize> {
        let site = self.world.site(class)?;
        if let Some(known) = self.host.annotated.get(&site.key()) {
            return *known;
        }
        let branch = self.apart(site.unit, |evaluator| {
            RouteBuilder::of(evaluator).new_class_router(kind, class, site)
        });
        self.host.annotated.insert(site.key(), branch);
        branch
    }

    fn new_class_router(
        &mut self,
        kind: RouterKind<'g>,
        class: Symbol,
        site: Site<'g>,
    ) -> Option<usize> {
        let world = self.world;
        let mut routes = Vec::new();
        let mut names = Vec::new();
        let mut prefixes = Vec::new();
        for own in self.own_lineage(class) {
            for (id, decl) in world.summary(own.file)?.declared() {
                let member = Symbol { decl: id, ..own };
                if !matches!(decl.kind, DeclKind::Function | DeclKind::Impl)
                    || world.class_around(member) != Some(own)
                {
                    continue;
                }
                let declared = world.site(member)?;
                if decl.kind == DeclKind::Impl {
                    prefixes.extend(self.annotated_prefixes(declared));
                } else if !names.contains(&&decl.name) {
                    names.push(&decl.name);
                    routes.extend(self.annotated_function(declared));
                }
            }
        }
        routes.retain(|route| self.host.branches[*route].kind.has_same_pack(kind));
        if routes.is_empty() {
            return None;
        }
        let field = kind.router.path_field.as_ref();
        if let Some(path) = field.and_then(|field| self.class_field(class, field, &[])) {
            prefixes.push(Item::new(path, site).as_text());
        }
        let guards = self.class_guards(kind.router, class, GuardQuery::default());
        let id = self.add_branch(kind, site, None);
        let normal = |path: &PartialText| path.derive(&paths::of_router(&path.text, kind.router));
        let branch = self.branch(id);
        branch.paths = prefixes.iter().map(normal).collect();
        branch.guards = guards;
        branch.children = routes;
        let providers = kind.router.providers.as_ref();
        if let Some(table) = providers.and_then(|field| self.class_field(class, field, &[])) {
            self.host.options.providers.insert(id, table);
        }
        let exclusion = kind.router.exclusion.as_ref();
        let field = exclusion.and_then(|exclusion| exclusion.table.as_ref());
        if let Some(table) = field.and_then(|field| self.class_field(class, field, &[])) {
            self.host.options.opt_outs.insert(id, table);
        }
        Some(id)
    }

    /// The paths that the annotations of a block of methods give.
    fn annotated_prefixes(&mut self, block: Site<'g>) -> Vec<PartialText> {
        let mut prefixes = Vec::new();
        for (name, call) in self.decorators(block) {
            let name = name.unwrap_or_default();
            for rule in self.world.rules.at(block.unit.family, &name) {
                if let Rule::Annotation(_, step) = rule {
                    prefixes.extend(written_paths(step, &call));
                }
            }
        }
        prefixes
    }

    /// Makes the branch of a class, even if nothing is seen to mount it.
    pub fn unmounted_class(&mut self, class: Symbol, site: Site<'g>) {
        if let Some(kind) = self.kind_where(site, |router| router.mounts_classes) {
            self.class_router(kind, class);
        }
    }
}
