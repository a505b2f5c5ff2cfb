//! Credentials that are known by their position in a list: among the arguments of a function, or in a row of SQL.

use std::sync::LazyLock;

use regex::Regex;

use super::expressions::Reader;
use super::literals;
use super::names::{self, Strength};
use super::scanner::{Scanner, skip};
use super::values;
use crate::pattern;

/// How the name of a function ends, and the position of the credential among its arguments.
const CALLEES: &[(&str, usize)] = &[
    ("hmac.new", 0),
    ("Fernet", 0),
    ("HMAC256", 0),
    ("HMAC512", 0),
    ("SecretKeySpec", 0),
    ("btoa", 0),
    ("SecurityKey", 0),
    ("login", 1),
    ("Login", 1),
    ("logIn", 1),
    ("loginAs", 1),
    ("sign_in", 1),
    ("signIn", 1),
    ("uthenticate", 1),
    ("asic_auth", 1),
    ("asicAuth", 1),
    ("DigestAuth", 1),
    ("Credential", 1),
    ("Credentials", 1),
    ("Credentials.basic", 1),
    ("Credentials.create", 1),
    ("AuthenticationToken", 1),
    ("PasswordAuthentication", 1),
    ("UserPassword", 1),
    ("AndPassword", 1),
    ("auth=", 1),
    (".auth", 1),
    ("jwt.sign", 1),
    ("jwt.verify", 1),
    ("jwt.encode", 1),
    ("jwt.decode", 1),
    ("JWT.encode", 1),
    ("JWT.decode", 1),
    ("createHmac", 1),
    ("AuthenticationHeaderValue", 1),
    ("simple_bind_s", 1),
    ("getConnection", 2),
    ("PDO", 2),
    ("mysqli", 2),
    ("mysqli_connect", 2),
    ("PlainAuth", 2),
    ("hash_hmac", 2),
    ("FTP", 2),
    ("create_superuser", 2),
];

static CALL: LazyLock<Regex> = LazyLock::new(|| {
    let calls: Vec<String> = CALLEES.iter().map(|(callee, _)| regex::escape(&format!("{callee}("))).collect();
    pattern::compile(&calls.join("|"))
});

pub(super) fn find(scanner: &mut Scanner) {
    for call in CALL.find_iter(scanner.text) {
        let parenthesis = call.end() - 1;
        let written = &scanner.text[call.start()..parenthesis];
        let Some(&(_, credential)) = CALLEES.iter().find(|(callee, _)| *callee == written) else { continue };
        let mut text = scanner.within_reach(parenthesis);
        if let Some(literal) = scanner.literal_around(parenthesis) {
            text = &text[..literal.end.min(text.len())];
        }
        // Where the user is no literal, as in `login(user, "oidc")`, a short word is more often the way to log in.
        let starts_with_literal = literals::starting_at(text, parenthesis + 1).is_some();
        let strength = if starts_with_literal { Strength::Certain } else { Strength::Likely };
        let strength_of = |index: usize| if index == credential { strength } else { Strength::Weak };
        Reader::new(scanner, text, "", Strength::Weak, parenthesis).read_arguments(strength_of);
    }
}

/// A literal that looks like a password, right after the name of a well-known account or an e-mail address.
pub(super) fn find_after_users(scanner: &mut Scanner) {
    for user in pattern!(r#"(?:root|admin|postgres|guest|["']sa|\.com)["'],"#).find_iter(scanner.text) {
        let text = scanner.within_reach(user.end());
        if let Some(literal) = literals::starting_at(text, skip(text, user.end(), char::is_whitespace))
            && values::is_password_in_prose(&text[literal.content.clone()], "")
        {
            scanner.offer(literal.content, Strength::Possible, "");
        }
    }
}

/// The values that an `INSERT` gives to columns with a secret's name, in its first row.
pub(super) fn find_in_sql(scanner: &mut Scanner) {
    let text = scanner.text;
    for values in pattern!(r"VALUES ?\(| values ?\(").find_iter(text) {
        let Some(before) = text[..values.start()].trim_end().strip_suffix(')') else { continue };
        let Some((_, columns)) = scanner.line_before(before.len()).rsplit_once('(') else { continue };
        let strengths: Vec<Option<Strength>> = columns.split(',').map(names::strength).collect();
        if strengths.iter().any(Option::is_some) {
            let strength_of = |index: usize| strengths.get(index).copied().flatten().unwrap_or(Strength::Weak);
            let text = scanner.within_reach(values.end());
            Reader::new(scanner, text, "", Strength::Weak, values.end() - 1).read_arguments(strength_of);
        }
    }
}
