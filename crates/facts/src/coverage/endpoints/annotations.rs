//! Functions and classes whose annotations have the shape of a route.

use coderec_syntax::{Kind, Node, Role, Tag};

use super::paths::{Naming, Path, method_in};
use super::shapes::{Shape, Source};
use crate::coverage::code::last_name;
use crate::has_word;

/// Methods that few annotations of any other meaning are named after.
const TELLING_METHODS: [&str; 3] = ["GET", "POST", "PUT"];

pub(super) fn shape<'g>(source: &Source<'_, 'g>, declaration: Node<'g>) -> Option<Shape<'g>> {
    let annotations = declaration.all(Role::Decorator);
    let first = annotations.clone().next()?;
    // An interface with such annotations is most often a client, for which a library makes the code.
    let body = declaration.get(Role::Body)?;
    if declaration.tag() == Tag::Interface {
        return None;
    }
    let values = annotations.filter_map(|annotation| annotation.get(Role::Value));
    let routes = values.filter_map(|value| Some((value, path_of(source, value, declaration)?)));
    let (annotation, path) = routes.min_by_key(|(_, path)| path.method.is_none())?;

    if source.is_idle(annotation) {
        return None;
    }

    let mut shape = source.shape(declaration, path, None);
    let start = source.unit.line(first.span()).min(*shape.lines.start());
    shape.lines = match declaration.kind() {
        Kind::Class => start..=*shape.lines.end(),
        _ => start..=source.unit.line(body.span()),
    };
    shape.line = source.unit.line(annotation.span());
    shape.router = Some(annotation);
    Some(shape)
}

fn path_of<'g>(source: &Source, annotation: Node<'g>, declaration: Node) -> Option<Path<'g>> {
    let name = last_name(annotation)?;
    let naming = Naming::of(name)?;
    // As in `@route("GET", "orders")`.
    if let Some(method) = annotation.get(Role::Arg).and_then(method_in)
        && naming == Naming::Route
    {
        let written = annotation.all(Role::Arg).nth(1).and_then(Path::of);
        return Some(Path {
            method: Some(method),
            ..written.unwrap_or(Path::UNKNOWN)
        });
    }
    let mut arguments = annotation.all(Role::Arg);
    let has_arguments = arguments.clone().next().is_some();
    let written = arguments.find_map(Path::of);
    let is_rooted = written.is_some_and(Path::is_rooted);
    let is_route = match naming {
        Naming::Verb(method) => {
            let is_type_name = name.starts_with(char::is_uppercase);
            let is_telling = has_word(name, &["http", "mapping"])
                || is_type_name
                    && TELLING_METHODS.contains(&method)
                    && (written.is_some() || !has_arguments);
            is_rooted || is_telling || source.has_framework && (written.is_some() || is_type_name)
        }
        Naming::Route if declaration.kind() == Kind::Class => is_rooted,
        Naming::Route => is_rooted || source.has_framework && has_word(name, &["route", "expose"]),
        Naming::Vague => false,
    };
    is_route.then(|| Path {
        method: naming.method(),
        ..written.unwrap_or(Path::UNKNOWN)
    })
}
