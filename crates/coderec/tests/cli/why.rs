//! `coderec why`.

use crate::json::{Json, list, text};
use crate::repo::{Repo, edit};

const LOCK: &str = "    row = table.select_for_update(key)\n";

fn quotes(why: &Json, kind: &str) -> Vec<String> {
    list(&why["evidence"])
        .iter()
        .filter(|clue| clue["kind"] == kind)
        .map(|clue| text(&clue["text"]).to_owned())
        .collect()
}

#[test]
fn the_commit_that_brought_a_line_outranks_those_that_moved_it() {
    let repo = Repo::new(
        "-- pay.py --\ndef pay(table, key):\n    print(key)\n    print(table)\n    return table\n",
    );
    assert_eq!(
        repo.ask(&["why", "pay"]).json()["history"],
        "absent (it has only 1 commit)"
    );
    for round in 0..20 {
        repo.write("count.txt", round.to_string());
        repo.commit("Count");
    }
    edit(
        &repo.root.join("pay.py"),
        "    print(key)\n",
        &format!("{LOCK}    print(key)\n"),
    );
    repo.commit(
        "Lock the row\n\nWe take the lock because two workers paid twice.\n\nSigned-off-by: test <test@example.com>",
    );
    repo.git(&["mv", "pay.py", "charge.py"]);
    repo.commit("Rename");
    edit(&repo.root.join("charge.py"), LOCK, "");
    edit(
        &repo.root.join("charge.py"),
        "    return",
        &format!("{LOCK}    return"),
    );
    repo.commit("Tidy");
    edit(&repo.root.join("charge.py"), "def", "import os\n\ndef");

    let why = repo.ask(&["why", "charge.py:6"]).json();
    assert_eq!(
        quotes(&why, "commit"),
        ["Lock the row. We take the lock because two workers paid twice."]
    );
    assert_eq!(why["confidence"], "documented");
    let imported = repo.ask(&["why", "charge.py:7"]).json();
    assert_eq!(
        (
            text(&imported["confidence"]),
            list(&imported["evidence"]).len()
        ),
        ("unknown", 0)
    );
    assert!(text(&imported["coverage"][0]).ends_with("is no evidence."));
    assert_eq!(
        repo.ask(&["why", "charge.py:1"]).json()["coverage"][0],
        "No commit has it yet."
    );
}

#[test]
fn a_move_introduces_nothing_though_the_path_has_since_held_another_file() {
    let repo = Repo::new("-- count.txt --\n");
    for round in 0..20 {
        repo.write("count.txt", round.to_string());
        repo.commit("Count");
    }
    let code = format!("def pay(table, key):\n{LOCK}");
    repo.write("old.py", &code);
    repo.commit("Lock the row");
    for (from, to) in [("old.py", "pay.py"), ("pay.py", "base.py")] {
        repo.git(&["mv", from, to]);
        repo.commit("Move");
    }
    repo.write("pay.py", &code);
    repo.commit("Split");
    assert_eq!(
        quotes(&repo.ask(&["why", "pay.py:2"]).json(), "commit"),
        ["Split.", "Lock the row."]
    );
}

#[test]
fn without_history_comments_documents_and_tests_remain() {
    let repo = Repo::folder(
        "-- pay.py --\n# We round down because the bank does.\ndef pay():\n    pass\n\n# Sends a receipt.\ndef send():\n    pass\n\
         -- notes.md --\nCall `send` last.\n-- test_pay.py --\nfrom pay import send\n\ndef test_receipt():\n    send()\n",
    );
    let [pay, send] = ["pay.py::pay", "send"].map(|target| repo.ask(&["why", target]).json());
    assert_eq!(
        (text(&pay["confidence"]), quotes(&pay, "comment")),
        (
            "documented",
            vec!["We round down because the bank does.".to_owned()]
        )
    );
    assert_eq!(
        [quotes(&send, "doc"), quotes(&send, "test")],
        [["Call `send` last."], ["test_pay.py::test_receipt"]]
    );
    assert!(send["confidence"] == "inferred" && text(&send["history"]).starts_with("absent ("));
    assert_eq!(repo.ask(&["why", "."]).code, 2);
}

#[test]
fn a_docstring_is_quoted_in_any_spelling_and_another_string_is_not() {
    let repo = Repo::folder(
        "-- a.py --\ndef one():\n    \"\"\"First\n    of all.\"\"\"\n\ndef two():\n    '''Second.'''\n\n\
         QUERY = (\n    \"\"\"select 1\"\"\"\n)\n",
    );
    let quoted = |target| quotes(&repo.ask(&["why", target]).json(), "comment");
    assert_eq!(quoted("a.py::one"), ["First of all."]);
    assert_eq!(quoted("a.py::two"), ["Second."]);
    assert!(quoted("a.py:8").is_empty());
}
