//! Gives a branch what the call of a step says of it.

use coderec_packs::{Pick, Router, Selector, Step};
use coderec_semantic::value::{Invocation, Item, PartialText, UNKNOWN};
use coderec_source::redact;
use coderec_syntax::{Kind, Role};

use super::arguments::{self, methods, words, written_paths};
use super::builder::RouteBuilder;
use super::dialects::library_guard;
use super::guards::{MAX_NAME, guard, guards_of, method_name};
use super::path_sets::PathSet;
use super::steps::given_kind;
use super::tree::{Branch, Handler, PathTemplate, Resource};
use super::{handlers, paths};

impl<'g> RouteBuilder<'_, 'g> {
    pub fn describe(&mut self, id: usize, step: &'g Step, call: &Invocation<'g>) {
        let branch = self.branch(id);
        let kind = branch.kind;
        let mut written = written_paths(step, call);
        let mut methods = methods(step, call);
        for path in &mut written {
            if step.method.as_deref() == Some("path")
                && let Some(method) = take_method(path)
            {
                methods = vec![method];
            }
            if step.host
                && let Some(host) = take_host(path)
            {
                branch
                    .conditions
                    .push(format!("for \"{}\"", redact::clean(&host)));
            }
        }
        let is_replaced = step.replaces && !written.is_empty();
        let prefix = PartialText::new(if is_replaced { "" } else { &step.prefix });
        if written.is_empty() && !prefix.text.is_empty() {
            written.push(PartialText::default());
        }
        if step.template {
            let templates = written.iter().map(|path| PathTemplate {
                path: prefix.join(path),
                branch: id,
                area: call.one(&step.area).map(Item::as_text),
                defaults: super::aspnet::defaults(call),
            });
            return self.host.templates.extend(templates);
        }
        if !written.is_empty() {
            let full = |path| prefix.join(&normal_path(path, step, kind.router));
            branch.paths = written.iter().map(full).collect();
            branch.replaces |= step.replaces && step.prefix.is_empty();
        }
        if !methods.is_empty() {
            branch.methods = methods;
        }
        describe_options(branch, step, call);
        describe_resource(branch, step, call);
        self.note_options(id, step, call);
        self.add_chosen_guards(id, step, call);
        self.link_branch(id, step, call);
        if !self.add_responders(id, step, call) {
            self.attach_handler(id, step, call);
            self.add_api_entries(id, step, call);
        }
        for item in call.all(&step.mount) {
            self.mount(id, item);
        }
        let branch = self.branch(id);
        branch.is_dangling = mounts_unknown(branch, step, call);
        branch.conditions.extend(conditions(step, call));
        self.run_bodies(given_kind(kind, step), id, step, call);
    }

    fn attach_handler(&mut self, id: usize, step: &Step, call: &Invocation<'g>) {
        let given = match call.one(&step.handler) {
            None if !step.handler.is_empty() => self.decorated.clone(),
            given => given.cloned(),
        };
        let Some(given) = given else {
            if step.library {
                self.branch(id).handler = Some(Handler::Library(call.method.to_owned()));
            }
            return;
        };
        let router = self.branch(id).kind.router;
        // A router of another kind, such as one of methods, is never the handler itself.
        let is_other_router = given
            .val
            .as_router()
            .is_some_and(|(kind, _)| kind.router.name != router.name);
        let may_mount =
            step.whole || step.open || is_other_router || router.export.is_some() && !step.resource;
        if may_mount && self.mount(id, &given) {
            return;
        }
        self.branch(id).given = handlers::given_to_class(router, &given.val);
        let (given, generated) = self.behind_generated(given);
        let (inner, layers) = handlers::without_layers(router, given);
        let action = call.one(&step.action).and_then(|action| action.val.known());
        let (handler, wrappers) = self.handler_of(router, &inner, action);
        let branch = self.branch(id);
        branch.wrappers = [generated, layers, wrappers].concat();
        branch.handler = Some(handler);
    }
}

/// Takes the method off a path such as `GET /users`.
fn take_method(path: &mut PartialText) -> Option<String> {
    let (word, rest) = path.text.split_once(' ')?;
    let method = paths::method_in(word)?;
    *path = path.derive(rest.trim_start());
    Some(method)
}

/// Takes the host off a path such as `example.com/users`.
fn take_host(path: &mut PartialText) -> Option<String> {
    let (host, rest) = path.text.split_at(path.text.find('/')?);
    if host.is_empty() || !PartialText::new(host).is_known() {
        return None;
    }
    let host = host.to_owned();
    *path = path.derive(rest);
    Some(host)
}

fn normal_path(written: &PartialText, step: &Step, router: &Router) -> PartialText {
    written.derive(&if step.regex {
        paths::of_regex(&written.text)
    } else {
        paths::of_router(&written.text, router)
    })
}

/// All that a call says of a branch beside its paths, methods and handler.
fn describe_options<'g>(branch: &mut Branch<'g>, step: &'g Step, call: &Invocation<'g>) {
    let router = branch.kind.router;
    if branch.step.is_none() {
        branch.step = Some(step);
        branch.call = call.method;
    }
    if let Some(lead) = call.one(&step.lead) {
        let lead = normal_path(&lead.as_text(), step, router);
        let later = branch.lead.take().unwrap_or_default();
        branch.lead = Some(paths::join(&lead, &later, router.join));
    }
    let used = step.uses.iter();
    branch
        .guards
        .extend(used.map(|name| library_guard(name, method_name(call.site))));
    branch.guards.extend(guards_of(step, call));
    for exempt in call.all(&step.without) {
        branch.without.push(guard(exempt).name);
    }
    for spared in call.all(&step.spares) {
        let path = spared.val.entry("path").unwrap_or(spared).as_text();
        let method = spared.val.entry("method");
        let method = method.and_then(|method| paths::method_in(method.site.node.text()));
        branch
            .spared
            .push((PathSet::pattern(&path, router), method));
    }
    let class = |selector: &Selector| call.one(selector)?.val.as_type();
    branch.controller = class(&step.controller).or(branch.controller);
    branch.module = class(&step.module).or(branch.module);
    if let Some(namespace) = call
        .one(&step.namespace)
        .and_then(|item| namespace(router, item))
    {
        branch.namespace = Some(namespace);
    }
    branch.lists_methods |= !call.first(&step.methods).is_empty();
    branch.whole |= step.whole;
    branch.open |= step.open;
    branch.slash |= !step.slash.is_empty() && call.flag(&step.slash) != Some(false);
}

fn namespace(router: &Router, item: &Item) -> Option<String> {
    if let Some(name) = item.val.known() {
        return Some(name.trim_matches('\\').replace('\\', "."));
    }
    let is_name = matches!(item.site.node.kind(), Kind::Name | Kind::Member);
    (is_name && router.written_names).then(|| item.site.node.text().to_owned())
}

fn describe_resource(branch: &mut Branch, step: &Step, call: &Invocation) {
    if step.resource {
        let parameter = words(call, &step.parameter)
            .pop()
            .unwrap_or_else(|| "id".to_owned());
        let is_singleton = call.flag(&step.singleton) == Some(true);
        branch.resource = Some(Resource {
            except: step.omits.clone(),
            parameter: (!is_singleton).then_some(parameter),
            noun: words(call, &step.noun).pop(),
            ..Resource::default()
        });
    }
    if let Some(resource) = &mut branch.resource {
        if call.one(&step.only).is_some() {
            resource.only = Some(words(call, &step.only));
        }
        resource.is_shallow |= step.shallow;
        resource.except.extend(words(call, &step.except));
    }
}

/// Whether the call puts something under a prefix which may be a router that is not known.
fn mounts_unknown(branch: &Branch, step: &Step, call: &Invocation) -> bool {
    let taken = match call.one(&step.mount) {
        None if step.open && !step.library => call.one(&step.handler),
        mounted => mounted,
    };
    let is_unknown = |item: &Item| {
        item.val.name().is_none_or(|name| name.starts_with(UNKNOWN))
            && item.val.as_function().is_none()
    };
    taken.is_some_and(is_unknown)
        && branch.children.is_empty()
        && step.method.is_none()
        && !step.path.is_empty()
        && !matches!(branch.handler, Some(Handler::Function(_)))
}

fn conditions(step: &Step, call: &Invocation) -> Vec<String> {
    // Where all the arguments make the condition, only the call says what they mean.
    if step.condition.0 == [Pick::Range(0, None)] {
        return vec![format!("for {}", arguments::shown(call))];
    }
    let picked = call.all(&step.condition).into_iter();
    picked
        .map(|item| format!("for {}", item.site.brief(MAX_NAME)))
        .collect()
}

/// Whether `call` puts a router below a prefix only if that is set, as in
/// `if prefix != "" { app = nest(prefix, app) }`. As with any setting, there is then none by default.
pub(super) fn is_optional_prefix(call: &Invocation, path: &Selector) -> bool {
    let Some(written) = call
        .one(path)
        .map(Item::as_text)
        .filter(|text| !text.is_known())
    else {
        return false;
    };
    let around = call.site.path_from_root();
    let innermost = |kind: Kind| around.iter().rfind(|outer| outer.node.kind() == kind);
    let target = innermost(Kind::Assign).and_then(|assignment| assignment.node.get(Role::Target));
    let test = innermost(Kind::If).and_then(|branch| branch.node.get(Role::Cond));
    let (Some(target), Some(test)) = (target, test) else {
        return false;
    };
    let mut tested = test.walk().filter(|node| node.kind() == Kind::Name);
    call.site
        .node
        .all(Role::Arg)
        .any(|argument| argument.text() == target.text())
        && tested.any(|name| written.text.contains(name.text()))
}
