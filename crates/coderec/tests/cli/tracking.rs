//! A decision or an answer follows its finding through a rename, and never passes to a namesake.

use std::fs;

use crate::json::{Json, list, text};
use crate::repo::{APP, Repo, edit};

const VALIDATE: &str = "export function validate() { return 5; }\n";
const TEAM: &str = ".coderec/decisions.jsonl";

/// The app with an unused `validate` in `cart.js`, which is accepted in its CID.
fn accepted(make: fn(&str) -> Repo) -> Repo {
    let repo = make(&format!("{APP}{VALIDATE}"));
    repo.full(&[]);
    let id = repo.cid()["findings"][0]["id"].clone();
    assert_eq!(
        repo.ask(&[
            "triage",
            text(&id),
            "accept",
            "--why",
            "Host",
            "--cid",
            "out"
        ])
        .code,
        0
    );
    repo
}

/// Moves what the output folder has to the team's file.
fn share(repo: &Repo) {
    repo.write(
        TEAM,
        repo.run(&["export", "--sot", "src", "--cid", "out"]).stdout,
    );
    fs::remove_dir_all(&repo.out).unwrap();
}

/// Each finding's file and decision.
fn decisions(repo: &Repo, flags: &[&str]) -> Vec<String> {
    let reply = repo.findings(flags).json();
    let told = |finding: &Json| {
        format!(
            "{} {}",
            text(&finding["file"]),
            finding.optional_text("decision").unwrap_or("undecided")
        )
    };
    list(&reply["findings"]).iter().map(told).collect()
}

/// Puts the first `validate` to use, and adds an unused one to another file.
fn add_namesake(repo: &Repo) {
    repo.write(
        "src/pay.js",
        format!("export function pay() {{}}\n{VALIDATE}"),
    );
    repo.write(
        "src/index.js",
        "import { total, validate } from './cart.js';\nimport { pay } from './pay.js';\ntotal(validate(), pay());\n",
    );
    repo.commit("Add payments");
}

fn rename_cart(repo: &Repo) {
    fs::rename(
        repo.root.join("src/cart.js"),
        repo.root.join("src/basket.js"),
    )
    .unwrap();
    edit(&repo.root.join("src/index.js"), "cart", "basket");
}

#[test]
fn a_shared_decision_does_not_pass_to_a_namesake_and_since_shows_it() {
    let repo = accepted(Repo::new);
    share(&repo);
    add_namesake(&repo);
    assert_eq!(decisions(&repo, &[]), ["src/pay.js undecided"]);
    assert_eq!(
        decisions(&repo, &["--since", "HEAD~1"]),
        ["src/pay.js undecided"]
    );
}

#[test]
fn a_namesake_gets_a_row_of_its_own_and_the_first_decision_returns_with_its_finding() {
    let repo = accepted(Repo::new);
    add_namesake(&repo);
    assert_eq!(repo.full(&[]).verdict().0, "VALID");
    assert_eq!(
        decisions(&repo, &["--cid", "out"]),
        ["src/pay.js undecided"]
    );
    let id = repo.cid()["findings"][0]["id"].clone();
    repo.ask(&["triage", text(&id), "fix", "--cid", "out"]);
    assert_eq!(decisions(&repo, &["--cid", "out"]), ["src/pay.js FIX"]);
    repo.git(&["revert", "--no-edit", "HEAD"]);
    assert_eq!(repo.full(&[]).verdict().0, "VALID");
    assert_eq!(decisions(&repo, &["--cid", "out"]), ["src/cart.js ACCEPT"]);
}

#[test]
fn a_decision_does_not_pass_to_other_code_that_replaces_a_deleted_file() {
    let repo = accepted(Repo::new);
    share(&repo);
    fs::remove_file(repo.root.join("src/cart.js")).unwrap();
    repo.write(
        "src/pay.js",
        "export const pay = () => 1;\nexport function validate(card) { return card.ok; }\n",
    );
    repo.write("src/index.js", "import { pay } from './pay.js';\npay();\n");
    assert_eq!(decisions(&repo, &[]), ["src/pay.js undecided"]);
}

#[test]
fn a_decision_follows_a_rename_before_its_commit_in_a_shallow_clone_and_without_git() {
    let repo = accepted(Repo::new);
    share(&repo);
    repo.commit("Share a decision");
    rename_cart(&repo);
    let unedited = edit(&repo.root.join("src/basket.js"), "return 5", "return 6");
    assert_eq!(decisions(&repo, &[]), ["src/basket.js ACCEPT"]);
    assert_eq!(decisions(&repo, &["--since", "HEAD"]), [""; 0]);
    repo.write("src/basket.js", unedited);
    repo.commit("Rename the cart");
    assert_eq!(
        decisions(&repo.clone_with(&["--depth=1"]), &[]),
        ["src/basket.js ACCEPT"]
    );

    let folder = accepted(Repo::folder);
    rename_cart(&folder);
    folder.full(&[]);
    assert_eq!(
        decisions(&folder, &["--cid", "out"]),
        ["src/basket.js ACCEPT"]
    );
}

const SERVER: &str = r#"-- package.json --
{"name": "shop", "private": true, "scripts": {"start": "node main.js"}, "dependencies": {"express": "4.18.2"}}
-- main.js --
import './server.js';
-- server.js --
import { Pool } from 'pg';
import express from 'express';
const db = new Pool(), app = express();
app.get('/x', (req, res) => {
  db.query(`SELECT * FROM t WHERE a = '${req.query.d}'`);
  res.end();
});
app.listen(1);
"#;

#[test]
fn what_was_said_of_a_bug_follows_a_rename_and_not_a_copy() {
    for said in ["intended", "accept", "defer"] {
        let repo = Repo::new(SERVER);
        repo.full(&[]);
        let id = repo.hunt(&[]).json()["findings"][0]["fingerprint"].clone();
        if said == "intended" {
            fs::write(
                repo.scratch.path().join("answers"),
                json!({"id": id, "answer": said}).to_string(),
            )
            .unwrap();
            repo.hunt(&["--answers", "answers"]);
        } else {
            assert_eq!(
                repo.ask(&["triage", text(&id), said, "--cid", "out"]).code,
                0
            );
        }
        let fails = |repo: &Repo| repo.hunt(&["--fail-on", "high"]).code == 1;
        assert!(!fails(&repo), "{said}");

        repo.git(&["mv", "server.js", "api.js"]);
        repo.write("main.js", "import './api.js';\n");
        repo.commit("Rename the server");
        let shallow = repo.clone_with(&["--depth=1"]);
        shallow.write(
            TEAM,
            repo.run(&["export", "--sot", "src", "--cid", "out"]).stdout,
        );
        assert!(!fails(&shallow), "{said}");
        // The second run starts from what the first has filed under the new name.
        assert_eq!([fails(&repo), fails(&repo)], [false, false], "{said}");
        assert!(!repo.page("triage.md").contains("## Resolved"), "{said}");

        fs::copy(repo.root.join("api.js"), repo.root.join("admin.js")).unwrap();
        repo.write("main.js", "import './api.js';\nimport './admin.js';\n");
        assert!(fails(&repo), "{said}");
    }
}

#[test]
fn a_decision_follows_a_small_file_that_is_converted_to_another_language() {
    let repo = Repo::with_cid(&format!(
        "{}-- src/old.js --\nexport const f = (x) => x;\n",
        crate::repo::APP
    ));
    let id = repo.cid()["findings"][0]["id"].clone();
    repo.ask(&["triage", text(&id), "accept", "--cid", "out"]);
    repo.git(&["mv", "src/old.js", "src/old.ts"]);
    repo.write("src/old.ts", "export const f = (x: number): number => x;\n");
    repo.commit("Convert it");
    assert_eq!(decisions(&repo, &["--cid", "out"]), ["src/old.ts ACCEPT"]);
}

#[test]
fn an_answer_does_not_pass_to_the_same_line_in_the_handler_of_another_route() {
    let server = |route: &str, more: &str| {
        format!(
            "import express from 'express';\nimport {{ Pool }} from 'pg';\nconst db = new Pool(), app = express();\n\
             app.get({route}, async (req, res) => {{\n  await db.query(`SELECT * FROM t WHERE n = '${{req.query.n}}'`);\n\
             {more}}});\napp.listen(1);\n"
        )
    };
    let manifest = r#"{"main": "app.js", "dependencies": {"express": "4", "pg": "8"}}"#;
    let repo = Repo::new(&format!(
        "-- package.json --\n{manifest}\n-- app.js --\n{}",
        server("'/internal'", "")
    ));
    let id = repo.hunt(&[]).json()["findings"][0]["fingerprint"].clone();
    std::fs::write(
        repo.scratch.path().join("said.jsonl"),
        json!({"id": id, "answer": "intended"}).to_string(),
    )
    .unwrap();
    repo.hunt(&["--answers", "said.jsonl"]);
    repo.write("app.js", server("\"/internal\"", "  res.end();\n"));
    assert_eq!(repo.hunt(&[]).hunted(), ["interpolated-sql documented"]);
    repo.write("app.js", server("'/public'", ""));
    assert_eq!(repo.hunt(&[]).hunted(), ["interpolated-sql confirmed"]);
}
