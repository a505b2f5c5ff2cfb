//! The paths and the methods in a request predicate, such as `GET("/a").and(accept(JSON))`.

use coderec_packs::{Names, Step};
use coderec_semantic::value::{Invocation, Item, PartialText, UNKNOWN, Val};
use coderec_syntax::Kind;

use super::paths;

/// Predicates are looked for this deep in others.
const MAX_NESTING: u8 = 8;

#[derive(Default)]
pub(super) struct Predicate {
    pub paths: Vec<PartialText>,
    pub methods: Vec<String>,
}

/// What the arguments that `step` takes for predicates say together.
pub(super) fn of(step: &Step, call: &Invocation) -> Predicate {
    let mut predicate = Predicate::default();
    for item in call.all(&step.predicate) {
        predicate.add(item, MAX_NESTING);
    }
    predicate
}

impl Predicate {
    fn add(&mut self, item: &Item, depth: u8) {
        let made = match &item.val {
            Val::Text(path) => return self.paths.push(path.clone()),
            Val::Opaque(made) if depth > 0 && !item.val.is_unknown() => made,
            val if val.is_unknown() => return self.paths.push(item.as_text()),
            _ => return,
        };
        let name = Names::last(&made.name);
        let method = paths::method_in(name).filter(|method| method == name);
        if method.is_some() || matches!(name, "path" | "method" | "methods" | "and" | "or") {
            self.methods.extend(method);
            // A member's receiver is behind the callee.
            let receiver = made.from.as_opaque().map(|callee| &callee.from);
            if let Some(receiver @ (Val::Text(_) | Val::Opaque(_))) = receiver {
                self.add(&Item::new(receiver.clone(), item.site), depth - 1);
            }
            for arg in made.arguments() {
                self.add(arg, depth - 1);
            }
        } else if &*made.name == UNKNOWN && item.site.node.kind() == Kind::Call {
            // A function of the repository gives it.
            self.paths.push(item.as_text());
        }
    }
}
