//! Rules out, before a parser recurses, the texts that would take it too deep.

use super::MAX_DEPTH;
use crate::Family;

/// Whether brackets nest too deep, those in strings and comments included.
pub(super) fn has_deep_brackets(text: &str) -> bool {
    let opens = |byte: &u8| matches!(byte, b'(' | b'[' | b'{');
    let mut depth = 0usize;
    text.bytes().filter(opens).count() > MAX_DEPTH
        && text.bytes().any(|byte| {
            depth = (depth + usize::from(opens(&byte)))
                .saturating_sub(usize::from(matches!(byte, b')' | b']' | b'}')));
            depth > MAX_DEPTH
        })
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte >= 0x80
}

/// The length of the comment or the string that `rest` starts with.
fn skipped(rest: &[u8], family: Family) -> Option<usize> {
    let is_python = family == Family::Python;
    let (start, end): (usize, &[u8]) = match rest {
        [b'#', ..] if is_python => {
            return Some(
                rest.iter()
                    .position(|it| *it == b'\n')
                    .unwrap_or(rest.len()),
            );
        }
        [b'/', b'/', ..] if !is_python => {
            return Some(
                rest.iter()
                    .position(|it| *it == b'\n')
                    .unwrap_or(rest.len()),
            );
        }
        [b'/', b'*', ..] if !is_python => (2, b"*/"),
        [b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..] if is_python => (3, &rest[..3]),
        [b'\'', b'\\', ..] | [b'\'', _, b'\'', ..] | [b'"', ..] => (1, &rest[..1]),
        [b'\'' | b'`', ..] if family != Family::Rust => (1, &rest[..1]),
        _ => return None,
    };
    // A quote that its line does not close is an apostrophe in markup, or part of a pattern.
    let is_one_line = matches!(end, b"'" | b"\"") && family != Family::Rust;
    let mut at = start;
    while at < rest.len() && !rest[at..].starts_with(end) && !(is_one_line && rest[at] == b'\n') {
        at += if rest[at] == b'\\' { 2 } else { 1 };
    }
    Some((at + end.len()).min(rest.len()))
}

/// Whether more than `most` tokens are open at once: those of an expression or a type, and of all
/// around it. `!!!x`, `A<A<A<` and `else if` nest with no bracket, and each token of them may cost
/// a level.
pub(super) fn has_long_chain(text: &str, family: Family, most: usize) -> bool {
    let mut rest = text.as_bytes();
    let mut outer = Vec::new();
    let mut open = 0;
    let mut last = b';';
    let mut is_new_line = false;
    while open + rest.len() > most && open <= most {
        let (Some(&byte), start) = (rest.first(), outer.last().map_or(0, |it| it + 1)) else {
            break;
        };
        let word = rest.iter().take_while(|it| is_word(**it)).count();
        let length = if word > 0 {
            word
        } else {
            skipped(rest, family).unwrap_or(1)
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
        if last == b',' || (last == b';' || may_start) && token != b"else" {
            open = start;
        }
        match byte {
            b'(' | b'[' | b'{' => outer.push(open),
            b')' | b']' | b'}' => open = outer.pop().unwrap_or(open),
            _ => {}
        }
        (open, last, is_new_line) = (open + 1, byte, false);
    }
    open > most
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
