//! Runs the rules, and gives their findings ids, groups and an order.

use std::cmp::Reverse;

use coderec_facts::{Units, Wiring};
use coderec_formats::Format;
use coderec_semantic::{Calls, FileId, FileRole, Graph, Modules, is_sample_or_script};
use coderec_source::history::Log;
use coderec_source::prose::code;
use coderec_source::{Anchor, Omission, path, redact};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::Diagnostic;
use crate::findings::context::{Context, folder_of};
use crate::findings::finding::id;
use crate::findings::{Finding, Grade, Group, Kind, Severity, Tracking, Verdict, exemptions};
use crate::{RULES, Rule, runner};
use coderec_facts::Facts;
use coderec_facts::is_core;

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
    let mut all = run(&context);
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
            Rule::named(&finding.rule)
                .is_some_and(|rule| rule.kind().is_some() && rule.claims_absence)
        };
        all.retain(|finding| !claims_absence(finding) || holds(finding));
    }
    Tracking::clear_shared_digests(all.iter_mut().map(|finding| &mut finding.tracking));
    group(&mut all);
    rank(&mut all);
    all
}

fn run(context: &Context) -> Vec<Finding> {
    let rules: Vec<&Rule> = RULES.iter().filter(|rule| rule.kind().is_some()).collect();
    let files = context.project().files();
    let core: Vec<FileId> = files
        .filter(|(_, file)| is_core(file))
        .map(|(id, _)| id)
        .collect();
    let (of_repository, of_files) = rayon::join(
        || runner::on_repository(context, &rules),
        || runner::on_files(&context.repo, &core, &rules),
    );
    let fired = of_repository.into_par_iter().chain(of_files);
    fired
        .filter_map(|(rule, diagnostic)| finish(context, rule, diagnostic))
        .collect()
}

fn finish(context: &Context, rule: &Rule, mut diagnostic: Diagnostic) -> Option<Finding> {
    let kind = rule.kind()?;
    let mut seen = FxHashSet::default();
    diagnostic.anchors.retain(|it| seen.insert(it.to_string()));
    let Anchor { file, line, .. } = diagnostic.anchors.first()?.clone();
    let project = context.project();
    let is_foreign = |anchor: &Anchor| {
        project
            .id(&anchor.file)
            .is_some_and(|id| project[id].role.is_foreign())
    };
    if diagnostic.anchors.iter().all(is_foreign) && diagnostic.own_rule.is_none() {
        return None;
    }
    let is_side = |it: &Anchor| {
        is_sample_or_script(&it.file)
            && !Format::Workflow.matches(&it.file)
            && project
                .id(&it.file)
                .is_some_and(|id| project[id].is_source() || !rule.reads_docs)
    };
    if diagnostic.anchors.iter().all(is_side)
        && diagnostic.own_rule.is_none()
        && rule.name != exemptions::RULE.name
    {
        diagnostic.judgement.downgrade(format!(
            "{} is an example or a script, and no part of the product.",
            code(&file)
        ));
    }
    if kind == Kind::DeadCode
        && diagnostic.judgement.verdict == Verdict::Confirmed
        && let Some(licence) = foreign_licence(context, &file)
    {
        diagnostic.judgement.downgrade(format!(
            "{} marks a copy of another project, which may be kept whole.",
            code(licence)
        ));
        diagnostic.group = Some(format!(
            "unused parts of the copied project in {}",
            folder_of(licence)
        ));
    }
    if kind == Kind::DeadCode
        && rule.claims_absence
        && diagnostic.judgement.verdict == Verdict::Confirmed
        && let Some(absent) = project
            .listing()
            .left_out()
            .iter()
            .find(|left| left.reason == Omission::AbsentSubmodule)
    {
        diagnostic.judgement.downgrade(format!(
            "The submodule {} is not checked out, and may use it.",
            code(&absent.path)
        ));
    }
    if diagnostic.is_speculative {
        diagnostic.judgement.verdict = diagnostic.judgement.verdict.max(Verdict::Downgraded);
    }
    let files: FxHashSet<&str> = diagnostic
        .anchors
        .iter()
        .map(|it| it.file.as_str())
        .collect();
    if diagnostic.modules.is_empty() {
        let sources = files
            .iter()
            .filter_map(|file| context.modules.of(project.id(file)?));
        diagnostic.modules = sources.collect();
    }
    diagnostic.modules.sort_unstable();
    diagnostic.modules.dedup();
    let blast_radius = if diagnostic.blast_radius == 0 {
        files.len()
    } else {
        diagnostic.blast_radius
    };
    diagnostic.anchors.truncate(MAX_RELATED + 1);
    for file in diagnostic
        .anchors
        .iter()
        .filter_map(|it| project.id(&it.file))
    {
        project.record_dependency(file);
    }
    let prefix = kind.prefix();
    let name = diagnostic.own_rule.as_deref().unwrap_or(rule.name);
    let subject = redact::clean(&diagnostic.subject);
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
        kind,
        rule: name.to_owned(),
        severity: diagnostic.judgement.severity.unwrap_or(Severity::Low),
        grade: if diagnostic.is_speculative {
            Grade::Speculative
        } else {
            Grade::Structural
        },
        verdict: diagnostic.judgement.verdict,
        title: diagnostic.title,
        symbol: diagnostic.symbol.map(|it| redact::clean(&it).into_owned()),
        boundary: boundary(context, &diagnostic.anchors),
        related: diagnostic.anchors.split_off(1),
        evidence: diagnostic.evidence,
        steelman: diagnostic.judgement.steelman,
        impact: diagnostic.judgement.impact,
        modules: diagnostic
            .modules
            .iter()
            .map(|id| context.modules[*id].path().to_owned())
            .collect(),
        blast_radius,
        group: diagnostic.group.map(|of| Group {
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
    let places: FxHashMap<String, (Verdict, Severity, usize, usize)> =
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
