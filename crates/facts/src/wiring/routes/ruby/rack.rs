//! Rack's builder, and the applications that it and Rails mount.

use coderec_semantic::Symbol;
use coderec_semantic::value::{Invocation, Item, PartialText, RouterKind, Val};
use coderec_syntax::{Kind, Role};

use super::{function_in, with_options_named};
use crate::wiring::routes::builder::RouteBuilder;
use crate::wiring::routes::tree::Handler;

/// An application is looked for this many wrappers deep.
const MAX_WRAPPERS: u8 = 4;

impl<'g> RouteBuilder<'_, 'g> {
    /// Takes `run`. The builder's other calls are steps.
    pub fn rack_call(
        &mut self,
        kind: RouterKind<'g>,
        parent: usize,
        call: &Invocation<'g>,
    ) -> Option<Val<'g>> {
        let application = call.positional().next().filter(|_| call.method == "run")?;
        let branch = self.add_branch(kind, call.site, Some(parent));
        if !self.mount_rack_application(branch, application)
            && let Some(handler) = self.rack_handler(application)
        {
            self.branch(branch).paths = vec![PartialText::new("*")];
            self.branch(branch).handler = Some(handler);
        }
        Some(Val::Unknown)
    }

    /// The function or the class of the repository that answers in the place of a router.
    pub fn rack_handler(&mut self, application: &Item<'g>) -> Option<Handler<'g>> {
        if let Some(function) = function_in(&application.val) {
            return Some(Handler::Function(function.site));
        }
        let class = self.class_of_value(&application.val)?;
        self.action(class, Some("call"))?;
        Some(Handler::Class(class, None))
    }

    /// The class that a value is, or is an instance of.
    pub fn class_of_value(&self, val: &Val<'g>) -> Option<Symbol> {
        match val {
            Val::Type(class) => Some(*class),
            Val::Object(object) => Some(self.objects[*object].class),
            _ => None,
        }
    }

    /// Puts the routers in `application` below `parent`, and tells whether there are any.
    pub fn mount_rack_application(&mut self, parent: usize, application: &Item<'g>) -> bool {
        self.mount_wrapped(parent, application, MAX_WRAPPERS)
    }

    fn mount_wrapped(&mut self, parent: usize, application: &Item<'g>, depth: u8) -> bool {
        if depth == 0 {
            return false;
        }
        if let Some(class) = self.class_of_value(&application.val) {
            return self.mount_class(parent, class);
        }
        let inner: Vec<Item> = match &application.val {
            Val::Router(..) => return self.mount(parent, application),
            Val::List(items) => items.to_vec(),
            Val::Opaque(made) => {
                if self.mount_classic(parent, &made.name, application.site) {
                    return true;
                }
                let call = Invocation {
                    site: made.site,
                    method: "",
                    receiver: None,
                    types: Vec::new(),
                    args: made.arguments().into(),
                };
                with_options_named(&call).args.to_vec()
            }
            _ => return false,
        };
        let kind = self.branch(parent).kind;
        let mut has_routers = false;
        for item in inner {
            // The keys of a `Rack::URLMap` are prefixes.
            let branch = self.add_branch(kind, item.site, Some(parent));
            let prefix = item.key.as_deref().filter(|key| key.starts_with('/'));
            self.branch(branch).paths = Vec::from_iter(prefix.map(PartialText::new));
            has_routers |= self.mount_wrapped(branch, &item, depth - 1);
        }
        // `App.instance` and its like give an application of that class.
        let callee = application.site.node.get(Role::Callee);
        if !has_routers
            && let Some(receiver) = callee.and_then(|callee| callee.get(Role::Receiver))
            && matches!(receiver.kind(), Kind::Name | Kind::Member)
        {
            let at = self.beside(application.site);
            if let Val::Type(class) = self.eval(receiver, at) {
                return self.mount_class(parent, class);
            }
        }
        has_routers
    }
}
