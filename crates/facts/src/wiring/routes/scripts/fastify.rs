//! What plugins add to a Fastify instance, and the guards that `@fastify/auth` puts together.

use coderec_semantic::value::{Invocation, Val};

use super::super::builder::RouteBuilder;

impl<'g> RouteBuilder<'_, 'g> {
    pub(super) fn fastify_call(&mut self, call: &Invocation<'g>) -> Option<Val<'g>> {
        let first = call.args.first()?;
        let second = call.args.get(1);
        match (call.method, &first.val) {
            ("decorate", name) => {
                let decorations = &mut self.host.scripts.decorations;
                decorations.insert(name.known()?.into(), second?.val.clone());
                Some(call.receiver.as_ref()?.val.clone())
            }
            // By default one of the functions is enough, and then none is sure to be a guard.
            ("auth", Val::List(functions)) => {
                let relation =
                    second.and_then(|options| options.val.entry("relation")?.val.known());
                (functions.len() == 1 || relation == Some("and")).then(|| first.val.clone())
            }
            _ => None,
        }
    }
}
