//! Runs the static rules over the files in scope.

use crate::findings::{Finding as Coherence, Severity, Tracking};
use coderec_facts::Unit;
use coderec_semantic::{FileId, Graph};
use coderec_source::prose::{cut, flat_code};
use coderec_source::{Anchor, redact};
use coderec_syntax::{Kind, Node, Role};
use rayon::prelude::*;

use crate::hunt::code::Code;
use crate::hunt::repo::Repo;
use crate::hunt::rule::{Check, Hit, OnNode};
use crate::hunt::{Finding, Grade, RULES, Rule, Verdict};

/// Puts `finding` at a line: gives it its evidence, and the fingerprint that `key` and that line
/// make.
pub(crate) fn place(
    repo: &Repo,
    finding: &mut Finding,
    file: FileId,
    line: u32,
    key: &str,
) -> Option<()> {
    let path = &repo.project[file].path;
    let summary = repo.project[file].summary();
    let (text, around) = match repo.unit(file).zip(summary) {
        Some((unit, summary)) => {
            let start = unit.span_of(line)?;
            let length = unit.body.text()[start.start as usize..]
                .lines()
                .next()?
                .len() as u32;
            let names = summary
                .outward(summary.around(start))
                .map(|it| summary.decl(it).name.as_str());
            (
                unit.excerpt(coderec_syntax::Span::new(start.start, start.start + length)),
                names.collect::<Vec<_>>().join("."),
            )
        }
        None => (
            redact::lines_in(path, &repo.project.tree().read_text(path).ok()?, line, line)?,
            String::new(),
        ),
    };
    (finding.file, finding.line, finding.evidence) =
        (Some(path.clone()), Some(line), cut(text.trim(), 240));
    let code = flat_code(&text);
    let fingerprint_in = |path: &String| crate::findings::id("H", &[key, path, &around, &code]);
    let former_files = repo.facts.log.former_paths(path);
    finding.fingerprint = fingerprint_in(path);
    finding.tracking = Tracking {
        aliases: former_files.iter().map(fingerprint_in).collect(),
        former_files: former_files.to_vec(),
        digest: Tracking::digest(repo.project, file, line, &[key, &around]),
        is_project_wide: false,
    };
    if let Some(label) = repo.unit(file).and_then(|unit| closure_label(unit, line)) {
        finding.tracking.set_closure(&label);
    }
    Some(())
}

/// What names the closures around a line: each call that takes one after a string, as
/// `get '/orders'`.
fn closure_label(unit: &Unit, line: u32) -> Option<String> {
    let start = unit.span_of(line)?;
    let around: Vec<Node> = unit.body.root().path_to(start).collect();
    let mut labels = Vec::new();
    for call in around.iter().filter(|node| node.kind() == Kind::Call) {
        let is_in_closure = around
            .iter()
            .any(|node| node.kind() == Kind::Lambda && node.id() > call.id());
        if let (Some(callee), Some(name)) = (call.get(Role::Callee), call.get(Role::Arg))
            && is_in_closure
            && name.kind() == Kind::Str
            && name.span().end <= start.start
        {
            let name = unit.excerpt(name.span());
            labels.push(format!(
                "{} {}",
                callee.name().unwrap_or(callee.text()),
                name.trim_matches(['"', '\'', '`'])
            ));
        }
    }
    (!labels.is_empty()).then(|| labels.join("\n"))
}

fn finding(repo: &Repo, rule: &Rule, file: FileId, hit: Hit) -> Option<Finding> {
    let severity = hit.severity.unwrap_or(rule.severity);
    let mut finding = Finding::new(
        rule.name,
        rule.finder,
        severity,
        "rules",
        [hit.title, hit.impact, hit.fix],
    );
    place(repo, &mut finding, file, hit.line, rule.name)?;
    finding.related = hit
        .related
        .into_iter()
        .filter(|it| *it != Anchor::line(&repo.project[file].path, hit.line))
        .collect();
    if !hit.is_candidate {
        finding.grade = Grade::Observed;
        finding.settle(
            Verdict::Confirmed,
            "A rule decides it, and the mechanical checks found nothing against it.",
        );
    }
    Some(finding)
}

fn in_tree<'r>(code: &Code, rules: &'r [Rule]) -> Vec<(&'r Rule, Hit)> {
    let mut by_kind: Vec<Vec<(&Rule, OnNode)>> = vec![Vec::new(); Kind::Type as usize + 1];
    for rule in rules {
        if let Check::Nodes(kinds, families, check) = rule.check
            && (families.is_empty() || families.contains(&code.family))
        {
            for kind in kinds {
                by_kind[*kind as usize].push((rule, check));
            }
        }
    }
    let mut hits = Vec::new();
    for node in code.root.walk() {
        by_kind[node.kind() as usize].retain(|(rule, check)| {
            let outcome = code
                .repo
                .project
                .run_rule(rule.name, &code.unit.path, || check(code, node));
            let has_failed = outcome.is_none();
            hits.extend(outcome.flatten().map(|hit| (*rule, hit)));
            !has_failed
        });
    }
    hits
}

fn in_file(repo: &Repo, file: FileId, rules: &[Rule]) -> Vec<Finding> {
    let path = &repo.project[file].path;
    let unit = repo.unit(file);
    let mut hits = unit
        .and_then(|unit| Code::of(repo, unit))
        .map(|code| in_tree(&code, rules))
        .unwrap_or_default();
    let read = unit
        .is_none()
        .then(|| repo.project.tree().read_text(path).ok())
        .flatten();
    if let Some(text) = unit.map(|it| it.body.text()).or(read.as_deref()) {
        for rule in rules {
            if let Check::Text(check) = rule.check {
                let found = repo
                    .project
                    .run_rule(rule.name, path, || check(repo, file, text));
                hits.extend(found.into_iter().flatten().map(|hit| (rule, hit)));
            }
        }
    }
    hits.sort_by_key(|(rule, hit)| (rule.name, hit.line));
    hits.dedup_by_key(|(rule, hit)| (rule.name, hit.line));
    hits.into_iter()
        .filter_map(|(rule, hit)| finding(repo, rule, file, hit))
        .collect()
}

/// A coherence finding as one of a hunt, if its rule is among hunt's.
fn adopted(repo: &Repo, it: &Coherence, files: &[FileId]) -> Option<Finding> {
    let rule = RULES.iter().find(|rule| rule.name == it.rule)?;
    let Check::Coherence { fix, is_candidate } = rule.check else {
        return None;
    };
    let file = repo
        .project
        .id(&it.file)
        .filter(|id| files.binary_search(id).is_ok())?;
    let is_sure = it.verdict == crate::findings::Verdict::Confirmed;
    let hit = Hit {
        related: it.related.clone(),
        ..Hit::new(it.line, &it.title, &it.impact, fix)
    };
    let hit = hit
        .at(it.severity.max(rule.severity))
        .candidate_if(is_candidate);
    let found = finding(repo, rule, file, hit)
        .filter(|_| is_sure || is_candidate && it.is_open() && it.severity < Severity::Low)?;
    // It has one id everywhere, so that one decision counts for both commands.
    Some(Finding {
        fingerprint: it.id.clone(),
        tracking: it.tracking.clone(),
        ..found
    })
}

/// `files` are sorted. A finding that is not confirmed is a candidate.
pub(crate) fn find(repo: &Repo, files: &[FileId], coherence: &[Coherence]) -> Vec<Finding> {
    let mut all: Vec<Finding> = files
        .par_iter()
        .flat_map_iter(|file| in_file(repo, *file, RULES))
        .collect();
    all.extend(coherence.iter().filter_map(|it| adopted(repo, it, files)));
    all
}

/// What the rules that compare two states find in `files`, given the graph from `before` a change.
pub(crate) fn find_in_change(repo: &Repo, before: &Graph, files: &[FileId]) -> Vec<Finding> {
    let mut all = Vec::new();
    for rule in RULES {
        let Check::Change(check) = rule.check else {
            continue;
        };
        for &file in files {
            let hits = repo
                .project
                .run_rule(rule.name, &repo.project[file].path, || {
                    check(before, repo.facts.graph, file)
                });
            all.extend(
                hits.into_iter()
                    .flatten()
                    .filter_map(|hit| finding(repo, rule, file, hit)),
            );
        }
    }
    all
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use coderec_facts::Facts;
    use coderec_facts::{Units, Wiring};
    use coderec_semantic::{Calls, Modules};
    use coderec_source::MemoryTree;

    use super::*;
    use crate::hunt::Finder;

    #[test]
    fn a_panic_costs_one_rule_on_one_file() {
        let graph = Graph::build(
            Arc::new(MemoryTree::new([("a.py", "bad\n"), ("b.py", "good\n")])),
            None,
            &(),
        );
        let mut calls = Calls::of(&graph);
        let units = Units::new(&graph.project);
        let modules = Modules::draw(&graph);
        let log = Default::default();
        let wiring = Wiring::of(&graph, &mut calls, &units);
        let repo = Repo::of(Facts {
            graph: &graph,
            modules: &modules,
            calls: &calls,
            wiring: &wiring,
            units: &units,
            log: &log,
        });
        let rule = |name, check| {
            Rule::new(
                name,
                Finder::Semantic,
                Severity::Low,
                Check::Nodes(&[Kind::Name], &[], check),
            )
        };
        let rules = [
            rule("brittle", |code, name| {
                assert_ne!(name.text(), "bad");
                Some(code.hit(name, "", "", ""))
            }),
            rule("sound", |code, name| Some(code.hit(name, "", "", ""))),
        ];
        let fired = |path| {
            in_file(&repo, graph.project.id(path).unwrap(), &rules)
                .into_iter()
                .map(|finding| finding.rule)
        };
        assert!(fired("a.py").eq(["sound"]) && fired("b.py").eq(["brittle", "sound"]));
        assert_eq!(
            graph
                .project
                .gaps()
                .iter()
                .map(|gap| &gap.file)
                .collect::<Vec<_>>(),
            ["a.py"]
        );
    }
}
