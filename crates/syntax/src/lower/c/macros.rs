//! Blanks out the macros that the grammars cannot parse, as far as they can be recognised by their
//! names.

/// The endings of macros that mark a declaration for the linker or the optimiser.
const MARKER_SUFFIXES: [&str; 8] = [
    "_EXPORT",
    "_API",
    "_INLINE",
    "_NODISCARD",
    "_NORETURN",
    "_UNUSED",
    "_BEGIN_DECLS",
    "_END_DECLS",
];
/// The same kind of marker, as the Linux and BSD kernels spell it.
const LOWERCASE_MARKERS: [&str; 6] = [
    "__unused",
    "__dead",
    "__packed",
    "__init",
    "__user",
    "__maybe_unused",
];
/// The endings of marker macros that take arguments.
const ANNOTATION_SUFFIXES: [&str; 6] = [
    "GUARDED_BY",
    "LOCKS_REQUIRED",
    "LOCKS_EXCLUDED",
    "LOCK_FUNCTION",
    "printflike",
    "__printf",
];
/// The BSD list macros, such as `TAILQ_ENTRY(node)`, stand where the type of a field belongs.
const LIST_FIELD_SUFFIXES: [&str; 2] = ["_ENTRY", "_HEAD"];

/// No macro that we know has a shorter name, so shorter words are skipped at once.
const MIN_MACRO_LENGTH: usize = 5;
/// How far back to look for the `#` of a directive, and how far ahead for a closing parenthesis.
/// The limits keep the pass linear on very long lines.
const MAX_DIRECTIVE_PREFIX: usize = 80;
const MAX_ARGUMENTS_LENGTH: usize = 200;

/// Rewrites `text` so that the grammars accept it, without moving any offset.
pub(super) fn make_parsable(text: &str) -> String {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let mut code = text.as_bytes().to_vec();
    let mut at = 0;
    for run in text.as_bytes().chunk_by(|a, b| is_word(a) == is_word(b)) {
        let start = at;
        let end = at + run.len();
        at = end;
        if !is_word(&run[0]) || run.len() < MIN_MACRO_LENGTH {
            continue;
        }
        let word = &text[start..end];
        let is_directive = || {
            text[..start]
                .bytes()
                .rev()
                .take(MAX_DIRECTIVE_PREFIX)
                .take_while(|byte| *byte != b'\n')
                .any(|byte| byte == b'#')
        };
        // This is the length of the arguments in the parentheses after the word, if it has any.
        let arguments = text[end..].strip_prefix('(').and_then(|rest| {
            rest.bytes()
                .take(MAX_ARGUMENTS_LENGTH)
                .position(|byte| byte == b')')
        });
        let after = arguments
            .map(|length| end + length + 2)
            .filter(|after| !text[end + 1..*after].contains('('));
        let ends = |suffixes: &[&str]| suffixes.iter().any(|suffix| word.ends_with(suffix));
        let (replacement, until) = match after {
            _ if text[end..].trim_start_matches(' ').starts_with('(')
                && (word.contains("FOREACH") || word.contains("for_each_")) =>
            {
                ("while", end)
            }
            Some(after) if ends(&ANNOTATION_SUFFIXES) => ("", after),
            Some(after)
                if ends(&LIST_FIELD_SUFFIXES)
                    && text[after..].trim_start().starts_with(char::is_alphabetic) =>
            {
                ("int", after)
            }
            None if LOWERCASE_MARKERS.contains(&word)
                || ends(&MARKER_SUFFIXES)
                    && text[end..]
                        .trim_start()
                        .starts_with(|c: char| c.is_alphabetic() || c == '#') =>
            {
                ("", end)
            }
            None if is_class_marker(&text[..start], word, &text[end..]) => ("", end),
            _ => continue,
        };
        if !is_directive() {
            code[start..until].fill(b' ');
            code[start..start + replacement.len()].copy_from_slice(replacement.as_bytes());
        }
    }
    // `extern "C" {` and its closing brace each stand in an `#ifdef` of their own, which unbalances
    // the grammar.
    for (start, _) in text
        .match_indices("#ifdef __cplusplus")
        .chain(text.match_indices("#if defined(__cplusplus)"))
    {
        let mut lines = text[start..]
            .split_inclusive('\n')
            .take(3)
            .map(|line| (line.trim(), line.len()));
        if let (Some((_, first)), Some((inside, second)), Some((last, third))) =
            (lines.next(), lines.next(), lines.next())
            && (inside.starts_with('}') || inside == "extern \"C\" {")
            && last.starts_with("#endif")
        {
            code[start..start + first + second + third - 1].fill(b' ');
        }
    }
    String::from_utf8_lossy(&code).into_owned() + "\n"
}

/// Whether `word` is a macro between `class` and the name, as in `class MY_API Widget`.
fn is_class_marker(before: &str, word: &str, after: &str) -> bool {
    let is_name = after.starts_with(' ') && after[1..].starts_with(char::is_uppercase);
    before.ends_with("class ")
        && is_name
        && word.contains('_')
        && !word.contains(char::is_lowercase)
}
