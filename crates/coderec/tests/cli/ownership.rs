//! An output folder belongs to one repository, and what people put there stays.

use std::fs;
use std::path::Path;

use crate::json::{list, text};
use crate::repo::{BANK, Repo, Run, TOOL, contents, edit};

/// Every command that reads or writes an output folder, with the flag that names it.
const COMMANDS: [&[&str]; 14] = [
    &["map", "--out"],
    &["full", "--out"],
    &["cartography", "--out"],
    &["scope", ".", "--force-scope", "--out"],
    &["mechanisms", "--out"],
    &["hunt", "--out"],
    &["hunt", "--run-dir"],
    &["verify", "--write", "--cid"],
    &["gc", "--stale-days", "0", "--cid"],
    &["findings", "--cid"],
    &["triage", "--cid"],
    &["export", "--cid"],
    &["claims", "list", "--cid"],
    &[
        "claims",
        "add",
        "It is so",
        "--grade",
        "unverified",
        "--cid",
    ],
];

fn on(repo: &Repo, command: &[&str], folder: &Path) -> Run {
    repo.ask(&[command, &[folder.to_str().unwrap()]].concat())
}

fn is_refused(run: &Run) -> bool {
    run.code == 2 && run.stderr.contains("another repository")
}

/// Whether `repo` takes the CID of `other` for its own.
fn accepts(repo: &Repo, other: &Repo) -> bool {
    let run = on(repo, &["triage", "--cid"], &other.out);
    assert!(run.code == 0 || is_refused(&run), "{}", run.stderr);
    run.code == 0
}

#[test]
fn every_command_refuses_the_output_of_another_repository() {
    let ours = Repo::new(&format!("{BANK}-- own.py --\n"));
    for writer in [&["full"][..], &["hunt"], &["mechanisms"]] {
        let theirs = Repo::new(BANK);
        on(&theirs, &[writer, &["--out"]].concat(), &theirs.out);
        let before = contents(&theirs.out);
        for command in COMMANDS {
            let run = on(&ours, command, &theirs.out);
            assert!(
                is_refused(&run),
                "{command:?} after {writer:?}: {}",
                run.stderr
            );
        }
        assert!(contents(&theirs.out) == before);
        // The first format has no manifest.
        fs::remove_file(theirs.out.join(".coderec-output.json")).unwrap();
        assert!(is_refused(&on(&ours, &["hunt", "--out"], &theirs.out)));
        assert_eq!(
            on(&theirs, &[writer, &["--out"]].concat(), &theirs.out).stderr,
            ""
        );
    }
}

#[test]
fn a_cid_of_another_repository_in_the_current_folder_is_not_read_and_can_be_adopted() {
    let repo = Repo::new(TOOL);
    let other = Repo::new(&format!("{TOOL}-- more.txt --\n"));
    let theirs = |args: &[&str]| {
        repo.run(&[args, &["--sot", other.root.to_str().unwrap(), "--json"]].concat())
    };
    let id = repo.findings(&[]).json()["findings"][0]["id"].clone();
    repo.ask(&["full"]);
    repo.ask(&["triage", text(&id), "accept"]);
    assert!(
        theirs(&["findings"]).json()["findings"][0]
            .get("decision")
            .is_none()
    );
    assert!(is_refused(&theirs(&["export"])) && is_refused(&theirs(&["full"])));
    assert_eq!(theirs(&["full", "--adopt"]).code, 0);
    assert_eq!(
        theirs(&["findings"]).json()["findings"][0]["decision"],
        "ACCEPT"
    );
}

/// A clone of `template` in a folder `name`, with a commit of its own.
fn project_from(template: &Repo, name: &str) -> Repo {
    let mut project = template.clone_with(&[]);
    project.write("name.txt", name);
    project.commit("Start a project");
    project.rename(name);
    project
}

#[test]
fn two_projects_from_one_template_are_two_repositories() {
    let template = Repo::new(TOOL);
    let alpha = project_from(&template, "alpha");
    let beta = project_from(&template, "beta");
    assert_eq!(alpha.full(&[]).code, 0);
    assert!(!accepts(&beta, &alpha));
    for project in [&alpha, &beta] {
        project.git(&["remote", "remove", "origin"]);
        project.git(&["reset", "-q", "--hard", "HEAD~"]);
    }
    alpha.full(&[]);
    assert!(
        !accepts(&beta, &alpha),
        "not even before they have commits of their own"
    );
}

#[test]
fn a_clone_and_a_worktree_are_the_same_repository() {
    let repo = Repo::with_cid(TOOL);
    assert!(accepts(&project_from(&repo, "second"), &repo));

    let mut worktree = Repo::folder("");
    worktree.rename("feature");
    repo.git(&["worktree", "add", "-q", worktree.root.to_str().unwrap()]);
    assert!(accepts(&worktree, &repo));

    repo.git(&["remote", "add", "origin", "git@example.com:acme/tool.git"]);
    repo.full(&[]);
    repo.commit("Move on");
    let runner = repo.clone_with(&["--depth=1"]);
    runner.git(&[
        "remote",
        "set-url",
        "origin",
        "https://ci:hush@example.com/acme/tool",
    ]);
    assert!(accepts(&runner, &repo));
    runner.git(&[
        "remote",
        "set-url",
        "origin",
        "https://example.com/acme/other",
    ]);
    assert!(!accepts(&runner, &repo));
}

fn from_inside(repo: &Repo, args: &[&str]) -> Run {
    Run::of(
        repo.command(&[args, &["--json"]].concat())
            .current_dir(&repo.root),
    )
}

fn first_decision(repo: &Repo) -> String {
    from_inside(repo, &["findings"]).json()["findings"][0]
        .optional_text("decision")
        .unwrap_or("undecided")
        .to_owned()
}

#[test]
fn a_renamed_folder_keeps_its_decisions_and_claims() {
    for mut repo in [Repo::new(TOOL), Repo::folder(TOOL)] {
        from_inside(&repo, &["full"]);
        let id = from_inside(&repo, &["triage"]).json()["findings"][0]["id"].clone();
        from_inside(&repo, &["triage", text(&id), "accept"]);
        from_inside(
            &repo,
            &[
                "claims",
                "add",
                "It is so",
                "--grade",
                "observed",
                "--anchor",
                "src/cart.js:1",
            ],
        );
        repo.rename("renamed");
        assert_eq!(first_decision(&repo), "ACCEPT");
        assert!(text(&from_inside(&repo, &["full"]).json()["out"]).contains("renamed-"));
        assert_eq!(first_decision(&repo), "ACCEPT");
        assert_eq!(
            list(&from_inside(&repo, &["claims", "list"]).json()["claims"]).len(),
            1
        );
    }
}

#[test]
fn another_repository_at_the_same_path_starts_afresh() {
    let repo = Repo::new(TOOL);
    let first = from_inside(&repo, &["full"]).json()["out"].clone();
    let id = from_inside(&repo, &["triage"]).json()["findings"][0]["id"].clone();
    from_inside(&repo, &["triage", text(&id), "accept"]);
    fs::remove_dir_all(repo.root.join(".git")).unwrap();
    repo.git(&["init", "-q"]);
    repo.commit("Start another project");
    assert_ne!(from_inside(&repo, &["full"]).json()["out"], first);
    assert_eq!(first_decision(&repo), "undecided");
}

#[test]
fn a_page_of_the_users_own_stops_a_run() {
    for (command, page) in [
        ("full", "README.md"),
        ("hunt", "hunt/report.md"),
        ("mechanisms", "mechanisms.md"),
    ] {
        let repo = Repo::new(BANK);
        on(&repo, &[command, "--out"], &repo.out);
        fs::write(repo.out.join(page), "# My own notes\n").unwrap();
        let run = on(&repo, &[command, "--out"], &repo.out);
        assert!(run.code == 2 && run.stderr.contains(page), "{}", run.stderr);
        assert_eq!(repo.page(page), "# My own notes\n");
    }
}

#[test]
fn an_edited_file_is_kept_and_named_but_other_line_ends_are_no_edit() {
    let repo = Repo::with_cid(BANK);
    repo.hunt(&[]);
    fs::write(
        repo.out.join("README.md"),
        repo.page("README.md").replace('\n', "\r\n"),
    )
    .unwrap();
    assert_eq!(repo.full(&[]).stderr, "");
    for (command, file) in [
        ("full", "modules/root.md"),
        ("full", "sources.tsv"),
        ("hunt", "hunt/hunt.sarif"),
    ] {
        edit(
            &repo.out.join(file),
            "\n",
            &format!("\nMy note on {file}\n"),
        );
        let run = on(&repo, &[command, "--out"], &repo.out);
        let copy = run.stderr.trim().rsplit(' ').next().unwrap();
        assert!(run.code == 0 && run.stderr.contains(file), "{}", run.stderr);
        assert!(
            fs::read_to_string(copy)
                .unwrap()
                .contains(&format!("My note on {file}"))
        );
        assert!(!repo.page(file).contains("My note"));
    }
}

/// Deletes the root of `repo`, and moves that of `other` to its path.
fn replace(repo: &Repo, other: &Repo) {
    fs::remove_dir_all(&repo.root).unwrap();
    fs::rename(&other.root, &repo.root).unwrap();
}

#[test]
fn a_sibling_from_one_template_at_the_same_path_is_another_repository_but_a_new_address_is_not() {
    let template = Repo::new(BANK);
    let [shop, billing] = ["shop", "billing"].map(|name| {
        let clone = template.clone_with(&[]);
        clone.git(&[
            "remote",
            "set-url",
            "origin",
            &format!("git@example.com:acme/{name}.git"),
        ]);
        clone
    });
    shop.full(&[]);
    shop.git(&[
        "remote",
        "set-url",
        "origin",
        "git@example.org:acme/shop.git",
    ]);
    assert!(accepts(&shop, &shop));
    replace(&shop, &billing);
    assert!(!accepts(&shop, &shop));
}

#[test]
fn without_git_a_folder_that_is_made_anew_is_known_by_its_files() {
    let repo = Repo::folder(TOOL);
    repo.full(&[]);
    replace(&repo, &Repo::folder(&format!("{TOOL}-- notes.md --\n")));
    assert!(accepts(&repo, &repo));
    replace(&repo, &Repo::folder(BANK));
    assert!(!accepts(&repo, &repo));
}

#[test]
fn the_answers_in_another_repositorys_folder_are_refused() {
    let [theirs, ours] = ["", "-- own.py --\n"].map(|more| Repo::new(&format!("{BANK}{more}")));
    let id = theirs.hunt(&[]).json()["findings"][0]["fingerprint"].clone();
    let answers = theirs.out.join("hunt/answers.jsonl");
    fs::write(
        &answers,
        json!({"type": "answer", "id": id, "answer": "intended"}).to_string(),
    )
    .unwrap();
    assert!(is_refused(
        &ours.hunt(&["--answers", answers.to_str().unwrap()])
    ));
}

#[test]
fn pages_of_which_no_digest_was_recorded_are_kept_once() {
    let repo = Repo::with_cid(TOOL);
    fs::remove_file(repo.out.join(".coderec-output.json")).unwrap();
    edit(&repo.out.join("system_map.md"), "\n", "\nMy note.\n");
    assert!(repo.full(&[]).stderr.contains("edited/earlier"));
    assert!(
        repo.page("edited/earlier/system_map.md")
            .contains("My note.")
    );
    assert!(!repo.full(&[]).stderr.contains("edited"));
}

#[test]
fn a_map_keeps_a_file_of_the_users_own_that_has_one_of_its_names() {
    let repo = Repo::new(TOOL);
    repo.write(".codemap/warnings.json", "{\"mine\": 1}");
    let run = repo.ask(&["map"]);
    let kept: Vec<Vec<u8>> = contents(&repo.root.join(".codemap/edited"))
        .into_values()
        .collect();
    assert_eq!(kept, [b"{\"mine\": 1}"]);
    assert!(
        run.stderr.contains("warnings.json had been edited"),
        "{}",
        run.stderr
    );
}
