//! Applies the steps of a pack: each call on a router adds a branch, or changes one.

use coderec_packs::{Applies, Pick, Selector, Step};
use coderec_source::redact;
use coderec_syntax::{Family, Kind, Role, Tag};

use super::guards::guard;
use super::reach::{Cover, Reach};
use super::tree::{Added, Branch, Handler, Resource, Template};
use super::{Guard, arguments, paths};
use crate::wiring::eval::{Call, Item, Machine, Text, UNKNOWN, Val};
use crate::wiring::rules::{Make, Rule};
use crate::wiring::units::Site;

const MAX_BRANCHES: usize = 200_000;

/// A test as it is shown, for the way on which it holds or for the other.
pub(super) fn condition(test: Site, holds: bool) -> String {
    // The negation of `unless` has no text of its own.
    let is_unwritten = test.node.tag() == Tag::Not
        && test
            .node
            .get(Role::Value)
            .is_some_and(|it| it.span() == test.node.span());
    if holds != is_unwritten {
        test.brief(80)
    } else {
        format!("not ({})", test.brief(80))
    }
}

/// The texts among what a selector picks.
pub(super) fn words(call: &Call, selector: &Selector) -> Vec<String> {
    call.all(selector)
        .into_iter()
        .filter_map(|it| it.val.known().map(str::to_owned))
        .collect()
}

/// The methods that a step gives to a call.
pub(super) fn methods(step: &Step, call: &Call) -> Vec<String> {
    let picked = call
        .all(&step.methods)
        .into_iter()
        .filter_map(|it| paths::method_in(it.val.known().or(it.val.name())?));
    let listed: Vec<String> = picked.collect();
    match step.method.as_deref() {
        _ if !listed.is_empty() => listed,
        // Methods that are given, but computed, may be any.
        _ if !call.first(&step.methods).is_empty() => Vec::new(),
        Some("name") => paths::method_in(call.method).into_iter().collect(),
        Some("path") | None => Vec::new(),
        Some(fixed) => vec![fixed.to_owned()],
    }
}

/// The paths that a step gives to a call, as they are written.
pub(super) fn written_paths(step: &Step, call: &Call) -> Vec<Text> {
    // Where a path may be left out, what stands in its place is a guard or a router.
    let is_optional = step.applies.is_some() || !step.body.is_empty();
    let is_path = |it: &&Item| match &it.val {
        Val::Text(_) => true,
        Val::Unknown | Val::CallResult(_) => {
            !is_optional
                || it.val.is_unknown()
                    && call
                        .positional()
                        .skip(1)
                        .any(|it| it.val.has_router(2) || matches!(it.val, Val::Function(_)))
        }
        _ => false,
    };
    let picks = step.path.0.iter().map(|pick| {
        call.picked(pick)
            .into_iter()
            .flat_map(Item::each)
            .filter(is_path)
            .collect::<Vec<_>>()
    });
    let texts = picks
        .into_iter()
        .find(|it| !it.is_empty())
        .unwrap_or_default()
        .into_iter()
        .map(Item::as_text);
    // A setting with no default adds no prefix.
    texts
        .map(|it| {
            if it.is_unset() && step.handler.is_empty() {
                it.derive("")
            } else {
                it
            }
        })
        .collect()
}

impl<'g> Machine<'g> {
    /// A new branch, below `parent` if there is one.
    pub(super) fn sprout(
        &mut self,
        make: Make<'g>,
        site: Site<'g>,
        parent: Option<usize>,
    ) -> usize {
        let tests = self.conditions.iter().filter_map(|it| it.test);
        let conditions = tests.map(|(test, holds)| condition(test, holds)).collect();
        if self.routing().branches.len() >= MAX_BRANCHES {
            self.exhaust();
        }
        let routing = self.routing();
        routing.branches.push(Branch {
            make,
            site,
            step: None,
            call: "",
            run: routing.place.run,
            is_root: false,
            paths: Vec::new(),
            spared: Vec::new(),
            last_path: None,
            lead: None,
            methods: Vec::new(),
            lists_methods: false,
            given: Vec::new(),
            handler: None,
            guards: Vec::new(),
            wrappers: Vec::new(),
            added: Vec::new(),
            without: Vec::new(),
            conditions,
            namespace: None,
            controller: None,
            module: None,
            resource: None,
            children: Vec::new(),
            is_dangling: false,
            replaces: false,
            whole: false,
            open: false,
            slash: false,
        });
        let branch = routing.branches.len() - 1;
        if let Some(parent) = parent {
            routing.branches[parent].children.push(branch);
        }
        branch
    }

    /// In a scan there are no routers. It only notes where there would be.
    fn is_routing(&mut self, site: Site<'g>) -> bool {
        self.found
            .routing
            .extend((self.scanning == Some(site.unit.id)).then(|| site.line()));
        self.routing.is_some()
    }

    /// The router that a parameter or a field holds, where nothing shows what it was given.
    pub(crate) fn given_router(
        &mut self,
        make: Make<'g>,
        is_root: bool,
        site: Site<'g>,
    ) -> Option<Val<'g>> {
        let branch = self
            .is_routing(site)
            .then(|| self.sprout(make, site, None))?;
        self.branch_at(branch).is_root = is_root;
        Some(Val::Router(make, branch))
    }

    /// The group whose block is running, or else a root.
    pub(crate) fn ambient(&mut self, make: Make<'g>, site: Site<'g>) -> Option<Val<'g>> {
        let group = self.routing.as_ref().and_then(|it| {
            it.place
                .groups
                .iter()
                .rfind(|(own, _)| own.is(make))
                .copied()
        });
        group
            .map(|(_, branch)| Val::Router(make, branch))
            .or_else(|| self.given_router(make, true, site))
    }

    /// A call of a function that makes a router.
    pub(crate) fn new_router(&mut self, name: &str, call: &Call<'g>) -> Option<Val<'g>> {
        let world = self.world;
        let steps = world
            .rules
            .at(call.site.unit.family, name)
            .filter_map(|it| {
                if let Rule::New(make, step) = it {
                    Some((make, step))
                } else {
                    None
                }
            });
        let mut made = None;
        for (make, step) in steps.filter(|(_, step)| arguments::fits(step, call)) {
            if self.is_routing(call.site)
                && (step.body.is_empty() || !call.first(&step.body).is_empty())
            {
                let branch = self.sprout(make, call.site, None);
                self.branch_at(branch).is_root = step.root;
                self.describe(branch, step, call);
                made = Some(Val::Router(kind(make, step), branch));
            }
        }
        made
    }

    /// The router that a receiver embeds. A scan notes a call on that, or on a field of a router's
    /// type.
    fn router_behind(&mut self, receiver: &Val<'g>, call: &Call<'g>) -> Option<(Make<'g>, usize)> {
        let rules = &self.world.rules;
        let family = call.site.unit.family;
        let has_step = |make: &Make| make.router.steps.iter().any(|it| it.call.has(call.method));
        if family != Family::Go || !rules.routers.iter().any(has_step) {
            return None;
        }
        let held = if let Val::Object(it) = receiver {
            self.embedded(*it, call.method)
        } else {
            vec![receiver.clone()]
        };
        let is_router = |name| {
            rules
                .at(family, name)
                .any(|it| matches!(it, Rule::RouterType(make, _) if has_step(&make)))
        };
        if held.iter().filter_map(Val::name).any(is_router) {
            self.is_routing(call.site);
        }
        held.iter().find_map(|it| {
            if let Val::Router(make, branch) = it {
                has_step(make).then_some((*make, *branch))
            } else {
                None
            }
        })
    }

    /// A call on a router, or one with no receiver in a file of routes.
    pub(crate) fn route_call(&mut self, call: &Call<'g>) -> Option<Val<'g>> {
        let (make, parent) = match &call.receiver {
            Some(Item {
                val: Val::Router(make, branch),
                ..
            }) => (*make, *branch),
            Some(receiver) => self.router_behind(&receiver.val, call)?,
            None => {
                let group = *self.routing.as_ref()?.place.groups.last()?;
                Some(group).filter(|(make, _)| {
                    make.framework
                        .has_file(&make.router.files, &call.site.unit.path)
                })?
            }
        };
        let step = make
            .router
            .steps
            .iter()
            .find(|step| step.call.has(call.method) && arguments::fits(step, call))?;
        let mut call =
            arguments::without_error_handlers(make.router, self.with_decorated(step, call));
        if step.repeats {
            call = arguments::with_path(call, self.branch_at(parent).last_path.clone());
        }
        if !step.handler.is_empty() || step.applies.is_some() {
            let path = call
                .one(&step.path)
                .filter(|it| matches!(it.val, Val::Text(_)));
            self.branch_at(parent).last_path = path.cloned();
        }
        if step.table {
            for call in arguments::entries(&call).iter() {
                let _ = self.take_step(make, parent, step, call);
            }
            return Some(Val::Unknown);
        }
        self.take_step(make, parent, step, &call)
    }

    fn take_step(
        &mut self,
        make: Make<'g>,
        parent: usize,
        step: &'g Step,
        call: &Call<'g>,
    ) -> Option<Val<'g>> {
        let itself = Val::Router(make, parent);
        let mounts = call
            .all(&step.mount)
            .into_iter()
            .any(|it| self.has_routers(make, it));
        if let Some(applies) = step.applies.filter(|_| !mounts) {
            let guards = if step.guards.is_empty() {
                vec![super::guards::of_call(call)]
            } else {
                self.guards_of(step, call)
            };
            self.add_guards(parent, applies, step, call, guards, None);
            return Some(itself);
        }
        // `app.get("env")` reads a setting.
        if !step.handler.is_empty() && call.one(&step.handler).is_none() && self.decorated.is_none()
        {
            return Some(Val::Unknown);
        }
        let branch = if step.changes {
            parent
        } else {
            self.sprout(make, call.site, Some(parent))
        };
        self.describe(branch, step, call);
        let handlers = call
            .one(&step.handler)
            .filter(|_| step.falls_through)
            .map(Item::each)
            .unwrap_or_default();
        if handlers.last().is_some_and(arguments::may_hand_on) {
            let guards = self
                .guards_of(step, call)
                .into_iter()
                .chain(handlers.iter().map(guard))
                .collect();
            self.add_guards(parent, Applies::Later, step, call, guards, Some(branch));
        }
        Some(if step.gives.is_some() {
            Val::Router(kind(make, step), branch)
        } else {
            itself
        })
    }

    /// `@app.before_request` is `app.before_request(function)`.
    fn with_decorated(&self, step: &Step, call: &Call<'g>) -> Call<'g> {
        match self.decorated.clone().filter(|_| step.applies.is_some()) {
            Some(function) => Call {
                args: [function].into(),
                ..call.clone()
            },
            None => call.clone(),
        }
    }

    /// `route` is the branch that the guards are too, unless they cover another.
    fn add_guards(
        &mut self,
        branch: usize,
        applies: Applies,
        step: &Step,
        call: &Call<'g>,
        mut guards: Vec<Guard>,
        route: Option<usize>,
    ) {
        let router = self.branch_at(branch).make.router;
        let count = self.branch_at(branch).children.len();
        let covers = match applies {
            Applies::Later => count..usize::MAX,
            Applies::Earlier => 0..count,
            Applies::All => 0..usize::MAX,
            Applies::Application => 0..0,
        };
        let reach_of =
            |path: &Text| match route.is_some() || step.exact && !path.text.ends_with('*') {
                true => Reach::pattern(path, router),
                false => Reach::prefix(path, router),
            };
        let reach: Vec<Reach> = written_paths(step, call).iter().map(reach_of).collect();
        // A route whose path is not seen is no guard of all.
        if route.is_some() && reach.is_empty() && !step.path.is_empty() {
            return;
        }
        let own = self.branch_at(branch).conditions.len();
        if self
            .conditions
            .iter()
            .filter(|it| it.test.is_some())
            .count()
            > own
        {
            for it in guards.iter_mut() {
                it.name += super::guards::CONDITIONAL;
            }
        }
        let added = guards.into_iter().map(|guard| Added {
            cover: Cover {
                reach: reach.clone(),
                route,
                is_added: true,
                ..Cover::of(guard)
            },
            covers: covers.clone(),
            is_whole: step.whole,
            is_global: applies == Applies::Application,
        });
        self.branch_at(branch).added.extend(added);
    }

    pub(super) fn guards_of(&mut self, step: &Step, call: &Call<'g>) -> Vec<Guard> {
        if step.is_guard {
            return vec![Guard {
                name: arguments::shown(call),
                ..super::guards::of_call(call)
            }];
        }
        let paths: Vec<_> = call
            .all(&step.path)
            .into_iter()
            .filter(|it| matches!(it.val, Val::Text(_)))
            .map(|it| it.site.key())
            .collect();
        let is_guard = |it: &&Item| {
            !paths.contains(&it.site.key())
                && !it.val.has_router(2)
                && !matches!(it.val, Val::Map(_) | Val::Module(_))
        };
        call.all(&step.guards)
            .into_iter()
            .filter(is_guard)
            .map(guard)
            .collect()
    }

    /// Gives a branch what the call says of it.
    fn describe(&mut self, branch: usize, step: &'g Step, call: &Call<'g>) {
        let make = self.branch_at(branch).make;
        let mut written = written_paths(step, call);
        let mut methods = methods(step, call);
        for path in written
            .iter_mut()
            .filter(|_| step.method.as_deref() == Some("path"))
        {
            if let Some((method, rest)) = path
                .clone()
                .text
                .split_once(' ')
                .and_then(|(it, rest)| Some((paths::method_in(it)?, rest)))
            {
                (methods, *path) = (vec![method], path.derive(rest.trim_start()));
            }
        }
        for path in written.iter_mut().filter(|_| step.host) {
            let text = path.text.clone();
            let (host, rest) = text.split_at(text.find('/').unwrap_or_default());
            if !host.is_empty() && Text::new(host).is_known() {
                self.branch_at(branch)
                    .conditions
                    .push(format!("for \"{}\"", redact::clean(host)));
                *path = path.derive(rest);
            }
        }
        let prefix = Text::new(if step.replaces && !written.is_empty() {
            ""
        } else {
            &step.prefix
        });
        written.extend((written.is_empty() && !prefix.text.is_empty()).then(Text::default));
        if step.template {
            let templates = written.iter().map(|it| Template {
                path: prefix.join(it),
                branch,
                area: call.one(&step.area).map(Item::as_text),
            });
            return self.routing().templates.extend(templates);
        }
        let normal = |it: &Text| {
            if step.regex {
                paths::of_regex(&it.text)
            } else {
                paths::of_router(&it.text, make.router)
            }
        };
        let guards = self.guards_of(step, call);
        let [class, module] = [&step.controller, &step.module].map(|selector| {
            call.one(selector).and_then(|it| {
                if let Val::Type(class) = it.val {
                    Some(class)
                } else {
                    None
                }
            })
        });
        let is_name = |it: &&Item| matches!(it.site.node.kind(), Kind::Name | Kind::Member);
        let namespace = call
            .one(&step.namespace)
            .and_then(|it| match it.val.known() {
                Some(name) => Some(name.trim_matches('\\').replace('\\', ".")),
                None => Some(it)
                    .filter(is_name)
                    .filter(|it| it.site.unit.family == Family::Elixir)
                    .map(|it| it.site.node.text().to_owned()),
            });
        let it = self.branch_at(branch);
        if !written.is_empty() {
            it.paths = written
                .iter()
                .map(|path| prefix.join(&path.derive(&normal(path))))
                .collect();
        }
        it.methods = if methods.is_empty() {
            std::mem::take(&mut it.methods)
        } else {
            methods
        };
        it.lists_methods |= !call.first(&step.methods).is_empty();
        it.call = if it.step.is_none() {
            call.method
        } else {
            it.call
        };
        if let Some(lead) = call.one(&step.lead).map(Item::as_text) {
            it.lead = Some(paths::join(
                &lead.derive(&normal(&lead)),
                &it.lead.take().unwrap_or_default(),
                make.router.join,
            ));
        }
        it.guards.extend(guards);
        (it.step, it.module) = (it.step.or(Some(step)), module.or(it.module));
        it.spared
            .extend(call.all(&step.spares).into_iter().map(|it| {
                let method = it
                    .val
                    .entry("method")
                    .and_then(|it| paths::method_in(it.site.node.text()));
                (
                    Reach::pattern(&it.val.entry("path").unwrap_or(it).as_text(), make.router),
                    method,
                )
            }));
        it.without
            .extend(call.all(&step.without).into_iter().map(|it| guard(it).name));
        (it.controller, it.namespace) =
            (class.or(it.controller), namespace.or(it.namespace.take()));
        (it.replaces, it.whole, it.open) = (
            it.replaces || step.replaces && step.prefix.is_empty() && !written.is_empty(),
            it.whole || step.whole,
            it.open || step.open,
        );
        it.slash |= !step.slash.is_empty()
            && !matches!(
                call.one(&step.slash),
                Some(Item {
                    val: Val::Bool(false),
                    ..
                })
            );
        describe_resource(it, step, call);
        self.attach_handler(branch, step, call);
        for item in call.all(&step.mount) {
            let _ = self.mount(branch, item);
        }
        let taken = call.one(&step.mount).or(call
            .one(&step.handler)
            .filter(|_| step.open && !step.library));
        let is_opaque = taken.is_some_and(|it| {
            it.val.name().is_none_or(|name| name.starts_with(UNKNOWN))
                && !matches!(it.val, Val::Function(_))
        });
        let it = self.branch_at(branch);
        it.is_dangling = is_opaque
            && it.children.is_empty()
            && step.method.is_none()
            && !step.path.is_empty()
            && !matches!(it.handler, Some(Handler::Function(_)));
        // Where all the arguments make the condition, only the call says what they mean.
        match step.condition.0[..] {
            [Pick::Range(0, None)] => it
                .conditions
                .push(format!("for {}", arguments::shown(call))),
            _ => it.conditions.extend(
                call.all(&step.condition)
                    .into_iter()
                    .map(|it| format!("for {}", it.site.brief(60))),
            ),
        }
        self.run_bodies(kind(make, step), branch, step, call);
    }

    fn attach_handler(&mut self, branch: usize, step: &Step, call: &Call<'g>) {
        let given = call
            .one(&step.handler)
            .or(self.decorated.as_ref().filter(|_| !step.handler.is_empty()))
            .cloned();
        let router = self.branch_at(branch).make.router;
        // A router of another kind, such as one of methods, is never the handler itself.
        let is_router = matches!(&given, Some(Item { val: Val::Router(it, _), .. }) if it.router.name != router.name);
        let may_mount =
            step.whole || step.open || is_router || router.export.is_some() && !step.resource;
        let handler = match given {
            Some(item) if may_mount && self.mount(branch, &item) => return,
            Some(item) => {
                self.branch_at(branch).given =
                    super::handlers::given_to_class(router, &item.val, 8);
                let (item, layers) = super::handlers::peeled(router, item);
                let (handler, guards) =
                    self.handler_of(&item, call.one(&step.action).and_then(|it| it.val.known()));
                self.branch_at(branch).wrappers = [layers, guards].concat();
                handler
            }
            None if step.library => Handler::Library(call.method.to_owned()),
            None => return,
        };
        self.branch_at(branch).handler = Some(handler);
    }
}

/// The kind of router that a step gives.
fn kind<'g>(make: Make<'g>, step: &Step) -> Make<'g> {
    let named = make
        .framework
        .pack
        .router
        .iter()
        .find(|it| Some(&it.name) == step.gives.as_ref());
    Make {
        router: named.unwrap_or(make.router),
        ..make
    }
}

fn describe_resource(branch: &mut Branch, step: &Step, call: &Call) {
    if step.resource {
        let is_singleton = matches!(
            call.one(&step.singleton),
            Some(Item {
                val: Val::Bool(true),
                ..
            })
        );
        let parameter = (!is_singleton).then(|| {
            words(call, &step.parameter)
                .pop()
                .unwrap_or_else(|| "id".to_owned())
        });
        let noun = words(call, &step.noun).pop();
        branch.resource = Some(Resource {
            except: step.omits.clone(),
            parameter,
            noun,
            ..Resource::default()
        });
    }
    if let Some(resource) = &mut branch.resource {
        resource.only = call
            .one(&step.only)
            .map(|_| words(call, &step.only))
            .or(resource.only.take());
        resource.is_shallow |= step.shallow;
        resource.except.extend(words(call, &step.except));
    }
}
