//! `hunt` with no model.

use crate::json::{Json, list, text};
use crate::repo::{BANK, Repo, contents, edit};

const BOTH: [&str; 2] = ["undefined-name confirmed", "stripped-word confirmed"];

#[test]
fn a_hunt_writes_its_report_shards_and_log_and_leaves_the_source_alone() {
    let repo = Repo::new(BANK);
    let before = contents(&repo.root);
    let run = repo.run(&["hunt", "--sot", "src", "--out", "out"]);
    let closing = format!(
        "Hunt complete: 2 confirmed (0 crit, 1 high), 0 refuted, 0 documented, 0 disputed, 0 open questions. Report: {}\nRESULT=WARN\n",
        repo.out.join("hunt/report.md").display()
    );
    assert!(
        run.code == 0 && run.stdout.ends_with(&closing),
        "{}",
        run.stdout
    );
    let report = repo.page("hunt/report.md");
    assert!(
        report.starts_with("---\nskill: hunt\nstatus: ok\n")
            && report.contains("| Confirmed | 0 | 1 | 1 | 0 | 2 |")
    );
    let high = Json::parse(&repo.page("hunt/findings/findings-confirmed-high.jsonl"));
    assert_eq!(
        (text(&high["id"]), text(&high["file"]), &high["line"]),
        ("HNT-20231114221320-001", "app.py", &5.into())
    );
    let log = Json::parse(&repo.page("hunt/hunt.sarif"));
    assert_eq!(
        log["runs"][0]["results"][0]["partialFingerprints"]["coderecId/v1"],
        high["fingerprint"]
    );
    let written = contents(&repo.out);
    repo.hunt(&["--threads", "1", "--no-cache"]);
    assert!(contents(&repo.out) == written && contents(&repo.root) == before);

    edit(&repo.root.join("app.py"), ", missing", "");
    assert_eq!(
        (
            repo.hunt(&["--fail-on", "high"]).code,
            repo.hunt(&["--fail-on", "medium"]).code
        ),
        (0, 1)
    );
    assert!(
        !repo
            .out
            .join("hunt/findings/findings-confirmed-high.jsonl")
            .exists()
    );
    assert_eq!(repo.hunt(&["app.py"]).json()["result"], "PASS");
    std::fs::write(repo.out.join("hunt/report.md"), "my notes").unwrap();
    assert!(
        repo.hunt(&[]).stderr.contains("was not written by coderec")
            && repo.page("hunt/report.md") == "my notes"
    );
}

#[test]
fn no_shard_is_over_100_kb() {
    let many: String = (0..300)
        .map(|number| format!("print(name{number})\n"))
        .collect();
    let repo = Repo::new(&format!(
        "-- main.py --\nif __name__ == '__main__':\n    pass\n{many}"
    ));
    assert_eq!(repo.hunt(&[]).hunted().len(), 300);
    let shards = contents(&repo.out.join("hunt/findings"));
    assert!(shards.len() > 1 && shards.values().all(|shard| shard.len() <= 100_000));
    assert_eq!(
        shards
            .values()
            .flatten()
            .filter(|byte| **byte == b'\n')
            .count(),
        300
    );
}

#[test]
fn paths_layers_diffs_and_earlier_stages_narrow_a_hunt() {
    let repo = Repo::new(BANK);
    assert_eq!(repo.hunt(&["bank.py"]).hunted(), BOTH[1..]);
    assert!(
        repo.hunt(&["--perf"]).hunted().is_empty()
            && repo
                .hunt(&["bnak.py"])
                .stderr
                .contains("the nearest is bank.py")
    );
    repo.git(&["branch", "-M", "main"]);
    repo.git(&["checkout", "-qb", "work"]);
    assert_eq!(
        (
            repo.hunt(&["--diff"]).code,
            text(&repo.hunt(&["--diff"]).json()["status"])
        ),
        (3, "skipped")
    );
    edit(&repo.root.join("bank.py"), "100", "10");
    repo.commit("Change the fee");
    assert_eq!(repo.hunt(&["--diff"]).hunted(), BOTH[1..]);
    edit(&repo.root.join("app.py"), "(3)", "(4)");
    assert_eq!(
        (
            repo.hunt(&["--diff", "main"]).hunted(),
            repo.hunt(&["--diff", "HEAD"]).hunted()
        ),
        (BOTH.map(String::from).to_vec(), vec![BOTH[0].to_owned()])
    );

    let run_dir = repo.scratch.path().join("run");
    std::fs::create_dir(&run_dir).unwrap();
    std::fs::write(run_dir.join("02-work.md"), "Changed `bank.py:2`.").unwrap();
    assert_eq!(repo.hunt(&["--run-dir", "run"]).hunted(), BOTH[1..]);
    assert!(
        run_dir.join("03-hunt.md").is_file()
            && run_dir
                .join("findings/findings-confirmed-medium.jsonl")
                .is_file()
    );
    assert_eq!(repo.hunt(&["--run-dir", "src/run"]).code, 2);

    repo.write(
        "view.py",
        "def find(db, request):\n    db.execute('SELECT a FROM b WHERE c = ' + request.GET['c'])\n",
    );
    edit(
        &repo.root.join("app.py"),
        "from bank",
        "from view import find\nfind(1, 2)\nfrom bank",
    );
    assert_eq!(
        repo.hunt(&["--perf"]).json()["findings"][0]["out_of_scope"],
        true
    );
}

#[test]
fn a_grave_finding_is_filed_once_and_a_decision_on_it_counts() {
    let repo = Repo::with_cid(BANK);
    let id = text(&repo.hunt(&[]).json()["findings"][0]["fingerprint"]).to_owned();
    edit(&repo.root.join("app.py"), "from bank", "\n\nfrom bank");
    repo.commit("Move the lines");
    repo.hunt(&[]);
    repo.hunt(&["bank.py"]);
    assert_eq!(repo.full(&[]).verdict().0, "VALID");
    assert_eq!(
        (
            repo.page("triage.md").matches("`H-").count(),
            repo.page("triage.md").contains(&id)
        ),
        (1, true)
    );
    assert_eq!(
        repo.ask(&[
            "triage",
            &id,
            "accept",
            "--why",
            "the host has it",
            "--cid",
            "out"
        ])
        .code,
        0
    );
    let run = repo.hunt(&["--fail-on", "high"]);
    assert!(
        run.code == 0
            && run.hunted()[0] == "undefined-name documented"
            && run.stdout.contains("the host has it")
    );
    assert_eq!(repo.verify().verdict().0, "VALID");
}

#[test]
fn an_exemption_from_a_rule_of_hunt_counts_and_is_not_called_idle() {
    let repo = Repo::new(&format!(
        "{BANK}-- coderec.toml --\n[[exempt]]\nrule = 'stripped-word'\nreason = 'tokens are digits'\n"
    ));
    assert_eq!(repo.hunt(&[]).hunted()[1], "stripped-word documented");
    assert!(!repo.findings(&[]).stdout.contains("idle-exemption"));
}

#[cfg(unix)]
#[test]
fn the_projects_commands_run_only_once_approved_and_in_a_copy() {
    let repo = Repo::new(BANK);
    let mark = repo.scratch.path().join("ran");
    let test = format!(
        "touch {} made; rm app.py; echo bank.py fails $OPENAI_API_KEY; exit 1",
        mark.display()
    );
    repo.write(
        "skills.config.json",
        format!(
            "\u{feff}{}",
            json!({"commands": {"test": ["sh", "-c", test], "lint": ["sleep", "600"]}})
        ),
    );
    let statuses = |reply: &Json| {
        list(&reply["signals"])
            .iter()
            .map(|signal| text(&signal["status"]).to_owned())
            .collect::<Vec<_>>()
    };
    let before = contents(&repo.root);
    let run = repo.hunt(&[]);
    assert!(
        statuses(&run.json()) == ["not-approved"; 2]
            && run.stderr.contains("--allow-commands")
            && !mark.exists()
    );
    let mut command = repo.command(&[
        "hunt",
        "--sot",
        "src",
        "--out",
        "out",
        "--json",
        "--allow-commands",
        "--command-timeout",
        "3",
    ]);
    let reply = crate::repo::Run::of(command.env("OPENAI_API_KEY", "hush-hush")).json();
    assert_eq!(
        (statuses(&reply), text(&reply["signals"][0]["output"])),
        (
            vec!["failed".to_owned(), "timed-out".to_owned()],
            "bank.py fails"
        )
    );
    assert!(mark.exists() && contents(&repo.root) == before);
}
