//! Bad input gets one message that names the cause, or a counted gap. An earlier CID stays whole.

use std::fs;

use crate::json::{list, text};
use crate::repo::{Repo, SHOP, contents};

#[test]
fn a_refusal_is_one_line_and_leaves_the_cid_whole() {
    let repo = Repo::documented();
    let other = Repo::new("-- other.py --\n");
    let cid = contents(&repo.out);
    let source = contents(&repo.root);
    fs::create_dir(repo.scratch.path().join("empty")).unwrap();
    fs::write(repo.scratch.path().join("file"), "").unwrap();
    let mut cases = vec![
        (vec!["full", "nowhere", "--out", "out"], 2, "does not exist"),
        (vec!["full", "file", "--out", "out"], 2, "not a folder"),
        (vec!["full", "empty", "--out", "out"], 3, "no source files"),
        (
            vec!["full", "src", "--out", "src/.git/cid"],
            2,
            "inside the source root",
        ),
        (
            vec!["full", "src", "--out", "out/../src/new/cid"],
            2,
            "inside the source root",
        ),
        (vec!["full", "src", "--out", "file/cid"], 2, "--out"),
        (
            vec!["full", other.root.to_str().unwrap(), "--out", "out"],
            2,
            "another repository",
        ),
        (
            vec!["verify", "--sot", "src", "--cid", "empty"],
            2,
            "there is no CID",
        ),
        (
            vec!["graph", "imports", "--sot", "src", "--rev", "nothing"],
            2,
            "names no commit",
        ),
    ];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("src/billing", repo.scratch.path().join("link")).unwrap();
        cases.push((
            vec!["full", "src", "--out", "link/cid"],
            2,
            "inside the source root",
        ));
    }
    for (args, code, cause) in cases {
        let run = repo.run(&[&args[..], &["--json"]].concat());
        assert_eq!(
            (run.code, run.stderr.lines().count()),
            (code, 1),
            "{args:?}: {}",
            run.stderr
        );
        assert!(
            run.stderr.contains(cause) && text(&run.json()["error"]).contains(cause),
            "{}",
            run.stderr
        );
        assert!(
            contents(&repo.out) == cid && contents(&repo.root) == source,
            "{args:?}"
        );
    }
}

#[test]
fn a_repository_with_no_commit_is_a_snapshot() {
    let repo = Repo::folder(SHOP);
    repo.git(&["init", "-q"]);
    assert_eq!(repo.full(&[]).json()["metadata"]["sot_mode"], "snapshot");
    assert!(repo.page("README.md").contains("no commit"));
    assert_eq!(repo.full(&["--sot-mode", "git"]).code, 2);
}

#[test]
fn a_malformed_file_is_a_counted_gap() {
    let repo = Repo::folder(SHOP);
    repo.write("package-lock.json", "{\n<<<<<<< HEAD\n");
    repo.write("broken.py", "def (:\n");
    let run = repo.full(&[]);
    assert_eq!(run.verdict(), ("DEGRADED".into(), 0, vec![]));
    assert!(
        run.stderr.contains("package-lock.json:2") && run.stderr.contains("broken.py:1"),
        "{}",
        run.stderr
    );
    assert_eq!(list(&repo.cid()["gaps"]).len(), 2);
    assert!(
        repo.page("README.md")
            .contains("1 file with syntax errors; 1 manifest or config file not read")
    );
}

#[test]
fn a_damaged_cid_is_named() {
    let repo = Repo::documented();
    fs::write(repo.out.join("cid.json"), "{").unwrap();
    let run = repo.verify();
    assert!(
        run.code == 2 && run.stderr.contains("cid.json"),
        "{}",
        run.stderr
    );
}
