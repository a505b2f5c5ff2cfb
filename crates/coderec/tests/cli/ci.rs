//! The pre-commit hooks and the GitHub Action, as their own files define them.

use coderec_formats::data;

use crate::json::Json;
use crate::repo::{Repo, Run};

const HOOKS: &str = include_str!("../../../../.pre-commit-hooks.yaml");
const ACTION: &str = include_str!("../../../../action.yml");

const APP: &str = "-- app.py --\nfrom tax import rate\n\nif __name__ == '__main__':\n    print(rate())\n-- tax.py --\ndef rate():\n    return 1\n";
const TAX_WITH_DEAD_CODE: &str = "def rate():\n    return 1\n\n\ndef old_rate():\n    return 2\n";

/// Runs a hook as pre-commit does: its entry and its arguments, at the top of the repository. As
/// there, the user's arguments replace the hook's.
fn run_hook(repo: &Repo, id: &str, user_args: &[&str]) -> Run {
    // The parser takes only a table at the top.
    let file = data::yaml(&format!("hooks:\n{HOOKS}")).unwrap();
    let hook = file["hooks"]
        .items()
        .iter()
        .find(|hook| hook["id"].text() == Some(id))
        .unwrap();
    let mut words: Vec<&str> = hook["entry"].text().unwrap().split(' ').skip(1).collect();
    if user_args.is_empty() {
        words.extend(hook["args"].texts());
    }
    Run::of(repo.command(&words).args(user_args).current_dir(&repo.root))
}

#[test]
fn the_hooks_judge_a_first_commit() {
    let repo = Repo::folder(&format!("{APP}-- README.md --\nSee [the app](app.py).\n"));
    repo.git(&["init", "-q"]);
    repo.git(&["add", "-A"]);
    repo.write("notes.md", "[a](gone.md)\n");
    for id in ["coderec-check", "coderec-findings"] {
        let run = run_hook(&repo, id, &[]);
        assert_eq!(run.code, 0, "{id}: {}{}", run.stdout, run.stderr);
    }
    repo.write("tax.py", TAX_WITH_DEAD_CODE);
    repo.git(&["add", "tax.py"]);
    let run = run_hook(
        &repo,
        "coderec-findings",
        &["--since", "HEAD", "--fail-on", "low"],
    );
    assert!(
        run.code == 1 && run.stdout.contains("old_rate"),
        "{}{}",
        run.stdout,
        run.stderr
    );
}

#[test]
fn the_hooks_pass_when_there_is_nothing_to_check() {
    let repo = Repo::folder("-- .gitignore --\n*.log\n");
    repo.git(&["init", "-q"]);
    repo.git(&["add", "-A"]);
    for id in ["coderec-check", "coderec-findings"] {
        let run = run_hook(&repo, id, &[]);
        assert!(
            run.code == 0 && run.stdout.ends_with("RESULT=EMPTY\n"),
            "{id}: {}{}",
            run.stdout,
            run.stderr
        );
    }
}

#[test]
fn an_untracked_file_neither_fails_a_hook_nor_hides_a_finding() {
    let repo = Repo::with_cid(APP);
    let findings = || {
        run_hook(
            &repo,
            "coderec-findings",
            &["--since", "HEAD", "--fail-on", "low"],
        )
    };
    repo.write("draft.py", "def draft():\n    return 1\n    print(1)\n");
    assert_eq!(findings().code, 0);
    assert_eq!(
        run_hook(&repo, "coderec-verify", &["--cid", "../out"]).code,
        0
    );

    repo.write("tax.py", TAX_WITH_DEAD_CODE);
    repo.git(&["add", "tax.py"]);
    repo.write(
        "draft.py",
        "from tax import old_rate\n\nif __name__ == '__main__':\n    print(old_rate())\n",
    );
    let run = findings();
    assert!(
        run.code == 1 && run.stdout.contains("old_rate"),
        "{}{}",
        run.stdout,
        run.stderr
    );
    repo.git(&["add", "draft.py"]);
    assert_eq!(findings().code, 0);
}

#[test]
fn the_action_saves_its_build_before_the_step_that_can_fail() {
    let action = data::yaml(ACTION).unwrap();
    let steps = action["runs"]["steps"].items();
    let position = |field: &str, part: &str| {
        steps
            .iter()
            .position(|step| step[field].text().is_some_and(|text| text.contains(part)))
            .unwrap()
    };
    let restore = position("uses", "actions/cache/restore@");
    let save = position("uses", "actions/cache/save@");
    assert!(
        [
            restore,
            position("run", "cargo install"),
            save,
            position("run", "action.sh")
        ]
        .is_sorted()
    );
    assert_eq!(
        steps[save]["with"]["path"].text(),
        steps[restore]["with"]["path"].text()
    );
}

#[cfg(unix)]
#[test]
fn the_actions_script_fails_and_still_leaves_a_log_of_each_step() {
    use std::path::Path;

    let repo = Repo::new(APP);
    repo.write("tax.py", TAX_WITH_DEAD_CODE);
    repo.write("README.md", "[a](gone.md)\n");
    repo.commit("Add two faults");
    let bin = Path::new(env!("CARGO_BIN_EXE_coderec")).parent().unwrap();
    let mut script = repo.isolated("bash");
    script.arg(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../scripts/action.sh"
    ));
    script.env(
        "PATH",
        format!("{}:{}", bin.display(), std::env::var("PATH").unwrap()),
    );
    script.envs([
        ("SOURCE", "src"),
        ("CHECK", "all"),
        ("SINCE", "HEAD~1"),
        ("FAIL_ON", "low"),
        ("CID", ""),
        ("SARIF", "out"),
    ]);
    let run = Run::of(&mut script);
    assert_eq!(run.code, 1, "{}", run.stdout);
    for step in ["check", "findings"] {
        assert!(
            run.stdout
                .contains(&format!("::error::coderec {step} ended with 1")),
            "{}",
            run.stdout
        );
        let log = Json::parse(&repo.page(&format!("{step}.sarif")));
        assert_eq!(
            log["runs"][0]["automationDetails"]["id"],
            format!("coderec/{step}/")
        );
    }
}

#[cfg(unix)]
#[test]
fn a_hook_judges_only_the_files_of_a_partial_commit() {
    use std::os::unix::fs::PermissionsExt;

    let repo = Repo::new(APP);
    let hook = repo.root.join(".git/hooks/pre-commit");
    let program = env!("CARGO_BIN_EXE_coderec");
    repo.write(
        ".git/hooks/pre-commit",
        format!("#!/bin/sh\n'{program}' findings --tracked-only --since HEAD --fail-on low\n"),
    );
    std::fs::set_permissions(&hook, std::fs::Permissions::from_mode(0o755)).unwrap();
    repo.write("draft.py", "def later():\n    return 3\n");
    repo.git(&["add", "draft.py"]);
    repo.write("tax.py", "def rate():\n    return 2\n");
    repo.git(&["commit", "-qm", "Raise the rate", "tax.py"]);

    let whole = Run::of(
        repo.isolated(hook.to_str().unwrap())
            .current_dir(&repo.root),
    );
    assert!(
        whole.code == 1 && whole.stdout.contains("draft.py"),
        "{}",
        whole.stdout
    );
}
