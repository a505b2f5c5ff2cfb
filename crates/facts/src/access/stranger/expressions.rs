//! Expressions other than names, members and calls.

use std::rc::Rc;

use coderec_semantic::value::{Site, word};
use coderec_syntax::{Kind, Node, Role, Tag};

use super::paths::Comparison;
use super::value::{Entry, Function, ListEntry, Value, source_of};
use super::{Exit, Flow, Stranger};
use crate::access::fate::Source;

/// No list grows longer, so that spreading one into itself cannot exhaust memory.
const MAX_ENTRIES: usize = 2_000;

impl<'g> Stranger<'g> {
    pub(super) fn expression(&mut self, site: Site<'g>, frame: usize) -> Flow<'g> {
        let node = site.node;
        Ok(match (node.kind(), node.tag()) {
            (Kind::Str | Kind::Text, _) => site
                .unit
                .string(node)
                .map_or(Value::UNKNOWN, |text| Value::text(&text)),
            (Kind::Key, _) => Value::text(word(node)),
            (Kind::Number, _) => node.integer().map_or(Value::UNKNOWN, Value::Number),
            (Kind::Bool, _) => Value::Bool(node.text().eq_ignore_ascii_case("true")),
            (Kind::Null, _) => Value::Null,
            (Kind::Name, _) => {
                let value = self.name(site, frame)?;
                return self.read(value, site);
            }
            (Kind::This | Kind::Super, _) => self.this(site, frame),
            (Kind::Member, _) => {
                let receiver = self.eval_child(site, Role::Receiver, frame)?;
                let value = self.member(receiver, node.name().unwrap_or_default(), site, frame)?;
                return self.read(value, site);
            }
            (Kind::Index, _) => {
                let table = self.eval_child(site, Role::Receiver, frame)?;
                let keys = self.entries(site, node.all(Role::Value), frame)?;
                return self.index(table, &keys, site, frame);
            }
            (Kind::Call | Kind::New | Kind::Macro, _) => return self.call(site, frame),
            (Kind::Function | Kind::Lambda, _) => {
                if self.run.must_hand_on.is_some() {
                    self.run.waiting.push(site.key());
                }
                Value::Function(Function {
                    site,
                    frame: Some(frame),
                    this: None,
                })
            }
            (Kind::Await, _) => {
                let value = self.eval_child(site, Role::Value, frame)?;
                return self.force(value);
            }
            (Kind::Propagate, _) => match self.eval_child(site, Role::Value, frame)? {
                failed @ (Value::Missing
                | Value::Failure
                | Value::Refusal(_)
                | Value::Denied(_)) => {
                    if matches!(failed, Value::Missing) {
                        self.decide(&failed)?;
                    }
                    return Err(Exit::Return(self.as_error(failed, site)));
                }
                // What a framework extracts for a guard may have failed.
                Value::Given
                    if node
                        .get(Role::Value)
                        .is_some_and(|inner| inner.kind() == Kind::Name)
                        && !self.fork(Source::Request)? =>
                {
                    return Err(Exit::Return(Value::Failure));
                }
                value => value,
            },
            (Kind::Cast, Tag::Path) | (Kind::Import, _) => self.constant(site)?,
            (Kind::Cast | Kind::Spread | Kind::Pair | Kind::Yield, _)
            | (Kind::Unary, Tag::Ref | Tag::Deref) => {
                return self.eval_child(site, Role::Value, frame);
            }
            (Kind::Unary, Tag::Not) => {
                let operand = self.eval_child(site, Role::Value, frame)?;
                negate(self.force(operand)?)
            }
            (Kind::Binary, Tag::And | Tag::Or | Tag::Coalesce) => return self.logical(site, frame),
            (Kind::Binary, _) => return self.binary(site, frame),
            (Kind::List, _) => Value::List(self.table(site, frame)?.into()),
            (Kind::Map, _) => Value::Map(self.table(site, frame)?.into()),
            (Kind::Record, _) => return self.record(site, frame),
            (Kind::Comprehension, _) => return self.comprehension(site, frame),
            _ => {
                let parts = self.entries(site, node.children(), frame)?;
                let is_text = node.kind() == Kind::Template;
                match &parts[..] {
                    [only] if matches!(only.value, Value::Missing) => Value::Missing,
                    _ if is_text && parts.iter().any(|part| part.value.has_missing()) => {
                        Value::Missing
                    }
                    _ => Value::Unknown(source_of(&parts)),
                }
            }
        })
    }

    /// Arguments, elements or entries, with those of what is spread in its place.
    pub(super) fn entries(
        &mut self,
        site: Site<'g>,
        nodes: impl Iterator<Item = Node<'g>>,
        frame: usize,
    ) -> Flow<'g, Vec<Entry<'g>>> {
        let mut entries = Vec::new();
        for node in nodes {
            let site = site.with(node);
            let key = match node.get(Role::Name).filter(|_| node.kind() == Kind::Pair) {
                Some(key) => self.eval(site.with(key), frame)?.as_text().map(Into::into),
                None => None,
            };
            let value = self.eval(site, frame)?;
            match &value {
                Value::List(inner) | Value::Map(inner)
                    if node.kind() == Kind::Spread && entries.len() < MAX_ENTRIES =>
                {
                    entries.extend(inner.iter().cloned());
                }
                _ => entries.push(Entry { key, value, site }),
            }
        }
        Ok(entries)
    }

    /// The entries of a literal, whose texts remember where they are listed.
    fn table(&mut self, site: Site<'g>, frame: usize) -> Flow<'g, Vec<Entry<'g>>> {
        let parts = site
            .node
            .children()
            .filter(|part| part.role() != Role::Type);
        let mut entries = self.entries(site, parts, frame)?;
        mark_listed(&mut entries, site);
        Ok(entries)
    }

    fn record(&mut self, site: Site<'g>, frame: usize) -> Flow<'g> {
        let entries = self.table(site, frame)?;
        let class = match site.node.get(Role::Type) {
            Some(written) if written.kind() != Kind::Type => self.constant(site.with(written))?,
            _ => Value::Null,
        };
        match class {
            Value::Class(class) => self.construct(class, entries, site),
            _ if entries.iter().all(|entry| entry.key.is_none()) => Ok(Value::List(entries.into())),
            _ => Ok(Value::Map(entries.into())),
        }
    }

    /// A comprehension with one loop over a list is the list of its values.
    fn comprehension(&mut self, site: Site<'g>, frame: usize) -> Flow<'g> {
        let Some(first) = site.node.children().find(|part| part.kind() == Kind::Loop) else {
            return Ok(Value::UNKNOWN);
        };
        let collection = self.eval_child(site.with(first), Role::Value, frame)?;
        let (Value::List(entries), Some(target), 2) = (
            &collection,
            first.get(Role::Target),
            site.node.children().count(),
        ) else {
            return Ok(match collection {
                Value::Missing => Value::Missing,
                other => Value::Unknown(other.source()),
            });
        };
        let mut results = Vec::new();
        for entry in entries.iter() {
            self.bind(site.with(target), entry.value.clone(), frame)?;
            results.push(Entry::new(
                self.eval_child(site, Role::Value, frame)?,
                entry.site,
            ));
        }
        Ok(Value::List(results.into()))
    }

    fn logical(&mut self, site: Site<'g>, frame: usize) -> Flow<'g> {
        let is_or = site.node.tag() != Tag::And;
        let mut operands = site.node.children().map(|operand| site.with(operand));
        let Some(first) = operands.next() else {
            return Ok(Value::UNKNOWN);
        };
        let mut left = self.eval(first, frame)?;
        for operand in operands {
            left = self.force(left)?;
            let is_settled = match (site.node.tag(), &left) {
                (Tag::Coalesce, Value::Bool(_) | Value::Tested(_)) => Ok(true),
                _ => left.truth().map(|holds| holds == is_or),
            };
            left = match is_settled {
                Ok(true) => {
                    self.observed.branches_on_credentials |= left.is_about_credentials();
                    return Ok(left);
                }
                Ok(false) => {
                    let tested_before = self.run.tested_after;
                    self.decide(&left)?;
                    let right = self.eval(operand, frame)?;
                    let right = self.settle(right)?;
                    if right.refusal(site).is_none() {
                        self.run.tested_after = tested_before;
                    }
                    combine(left, right, is_or)
                }
                Err(source) => match self.attempt(|this| this.eval(operand, frame)) {
                    Some((right, writes))
                        if !matches!(
                            right,
                            Value::Refusal(_) | Value::Denied(_) | Value::Guard(..)
                        ) && self
                            .merge_writes(writes.clone(), Vec::new(), source)
                            .is_some() =>
                    {
                        combine(left, right, is_or)
                    }
                    _ if self.fork(source)? == is_or => return Ok(Value::Bool(is_or)),
                    _ => self.eval(operand, frame)?,
                },
            };
        }
        Ok(left)
    }

    fn binary(&mut self, site: Site<'g>, frame: usize) -> Flow<'g> {
        let operands = self.entries(site, site.node.children(), frame)?;
        let [left, right] = &operands[..] else {
            return Ok(Value::Unknown(source_of(&operands)));
        };
        let between = left.site.node.span().end as usize..right.site.node.span().start as usize;
        let operator = site.unit.body.text().get(between).unwrap_or_default();
        let words: Vec<&str> = operator
            .split([' ', '(', ')', '\n', '\t'])
            .filter(|word| !word.is_empty())
            .collect();
        let is_negated = words.contains(&"not") || words.contains(&"!is") || words.contains(&"!in");
        if source_of(&operands) == Source::Mixed
            && !operands
                .iter()
                .any(|operand| operand.value.is_about_credentials())
        {
            return Ok(Value::Unknown(Source::Mixed));
        }
        let is_null = right.site.node.text().trim_start_matches("not ") == "null";
        let result = match (site.node.tag(), &left.value, &right.value) {
            (Tag::NotEqual, ..) => return Ok(negate(self.compare(&left.value, &right.value))),
            (Tag::Equal, ..) => self.compare(&left.value, &right.value),
            _ if words
                .iter()
                .any(|word| word.trim_start_matches('!') == "in") =>
            {
                self.contains(&right.value, std::slice::from_ref(left), site, frame)?
            }
            (Tag::Is, ..) | (Tag::Operator, ..)
                if site.node.tag() == Tag::Is
                    || words.contains(&"is")
                    || words.contains(&"!is") =>
            {
                let fits = match (&left.value, &right.value) {
                    _ if is_null => self.compare(&left.value, &Value::Null),
                    (_, Value::Null | Value::Bool(_)) if right.site.node.kind() != Kind::Opaque => {
                        self.compare(&left.value, &right.value)
                    }
                    (Value::Missing, _) => Value::Tested(false),
                    (Value::Denied(refusal), class) => match self.as_error(class.clone(), site) {
                        Value::Denied(wanted) => Value::Bool(wanted.denial == refusal.denial),
                        _ => Value::UNKNOWN,
                    },
                    (other, _) => Value::Unknown(other.source()),
                };
                if right.site.node.text().starts_with("not ") {
                    negate(fits)
                } else {
                    fits
                }
            }
            (Tag::Less | Tag::LessEqual | Tag::Greater | Tag::GreaterEqual, ..) => {
                order(site.node.tag(), &left.value, &right.value)
            }
            (Tag::Add, Value::Text(start, _), Value::Text(end, _)) if start.len() < MAX_ENTRIES => {
                Value::text(&format!("{start}{end}"))
            }
            (_, Value::Missing, _) | (_, _, Value::Missing) => Value::Missing,
            _ => Value::Unknown(source_of(&operands)),
        };
        Ok(if is_negated { negate(result) } else { result })
    }

    /// Whether two values are equal.
    pub(super) fn compare(&mut self, left: &Value<'g>, right: &Value<'g>) -> Value<'g> {
        match (left, right) {
            (Value::Path, other) | (other, Value::Path) => {
                return self.compare_path(other, Comparison::Equal);
            }
            // `http.MethodGet` is the text of that method.
            (Value::Text(text, _), Value::Library(name, _))
            | (Value::Library(name, _), Value::Text(text, _))
                if self.request.method.as_ref() == Some(text) =>
            {
                let last = coderec_packs::Names::last(name).to_uppercase();
                return Value::Bool(last.ends_with(&**text));
            }
            _ => {}
        }
        match left.equals(right) {
            Some(holds) if left.is_about_credentials() || right.is_about_credentials() => {
                Value::Tested(holds)
            }
            Some(holds) => Value::Bool(holds),
            None => Value::Unknown(left.source().max(right.source())),
        }
    }
}

/// Makes each text among `entries`, and each key, remember that it is listed in `list`.
pub(super) fn mark_listed<'g>(entries: &mut [Entry<'g>], list: Site<'g>) {
    for entry in entries {
        if let Value::Text(_, listed @ None) = &mut entry.value {
            *listed = Some(Rc::new(ListEntry {
                list,
                entry: entry.site,
            }));
        }
    }
}

pub(super) fn negate(value: Value<'_>) -> Value<'_> {
    match value.truth() {
        Ok(holds) if value.is_about_credentials() => Value::Tested(!holds),
        Ok(holds) => Value::Bool(!holds),
        Err(source) => Value::Unknown(source),
    }
}

/// `left || right`, or `left && right`.
pub(super) fn combine<'g>(left: Value<'g>, right: Value<'g>, is_or: bool) -> Value<'g> {
    match (left.truth(), right.truth()) {
        (Ok(holds), _) if holds == is_or => left,
        (Ok(_), Ok(holds)) if left.is_about_credentials() => match right {
            Value::Bool(_) => Value::Tested(holds),
            _ if right.is_empty() => Value::Missing,
            _ => right,
        },
        (Ok(_), Ok(_)) => right,
        (Ok(_), Err(source)) | (Err(source), Ok(_))
            if left.truth() != Ok(is_or) && right.truth() != Ok(is_or) =>
        {
            if left.is_about_credentials() || right.is_about_credentials() {
                Value::Unknown(Source::Mixed)
            } else {
                Value::Unknown(source)
            }
        }
        // Only the truth of `setting || "default"` is known, and not its value.
        (Err(source), Ok(_)) => match right {
            Value::Bool(_) | Value::Tested(_) | Value::Missing => right,
            _ => Value::Unknown(source),
        },
        (Err(first), Err(second)) if first != second && first.max(second) == Source::Request => {
            Value::Unknown(Source::Mixed)
        }
        _ => Value::Unknown(left.source().max(right.source())),
    }
}

/// Compares by size. What is missing has a length of zero.
fn order<'g>(operator: Tag, left: &Value<'g>, right: &Value<'g>) -> Value<'g> {
    let number = |value: &Value| match value {
        Value::Number(number) => Some(*number),
        Value::Missing => Some(0),
        _ => None,
    };
    let is_tested = left.is_about_credentials() || right.is_about_credentials();
    let (Some(first), Some(second)) = (number(left), number(right)) else {
        return Value::Unknown(if is_tested {
            Source::Mixed
        } else {
            left.source().max(right.source())
        });
    };
    let holds = match operator {
        Tag::Less => first < second,
        Tag::LessEqual => first <= second,
        Tag::Greater => first > second,
        _ => first >= second,
    };
    if is_tested {
        Value::Tested(holds)
    } else {
        Value::Bool(holds)
    }
}
