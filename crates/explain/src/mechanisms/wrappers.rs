//! The application's own decorators, and what its routes pass through.

use coderec_facts::Facts;
use coderec_packs::Per;
use coderec_semantic::FileId;
use coderec_source::pattern;
use coderec_syntax::{Family, Kind as Syntax, Role};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::mechanisms::kinds::Kind;
use crate::mechanisms::sheet::{Place, Sheet};

/// For each file, the lines on which it puts a guard on a route, each with the guard's name.
pub(crate) type Guards<'g> = FxHashMap<FileId, Vec<(u32, &'g str)>>;

pub(crate) fn guards(facts: Facts<'_>) -> Guards<'_> {
    let routes = &facts.wiring.routes;
    let mut all = Guards::default();
    let mut seen = FxHashSet::default();
    let guards = routes
        .known
        .iter()
        .chain(&routes.unknown)
        .flat_map(|it| &it.guards);
    // A guard that is a whole file has no place in it.
    for guard in
        guards.filter(|it| it.name != it.anchor.file && seen.insert((&it.anchor, &it.name)))
    {
        let file = facts.graph.project.id(&guard.anchor.file);
        if let Some(file) = file {
            all.entry(file)
                .or_default()
                .push((guard.anchor.line, &guard.name));
        }
    }
    all
}

pub(crate) fn find(sheet: &Sheet, guards: &Guards) -> Vec<Place<'static>> {
    let Some(unit) = sheet.unit() else {
        return Vec::new();
    };
    let named = |kind, span, name: &str| Place {
        subject: Some(name.to_owned()),
        names_code: true,
        per: Per::Subject,
        ..sheet.place(Kind::of(kind), span)
    };
    let guard = |(line, name): &(u32, &str)| {
        let name = pattern!(r"\A[\w.:\\-]*\w[!?]?").find(name)?.as_str();
        // Laravel passes arguments after a colon.
        let name = if name.contains("::") {
            name
        } else {
            name.split(':').next()?
        };
        Some(named("filter", unit.span_of(*line)?, name))
    };
    let mut found: Vec<Place> = guards
        .get(&sheet.id)
        .into_iter()
        .flatten()
        .filter_map(guard)
        .collect();
    if matches!(unit.family, Family::Python | Family::Script) && unit.body.text().contains('@') {
        let functions = unit
            .body
            .root()
            .walk()
            .filter(|it| it.kind() == Syntax::Function);
        let decorators = functions
            .flat_map(|it| it.all(Role::Decorator))
            .filter_map(|it| it.get(Role::Value));
        found.extend(
            decorators.filter_map(|it| Some(named("decorator", it.span(), &sheet.named(it)?))),
        );
    }
    found
}
