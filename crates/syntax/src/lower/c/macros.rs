//! Hides the macros that are common enough to be known by their names, and that the grammars trip
//! over.

/// What marks a declaration for the linker or the optimiser.
const MARKS: [&str; 8] = [
    "_EXPORT",
    "_API",
    "_INLINE",
    "_NODISCARD",
    "_NORETURN",
    "_UNUSED",
    "_BEGIN_DECLS",
    "_END_DECLS",
];
const LOWER_MARKS: [&str; 6] = [
    "__unused",
    "__dead",
    "__packed",
    "__init",
    "__user",
    "__maybe_unused",
];
/// The same, with arguments.
const ANNOTATIONS: [&str; 6] = [
    "GUARDED_BY",
    "LOCKS_REQUIRED",
    "LOCKS_EXCLUDED",
    "LOCK_FUNCTION",
    "printflike",
    "__printf",
];
/// The fields that the BSD list macros declare have a macro for their type.
const LINKS: [&str; 2] = ["_ENTRY", "_HEAD"];

/// `text` as the grammars accept it, with every offset kept.
pub(super) fn for_the_grammar(text: &str) -> String {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let mut code = text.as_bytes().to_vec();
    let mut at = 0;
    for run in text.as_bytes().chunk_by(|a, b| is_word(a) == is_word(b)) {
        let start = at;
        let end = at + run.len();
        at = end;
        if !is_word(&run[0]) || run.len() < 5 {
            continue;
        }
        let word = &text[start..end];
        let is_directive = || {
            text[..start]
                .bytes()
                .rev()
                .take(80)
                .take_while(|it| *it != b'\n')
                .any(|it| it == b'#')
        };
        // What stands in the parentheses after it, if they close soon.
        let arguments = text[end..]
            .strip_prefix('(')
            .and_then(|rest| rest.bytes().take(200).position(|it| it == b')'));
        let after = arguments
            .map(|length| end + length + 2)
            .filter(|after| !text[end + 1..*after].contains('('));
        let ends = |suffixes: &[&str]| suffixes.iter().any(|it| word.ends_with(it));
        let (replacement, until) = match after {
            _ if text[end..].trim_start_matches(' ').starts_with('(')
                && (word.contains("FOREACH") || word.contains("for_each_")) =>
            {
                ("while", end)
            }
            Some(after) if ends(&ANNOTATIONS) => ("", after),
            Some(after)
                if ends(&LINKS) && text[after..].trim_start().starts_with(char::is_alphabetic) =>
            {
                ("int", after)
            }
            None if LOWER_MARKS.contains(&word)
                || ends(&MARKS)
                    && text[end..]
                        .trim_start()
                        .starts_with(|c: char| c.is_alphabetic() || c == '#') =>
            {
                ("", end)
            }
            None if is_class_mark(&text[..start], word, &text[end..]) => ("", end),
            _ => continue,
        };
        if !is_directive() {
            code[start..until].fill(b' ');
            code[start..start + replacement.len()].copy_from_slice(replacement.as_bytes());
        }
    }
    // `extern "C" {` and its brace stand in conditions of their own.
    for (start, _) in text
        .match_indices("#ifdef __cplusplus")
        .chain(text.match_indices("#if defined(__cplusplus)"))
    {
        let mut lines = text[start..]
            .split_inclusive('\n')
            .take(3)
            .map(|line| (line.trim(), line.len()));
        if let (Some(first), Some((inside, second)), Some((last, third))) =
            (lines.next(), lines.next(), lines.next())
            && (inside.starts_with('}') || inside == "extern \"C\" {")
            && last.starts_with("#endif")
        {
            code[start..start + first.1 + second + third - 1].fill(b' ');
        }
    }
    String::from_utf8_lossy(&code).into_owned() + "\n"
}

/// Whether `word` is a macro between `class` and the name.
fn is_class_mark(before: &str, word: &str, after: &str) -> bool {
    let is_name = after.starts_with(' ') && after[1..].starts_with(char::is_uppercase);
    before.ends_with("class ")
        && is_name
        && word.contains('_')
        && !word.contains(char::is_lowercase)
}
