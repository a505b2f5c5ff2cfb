//! Decisions: how they are given, kept and shared.

use std::fs;

use crate::json::{Json, list, text};
use crate::repo::{Repo, Run, TOOL, edit};

const TEAM: &str = ".coderec/decisions.jsonl";

fn stored(repo: &Repo, args: &[&str]) -> Run {
    repo.run(&[args, &["--sot", "src", "--cid", "out"]].concat())
}

fn finding(all: &Json, is: impl Fn(&Json) -> bool) -> Json {
    list(&all["findings"])
        .iter()
        .find(|finding| is(finding))
        .unwrap()
        .clone()
}

fn discount(repo: &Repo) -> String {
    text(
        &finding(&repo.cid(), |finding| {
            finding.optional_text("symbol") == Some("discount")
        })["id"],
    )
    .to_owned()
}

/// Each open finding's file and decision, in the order of files.
fn decisions(repo: &Repo) -> Vec<String> {
    let reply = stored(repo, &["triage", "--json"]).json();
    let mut all: Vec<_> = list(&reply["findings"])
        .iter()
        .map(|row| {
            format!(
                "{} {}",
                text(&row["file"]),
                row.optional_text("decision").unwrap_or_default()
            )
        })
        .collect();
    all.sort();
    all
}

fn share(repo: &Repo) -> String {
    let lines = stored(repo, &["export"]).stdout;
    repo.write(
        TEAM,
        fs::read_to_string(repo.root.join(TEAM)).unwrap_or_default() + &lines,
    );
    lines
}

#[test]
fn a_decision_survives_moved_lines_renames_a_namesake_and_an_editor() {
    let repo = Repo::with_cid(TOOL);
    let id = discount(&repo);
    assert_eq!(
        stored(
            &repo,
            &[
                "triage",
                &id.to_lowercase(),
                "aCCept",
                "--why",
                "For the | sale."
            ]
        )
        .code,
        0
    );
    assert_eq!(repo.verify().json()["result"], "VALID");
    let padded = repo
        .page("triage.md")
        .replace(" | ", "    |   ")
        .replace("---", ":-------:")
        .replace('\n', "\r\n");
    fs::write(repo.out.join("triage.md"), format!("\u{feff}{padded}")).unwrap();

    repo.git(&["mv", "src/cart.js", "src/basket.js"]);
    edit(&repo.root.join("src/main.js"), "./cart.js", "./basket.js");
    edit(&repo.root.join("src/basket.js"), "export", "\nexport");
    repo.commit("Rename");
    assert_eq!(repo.full(&[]).json()["result"], "VALID");
    assert_eq!(
        (discount(&repo), &decisions(&repo)[0]),
        (id, &"src/basket.js ACCEPT".to_owned())
    );

    edit(
        &repo.root.join("src/text.js"),
        "export",
        "export function discount() {}\nexport",
    );
    repo.commit("Add a namesake");
    repo.full(&[]);
    repo.git(&["mv", "src/basket.js", "src/bag.js"]);
    edit(&repo.root.join("src/main.js"), "./basket.js", "./bag.js");
    repo.commit("Rename again");
    assert_eq!(repo.full(&[]).json()["result"], "VALID");
    assert_eq!(
        decisions(&repo),
        [
            "src/bag.js ACCEPT",
            "src/kit/knob.js ",
            "src/kit/lever [old].js ",
            "src/text.js "
        ]
    );
    assert!(
        repo.page("triage.md")
            .contains(r"| ACCEPT | For the \| sale. |")
            && !repo.page("triage.md").contains("## Resolved")
    );
    assert!(!repo.page("README.md").contains("bag.js:L6"));
}

#[test]
fn a_decision_on_a_group_goes_to_its_present_findings_alone() {
    let repo = Repo::with_cid(TOOL);
    edit(
        &repo.out.join("triage.md"),
        "2 unused files in `src/kit` |  |  |",
        "2 unused files in `src/kit` | defer | Until spring. |",
    );
    repo.full(&[]);
    repo.write("src/kit/switch.js", "export const flip = 1;\n");
    repo.commit("Add a switch");
    assert_eq!(repo.full(&[]).json()["result"], "VALID");
    assert_eq!(
        decisions(&repo)[1..],
        [
            "src/kit/knob.js DEFER",
            "src/kit/lever [old].js DEFER",
            "src/kit/switch.js "
        ]
    );

    let group =
        finding(&repo.cid(), |finding| finding["rule"] == "unused-file")["group"]["id"].clone();
    assert_eq!(
        list(&stored(&repo, &["triage", text(&group), "fix", "--json"]).json()["findings"]).len(),
        3
    );
    assert_eq!(
        repo.page("triage.md")
            .matches("| FIX | Until spring. |")
            .count(),
        2
    );
}

#[test]
fn a_check_with_no_cid_honours_what_the_team_committed() {
    let repo = Repo::with_cid(TOOL);
    let why = format!("See {}/src/cart.js.", repo.root.display());
    for (finding, decision) in list(&repo.cid()["findings"])
        .iter()
        .zip(["accept", "defer", "fix"])
    {
        stored(
            &repo,
            &["triage", text(&finding["id"]), decision, "--why", &why],
        );
    }
    let lines = share(&repo);
    assert!(
        lines.lines().count() == 3
            && lines.contains("See src/cart.js.")
            && !lines.contains(repo.root.to_str().unwrap()),
        "{lines}"
    );
    assert_eq!(share(&repo), "");
    assert_eq!(
        repo.full(&[]).json()["result"],
        "VALID",
        "the folder does not make the tree dirty"
    );
    assert_eq!(
        repo.findings(&["--fail-on", "low"]).code,
        1,
        "FIX still fails"
    );

    stored(
        &repo,
        &["triage", text(&repo.cid()["findings"][2]["id"]), "accept"],
    );
    assert_eq!(share(&repo).lines().count(), 1);
    fs::remove_dir_all(&repo.out).unwrap();
    assert_eq!(
        repo.findings(&["--fail-on", "low"]).json()["result"],
        "PASS"
    );
    repo.full(&[]);
    assert!(
        repo.page("triage.md")
            .contains("| ACCEPT: See src/cart.js. |")
            && repo
                .page("decision_register.md")
                .contains("See src/cart.js.")
    );
}

#[test]
fn a_later_line_overrules_a_decision_that_was_shared() {
    let repo = Repo::with_cid(TOOL);
    let id = discount(&repo);
    stored(&repo, &["triage", &id, "accept"]);
    let first = share(&repo);
    repo.write(
        TEAM,
        format!("{first}{{\"type\":\"claim\"}}\n{{\"id\":\"{id}\",\"decision\":\"fix\"}}"),
    );
    assert_eq!(
        (decisions(&repo)[0].as_str(), share(&repo).as_str()),
        ("src/cart.js FIX", "")
    );

    stored(&repo, &["triage", &id, "accept"]);
    assert_eq!(decisions(&repo)[0], "src/cart.js ACCEPT");
    assert_eq!(share(&repo), format!("\n{first}"));
}

#[test]
fn what_cannot_be_understood_stops_every_command_and_stays() {
    let repo = Repo::with_cid(TOOL);
    let id = discount(&repo);
    let file = repo.out.join("triage.md");
    let good = edit(&file, "|  |  |", "| maybe |  |");
    let broken = repo.page("triage.md");
    let line = good
        .lines()
        .position(|line| line.ends_with("|  |  |"))
        .unwrap()
        + 1;
    for run in [
        repo.full(&[]),
        stored(&repo, &["triage", &id, "fix"]),
        stored(&repo, &["export"]),
        stored(&repo, &["findings"]),
    ] {
        assert!(
            run.code == 2 && run.stderr.contains(&format!("line {line}: \"maybe\"")),
            "{}",
            run.stderr
        );
    }
    assert_eq!(repo.page("triage.md"), broken);

    fs::write(&file, good).unwrap();
    assert_eq!(
        [
            stored(&repo, &["triage", "D-00000000", "fix"]).code,
            stored(&repo, &["triage", &id, "later"]).code
        ],
        [2, 2]
    );
    for lines in [
        "\n<<<<<<< HEAD\n",
        "\n[]\n",
        "\n{\"id\":\"D-1\",\"decision\":\"no\"}\n",
    ] {
        repo.write(TEAM, lines);
        let run = repo.findings(&[]);
        assert!(
            run.code == 2 && run.stderr.contains("decisions.jsonl: line 2: "),
            "{}",
            run.stderr
        );
    }
}

#[test]
fn a_shared_decision_can_be_taken_back() {
    let repo = Repo::with_cid(TOOL);
    let id = discount(&repo);
    stored(&repo, &["triage", &id, "accept"]);
    stored(&repo, &["triage", &id, "undecided"]);
    assert_eq!(
        (decisions(&repo)[0].as_str(), share(&repo).as_str()),
        ("src/cart.js ", "")
    );

    stored(&repo, &["triage", &id, "accept"]);
    share(&repo);
    stored(&repo, &["triage", &id, "undecided"]);
    assert!(share(&repo).contains("UNDECIDED"));
    fs::remove_dir_all(&repo.out).unwrap();
    repo.full(&[]);
    assert_eq!(decisions(&repo)[0], "src/cart.js ");
}

#[test]
fn a_file_that_would_be_rewritten_is_refused_if_it_has_malformed_bytes() {
    let repo = Repo::with_cid(TOOL);
    let id = discount(&repo);
    let deciding = ["triage", &id, "accept", "--why", "For the sale."];
    let claiming = ["claims", "add", "A guess", "--grade", "unverified"];
    for (name, args) in [("triage.md", deciding), ("claims.jsonl", claiming)] {
        let file = repo.out.join(name);
        let sound = fs::read(&file).unwrap_or_default();
        let latin1 = [b"caf\xe9\n", &sound[..]].concat();
        fs::write(&file, &latin1).unwrap();
        let run = stored(&repo, &args);
        assert_eq!(run.code, 2);
        assert!(
            run.stderr.contains(&format!(
                "{name}: line 1 is not valid UTF-8; save it as UTF-8"
            )),
            "{}",
            run.stderr
        );
        assert_eq!(fs::read(&file).unwrap(), latin1);
        fs::write(&file, sound).unwrap();
    }
}
