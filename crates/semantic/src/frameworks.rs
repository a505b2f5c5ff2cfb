//! Which packs apply, and in which folders.

use std::collections::BTreeSet;

use coderec_packs::{Globs, Language, Names, Pack};
use coderec_source::path;
use coderec_syntax::Family;
use rustc_hash::FxHashSet;

use crate::{Ecosystem, File, Packages, Project, is_sample_or_script};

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
        self.pack.language.is_none() || self.pack.language == family.and_then(language)
    }

    /// The innermost of its folders around `file`.
    pub fn root_of(&self, file: &str) -> Option<&str> {
        let position = |dir: &str| {
            self.roots
                .binary_search_by(|root| root.as_str().cmp(dir))
                .ok()
        };
        path::ancestors(file)
            .find_map(position)
            .map(|at| self.roots[at].as_str())
    }

    /// Whether `globs` match `file`, as seen from that folder.
    pub fn has_file(&self, globs: &Globs, file: &str) -> bool {
        !globs.is_empty()
            && self
                .root_of(file)
                .and_then(|root| path::below(file, root))
                .is_some_and(|it| globs.has(it))
    }

    /// Whether one of `names` is the package `name`, or holds it.
    pub fn names_package(names: &Names, name: &str) -> bool {
        names
            .iter()
            .filter_map(|it| Some((it, name.split_at_checked(it.len())?)))
            .any(|(it, (head, rest))| {
                head.eq_ignore_ascii_case(it)
                    && (rest.is_empty() || rest.starts_with(['.', '/', ':']))
            })
    }
}

fn language(family: Family) -> Option<Language> {
    Some(match family {
        Family::Script => Language::JavaScript,
        Family::Python => Language::Python,
        Family::Go => Language::Go,
        Family::Rust => Language::Rust,
        Family::Java | Family::Kotlin => Language::Jvm,
        Family::CSharp => Language::CSharp,
        Family::Ruby => Language::Ruby,
        Family::Php => Language::Php,
        Family::Elixir => Language::Elixir,
        Family::C => Language::C,
        Family::Template => return None,
    })
}

fn ecosystem(language: Language) -> Option<Ecosystem> {
    Some(match language {
        Language::JavaScript => Ecosystem::Npm,
        Language::Python => Ecosystem::Python,
        Language::Go => Ecosystem::Go,
        Language::Rust => Ecosystem::Cargo,
        Language::Jvm => Ecosystem::Maven,
        Language::CSharp => Ecosystem::Nuget,
        Language::Ruby => Ecosystem::Gem,
        Language::Php => Ecosystem::Composer,
        Language::Elixir => Ecosystem::Hex,
        Language::C => return None,
    })
}

pub(crate) fn find(project: &Project, packages: &Packages, packs: Vec<Pack>) -> Vec<Framework> {
    let spoken = |file: &File| file.family().and_then(language);
    let product = || {
        project
            .files()
            .map(|(_, file)| file)
            .filter(|file| file.is_product())
    };
    let languages: FxHashSet<Language> = project
        .files()
        .filter_map(|(_, file)| spoken(file))
        .collect();
    let mut imported: FxHashSet<(Option<Language>, &str)> = FxHashSet::default();
    for file in product().filter(|file| !is_sample_or_script(&file.path)) {
        let imports = file
            .summary()
            .into_iter()
            .flat_map(|summary| &summary.imports);
        imported.extend(imports.map(|import| (spoken(file), import.source.as_str())));
    }
    let roots = |pack: &Pack| -> BTreeSet<&str> {
        if pack.needs.is_empty() && pack.marker.is_empty() {
            return BTreeSet::from([""]);
        }
        let is_needed = |name: &str| Framework::names_package(&pack.needs, name);
        let own = packages.all.iter().filter(|it| {
            pack.language
                .is_none_or(|own| ecosystem(own) == Some(it.ecosystem))
        });
        // A list of requirements may lie in a folder of its own.
        let needing = own.filter(|it| {
            !it.is_fixture() && it.requirements.iter().any(|need| is_needed(&need.name))
        });
        let mut roots: BTreeSet<&str> = needing
            .map(|it| if it.is_boundary { it.dir.as_str() } else { "" })
            .collect();
        for marker in &pack.marker {
            let dirs = product().filter_map(|file| file.path.strip_suffix(marker.as_str()));
            roots.extend(dirs.filter_map(|dir| {
                if dir.is_empty() {
                    Some(dir)
                } else {
                    dir.strip_suffix('/')
                }
            }));
        }
        let is_imported = || {
            imported.iter().any(|(language, source)| {
                pack.language.is_none_or(|own| Some(own) == *language) && is_needed(source)
            })
        };
        if roots.is_empty() && is_imported() {
            roots.insert("");
        }
        roots
    };
    let spoken_here = packs
        .into_iter()
        .filter(|pack| pack.language.is_none_or(|it| languages.contains(&it)));
    let frameworks = spoken_here.map(|pack| Framework {
        roots: roots(&pack).into_iter().map(str::to_owned).collect(),
        pack,
    });
    frameworks.filter(|it| !it.roots.is_empty()).collect()
}
