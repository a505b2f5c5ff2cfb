//! Code that listens on a port. It is the witness of last resort, for a server with no router.

use coderec_packs::{Names, Protocol};
use coderec_source::Anchor;
use coderec_syntax::{Kind, Node, Role};

use super::found::Found;
use crate::coverage::code::{is_call, last_name, literal, walk};
use crate::coverage::system::System;
use crate::coverage::{Witness, WitnessKind};
use crate::has_word;

/// Words in the name of a port or an address, or in those of the arguments of a socket's `listen`.
const ADDRESS_WORDS: [&str; 4] = ["port", "addr", "address", "backlog"];
/// A smaller number is more likely a count than a port.
const MIN_PORT: i64 = 80;
/// Tools listen here for a moment, to be called back or to be profiled.
const LOOPBACK: [&str; 2] = ["localhost", "127.0.0.1"];

pub(super) fn find<'g>(system: &System<'g>, found: &Found<'_, 'g>) -> Vec<Witness> {
    if !system.is_application || system.is_tool() {
        return Vec::new();
    }
    let listeners = &system.catalog.listeners;
    let last_names: Vec<&str> = listeners.iter().map(Names::last).collect();
    let mut witnesses = system.in_units(|unit| {
        let mut first = None;
        walk(unit.body.root(), &mut |node, _| {
            if first.is_none()
                && is_call(node)
                && last_name(node).is_some_and(|name| last_names.contains(&name))
                && is_listener(listeners, node)
            {
                first = Some(node);
            }
        });
        let Some(call) = first else {
            return Vec::new();
        };
        let home = system.home(&unit.path);
        let summary = system.facts.project()[unit.id].summary();
        let is_run = summary.is_some_and(|summary| {
            summary.main.is_some()
                || summary.around(call.span()).is_none() && !system.is_published(home)
        });
        let is_local = LOOPBACK.iter().any(|host| call.text().contains(host));
        if !system.is_deployed() && (is_local || !is_run) {
            return Vec::new();
        }
        let is_explained = found.has_in_package(home, Protocol::takes_requests)
            || found.has_in_language(
                |family| family.shares_names_with(unit.family),
                Protocol::takes_requests,
            );
        let anchor = Anchor::line(&unit.path, unit.line(call.span()));
        vec![Witness::new(WitnessKind::Listener, anchor, is_explained).of_protocol(Protocol::Http)]
    });
    // A platform sends requests to the process of this name, whatever its language.
    let mut processes = system.facts.wiring.processes.iter();
    let web = processes.find(|process| (process.source, &*process.name) == ("Procfile", "web"));
    if let Some(web) = web
        && witnesses.is_empty()
    {
        let is_explained = found.routes().any(|route| route.protocol != Protocol::Cli);
        let witness = Witness::new(WitnessKind::Listener, web.anchor.clone(), is_explained);
        witnesses.push(witness.of_protocol(Protocol::Http));
    }
    witnesses
}

fn is_listener(listeners: &Names, call: Node) -> bool {
    let name = last_name(call).unwrap_or_default();
    let owner = call
        .get(Role::Callee)
        .and_then(|callee| callee.get(Role::Receiver));
    if let Some(owner) = owner.and_then(last_name)
        && listeners.has(&format!("{owner}.{name}"))
    {
        return !call.all(Role::Arg).filter_map(literal).any(is_any_port);
    }
    // Events are listened to as well, but not at an address.
    let arguments = call
        .all(Role::Arg)
        .filter(|argument| argument.kind() != Kind::Lambda);
    listeners.has(name) && arguments.flat_map(Node::walk).any(is_address)
}

/// Whether an address leaves the port to the system, so that nobody outside knows it.
fn is_any_port(address: &str) -> bool {
    address.ends_with(":0")
}

fn is_address(node: Node) -> bool {
    match node.kind() {
        Kind::Number => node.integer().is_some_and(|number| number >= MIN_PORT),
        Kind::Name | Kind::Key => has_word(node.identifier(), &ADDRESS_WORDS),
        Kind::Str => literal(node)
            .and_then(|text| text.rsplit_once(':'))
            .is_some_and(|(_, port)| port.parse().is_ok_and(|port: i64| port >= MIN_PORT)),
        _ => false,
    }
}
