//! Runs each `.txtar` file below this folder as a test of its own. `fixture.rs` describes the
//! format.
//!
//! ```sh
//! cargo test --test cases unused-file/python             # one case, or all whose names contain the text
//! UPDATE_EXPECT=1 cargo test --test cases unused-file    # rewrite the expectations to what was found
//! ```

mod analysis;
mod coverage;
mod effects;
mod fixture;
#[path = "../cli/json.rs"]
#[expect(unused_macros, reason = "the tests of the command line use it")]
mod json;
#[path = "../cli/repo.rs"]
#[expect(dead_code, reason = "the tests of the command line use the rest")]
mod repo;
mod suites;
mod traps;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use coderec_rules::Output;
use libtest_mimic::{Arguments, Failed, Trial};
use walkdir::WalkDir;

use crate::fixture::{Fixture, Row};

const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases");

/// These rules are tested beside their code, on input that a small repository cannot give.
const UNIT_TESTED: [&str; 5] = [
    "load-order",
    "module-cycle",
    "package-cycle",
    "stale-lock",
    "version-conflict",
];

fn main() -> ExitCode {
    let mut trials = vec![
        Trial::test(
            "every_rule_has_a_case_with_a_finding",
            every_rule_has_a_case_with_a_finding,
        ),
        Trial::test(
            "an_update_changes_only_the_expectations",
            fixture::an_update_changes_only_the_expectations,
        ),
    ];
    for (name, path) in cases() {
        if name.starts_with("routes/") {
            let path = path.clone();
            trials.push(Trial::test(format!("packs-off/{name}"), move || {
                let fixture = Fixture::parse(&fs::read_to_string(path)?);
                on_own_thread(|| coverage::each_pack_is_missed(&fixture))?
            }));
        }
        trials.push(Trial::test(name.clone(), move || run(&name, &path)));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

/// The name and the path of each case. A name is the path below this folder, without the extension.
fn cases() -> Vec<(String, PathBuf)> {
    let mut all = Vec::new();
    for entry in WalkDir::new(CASES).sort_by_file_name() {
        let path = entry.unwrap().into_path();
        if path
            .extension()
            .is_some_and(|extension| extension == "txtar")
        {
            let name = path.strip_prefix(CASES).unwrap().with_extension("");
            all.push((name.to_str().unwrap().replace('\\', "/"), path));
        }
    }
    all
}

/// The folder of a case says what is compared.
fn found(name: &str, fixture: &Fixture) -> Vec<Row> {
    match name.split('/').collect::<Vec<_>>()[..] {
        ["findings", rule, _] => suites::findings(rule, fixture),
        ["access", _] => suites::access(fixture),
        ["anchors", _] => effects::anchors(fixture),
        ["coverage", _] => coverage::rows(fixture),
        ["effects", _] => effects::rows(fixture),
        ["hunt", _] => suites::hunt(fixture),
        ["check", _] => suites::check(fixture),
        ["mechanisms", _] => suites::mechanisms(fixture),
        ["routes", _] => suites::routes(fixture),
        ["sites", _] => suites::sites(fixture),
        ["traps", _] => traps::run(fixture),
        _ => panic!("{name} is in no folder that has a suite"),
    }
}

/// Runs `work` on one thread whose stack fits any tree.
fn on_own_thread<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, Failed> {
    let threads = rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .stack_size(coderec_syntax::STACK_BYTES)
        .build()?;
    Ok(threads.install(work))
}

fn run(name: &str, path: &Path) -> Result<(), Failed> {
    let fixture = Fixture::parse(&fs::read_to_string(path)?);
    let found = on_own_thread(|| found(name, &fixture))?;
    let differences = fixture.differences(&found);
    if differences.is_empty() {
        return Ok(());
    }
    if env::var_os("UPDATE_EXPECT").is_some() {
        return Ok(fs::write(path, fixture.expecting(&found))?);
    }
    let differences = differences.join("\n");
    Err(format!(
        "{}\n{differences}\nIf this is right, run again with UPDATE_EXPECT=1.",
        path.display()
    )
    .into())
}

fn every_rule_has_a_case_with_a_finding() -> Result<(), Failed> {
    let mut tested = BTreeSet::from(UNIT_TESTED.map(String::from));
    for (name, path) in cases() {
        for row in Fixture::parse(&fs::read_to_string(path)?).expected {
            match name.split('/').collect::<Vec<_>>()[..] {
                ["findings", rule, _] => tested.insert(rule.to_owned()),
                ["hunt", _] => tested.insert(row.text.split(':').next().unwrap().to_owned()),
                _ => false,
            };
        }
    }
    let untested: Vec<&str> = coderec_rules::RULES
        .iter()
        .filter(|rule| {
            matches!(rule.output, Output::Finding(_) | Output::Bug(_)) && !rule.needs_change()
        })
        .map(|rule| rule.name)
        .filter(|rule| !tested.contains(*rule))
        .collect();
    if untested.is_empty() {
        Ok(())
    } else {
        Err(format!("these rules have no case: {untested:?}").into())
    }
}
