//! Cuts SQL into tokens, statements and the items of lists.

use std::ops::Range;

use coderec_source::text::Lines;
use sqlparser::dialect::Dialect;
use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Location, Token, Tokenizer};

use crate::Malformed;

/// The tokenizer starts again after each fault, at most this many times.
const MAX_RESTARTS: usize = 16;

/// A token that is no blank and no comment, with its bytes in the file.
pub(super) struct Lexeme {
    pub token: Token,
    pub bytes: Range<usize>,
}

impl Lexeme {
    /// A word in quotes is no keyword.
    pub fn keyword(&self) -> Keyword {
        match &self.token {
            Token::Word(word) => word.keyword,
            _ => Keyword::NoKeyword,
        }
    }

    /// Whether it is `wanted` without quotes, which `sqlparser` need not know as a keyword.
    pub fn is_word(&self, wanted: &str) -> bool {
        matches!(&self.token, Token::Word(word) if word.quote_style.is_none() && word.value.eq_ignore_ascii_case(wanted))
    }
}

/// The tokens of the `bytes` of `text`. After one that cannot be read, it goes on in the next line.
pub(super) fn tokenize(
    text: &str,
    mut bytes: Range<usize>,
    lines: &Lines,
    dialect: &dyn Dialect,
    faults: &mut Vec<Malformed>,
) -> Vec<Lexeme> {
    let mut lexemes = Vec::new();
    for _ in 0..MAX_RESTARTS {
        let Some(part) = text.get(bytes.clone()) else {
            break;
        };
        let mut tokens = Vec::new();
        let result = Tokenizer::new(dialect, part).tokenize_with_location_into_buf(&mut tokens);
        let mut cursor = Cursor {
            text: part,
            offset: 0,
            location: Location::new(1, 1),
        };
        for token in tokens {
            let start = bytes.start + cursor.advance_to(token.span.start);
            let end = bytes.start + cursor.advance_to(token.span.end);
            if !matches!(token.token, Token::Whitespace(_)) {
                lexemes.push(Lexeme {
                    token: token.token,
                    bytes: start..end,
                });
            }
        }
        if result.is_ok() {
            break;
        }
        let failed_at = bytes.start + cursor.offset;
        faults.push(Malformed::at(
            lines.line_of(failed_at),
            "SQL with a string or a comment that does not end",
        ));
        lexemes.push(Lexeme {
            token: Token::SemiColon,
            bytes: failed_at..failed_at,
        });
        let Some(line_break) = text[failed_at..bytes.end].find('\n') else {
            break;
        };
        bytes.start = failed_at + line_break + 1;
    }
    lexemes
}

/// Turns the tokenizer's lines and columns, which count characters, into offsets. It only moves
/// forward.
struct Cursor<'t> {
    text: &'t str,
    offset: usize,
    location: Location,
}

impl Cursor<'_> {
    fn advance_to(&mut self, target: Location) -> usize {
        for character in self.text[self.offset..].chars() {
            if self.location >= target {
                break;
            }
            self.offset += character.len_utf8();
            self.location = match character {
                '\n' => Location::new(self.location.line + 1, 1),
                _ => Location::new(self.location.line, self.location.column + 1),
            };
        }
        self.offset
    }
}

/// Each statement, with its semicolon if it has one.
///
/// Scripts also end statements with `GO` or a delimiter of their own, and put them under an `IF`.
/// So a definition starts a statement wherever it is first on its line or in its block.
pub(super) fn statements<'l>(text: &str, lexemes: &'l [Lexeme]) -> Vec<&'l [Lexeme]> {
    let mut statements = Vec::new();
    let mut start = 0;
    for index in 1..lexemes.len() {
        let previous = &lexemes[index - 1];
        let current = &lexemes[index];
        let starts_line = || text[previous.bytes.end..current.bytes.start].contains('\n');
        let starts_block = matches!(
            previous.keyword(),
            Keyword::BEGIN | Keyword::THEN | Keyword::ELSE
        );
        let starts_definition = match current.keyword() {
            Keyword::CREATE => true,
            Keyword::ALTER | Keyword::DROP => lexemes
                .get(index + 1)
                .is_some_and(|next| next.keyword() == Keyword::TABLE),
            _ => false,
        };
        let is_batch_end =
            current.is_word("go") && text[current.bytes.end..].starts_with('\n') && starts_line();
        if previous.token == Token::SemiColon
            || is_batch_end
            || starts_definition && (starts_block || starts_line())
        {
            statements.push(&lexemes[start..index]);
            start = index;
        }
    }
    if start < lexemes.len() {
        statements.push(&lexemes[start..]);
    }
    statements
}

/// The items between the commas that are in no parentheses, up to the end or to a `)` that closes
/// nothing. With them comes whether there was such a `)`.
pub(super) fn items(lexemes: &[Lexeme]) -> (Vec<&[Lexeme]>, bool) {
    let mut items = Vec::new();
    let mut start = 0;
    let mut end = lexemes.len();
    let mut depth = 0;
    for (index, lexeme) in lexemes.iter().enumerate() {
        match lexeme.token {
            Token::RParen if depth == 0 => {
                end = index;
                break;
            }
            Token::LParen | Token::LBracket => depth += 1,
            Token::RParen | Token::RBracket => depth -= 1,
            Token::Comma if depth == 0 => {
                items.push(&lexemes[start..index]);
                start = index + 1;
            }
            _ => {}
        }
    }
    items.push(&lexemes[start..end]);
    items.retain(|item| !item.is_empty());
    (items, end < lexemes.len())
}
