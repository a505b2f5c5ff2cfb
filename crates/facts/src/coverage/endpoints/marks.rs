//! Code that declares one endpoint with no path: a function with the annotation of a resolver or a
//! listener, a procedure of tRPC, or an action that requests reach by its name.

use std::ops::RangeInclusive;

use coderec_packs::{Protocol, Surface};
use coderec_source::Anchor;
use coderec_syntax::{Kind, Node, Role};

use super::calls::root_of_chain;
use super::found::Found;
use crate::coverage::code::{is_call, last_name, literal, walk};
use crate::coverage::system::System;
use crate::coverage::{Witness, WitnessKind};
use crate::{Unit, has_word};

/// The calls that end the chain of a procedure.
const PROCEDURE_KINDS: [&str; 3] = ["query", "mutation", "subscription"];

pub(super) fn find<'g>(system: &System<'g>, found: &Found<'_, 'g>) -> Vec<Witness> {
    // The users of a library put its resolvers and listeners to work.
    if !system.is_application {
        return Vec::new();
    }
    let mut witnesses = system.in_units(|unit| annotated(system, found, unit));
    witnesses.extend(system.in_units(|unit| actions(system, found, unit)));
    witnesses.extend(procedures(system, found));
    witnesses
}

fn annotated(system: &System, found: &Found, unit: &Unit) -> Vec<Witness> {
    let mut witnesses = Vec::new();
    for used in system.uses_in(unit.id) {
        let marks = &used.library.marks;
        if marks.is_empty() || used.group.surface != Surface::Endpoints {
            continue;
        }
        let is_mark = |annotation: &Node| {
            let name = annotation.get(Role::Value).and_then(last_name);
            name.is_some_and(|name| marks.has(name))
        };
        walk(unit.body.root(), &mut |node, _| {
            if node.kind() != Kind::Function {
                return;
            }
            let Some(mark) = node.all(Role::Decorator).find(is_mark) else {
                return;
            };
            let line = unit.line(mark.span());
            let whole = lines(unit, node);
            let is_explained =
                found.has_on_lines(&unit.path, &(line.min(*whole.start())..=*whole.end()));
            let anchor = Anchor::line(&unit.path, line);
            witnesses.push(Witness {
                framework: Some(used.name.to_owned()),
                ..Witness::new(WitnessKind::Handler, anchor, is_explained)
                    .of_protocol(used.group.protocol)
            });
        });
    }
    witnesses
}

/// Chains such as `protectedProcedure.input(…).mutation(…)`. Their files seldom import the library.
fn procedures<'g>(system: &System<'g>, found: &Found<'_, 'g>) -> Vec<Witness> {
    let Some(used) = system.uses.iter().find(|used| used.serves(Protocol::Trpc)) else {
        return Vec::new();
    };
    let mut witnesses = system.in_units(|unit| {
        let mut in_file = Vec::new();
        walk(unit.body.root(), &mut |node, _| {
            if is_procedure(node) {
                let lines = lines(unit, node);
                let anchor = Anchor::line(&unit.path, *lines.start());
                let is_explained = found.has_on_lines(&unit.path, &lines);
                in_file.push(Witness {
                    framework: Some(used.name.to_owned()),
                    ..Witness::new(WitnessKind::Handler, anchor, is_explained)
                        .of_protocol(Protocol::Trpc)
                });
            }
        });
        in_file
    });
    // A procedure may be named in one file, built in a second and handled in a third, so that only
    // the totals can be compared.
    let routes = found.routes();
    if routes
        .filter(|route| route.protocol == Protocol::Trpc)
        .count()
        >= witnesses.len()
    {
        for witness in &mut witnesses {
            witness.is_explained = true;
        }
    }
    witnesses
}

fn is_procedure(call: Node) -> bool {
    call.kind() == Kind::Call
        && last_name(call).is_some_and(|name| PROCEDURE_KINDS.contains(&name))
        && call.get(Role::Arg).is_some()
        && last_name(root_of_chain(call)).is_some_and(|name| has_word(name, &["procedure"]))
}

/// Directives and hooks that let requests call a function. No pack lists these.
fn actions(system: &System, found: &Found, unit: &Unit) -> Vec<Witness> {
    let directives = &system.catalog.action_directives;
    let hooks = &system.catalog.action_hooks;
    let mut witnesses = Vec::new();
    let text = unit.body.text();
    if !directives
        .iter()
        .chain(hooks)
        .any(|word| text.contains(word))
    {
        return witnesses;
    }
    // Beside routes that were found, they are a remark and no reason to distrust the list.
    let is_doubtful = found.has_in_package(system.home(&unit.path), Protocol::takes_requests);
    walk(unit.body.root(), &mut |node, parent| {
        let Some(written) = literal(node) else {
            return;
        };
        let is_action = if is_call(parent) {
            hooks.iter().any(|hook| written.starts_with(hook))
                && parent.all(Role::Arg).nth(1).is_some()
        } else {
            matches!(parent.kind(), Kind::File | Kind::Block)
                && directives.iter().any(|directive| directive == written)
        };
        if is_action {
            let anchor = Anchor::line(&unit.path, unit.line(node.span()));
            let is_explained = found.has_on_lines(&unit.path, &lines(unit, parent));
            witnesses.push(Witness {
                is_doubtful,
                ..Witness::new(WitnessKind::Action, anchor, is_explained)
                    .of_protocol(Protocol::Http)
            });
        }
    });
    witnesses
}

fn lines(unit: &Unit, node: Node) -> RangeInclusive<u32> {
    let anchor = unit.anchor(node.span());
    anchor.line..=anchor.end_line
}
