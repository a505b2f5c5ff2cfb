//! Masks words that look random whatever their name, except in the places where such words are not
//! secrets.

use std::ops::Range;

use super::file_kind::Syntax;
use super::names;
use super::scanner::{Scanner, is_among, skip};
use crate::pattern;

/// Below this length, chance makes too many random words look regular, and abbreviations look
/// random.
const MIN_LENGTH: usize = 16;

/// For each letter from `a` to `z`, the letters that often follow it in English words and in
/// identifiers.
const FOLLOWERS: [&str; 26] = [
    "bcdfgiklmnprstuvwxy",
    "aeijlorsuy",
    "acehiklorstuy",
    "adeilorsuy",
    "abcdefgilmnopqrstuvwxy",
    "aefilortuy",
    "aeghilnorsu",
    "aeiortuy",
    "abcdefgklmnoprstvxz",
    "aeosu",
    "aeios",
    "adeilostuvy",
    "abeilmopsu",
    "acdefgiklnostuvy",
    "abcdefgiklmnoprstuvwx",
    "adehiloprstuy",
    "u",
    "acdefgiklmnoprstuvy",
    "acehiklmopstuwy",
    "acehilmoprstuwy",
    "abcdefgilmnoprst",
    "aeio",
    "aehinors",
    "ceipt",
    "elmnopst",
    "aei",
];

/// [`FOLLOWERS`] with one bit for each letter. Every long word of every file is looked up in it.
const FOLLOWER_BITS: [u32; 26] = {
    let mut bits = [0; 26];
    let mut letter = 0;
    while letter < 26 {
        let followers = FOLLOWERS[letter].as_bytes();
        let mut index = 0;
        while index < followers.len() {
            bits[letter] |= 1 << (followers[index] - b'a');
            index += 1;
        }
        letter += 1;
    }
    bits
};

/// The names under which a random-looking value is a digest or a revision.
const DIGEST_WORDS: &str = "sha md hash hashes digest checksum checksums sum integrity etag fingerprint thumbprint \
    commit commits rev revision ref checkout revert reverts cherry version migration";

/// The names under which a UUID or a short hexadecimal number identifies something.
const ID_WORDS: &str = "id ids uuid guid namespace tenant";

/// Whether `second` would be unusual after `first` in a word or an identifier. We call such a pair
/// a break.
fn is_break(first: u8, second: u8) -> bool {
    if first.is_ascii_digit() || second.is_ascii_digit() {
        return first.is_ascii_digit() != second.is_ascii_digit();
    }
    if first.is_ascii_lowercase() && second.is_ascii_uppercase() {
        return true;
    }
    let followers = FOLLOWER_BITS[usize::from(first.to_ascii_lowercase() - b'a')];
    followers & (1 << (second.to_ascii_lowercase() - b'a')) == 0
}

/// Returns the share of adjacent letters and digits that are breaks. It is about 0.2 for
/// identifiers and about 0.7 for random text. An alphabet, or a row of `x`, counts as 0.
fn irregularity(word: &str) -> f32 {
    let mut pairs = 0.0;
    let mut breaks = 0.0;
    let mut in_sequence = 0.0;
    for pair in word
        .as_bytes()
        .windows(2)
        .filter(|pair| pair.iter().all(u8::is_ascii_alphanumeric))
    {
        pairs += 1.0;
        if is_break(pair[0], pair[1]) {
            breaks += 1.0;
        }
        if pair[0].abs_diff(pair[1]) <= 1 || pair[0].eq_ignore_ascii_case(&pair[1]) {
            in_sequence += 1.0;
        }
    }
    if pairs == 0.0 || in_sequence > pairs * 0.6 {
        0.0
    } else {
        breaks / pairs
    }
}

/// Whether a short word is irregular enough to be a secret, given that its name hints at one.
pub(super) fn is_irregular(word: &str) -> bool {
    irregularity(word) >= 0.4 && !is_notation(word)
}

/// Whether `word` is irregular only because it is a hexadecimal constant, the name of an algorithm
/// or an SVG path.
fn is_notation(word: &str) -> bool {
    const ALGORITHMS: [&str; 8] = [
        "SHA256", "SHA384", "SHA512", "Sha256", "Hmac", "PBKDF", "X509", "25519",
    ];
    let number = word.trim_end_matches(['U', 'L', 'u', 'l']);
    let is_number = matches!(number.split_at_checked(2), Some(("0x" | "0X", digits)) if digits.len() <= 16 && is_hex(digits));
    let is_drawing = word
        .bytes()
        .all(|byte| b"0123456789-mlhvcsqtaz".contains(&byte.to_ascii_lowercase()));
    is_number
        || is_drawing && word.contains(['h', 'v', 'H', 'V'])
        || word.len() < 40 && ALGORITHMS.iter().any(|algorithm| word.contains(algorithm))
}

/// Whether `word` is a digest in the form that lock files and `integrity` attributes have.
pub(super) fn is_integrity(word: &str) -> bool {
    ["sha1-", "sha256-", "sha384-", "sha512-"]
        .iter()
        .any(|prefix| word.starts_with(prefix))
}

fn is_hex(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn is_uuid(word: &str) -> bool {
    word.split('-').map(str::len).eq([8, 4, 4, 4, 12]) && word.split('-').all(is_hex)
}

fn has(word: &str, test: fn(&u8) -> bool) -> bool {
    word.as_bytes().iter().any(test)
}

/// Whether a run of letters and digits is random.
fn is_random_piece(piece: &str) -> bool {
    if piece.len() < MIN_LENGTH || !has(piece, u8::is_ascii_alphabetic) {
        return false;
    }
    let has_both_cases = has(piece, u8::is_ascii_lowercase) && has(piece, u8::is_ascii_uppercase);
    let least = if is_hex(piece.trim_start_matches("0x")) {
        // Pairs of digits are not breaks, and most of a hexadecimal number is digits.
        0.15
    } else if has_both_cases && piece.len() < 32 {
        // Each word of a name in camel case starts with a break.
        0.5
    } else {
        0.42
    };
    irregularity(piece) >= least && !is_notation(piece)
}

/// A quick test for whether some part of `text` may be one that [`looks_random`] accepts: a word
/// has a long run of hexadecimal digits, or many breaks close together.
pub(super) fn has_irregular_run(text: &str) -> bool {
    // One bit for each pair of neighbours in the shortest random word.
    const WINDOW: u32 = (1 << (MIN_LENGTH - 1)) - 1;
    // The fewest breaks with which a word of that length passes `is_random_piece`.
    const MIN_BREAKS: u32 = 7;

    if text.len() < MIN_LENGTH {
        return false;
    }
    let mut words = text.as_bytes().split(u8::is_ascii_whitespace);
    words.any(|word| {
        if word.len() < MIN_LENGTH {
            return false;
        }
        let mut breaks = 0_u32;
        let mut hex_run = 0;
        let mut previous = b' ';
        for &byte in word {
            let continues_hex = byte.is_ascii_hexdigit() || byte == b'-' || byte == b'x';
            hex_run = if continues_hex { hex_run + 1 } else { 0 };
            if previous.is_ascii_alphanumeric() && byte.is_ascii_alphanumeric() {
                breaks = (breaks << 1 | u32::from(is_break(previous, byte))) & WINDOW;
            }
            if hex_run >= MIN_LENGTH || breaks.count_ones() >= MIN_BREAKS {
                return true;
            }
            previous = byte;
        }
        false
    })
}

/// Whether `word` is a random token, with or without a prefix such as `key-`.
pub(super) fn looks_random(word: &str) -> bool {
    if word.len() < MIN_LENGTH || word.contains(char::is_whitespace) {
        return false;
    }
    if is_uuid(word) {
        return irregularity(word) > 0.0;
    }
    // Base64 has signs of its own, which may cut it into short pieces.
    let is_base64 = word.len() >= 20
        && has(word, u8::is_ascii_lowercase)
        && has(word, u8::is_ascii_uppercase)
        && word
            .bytes()
            .filter(|byte| !byte.is_ascii_alphanumeric())
            .count()
            * 5
            <= word.len();
    is_base64 && irregularity(word) >= 0.55 && !is_notation(word)
        || word
            .split(|c: char| !c.is_ascii_alphanumeric())
            .any(is_random_piece)
}

/// Whether `word` is a generated password, which has signs that no token has.
fn is_random_password(word: &str) -> bool {
    let has_every_class = has(word, u8::is_ascii_lowercase)
        && has(word, u8::is_ascii_uppercase)
        && has(word, u8::is_ascii_digit);
    // A formula or a format string has signs too, but not these.
    let has_signs = word.contains(['!', '#', '$', '&', '@']);
    has_every_class && has_signs && irregularity(word) >= 0.6
}

const fn is_token_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'+' | b'/')
}

/// For each byte, whether a token or a generated password may have it. A table is faster than the
/// comparisons.
const IN_PASSWORD: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 128 {
        table[byte as usize] = is_token_byte(byte)
            || matches!(byte, b'!' | b'#' | b'$' | b'%' | b'^' | b'&' | b'*' | b'@');
        byte += 1;
    }
    table
};

/// Yields the maximal runs of at least `least` bytes that all satisfy `belongs`.
fn runs(
    bytes: &[u8],
    least: usize,
    belongs: impl Fn(u8) -> bool,
) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    std::iter::from_fn(move || {
        loop {
            // Checking each window from its end lets the search skip most of the text.
            match bytes
                .get(start..start + least)?
                .iter()
                .rposition(|byte| !belongs(*byte))
            {
                Some(outsider) => start += outsider + 1,
                None => {
                    let length = least
                        + bytes[start + least..]
                            .iter()
                            .take_while(|byte| belongs(**byte))
                            .count();
                    start += length;
                    return Some(start - length..start);
                }
            }
        }
    })
}

pub(super) fn find(scanner: &mut Scanner) {
    const MIN_PASSWORD: usize = 12;
    let text = scanner.text;
    for outer in runs(text.as_bytes(), MIN_PASSWORD, |byte| {
        IN_PASSWORD[usize::from(byte)]
    }) {
        let written = &text[outer.clone()];
        // Nearly all long words are identifiers with no digit, which one cheap check rules out.
        if !has(written, u8::is_ascii_digit) && !has_many_breaks(written) {
            continue;
        }
        let is_whole_value = text[..outer.start].ends_with(['"', '\'', '=', ' '])
            && !text[outer.end..]
                .starts_with(|c: char| !c.is_whitespace() && c != '"' && c != '\'');
        if is_whole_value && is_random_password(written) && !is_bare_code(scanner, outer.start) {
            scanner.mask(outer);
            continue;
        }
        for run in runs(written.as_bytes(), MIN_LENGTH, is_token_byte) {
            consider(scanner, outer.start + run.start..outer.start + run.end);
        }
    }
}

fn has_many_breaks(word: &str) -> bool {
    // Words with underscores or hyphens between them are short, and need no closer look.
    let has_long_piece = runs(word.as_bytes(), MIN_LENGTH, |byte| {
        byte.is_ascii_alphabetic()
    })
    .next()
    .is_some();
    let may_be_base64 =
        word.len() >= 20 && word.bytes().filter(u8::is_ascii_uppercase).count() * 4 >= word.len();
    (has_long_piece || may_be_base64) && irregularity(word) >= 0.33
}

/// Whether `at` is in code, outside any string or comment.
fn is_bare_code(scanner: &Scanner, at: usize) -> bool {
    scanner.syntax == Syntax::Code
        && scanner.literal_around(at).is_none()
        && !scanner.is_in_comment(at)
}

/// Masks `run` if it looks random and nothing around it explains why.
fn consider(scanner: &mut Scanner, run: Range<usize>) {
    let text = scanner.text;
    let word = &text[run.clone()];
    if !looks_random(word) && !word.split('/').any(looks_random) {
        return;
    }
    let before = scanner.line_before(run.start);
    let attached = before
        .rsplit(|c: char| c.is_whitespace() || "\"'`(<>".contains(c))
        .next()
        .unwrap_or_default();
    let is_url = attached.contains("://") || word.starts_with("//") && attached.ends_with(':');
    if is_url && !attached.contains('?') {
        mask_url_segments(scanner, run, attached);
        return;
    }
    let is_embedded_file = attached.ends_with("base64,");
    if is_embedded_file
        || is_path(word, attached, &text[run.end..])
        || is_public(scanner, run.clone(), before)
    {
        return;
    }
    // Base64 may end in padding, and another part may follow that.
    let rest = text[run.end..]
        .bytes()
        .take(1024)
        .take_while(|byte| *byte == b'=' || is_token_byte(*byte))
        .count();
    scanner.mask(run.start..run.end + rest);
}

/// Whether `after` starts with the extension of a file, or the next label of a host.
fn starts_with_extension(after: &str) -> bool {
    let Some(rest) = after.strip_prefix('.') else {
        return false;
    };
    let length = rest
        .bytes()
        .take(12)
        .take_while(u8::is_ascii_alphanumeric)
        .count();
    let extension = &rest[..length];
    let is_one_case =
        !has(extension, u8::is_ascii_uppercase) || !has(extension, u8::is_ascii_lowercase);
    (1..12).contains(&length) && is_one_case
}

fn is_path(word: &str, attached: &str, after: &str) -> bool {
    if starts_with_extension(after) || attached.ends_with('\\') && !word.starts_with('n') {
        return true;
    }
    if !word.contains('/') || after.starts_with('=') {
        return false;
    }
    // Base64 has slashes too, but hardly ever a plain word or a whole hexadecimal number between
    // two of them.
    let is_name = |segment: &str| {
        let is_word = segment.len() >= 3
            && segment
                .bytes()
                .skip(1)
                .all(|byte| !byte.is_ascii_uppercase());
        is_word && (segment.len() >= 8 || irregularity(segment) < 0.4)
    };
    attached.ends_with(['.', '~', '}'])
        || word.ends_with('/')
        || !word.contains('+') && word.split('/').any(is_name)
}

/// Masks the random segments of a URL, since a webhook or an API may have its key in the path.
/// Revisions at a forge and hashed file names are left alone.
fn mask_url_segments(scanner: &mut Scanner, run: Range<usize>, attached: &str) {
    let text = scanner.text;
    let url = &text[run.start - attached.len()..run.end];
    let is_forge = [
        "github",
        "gitlab",
        "bitbucket",
        "/commit",
        "/blob/",
        "/rev/",
    ]
    .iter()
    .any(|sign| url.contains(sign));
    let mut start = run.start;
    for segment in text[run].split('/') {
        let end = start + segment.len();
        let is_revision = is_hex(segment) && (is_forge || segment.len() == 40);
        let is_upload = is_forge && is_uuid(segment);
        if looks_random(segment)
            && !is_revision
            && !is_upload
            && !starts_with_extension(&text[end..])
        {
            scanner.mask(start..end);
        }
        start = end + 1;
    }
}

/// Whether the surroundings of a random-looking word show that it is a digest, a revision, an id, a
/// number or a name.
fn is_public(scanner: &Scanner, run: Range<usize>, before: &str) -> bool {
    let word = &scanner.text[run.clone()];
    let is_quoted = scanner.text[..run.start].ends_with(['"', '\'']);
    let is_hexadecimal = is_hex(word);
    if is_bare_code(scanner, run.start) {
        // The word may still be inside a multi-line string, unless it is a number or a function's
        // name.
        let is_called = scanner.text[skip(scanner.text, run.end, |c| c == ' ')..].starts_with('(');
        if is_called
            || word.trim_start_matches(['-', '+']).starts_with("0x")
            || !has(word, u8::is_ascii_digit)
        {
            return true;
        }
    }
    let is_pinned = before.ends_with(['@', '#']) && is_hexadecimal;
    if is_pinned || is_integrity(word) || before.ends_with("h1:") {
        return true;
    }
    // These are the tag of an image, the id of an AWS resource, and the user in an e-mail address.
    let is_address = scanner.text[run.end..].starts_with('@') && before.ends_with([' ', '<']);
    if is_address || pattern!(r"^(?:(?:sha|git)-[0-9a-f]{40}|[a-z]+-0[0-9a-f]{16})$").is_match(word)
    {
        return true;
    }
    if is_uuid(word) && (before.ends_with('{') || before.contains("igration")) {
        return true;
    }
    // Documents and coderec's own messages mention commits and digests, and its folders end in a
    // short digest.
    let is_prose = matches!(scanner.syntax, Syntax::Prose | Syntax::Unknown)
        || scanner.is_in_comment(run.start);
    let last_piece = word.rsplit('-').next().unwrap_or_default();
    let is_digest = is_hex(last_piece) && matches!(last_piece.len(), 16 | 40 | 64);
    if is_prose && !is_quoted && (is_digest || is_uuid(word)) {
        return true;
    }
    let label = before
        .rsplit([',', ';', '{', '&', '?'])
        .find(|part| part.contains(char::is_alphabetic) || is_quoted);
    let label_words = names::words(label.unwrap_or_default());
    let is_named = |list: &str| {
        label_words
            .iter()
            .rev()
            .take(3)
            .any(|word| is_among(word, list))
    };
    let is_id = is_uuid(word) || is_hexadecimal && word.len() <= 24;
    is_named(DIGEST_WORDS) || is_id && is_named(ID_WORDS)
}
