//! What a reader needs of a repository and of each module, drawn from the graph and quoted from the source.

mod contracts;
mod entries;
mod purpose;
mod reading;

use std::collections::BTreeMap;

use coderec_source::hash::Digest;
use coderec_source::{Anchor, path};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::contracts::{Contract, TypeContract};
pub use self::entries::{Entry, is_auxiliary};
pub use self::purpose::Purpose;
pub use self::reading::{Reading, Reason};
use crate::{Dependency, Ecosystem, FileId, FileRole, Graph, Group, ModuleId, Modules};

/// Redacted words of the source, and where they stand.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Quote {
    pub text: String,
    pub anchor: Anchor,
}

/// All that the card of one module says.
#[derive(Debug)]
pub struct Card {
    pub purpose: Purpose,
    pub reading: Vec<Reading>,
    pub exports: Vec<Contract>,
    pub types: Vec<TypeContract>,
    /// Outside packages, each with how many of the module's files import it, the most first.
    pub externals: Vec<(String, usize)>,
    pub sources_hash: Digest,
    /// The files outside the module that its product code imports, and its package's manifest.
    pub footprint: Vec<FileId>,
    pub footprint_hash: Digest,
}

/// The size of one language.
#[derive(Debug, Default)]
pub struct LanguageSize {
    pub name: &'static str,
    pub is_program: bool,
    pub is_parsed: bool,
    pub files: usize,
    pub lines: usize,
    pub product_lines: usize,
    pub test_lines: usize,
}

#[derive(Debug)]
pub struct Outline {
    /// What the repository says it is.
    pub purpose: Option<Quote>,
    /// The largest first.
    pub languages: Vec<LanguageSize>,
    /// Positions among the dependencies, each with how many of the product's files import it, the most first.
    pub stack: Vec<(usize, usize)>,
    pub entries: Vec<Entry>,
    pub reading: Vec<Reading>,
    /// By module.
    cards: Vec<Card>,
}

impl Outline {
    pub fn of(graph: &Graph, modules: &Modules) -> Self {
        let project = &graph.project;
        let entries = entries::find(graph);
        let ranks = reading::Ranks::of(graph, modules, &entries);
        let mut quoted: Vec<_> = project.par_files().map(|(id, _)| contracts::of_file(graph, id)).collect();
        // The tests are not quoted, so they are hashed here, while there is parallel work.
        project.par_files().filter(|(_, file)| file.is_source()).for_each(|(id, _)| _ = project.public_digest(id));
        let hash = |files: &[FileId]| {
            Digest::of_files(files.iter().map(|id| (project[*id].path.as_str(), project.public_digest(*id))))
        };
        let cards = modules.all().map(|(id, module)| {
            let (mut exports, mut types) = (Vec::new(), Vec::new());
            // The files that the rest leans on most come first.
            let mut files = module.files.clone();
            files.sort_by_cached_key(|file| {
                std::cmp::Reverse(graph.imports.references_into(*file).iter().filter(|it| !it.is_aside).count())
            });
            for (its_exports, its_types) in files.iter().map(|file| std::mem::take(&mut quoted[file.index()])) {
                exports.extend(its_exports);
                types.extend(its_types);
            }
            let footprint = footprint(graph, modules, id);
            Card {
                purpose: purpose::of_module(graph, modules, id, &exports, &types),
                reading: ranks.of_module(id),
                externals: externals(graph, &module.files),
                sources_hash: hash(&module.files),
                footprint_hash: hash(&footprint),
                exports,
                types,
                footprint,
            }
        });
        let cards = cards.collect();
        Self {
            purpose: purpose::of_repository(graph),
            languages: languages(graph),
            stack: stack(graph),
            reading: ranks.of_repository(),
            entries,
            cards,
        }
    }

    pub fn card(&self, module: ModuleId) -> &Card {
        &self.cards[module.index()]
    }
}

fn footprint(graph: &Graph, modules: &Modules, id: ModuleId) -> Vec<FileId> {
    let module = &modules[id];
    let edges = module.files.iter().flat_map(|file| graph.imports.from(*file)).filter(|edge| !edge.is_aside);
    let packages = graph.packages.all.iter().filter(|package| path::is_within(&module.dir, &package.dir));
    let nearest = packages.clone().map(|package| package.dir.len()).max();
    let manifests = packages.filter(|package| Some(package.dir.len()) == nearest).map(|package| package.manifest);
    let mut files: Vec<FileId> =
        edges.map(|edge| edge.to).chain(manifests).filter(|file| modules.of(*file) != Some(id)).collect();
    files.sort_unstable();
    files.dedup();
    files
}

fn externals(graph: &Graph, files: &[FileId]) -> Vec<(String, usize)> {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for external in files.iter().flat_map(|file| graph.imports.externals_of(*file)).filter(|it| !it.is_aside) {
        *counts.entry(&external.package).or_default() += 1;
    }
    let mut counts: Vec<_> = counts.into_iter().map(|(name, count)| (name.to_owned(), count)).collect();
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    counts
}

fn languages(graph: &Graph) -> Vec<LanguageSize> {
    let mut sizes: BTreeMap<&str, LanguageSize> = BTreeMap::new();
    for (file, language) in graph.project.files().filter_map(|(_, file)| Some((file, file.language?))) {
        let size = sizes.entry(language.name).or_default();
        let lines = file.lines as usize;
        (size.name, size.is_program) = (language.name, language.is_program);
        size.is_parsed |= coderec_syntax::Dialect::of(&file.path).is_some();
        size.files += 1;
        size.lines += lines;
        size.product_lines += if file.role == FileRole::Product { lines } else { 0 };
        size.test_lines += if file.role == FileRole::Test { lines } else { 0 };
    }
    let mut sizes: Vec<_> = sizes.into_values().collect();
    sizes.sort_by_key(|size| std::cmp::Reverse((size.is_program, size.product_lines, size.lines)));
    sizes
}

impl Dependency {
    /// Whether `package`, as an import names it, is this dependency.
    pub fn is_imported_as(&self, package: &str) -> bool {
        let plain = |name: &str| name.to_lowercase().replace(['-', '_'], "");
        match self.ecosystem {
            Ecosystem::Maven => return self.name.split(':').next().is_some_and(|group| package.starts_with(group)),
            Ecosystem::Nuget => {
                return package.strip_prefix(&self.name).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
            }
            Ecosystem::Composer | Ecosystem::Hex => {
                return self.name.split('/').any(|part| plain(part) == plain(package));
            }
            _ => {}
        }
        let key = self
            .ecosystem
            .key(self.alias.as_ref().filter(|_| self.ecosystem != Ecosystem::Cargo).unwrap_or(&self.name));
        let imported = self.ecosystem.key(package);
        let bare = ["python-", "py"]
            .iter()
            .find_map(|prefix| key.strip_prefix(prefix))
            .filter(|_| self.ecosystem == Ecosystem::Python);
        key == imported || bare == Some(&imported)
    }
}

fn stack(graph: &Graph) -> Vec<(usize, usize)> {
    let dependencies = &graph.packages.dependencies;
    let mut candidates: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    let mut counts: BTreeMap<usize, usize> = BTreeMap::new();
    for import in graph.imports.externals.iter().filter(|it| !it.is_aside) {
        let file = &graph.project[import.file].path;
        let fitting =
            || (0..dependencies.len()).filter(|at| dependencies[*at].is_imported_as(&import.package)).collect();
        let fitting = candidates.entry(&import.package).or_insert_with(fitting).iter().copied();
        // The manifest above the file says which version it gets.
        let above = fitting
            .filter(|at| dependencies[*at].workspace == "." || path::is_within(file, &dependencies[*at].workspace));
        let nearest = above.max_by_key(|at| {
            // Of the artifacts of one Maven group, the plainest that the product needs.
            let it = &dependencies[*at];
            (it.version.is_some(), it.workspace.len(), std::cmp::Reverse((it.group, it.name.len())))
        });
        nearest.filter(|_| !is_auxiliary(file)).into_iter().for_each(|at| *counts.entry(at).or_default() += 1);
    }
    let mut used: Vec<(usize, usize)> =
        counts.into_iter().filter(|(at, files)| dependencies[*at].group < Group::Build || *files > 5).collect();
    used.sort_by_key(|(_, files)| std::cmp::Reverse(*files));
    let mut seen = FxHashSet::default();
    used.retain(|(at, _)| seen.insert(&dependencies[*at].name));
    used
}
