//! Where the libraries of the catalogue are used, and whether they have packs.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use coderec_packs::{Library, LibraryGroup, Names, Pack, Protocol, Surface};
use coderec_semantic::{File, FileId, FileRole, Framework, Group, run_of};
use coderec_source::{Anchor, path};
use coderec_syntax::{Family, Flags, Kind, Role, Timing};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::code::last_name;
use super::selection::is_auxiliary;
use super::system::System;
use super::{Witness, WitnessKind};

/// A shorter file with the name of a library only sets that up.
const MIN_COPY_LINES: u32 = 2000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Evidence {
    /// A file imports it or inherits from it, and shows one of its signs if it has any.
    Code,
    /// There is a file that only its applications have.
    Marker,
    /// A manifest asks for it at run time.
    Manifest,
    /// A file imports it, but shows none of its signs.
    Import,
}

#[derive(Clone)]
pub(super) struct LibraryUse {
    pub group: &'static LibraryGroup,
    pub library: &'static Library,
    /// The name in the catalogue that fits.
    pub name: &'static str,
    pub file: FileId,
    pub line: u32,
    pub evidence: Evidence,
}

/// A name of the catalogue, with its library.
type Entry = (&'static LibraryGroup, &'static Library, &'static str);

impl LibraryUse {
    fn new((group, library, name): Entry, file: FileId, line: u32, evidence: Evidence) -> Self {
        Self {
            group,
            library,
            name,
            file,
            line,
            evidence,
        }
    }

    pub fn serves(&self, protocol: Protocol) -> bool {
        (self.group.surface, self.group.protocol) == (Surface::Endpoints, protocol)
    }
}

/// The names of the catalogue, by their first parts in lower case.
struct Index(FxHashMap<String, Vec<Entry>>);

fn first_part(name: &str) -> String {
    let first = name.split(['.', '/', ':']).next().unwrap_or_default();
    first.to_ascii_lowercase()
}

fn all_libraries(
    system: &System,
) -> impl Iterator<Item = (&'static LibraryGroup, &'static Library)> + use<> {
    let groups = system.catalog.group.iter();
    groups.flat_map(|group| group.libraries.iter().map(move |library| (group, library)))
}

impl Index {
    fn of(system: &System, names: fn(&'static Library) -> &'static Names) -> Self {
        let mut entries: FxHashMap<String, Vec<Entry>> = FxHashMap::default();
        for (group, library) in all_libraries(system) {
            for name in names(library).iter() {
                let alike = entries.entry(first_part(name)).or_default();
                alike.push((group, library, name));
            }
        }
        Self(entries)
    }

    /// The entries that are `name`, or that hold it.
    fn find(&self, name: &str) -> impl Iterator<Item = Entry> {
        let alike = self.0.get(&first_part(name)).into_iter().flatten();
        alike.copied().filter(move |entry| holds(entry.2, name))
    }
}

/// Whether `name` is `package`, or lies below it.
pub(super) fn holds(package: &str, name: &str) -> bool {
    name.split_at_checked(package.len())
        .is_some_and(|(head, rest)| {
            head.eq_ignore_ascii_case(package)
                && (rest.is_empty() || rest.starts_with(['.', '/', ':']))
        })
}

/// The entry under the first of its library's names, for a use that spells none of them.
fn by_first_name(group: &'static LibraryGroup, library: &'static Library) -> Entry {
    let name = library.packages.iter().next().unwrap_or_default();
    (group, library, name)
}

pub(super) fn uses(system: &System) -> Vec<LibraryUse> {
    let packages = Index::of(system, |library| &library.packages);
    let bases = Index::of(system, |library| &library.bases);
    let files = system.files.par_iter();
    let in_code = files.flat_map_iter(|file| in_code(system, &packages, &bases, *file));
    let mut uses: Vec<LibraryUse> = in_code.collect();
    uses.extend(in_manifests(system, &packages));
    uses.extend(markers(system));
    uses.sort_by_key(|used| used.file);
    uses
}

fn in_code(system: &System, packages: &Index, bases: &Index, id: FileId) -> Vec<LibraryUse> {
    let project = system.facts.project();
    let (Some(summary), Some(family)) = (project[id].summary(), project[id].family()) else {
        return Vec::new();
    };
    let edges = system.facts.graph.imports.from(id);
    // A namesake of the repository's own is no library, but a copy of the library is.
    let is_own = |line: u32| {
        let mut targets = run_of(edges, line, |edge| edge.line).iter();
        let is_product = |file: &File| file.role == FileRole::Product && !is_copy(system, file);
        family != Family::C && targets.any(|edge| is_product(&project[edge.to]))
    };
    let mut named: Vec<(Entry, u32)> = Vec::new();
    for import in &summary.imports {
        if import.timing == Timing::Types || import.flags.contains(Flags::TEST) {
            continue;
        }
        // The name in the catalogue may go on into what is imported, as `play.mvc` does.
        let members = import.items.iter();
        let members = members.map(|item| format!("{}.{}", import.source, item.name));
        for name in members.chain([import.source.to_string()]) {
            let entries = packages.find(&name).filter(|_| !is_own(import.line));
            named.extend(entries.map(|entry| (entry, import.line)));
        }
    }
    for decl in &summary.decls {
        for (group, library, _) in decl.bases.iter().flat_map(|base| bases.find(base)) {
            named.push((by_first_name(group, library), decl.line));
        }
    }

    let mut uses: Vec<LibraryUse> = Vec::new();
    for (entry @ (group, library, _), line) in named {
        let is_known = uses.iter().any(|used| std::ptr::eq(used.library, library));
        if is_known || !group.language.includes(family) {
            continue;
        }
        let (line, evidence) = if library.signs.is_empty() {
            (line, Evidence::Code)
        } else {
            match line_of_sign(system, id, &library.signs) {
                Some(line) => (line, Evidence::Code),
                None => (line, Evidence::Import),
            }
        };
        uses.push(LibraryUse::new(entry, id, line, evidence));
    }
    uses
}

/// The first line on which `file` calls, makes, is annotated with or inherits from one of `signs`.
fn line_of_sign(system: &System, file: FileId, signs: &Names) -> Option<u32> {
    let unit = system.facts.unit(file)?;
    let sign = unit.body.root().walk().find(|node| {
        let named = match node.kind() {
            Kind::Decorator => node.get(Role::Value),
            Kind::Record => node.get(Role::Type),
            _ if matches!(node.role(), Role::Callee | Role::Base) => Some(*node),
            Kind::Name
                if node.role() == Role::Receiver && node.text().starts_with(char::is_uppercase) =>
            {
                Some(*node)
            }
            _ => None,
        };
        named
            .and_then(last_name)
            .is_some_and(|name| signs.has(name))
    })?;
    Some(unit.line(sign.span()))
}

fn in_manifests(system: &System, packages: &Index) -> Vec<LibraryUse> {
    let project = system.facts.project();
    let mut uses = Vec::new();
    for dependency in &system.facts.graph.packages.dependencies {
        let Some(file) = project.id(&dependency.declared.file) else {
            continue;
        };
        if dependency.group != Group::Runtime {
            continue;
        }
        for entry in packages.find(&dependency.name) {
            if entry.0.language.ecosystem() == Some(dependency.ecosystem)
                && !is_auxiliary(project, file)
            {
                let line = dependency.declared.line;
                uses.push(LibraryUse::new(entry, file, line, Evidence::Manifest));
            }
        }
    }
    uses
}

fn markers(system: &System) -> Vec<LibraryUse> {
    let mut by_name: FxHashMap<&str, Vec<(&str, Entry)>> = FxHashMap::default();
    for (group, library) in all_libraries(system) {
        for marker in &library.files {
            let alike = by_name.entry(path::name(marker)).or_default();
            alike.push((marker, by_first_name(group, library)));
        }
    }
    let mut uses = Vec::new();
    for (id, file) in system.facts.project().files() {
        for (marker, entry) in by_name.get(path::name(&file.path)).into_iter().flatten() {
            // An empty file has no line to point at.
            if format!("/{}", file.path).ends_with(&format!("/{marker}"))
                && !is_auxiliary(system.facts.project(), id)
                && system.read(id).is_some_and(|text| !text.is_empty())
            {
                uses.push(LibraryUse::new(*entry, id, 1, Evidence::Marker));
            }
        }
    }
    uses
}

/// Whether `file` is a whole library of the catalogue, of the kind that is shipped as one file.
pub(super) fn is_copy(system: &System, file: &File) -> bool {
    let mut libraries = all_libraries(system);
    file.lines >= MIN_COPY_LINES
        && libraries.any(|(_, library)| library.packages.has(path::stem(&file.path)))
}

impl System<'_> {
    pub fn uses_in(&self, file: FileId) -> &[LibraryUse] {
        run_of(&self.uses, file, |used| used.file)
    }

    /// The library that most likely serves `protocol` in the package at `home`.
    pub fn framework_of(&self, home: &str, protocol: Protocol) -> Option<&'static str> {
        let serving = self.uses.iter().filter(|used| {
            used.serves(protocol)
                && used.evidence != Evidence::Import
                && self.home(self.facts.path(used.file)) == home
        });
        let best = serving.min_by_key(|used| (used.library.foundation, used.evidence))?;
        Some(best.name)
    }
}

/// A witness for each library of `surface` that a package puts to work. `is_explained` is given the
/// folder of the package, and all the uses there with the most telling first.
pub(super) fn witnesses(
    system: &System,
    surface: Surface,
    is_explained: impl Fn(&str, &[&LibraryUse]) -> bool,
) -> Vec<Witness> {
    let project = system.facts.project();
    let mut by_package: BTreeMap<_, Vec<&LibraryUse>> = BTreeMap::new();
    for used in &system.uses {
        if used.group.surface == surface {
            let home = system.home(&project[used.file].path);
            let library = by_first_name(used.group, used.library).2;
            let key = (home, used.group.protocol, library);
            by_package.entry(key).or_default().push(used);
        }
    }
    let mut witnesses = Vec::new();
    for ((home, protocol, _), mut uses) in by_package {
        uses.sort_by_key(|used| used.evidence);
        if !is_at_work(system, home, &uses) {
            continue;
        }
        let anchor = Anchor::line(&project[uses[0].file].path, uses[0].line);
        witnesses.push(Witness {
            protocol: (surface == Surface::Endpoints).then_some(protocol),
            framework: Some(uses[0].name.to_owned()),
            // A tool that reads a topic when it is told to has no consumer.
            is_doubtful: protocol != Protocol::Http && system.is_tool(),
            is_last_resort: uses[0].library.foundation,
            ..Witness::new(WitnessKind::Framework, anchor, is_explained(home, &uses))
        });
    }
    witnesses
}

/// Whether the package at `home` runs a library, and does not only extend it or name its types.
fn is_at_work(system: &System, home: &str, uses: &[&LibraryUse]) -> bool {
    let project = system.facts.project();
    let is_published = system.is_published(home);
    let is_required = |used: &&LibraryUse| {
        let has_main = |file: &coderec_syntax::Summary| file.main.is_some();
        used.evidence == Evidence::Manifest || project[used.file].summary().is_some_and(has_main)
    };
    let first = uses[0];
    system.is_application
        && match first.evidence {
            Evidence::Marker => true,
            // A library may have adapters for many frameworks, of which it requires none.
            Evidence::Code => !is_published || uses.iter().any(is_required),
            Evidence::Manifest => {
                !is_published && first.library.signs.is_empty() && !first.library.foundation
            }
            Evidence::Import => false,
        }
}

/// The applied pack that finds the endpoints of the package `name`.
pub(super) fn applied_pack<'g>(system: &System<'g>, name: &str) -> Option<&'g Pack> {
    let packs = system.facts.graph.frameworks.iter();
    find_pack(system, packs.map(|framework| &framework.pack), name)
}

/// The name of the pack for the package `name`, even if that was not applied.
pub(super) fn pack_for(system: &System, name: &str) -> Option<String> {
    // They are read again only if there is a gap.
    static BUILT_IN: LazyLock<Vec<Pack>> = LazyLock::new(coderec_packs::built_in);
    let pack = applied_pack(system, name).or_else(|| find_pack(system, BUILT_IN.iter(), name))?;
    Some(pack.name.clone())
}

fn find_pack<'p>(
    system: &System,
    packs: impl Iterator<Item = &'p Pack> + Clone,
    name: &str,
) -> Option<&'p Pack> {
    let mut libraries = all_libraries(system).map(|(_, library)| library);
    let library = libraries.find(|library| library.packages.has(name));
    if let Some(named) = library.and_then(|library| library.pack.as_ref()) {
        return packs.clone().find(|pack| pack.name == *named);
    }
    let mut routing = packs.filter(|pack| pack.finds_endpoints());
    routing.find(|pack| {
        Framework::names_package(&pack.needs, name) || pack.needs.iter().any(|own| holds(name, own))
    })
}
