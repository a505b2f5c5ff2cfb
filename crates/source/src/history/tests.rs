use std::fs;
use std::process::Command;

use crate::Options;

use super::*;

struct Repo(tempfile::TempDir);

impl Repo {
    fn new() -> Self {
        let repo = Self(tempfile::tempdir().unwrap());
        repo.git(&["init", "-q"]);
        repo
    }

    fn git(&self, args: &[&str]) {
        let who = [
            "-c",
            "user.name=Test",
            "-c",
            "user.email=test@example.com",
            "-c",
            "commit.gpgsign=false",
        ];
        assert!(
            Command::new("git")
                .current_dir(self.0.path())
                .args(who)
                .args(args)
                .status()
                .unwrap()
                .success()
        );
    }

    /// Adds a line to each of `files`.
    fn commit(&self, subject: &str, files: &[&str]) {
        for file in files.iter().map(|file| self.0.path().join(file)) {
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            let old =
                fs::read_to_string(&file).unwrap_or_else(|_| format!("{file:?}\n").repeat(20));
            fs::write(&file, old + subject + "\n").unwrap();
        }
        self.git(&["add", "-A"]);
        self.git(&["commit", "-qm", subject]);
    }

    fn log(&self, folder: &str, cache: Option<&Path>) -> Log {
        let source = Source::bind(&self.0.path().join(folder), Options::default()).unwrap();
        Log::read(&source, &source.commit("HEAD").unwrap(), WINDOW, cache).unwrap()
    }
}

fn subjects(log: &Log, file: &str) -> Vec<String> {
    log.of_file(file)
        .map(|commit| commit.subject.clone())
        .collect()
}

#[test]
fn a_file_keeps_its_commits_through_renames() {
    let repo = Repo::new();
    repo.commit("start", &["app/a [x].py", "app/gone.py", "other.py"]);
    repo.git(&["mv", "app/a [x].py", "app/b.py"]);
    repo.commit("move", &["app/b.py"]);
    repo.git(&["rm", "-q", "app/gone.py"]);
    repo.commit("reuse", &["app/a [x].py"]);
    repo.commit("outside", &["other.py"]);
    let log = repo.log("app", None);
    assert_eq!(log.commits().len(), 3);
    assert_eq!(subjects(&log, "b.py"), ["move", "start"]);
    assert_eq!(subjects(&log, "a [x].py"), ["reuse"]);
    assert_eq!(log.former_paths("b.py"), ["a [x].py"]);
    assert_eq!(
        log.departure("gone.py")
            .map(|(commit, now)| (commit.subject.as_str(), now)),
        Some(("reuse", None))
    );
}

#[test]
fn pairs_leave_out_bulk_edits() {
    let repo = Repo::new();
    let many: Vec<String> = (0..20).map(|n| format!("f{n}")).collect();
    let many: Vec<&str> = many.iter().map(String::as_str).collect();
    for files in [&["a"][..], &["a", "b"], &many, &many, &["a", "b"], &["b"]] {
        repo.commit("edit", files);
    }
    let log = repo.log("", None);
    let pairs: Vec<_> = log
        .pairs(2, |_| true)
        .iter()
        .map(|pair| (pair.files, pair.together.len(), pair.each))
        .collect();
    assert_eq!(pairs, [(["a", "b"], 2, [2, 3])]);
}

#[test]
fn the_cache_changes_nothing_after_a_rewrite_or_damage() {
    let repo = Repo::new();
    let cache = tempfile::tempdir().unwrap();
    for subject in ["one", "two", "three"].iter() {
        repo.commit(subject, &["a"]);
    }
    repo.log("", Some(cache.path()));
    repo.git(&["reset", "-q", "--hard", "HEAD~"]);
    repo.commit("four", &["a"]);
    assert_eq!(
        subjects(&repo.log("", Some(cache.path())), "a"),
        ["four", "two", "one"]
    );
    let entry = fs::read_dir(cache.path())
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    fs::write(entry, "damaged").unwrap();
    assert_eq!(
        repo.log("", Some(cache.path())).commits(),
        repo.log("", None).commits()
    );
}
