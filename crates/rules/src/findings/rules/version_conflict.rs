//! One outside package at different versions in different parts of the repository.

use std::collections::{BTreeMap, BTreeSet};

use coderec_semantic::{Dependency, Ecosystem, Edge, FileId, Group, ModuleId};
use coderec_syntax::Timing;
use rustc_hash::FxHashMap;

use super::prelude::*;

pub(crate) const RULE: Rule = Rule::finding(
    "version-conflict",
    Kind::VersionConflict,
    Check::Repository(check),
)
.project_wide()
.finds("One package installed in several versions across a workspace.")
.spares(
    "Go, which picks one version, and versions that no code imports. It is CONFIRMED only \
         where an import joins two packages whose versions are of different series.",
);

fn check(context: &Context) -> Vec<Diagnostic> {
    let mut by_name: BTreeMap<(Ecosystem, String), Vec<&Dependency>> = BTreeMap::new();
    // An alias asks for a second version on purpose.
    let direct = context
        .graph
        .packages
        .dependencies
        .iter()
        .filter(|it| it.version.is_some() && it.alias.is_none() && it.group != Group::Indirect);
    for it in direct {
        by_name
            .entry((it.ecosystem, it.ecosystem.key(&it.name)))
            .or_default()
            .push(it);
    }
    // One manifest may ask for a version for each platform.
    let differ = |all: &Vec<&Dependency>| {
        all.iter().any(|a| {
            all.iter()
                .any(|b| a.version != b.version && a.declared.file != b.declared.file)
        })
    };
    let conflicts: Vec<_> = by_name.into_values().filter(differ).collect();
    let crossings = if conflicts.is_empty() {
        FxHashMap::default()
    } else {
        crossings(context)
    };
    conflicts
        .iter()
        .map(|all| diagnostic(context, all, &crossings))
        .collect()
}

/// The folder of the innermost package around `file`, as a dependency names it.
fn workspace_of<'g>(context: &Context<'g>, file: FileId) -> &'g str {
    let file = &context.graph.project[file].path;
    let around = context
        .graph
        .packages
        .all
        .iter()
        .filter(|package| path::is_within(file, &package.dir));
    path::shown(
        around
            .map(|package| package.dir.as_str())
            .max_by_key(|dir| dir.len())
            .unwrap_or_default(),
    )
}

/// For each pair of packages, the first import by which one loads the other.
fn crossings<'g>(context: &Context<'g>) -> FxHashMap<(&'g str, &'g str), &'g Edge> {
    let mut found = FxHashMap::default();
    for edge in context
        .modules
        .links
        .iter()
        .filter(|link| link.timing() != Timing::Types)
        .map(|link| link.example())
    {
        found
            .entry((
                workspace_of(context, edge.from),
                workspace_of(context, edge.to),
            ))
            .or_insert(edge);
    }
    found
}

/// The product's files that import `dependency` under its own manifest.
pub(super) fn users(context: &Context, dependency: &Dependency) -> Vec<FileId> {
    let dir = dependency.workspace.trim_start_matches('.');
    let files = context
        .graph
        .project
        .files_under(if dir.is_empty() {
            dir
        } else {
            &dependency.workspace
        })
        .map(|(id, _)| id);
    let imports = |file: &FileId| {
        context
            .graph
            .imports
            .externals_of(*file)
            .iter()
            .any(|it| !it.is_auxiliary && dependency.is_imported_as(&it.package))
    };
    files
        .filter(|file| imports(file) && workspace_of(context, *file) == dependency.workspace)
        .collect()
}

pub(super) fn module_of(context: &Context, dependency: &Dependency) -> Option<ModuleId> {
    context
        .modules
        .all()
        .find(|(_, module)| module.path() == dependency.workspace)
        .map(|(id, _)| id)
}

/// The numbers up to the first that is not zero, which compatible versions share.
fn series(dependency: &Dependency) -> Vec<&str> {
    let numbers: Vec<&str> = dependency
        .version
        .as_deref()
        .unwrap_or_default()
        .trim_start_matches('v')
        .split('.')
        .collect();
    numbers[..numbers
        .iter()
        .position(|number| *number != "0")
        .map_or(numbers.len(), |at| at + 1)]
        .to_vec()
}

fn diagnostic(
    context: &Context,
    all: &[&Dependency],
    crossings: &FxHashMap<(&str, &str), &Edge>,
) -> Diagnostic {
    let version = |it: &Dependency| code(it.version.as_deref().unwrap_or_default());
    let versions: BTreeSet<String> = all.iter().map(|it| version(it)).collect();
    let declared = |wanted: &String| {
        some_of(
            all.iter()
                .filter(|it| version(it) == *wanted)
                .map(|it| code(&it.declared)),
            4,
        )
    };
    let used: Vec<usize> = all.iter().map(|it| users(context, it).len()).collect();
    let importing: Vec<&Dependency> = all
        .iter()
        .zip(&used)
        .filter(|(_, users)| **users > 0)
        .map(|(it, _)| *it)
        .collect();
    Diagnostic {
        subject: format!(
            "{:?} {}",
            all[0].ecosystem,
            all[0].ecosystem.key(&all[0].name)
        ),
        title: format!(
            "{} is at {} versions: {}",
            code(&all[0].name),
            versions.len(),
            some_of(versions.iter().cloned(), 4)
        ),
        anchors: all.iter().map(|it| it.declared.clone()).collect(),
        evidence: versions
            .iter()
            .map(|it| format!("{it} is declared at {}.", declared(it)))
            .collect(),
        judgement: judge(context, all, &importing, crossings),
        modules: all.iter().filter_map(|it| module_of(context, it)).collect(),
        blast_radius: used.iter().sum(),
        ..Diagnostic::default()
    }
}

fn judge(
    context: &Context,
    all: &[&Dependency],
    importing: &[&Dependency],
    crossings: &FxHashMap<(&str, &str), &Edge>,
) -> Judgement {
    fn pairs<'d>(
        all: &'d [&'d Dependency],
    ) -> impl Iterator<Item = (&'d Dependency, &'d Dependency)> {
        all.iter()
            .flat_map(move |a| all.iter().map(move |b| (*a, *b)))
            .filter(|(a, b)| a.version != b.version)
    }
    let name = code(&all[0].name);
    let places = some_of(all.iter().map(|it| code(&it.declared.file)), 3);
    if all[0].ecosystem == Ecosystem::Go {
        return Judgement::dropped(format!(
            "{places} give least versions, and each Go build takes the highest that it meets."
        ));
    }
    // A package's own copy for development is not installed with it.
    let shipped =
        pairs(importing).filter(|(a, b)| a.workspace != b.workspace && b.group == Group::Runtime);
    if let Some((a, b, edge)) = shipped
        .filter_map(|(a, b)| {
            Some((
                a,
                b,
                *crossings.get(&(a.workspace.as_str(), b.workspace.as_str()))?,
            ))
        })
        .min_by_key(|(a, b, _)| series(a) == series(b))
    {
        let meeting = format!(
            "{} loads {} at {}, and both import {name}",
            code(&a.workspace),
            code(&b.workspace),
            code(context.anchor(edge))
        );
        let impact = match a.ecosystem {
            Ecosystem::Python => format!(
                "One process holds one version of {name}, so one of the two runs on a version that it was not locked to."
            ),
            _ => format!(
                "One program holds two copies of {name}. Their state is separate, and a value of one fails the other's type checks."
            ),
        };
        if series(a) == series(b) {
            return Judgement::downgraded(
                format!("The versions are compatible by their numbers, though {meeting}."),
                impact,
            );
        }
        return Judgement::confirmed(
            Severity::Medium,
            format!("Two versions are harmless while they stay apart. These do not: {meeting}."),
            impact,
        );
    }
    if let Some((a, b)) =
        pairs(all).find(|(a, b)| a.workspace == b.workspace && a.declared.file != b.declared.file)
    {
        let a = code(&a.declared.file);
        let b = code(&b.declared.file);
        return Judgement::downgraded(
            format!("{a} and {b} may be meant for different environments."),
            format!("Installing from both {a} and {b} fails, or leaves the later version."),
        );
    }
    match pairs(importing).find(|(a, b)| {
        a.lock_file.is_some() && a.lock_file == b.lock_file && series(a) != series(b)
    }) {
        Some((a, b)) => Judgement::downgraded(
            format!(
                "{} and {} share a lock file, but neither imports the other.",
                code(&a.workspace),
                code(&b.workspace)
            ),
            NO_IMPACT,
        ),
        None => Judgement::dropped(format!(
            "No import joins two packages that use different versions of it, so {places} need not agree."
        )),
    }
}

#[cfg(test)]
mod tests {
    use crate::findings::Verdict;
    use crate::findings::fixture::verdicts;

    fn repository(version: &str, import: &str) -> String {
        let package = |dir: &str, version: &str| {
            format!(
                "-- {dir}/package.json --\n{{\"name\": \"{dir}\", \"dependencies\": {{\"zod\": \"{version}\"}}}}\n"
            )
        };
        format!(
            "{}{}-- app/a.ts --\nimport 'zod'\n{import}\n-- kit/b.ts --\nimport 'zod'\n",
            package("app", "4.0.1"),
            package("kit", version)
        )
    }

    #[test]
    fn two_versions_matter_where_they_meet() {
        assert_eq!(
            verdicts(
                "version-conflict",
                &repository("3.22.0", "import '../kit/b'")
            ),
            [Verdict::Confirmed]
        );
        assert_eq!(
            verdicts(
                "version-conflict",
                &repository("4.1.0", "import '../kit/b'")
            ),
            [Verdict::Downgraded]
        );
        assert_eq!(
            verdicts("version-conflict", &repository("3.22.0", "")),
            [Verdict::Dropped]
        );
        assert_eq!(
            verdicts(
                "version-conflict",
                &repository("4.0.1", "import '../kit/b'")
            ),
            []
        );
    }
}
