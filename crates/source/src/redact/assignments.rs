//! Values that are given to a name with a word for a secret in it, in code, settings, markup,
//! commands or prose.

use std::ops::Range;

use super::expressions::{Reader, element_strength};
use super::file_kind::Syntax;
use super::names::{self, Strength};
use super::scanner::{
    Scanner, is_among, is_identifier_char, line_end, skip, skip_blanks, within_word,
};
use super::{commands, literals, random, values, yaml};
use crate::pattern;

/// A longer word is data, and no name.
const MAX_NAME: usize = 100;

/// How many bytes before a name are read for what encloses it.
const MAX_CONTEXT: usize = 240;

/// A name in the text, and what is around it.
struct Name<'t> {
    written: &'t str,
    /// What stands before it on its line, without its own opening quote.
    before: &'t str,
    /// The position after it and its own closing quote.
    end: usize,
    is_quoted: bool,
    /// Whether it is part of a longer string literal.
    is_in_string: bool,
    /// The text, up to where its value must end.
    text: &'t str,
}

/// How a name is given the value that starts at a position.
enum Link {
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

pub(super) fn find(scanner: &mut Scanner) {
    let text = scanner.text;
    // A short list of literals is searched many times faster than a pattern that ignores case.
    let words = pattern!(
        r#"ecret|ECRET|[Pp]ass|PASS|[Pp]w[d :"=]|PWD|[_td]pw|_PW|oken|OKEN|[Cc]red|CRED|[Kk]ey|KEY|[Ss]alt|SALT|epper|EPPER|[Aa]uth|AUTH|psk|PSK|nemonic|NEMONIC|sig=|nature=|Pin|PIN|_pin|_PAT|users[:"']"#
    );
    let has_dotted_names = scanner.syntax != Syntax::Code;
    let in_name = |c: char| is_identifier_char(c) || c == '-' || c == '.' && has_dotted_names;
    let mut done = 0;
    while let Some(word) = words.find_at(text, done) {
        let start = done + text[done..word.start()].trim_end_matches(in_name).len();
        done = skip(text, word.start(), in_name);
        let end = start + text[start..done].trim_end_matches(['.', '-']).len();
        if end - start <= MAX_NAME && may_have_value(&text[end..]) {
            let name = Name::at(scanner, start..end);
            read_value(scanner, &name);
            read_value_above(scanner, &name, start);
        }
    }
    for clause in
        pattern!(r#"IDENTIFIED (?:WITH \w+ )?BY +["']|identified by '|ConvertTo-SecureString (?:-String )?["']"#)
            .find_iter(text)
    {
        if let Some(literal) = literals::starting_at(scanner.within_reach(clause.end()), clause.end() - 1) {
            scanner.offer(literal.content, Strength::Certain, "");
        }
    }
}

/// A cheap look at what follows a name, which settles most of those in code.
fn may_have_value(after: &str) -> bool {
    after.starts_with([
        ' ', '\t', '=', ':', '"', '\'', '`', '\\', '(', '[', '>', '?', '|', '\n', '*', ',', '<',
    ]) && !after.starts_with("()")
        && !after.starts_with("::")
}

impl<'t> Name<'t> {
    fn at(scanner: &Scanner<'t>, mut range: Range<usize>) -> Self {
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

    fn is_constant(&self) -> bool {
        !self.written.contains(|c: char| c.is_ascii_lowercase())
    }

    fn is_option(&self) -> bool {
        self.written.starts_with('-')
            && !self
                .before
                .ends_with(|c: char| c.is_alphanumeric() || "})]".contains(c))
    }

    /// Whether it is the first word of its line, be that an item of a list or commented out.
    fn starts_line(&self) -> bool {
        matches!(
            self.before.trim_matches([' ', '\t', '-', '#', ';']),
            "" | "export"
        )
    }

    fn link(&self, syntax: Syntax) -> Option<Link> {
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

    fn follows_name_key(&self) -> bool {
        let key = self
            .before
            .trim_end_matches([' ', '"', '\'', '\\', ':', '=']);
        key.len() < self.before.len()
            && is_among(dotted_prefix(key), "name Name key Key ParameterKey")
    }

    /// The text before it, as far back as what encloses it is looked for.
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

    /// The key, the section or the call that encloses it: the `jwt` of
    /// `jwt: { issuer: …, key: … }`.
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

    /// What a name with several meanings says about the value at `value`, given what is around it.
    fn strength_in_context(&self, syntax: Syntax, value: usize) -> Option<Strength> {
        if syntax == Syntax::Code
            && !self.text[skip_blanks(self.text, value)..].starts_with(['"', '\'', '`', '[', '{'])
        {
            return None;
        }
        let name = self.written.to_ascii_lowercase();
        if is_among(&name, "key keys users") {
            return names::strength_under(self.parent(syntax)?, &name);
        }
        // Beside an account or a server, `pass` is no verdict of a test.
        let account = pattern!(r"(?i-u)user|auth|login|mail|smtp|host|db");
        let is_password = (name.ends_with("pass") || name.ends_with("pw"))
            && names::strength(self.written) == Some(Strength::Likely)
            && (syntax == Syntax::Settings && name.contains('_')
                || account.is_match(self.written)
                || account.is_match(self.context()));
        is_password.then_some(Strength::Certain)
    }
}

/// The `spring.datasource.` at the end of `before`.
fn dotted_prefix(before: &str) -> &str {
    &before[before
        .trim_end_matches(|c: char| is_identifier_char(c) || ".-:".contains(c))
        .len()..]
}

/// The length of what stands between a declared name and its `=`: a type, the size of an array, or
/// accessors.
fn declared_type(after_name: &str) -> usize {
    let form = pattern!(
        r#"^(?:\??: *(?:[\w.|?& ]|&'|\[[^=\n"']*\]|<[^=\n"]*>)+ |\[\w*\] *| +(?:\[\])?(?:string|byte) +| *\{ *get;[a-z; ]*\} *)=[^=>]"#
    );
    let window = &after_name[..after_name.floor_char_boundary(80)];
    form.find(window)
        .and_then(|found| found.as_str().find('='))
        .unwrap_or(0)
}

fn read_value<'t>(scanner: &mut Scanner<'t>, name: &Name<'t>) {
    let Some(link) = name.link(scanner.syntax) else {
        return;
    };
    let text = name.text;
    // Two words with a blank between them are all over code, and nearly never a name and its value.
    if let Link::Blank(value) = link
        && scanner.syntax == Syntax::Code
        && !name.is_in_string
        && literals::starting_at(text, value).is_none()
        && !scanner.is_in_comment(value)
    {
        return;
    }
    // `apiKey.allows(…)` is about its method.
    let telling = match link {
        Link::Call(_) => name.written.rsplit('.').next().unwrap_or_default(),
        _ => name.written,
    };
    let in_context = match link {
        Link::Assignment { value, .. } => name.strength_in_context(scanner.syntax, value),
        _ => None,
    };
    let Some(mut strength) = in_context.or_else(|| names::strength(telling)) else {
        return;
    };
    let is_token = name.written.to_ascii_lowercase().ends_with("token");
    if scanner.syntax == Syntax::Translations {
        strength = Strength::Weak;
    } else if strength == Strength::Possible
        && is_token
        && (scanner.syntax == Syntax::Settings || name.is_option())
    {
        // Outside a program, there is no lexer whose token it could be.
        strength = Strength::Certain;
    }
    match link {
        Link::Assignment { value, is_colon } => {
            read_assigned(scanner, name, value, is_colon, strength)
        }
        Link::Expression(value) => Reader::new(scanner, text, name.written, strength, value).read(),
        Link::Comparison(value) => {
            if let Some(literal) = literals::starting_at(text, value) {
                scanner.offer(literal.content, strength, name.written);
            }
        }
        Link::NextArgument(value) => {
            // `only("password", "username")` lists fields, and `getenv("DB_PASSWORD", "x")` gives a
            // default.
            let (call, earlier_arguments) = name.before.rsplit_once('(').unwrap_or_default();
            let callee = dotted_prefix(call).to_ascii_lowercase();
            let stores = [
                "set", "put", "env", "header", "conf", "prop", "option", "define",
            ];
            let is_value = if earlier_arguments.trim().is_empty() {
                let is_store =
                    callee.ends_with("add") || stores.iter().any(|word| callee.contains(word));
                name.is_constant() || is_store || callee.starts_with("flag")
            } else {
                // `config.set("section", "password", value)`.
                callee.ends_with(".set") && !earlier_arguments.contains(['[', '{', ')'])
            };
            let strength = if is_value { strength } else { Strength::Weak };
            let value = value
                + pattern!(r"^\s*default\w* ?[=:]")
                    .find(&text[value..])
                    .map_or(0, |keyword| keyword.end());
            Reader::new(scanner, text, name.written, strength, value).read();
        }
        Link::Call(parenthesis) => {
            // The arguments before the last may say whose password it is, so only a lone one is
            // sure to be it. It may be wrapped in another call, as in
            // `password(encoder.encode("…"))`.
            let wrapper = skip(within_word(text, parenthesis), parenthesis + 1, |c| {
                is_identifier_char(c) || c == '.'
            });
            let opening = if text[wrapper..].starts_with('(') {
                wrapper
            } else {
                parenthesis
            };
            let first = literals::starting_at(text, opening + 1);
            let is_alone = first.is_some_and(|literal| text[literal.end..].starts_with([')', '.']));
            let strength = if is_alone {
                strength
            } else {
                strength.min(Strength::Possible)
            };
            Reader::new(scanner, text, name.written, strength, parenthesis)
                .read_arguments(|_| strength);
        }
        Link::Element(start) => {
            let is_raw = text[start..].starts_with("<![CDATA[");
            let start = if is_raw {
                start + "<![CDATA[".len()
            } else {
                start
            };
            let end = if is_raw {
                text[start..].find("]]>")
            } else {
                text[start..].find("</")
            };
            let end = end.map_or(start, |length| start + length);
            let content = text[start..end].trim();
            // In `<label for="password">`, the content is for people.
            let is_setting =
                !name.is_quoted || name.follows_name_key() && !name.before.contains("<param ");
            if is_setting && !content.contains('\n') && (is_raw || !content.contains('<')) {
                let start = skip(text, start, char::is_whitespace).min(end);
                scanner.offer(start..start + content.len(), strength, name.written);
            }
        }
        Link::Blank(value) => read_after_blank(scanner, name, value, strength),
        Link::Option
            if name.is_quoted
                && name.before.ends_with('(')
                && text[name.end..].starts_with(',') =>
        {
            // This declares the option, perhaps with a default, unless it is the first string of a
            // command.
            let parenthesis = name.end.saturating_sub(name.written.len() + "(\"\"".len());
            if text.as_bytes()[parenthesis] == b'(' {
                let strength_of = |index| {
                    if index == 1 {
                        strength.min(Strength::Possible)
                    } else {
                        Strength::Weak
                    }
                };
                Reader::new(scanner, text, name.written, strength, parenthesis)
                    .read_arguments(strength_of);
            }
        }
        Link::Option => {
            let after_name = name.end - usize::from(name.is_quoted);
            let Some(value) = commands::arguments(scanner, after_name).next() else {
                return;
            };
            let written = &scanner.text[value.clone()];
            // Documents and help texts go on after an option with words of their own.
            let is_help = written.contains(' ') && name.is_quoted
                || is_among(
                    written,
                    "flag option argument parameter switch instead with when must will takes that",
                );
            if written.len() > 3 && !written.starts_with(['-', '[']) && !is_help {
                scanner.offer(value, strength, name.written);
            }
        }
    }
}

fn read_assigned<'t>(
    scanner: &mut Scanner<'t>,
    name: &Name<'t>,
    after_sign: usize,
    is_colon: bool,
    strength: Strength,
) {
    let text = name.text;
    let start = skip_blanks(text, after_sign);
    let is_tight = after_sign == name.end + 1 && start == after_sign;
    let before_dots = &name.before[..name.before.len() - dotted_prefix(name.before).len()];
    if before_dots.ends_with("${") && is_colon && !name.is_quoted {
        let start = start + usize::from(text[start..].starts_with('-'));
        if !text[start..].starts_with(['?', '+']) {
            scanner.offer(
                start..skip(within_word(text, start), start, |c| c != '}' && c != '\n'),
                strength,
                name.written,
            );
        }
        return;
    }
    if name.is_in_string && start == text.len() {
        // Quotes that nest, as in a script, can make the opening quote of the value look like the
        // end of a string.
        let next = literals::starting_at(scanner.within_reach(start), start);
        let is_word = |content: &Range<usize>| {
            pattern!(r"^\w[\w.!@#-]*$").is_match(&scanner.text[content.clone()])
        };
        if let Some(content) = next.map(|literal| literal.content).filter(is_word) {
            scanner.offer(content, strength, name.written);
        }
        return;
    }
    let is_entry = name.starts_line() || name.follows_name_key() && is_colon;
    let is_setting = scanner.syntax == Syntax::Settings && is_entry && !name.is_in_string;
    if !is_colon
        && !is_tight
        && name.before.ends_with(", ")
        && pattern!(r"^\s*(?:\w+, )+$").is_match(name.before)
    {
        // `user, password = "…", "…"` gives each name the value at its own position.
        let position = name.before.matches(',').count();
        let line = &text[..line_end(within_word(text, start), start)];
        let strength_of = |index| {
            if index == position {
                strength
            } else {
                Strength::Weak
            }
        };
        Reader::new(scanner, line, name.written, strength, start - 1).read_arguments(strength_of);
    }
    let is_collection = text[start..].starts_with(['[', '{', '(']);
    if literals::starting_at(text, start).is_some() || is_collection {
        Reader::new(scanner, text, name.written, strength, start).read();
    } else if is_setting && !name.before.contains('{') {
        read_setting(scanner, name, after_sign, is_colon, strength);
    } else if scanner.syntax == Syntax::Settings && is_colon && is_in_braces(name) {
        let end = skip(within_word(text, start), start, |c| !",}\n".contains(c));
        scanner.offer(
            start..start + text[start..end].trim_end().len(),
            strength,
            name.written,
        );
    } else {
        read_bare_word(scanner, name, start, is_colon, is_tight, strength);
        if !name.is_in_string && !matches!(scanner.syntax, Syntax::Settings | Syntax::Shell) {
            // A colon at the end of a line opens a block, and the value of `=` may be on the next
            // line.
            let opens_block = is_colon && text[start..].starts_with('\n') && !name.is_quoted;
            if !opens_block {
                Reader::new(scanner, text, name.written, strength, start).read();
            }
        }
    }
}

/// An item of a YAML list whose `value` comes before its `name`, which starts at `at`.
fn read_value_above(scanner: &mut Scanner, name: &Name, at: usize) {
    if name.before.trim() != "name:" {
        return;
    }
    let Some(line_break) = name.text[..at].rfind('\n') else {
        return;
    };
    let Some(value) = scanner
        .line_before(line_break)
        .trim_start()
        .strip_prefix("- value: ")
    else {
        return;
    };
    if let Some(strength) = names::strength(name.written) {
        scanner.offer(
            yaml::scalar(name.text, line_break - value.len()),
            strength,
            name.written,
        );
    }
}

/// Whether `name` is a key of a map on one line of YAML.
fn is_in_braces(name: &Name) -> bool {
    !name.is_in_string
        && name.before.contains('{')
        && (name.before.trim_end().ends_with(['{', ',']) || name.follows_name_key())
}

/// A value that runs to the end of its line, or the block of YAML below it.
fn read_setting(
    scanner: &mut Scanner,
    name: &Name,
    after_sign: usize,
    is_colon: bool,
    strength: Strength,
) {
    let text = name.text;
    let value = yaml::scalar(text, skip_blanks(text, after_sign));
    let written = &text[value.clone()];
    if !is_colon || !written.is_empty() && !yaml::opens_block_scalar(written) {
        let is_alias = written.starts_with('*')
            && written[1..]
                .chars()
                .all(|c| is_identifier_char(c) || c == '-');
        if !is_alias {
            scanner.offer(value, strength, name.written);
        }
        return;
    }
    if strength == Strength::Weak && written.is_empty() {
        return;
    }
    for entry in yaml::entries_under(text, after_sign, name.before.len()) {
        let strength = match entry.key {
            Some(key) if names::describes(key) => Strength::Weak,
            Some(_) => element_strength(name.written, strength),
            // Under `secrets`, a compose file lists the names of secrets.
            None if written.is_empty()
                && name.written == "secrets"
                && is_name(&text[entry.value.clone()]) =>
            {
                continue;
            }
            None => strength,
        };
        scanner.offer(entry.value, strength, name.written);
    }
}

fn is_name(value: &str) -> bool {
    value.contains(['_', '-'])
        && value
            .chars()
            .all(|c| c.is_ascii_lowercase() || c == '_' || c == '-')
}

/// A value without quotes that may as well be a variable, a type or the next word of a sentence.
fn read_bare_word(
    scanner: &mut Scanner,
    name: &Name,
    start: usize,
    is_colon: bool,
    is_tight: bool,
    strength: Strength,
) {
    let text = name.text;
    let is_parameter = is_tight && !is_colon && name.before.ends_with(['?', '&']);
    let in_connection_string =
        !is_colon && name.before.trim_end().ends_with(';') && (is_tight || name.is_in_string);
    let is_header = is_colon
        && pattern!(r"(?i-u)^(?:\w+-)*authorization$|^\w+(?:-\w+)+$").is_match(name.written);
    let mut end = commands::word_end(text, start, false);
    if is_parameter {
        end = skip(&text[..end], start, |c| c != '&' && c != '#');
    } else if is_header
        && text[end..].starts_with(' ')
        && name.written.to_ascii_lowercase().ends_with("authorization")
    {
        end = commands::word_end(text, end + 1, false);
    }
    if let Some(next_setting) = pattern!(r"[,&][\w.]+=").find(&text[start..end]) {
        end = start + next_setting.start();
    }
    let written = text[start..end].trim_end_matches(['.', '\\']);
    let value = start..start + written.len();
    // `password = :password` and `password = @password` are parameters of a query.
    if written.is_empty()
        || written.starts_with([':', '@', '?']) && values::shares_word(&written[1..], name.written)
    {
        return;
    }

    let is_code =
        scanner.syntax == Syntax::Code && !name.is_in_string && !scanner.is_in_comment(start);
    let is_argument = name.before.ends_with('(')
        || name.before.ends_with(", ")
        || is_code && name.before.ends_with(',');
    let is_openssl_option = name.written == "pass" && is_tight && name.before.contains(" -pass");
    let is_expression = written.contains(['(', '[', '{'])
        || written.contains("->")
        || written.starts_with(['*', '&']);
    let ends_line = text[end..].chars().next().is_none_or(|next| next == '\n');
    let is_command =
        (is_tight && !is_colon || is_openssl_option) && !is_argument && !written.contains('(');
    let is_make_variable =
        scanner.syntax == Syntax::Shell && name.is_constant() && name.starts_line() && !is_colon;
    // An excerpt of code, or a sample of it in a document, has keyword arguments that look like
    // settings.
    let may_be_code =
        !name.is_in_string && !matches!(scanner.syntax, Syntax::Settings | Syntax::Shell);
    let is_keyword_argument = may_be_code
        && !(name.is_option() || is_parameter || in_connection_string)
        && (is_expression
            || text[end..].starts_with([',', ')'])
            || !name.is_constant() && values::shares_word(written, name.written));
    let is_value = if is_keyword_argument {
        false
    } else if is_code {
        // A script or a `.env` file in a string of several lines.
        is_command
            && (name.is_option()
                || is_parameter
                || name.is_constant() && name.starts_line() && ends_line)
    } else {
        is_command
            || is_make_variable
            || in_connection_string
            || is_header && (name.is_in_string || name.starts_line())
    };
    if is_value {
        let least = if is_parameter {
            Strength::Possible
        } else {
            Strength::Weak
        };
        if !is_code || !names_variable(written) {
            scanner.offer(value, strength.max(least), name.written);
        }
    } else if is_expression {
        // Its literals are read with the rest of the expression.
    } else if is_code {
        let is_number = written.len() > 3 && written.bytes().all(|byte| byte.is_ascii_digit());
        if is_number && strength == Strength::Certain || random::looks_random(written) {
            scanner.offer(value, strength, name.written);
        }
    } else if name.starts_line() && ends_line && !name.is_in_string && !names_variable(written) {
        // A sample of YAML or INI in a document.
        scanner.offer(value, strength.min(Strength::Likely), name.written);
    } else {
        offer_in_prose(scanner, value, strength, name.written);
    }
}

/// Whether a word is written as identifiers are: in camel case, with underscores, or as a member.
fn names_variable(word: &str) -> bool {
    let is_identifier = word
        .chars()
        .all(|c| c.is_ascii_alphabetic() || "_.<>|&:".contains(c));
    is_identifier && word.contains(|c: char| !c.is_ascii_lowercase()) || values::is_type_name(word)
}

fn offer_in_prose(scanner: &mut Scanner, value: Range<usize>, strength: Strength, name: &str) {
    let written = &scanner.text[value.clone()];
    // An anchor such as `auth.py:L12` follows many a name in coderec's own text.
    if written.contains([':', '(', '[', '<', '.']) || values::is_type_name(written) {
        return;
    }
    if strength == Strength::Certain && values::is_password_in_prose(written, name) {
        scanner.offer(value, strength, name);
    } else if written.len() >= 16 {
        scanner.offer(value, Strength::Weak, name);
    }
}

/// Whether `before` starts a statement that goes on with a name and its value, with only a blank
/// between them.
fn takes_name_and_value(before: &str) -> bool {
    pattern!(r"(?i-u)^\s*(?:@|\w+_header|\w+_param|setx|setenv|set \$|(?:create|alter) (?:user|role) [[:ascii:]]*)\s*$")
        .is_match(before)
}

/// `ENV NAME value`, `requirepass value`, `PASSWORD 'value'`, or a sentence.
fn read_after_blank(scanner: &mut Scanner, name: &Name, start: usize, strength: Strength) {
    let text = name.text;
    let verb = ["is ", "was ", "to "]
        .into_iter()
        .find(|verb| text[start..].starts_with(verb));
    let start = start + verb.map_or(0, str::len);
    if let Some(literal) = literals::starting_at(text, start) {
        // In a sentence, `the secret "name"` says which secret is meant, and so does any name in a
        // code span.
        let is_statement =
            name.is_constant() || name.starts_line() || takes_name_and_value(name.before);
        let is_given = verb.is_some()
            || name.written == "password"
                && (scanner.syntax == Syntax::Shell || name.before.ends_with(" with "));
        let is_sure = (is_statement || is_given) && !text[start..].starts_with('`');
        if is_sure {
            scanner.offer(literal.content, strength, name.written);
        } else {
            offer_in_prose(scanner, literal.content, strength, name.written);
        }
        return;
    }
    let end = commands::word_end(text, start, false);
    let is_last = text[end..]
        .trim_start_matches([' ', ';'])
        .chars()
        .next()
        .is_none_or(|next| next == '\n');
    let before = name.before.trim();
    // A keyword such as `insecure-password` may follow others on its line. A plain word there may
    // be in a sentence.
    let is_keyword =
        (name.written.contains('-') || name.written == "auth") && !before.contains([':', '=', '#']);
    let is_directive = scanner.syntax == Syntax::Settings
        && (before.is_empty() || is_keyword)
        && is_last
        && verb.is_none();
    let is_command = scanner.syntax != Syntax::Prose && takes_name_and_value(before) && is_last;
    if before == "ENV" || is_command || is_directive {
        let value = if before == "ENV" {
            yaml::scalar(text, start)
        } else {
            start..end
        };
        scanner.offer(value, strength, name.written);
    } else {
        let length = text[start..end].trim_end_matches('.').len();
        offer_in_prose(scanner, start..start + length, strength, name.written);
    }
}
