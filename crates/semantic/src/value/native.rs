//! What is built into Python, Go and Rust, as far as the making of objects and lists depends on it.

use coderec_syntax::{Family, Kind, Node, Role, Tag};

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
            // A macro is no module, function or variable, though it may have the name of one.
            (Family::Rust, name, None) if is_run && call.site.node.kind() == Kind::Macro => {
                self.host.knows(name).then_some(())?;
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

    /// Runs the constructor of `base` for an object of a class that inherits from it.
    fn initialise_as(&mut self, object: usize, base: &Val<'g>, call: &Invocation<'g>) {
        let classes = match base {
            Val::Type(own) => self.own_lineage(*own),
            _ if self.objects[object].base.is_some() => return,
            _ => Vec::new(),
        };
        self.initialise(object, &classes, call);
    }

    /// Gives the empty text to each string in a struct of Go's, if its `literal` is passed by value.
    /// Nothing can fill those fields before the callee reads them.
    pub(super) fn set_zero_texts(&mut self, object: usize, literal: Site<'g>) {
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
            if let (Some(name), Some("string")) =
                (field.name(), field.get(Role::Type).map(Node::text))
            {
                self.set_field(object, name, Val::text(""));
            }
        }
    }
}
