//! What a name says about the value that it is given.

use super::scanner::is_among;

/// How strongly a position suggests that its value is a secret. [`super::values`] decides what is
/// masked at each strength.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Strength {
    /// `CACHE_KEY`, `password_field`: the value is about a secret, or is another kind of key.
    Weak,
    /// `token`, `STRIPE_KEY`: the word has other uses.
    Possible,
    /// `PASSWORD_OF_REPORTS`: the word is clear, but those after it may change the meaning.
    Likely,
    /// `password`, `API_KEY_PROD`.
    Certain,
}

/// A word that ends in one of these is a secret too, as `PGPASSWORD` and `authtoken` are.
const SECRET_ENDINGS: &str = "secret password passwd passphrase passcode credential apikey secretkey accesskey \
    privatekey privkey accountkey masterkey appkey authtoken apitoken accesstoken requirepass masterauth sshpass \
    dbpass storepass keypass rootpw bindpw";
const SECRET_WORDS: &str = "pwd pepper cred psk mnemonic authorization";

/// The words before `key` or `token` that make it a credential.
const CREDENTIAL_KINDS: &str = "api secret private access signing sign encryption encrypt crypto cipher master auth \
    license licence app application jwt hmac aes client consumer account admin shared service subscription webhook \
    deploy write refresh bot bearer oauth personal";

/// The words before `key` or `token` that make it something else.
const ORDINARY_KINDS: &str = "cache storage store local primary foreign sort partition unique index lookup map row \
    column group object query route meta context state config setting settings translation message label title name id \
    field data item event hot short shortcut ctrl alt shift next prev page cancellation start end eos bos pad unk \
    design color theme public publishable pub site lock cookie header param property attribute type parent order \
    claim topology recv n";

/// Words that say which of several secrets is meant, or how it is written.
const QUALIFIERS: &str = "prod production live dev development test testing stage staging qa uat sandbox local old new \
    current previous next primary secondary backup fallback default legacy value val raw plain plaintext text b base hex \
    bytes str string data pem json list map set array v admin root";

/// A name that ends in one of these says something about a secret, and does not hold it.
const DESCRIPTORS: &str = "name field label title placeholder hint help message msg error err description desc prompt \
    subject heading button btn link icon class style color input form view page template route path file filename dir \
    folder url uri endpoint host server port address domain header param parameter attribute attr column table prefix \
    suffix env var variable ref arn id type kind mode method scheme strategy provider backend driver engine store \
    storage source manager helper handler service factory encoder hasher validator validation policy rule pattern regex \
    regexp format encoding algorithm algo alg length len size count limit min max ttl age expiry expire expiration \
    lifetime timeout duration interval at time date day hour minute second ms version enabled disabled required \
    reset change changed update updated mismatch invalid strength status state event action \
    scope issuer audience region project location stdin command cmd option flag char character selector cookie claim \
    user username email login in from usage permission request response result tag code setting config alias \
    target query mutation realm";

/// A name that starts with one of these is a switch, an event or a lookup.
const LEADING_VERBS: &str = "is has have can should use show hide enable disable require allow skip no with without \
    invalid missing wrong incorrect bad forgot forgotten reset change enter get read load fetch find lookup ask on \
    toggle max min num total persist include delete remove existing err error";

fn is_among_in_any_number(word: &str, list: &str) -> bool {
    is_among(word, list)
        || word
            .strip_suffix('s')
            .is_some_and(|singular| is_among(singular, list))
}

/// Whether `word` means a secret wherever it stands.
pub(super) fn is_secret_word(word: &str) -> bool {
    let singular = word.strip_suffix('s').unwrap_or(word);
    let has_ending = |ending| word.ends_with(ending) || singular.ends_with(ending);
    // Every ending has at least five letters. Few words share their last five with one, so this
    // check is a cheap filter.
    let last_letters = singular
        .get(singular.len().saturating_sub(5)..)
        .filter(|letters| letters.len() == 5);
    let may_have_ending = last_letters.is_some_and(|letters| SECRET_ENDINGS.contains(letters));
    is_among(singular, SECRET_WORDS)
        || may_have_ending && SECRET_ENDINGS.split_ascii_whitespace().any(has_ending)
}

/// Whether a value under `key`, in a map that is given to a secret's name, only describes the
/// secret.
pub(super) fn describes(key: &str) -> bool {
    words(key)
        .last()
        .is_some_and(|last| last == "key" || is_among_in_any_number(last, DESCRIPTORS))
}

/// Judges the word at `index`, taking the word before it into account.
fn strength_of_word(words: &[String], index: usize, is_constant: bool) -> Option<Strength> {
    let word = words[index].as_str();
    let previous = index
        .checked_sub(1)
        .map(|previous| words[previous].as_str());
    Some(match (word, previous) {
        _ if is_secret_word(word) => Strength::Certain,
        ("key" | "keys" | "token" | "tokens", Some(kind)) if is_among(kind, CREDENTIAL_KINDS) => {
            Strength::Certain
        }
        ("key" | "keys" | "token" | "tokens", Some(kind)) if is_among(kind, ORDINARY_KINDS) => {
            Strength::Weak
        }
        ("key" | "keys", None) => Strength::Weak,
        ("pass", Some(kind)) if is_among(kind, "proxy fastcgi uwsgi grpc first second render") => {
            Strength::Weak
        }
        ("token" | "pass" | "salt", _) | ("pw", Some(_)) if is_constant => Strength::Certain,
        ("token" | "salt", Some(_)) | ("pass" | "pw", _) => Strength::Likely,
        ("key" | "keys" | "token" | "tokens" | "salt" | "pin", _) => Strength::Possible,
        ("auth" | "pat", Some(_)) => Strength::Possible,
        ("auth" | "sig" | "signature", _) => Strength::Weak,
        _ => return None,
    })
}

/// Judges how likely the value of `name` is to be a secret. Returns `None` if no word of the name
/// suggests one.
pub(super) fn strength(name: &str) -> Option<Strength> {
    let words = words(name);
    let is_constant = !name.contains(|c: char| c.is_ascii_lowercase());
    if words.last().is_some_and(|last| last == "users") && words.iter().any(|word| word == "auth") {
        // Basic authentication maps each user to a password. Elsewhere, this may be a list of names
        // or a table.
        return Some(if words.iter().any(|word| word == "basic") {
            Strength::Likely
        } else {
            Strength::Weak
        });
    }
    let of_word = |index: usize| {
        let own = strength_of_word(&words, index, is_constant)?;
        // What follows the `by` of `secretsByEnv` does not say what the value is.
        let own_phrase = words[index + 1..].iter().take_while(|word| *word != "by");
        let later = own_phrase.filter(|word| !is_among_in_any_number(word, QUALIFIERS));
        Some(match later.last() {
            None => own,
            Some(last) if is_among_in_any_number(last, DESCRIPTORS) => Strength::Weak,
            Some(_) if own == Strength::Certain => Strength::Likely,
            Some(_) => own.min(Strength::Possible),
        })
    };
    let strongest = (0..words.len()).filter_map(of_word).max()?;
    // `READ_PASSWORD` may be that of a user who reads. `readPassword` is a function.
    let starts_with_verb = is_among(&words[0], LEADING_VERBS);
    Some(match (starts_with_verb, is_constant) {
        (true, true) => strongest.min(Strength::Possible),
        (true, false) if words[0] != "with" => Strength::Weak,
        _ => strongest,
    })
}

/// Judges `key`, `keys` or `users` as an entry of `parent`, if the parent gives it a meaning.
pub(super) fn strength_under(parent: &str, name: &str) -> Option<Strength> {
    // `COOKIE_KEY` names a cookie, but a list of keys signs it.
    if name == "keys"
        && words(parent)
            .iter()
            .any(|word| is_among_in_any_number(word, "cookie session"))
    {
        return Some(Strength::Certain);
    }
    let joined = strength(&format!("{parent}_{name}"))?;
    let least = if name == "users" {
        Strength::Likely
    } else {
        Strength::Certain
    };
    (joined >= least).then_some(Strength::Likely)
}

/// Whether the name of a setting says that its value is a secret, or may hold one.
pub fn names_secret(name: &str) -> bool {
    let words = words(name);
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    match words[..] {
        // `PWD` is the working directory.
        ["pwd"] => false,
        _ if words.contains(&"public") || words.contains(&"publishable") => false,
        [.., "dsn" | "key" | "token" | "salt"] | [.., "database" | "db", "url" | "uri"] => true,
        [first, .., "auth"] => !["disable", "enable", "use", "require", "skip"].contains(&first),
        _ => strength(name) == Some(Strength::Certain),
    }
}

/// Splits an identifier in any naming style into lowercase words.
pub(super) fn words(name: &str) -> Vec<String> {
    let mut words = Vec::new();
    for letters in name
        .split(|c: char| !c.is_ascii_alphabetic())
        .filter(|letters| !letters.is_empty())
    {
        let bytes = letters.as_bytes();
        let mut start = 0;
        for at in 1..bytes.len() {
            // `DBPassword` has two words, and so has `apiKEYs`.
            let ends_acronym =
                bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase) && &bytes[at + 1..] != b"s";
            if bytes[at].is_ascii_uppercase()
                && (bytes[at - 1].is_ascii_lowercase() || ends_acronym)
            {
                words.push(letters[start..at].to_ascii_lowercase());
                start = at;
            }
        }
        words.push(letters[start..].to_ascii_lowercase());
    }
    words
}
