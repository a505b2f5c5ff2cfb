//! What the tests of this crate share, and the tests that span it.

use coderec_source::MemoryTree;
use coderec_syntax::{Kind, Role};

use super::*;

pub(crate) fn graph(archive: &str) -> Graph {
    Graph::build(Arc::new(MemoryTree::from_txtar(archive)), None, &())
}

/// Each edge as `from > to`, sorted.
pub(crate) fn edges(graph: &Graph) -> Vec<String> {
    let path = |file: FileId| &graph.project[file].path;
    let mut all: Vec<_> = graph
        .imports
        .edges
        .iter()
        .map(|it| format!("{} > {}", path(it.from), path(it.to)))
        .collect();
    all.sort();
    all.dedup();
    all
}

/// The value of the first argument of the call of `probe` in `file`.
fn probed(graph: &Graph, file: &str) -> Value {
    let id = graph.project.id(file).unwrap();
    let body = graph.project.body(id).unwrap();
    let is_probe = |node: &coderec_syntax::Node| {
        node.kind() == Kind::Call
            && node
                .get(Role::Callee)
                .is_some_and(|callee| callee.text() == "probe")
    };
    value_of(
        graph,
        &value::Units::new(&graph.project),
        id,
        body.root()
            .walk()
            .find(is_probe)
            .unwrap()
            .get(Role::Arg)
            .unwrap()
            .id(),
    )
}

#[test]
fn a_constant_is_followed_across_files_in_every_language() {
    let graph = graph(
        r#"
-- ts/base.ts --
export const ROOT = "/api"
-- ts/index.ts --
export { ROOT as PREFIX } from "./base"
-- ts/use.ts --
import { PREFIX } from "./index"
probe(`${PREFIX}/v1`)
-- py/base.py --
ROOT = "/api"
-- py/use.py --
from . import base as b
probe(b.ROOT + "/v1")
-- go.mod --
module example.com/m
-- base/base.go --
package base
const Root = "/api"
-- use.go --
package m
import "example.com/m/base"
func f() { probe(base.Root + "/v1") }
-- Cargo.toml --
[package]
name = "m"
edition = "2021"
-- src/base.rs --
pub const ROOT: &str = "/api/v1";
-- src/lib.rs --
mod base;
use base::ROOT as PREFIX;
fn f() { probe(PREFIX); }
"#,
    );
    for file in ["ts/use.ts", "py/use.py", "use.go", "src/lib.rs"] {
        assert_eq!(
            probed(&graph, file),
            Value::Text("/api/v1".to_owned()),
            "{file}"
        );
    }
}

#[test]
fn what_is_reassigned_or_cyclic_has_no_value() {
    let graph = graph(
        "-- a.py --\nX = 'a'\nif c:\n  X = 'b'\nprobe(X)\n-- b.ts --\nimport { B } from './c'\nexport const A = B\n\
         probe(A)\n-- c.ts --\nimport { A } from './b'\nexport const B = A\n",
    );
    assert_eq!(
        [probed(&graph, "a.py"), probed(&graph, "b.ts")],
        [Value::Unknown, Value::Unknown]
    );
}

#[test]
fn an_encoded_file_reads_as_its_clean_twin() {
    let samples = [
        ("a.ts", "// café\nimport './b'\n\nexport function f() {}\n"),
        ("a.py", "# café\nimport b\n\ndef f(): pass\n"),
        ("a.go", "package a // café\nimport \"b\"\n\nfunc f() {}\n"),
        ("a.rs", "// café\nuse b;\n\nfn f() {}\n"),
    ];
    let encodings: [fn(&str) -> Vec<u8>; 4] = [
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| {
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect()
        },
        |text| {
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_be_bytes)
                .collect()
        },
    ];
    for (path, text) in samples {
        let summary = |bytes: Vec<u8>| {
            let graph = Graph::build(Arc::new(MemoryTree::new([(path, bytes)])), None, &());
            graph
                .project
                .files()
                .next()
                .unwrap()
                .1
                .summary()
                .cloned()
                .unwrap()
        };
        let clean = summary(text.into());
        assert_eq!((clean.imports[0].line, clean.decls[0].line), (2, 4));
        for encode in encodings.iter() {
            assert_eq!(summary(encode(text)), clean, "{path}");
        }
    }
}

#[test]
fn a_file_with_malformed_bytes_is_analysed_and_is_a_gap() {
    let files = [
        ("a.py", &b"import b\n# caf\xe9\n"[..]),
        ("b.py", b""),
        ("requirements.txt", b"# \xe9t\xe9\nflask==3.0\n"),
    ];
    let graph = Graph::build(Arc::new(MemoryTree::new(files)), None, &());
    let gaps: Vec<_> = graph
        .project
        .gaps()
        .into_iter()
        .map(|gap| (gap.kind, gap.file, gap.line))
        .collect();
    assert_eq!(
        gaps,
        [
            (GapKind::Encoding, "a.py".into(), Some(2)),
            (GapKind::Encoding, "requirements.txt".into(), Some(1))
        ]
    );
    assert_eq!(edges(&graph), ["a.py > b.py"]);
    assert_eq!(graph.packages.dependencies[0].name, "flask");
}

#[test]
fn a_file_that_gives_less_than_all_is_a_gap() {
    let files = [
        ("bad.py", &b"import ok\nx = = 1\n"[..]),
        ("binary.py", b"\x00\x01\x02\x00\x00\x07"),
        ("ok.py", b""),
    ];
    let graph = Graph::build(Arc::new(MemoryTree::new(files)), None, &());
    let gaps: Vec<_> = graph
        .project
        .gaps()
        .into_iter()
        .map(|it| (it.kind, it.file, it.line))
        .collect();
    assert_eq!(
        gaps,
        [
            (GapKind::Skipped, "binary.py".into(), None),
            (GapKind::SyntaxError, "bad.py".into(), Some(2))
        ]
    );
    assert_eq!(edges(&graph), ["bad.py > ok.py"]);
}

#[test]
fn a_damaged_cache_entry_is_a_miss() {
    let dir = tempfile::tempdir().unwrap();
    let build = || {
        let tree = MemoryTree::from_txtar("-- a.py --\nimport b\n-- b.py --\n");
        edges(&Graph::build(
            Arc::new(tree),
            Cache::open(dir.path(), "v").ok(),
            &(),
        ))
    };
    assert_eq!(build(), ["a.py > b.py"]);
    let entries: Vec<_> = dir
        .path()
        .join("lowered/v")
        .read_dir()
        .unwrap()
        .map(|it| it.unwrap().path())
        .collect();
    assert_eq!(entries.len(), 2);
    for entry in entries {
        let mut bytes = std::fs::read(&entry).unwrap();
        bytes[12] ^= 1;
        std::fs::write(entry, bytes).unwrap();
    }
    assert_eq!(build(), ["a.py > b.py"]);
}
