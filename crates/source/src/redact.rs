//! The one redactor of secrets.
//!
//! A secret is a token in a known format, the password of a URL, a private key, or a literal given
//! to a name that says it is one. Redaction keeps every line break, so anchors hold for the
//! redacted text, and redacted text has nothing left to redact.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::pattern::compile;

/// What stands in for a secret.
pub const MASK: &str = "[REDACTED]";

/// Tokens that say what they are. Each alternative starts with a literal, which keeps the search fast.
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

/// Secrets known by what surrounds them. The first group is the secret.
const FRAMES: [&str; 4] = [
    r#"://[^\s/:@'"`]*:([^\s/'"`]+)@"#,
    r"(?:Bearer|Basic) ([0-9A-Za-z_.+/=-]{16,})",
    r"hooks\.slack\.com/services/([0-9A-Za-z/]{20,})",
    r"discord(?:app)?\.com/api/webhooks/([0-9A-Za-z/_-]{30,})",
];

const WORDS: &str = r"(?i-u:secret|pass|pwd|token|credential|key|salt|pepper)";

static TOKEN: LazyLock<Regex> = LazyLock::new(|| compile(&FORMATS.join("|")));
static FRAMED: LazyLock<[Regex; 4]> = LazyLock::new(|| FRAMES.map(compile));
static SECRET_WORD: LazyLock<Regex> = LazyLock::new(|| compile(WORDS));

/// For a name or a line, one search for everything costs less than a search for each. A private key has the word.
static MAY_HOLD: LazyLock<Regex> = LazyLock::new(|| compile(&[&FORMATS[..], &FRAMES, &[WORDS]].concat().join("|")));
const MAX_SHORT: usize = 200;

static PRIVATE_KEY: LazyLock<Regex> =
    LazyLock::new(|| compile(r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----((?s:.)*?)(?:-----END |\z)"));

/// The body of a private key, as opposed to the quotes and comment markers around its lines.
static KEY_MATERIAL: LazyLock<Regex> = LazyLock::new(|| compile(r"[0-9A-Za-z+/]{16,}=*|[0-9A-Za-z+/]{2,}=+"));

/// What may stand between a name and the opening quote of its literal.
static GIVEN_LITERAL: LazyLock<Regex> = LazyLock::new(|| {
    let annotation = r"(?::[ ]*[&0-9A-Za-z_.\[\]<>| ']{1,40}|[ ]+string)?";
    let assigned = format!(r#"["'`]?\]?{annotation}[ \t]*(?::=|=>|={{1,3}}|!==?|:)"#);
    let fallback = r#"["']\]?\)?[ ]*(?:,|\|\||\?\?|or)|[ ]*(?:\|\||\?\?)"#;
    let wrapper = r"(?:\(\s*)?(?:[0-9A-Za-z_.:\[\]]*(?:Str|String|from|new|byte|Secret)\()?(?:default=)?";
    compile(&format!(r#"(?-u)\A(?:{assigned}|({fallback}))\s{{0,40}}{wrapper}(?:[brfu]{{1,2}}#*)?("""|'''|["'`])"#))
});

/// A value with no quotes, as in config files, command lines and prose.
static GIVEN_WORD: LazyLock<Regex> = LazyLock::new(|| {
    compile(r#"\A(?:[ \t]*[=:][ \t]*| (?:is|was|to) | )([0-9A-Za-z_+/@!#%^*~-][0-9A-Za-z_+/@!#$%^&*~=.-]{5,})"#)
});

/// The tokens in a provider's format, and the first line of each private key. Plain samples are left out, as are
/// the kinds that are made to be public, to expire or to work in a test mode alone.
pub fn credentials(text: &str) -> Vec<Range<usize>> {
    let keys = PRIVATE_KEY.captures_iter(text).filter_map(|groups| {
        let body = groups.get(1).filter(|it| it.end() < text.len())?;
        let run = KEY_MATERIAL.find_iter(body.as_str()).find(|run| run.len() >= 60)?;
        Some(body.start() + run.start()..body.start() + run.end())
    });
    let is_real = |token: &str| {
        let letters: std::collections::BTreeSet<char> = token.chars().collect();
        letters.len() > 12
            && !crate::pattern!(r"^(AIza|eyJ|[sr]k_test)|(?i-u:example|xxxx|123456|abcdef|your)").is_match(token)
    };
    tokens(text).chain(keys).filter(|it| is_real(&text[it.clone()])).collect()
}

fn tokens(text: &str) -> impl Iterator<Item = Range<usize>> {
    let starts_word = |at: usize| !text[..at].ends_with(|c: char| c.is_ascii_alphanumeric());
    TOKEN
        .find_iter(text)
        .filter(move |token| starts_word(token.start()) && !is_phrase(token.as_str()))
        .map(|token| token.range())
}

/// The byte ranges of the secrets in `text`, in order and apart.
pub fn find(text: &str) -> Vec<Range<usize>> {
    if text.len() <= MAX_SHORT && !MAY_HOLD.is_match(text) {
        return Vec::new();
    }
    let mut found: Vec<Range<usize>> = tokens(text).collect();
    // A search for groups allocates, even where it finds nothing.
    for (index, framed) in FRAMED.iter().enumerate().filter(|it| it.1.is_match(text)) {
        let secrets = framed.captures_iter(text).filter_map(|groups| groups.get(1));
        let is_secret = |value: &str| !is_placeholder(value) && (index == 0 || !is_phrase(value));
        found.extend(secrets.filter(|secret| is_secret(secret.as_str())).map(|secret| secret.range()));
    }
    let keys = PRIVATE_KEY.is_match(text).then(|| PRIVATE_KEY.captures_iter(text));
    for body in keys.into_iter().flatten().filter_map(|groups| groups.get(1)) {
        // A header with no end is usually a parser's constant, and what follows it is code.
        let is_closed = body.end() < text.len();
        let runs = KEY_MATERIAL.find_iter(body.as_str()).filter(|run| is_closed || run.len() >= 60);
        found.extend(runs.map(|run| body.start() + run.start()..body.start() + run.end()));
    }
    let mut done = 0;
    for word in SECRET_WORD.find_iter(text) {
        if word.start() >= done {
            let name = name_around(text, word.range());
            done = name.end;
            found.extend(value_of(text, name));
        }
    }
    found.sort_by_key(|range| range.start);
    found.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        kept.end = if touches { kept.end.max(next.end) } else { kept.end };
        touches
    });
    found
}

fn name_around(text: &str, word: Range<usize>) -> Range<usize> {
    let in_name = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    let start = text[..word.start].trim_end_matches(in_name).len();
    start..text.len() - text[word.end..].trim_start_matches(in_name).len()
}

/// How strongly a name says that its value is a secret.
#[derive(Clone, Copy, PartialEq)]
enum Hint {
    /// `password`, `API_KEY`: any literal is one.
    Strong,
    /// `token`, `CACHE_KEY`: only a literal that looks made by a machine.
    Weak,
}

fn hint(name: &str) -> Option<Hint> {
    const SECRETS: [&str; 10] = [
        "secret",
        "secrets",
        "password",
        "passwd",
        "pwd",
        "passphrase",
        "credential",
        "credentials",
        "apikey",
        "pepper",
    ];
    const KEYS: [&str; 12] = [
        "api",
        "secret",
        "private",
        "access",
        "signing",
        "encryption",
        "master",
        "auth",
        "license",
        "app",
        "jwt",
        "hmac",
    ];
    const TOKENS: [&str; 8] = ["api", "access", "auth", "refresh", "secret", "bot", "bearer", "admin"];
    let words = name_words(name);
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let is_constant = !name.contains(|c: char| c.is_ascii_lowercase());
    match words[..] {
        [.., last] if SECRETS.iter().any(|secret| last.ends_with(secret)) => Some(Hint::Strong),
        [.., kind, "key"] if KEYS.contains(&kind) => Some(Hint::Strong),
        [.., kind, "token"] if is_constant || TOKENS.contains(&kind) => Some(Hint::Strong),
        [.., "secret", "key", "base"] => Some(Hint::Strong),
        [.., _, "pass"] if is_constant => Some(Hint::Strong),
        [.., "key" | "keys" | "token" | "salt" | "pass"] => Some(Hint::Weak),
        _ => words.iter().any(|word| SECRETS.contains(word)).then_some(Hint::Weak),
    }
}

/// Whether the name of a setting says that its value is a secret, or may hold one.
pub fn names_secret(name: &str) -> bool {
    let words = name_words(name);
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    match words[..] {
        // The working directory.
        ["pwd"] => false,
        _ if words.contains(&"public") || words.contains(&"publishable") => false,
        [.., "dsn" | "key" | "token" | "salt"] | [.., "database" | "db", "url" | "uri"] => true,
        [first, .., "auth"] => !["disable", "enable", "use", "require", "skip"].contains(&first),
        _ => hint(name) == Some(Hint::Strong),
    }
}

/// The lower-case words of an identifier, in any naming style.
fn name_words(name: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut previous = '_';
    for c in name.chars() {
        if !c.is_ascii_alphabetic() || (c.is_ascii_uppercase() && previous.is_ascii_lowercase()) {
            words.push(String::new());
        }
        if let (true, Some(word)) = (c.is_ascii_alphabetic(), words.last_mut()) {
            word.push(c.to_ascii_lowercase());
        }
        previous = c;
    }
    words.retain(|word| !word.is_empty());
    words
}

fn value_of(text: &str, name: Range<usize>) -> Option<Range<usize>> {
    let rest = &text[name.end..];
    let literal = GIVEN_LITERAL.is_match(rest);
    if !literal && !GIVEN_WORD.is_match(rest) {
        return None;
    }
    let written = &text[name.clone()];
    let hint = hint(written)?;
    let (value, is_secret) = if literal {
        let groups = GIVEN_LITERAL.captures(rest)?;
        let quote = groups.get(2)?;
        let value = quote.end()..quote.end() + literal_length(&rest[quote.end()..], quote.as_str())?;
        // `"password", "email"` is a list; `getenv("DB_PASSWORD", "x")` is a default.
        let is_listed = groups.get(1).is_some_and(|between| between.as_str().ends_with(','))
            && !text[..name.start].trim_end_matches(['"', '\'']).trim_end().ends_with('(');
        let is_variable = groups.get(1).is_none() || !written.contains(|c: char| c.is_ascii_lowercase());
        let any = hint == Hint::Strong && !is_listed && is_variable;
        let content = &rest[value.clone()];
        (value, if any { !names_itself(written, content) } else { looks_generated(content, 12) })
    } else {
        let word = GIVEN_WORD.captures(rest)?.get(1)?;
        let content = word.as_str().trim_end_matches('.');
        let is_code = content.contains('.') || rest[word.end()..].starts_with(['(', '[', '<', ':']);
        let is_setting = word.start() == 1 && rest.starts_with('=') && !written.contains(char::is_lowercase);
        let is_secret = match hint {
            Hint::Strong if is_setting => !content.contains('_') || content.contains(char::is_numeric),
            Hint::Strong => !is_type_name(content) && looks_generated(content, 6),
            Hint::Weak => looks_generated(content, 20),
        };
        (word.start()..word.start() + content.len(), is_secret && !is_code)
    };
    (is_secret && !is_placeholder(&rest[value.clone()])).then(|| name.end + value.start..name.end + value.end)
}

/// The length of a literal's content, if it is closed where such a literal can be.
fn literal_length(rest: &str, quote: &str) -> Option<usize> {
    let mut escaped = false;
    for (at, c) in rest.char_indices().take(8192) {
        if !escaped && rest[at..].starts_with(quote) {
            return Some(at);
        }
        if c == '\n' && quote.len() == 1 {
            return None;
        }
        escaped = c == '\\' && !escaped;
    }
    None
}

/// `INVALID_PASSWORD = "invalid_password"`, `RESET_PASSWORD = "account_reset_password"`.
fn names_itself(name: &str, value: &str) -> bool {
    let (name, value_words) = (name_words(name), name_words(value));
    let is_plain = value.chars().all(|c| c.is_ascii_alphabetic() || "_-. ".contains(c));
    is_plain && name.len() > 1 && name.iter().all(|word| value_words.contains(word))
}

/// `Base64String`, `uint64`, `sha256_digest`: identifiers with one run of digits at a usual size.
fn is_type_name(word: &str) -> bool {
    let mut numbers = word.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty());
    let is_size = numbers.next().is_some_and(|run| ["8", "16", "32", "64", "128", "256", "512"].contains(&run));
    is_size && numbers.next().is_none() && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-')
}

fn looks_generated(value: &str, least: usize) -> bool {
    let is_token = value.len() >= least && !value.contains(char::is_whitespace) && !value.contains("://");
    is_token && value.contains(|c: char| c.is_ascii_digit()) && value.contains(|c: char| c.is_ascii_alphabetic())
}

/// Words joined by hyphens, such as the class name `sk-folding-cube-container`.
fn is_phrase(token: &str) -> bool {
    token.chars().skip(1).all(|c| c.is_ascii_lowercase() || c == '-' || c == '/')
}

fn is_placeholder(value: &str) -> bool {
    let value = value.trim();
    let wrapped = |open, close| value.starts_with(open) && value.ends_with(close);
    let is_variable =
        value.strip_prefix('$').is_some_and(|name| name.chars().all(|c| c.is_ascii_uppercase() || c == '_'));
    let is_masked = value.contains(MASK) && value.replace(MASK, "").trim().is_empty();
    wrapped("${", "}") || wrapped("{", "}") || wrapped("<", ">") || wrapped("%", "s") || is_variable || is_masked || {
        !value.contains(char::is_alphanumeric)
    }
}

/// Whether `c` could move the cursor, reorder text or hide in a terminal or a document.
pub fn is_unprintable(c: char) -> bool {
    (c.is_control() && c != '\n' && c != '\t')
        || matches!(c, '\u{2028}' | '\u{2029}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

/// The bytes `range` of `text`, fit for output: `secrets` masked and unprintable characters replaced.
pub fn excerpt(text: &str, secrets: &[Range<usize>], range: Range<usize>) -> String {
    let mut shown = String::with_capacity(range.len());
    let mut at = range.start;
    let first = secrets.partition_point(|secret| secret.end <= range.start);
    for secret in secrets[first..].iter().take_while(|secret| secret.start < range.end) {
        let hidden = secret.start.max(at)..secret.end.min(range.end);
        shown.push_str(&text[at..hidden.start]);
        shown.push_str(MASK);
        shown.extend(text[hidden.clone()].matches('\n'));
        at = hidden.end;
    }
    shown.push_str(&text[at..range.end]);
    if shown.contains(is_unprintable) { shown.replace(is_unprintable, "\u{fffd}") } else { shown }
}

/// The lines `first..=last` of `text`, fit for output, if it has them.
pub fn lines(text: &str, first: u32, last: u32) -> Option<String> {
    crate::text::Lines::new(text).bytes_of(first, last).map(|range| excerpt(text, &find(text), range))
}

/// All of `text`, fit for output.
pub fn clean(text: &str) -> Cow<'_, str> {
    let secrets = find(text);
    if secrets.is_empty() && !text.contains(is_unprintable) {
        return Cow::Borrowed(text);
    }
    Cow::Owned(excerpt(text, &secrets, 0..text.len()))
}

#[cfg(test)]
mod tests;
