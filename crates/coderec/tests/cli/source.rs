//! What counts as the source, what pins it, and that it is left alone.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use coderec_session::{FullOptions, Listener, Progress, Session, SessionOptions, Status};
use coderec_source::StaleReason;

use crate::json::{list, text};
use crate::repo::{Repo, Run, SHOP, contents};

#[test]
fn a_folder_is_a_snapshot_whose_hash_follows_its_bytes() {
    let repo = Repo::folder("-- a.py --\n");
    let metadata = repo.full(&[]).json()["metadata"].clone();
    let line = format!("a.py\t{}\n", coderec_source::hash::Digest::of(""));
    assert_eq!(metadata["sot_mode"], "snapshot");
    assert_eq!(
        metadata["snapshot_hash"],
        coderec_source::hash::Digest::of(line).to_string()
    );
    repo.write("a.py", "x = 1\n");
    assert_eq!(
        repo.verify().json()["verification"]["stale_reason"],
        "CONTENT_CHANGED"
    );
}

#[test]
fn a_dirty_tree_is_refused_or_degraded() {
    let repo = Repo::new(SHOP);
    repo.write("new.ts", "export const a = 1\n");
    let refused = repo.full(&[]);
    assert!(
        refused.code == 2
            && refused.stderr.contains("--allow-dirty")
            && refused.stderr.lines().count() == 1
    );
    let allowed = repo.full(&["--allow-dirty"]).json();
    assert_eq!(
        [&allowed["result"], &allowed["verification"]["gate_status"]],
        ["DEGRADED", "VALID"]
    );
    repo.write("new.ts", "export const a = 1\n\n");
    assert_eq!(
        repo.verify().json()["verification"]["stale_reason"],
        "DIRTY_CONTENT_CHANGED"
    );
    assert_eq!(
        repo.full(&["--sot-mode", "snapshot"]).json()["result"],
        "VALID"
    );
}

#[test]
fn line_endings_and_a_sparse_checkout_are_not_dirt() {
    let repo = Repo::new(&format!("{SHOP}-- .gitattributes --\n*.ts text eol=crlf\n"));
    fs::remove_file(repo.root.join("main.ts")).unwrap();
    repo.git(&["checkout", "main.ts"]);
    assert!(
        fs::read_to_string(repo.root.join("main.ts"))
            .unwrap()
            .contains("\r\n")
    );
    repo.git(&["sparse-checkout", "set", "orders", "billing"]);
    assert_eq!(repo.full(&[]).json()["result"], "VALID");
}

#[cfg(unix)]
#[test]
fn no_byte_changes_and_no_configured_program_runs() {
    use std::os::unix::fs::PermissionsExt;

    let repo = Repo::new(&format!(
        "{SHOP}-- .gitattributes --\n*.ts filter=spy diff=spy\n"
    ));
    let spy = repo.scratch.path().join("spy");
    let trace = repo.scratch.path().join("trace");
    let hook = repo.root.join(".git/hooks/post-index-change");
    fs::create_dir_all(hook.parent().unwrap()).unwrap();
    for program in [&spy, &hook] {
        fs::write(
            program,
            format!("#!/bin/sh\ntouch '{}'\nexit 1\n", trace.display()),
        )
        .unwrap();
        fs::set_permissions(program, fs::Permissions::from_mode(0o755)).unwrap();
    }
    for key in [
        "core.fsmonitor",
        "core.pager",
        "filter.spy.clean",
        "filter.spy.smudge",
        "diff.spy.textconv",
        "diff.external",
        "gpg.program",
    ] {
        repo.git(&["config", key, spy.to_str().unwrap()]);
    }
    // A new time on the same bytes makes git read the file again, and refresh its index.
    let file = fs::File::options()
        .write(true)
        .open(repo.root.join("main.ts"))
        .unwrap();
    file.set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(1_000_000))
        .unwrap();
    let before = contents(&repo.root);
    assert_eq!(repo.full(&[]).json()["result"], "VALID");
    assert_eq!(repo.verify().code, 0);
    assert_eq!(
        list(&repo.graph("imports", &["--rev", "HEAD"])["edges"]).len(),
        3
    );
    assert!(contents(&repo.root) == before && !trace.exists());
    repo.git(&["status"]);
    assert!(trace.exists(), "git itself would have run the program");
}

#[test]
fn submodules_are_entered_and_other_checkouts_are_listed() {
    let repo = Repo::new("-- a.py --\n-- .gitignore --\nclone/\ntree/\n");
    let library = Repo::new("-- b.py --\n");
    let url = library.root.to_str().unwrap();
    repo.git(&["submodule", "add", "-q", url, "library"]);
    repo.commit("Add a submodule");
    repo.git(&["clone", "-q", url, "clone"]);
    repo.git(&["worktree", "add", "-q", "tree"]);
    assert_eq!(repo.files(&[]), ["a.py", "library/b.py"]);
    assert_eq!(repo.files(&["--rev", "HEAD"]), ["a.py", "library/b.py"]);
    let reply = repo.full(&[]).json();
    let left_out: Vec<_> = list(&reply["metadata"]["left_out"])
        .iter()
        .map(|entry| text(&entry["path"]))
        .collect();
    assert_eq!(left_out, ["clone", "tree"]);
    repo.write("library/b.py", "x = 1\n");
    assert_eq!(repo.full(&[]).code, 2);
}

#[test]
fn a_root_may_be_a_folder_of_a_repository() {
    let repo = Repo::new("-- app/a.py --\n-- other.py --\n");
    repo.write("other.py", "x = 1\n");
    let reply = repo.run(&["full", "src/app", "--json"]).json();
    assert_eq!(
        [&reply["result"], &reply["metadata"]["sot_mode"]],
        ["VALID", "git"]
    );
}

#[test]
fn a_commit_is_read_without_the_working_tree() {
    let repo = Repo::new("-- a.py --\n");
    repo.write("b.py", "");
    assert_eq!(
        (repo.files(&[]).len(), repo.files(&["--rev", "HEAD"]).len()),
        (2, 1)
    );
}

#[cfg(unix)]
#[test]
fn links_are_followed_on_request_and_never_out_of_the_root() {
    let repo = Repo::folder("-- real/a.py --\n");
    let link = |target: &str, name: &str| {
        std::os::unix::fs::symlink(target, repo.root.join(name)).unwrap()
    };
    link("real/a.py", "b.py");
    link(".", "real/loop");
    assert_eq!(repo.files(&[]), ["real/a.py"]);
    assert_eq!(repo.files(&["--follow-symlinks"]), ["b.py", "real/a.py"]);
    fs::write(repo.scratch.path().join("outside.py"), "").unwrap();
    link("../outside.py", "c.py");
    assert_eq!(repo.full(&[]).json()["result"], "VALID");
    assert_eq!(repo.files(&["--follow-symlinks"]), ["b.py", "real/a.py"]);
    assert_eq!(
        repo.full(&["--follow-symlinks"]).verdict(),
        ("INVALID".into(), 1, vec![1])
    );
}

#[test]
fn an_ignore_file_that_removes_most_needs_consent() {
    let repo =
        Repo::folder("-- .coderecignore --\nold/\n-- a.py --\n-- old/b.py --\n-- old/c.py --\n");
    let refused = repo.full(&[]);
    assert!(
        refused.code == 2
            && refused.stderr.contains("2 of 3")
            && refused.stderr.contains("--accept-ignore")
    );
    assert_eq!(repo.files(&["--accept-ignore"]), ["a.py"]);
    assert_eq!(repo.full(&["--accept-ignore"]).code, 0);
    assert!(repo.page("system_map.md").contains("old/"));
}

#[test]
fn without_git_a_repository_is_a_snapshot() {
    let repo = Repo::new(SHOP);
    let reply = Run::of(repo.command(&["full", "src", "--json"]).env("PATH", "")).json();
    assert_eq!(
        [&reply["result"], &reply["metadata"]["sot_mode"]],
        ["VALID", "snapshot"]
    );
}

/// Adds a file to the source while the CID is being written.
struct Meddler(PathBuf);

impl Progress for Meddler {
    fn phase(&self, name: &str, _: usize) {
        if name == "Writing the CID" {
            fs::write(&self.0, "").unwrap();
        }
    }

    fn step(&self) {}
}

impl Listener for Meddler {
    fn warn(&self, _: &str) {}
}

#[test]
fn a_change_during_the_run_makes_the_cid_stale() {
    for (repo, reason) in [
        (Repo::new(SHOP), StaleReason::TreeDirtied),
        (Repo::folder(SHOP), StaleReason::ContentChanged),
    ] {
        let meddler = Arc::new(Meddler(repo.root.join("late.ts")));
        let session = Session::new(
            SessionOptions {
                threads: Some(1),
                no_cache: true,
                config: None,
            },
            meddler,
        )
        .unwrap();
        let options = FullOptions {
            out: Some(repo.out.clone()),
            ..FullOptions::default()
        };
        let verification = session.full(&repo.root, &options).unwrap().cid.verification;
        assert_eq!(
            (
                verification.status,
                verification.gate_status,
                verification.stale_reason
            ),
            (Status::Stale, Status::Valid, Some(reason))
        );
    }
}
