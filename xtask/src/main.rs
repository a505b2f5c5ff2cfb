//! `cargo xtask`: what a maintainer runs.

mod bench;
mod compare;
mod cost;
mod dist;
mod scale;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

use clap::Parser;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Parser)]
enum Task {
    /// Build the release archive of this platform in target/dist
    Dist,
    /// Measure coderec beside CodeGraph, in one run
    Bench(bench::Bench),
    /// Print what two builds say differently about real repositories
    Compare(compare::Compare),
    /// Measure how the cost grows with the input
    Scale(scale::Scale),
}

fn main() -> ExitCode {
    let outcome = match Task::parse() {
        Task::Dist => dist::run(),
        Task::Bench(bench) => bench.run(),
        Task::Compare(compare) => compare.run(),
        Task::Scale(scale) => scale.run(),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .parent()
        .expect("xtask is in the workspace")
}

/// What a command prints, if it succeeds.
fn output(command: &mut Command) -> Result<String> {
    let done = command.stderr(Stdio::inherit()).output();
    let done =
        done.map_err(|cause| format!("{} does not run: {cause}", command.get_program().display()))?;
    if !done.status.success() {
        return Err(format!("{command:?} ended with {}", done.status).into());
    }
    Ok(String::from_utf8(done.stdout)?)
}

/// Builds the program for release, and gives its path.
fn build() -> Result<PathBuf> {
    let flags = [
        "build",
        "--release",
        "--locked",
        "--bin",
        "coderec",
        "--message-format",
        "json-render-diagnostics",
    ];
    let messages = output(
        Command::new(env!("CARGO"))
            .args(flags)
            .current_dir(workspace()),
    )?;
    let executable = |line| {
        Some(
            serde_json::from_str::<serde_json::Value>(line).ok()?["executable"]
                .as_str()?
                .into(),
        )
    };
    Ok(messages
        .lines()
        .rev()
        .find_map(executable)
        .ok_or("cargo built no program")?)
}

/// What starts a comment in `file`, if it is in one of the languages that the measures edit.
fn comment(file: &str) -> Option<&'static str> {
    match file.rsplit_once('.')?.1 {
        "py" => Some("#"),
        "ts" | "tsx" | "js" | "go" | "rs" | "java" => Some("//"),
        _ => None,
    }
}
