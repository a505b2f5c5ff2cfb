//! The routes that were found, arranged to say whether they explain a witness.

use std::ops::RangeInclusive;

use coderec_packs::Protocol;
use coderec_semantic::run_of;
use coderec_syntax::Family;
use rustc_hash::{FxHashMap, FxHashSet};

use super::paths::fixed_segments;
use super::shapes::Shape;
use crate::Route;
use crate::coverage::system::System;

pub(super) struct Found<'s, 'g> {
    pub system: &'s System<'g>,
    /// The line of each route's declaration and of its handler, with their files. They are sorted.
    places: Vec<(&'g str, u32, Protocol)>,
    /// The routes that have each fixed segment in their paths.
    by_segment: FxHashMap<String, Vec<&'g Route>>,
    /// The lines of the declarations that have the shape of a route, with their files.
    witnessed: FxHashSet<(&'g str, u32)>,
    packages: FxHashSet<(&'g str, Protocol)>,
    languages: FxHashSet<(Family, Protocol)>,
    packs: FxHashSet<&'g str>,
}

impl<'s, 'g> Found<'s, 'g> {
    pub fn of(system: &'s System<'g>, shapes: &[Shape<'g>]) -> Self {
        let project = system.facts.project();
        let mut found = Self {
            system,
            places: Vec::new(),
            by_segment: FxHashMap::default(),
            witnessed: FxHashSet::default(),
            packages: FxHashSet::default(),
            languages: FxHashSet::default(),
            packs: FxHashSet::default(),
        };
        for route in system.facts.wiring.routes.all() {
            for anchor in [&route.declared, &route.handler] {
                let file = anchor.file.as_str();
                found.places.push((file, anchor.line, route.protocol));
                found.packages.insert((system.home(file), route.protocol));
                if let Some(family) = project.id(file).and_then(|id| project[id].family()) {
                    found.languages.insert((family, route.protocol));
                }
            }
            for segment in fixed_segments(&route.path) {
                found.by_segment.entry(segment).or_default().push(route);
            }
            found.packs.insert(&route.framework);
        }
        found.places.sort_unstable();
        for shape in shapes {
            let file = shape.unit.path.as_str();
            for (_, line, _) in found.places_in(file, &shape.lines).to_vec() {
                found.witnessed.insert((file, line));
            }
        }
        found
    }

    pub fn routes(&self) -> impl Iterator<Item = &'g Route> + use<'g> {
        self.system.facts.wiring.routes.all()
    }

    fn places_in(&self, file: &str, lines: &RangeInclusive<u32>) -> &[(&'g str, u32, Protocol)] {
        let places = &self.places;
        let start = places.partition_point(|place| (place.0, place.1) < (file, *lines.start()));
        let end = places.partition_point(|place| (place.0, place.1) <= (file, *lines.end()));
        &places[start..end.max(start)]
    }

    /// Whether a route is declared or handled on these lines.
    pub fn has_on_lines(&self, file: &str, lines: &RangeInclusive<u32>) -> bool {
        !self.places_in(file, lines).is_empty()
    }

    pub fn has_in_file(&self, file: &str, is_wanted: impl Fn(Protocol) -> bool) -> bool {
        let mut places = run_of(&self.places, file, |place| place.0).iter();
        places.any(|place| is_wanted(place.2))
    }

    pub fn has_in_package(&self, home: &str, is_wanted: impl Fn(Protocol) -> bool) -> bool {
        let mut packages = self.packages.iter();
        packages.any(|(dir, protocol)| *dir == home && is_wanted(*protocol))
    }

    /// Whether a package that imports the one at `home`, or that it imports, has such a route.
    pub fn has_in_neighbour(&self, home: &str, is_wanted: impl Fn(Protocol) -> bool) -> bool {
        let system = self.system;
        let mut neighbours = FxHashSet::default();
        for edge in &system.facts.graph.imports.edges {
            let from = system.home(system.facts.path(edge.from));
            let to = system.home(system.facts.path(edge.to));
            if from == home {
                neighbours.insert(to);
            } else if to == home {
                neighbours.insert(from);
            }
        }
        let mut packages = self.packages.iter();
        packages.any(|(dir, protocol)| neighbours.contains(dir) && is_wanted(*protocol))
    }

    pub fn has_in_language(
        &self,
        is_spoken: impl Fn(Family) -> bool,
        is_wanted: impl Fn(Protocol) -> bool,
    ) -> bool {
        let mut languages = self.languages.iter();
        languages.any(|(family, protocol)| is_spoken(*family) && is_wanted(*protocol))
    }

    pub fn has_by_pack(&self, name: &str) -> bool {
        self.packs.contains(name)
    }

    /// Whether the declaration of `route` is itself a witness, so that it explains no other.
    pub fn is_witnessed(&self, route: &Route) -> bool {
        let place = (route.declared.file.as_str(), route.declared.line);
        self.witnessed.contains(&place)
    }

    /// The routes that take `method`, and whose paths have all of `segments` in that order. There
    /// are none if there are no segments.
    pub fn fitting(
        &self,
        method: Option<&str>,
        segments: &[String],
    ) -> impl Iterator<Item = &'g Route> {
        let candidates = segments.last().and_then(|last| self.by_segment.get(last));
        let candidates = candidates.into_iter().flatten().copied();
        candidates.filter(move |route| {
            let mut own = fixed_segments(&route.path).into_iter();
            takes(route, method) && segments.iter().all(|wanted| own.any(|own| own == *wanted))
        })
    }
}

pub(super) fn takes(route: &Route, method: Option<&str>) -> bool {
    method.is_none_or(|method| ["", "ANY", method].contains(&route.method.as_str()))
}
