//! Passwords on the command lines of programs whose options do not say that they take one.

use std::ops::Range;

use super::names::Strength;
use super::scanner::{Scanner, is_among, skip, within_word};
use super::{MASK, literals, values};
use crate::pattern;

/// How many arguments of a command are read.
const MAX_ARGUMENTS: usize = 40;

/// Where a program takes its password.
enum PasswordPlace {
    /// In the argument after one of these options, or joined to it.
    Option(&'static str),
    /// Joined to `-p`. The argument after a bare `-p` is something else.
    Joined,
    /// After the user's name and this sign, in the argument of one of these options.
    Login(char, &'static str),
    /// In the last argument, provided that one of these arguments comes before it.
    LastAfter(&'static str),
}

fn place(program: &str) -> PasswordPlace {
    match program {
        "curl" => PasswordPlace::Login(':', "-u --user -U --proxy-user"),
        _ if program.starts_with("smb") || program == "rpcclient" => {
            PasswordPlace::Login('%', "-U --user")
        }
        "redis-cli" | "valkey-cli" => PasswordPlace::Option("-a"),
        "sqlcmd" | "ipmitool" | "mosquitto_pub" | "mosquitto_sub" | "zip" | "unzip" => {
            PasswordPlace::Option("-P")
        }
        "htpasswd" => PasswordPlace::LastAfter("-b -bc -cb -nb -bn -Bb -bB -nbB -Bbn -Bbc"),
        "rabbitmqctl" => PasswordPlace::LastAfter("add_user change_password"),
        _ if program.starts_with("ldap") => PasswordPlace::Option("-w"),
        _ if program.starts_with("mysql") || program.starts_with("mariadb") => {
            PasswordPlace::Joined
        }
        _ => PasswordPlace::Option("-p"),
    }
}

pub(super) fn find(scanner: &mut Scanner) {
    let text = scanner.text;
    let programs = pattern!(
        r"curl|redis-cli|valkey-cli|sqlcmd|mosquitto_|unzip |zip |htpasswd|rabbitmqctl|ldap|mysql|mariadb|mongo|sshpass|cqlsh|login|smb|rpcclient|ipmitool"
    );
    for found in programs.find_iter(text) {
        if text[..found.start()]
            .ends_with(|c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-')
        {
            continue;
        }
        let end = skip(text, found.start(), |c| {
            c.is_ascii_lowercase() || c == '-' || c == '_'
        });
        if !text[end..].starts_with([' ', '"', '\'']) {
            continue;
        }
        let program = &text[found.start()..end];
        let arguments: Vec<Range<usize>> = arguments(scanner, end).take(MAX_ARGUMENTS).collect();
        if let Some(password) = password(text, &arguments, &place(program)) {
            scanner.offer(password, Strength::Certain, "");
        }
    }
    // With any program, `-p` after a user is a password if it looks like one. It may also be a
    // port.
    for user in pattern!(r" -u | --user | --username ").find_iter(text) {
        let arguments: Vec<Range<usize>> = arguments(scanner, user.end() - 1)
            .take(MAX_ARGUMENTS)
            .collect();
        if let Some(password) = value_of(text, &arguments, "-p")
            && values::is_password_in_prose(&text[password.clone()], "")
            && !scanner.line_before(user.start()).contains("mysql")
        {
            scanner.offer(password, Strength::Possible, "");
        }
    }
    for reader in pattern!(r"sudo -S|chpasswd|--password-stdin").find_iter(text) {
        let line = scanner.line_before(reader.start());
        let Some((before, _)) = line.rsplit_once('|') else {
            continue;
        };
        let echoed = pattern!(r#"echo (?:-n )?["']?(?:\w+:)?([^\s"']+)["']? *$"#).captures(before);
        if let Some(password) = echoed.and_then(|groups| groups.get(1)) {
            let line_start = reader.start() - line.len();
            scanner.offer(
                line_start + password.start()..line_start + password.end(),
                Strength::Certain,
                "",
            );
        }
    }
}

fn password(text: &str, arguments: &[Range<usize>], place: &PasswordPlace) -> Option<Range<usize>> {
    let written = |argument: &Range<usize>| &text[argument.clone()];
    match *place {
        PasswordPlace::Option(options) => value_of(text, arguments, options),
        PasswordPlace::Joined => {
            let option = arguments
                .iter()
                .find(|argument| written(argument).starts_with("-p"))?;
            Some(unquoted(text, option.start + 2..option.end))
        }
        PasswordPlace::Login(sign, options) => {
            let login = value_of(text, arguments, options)?;
            let user_end = login.start + written(&login).find(sign)?;
            // With no password, the user is an API key.
            Some(if user_end + 1 == login.end && sign == ':' {
                login.start..user_end
            } else {
                user_end + 1..login.end
            })
        }
        PasswordPlace::LastAfter(signs) => {
            let sign = arguments
                .iter()
                .position(|argument| is_among(written(argument), signs))?;
            arguments.get(sign + 2..)?.last().cloned()
        }
    }
}

/// Finds the value of the first of `options` that is present.
fn value_of(text: &str, arguments: &[Range<usize>], options: &str) -> Option<Range<usize>> {
    for (index, argument) in arguments.iter().enumerate() {
        for option in options.split(' ') {
            let Some(joined) = text[argument.clone()].strip_prefix(option) else {
                continue;
            };
            if joined.is_empty() {
                return arguments
                    .get(index + 1)
                    .filter(|next| !text[next.start..].starts_with('-'))
                    .cloned();
            }
            if option.len() == 2 || joined.starts_with('=') {
                return Some(unquoted(
                    text,
                    argument.end - joined.trim_start_matches('=').len()..argument.end,
                ));
            }
        }
    }
    None
}

fn unquoted(text: &str, range: Range<usize>) -> Range<usize> {
    literals::starting_at(&text[..range.end], range.start).map_or(range, |literal| literal.content)
}

/// Yields the arguments after the one that ends at `at`, without their quotes. They may be words on
/// a shell line, the strings of an array, or the items of a YAML list.
pub(super) fn arguments<'t>(
    scanner: &Scanner<'t>,
    mut at: usize,
) -> impl Iterator<Item = Range<usize>> + use<'t> {
    let mut text = scanner.within_reach(at);
    let mut is_array = false;
    match scanner.literal_around(at - 1) {
        Some(literal) if literal.end == at => {
            is_array = true;
            at += 1;
        }
        Some(literal) => text = &text[..literal.end.min(text.len())],
        None => {}
    }
    std::iter::from_fn(move || {
        let start = at
            + pattern!(r"^(?:,\s*|[ \t]*\n[ \t]*- +|(?:[ \t]|\\\n)+)")
                .find(&text[at..])?
                .end();
        if let Some(literal) = literals::starting_at(text, start) {
            at = literal.end;
            return Some(literal.content);
        }
        if text[start..].starts_with(['|', '&', ';', '>', '#']) {
            return None;
        }
        at = word_end(text, start, text[at..].starts_with(','));
        // Among strings, a bare word is a variable.
        (at > start).then_some(if is_array { at..at } else { start..at })
    })
}

/// Finds the end of the shell word that starts at `start`. Quotes and substitutions in it may
/// contain spaces.
pub(super) fn word_end(text: &str, start: usize, is_in_list: bool) -> usize {
    let text = within_word(text, start);
    let mut at = if text[start..].starts_with(MASK) {
        start + MASK.len()
    } else {
        start
    };
    loop {
        at = skip(text, at, |c| !c.is_whitespace() && !"\"'`;,])".contains(c));
        let rest = &text[at..];
        let is_last = rest
            .chars()
            .nth(1)
            .is_none_or(|next| next.is_whitespace() || "\"',;".contains(next));
        match literals::starting_at(text, at) {
            Some(literal) if !rest.starts_with('`') && !is_last => at = literal.end,
            _ if rest.starts_with([',', ']', ')']) && !is_last && !is_in_list => at += 1,
            _ => return at,
        }
    }
}
