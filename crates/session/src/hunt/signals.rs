//! The project's own test and lint commands. They run only once approved, and only in a scratch
//! copy.

use std::path;
use std::process::Command;
use std::time::Duration;

use coderec_assist::programs::Scratch;
use coderec_formats::data;
use coderec_packs::Policy;
use coderec_rules::hunt::{Signal, SignalStatus};
use coderec_source::{Source, pattern, redact};

use crate::{HuntOptions, Session};

const SKILLS_CONFIG: &str = "skills.config.json";
const LIMIT: Duration = Duration::from_secs(600);
const KEPT_LINES: usize = 200;

/// Each command's name, its words, and the file that has it.
fn configured(
    source: &Source,
    policy: &Policy,
    gaps: &mut Vec<String>,
) -> Vec<(&'static str, Vec<String>, String)> {
    let read = source
        .file(SKILLS_CONFIG)
        .map_err(|it| it.to_string())
        .and_then(|text| {
            text.map(|it| {
                data::json(&it).map_err(|it| format!("line {}: {}", it.line.unwrap_or(1), it.cause))
            })
            .transpose()
        });
    let skills = read.unwrap_or_else(|cause| {
        gaps.push(format!(
            "{SKILLS_CONFIG} was not read: {}; correct it.",
            redact::clean(&cause)
        ));
        None
    });
    let mut all = Vec::new();
    for (name, own) in [
        ("test", &policy.commands.test),
        ("lint", &policy.commands.lint),
    ] {
        let listed = skills
            .as_ref()
            .map(|it| &it["commands"][name])
            .filter(|it| it.exists());
        match listed.map(|it| it.texts().map(str::to_owned).collect::<Vec<_>>()) {
            _ if !own.is_empty() => all.push((name, own.clone(), policy.file.clone())),
            Some(words) if !words.is_empty() && listed.is_some_and(|it| it.text().is_none()) => {
                all.push((name, words, SKILLS_CONFIG.to_owned()))
            }
            _ if listed.is_some_and(|it| it.text().is_some()) => gaps.push(format!(
                "{SKILLS_CONFIG}: commands.{name} is one string; write it as a list of a program and its arguments."
            )),
            _ => {}
        }
    }
    all
}

fn run(
    source: &Source,
    words: &[String],
    limit: Duration,
) -> std::io::Result<(SignalStatus, String)> {
    let copy = Scratch::new()?;
    source.copy_to(copy.path())?;
    let program = match coderec_assist::programs::find(&words[0], copy.path()) {
        Some(found) => found,
        // Starting it gives the reason, such as a missing permission.
        None if words[0].contains(path::is_separator) => copy.path().join(&words[0]),
        None => words[0].clone().into(),
    };
    let mut command = Command::new(program);
    // An editable install would write its bytecode beside the real source, and git's variables
    // would lead back to it.
    command.args(&words[1..]).current_dir(copy.path()).envs([
        ("PYTHONDONTWRITEBYTECODE", "1"),
        ("NO_COLOR", "1"),
        ("CI", "1"),
    ]);
    for it in coderec_assist::models::KEY_VARIABLES.iter().chain(&[
        "GIT_DIR",
        "GIT_WORK_TREE",
        "GIT_INDEX_FILE",
        "OLDPWD",
    ]) {
        let _ = command.env_remove(it);
    }
    let outcome = coderec_assist::programs::run(command.env("PWD", copy.path()), "", limit)?;
    let status = outcome.status.map_or(SignalStatus::TimedOut, |it| {
        if it.success() {
            SignalStatus::Passed
        } else {
            SignalStatus::Failed
        }
    });
    let output = (outcome.stdout + &outcome.stderr).replace(
        &format!("{}{}", copy.path().display(), path::MAIN_SEPARATOR),
        "",
    );
    let output =
        redact::clean(&pattern!(r"\x1b\[[0-9;]*m|\r").replace_all(&output, "")).into_owned();
    let lines: Vec<String> = output
        .lines()
        .map(|it| coderec_source::prose::cut(it, 300))
        .collect();
    Ok((
        status,
        lines[lines.len().saturating_sub(KEPT_LINES)..].join("\n"),
    ))
}

pub(super) fn gather(
    session: &Session,
    source: &Source,
    policy: &Policy,
    options: &HuntOptions,
    gaps: &mut Vec<String>,
) -> Vec<Signal> {
    let signal = |(name, words, from): (&str, Vec<String>, String)| {
        let quoted: Vec<String> = words
            .iter()
            .map(|it| {
                shlex::try_quote(it)
                    .unwrap_or_default()
                    .replace('\n', "\\n")
            })
            .collect();
        // What the user approves must be all that runs, so one with a masked part is not offered.
        let whole: String = quoted
            .join(" ")
            .chars()
            .map(|c| {
                if redact::is_unprintable(c) {
                    '\u{fffd}'
                } else {
                    c
                }
            })
            .collect();
        let command = redact::clean(&whole).into_owned();
        let is_approved = options.allow_commands
            || command == whole
                && options
                    .user
                    .as_ref()
                    .is_some_and(|it| it.approves(&command, &from));
        let (status, output) = match is_approved {
            true => {
                session.listener.phase("Running the project's commands", 0);
                run(source, &words, options.command_limit.unwrap_or(LIMIT))
                    .unwrap_or_else(|cause| (SignalStatus::NotStarted, cause.to_string()))
            }
            false => {
                session.listener.warn(&format!(
                    "not running the {name} command of {from}; --allow-commands runs it in a scratch copy"
                ));
                (SignalStatus::NotApproved, String::new())
            }
        };
        Signal {
            name: name.to_owned(),
            command,
            from,
            status,
            output,
        }
    };
    let all: Vec<Signal> = configured(source, policy, gaps)
        .into_iter()
        .map(signal)
        .collect();
    gaps.extend(all.iter().filter_map(|it| match it.status {
        SignalStatus::TimedOut => Some(format!(
            "The {} command was ended at its time limit; raise --command-timeout.",
            it.name
        )),
        SignalStatus::NotStarted => Some(format!(
            "The {} command could not start: {}; check it in {}.",
            it.name, it.output, it.from
        )),
        _ => None,
    }));
    all
}
