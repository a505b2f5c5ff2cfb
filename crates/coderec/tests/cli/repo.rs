//! A repository in a scratch folder, and the program run on it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use coderec_source::{MemoryTree, Tree};
use tempfile::TempDir;

use crate::json::{Json, list, text};

pub const SHOP: &str = include_str!("../shop.txtar");

/// Two files and a manifest, with no finding.
pub const APP: &str = include_str!("../app.txtar");

pub const SITE: &str = include_str!("../site.txtar");

/// Has one unused function, `discount`, and two unused files in one folder.
pub const TOOL: &str = include_str!("../tool.txtar");

/// A route that calls a cart and signs in, with a spec.
pub const TILL: &str = include_str!("../till.txtar");

/// Has HTTP routes of each access, a gRPC method and a command.
pub const DEPOT: &str = include_str!("../depot.txtar");

/// Has a high bug in `app.py`, a medium one in `bank.py`, and one that no rule finds.
pub const BANK: &str = include_str!("../bank.txtar");

/// The source is in `src`, the CID in `out`, and all else that a run writes in `home`.
pub struct Repo {
    pub scratch: TempDir,
    pub root: PathBuf,
    pub out: PathBuf,
}

pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    pub fn json(&self) -> Json {
        assert!(!self.stdout.is_empty(), "no reply: {}", self.stderr);
        Json::parse(&self.stdout)
    }

    /// The symbol or else the file of each finding that is not dropped, sorted.
    pub fn subjects(&self) -> Vec<String> {
        let reply = self.json();
        let open = list(&reply["findings"])
            .iter()
            .filter(|finding| finding["verdict"] != "DROPPED");
        let mut all: Vec<String> = open
            .map(|finding| {
                finding
                    .optional_text("symbol")
                    .unwrap_or(text(&finding["file"]))
                    .to_owned()
            })
            .collect();
        all.sort();
        all
    }

    /// The rule and the verdict of each finding of a hunt.
    pub fn hunted(&self) -> Vec<String> {
        list(&self.json()["findings"])
            .iter()
            .map(|finding| format!("{} {}", text(&finding["rule"]), text(&finding["verdict"])))
            .collect()
    }

    /// The status, the exit code, and the numbers of the gates that failed.
    pub fn verdict(&self) -> (String, i32, Vec<u64>) {
        let reply = self.json();
        let failed = list(&reply["verification"]["gates"])
            .iter()
            .filter(|gate| gate["status"] == "FAIL");
        (
            text(&reply["result"]).to_owned(),
            self.code,
            failed.filter_map(|gate| gate["gate"].as_u64()).collect(),
        )
    }
}

impl Repo {
    /// A plain folder with the files of a txtar archive.
    pub fn folder(archive: &str) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let base = dunce::canonicalize(scratch.path()).unwrap();
        let repo = Self {
            root: base.join("src"),
            out: base.join("out"),
            scratch,
        };
        fs::create_dir(&repo.root).unwrap();
        let tree = MemoryTree::from_txtar(archive);
        for file in tree.listing().files().iter() {
            repo.write(file, tree.read(file).unwrap());
        }
        repo
    }

    /// The same files, committed.
    pub fn new(archive: &str) -> Self {
        let repo = Self::folder(archive);
        repo.git(&["init", "-q", "-b", "main"]);
        repo.commit("Add the sample");
        repo
    }

    /// A clone in a scratch folder of its own, made with `flags`.
    pub fn clone_with(&self, flags: &[&str]) -> Self {
        let clone = Self::folder("");
        self.git(&["config", "uploadpack.allowFilter", "true"]);
        let address = format!("file://{}", self.root.display());
        self.git(
            &[
                &["clone", "-q"],
                flags,
                &[&address, clone.root.to_str().unwrap()],
            ]
            .concat(),
        );
        clone
    }

    /// The shop, with a VALID CID.
    pub fn documented() -> Self {
        Self::with_cid(SHOP)
    }

    pub fn with_cid(archive: &str) -> Self {
        let repo = Self::new(archive);
        assert_eq!(repo.full(&[]).verdict(), ("VALID".into(), 0, vec![]));
        repo
    }

    /// Gives the root's folder another name.
    pub fn rename(&mut self, name: &str) {
        let renamed = self.root.with_file_name(name);
        fs::rename(&self.root, &renamed).unwrap();
        self.root = renamed;
    }

    /// The root, as seen from the scratch folder.
    fn name(&self) -> &str {
        self.root.file_name().unwrap().to_str().unwrap()
    }

    pub fn write(&self, file: &str, bytes: impl AsRef<[u8]>) {
        let path = self.root.join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    /// A command that sees none of the user's own config, cache or data.
    pub fn isolated(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        let home = self.scratch.path().join("home");
        for name in [
            "HOME",
            "XDG_CONFIG_HOME",
            "XDG_DATA_HOME",
            "CODEREC_CACHE_DIR",
        ] {
            command.env(name, &home);
        }
        for name in [
            "CODEREC_MODEL",
            "CODEREC_SECOND_MODEL",
            "OPENAI_BASE_URL",
            "ANTHROPIC_BASE_URL",
        ]
        .iter()
        .chain(&coderec_assist::models::KEY_VARIABLES)
        {
            command.env_remove(name);
        }
        command
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("SOURCE_DATE_EPOCH", "1700000000")
            .current_dir(self.scratch.path());
        command
    }

    pub fn git(&self, args: &[&str]) {
        let settings = [
            "user.name=test",
            "user.email=test@example.com",
            "protocol.file.allow=always",
            "gc.auto=0",
            "maintenance.auto=false",
        ];
        let mut git = self.isolated("git");
        let run = Run::of(
            git.args(settings.iter().flat_map(|setting| ["-c", setting]))
                .args(args)
                .current_dir(&self.root),
        );
        assert_eq!(run.code, 0, "git {args:?}: {}", run.stderr);
    }

    pub fn commit(&self, message: &str) {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-qm", message, "--allow-empty"]);
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.isolated(env!("CARGO_BIN_EXE_coderec"));
        command.args(args);
        command
    }

    pub fn run(&self, args: &[&str]) -> Run {
        Run::of(&mut self.command(args))
    }

    pub fn full(&self, more: &[&str]) -> Run {
        self.run(&[&["full", self.name(), "--out", "out", "--json"], more].concat())
    }

    pub fn scope(&self, more: &[&str]) -> Run {
        self.run(
            &[
                &["scope", "--sot", self.name(), "--out", "out", "--json"],
                more,
            ]
            .concat(),
        )
    }

    pub fn hunt(&self, more: &[&str]) -> Run {
        self.ask(&[&["hunt", "--out", "out"], more].concat())
    }

    pub fn findings(&self, more: &[&str]) -> Run {
        self.run(&[&["findings", "--sot", self.name(), "--json"], more].concat())
    }

    /// A command on the source, with JSON for its reply.
    pub fn ask(&self, args: &[&str]) -> Run {
        self.run(&[args, &["--sot", self.name(), "--json"]].concat())
    }

    /// A file of the codemap.
    pub fn mapped(&self, name: &str) -> Json {
        Json::parse(&fs::read_to_string(self.root.join(format!(".codemap/{name}.json"))).unwrap())
    }

    pub fn verify(&self) -> Run {
        self.run(&["verify", "--sot", self.name(), "--cid", "out", "--json"])
    }

    pub fn graph(&self, of: &str, more: &[&str]) -> Json {
        self.run(&[&["graph", of, "--sot", self.name(), "--json"], more].concat())
            .json()
    }

    /// The source files that the program sees.
    pub fn files(&self, more: &[&str]) -> Vec<String> {
        let graph = self.graph("modules", more);
        let files = list(&graph["modules"])
            .iter()
            .flat_map(|module| list(&module["files"]));
        let mut files: Vec<String> = files.map(|file| text(file).to_owned()).collect();
        files.sort();
        files
    }

    pub fn page(&self, name: &str) -> String {
        fs::read_to_string(self.out.join(name)).unwrap()
    }

    pub fn cid(&self) -> Json {
        Json::parse(&self.page("cid.json"))
    }
}

/// Replaces the first `old` in a file, which must have one. Gives the text as it was.
pub fn edit(file: &Path, old: &str, new: &str) -> String {
    let before = fs::read_to_string(file).unwrap();
    assert!(before.contains(old), "{} lacks {old}", file.display());
    fs::write(file, before.replacen(old, new, 1)).unwrap();
    before
}

/// Every file below `dir`, with its bytes.
pub fn contents(dir: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = fs::read_dir(dir)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let below = |path: PathBuf| {
        if path.is_dir() {
            contents(&path)
        } else {
            BTreeMap::from([(path.clone(), fs::read(path).unwrap())])
        }
    };
    entries.flat_map(below).collect()
}
