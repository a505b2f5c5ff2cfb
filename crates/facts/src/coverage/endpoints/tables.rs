//! Entries of tables that have a path and a handler.

use coderec_syntax::{Kind, Node, Role};

use super::handlers::Likeness;
use super::paths::{Naming, Path, method_in};
use super::shapes::{Shape, Source};
use crate::coverage::code::{key, last_name};

/// A table with one of these keys describes a page to a router in the browser.
const PAGE_KEYS: [&str; 7] = [
    "component",
    "Component",
    "element",
    "template",
    "templateUrl",
    "loader",
    "icon",
];
/// A longer list is no single route.
const MAX_TUPLE_ITEMS: usize = 6;

pub(super) fn shape<'g>(
    source: &Source<'_, 'g>,
    node: Node<'g>,
    parent: Node<'g>,
) -> Option<Shape<'g>> {
    match node.kind() {
        Kind::Map | Kind::Record => record(source, node).or_else(|| tuple(source, node)),
        Kind::List => tuple(source, node),
        // As an argument, a pair is a part of its call.
        Kind::Pair if matches!(parent.kind(), Kind::Map | Kind::Record) => {
            let path = Path::of(node.get(Role::Name)?)?;
            keyed(source, node, path)
        }
        // As in `Get["/orders"] = handler`.
        Kind::Assign => {
            let target = node
                .get(Role::Target)
                .filter(|target| target.kind() == Kind::Index)?;
            let mut path = Path::of(target.get(Role::Value)?)?;
            let table = last_name(target.get(Role::Receiver)?)?;
            path.method = path.method.or_else(|| Naming::of(table)?.method());
            keyed(source, node, path)
        }
        _ => None,
    }
}

/// `{ method: "GET", path: "/orders", handler: list }`.
fn record<'g>(source: &Source<'_, 'g>, record: Node<'g>) -> Option<Shape<'g>> {
    let pairs = record.children().filter(|pair| pair.kind() == Kind::Pair);
    let mut path = pairs
        .clone()
        .filter_map(Path::of)
        .find(|path| path.is_rooted())?;
    if pairs
        .clone()
        .filter_map(key)
        .any(|key| PAGE_KEYS.contains(&key))
    {
        return None;
    }
    let is_method =
        |pair: &Node| key(*pair).is_some_and(|key| key.to_lowercase().starts_with("method"));
    let method = pairs
        .clone()
        .find(is_method)
        .and_then(|pair| pair.get(Role::Value));
    path.method = path.method.or(method.and_then(method_in));
    let (likeness, pair) = source.handlers.best(pairs);
    let is_called_handler = pair
        .and_then(key)
        .is_some_and(|key| key.to_lowercase().starts_with("handler"));
    let is_route = match likeness {
        Likeness::Handler => is_called_handler || method.is_some() || source.is_routing,
        Likeness::Function | Likeness::Possible => is_called_handler && method.is_some(),
        Likeness::None => false,
    };
    let handler = pair.and_then(|pair| pair.get(Role::Value));
    is_route.then(|| source.shape(record, path, handler))
}

/// `("/orders", OrdersHandler)` or `{"GET", "/orders", list}`.
fn tuple<'g>(source: &Source<'_, 'g>, tuple: Node<'g>) -> Option<Shape<'g>> {
    let items = tuple
        .all(Role::Child)
        .filter(|item| item.kind() != Kind::Pair);
    if items.clone().nth(MAX_TUPLE_ITEMS).is_some() {
        return None;
    }
    let is_path = |item: &Node| Path::of(*item).is_some_and(Path::is_rooted);
    let mut from_path = items.clone().skip_while(|item| !is_path(item));
    let mut path = Path::of(from_path.next()?)?;
    path.method = path.method.or(items.clone().find_map(method_in));
    let (likeness, handler) = source
        .handlers
        .best(from_path.filter(|item| item.kind() != Kind::Str));
    let is_route = match likeness {
        Likeness::Handler => path.method.is_some() || source.has_framework || source.is_routing,
        Likeness::Function => path.method.is_some(),
        _ => false,
    };
    is_route.then(|| source.shape(tuple, path, handler))
}

/// `"GET /orders": list`, where `entry` has the handler as its value.
fn keyed<'g>(source: &Source<'_, 'g>, entry: Node<'g>, path: Path<'g>) -> Option<Shape<'g>> {
    if !path.is_rooted() {
        return None;
    }
    let value = entry.get(Role::Value)?;
    let is_route = match source.handlers.likeness(value) {
        Likeness::Handler => {
            path.method.is_some()
                || value.kind() == Kind::Lambda
                || source.has_framework
                || source.is_routing
        }
        Likeness::Function => path.method.is_some(),
        // A framework may find the handler by the name in a string or a table.
        _ => {
            path.method.is_some()
                && source.is_routing
                && matches!(value.kind(), Kind::Str | Kind::Map)
        }
    };
    is_route.then(|| source.shape(entry, path, Some(value)))
}
