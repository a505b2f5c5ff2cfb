//! A name that may stand for a secret, what surrounds it, and how it is linked to its value.

use std::ops::Range;

use crate::pattern;
use crate::redact::file_kind::Syntax;
use crate::redact::names::{self, Strength};
use crate::redact::scanner::{Scanner, is_among, is_identifier_char, skip_blanks};

/// How many bytes before a name are searched for the key, section or call that encloses it.
const MAX_CONTEXT: usize = 240;

/// How many bytes after a name are searched for the `=` that follows its type.
const MAX_DECLARED_TYPE: usize = 80;

/// A name in the text, and what is around it.
pub(super) struct Name<'t> {
    pub written: &'t str,
    /// The text before the name on its line, without the name's opening quote.
    pub before: &'t str,
    /// The position after the name and its closing quote.
    pub end: usize,
    pub is_quoted: bool,
    /// Whether the name is part of a longer string literal.
    pub is_in_string: bool,
    /// The whole text, up to where the name's value must end.
    pub text: &'t str,
}

/// How a name is linked to its value. Each variant holds the position at which the value starts.
pub(super) enum Link {
    /// `name = value`, `name: value`, `name => value`.
    Assignment { value: usize, is_colon: bool },
    /// `name || value`: only literals count.
    Expression(usize),
    /// `name == "value"`.
    Comparison(usize),
    /// `getenv("NAME", value)`.
    NextArgument(usize),
    /// `setName(value)`.
    Call(usize),
    /// `<name>value</name>`.
    Element(usize),
    /// `name value`, `name is value`.
    Blank(usize),
    /// `--name value`.
    Option,
}

impl<'t> Name<'t> {
    pub fn at(scanner: &Scanner<'t>, mut range: Range<usize>) -> Self {
        let whole = scanner.text;
        let mut text = scanner.within_reach(range.end);
        let quote = ["\"", "'", "\\\"", "`"]
            .into_iter()
            .find(|quote| text[range.end..].starts_with(quote));
        let mut is_quoted = false;
        if let Some(quote) = quote {
            // In quotes, a name may have dots in any language.
            let start = range.start - dotted_prefix(scanner.line_before(range.start)).len();
            is_quoted = whole[..start].ends_with(quote);
            if is_quoted {
                range.start = start;
            }
        }
        let quote_length = if is_quoted {
            quote.map_or(0, str::len)
        } else {
            0
        };
        let around = scanner
            .literal_around(range.start)
            .filter(|literal| *literal != range);
        if let Some(literal) = &around {
            text = &text[..literal.end.clamp(range.end, text.len())];
        }
        Self {
            written: &whole[range.clone()],
            before: scanner.line_before(range.start - quote_length),
            end: (range.end + quote_length).min(text.len()),
            is_quoted,
            is_in_string: around.is_some(),
            text,
        }
    }

    pub fn is_constant(&self) -> bool {
        !self.written.contains(|c: char| c.is_ascii_lowercase())
    }

    /// Whether the name is a command-line option, such as `--password`.
    pub fn is_option(&self) -> bool {
        self.written.starts_with('-')
            && !self
                .before
                .ends_with(|c: char| c.is_alphanumeric() || "})]".contains(c))
    }

    /// Whether the name is the first word of its line, ignoring a list marker, a comment marker or
    /// `export`.
    pub fn starts_line(&self) -> bool {
        matches!(
            self.before.trim_matches([' ', '\t', '-', '#', ';']),
            "" | "export"
        )
    }

    /// Works out how the text after the name links it to a value, if it does.
    pub fn link(&self, syntax: Syntax) -> Option<Link> {
        let text = self.text;
        let rest = &text[self.end..];
        if self.is_option() && !rest.starts_with(['=', ':']) {
            return Some(Link::Option);
        }
        if rest.starts_with("</")
            && let Some(tags) =
                pattern!(r"(?i-u)^</[\w-]*(?:name|key)>\s{0,80}<[\w-]*(?:value|string)>").find(rest)
        {
            return Some(Link::Element(self.end + tags.end()));
        }
        if !self.is_quoted && rest.starts_with('(') {
            return Some(Link::Call(self.end));
        }
        if rest.starts_with('>') && (self.is_quoted || self.before.ends_with(['<', ':'])) {
            return Some(Link::Element(self.end + 1));
        }
        let may_be_code = !matches!(syntax, Syntax::Settings | Syntax::Shell);
        let mut at = self.end;
        if self.is_quoted {
            at += rest
                .bytes()
                .take(2)
                .take_while(|byte| b"])".contains(byte))
                .count();
        } else if rest.starts_with("**") {
            at += 2;
        } else if may_be_code {
            at += declared_type(rest);
        }
        // A name and its value may be two entries, as in the `env` of Kubernetes and the settings
        // of .NET.
        if self.follows_name_key()
            && let Some(key) =
                pattern!(r#"^[\s,]{1,80}\\?["']?[\w]{0,9}[vV]alue\\?["']? *[:=]"#).find(&text[at..])
        {
            return Some(Link::Assignment {
                value: at + key.end(),
                is_colon: true,
            });
        }
        let sign = skip_blanks(text, at);
        let rest = &text[sign..];
        let after = |signs: &[&str]| {
            signs
                .iter()
                .find(|sign| rest.starts_with(**sign))
                .map(|found| sign + found.len())
        };
        if let Some(value) = after(&["===", "!==", "==", "!="]) {
            return Some(Link::Comparison(skip_blanks(text, value)));
        }
        if let Some(value) = after(&["||=", "??=", "||", "??", "?:", "or ", "to "]) {
            let is_prose = rest.starts_with("to ") && !self.is_quoted;
            return Some(if is_prose {
                Link::Blank(sign)
            } else {
                Link::Expression(value)
            });
        }
        if let Some(value) = after(&[":=", "=>", "?=", "="]) {
            return Some(Link::Assignment {
                value,
                is_colon: false,
            });
        }
        if rest.starts_with(':') {
            // In `ready ? password : other`, the colon belongs to the condition.
            let is_branch = self.before.trim_end().ends_with('?')
                || sign > at && !self.is_quoted && may_be_code;
            // `$PWD:/app` reads a variable.
            return (!is_branch && !self.before.ends_with('$')).then_some(Link::Assignment {
                value: sign + 1,
                is_colon: true,
            });
        }
        if !self.is_quoted {
            return (sign > self.end).then_some(Link::Blank(sign));
        }
        if rest.starts_with(',')
            && self.before.contains('(')
            && self.before.trim_end().ends_with(['(', ','])
        {
            return Some(Link::NextArgument(sign + 1));
        }
        // Ruby's `ENV.fetch("NAME") { value }`, and Terraform's
        // `variable "name" { default = value }`.
        if rest.starts_with('{')
            && (self.before.ends_with("fetch(") || self.before.ends_with("variable "))
        {
            return Some(Link::Expression(sign));
        }
        after(&[".unwrap_or", ".orElse"]).map(|_| Link::Expression(sign))
    }

    /// Whether the name is itself the value of a key such as `name`, as in `name: DB_PASSWORD`.
    pub fn follows_name_key(&self) -> bool {
        let key = self
            .before
            .trim_end_matches([' ', '"', '\'', '\\', ':', '=']);
        key.len() < self.before.len()
            && is_among(dotted_prefix(key), "name Name key Key ParameterKey")
    }

    /// Returns the text before the name, up to [`MAX_CONTEXT`] bytes.
    fn context(&self) -> &'t str {
        let start = self
            .end
            .saturating_sub(self.written.len() + 2 * usize::from(self.is_quoted));
        self.text
            .get(
                self.text
                    .ceil_char_boundary(start.saturating_sub(MAX_CONTEXT))..start,
            )
            .unwrap_or_default()
    }

    /// Finds the key, the section or the call that encloses the name, such as the `jwt` of `jwt: {
    /// issuer: …, key: … }`.
    fn parent(&self, syntax: Syntax) -> Option<&'t str> {
        let context = self.context();
        let head = if syntax != Syntax::Code
            && self.starts_line()
            && !context.trim_end().ends_with(['{', ','])
        {
            let is_outer = |line: &str| {
                line.ends_with(':') && line.len() - line.trim_start().len() < self.before.len()
            };
            context
                .lines()
                .rev()
                .find(|line| is_outer(line) || line.starts_with('['))?
                .trim_end_matches(']')
        } else if self.written == "keys" && context.ends_with('.') {
            &context[..context.len() - 1]
        } else {
            let mut depth = 0;
            let opening = context.bytes().rposition(|byte| {
                depth += i32::from(matches!(byte, b')' | b']' | b'}'))
                    - i32::from(matches!(byte, b'(' | b'[' | b'{'));
                depth < 0
            })?;
            &context[..opening]
        };
        Some(dotted_prefix(head.trim_end_matches([
            ' ', '\n', '{', '[', '(', ':', '=', '>', '"', '\'',
        ])))
    }

    /// Judges an ambiguous name such as `key` or `pass` by its surroundings. Its value starts at
    /// `value`.
    pub fn strength_in_context(&self, syntax: Syntax, value: usize) -> Option<Strength> {
        if syntax == Syntax::Code
            && !self.text[skip_blanks(self.text, value)..].starts_with(['"', '\'', '`', '[', '{'])
        {
            return None;
        }
        let name = self.written.to_ascii_lowercase();
        if is_among(&name, "key keys users") {
            return names::strength_under(self.parent(syntax)?, &name);
        }
        // Near an account or a server, `pass` is a password and not the result of a test.
        let account = pattern!(r"(?i-u)user|auth|login|mail|smtp|host|db");
        let is_password = (name.ends_with("pass") || name.ends_with("pw"))
            && names::strength(self.written) == Some(Strength::Likely)
            && (syntax == Syntax::Settings && name.contains('_')
                || account.is_match(self.written)
                || account.is_match(self.context()));
        is_password.then_some(Strength::Certain)
    }
}

/// Returns the qualifier at the end of `before`, such as `spring.datasource.`.
pub(super) fn dotted_prefix(before: &str) -> &str {
    &before[before
        .trim_end_matches(|c: char| is_identifier_char(c) || ".-:".contains(c))
        .len()..]
}

/// Measures what comes between a declared name and its `=`, which may be a type, the size of an
/// array, or accessors.
fn declared_type(after_name: &str) -> usize {
    let form = pattern!(
        r#"^(?:\??: *(?:[\w.|?& ]|&'|\[[^=\n"']*\]|<[^=\n"]*>)+ |\[\w*\] *| +(?:\[\])?(?:string|byte) +| *\{ *get;[a-z; ]*\} *)=[^=>]"#
    );
    let window = &after_name[..after_name.floor_char_boundary(MAX_DECLARED_TYPE)];
    form.find(window)
        .and_then(|found| found.as_str().find('='))
        .unwrap_or(0)
}
