//! The places of the guards that routes pass through, and of decorators.

use coderec_facts::Facts;
use coderec_packs::Per;
use coderec_semantic::FileId;
use coderec_source::pattern;
use coderec_syntax::{Kind as Syntax, Role, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::mechanisms::file::{Place, SearchedFile};
use crate::mechanisms::kinds::Kind;

/// For each file, the lines on which it puts a guard on a route, each with the guard's name.
pub(crate) type Guards<'g> = FxHashMap<FileId, Vec<(u32, &'g str)>>;

pub(crate) fn guards(facts: Facts<'_>) -> Guards<'_> {
    let routes = &facts.wiring.routes;
    let mut by_file = Guards::default();
    let mut seen = FxHashSet::default();
    for guard in routes.own().flat_map(|route| &route.guards) {
        // A guard that is a whole file has no place in it.
        if guard.name != guard.anchor.file
            && seen.insert((&guard.anchor, &guard.name))
            && let Some(file) = facts.graph.project.id(&guard.anchor.file)
        {
            by_file
                .entry(file)
                .or_default()
                .push((guard.anchor.line, &guard.name));
        }
    }
    by_file
}

/// The name of a guard without its arguments.
fn bare_name(guard: &str) -> Option<&str> {
    let name = pattern!(r"\A[\w.:\\-]*\w[!?]?").find(guard)?.as_str();
    // A string may have its arguments after a single colon, as in `throttle:60`.
    if name.contains("::") {
        Some(name)
    } else {
        name.split(':').next()
    }
}

pub(crate) fn find(file: &SearchedFile, guards: &Guards) -> Vec<Place<'static>> {
    let Some(unit) = file.unit() else {
        return Vec::new();
    };
    let mut places = Vec::new();
    let mut add = |kind: &str, span: Span, name: String| {
        places.push(Place {
            subject: Some(name),
            names_code: true,
            per: Per::Subject,
            ..file.place(Kind::of(kind), span)
        });
    };
    for (line, guard) in guards.get(&file.id).into_iter().flatten() {
        if let (Some(name), Some(span)) = (bare_name(guard), unit.span_of(*line)) {
            add("filter", span, name.to_owned());
        }
    }
    // Only where code is run from source is a decorator a function that may wrap another.
    if unit.family.spec().imports_run_modules() && unit.body.text().contains('@') {
        let functions = unit
            .body
            .root()
            .walk()
            .filter(|node| node.kind() == Syntax::Function);
        for decorator in functions.flat_map(|function| function.all(Role::Decorator)) {
            if let Some(value) = decorator.get(Role::Value)
                && let Some(name) = file.named(value)
            {
                add("decorator", value.span(), name);
            }
        }
    }
    places
}
