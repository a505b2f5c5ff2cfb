//! Assignments, and the patterns that take a value apart or test it.

use coderec_semantic::value::{Site, word};
use coderec_syntax::{Kind, Node, Role, Tag};

use super::expressions::combine;
use super::value::Value;
use super::{Exit, Flow, Slot, Stranger};
use crate::access::fate::Duty;
use crate::access::vocabulary;

/// The patterns that stand for a value which is absent or an error, in one language or another.
const ABSENT: [&str; 7] = ["None", "Err", "nil", "null", ":error", "false", "[]"];

impl<'g> Stranger<'g> {
    pub(super) fn assignment(&mut self, site: Site<'g>, frame: usize) -> Flow<'g> {
        let node = site.node;
        let targets: Vec<Node> = node.all(Role::Target).collect();
        let mut values = self.entries(site, node.all(Role::Value), frame)?;
        let mut value = match values.len() {
            0 => Value::Null,
            1 => values.remove(0).value,
            _ => Value::List(values.into()),
        };
        if node.kind() == Kind::Assign && !matches!(node.tag(), Tag::None | Tag::Or | Tag::Coalesce)
        {
            value = Value::Unknown(value.source());
        }
        let [target] = targets[..] else {
            self.bind_each(site, &targets, value, frame)?;
            return Ok(Value::Null);
        };
        let is_refutable =
            node.tag() == Tag::Test || node.get(Role::Else).is_some() || with_cases(site).is_some();
        if !is_refutable || target.kind() == Kind::Binding && node.get(Role::Else).is_none() {
            self.bind(site.with(target), value.clone(), frame)?;
            return Ok(value);
        }
        let fits = self.match_pattern(site.with(target), value.clone(), frame)?;
        if node.tag() == Tag::Test || self.decide(&fits)? {
            return Ok(fits);
        }
        let Some(cases) = with_cases(site) else {
            return self.eval_child(site, Role::Else, frame);
        };
        for case in cases.children() {
            let fits = match case.get(Role::Target) {
                Some(pattern) => self.match_pattern(site.with(pattern), value.clone(), frame)?,
                None => Value::Bool(true),
            };
            if case.after() == cases.after() || self.decide(&fits)? {
                value = self.eval_child(site.with(case), Role::Body, frame)?;
                break;
            }
        }
        Err(Exit::Return(value))
    }

    /// Gives several targets the parts of one value, as in `user, err := find(token)`.
    fn bind_each(
        &mut self,
        site: Site<'g>,
        targets: &[Node<'g>],
        value: Value<'g>,
        frame: usize,
    ) -> Flow<'g, ()> {
        for (position, target) in targets.iter().enumerate() {
            let part = match &value {
                Value::List(entries) => entries
                    .get(position)
                    .map_or(Value::UNKNOWN, |entry| entry.value.clone()),
                Value::Missing
                | Value::Null
                | Value::Bool(_)
                | Value::Tested(_)
                | Value::Failure => value.clone(),
                Value::Given | Value::Path if position == 0 => value.clone(),
                other => Value::Unknown(other.source()),
            };
            self.bind(site.with(*target), part, frame)?;
        }
        Ok(())
    }

    pub(super) fn bind(
        &mut self,
        target: Site<'g>,
        value: Value<'g>,
        frame: usize,
    ) -> Flow<'g, ()> {
        let node = target.node;
        match node.kind() {
            Kind::Name | Kind::Binding => {
                // What was looked for by credentials that are missing has failed.
                let value = match value {
                    Value::Missing if vocabulary::names_error(node.text()) => Value::Failure,
                    // However a guard works it out, it is the procedure that is being called.
                    Value::Unknown(_) | Value::Text(..)
                        if self.duty == Duty::Guard && vocabulary::names_procedure(node.text()) =>
                    {
                        self.path()
                    }
                    other => other,
                };
                if let Some(bound) = target.unit.body.scopes.get(node.id()) {
                    let holder = self
                        .holder(bound.binding, frame)
                        .filter(|_| node.kind() == Kind::Name);
                    self.write(
                        Slot::Variable(holder.unwrap_or(frame), bound.binding),
                        value,
                    );
                }
            }
            Kind::Member | Kind::Index => self.store(target, value, frame)?,
            Kind::Param => {
                let value = match (value, node.get(Role::Value)) {
                    (Value::Null, Some(default)) => self.eval(target.with(default), frame)?,
                    (value, _) => value,
                };
                for inner in node.all(Role::Target) {
                    self.bind(target.with(inner), value.clone(), frame)?;
                }
            }
            Kind::Pair => {
                let part = self.member(
                    value,
                    node.get(Role::Name).map(word).unwrap_or_default(),
                    target,
                    frame,
                )?;
                if let Some(inner) = node.get(Role::Value) {
                    self.bind(target.with(inner), part, frame)?;
                }
            }
            Kind::List => {
                self.bind_each(target, &node.children().collect::<Vec<_>>(), value, frame)?
            }
            _ => {
                for inner in node.children().filter(|inner| inner.role() != Role::Type) {
                    self.bind(target.with(inner), value.clone(), frame)?;
                }
            }
        }
        Ok(())
    }

    /// Assigns to a field or an entry. To give a response a status that denies is to refuse.
    fn store(&mut self, target: Site<'g>, value: Value<'g>, frame: usize) -> Flow<'g, ()> {
        let owner = self.eval_child(target, Role::Receiver, frame)?;
        let key = match target.node.name() {
            Some(name) => Value::text(name),
            None => self.eval_child(target, Role::Value, frame)?,
        };
        let Some(name) = key.as_text() else {
            return Ok(());
        };
        let is_answer = crate::has_word(name, &["status", "result", "response"]);
        if is_answer && let Some(refusal) = value.refusal(target) {
            return Err(Exit::Refuse(refusal));
        }
        match owner {
            Value::Given if is_answer && value.has_failure() => return Err(Exit::Stop(target)),
            Value::Object(_, object) => self.write(Slot::Field(object, name.into()), value),
            Value::Given | Value::Missing => self.write(Slot::Stored(name.into()), value),
            _ => {}
        }
        Ok(())
    }

    /// Binds what a pattern names, and gives whether it fits `value`.
    pub(super) fn match_pattern(
        &mut self,
        pattern: Site<'g>,
        value: Value<'g>,
        frame: usize,
    ) -> Flow<'g> {
        let node = pattern.node;
        if node.kind() == Kind::Opaque && node.tag() == Tag::Or {
            let mut fits = Value::Bool(false);
            for option in node.children() {
                fits = combine(
                    fits,
                    self.match_pattern(pattern.with(option), value.clone(), frame)?,
                    true,
                );
            }
            return Ok(fits);
        }
        if node.kind() == Kind::Binding || node.text() == "_" || is_last_empty_map(pattern) {
            self.bind(pattern, value, frame)?;
            return Ok(Value::Bool(true));
        }
        let head = match node.kind() {
            Kind::Record => node.get(Role::Type),
            Kind::List | Kind::Opaque => node.children().next(),
            _ => None,
        };
        let head = head.unwrap_or(node).text();
        let wants_absent = ABSENT.contains(&head);
        // `{:error, reason}` is a failure too.
        let tag = value
            .entries()
            .first()
            .and_then(|entry| entry.value.as_text());
        let fits = match &value {
            Value::Missing | Value::Failure | Value::Refusal(_) | Value::Denied(_) => {
                Value::Tested(wants_absent)
            }
            Value::Tested(holds) => Value::Tested(wants_absent != *holds),
            Value::Null => Value::Bool(wants_absent),
            Value::List(_) if tag.is_some() && head.starts_with(':') => {
                Value::Bool(tag == Some(&head[1..]))
            }
            Value::Text(..) | Value::Path | Value::Number(_) | Value::Bool(_)
                if matches!(
                    node.kind(),
                    Kind::Str | Kind::Key | Kind::Number | Kind::Bool
                ) =>
            {
                let wanted = self.eval(pattern, frame)?;
                return Ok(self.compare(&value, &wanted));
            }
            other => Value::Unknown(other.source()),
        };
        self.bind(pattern, value, frame)?;
        Ok(fits)
    }
}

/// Whether a pattern is `%{}` in the last case, where it takes every table that is left.
fn is_last_empty_map(pattern: Site) -> bool {
    if pattern.node.kind() != Kind::Map || pattern.node.children().next().is_some() {
        return false;
    }
    let around = pattern.path_from_root();
    matches!(&around[..], [.., switch, case, _]
        if case.node.kind() == Kind::Case && case.node.after() == switch.node.after())
}

/// The cases that Elixir's `with` goes to if the pattern at `site` does not fit. They are lowered
/// as the `else` of a `try` that follows the patterns.
fn with_cases(site: Site<'_>) -> Option<Node<'_>> {
    let end = site.unit.body.root().after();
    let mut node = site.node;
    while node.kind() == Kind::Var && node.after() < end {
        node = node.at(node.after());
    }
    let cases = node.get(Role::Else).filter(|_| node.kind() == Kind::Try)?;
    (cases.children().next()?.kind() == Kind::Case).then_some(cases)
}
