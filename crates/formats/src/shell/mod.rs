//! Shell scripts and command lines, as the simple commands that they run.
//!
//! Control flow is flattened: the commands of an `if`, a loop, a function or a substitution are
//! listed with the others, in the order of the text. Nothing is expanded or run.
//!
//! The reader is our own because most of its input is not a valid script: a document mixes commands
//! with prompts, output and placeholders, and a fault must cost one line only.

mod commands;
mod simple;
#[cfg(test)]
mod tests;
mod words;

use std::ops::Range;

use self::commands::Parser;
use crate::Parsed;

#[derive(Debug, Default)]
pub struct Script {
    /// In the order of the text.
    pub commands: Vec<Command>,
    /// Every `$NAME` and `${NAME}` that the shell would expand, also in here-documents.
    pub variables: Vec<VariableUse>,
    /// The names of the functions that the script defines.
    pub functions: Vec<Word>,
}

/// A simple command. It has no words if it only assigns or redirects.
#[derive(Clone, Debug, Default)]
pub struct Command {
    pub line: u32,
    pub bytes: Range<usize>,
    /// The `NAME=value` words before the program.
    pub assignments: Vec<Assignment>,
    /// The program and its arguments.
    pub words: Vec<Word>,
    pub redirections: Vec<Redirection>,
    /// Where earlier `cd` commands have led, relative to where the script starts: empty at first,
    /// and it may begin with `..`. `None` after a `cd` to an absolute or computed path.
    pub directory: Option<String>,
    pub followed_by: Separator,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Word {
    /// Without quotes and escapes. Expansions and placeholders stay as they are written.
    pub text: String,
    pub line: u32,
    pub bytes: Range<usize>,
    /// Whether `text` is what the program receives, with no variable, substitution or placeholder
    /// in it. It may still be a glob.
    pub is_literal: bool,
}

#[derive(Clone, Debug)]
pub struct Assignment {
    pub name: String,
    pub value: Word,
}

#[derive(Clone, Debug)]
pub struct Redirection {
    pub kind: RedirectionKind,
    /// A file, a descriptor, or the text that is fed to the command.
    pub target: Word,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RedirectionKind {
    Read,
    /// Writes or appends to a file.
    Write,
    /// Copies or closes a descriptor, as `2>&1` does.
    Descriptor,
    /// A here-document or a here-string.
    Text,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Separator {
    /// A `;`, a line break or the end.
    #[default]
    Sequence,
    And,
    Or,
    Pipe,
    Background,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VariableUse {
    pub name: String,
    pub line: u32,
    /// Those of the name alone.
    pub bytes: Range<usize>,
    /// What `${NAME:-default}` or `${NAME:=default}` falls back on, as it is written.
    pub default: Option<String>,
}

/// A script that stands in a file of another format, with its line breaks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snippet {
    pub text: String,
    /// The line of that file on which `text` starts.
    pub line: u32,
}

impl Snippet {
    pub fn parse(&self) -> Parsed<Script> {
        parse(&self.text, self.line)
    }
}

/// Reads a script that starts on `first_line` of its file. Byte ranges are those of `text`.
pub fn parse(text: &str, first_line: u32) -> Parsed<Script> {
    Parser::new(text, first_line, false).script()
}

/// Reads commands as a document shows them. If any line starts with the prompt `$ `, the others are
/// output. A `<placeholder>` is part of a word. What is not shell is left out in silence.
pub fn parse_example(text: &str, first_line: u32) -> Script {
    Parser::new(text, first_line, true).script().value
}

/// Whether a fenced block of Markdown with this language holds commands.
pub fn is_language(language: &str) -> bool {
    matches!(
        language,
        "sh" | "bash"
            | "zsh"
            | "shell"
            | "console"
            | "shell-session"
            | "sh-session"
            | "terminal"
            | "powershell"
    )
}

impl Command {
    /// The first word.
    pub fn program(&self) -> Option<&str> {
        self.words.first().map(|word| word.text.as_str())
    }

    /// The files that its redirections write.
    pub fn written_files(&self) -> impl Iterator<Item = &Word> {
        self.redirections
            .iter()
            .filter(|redirection| redirection.kind == RedirectionKind::Write)
            .map(|redirection| &redirection.target)
    }
}

impl Word {
    /// Splits `$ROOT/bin/run` or `${ROOT}/bin/run` into `ROOT` and `bin/run`.
    pub fn below_variable(&self) -> Option<(&str, &str)> {
        let (variable, rest) = self.text.strip_prefix('$')?.split_once('/')?;
        let name = variable.trim_start_matches('{').trim_end_matches('}');
        is_name(name).then_some((name, rest))
    }
}

/// The length of the variable's name that `text` starts with.
fn name_length(text: &str) -> usize {
    if text.starts_with(|c: char| c.is_ascii_digit()) {
        return 0;
    }
    text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .unwrap_or(text.len())
}

/// Whether `text` can be the name of a variable.
pub fn is_name(text: &str) -> bool {
    !text.is_empty() && name_length(text) == text.len()
}
