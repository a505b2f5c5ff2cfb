//! The sources of the files that each `package.json` offers, which it names as they are built.

use coderec_formats::data::Data;
use coderec_semantic::{Ecosystem, FileId, Package};
use coderec_source::{Language, path};

use super::audience::ecosystem_of;
use crate::Facts;

/// The keys of a manifest whose strings name files that others load.
const ENTRY_KEYS: [&str; 10] = [
    "main", "module", "browser", "types", "typings", "exports", "bin", "source", "svelte",
    "imports",
];

pub(super) fn entries(facts: &Facts) -> Vec<FileId> {
    let project = facts.project();
    let build = Build::of(facts);
    let mut entries = Vec::new();
    for package in &facts.graph.packages.all {
        if package.ecosystem != Ecosystem::Npm || project[package.manifest].is_sample() {
            continue;
        }
        let is_private = package.data["private"].is_true();
        let offered = offered_modules(package, &build);
        if offered.is_empty() {
            continue;
        }
        for (id, file) in project.files_under(&package.dir) {
            if ecosystem_of(facts, id) != Some(Ecosystem::Npm) {
                continue;
            }
            let own = build.module(path::below(&file.path, &package.dir).unwrap_or(&file.path));
            let is_offered = offered.iter().any(|module| match module.split_once('*') {
                Some((prefix, _)) => !is_private && own.starts_with(prefix),
                None => *module == own,
            });
            if is_offered {
                entries.push(id);
            }
        }
    }
    entries
}

fn offered_modules<'p>(package: &'p Package, build: &Build) -> Vec<&'p str> {
    let mut written = Vec::new();
    for key in ENTRY_KEYS {
        collect_strings(&package.data[key], &mut written);
    }
    let mut modules: Vec<&str> = written.iter().map(|file| build.module(file)).collect();
    // Node falls back on the index.
    if !written.is_empty() || !package.data["private"].is_true() {
        modules.push("index");
    }
    modules
}

fn collect_strings<'d>(data: &'d Data, strings: &mut Vec<&'d str>) {
    strings.extend(data.text());
    for inner in data
        .items()
        .iter()
        .chain(data.entries().map(|(_, value)| value))
    {
        collect_strings(inner, strings);
    }
}

/// How the packs say that a build changes the path of a file.
struct Build<'g> {
    folders: Vec<&'g str>,
    suffixes: Vec<&'g str>,
}

impl<'g> Build<'g> {
    fn of(facts: &Facts<'g>) -> Self {
        let mut build = Self {
            folders: Vec::new(),
            suffixes: Vec::new(),
        };
        for framework in &facts.graph.frameworks {
            let rules = &framework.pack.liveness;
            build
                .folders
                .extend(rules.build_folders.iter().map(String::as_str));
            build
                .suffixes
                .extend(rules.build_suffixes.iter().map(String::as_str));
        }
        build
    }

    /// The part of a path that a source file and what is built from it have in common.
    fn module<'p>(&self, file: &'p str) -> &'p str {
        let mut module = match file.strip_prefix("./") {
            Some(relative) => file.rsplit_once("/src/").map_or(relative, |(_, rest)| rest),
            None => file,
        };
        while let Some((folder, rest)) = module.split_once('/')
            && self.folders.contains(&folder)
        {
            module = rest;
        }
        if Language::is_source(module)
            && let Some((stem, _)) = module.rsplit_once('.')
        {
            module = stem;
        }
        while let Some((stem, suffix)) = module.rsplit_once('.')
            && self.suffixes.contains(&suffix)
        {
            module = stem;
        }
        module.strip_suffix("/index").unwrap_or(module)
    }
}
