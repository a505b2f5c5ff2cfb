//! Calls on a router whose method is given as a value, as in `app[route.method](…)`.

use coderec_semantic::value::{Cursor, Invocation, Val};
use coderec_syntax::{Kind, Role};

use super::builder::RouteBuilder;

impl<'g> RouteBuilder<'_, 'g> {
    /// Takes the step that `call` is, if its callee indexes a router with the name of a method.
    pub fn computed_call(&mut self, call: &Invocation<'g>, at: Cursor<'g>) -> Option<Val<'g>> {
        let callee = call.site.node.get(Role::Callee)?;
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
}
