//! The contract of each gate of `check`: its flags, its tokens and its exit codes.

use crate::json::{list, text};
use crate::repo::{Repo, TOOL, contents};

fn skill(name: &str) -> String {
    format!(
        "-- skills/a/SKILL.md --\n---\nname: {name}\ndescription: Reads a ledger of sales, and says which were refunded.\n---\n"
    )
}

#[test]
fn every_gate_keeps_one_convention() {
    let index =
        |rows: &str| format!("-- d/README.md --\n{rows}-- d/a.md --\n-- d/b.md --\n-- d/c.md --\n");
    let lines = |number: usize| format!("-- AGENTS.md --\n{}", "Rule.\n".repeat(number));
    let tasks =
        |name: &str| format!("-- Makefile --\nlint:\n-- README.md --\nRun `make {name}`.\n");
    let cases = [
        (
            "refs",
            "-- a.md --\n[a](a.md)\n".to_owned(),
            "-- a.md --\n[a](gone.md)\n".to_owned(),
        ),
        ("commands", tasks("lint"), tasks("docs")),
        ("frontmatter", skill("a"), skill("b")),
        (
            "routing",
            index("- [a](a.md)\n- [b](b.md)\n- [c](c.md)\n"),
            index("- [a](a.md)\n- [b](b.md)\n"),
        ),
        ("budget", lines(460), lines(561)),
        (
            "leaks",
            "-- a.md --\nIn ~/code.\n".to_owned(),
            "-- a.md --\nIn /home/zq7/code.\n".to_owned(),
        ),
    ];
    assert_eq!(cases.len(), coderec_rules::check::gates().len());
    for (gate, good, bad) in cases {
        for (archive, token, code) in [
            ("-- main.py --\n", "EMPTY", 3),
            (&good, "PASS", 0),
            (&bad, "FAIL", 1),
        ] {
            let repo = Repo::folder(archive);
            let before = contents(&repo.root);
            let run = repo.run(&["check", gate, "--sot", "src"]);
            let reply = repo.ask(&["check", gate]);
            assert!(
                run.stdout.ends_with(&format!("\nRESULT={token}\n"))
                    && (run.code, reply.code) == (code, code),
                "{gate}: {}",
                run.stdout
            );
            let reply = reply.json();
            let log = repo
                .run(&["check", gate, "--sot", "src", "--format", "sarif"])
                .json();
            assert_eq!(
                [
                    &reply["result"],
                    &reply["gates"][0]["result"],
                    &reply["gates"][0]["name"]
                ]
                .map(text),
                [token, token, gate]
            );
            assert_eq!(
                [
                    list(&reply["gates"][0]["findings"]).len(),
                    list(&log["runs"][0]["results"]).len()
                ],
                [usize::from(code == 1); 2]
            );
            assert!(contents(&repo.root) == before && !run.stdout.contains("zq7"));
        }
        let repo = Repo::folder(&format!(
            "{bad}-- coderec.toml --\n[[exempt]]\nrule = '{gate}'\nreason = 'it is known'\n"
        ));
        let reply = repo.ask(&["check", gate]).json();
        assert_eq!(
            [&reply["result"], &reply["gates"][0]["exempt"][0]["reason"]].map(text),
            ["PASS", "it is known"]
        );
    }
    assert_eq!(Repo::folder(TOOL).ask(&["check", "rfes"]).code, 2);
}

#[test]
fn a_soft_limit_warns_and_strict_makes_that_fatal() {
    // Each of these words is one token, and the imported file counts too.
    let repo = Repo::folder(&format!(
        "-- CLAUDE.md --\n@rules.md\n-- rules.md --\n{}\n",
        " word".repeat(13_100)
    ));
    let lenient = repo.ask(&["check", "budget"]);
    let strict = repo.ask(&["check", "budget", "--strict"]);
    assert_eq!(
        (lenient.code, strict.code, text(&strict.json()["result"])),
        (0, 1, "WARN")
    );
    assert!(
        lenient
            .stdout
            .contains("has 13,105 tokens with what it imports, over the soft limit of 13,000"),
        "{}",
        lenient.stdout
    );
}

#[test]
fn drift_in_a_document_is_a_contradiction_in_the_cid() {
    let repo = Repo::new(
        "-- README.md --\nRun `python sync.py --force`.\n\n[Use](#use)\n-- sync.py --\nimport argparse\nargparse.ArgumentParser().add_argument('--all')\n",
    );
    assert_eq!(repo.full(&[]).verdict().0, "VALID");
    let report = repo.page("coherence_report.md");
    assert!(
        report.contains("gives `sync.py` the flag `--force`, which its parser does not declare")
            && report.contains("which is no heading")
    );
}

#[test]
fn a_fault_that_a_file_repeats_is_one_line_of_text_and_all_in_json() {
    let repo = Repo::folder(&format!(
        "-- README.md --\n{}",
        "cd /Users/zq7/code\n".repeat(3)
    ));
    let said = repo.run(&["check", "leaks", "--sot", "src"]).stdout;
    assert!(
        said.matches("README.md:").count() == 1 && said.contains("Also on line 2"),
        "{said}"
    );
    assert_eq!(
        list(&repo.ask(&["check", "leaks"]).json()["gates"][0]["findings"]).len(),
        3
    );
}
