//! Masks words that look like a password that a person chose, on a line that mentions credentials
//! or an account.

use std::ops::Range;

use super::file_kind::Syntax;
use super::names::Strength;
use super::scanner::{Scanner, is_among, line_end, skip, within_word};
use super::{literals, values};
use crate::pattern;

/// Accounts that many systems have. What is paired with one of them is its password.
const ACCOUNTS: &str = "root admin administrator postgres guest sa";

pub(super) fn find(scanner: &mut Scanner) {
    let text = scanner.text;
    let cues = pattern!(
        r#"assw|ASSW|ecret|ECRET|redential|ogin|OGIN|[Ll]og in|[Ss]ign.?[Ii]n|[Aa]uth|AUTH|crypt|[Aa]dmin|ADMIN|root|postgres|guest|["']sa["']|\.com["'`]| / "#
    );
    let mut done = 0;
    while let Some(cue) = cues.find_at(text, done) {
        let start = done.max(cue.start() - scanner.line_before(cue.start()).len());
        if cue.as_str() == " / " && !text[start..cue.start()].contains('@') {
            // This is a division rather than an address and a password. A real cue may still
            // follow.
            done = cue.end();
            continue;
        }
        done = line_end(within_word(text, cue.end()), cue.end());
        let mut end = done;
        if text[start..done].ends_with(',') {
            // The password may be the next argument, on a line of its own.
            let next = skip(text, done, char::is_whitespace);
            end = line_end(within_word(text, next), next);
        }
        read_partner(scanner, start..end);
        let mut at = start;
        // Every such password has a digit, and few lines have one.
        while let Some(distance) = text.as_bytes()[at..end].iter().position(u8::is_ascii_digit) {
            let word_start = at + text[at..at + distance].trim_end_matches(is_in_word).len();
            at = skip(&text[..end], at + distance, is_in_word);
            consider(scanner, word_start..at);
        }
    }
}

/// Masks the literal that a test types into a password field, or that follows an LDAP account or an
/// account in a code span.
fn read_partner(scanner: &mut Scanner, line: Range<usize>) {
    let link = pattern!(
        r#"assword["'\])]{1,4}(?:\.(?:type|fill|send_keys|sendKeys|setValue)\(|, with: )|,dc=\w+["'], ?|`(?:admin|root)` / "#
    );
    let text = &scanner.text[..line.end];
    for found in link.find_iter(&text[line.clone()]) {
        if let Some(literal) = literals::starting_at(text, line.start + found.end()) {
            let strength = if found.as_str().starts_with("assword") {
                Strength::Certain
            } else {
                Strength::Likely
            };
            // After the base of a search comes its filter.
            if !text[literal.content.clone()].starts_with('(') {
                scanner.offer(literal.content, strength, "");
            }
        }
    }
}

fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric()
        || matches!(
            c,
            '!' | '@' | '#' | '$' | '%' | '^' | '&' | '*' | '_' | '-' | '.'
        )
}

fn consider(scanner: &mut Scanner, range: Range<usize>) {
    let text = scanner.text;
    // A sentence may end after the word, and Markdown may set it in bold.
    let written = text[range.clone()].trim_end_matches('.');
    let bold = written
        .strip_prefix("**")
        .and_then(|rest| rest.strip_suffix("**"));
    let start = range.start + if bold.is_some() { "**".len() } else { 0 };
    let word = bold.unwrap_or(written);
    if !values::is_password_in_prose(word, "") || values::is_type_name(word) || is_address(word) {
        return;
    }
    let before = scanner.line_before(start);
    let after = &text[range.end..];
    let is_quoted = before.ends_with(['"', '\'']) && after.starts_with(['"', '\'']);
    if follows_account(text, start, is_quoted) {
        scanner.offer(start..start + word.len(), Strength::Likely, "");
    } else if looks_chosen(word, before)
        && !after.starts_with(['(', '/', '=', ':'])
        && !is_in_path(before)
    {
        let is_text =
            before.contains("// ") || before.contains("# ") || scanner.is_in_comment(start);
        if scanner.syntax != Syntax::Code || is_text || scanner.literal_around(start).is_some() {
            scanner.mask(start..start + word.len());
        }
    }
}

/// Whether the word at `start` is the second of a pair such as `"root", "…"` or `admin / …`.
fn follows_account(text: &str, start: usize, is_quoted: bool) -> bool {
    let before = text[..start].trim_end_matches(['"', '\'', '`', '*']);
    let account = match before.strip_suffix(" / ") {
        Some(account) => Some(account),
        None if is_quoted => before
            .trim_end()
            .strip_suffix(',')
            .filter(|account| account.ends_with(['"', '\''])),
        None => None,
    };
    let Some(account) = account.map(|account| account.trim_end_matches(['"', '\'', '`', '*']))
    else {
        return false;
    };
    let name = &account[account.trim_end_matches(is_in_word).len()..];
    is_among(name, ACCOUNTS) || is_address(name)
}

fn is_address(word: &str) -> bool {
    word.split_once('@')
        .is_some_and(|(_, host)| host.contains('.'))
}

/// Whether `before` ends in a URL or a path. `admin/…` has one slash, and is a login.
fn is_in_path(before: &str) -> bool {
    let attached = before.rsplit([' ', '"', '\'']).next().unwrap_or_default();
    attached.starts_with('/') || attached.matches('/').count() > 1
}

/// Whether a word has the number or the symbols that password rules ask for, as `Summer2024` and
/// `Pa55word!` do.
fn looks_chosen(word: &str, before: &str) -> bool {
    let form = pattern!(
        r"^[A-Za-z]{2}[a-z][A-Za-z]*[a-z][0-9]{2,6}$|^[A-Za-z][A-Za-z0-9]*(?:[!#$*][A-Za-z0-9!@#$%^&*]*|@[A-Za-z0-9]*[A-Za-z][0-9!][A-Za-z0-9!]*|@[0-9]{3,6}!?)$"
    );
    // Ids such as `editor101` also have only lowercase letters and digits, so such a word needs a
    // clearer cue.
    let may_be_id = word
        .bytes()
        .all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit());
    let has_cue = !may_be_id || pattern!(r"(?i-u)passw|secret|credential|login").is_match(before);
    // `testuser42` is the account itself.
    let is_account = word.contains("user") || word.contains("User");
    (8..=40).contains(&word.len()) && form.is_match(word) && has_cue && !is_account
}
