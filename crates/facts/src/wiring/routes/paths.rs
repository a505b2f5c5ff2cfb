//! Paths and methods in one form, however a framework writes them.

use std::sync::LazyLock;

use coderec_packs::{Join, Router};
use coderec_semantic::value::PartialText;
use coderec_source::pattern::in_any_script;
use regex::{Captures, Regex};

pub(super) const ANY: &str = "ANY";
const METHODS: [&str; 8] = [
    "GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "TRACE",
];

/// `{id:int}`, `{*rest}`, `{id?}`, `{rest...}`, `<int:id>` and `<rest..>`.
static BRACED: LazyLock<Regex> = LazyLock::new(|| {
    in_any_script(r"\{\**(\w+)(?:[^{}]|\{[^{}]*\})*\}|<(?:[^<>:]+:)?(\w+)(?:\.\.)?>")
});
/// `<id:int>` and `<id:re:[a-z]+>`.
static NAME_FIRST: LazyLock<Regex> = LazyLock::new(|| in_any_script(r"<(\w+):[^>]*>"));
/// The start of `{int:id}`.
static TYPE_FIRST: LazyLock<Regex> = LazyLock::new(|| in_any_script(r"\{\w+:"));
/// `:id`, `:id?`, `:id(\d+)`, `:id<int>`, `:id{[0-9]+}`, `*rest` and `{*rest}`.
static COLON: LazyLock<Regex> = LazyLock::new(|| {
    in_any_script(
        r"\{\*+(\w+)\}|[:*]([A-Za-z_]\w*)(?:<[^<>/]*>|\(\.[*+]\)|\([^()/.]*\)|\{(?:[^{}]|\{[^{}]*\})*\})?[?*+]?",
    )
});

/// The place of a method in the order in which routes are listed.
pub(super) fn rank(method: &str) -> usize {
    METHODS
        .iter()
        .position(|known| *known == method)
        .unwrap_or(METHODS.len())
}

/// The method that a name such as `MapGet`, `require_POST` or `RequestMethod.PUT` holds.
pub(super) fn method_in(name: &str) -> Option<String> {
    let words = crate::wiring::inflect::snake_case(name).to_uppercase();
    words
        .split(|c: char| !c.is_alphabetic())
        .rfind(|word| METHODS.contains(word))
        .map(str::to_owned)
}

/// `written`, with each parameter as `{name}`.
pub(super) fn normal(written: &str, has_colons: bool) -> String {
    let name = |groups: &Captures| {
        let first = groups.iter().skip(1).flatten().next();
        format!("{{{}}}", first.map_or("", |name| name.as_str()))
    };
    let mut plain = written.replace("{$}", "");
    if has_colons {
        plain = COLON.replace_all(&plain, name).into_owned();
    }
    BRACED.replace_all(&plain, name).into_owned()
}

/// The same for a path of `router`, in which a colon may be escaped.
pub(super) fn of_router(written: &str, router: &Router) -> String {
    let written = match written.split_once('?') {
        Some((path, _)) if router.has_query => path,
        _ => written,
    };
    let written = &*if router.name_first {
        NAME_FIRST.replace_all(written, "<$1>")
    } else if router.type_first {
        TYPE_FIRST.replace_all(written, "{")
    } else {
        written.into()
    };
    match router
        .colon_escape
        .as_deref()
        .filter(|escape| !escape.is_empty())
    {
        Some(escape) => written
            .split(escape)
            .map(|part| normal(part, router.colons))
            .collect::<Vec<_>>()
            .join(":"),
        None => normal(written, router.colons),
    }
}

/// The path that a regular expression matches. A part that is neither plain nor a group is a hole.
pub(super) fn of_regex(written: &str) -> String {
    let mut path = String::new();
    let mut chars = written
        .trim_start_matches('^')
        .trim_end_matches("\\Z")
        .trim_end_matches('$')
        .chars()
        .peekable();
    while let Some(c) = chars.next() {
        match c {
            '\\' if chars.peek().is_some_and(char::is_ascii_punctuation) => {
                path.extend(chars.next())
            }
            '(' => {
                let mut depth = 1;
                let inside: String = chars
                    .by_ref()
                    .take_while(|c| {
                        depth += i32::from(*c == '(') - i32::from(*c == ')');
                        depth > 0
                    })
                    .collect();
                let named = inside
                    .split_once("?P<")
                    .and_then(|(before, rest)| Some((before, rest.split_once('>')?.0)));
                match named {
                    Some((before, name)) => {
                        path += &format!(
                            "{}{{{name}}}",
                            before.trim_start_matches("?:").trim_end_matches('(')
                        )
                    }
                    None if inside.starts_with('?') => path += &PartialText::hole("pattern").text,
                    None => path += "{arg}",
                }
            }
            '?' => {}
            '.' if chars.peek().is_some_and(|next| "*+".contains(*next)) => {
                chars.next();
                path.push('*');
            }
            '[' | '\\' | '|' | '+' | '*' => return path + &PartialText::hole("pattern").text,
            _ => path.push(c),
        }
    }
    path
}

pub(super) fn join(prefix: &PartialText, path: &PartialText, rule: Join) -> PartialText {
    let between = match rule {
        _ if path.text.is_empty() || rule == Join::Plain => return prefix.join(path),
        Join::Nested if &*path.text == "/" => return prefix.join(&path.derive("")),
        Join::Slash => path.text.trim_matches('/'),
        _ => path.text.trim_start_matches('/'),
    };
    let slash = if between.is_empty() && rule == Join::Slash {
        ""
    } else {
        "/"
    };
    prefix
        .derive(prefix.text.trim_end_matches('/'))
        .join(&path.derive(&format!("{slash}{between}")))
}

/// A whole path as it is shown.
pub(super) fn finish(path: &str) -> String {
    let path = coderec_source::redact::clean(path).replace(['\n', '\t'], " ");
    format!("/{}", path.trim_start_matches('/'))
}

/// Whether a guard for the paths below `prefix` covers `path`.
pub(super) fn is_below(path: &str, prefix: &str) -> bool {
    let parts = |text: &'_ str| {
        text.split('/')
            .filter(|part| !part.is_empty())
            .map(str::to_owned)
            .collect::<Vec<_>>()
    };
    let path = parts(path);
    let prefix = parts(prefix.trim_end_matches('*'));
    let fits =
        |(part, start): (&String, &String)| part == start || start.starts_with('{') || start == "*";
    path.len() >= prefix.len() && path.iter().zip(&prefix).all(fits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_style_of_parameter_reads_the_same() {
        for (written, has_colons) in [
            ("a/{id:[0-9]{2}}/b", false),
            ("a/<int:id>/b", false),
            ("a/{*id}/b", false),
            (r"a/:id(\d+)?/b", true),
            ("a/:id{[0-9]+}/b", true),
            ("a/*id/b", true),
            ("a/:id(.*)*/b", true),
            ("a/{*id}/b", true),
        ] {
            assert_eq!(normal(written, has_colons), "a/{id}/b", "{written}");
        }
        assert_eq!(normal("a:batch", false), "a:batch");
        assert_eq!(of_regex(r"^a\.b/(?P<id>[-\w]+(x)?)/?$"), "a.b/{id}/");
        assert_eq!(of_regex(r"^a/\d+$"), "a/‹pattern›");
    }
}
