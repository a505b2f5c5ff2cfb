//! The SARIF logs of `findings`, `hunt`, `check` and `verify`, as GitHub code scanning reads them.

use crate::json::{Json, list, text};
use crate::repo::{BANK, Repo, TOOL, edit};

/// The one run in the log of a command.
fn sarif_run(repo: &Repo, args: &[&str]) -> Json {
    let log = repo.run(&[args, &["--format", "sarif"]].concat()).json();
    assert_eq!(
        (text(&log["version"]), list(&log["runs"]).len()),
        ("2.1.0", 1)
    );
    log["runs"][0].clone()
}

fn location(result: &Json) -> &Json {
    &result["locations"][0]["physicalLocation"]
}

fn files(run: &Json) -> Vec<&str> {
    let mut files: Vec<&str> = list(&run["results"])
        .iter()
        .map(|result| text(&location(result)["artifactLocation"]["uri"]))
        .collect();
    files.sort_unstable();
    files
}

fn decide(repo: &Repo, id: &str, decision: &str) {
    let run = repo.ask(&[
        "triage",
        id,
        decision,
        "--why",
        "It is known.",
        "--cid",
        "out",
    ]);
    assert_eq!(run.code, 0);
}

#[test]
fn every_log_has_its_own_category_and_all_that_github_requires() {
    let unreachable = "def unused():\n    return 1\n    print(1)\n";
    let archive = format!("\n{BANK}-- a.md --\n[a](gone.md)\n-- tax.py --\n{unreachable}");
    let repo = Repo::new(&archive.replace("\n-- ", "\n-- apps/my bank/"));
    let root = "src/apps/my bank";
    repo.run(&["full", root, "--out", "out"]);
    edit(
        &repo.out.join("system_map.md"),
        "\n## ",
        "\nSee `gone.js:L1`.\n\n## ",
    );
    let cases: [(&[&str], &str); 7] = [
        (&["findings", "--sot", "src"], "coderec/findings/"),
        (
            &["findings", "--sot", root],
            "coderec/findings/apps/my%20bank/",
        ),
        (&["check", "--sot", root], "coderec/check/apps/my%20bank/"),
        (
            &["check", "refs", "leaks", "--sot", "src"],
            "coderec/check+refs+leaks/",
        ),
        (
            &["verify", "--sot", root, "--cid", "out"],
            "coderec/verify/apps/my%20bank/",
        ),
        (
            &["hunt", "--sot", root, "--out", "hunted"],
            "coderec/hunt/apps/my%20bank/",
        ),
        (
            &["hunt", "app.py", "--bugs", "--sot", root, "--out", "hunted"],
            "coderec/hunt+app.py+bugs/apps/my%20bank/",
        ),
    ];
    for (args, id) in cases {
        let run = sarif_run(&repo, args);
        assert_eq!(run["automationDetails"]["id"], id);
        assert!(!list(&run["results"]).is_empty(), "{id}");
        for result in list(&run["results"]) {
            let rule =
                &run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
            assert_eq!(rule["id"], result["ruleId"]);
            for field in ["shortDescription", "fullDescription"] {
                assert!(
                    (1..=1024).contains(&text(&rule[field]["text"]).len()),
                    "{rule}"
                );
            }
            let region = &location(result)["region"];
            let column = |name: &str| region[name].as_u64().unwrap();
            assert!(
                column("startColumn") >= 1 && column("endColumn") > column("startColumn"),
                "{id}: {region}"
            );
        }
    }
}

#[test]
fn columns_span_the_text_of_the_line_in_utf_16() {
    let repo = Repo::folder(TOOL);
    repo.write("a.md", "Title\r\n\r\n  😀 [a](gone.md) \r\n");
    let run = sarif_run(&repo, &["check", "refs", "--sot", "src"]);
    assert_eq!(run["columnKind"], "utf16CodeUnits");
    assert_eq!(
        location(&run["results"][0])["region"],
        json!({"startLine": 3, "startColumn": 3, "endLine": 3, "endColumn": 18})
    );
}

#[test]
fn paths_are_encoded_and_brackets_make_no_link() {
    let run = sarif_run(&Repo::new(TOOL), &["findings", "src"]);
    assert_eq!(
        files(&run),
        [
            "src/cart.js",
            "src/kit/knob.js",
            "src/kit/lever%20%5Bold%5D.js"
        ]
    );
    assert!(
        list(&run["results"])
            .iter()
            .any(|result| text(&result["message"]["text"]).contains(r"lever \[old\].js"))
    );
}

#[test]
fn what_is_exempt_accepted_or_deferred_is_left_out() {
    let config = "[[exempt]]\nsymbol = 'discount'\nreason = 'For the sale.'\n[[exempt]]\nrule = 'refs'\nreason = 'Soon.'";
    let repo = Repo::with_cid(&format!(
        "{TOOL}-- a.md --\n[a](gone.md)\n-- coderec.toml --\n{config}\n"
    ));
    let args = ["findings", "src", "--cid", "out"];
    assert_eq!(
        files(&sarif_run(&repo, &["check", "--sot", "src"])),
        [""; 0]
    );
    for (remaining, decision) in [(2, "accept"), (1, "defer")] {
        let run = sarif_run(&repo, &args);
        assert_eq!(files(&run).len(), remaining, "{run}");
        let id = text(&run["results"][0]["partialFingerprints"]["coderecId/v1"]);
        decide(&repo, id, decision);
    }
    assert_eq!(files(&sarif_run(&repo, &args)), [""; 0]);
}

#[test]
fn a_hunt_leaves_what_is_waived_out_of_its_reply_and_its_file() {
    for decision in ["accept", "defer"] {
        let repo = Repo::with_cid(BANK);
        let args = ["hunt", "--sot", "src", "--out", "out"];
        let before = sarif_run(&repo, &args);
        assert_eq!(files(&before), ["app.py", "bank.py"]);
        let id = text(&before["results"][0]["partialFingerprints"]["coderecId/v1"]);
        decide(&repo, id, decision);
        let after = sarif_run(&repo, &args);
        assert_eq!(files(&after), ["bank.py"]);
        assert_eq!(Json::parse(&repo.page("hunt/hunt.sarif"))["runs"][0], after);
    }
}

#[test]
fn past_the_limit_the_gravest_results_are_kept_and_the_rest_are_counted() {
    let rule = |call: &str, severity: &str| {
        format!(
            "[[rule]]\nname = 'no-{call}'\npattern = '{call}'\nreason = 'No.'\nseverity = '{severity}'\n"
        )
    };
    let repo = Repo::folder(&format!(
        "-- coderec.toml --\n{}{}",
        rule("print", "low"),
        rule("eval", "medium")
    ));
    for file in 0..51 {
        let lines: String = (0..100)
            .map(|line| format!("print({file}, {line})\n"))
            .collect();
        repo.write(&format!("part{file}.py"), lines);
    }
    repo.write("z.py", "eval(input())\n");
    let all = repo.findings(&[]).subjects().len();
    let reply = repo.run(&["findings", "src", "--format", "sarif"]);
    let run = &reply.json()["runs"][0];
    assert_eq!((files(run).len(), files(run).last()), (5000, Some(&"z.py")));
    assert_eq!(run["properties"]["omittedResults"], all - 5000);
    let notice = text(&run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"]);
    assert!(
        notice.contains(&format!("leaves out {}", all - 5000)) && reply.stderr.contains(notice),
        "{notice}"
    );
}

#[test]
fn the_paths_of_verify_are_based_on_the_cid() {
    let repo = Repo::with_cid(TOOL);
    let args = ["verify", "--sot", "src", "--cid", "out"];
    assert_eq!(files(&sarif_run(&repo, &args)), [""; 0]);
    edit(
        &repo.out.join("system_map.md"),
        "\n## ",
        "\nSee `gone.js:L1`.\n\n## ",
    );
    assert_eq!(
        repo.run(&[&args[..], &["--format", "sarif"]].concat()).code,
        1
    );
    let run = sarif_run(&repo, &args);
    assert_eq!(run["results"][0]["level"], "error");
    assert_eq!(
        location(&run["results"][0])["artifactLocation"],
        json!({"uri": "system_map.md", "uriBaseId": "CID"})
    );
    let base = text(&run["originalUriBaseIds"]["CID"]["uri"]);
    let scratch = repo.scratch.path().file_name().unwrap().to_string_lossy();
    assert!(
        base.starts_with("file:///") && base.ends_with(&format!("/{scratch}/out/")),
        "{base}"
    );
}
