//! How much a value looks like the handler of a route.

use coderec_semantic::Symbol;
use coderec_syntax::{DeclKind, Kind, Node, Role, Tag};

use super::paths::method;
use crate::coverage::code::{key, last_name, literal};
use crate::{Facts, Unit, has_word};

/// The keys under which a table or a call is given a handler.
const HANDLER_KEYS: [&str; 8] = [
    "handler*",
    "handle",
    "controller",
    "endpoint",
    "view",
    "uses",
    "to",
    "action",
];
/// The keys of the tables that may hold it in their turn.
const OPTION_KEYS: [&str; 2] = ["options", "config"];
/// Words in the names of the classes and modules that hold handlers.
const HANDLER_WORDS: [&str; 10] = [
    "controller*",
    "ctrl",
    "handler",
    "handlers",
    "servlet",
    "view",
    "views",
    "resource",
    "endpoint",
    "action",
];
/// A handler with one of these words in its name waits for the outcome of a request that was sent.
const OUTCOME_WORDS: [&str; 6] = [
    "response",
    "result",
    "error",
    "success",
    "completion",
    "callback",
];
/// Words in the name or the type of a parameter that takes a request.
const REQUEST_WORDS: [&str; 8] = [
    "req",
    "request",
    "ctx",
    "context",
    "exchange",
    "c",
    "response_writer",
    "depot",
];
/// A handler is looked for in this many wrappers, lists and tables.
const MAX_DEPTH: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likeness {
    /// It is data.
    None,
    /// It is a value of which nothing is known.
    Possible,
    Function,
    /// It takes a request, or is named as a controller or a handler is.
    Handler,
}

#[derive(Clone, Copy)]
pub(super) struct Handlers<'g> {
    pub facts: Facts<'g>,
    pub unit: &'g Unit,
}

impl<'g> Handlers<'g> {
    /// The one of `nodes` that is most like a handler, and of those the last.
    pub fn best(self, nodes: impl Iterator<Item = Node<'g>>) -> (Likeness, Option<Node<'g>>) {
        let graded = nodes.map(|node| (self.likeness(node), Some(node)));
        let best = graded.max_by_key(|(likeness, _)| *likeness);
        best.unwrap_or((Likeness::None, None))
    }

    pub fn likeness(self, node: Node<'g>) -> Likeness {
        self.grade(node, MAX_DEPTH)
    }

    /// The declaration of the repository that `node` names.
    pub fn target(self, node: Node) -> Option<Symbol> {
        let targets = self.facts.calls.at(self.unit.id, node.id());
        Some(targets.first()?.callee)
    }

    fn grade(self, node: Node<'g>, depth: usize) -> Likeness {
        let Some(depth) = depth.checked_sub(1) else {
            return Likeness::None;
        };
        let inner = |role: Role| {
            let graded = node.all(role).map(|child| self.grade(child, depth));
            graded.max().unwrap_or(Likeness::None)
        };
        let unless_unknown = |likeness: Likeness| match likeness {
            Likeness::Possible => Likeness::None,
            other => other,
        };
        match node.kind() {
            Kind::Lambda | Kind::Function => of_function(node),
            Kind::Str if literal(node).is_some_and(names_action) => Likeness::Handler,
            Kind::Name | Kind::Member => self.of_name(node),
            Kind::Cast if node.tag() == Tag::Path => inner(Role::Type),
            Kind::Unary | Kind::Cast | Kind::Spread => inner(Role::Value),
            Kind::Record if node.get(Role::Type).is_some() => inner(Role::Type),
            Kind::Call | Kind::New | Kind::Macro => {
                // A function that is called is not the handler, but its name may say that it makes one.
                let callee = node.get(Role::Callee);
                let of_callee = match callee {
                    Some(callee) if is_named_handler(callee) => Likeness::Handler,
                    _ => Likeness::Possible,
                };
                let chained = callee.and_then(|callee| callee.get(Role::Receiver));
                let chained = chained.filter(|receiver| receiver.kind() == Kind::Call);
                let of_chain = chained.map_or(Likeness::None, |call| self.grade(call, depth));
                of_callee.max(inner(Role::Arg)).max(of_chain)
            }
            Kind::List if is_class_and_method(node) => Likeness::Handler,
            Kind::List => unless_unknown(inner(Role::Child)),
            Kind::Map => inner(Role::Child),
            Kind::Pair => self.of_pair(node, depth),
            _ => Likeness::None,
        }
    }

    fn of_pair(self, pair: Node<'g>, depth: usize) -> Likeness {
        let (Some(key), Some(value)) = (key(pair), pair.get(Role::Value)) else {
            return Likeness::None;
        };
        if has_word(key, &["handler", "handler_func"]) && !has_word(key, &OUTCOME_WORDS) {
            // What a string names under this key can only be a handler.
            return self.grade(value, depth).max(Likeness::Possible);
        }
        let holds_handler = has_word(key, &HANDLER_KEYS) && !has_word(key, &OUTCOME_WORDS)
            || method(key).is_some()
            || OPTION_KEYS.contains(&key) && value.kind() == Kind::Map;
        if holds_handler {
            self.grade(value, depth)
        } else {
            Likeness::None
        }
    }

    fn of_name(self, name: Node<'g>) -> Likeness {
        if is_named_handler(name) {
            return Likeness::Handler;
        }
        let project = self.facts.project();
        let function = self.target(name).and_then(|symbol| {
            let decl = symbol.get(project);
            let unit = self.facts.unit(symbol.file)?;
            let node = unit.body.node(decl.node);
            if decl.kind == DeclKind::Function && node.kind() != Kind::Binding {
                return Some(node);
            }
            // A function may be the value of a variable.
            let declarer = unit.body.node(unit.body.scopes.get(node.id())?.declarer);
            declarer
                .get(Role::Value)
                .filter(|value| value.kind() == Kind::Lambda)
        });
        function.map_or(Likeness::Possible, of_function)
    }
}

/// Whether a list is like `[Orders::class, 'show']`.
fn is_class_and_method(list: Node) -> bool {
    let items = list
        .children()
        .map(|item| (item.kind(), item.tag() == Tag::Path));
    items.eq([(Kind::Cast, true), (Kind::Str, false)])
}

fn of_function(function: Node) -> Likeness {
    if takes_request(function) {
        Likeness::Handler
    } else {
        Likeness::Function
    }
}

pub(super) fn takes_request(function: Node) -> bool {
    let mut names = function.all(Role::Param).map(|param| param.text());
    let first = names.find(|name| !["self", "&self", "cls", "this"].contains(name));
    // Go's own context comes first in functions of every kind.
    first.is_some_and(|first| has_word(first, &REQUEST_WORDS) && !first.contains("context.Context"))
}

/// Whether a name or a member is, or belongs to, something like `UserController` or `views`. A
/// variable that is only called `resource` or `view` may hold anything.
fn is_named_handler(node: Node) -> bool {
    let is_telling = |name: &str| has_word(name, &HANDLER_WORDS) && !has_word(name, &OUTCOME_WORDS);
    let Some(last) = last_name(node) else {
        return false;
    };
    let is_compound = last.contains(|c: char| c.is_uppercase() || c == '_');
    let owner = node.get(Role::Receiver).and_then(last_name);
    let is_module = |owner: &str| !["resource", "view", "action", "endpoint"].contains(&owner);
    is_compound && is_telling(last)
        || owner.is_some_and(|owner| is_telling(owner) && is_module(owner))
}

/// Whether a string is like `Orders@show`, `orders#show`, `Orders::show` or `OrdersController.show`.
fn names_action(text: &str) -> bool {
    let is_name = |part: &str| {
        part.starts_with(char::is_alphabetic)
            && part
                .chars()
                .all(|c| c.is_alphanumeric() || "_\\/$".contains(c))
    };
    let mut separators = ["@", "#", "::", "->"].into_iter();
    let parts = separators.find_map(|separator| text.split_once(separator));
    let dotted = || {
        text.split_once('.')
            .filter(|(owner, _)| owner.ends_with("Controller"))
    };
    parts
        .or_else(dotted)
        .is_some_and(|(owner, action)| is_name(owner) && is_name(action))
}
