//! Which step a call is for, and what the step's selectors take from its arguments.

use coderec_packs::{Router, Selector, Step};
use coderec_semantic::value::{Invocation, Item, PartialText, UNKNOWN, Val};
use coderec_syntax::{Kind, Node, Role, Span};

use super::guards::{MAX_NAME, method_name};
use super::paths;

/// Whether `call` meets the `when` of `step`.
pub(crate) fn fits(step: &Step, call: &Invocation) -> bool {
    let Some((selector, pattern)) = &step.when else {
        return true;
    };
    let text = call.one(selector).and_then(|arg| match &arg.val {
        Val::Function(function) => Some(function.site.node.text()),
        Val::Bool(holds) => Some(if *holds { "true" } else { "false" }),
        other => other.known().or(other.name()),
    });
    text.is_some_and(|text| pattern.0.is_match(text))
}

/// The known texts among what a selector picks.
pub(super) fn words(call: &Invocation, selector: &Selector) -> Vec<String> {
    let picked = call.all(selector).into_iter();
    picked
        .filter_map(|item| item.val.known().map(str::to_owned))
        .collect()
}

/// The methods that a step gives to a call. With none, it takes any.
pub(super) fn methods(step: &Step, call: &Invocation) -> Vec<String> {
    if !step.predicate.is_empty() && step.method.is_none() {
        return super::predicates::of(step, call).methods;
    }
    // Methods that are given, but computed, may be any.
    if !call.first(&step.methods).is_empty() {
        let picked = call.all(&step.methods).into_iter();
        let method = |item: &Item| {
            // In the attribute of a macro, `post` is a word and no name of anything.
            let word = (!step.annotation.is_empty()).then(|| item.site.node.text());
            let resolved = item.val.known().or(item.val.name());
            resolved
                .and_then(paths::method_in)
                .or_else(|| paths::method_in(word?))
        };
        return picked.filter_map(method).collect();
    }
    match step.method.as_deref() {
        Some("name") => Vec::from_iter(paths::method_in(call.method)),
        Some("path") | None => Vec::new(),
        Some(fixed) => vec![fixed.to_owned()],
    }
}

/// The paths that a step gives to a call, as they are written.
pub(super) fn written_paths(step: &Step, call: &Invocation) -> Vec<PartialText> {
    if !step.predicate.is_empty() {
        return super::predicates::of(step, call).paths;
    }
    // Where a path may be left out, what stands in its place is a guard or a router.
    let is_optional = step.applies.is_some() || !step.body.is_empty();
    let is_followed = || {
        let mut later = call.positional().skip(1);
        later.any(|arg| arg.val.has_router(2) || arg.val.as_function().is_some())
    };
    let is_path = |item: &&Item| match &item.val {
        Val::Text(_) => true,
        Val::Unknown | Val::Opaque(_) => !is_optional || item.val.is_unknown() && is_followed(),
        _ => false,
    };
    for pick in &step.path.0 {
        let picked = call.picked(pick).into_iter().flat_map(Item::each);
        let mut written: Vec<PartialText> = picked.filter(is_path).map(Item::as_text).collect();
        // A setting with no default adds no prefix.
        for path in &mut written {
            if path.is_unset() && step.handler.is_empty() {
                *path = path.derive("");
            }
        }
        if !written.is_empty() {
            // In the URI templates of the JVM, `{/id}` is a parameter.
            if super::blocks::is_jvm_or_dotnet(call.site.unit.family) {
                return written;
            }
            return written.iter().flat_map(with_and_without_options).collect();
        }
    }
    Vec::new()
}

/// The paths that one with optional parts stands for, as `/buoys{/:id}` of Express 5 is.
fn with_and_without_options(path: &PartialText) -> Vec<PartialText> {
    /// Each doubles the paths, and no real path has more.
    const MAX_OPTIONS: usize = 3;
    let mut starts = ["{/", "{.:"]
        .iter()
        .flat_map(|open| path.text.match_indices(open));
    if starts.clone().count() <= MAX_OPTIONS
        && let Some((start, _)) = starts.next()
        && let Some((inside, after)) = path.text[start + 1..].split_once('}')
        && !inside.contains('{')
    {
        let before = &path.text[..start];
        let both = ["", inside].map(|option| path.derive(&format!("{before}{option}{after}")));
        return both.iter().flat_map(with_and_without_options).collect();
    }
    vec![path.clone()]
}

/// `call` without the functions that handle errors.
pub(super) fn without_error_handlers<'g>(router: &Router, call: Invocation<'g>) -> Invocation<'g> {
    let Some(count) = router.error_parameters else {
        return call;
    };
    let is_kept = |item: &&Item| {
        let function = item.val.as_function();
        function.is_none_or(|function| function.site.node.all(Role::Param).count() != count)
    };
    let mut args: Vec<Item> = call.args.iter().filter(is_kept).cloned().collect();
    for arg in &mut args {
        if let Val::List(items) = &arg.val {
            arg.val = Val::List(items.iter().filter(is_kept).cloned().collect());
        }
    }
    call.with_args(args)
}

/// `call` with the path `last` before its arguments, if they start with none.
pub(super) fn with_path<'g>(call: Invocation<'g>, last: Option<Item<'g>>) -> Invocation<'g> {
    let lacks_path = call.args.first().is_some_and(|first| match &first.val {
        Val::Text(_) => false,
        Val::Function(_) => true,
        Val::Opaque(made) if made.args.is_some() && !made.name.starts_with(UNKNOWN) => true,
        _ => call.args.len() == 1,
    });
    if !lacks_path {
        return call;
    }
    let unknown = || Item::new(Val::Text(PartialText::hole("path")), call.site);
    call.with_args([&[last.unwrap_or_else(unknown)], &call.args[..]].concat())
}

/// Whether a handler may hand a request on: it is not known, or it uses its third parameter other
/// than to fail.
pub(super) fn may_hand_on(handler: &Item) -> bool {
    let Val::Function(closure) = &handler.val else {
        return true;
    };
    let function = closure.site.node;
    let third = function.all(Role::Param).nth(2);
    let Some(next) = third.and_then(|parameter| parameter.get(Role::Target)) else {
        return false;
    };
    let is_next = |node: &Node| node.kind() == Kind::Name && node.text() == next.text();
    let fails = |node: &Node| {
        node.get(Role::Callee)
            .is_some_and(|callee| is_next(&callee))
            && node.get(Role::Arg).is_some()
    };
    function.walk().filter(is_next).count() > function.walk().filter(fails).count()
}

/// A call for each entry of the table that `call` starts with, with the key and the value in the
/// table's place.
pub(super) fn entries<'g>(call: &Invocation<'g>) -> Vec<Invocation<'g>> {
    let Some((table, rest)) = call.args.split_first() else {
        return Vec::new();
    };
    let of_entry = |entry: &Item<'g>| {
        let key = Item::new(Val::text(entry.key.as_deref()?), entry.site);
        let value = Item::new(entry.val.clone(), entry.site);
        Some(call.with_args([&[key, value], rest].concat()))
    };
    table.val.entries().iter().filter_map(of_entry).collect()
}

/// A call as it is written, without its receiver.
pub(super) fn shown(call: &Invocation) -> String {
    let start = method_name(call.site).node.span().start;
    let span = Span::new(start, call.site.node.span().end);
    call.site.unit.brief(span, MAX_NAME)
}
