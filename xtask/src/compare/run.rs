//! Runs every command of two builds on one repository, and collects what they print and write.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use clap::ValueEnum;
use serde_json::{Value, json};
use walkdir::WalkDir;

use super::rows::{self, Row};
use crate::Result;

/// Queries take a target, so they are asked about this many functions, spread evenly over the call
/// graph.
const TARGETS: usize = 8;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Task {
    Full,
    Map,
    Findings,
    Hunt,
    Mechanisms,
    Check,
    Graph,
    Queries,
}

/// One build, with a cache and a home of its own.
struct Build<'a> {
    program: &'a Path,
    root: &'a Path,
    scratch: tempfile::TempDir,
}

/// The rows of each build. An empty `only` stands for every task.
pub fn both(programs: [&Path; 2], root: &Path, only: &[Task]) -> Result<[Vec<Row>; 2]> {
    let tasks = if only.is_empty() {
        Task::value_variants()
    } else {
        only
    };
    let old = Build {
        program: programs[0],
        root,
        scratch: tempfile::tempdir()?,
    };
    let new = Build {
        program: programs[1],
        root,
        scratch: tempfile::tempdir()?,
    };
    let targets = if tasks.contains(&Task::Queries) {
        old.targets()?
    } else {
        Vec::new()
    };
    Ok([old.rows(tasks, &targets)?, new.rows(tasks, &targets)?])
}

impl Build<'_> {
    fn rows(&self, tasks: &[Task], targets: &[String]) -> Result<Vec<Row>> {
        let mut all = Vec::new();
        for task in tasks {
            match task {
                Task::Full => all.extend(self.written("full", &["--allow-dirty"])?),
                Task::Map => all.extend(self.written("map", &[])?),
                Task::Hunt => all.extend(self.printed(&["hunt"], &["--out", "hunt"])?),
                Task::Mechanisms => {
                    all.extend(self.printed(&["mechanisms"], &["--out", "mechanisms"])?)
                }
                Task::Findings => all.extend(self.printed(&["findings"], &[])?),
                Task::Check => all.extend(self.printed(&["check"], &[])?),
                Task::Graph => {
                    for graph in ["imports", "calls", "modules"] {
                        all.extend(self.printed(&["graph", graph], &[])?);
                    }
                }
                Task::Queries => {
                    for query in ["find", "show", "impact"] {
                        for target in targets {
                            let rows = self.printed(&[query], &[target])?;
                            all.extend(rows.into_iter().map(|row| row.about(target)));
                        }
                    }
                }
            }
        }
        Ok(all)
    }

    fn targets(&self) -> Result<Vec<String>> {
        let graph = self.reply(&["graph", "calls"])?;
        let edges = graph["edges"]
            .as_array()
            .ok_or_else(|| format!("graph calls gave no edges: {graph}"))?;
        let sample = edges.iter().step_by(edges.len().div_ceil(TARGETS).max(1));
        let mut names: Vec<String> = sample
            .filter_map(|edge| edge["symbol"].as_str())
            .map(String::from)
            .collect();
        names.sort();
        names.dedup();
        Ok(names)
    }

    fn printed(&self, command: &[&str], more: &[&str]) -> Result<Vec<Row>> {
        Ok(rows::of_json(
            &command.join(" "),
            self.reply(&[command, more].concat())?,
        ))
    }

    /// The rows of a command's reply, and of the JSON and Markdown files that it writes.
    fn written(&self, command: &str, more: &[&str]) -> Result<Vec<Row>> {
        let mut all = self.printed(&[command], &[&["--out", command], more].concat())?;
        let folder = self.scratch.path().join(command);
        if !folder.exists() {
            return Ok(all);
        }
        for entry in WalkDir::new(&folder).sort_by_file_name() {
            let entry = entry?;
            let name = entry
                .path()
                .strip_prefix(&folder)?
                .to_string_lossy()
                .replace('\\', "/");
            if name.ends_with(".json") && !name.starts_with('.') {
                let document =
                    serde_json::from_str(&self.portable(&fs::read_to_string(entry.path())?))?;
                all.extend(rows::of_json(&format!("{command} {name}"), document));
            } else if name.ends_with(".md") {
                all.extend(rows::of_page(
                    command,
                    &name,
                    &self.portable(&fs::read_to_string(entry.path())?),
                ));
            }
        }
        Ok(all)
    }

    /// The JSON that a command prints, with its exit code. A crash is a difference like any other.
    fn reply(&self, args: &[&str]) -> Result<Value> {
        let mut command = Command::new(std::path::absolute(self.program)?);
        command
            .args(args)
            .arg("--sot")
            .arg(self.root)
            .args(["--json", "--quiet"]);
        for name in ["CODEREC_CACHE_DIR", "XDG_DATA_HOME", "XDG_CONFIG_HOME"] {
            command.env(name, self.scratch.path().join("home"));
        }
        command
            .env("SOURCE_DATE_EPOCH", "1700000000")
            .env_remove("CODEREC_MODEL")
            .env_remove("CODEREC_SECOND_MODEL");
        let output = command
            .current_dir(self.scratch.path())
            .stdin(Stdio::null())
            .output();
        let output =
            output.map_err(|cause| format!("{} does not run: {cause}", self.program.display()))?;
        let mut reply =
            match serde_json::from_str(&self.portable(&String::from_utf8(output.stdout)?)) {
                Ok(reply @ Value::Object(_)) => reply,
                _ => json!({ "crash": String::from_utf8_lossy(&output.stderr) }),
            };
        reply["exit_code"] = json!(output.status.code());
        Ok(reply)
    }

    /// `text` without the name of this build's scratch folder.
    fn portable(&self, text: &str) -> String {
        let name = self.scratch.path().file_name().unwrap_or_default();
        text.replace(&*name.to_string_lossy(), "SCRATCH")
    }
}
