//! Calls: which are followed, and what the others give.

use std::rc::Rc;

use coderec_syntax::{Family, Flags, Kind, Node, Role, Tag};

use super::statements::either;
use super::{At, Call, CallResult, Closure, Item, Machine, UNKNOWN, Val};

/// How many calls may be followed at once.
const MAX_CALLS: usize = 16;
/// A function of no more bytes than this may be a helper that puts a path together.
const SMALL: usize = 400;

impl<'g> Machine<'g> {
    /// A function as a value. A scan goes through its body too.
    pub(super) fn function(&mut self, node: Node<'g>, at: At<'g>) -> Val<'g> {
        let closure = Closure {
            site: at.site(node),
            frame: at.frame,
            this: None,
        };
        if node.has(Flags::TEST) {
            return Val::Unknown;
        }
        self.decorate(node, Val::Function(closure.clone()), at);
        if self.is_surveying() {
            self.suppose(&closure);
        }
        if let Some(routing) = self
            .routing
            .as_mut()
            .filter(|it| !self.running.is_empty() && it.is_hot(closure.site))
        {
            routing.made.push(closure.clone());
        }
        Val::Function(closure)
    }

    /// Evaluates the decorators of `node`, which is `val`.
    pub(super) fn decorate(&mut self, node: Node<'g>, val: Val<'g>, at: At<'g>) {
        for decorator in node
            .all(Role::Decorator)
            .filter_map(|it| it.get(Role::Value))
        {
            let before = self
                .decorated
                .replace(Item::new(val.clone(), at.site(node)));
            let applied = if decorator.kind() == Kind::Call {
                self.eval(decorator, at)
            } else {
                self.call(decorator, at)
            };
            if let Some(name) = applied.name().filter(|_| self.is_surveying()) {
                self.survey_decorator(name, at.site(node));
            }
            self.decorated = before;
        }
    }

    /// Runs a function that may be called, with arguments that are not known.
    pub fn suppose(&mut self, closure: &Closure<'g>) -> Val<'g> {
        self.under(None, None, |this| this.invoke(closure, None))
    }

    /// The parts of a call. Any other node is taken as the callee of one with no arguments.
    pub fn parts(&mut self, node: Node<'g>, at: At<'g>) -> (Node<'g>, Call<'g>) {
        let is_call = matches!(node.kind(), Kind::Call | Kind::New | Kind::Macro);
        let written = node.get(Role::Callee).filter(|_| is_call).unwrap_or(node);
        let callee = written
            .get(Role::Callee)
            .filter(|_| written.kind() == Kind::Type)
            .unwrap_or(written);
        // What the arguments call is not what a decorator stands on.
        let decorated = self.decorated.take();
        let receiver = callee
            .get(Role::Receiver)
            .filter(|_| callee.kind() == Kind::Member)
            .map(|it| self.item(it, at));
        let types = node
            .all(Role::TypeArg)
            .chain(written.all(Role::TypeArg).filter(|_| is_call));
        let types = types
            .map(|it| Item::new(self.type_of(Some(it), at), at.site(it)))
            .collect();
        let args = self.items(
            node.children()
                .filter(|it| is_call && !matches!(it.role(), Role::Callee | Role::TypeArg)),
            at,
        );
        self.decorated = decorated;
        let method = if callee.kind() == Kind::Name {
            callee.identifier()
        } else {
            callee.name().unwrap_or_default()
        };
        (
            callee,
            Call {
                site: at.site(node),
                method,
                receiver,
                types,
                args,
            },
        )
    }

    /// What the callee of `call` is.
    pub fn callee(&mut self, callee: Node<'g>, call: &Call<'g>, at: At<'g>) -> Val<'g> {
        match &call.receiver {
            Some(receiver) => self.member(receiver.val.clone(), call.method, at.site(callee), true),
            None if call.site.node.kind() == Kind::New && at.unit.family.is_nominal() => {
                self.type_of(Some(callee), at)
            }
            None => self.eval(callee, at),
        }
    }

    pub(super) fn call(&mut self, node: Node<'g>, at: At<'g>) -> Val<'g> {
        let (written, call) = self.parts(node, at);
        if let Some(val) = self
            .route_call(&call)
            .or_else(|| self.library_method(&call, at))
        {
            return val;
        }
        let callee = self.callee(written, &call, at);
        let callee = if at.unit.family == Family::Script {
            self.default_export(callee, call.site)
        } else {
            callee
        };
        let is_new = matches!(call.method, "new") && at.unit.family == Family::Ruby;
        match (&callee, call.receiver.as_ref().map(|it| &it.val)) {
            (_, Some(Val::Type(class))) if is_new => self.construct(*class, &call),
            (Val::Type(class), _) => self.construct(*class, &call),
            (Val::Function(closure), _) => self
                .follow(closure, &call)
                .unwrap_or_else(|| self.unfollowed(callee, &call)),
            (_, Some(router @ Val::Router(..))) => {
                self.unfollowed(callee.clone(), &call);
                router.clone()
            }
            _ => self
                .outside_call(&callee, &call)
                .unwrap_or_else(|| self.unfollowed(callee, &call)),
        }
    }

    fn outside_call(&mut self, callee: &Val<'g>, call: &Call<'g>) -> Option<Val<'g>> {
        let name = callee.name()?;
        if self.is_surveying() {
            self.survey_call(name, call);
        }
        self.env_call(callee, call)
            .or_else(|| self.new_router(name, call))
            .or_else(|| super::library::function(name, call))
    }

    fn construct(&mut self, class: coderec_semantic::Symbol, call: &Call<'g>) -> Val<'g> {
        // In Go it is a conversion.
        if let ([only], Family::Go) = (&call.args[..], call.site.unit.family) {
            return only.val.clone();
        }
        let object = Val::Object(self.object(class));
        if let Some(constructor) = self.constructor(class) {
            self.follow(
                &Closure {
                    this: Some(Rc::new(object.clone())),
                    ..constructor
                },
                call,
            );
        }
        object
    }

    fn unfollowed(&mut self, callee: Val<'g>, call: &Call<'g>) -> Val<'g> {
        // A library may call what it is given, and that may make routes.
        for arg in call.args.iter() {
            if let Val::Function(closure) = &arg.val
                && arg.site.node.kind() != Kind::Name
                && self
                    .routing
                    .as_ref()
                    .is_some_and(|it| it.is_hot(closure.site) || it.is_in_group())
                && closure.site.key() == arg.site.key()
            {
                self.invoke(closure, None);
            }
        }
        let name = if let Val::CallResult(made) = &callee {
            made.name.clone()
        } else {
            UNKNOWN.into()
        };
        Val::CallResult(Rc::new(CallResult {
            name,
            from: callee,
            args: Some(call.args.clone()),
            site: call.site,
        }))
    }

    /// Runs a function of the repository, if it may matter. Gives its result, if that says more
    /// than the call does.
    fn follow(&mut self, closure: &Closure<'g>, call: &Call<'g>) -> Option<Val<'g>> {
        let matters = match &self.routing {
            None => self.wrappers.contains(&closure.site.key()),
            Some(routing) => {
                let this = closure.this.as_deref().into_iter();
                routing.is_hot(closure.site)
                    || this
                        .chain(call.args.iter().map(|it| &it.val))
                        .any(|it| it.has_router(1))
                    || closure.site.node.span().range().len() < SMALL
                        && self.stack.len() < MAX_CALLS / 2
                    || closure.site.node.text().contains("env")
            }
        };
        if !matters || self.stack.len() >= MAX_CALLS {
            return None;
        }
        let decorated = self.decorated.take();
        self.stack.push(call.site);
        let result = self.invoke(closure, Some(&call.args));
        self.stack.pop();
        self.decorated = decorated;
        let is_wrapper = call.args.iter().any(|it| it.val.has_router(3));
        match result {
            Val::Text(_) | Val::List(_) | Val::Map(_) | Val::Object(_) | Val::Router(..) => {
                Some(result)
            }
            _ => (result.has_router(4) && !is_wrapper).then_some(result),
        }
    }

    /// Runs a function. With no `args`, each parameter is any value of its type.
    pub fn invoke(&mut self, closure: &Closure<'g>, args: Option<&[Item<'g>]>) -> Val<'g> {
        let Closure { site, frame, this } = closure;
        if self.running.contains(&site.key()) {
            return Val::Unknown;
        }
        self.note_run(*site);
        let node = site.node;
        let owner = self.world.around(*site);
        let frame = self.frame(Some(*frame), this.as_deref().cloned());
        let at = At {
            unit: site.unit,
            frame,
            inner: owner.map(|it| it.decl),
        };
        let mut params: Vec<Node> = node.all(Role::Param).collect();
        let summary = self.world.summary(site.unit.id);
        let parent = owner
            .zip(summary)
            .and_then(|(it, summary)| Some(summary.decl(summary.decl(it.decl).parent?)));
        let is_method = node.kind() == Kind::Function && parent.is_some_and(|it| it.kind.is_type());
        let has_self = site.unit.family == Family::Python
            && is_method
            && !params.is_empty()
            && !is_static(node);
        if let Some(receiver) = if has_self {
            Some(params.remove(0))
        } else {
            node.get(Role::Receiver)
        } {
            let val = match (
                this.as_deref().filter(|it| !it.is_unknown()),
                receiver.get(Role::Type),
            ) {
                (Some(Val::CallResult(_)) | None, Some(declared)) => self.typed(declared, at),
                _ => self.this(receiver, at),
            };
            for target in receiver.all(Role::Target) {
                self.bind(target, val.clone(), at);
            }
        }
        self.pass(&params, args, at);

        let outer = std::mem::take(&mut self.returned);
        self.running.push(site.key());
        let body = if node.kind() == Kind::Block {
            Some(node)
        } else {
            node.get(Role::Body)
        };
        let last = body.map(|body| self.eval(body, at)).unwrap_or_default();
        self.running.pop();
        let results = std::mem::replace(&mut self.returned, outer)
            .into_iter()
            .chain([last])
            .rev();
        let mut results = results.filter(|it| !matches!(it, Val::Unknown | Val::Null));
        match results.next() {
            // What comes last is what a setting's wrapper gives when nothing is configured.
            Some(Val::Text(text)) if text.setting.is_some() => Val::Text(text),
            first => results.fold(first.unwrap_or_default(), either),
        }
    }

    fn pass(&mut self, params: &[Node<'g>], args: Option<&[Item<'g>]>, at: At<'g>) {
        let mut positional = args
            .unwrap_or_default()
            .iter()
            .filter(|it| it.key.is_none());
        for param in params {
            let name = param
                .get(Role::Target)
                .map(|it| it.text().trim_start_matches('$'));
            let named = || args?.iter().find(|it| it.key.as_deref() == name);
            let val = match param.tag() {
                Tag::Variadic if args.is_some() => {
                    Some(Val::List(positional.by_ref().cloned().collect()))
                }
                _ => positional.next().or_else(named).map(|it| it.val.clone()),
            };
            let default = param
                .get(Role::Value)
                .filter(|_| val.is_none())
                .map(|it| self.eval(it, at));
            let val = val
                .or(default.filter(|_| args.is_some()))
                .filter(|it| !it.is_unknown());
            let val = val
                .or_else(|| Some(self.typed(param.get(Role::Type)?, at)))
                .unwrap_or_default();
            for target in param.all(Role::Target) {
                self.bind(target, val.clone(), at);
            }
        }
    }
}

fn is_static(function: Node) -> bool {
    function
        .all(Role::Decorator)
        .any(|it| it.text().ends_with("staticmethod"))
}
