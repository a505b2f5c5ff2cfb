//! Reads values that have no quotes, which may just as well be variables, types or the next word of
//! a sentence.

use std::ops::Range;

use super::name::Name;
use crate::pattern;
use crate::redact::expressions::element_strength;
use crate::redact::file_kind::Syntax;
use crate::redact::names::{self, Strength};
use crate::redact::scanner::{Scanner, is_identifier_char, skip, skip_blanks};
use crate::redact::{commands, literals, random, values, yaml};

/// Whether `name` is a key in a one-line YAML map.
pub(super) fn is_in_braces(name: &Name) -> bool {
    !name.is_in_string
        && name.before.contains('{')
        && (name.before.trim_end().ends_with(['{', ',']) || name.follows_name_key())
}

/// Reads a value that runs to the end of its line, or the block of YAML below it.
pub(super) fn read_setting(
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

/// Reads a single word without quotes, and masks it if its surroundings show that it is a value.
pub(super) fn read_bare_word(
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
        // This is a sample of YAML or INI in a document.
        scanner.offer(value, strength.min(Strength::Likely), name.written);
    } else {
        offer_in_prose(scanner, value, strength, name.written);
    }
}

/// Whether a word looks like an identifier, because it has camel case, underscores or a member
/// access.
fn names_variable(word: &str) -> bool {
    let is_identifier = word
        .chars()
        .all(|c| c.is_ascii_alphabetic() || "_.<>|&:".contains(c));
    is_identifier && word.contains(|c: char| !c.is_ascii_lowercase()) || values::is_type_name(word)
}

/// Masks a word of a sentence, but only if the word itself looks like a secret.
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

/// Whether `before` starts a statement that continues with a name and its value, separated only by
/// a space.
fn takes_name_and_value(before: &str) -> bool {
    pattern!(r"(?i-u)^\s*(?:@|\w+_header|\w+_param|setx|setenv|set \$|(?:create|alter) (?:user|role) [[:ascii:]]*)\s*$")
        .is_match(before)
}

/// Reads the value in `ENV NAME value`, `requirepass value`, `PASSWORD 'value'` or a sentence.
pub(super) fn read_after_blank(
    scanner: &mut Scanner,
    name: &Name,
    start: usize,
    strength: Strength,
) {
    let text = name.text;
    let verb = ["is ", "was ", "to "]
        .into_iter()
        .find(|verb| text[start..].starts_with(verb));
    let start = start + verb.map_or(0, str::len);
    if let Some(literal) = literals::starting_at(text, start) {
        // In a sentence, `the secret "name"` only says which secret is meant, as does any name in a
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
