//! Reads one word of a command: its quotes, escapes and expansions.

use super::commands::{Fault, Parser};
use super::{VariableUse, Word, name_length};

const UNCLOSED_QUOTE: Fault = "a quote that is never closed";

impl Parser<'_> {
    pub fn next_char(&mut self) -> Option<char> {
        let next = self.rest().chars().next()?;
        self.offset += next.len_utf8();
        Some(next)
    }

    pub fn ends_word(&self, character: char) -> bool {
        " \t\r\n;&|()<>".contains(character) || character == '`' && self.is_in_backticks
    }

    /// Skips a backslash at the end of a line.
    pub fn eat_continuation(&mut self) -> bool {
        let Some(after) = self.rest().strip_prefix('\\') else {
            return false;
        };
        // A shell would take spaces after the backslash for a word, but a reader cannot see them.
        let after = if self.is_example {
            after.trim_start_matches([' ', '\t', '\r'])
        } else {
            after.trim_start_matches('\r')
        };
        if !after.starts_with('\n') {
            return false;
        }
        self.offset = self.text.len() - after.len() + 1;
        if self.has_prompts {
            self.eat("> ");
        }
        true
    }

    /// The length of the `<placeholder>` that `text` starts with.
    fn placeholder_length(&self, text: &str) -> Option<usize> {
        if !self.is_example {
            return None;
        }
        let inside = text.strip_prefix('<')?;
        let end = inside.find(|c: char| !c.is_alphanumeric() && !" _.,:|/-".contains(c))?;
        let (label, after) = inside.split_at(end);
        let is_placeholder = after.starts_with('>') && !label.is_empty() && label.trim() == label;
        is_placeholder.then_some(end + "<>".len())
    }

    /// Whether the `<` or `>` at the start of `text` begins a word, and not a redirection.
    pub fn starts_angled_word(&self, text: &str) -> bool {
        text.starts_with("<(") || text.starts_with(">(") || self.placeholder_length(text).is_some()
    }

    /// Returns `None` if no word starts here.
    pub fn word(&mut self) -> Result<Option<Word>, Fault> {
        let start = self.offset;
        let mut word = Word {
            is_literal: true,
            ..Word::default()
        };
        while let Some(next) = self.rest().chars().next() {
            let piece = self.offset;
            if let Some(length) = self.placeholder_length(self.rest()) {
                self.offset += length;
                self.keep_unexpanded(piece, &mut word);
            } else if self.eat("<(") || self.eat(">(") {
                self.nested(|parser| parser.list(Some(")")))?;
                self.keep_unexpanded(piece, &mut word);
            } else if self.ends_word(next) {
                break;
            } else if self.eat_continuation() {
                continue;
            } else if self.eat("\\") {
                word.text.extend(self.next_char());
            } else if self.eat("$'") {
                self.escaped_quote(&mut word)?;
            } else if self.eat("'") {
                self.single_quote(&mut word)?;
            } else if self.eat("\"") {
                self.double_quote(&mut word)?;
            } else if self.expansion()? {
                self.keep_unexpanded(piece, &mut word);
            } else {
                word.text.extend(self.next_char());
            }
        }
        if self.offset == start {
            return Ok(None);
        }
        word.line = self.line_of(start);
        word.bytes = start..self.offset;
        Ok(Some(word))
    }

    fn keep_unexpanded(&self, start: usize, word: &mut Word) {
        word.text.push_str(&self.text[start..self.offset]);
        word.is_literal = false;
    }

    fn single_quote(&mut self, word: &mut Word) -> Result<(), Fault> {
        let (quoted, _) = self.rest().split_once('\'').ok_or(UNCLOSED_QUOTE)?;
        // An apostrophe in a line of prose must not swallow the commands after it.
        if self.is_example && word.text.ends_with(char::is_alphabetic) && quoted.contains('\n') {
            return Err(UNCLOSED_QUOTE);
        }
        word.text.push_str(quoted);
        self.offset += quoted.len() + 1;
        Ok(())
    }

    /// Reads the rest of `$'...'`. Its escapes are not decoded.
    fn escaped_quote(&mut self, word: &mut Word) -> Result<(), Fault> {
        while !self.eat("'") {
            if self.eat("\\") {
                word.text.push('\\');
                word.is_literal = false;
            }
            word.text.push(self.next_char().ok_or(UNCLOSED_QUOTE)?);
        }
        Ok(())
    }

    fn double_quote(&mut self, word: &mut Word) -> Result<(), Fault> {
        while !self.eat("\"") {
            let piece = self.offset;
            if self.eat_continuation() {
                continue;
            }
            if self.expansion()? {
                self.keep_unexpanded(piece, word);
                continue;
            }
            if self.eat("\\") && !self.rest().starts_with(['"', '\\', '$', '`']) {
                word.text.push('\\');
            }
            word.text.push(self.next_char().ok_or(UNCLOSED_QUOTE)?);
        }
        Ok(())
    }

    /// Reads a variable or a substitution, if one starts here.
    fn expansion(&mut self) -> Result<bool, Fault> {
        if self.rest().starts_with("$((") {
            self.eat("$");
            self.skip_parentheses()?;
        } else if self.eat("$(") {
            self.nested(|parser| parser.list(Some(")")))?;
        } else if self.eat("${") {
            self.nested(Self::braced_variable)?;
        } else if !self.is_in_backticks && self.eat("`") {
            // PowerShell continues a line with a backtick.
            if self.is_example && self.rest().starts_with(['\r', '\n']) {
                return Err(UNCLOSED_QUOTE);
            }
            self.nested(|parser| {
                parser.is_in_backticks = true;
                parser.list(Some("`"))
            })?;
        } else if let Some(after) = self.rest().strip_prefix('$') {
            if after.starts_with(|c: char| c.is_ascii_digit() || "@*#?$!-".contains(c)) {
                self.offset += "$1".len();
            } else if name_length(after) > 0 {
                self.eat("$");
                self.variable_name();
            } else {
                return Ok(false);
            }
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// Records the variable whose name starts here, and returns its index.
    fn variable_name(&mut self) -> Option<usize> {
        let bytes = self.offset..self.offset + name_length(self.rest());
        if bytes.is_empty() {
            return None;
        }
        self.offset = bytes.end;
        self.script.variables.push(VariableUse {
            name: self.text[bytes.clone()].to_owned(),
            line: self.line_of(bytes.start),
            bytes,
            default: None,
        });
        Some(self.script.variables.len() - 1)
    }

    /// Reads the rest of `${NAME...}`, or of the `${{ ... }}` of a workflow.
    fn braced_variable(&mut self) -> Result<(), Fault> {
        let variable = self.variable_name();
        let has_default = [":-", ":=", "-", "="].iter().any(|mark| self.eat(mark));
        let start = self.offset;
        let mut open_braces = 1;
        while open_braces > 0 {
            if self.expansion()? {
                continue;
            }
            match self.next_char().ok_or("a `${` that is never closed")? {
                '{' => open_braces += 1,
                '}' => open_braces -= 1,
                '\\' => _ = self.next_char(),
                _ => {}
            }
        }
        if has_default && let Some(index) = variable {
            let default = &self.text[start..self.offset - 1];
            self.script.variables[index].default = Some(default.to_owned());
        }
        Ok(())
    }

    /// Skips arithmetic, from its first parenthesis to the one that closes it.
    pub fn skip_parentheses(&mut self) -> Result<(), Fault> {
        let mut open = 0;
        loop {
            match self.next_char().ok_or("a bracket that is never closed")? {
                '(' => open += 1,
                ')' if open == 1 => return Ok(()),
                ')' => open -= 1,
                _ => {}
            }
        }
    }

    /// Reads the expansions of a here-document, and returns whether it has any.
    pub fn expand_rest(&mut self) -> bool {
        let mut has_expansions = false;
        while !self.rest().is_empty() {
            match self.expansion() {
                Ok(true) => has_expansions = true,
                Ok(false) => {
                    self.eat("\\");
                    self.next_char();
                }
                Err(_) => return true,
            }
        }
        has_expansions
    }
}
