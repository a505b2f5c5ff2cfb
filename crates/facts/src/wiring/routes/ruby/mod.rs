//! Calls in Ruby's languages of blocks, and the frameworks on Rack that are written in one.

mod grape;
mod rack;
mod sinatra;

use coderec_semantic::value::{Closure, Cursor, Invocation, Item, Site, Val};
use coderec_syntax::{Kind, Node, Role, Tag};

pub(super) use self::grape::GrapeScope;
use super::builder::RouteBuilder;

/// The calls that make a function of their block.
const FUNCTION_MAKERS: [&str; 3] = ["lambda", "proc", "Proc.new"];

/// The function that a value is, or that `lambda` or `proc` made it of.
pub(super) fn function_in<'v, 'g>(val: &'v Val<'g>) -> Option<&'v Closure<'g>> {
    match val {
        Val::Opaque(made) if FUNCTION_MAKERS.contains(&&*made.name) => {
            made.arguments().first()?.val.as_function()
        }
        other => other.as_function(),
    }
}

/// The block that is written at the end of a call.
pub(super) fn written_block(call: Node<'_>) -> Option<Node<'_>> {
    let last = call.all(Role::Arg).last()?;
    (last.kind() == Kind::Lambda && !last.text().starts_with("->")).then_some(last)
}

/// `call` with the entries of each table among its arguments as named arguments.
pub(super) fn with_options_named<'g>(call: &Invocation<'g>) -> Invocation<'g> {
    let mut args = Vec::new();
    for arg in call.args.iter() {
        match &arg.val {
            Val::Map(entries) if arg.key.is_none() => args.extend(entries.iter().cloned()),
            _ => args.push(arg.clone()),
        }
    }
    call.with_args(args)
}

impl<'g> RouteBuilder<'_, 'g> {
    /// Gives the parameters of `function` their values, for a walk of its body in the frame of `at`.
    pub fn bind_ruby_parameters(&mut self, function: Node<'g>, args: &[Item<'g>], at: Cursor<'g>) {
        let is_positional = |arg: &&Item| arg.key.is_none() && arg.site.node.kind() != Kind::Lambda;
        let mut positional = args.iter().filter(is_positional);
        let mut named: Vec<Item> = args
            .iter()
            .filter(|arg| arg.key.is_some())
            .cloned()
            .collect();
        for parameter in function.all(Role::Param) {
            let Some(target) = parameter.get(Role::Target) else {
                continue;
            };
            let written = parameter.text();
            let is_keyword = written[target.text().len().min(written.len())..].starts_with(':');
            let given = if written.starts_with("**") {
                Some(Val::Map(std::mem::take(&mut named).into()))
            } else if parameter.tag() == Tag::Variadic {
                let rest = positional.by_ref().cloned().chain(named.drain(..));
                Some(Val::List(rest.collect()))
            } else if written.starts_with('&') {
                args.last().map(|block| block.val.clone())
            } else if is_keyword {
                let position = named.iter().position(|arg| arg.has_key(target.text()));
                position.map(|position| named.remove(position).val)
            } else if let Some(arg) = positional.next() {
                Some(arg.val.clone())
            } else {
                // Named arguments that no keyword takes are one table.
                (!named.is_empty()).then(|| Val::Map(std::mem::take(&mut named).into()))
            };
            let val = match (given, parameter.get(Role::Value)) {
                (Some(val), _) => val,
                (None, Some(default)) => self.eval(default, at),
                (None, None) => Val::Unknown,
            };
            self.rebind(target, val, at);
        }
    }

    /// The applications that a call of `mount` names, each with its path if it has one.
    pub fn mounted_applications(
        &mut self,
        call: &Invocation<'g>,
        at: Cursor<'g>,
    ) -> Vec<(Item<'g>, Option<Item<'g>>)> {
        let written = call
            .site
            .node
            .all(Role::Arg)
            .flat_map(|arg| match arg.kind() {
                Kind::Map => arg.children().collect(),
                _ => vec![arg],
            });
        let mut found = Vec::new();
        for pair in written.filter(|arg| arg.kind() == Kind::Pair) {
            if let (Some(key), Some(path)) = (pair.get(Role::Name), pair.get(Role::Value))
                && key.kind() != Kind::Key
            {
                found.push((self.item(key, at), Some(self.item(path, at))));
            }
        }
        if found.is_empty()
            && let Some(application) = call.positional().next()
        {
            found.push((application.clone(), call.named("at").cloned()));
        }
        found
    }

    /// Evaluates the body of a class, a module or a block where it is written.
    pub fn run_in_place(&mut self, site: Site<'g>) {
        let at = self.beside(site);
        for body in site.node.all(Role::Body) {
            self.eval(body, at);
        }
    }
}
