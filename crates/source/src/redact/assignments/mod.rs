//! Finds the values that are given to a name with a word for a secret in it, whether in code,
//! settings, markup, commands or prose.
//!
//! The work has three steps. [`name`] finds what surrounds such a name and how it is linked to a
//! value. This file reads the value according to that link. [`unquoted`] handles the hard case of a
//! value without quotes.

mod name;
mod unquoted;

use std::ops::Range;

use self::name::{Link, Name, dotted_prefix};
use self::unquoted::{is_in_braces, read_after_blank, read_bare_word, read_setting};
use super::expressions::Reader;
use super::file_kind::Syntax;
use super::names::{self, Strength};
use super::scanner::{
    Scanner, is_among, is_identifier_char, line_end, skip, skip_blanks, within_word,
};
use super::{commands, literals, yaml};
use crate::pattern;

/// A word longer than this is data rather than a name.
const MAX_NAME: usize = 100;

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

/// A cheap check of what follows a name, which rules out most names in code.
fn may_have_value(after: &str) -> bool {
    after.starts_with([
        ' ', '\t', '=', ':', '"', '\'', '`', '\\', '(', '[', '>', '?', '|', '\n', '*', ',', '<',
    ]) && !after.starts_with("()")
        && !after.starts_with("::")
}

/// Masks the value of `name`, if it has one and it may be a secret.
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
    // In `apiKey.allows(…)`, the arguments belong to the method and not to the key.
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
        // Outside a program, `token` cannot mean the token of a lexer.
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
        Link::NextArgument(value) => read_next_argument(scanner, name, value, strength),
        Link::Call(parenthesis) => read_call(scanner, name, parenthesis, strength),
        Link::Element(start) => read_element(scanner, name, start, strength),
        Link::Blank(value) => read_after_blank(scanner, name, value, strength),
        Link::Option => read_option(scanner, name, strength),
    }
}

/// Reads the argument after a quoted name, which starts at `value`.
fn read_next_argument<'t>(
    scanner: &mut Scanner<'t>,
    name: &Name<'t>,
    value: usize,
    strength: Strength,
) {
    // `only("password", "username")` lists fields, whereas `getenv("DB_PASSWORD", "x")` gives a
    // default. The callee tells them apart.
    let (call, earlier_arguments) = name.before.rsplit_once('(').unwrap_or_default();
    let callee = dotted_prefix(call).to_ascii_lowercase();
    let stores = [
        "set", "put", "env", "header", "conf", "prop", "option", "define",
    ];
    let is_value = if earlier_arguments.trim().is_empty() {
        let is_store = callee.ends_with("add") || stores.iter().any(|word| callee.contains(word));
        name.is_constant() || is_store || callee.starts_with("flag")
    } else {
        // This is the form `config.set("section", "password", value)`.
        callee.ends_with(".set") && !earlier_arguments.contains(['[', '{', ')'])
    };
    let strength = if is_value { strength } else { Strength::Weak };
    let keyword = pattern!(r"^\s*default\w* ?[=:]").find(&name.text[value..]);
    let value = value + keyword.map_or(0, |keyword| keyword.end());
    Reader::new(scanner, name.text, name.written, strength, value).read();
}

/// Reads the arguments of a call such as `setPassword(…)`.
fn read_call<'t>(
    scanner: &mut Scanner<'t>,
    name: &Name<'t>,
    parenthesis: usize,
    strength: Strength,
) {
    let text = name.text;
    // With several arguments, some may say whose password it is, so only a lone one is sure to be
    // the password. It may be wrapped in another call, as in `password(encoder.encode("…"))`.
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
    Reader::new(scanner, text, name.written, strength, parenthesis).read_arguments(|_| strength);
}

/// Reads the content of an XML element, which begins at `start`.
fn read_element(scanner: &mut Scanner, name: &Name, start: usize, strength: Strength) {
    const CDATA: &str = "<![CDATA[";
    let text = name.text;
    let is_raw = text[start..].starts_with(CDATA);
    let (start, closing) = if is_raw {
        (start + CDATA.len(), "]]>")
    } else {
        (start, "</")
    };
    let end = start + text[start..].find(closing).unwrap_or(0);
    let content = text[start..end].trim();
    // In `<label for="password">`, the content is text for people.
    let is_setting = !name.is_quoted || name.follows_name_key() && !name.before.contains("<param ");
    if is_setting && !content.contains('\n') && (is_raw || !content.contains('<')) {
        let start = skip(text, start, char::is_whitespace).min(end);
        scanner.offer(start..start + content.len(), strength, name.written);
    }
}

/// Reads the value of a command-line option such as `--password`.
fn read_option<'t>(scanner: &mut Scanner<'t>, name: &Name<'t>, strength: Strength) {
    let text = name.text;
    if name.is_quoted && name.before.ends_with('(') && text[name.end..].starts_with(',') {
        // A call such as `option("--password", "default")` declares the option. Its second argument
        // may be a default.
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
        return;
    }
    let after_name = name.end - usize::from(name.is_quoted);
    let Some(value) = commands::arguments(scanner, after_name).next() else {
        return;
    };
    let written = &scanner.text[value.clone()];
    // In documents and help texts, an option is followed by ordinary words.
    let is_help = written.contains(' ') && name.is_quoted
        || is_among(
            written,
            "flag option argument parameter switch instead with when must will takes that",
        );
    if written.len() > 3 && !written.starts_with(['-', '[']) && !is_help {
        scanner.offer(value, strength, name.written);
    }
}

/// Reads the value after the `=` or the `:` that ends at `after_sign`.
fn read_assigned<'t>(
    scanner: &mut Scanner<'t>,
    name: &Name<'t>,
    after_sign: usize,
    is_colon: bool,
    strength: Strength,
) {
    let text = name.text;
    let start = skip_blanks(text, after_sign);
    // `name=value`, with no spaces, is how shells and URLs write it.
    let is_tight = after_sign == name.end + 1 && start == after_sign;
    let before_dots = &name.before[..name.before.len() - dotted_prefix(name.before).len()];
    // In `${PASSWORD:-default}`, only the default is a value.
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
            // A colon at the end of a line opens a block, whereas the value of `=` may be on the
            // next line.
            let opens_block = is_colon && text[start..].starts_with('\n') && !name.is_quoted;
            if !opens_block {
                Reader::new(scanner, text, name.written, strength, start).read();
            }
        }
    }
}

/// Reads an item of a YAML list whose `value` comes before its `name`. The name starts at `at`.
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
