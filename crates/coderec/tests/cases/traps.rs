//! Traps are ordinary code on which coderec gave a wrong answer. They are run through the command
//! line.
//!
//! Each expected row is a statement, such as `import a.py b.py`, and `no-` before it denies it.
//! Unlike in the other suites, what a trap does not mention is not compared.

use std::cell::OnceCell;
use std::fs;

use regex::Regex;

use crate::fixture::{Fixture, Row};
use crate::json::{Json, list, text};
use crate::repo::Repo;

/// Each statement of the trap if it holds, and its denial if not.
pub fn run(fixture: &Fixture) -> Vec<Row> {
    assert!(!fixture.expected.is_empty(), "the trap states nothing");
    let repo = Repo::folder(&fixture.archive);
    for line in fixture.setup("encode") {
        let (file, encoding) = line
            .split_once(' ')
            .expect("encode takes a file and an encoding");
        repo.write(
            file,
            encode(&fs::read_to_string(repo.root.join(file)).unwrap(), encoding),
        );
    }
    let trap = Trap {
        repo,
        imports: OnceCell::new(),
        calls: OnceCell::new(),
        cid: OnceCell::new(),
    };
    let judged = |row: &Row| {
        if trap.holds(&row.text.split_whitespace().collect::<Vec<_>>()) {
            return row.clone();
        }
        Row::new(
            row.text
                .strip_prefix("no-")
                .map_or_else(|| format!("no-{}", row.text), String::from),
        )
    };
    fixture.expected.iter().map(judged).collect()
}

fn encode(text: &str, encoding: &str) -> Vec<u8> {
    match encoding {
        "crlf" => text.replace('\n', "\r\n").into(),
        "bom" => format!("\u{feff}{text}").into(),
        "utf16" => format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect(),
        "latin1" => text.chars().map(|c| c as u8).collect(),
        _ => panic!("an unknown encoding: {encoding}"),
    }
}

/// A repository, with the replies that several statements share.
struct Trap {
    repo: Repo,
    imports: OnceCell<Json>,
    calls: OnceCell<Json>,
    cid: OnceCell<Json>,
}

impl Trap {
    fn holds(&self, statement: &[&str]) -> bool {
        match *statement {
            ["import", from, to] => self.imports(from, to).next().is_some(),
            // An edge by a framework's convention is no claim that one file imports the other.
            ["no-import", from, to] => self
                .imports(from, to)
                .all(|edge| edge["kind"] == "convention"),
            [kind @ ("call" | "dispatch" | "reference"), from, to, name] => {
                let edges =
                    list(&self.calls.get_or_init(|| self.repo.graph("calls", &[]))["edges"]);
                edges.iter().any(|e| {
                    e["kind"] == kind && e["from"] == from && e["to"] == to && e["callee"] == name
                })
            }
            ["finding", rule, place] => self.findings(rule, place).next().is_some(),
            ["dead-file", file] => self.holds(&["finding", "unused-file", file]),
            ["live-file", file] => !self.holds(&["dead-file", file]),
            ["dead-export", file, name] => {
                self.is_reported("unused-export", file, name)
                    || self.is_reported("needless-export", file, name)
            }
            ["live-export", file, name] => {
                !self.is_reported("unused-export", file, name) && !self.holds(&["dead-file", file])
            }
            ["route", path] => self.routes(path).next().is_some(),
            ["route", method, path, file] => self
                .routes(path)
                .any(|route| route["method"] == method && route["handler"]["file"] == file),
            ["endpoint", protocol, name, file] => {
                let reply = self.repo.ask(&["endpoints"]).json();
                list(&reply["endpoints"]).iter().any(|endpoint| {
                    endpoint["protocol"] == protocol
                        && endpoint["name"] == name
                        && endpoint["handler"]["file"] == file
                })
            }
            ["env", name] => list(&self.cid()["env"])
                .iter()
                .any(|env| env["name"] == name && !list(&env["reads"]).is_empty()),
            ["version", name, version] => {
                let named: Vec<_> = list(&self.cid()["dependencies"])
                    .iter()
                    .filter(|d| d["name"] == name)
                    .collect();
                !named.is_empty()
                    && named
                        .iter()
                        .all(|dependency| dependency["version"] == version)
            }
            ["stale", document] => {
                let reply = self.repo.ask(&["check"]).json();
                list(&reply["gates"])
                    .iter()
                    .flat_map(|gate| list(&gate["findings"]))
                    .any(|f| f["file"] == document)
            }
            ["reaches", target, file] => {
                let reply = self.repo.ask(&["impact", target]).json();
                list(&reply["levels"])
                    .iter()
                    .flat_map(list)
                    .any(|step| step["file"] == file)
            }
            ["prints", command, ref pattern @ ..] => Regex::new(&pattern.join(" "))
                .unwrap()
                .is_match(&self.text(command)),
            [verb, ref rest @ ..] if verb.starts_with("no-") => {
                !self.holds(&[&[&verb[3..]], rest].concat())
            }
            _ => panic!("an unknown statement: {statement:?}"),
        }
    }

    fn cid(&self) -> &Json {
        self.cid.get_or_init(|| {
            self.repo.full(&[]);
            self.repo.cid()
        })
    }

    /// A Go file imports a package, so any file of the target's folder stands for it.
    fn imports(&self, from: &str, to: &str) -> impl Iterator<Item = &Json> {
        let folder = |file: &str| {
            file.rsplit_once('/')
                .map_or("", |(folder, _)| folder)
                .to_owned()
        };
        let edges = list(&self.imports.get_or_init(|| self.repo.graph("imports", &[]))["edges"]);
        edges.iter().filter(move |edge| {
            let is_target = if from.ends_with(".go") {
                folder(text(&edge["to"])) == folder(to)
            } else {
                edge["to"] == to
            };
            edge["from"] == from && is_target
        })
    }

    /// The open findings of `rule`, which may be `*`, in a file or at `file:line`.
    fn findings(&self, rule: &str, place: &str) -> impl Iterator<Item = &Json> {
        list(&self.cid()["findings"]).iter().filter(move |finding| {
            let is_there = finding["file"] == place
                || format!("{}:{}", text(&finding["file"]), finding["line"]) == place;
            is_there && finding["verdict"] != "DROPPED" && (rule == "*" || finding["rule"] == rule)
        })
    }

    fn is_reported(&self, rule: &str, file: &str, symbol: &str) -> bool {
        self.findings(rule, file)
            .any(|finding| finding.optional_text("symbol") == Some(symbol))
    }

    /// The routes at `path`, in which each parameter is written `{}`.
    fn routes(&self, path: &str) -> impl Iterator<Item = &Json> {
        let shape = |route: &Json| {
            text(&route["path"])
                .split(['{', '}'])
                .step_by(2)
                .collect::<Vec<_>>()
                .join("{}")
        };
        list(&self.cid()["routes"])
            .iter()
            .filter(move |route| shape(route) == path)
    }

    /// What a person sees of a command, whose words are joined by commas.
    fn text(&self, command: &str) -> String {
        let mut args: Vec<&str> = command.split(',').collect();
        if ["full", "hunt", "mechanisms", "map"].contains(&args[0]) {
            args.extend(["--out", "text"]);
        }
        let run = self.repo.run(&[&args[..], &["--sot", "src"]].concat());
        assert!(run.code <= 1, "{command}: {}", run.stderr);
        run.stdout
    }
}
