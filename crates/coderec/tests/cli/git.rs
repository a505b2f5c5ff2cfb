//! Git as CI systems and developers really set it up, and the base that a change is compared with.

use std::fs;

use crate::json::{list, text};
use crate::repo::{APP, Repo, Run, edit};

const UNUSED: &str = "export function legacy() { return 1; }\n";

/// The exit code of `findings --since`, and the subjects that it calls new.
fn new_since(repo: &Repo, revision: &str, more: &[&str]) -> (i32, Vec<String>) {
    let run = repo.findings(&[&["--since", revision, "--fail-on", "low"], more].concat());
    (run.code, run.subjects())
}

fn nothing_new() -> (i32, Vec<String>) {
    (0, Vec::new())
}

fn assert_cannot_be_known(run: &Run, cause: &str) {
    assert!(
        run.code == 2 && run.stderr.contains(cause),
        "{} {}{}",
        run.code,
        run.stdout,
        run.stderr
    );
}

const COMPARISONS: [[&str; 2]; 3] = [
    ["findings", "--since"],
    ["impact", "--diff"],
    ["hunt", "--diff"],
];

#[test]
fn an_include_in_the_config_keeps_git_mode() {
    let repo = Repo::new(APP);
    let credentials = repo.scratch.path().join("credentials.config");
    fs::write(
        &credentials,
        "[http]\n\textraheader = AUTHORIZATION: basic eDp5\n",
    )
    .unwrap();
    let conditional = format!("includeIf.gitdir:{}/.git.path", repo.root.display());
    for key in [conditional.as_str(), "include.path"] {
        repo.git(&["config", key, credentials.to_str().unwrap()]);
        assert_eq!(repo.full(&[]).json()["metadata"]["sot_mode"], "git");
        assert_eq!(new_since(&repo, "HEAD", &[]), nothing_new());
    }
}

#[cfg(unix)]
#[test]
fn an_old_git_runs_no_program_and_one_that_is_too_old_is_named() {
    use std::os::unix::fs::PermissionsExt;

    let repo = Repo::new(&format!("{APP}-- .gitattributes --\n*.js filter=spy\n"));
    let bin = repo.scratch.path().join("bin");
    let trace = repo.scratch.path().join("trace");
    let path = std::env::var("PATH").unwrap();
    let script = |name: &str, body: String| {
        fs::create_dir_all(&bin).unwrap();
        fs::write(
            bin.join(name),
            format!("#!/bin/sh\nPATH='{path}'\n{body}\n"),
        )
        .unwrap();
        fs::set_permissions(bin.join(name), fs::Permissions::from_mode(0o755)).unwrap();
    };
    script("spy", format!("touch '{}'", trace.display()));
    let included = repo.scratch.path().join("included.config");
    let spy = bin.join("spy").display().to_string();
    fs::write(
        &included,
        format!("[core]\nfsmonitor = {spy}\n[filter \"spy\"]\nclean = {spy}\n"),
    )
    .unwrap();
    repo.git(&["config", "include.path", included.to_str().unwrap()]);
    // A new time on the same bytes makes git read the file again, through its filter.
    let file = fs::File::options()
        .write(true)
        .open(repo.root.join("src/cart.js"))
        .unwrap();
    file.set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(1_000_000))
        .unwrap();
    let full = || {
        Run::of(
            repo.command(&["full", "src", "--out", "out", "--json"])
                .env("PATH", &bin),
        )
        .json()
    };

    // Before 2.31, git takes no settings from the environment.
    script("git", "unset GIT_CONFIG_COUNT\nexec git \"$@\"".to_owned());
    assert_eq!(full()["metadata"]["sot_mode"], "git");
    assert!(!trace.exists());

    script(
        "git",
        "case \"$*\" in *version) echo git version 2.25.1;; *) exit 129;; esac".to_owned(),
    );
    assert_eq!(
        full()["metadata"]["snapshot_reason"],
        "git is version 2.25, and coderec needs 2.30"
    );
}

/// A branch `feature` that adds only a README, while `main` has since lost an unused file and
/// gained a variable.
fn diverged() -> Repo {
    let repo = Repo::new(&format!("{APP}-- src/old.js --\n{UNUSED}"));
    repo.git(&["checkout", "-qb", "feature"]);
    repo.write("README.md", "# Shop\n");
    repo.commit("Add a README");
    repo.git(&["checkout", "-q", "main"]);
    repo.git(&["rm", "-q", "src/old.js"]);
    edit(
        &repo.root.join("src/index.js"),
        "total([1])",
        "total([1]), process.env.NEW_VAR",
    );
    repo.commit("Move on");
    repo.git(&["checkout", "-q", "feature"]);
    repo
}

#[test]
fn a_branch_is_not_blamed_for_what_its_base_did_since() {
    let repo = diverged();
    for base in ["main", "main...", "main...HEAD"] {
        assert_eq!(new_since(&repo, base, &[]), nothing_new());
        assert_eq!(
            repo.ask(&["impact", "--diff", base]).json()["targets"],
            json!(["README.md"])
        );
    }
    repo.git(&["merge", "-q", "--no-commit", "main"]);
    assert_eq!(
        repo.ask(&["impact", "--diff", "main"]).json()["targets"],
        json!(["README.md"])
    );
}

#[test]
fn a_shallow_clone_needs_the_merge_base_unless_it_holds_the_test_merge() {
    let repo = diverged();
    let shallow = repo.clone_with(&["--depth=1", "--no-single-branch"]);
    for [command, flag] in COMPARISONS {
        assert_cannot_be_known(
            &shallow.ask(&[command, flag, "origin/main"]),
            "the clone is shallow",
        );
    }
    repo.git(&["merge", "-q", "--no-edit", "main"]);
    let merged = repo.clone_with(&["--depth=1", "--no-single-branch"]);
    assert_eq!(
        merged.ask(&["impact", "--diff", "origin/main"]).json()["targets"],
        json!(["README.md"])
    );
}

#[test]
fn a_clone_without_old_blobs_calls_nothing_new() {
    let repo = Repo::new(APP);
    edit(
        &repo.root.join("src/cart.js"),
        "export",
        &format!("{UNUSED}export"),
    );
    repo.write("main.py", "print(unknown_name)\n");
    repo.commit("Add old faults");
    edit(
        &repo.root.join("src/cart.js"),
        "export",
        "// Prices are in cents.\nexport",
    );
    repo.commit("Add a comment");
    let partial = repo.clone_with(&["--filter=blob:none"]);
    for [command, flag] in COMPARISONS {
        assert_cannot_be_known(
            &partial.ask(&[command, flag, "HEAD~1"]),
            "lacks src/cart.js",
        );
    }
    assert_eq!(new_since(&partial, "HEAD", &[]), nothing_new());
    // The remedy that the message gives.
    partial.git(&["diff", "--stat", "HEAD~1"]);
    assert_eq!(new_since(&partial, "HEAD~1", &[]), nothing_new());
}

const MONOREPO: &str = r#"-- package.json --
{"private": true, "workspaces": ["apps/*"], "scripts": {"seed": "tsx tools/seed.ts"}}
-- tsconfig.base.json --
{"compilerOptions": {"baseUrl": ".", "paths": {"@web/*": ["apps/web/src/*"]}}}
-- apps/web/package.json --
{"name": "web", "private": true, "scripts": {"start": "tsx src/main.ts"}}
-- apps/web/tsconfig.json --
{"extends": "../../tsconfig.base.json"}
-- apps/web/src/main.ts --
import { rate } from '@web/rate';
import { one } from './one';
import { two } from './two';
import { three } from './three';
console.log(rate, one, two, three);
-- apps/web/src/one.ts --
export const one = 1;
-- apps/web/src/two.ts --
export const two = 2;
-- apps/web/src/three.ts --
export const three = 3;
-- apps/web/src/rate.ts --
export const rate = 1;
-- apps/web/src/sample.ts --
export const sample = 2;
-- apps/web/src/old.ts --
export const old = 3;
-- tools/seed.ts --
import { sample } from '../apps/web/src/sample';
console.log(sample);
"#;

#[test]
fn a_folder_of_a_monorepo_is_checked_against_the_rest() {
    let repo = Repo::new(MONOREPO);
    let ask = |args: &[&str]| repo.run(&[args, &["--sot", "src/apps/web", "--json"]].concat());
    assert_eq!(ask(&["findings"]).subjects(), ["src/old.ts"]);
    assert_eq!(ask(&["full", "--out", "out"]).json()["findings"], 1);
    assert_eq!(ask(&["verify", "--cid", "out"]).code, 0);
    assert_eq!(ask(&["map"]).json()["warnings"]["total"], 0);
    assert_eq!(ask(&["impact", "sample"]).json()["is_partial"], true);

    repo.write("tools/seed.ts", "console.log(1);\n");
    assert_eq!(
        ask(&["findings", "--since", "HEAD"]).subjects(),
        ["src/sample.ts"]
    );
}

#[test]
fn a_sparse_checkout_is_checked_against_what_it_leaves_out() {
    let repo = Repo::new(MONOREPO);
    repo.write("tools/more.ts", "console.log(2);\n");
    repo.commit("Add a tool");
    let partial = repo.clone_with(&["--filter=blob:none", "--sparse"]);
    for clone in [&repo, &partial] {
        clone.git(&["sparse-checkout", "set", "apps"]);
        assert_eq!(new_since(clone, "HEAD", &[]), nothing_new());
        assert_eq!(
            clone.ask(&["impact", "--diff", "HEAD"]).json()["targets"],
            json!([])
        );
        assert_cannot_be_known(
            &clone.findings(&["--since", "HEAD~1"]),
            "tools/more.ts, outside the sparse checkout",
        );
    }
    assert_eq!(repo.findings(&[]).subjects(), ["apps/web/src/old.ts"]);

    let unsettled = partial.findings(&[]);
    assert_eq!(
        (
            unsettled.subjects().len(),
            text(&unsettled.json()["result"])
        ),
        (0, "WARN")
    );
    assert!(
        unsettled
            .stderr
            .contains("apps/web/src/sample.ts: what is unused or missing here cannot be known")
    );
    assert_cannot_be_known(&partial.findings(&["--fail-on", "low"]), "cannot be known");
}

#[test]
fn a_file_that_git_is_told_to_pass_over_is_read_as_it_is_committed() {
    for flag in ["--skip-worktree", "--assume-unchanged"] {
        let repo = Repo::new(APP);
        repo.git(&["update-index", flag, "src/index.js"]);
        repo.write("src/index.js", "console.log('private');\n");
        assert_eq!(new_since(&repo, "HEAD", &[]), nothing_new());
        assert!(
            text(&repo.ask(&["show", "total"]).json()["callers"][0]["file"]).ends_with("index.js")
        );
        fs::remove_file(repo.root.join("src/index.js")).unwrap();
        assert_eq!(new_since(&repo, "HEAD", &[]), nothing_new());
        assert_eq!(
            repo.ask(&["impact", "--diff", "HEAD"]).json()["targets"],
            json!([])
        );
    }
}

#[test]
fn a_first_commit_is_compared_with_nothing_and_untracked_files_can_be_left_out() {
    let repo = Repo::folder(&format!("{APP}-- src/old.js --\n{UNUSED}"));
    repo.git(&["init", "-q"]);
    repo.git(&["add", "-A"]);
    repo.write(
        "src/scratch.js",
        "import { legacy } from './old.js';\nexport const tried = legacy;\n",
    );
    assert_eq!(
        new_since(&repo, "HEAD", &["--tracked-only"]),
        (1, vec!["src/old.js".to_owned()])
    );
    repo.git(&["commit", "-qm", "Start"]);
    assert_eq!(new_since(&repo, "HEAD", &["--tracked-only"]), nothing_new());
    assert_eq!(
        new_since(&repo, "HEAD", &[]),
        (1, vec!["src/scratch.js".to_owned()])
    );
    assert_eq!(repo.full(&["--tracked-only"]).verdict().0, "VALID");
    assert_eq!(repo.verify().verdict().0, "VALID");
}

#[test]
fn a_global_list_of_ignored_revisions_leaves_blame_working() {
    let repo = Repo::new(APP);
    for rate in 100..122 {
        edit(
            &repo.root.join("src/cart.js"),
            &rate.to_string(),
            &(rate + 1).to_string(),
        );
        repo.commit(&format!("Raise the rate from {rate} because of tax"));
    }
    fs::create_dir_all(repo.scratch.path().join("home")).unwrap();
    repo.git(&[
        "config",
        "--global",
        "blame.ignoreRevsFile",
        ".git-blame-ignore-revs",
    ]);
    let why = repo.ask(&["why", "src/cart.js:2"]).json();
    assert_eq!(
        why["evidence"][0]["text"],
        "Raise the rate from 121 because of tax."
    );
}

#[test]
fn an_ignore_file_above_the_root_counts_for_a_cached_answer() {
    let repo = Repo::new("-- .gitignore --\nlocal.py\n-- app/main.py --\n");
    repo.write("app/local.py", "def hidden(): pass\n");
    let is_found = || {
        // A stamp distrusts a file that has only just been written.
        std::thread::sleep(std::time::Duration::from_millis(50));
        repo.run(&["find", "hidden", "--sot", "src/app"]).code == 0
    };
    assert!(!is_found());
    repo.write(".gitignore", "");
    assert!(is_found());
    repo.write(".git/info/exclude", "local.py\n");
    assert!(!is_found());
}

#[test]
fn a_folder_without_git_is_valid_straight_after_full() {
    let repo = Repo::folder(APP);
    assert_eq!(
        [repo.full(&[]).verdict().0, repo.verify().verdict().0],
        ["VALID", "VALID"]
    );
    repo.git(&["init", "-q"]);
    assert_eq!(
        [repo.full(&[]).verdict().0, repo.verify().verdict().0],
        ["VALID", "VALID"]
    );
}

#[test]
fn a_hunt_of_a_diff_reports_what_it_broke_elsewhere_and_no_old_fault() {
    let repo = Repo::new(
        "-- lock.py --\nclass Lock:\n    def drain(self):\n        return 1\n\
         -- main.py --\nfrom lock import Lock\n\n\ndef main(a):\n    Lock().drain()\n    return unknown_name\n\n\nmain(1)\n",
    );
    edit(&repo.root.join("lock.py"), "drain", "empty");
    let reply = repo.hunt(&["--diff", "HEAD"]).json();
    let found: Vec<_> = list(&reply["findings"])
        .iter()
        .map(|finding| json!([finding["rule"], finding["file"], finding["line"]]))
        .collect();
    assert_eq!(
        found,
        [
            json!(["missing-member", "main.py", 5]),
            json!(["unused-method", "lock.py", 2])
        ]
    );
}

#[test]
fn a_query_names_the_unparsed_files_that_have_its_words() {
    let repo = Repo::new(&format!(
        "{APP}-- ios/Till.swift --\nlet sum = total(items)\n-- ios/Other.swift --\nlet a = 1\n"
    ));
    let unread = |args: &[&str]| -> Vec<String> {
        list(&repo.ask(args).json()["unread"])
            .iter()
            .map(|gap| text(&gap["file"]).to_owned())
            .collect()
    };
    for command in ["find", "show", "impact"] {
        assert_eq!(unread(&[command, "total"]), ["ios/Till.swift"]);
    }
    repo.write(
        "src/cart.js",
        "export function total() {\n<<<<<<< HEAD\n  return 1;\n=======\n  return 2;\n>>>>>>> x\n}\n",
    );
    for command in ["find", "show", "impact", "why"] {
        let run = repo.run(&[command, "total", "--sot", "src"]);
        assert!(run.stderr.contains("src/cart.js (syntax"), "{}", run.stderr);
    }
    assert!(unread(&["impact", "--diff"]).contains(&"src/cart.js".to_owned()));
}

#[test]
fn a_hunt_of_a_diff_reports_the_imports_of_what_it_removed() {
    let repo = Repo::new(
        "-- a.js --\nimport { total } from './cart.js';\nimport { tax } from './tax.js';\nimport { fee } from './fee.js';\n\
         total(tax, fee);\n-- cart.js --\nexport function total() {}\n-- tax.js --\nexport const tax = 1;\n\
         -- fee.js --\nexport const fee = 1;\n-- main.py --\nfrom lib import f, g\nf(g)\n-- lib.py --\ndef f(x): pass\ndef g(): pass\n",
    );
    repo.git(&["rm", "-q", "tax.js"]);
    repo.write("cart.js", "export function sum() {}\n");
    repo.git(&["mv", "fee.js", "fees.js"]);
    repo.write("fee.js", "export * from './fees.js';\n");
    repo.write("lib.py", "def f(x): pass\n");
    let run = repo.hunt(&["--diff", "HEAD", "--fail-on", "high"]);
    let reply = run.json();
    let broken = list(&reply["findings"])
        .iter()
        .filter(|finding| finding["rule"] == "broken-import");
    let titles: Vec<&str> = broken
        .map(|finding| text(&finding["title"]).split(' ').next().unwrap())
        .collect();
    assert_eq!((run.code, titles), (1, vec!["`total`", "`tax.js`", "`g`"]));
}

#[test]
fn a_checkout_that_becomes_sparse_keeps_its_cid_and_its_claims() {
    let repo = Repo::with_cid(MONOREPO);
    let file = repo
        .files(&[])
        .into_iter()
        .rfind(|file| file.contains('/'))
        .unwrap();
    repo.ask(&[
        "claims",
        "add",
        "It is so",
        "--grade",
        "observed",
        "--anchor",
        &format!("{file}:1"),
        "--cid",
        "out",
    ]);
    repo.git(&["sparse-checkout", "set", "nothing"]);
    assert!(!repo.root.join(file).exists());
    assert_eq!(repo.verify().verdict(), ("VALID".into(), 0, vec![]));
    assert_eq!(
        repo.ask(&["claims", "list", "--cid", "out"]).json()["claims"][0]["grade"],
        "observed"
    );
}

#[test]
fn a_submodule_that_is_not_checked_out_may_use_what_seems_unused() {
    let repo = Repo::new(crate::repo::TOOL);
    let library = Repo::new("-- a.js --\n");
    repo.git(&[
        "submodule",
        "add",
        "-q",
        library.root.to_str().unwrap(),
        "lib",
    ]);
    repo.commit("Add a submodule");
    let verdicts = |repo: &Repo| {
        let reply = repo.findings(&[]).json();
        let unused = list(&reply["findings"])
            .iter()
            .filter(|finding| finding["rule"] == "unused-export");
        unused
            .map(|finding| text(&finding["verdict"]).to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        [verdicts(&repo), verdicts(&repo.clone_with(&[]))],
        [["CONFIRMED"], ["DOWNGRADED"]]
    );
}

#[test]
fn nothing_is_called_new_because_the_root_was_renamed() {
    let repo = Repo::new(&format!("-- old/a.js --\n{UNUSED}"));
    repo.git(&["mv", "old", "new"]);
    repo.commit("Rename the folder");
    for [command, flag] in COMPARISONS {
        let run = repo.run(&[command, flag, "HEAD~1", "--sot", "src/new"]);
        assert_cannot_be_known(&run, "moves files such as a.js");
    }
}

#[test]
fn a_checkout_that_lacks_only_images_is_whole() {
    let repo = Repo::new(&format!("{}-- art/logo.png --\n", crate::repo::APP));
    repo.git(&["sparse-checkout", "set", "src"]);
    assert!(!repo.root.join("art").exists());
    assert_eq!(repo.ask(&["find", "src"]).json()["is_partial"], false);
}
