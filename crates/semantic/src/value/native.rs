//! What is built into Python, Go and Rust, as far as the making of objects and lists depends on it.

use coderec_syntax::{Family, Kind, Node, Role, Space, Tag};

use super::{
    Cursor, Evaluator, Host, Invocation, Item, Mode, Opaque, PartialText, Site, Val, records,
};

/// Whether an index in Python starts with a class, as that of `Repository[User, int]` does.
pub(super) fn is_type_argument(index: &Item) -> bool {
    let first = index.each().first();
    index.site.unit.family == Family::Python
        && first.is_some_and(|first| first.val.as_type().is_some())
}

impl<'g, H: Host<'g>> Evaluator<'g, H> {
    /// The result of a call that the language or its standard library answers.
    pub(super) fn native_call(
        &mut self,
        callee: Node<'g>,
        call: &Invocation<'g>,
        at: Cursor<'g>,
    ) -> Option<Val<'g>> {
        let receiver = call.receiver.as_ref();
        let is_run = H::MODE == Mode::Run;
        match (at.unit.family, call.method, receiver.map(|own| &own.val)) {
            (Family::Rust, "format", None) if is_run && call.site.node.kind() == Kind::Macro => {
                let args = self.with_captures(call, at)?;
                super::library::function("format", &call.with_args(args))
            }
            // A macro is no module, function or variable, though it may have the name of one.
            (Family::Rust, name, None) if call.site.node.kind() == Kind::Macro => {
                self.host.knows(name).then_some(())?;
                // A survey takes an external name in the usual way, and must not meet it twice.
                let is_external = |val: Val| val.name().is_some_and(|own| own.ends_with(name));
                if !is_run && is_external(self.eval(callee, at)) {
                    return None;
                }
                self.external_call(&Opaque::named(name, call.site).into(), call)
            }
            (Family::Python, "cast", _)
                if is_run && self.eval(callee, at).name()? == "typing.cast" =>
            {
                Some(call.args.get(1)?.val.clone())
            }
            (Family::Python, "dict", None) if is_run && call.positional().next().is_none() => {
                Some(Val::Map(call.args.clone()))
            }
            (Family::Go, "new", None) => {
                let class = call.args.first().or(call.types.first())?.val.as_type()?;
                Some(Val::Object(self.new_object(class)))
            }
            // `Base.__init__(self, …)` is the older way to write `super().__init__(…)`.
            (Family::Python, "__init__", Some(Val::Type(_) | Val::Opaque(_)))
                if receiver?.site.node.kind() != Kind::Super =>
            {
                let (this, rest) = call.args.split_first()?;
                let Val::Object(object) = this.val else {
                    return None;
                };
                self.initialise_as(object, &receiver?.val, &call.with_args(rest));
                Some(Val::Unknown)
            }
            (Family::Python, "update", Some(Val::Map(entries))) if is_run => {
                let mut entries = entries.to_vec();
                for arg in call.args.iter() {
                    match arg.key {
                        Some(_) => entries.push(arg.clone()),
                        None => entries.extend_from_slice(arg.val.entries()),
                    }
                }
                if entries.len() < super::expressions::MAX_ITEMS {
                    self.bind(receiver?.site.node, Val::Map(entries.into()), at);
                }
                Some(Val::Unknown)
            }
            (Family::Rust, "new", Some(_)) if is_run && callee.path()? == ["Vec", "new"] => {
                Some(Val::List([].into()))
            }
            (Family::Rust, "concat", Some(Val::List(parts)))
                if parts.iter().any(|part| matches!(part.val, Val::Text(_))) =>
            {
                let mut text = PartialText::default();
                for part in parts.iter() {
                    text = text.join(&part.as_text());
                }
                Some(Val::Text(text))
            }
            _ => None,
        }
    }

    /// The arguments of Rust's `format!`, and the texts that its template names between braces.
    fn with_captures(&mut self, call: &Invocation<'g>, at: Cursor<'g>) -> Option<Vec<Item<'g>>> {
        let template = call.args.first()?.val.known()?;
        let mut args = call.args.to_vec();
        for part in template.split('{').skip(1) {
            if let Some((name, _)) = part.split_once('}')
                && !name.is_empty()
                && !args.iter().any(|arg| arg.has_key(name))
                && let text @ Val::Text(_) = self.captured(name, call.site, at)
            {
                let mut item = Item::new(text, call.site);
                item.key = Some(name.into());
                args.push(item);
            }
        }
        Some(args)
    }

    /// The variable or the constant that `name` would mean at `site`.
    fn captured(&mut self, name: &str, site: Site<'g>, at: Cursor<'g>) -> Val<'g> {
        let mut around = site.path_from_root().into_iter();
        let function = around.find(|outer| outer.node.kind() == Kind::Function);
        let mut nearest = None;
        for node in function.into_iter().flat_map(|outer| outer.node.walk()) {
            if node.kind() == Kind::Binding
                && node.text() == name
                && node.span().start < site.node.span().start
                && let Some(bound) = site.unit.body.scopes.get(node.id())
                && site.with(node.at(bound.scope)).contains(site.node.id())
            {
                nearest = Some(node);
            }
        }
        if let Some(binding) = nearest {
            return self.name(binding, at);
        }
        let found = self.look_up_name(site, name, Space::Value);
        self.resolved(found, site)
    }

    /// Runs the constructor of `base` for an object of a class that inherits from it.
    fn initialise_as(&mut self, object: usize, base: &Val<'g>, call: &Invocation<'g>) {
        let classes = match base {
            Val::Type(own) => self.own_lineage(*own),
            _ if self.objects[object].base.is_some() => return,
            _ => Vec::new(),
        };
        self.initialise(object, &classes, call);
    }

    /// Gives the strings and the routers in a struct of Go's their zero values, if its `literal` is
    /// passed by value. Nothing can fill those fields before the callee reads them.
    pub(super) fn set_zero_values(&mut self, object: usize, literal: Site<'g>) {
        if H::MODE != Mode::Run
            || literal.unit.family != Family::Go
            || literal.node.role() != Role::Arg
        {
            return;
        }
        let Some(class) = self.program.site(self.objects[object].class) else {
            return;
        };
        for field in records::fields(class.node).filter(|field| field.tag() != Tag::Embedded) {
            let Some(name) = field.name() else {
                continue;
            };
            if field.get(Role::Type).map(Node::text) == Some("string") {
                self.set_field(object, name, Val::text(""));
            } else if let Some(Val::Router(..)) = self.field(object, name) {
                self.set_field(object, name, Val::Null);
            }
        }
    }
}
