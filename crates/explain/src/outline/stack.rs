//! The languages of a repository, and the dependencies that it imports most.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use coderec_semantic::{FileRole, Framework, Graph, Group};
use coderec_source::path;
use coderec_syntax::Dialect;
use rustc_hash::{FxHashMap, FxHashSet};

/// A dependency for building or testing is part of the stack if more of the product's files than
/// this import it all the same.
const MAX_STRAY_IMPORTS: usize = 5;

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

/// The programming languages before the others, and the largest first.
pub(crate) fn languages(graph: &Graph) -> Vec<LanguageSize> {
    let mut sizes: BTreeMap<&str, LanguageSize> = BTreeMap::new();
    for (_, file) in graph.project.files() {
        let Some(language) = file.language else {
            continue;
        };
        let size = sizes.entry(language.name).or_insert_with(|| LanguageSize {
            name: language.name,
            is_program: language.is_program,
            ..LanguageSize::default()
        });
        let lines = file.lines as usize;
        size.is_parsed = size.is_parsed || Dialect::of(&file.path).is_some();
        size.files += 1;
        size.lines += lines;
        match file.role {
            FileRole::Product => size.product_lines += lines,
            FileRole::Test => size.test_lines += lines,
            _ => {}
        }
    }
    let mut sizes: Vec<_> = sizes.into_values().collect();
    sizes.sort_by_key(|size| Reverse((size.is_program, size.product_lines, size.lines)));
    sizes
}

/// Positions among the dependencies: the web frameworks, then the most imported.
pub(crate) fn stack(graph: &Graph) -> Vec<usize> {
    let dependencies = &graph.packages.dependencies;
    // A web framework comes first, though its imports may have other names than it has.
    let mut stack: Vec<usize> = graph
        .frameworks
        .iter()
        .filter(|framework| {
            !framework.pack.router.is_empty() || !framework.pack.file_route.is_empty()
        })
        .filter_map(|framework| main_dependency(graph, framework))
        .collect();
    let mut imported: Vec<(usize, usize)> = count_imports(graph)
        .into_iter()
        .filter(|(index, files)| {
            dependencies[*index].group < Group::Build || *files > MAX_STRAY_IMPORTS
        })
        .collect();
    imported.sort_by_key(|(_, files)| Reverse(*files));
    stack.extend(imported.into_iter().map(|(index, _)| index));
    let mut seen = FxHashSet::default();
    stack.retain(|index| seen.insert(&dependencies[*index].name));
    stack
}

/// The position of the dependency that best stands for a framework.
fn main_dependency(graph: &Graph, framework: &Framework) -> Option<usize> {
    let dependencies = graph.packages.dependencies.iter().enumerate();
    let (index, _) = dependencies
        .filter(|(_, dependency)| {
            Framework::names_package(&framework.pack.needs, &dependency.name)
                && dependency.group <= Group::Dev
                && !graph.project.is_sample(&dependency.declared.file)
        })
        .min_by_key(|(_, dependency)| {
            (
                dependency.group,
                !dependency.name.contains("web"),
                dependency.name.len(),
            )
        })?;
    Some(index)
}

/// For the position of each dependency, how many of the product's files import it.
fn count_imports(graph: &Graph) -> BTreeMap<usize, usize> {
    let dependencies = &graph.packages.dependencies;
    let mut by_package: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    let mut counts = BTreeMap::new();
    for import in &graph.imports.externals {
        let file = &graph.project[import.file];
        if import.is_auxiliary || file.is_sample() {
            continue;
        }
        let candidates = by_package.entry(&import.package).or_insert_with(|| {
            (0..dependencies.len())
                .filter(|index| dependencies[*index].is_imported_as(&import.package))
                .collect()
        });
        // The manifest above the file says which version it gets. Of the artifacts of one Maven
        // group, the plainest that the product needs is taken.
        let nearest = candidates
            .iter()
            .map(|index| (*index, &dependencies[*index]))
            .filter(|(_, dependency)| {
                dependency.workspace == "." || path::is_within(&file.path, &dependency.workspace)
            })
            .max_by_key(|(_, dependency)| {
                let plainness = Reverse((dependency.group, dependency.name.len()));
                (
                    dependency.version.is_some(),
                    dependency.workspace.len(),
                    plainness,
                )
            });
        if let Some((index, _)) = nearest {
            *counts.entry(index).or_default() += 1;
        }
    }
    counts
}
