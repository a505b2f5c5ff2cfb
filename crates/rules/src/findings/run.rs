//! Runs the rules, and gives their findings ids, groups and an order.

use std::cmp::Reverse;

use coderec_facts::{Units, Wiring};
use coderec_formats::Format;
use coderec_semantic::{Calls, FileRole, Graph, Modules, is_sample_or_script};
use coderec_source::history::Log;
use coderec_source::prose::code;
use coderec_source::{Anchor, Omission, path, redact};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::findings::context::{Context, folder_of};
use crate::findings::draft::Draft;
use crate::findings::finding::id;
use crate::findings::{Finding, Grade, Group, Kind, RULES, Rule, Tracking, Verdict, exemptions};
use coderec_facts::Facts;

const MAX_RELATED: usize = 20;

/// Every finding that needs no history, the one of most consequence first.
pub fn findings(graph: &Graph, modules: &Modules) -> Vec<Finding> {
    let mut calls = Calls::of(graph);
    let units = Units::new(&graph.project);
    let wiring = Wiring::of(graph, &mut calls, &units);
    examine(Facts {
        graph,
        modules,
        calls: &calls,
        wiring: &wiring,
        units: &units,
        log: &Log::default(),
    })
}

/// Every finding, the one of most consequence first.
pub fn examine(facts: Facts) -> Vec<Finding> {
    examine_part(facts, |_| true)
}

/// The same for a tree that may be only a part of its repository. A finding that claims that
/// something is nowhere is kept only if it `holds` in the whole.
pub fn examine_part(facts: Facts, mut holds: impl FnMut(&Finding) -> bool) -> Vec<Finding> {
    let context = Context::of(facts);
    let mut all = run(&context, RULES);
    tell_apart(&mut all);
    let idle = exemptions::apply(&context, &mut all);
    let mut idle: Vec<Finding> = idle
        .into_iter()
        .filter_map(|it| finish(&context, &exemptions::RULE, it))
        .collect();
    tell_apart(&mut idle);
    all.extend(idle);
    if facts.project().listing().is_partial() {
        let claims_absence = |finding: &Finding| {
            RULES
                .iter()
                .any(|rule| rule.claims_absence && rule.name == finding.rule)
        };
        all.retain(|finding| !claims_absence(finding) || holds(finding));
    }
    Tracking::clear_shared_digests(all.iter_mut().map(|finding| &mut finding.tracking));
    group(&mut all);
    rank(&mut all);
    all
}

fn run(context: &Context, rules: &[Rule]) -> Vec<Finding> {
    let of_rule = |rule: &Rule| {
        let findings = || {
            (rule.check)(context)
                .into_iter()
                .filter_map(|draft| finish(context, rule, draft))
                .collect()
        };
        context
            .project()
            .run_rule::<Vec<Finding>>(rule.name, ".", findings)
            .unwrap_or_default()
    };
    rules
        .par_iter()
        .with_max_len(1)
        .flat_map_iter(of_rule)
        .collect()
}

fn finish(context: &Context, rule: &Rule, mut draft: Draft) -> Option<Finding> {
    let mut seen = FxHashSet::default();
    draft.anchors.retain(|it| seen.insert(it.to_string()));
    let Anchor { file, line, .. } = draft.anchors.first()?.clone();
    let project = context.project();
    let is_foreign = |anchor: &Anchor| {
        project
            .id(&anchor.file)
            .is_some_and(|id| project[id].role.is_foreign())
    };
    if draft.anchors.iter().all(is_foreign) && draft.own_rule.is_none() {
        return None;
    }
    let is_side = |it: &Anchor| {
        is_sample_or_script(&it.file)
            && !Format::Workflow.matches(&it.file)
            && project
                .id(&it.file)
                .is_some_and(|id| project[id].is_source() || !rule.reads_docs)
    };
    if draft.anchors.iter().all(is_side)
        && draft.own_rule.is_none()
        && rule.name != exemptions::RULE.name
    {
        draft.judgement.excuse(format!(
            "{} is an example or a script, and no part of the product.",
            code(&file)
        ));
    }
    if rule.kind == Kind::DeadCode
        && draft.judgement.verdict == Verdict::Confirmed
        && let Some(licence) = foreign_licence(context, &file)
    {
        draft.judgement.excuse(format!(
            "{} marks a copy of another project, which may be kept whole.",
            code(licence)
        ));
        draft.group = Some(format!(
            "unused parts of the copied project in {}",
            folder_of(licence)
        ));
    }
    if rule.kind == Kind::DeadCode
        && rule.claims_absence
        && draft.judgement.verdict == Verdict::Confirmed
        && let Some(absent) = project
            .listing()
            .left_out()
            .iter()
            .find(|left| left.reason == Omission::AbsentSubmodule)
    {
        draft.judgement.excuse(format!(
            "The submodule {} is not checked out, and may use it.",
            code(&absent.path)
        ));
    }
    if draft.is_speculative {
        draft.judgement.verdict = draft.judgement.verdict.max(Verdict::Downgraded);
    }
    let files: FxHashSet<&str> = draft.anchors.iter().map(|it| it.file.as_str()).collect();
    if draft.modules.is_empty() {
        let sources = files
            .iter()
            .filter_map(|file| context.modules.of(project.id(file)?));
        draft.modules = sources.collect();
    }
    draft.modules.sort_unstable();
    draft.modules.dedup();
    let blast_radius = if draft.blast_radius == 0 {
        files.len()
    } else {
        draft.blast_radius
    };
    draft.anchors.truncate(MAX_RELATED + 1);
    for file in draft.anchors.iter().filter_map(|it| project.id(&it.file)) {
        project.record_dependency(file);
    }
    let prefix = rule.kind.prefix();
    let name = draft.own_rule.as_deref().unwrap_or(rule.name);
    let subject = redact::clean(&draft.subject);
    // The first alias is the id that it takes if it has a namesake. The others are those under its
    // former paths.
    let paths = [&file].into_iter().chain(context.log.former_paths(&file));
    let placed = paths.flat_map(|then| {
        // A subject may be the file itself, or what is named after it.
        let was = match subject.contains(&file) {
            true => subject.replace(&file, then),
            false if subject == path::stem(&file) => path::stem(then).to_owned(),
            false => subject.to_string(),
        };
        let plain = (was != subject).then(|| id(prefix, &[name, &was]));
        [id(prefix, &[name, &was, then])].into_iter().chain(plain)
    });
    let tracking = Tracking {
        aliases: placed.collect(),
        former_files: context.log.former_paths(&file).to_vec(),
        digest: project
            .id(&file)
            .map(|id| Tracking::digest(project, id, line, &[name, &subject]))
            .unwrap_or_default(),
        is_project_wide: rule.is_project_wide,
    };
    Some(Finding {
        id: id(prefix, &[name, &subject]),
        tracking,
        kind: rule.kind,
        rule: name.to_owned(),
        severity: draft.judgement.severity,
        grade: if draft.is_speculative {
            Grade::Speculative
        } else {
            Grade::Structural
        },
        verdict: draft.judgement.verdict,
        title: draft.title,
        symbol: draft.symbol.map(|it| redact::clean(&it).into_owned()),
        boundary: boundary(context, &draft.anchors),
        related: draft.anchors.split_off(1),
        evidence: draft.evidence,
        steelman: draft.judgement.steelman,
        impact: draft.judgement.impact,
        modules: draft
            .modules
            .iter()
            .map(|id| context.modules[*id].path().to_owned())
            .collect(),
        blast_radius,
        group: draft.group.map(|of| Group {
            id: String::new(),
            of,
        }),
        exemption: None,
        file,
        line,
    })
}

/// The licence of a folder around `file` that is no package of the repository's own.
fn foreign_licence<'g>(context: &Context<'g>, file: &str) -> Option<&'g str> {
    let is_package = |dir: &str| {
        context
            .graph
            .packages
            .all
            .iter()
            .any(|it| path::is_within(&it.dir, dir))
    };
    let mut folders = path::ancestors(file)
        .skip(1)
        .filter(|dir| dir.contains('/'));
    folders.find_map(|dir| {
        context
            .licences
            .get(dir)
            .copied()
            .filter(|_| !is_package(dir))
    })
}

/// The runtime or deploy boundary that a change at `anchors` would cross.
fn boundary(context: &Context, anchors: &[Anchor]) -> Option<String> {
    let project = context.project();
    let packages = &context.graph.packages.all;
    let files = || {
        anchors
            .iter()
            .filter_map(|it| Some((project.id(&it.file)?, it.file.as_str())))
    };
    let deploys = |file: &str| {
        use Format::{Compose, Dockerfile, Dotenv, Procfile, Workflow};
        matches!(
            Format::of(file),
            Some(Dockerfile | Procfile | Compose | Dotenv | Workflow)
        )
    };
    let of_one = |(id, file): (_, &str)| {
        let what = match project[id].role {
            FileRole::Migration => "has run on databases that exist",
            _ if file.contains("migrations/") => "has run on databases that exist",
            _ if deploys(file) => "shapes how the program is built or deployed",
            _ if packages.iter().any(|it| it.manifest == id) => "decides what every install gets",
            _ => return None,
        };
        Some(format!("{} {what}.", code(file)))
    };
    let unit_of = |file| context.graph.packages.home_of(file);
    let sources: Vec<_> = files()
        .filter(|(id, _)| project[*id].is_product())
        .collect();
    files().find_map(of_one).or_else(|| {
        let (first, file) = *sources.first()?;
        let (other, path) = sources.iter().find(|(id, path)| {
            project[*id].family() != project[first].family() || unit_of(path) != unit_of(file)
        })?;
        let apart = if project[*other].family() == project[first].family() {
            "packages"
        } else {
            "languages"
        };
        Some(format!(
            "{} and {} are in different {apart}.",
            code(file),
            code(path)
        ))
    })
}

/// Gives findings of one subject ids of their own: by their files, and within a file by their
/// order.
fn tell_apart(all: &mut [Finding]) {
    all.sort_by(|a, b| (&a.id, &a.file, a.line, &a.title).cmp(&(&b.id, &b.file, b.line, &b.title)));
    for same in all
        .chunk_by_mut(|a, b| a.id == b.id)
        .filter(|it| it.len() > 1)
    {
        for (order, finding) in same
            .chunk_by_mut(|a, b| a.file == b.file)
            .flat_map(|it| it.iter_mut().enumerate())
        {
            let aliases = &mut finding.tracking.aliases;
            for placed in aliases.iter_mut().filter(|_| order > 0) {
                *placed = id(finding.kind.prefix(), &[placed, &order.to_string()]);
            }
            std::mem::swap(&mut finding.id, &mut aliases[0]);
        }
    }
}

/// Keeps the groups that have several findings of one verdict.
fn group(all: &mut [Finding]) {
    let mut sizes: FxHashMap<String, usize> = FxHashMap::default();
    for finding in all.iter_mut() {
        if let Some(group) = &mut finding.group {
            group.id = id("G", &[&group.of, &format!("{:?}", finding.verdict)]);
            *sizes.entry(group.id.clone()).or_default() += 1;
        }
    }
    for it in all.iter_mut() {
        drop(it.group.take_if(|group| sizes[&group.id] < 2));
    }
}

/// Orders by verdict and severity. Among equals each rule has a turn before any has its next, the
/// widest row first.
fn rank(all: &mut [Finding]) {
    let row = |it: &Finding| it.group.as_ref().map_or(&it.id, |group| &group.id).clone();
    let mut rows: FxHashMap<String, (Verdict, _, usize, String)> = FxHashMap::default();
    for it in all.iter() {
        let row = rows
            .entry(row(it))
            .or_insert((it.verdict, it.severity, 0, it.rule.clone()));
        (row.1, row.2) = (row.1.min(it.severity), row.2 + it.blast_radius);
    }
    let mut rows: Vec<_> = rows
        .into_iter()
        .map(|(id, (verdict, severity, radius, rule))| {
            (verdict, severity, Reverse(radius), id, rule)
        })
        .collect();
    rows.sort_unstable();
    let mut turns: FxHashMap<_, usize> = FxHashMap::default();
    let place = |(at, (verdict, severity, _, id, rule))| {
        let turn = turns.entry((verdict, severity, rule)).or_default();
        *turn += 1;
        (id, (verdict, severity, *turn, at))
    };
    let places: FxHashMap<String, (Verdict, crate::findings::Severity, usize, usize)> =
        rows.into_iter().enumerate().map(place).collect();
    all.sort_by_cached_key(|it| {
        (
            places[&row(it)],
            it.severity,
            it.file.clone(),
            it.line,
            it.id.clone(),
        )
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::findings::draft::Judgement;

    #[test]
    fn a_rule_that_panics_is_a_gap_and_the_others_run() {
        let (graph, modules) = crate::findings::fixture::analyse("-- a.py --\n");
        let mut calls = Calls::of(&graph);
        let units = Units::new(&graph.project);
        let wiring = Wiring::of(&graph, &mut calls, &units);
        let log = Log::default();
        let facts = Facts {
            graph: &graph,
            modules: &modules,
            calls: &calls,
            wiring: &wiring,
            units: &units,
            log: &log,
        };
        let rules = [
            Rule::new("broken", Kind::Coupling, |_| panic!("a fault")),
            Rule::new("sound", Kind::Coupling, |_| {
                vec![Draft::new(
                    "a",
                    "A".to_owned(),
                    Anchor::line("a.py", 1),
                    Judgement::default(),
                )]
            }),
        ];
        let found = run(&Context::of(facts), &rules);
        assert_eq!(
            found
                .iter()
                .map(|finding| &finding.rule)
                .collect::<Vec<_>>(),
            ["sound"]
        );
        assert!(
            graph.project.gaps()[0]
                .cause
                .starts_with("the rule broken failed")
        );
    }
}
