//! Splits a script into commands: lists, pipelines and compound commands.

use coderec_source::text::Lines;

use super::simple::OpenHeredoc;
use super::{Script, Separator};
use crate::{Malformed, Parsed};

/// Subshells and substitutions are read by recursion, which must fit the stack.
const MAX_DEPTH: usize = 32;

/// A fault may cost a pass over the rest of the text, so the reader gives up after this many.
const MAX_FAULTS: usize = 256;

const PROMPT: &str = "$ ";

/// The words that only group or steer the commands around them.
const KEYWORDS: [&str; 12] = [
    "if", "then", "elif", "else", "fi", "while", "until", "do", "done", "!", "{", "}",
];

/// Longer operators come before those that they start with.
const SEPARATORS: [(&str, Separator); 5] = [
    ("&&", Separator::And),
    ("||", Separator::Or),
    ("|&", Separator::Pipe),
    ("|", Separator::Pipe),
    ("&", Separator::Background),
];
/// The cause of a fault.
pub(super) type Fault = &'static str;

pub(super) struct Parser<'t> {
    pub text: &'t str,
    pub offset: usize,
    pub is_example: bool,
    pub has_prompts: bool,
    pub script: Script,
    /// Whether a backtick ends the present list, and does not start another.
    pub is_in_backticks: bool,
    lines: Lines,
    first_line: u32,
    depth: usize,
    /// How many `case` statements of the present list are open.
    open_cases: usize,
    pub directory: Option<String>,
    pub heredocs: Vec<OpenHeredoc>,
}

impl<'t> Parser<'t> {
    pub fn new(text: &'t str, first_line: u32, is_example: bool) -> Self {
        let is_prompted = |line: &str| line.trim_start().starts_with(PROMPT);
        let unmarked = text.trim_start_matches('\u{feff}');
        Self {
            text,
            offset: text.len() - unmarked.len(),
            is_example,
            has_prompts: is_example && unmarked.lines().any(is_prompted),
            script: Script::default(),
            is_in_backticks: false,
            lines: Lines::new(text),
            first_line,
            depth: 0,
            open_cases: 0,
            directory: Some(String::new()),
            heredocs: Vec::new(),
        }
    }

    pub fn script(mut self) -> Parsed<Script> {
        let mut faults = Vec::new();
        while !self.rest().is_empty() && faults.len() < MAX_FAULTS {
            self.skip_blanks();
            if self.has_prompts && !self.eat(PROMPT) {
                self.skip_line();
                continue;
            }
            let start = self.offset;
            let command_count = self.script.commands.len();
            let variable_count = self.script.variables.len();
            if let Err(cause) = self.list(None) {
                faults.push(Malformed::at(self.line_of(start), cause));
                self.script.commands.truncate(command_count);
                self.script.variables.truncate(variable_count);
                self.heredocs.clear();
                self.offset = start;
                while self.skip_line().ends_with('\\') {}
            }
        }
        // A command is complete only after those that are substituted into it.
        let commands = &mut self.script.commands;
        commands.sort_by_key(|command| command.bytes.start);
        Parsed {
            value: self.script,
            faults,
        }
    }

    pub fn rest(&self) -> &'t str {
        &self.text[self.offset..]
    }

    pub fn eat(&mut self, wanted: &str) -> bool {
        let is_next = self.rest().starts_with(wanted);
        if is_next {
            self.offset += wanted.len();
        }
        is_next
    }

    pub fn line_of(&self, offset: usize) -> u32 {
        self.first_line + self.lines.line_of(offset) - 1
    }

    /// Moves to the start of the next line, and returns what it passed, without the line break.
    pub fn skip_line(&mut self) -> &'t str {
        let line = self.rest().split_inclusive('\n').next().unwrap_or_default();
        self.offset += line.len();
        line.trim_end_matches(['\r', '\n'])
    }

    /// Skips spaces, escaped line breaks and a comment.
    pub fn skip_blanks(&mut self) {
        while self.eat(" ") || self.eat("\t") || self.eat("\r") || self.eat_continuation() {}
        if self.rest().starts_with('#') {
            self.offset += self.rest().find('\n').unwrap_or(self.rest().len());
        }
    }

    fn skip_blank_lines(&mut self) {
        self.skip_blanks();
        while self.eat("\n") {
            self.read_heredocs();
            self.skip_blanks();
        }
    }

    /// Runs `read` one level deeper, as a subshell whose `cd` does not outlast it.
    pub fn nested(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        if self.depth == MAX_DEPTH {
            return Err("commands that are nested too deeply");
        }
        let directory = self.directory.clone();
        let open_cases = std::mem::take(&mut self.open_cases);
        let is_in_backticks = self.is_in_backticks;
        self.depth += 1;
        let outcome = read(self);
        self.depth -= 1;
        self.is_in_backticks = is_in_backticks;
        self.open_cases = open_cases;
        self.directory = directory;
        outcome
    }

    /// Reads commands up to and including `closer`, or to the end of the line if there is none.
    pub fn list(&mut self, closer: Option<&str>) -> Result<(), Fault> {
        loop {
            self.skip_blanks();
            if self.rest().is_empty() {
                return match closer {
                    Some(_) => Err("a subshell or a substitution that is never closed"),
                    None => Ok(()),
                };
            }
            if closer.is_some_and(|closer| self.eat(closer)) {
                return Ok(());
            }
            if self.eat("\n") {
                self.read_heredocs();
                if closer.is_none() {
                    return Ok(());
                }
            } else if self.open_cases > 0 && (self.eat(";;&") || self.eat(";;") || self.eat(";&")) {
                self.case_pattern()?;
            } else if let Some(separator) = self.separator() {
                if let Some(command) = self.script.commands.last_mut() {
                    command.followed_by = separator;
                }
                if separator != Separator::Background {
                    self.skip_blank_lines();
                }
            } else if self.rest().starts_with("((") {
                self.skip_parentheses()?;
            } else if self.eat("(") {
                self.nested(|parser| parser.list(Some(")")))?;
            } else if !self.eat(";") && !self.compound_head()? {
                self.simple_command()?;
            }
        }
    }

    fn separator(&mut self) -> Option<Separator> {
        if self.rest().starts_with("&>") {
            return None;
        }
        let (_, separator) = SEPARATORS.iter().find(|(operator, _)| self.eat(operator))?;
        Some(*separator)
    }

    fn eat_keyword(&mut self, keyword: &str) -> bool {
        let is_whole = self.rest().strip_prefix(keyword).is_some_and(|after| {
            after.is_empty() || after.starts_with(|c: char| self.ends_word(c))
        });
        is_whole && self.eat(keyword)
    }

    /// Reads the part of a compound command that runs nothing itself, if one comes next.
    fn compound_head(&mut self) -> Result<bool, Fault> {
        if self.eat_keyword("for") || self.eat_keyword("select") {
            self.skip_blanks();
            while self.word()?.is_some() {
                self.skip_blanks();
            }
        } else if self.eat_keyword("case") {
            self.skip_blanks();
            self.word()?;
            self.skip_blank_lines();
            if !self.eat_keyword("in") {
                return Err("a `case` with no `in`");
            }
            self.open_cases += 1;
            self.case_pattern()?;
        } else if self.eat_keyword("esac") {
            self.open_cases = self.open_cases.saturating_sub(1);
        } else if self.eat_keyword("function") {
            self.skip_blanks();
            let name = self.word()?.ok_or("a function with no name")?;
            self.script.functions.push(name);
        } else if self.eat_keyword("[[") {
            self.skip_words_until("]]")?;
        } else {
            return Ok(KEYWORDS.iter().any(|keyword| self.eat_keyword(keyword)));
        }
        Ok(true)
    }

    /// Reads the `a|b)` that starts an arm of a `case`, or the `esac` that ends the last.
    fn case_pattern(&mut self) -> Result<(), Fault> {
        self.skip_blank_lines();
        if self.eat_keyword("esac") {
            self.open_cases -= 1;
            return Ok(());
        }
        self.skip_words_until(")")
    }

    /// Skips a test, a pattern or an array, in which operators do not separate commands.
    pub fn skip_words_until(&mut self, closer: &str) -> Result<(), Fault> {
        loop {
            self.skip_blanks();
            if self.eat(closer) {
                return Ok(());
            }
            if self.word()?.is_none() {
                self.next_char().ok_or("a bracket that is never closed")?;
            }
        }
    }
}
