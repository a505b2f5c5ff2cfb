//! Analyses the repository of a case in memory.

use std::sync::Arc;

use coderec_facts::Facts;
use coderec_facts::{Units, Wiring};
use coderec_packs::{CONFIG_FILE, Config};
use coderec_semantic::{Calls, Graph, Modules};
use coderec_source::history::Log;
use coderec_source::{Change, ChangeKind, Commit, MemoryTree, Tree};

use crate::fixture::Fixture;

pub fn analyse<T>(fixture: &Fixture, read: impl FnOnce(Facts<'_>) -> T) -> T {
    analyse_without(fixture, None, read)
}

/// The same, with one pack switched off.
pub fn analyse_without<T>(
    fixture: &Fixture,
    pack: Option<&str>,
    read: impl FnOnce(Facts<'_>) -> T,
) -> T {
    let tree = Arc::new(MemoryTree::from_txtar(&fixture.archive));
    let mut config = match tree.read_text(CONFIG_FILE) {
        Ok(text) => {
            let mut config =
                Config::parse(CONFIG_FILE, &text, |name| tree.read_text(name)).unwrap();
            config.policy.is_inside = true;
            config
        }
        Err(_) => Config::default(),
    };
    config.packs.retain(|own| Some(own.name.as_str()) != pack);
    let graph = Graph::configured(tree, config, None, &());
    let log = Log::of(
        fixture
            .setup("commit")
            .into_iter()
            .enumerate()
            .map(commit)
            .collect(),
    );
    let modules = Modules::draw(&graph);
    let mut calls = Calls::of(&graph);
    let units = Units::new(&graph.project);
    let wiring = Wiring::of(&graph, &mut calls, &units);
    read(Facts {
        graph: &graph,
        modules: &modules,
        calls: &calls,
        wiring: &wiring,
        units: &units,
        log: &log,
    })
}

/// A line `commit PATH…`, where `-PATH` is a deletion and `OLD>NEW` a rename. The newest commit
/// comes first.
fn commit((position, paths): (usize, &str)) -> Commit {
    let change = |written: &str| match (written.strip_prefix('-'), written.split_once('>')) {
        (Some(path), _) => Change {
            path: path.into(),
            kind: ChangeKind::Deleted,
        },
        (_, Some((old, new))) => Change {
            path: new.into(),
            kind: ChangeKind::Renamed(old.into()),
        },
        _ => Change {
            path: written.into(),
            kind: ChangeKind::Modified,
        },
    };
    Commit {
        id: format!("{position:040x}"),
        date: "2026-01-31".into(),
        subject: "Change".into(),
        changes: paths.split_whitespace().map(change).collect(),
        ..Commit::default()
    }
}
