//! Runs each `rules/<rule>/<case>.txtar` and compares the findings of that rule with those that the case expects.
//!
//! Before its first file a case has `#` comments; `commit PATH…` lines, the newest first, where `-PATH` is a deletion
//! and `OLD>NEW` a rename; and `VERDICT file:line title` for each finding. All else in the case must be spared.
//! A file that ends in `.txtar.failing` is skipped: it holds the right answer, which its rule does not give yet.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use coderec_findings::{Finding, Inputs, RULES, examine};
use coderec_graph::{Calls, Graph, Modules};
use coderec_history::Log;
use coderec_packs::{CONFIG_FILE, Config};
use coderec_source::{Change, ChangeKind, Commit, MemoryTree, Tree};
use coderec_wiring::{Units, Wiring};

const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/rules");
const UNIT_TESTED: [&str; 5] = ["load-order", "module-cycle", "package-cycle", "stale-lock", "version-conflict"];

fn entries(dir: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(dir).into_iter().flatten().map(|it| it.unwrap().path())
}

fn cases(rule: &str) -> impl Iterator<Item = (PathBuf, String)> {
    let files = entries(&Path::new(CASES).join(rule)).filter(|it| it.extension().is_some_and(|it| it == "txtar"));
    files.map(|file| (file.clone(), fs::read_to_string(file).unwrap()))
}

fn header(archive: &str) -> impl Iterator<Item = &str> {
    archive.lines().take_while(|it| !it.starts_with("-- ")).filter(|it| !it.is_empty() && !it.starts_with('#'))
}

fn expected(archive: &str) -> Vec<&str> {
    header(archive).filter(|it| !it.starts_with("commit ")).collect()
}

fn commit((at, paths): (usize, &str)) -> Commit {
    let change = |written: &str| match (written.strip_prefix('-'), written.split_once('>')) {
        (Some(path), _) => Change { path: path.into(), kind: ChangeKind::Deleted },
        (_, Some((old, new))) => Change { path: new.into(), kind: ChangeKind::Renamed(old.into()) },
        _ => Change { path: written.into(), kind: ChangeKind::Modified },
    };
    let (id, changes) = (format!("{at:040x}"), paths.split_whitespace().map(change).collect());
    Commit { id, date: "2026-01-31".into(), subject: "Change".into(), changes, ..Commit::default() }
}

fn findings(archive: &str) -> Vec<Finding> {
    let tree = Arc::new(MemoryTree::from_txtar(archive));
    let graph = match tree.read_text(CONFIG_FILE) {
        Ok(text) => {
            let mut config = Config::parse(CONFIG_FILE, &text, |name| tree.read_text(name)).unwrap();
            config.policy.is_inside = true;
            Graph::configured(tree, config, None, &())
        }
        Err(_) => Graph::build(tree, None, &()),
    };
    let log = Log::of(header(archive).filter_map(|it| it.strip_prefix("commit ")).enumerate().map(commit).collect());
    let (modules, mut calls, units) = (Modules::draw(&graph), Calls::of(&graph), Units::new(&graph.project));
    let wiring = Wiring::of(&graph, &mut calls, &units);
    examine(Inputs { graph: &graph, modules: &modules, calls: &calls, wiring: &wiring, units: &units, log: &log })
}

#[test]
fn each_case_has_the_findings_that_it_expects() {
    let (mut faults, is_built_in) = (Vec::new(), |name: &str| RULES.iter().any(|it| it.name == name));
    for folder in entries(Path::new(CASES)) {
        let rule = folder.file_name().unwrap().to_str().unwrap();
        assert!(is_built_in(rule), "{rule} is no rule");
        let is_own = |it: &Finding| if rule == "own-rule" { !is_built_in(&it.rule) } else { it.rule == rule };
        let line = |it: Finding| {
            format!("{} {}:{} {}", format!("{:?}", it.verdict).to_uppercase(), it.file, it.line, it.title)
        };
        for (file, archive) in cases(rule) {
            let mut found: Vec<String> = findings(&archive).into_iter().filter(is_own).map(line).collect();
            let case = file.strip_prefix(CASES).unwrap().display();
            for wanted in expected(&archive) {
                match found.iter().position(|it| it == wanted) {
                    Some(at) => drop(found.remove(at)),
                    None => faults.push(format!("{case}: missing: {wanted}")),
                }
            }
            faults.extend(found.iter().map(|it| format!("{case}: unexpected: {it}")));
        }
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn each_rule_has_a_case_with_a_finding() {
    let is_tested = |rule: &str| UNIT_TESTED.contains(&rule) || cases(rule).any(|(_, it)| !expected(&it).is_empty());
    let untested: Vec<&str> = RULES.iter().map(|it| it.name).filter(|it| !is_tested(it)).collect();
    assert!(untested.is_empty(), "these rules have no case: {untested:?}");
}
