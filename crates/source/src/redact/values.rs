//! Whether a value in a credential's position is a secret, or one of the harmless things that also
//! stand there.

use std::ops::Range;

use super::names::{self, Strength};
use super::random;
use super::scanner::{is_among, is_identifier_char};
use crate::pattern;

/// Values that are settings or types, whatever they are given to.
const KEYWORDS: &str = "true false yes no on off null nil none undefined auto enabled disabled required optional \
    include omit same-origin inherit read write hashed encrypted str string text number boolean object function \
    bearer basic confirmed get list utf-8 utf8 ascii hex base64";

/// The words that may stand before the credentials in an `Authorization` header.
const SCHEMES: &str = "bearer basic token digest apikey api-key bot key oauth ssws";

/// Returns the part of `value` to mask, given that it is assigned to `name` in a position of this
/// strength.
pub(super) fn secret_part(value: &str, strength: Strength, name: &str) -> Option<Range<usize>> {
    let mut part = unless_placeholder(value)?;
    if let Some((scheme, credentials)) = value[part.clone()].split_once(' ')
        && is_among(&scheme.to_ascii_lowercase(), SCHEMES)
        && !credentials.contains(' ')
    {
        part.start += scheme.len() + 1;
        unless_placeholder(credentials)?;
    }
    if let Some(length) = user_of_login(&value[part.clone()], strength, name) {
        return Some(part.start + length + 1..part.end);
    }
    is_secret(value[part.clone()].trim(), strength, name).then_some(part)
}

/// Returns the length of the user, if `name` ends in `auth` and its value is `user:password` or
/// `user/password`.
fn user_of_login(value: &str, strength: Strength, name: &str) -> Option<usize> {
    if !["auth", "Auth", "AUTH"]
        .iter()
        .any(|ending| name.ends_with(ending))
    {
        return None;
    }
    // A bare `auth` is often given the path of a module.
    let (user, password) =
        value.split_once(|c| c == ':' || c == '/' && strength > Strength::Weak)?;
    let is_login = pattern!(r"^\w[\w.@-]*.[^/\s]{4,}$").is_match(value) && !user.contains(' ');
    let is_harmless = is_location(value)
        || is_setting(value)
        || is_placeholder(password)
        || shares_word(value, "auth");
    (is_login && !is_harmless).then_some(user.len())
}

/// Returns the part of `value` that may be a real secret. That is the default in
/// `${NAME:-default}`, nothing in a placeholder, and otherwise all of it.
pub(super) fn unless_placeholder(value: &str) -> Option<Range<usize>> {
    let mut part = 0..value.len();
    if value.starts_with("${")
        && let Some(default) = pattern!(r"^\$\{[\w.-]+(?::[-=]?|-)([^?].*)\}$").captures(value)
    {
        part = default.get(1)?.range();
    }
    (!is_placeholder(&value[part.clone()])).then_some(part)
}

/// Whether `value` is filled in later, by a program or by the reader.
pub(super) fn is_placeholder(value: &str) -> bool {
    let value = value.trim();
    if !value.contains(char::is_alphanumeric) {
        return true;
    }
    let form = pattern!(
        r"\$\{|\{\{|#\{|\$\(|<%|\{%|^\{[\w.:!\[\]()'-]*\}(?:$|[^\w])|\{\$?[\w.>-]+\}$|^<.*>$|^<[a-z_-]+$|^%(?:\(\w+\))?[svdq]$|^%[\w()]+%$|^\$(?:[A-Z_][A-Z0-9_]*|[a-z_][A-Za-z_.:>-]*|[0-9]+)$|^![A-Za-z]+ "
    );
    value.contains(['$', '{', '<', '%', '!']) && form.is_match(value)
}

fn is_secret(value: &str, strength: Strength, name: &str) -> bool {
    if value.is_empty() || is_location(value) || random::is_integrity(value) {
        return false;
    }
    if looks_generated(value) {
        return true;
    }
    if strength == Strength::Weak || is_setting(value) {
        return false;
    }
    let is_one_word = !value.contains(char::is_whitespace);
    match strength {
        Strength::Certain => !repeats_name(value, name) && !is_label(value, name),
        Strength::Likely => {
            is_one_word && value.len() >= 6 && has_letter(value) && !shares_word(value, name)
        }
        _ if name.to_ascii_lowercase().ends_with("pin") && !has_letter(value) => value.len() >= 4,
        _ => is_one_word && looks_like_password(value) && !shares_word(value, name),
    }
}

fn has_letter(value: &str) -> bool {
    value.contains(|c: char| c.is_ascii_alphabetic())
}

fn has_digit(value: &str) -> bool {
    value.contains(|c: char| c.is_ascii_digit())
}

/// Whether `value` is a URL, a host and port, a path, a media type or a file name. The credentials
/// in a URL are found separately.
fn is_location(value: &str) -> bool {
    let form = pattern!(
        r"^[a-z][a-z0-9+:]*://|^(?:localhost|[a-z0-9.-]+\.[a-z0-9]+):[0-9]{2,5}$|^(?:[.~]{0,2}/|classpath:|file:)[\w./:{}<>*-]*$|^(?:application|text|image)/[\w.+*-]+$|^[\w./-]+\.(?:pem|key|crt|p12|pfx|jks|json|ya?ml|txt|html|[jt]sx?|py|php|rb|png|jpg)$"
    );
    // Base64 may start with a slash.
    value.contains([':', '/', '.'])
        && form.is_match(value)
        && !(value.starts_with('/') && random::looks_random(value))
}

/// Whether `value` is a keyword, a small number, a version, a list of validation rules, or the name
/// of a variable that holds a secret.
fn is_setting(value: &str) -> bool {
    let form = pattern!(
        r"^-?[0-9]{1,2}$|^(?:[\^~<>=v ]*[0-9]+(?:\.[0-9x*]+){1,3}(?:-[\w.]+)?[ ,|]*)+$|^[\^~][0-9]+$|^(?:workspace|npm|catalog):|^(?:required|nullable|sometimes)[|_]"
    );
    let is_variable = value.contains('_')
        && value
            .chars()
            .all(|c| is_identifier_char(c) && !c.is_ascii_lowercase());
    is_among(&value.to_ascii_lowercase(), KEYWORDS)
        || form.is_match(value)
        || is_variable
            && !value.ends_with(|c: char| c.is_ascii_digit())
            && names::strength(value).is_some()
}

/// Whether `value` has only words, and no digits or signs that a password would have.
fn is_plain(value: &str) -> bool {
    value
        .chars()
        .all(|c| c.is_ascii_alphabetic() || "_-.:/ ".contains(c))
}

/// Whether `value` only repeats `name`, as in `ACCESS_TOKEN = "access_token"` or `--token TOKEN`. A
/// password that is `password` still counts as real.
fn repeats_name(value: &str, name: &str) -> bool {
    let name_words = names::words(name);
    let value_words = names::words(value);
    let is_same =
        name_words.concat() == value_words.concat() && !is_among(value, "password secret");
    let is_ending = name_words.ends_with(&value_words)
        && (value_words.len() > 1 || is_among(value, "TOKEN KEY"));
    is_plain(value) && (is_same || is_ending)
}

/// Whether `value` is another name for the same thing, as in `passwordReset = "password.reset"`.
pub(super) fn shares_word(value: &str, name: &str) -> bool {
    let singular = |word: &String| word.trim_end_matches('s').to_owned();
    let name_words: Vec<String> = names::words(name).iter().map(singular).collect();
    let is_part = name_words.concat().contains(value);
    is_plain(value)
        && (is_part
            || names::words(value)
                .iter()
                .any(|word| name_words.contains(&singular(word))))
}

/// Whether `value` is text for people, such as `Enter your password`. The value of a constant is
/// taken for a passphrase, whatever it says.
fn is_label(value: &str, name: &str) -> bool {
    let is_sentence =
        value.starts_with(char::is_uppercase) && value.contains(' ') && !name.ends_with("ecret");
    let words_only = value.replace(['?', '!', ',', '\'', '(', ')'], " ");
    let is_about_it = shares_word(&words_only, name)
        || value.ends_with(['.', '?', ':']) && value.split(' ').count() > 3;
    let is_translated = !value.is_ascii() && !has_digit(value);
    (is_sentence && is_about_it || is_translated) && name.contains(char::is_lowercase)
}

/// Whether `value` is one long lowercase word, or mixes letters with digits. The keys of maps, by
/// contrast, are short or have several words.
fn looks_like_password(value: &str) -> bool {
    let is_long_word = value.len() >= 12 && value.chars().all(|c| c.is_ascii_lowercase());
    let is_path = value.contains(['.', ':', '/', '(', '[', '\\', '<', '=', ',']);
    // `profile_v2` and `step-1` are keys, but few have a number of several digits.
    let least_digits = if value.contains(['_', '-']) { 3 } else { 1 };
    let has_digits = value.bytes().filter(u8::is_ascii_digit).count() >= least_digits;
    is_long_word
        || value.len() >= 8 && !is_path && has_letter(value) && has_digits && !is_type_name(value)
}

/// Whether a word in a sentence, or in code, has the digits that tell a password from a word.
pub(super) fn is_password_in_prose(value: &str, name: &str) -> bool {
    // `password = password2` copies a variable.
    let is_numbered_variable = value
        .strip_suffix(['1', '2', '3'])
        .is_some_and(|variable| shares_word(variable, name));
    value.len() >= 6 && has_letter(value) && has_digit(value) && !is_numbered_variable
}

/// Whether `word` is an identifier with one run of digits that is a usual size, such as
/// `Base64String`, `uint64` or `sha256_digest`, or mentions `oauth2`.
pub(super) fn is_type_name(word: &str) -> bool {
    let mut numbers = word
        .split(|c: char| !c.is_ascii_digit())
        .filter(|run| !run.is_empty());
    let is_size = numbers
        .next()
        .is_some_and(|run| is_among(run, "8 16 32 64 128 256 384 512 509 25519"));
    let is_known = is_size || word.to_ascii_lowercase().contains("oauth2");
    is_known && numbers.next().is_none() && word.chars().all(|c| is_identifier_char(c) || c == '-')
}

/// Whether `value` looks made by a machine. Beside a name that hints at a secret, a shorter one
/// will do.
pub(super) fn looks_generated(value: &str) -> bool {
    if value.contains(char::is_whitespace) {
        return false;
    }
    let is_irregular = |piece: &str| {
        piece.len() >= 8 && has_letter(piece) && has_digit(piece) && random::is_irregular(piece)
    };
    random::looks_random(value)
        || value
            .split(|c: char| !c.is_ascii_alphanumeric())
            .any(is_irregular)
}
