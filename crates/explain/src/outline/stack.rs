//! The languages of a repository, and the dependencies that it imports most.

use std::collections::BTreeMap;

use coderec_semantic::{FileRole, Framework, Graph, Group, is_sample_or_script};
use coderec_source::path;
use rustc_hash::{FxHashMap, FxHashSet};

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

pub(crate) fn languages(graph: &Graph) -> Vec<LanguageSize> {
    let mut sizes: BTreeMap<&str, LanguageSize> = BTreeMap::new();
    for (file, language) in graph
        .project
        .files()
        .filter_map(|(_, file)| Some((file, file.language?)))
    {
        let size = sizes.entry(language.name).or_default();
        let lines = file.lines as usize;
        (size.name, size.is_program) = (language.name, language.is_program);
        size.is_parsed |= coderec_syntax::Dialect::of(&file.path).is_some();
        size.files += 1;
        size.lines += lines;
        size.product_lines += if file.role == FileRole::Product {
            lines
        } else {
            0
        };
        size.test_lines += if file.role == FileRole::Test {
            lines
        } else {
            0
        };
    }
    let mut sizes: Vec<_> = sizes.into_values().collect();
    sizes.sort_by_key(|size| std::cmp::Reverse((size.is_program, size.product_lines, size.lines)));
    sizes
}

pub(crate) fn stack(graph: &Graph) -> Vec<usize> {
    let dependencies = &graph.packages.dependencies;
    let mut candidates: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    let mut counts: BTreeMap<usize, usize> = BTreeMap::new();
    for import in graph.imports.externals.iter().filter(|it| !it.is_auxiliary) {
        let file = &graph.project[import.file].path;
        let fitting = || {
            (0..dependencies.len())
                .filter(|at| dependencies[*at].is_imported_as(&import.package))
                .collect()
        };
        let fitting = candidates
            .entry(&import.package)
            .or_insert_with(fitting)
            .iter()
            .copied();
        // The manifest above the file says which version it gets.
        let above = fitting.filter(|at| {
            dependencies[*at].workspace == "."
                || path::is_within(file, &dependencies[*at].workspace)
        });
        let nearest = above.max_by_key(|at| {
            // Of the artifacts of one Maven group, the plainest that the product needs.
            let it = &dependencies[*at];
            (
                it.version.is_some(),
                it.workspace.len(),
                std::cmp::Reverse((it.group, it.name.len())),
            )
        });
        if let Some(at) = nearest.filter(|_| !is_sample_or_script(file)) {
            *counts.entry(at).or_default() += 1;
        }
    }
    let mut used: Vec<(usize, usize)> = counts
        .into_iter()
        .filter(|(at, files)| dependencies[*at].group < Group::Build || *files > 5)
        .collect();
    used.sort_by_key(|(_, files)| std::cmp::Reverse(*files));
    // A web framework comes first, though its imports may have other names than it has.
    for framework in graph
        .frameworks
        .iter()
        .rev()
        .filter(|it| !it.pack.router.is_empty() || !it.pack.file_route.is_empty())
    {
        let own = (0..dependencies.len())
            .filter(|at| Framework::names_package(&framework.pack.needs, &dependencies[*at].name));
        let own = own.filter(|at| {
            dependencies[*at].group <= Group::Dev
                && !is_sample_or_script(&dependencies[*at].declared.file)
        });
        let main = own.min_by_key(|at| {
            (
                dependencies[*at].group,
                !dependencies[*at].name.contains("web"),
                dependencies[*at].name.len(),
            )
        });
        used.splice(0..0, main.map(|at| (at, 0)));
    }
    let mut seen = FxHashSet::default();
    used.into_iter()
        .map(|(at, _)| at)
        .filter(|at| seen.insert(&dependencies[*at].name))
        .collect()
}
