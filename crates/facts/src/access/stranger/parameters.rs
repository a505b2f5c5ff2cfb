//! Gives a function's parameters their values: a caller's arguments, or what a framework would pass.

use coderec_semantic::value::{Site, Val};
use coderec_semantic::{Resolution, Target};
use coderec_syntax::{Kind, Node, Role, Space, Tag};

use super::expressions::combine;
use super::value::{Entry, Value};
use super::{Flow, Stranger};
use crate::access::fate::{Duty, Source};
use crate::access::vocabulary;
use crate::has_word;

fn name_of(parameter: Node<'_>) -> &str {
    let target = parameter.get(Role::Target).map(Node::text);
    target.unwrap_or_default().trim_start_matches('$')
}

impl<'g> Stranger<'g> {
    pub(super) fn pass(
        &mut self,
        function: Site<'g>,
        arguments: Option<&[Entry<'g>]>,
        frame: usize,
    ) -> Flow<'g, ()> {
        if let Some(receiver) = function.node.get(Role::Receiver) {
            let this = self.this(function, frame);
            for target in receiver.all(Role::Target) {
                self.bind(function.with(target), this.clone(), frame)?;
            }
        }
        for (position, parameter) in function.node.all(Role::Param).enumerate() {
            let site = function.with(parameter);
            let value = match arguments {
                Some(arguments) => self.argument(site, position, arguments, frame)?,
                None => self.supplied(site, frame)?,
            };
            let is_outermost = self.run.running.len() == 1;
            if self.duty == Duty::Guard
                && is_outermost
                && matches!(value, Value::Given)
                && vocabulary::is_continuation(name_of(parameter))
            {
                self.run.must_hand_on = Some(function);
            }
            for target in parameter.all(Role::Target) {
                self.bind(function.with(target), value.clone(), frame)?;
            }
        }
        Ok(())
    }

    fn argument(
        &mut self,
        parameter: Site<'g>,
        position: usize,
        arguments: &[Entry<'g>],
        frame: usize,
    ) -> Flow<'g> {
        let node = parameter.node;
        let mut positional = arguments
            .iter()
            .filter(|argument| argument.key.is_none())
            .skip(position);
        let named = arguments.iter().filter(|argument| argument.key.is_some());
        if node.tag() == Tag::Variadic {
            return Ok(if node.text().starts_with("**") {
                Value::Map(named.cloned().collect())
            } else {
                Value::List(positional.cloned().collect())
            });
        }
        let mut by_name = named.filter(|argument| argument.key.as_deref() == Some(name_of(node)));
        if let Some(argument) = positional.next().or_else(|| by_name.next()) {
            return Ok(argument.value.clone());
        }
        // What is spread into a call may hold any argument.
        if let Some(spread) = arguments
            .iter()
            .find(|argument| argument.site.node.kind() == Kind::Spread)
        {
            return Ok(spread.value.clone());
        }
        self.eval_child(parameter, Role::Value, frame)
    }

    /// What a framework gives a parameter: the result of a dependency, the request, the caller or
    /// their input.
    fn supplied(&mut self, parameter: Site<'g>, frame: usize) -> Flow<'g> {
        let node = parameter.node;
        let name = name_of(node);
        for dependency in self.dependencies(parameter) {
            let own_frame = self.new_frame(None, None);
            let value = self.eval(dependency, own_frame)?;
            if matches!(
                value,
                Value::Deferred(_) | Value::Guard(..) | Value::Missing
            ) {
                return self.force(value);
            }
        }
        let written_type = node.get(Role::Type).map(Node::text).unwrap_or_default();
        let marks: Vec<&str> = node
            .all(Role::Decorator)
            .chain(node.get(Role::Value))
            .map(Node::text)
            .collect();
        // The arguments of a generic type, as in `Request<Body>`, say nothing of the parameter.
        let outer_type = written_type.split('<').next().unwrap_or_default();
        let marks = format!("{} {outer_type}", marks.join(" "));
        let is_pattern = node
            .get(Role::Target)
            .is_some_and(|target| target.kind() != Kind::Binding);
        if matches!(name, "self" | "cls") {
            return Ok(self.this(parameter, frame));
        }
        if has_word(
            &marks,
            &[
                "body",
                "json",
                "form",
                "query",
                "param",
                "path",
                "args",
                "model_attribute",
            ],
        ) {
            let is_presented = self.duty == Duty::Guard && vocabulary::names_secret(name);
            return Ok(if is_presented {
                self.missing_token()
            } else {
                Value::Unknown(Source::Input)
            });
        }
        let is_own_type = self.has_own_type(parameter);
        let is_marked = node
            .all(Role::Decorator)
            .any(|mark| vocabulary::names_credentials(mark.text()));
        let is_from_header = has_word(&marks, &["header", "cookie"])
            && (vocabulary::names_credentials(name) || vocabulary::names_credentials(&marks));
        let is_identity =
            !is_own_type && has_word(written_type, &["principal", "authentication", "claims"]);
        let is_for_guard =
            self.duty == Duty::Guard && !is_pattern && vocabulary::names_credentials(name);
        if is_marked
            || is_from_header
            || is_identity
            || is_for_guard
            || vocabulary::names_current_user(name)
        {
            if !is_from_header {
                self.observed.identity.get_or_insert(parameter);
            }
            return Ok(self.missing());
        }
        if vocabulary::names_error(name) {
            return Ok(Value::Null);
        }
        let is_message = is_own_type && !has_word(written_type, &["context", "ctx"]);
        Ok(match self.duty {
            Duty::Guard => Value::Given,
            Duty::Handler if is_pattern || vocabulary::is_continuation(name) => Value::Given,
            Duty::Handler if vocabulary::is_request_parameter(name) && !is_message => Value::Given,
            Duty::Handler => Value::Unknown(Source::Input),
        })
    }

    /// Whether a parameter's type is one that the repository declares with no library's base, as
    /// that of a message is.
    fn has_own_type(&mut self, parameter: Site<'g>) -> bool {
        let Some(path) = parameter.node.get(Role::Type).and_then(Node::path) else {
            return false;
        };
        let mut found = self.constants.look_up_name(parameter, path[0], Space::Type);
        for name in &path[1..] {
            if let Resolution::Own(owner) = found {
                found = self
                    .constants
                    .look_up(parameter.unit.id, owner, name, Space::Type);
            }
        }
        let Resolution::Own(Target::Decl(class)) = found else {
            return false;
        };
        let bases = self.constants.external_lineage(class);
        !bases
            .iter()
            .any(|base| has_word(base, &["request", "context"]))
    }

    /// The calls in a parameter's default or type, and in the alias that is its type.
    fn dependencies(&mut self, parameter: Site<'g>) -> Vec<Site<'g>> {
        let mut places: Vec<Site> = Vec::new();
        places.extend(
            parameter
                .node
                .get(Role::Value)
                .map(|default| parameter.with(default)),
        );
        if let Some(written) = parameter.node.get(Role::Type) {
            places.push(parameter.with(written));
            if written.kind() == Kind::Name
                && let Resolution::Own(Target::Decl(alias)) =
                    self.constants
                        .look_up_name(parameter, written.text(), Space::Value)
                && !matches!(self.constants.symbol(alias), Val::Type(_))
                && let Some(binding) = self.constants.program.site(alias)
                && let Some(bound) = binding.unit.body.scopes.get(binding.node.id())
            {
                places.push(binding.unit.site(bound.declarer));
            }
        }
        let first_call = |place: Site<'g>| {
            Some(place.with(place.node.walk().find(|node| node.kind() == Kind::Call)?))
        };
        places.into_iter().filter_map(first_call).collect()
    }

    /// Whether the patterns of a clause fit what it is given.
    pub(super) fn clause_fits(
        &mut self,
        clause: Site<'g>,
        arguments: Option<&[Entry<'g>]>,
        frame: usize,
    ) -> Flow<'g> {
        let mut fits = Value::Bool(true);
        for (position, parameter) in clause.node.all(Role::Param).enumerate() {
            let Some(pattern) = parameter.get(Role::Target) else {
                continue;
            };
            let given = arguments.and_then(|arguments| arguments.get(position));
            let value = given.map_or(Value::Given, |argument| argument.value.clone());
            let asked = pattern.walk().filter(|node| node.kind() == Kind::Pair);
            let asked = asked
                .filter(|pair| pair.name().is_some_and(vocabulary::names_credentials))
                .last();
            let part = match (&value, asked.and_then(|pair| pair.get(Role::Value))) {
                // `%{assigns: %{current_user: nil}}` asks whether credentials are missing.
                (Value::Given, Some(wanted)) if wanted.kind() == Kind::Null => Value::Tested(true),
                (Value::Given, Some(wanted)) if wanted.kind() != Kind::Binding => {
                    Value::Tested(false)
                }
                (Value::Given, _) if pattern.kind() != Kind::Binding => Value::UNKNOWN,
                _ => self.match_pattern(clause.with(pattern), value, frame)?,
            };
            fits = combine(fits, part, false);
        }
        if let Some(condition) = clause.node.get(Role::Cond) {
            fits = combine(fits, self.eval(clause.with(condition), frame)?, false);
        }
        Ok(fits)
    }
}
