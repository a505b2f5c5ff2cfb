//! What the commands print, and where they look and write when they are not told.

use std::process::Stdio;

use serde_json::json;

use crate::repo::{Repo, Run, SHOP, text};

#[test]
fn the_summary_fits_a_screen_and_ends_with_the_result() {
    let repo = Repo::new(SHOP);
    let run = repo.run(&["full", "src"]);
    assert!(run.stdout.lines().count() <= 24 && run.stdout.ends_with("\nRESULT=VALID\n"), "{}", run.stdout);
    assert!(run.stdout.contains("Shop sells tickets") && run.stderr.is_empty());
    assert_eq!(repo.run(&["verify", "--quiet"]).stdout, "RESULT=VALID\n");
}

#[test]
fn from_inside_the_root_the_cid_goes_to_the_data_folder() {
    let repo = Repo::new(SHOP);
    let inside = |command| Run::of(repo.command(&[command, "--json"]).current_dir(&repo.root)).json();
    assert!(text(&inside("full")["out"]).contains("home"));
    assert_eq!(inside("verify")["result"], "VALID");
}

#[test]
fn a_graph_prints_in_every_format() {
    let repo = Repo::folder("-- a/x.py --\n\nimport b.y\n-- b/y.py --\nz = 1\n");
    let print = |of, format| repo.run(&["graph", of, "--sot", "src", "--format", format]).stdout;
    assert_eq!(
        repo.graph("imports", &[])["edges"],
        json!([{"from": "a/x.py", "to": "b/y.py", "line": 2, "kind": "import"}])
    );
    assert_eq!(print("imports", "tsv"), "from\tto\tline\tkind\na/x.py\tb/y.py\t2\timport\n");
    assert_eq!(print("modules", "mermaid"), "flowchart LR\n  n0[\"a\"]\n  n1[\"b\"]\n  n0 -->|1| n1\n");
    assert!(print("modules", "dot").contains("n0 -> n1"));
    assert_eq!(repo.graph("modules", &[])["order"], json!(["b", "a"]));
}

#[test]
fn bad_usage_is_one_json_document_too() {
    let run = Repo::folder("").run(&["full", "--nonsense", "--json"]);
    assert_eq!((run.code, text(&run.json()["result"])), (2, "ERROR"));
}

#[test]
fn the_schema_names_every_field_of_a_cid() {
    let repo = Repo::documented();
    let schema = repo.run(&["schema", "cid"]).json();
    assert!(repo.cid().as_object().unwrap().keys().all(|key| schema["properties"].get(key).is_some()));
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let run = Run::of(Repo::folder("").command(&["schema", "cid"]).stdout(Stdio::from(writer)));
    assert_eq!((run.code, run.stderr.as_str()), (0, ""));
}
