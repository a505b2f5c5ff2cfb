//! What the frameworks of PHP do that no step can say.

mod laravel;
mod symfony;
mod wordpress;

use coderec_packs::Dialect;
use coderec_semantic::value::{Invocation, Item, Site, Val};
use coderec_semantic::{Resolution, Symbol, Target};
use coderec_syntax::{Family, Space};

use super::builder::RouteBuilder;
use crate::wiring::rules::Rule;

/// A function that PHP is given to call.
enum Callable<'g> {
    Function(Site<'g>),
    Method(Symbol, String),
    /// A function that the repository does not declare.
    Library,
}

impl<'g> RouteBuilder<'_, 'g> {
    /// Takes a call that declares routes, and is made on no router.
    pub fn php_call(&mut self, call: &Invocation<'g>) -> Option<Val<'g>> {
        if call.site.unit.family != Family::Php {
            return None;
        }
        if call.receiver.is_some() {
            return self.authentication_routes(call);
        }
        for rule in self.world.rules.at(Family::Php, call.method) {
            if let Rule::New(kind, step) = rule
                && kind.router.dialect == Some(Dialect::WordPress)
            {
                self.rest_route(kind, step, call);
                return Some(Val::Unknown);
            }
        }
        None
    }

    /// What a closure, a pair of a class and a method, or the name of a function stands for.
    fn php_callable(&mut self, item: &Item<'g>) -> Option<Callable<'g>> {
        match &item.val {
            Val::Function(function) => Some(Callable::Function(function.site)),
            Val::List(parts) => {
                let [owner, method] = &parts[..] else {
                    return None;
                };
                let class = match owner.val.known() {
                    Some(name) => self.php_class(name, owner.site),
                    None if owner.site.node.text() == "__CLASS__" => {
                        self.world.class_around(self.world.around(owner.site)?)
                    }
                    None => self.class_of_value(&owner.val),
                };
                Some(Callable::Method(class?, method.val.known()?.to_owned()))
            }
            Val::Text(text) => {
                if let Some((class, method)) = text.text.split_once("::") {
                    return Some(Callable::Method(
                        self.php_class(class, item.site)?,
                        method.to_owned(),
                    ));
                }
                let name = text.text.rsplit('\\').next()?;
                match self.look_up_name(item.site, name, Space::Value) {
                    Resolution::Own(Target::Decl(own)) => {
                        self.world.site(own).map(Callable::Function)
                    }
                    _ => text.is_known().then_some(Callable::Library),
                }
            }
            _ => None,
        }
    }

    fn php_class(&mut self, name: &str, site: Site<'g>) -> Option<Symbol> {
        self.class_named("", &name.replace('\\', "."), site)
    }
}
