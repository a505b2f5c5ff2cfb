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
const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(600);
/// How many lines are kept from the end of a command's output, where it sums up its failures.
const KEPT_LINES: usize = 200;
const MAX_LINE_BYTES: usize = 300;
/// The variables that would lead a command from the copy back to the real source.
const SOURCE_VARIABLES: [&str; 4] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "OLDPWD"];

/// A command that the repository configures.
struct ProjectCommand {
    /// Either `test` or `lint`.
    name: &'static str,
    /// The program and its arguments.
    words: Vec<String>,
    /// The file that names the command.
    from: String,
}

/// The commands in coderec's own config, or else those in [`SKILLS_CONFIG`].
fn configured(source: &Source, policy: &Policy, gaps: &mut Vec<String>) -> Vec<ProjectCommand> {
    let read = match source.file(SKILLS_CONFIG) {
        Ok(Some(text)) => data::json(&text)
            .map(Some)
            .map_err(|error| format!("line {}: {}", error.line.unwrap_or(1), error.cause)),
        Ok(None) => Ok(None),
        Err(error) => Err(error.to_string()),
    };
    let skills = read.unwrap_or_else(|cause| {
        gaps.push(format!(
            "{SKILLS_CONFIG} was not read: {}; correct it.",
            redact::clean(&cause)
        ));
        None
    });
    let mut commands = Vec::new();
    for (name, own) in [
        ("test", &policy.commands.test),
        ("lint", &policy.commands.lint),
    ] {
        if !own.is_empty() {
            commands.push(ProjectCommand {
                name,
                words: own.clone(),
                from: policy.file.clone(),
            });
            continue;
        }
        let Some(skills) = &skills else {
            continue;
        };
        let listed = &skills["commands"][name];
        let words: Vec<String> = listed.texts().map(str::to_owned).collect();
        if listed.text().is_some() {
            // One string would need a shell to split it, and no shell is used.
            gaps.push(format!(
                "{SKILLS_CONFIG}: commands.{name} is one string; write it as a list of a program and its arguments."
            ));
        } else if !words.is_empty() {
            commands.push(ProjectCommand {
                name,
                words,
                from: SKILLS_CONFIG.to_owned(),
            });
        }
    }
    commands
}

/// Runs a command in a scratch copy of the source. Returns how it ended, and the redacted end of
/// its output.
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
    // An editable install would write its bytecode beside the real source.
    command.args(&words[1..]).current_dir(copy.path()).envs([
        ("PYTHONDONTWRITEBYTECODE", "1"),
        ("NO_COLOR", "1"),
        ("CI", "1"),
    ]);
    for variable in coderec_assist::models::KEY_VARIABLES
        .iter()
        .chain(&SOURCE_VARIABLES)
    {
        command.env_remove(variable);
    }
    let outcome = coderec_assist::programs::run(command.env("PWD", copy.path()), "", limit)?;
    let status = match outcome.status {
        None => SignalStatus::TimedOut,
        Some(status) if status.success() => SignalStatus::Passed,
        Some(_) => SignalStatus::Failed,
    };
    // Paths in the output become relative, so that they match those of the source.
    let output = (outcome.stdout + &outcome.stderr).replace(
        &format!("{}{}", copy.path().display(), path::MAIN_SEPARATOR),
        "",
    );
    // Some tools colour their output in spite of `NO_COLOR`.
    let output =
        redact::clean(&pattern!(r"\x1b\[[0-9;]*m|\r").replace_all(&output, "")).into_owned();
    let lines: Vec<String> = output
        .lines()
        .map(|line| coderec_source::prose::cut(line, MAX_LINE_BYTES))
        .collect();
    Ok((
        status,
        lines[lines.len().saturating_sub(KEPT_LINES)..].join("\n"),
    ))
}

/// Runs each configured command that is approved. What could not run is added to `gaps`.
pub(super) fn gather(
    session: &Session,
    source: &Source,
    policy: &Policy,
    options: &HuntOptions,
    gaps: &mut Vec<String>,
) -> Vec<Signal> {
    let signal = |ProjectCommand { name, words, from }| {
        let quoted: Vec<String> = words
            .iter()
            .map(|word| {
                shlex::try_quote(word)
                    .unwrap_or_default()
                    .replace('\n', "\\n")
            })
            .collect();
        // What the user approves must be all that runs, so one with a masked part is not offered.
        let whole = quoted.join(" ").replace(redact::is_unprintable, "\u{fffd}");
        let command = redact::clean(&whole).into_owned();
        let is_approved = options.allow_commands
            || command == whole
                && options
                    .user
                    .as_ref()
                    .is_some_and(|user| user.approves(&command, &from));
        let (status, output) = if is_approved {
            session.listener.phase("Running the project's commands", 0);
            run(
                source,
                &words,
                options.command_limit.unwrap_or(DEFAULT_TIME_LIMIT),
            )
            .unwrap_or_else(|cause| (SignalStatus::NotStarted, cause.to_string()))
        } else {
            session.listener.warn(&format!(
                "not running the {name} command of {from}; --allow-commands runs it in a scratch copy"
            ));
            (SignalStatus::NotApproved, String::new())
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
    gaps.extend(all.iter().filter_map(|signal| match signal.status {
        SignalStatus::TimedOut => Some(format!(
            "The {} command was ended at its time limit; raise --command-timeout.",
            signal.name
        )),
        SignalStatus::NotStarted => Some(format!(
            "The {} command could not start: {}; check it in {}.",
            signal.name, signal.output, signal.from
        )),
        _ => None,
    }));
    all
}
