//! Reads one simple command: its assignments, words, redirections and here-documents.

use super::commands::{Fault, Parser};
use super::{Assignment, Command, Redirection, RedirectionKind, Word, name_length};

/// The longest path that `cd` is followed to. Each command keeps a copy of it.
const MAX_DIRECTORY_BYTES: usize = 512;

/// Longer operators come before those that they start with.
const REDIRECTIONS: [(&str, RedirectionKind); 12] = [
    ("<<<", RedirectionKind::Text),
    ("<<-", RedirectionKind::Text),
    ("<<", RedirectionKind::Text),
    ("&>>", RedirectionKind::Write),
    ("&>", RedirectionKind::Write),
    (">&", RedirectionKind::Descriptor),
    ("<&", RedirectionKind::Descriptor),
    (">>", RedirectionKind::Write),
    (">|", RedirectionKind::Write),
    ("<>", RedirectionKind::Write),
    (">", RedirectionKind::Write),
    ("<", RedirectionKind::Read),
];

/// A here-document whose text starts after the next line break.
pub(super) struct OpenHeredoc {
    command: usize,
    redirection: usize,
}

impl Parser<'_> {
    pub fn simple_command(&mut self) -> Result<(), Fault> {
        let start = self.offset;
        let mut end = start;
        let mut command = Command {
            line: self.line_of(start),
            directory: self.directory.clone(),
            ..Command::default()
        };
        let mut heredocs = Vec::new();
        loop {
            if let Some((operator, kind)) = self.redirection_operator() {
                self.skip_blanks();
                let target = self.word()?.ok_or("a redirection with no target")?;
                if matches!(operator, "<<" | "<<-") {
                    heredocs.push(command.redirections.len());
                }
                command.redirections.push(Redirection { kind, target });
            } else if command.words.is_empty()
                && let Some(assignment) = self.assignment()?
            {
                command.assignments.push(assignment);
            } else if let Some(word) = self.word()? {
                // `declare -a names=(a b)`.
                if word.text.ends_with('=') && self.eat("(") {
                    self.skip_words_until(")")?;
                }
                command.words.push(word);
            } else {
                break;
            }
            end = self.offset;
            self.skip_blanks();
        }
        if command.words.len() == 1 && (self.eat("()") || self.eat("( )")) {
            self.script.functions.append(&mut command.words);
            return Ok(());
        }
        if end == start || self.rest().starts_with('(') {
            return Err("a parenthesis where none can stand");
        }
        command.bytes = start..end;
        self.follow_cd(&command);
        for redirection in heredocs {
            self.heredocs.push(OpenHeredoc {
                command: self.script.commands.len(),
                redirection,
            });
        }
        self.script.commands.push(command);
        Ok(())
    }

    fn redirection_operator(&mut self) -> Option<(&'static str, RedirectionKind)> {
        let after_descriptor = self.rest().trim_start_matches(|c: char| c.is_ascii_digit());
        if self.starts_angled_word(after_descriptor) {
            return None;
        }
        let &(operator, kind) = REDIRECTIONS
            .iter()
            .find(|(operator, _)| after_descriptor.starts_with(operator))?;
        self.offset = self.text.len() - after_descriptor.len() + operator.len();
        Some((operator, kind))
    }

    fn assignment(&mut self) -> Result<Option<Assignment>, Fault> {
        let (name, after) = self.rest().split_at(name_length(self.rest()));
        if name.is_empty() || !after.starts_with('=') && !after.starts_with("+=") {
            return Ok(None);
        }
        self.offset += name.len();
        self.eat("+");
        self.eat("=");
        let start = self.offset;
        let value = if self.eat("(") {
            self.skip_words_until(")")?;
            None
        } else {
            self.word()?
        };
        Ok(Some(Assignment {
            name: name.to_owned(),
            value: value.unwrap_or_else(|| self.verbatim(start, self.offset == start)),
        }))
    }

    /// The text from `start` to here as one word.
    fn verbatim(&self, start: usize, is_literal: bool) -> Word {
        Word {
            text: self.text[start..self.offset].to_owned(),
            line: self.line_of(start),
            bytes: start..self.offset,
            is_literal,
        }
    }

    fn follow_cd(&mut self, command: &Command) {
        if !matches!(command.program(), Some("cd" | "pushd" | "popd")) {
            return;
        }
        self.directory = match (self.directory.take(), &command.words[1..]) {
            (Some(directory), [target])
                if target.is_literal && !target.text.starts_with(['/', '~', '-']) =>
            {
                let joined = join(&directory, &target.text);
                (joined.len() <= MAX_DIRECTORY_BYTES).then_some(joined)
            }
            _ => None,
        };
    }

    /// Reads the text of each here-document that the last line opened, in place of its delimiter.
    pub fn read_heredocs(&mut self) {
        for heredoc in std::mem::take(&mut self.heredocs) {
            let command = &self.script.commands[heredoc.command];
            let delimiter = command.redirections[heredoc.redirection].target.clone();
            let is_quoted = delimiter.text.len() != delimiter.bytes.len();
            let start = self.offset;
            let mut end = start;
            // White space around the delimiter is allowed, since a document may add it unseen.
            while !self.rest().is_empty() && self.skip_line().trim() != delimiter.text {
                end = self.offset;
            }
            let after = self.offset;

            let whole = self.text;
            self.text = &whole[..end];
            self.offset = start;
            let is_literal = is_quoted || !self.expand_rest();
            self.offset = end;
            let body = self.verbatim(start, is_literal);
            self.script.commands[heredoc.command].redirections[heredoc.redirection].target = body;
            self.heredocs.clear();
            self.text = whole;
            self.offset = after;
        }
    }
}

/// Follows `relative` from `directory`, keeping the `..` that lead above the start.
fn join(directory: &str, relative: &str) -> String {
    let mut names = Vec::new();
    for name in directory.split('/').chain(relative.split('/')) {
        match name {
            "" | "." => {}
            ".." if names.last().is_some_and(|last| *last != "..") => {
                names.pop();
            }
            _ => names.push(name),
        }
    }
    names.join("/")
}
