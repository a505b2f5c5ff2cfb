//! Turns an analysis into a snapshot.

mod closures;
mod conventions;
mod endpoints;
mod files;
mod hashes;
mod kinds;
mod places;
mod purposes;
mod sites;
mod surface;
mod symbols;
mod tags;

use coderec_semantic::{FileId, Occurrences};
use rayon::prelude::*;

pub use self::kinds::OUTPUTS;
use self::places::Places;
pub use self::tags::TAGS;
use super::{Snapshot, SpecConfig, SpecRef, spec};
use crate::Facts;

/// How much of a snapshot is needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// What the codemap and its warnings are made from: files, symbols, imports, calls and endpoints.
    /// A closure is a symbol only if it handles an endpoint, there are no hashes and no access, and a
    /// fact of which only the line is known has an empty span.
    Calls,
    /// All that queries need: also each read, write and use as a type, every closure, the full names
    /// that a target may be written with, the access of each endpoint, and the coverage.
    Uses,
}

/// What every step of the build reads.
struct Context<'a> {
    facts: Facts<'a>,
    config: &'a SpecConfig,
    detail: Detail,
    occurrences: Occurrences<'a>,
    route_closures: closures::RouteClosures<'a>,
}

impl Snapshot {
    pub fn of(facts: Facts, config: &SpecConfig, detail: Detail) -> Self {
        let project = facts.project();
        let context = Context {
            facts,
            config,
            detail,
            occurrences: match detail {
                Detail::Calls => Occurrences::default(),
                Detail::Uses => Occurrences::of(facts.graph),
            },
            route_closures: closures::of_routes(&facts),
        };
        let ids: Vec<FileId> = project
            .par_files()
            .filter(|(_, file)| kinds::is_indexed(facts.graph, &file.path))
            .map(|(id, _)| id)
            .collect();
        let read_files = || -> Vec<files::ReadFile> {
            ids.par_iter()
                .map(|id| files::read(&context, *id))
                .collect()
        };
        let (files, reach) = rayon::join(read_files, || crate::reach(facts));

        let mut snapshot = Self::default();
        let mut places = Places::new(project);
        let mut file_sections = Vec::new();
        for (id, mut file) in ids.iter().zip(files) {
            file.entry.reach = reach[id.index()];
            places.push(*id, snapshot.symbols.len() as u32, file.positions);
            snapshot.push_file(file.entry, file.symbols);
            file_sections.push(file.own_sections);
        }

        sites::add(&mut snapshot, &context, &places);
        endpoints::add(&mut snapshot, &context, &places);
        surface::add(&mut snapshot, &facts, &places);
        snapshot.normalize();

        tags::add(&mut snapshot, &facts, &ids);
        purposes::add(&mut snapshot, &facts, &ids);
        snapshot.notes = spec::documents::link_to_spec(config, &mut snapshot.files, |file| {
            project.tree().read_text(file).unwrap_or_default()
        });
        inherit_sections(&mut snapshot, &file_sections);

        for link in &facts.modules.links {
            let paths = [link.from, link.to].map(|module| facts.modules[module].path().to_owned());
            snapshot.module_edges.push(paths);
        }
        snapshot.gaps = project.gaps();
        snapshot.is_partial = project.listing().is_partial();
        if snapshot.is_partial {
            snapshot.notes.push(
                "This is only a part of its repository, so no file is called an orphan.".to_owned(),
            );
        }
        snapshot
    }
}

/// Gives each symbol the spec sections of the symbol around it and those that hold for its whole
/// file. `file_sections` are those that each file names outside its symbols.
fn inherit_sections(snapshot: &mut Snapshot, file_sections: &[Vec<SpecRef>]) {
    // A parent comes before its children, so its own sections are complete by then.
    for position in 0..snapshot.symbols.len() {
        let symbol = &snapshot.symbols[position];
        let of_file = &snapshot.files[symbol.file as usize].spec_refs;
        if of_file.is_empty() {
            continue;
        }
        let of_parent = symbol
            .parent
            .iter()
            .flat_map(|parent| &snapshot.symbols[*parent as usize].spec_refs);
        let sections = symbol
            .spec_refs
            .iter()
            .chain(of_parent)
            .chain(&file_sections[symbol.file as usize])
            .chain(of_file.iter().filter(|section| !section.is_explicit()));
        snapshot.symbols[position].spec_refs = spec::distinct(sections.cloned());
    }
}
