//! Odd files, odd repositories, and runs that are killed, starved or crowded.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::process::{Command, Stdio};

use crate::json::{list, text};
use crate::repo::{Repo, Run, SHOP, TOOL, contents};

const VALID: (&str, i32) = ("VALID", 0);

fn outcome(run: &Run) -> (&str, i32) {
    let result = ["VALID", "DEGRADED", "STALE", "INVALID"]
        .into_iter()
        .find(|result| run.json()["result"] == *result);
    (result.unwrap_or(&run.stderr), run.code)
}

/// The same command under a limit of the shell's.
fn limited(command: &Command, limit: &str) -> Run {
    let mut shell = Command::new("sh");
    shell
        .args(["-c", &format!("{limit}; exec \"$@\""), "sh"])
        .arg(command.get_program())
        .args(command.get_args());
    shell.envs(
        command
            .get_envs()
            .filter_map(|(name, value)| Some((name, value?))),
    );
    Run::of(shell.current_dir(command.get_current_dir().unwrap()))
}

fn gaps(run: &Run) -> Vec<String> {
    list(&run.json()["gaps"])
        .iter()
        .map(|gap| format!("{}: {}", text(&gap["file"]), text(&gap["cause"])))
        .collect()
}

#[cfg(target_os = "linux")]
#[test]
fn odd_files_are_counted_and_end_no_run() {
    for is_committed in [false, true] {
        let repo = Repo::folder("-- a.py --\nimport b\n-- A.py --\nx = 1\n-- b.py --\ny = 1\n");
        repo.write(
            "model.py",
            "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n",
        );
        repo.write("picture.ts", b"\x89PNG\0\0\0\0\xff\xfe\x01");
        repo.write("bundle.js", "var a=1;".repeat(9000));
        repo.write("new\nline.py", "z = 1\n");
        fs::write(repo.root.join(OsStr::from_bytes(b"caf\xe9.py")), "").unwrap();
        std::os::unix::fs::symlink("loop.py", repo.root.join("loop.py")).unwrap();
        if is_committed {
            repo.git(&["init", "-q"]);
            repo.commit("Add odd files");
        }
        assert!(
            Command::new("mkfifo")
                .arg(repo.root.join("pipe.py"))
                .status()
                .unwrap()
                .success()
        );
        let run = repo.full(&[]);
        assert_eq!(
            (run.code, gaps(&run)),
            (
                0,
                vec![
                    "model.py: a Git LFS pointer".into(),
                    "picture.ts: a binary file".into()
                ]
            )
        );
        assert_eq!(
            list(&run.json()["metadata"]["left_out"]).len(),
            if is_committed { 3 } else { 4 },
            "{}",
            run.stdout
        );
        assert!(
            repo.ask(&["map"]).code == 0 && repo.mapped("structure")["files"]["A.py"]["loc"] == 1
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn deep_nesting_is_a_gap_under_a_cap_on_memory_and_time() {
    let repo = Repo::folder("-- main.js --\nexport const a = 1;\n");
    let deep = |piece: &str| piece.repeat(100_000);
    let files = [
        ("a.ts", format!("type X = {}", deep("A<"))),
        ("b.ts", format!("x = {}", deep("(')',"))),
        ("c.py", format!("x = {}1", deep("-"))),
        (
            "d.rs",
            format!("fn f() {{ {} {{}} }}", deep("if a {} else ")),
        ),
        ("e.go", format!("package e\nvar x = {}a", "!".repeat(9000))),
    ];
    for (name, code) in files.iter() {
        repo.write(name, code);
    }
    repo.write("README.md", format!("{}a", "- ".repeat(20_000)));
    let run = limited(
        &repo.command(&["full", "src", "--out", "out", "--json", "--threads", "2"]),
        "ulimit -v 4000000; ulimit -t 120",
    );
    assert_eq!(
        gaps(&run),
        files.map(|file| format!("{}: nested more than 4000 levels deep", file.0))
    );
}

#[test]
fn every_state_of_a_clone_is_read() {
    let repo = Repo::folder(SHOP);
    repo.git(&["init", "-q", "-b", "main", "--object-format=sha256"]);
    repo.commit("Add the shop");
    repo.write("notes.py", "a = 1\n");
    repo.commit("Add notes");
    assert_eq!(
        (
            outcome(&repo.full(&[])),
            text(&repo.cid()["metadata"]["commit_sha"]).len()
        ),
        (VALID, 64)
    );
    assert!(
        repo.ask(&["map"]).code == 0
            && text(&repo.mapped("state")["per_file_state"]["notes.py"]["last_commit"]).len() == 64
    );

    repo.git(&["config", "uploadpack.allowFilter", "true"]);
    for (name, flag) in [("shallow", "--depth=1"), ("partial", "--filter=blob:none")] {
        repo.git(&[
            "clone",
            "-q",
            flag,
            &format!("file://{}", repo.root.display()),
            &format!("../{name}"),
        ]);
        let before = contents(&repo.root.with_file_name(name));
        assert_eq!(
            outcome(&repo.run(&["full", name, "--out", &format!("{name}-cid"), "--json"])),
            VALID
        );
        assert!(contents(&repo.root.with_file_name(name)) == before);
    }

    repo.git(&["checkout", "-q", "--detach", "HEAD~"]);
    repo.write("notes.py", "a = 2\n");
    repo.commit("Add other notes");
    assert_eq!(outcome(&repo.full(&[])), VALID);
    let merge = [
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.com",
        "merge",
        "main",
    ];
    assert_eq!(
        Run::of(Command::new("git").args(merge).current_dir(&repo.root)).code,
        1
    );
    let refused = repo.full(&[]);
    let merging = repo.full(&["--allow-dirty"]);
    assert!(refused.code == 2 && refused.stderr.contains("--allow-dirty"));
    assert!(
        outcome(&merging) == ("DEGRADED", 0) && gaps(&merging)[0].starts_with("notes.py: syntax")
    );
}

#[test]
fn a_config_leads_to_no_file_outside_the_root() {
    let repo = Repo::new("-- a.py --\n");
    repo.write("b.py", "");
    fs::write(repo.scratch.path().join("outside"), "b.py\n").unwrap();
    for key in [
        "core.excludesFile",
        "core.attributesFile",
        "mailmap.file",
        "diff.orderFile",
        "blame.ignoreRevsFile",
    ] {
        repo.git(&["config", key, "../outside"]);
    }
    assert_eq!(repo.files(&[]), ["a.py", "b.py"]);
}

/// A CID with a decision, and a source that has changed since.
fn decided() -> Repo {
    let repo = Repo::with_cid(TOOL);
    let id = repo.cid()["findings"][0]["id"].clone();
    assert_eq!(
        repo.run(&[
            "triage",
            text(&id),
            "defer",
            "--why",
            "Ask first",
            "--cid",
            "out"
        ])
        .code,
        0
    );
    repo.write("src/more.js", "export const more = 1;\n");
    repo.commit("Add more");
    repo
}

fn assert_recovers(repo: &Repo) {
    assert!(repo.page("triage.md").contains("Ask first"));
    assert_eq!(
        (outcome(&repo.full(&[])), outcome(&repo.verify())),
        (VALID, VALID)
    );
    assert!(repo.page("triage.md").contains("| DEFER | Ask first |"));
}

#[test]
fn a_kill_at_any_stage_loses_nothing() {
    let repo = decided();
    for sign in [
        ".coderec-staging",
        ".coderec-staging/triage.md",
        ".coderec-staging/report.html",
        ".coderec-staging/cid.json",
    ] {
        let mut run = repo
            .command(&["full", "src", "--out", "out"])
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        while !repo.out.join(sign).exists() && run.try_wait().unwrap().is_none() {
            std::thread::yield_now();
        }
        run.kill().and_then(|()| run.wait()).unwrap();
    }
    assert_recovers(&repo);
}

#[test]
fn a_write_that_fails_leaves_the_cid_as_it_was() {
    let repo = decided();
    let before = contents(&repo.out);
    let run = limited(
        &repo.command(&["full", "src", "--out", "out"]),
        "trap '' XFSZ; ulimit -f 1",
    );
    assert!(
        run.code == 2 && run.stderr.contains("cannot write to") && contents(&repo.out) == before,
        "{}",
        run.stderr
    );
    assert_recovers(&repo);
}

#[test]
fn a_corrupt_cache_and_eight_runs_at_once_change_nothing() {
    let repo = decided();
    assert_eq!(repo.ask(&["map"]).code, 0);
    for (at, (file, bytes)) in contents(&repo.scratch.path().join("home/lowered"))
        .into_iter()
        .enumerate()
    {
        let flipped: Vec<u8> = bytes
            .iter()
            .enumerate()
            .map(|(at, byte)| byte ^ u8::from(at % 9 == 8))
            .collect();
        fs::write(
            file,
            [&flipped[..], &bytes[..bytes.len() / 2], &[0xff; 64]][at % 3],
        )
        .unwrap();
    }
    let commands = [&["full", "src", "--out", "out"][..], &["map", "src"]];
    let runs: Vec<_> = (0..8)
        .map(|at| {
            repo.command(commands[at / 7])
                .stdout(Stdio::null())
                .spawn()
                .unwrap()
        })
        .collect();
    assert!(
        runs.into_iter()
            .all(|mut child| child.wait().unwrap().success())
    );
    let crowded = contents(&repo.out);
    assert!(repo.full(&["--no-cache"]).code == 0 && contents(&repo.out) == crowded);
    assert_recovers(&repo);
}

#[test]
fn an_unchanged_map_is_recalled_until_anything_that_it_rests_on_changes() {
    let repo = Repo::new(&format!("{TOOL}-- .gitignore --\ndist/\n"));
    let is_recalled = || {
        // A stamp distrusts a file that has only just been written.
        std::thread::sleep(std::time::Duration::from_millis(50));
        !repo
            .ask(&["map", "--timings"])
            .stderr
            .contains("Reading files")
    };
    assert_eq!([is_recalled(), is_recalled()], [false, true]);
    for file in [
        "new.js",
        "src/tax.js",
        "dist/main.js",
        "dist/main.js.map",
        ".codemap/functions.json",
    ] {
        repo.write(file, "export const changed = 1;\n");
        assert_eq!([is_recalled(), is_recalled()], [false, true], "{file}");
    }
    repo.commit("Commit it all");
    assert!(!is_recalled());
}

#[test]
fn a_document_with_malformed_bytes_is_a_gap() {
    let repo = Repo::new("-- main.py --\nprint(1)\n");
    repo.write("README.md", b"# Menu\n\nThe caf\xe9 opens at nine.\n");
    repo.commit("Add a document in Latin-1");
    let reply: serde_json::Value = serde_json::from_str(&repo.full(&[]).stdout).unwrap();
    assert_eq!(reply["result"], "VALID");
    let cause = "bytes that are not valid UTF-8; the rest of the file was read";
    assert_eq!(
        reply["gaps"],
        serde_json::json!([{"kind": "encoding", "file": "README.md", "line": 3, "cause": cause}])
    );
}
