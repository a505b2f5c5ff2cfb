//! Which packs apply, and in which folders.

use std::collections::BTreeSet;

use coderec_packs::{Globs, Names, Pack};
use coderec_source::path;
use coderec_syntax::Family;
use rustc_hash::FxHashSet;

use crate::{Packages, Project};

/// A pack that applies.
#[derive(Debug)]
pub struct Framework {
    pub pack: Pack,
    /// The folders from which its paths are seen, sorted.
    pub roots: Vec<String>,
}

impl Framework {
    /// Whether its names are those of `family`.
    pub fn speaks(&self, family: Option<Family>) -> bool {
        speaks(&self.pack, family)
    }

    /// The innermost of its folders around `file`.
    pub fn root_of(&self, file: &str) -> Option<&str> {
        // Most packs apply at the root alone, and this is asked for every pack and every file.
        if self.roots == [""] {
            return Some("");
        }
        let position = |dir: &str| {
            self.roots
                .binary_search_by(|root| root.as_str().cmp(dir))
                .ok()
        };
        let at = path::ancestors(file).find_map(position)?;
        Some(&self.roots[at])
    }

    /// Whether `globs` match `file`, as seen from that folder.
    pub fn has_file(&self, globs: &Globs, file: &str) -> bool {
        !globs.is_empty()
            && self
                .root_of(file)
                .and_then(|root| path::below(file, root))
                .is_some_and(|relative| globs.has(relative))
    }

    /// Whether one of `names` is the package `name`, or holds it.
    pub fn names_package(names: &Names, name: &str) -> bool {
        names.iter().any(|package| {
            let Some((head, rest)) = name.split_at_checked(package.len()) else {
                return false;
            };
            head.eq_ignore_ascii_case(package)
                && (rest.is_empty() || rest.starts_with(['.', '/', ':']))
        })
    }
}

fn speaks(pack: &Pack, family: Option<Family>) -> bool {
    match pack.language {
        Some(language) => family.is_some_and(|family| language.includes(family)),
        None => true,
    }
}

/// The packs that apply somewhere in the project.
pub(crate) fn find(project: &Project, packages: &Packages, packs: Vec<Pack>) -> Vec<Framework> {
    let mut families = FxHashSet::default();
    let mut imports = FxHashSet::default();
    for (_, file) in project.files() {
        let (Some(family), Some(summary)) = (file.family(), file.summary()) else {
            continue;
        };
        families.insert(family);
        if file.is_core() {
            for import in &summary.imports {
                imports.insert((family, import.source.as_str()));
            }
        }
    }

    let mut frameworks = Vec::new();
    for pack in packs {
        let has_language =
            pack.language.is_none() || families.iter().any(|family| speaks(&pack, Some(*family)));
        if !has_language {
            continue;
        }
        let mut roots = dependent_folders(&pack, packages);
        roots.extend(marked_folders(&pack, project));
        let is_unconditional =
            pack.needs.is_empty() && pack.marker.is_empty() && pack.globals.is_empty();
        let is_imported = || {
            imports.iter().any(|(family, source)| {
                speaks(&pack, Some(*family)) && Framework::names_package(&pack.needs, source)
            })
        };
        if roots.is_empty() && (is_unconditional || is_imported() || uses_globals(&pack, project)) {
            roots.insert("");
        }
        if !roots.is_empty() {
            let roots = roots.into_iter().map(str::to_owned).collect();
            frameworks.push(Framework { pack, roots });
        }
    }
    frameworks
}

/// Whether the product calls one of the pack's `globals`. A summary does not list what no import
/// explains, so the text is searched.
fn uses_globals(pack: &Pack, project: &Project) -> bool {
    pack.globals.iter().any(|name| {
        let call = format!("{name}(");
        let files = project.files();
        let mut own = files.filter(|(_, file)| file.is_core() && speaks(pack, file.family()));
        own.any(|(id, _)| {
            project
                .text(id)
                .is_some_and(|text| text.raw().contains(&call))
        })
    })
}

/// The folders of the packages that depend on something which the pack `needs`.
fn dependent_folders<'p>(pack: &Pack, packages: &'p Packages) -> BTreeSet<&'p str> {
    let mut folders = BTreeSet::new();
    for package in &packages.all {
        let is_same_ecosystem = pack
            .language
            .is_none_or(|language| language.ecosystem() == Some(package.ecosystem));
        if !is_same_ecosystem || package.is_fixture() {
            continue;
        }
        let mut requirements = package.requirements.iter();
        if requirements.any(|needed| Framework::names_package(&pack.needs, &needed.name)) {
            // A list of requirements may lie in a folder of its own, and speak for the whole tree.
            folders.insert(if package.is_boundary {
                package.dir.as_str()
            } else {
                ""
            });
        }
    }
    folders
}

/// The folders that have one of the pack's marker files.
fn marked_folders<'p>(pack: &Pack, project: &'p Project) -> Vec<&'p str> {
    let mut folders = Vec::new();
    for marker in &pack.marker {
        for (_, file) in project.files().filter(|(_, file)| file.is_product()) {
            match file.path.strip_suffix(marker.as_str()) {
                Some("") => folders.push(""),
                Some(prefix) => folders.extend(prefix.strip_suffix('/')),
                None => {}
            }
        }
    }
    folders
}
