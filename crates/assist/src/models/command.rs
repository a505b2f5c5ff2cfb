//! A program that serves as a model: it reads the prompt on standard input and prints the answer.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use crate::programs::Scratch;

use crate::models::backend::{Fault, Reply};
use crate::models::task::Prompt;

/// Splits a command line as the platform's shell would. Returns `None` if a quote is not closed.
pub(crate) fn split(line: &str) -> Option<Vec<String>> {
    if cfg!(windows) {
        split_keeping_backslashes(line)
    } else {
        shlex::split(line)
    }
}

/// On Windows a backslash separates folders and escapes nothing. A single quote opens only at the
/// start of a word, because it may also be an apostrophe in a path.
fn split_keeping_backslashes(line: &str) -> Option<Vec<String>> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut open_quote = None;
    for character in line.chars() {
        if open_quote == Some(character) {
            open_quote = None;
        } else if open_quote.is_none() && (character == '"' || character == '\'' && word.is_none())
        {
            open_quote = Some(character);
            word.get_or_insert_default();
        } else if open_quote.is_none() && character.is_whitespace() {
            words.extend(word.take());
        } else {
            word.get_or_insert_default().push(character);
        }
    }
    words.extend(word);
    open_quote.is_none().then_some(words)
}

/// Makes the program and the paths among its arguments absolute, since it will not run in
/// `user_dir`.
pub(crate) fn resolve(words: &mut [String], user_dir: &Path) {
    let Some((program, arguments)) = words.split_first_mut() else {
        return;
    };
    if let Some(found) = crate::programs::find(&*program, user_dir) {
        *program = found.to_string_lossy().into_owned();
    } else if program.contains(std::path::is_separator)
        && let Some(file) = absolute(program, user_dir)
    {
        // The file is not executable, and starting it will say so.
        *program = file;
    }
    for argument in arguments {
        // In `--config=x.toml` the path follows the sign.
        let value_start = if argument.starts_with('-') {
            argument.find('=').map(|at| at + 1)
        } else {
            Some(0)
        };
        if let Some(start) = value_start
            && let Some(path) = absolute(&argument[start..], user_dir)
        {
            argument.replace_range(start.., &path);
        }
    }
}

/// The absolute form of `word`, if it is written like a path and exists. A plain word such as `run`
/// is more likely a subcommand, even where a file has that name.
fn absolute(word: &str, user_dir: &Path) -> Option<String> {
    let looks_like_path =
        word.contains(std::path::is_separator) || Path::new(word).extension().is_some();
    let path = user_dir.join(word);
    if !looks_like_path || !path.exists() {
        return None;
    }
    Some(
        std::path::absolute(path)
            .ok()?
            .to_string_lossy()
            .into_owned(),
    )
}

/// Runs the program with the prompt as its input. It runs in an empty folder, so that it finds
/// neither the docs nor the repository's instructions for agents.
pub(crate) fn run(words: &[String], prompt: &Prompt, timeout: Duration) -> Result<Reply, Fault> {
    let input = format!("{}\n\n{}\n", prompt.system, prompt.user);
    let not_started =
        |cause| Fault::Fatal(format!("it cannot be started: {cause}; check the command"));
    let dir = Scratch::new().map_err(not_started)?;
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).current_dir(dir.path());
    let outcome = crate::programs::run(&mut command, &input, timeout).map_err(not_started)?;
    let status = outcome.status.ok_or(Fault::Stall)?;
    if !status.success() {
        let message = outcome.stderr.trim().lines().last().unwrap_or("no message");
        return Err(Fault::Task(format!("it ended with {status}: {message}")));
    }
    Ok(Reply {
        text: outcome.stdout,
        tokens: None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_windows_command_keeps_its_backslashes() {
        let line =
            r#"C:\Users\O'Neil\ask.exe  "C:\Program Files\m\" --in="a b" '\\host\my share' """#;
        assert_eq!(
            split_keeping_backslashes(line).unwrap(),
            [
                r"C:\Users\O'Neil\ask.exe",
                r"C:\Program Files\m\",
                "--in=a b",
                r"\\host\my share",
                ""
            ]
        );
        assert_eq!(split_keeping_backslashes(r#"ask "C:\open"#), None);
    }
}
