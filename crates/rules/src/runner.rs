//! Runs rules, and keeps a panic in one from ending the run.
//!
//! A panic costs a rule its diagnostics on one file, and is reported as a gap. A rule that checks
//! the whole repository loses all of them, since what it says of absence would be wrong with one
//! file missing. Each function runs the rules that have its kind of [`Check`], and skips the rest.

use coderec_semantic::{FileId, Graph};
use coderec_syntax::Kind;
use rayon::prelude::*;

use crate::check::{self, Look};
use crate::code::{Code, Repo};
use crate::diagnostic::Diagnostic;
use crate::findings::context::Context;
use crate::rule::{Check, NodeCheck, Rule};
use crate::warnings;

/// A diagnostic with the rule that gave it.
pub(crate) type Fired<'r> = (&'r Rule, Diagnostic);

fn with_rule(rule: &Rule, found: Option<Vec<Diagnostic>>) -> impl Iterator<Item = Fired<'_>> {
    let diagnostics = found.unwrap_or_default().into_iter();
    diagnostics.map(move |diagnostic| (rule, diagnostic))
}

pub(crate) fn on_repository<'r>(context: &Context, rules: &[&'r Rule]) -> Vec<Fired<'r>> {
    let run = |rule: &&'r Rule| {
        let found = match rule.check {
            Check::Repository(check) => context
                .project()
                .run_rule(rule.name, ".", || check(context)),
            _ => None,
        };
        with_rule(rule, found)
    };
    rules
        .par_iter()
        .with_max_len(1)
        .flat_map_iter(run)
        .collect()
}

pub(crate) fn on_snapshot<'r>(context: &warnings::Context, rules: &[&'r Rule]) -> Vec<Fired<'r>> {
    let mut fired = Vec::new();
    for &rule in rules {
        if let Check::Snapshot(check) = rule.check {
            let found = context
                .facts
                .project()
                .run_rule(rule.name, ".", || check(context));
            fired.extend(with_rule(rule, found));
        }
    }
    fired
}

/// Gives at most one diagnostic for each rule and line, in the order of files, rules and lines.
pub(crate) fn on_files<'r>(repo: &Repo, files: &[FileId], rules: &[&'r Rule]) -> Vec<Fired<'r>> {
    let mut by_kind = vec![Vec::new(); Kind::Type as usize + 1];
    for &rule in rules {
        if let Check::Nodes(kinds, check) = rule.check {
            for kind in kinds {
                by_kind[*kind as usize].push((rule, check));
            }
        }
    }
    let reads_nodes = by_kind.iter().any(|rules| !rules.is_empty());
    let run = |&file: &FileId| {
        let mut fired = on_text(repo, file, rules);
        if reads_nodes && let Some(code) = repo.unit(file).and_then(|unit| Code::of(repo, unit)) {
            fired.extend(on_nodes(&code, &by_kind));
        }
        fired.sort_by_key(|(rule, diagnostic)| (rule.name, diagnostic.anchor().line));
        fired.dedup_by_key(|(rule, diagnostic)| (rule.name, diagnostic.anchor().line));
        fired
    };
    files.par_iter().flat_map_iter(run).collect()
}

/// `by_kind` has the rules for each kind of node.
fn on_nodes<'r>(code: &Code, by_kind: &[Vec<(&'r Rule, NodeCheck)>]) -> Vec<Fired<'r>> {
    let mut fired = Vec::new();
    let mut failed = Vec::new();
    for node in code.root.walk() {
        for &(rule, check) in &by_kind[node.kind() as usize] {
            if !rule.reads(code.family) || failed.contains(&rule.name) {
                continue;
            }
            let project = code.repo.project;
            match project.run_rule(rule.name, &code.unit.path, || check(code, node)) {
                Some(Some(diagnostic)) => fired.push((rule, diagnostic)),
                Some(None) => {}
                None => failed.push(rule.name),
            }
        }
    }
    fired
}

fn on_text<'r>(repo: &Repo, file: FileId, rules: &[&'r Rule]) -> Vec<Fired<'r>> {
    let text = std::cell::LazyCell::new(|| repo.text(file));
    let mut fired = Vec::new();
    for &rule in rules {
        if let Check::File(check) = rule.check
            && let Some(text) = text.as_deref()
        {
            let path = repo.facts.path(file);
            let found = repo
                .project
                .run_rule(rule.name, path, || check(repo, file, text));
            fired.extend(with_rule(rule, found));
        }
    }
    fired
}

/// Compares each of `files`, which are those of `now`, with the graph from `before` a change.
pub(crate) fn on_change<'r>(
    before: &Graph,
    now: &Graph,
    files: &[FileId],
    rules: &[&'r Rule],
) -> Vec<Fired<'r>> {
    let mut fired = Vec::new();
    for &rule in rules {
        let Check::Change(check) = rule.check else {
            continue;
        };
        for &file in files {
            let path = &now.project[file].path;
            let found = now
                .project
                .run_rule(rule.name, path, || check(before, now, file));
            fired.extend(with_rule(rule, found));
        }
    }
    fired
}

/// Gives `None` if the gate panicked.
pub(crate) fn on_documents(context: &check::Context, gate: &Rule) -> Option<Vec<Look>> {
    match gate.check {
        Check::Documents(look) => context.project.run_rule(gate.name, ".", || look(context)),
        _ => Some(Vec::new()),
    }
}

#[cfg(test)]
mod tests {
    use coderec_source::Anchor;

    use super::*;
    use crate::diagnostic::Severity;
    use crate::findings::fixture::with_facts;
    use crate::hunt::Finder;

    fn places(fired: Vec<Fired>) -> Vec<String> {
        let place =
            |(rule, diagnostic): Fired| format!("{} {}", rule.name, diagnostic.anchor().file);
        fired.into_iter().map(place).collect()
    }

    #[test]
    fn a_panic_costs_one_rule_on_one_file() {
        let rule = |name, check| {
            Rule::bug(
                name,
                Finder::Semantic,
                Severity::Low,
                Check::Nodes(&[Kind::Name], check),
            )
        };
        let brittle = rule("brittle", |code, name| {
            assert_ne!(name.text(), "bad");
            Some(code.report(name, "", "", ""))
        });
        let sound = rule("sound", |code, name| Some(code.report(name, "", "", "")));
        with_facts("-- a.py --\nbad\n-- b.py --\ngood\n", |facts| {
            let files: Vec<FileId> = facts.project().files().map(|(id, _)| id).collect();
            let fired = on_files(&Repo::of(facts), &files, &[&brittle, &sound]);
            assert_eq!(places(fired), ["sound a.py", "brittle b.py", "sound b.py"]);
            let gaps = facts.project().gaps();
            assert_eq!(gaps.len(), 1);
            assert_eq!(gaps[0].file, "a.py");
        });
    }

    #[test]
    fn a_rule_of_the_repository_that_panics_is_a_gap_and_the_others_run() {
        let rule = |name, check| {
            Rule::finding(
                name,
                crate::findings::Kind::Coupling,
                Check::Repository(check),
            )
        };
        let broken = rule("broken", |_| panic!("a fault"));
        let sound = rule("sound", |_| {
            vec![Diagnostic::bug(Anchor::line("a.py", 1), "", "", "")]
        });
        with_facts("-- a.py --\n", |facts| {
            let fired = on_repository(&Context::of(facts), &[&broken, &sound]);
            assert_eq!(places(fired), ["sound a.py"]);
            assert!(
                facts.project().gaps()[0]
                    .cause
                    .starts_with("the rule broken failed")
            );
        });
    }
}
