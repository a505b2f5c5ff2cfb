//! What the surveys ask of the neutral tree.

use coderec_semantic::{Lookup, Resolution, Target};
use coderec_syntax::{Flags, Kind, Node, Role, Space, Tag};

use super::libraries::holds;
use super::system::System;
use crate::Unit;

/// A value is followed through this many variables to the package that it comes from.
const MAX_HOPS: usize = 4;

/// Calls `visit` with each node below `parent` and the node that holds it, except in inline tests.
pub(super) fn walk<'t>(parent: Node<'t>, visit: &mut impl FnMut(Node<'t>, Node<'t>)) {
    for node in parent.children() {
        if !node.has(Flags::TEST) {
            visit(node, parent);
            walk(node, visit);
        }
    }
}

pub(super) fn is_call(node: Node) -> bool {
    matches!(node.kind(), Kind::Call | Kind::New | Kind::Macro)
}

/// The last name of a name, a member or a type, or that of the callee of a call.
pub(super) fn last_name(node: Node<'_>) -> Option<&str> {
    match (node.kind(), node.tag()) {
        (Kind::Name, _) => Some(node.identifier()),
        (Kind::Member, _) => node.name(),
        (Kind::Type, Tag::Apply | Tag::Ref) => last_name(node.children().next()?),
        _ if is_call(node) => last_name(node.get(Role::Callee)?),
        _ => None,
    }
}

/// The key of a pair, without the marks of a string or a symbol.
pub(super) fn key(pair: Node<'_>) -> Option<&str> {
    if pair.kind() != Kind::Pair {
        return None;
    }
    Some(pair.name()?.trim_matches([':', ' ']))
}

/// The content of a string as it is written, with its escapes.
pub(super) fn literal(node: Node<'_>) -> Option<&str> {
    const QUOTES: [char; 3] = ['"', '\'', '`'];
    let text = node.text();
    match node.kind() {
        Kind::Text => Some(text),
        Kind::Str => Some(
            text[text.find(QUOTES)?..]
                .trim_end_matches('#')
                .trim_matches(QUOTES),
        ),
        _ => None,
    }
}

/// What a member, a call or a reference is taken from: `a.b()` for `a.b().c`.
pub(super) fn operand(node: Node<'_>) -> Option<Node<'_>> {
    match node.kind() {
        Kind::Member | Kind::Index => node.get(Role::Receiver),
        Kind::Record => node.get(Role::Type),
        Kind::Unary | Kind::Await | Kind::Propagate | Kind::Cast => node.get(Role::Value),
        Kind::Type => node.children().next(),
        _ if is_call(node) => node.get(Role::Callee),
        _ => None,
    }
}

/// The outside package that the value of `node` comes from, through variables and declared types.
pub(super) fn origin<'g>(system: &System<'g>, unit: &'g Unit, node: Node<'g>) -> Option<&'g str> {
    let graph = system.facts.graph;
    let mut unit = unit;
    let mut node = node;
    for _ in 0..MAX_HOPS {
        let root = std::iter::successors(Some(node), |outer| operand(*outer)).last()?;
        if root.kind() == Kind::Import {
            let externals = graph.imports.externals_of(unit.id);
            let source = literal(root.get(Role::Source)?)?;
            let mut packages = externals.iter().map(|external| external.package.as_str());
            return packages.find(|package| holds(package, source));
        }
        if root.kind() != Kind::Name {
            return None;
        }
        if let Some(source) = source_of_variable(unit, root) {
            node = source;
            continue;
        }
        let line = unit.line(root.span());
        match Lookup::new(graph).name(unit.id, None, line, root.identifier(), Space::Value) {
            Resolution::External(name) => {
                let externals = graph.imports.externals_of(unit.id);
                let mut packages = externals.iter().map(|external| external.package.as_str());
                // The name lacks the major version that a Go module may end with.
                return packages.find(|package| {
                    let unversioned = package.rsplit_once("/v").map(|(module, _)| module);
                    holds(package, &name) || unversioned == Some(name.as_str())
                });
            }
            Resolution::Own(Target::Decl(symbol)) => {
                unit = system.facts.unit(symbol.file)?;
                node = source_of_variable(unit, unit.body.node(symbol.get(&graph.project).node))?;
            }
            _ => return None,
        }
    }
    None
}

/// The type or else the first value of the variable or the parameter `name`.
fn source_of_variable<'g>(unit: &'g Unit, name: Node<'g>) -> Option<Node<'g>> {
    let declarer = unit.body.node(unit.body.scopes.get(name.id())?.declarer);
    if !matches!(declarer.kind(), Kind::Var | Kind::Param) {
        return None;
    }
    declarer.get(Role::Type).or(declarer.get(Role::Value))
}
