//! Which step a call is for, and its arguments in the places where the step's selectors look.

use coderec_packs::{Router, Step};
use coderec_syntax::{Kind, Node, Role, Span};

use crate::wiring::eval::{Call, Item, UNKNOWN, Val};

/// Whether `call` meets the `when` of `step`.
pub(super) fn fits(step: &Step, call: &Call) -> bool {
    step.when.as_ref().is_none_or(|(selector, pattern)| {
        let text = call.one(selector).and_then(|it| match &it.val {
            Val::Function(closure) => Some(closure.site.node.text()),
            other => other.known().or(other.name()),
        });
        text.is_some_and(|it| pattern.0.is_match(it))
    })
}

/// `call` without the functions that handle errors.
pub(super) fn without_error_handlers<'g>(router: &Router, call: Call<'g>) -> Call<'g> {
    let Some(count) = router.error_parameters else {
        return call;
    };
    let is_kept = |it: &&Item| !matches!(&it.val, Val::Function(it) if it.site.node.all(Role::Param).count() == count);
    let sifted = |it: &Item<'g>| match &it.val {
        Val::List(items) => Item {
            val: Val::List(items.iter().filter(is_kept).cloned().collect()),
            ..it.clone()
        },
        _ => it.clone(),
    };
    Call {
        args: call.args.iter().filter(is_kept).map(sifted).collect(),
        ..call
    }
}

/// `call` with `last` before its arguments, if they start with no path.
pub(super) fn with_path<'g>(call: Call<'g>, last: Option<Item<'g>>) -> Call<'g> {
    let lacks_path = call.args.first().is_some_and(|first| match &first.val {
        Val::Text(_) => false,
        Val::Function(_) => true,
        Val::CallResult(made) if made.args.is_some() && !made.name.starts_with(UNKNOWN) => true,
        _ => call.args.len() == 1,
    });
    let path = last.unwrap_or_else(|| {
        Item::new(
            Val::Text(crate::wiring::eval::Text::hole("path")),
            call.site,
        )
    });
    if lacks_path {
        Call {
            args: [&[path], &call.args[..]].concat().into(),
            ..call
        }
    } else {
        call
    }
}

/// Whether a handler may hand a request on: it is not known, or it uses its third parameter other
/// than to fail.
pub(super) fn may_hand_on(handler: &Item) -> bool {
    let Val::Function(closure) = &handler.val else {
        return true;
    };
    let function = closure.site.node;
    let Some(next) = function
        .all(Role::Param)
        .nth(2)
        .and_then(|it| it.get(Role::Target))
    else {
        return false;
    };
    let is_next = |it: &Node| it.kind() == Kind::Name && it.text() == next.text();
    let fails = |it: &Node| {
        it.get(Role::Callee).is_some_and(|it| is_next(&it)) && it.get(Role::Arg).is_some()
    };
    function.walk().filter(is_next).count() > function.walk().filter(fails).count()
}

/// A call for each entry of the table that `call` starts with, with the key and the value in the
/// table's place.
pub(super) fn entries<'g>(call: &Call<'g>) -> Vec<Call<'g>> {
    let Some((
        Item {
            val: Val::Map(entries),
            ..
        },
        rest,
    )) = call.args.split_first()
    else {
        return Vec::new();
    };
    let of_entry = |it: &Item<'g>| {
        let pair =
            [Val::text(it.key.as_deref()?), it.val.clone()].map(|val| Item::new(val, it.site));
        Some(Call {
            args: [&pair, rest].concat().into(),
            ..call.clone()
        })
    };
    entries.iter().filter_map(of_entry).collect()
}

/// A call as it is written, without its receiver.
pub(super) fn shown(call: &Call) -> String {
    let node = call.site.node;
    let whole = call.site.node.span();
    let name = node.get(Role::Callee).and_then(|it| it.get(Role::Name));
    call.site
        .unit
        .brief(Span::new(name.unwrap_or(node).span().start, whole.end), 60)
}
