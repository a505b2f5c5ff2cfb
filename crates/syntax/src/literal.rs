//! The values of literals.

use std::borrow::Cow;

use crate::{Kind, Node, Tag};

impl<'t> Node<'t> {
    /// Returns the content of a `Str` or a `Text`. Returns `None` if it has an escape whose meaning
    /// differs between languages.
    pub fn string(self) -> Option<Cow<'t, str>> {
        match self.kind() {
            Kind::Str => unquote(self.text(), self.tag() == Tag::Raw),
            Kind::Text => unescape(self.text()),
            _ => None,
        }
    }

    /// Returns the value of a `Number` that is an integer.
    pub fn integer(self) -> Option<i64> {
        if self.kind() != Kind::Number {
            return None;
        }
        let digits = self.text().replace('_', "").to_ascii_lowercase();
        // Drop a suffix such as Rust's `u32` or JavaScript's `n`.
        let digits = digits.split(['u', 'i', 'n']).next()?;
        let radix = [("0x", 16), ("0o", 8), ("0b", 2)]
            .into_iter()
            .find(|(prefix, _)| digits.starts_with(prefix));
        match radix {
            Some((_, radix)) => i64::from_str_radix(&digits[2..], radix).ok(),
            // A leading zero means octal in some languages and nothing in others.
            None if digits.len() > 1 && digits.starts_with('0') => None,
            None => digits.parse().ok(),
        }
    }
}

fn unquote(literal: &str, is_raw: bool) -> Option<Cow<'_, str>> {
    let (prefix, quoted) = literal.split_at(literal.find(['"', '\'', '`'])?);
    let quoted = quoted.trim_end_matches('#');
    let width = if quoted.len() >= 6
        && ["\"\"\"", "'''"]
            .iter()
            .any(|triple| quoted.starts_with(triple))
    {
        3
    } else {
        1
    };
    let content = quoted.get(width..quoted.len().checked_sub(width)?)?;
    if is_raw || prefix.contains(['r', 'R']) {
        Some(Cow::Borrowed(content))
    } else {
        unescape(content)
    }
}

fn unescape(text: &str) -> Option<Cow<'_, str>> {
    if !text.contains('\\') {
        return Some(Cow::Borrowed(text));
    }
    let mut value = String::with_capacity(text.len());
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        value.push(match c {
            '\\' => match chars.next()? {
                'n' => '\n',
                't' => '\t',
                'r' => '\r',
                plain @ ('\\' | '"' | '\'' | '`') => plain,
                _ => return None,
            },
            _ => c,
        });
    }
    Some(Cow::Owned(value))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_prefixes_and_escapes_are_read() {
        let cases = [
            (r#""a\n""#, "a\n"),
            (r"r'a\d'", r"a\d"),
            ("'''a'''", "a"),
            (r##"r#"a"b"#"##, "a\"b"),
            ("''", ""),
        ];
        for (literal, value) in cases {
            assert_eq!(unquote(literal, false).as_deref(), Some(value));
        }
        assert_eq!(unquote(r#""\d""#, false), None);
    }
}
