//! Which model a query is about.

use std::iter::successors;

use rustc_hash::FxHashSet;

use crate::hunt::rules::prelude::*;

/// The calls of a chain of methods, from `call` back to the first.
pub(super) fn steps(call: Node<'_>) -> impl Iterator<Item = Node<'_>> + Clone {
    successors(Some(call), |step| step.receiver()?.of(Kind::Call))
}

/// The model of a chain of methods that starts at Django's default manager, `Model.objects`.
pub(super) fn managed_model(call: Node<'_>) -> Option<Node<'_>> {
    let manager = steps(call).last()?.receiver()?;
    if manager.name()? != "objects" {
        return None;
    }
    manager.get(Role::Receiver)
}

/// The fields of the Prisma model on which `call` is made, as in `prisma.user.findMany()`.
pub(super) fn prisma_fields<'g>(code: &Code<'g>, call: Node<'g>) -> Option<&'g FxHashSet<String>> {
    let model = call.receiver()?.of(Kind::Member)?.name()?;
    code.repo.schemas().prisma.get(&model.to_lowercase())
}

/// Whether `call` ends a chain that starts at a model.
pub(super) fn is_on_model<'g>(code: &Code<'g>, call: Node<'g>) -> bool {
    let mut classes = call.links().filter_map(|link| code.type_named(link));
    classes.any(|class| code.members(class).is_model) || prisma_fields(code, call).is_some()
}
