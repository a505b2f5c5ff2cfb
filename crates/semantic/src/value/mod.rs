//! The value of an expression, where constants settle it. Nothing is run, and the work is bounded.

mod paths;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use coderec_syntax::{Kind, Node, NodeId, Role, Space, Tag};
use rustc_hash::FxHashMap;

use crate::{Body, FileId, Names, Project, Target};

/// How many nodes one question may evaluate.
const FUEL: u32 = 2000;
/// How many evaluations may wait on each other, which ends a cycle of constants.
const MAX_DEPTH: u32 = 200;
const MAX_TEXT: usize = 1 << 16;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Text(String),
    Integer(i64),
    Bool(bool),
    List(Vec<Value>),
    /// In the order of the source. Of two equal keys, the later counts.
    Map(Vec<(String, Value)>),
    Unknown,
}

impl Value {
    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self {
            Some(text)
        } else {
            None
        }
    }

    pub fn items(&self) -> &[Value] {
        if let Self::List(items) = self {
            items
        } else {
            &[]
        }
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        let Self::Map(entries) = self else {
            return None;
        };
        entries
            .iter()
            .rev()
            .find(|(name, _)| name == key)
            .map(|(_, value)| value)
    }
}

/// An expression's place: its file, and the arguments of the call that is being followed.
#[derive(Clone, Copy)]
struct Frame<'a> {
    file: FileId,
    body: &'a Body,
    arguments: &'a [(NodeId, Value)],
}

/// Evaluates expressions. It keeps the bodies that it loads, so use one for many questions.
pub struct Values<'g> {
    project: &'g Project,
    /// Without it, evaluation stays in one file.
    names: Option<&'g Names>,
    bodies: RefCell<FxHashMap<FileId, Option<Rc<Body>>>>,
    fuel: Cell<u32>,
    depth: Cell<u32>,
}

impl<'g> Values<'g> {
    pub(crate) fn new(project: &'g Project, names: Option<&'g Names>) -> Self {
        Self {
            project,
            names,
            bodies: RefCell::default(),
            fuel: Cell::new(0),
            depth: Cell::new(0),
        }
    }

    /// The value of the node `node` of `file`.
    pub fn of(&self, file: FileId, node: NodeId) -> Value {
        self.fuel.set(FUEL);
        self.in_file(file, node).unwrap_or(Value::Unknown)
    }

    fn in_file(&self, file: FileId, node: NodeId) -> Option<Value> {
        let body = self
            .bodies
            .borrow_mut()
            .entry(file)
            .or_insert_with(|| self.project.body(file).map(Rc::new))
            .clone()?;
        self.evaluate(
            body.node(node),
            Frame {
                file,
                body: &body,
                arguments: &[],
            },
        )
    }

    fn evaluate(&self, node: Node, frame: Frame) -> Option<Value> {
        self.fuel.set(self.fuel.get().checked_sub(1)?);
        let depth = self.depth.replace(self.depth.get() + 1);
        let value = if depth < MAX_DEPTH {
            self.by_kind(node, frame)
        } else {
            None
        };
        self.depth.set(depth);
        value
    }

    fn by_kind(&self, node: Node, frame: Frame) -> Option<Value> {
        let value = || self.evaluate(node.get(Role::Value)?, frame);
        match (node.kind(), node.tag()) {
            (Kind::Str | Kind::Text, _) => Some(Value::Text(node.string()?.into_owned())),
            (Kind::Number, _) => node.integer().map(Value::Integer),
            (Kind::Bool, _) => Some(Value::Bool(node.text().eq_ignore_ascii_case("true"))),
            (Kind::Cast | Kind::Variant | Kind::Field | Kind::Export, _)
            | (Kind::Unary, Tag::Ref) => value(),
            (Kind::Unary, Tag::Subtract) => arithmetic(Tag::Subtract, Value::Integer(0), value()?),
            (Kind::Template, _) => self.joined(node.children(), frame),
            (Kind::Macro, _) if node.get(Role::Callee)?.text() == "concat" => {
                self.joined(node.all(Role::Arg), frame)
            }
            (Kind::Binary, operator) => {
                let mut operands = node.children().map(|operand| self.evaluate(operand, frame));
                let first = operands.next()??;
                operands.try_fold(first, |left, right| arithmetic(operator, left, right?))
            }
            (Kind::List, _) => self.list(node, frame),
            (Kind::Map | Kind::Record, _) => Some(self.map(node, frame)),
            (Kind::Name | Kind::Binding | Kind::Key, _) => self.name(node, frame),
            (Kind::Member, _) => self
                .declared_elsewhere(node, frame)
                .or_else(|| paths::member(self, node, frame))
                .or_else(|| {
                    self.evaluate(node.get(Role::Receiver)?, frame)?
                        .get(node.name()?)
                        .cloned()
                }),
            (Kind::Index, _) => {
                match (self.evaluate(node.get(Role::Receiver)?, frame)?, value()?) {
                    (Value::List(items), Value::Integer(at)) => {
                        items.get(usize::try_from(at).ok()?).cloned()
                    }
                    (table, key) => table.get(key.text()?).cloned(),
                }
            }
            (Kind::Call | Kind::New, _) => self
                .call(node, frame)
                .or_else(|| paths::call(self, node, frame)),
            _ => None,
        }
    }

    fn joined<'n>(&self, parts: impl Iterator<Item = Node<'n>>, frame: Frame) -> Option<Value> {
        let mut texts = parts.map(|part| match self.evaluate(part, frame)? {
            Value::Integer(number) => Some(Value::Text(number.to_string())),
            other => Some(other),
        });
        texts.try_fold(Value::Text(String::new()), |all, part| {
            arithmetic(Tag::Add, all, part?)
        })
    }

    fn list(&self, node: Node, frame: Frame) -> Option<Value> {
        let mut items = Vec::new();
        for item in node.children() {
            match item
                .get(Role::Value)
                .filter(|_| item.kind() == Kind::Spread)
                .map(|inner| self.evaluate(inner, frame))
            {
                Some(Some(Value::List(inner))) => items.extend(inner),
                // The positions of the rest would be wrong.
                Some(_) => return None,
                None => items.push(self.evaluate(item, frame).unwrap_or(Value::Unknown)),
            }
        }
        Some(Value::List(items))
    }

    fn map(&self, node: Node, frame: Frame) -> Value {
        let mut entries = Vec::new();
        for entry in node
            .children()
            .filter(|entry| matches!(entry.kind(), Kind::Pair | Kind::Spread))
        {
            let value = entry
                .get(Role::Value)
                .and_then(|value| self.evaluate(value, frame))
                .unwrap_or(Value::Unknown);
            match (entry.get(Role::Name), value) {
                (Some(key), value) if key.kind() == Kind::Key => {
                    entries.push((key.identifier().to_owned(), value))
                }
                (Some(key), value) => entries.extend(
                    self.evaluate(key, frame)
                        .and_then(|key| Some((key.text()?.to_owned(), value))),
                ),
                (None, Value::Map(inner)) => entries.extend(inner),
                (None, _) => {}
            }
        }
        Value::Map(entries)
    }

    fn name(&self, node: Node, frame: Frame) -> Option<Value> {
        let Some(bound) = frame.body.scopes.get(node.id()) else {
            return self
                .declared_elsewhere(node, frame)
                .or_else(|| paths::name(self, node, frame));
        };
        if bound.is_reassigned {
            return None;
        }
        let declarer = node.at(bound.declarer);
        match declarer.kind() {
            Kind::Var => self.evaluate(initialiser(declarer, bound.binding)?, frame),
            Kind::Param => frame
                .arguments
                .iter()
                .find(|(param, _)| *param == bound.declarer)
                .map(|(_, value)| value.clone()),
            _ => self.declared_elsewhere(node, frame),
        }
    }

    /// The value of a path that leads to a declaration through imports or a package's scope.
    fn declared_elsewhere(&self, node: Node, frame: Frame) -> Option<Value> {
        let first = node.walk().find(|first| first.kind() == Kind::Name)?;
        if frame
            .body
            .scopes
            .get(first.id())
            .is_some_and(|bound| !matches!(node.at(bound.scope).kind(), Kind::File))
        {
            return None;
        }
        let Target::Decl(symbol) =
            self.names?
                .resolve(self.project, frame.file, &node.path()?, Space::Value)?
        else {
            return None;
        };
        self.in_file(
            symbol.file,
            self.project[symbol.file].summary()?.decl(symbol.decl).node,
        )
    }

    /// Follows a call to a function of the same file whose body is one expression.
    fn call(&self, node: Node, frame: Frame) -> Option<Value> {
        let bound = frame
            .body
            .scopes
            .get(node.get(Role::Callee)?.id())
            .filter(|bound| !bound.is_reassigned)?;
        let declarer = node.at(bound.declarer);
        let function = if declarer.kind() == Kind::Var {
            initialiser(declarer, bound.binding)?
        } else {
            declarer
        };
        let body = function
            .get(Role::Body)
            .filter(|_| matches!(function.kind(), Kind::Function | Kind::Lambda))?;
        let result = match body.children().collect::<Vec<_>>()[..] {
            _ if body.kind() != Kind::Block => body,
            [only] if only.kind() == Kind::Return => only.get(Role::Value)?,
            [only] if only.role() == Role::Value => only,
            _ => return None,
        };
        let given = function
            .all(Role::Param)
            .take_while(|param| param.tag() != Tag::Variadic)
            .zip(node.all(Role::Arg));
        let arguments: Vec<_> = given
            .filter_map(|(param, argument)| Some((param.id(), self.evaluate(argument, frame)?)))
            .collect();
        self.evaluate(
            result,
            Frame {
                arguments: &arguments,
                ..frame
            },
        )
    }
}

/// The value that a `Var` gives to one of its plain targets.
fn initialiser<'t>(variable: Node<'t>, binding: NodeId) -> Option<Node<'t>> {
    let pairs = variable.all(Role::Target).zip(variable.all(Role::Value));
    let is_paired = variable.all(Role::Target).count() == variable.all(Role::Value).count();
    pairs
        .into_iter()
        .find(|(target, _)| is_paired && target.id() == binding)
        .map(|(_, value)| value)
}

fn arithmetic(operator: Tag, left: Value, right: Value) -> Option<Value> {
    match (operator, left, right) {
        (Tag::Add, Value::Text(a), Value::Text(b)) if a.len() + b.len() < MAX_TEXT => {
            Some(Value::Text(a + &b))
        }
        (Tag::Add, Value::List(a), Value::List(b)) if a.len() + b.len() < MAX_TEXT => {
            Some(Value::List([a, b].concat()))
        }
        (Tag::Add, Value::Integer(a), Value::Integer(b)) => a.checked_add(b).map(Value::Integer),
        (Tag::Subtract, Value::Integer(a), Value::Integer(b)) => {
            a.checked_sub(b).map(Value::Integer)
        }
        (Tag::Multiply, Value::Integer(a), Value::Integer(b)) => {
            a.checked_mul(b).map(Value::Integer)
        }
        _ => None,
    }
}
