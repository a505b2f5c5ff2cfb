//! Gives a function's parameters their values.

use coderec_syntax::{Node, Role, Tag};

use super::{Closure, Cursor, Evaluator, Host, Input, InputRoot, Item, Site, Val};

/// The name of a parameter, as a named argument or a field has it.
pub(super) fn parameter_name(parameter: Node<'_>) -> Option<&str> {
    Some(parameter.get(Role::Target)?.text().trim_start_matches('$'))
}

/// For each parameter of `function`, the argument that it gets.
pub(super) fn match_arguments<'g>(function: Site<'g>, args: &[Item<'g>]) -> Vec<Option<Item<'g>>> {
    let parameters = function.node.all(Role::Param);
    let names: Vec<&str> = parameters.clone().filter_map(parameter_name).collect();
    let mut positional = args.iter().filter(|arg| arg.key.is_none());
    let mut matched = Vec::new();
    for parameter in parameters {
        let site = function.with(parameter);
        matched.push(if parameter.tag() != Tag::Variadic {
            let name = parameter_name(parameter).unwrap_or_default();
            let named = || args.iter().find(|arg| arg.has_key(name));
            positional.next().or_else(named).cloned()
        } else if parameter.text().starts_with("**") {
            let is_left = |arg: &&Item| arg.key.as_deref().is_some_and(|key| !names.contains(&key));
            let left = args.iter().filter(is_left).cloned().collect();
            Some(Item::new(Val::Map(left), site))
        } else {
            let left = positional.by_ref().cloned().collect();
            Some(Item::new(Val::List(left), site))
        });
    }
    matched
}

impl<'g, H: Host<'g>> Evaluator<'g, H> {
    /// Binds a receiver that the function declares, as Go's and Python's methods do.
    pub(super) fn pass_receiver(&mut self, function: &Closure<'g>, at: Cursor<'g>) {
        let Some(receiver) = function.site.node.get(Role::Receiver) else {
            return;
        };
        let is_given = !matches!(
            function.this.as_deref(),
            None | Some(Val::Unknown | Val::Opaque(_))
        );
        let val = match receiver.get(Role::Type) {
            Some(declared) if !is_given => {
                let typed = self.typed(declared, at);
                let input = Input::new(function.site.key(), InputRoot::Receiver);
                self.as_input(typed, input, at.site(receiver))
            }
            _ => self.this(at),
        };
        for target in receiver.all(Role::Target) {
            self.bind(target, val.clone(), at);
        }
    }

    /// With no `args`, each parameter is any value of its type.
    pub(super) fn pass(&mut self, function: Site<'g>, args: Option<&[Item<'g>]>, at: Cursor<'g>) {
        let matched = args.map(|args| match_arguments(function, args));
        let mut matched = matched.unwrap_or_default().into_iter();
        for (position, parameter) in function.node.all(Role::Param).enumerate() {
            let mut val = match matched.next().flatten() {
                Some(argument) => argument.val,
                // A default is evaluated even if it is not used, since it may read a setting.
                None => self.eval_optional(parameter.get(Role::Value), at),
            };
            let is_input = args.is_some() && self.input_of(&val).is_some();
            if args.is_none() || val.is_unknown() && !is_input {
                val = match parameter.get(Role::Type) {
                    Some(declared) => self.typed(declared, at),
                    None => Val::Unknown,
                };
            }
            if args.is_none() {
                let input = Input::new(function.key(), InputRoot::Parameter(position));
                val = self.as_input(val, input, at.site(parameter));
            }
            for target in parameter.all(Role::Target) {
                self.bind(target, val.clone(), at);
            }
        }
    }
}
