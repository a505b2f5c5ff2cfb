//! Detects text that would make a recursive parser overflow its stack, before the parser sees it.

use super::MAX_DEPTH;
use crate::Family;

/// Whether brackets nest too deep. Those in strings and comments count too, which keeps this cheap.
pub(super) fn has_deep_brackets(text: &str) -> bool {
    let opens = |byte: &u8| matches!(byte, b'(' | b'[' | b'{');
    // Counting is faster than tracking the depth, and rules out nearly every file.
    if text.bytes().filter(opens).count() <= MAX_DEPTH {
        return false;
    }
    let mut depth = 0usize;
    text.bytes().any(|byte| {
        depth += usize::from(opens(&byte));
        depth = depth.saturating_sub(usize::from(matches!(byte, b')' | b']' | b'}')));
        depth > MAX_DEPTH
    })
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte >= 0x80
}

/// Returns the length of the comment or the string that `rest` starts with, if it starts with one.
fn comment_or_string_length(rest: &[u8], family: Family) -> Option<usize> {
    let is_python = family == Family::Python;
    let line_length = || {
        rest.iter()
            .position(|byte| *byte == b'\n')
            .unwrap_or(rest.len())
    };
    let (start, end): (usize, &[u8]) = match rest {
        [b'#', ..] if is_python => return Some(line_length()),
        [b'/', b'/', ..] if !is_python => return Some(line_length()),
        [b'/', b'*', ..] if !is_python => (2, b"*/"),
        [b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..] if is_python => (3, &rest[..3]),
        [b'\'', b'\\', ..] | [b'\'', _, b'\'', ..] | [b'"', ..] => (1, &rest[..1]),
        [b'\'' | b'`', ..] if family != Family::Rust => (1, &rest[..1]),
        _ => return None,
    };
    // A quote that is not closed on its line is an apostrophe in markup, or part of a regex.
    let is_one_line = matches!(end, b"'" | b"\"") && family != Family::Rust;
    let mut at = start;
    while at < rest.len() && !rest[at..].starts_with(end) && !(is_one_line && rest[at] == b'\n') {
        at += if rest[at] == b'\\' { 2 } else { 1 };
    }
    Some((at + end.len()).min(rest.len()))
}

/// Whether more than `limit` tokens are ever open at once. The open tokens are those of the current
/// expression or type, and of all that enclose it.
///
/// Chains such as `!!!x`, `A<A<A<` and `else if` nest without brackets, and each of their tokens
/// may cost the parser a level.
pub(super) fn has_long_chain(text: &str, family: Family, limit: usize) -> bool {
    let mut rest = text.as_bytes();
    let mut outer = Vec::new();
    let mut open = 0;
    let mut last = b';';
    let mut is_new_line = false;
    // Stop as soon as the rest of the text is too short to reach the limit.
    while open + rest.len() > limit && open <= limit {
        let Some(&byte) = rest.first() else {
            break;
        };
        let start = outer.last().map_or(0, |enclosing| enclosing + 1);
        let word = rest.iter().take_while(|byte| is_word(**byte)).count();
        let length = if word > 0 {
            word
        } else {
            comment_or_string_length(rest, family).unwrap_or(1)
        };
        let token = &rest[..length];
        let is_comment = length > 1 && b"#/".contains(&byte);
        rest = &rest[length..];
        if byte.is_ascii_whitespace() || is_comment {
            is_new_line |= byte == b'\n';
            continue;
        }
        let ends_value =
            is_word(last) || b")]}\"'`".contains(&last) || last == b':' && family == Family::Python;
        let may_start = (last == b'}' || is_new_line && ends_value && family != Family::Rust)
            && (word > 0 || b"#@".contains(&byte));
        // A new element or statement closes everything back to the enclosing bracket.
        if last == b',' || (last == b';' || may_start) && token != b"else" {
            open = start;
        }
        match byte {
            b'(' | b'[' | b'{' => outer.push(open),
            b')' | b']' | b'}' => open = outer.pop().unwrap_or(open),
            _ => {}
        }
        open += 1;
        last = byte;
        is_new_line = false;
    }
    open > limit
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chain_is_long_and_a_list_is_not() {
        let is_long = |piece: &str, family| has_long_chain(&piece.repeat(100), family, 50);
        for piece in [
            "!",
            "A<",
            "a +\n",
            "(')',",
            "if (a) b; else ",
            "if (a) {} else ",
            "a\n.b()",
        ] {
            assert!(is_long(piece, Family::Script), "{piece}");
        }
        for piece in [
            "a + b;",
            "f(a)\n",
            "[1, 2],",
            "function f() {}",
            "// a + b\n",
            "x = '((('\n",
            ";(f)()",
            "-1,",
        ] {
            assert!(!is_long(piece, Family::Script), "{piece}");
        }
        assert!(
            !is_long("def f():\n  '''((\n'''\n", Family::Python)
                && is_long("lambda:", Family::Python)
        );
        assert!(
            !is_long("#[test]\nfn f<'a>(a: &'a A) { '(' }\n", Family::Rust)
                && is_long("||", Family::Rust)
        );
    }
}
