//! The places in a file that have the shape of a route: calls, annotations and entries of tables.

use std::ops::RangeInclusive;

use coderec_packs::Protocol;
use coderec_semantic::Symbol;
use coderec_source::{Anchor, path, redact};
use coderec_syntax::{Kind, Node, Role};
use rustc_hash::FxHashSet;

use super::found::{Found, takes};
use super::handlers::Handlers;
use super::paths::{Path, fixed_segments};
use super::{annotations, calls, tables};
use crate::coverage::code::{is_call, origin, walk};
use crate::coverage::libraries::{Evidence, holds};
use crate::coverage::system::System;
use crate::coverage::{Witness, WitnessKind};
use crate::{Route, Unit, has_word};

/// Words in the name of a file of routes, or in that of its folder.
const ROUTING_WORDS: [&str; 5] = ["routes", "router", "routers", "routing", "urls"];

pub(super) struct Shape<'g> {
    pub unit: &'g Unit,
    /// All of it, with the routes that it may hold.
    pub node: Node<'g>,
    /// The lines on which the route would be declared, or its handler written.
    pub lines: RangeInclusive<u32>,
    /// The one of them that is shown.
    pub line: u32,
    pub path: Path<'g>,
    pub handler: Option<Symbol>,
    /// The value that the route is added to, or the annotation.
    pub router: Option<Node<'g>>,
    /// Whether it is a route only if other routes are added to the same value.
    pub needs_company: bool,
}

/// A file that is searched, and what is known of it as a whole.
#[derive(Clone, Copy)]
pub(super) struct Source<'s, 'g> {
    pub system: &'s System<'g>,
    pub unit: &'g Unit,
    pub handlers: Handlers<'g>,
    /// Whether it imports a web framework of the catalogue.
    pub has_framework: bool,
    /// Whether it is named as a file of routes is.
    pub is_routing: bool,
}

impl<'g> Source<'_, 'g> {
    /// A shape that takes up all the lines of `node`.
    pub fn shape(&self, node: Node<'g>, path: Path<'g>, handler: Option<Node>) -> Shape<'g> {
        let anchor = self.unit.anchor(node.span());
        Shape {
            unit: self.unit,
            node,
            lines: anchor.line..=anchor.end_line,
            line: anchor.line,
            path,
            handler: handler.and_then(|handler| self.handlers.target(handler)),
            router: None,
            needs_company: false,
        }
    }

    /// Whether `call` goes to a function of the repository that does nothing, and so adds no route.
    pub fn is_idle(&self, call: Node) -> bool {
        let facts = self.system.facts;
        let function = facts
            .calls
            .callee(self.unit.id, call.id())
            .and_then(|symbol| {
                let node = symbol.get(facts.project()).node;
                Some(facts.unit(symbol.file)?.body.node(node))
            });
        let body = function
            .filter(|function| function.kind() == Kind::Function)
            .and_then(|function| function.get(Role::Body));
        body.is_some_and(|body| !body.walk().any(|node| node.kind() == Kind::Name))
    }

    /// Whether `package`, as an import names it, is a web framework that this file uses.
    pub fn is_framework(&self, package: &str) -> bool {
        self.system.uses_in(self.unit.id).iter().any(|used| {
            used.serves(Protocol::Http) && (holds(used.name, package) || holds(package, used.name))
        })
    }
}

pub(super) fn find<'g>(system: &System<'g>, unit: &'g Unit) -> Vec<Shape<'g>> {
    let source = Source {
        system,
        unit,
        handlers: Handlers {
            facts: system.facts,
            unit,
        },
        has_framework: system.uses_in(unit.id).iter().any(|used| {
            used.serves(Protocol::Http)
                && (used.evidence != Evidence::Import || !used.library.foundation)
        }),
        is_routing: [path::stem(&unit.path), path::name(path::parent(&unit.path))]
            .iter()
            .any(|name| has_word(name, &ROUTING_WORDS)),
    };
    let mut shapes = Vec::new();
    walk(unit.body.root(), &mut |node, parent| {
        shapes.extend(match node.kind() {
            Kind::Function | Kind::Class => annotations::shape(&source, node),
            _ if is_call(node) && parent.kind() != Kind::Decorator => {
                calls::shape(&source, node, parent)
            }
            _ => tables::shape(&source, node, parent),
        });
    });

    let written = |shape: &Shape<'g>| shape.router.map(Node::text);
    let sure = shapes.iter().filter(|shape| !shape.needs_company);
    let routers: FxHashSet<&str> = sure.filter_map(written).collect();
    shapes.retain(|shape| {
        !shape.needs_company || written(shape).is_some_and(|name| routers.contains(name))
    });
    without_groups(shapes)
}

/// Drops each shape that holds another, since it only gives that a prefix.
fn without_groups(mut shapes: Vec<Shape>) -> Vec<Shape> {
    // A call comes before the calls that it is chained to, whose lines are above its own.
    shapes.sort_by_key(|shape| (*shape.lines.start(), shape.node.id()));
    let mut kept: Vec<Shape> = Vec::new();
    for shape in shapes {
        let is_inside = |outer: &mut Shape| {
            (outer.node.id()..outer.node.after()).contains(&shape.node.id())
                && outer.path.method.is_none()
        };
        kept.pop_if(is_inside);
        kept.push(shape);
    }
    kept
}

impl<'g> Shape<'g> {
    pub fn witness(&self, found: &Found<'_, 'g>) -> Witness {
        let anchor = Anchor::line(&self.unit.path, self.line);
        let mut witness = Witness::new(WitnessKind::Route, anchor, self.is_explained(found));
        if !witness.is_explained {
            witness.framework = self.framework(found.system);
        }
        witness.of_protocol(Protocol::Http)
    }

    fn is_explained(&self, found: &Found) -> bool {
        let file = self.unit.path.as_str();
        if found.has_on_lines(file, &self.lines) {
            return true;
        }
        // A route may be declared elsewhere: in a wrapper, or in a loop over a table.
        let method = self.path.method;
        let segments = fixed_segments(self.path.text);
        let has_handler = |route: &Route| self.handler.is_some() && route.symbol == self.handler;
        if segments.is_empty() {
            let is_near = |route: &Route| route.declared.file == file && !found.is_witnessed(route);
            let is_same =
                |route: &Route| takes(route, method) && (has_handler(route) || is_near(route));
            // With no method it may only mount the routes of its package.
            let may_mount = method.is_none() && self.handler.is_none();
            return may_mount
                && found.has_in_package(found.system.home(file), Protocol::takes_requests)
                || found.routes().any(is_same);
        }
        let mut fitting = found.fitting(method, &segments);
        fitting.any(|route| method.is_none() || has_handler(route) || !found.is_witnessed(route))
    }

    /// The package that the router comes from, or else the framework that the file imports.
    fn framework(&self, system: &System<'g>) -> Option<String> {
        let origin = self
            .router
            .and_then(|router| origin(system, self.unit, router));
        let uses = system.uses_in(self.unit.id).iter();
        let uses = uses.filter(|used| used.serves(Protocol::Http));
        if let Some(origin) = origin {
            let is_origin = |name: &&str| holds(name, origin) || holds(origin, name);
            let catalogued = uses.map(|used| used.name).find(is_origin);
            return Some(redact::clean(catalogued.unwrap_or(origin)).into_owned());
        }
        let serving =
            uses.filter(|used| used.evidence == Evidence::Code || !used.library.foundation);
        let best = serving.min_by_key(|used| (used.library.foundation, used.evidence))?;
        Some(best.name.to_owned())
    }
}
