//! What must hold of coderec's own parsers on any input. Each function panics if it does not.

use std::collections::BTreeMap;
use std::fs;
use std::sync::Arc;

use coderec_packs::Config;
use coderec_report::{Team, Triage, claims};
use coderec_semantic::Graph;
use coderec_source::history::Log;
use coderec_source::{MemoryTree, Tree, git_output, redact, text};
use coderec_verify::{Analysis, ContractKind, Documents, ModuleFacts, Quality, Status};

/// `input` is a txtar archive of manifests and lock files. Each dependency stands on a line that
/// its manifest has.
pub fn locks(input: &[u8]) {
    let tree = Arc::new(MemoryTree::from_txtar(&String::from_utf8_lossy(input)));
    let is_plain = |name: &str| name.split('/').all(|part| !["", ".", ".."].contains(&part));
    if !tree.listing().files().iter().all(|file| is_plain(file)) {
        return;
    }
    let config = Config {
        packs: Vec::new(),
        files: Vec::new(),
        policy: Default::default(),
    };
    for dependency in &Graph::configured(tree.clone(), config, None, &())
        .packages
        .dependencies
    {
        let lines = tree
            .read_text(&dependency.declared.file)
            .expect("its manifest is text")
            .lines()
            .count();
        assert!(
            (1..=lines).contains(&(dependency.declared.line as usize)),
            "{} is at {}",
            dependency.name,
            dependency.declared
        );
    }
}

/// An analysis that finds nothing.
struct Empty;

impl Analysis for Empty {
    fn quality(&self) -> Quality {
        Quality::default()
    }
    fn coverage(&self) -> coderec_verify::Coverage {
        coderec_verify::Coverage::default()
    }
    fn modules(&self) -> Vec<ModuleFacts> {
        Vec::new()
    }
    fn digests(&self) -> BTreeMap<String, String> {
        BTreeMap::new()
    }
    fn imports(&self, _: &str, _: &str) -> bool {
        false
    }
    fn uses(&self, _: &str, _: &str, _: &str) -> Vec<u32> {
        Vec::new()
    }
    fn has_contract(&self, _: ContractKind, _: &str, _: &str, _: &str) -> bool {
        false
    }
    fn has_token(&self, _: &str, _: &str, _: &str) -> bool {
        false
    }
    fn access_of(&self, _: &str) -> &[&'static str] {
        &[]
    }
    fn has_variable(&self, _: &str) -> bool {
        false
    }
    fn versions(&self, _: &str, _: &str) -> Vec<&str> {
        Vec::new()
    }
    fn documents(&self) -> Option<&BTreeMap<String, coderec_source::Redacted>> {
        None
    }
}

/// `input` is the map and the card of a CID that lacks its other pages, which no text makes valid.
pub fn cid(input: &[u8]) {
    let dir = tempfile::tempdir().expect("a scratch folder");
    fs::create_dir(dir.path().join("modules")).expect("a scratch folder");
    let json = br#"{"artifacts": {"modules": [{"path": ".", "card": "modules/root.md"}]}}"#;
    for (name, bytes) in [
        ("cid.json", &json[..]),
        ("system_map.md", input),
        ("modules/root.md", input),
    ] {
        fs::write(dir.path().join(name), bytes).expect("a scratch file");
    }
    let tree = MemoryTree::from_txtar(include_str!("../../crates/coderec/tests/site.txtar"));
    let documents = Documents::read(dir.path()).expect("cid.json is whole");
    assert_eq!(
        coderec_verify::run(&documents, &tree, &Empty).status,
        Status::Invalid
    );
}

/// `input` is a `triage.md`, or lines of decisions and claims. What is accepted survives being
/// written and read again.
pub fn triage(input: &[u8]) {
    let Some(text) = text::decode(input.to_vec()) else {
        return;
    };
    let lines = text.lines().count();
    assert!(
        Team::parse(&text)
            .err()
            .is_none_or(|error| (1..=lines).contains(&error.line))
    );
    let (entries, faults) = claims::parse(&text, false);
    assert!(claims::graded(&entries).len() + faults.len() <= lines);
    match Triage::parse(&text) {
        Ok(before) => {
            let after = Triage::parse(&before.render(&[])).expect("coderec reads what it wrote");
            assert_eq!(
                (after.decided(), after.rulings()),
                (before.decided(), before.rulings())
            );
        }
        Err(error) => assert!((1..=lines).contains(&error.line)),
    }
}

/// `input` is what git printed. Nothing is made up, and no subject can move a cursor.
pub fn git(input: &[u8]) {
    let commits = git_output::commits(input);
    // The format that we give git starts each commit with the byte 1.
    let headers = input.iter().filter(|byte| **byte == 1).count();
    assert!(commits.len() <= headers && git_output::hunks(input).len() <= headers);
    assert!(
        commits
            .iter()
            .all(|commit| !commit.subject.contains(redact::is_unprintable))
    );
    let log = Log::of(commits);
    assert!(
        log.pairs(1, |_| true)
            .iter()
            .all(|pair| !pair.together.is_empty())
    );
    assert!(
        git_output::status(input)
            .iter()
            .all(|(words, _)| (1..=10).contains(&words.len()))
    );
}
