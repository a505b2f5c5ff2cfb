//! Small helpers for prose: quoting comments and documents, comparing quotations, and writing
//! counts.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

/// Matches a Markdown link, whose target a quotation leaves out.
static LINK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"!?\[([^\[\]]*)\](?:\([^()\s]*\)|\[[^\[\]]*\])").expect("a valid pattern")
});

/// Strips the comment or docstring markers from one line.
pub fn uncomment(line: &str) -> &str {
    let line = line.trim();
    let line = ["*/", "\"\"\"", "'''"]
        .iter()
        .find_map(|end| line.strip_suffix(end))
        .unwrap_or(line);
    let line = ["r\"\"\"", "\"\"\"", "'''", "//!", "/*!", "#:"]
        .iter()
        .find_map(|start| line.strip_prefix(start))
        .unwrap_or_else(|| line.trim_start_matches(['/', '*', '#']));
    line.trim()
}

/// Puts text on one line with single spaces, and reduces links to their labels.
pub fn flatten(line: &str) -> String {
    LINK.replace_all(&line.split_whitespace().collect::<Vec<_>>().join(" "), "$1")
        .into_owned()
}

/// Puts code on one line with single spaces, and redacts it. The order matters, because joining
/// lines may bring a name and its secret together.
pub fn flat_code(code: &str) -> String {
    crate::redact::clean(&code.split_whitespace().collect::<Vec<_>>().join(" ")).into_owned()
}

/// Shortens `text` to `most` bytes and an ellipsis, if it is longer.
pub fn cut(text: &str, most: usize) -> String {
    if text.len() > most {
        format!("{}…", &text[..text.floor_char_boundary(most)])
    } else {
        text.to_owned()
    }
}

/// Keeps only the letters and digits of `text`.
///
/// A quotation holds if its letters appear, in one run, among the letters at its anchor.
pub fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).collect()
}

/// Wraps `text` in a Markdown code span, whatever backticks it contains. Messages mark names and
/// paths this way.
pub fn code(text: impl std::fmt::Display) -> String {
    let text = text.to_string().replace('\n', " ");
    let fence = "`".repeat(longest_backticks(&text) + 1);
    let pad = if text.is_empty() || text.starts_with(['`', ' ']) || text.ends_with(['`', ' ']) {
        " "
    } else {
        ""
    };
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// The length of the longest run of backticks in `text`.
pub fn longest_backticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

/// Writes a number with its noun, as in `1 file` or `1,200 files`.
pub fn count(number: usize, noun: &str) -> String {
    let plural = noun
        .strip_suffix("cy")
        .map_or_else(|| format!("{noun}s"), |stem| format!("{stem}cies"));
    format!(
        "{} {}",
        thousands(number),
        if number == 1 { noun } else { &plural }
    )
}

/// Writes a number with commas between its thousands.
pub fn thousands(number: usize) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", thousands(number / 1000), number % 1000)
    }
}

/// Lists the first `most` of `items` with commas, followed by how many more there are.
pub fn some_of(items: impl IntoIterator<Item = String>, most: usize) -> String {
    let mut items = items.into_iter();
    let shown = items.by_ref().take(most).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => shown,
        rest => format!("{shown} and {} more", thousands(rest)),
    }
}

/// Splits a paragraph into sentences, and returns their byte ranges.
pub fn sentences(paragraph: &str) -> Vec<Range<usize>> {
    const SHORT_FORMS: [&str; 9] = [
        "e.g.", "i.e.", "(eg.", "(ie.", "etc.", "vs.", "cf.", "...", "approx.",
    ];
    let mut found = Vec::new();
    let mut start = 0;
    for (at, _) in paragraph.match_indices(['.', '!', '?']) {
        let (head, tail) = paragraph.split_at(at + 1);
        let in_code = head[start..].matches('`').count() % 2 == 1;
        let next = tail.trim_start();
        // A `name!` followed by a lowercase letter is a macro or a method, and not the end of a
        // sentence.
        let is_name = head.ends_with('!') && next.starts_with(char::is_lowercase);
        let ends = next.len() < tail.len() && !next.is_empty() && !in_code && !is_name;
        if ends && !SHORT_FORMS.iter().any(|form| head.ends_with(form)) {
            found.push(start..at + 1);
            start = paragraph.len() - next.len();
        }
    }
    found.push(start..paragraph.trim_end().len().max(start));
    found.retain(|range| !range.is_empty());
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sentences_survive_short_forms_and_code() {
        let text = "Use e.g. `a. b` here. Then v1.2 runs.";
        let found: Vec<_> = sentences(text)
            .into_iter()
            .map(|range| &text[range])
            .collect();
        assert_eq!(found, ["Use e.g. `a. b` here.", "Then v1.2 runs."]);
        assert_eq!(sentences("Call save! first (eg. here). Go!").len(), 2);
    }

    #[test]
    fn markup_is_no_part_of_a_quotation() {
        assert_eq!(
            letters(&flatten("// Uses [the `Cache`s](http://x/y), twice.")),
            "UsestheCachestwice"
        );
        assert_eq!(uncomment("  /** Keeps state. */"), "Keeps state.");
    }
}
