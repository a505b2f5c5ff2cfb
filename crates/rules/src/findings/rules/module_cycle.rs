//! Modules that all reach each other through imports, so that none can be understood or moved
//! alone.

use std::cmp::Reverse;

use coderec_semantic::{Link, ModuleId};
use coderec_syntax::{CompilationUnit, LanguageSpec, Timing};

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

// A large cycle has hundreds of links. These limits keep its finding readable.
const SHOWN_LOOPS: usize = 5;
const SHOWN_LINKS_PER_LOOP: usize = 6;
const SHOWN_MODULES: usize = 3;
const MAX_ANCHORS: usize = 12;

struct Cycle<'g> {
    /// Sorted.
    modules: &'g [ModuleId],
    /// Every link between two of the modules.
    links: Vec<&'g Link>,
    /// The links without which the modules have an order, the most telling first.
    cuts: Vec<&'g Link>,
}

fn check(context: &Context) -> Vec<Diagnostic> {
    let cycles = context.modules.cycles.iter();
    cycles
        .map(|modules| diagnostic(context, &Cycle::of(context, modules)))
        .collect()
}

impl<'g> Cycle<'g> {
    fn of(context: &Context<'g>, modules: &'g [ModuleId]) -> Self {
        let links: Vec<&Link> = modules
            .iter()
            .flat_map(|module| context.modules.links_from(*module))
            .filter(|link| modules.binary_search(&link.to).is_ok())
            .collect();
        // The cuts that cost most hold the cycle together. One between a folder and its subfolder
        // says least.
        let mut cuts = links.clone();
        cuts.retain(|link| link.is_cut);
        cuts.sort_by_key(|link| {
            (
                link.timing() == Timing::Types,
                is_nested(context, link),
                link.timing(),
                Reverse(link.imports),
            )
        });
        Self {
            modules,
            links,
            cuts,
        }
    }

    /// `cut`, and then the shortest way back to where it starts.
    fn loop_through(&self, context: &Context<'g>, cut: &'g Link) -> Vec<&'g Link> {
        let steps = |module| {
            let links = context.modules.links_from(module).iter();
            links
                .filter(|link| self.modules.binary_search(&link.to).is_ok())
                .map(|link| (link, link.to))
        };
        let mut links = vec![cut];
        links.extend(shortest_path(cut.to, cut.from, steps).unwrap_or_default());
        links
    }

    /// How many modules the largest cycle has among the links that run no later than `timing`.
    fn size_at(&self, context: &Context, timing: Timing) -> Option<usize> {
        let folder = |module: ModuleId| context.modules[module].dir.as_str();
        let running = self.links.iter().filter(|link| link.timing() <= timing);
        let cycles = cycles(running.map(|link| (folder(link.from), folder(link.to))));
        cycles.iter().map(Vec::len).max()
    }

    /// Whether the language of every link passes `test`.
    fn is_all_in(&self, context: &Context, test: impl Fn(&LanguageSpec) -> bool) -> bool {
        self.links.iter().all(|link| {
            let family = context.file(link.example().from).family();
            family.is_some_and(|family| test(family.spec()))
        })
    }
}

/// Whether `link` joins a folder and one of its own subfolders.
fn is_nested(context: &Context, link: &Link) -> bool {
    let from = &context.modules[link.from].dir;
    let to = &context.modules[link.to].dir;
    path::is_within(from, to) || path::is_within(to, from)
}

fn module_name(context: &Context, module: ModuleId) -> String {
    code(context.modules[module].path())
}

/// Where one of the imports of `link` is, as a code span.
fn example(context: &Context, link: &Link) -> String {
    code(context.anchor(link.example()))
}

fn diagnostic(context: &Context, cycle: &Cycle) -> Diagnostic {
    let cuts = cycle.cuts.iter().take(SHOWN_LOOPS);
    let loops: Vec<Vec<&Link>> = cuts.map(|cut| cycle.loop_through(context, cut)).collect();
    let mut evidence: Vec<String> = loops
        .iter()
        .map(|links| describe_loop(context, links))
        .collect();
    if cycle.modules.len() > 2 {
        evidence.push(format!(
            "Leaving out {} of {} ({}) gives an order.",
            cycle.cuts.len(),
            count(cycle.links.len(), "link"),
            count(cycle.cuts.iter().map(|link| link.imports).sum(), "import")
        ));
    }
    let shown_links = loops.iter().flatten().take(MAX_ANCHORS);
    let modules = cycle.modules.iter().map(|id| &context.modules[*id]);
    Diagnostic {
        subject: context.modules[cycle.modules[0]].path().to_owned(),
        title: title(context, cycle.modules),
        anchors: shown_links
            .map(|link| context.anchor(link.example()))
            .collect(),
        evidence,
        judgement: judge(context, cycle),
        modules: cycle.modules.to_vec(),
        blast_radius: modules.map(|module| module.product_files).sum(),
        ..Diagnostic::default()
    }
}

fn title(context: &Context, modules: &[ModuleId]) -> String {
    let name = |module: &ModuleId| module_name(context, *module);
    if let [a, b] = modules {
        return format!("{} and {} import each other", name(a), name(b));
    }
    let mut largest_first = modules.to_vec();
    largest_first.sort_by_key(|module| Reverse(context.modules[*module].product_lines));
    format!(
        "{} modules form one import cycle: {}",
        modules.len(),
        some_of(largest_first.iter().map(name), SHOWN_MODULES)
    )
}

fn describe_loop(context: &Context, links: &[&Link]) -> String {
    let steps = links.iter().map(|link| {
        format!(
            "{} imports {} ({}, as at {})",
            module_name(context, link.from),
            module_name(context, link.to),
            count(link.imports, "import"),
            example(context, link)
        )
    });
    // Each step has a comma of its own, so semicolons separate them.
    let steps = some_of(steps, SHOWN_LINKS_PER_LOOP).replace("), ", "); ");
    format!("{steps}.")
}

fn judge(context: &Context, cycle: &Cycle) -> Judgement {
    let first_cut = cycle.cuts.first();
    let at = first_cut.map_or(String::new(), |link| example(context, link));
    if let Some(steelman) = reason_to_drop(context, cycle, &at) {
        return Judgement::dropped(steelman);
    }
    if cycle.is_all_in(context, |language| {
        language.is_nominal && !language.is_dynamic
    }) {
        let steelman = format!(
            "The compiler resolves names such as that at {at} in any order, so the cycle cannot \
             break a run."
        );
        return Judgement::downgraded(steelman, NO_IMPACT);
    }
    let Some(size_at_load) = cycle.size_at(context, Timing::Load) else {
        let mut links = cycle.cuts.iter().chain(&cycle.links);
        let deferred = links.find(|link| link.timing() == Timing::Deferred);
        let steelman = format!(
            "No way round runs at load time: each passes a deferred import, such as {}.",
            deferred.map_or(at, |link| example(context, link))
        );
        return Judgement::downgraded(steelman, NO_IMPACT);
    };
    let steelman = format!(
        "A cycle of modules need not be a cycle of files, and imports such as {at} work as they \
         stand."
    );
    let entangled = if size_at_load == cycle.modules.len() {
        "them".to_owned()
    } else {
        format!("the {size_at_load} that loop at load time")
    };
    let impact = format!(
        "None at run time. Moving one of {entangled} into a package of its own brings the others \
         along."
    );
    Judgement::downgraded(steelman, impact)
}

/// Why the cycle is no fault at all. `at` is the place of its most telling import.
fn reason_to_drop(context: &Context, cycle: &Cycle, at: &str) -> Option<String> {
    let is_compiled_by = |unit| cycle.is_all_in(context, |language| language.unit == unit);
    if is_compiled_by(CompilationUnit::Folder) {
        Some(format!(
            "Go forbids cycles between packages. This one comes from counting several packages as \
             one module, as at {at}."
        ))
    } else if is_compiled_by(CompilationUnit::ModuleTree) {
        Some(format!(
            "A crate is compiled as one unit, and its modules may name each other freely, as {at} \
             does."
        ))
    } else if cycle.size_at(context, Timing::Deferred).is_none() {
        Some(format!(
            "Every way round passes an import that only the type checker sees, such as {at}."
        ))
    } else if cycle.links.iter().all(|link| is_nested(context, link)) {
        Some(format!(
            "Each link joins a folder and one of its own subfolders, as at {at}, so they are \
             parts of one thing."
        ))
    } else {
        None
    }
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
