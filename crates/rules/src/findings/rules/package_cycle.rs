//! Packages, each with a manifest of its own, that need each other at run time.

use std::collections::BTreeMap;

use coderec_semantic::{Edge, Level, ModuleId, Modules};
use coderec_syntax::Timing;

use super::prelude::*;
use crate::findings::cycles::cycles;

pub(crate) const RULE: Rule =
    Rule::finding("package-cycle", Kind::Coupling, Check::Repository(check))
        .project_wide()
        .finds("Packages, each with a manifest of its own, that need each other at run time.")
        .spares("Imports of types alone, and languages whose build tools refuse such a cycle.");

// These limits keep the finding for a large cycle readable.
const SHOWN_LINKS: usize = 10;
const SHOWN_PACKAGES: usize = 5;

/// For each package that imports another as it loads, one such import.
type Links<'g> = BTreeMap<(ModuleId, ModuleId), &'g Edge>;

/// The modules that are packages, by their folders.
struct PackageModules<'g> {
    modules: &'g Modules,
    by_folder: BTreeMap<&'g str, ModuleId>,
}

impl<'g> PackageModules<'g> {
    fn of(modules: &'g Modules) -> Self {
        // The root's own files build and test the packages below it, and are no package among them.
        let by_folder = modules
            .all()
            .filter(|(_, module)| module.boundary.level == Level::Package && !module.dir.is_empty())
            .map(|(id, module)| (module.dir.as_str(), id))
            .collect();
        Self { modules, by_folder }
    }

    /// The innermost package around `module`.
    fn around(&self, module: ModuleId) -> Option<ModuleId> {
        let mut folders = path::ancestors(&self.modules[module].dir);
        folders.find_map(|folder| self.by_folder.get(folder).copied())
    }
}

fn check(context: &Context) -> Vec<Diagnostic> {
    let packages = PackageModules::of(context.modules);
    let mut links = Links::new();
    for link in &context.modules.links {
        // The build tools of compiled languages refuse such a cycle, and Go builds by package, not
        // by module.
        let family = context.file(link.example().from).family();
        if link.timing() == Timing::Load
            && family.is_some_and(|family| family.is_dynamic())
            && let Some(from) = packages.around(link.from)
            && let Some(to) = packages.around(link.to)
            && from != to
        {
            links.entry((from, to)).or_insert(link.example());
        }
    }
    cycles(links.keys().copied())
        .into_iter()
        .map(|cycle| diagnostic(context, &packages, &links, cycle))
        .collect()
}

fn diagnostic(
    context: &Context,
    packages: &PackageModules,
    links: &Links,
    cycle: Vec<ModuleId>,
) -> Diagnostic {
    let name = |module: &ModuleId| code(context.modules[*module].path());
    let mut inside: Vec<(ModuleId, ModuleId)> = links.keys().copied().collect();
    inside.retain(|(from, to)| cycle.contains(from) && cycle.contains(to));
    // Two packages that import each other directly come first, and side by side.
    inside.sort_by_key(|&(from, to)| {
        let is_mutual = links.contains_key(&(to, from));
        (!is_mutual, from.min(to), from.max(to))
    });
    inside.truncate(SHOWN_LINKS);

    let mut anchors = Vec::new();
    let mut evidence = Vec::new();
    for (from, to) in inside {
        let at = context.anchor(links[&(from, to)]);
        let place = code(&at);
        evidence.push(format!("{} imports {} at {place}.", name(&from), name(&to)));
        anchors.push(at);
    }
    let steelman = format!(
        "Folders of one package may lean on each other, and so may types. But each of these has a \
         manifest, and imports such as {} run at load time.",
        code(&anchors[0])
    );
    let impact = "None of them can be built, released or installed before the others.".to_owned();
    let is_inside = |module| {
        packages
            .around(module)
            .is_some_and(|id| cycle.contains(&id))
    };
    let modules_inside = context.modules.all().filter(|(id, _)| is_inside(*id));
    let names = some_of(cycle.iter().map(name), SHOWN_PACKAGES);
    Diagnostic {
        subject: context.modules[cycle[0]].path().to_owned(),
        title: format!("The packages {names} need each other at run time"),
        anchors,
        evidence,
        judgement: Judgement::confirmed(Severity::Medium, steelman, impact),
        blast_radius: modules_inside.map(|(_, module)| module.product_files).sum(),
        modules: cycle,
        ..Diagnostic::default()
    }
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
