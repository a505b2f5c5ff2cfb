//! Guards that may drop a connection or a call in a way that shows no refusal.
//!
//! A socket is closed, and an interceptor may swap the handler for one that fails. Running such a
//! guard does not show that it turns anyone away, so the place becomes a guard of an unknown kind.

use coderec_packs::{GuardKind, Names};
use coderec_semantic::value::{FunctionId, Site};
use coderec_source::Anchor;
use coderec_syntax::{DeclKind, Kind, Node};

use super::guards::named;
use super::{Guard, GuardCode};
use crate::wiring::world::World;

/// A guard may leave the closing to a function that is this many calls away.
const MAX_CALLS: u8 = 2;

/// A guard that no code decides.
pub(super) fn stated(kind: GuardKind, name: &str, site: Site) -> Guard {
    Guard {
        anchor: Anchor::line(&site.unit.path, site.line()),
        runs: GuardCode::Stated(kind, Vec::new()),
        ..named(name, site)
    }
}

/// The first place where the code of `guard` uses one of `closes`, as a guard of an unknown kind.
/// The functions in it for which `runs_later` holds are no part of it.
pub(super) fn doubt(
    world: &World,
    guard: &Guard,
    closes: &Names,
    runs_later: &dyn Fn(FunctionId) -> bool,
) -> Option<Guard> {
    if closes.is_empty() {
        return None;
    }
    let code = match guard.runs {
        GuardCode::Function((file, node)) | GuardCode::Predicate((file, node)) => {
            world.unit(file)?.site(node)
        }
        GuardCode::Class(class)
        | GuardCode::Method { class, .. }
        | GuardCode::Call { class, .. } => world.site(class)?,
        GuardCode::Unresolved => {
            let (file, node) = guard.expression?;
            world.unit(file)?.site(node)
        }
        _ => return None,
    };
    let site = closing_in(world, code, closes, runs_later, MAX_CALLS)?;
    Some(stated(GuardKind::Unknown, site.node.identifier(), site))
}

fn closing_in<'g>(
    world: &World<'g>,
    code: Site<'g>,
    closes: &Names,
    runs_later: &dyn Fn(FunctionId) -> bool,
    depth: u8,
) -> Option<Site<'g>> {
    let is_identifier = |node: Node| matches!(node.kind(), Kind::Name | Kind::Key);
    let mut resume = code.node.id();
    for node in code.node.walk() {
        let site = code.with(node);
        if node.id() < resume {
            continue;
        }
        if node.id() != code.node.id() && runs_later(site.key()) {
            resume = node.after();
        } else if is_identifier(node) && closes.has(node.identifier()) {
            return Some(site);
        } else if depth > 0
            && let Some(callee) = world.calls.callee(code.unit.id, node.id())
            && callee.get(world.project).kind == DeclKind::Function
            && let Some(inner) = world.site(callee)
            && let Some(found) = closing_in(world, inner, closes, runs_later, depth - 1)
        {
            return Some(found);
        }
    }
    None
}
