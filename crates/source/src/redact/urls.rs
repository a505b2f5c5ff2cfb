//! Credentials before the host of a URL or a DSN. Query parameters are assignments like any other.

use std::ops::Range;

use super::scanner::{Scanner, is_among};
use super::values;
use crate::pattern;

/// The most bytes that are taken for a user and a password together.
const MAX_USERINFO: usize = 1024;

/// In a web address, a user name of at least this length with no password is taken for a token.
const MIN_TOKEN: usize = 10;

pub(super) fn find(scanner: &mut Scanner) {
    let text = scanner.text;
    if memchr::memchr(b'@', text.as_bytes()).is_none() {
        return;
    }
    for at in memchr::memmem::find_iter(text.as_bytes(), "://") {
        let is_web = ["http", "https", "redis", "rediss"]
            .iter()
            .any(|scheme| text[..at].ends_with(scheme));
        if let Some(userinfo) = userinfo(text, at + "://".len()) {
            mask_userinfo(scanner, userinfo, is_web);
        }
    }
    // A DSN of Go's MySQL driver, or of Oracle, has no `://`.
    for host in pattern!(r"@(?:tcp[46]?\(|unix\(|cloudsql\(|\(|/|[A-Za-z0-9][\w.-]*:[0-9]{2,5}\b)")
        .find_iter(text)
    {
        let before = scanner.line_before(host.start());
        let word = before.rsplit(ends_url).next().unwrap_or_default();
        let login =
            pattern!(r"^(?:[\w-]+=)?(?:jdbc:oracle:\w+:\w+/|[\w.-]+:)([^/].*)$").captures(word);
        if let Some(password) = login.and_then(|groups| groups.get(1))
            && !values::is_placeholder(password.as_str())
        {
            scanner.mask(host.start() - password.len()..host.start());
        }
    }
}

fn ends_url(c: char) -> bool {
    c.is_whitespace() || ['"', '\'', '`'].contains(&c)
}

/// Finds the user and password between `start` and the `@` before the host.
fn userinfo(text: &str, start: usize) -> Option<Range<usize>> {
    let window = &text[start..text.floor_char_boundary(start + MAX_USERINFO)];
    let url = window.split(ends_url).next()?.split("://").next()?;
    let authority = url.split('/').next()?;
    let length = match authority.rfind('@') {
        Some(length) => length,
        None => {
            // If what follows the colon is not a port, it is a password that has a slash in it.
            let (_, port) = authority.split_once(':')?;
            let is_port = port.chars().all(|c| c.is_ascii_digit())
                || port.starts_with(['$', '{', '%', '<', '#', ':']);
            if is_port || authority.starts_with(['[', '$']) {
                return None;
            }
            url.find('@')?
        }
    };
    Some(start..start + length)
}

fn mask_userinfo(scanner: &mut Scanner, userinfo: Range<usize>, is_web: bool) {
    let written = &scanner.text[userinfo.clone()];
    if values::is_placeholder(written) && !written.contains(':') {
        return;
    }
    // The colon in `${USER:-app}` does not end the user.
    let after_variable = if written.starts_with("${") {
        written.find('}').unwrap_or(0)
    } else {
        0
    };
    let colon = written[after_variable..]
        .find(':')
        .map(|colon| after_variable + colon);
    let user = &written[..colon.unwrap_or(written.len())];
    let password = colon.map_or("", |colon| &written[colon + 1..]);
    let is_filler = is_among(password, "x-oauth-basic api_token X x");
    if !is_filler && let Some(part) = values::unless_placeholder(password) {
        let start = userinfo.end - password.len();
        scanner.mask(start + part.start..start + part.end);
    }
    let stands_alone = is_web && (is_filler || password.is_empty()) && user.len() >= MIN_TOKEN;
    if (stands_alone || values::looks_generated(user)) && !values::is_placeholder(user) {
        scanner.mask(userinfo.start..userinfo.start + user.len());
    }
}
