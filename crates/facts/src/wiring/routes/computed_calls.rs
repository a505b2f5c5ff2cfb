//! Calls on a router whose callee is computed: a method that is given as a value, as in
//! `app[route.method](…)`, or a decorator that is applied by hand, as in `app.route("/")(index)`.

use coderec_semantic::value::{Cursor, Invocation, Val};
use coderec_syntax::{Kind, Node, Role};

use super::builder::RouteBuilder;
use super::guards::decorators_wrap;

impl<'g> RouteBuilder<'_, 'g> {
    /// Takes the step that `call` is, if its callee is computed from a router.
    pub fn computed_call(&mut self, call: &Invocation<'g>, at: Cursor<'g>) -> Option<Val<'g>> {
        let callee = call.site.node.get(Role::Callee)?;
        if callee.kind() == Kind::Call && decorators_wrap(call.site.unit) {
            return self.applied_decorator(callee, call, at);
        }
        if callee.kind() != Kind::Index {
            return None;
        }
        let receiver = self.item(callee.get(Role::Receiver)?, at);
        let (kind, _) = receiver.val.as_router()?;
        let key = self.eval(callee.get(Role::Value)?, at);
        let mut methods = kind.router.steps.iter().flat_map(|step| step.call.iter());
        self.route_call(&Invocation {
            method: methods.find(|method| Some(*method) == key.known())?,
            receiver: Some(receiver),
            ..call.clone()
        })
    }

    /// Evaluates `decorator`, if it is a call on a router, as if it stood on the argument of `call`.
    fn applied_decorator(
        &mut self,
        decorator: Node<'g>,
        call: &Invocation<'g>,
        at: Cursor<'g>,
    ) -> Option<Val<'g>> {
        let [function] = &call.args[..] else {
            return None;
        };
        let receiver = decorator.get(Role::Callee)?.get(Role::Receiver)?;
        // Only a plain name can be evaluated twice.
        receiver.path()?;
        self.eval(receiver, at).as_router()?;
        let outer = self.decorated.replace(function.clone());
        self.eval(decorator, at);
        self.decorated = outer;
        Some(function.val.clone())
    }
}
