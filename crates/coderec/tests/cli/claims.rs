//! The ledger of claims.

use crate::json::{list, text};
use crate::repo::{BANK, Repo, Run, contents, edit};

fn claims(repo: &Repo, args: &[&str]) -> Run {
    repo.ask(&[&["claims"], args, &["--cid", "out"]].concat())
}

fn add(repo: &Repo, args: &[&str]) -> String {
    text(&claims(repo, &[&["add"], args].concat()).json()["claims"][0]["id"]).to_owned()
}

fn observe(repo: &Repo, claim: &str, anchor: &str) -> String {
    add(repo, &[claim, "--grade", "observed", "--anchor", anchor])
}

fn grades(repo: &Repo) -> Vec<String> {
    let listed = claims(repo, &["list"]).json()["claims"].clone();
    assert_eq!(listed, repo.cid()["claims"]);
    list(&listed)
        .iter()
        .map(|claim| text(&claim["grade"]).to_owned())
        .collect()
}

/// Three claims, each of which rests on the one before.
fn chain(repo: &Repo) -> [String; 3] {
    let first = add(
        repo,
        &[
            "Fees round <down>",
            "--grade",
            "observed",
            "--anchor",
            "bank.py:1-2",
            "--quote",
            "cents // 100",
        ],
    );
    let second = add(
        repo,
        &[
            "No fee is too high",
            "--grade",
            "inferred",
            "--rests-on",
            &first,
        ],
    );
    let third = add(
        repo,
        &[
            "The app prints a fair fee",
            "--grade",
            "observed",
            "--anchor",
            "app.py:L5",
            "--rests-on",
            &second,
        ],
    );
    [first, second, third]
}

#[test]
fn a_downgrade_reaches_all_that_rests_on_a_claim_in_every_file() {
    let repo = Repo::with_cid(BANK);
    let [first, second, _] = chain(&repo);
    assert_eq!(grades(&repo), ["observed", "inferred", "inferred"]);
    let before = repo.page("claims.jsonl");
    let measured = [
        "--command",
        "pytest -k fee",
        "--output",
        "1 failed",
        "--tool-version",
        "pytest 9",
    ];
    let run = claims(
        &repo,
        &[
            &[
                "downgrade",
                &second,
                "--weak-link",
                &first,
                "--text",
                "Positive fees are fair",
            ],
            &measured[..],
        ]
        .concat(),
    );
    assert_eq!(
        (list(&run.json()["claims"]).len(), grades(&repo)),
        (3, vec!["unverified".to_owned(); 3])
    );
    let page = repo.page("claims.md");
    let card = repo.page("modules/root.md");
    assert!(
        [
            "Positive fees are fair",
            "**It first said:** No fee is too high",
            "1 failed",
            "pytest 9",
            "**Digest:**"
        ]
        .iter()
        .all(|words| page.contains(words))
    );
    assert!(
        card.contains("Fees round \\<down> `bank.py:L1-L2` *(unverified; recorded as observed)*")
            && card.matches("## Claims").count() == 1,
        "{card}"
    );
    assert!(
        repo.page("README.md")
            .contains("0 observed, 0 inferred, 3 unverified")
            && repo.page("claims.jsonl").starts_with(&before)
    );

    let written = contents(&repo.out);
    assert_eq!(
        (repo.verify().verdict().0, repo.full(&[]).verdict().0),
        ("VALID".to_owned(), "VALID".to_owned())
    );
    assert!(contents(&repo.out) == written);
    edit(
        &repo.out.join("modules/root.md"),
        "(unverified; recorded as observed)",
        "(observed)",
    );
    assert_eq!(repo.verify().verdict().0, "STALE");
}

#[test]
fn a_claim_that_the_source_does_not_bear_out_is_refused() {
    let repo = Repo::with_cid(BANK);
    let refused: [(&[&str], &str); 6] = [
        (&["--anchor", "gone.py:1"], "names no text file"),
        (&["--anchor", "../out/cid.json:1"], "names no text file"),
        (&["--anchor", "bank.py:5-9"], "not within the 6 lines"),
        (
            &["--anchor", "bank.py:1", "--quote", "cents // 100"],
            "stands at none of the anchors",
        ),
        (&["--rests-on", "CL-00000000"], "there is no claim"),
        (&[], "needs an anchor"),
    ];
    for (args, cause) in refused {
        let run = claims(
            &repo,
            &[&["add", "It is so", "--grade", "observed"], args].concat(),
        );
        assert!(
            run.code == 2 && run.stderr.contains(cause) && !repo.out.join("claims.jsonl").exists(),
            "{}",
            run.stderr
        );
    }
}

#[test]
fn a_claim_whose_source_changes_is_reported_and_then_downgraded_once() {
    let repo = Repo::with_cid(BANK);
    let [first, ..] = chain(&repo);
    edit(
        &repo.root.join("bank.py"),
        "def round_fee",
        "import os\n\n\ndef round_fee",
    );
    repo.commit("Move the lines");
    assert!(
        repo.verify().json()["verification"]
            .get("changed_claims")
            .is_none()
    );
    edit(&repo.root.join("bank.py"), "// 100", "// 10");
    repo.commit("Change the fee");
    assert!(
        text(&repo.verify().json()["verification"]["changed_claims"][0])
            .starts_with(&format!("{first} rests on bank.py:L1-L2"))
    );
    for _ in 0..2 {
        assert_eq!(
            (repo.full(&[]).verdict().0, grades(&repo)),
            ("VALID".to_owned(), vec!["unverified".to_owned(); 3])
        );
    }
    assert_eq!(
        (
            repo.page("claims.jsonl").lines().count(),
            repo.verify().verdict().0
        ),
        (4, "VALID".to_owned())
    );
}

#[test]
fn a_torn_line_is_named_and_kept_and_claims_are_shared() {
    let repo = Repo::with_cid(BANK);
    chain(&repo);
    let torn = repo.page("claims.jsonl") + "{\"type\":\"claim\",\"id\":\"CL-";
    std::fs::write(repo.out.join("claims.jsonl"), &torn).unwrap();
    let run = claims(&repo, &["add", "A guess", "--grade", "unverified"]);
    assert!(
        run.code == 0
            && run.stderr.contains("claims.jsonl:4: it breaks off")
            && repo.page("claims.jsonl").starts_with(&(torn + "\n"))
    );

    let export = || repo.run(&["export", "--sot", "src", "--cid", "out"]).stdout;
    repo.write(".coderec/decisions.jsonl", export());
    assert_eq!(export(), "");
    std::fs::remove_dir_all(&repo.out).unwrap();
    assert_eq!(
        (repo.full(&[]).verdict().0, grades(&repo).len()),
        ("VALID".to_owned(), 4)
    );
}

/// The grade of a claim on `anchor`, and where its lines are, once `file` has changed from `before`
/// to `after`.
fn after_edit(file: &str, before: &str, anchor: &str, after: &str) -> String {
    let repo = Repo::new(&format!("-- other.py --\n-- {file} --\n{before}"));
    repo.full(&[]);
    add(
        &repo,
        &[
            "It is so",
            "--grade",
            "observed",
            "--anchor",
            &format!("{file}:{anchor}"),
        ],
    );
    repo.write(file, after);
    let claim = claims(&repo, &["list"]).json()["claims"][0].clone();
    format!("{} {}", text(&claim["grade"]), claim["anchors"][0]["line"])
}

#[test]
fn a_claim_holds_only_while_its_own_lines_stand_in_their_blocks() {
    let two = "def a(u):\n    check(u)\n    return 1\ndef b(u):\n    check(u)\n    return 2\n";
    let twice = "def a(u):\n    check(u)\n    load(u)\n    check(u)\n";
    let pay = "def f(x):\n    if x:\n        print(x)\n        pay(x)\n    else:\n        pass\n";
    let braces = "function f(x) {\nif (x) {\nlog();\npay(x);\n}\n}\n";
    let yaml = "web:\n  restart: always\ndb:\n  image: pg\n";
    for (file, before, anchor, after, expected) in [
        (
            "a.py",
            two,
            "2",
            two.replacen("    check(u)\n", "", 1),
            "unverified 2",
        ),
        (
            "a.py",
            two,
            "5",
            two.replacen("    check(u)\n", "", 1),
            "observed 4",
        ),
        (
            "a.py",
            two,
            "2",
            format!(
                "import os\n{}",
                two.replace("a(u)", "a(u, v)").replace("    ", "\t")
            ),
            "observed 3",
        ),
        (
            "a.py",
            twice,
            "2",
            twice.replacen("    check(u)\n", "", 1),
            "unverified 2",
        ),
        (
            "a.py",
            pay,
            "2-4",
            pay.replace("        pay(x)\n    else:\n        pass", "    pay(x)"),
            "unverified 2",
        ),
        (
            "a.py",
            pay,
            "4",
            pay.replace("        pay(x)\n", "")
                .replace("pass", "pay(x)"),
            "unverified 4",
        ),
        (
            "a.js",
            braces,
            "4",
            braces.replace("pay(x);\n}", "}\npay(x);"),
            "unverified 4",
        ),
        (
            "a.js",
            braces,
            "4",
            braces.replace("log();\n", ""),
            "observed 3",
        ),
        (
            "a.yml",
            yaml,
            "2",
            "web:\ndb:\n  restart: always\n".to_owned(),
            "unverified 2",
        ),
    ] {
        assert_eq!(
            after_edit(file, before, anchor, &after),
            expected,
            "{after}"
        );
    }
}

#[test]
fn a_claim_is_observed_again_on_its_branch_and_follows_its_file() {
    let repo = Repo::with_cid(BANK);
    observe(&repo, "Fees round down", "bank.py:2");
    repo.git(&["checkout", "-qb", "wip"]);
    edit(&repo.root.join("bank.py"), "// 100", "// 10");
    repo.commit("Change the fee");
    repo.full(&[]);
    assert_eq!(grades(&repo), ["unverified"]);
    repo.git(&["checkout", "-q", "main"]);
    repo.full(&[]);
    assert_eq!(grades(&repo), ["observed"]);

    repo.git(&["mv", "bank.py", "fees.py"]);
    edit(
        &repo.root.join("fees.py"),
        "def round_fee",
        "import os\ndef round_fee",
    );
    edit(&repo.root.join("app.py"), "bank", "fees");
    assert_eq!(
        claims(&repo, &["list"]).json()["claims"][0]["grade"],
        "observed"
    );
    repo.commit("Rename the bank");
    repo.full(&[]);
    assert_eq!(
        (grades(&repo), repo.verify().code),
        (vec!["observed".to_owned()], 0)
    );
    assert!(repo.page("claims.md").contains("`fees.py:L3`"));
}

#[test]
fn without_git_a_claim_follows_a_file_that_moved_unchanged() {
    let repo = Repo::folder(BANK);
    repo.full(&[]);
    observe(&repo, "Fees round down", "bank.py:2");
    std::fs::rename(repo.root.join("bank.py"), repo.root.join("fees.py")).unwrap();
    let claim = claims(&repo, &["list"]).json()["claims"][0].clone();
    assert_eq!(
        [&claim["grade"], &claim["anchors"][0]["file"]],
        ["observed", "fees.py"]
    );
}

#[test]
fn a_claim_shows_no_secret_of_its_lines_even_if_an_earlier_release_stored_one() {
    let repo = Repo::with_cid(&format!("{BANK}-- .env --\nLOGIN=quokkaone\n"));
    observe(&repo, "The login is set", ".env:1");
    assert!(!repo.page("claims.jsonl").contains("quokka"));

    edit(
        &repo.out.join("claims.jsonl"),
        "LOGIN=[REDACTED]",
        "LOGIN=quokkaone",
    );
    let listed = claims(&repo, &["list"]);
    assert_eq!(listed.json()["claims"][0]["grade"], "observed");
    let shown = listed.stdout + &repo.run(&["export", "--sot", "src", "--cid", "out"]).stdout;
    assert_eq!(
        (
            shown.matches("LOGIN=[REDACTED]").count(),
            shown.contains("quokka")
        ),
        (2, false)
    );
}

#[test]
fn a_claim_stops_being_observed_when_its_line_is_inside_a_comment() {
    let repo =
        Repo::with_cid("-- main.js --\nfunction total(a) {\n  return a * 100;\n}\ntotal(1);\n");
    observe(&repo, "Totals are in cents", "main.js:2");
    edit(
        &repo.root.join("main.js"),
        "  return a * 100;\n",
        "  /*\n  return a * 100;\n  */\n",
    );
    assert_eq!(
        claims(&repo, &["list"]).json()["claims"][0]["grade"],
        "unverified"
    );
}
