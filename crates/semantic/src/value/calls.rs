//! Calls: which are followed, and what the others give.

use coderec_syntax::{Family, Flags, Kind, Node, Role, Tag};

use super::assignments::either;
use super::{
    Access, Closure, Cursor, Evaluator, Event, Host, Invocation, Item, Opaque, UNKNOWN, Val,
    library,
};

/// How many calls may be followed at once.
const MAX_CALLS: usize = 16;

impl<'g, H: Host<'g>> Evaluator<'g, H> {
    /// A function as a value.
    pub(super) fn function(&mut self, node: Node<'g>, at: Cursor<'g>) -> Val<'g> {
        if node.has(Flags::TEST) {
            return Val::Unknown;
        }
        let closure = Closure::new(at.site(node), at.frame);
        self.decorate(node, Val::Function(closure.clone()), at);
        H::observe(self, Event::Function(&closure));
        Val::Function(closure)
    }

    /// Evaluates the decorators of `node`, whose value is `val`.
    pub(super) fn decorate(&mut self, node: Node<'g>, val: Val<'g>, at: Cursor<'g>) {
        for decorator in node.all(Role::Decorator) {
            let Some(expression) = decorator.get(Role::Value) else {
                continue;
            };
            let target = Item::new(val.clone(), at.site(node));
            let outer = self.decorated.replace(target);
            let applied = if expression.kind() == Kind::Call {
                self.eval(expression, at)
            } else {
                self.call(expression, at)
            };
            if let Some(name) = applied.name() {
                H::observe(self, Event::Decorator(name, at.site(node)));
            }
            self.decorated = outer;
        }
    }

    /// Runs a function that may be called, with arguments that are not known.
    pub fn suppose(&mut self, closure: &Closure<'g>) -> Val<'g> {
        self.perhaps(|this| this.invoke(closure, None))
    }

    /// The callee of a call, and the call with its other parts evaluated. Any other node is taken
    /// as the callee of a call with no arguments.
    pub fn parts(&mut self, node: Node<'g>, at: Cursor<'g>) -> (Node<'g>, Invocation<'g>) {
        let is_call = matches!(node.kind(), Kind::Call | Kind::New | Kind::Macro);
        let written = match node.get(Role::Callee) {
            Some(callee) if is_call => callee,
            _ => node,
        };
        let callee = match written.get(Role::Callee) {
            Some(generic) if written.kind() == Kind::Type => generic,
            _ => written,
        };
        // What the arguments call is not what a decorator stands on.
        let decorated = self.decorated.take();
        let receiver = match callee.get(Role::Receiver) {
            Some(receiver) if callee.kind() == Kind::Member => {
                let site = at.site(receiver);
                let val = self.eval(receiver, at);
                let name = callee.name().unwrap_or_default();
                Some(Item::new(self.member_owner(val, name, site), site))
            }
            _ => None,
        };
        let mut type_nodes: Vec<Node> = node.all(Role::TypeArg).collect();
        if is_call {
            type_nodes.extend(written.all(Role::TypeArg));
        }
        let types = type_nodes
            .into_iter()
            .map(|node| Item::new(self.type_of(Some(node), at), at.site(node)))
            .collect();
        let is_argument =
            |child: &Node| is_call && !matches!(child.role(), Role::Callee | Role::TypeArg);
        let args = self.items(node.children().filter(is_argument), at);
        self.decorated = decorated;
        let method = match callee.kind() {
            Kind::Name => callee.identifier(),
            _ => callee.name().unwrap_or_default(),
        };
        let call = Invocation {
            site: at.site(node),
            method,
            receiver,
            types,
            args,
        };
        (callee, call)
    }

    /// The value of the node `callee` of `call`.
    pub fn callee(&mut self, callee: Node<'g>, call: &Invocation<'g>, at: Cursor<'g>) -> Val<'g> {
        match &call.receiver {
            Some(receiver) => self.member(receiver.val.clone(), call.method, at.site(callee), true),
            None if call.site.node.kind() == Kind::New && at.unit.family.is_nominal() => {
                self.type_of(Some(callee), at)
            }
            None => {
                let val = self.eval(callee, at);
                let is_unresolved = matches!(val, Val::Unknown) || val.name() == Some(call.method);
                if is_unresolved && let Some(method) = self.implicit_method(callee, at) {
                    return method;
                }
                val
            }
        }
    }

    /// The method of the type around it that a bare name calls, in a language that allows that.
    fn implicit_method(&mut self, callee: Node<'g>, at: Cursor<'g>) -> Option<Val<'g>> {
        if callee.kind() != Kind::Name || !at.unit.family.has_implicit_receiver() {
            return None;
        }
        let method = self
            .host
            .bound_method(at.site(callee), callee.identifier())?;
        let function = self.symbol(method).as_function()?.clone();
        Some(Val::Function(function.bound_to(self.this(at))))
    }

    pub(super) fn call(&mut self, node: Node<'g>, at: Cursor<'g>) -> Val<'g> {
        let (written, call) = self.parts(node, at);
        if let Some(val) = H::intercept(self, &call, at) {
            return val;
        }
        let known = self.library_method(&call, at);
        if let Some(val) = known.or_else(|| self.script_method(&call)) {
            return val;
        }
        if let Some(val) = self.native_call(written, &call, at) {
            return val;
        }
        if self.is_base_constructor(written, &call) {
            self.initialise_base(&call, at);
            return Val::Unknown;
        }
        let mut callee = self.callee(written, &call, at);
        if at.unit.family == Family::Script {
            callee = self.default_export(callee, call.site);
        }
        let is_new = call.method == "new" && at.unit.family == Family::Ruby;
        let receiver = call.receiver.as_ref().map(|receiver| &receiver.val);
        let result = match (&callee, receiver) {
            (_, Some(Val::Type(class))) if is_new => Some(self.construct(*class, &call)),
            (Val::Type(class), _) => Some(self.construct(*class, &call)),
            (Val::Function(closure), _) => self.follow(closure, &call),
            // The methods that a pack does not list are taken to give the router back.
            (_, Some(router @ Val::Router(..))) => {
                H::observe(self, Event::Unfollowed(&call));
                Some(router.clone())
            }
            // An object is called as its external base class would be.
            (Val::Object(object), _) => {
                let base = self.external_base(self.objects[*object].class);
                match base {
                    Some(base) => {
                        self.external_call(&Opaque::named(&base, call.site).into(), &call)
                    }
                    None => self.external_call(&callee, &call),
                }
            }
            _ => self.external_call(&callee, &call),
        };
        result.unwrap_or_else(|| self.unfollowed(callee, &call))
    }

    /// Whether `call` is `super(…)`, or calls the namesake of the running constructor on `super`.
    fn is_base_constructor(&self, callee: Node<'g>, call: &Invocation<'g>) -> bool {
        let Some(receiver) = &call.receiver else {
            return callee.kind() == Kind::Super;
        };
        let is_namesake = |(file, node): &super::FunctionId| {
            *file == call.site.unit.id && {
                let function = callee.at(*node);
                function.tag() == Tag::Constructor && function.name() == Some(call.method)
            }
        };
        receiver.site.node.kind() == Kind::Super && self.running.last().is_some_and(is_namesake)
    }

    pub(super) fn external_call(
        &mut self,
        callee: &Val<'g>,
        call: &Invocation<'g>,
    ) -> Option<Val<'g>> {
        H::external(self, Access::Call { callee, call }, call.site)
            .or_else(|| library::function(callee.name()?, call))
            .or_else(|| self.script_function(callee.name()?, call))
    }

    fn unfollowed(&mut self, callee: Val<'g>, call: &Invocation<'g>) -> Val<'g> {
        H::observe(self, Event::Unfollowed(call));
        let name = match &callee {
            Val::Opaque(opaque) => opaque.name.clone(),
            _ => UNKNOWN.into(),
        };
        Val::from(Opaque {
            input: self.input_through(&name, call),
            name,
            from: callee,
            args: Some(call.args.clone()),
            site: call.site,
        })
    }

    /// Runs a function of the repository, if the host wants that. Gives its result, if that says
    /// more than the call does.
    pub(super) fn follow(
        &mut self,
        function: &Closure<'g>,
        call: &Invocation<'g>,
    ) -> Option<Val<'g>> {
        H::observe(self, Event::OwnCall(function.site, call));
        if self.stack.len() >= MAX_CALLS || !H::follows(self, function, call) {
            return None;
        }
        let decorated = self.decorated.take();
        self.stack.push(call.site);
        let result = self.invoke(function, Some(&call.args));
        self.stack.pop();
        self.decorated = decorated;
        let is_telling = match result {
            Val::Text(_) | Val::List(_) | Val::Map(_) | Val::Object(_) | Val::Router(..) => true,
            // A function that is given a router is middleware, and the call is wanted as a guard.
            _ => result.has_router(4) && !call.args.iter().any(|arg| arg.val.has_router(3)),
        };
        is_telling.then_some(result)
    }

    /// Runs a function. With no `args`, each parameter is any value of its type.
    pub fn invoke(&mut self, function: &Closure<'g>, args: Option<&[Item<'g>]>) -> Val<'g> {
        let site = function.site;
        if self.running.contains(&site.key()) {
            return Val::Unknown;
        }
        H::observe(self, Event::Enter(site));
        let at = Cursor {
            unit: site.unit,
            frame: self.new_frame(Some(function.frame), function.this.as_deref().cloned()),
            inner: self.program.around(site).map(|owner| owner.decl),
        };
        self.pass_receiver(function, at);
        self.pass(site, args, at);

        let body = match site.node.kind() {
            Kind::Block => Some(site.node),
            _ => site.node.get(Role::Body),
        };
        let outer = std::mem::take(&mut self.returned);
        self.running.push(site.key());
        let last = self.eval_optional(body, at);
        self.running.pop();
        let mut results = std::mem::replace(&mut self.returned, outer);
        results.push(last);
        results.retain(|result| !matches!(result, Val::Unknown | Val::Null));
        match results.pop() {
            // What comes last is what a setting's wrapper gives when nothing is configured.
            Some(Val::Text(text)) if text.setting.is_some() => Val::Text(text),
            Some(last) => results.into_iter().rfold(last, either),
            None => Val::Unknown,
        }
    }
}
