//! Runs the traps: small repositories in txtar form, whose first lines say what must and must not be found.

use std::cell::LazyCell;
use std::fs;
use std::path::Path;

use rayon::prelude::*;
use serde_json::Value;

use crate::repo::{Repo, list, text};

fn encode(text: &str, encoding: &str) -> Vec<u8> {
    match encoding {
        "crlf" => text.replace('\n', "\r\n").into(),
        "bom" => format!("\u{feff}{text}").into(),
        "utf16" => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        "latin1" => text.chars().map(|c| c as u8).collect(),
        _ => panic!("an unknown encoding: {encoding}"),
    }
}

/// A path without the names of its parameters.
fn shape(path: &str) -> String {
    path.split(['{', '}']).step_by(2).collect::<Vec<_>>().join("{}")
}

/// Go is judged from file to package.
fn is_import(edge: &Value, from: &str, to: &str) -> bool {
    let folder = |file: &str| file.rsplit_once('/').map_or("", |(folder, _)| folder).to_owned();
    edge["from"] == from
        && if from.ends_with(".go") { folder(text(&edge["to"])) == folder(to) } else { edge["to"] == to }
}

/// The expectations of a trap that do not hold, and how many were checked.
fn run(trap: &Path) -> (Vec<String>, usize) {
    let archive = fs::read_to_string(trap).unwrap();
    let lines = archive.lines().take_while(|line| !line.starts_with("-- ")).filter(|line| !line.starts_with('#'));
    let lines: Vec<Vec<&str>> = lines.map(|line| line.split_whitespace().collect()).collect();
    let repo = Repo::folder(&archive);
    for line in &lines {
        if let ["encode", file, encoding] = line[..] {
            repo.write(file, encode(&fs::read_to_string(repo.root.join(file)).unwrap(), encoding));
        }
    }
    let imports = LazyCell::new(|| repo.graph("imports", &[])["edges"].take());
    let calls = LazyCell::new(|| repo.graph("calls", &[])["edges"].take());
    let has_edge = |kind: &str, [from, to, name]: [&str; 3]| {
        list(&calls).iter().any(|it| it["kind"] == kind && it["from"] == from && it["to"] == to && it["callee"] == name)
    };
    let cid = LazyCell::new(|| (repo.full(&[]), repo.cid()).1);
    let is_found = |rule: &str, file: &str, name: Option<&str>| {
        let mut open = list(&cid["findings"]).iter().filter(|it| it["verdict"] != "DROPPED");
        open.any(|it| it["rule"] == rule && it["file"] == file && name.is_none_or(|name| it["symbol"] == name))
    };
    let holds = |line: &[&str]| match *line {
        [] | ["encode", ..] => None,
        ["dead-file", file] => Some(is_found("unused-file", file, None)),
        ["live-file", file] => Some(!is_found("unused-file", file, None)),
        ["dead-export", file, name] => {
            Some(["unused-export", "needless-export"].iter().any(|rule| is_found(rule, file, Some(name))))
        }
        ["live-export", file, name] => {
            Some(!is_found("unused-export", file, Some(name)) && !is_found("unused-file", file, None))
        }
        [kind @ ("call" | "dispatch" | "reference"), from, to, name] => Some(has_edge(kind, [from, to, name])),
        ["no-call", from, to, name] => Some(!has_edge("call", [from, to, name])),
        ["import", from, to] => Some(list(&imports).iter().any(|edge| is_import(edge, from, to))),
        ["no-import", from, to] => {
            Some(!list(&imports).iter().any(|edge| is_import(edge, from, to) && edge["kind"] != "convention"))
        }
        ["route", method, path, file] => Some(
            list(&cid["routes"])
                .iter()
                .any(|it| it["method"] == method && shape(text(&it["path"])) == path && it["handler"]["file"] == file),
        ),
        ["no-route", path] => Some(list(&cid["routes"]).iter().all(|it| shape(text(&it["path"])) != path)),
        ["env", name] => Some(list(&cid["env"]).iter().any(|it| it["name"] == name && !list(&it["reads"]).is_empty())),
        ["version", name, version] => {
            let mut named = list(&cid["dependencies"]).iter().filter(|it| it["name"] == name).peekable();
            Some(named.peek().is_some() && named.all(|it| it["version"] == version))
        }
        _ => panic!("{}: an unknown expectation: {line:?}", trap.display()),
    };
    let checked: Vec<_> = lines.iter().filter_map(|line| Some((line, holds(line)?))).collect();
    let unmet = checked.iter().filter(|(_, holds)| !holds);
    (unmet.map(|(line, _)| format!("{}: {}", trap.display(), line.join(" "))).collect(), checked.len())
}

#[test]
fn every_trap_holds() {
    let traps: Vec<_> = fs::read_dir("tests/traps").unwrap().map(|entry| entry.unwrap().path()).collect();
    let (unmet, checked): (Vec<_>, Vec<_>) = traps.par_iter().map(|trap| run(trap)).unzip();
    assert!(unmet.concat().is_empty(), "{}", unmet.concat().join("\n"));
    assert!(checked.iter().sum::<usize>() > 0);
}
