//! Credentials that are known by their position among the arguments of a function.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::expressions::Reader;
use super::file_kind::Syntax;
use super::literals;
use super::names::Strength;
use super::scanner::{Scanner, line_end, within_word};
use crate::pattern;

/// The endings of function names, grouped by the position of the credential among the arguments.
const CALLEES: [&str; 4] = [
    "hmac.new Fernet HMAC256 HMAC512 SecretKeySpec btoa SecurityKey cookieParser CookieStore bcrypt crypt.hash \
     hashSync compareSync scryptSync pbkdf2Sync hashpw checkpw password_hash Hash::make Password.create \
     FromPassword asswordEncoder.encode TimedSerializer SignedString",
    "login Login logIn loginAs sign_in signIn uthenticate asic_auth asicAuth DigestAuth Credential Credentials \
     Credentials.basic Credentials.create Credentials::new AuthenticationToken PasswordAuthentication UserPassword AndPassword auth= \
     .auth jwt.sign jwt.verify jwt.encode jwt.decode JWT.encode JWT.decode createHmac AuthenticationHeaderValue \
     simple_bind_s ks.load eyStore.load eystore.load rustStore.load kmf.init auth.basic AES.encrypt AES.decrypt \
     signWith X509Certificate2 WiFi.begin",
    "getConnection PDO mysqli mysqli_connect PlainAuth hash_hmac FTP create_superuser create_user ftp_login \
     mysql.connect",
    "mail.NewDialer",
];

static POSITIONS: LazyLock<Vec<(&str, usize)>> = LazyLock::new(|| {
    let lists = CALLEES.iter().enumerate();
    lists
        .flat_map(|(position, list)| list.split(' ').map(move |callee| (callee, position)))
        .collect()
});

/// Matches the last letters of each callee and what opens its arguments. The search is fast only
/// while there are few alternatives, so whole names are compared afterwards.
static CALL: LazyLock<Regex> = LazyLock::new(|| {
    let mut endings = BTreeSet::new();
    for (callee, position) in POSITIONS.iter() {
        let ending = regex::escape(&callee[callee.len().saturating_sub(4)..]);
        endings.insert(format!(r"{ending}\("));
        // Ruby and Elixir, whose names are in snake case, need no parentheses.
        if *position == 1 && (callee.contains('_') || *callee == "login") {
            endings.insert(format!("{ending} "));
        }
    }
    pattern::compile(&Vec::from_iter(endings).join("|"))
});

pub(super) fn find(scanner: &mut Scanner) {
    for call in CALL.find_iter(scanner.text) {
        let opening = call.end() - 1;
        let written = &scanner.text[..opening];
        let callees = POSITIONS
            .iter()
            .filter(|(callee, _)| written.ends_with(callee));
        let Some(&(callee, credential)) = callees.max_by_key(|(callee, _)| callee.len()) else {
            continue;
        };
        let mut text = scanner.within_reach(opening);
        let starts_with_literal = literals::starting_at(text, opening + 1).is_some();
        if call.as_str().ends_with(' ') {
            if !starts_with_literal || scanner.syntax != Syntax::Code {
                continue;
            }
            // No bracket ends these arguments, so only a short stretch of the line is read.
            text = &text[..line_end(within_word(text, opening), opening)];
        }
        if let Some(literal) = scanner.literal_around(opening) {
            text = &text[..literal.end.min(text.len())];
        }
        // If the user is not a literal, as in `login(user, "oidc")`, a short word more often names
        // the way to log in. A library's function, such as `jwt.sign`, has only one meaning.
        let is_qualified = callee[1..].contains('.');
        let strength = if starts_with_literal || is_qualified {
            Strength::Certain
        } else {
            Strength::Likely
        };
        let strength_of = |index: usize| {
            if index == credential {
                strength
            } else {
                Strength::Weak
            }
        };
        Reader::new(scanner, text, "", Strength::Weak, opening).read_arguments(strength_of);
    }
}
