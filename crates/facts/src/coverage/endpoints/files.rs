//! Files that answer requests by their places, their exports or their names.

use coderec_packs::Protocol;
use coderec_source::{Anchor, path};
use coderec_syntax::{DeclKind, Flags, Kind, Node, Role, Tag};

use super::found::Found;
use super::handlers::takes_request;
use super::paths::method;
use crate::coverage::code::last_name;
use crate::coverage::system::System;
use crate::coverage::{Witness, WitnessKind};
use crate::{Unit, has_word};

/// The folders of a package in which each file may be a route.
const ROUTE_FOLDERS: [&str; 8] = [
    "api",
    "pages",
    "routes",
    "functions",
    "netlify/functions",
    "server/api",
    "server/routes",
    "app/routes",
];
/// The names of files that are routes wherever they lie: `route.ts`, `+server.ts` and `orders+api.ts`.
const ROUTE_FILES: [&str; 3] = ["route", "+server", "+api"];
/// A function with more parameters is middleware.
const MAX_HANDLER_PARAMETERS: usize = 2;

pub(super) fn placed<'g>(system: &System<'g>, found: &Found<'_, 'g>) -> Vec<Witness> {
    system.in_units(|unit| {
        let home = system.home(&unit.path);
        let spec = unit.family.spec();
        let line = if spec.lists_exports() {
            exported_handler(system, unit, home)
        } else if spec.autoloads() && !found.has_in_package(home, Protocol::takes_requests) {
            // Where there is a router, these are what it calls.
            controller(system, unit).or_else(|| script(system, unit))
        } else {
            None
        };
        let line = line.or_else(|| annotated_controller(unit));
        let witness = line.map(|line| {
            let is_explained = found.has_in_file(&unit.path, |_| true);
            Witness::new(
                WitnessKind::FileRoute,
                Anchor::line(&unit.path, line),
                is_explained,
            )
        });
        witness
            .map(|witness| witness.of_protocol(Protocol::Http))
            .into_iter()
            .collect()
    })
}

/// The line of an export that a framework would call for the path of the file.
fn exported_handler(system: &System, unit: &Unit, home: &str) -> Option<u32> {
    let inside = path::below(&unit.path, home)?;
    let inside = inside.strip_prefix("src/").unwrap_or(inside);
    let is_placed = ROUTE_FOLDERS
        .iter()
        .any(|folder| path::is_within(inside, folder));
    let stem = path::stem(inside);
    let is_named = ROUTE_FILES.contains(&&stem[stem.rfind('+').unwrap_or(0)..]);
    let is_private = inside.split('/').any(|name| name.starts_with('_'));
    if !is_named && (!is_placed || is_private) {
        return None;
    }
    let summary = system.facts.project()[unit.id].summary()?;
    let is_handler_name = |name: &str| method(name) == Some(name) || name.starts_with("onRequest");
    if let Some(export) = summary
        .exports
        .iter()
        .find(|export| is_handler_name(&export.name))
    {
        let decl = summary.decls.iter().find(|decl| decl.name == export.local);
        // A client's own `GET` and `POST` are functions too, but they take no request.
        let node = decl.map(|decl| unit.body.node(decl.node));
        let is_client = !is_named
            && node.is_some_and(|node| {
                node.get(Role::Param)
                    .is_some_and(|param| has_word(param.text(), &["url", "path"]))
            });
        return (!is_client).then(|| decl.map_or(1, |decl| decl.line));
    }
    // Components are default exports too, and middleware lies beside routers.
    if !is_placed || is_private || !has_word(path::parent(inside), &["api", "functions", "server"])
    {
        return None;
    }
    let default = unit
        .body
        .root()
        .children()
        .find_map(|node| match node.kind() {
            Kind::Export if node.get(Role::Name).is_none() => node.get(Role::Value),
            Kind::Function if node.has(Flags::DEFAULT) => Some(node),
            _ => None,
        })?;
    is_default_handler(default).then(|| unit.line(default.span()))
}

fn is_default_handler(value: Node) -> bool {
    match value.kind() {
        Kind::Function | Kind::Lambda => {
            let parameters = value.all(Role::Param);
            let first = parameters.clone().next().map_or("", Node::text);
            takes_request(value)
                && has_word(first, &["req", "request"])
                && parameters.count() <= MAX_HANDLER_PARAMETERS
        }
        Kind::Call => last_name(value).is_some_and(|name| has_word(name, &["event_handler"])),
        _ => false,
    }
}

/// The line of a controller that has actions.
fn controller(system: &System, unit: &Unit) -> Option<u32> {
    if !has_word(path::parent(&unit.path), &["controller", "controllers"]) {
        return None;
    }
    let summary = system.facts.project()[unit.id].summary()?;
    let (_, class) = summary.declared().find(|(id, decl)| {
        let mut members = summary.members(*id);
        decl.kind == DeclKind::Class
            && decl
                .bases
                .iter()
                .chain([&decl.name])
                .any(|name| name.ends_with("Controller"))
            && members.any(|(_, member)| member.kind == DeclKind::Function)
    })?;
    Some(class.line)
}

/// The line of a class that an annotation makes a controller, and that has public methods. Its routes
/// may be those of an interface or a base class that a generator writes.
fn annotated_controller(unit: &Unit) -> Option<u32> {
    if !unit.body.text().contains("ontroller") {
        return None;
    }
    let is_mark = |annotation: Node| {
        let name = annotation.get(Role::Value).and_then(last_name);
        name.is_some_and(|name| name.to_ascii_lowercase().ends_with("controller"))
    };
    let is_action = |member: Node| {
        member.kind() == Kind::Function
            && member.tag() != Tag::Constructor
            && member.has(Flags::PUBLIC)
    };
    let class = unit.body.root().walk().find(|class| {
        class.kind() == Kind::Class
            && class.tag() != Tag::Interface
            && class.all(Role::Decorator).any(is_mark)
            && !has_word(class.name().unwrap_or_default(), &["base", "abstract"])
            && class.walk().any(is_action)
    })?;
    Some(unit.line(class.span()))
}

/// The line on which a script, outside any function, reads the request that it was run for.
fn script(system: &System, unit: &Unit) -> Option<u32> {
    let globals = &system.catalog.request_globals;
    if !globals.iter().any(|name| unit.body.text().contains(name)) {
        return None;
    }
    let is_declaration =
        |node: &Node| matches!(node.kind(), Kind::Function | Kind::Class | Kind::Namespace);
    let statements = unit
        .body
        .root()
        .children()
        .filter(|node| !is_declaration(node));
    let mut names = statements
        .flat_map(Node::walk)
        .filter(|node| node.kind() == Kind::Name);
    let read = names.find(|node| globals.iter().any(|name| name == node.text()))?;
    Some(unit.line(read.span()))
}
