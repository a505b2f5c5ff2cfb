//! Packages, each with a manifest of its own, that need each other at run time.

use std::collections::BTreeMap;

use coderec_semantic::{Edge, Level, ModuleId};
use coderec_syntax::{Family, Timing};

use super::prelude::*;
use crate::findings::cycles::cycles;

pub(crate) const RULE: Rule =
    Rule::finding("package-cycle", Kind::Coupling, Check::Repository(check))
        .project_wide()
        .finds("Packages, each with a manifest of its own, that need each other at run time.")
        .spares("Imports of types alone, and languages whose build tools refuse such a cycle.");

const SHOWN_LINKS: usize = 10;

fn check(context: &Context) -> Vec<Diagnostic> {
    let modules = context.modules;
    let project = &context.graph.project;
    // The root's own files build and test the packages below it, and are no package among them.
    let packages = modules
        .all()
        .filter(|(_, it)| it.boundary.level == Level::Package && !it.dir.is_empty());
    let packages: BTreeMap<&str, ModuleId> =
        packages.map(|(id, it)| (it.dir.as_str(), id)).collect();
    let package_of = |module: ModuleId| {
        path::ancestors(&modules[module].dir)
            .find_map(|dir| packages.get(dir))
            .copied()
    };
    let mut links: BTreeMap<(ModuleId, ModuleId), &Edge> = BTreeMap::new();
    for link in modules
        .links
        .iter()
        .filter(|link| link.timing() == Timing::Load)
    {
        // The build tools of most languages refuse such a cycle, and Go builds by package, not by
        // module.
        let is_checked = !project[link.example().from]
            .family()
            .is_some_and(Family::is_dynamic);
        if let Some(ends) = package_of(link.from)
            .zip(package_of(link.to))
            .filter(|(from, to)| from != to && !is_checked)
        {
            links.entry(ends).or_insert(link.example());
        }
    }
    let diagnostic = |cycle: Vec<ModuleId>| {
        let name = |module: &ModuleId| code(modules[*module].path());
        let names = some_of(cycle.iter().map(name), 5);
        let mut inside: Vec<_> = links
            .iter()
            .filter(|((from, to), _)| cycle.contains(from) && cycle.contains(to))
            .collect();
        inside.sort_by_key(|((from, to), _)| {
            (
                !links.contains_key(&(*to, *from)),
                *from.min(to),
                *from.max(to),
            )
        });
        inside.truncate(SHOWN_LINKS);
        let steelman = format!(
            "Folders of one package may lean on each other, and so may types. But each of these has a manifest, and imports such as {} run at load time.",
            code(context.anchor(inside[0].1))
        );
        Diagnostic {
            subject: modules[cycle[0]].path().to_owned(),
            title: format!("The packages {names} need each other at run time"),
            anchors: inside
                .iter()
                .map(|(_, edge)| context.anchor(edge))
                .collect(),
            evidence: inside
                .iter()
                .map(|((from, to), edge)| {
                    format!(
                        "{} imports {} at {}.",
                        name(from),
                        name(to),
                        code(context.anchor(edge))
                    )
                })
                .collect(),
            judgement: Judgement::confirmed(
                Severity::Medium,
                steelman,
                "None of them can be built, released or installed before the others.".to_owned(),
            ),
            blast_radius: modules
                .all()
                .filter(|(id, _)| package_of(*id).is_some_and(|it| cycle.contains(&it)))
                .map(|(_, it)| it.product_files)
                .sum(),
            modules: cycle,
            ..Diagnostic::default()
        }
    };
    cycles(links.keys().copied())
        .into_iter()
        .map(diagnostic)
        .collect()
}

#[cfg(test)]
mod tests {
    use crate::findings::Verdict;
    use crate::findings::fixture::verdicts;

    fn repository(dir: &str, back: &str) -> String {
        let manifest =
            |name: &str| format!("-- {dir}/{name}/package.json --\n{{\"name\": \"{name}\"}}\n");
        format!(
            "{}{}-- {dir}/a/x.ts --\nimport '../b/y'\n{back}\n",
            manifest("a"),
            manifest("b")
        )
    }

    #[test]
    fn only_imports_that_run_make_a_cycle_of_packages() {
        let back = "-- packages/b/y.ts --\nimport '../a/x'";
        assert_eq!(
            verdicts("package-cycle", &repository("packages", back)),
            [Verdict::Confirmed]
        );
        assert_eq!(
            verdicts(
                "package-cycle",
                &repository("examples", &back.replace("packages", "examples"))
            ),
            [Verdict::Downgraded]
        );
        assert_eq!(
            verdicts(
                "package-cycle",
                &repository("packages", &back.replace("y.ts", "y.d.ts"))
            ),
            []
        );
    }
}
