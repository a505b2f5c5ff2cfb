//! Secrets that say what they are: tokens in a provider's format, and private keys.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::scanner::Scanner;
use super::values;
use crate::pattern;

/// Tokens that say what they are. Each alternative starts with a literal, which keeps the search
/// fast.
const FORMATS: [&str; 17] = [
    r"(?:AKIA|ASIA)[0-9A-Z]{16}",
    r"gh[pousr]_[0-9A-Za-z]{20,}",
    r"github_pat_[0-9A-Za-z_]{20,}",
    r"glpat-[0-9A-Za-z_-]{20,}",
    r"xox[abeprs]-[0-9A-Za-z-]{10,}",
    r"[sr]k_(?:live|test)_[0-9A-Za-z]{10,}",
    r"whsec_[0-9A-Za-z+/=]{16,}",
    r"sk-[0-9A-Za-z_-]{20,}",
    r"AIza[0-9A-Za-z_-]{30,}",
    r"GOCSPX-[0-9A-Za-z_-]{20,}",
    r"npm_[0-9A-Za-z]{30,}",
    r"pypi-AgE[0-9A-Za-z_-]{30,}",
    r"hf_[0-9A-Za-z]{30,}",
    r"shp(?:at|ss|ca)_[0-9a-f]{32}",
    r"dop_v1_[0-9a-f]{40,}",
    r"SG\.[0-9A-Za-z_-]{16,}\.[0-9A-Za-z_-]{16,}",
    r"eyJ[0-9A-Za-z_-]{8,}\.eyJ[0-9A-Za-z_-]{8,}\.[0-9A-Za-z_-]*",
];

static TOKEN: LazyLock<Regex> = LazyLock::new(|| pattern::compile(&FORMATS.join("|")));

/// A full line of a PEM key has at least 64 characters. A run much shorter than that may be a word.
const KEY_LINE: usize = 60;

/// The length of the shortest token that one of [`FORMATS`] matches. A random word is longer.
pub(super) const SHORTEST_TOKEN: usize = 15;

/// A quick test that is true of every text with a token or a private key in it.
pub(super) fn may_occur_in(text: &str) -> bool {
    text.len() >= SHORTEST_TOKEN && (TOKEN.is_match(text) || text.contains("PRIVATE KEY"))
}

pub(super) fn find(scanner: &mut Scanner) {
    let text = scanner.text;
    for token in tokens(text) {
        scanner.mask_token(token);
    }
    for key in private_keys(text) {
        // A header with no end is usually a parser's constant, and what follows it is code.
        let is_closed = key.end < text.len();
        for run in key_material(text, key).filter(|run| is_closed || run.len() >= KEY_LINE) {
            scanner.mask_token(run);
        }
    }
    let framed = pattern!(
        r"(?:Bearer |Basic |hooks\.slack\.com/services/|discord(?:app)?\.com/api/webhooks/)[0-9A-Za-z_.+/=-]{16,}"
    );
    for whole in framed.find_iter(text) {
        let frame = [" ", "/services/", "/webhooks/"]
            .into_iter()
            .find_map(|end| whole.as_str().split_once(end));
        let secret = frame.map_or("", |(_, secret)| secret);
        if !is_phrase(secret) && !values::is_placeholder(secret) {
            scanner.mask(whole.end() - secret.len()..whole.end());
        }
    }
}

/// Finds the tokens in a provider's format, and the first line of each private key. It leaves out
/// obvious samples, and the kinds of token that are meant to be public, to expire or to work only
/// in a test mode.
pub fn credentials(text: &str) -> Vec<Range<usize>> {
    let closed_keys = private_keys(text).filter(|key| key.end < text.len());
    let first_lines =
        closed_keys.filter_map(|key| key_material(text, key).find(|run| run.len() >= KEY_LINE));
    let is_real = |token: &str| {
        let letters: BTreeSet<char> = token.chars().collect();
        letters.len() > 12
            && !pattern!(r"^(AIza|eyJ|[sr]k_test)|(?i-u:example|xxxx|123456|abcdef|your)")
                .is_match(token)
    };
    tokens(text)
        .chain(first_lines)
        .filter(|range| is_real(&text[range.clone()]))
        .collect()
}

fn tokens(text: &str) -> impl Iterator<Item = Range<usize>> {
    let starts_word = |at: usize| !text[..at].ends_with(|c: char| c.is_ascii_alphanumeric());
    TOKEN
        .find_iter(text)
        .filter(move |token| starts_word(token.start()) && !is_phrase(token.as_str()))
        .map(|token| token.range())
}

/// Yields the range between the header of each private key and its footer, or the end of the text.
fn private_keys(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = pattern!(r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----")
            .find_at(text, at)?
            .end();
        at = text[start..]
            .find("-----END ")
            .map_or(text.len(), |length| start + length);
        Some(start..at)
    })
}

/// The body of a private key, as opposed to the quotes and comment markers around its lines.
fn key_material(text: &str, key: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let runs = pattern!(r"[0-9A-Za-z+/]{16,}=*|[0-9A-Za-z+/]{2,}=+").find_iter(&text[key.clone()]);
    runs.map(move |run| key.start + run.start()..key.start + run.end())
}

/// Whether `token` is only words joined by hyphens, such as the CSS class
/// `sk-folding-cube-container`.
fn is_phrase(token: &str) -> bool {
    token
        .chars()
        .skip(1)
        .all(|c| c.is_ascii_lowercase() || c == '-' || c == '/')
}
