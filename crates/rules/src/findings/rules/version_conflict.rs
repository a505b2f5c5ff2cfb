//! One outside package at different versions in different parts of the repository.

use coderec_semantic::{Dependency, Ecosystem, Edge, Group};
use coderec_syntax::Timing;
use rustc_hash::FxHashMap;

use super::dependencies::{dependent_module, importers, workspace_of};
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

// These limits keep the finding for a large workspace readable.
const SHOWN_VERSIONS: usize = 4;
const SHOWN_DECLARATIONS: usize = 4;
const SHOWN_MANIFESTS: usize = 3;

/// For each pair of packages, by their folders, the first import by which one loads the other.
type Crossings<'g> = FxHashMap<(&'g str, &'g str), &'g Edge>;

fn check(context: &Context) -> Vec<Diagnostic> {
    // An alias asks for a second version on purpose.
    let direct = context.graph.packages.dependencies.iter().filter(|direct| {
        direct.version.is_some() && direct.alias.is_none() && direct.group != Group::Indirect
    });
    let mut conflicts = group_by(direct, |dependency| {
        let ecosystem = dependency.ecosystem;
        (ecosystem, ecosystem.key(&dependency.name))
    });
    // One manifest may ask for a version for each platform.
    conflicts
        .retain(|_, all| differing_pairs(all).any(|(a, b)| a.declared.file != b.declared.file));
    if conflicts.is_empty() {
        return Vec::new();
    }
    let crossings = crossings(context);
    conflicts
        .values()
        .map(|all| diagnostic(context, all, &crossings))
        .collect()
}

/// Each two of `all` that have different versions, in both orders.
fn differing_pairs<'d>(
    all: &[&'d Dependency],
) -> impl Iterator<Item = (&'d Dependency, &'d Dependency)> {
    all.iter()
        .flat_map(move |a| all.iter().map(move |b| (*a, *b)))
        .filter(|(a, b)| a.version != b.version)
}

fn crossings<'g>(context: &Context<'g>) -> Crossings<'g> {
    let mut crossings = Crossings::default();
    for link in &context.modules.links {
        if link.timing() != Timing::Types {
            let edge = link.example();
            let from = workspace_of(context, edge.from);
            let to = workspace_of(context, edge.to);
            crossings.entry((from, to)).or_insert(edge);
        }
    }
    crossings
}

fn version(dependency: &Dependency) -> &str {
    dependency.version.as_deref().unwrap_or_default()
}

/// The numbers up to the first that is not zero, which compatible versions share.
fn series(dependency: &Dependency) -> Vec<&str> {
    let version = version(dependency).trim_start_matches('v');
    let mut numbers: Vec<&str> = version.split('.').collect();
    if let Some(first_significant) = numbers.iter().position(|number| *number != "0") {
        numbers.truncate(first_significant + 1);
    }
    numbers
}

/// `all` are the entries for one package, in all manifests.
fn diagnostic(context: &Context, all: &[&Dependency], crossings: &Crossings) -> Diagnostic {
    let first = all[0];
    let by_version = group_by(all, |dependency| code(version(dependency)));
    let mut evidence = Vec::new();
    for (version, entries) in &by_version {
        let places = entries.iter().map(|entry| code(&entry.declared));
        let places = some_of(places, SHOWN_DECLARATIONS);
        evidence.push(format!("{version} is declared at {places}."));
    }
    let mut imported = Vec::new();
    let mut blast_radius = 0;
    for &dependency in all {
        let files = importers(context, dependency).len();
        blast_radius += files;
        if files > 0 {
            imported.push(dependency);
        }
    }
    Diagnostic {
        subject: format!("{:?} {}", first.ecosystem, first.ecosystem.key(&first.name)),
        title: format!(
            "{} is at {} versions: {}",
            code(&first.name),
            by_version.len(),
            some_of(by_version.keys().cloned(), SHOWN_VERSIONS)
        ),
        anchors: all.iter().map(|entry| entry.declared.clone()).collect(),
        evidence,
        judgement: judge(context, all, &imported, crossings),
        modules: all
            .iter()
            .filter_map(|entry| dependent_module(context, entry))
            .collect(),
        blast_radius,
        ..Diagnostic::default()
    }
}

/// `imported` are those of `all` that the code of their own packages imports.
fn judge(
    context: &Context,
    all: &[&Dependency],
    imported: &[&Dependency],
    crossings: &Crossings,
) -> Judgement {
    let manifests = all.iter().map(|entry| code(&entry.declared.file));
    let manifests = some_of(manifests, SHOWN_MANIFESTS);
    if all[0].ecosystem == Ecosystem::Go {
        return Judgement::dropped(format!(
            "{manifests} give least versions, and each Go build takes the highest that it meets."
        ));
    }
    // A package's own copy for development is not installed with it.
    let meeting = differing_pairs(imported)
        .filter(|(a, b)| a.workspace != b.workspace && b.group == Group::Runtime)
        .filter_map(|(a, b)| Some((a, b, *crossings.get(&(&*a.workspace, &*b.workspace))?)))
        .min_by_key(|(a, b, _)| series(a) == series(b));
    if let Some((a, b, edge)) = meeting {
        return judge_meeting(&all[0].name, a, b, &context.anchor(edge));
    }
    let in_one_package = differing_pairs(all)
        .find(|(a, b)| a.workspace == b.workspace && a.declared.file != b.declared.file);
    if let Some((a, b)) = in_one_package {
        let a = code(&a.declared.file);
        let b = code(&b.declared.file);
        return Judgement::downgraded(
            format!("{a} and {b} may be meant for different environments."),
            format!("Installing from both {a} and {b} fails, or leaves the later version."),
        );
    }
    let in_one_lock = differing_pairs(imported).find(|(a, b)| {
        a.lock_file.is_some() && a.lock_file == b.lock_file && series(a) != series(b)
    });
    if let Some((a, b)) = in_one_lock {
        let steelman = format!(
            "{} and {} share a lock file, but neither imports the other.",
            code(&a.workspace),
            code(&b.workspace)
        );
        return Judgement::downgraded(steelman, NO_IMPACT);
    }
    Judgement::dropped(format!(
        "No import joins two packages that use different versions of it, so {manifests} need not \
         agree."
    ))
}

/// Judges two versions that run in one program, since the package of `a` imports that of `b`.
fn judge_meeting(name: &str, a: &Dependency, b: &Dependency, import: &Anchor) -> Judgement {
    let name = code(name);
    let meeting = format!(
        "{} loads {} at {}, and both import {name}",
        code(&a.workspace),
        code(&b.workspace),
        code(import)
    );
    let impact = match a.ecosystem {
        Ecosystem::Python => format!(
            "One process holds one version of {name}, so one of the two runs on a version that it \
             was not locked to."
        ),
        _ => format!(
            "One program holds two copies of {name}. Their state is separate, and a value of one \
             fails the other's type checks."
        ),
    };
    if series(a) == series(b) {
        let steelman = format!("The versions are compatible by their numbers, though {meeting}.");
        return Judgement::downgraded(steelman, impact);
    }
    let steelman =
        format!("Two versions are harmless while they stay apart. These do not: {meeting}.");
    Judgement::confirmed(Severity::Medium, steelman, impact)
}

#[cfg(test)]
mod tests {
    use crate::findings::Verdict;
    use crate::findings::fixture::verdicts;

    /// The verdicts where `app` has zod 4.0.1 and the line `import`, and `kit` has `version`.
    fn verdicts_for(version: &str, import: &str) -> Vec<Verdict> {
        let repository = format!(
            r#"-- app/package.json --
{{"name": "app", "dependencies": {{"zod": "4.0.1"}}}}
-- kit/package.json --
{{"name": "kit", "dependencies": {{"zod": "{version}"}}}}
-- app/a.ts --
import 'zod'
{import}
-- kit/b.ts --
import 'zod'
"#
        );
        verdicts("version-conflict", &repository)
    }

    #[test]
    fn two_versions_matter_where_they_meet() {
        let import = "import '../kit/b'";
        assert_eq!(verdicts_for("3.22.0", import), [Verdict::Confirmed]);
        assert_eq!(verdicts_for("4.1.0", import), [Verdict::Downgraded]);
        assert_eq!(verdicts_for("3.22.0", ""), [Verdict::Dropped]);
        assert_eq!(verdicts_for("4.0.1", import), []);
    }
}
