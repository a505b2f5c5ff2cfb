//! Finds the rules of a pack that could never work.

use crate::{Entry, Env, Link, LinkKind, Mark, Names, Pack, Probe, Step, nearest};

const METHODS: [&str; 8] = [
    "GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "ANY",
];

/// A word at which to report what is wrong with a pack, and the cause.
type Fault = (String, String);

pub(crate) fn first(pack: &Pack) -> Option<Fault> {
    unknown_router(pack)
        .or_else(|| unknown_method(pack))
        .or_else(|| {
            let (table, cause) = incomplete_rule(pack)?;
            Some((table.to_owned(), cause.to_owned()))
        })
}

fn steps(pack: &Pack) -> impl Iterator<Item = &Step> {
    pack.router.iter().flat_map(|router| &router.steps)
}

fn unknown_router(pack: &Pack) -> Option<Fault> {
    let routers = || pack.router.iter().map(|router| router.name.as_str());
    let mut given = steps(pack).filter_map(|step| step.gives.as_deref());
    let name = given.find(|name| routers().all(|router| router != *name))?;
    let cause = format!(
        "the pack has no router `{name}`{}",
        nearest(name, routers())
    );
    Some((format!("\"{name}\""), cause))
}

fn unknown_method(pack: &Pack) -> Option<Fault> {
    let of_steps = steps(pack).filter_map(|step| step.method.as_deref());
    let of_steps = of_steps.filter(|method| !matches!(*method, "name" | "path"));
    let of_files = pack.file_route.iter().map(|rule| rule.method.as_str());
    let of_files = of_files.filter(|method| !matches!(*method, "exports" | "suffix"));
    let method = of_steps
        .chain(of_files)
        .find(|method| !METHODS.contains(method))?;
    let near = nearest(&method.to_uppercase(), METHODS.into_iter());
    Some((
        format!("\"{method}\""),
        format!("unknown method `{method}`{near}"),
    ))
}

/// The table of the first rule that lacks a key, and the cause.
fn incomplete_rule(pack: &Pack) -> Option<(&'static str, &'static str)> {
    let are_empty = |all: &[&Names]| all.iter().all(|names| names.is_empty());
    let step_is_idle = |step: &Step| {
        are_empty(&[
            &step.new,
            &step.call,
            &step.annotation,
            &step.narrows,
            &step.extends,
        ])
    };
    let env_lacks_name = |env: &Env| !env.call.is_empty() && env.name.is_empty();
    let env_lacks_group = |env: &Env| match &env.pattern {
        Some(pattern) => !pattern.has_group("name"),
        None => !env.files.is_empty(),
    };
    let link_is_idle = |link: &Link| {
        if link.call.is_empty() {
            !matches!(
                link.kind,
                LinkKind::Dotted | LinkKind::Template | LinkKind::Registration
            )
        } else {
            link.to.is_empty()
        }
    };
    let entry_is_idle = |entry: &Entry| {
        entry.files.is_empty() && are_empty(&[&entry.annotation, &entry.base, &entry.call])
    };
    let mark_is_idle =
        |mark: &Mark| mark.call.is_empty() && mark.option.is_empty() && mark.pattern.is_none();
    let probe_is_idle = |probe: &Probe| probe.kind.is_empty() || probe.finds_nothing();
    Some(if steps(pack).any(step_is_idle) {
        (
            "steps",
            "a step needs `new`, `call`, `annotation`, `narrows` or `extends`",
        )
    } else if pack.env.iter().any(env_lacks_name) {
        ("env", "an `env` with `call` needs `name`")
    } else if pack.env.iter().any(env_lacks_group) {
        (
            "env",
            "an `env` with `files` needs a `pattern` with a group called `name`",
        )
    } else if pack.link.iter().any(link_is_idle) {
        (
            "link",
            "a `link` needs `call` and `to`, unless any string may be a dotted path or a template",
        )
    } else if pack.entry.iter().any(entry_is_idle) {
        (
            "entry",
            "an `entry` needs `files`, `annotation`, `base` or `call`",
        )
    } else if pack.mark.iter().any(mark_is_idle) {
        ("mark", "a `mark` needs `call`, `option` or `pattern`")
    } else if pack.mechanism.iter().any(probe_is_idle) {
        (
            "mechanism",
            "a `mechanism` needs `kind`, and `call`, `base`, `option`, `setting`, `declares`, `lists` or `pattern`",
        )
    } else {
        return None;
    })
}
