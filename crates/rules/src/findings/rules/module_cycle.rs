//! Modules that all reach each other through imports, so that none can be understood or moved
//! alone.

use coderec_semantic::{Link, ModuleId};
use coderec_syntax::{Family, Timing};

use super::prelude::*;
use crate::findings::cycles::{cycles, shortest_path};

pub(crate) const RULE: Rule =
    Rule::finding("module-cycle", Kind::Coupling, Check::Repository(check))
        .project_wide()
        .also_a_bug(
            Finder::Structure,
            Severity::Low,
            "Move what both need into a module of its own.",
        )
        .finds("Modules that depend on each other in a circle.")
        .spares(
            "Go and Rust, cycles of types alone, and a module with those below it. It is at most \
         DOWNGRADED, since a cycle of folders fails nothing by itself.",
        );

const SHOWN_LOOPS: usize = 5;

fn check(context: &Context) -> Vec<Diagnostic> {
    context
        .modules
        .cycles
        .iter()
        .map(|cycle| diagnostic(context, cycle))
        .collect()
}

fn diagnostic(context: &Context, cycle: &[ModuleId]) -> Diagnostic {
    let modules = context.modules;
    let inside = |link: &&Link| cycle.binary_search(&link.to).is_ok();
    let links: Vec<&Link> = cycle
        .iter()
        .flat_map(|module| modules.links_from(*module))
        .filter(inside)
        .collect();
    let name = |module: ModuleId| code(modules[module].path());
    let told = |link: &&Link| {
        format!(
            "{} imports {} ({}, as at {})",
            name(link.from),
            name(link.to),
            count(link.imports, "import"),
            code(context.anchor(link.example()))
        )
    };
    // The cuts that cost most hold the cycle together. One between a folder and its subfolder says
    // least.
    let is_nested = |link: &Link| {
        [(link.from, link.to), (link.to, link.from)]
            .iter()
            .any(|(a, b)| path::is_within(&modules[*a].dir, &modules[*b].dir))
    };
    let mut cuts: Vec<&Link> = links.iter().copied().filter(|link| link.is_cut).collect();
    cuts.sort_by_key(|link| {
        (
            link.timing() == Timing::Types,
            is_nested(link),
            link.timing(),
            std::cmp::Reverse(link.imports),
        )
    });
    let loops = cuts.iter().take(SHOWN_LOOPS).map(|cut| {
        let back = shortest_path(cut.to, cut.from, |module| {
            modules
                .links_from(module)
                .iter()
                .filter(inside)
                .map(|link| (link, link.to))
        });
        [*cut]
            .into_iter()
            .chain(back.unwrap_or_default())
            .collect::<Vec<&Link>>()
    });
    let loops: Vec<Vec<&Link>> = loops.collect();
    let mut evidence: Vec<String> = loops
        .iter()
        .map(|links| {
            format!(
                "{}.",
                some_of(links.iter().map(told), 6).replace("), ", "); ")
            )
        })
        .collect();
    if cycle.len() > 2 {
        let imports = cuts.iter().map(|link| link.imports).sum();
        evidence.push(format!(
            "Leaving out {} of {} ({}) gives an order.",
            cuts.len(),
            count(links.len(), "link"),
            count(imports, "import")
        ));
    }
    let mut largest = cycle.to_vec();
    largest.sort_by_key(|module| std::cmp::Reverse(modules[*module].product_lines));
    Diagnostic {
        subject: modules[cycle[0]].path().to_owned(),
        title: match cycle {
            [a, b] => format!("{} and {} import each other", name(*a), name(*b)),
            _ => {
                format!(
                    "{} modules form one import cycle: {}",
                    cycle.len(),
                    some_of(largest.into_iter().map(name), 3)
                )
            }
        },
        anchors: loops
            .iter()
            .flatten()
            .take(12)
            .map(|link| context.anchor(link.example()))
            .collect(),
        evidence,
        judgement: judge(context, cycle, &links, &cuts),
        modules: cycle.to_vec(),
        blast_radius: cycle
            .iter()
            .map(|module| modules[*module].product_files)
            .sum(),
        ..Diagnostic::default()
    }
}

/// How many modules the largest cycle among `links` has, if there is one.
fn knot<'n>(links: impl Iterator<Item = (&'n str, &'n str)>) -> Option<usize> {
    cycles(links).iter().map(Vec::len).max()
}

fn judge(context: &Context, cycle: &[ModuleId], links: &[&Link], cuts: &[&Link]) -> Judgement {
    let modules = context.modules;
    let project = &context.graph.project;
    let example = cuts
        .first()
        .map(|link| code(context.anchor(link.example())))
        .unwrap_or_default();
    let ends = |link: &&Link| {
        (
            modules[link.from].dir.as_str(),
            modules[link.to].dir.as_str(),
        )
    };
    let until = |timing| {
        links
            .iter()
            .filter(move |link| link.timing() <= timing)
            .map(ends)
    };
    let is_all = |family| {
        links
            .iter()
            .all(|link| project[link.example().from].family() == Some(family))
    };
    if is_all(Family::Go) {
        return Judgement::dropped(format!(
            "Go forbids cycles between packages. This one comes from counting several packages as one module, as at {example}."
        ));
    }
    if is_all(Family::Rust) {
        return Judgement::dropped(format!(
            "A crate is compiled as one unit, and its modules may name each other freely, as {example} does."
        ));
    }
    if knot(until(Timing::Deferred)).is_none() {
        return Judgement::dropped(format!(
            "Every way round passes an import that only the type checker sees, such as {example}."
        ));
    }
    if links
        .iter()
        .map(ends)
        .all(|(from, to)| path::is_within(from, to) || path::is_within(to, from))
    {
        return Judgement::dropped(format!(
            "Each link joins a folder and one of its own subfolders, as at {example}, so they are parts of one thing."
        ));
    }
    let is_compiled = |link: &&Link| {
        project[link.example().from]
            .family()
            .is_some_and(|it| it.is_nominal() && !it.is_dynamic())
    };
    if links.iter().all(is_compiled) {
        let steelman = format!(
            "The compiler resolves names such as that at {example} in any order, so the cycle cannot break a run."
        );
        return Judgement::downgraded(steelman, NO_IMPACT);
    }
    let Some(eager) = knot(until(Timing::Load)) else {
        let late = cuts
            .iter()
            .chain(links)
            .find(|link| link.timing() == Timing::Deferred)
            .map(|link| code(context.anchor(link.example())));
        return Judgement::downgraded(
            format!(
                "No way round runs at load time: each passes a deferred import, such as {}.",
                late.unwrap_or(example)
            ),
            NO_IMPACT,
        );
    };
    let steelman = format!(
        "A cycle of modules need not be a cycle of files, and imports such as {example} work as they stand."
    );
    let part = if eager == cycle.len() {
        "them".to_owned()
    } else {
        format!("the {eager} that loop at load time")
    };
    Judgement::downgraded(
        steelman,
        format!(
            "None at run time. Moving one of {part} into a package of its own brings the others along."
        ),
    )
}

#[cfg(test)]
mod tests {
    use crate::findings::Verdict;
    use crate::findings::fixture::{found, verdicts};

    fn pair(back: &str) -> String {
        format!("-- a/x.ts --\nimport '../b/y'\nexport type T = 1\n-- b/y.ts --\n{back}\n")
    }

    #[test]
    fn the_verdict_follows_what_the_cycle_costs() {
        assert_eq!(
            verdicts("module-cycle", &pair("import '../a/x'")),
            [Verdict::Downgraded]
        );
        assert_eq!(
            verdicts("module-cycle", &pair("import type { T } from '../a/x'")),
            [Verdict::Dropped]
        );
        assert_eq!(
            verdicts(
                "module-cycle",
                &(pair("") + "-- b/y.test.ts --\nimport '../a/x'\n")
            ),
            []
        );
    }

    #[test]
    fn the_id_survives_moved_lines() {
        let ids = ["import '../a/x'", "\n\nimport '../a/x'"]
            .map(|back| found("module-cycle", &pair(back)).remove(0).id);
        assert_eq!(ids[0], ids[1]);
    }
}
