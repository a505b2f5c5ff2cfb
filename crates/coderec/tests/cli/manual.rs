//! First contact: the bare command, the help, the manual, and an address in place of a folder.

use crate::json::text;
use crate::repo::{Repo, TOOL};

#[test]
fn the_bare_command_says_what_to_run() {
    let run = Repo::folder("").run(&[]);
    assert!(
        run.code == 0 && run.stdout.contains("coderec full . --open"),
        "{}",
        run.stderr
    );
}

#[test]
fn every_command_has_an_example_a_part_of_the_manual_and_completions() {
    let repo = Repo::folder("");
    let help = |path: &[&str]| repo.run(&[path, &["--help"]].concat()).stdout;
    let manual = repo.run(&["man"]).stdout;
    let completions = repo.run(&["completions", "fish"]).stdout;
    let mut left = vec![Vec::<String>::new()];
    let mut seen = 0;
    while let Some(path) = left.pop() {
        let said = help(&path.iter().map(String::as_str).collect::<Vec<_>>());
        let written = path.join(" ");
        let example = said.split_once("\nExample").unwrap_or_default().1;
        assert!(example.contains(&format!("coderec {written}")), "{said}");
        assert!(path.last().is_none_or(
            |name| manual.contains(&format!(".SS {written}\n")) && completions.contains(name)
        ));
        let listed = said
            .split_once("Commands:\n")
            .unwrap_or_default()
            .1
            .lines()
            .take_while(|line| !line.is_empty());
        let names = listed
            .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
            .filter(|name| !["", "help"].contains(name));
        left.extend(names.map(|name| [&path[..], &[name.to_owned()]].concat()));
        seen += 1;
    }
    assert!(seen > 25, "{seen}");
}

#[test]
fn an_address_is_cloned_and_brought_up_to_date() {
    let repo = Repo::new(TOOL);
    let address = format!("file://{}", repo.root.display());
    let full = |address: &str| repo.run(&["full", address, "--out", "out", "--json"]);
    assert_eq!(full(&address).verdict(), ("VALID".into(), 0, vec![]));
    repo.write("src/later.js", "export const later = 1;\n");
    repo.commit("Add a file");
    assert_eq!(full(&address).code, 0);
    assert!(repo.page("coherence_report.md").contains("src/later.js"));
    assert!(text(&repo.cid()["metadata"]["sot_root"]).contains("clones"));
    let refused = full(&format!("{address}-gone"));
    assert!(
        refused.code == 2 && refused.stderr.contains("clone"),
        "{}",
        refused.stderr
    );
}

#[test]
fn timings_name_each_phase() {
    let run = Repo::new(TOOL).ask(&["map", "--timings"]);
    assert!(
        run.stderr.starts_with("timing: Listing files: ") && run.stderr.contains(" s of CPU"),
        "{}",
        run.stderr
    );
}
