//! `coderec mechanisms`, and the reasons that history gives to a CID.

use std::fs;

use crate::json::{Json, list, text};
use crate::repo::{Repo, Run, contents, edit};

const APP: &str = "-- requirements.txt --\ndjango==5.0\nrequests==2.0\n-- manage.py --\nimport pay.charge, mail.send\n\
    -- pay/__init__.py --\n-- pay/charge.py --\nimport requests\n\ndef pay(orders):\n    print(orders)\n    return orders\n\
    -- mail/__init__.py --\n-- mail/send.py --\nimport threading\n\nSENDING = threading.Lock()\nSENDING.acquire()\n";

const REASON: &str = "Lock the order. We take the lock because two workers paid twice.";

fn ledger(repo: &Repo, more: &[&str]) -> Run {
    repo.run(&[&["mechanisms", "src", "--out", "out", "--json"], more].concat())
}

fn row<'v>(ledger: &'v Json, kind: &str) -> &'v Json {
    list(&ledger["mechanisms"])
        .iter()
        .find(|row| row["kind"] == kind)
        .unwrap_or_else(|| panic!("no {kind}: {ledger}"))
}

fn files(ledger: &Json) -> Vec<&str> {
    list(&ledger["mechanisms"])
        .iter()
        .map(|row| text(&row["anchors"][0]["file"]))
        .collect()
}

/// A row lock that one commit explains, and that later ones move, reformat and fix.
fn with_history() -> Repo {
    let repo = Repo::new(APP);
    let file = repo.root.join("pay/charge.py");
    for round in 0..20 {
        repo.write("count.txt", round.to_string());
        repo.commit("Count up");
    }
    edit(
        &file,
        "    print",
        "    row = orders.select_for_update().get(state='new')\n    print",
    );
    repo.commit("Lock the order\n\nWe take the lock because two workers paid twice.");
    edit(&file, "'new'", "\"new\"");
    repo.commit("Use double quotes because the linter wants them");
    edit(&file, ".get(", ".all().get(");
    repo.commit("Fix a crash on payment");
    repo
}

#[test]
fn a_purpose_comes_from_the_commit_that_brought_the_line() {
    let repo = with_history();
    let reply = ledger(&repo, &["--target", "elixir"]).json();
    let lock = row(&reply, "row-lock");
    assert_eq!(
        [&lock["purpose"], &lock["evidence"], &lock["verdict"]],
        [REASON, "documented", "MAP"]
    );
    assert_eq!(lock["introduced"]["subject"], "Lock the order");
    assert_eq!(
        list(&lock["failures"])
            .iter()
            .map(|row| &row["subject"])
            .collect::<Vec<_>>(),
        ["Fix a crash on payment"]
    );
    assert_eq!(row(&reply, "lock")["evidence"], "inferred");
    assert_eq!(reply, Json::parse(&repo.page("mechanisms.json")));
    let cold = contents(&repo.out);
    ledger(&repo, &["--target", "elixir", "--threads", "1"]);
    assert_eq!(contents(&repo.out), cold);

    let summary = repo.run(&["mechanisms", "src", "--out", "out"]).stdout;
    assert!(
        summary.starts_with("2 mechanisms in") && summary.lines().count() < 15,
        "{summary}"
    );
}

#[test]
fn the_register_grades_what_commits_say_and_the_card_warns() {
    let repo = with_history();
    repo.write("mail/empty.py", "");
    repo.commit("Use a package for mail because it will grow");
    edit(
        &repo.root.join("requirements.txt"),
        "requests",
        "httpx==1.0\nrequests",
    );
    edit(
        &repo.root.join("pay/charge.py"),
        "import requests",
        "import httpx\nimport requests",
    );
    repo.commit("Replace requests with httpx\n\nWe switch because the old client has no timeouts.");
    assert_eq!(repo.full(&[]).verdict(), ("VALID".into(), 0, vec![]));
    let cid = repo.cid();
    let grade = |words: &str| {
        let found = list(&cid["decisions"])
            .iter()
            .find(|row| text(&row["evidence"][0]["text"]).contains(words));
        found.map(|row| text(&row["confidence"]))
    };
    assert_eq!(
        [REASON, "no timeouts", "Count up"].map(grade),
        [Some("documented"), Some("contradicted"), None]
    );
    assert!(
        repo.page("decision_register.md")
            .contains("Lines were blamed in 2 files")
    );
    let cards = contents(&repo.out.join("modules"))
        .into_values()
        .map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(
        cards
            .filter(|page| page.contains("Must not break") && page.contains("paid twice"))
            .count(),
        1
    );

    assert_eq!(repo.full(&["--blame", "1"]).verdict().0, "VALID");
    assert!(
        repo.page("decision_register.md")
            .contains("1 further file with mechanisms went without")
    );
    assert_eq!(repo.verify().verdict().0, "VALID");
}

#[test]
fn a_short_history_is_no_evidence() {
    let repo = Repo::new(APP);
    edit(
        &repo.root.join("pay/charge.py"),
        "    print",
        "    orders.select_for_update()\n    print",
    );
    repo.commit("Lock the order\n\nWe take the lock because two workers paid twice.");
    let reply = ledger(&repo, &[]).json();
    assert_eq!(
        reply["coverage"]["history"],
        "absent (it has only 2 commits)"
    );
    assert!(
        row(&reply, "row-lock")["evidence"] == "inferred"
            && row(&reply, "row-lock")["verdict"].is_null()
    );
    assert!(
        repo.page("mechanisms.md")
            .contains("history: absent (it has only 2 commits)")
    );
}

#[test]
fn missing_objects_cost_a_line_of_coverage() {
    let repo = with_history();
    let mut git = std::process::Command::new("git");
    let id = Run::of(
        git.args(["rev-parse", "HEAD~1:pay/charge.py"])
            .current_dir(&repo.root),
    )
    .stdout;
    fs::remove_file(
        repo.root
            .join(".git/objects")
            .join(&id[..2])
            .join(id[2..].trim()),
    )
    .unwrap();
    let run = ledger(&repo, &[]);
    assert_eq!(
        (run.code, &run.json()["coverage"]["missing_objects"][0]),
        (0, &"pay/charge.py".into())
    );
}

#[test]
fn a_scope_and_each_budget_leave_a_frontier() {
    let repo = with_history();
    let scoped = ledger(&repo, &["--scope", "mail"]).json();
    assert!(files(&scoped) == ["mail/send.py"] && scoped["coverage"]["out_of_scope"] == 3);
    for flag in ["--max-files", "--max-rows", "--blame"] {
        let reply = ledger(&repo, &[flag, "1"]).json();
        assert!(
            list(&reply["coverage"]["frontier"][flag]).contains(&"mail/send.py".into()),
            "{flag}"
        );
        assert_eq!(files(&reply)[0], "pay/charge.py");
    }
    assert_eq!(
        ledger(&repo, &["--max-bytes", "1"]).json()["coverage"]["frontier"]["--max-bytes"][0],
        "pay/charge.py"
    );
    assert_eq!(ledger(&repo, &["--scope", "nowhere"]).code, 2);
}

#[test]
fn another_target_leaves_undecided_what_it_lacks() {
    let repo = with_history();
    let target = "name = 'Go'\n[kinds]\nrow-lock = { verdict = 'KEEP', target = 'the same SQL', confidence = 'high' }";
    fs::write(repo.scratch.path().join("go.toml"), target).unwrap();
    let reply = ledger(&repo, &["--target", "go.toml"]).json();
    assert_eq!(
        [
            &row(&reply, "row-lock")["verdict"],
            &row(&reply, "lock")["verdict"]
        ],
        ["KEEP", "UNDECIDED"]
    );
    assert!(text(&row(&reply, "lock")["question"]).contains("An entry for `lock`"));
    assert_eq!(ledger(&repo, &["--target", "cobol"]).code, 2);
}

#[test]
fn only_what_nothing_uses_is_to_be_deleted() {
    let repo = Repo::folder(
        "-- go.mod --\nmodule m\n-- main.go --\npackage main\n\nfunc old() { go func() {}() }\n\n\
         func main() { go func() {}() }\n",
    );
    let reply = ledger(&repo, &["--target", "elixir"]).json();
    let deleted = list(&reply["mechanisms"])
        .iter()
        .filter(|row| row["verdict"] == "DELETE");
    assert_eq!(
        deleted.map(|row| &row["code"]).collect::<Vec<_>>(),
        ["func old() { go func() {}() }"]
    );
}

#[test]
fn secrets_stay_out_and_other_files_stay_as_they_are() {
    let key = ["ghp", "0123456789abcdefghijABCDEFGHIJ012345"].join("_");
    let repo = Repo::folder(&format!(
        "-- sign.py --\nimport hmac\n\n# We sign <b>all</b> because {key} may leak.\nMAC = hmac.new('{key}')\n"
    ));
    assert_eq!(
        row(&ledger(&repo, &[]).json(), "signature")["evidence"],
        "documented"
    );
    assert!(
        contents(&repo.out)
            .into_values()
            .all(|bytes| !String::from_utf8(bytes).unwrap().contains(&key))
    );
    assert!(!repo.page("inventory.md").contains(" <b>"));
    fs::write(repo.out.join("mechanisms.md"), "Mine").unwrap();
    assert_eq!(
        (ledger(&repo, &[]).code, repo.page("mechanisms.md")),
        (2, "Mine".to_owned())
    );
}
