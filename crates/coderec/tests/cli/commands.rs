//! What the commands print, and where they look and write when they are not told.

use std::process::Stdio;

use crate::json::{list, text};
use crate::repo::{Repo, Run, SHOP};

#[test]
fn the_summary_fits_a_screen_and_ends_with_the_result() {
    let repo = Repo::new(SHOP);
    let run = repo.run(&["full", "src"]);
    assert!(
        run.stdout.lines().count() <= 24 && run.stdout.ends_with("\nRESULT=VALID\n"),
        "{}",
        run.stdout
    );
    assert!(run.stdout.contains("Shop sells tickets") && run.stderr.is_empty());
    assert_eq!(repo.run(&["verify", "--quiet"]).stdout, "RESULT=VALID\n");
}

#[test]
fn from_inside_the_root_the_cid_goes_to_the_data_folder() {
    let repo = Repo::new(SHOP);
    let inside =
        |command| Run::of(repo.command(&[command, "--json"]).current_dir(&repo.root)).json();
    assert!(text(&inside("full")["out"]).contains("home"));
    assert_eq!(inside("verify")["result"], "VALID");
}

#[test]
fn a_graph_prints_in_every_format() {
    let repo = Repo::folder("-- a/x.py --\n\nimport b.y\n-- b/y.py --\nz = 1\n");
    let print = |of, format| {
        repo.run(&["graph", of, "--sot", "src", "--format", format])
            .stdout
    };
    assert_eq!(
        repo.graph("imports", &[])["edges"],
        json!([{"from": "a/x.py", "to": "b/y.py", "line": 2, "kind": "import"}])
    );
    assert_eq!(
        print("imports", "tsv"),
        "from\tto\tline\tkind\na/x.py\tb/y.py\t2\timport\n"
    );
    assert_eq!(
        print("modules", "mermaid"),
        "flowchart LR\n  n0[\"a\"]\n  n1[\"b\"]\n  n0 -->|1| n1\n"
    );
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
    assert!(
        repo.cid()
            .as_object()
            .unwrap()
            .keys()
            .all(|key| schema["properties"].get(key).is_some())
    );
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let run = Run::of(
        Repo::folder("")
            .command(&["schema", "cid"])
            .stdout(Stdio::from(writer)),
    );
    assert_eq!((run.code, run.stderr.as_str()), (0, ""));
}

const CHAIN: &str = "-- a.py --\nfrom b import B\ndef top(unknown):\n  B().run()\n  unknown.end()\n\
    -- b.py --\nimport c\nclass B:\n  def run(self): c.last()\n  def end(self): pass\n\
    -- c.py --\ndef last(): pass\ndef run(): pass\n";

#[test]
fn a_call_edge_has_both_ends_a_kind_and_a_grade() {
    let graph = Repo::folder(CHAIN).graph("calls", &["b.py:3", "--direction", "out"]);
    let edge = json!({
        "from": "b.py", "line": 3, "caller": "B.run", "to": "c.py", "callee": "last", "callee_line": 1, "symbol": "last",
        "kind": "call", "grade": "observed", "via": "binding",
    });
    assert_eq!(
        (&graph["edges"], &graph["sites"]),
        (
            &json!([edge]),
            &json!({"bound": 3, "outside": 0, "unresolved": 1})
        )
    );
}

#[test]
fn every_graph_is_narrowed_to_what_lies_around_a_target() {
    let repo = Repo::folder(CHAIN);
    let ends = |of, more: &[&str], key| {
        list(&repo.graph(of, more)["edges"])
            .iter()
            .map(|entry| text(&entry[key]).to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(ends("calls", &["last"], "symbol"), ["last"]);
    assert_eq!(
        ends("calls", &["last", "--depth", "2"], "symbol"),
        ["B.run", "last"]
    );
    assert_eq!(
        ends("calls", &["b.py::B", "--direction", "in"], "kind"),
        ["call", "call", "dispatch"]
    );
    assert_eq!(
        ends(
            "imports",
            &[repo.root.join("c.py").to_str().unwrap()],
            "from"
        ),
        ["b.py"]
    );
    let shop = Repo::folder(SHOP).graph("modules", &["billing"]);
    assert_eq!(
        (&shop["order"], list(&shop["edges"]).len()),
        (&json!(["billing", "orders"]), 2)
    );
    let diagram = repo
        .run(&[
            "graph", "calls", "last", "--sot", "src", "--format", "mermaid",
        ])
        .stdout;
    assert_eq!(
        diagram,
        "flowchart LR\n  n0[\"B.run (b.py)\"]\n  n1[\"last (c.py)\"]\n  n0 --> n1\n"
    );
}

#[test]
fn a_target_that_is_unknown_or_ambiguous_is_refused() {
    let repo = Repo::folder(CHAIN);
    let refusal = |target| text(&repo.graph("calls", &[target])["error"]).to_owned();
    assert!(
        refusal("nothing").contains("names nothing")
            && refusal("a.py:99").contains("names nothing")
    );
    assert!(
        refusal("run").ends_with("b.py::B.run, c.py::run"),
        "{}",
        refusal("run")
    );
}

#[test]
fn unresolved_calls_are_counted_and_listed_on_request() {
    let repo = Repo::folder(CHAIN);
    assert!(
        repo.run(&["graph", "calls", "--sot", "src"])
            .stderr
            .contains("1 call site")
    );
    let listed = repo
        .run(&["graph", "calls", "--sot", "src", "--unresolved"])
        .stdout;
    assert_eq!(
        listed,
        "from\tline\tcaller\tname\tobstacle\na.py\t4\ttop\tend\treceiver\n"
    );
    assert_eq!(
        repo.run(&["graph", "modules", "--sot", "src", "--unresolved"])
            .code,
        2
    );
}

#[test]
fn a_language_that_is_not_parsed_is_sized_and_said_to_be_unread() {
    let repo = Repo::folder(&format!("{SHOP}-- app/main.swift --\nprint(1)\n"));
    repo.full(&[]);
    assert!(
        repo.page("README.md").contains("Swift (1 file) not parsed")
            && repo.page("modules/app.md").contains("1 file not parsed")
    );
}

#[test]
fn what_a_string_names_is_in_both_graphs() {
    let repo = Repo::folder(
        "-- app/settings.py --\nSENDER = 'app.mail.send'\n-- app/mail.py --\ndef send(): pass\n",
    );
    let import = &repo.graph("imports", &[])["edges"][0];
    let call = &repo.graph("calls", &[])["edges"][0];
    assert!(
        import["to"] == "app/mail.py" && import["kind"] == "convention",
        "{import}"
    );
    assert!(
        call["callee"] == "send" && call["kind"] == "reference",
        "{call}"
    );
}
