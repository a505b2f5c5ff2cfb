//! Regular expressions that are compiled once.

pub use regex::Regex;

/// Compiles a pattern in which `\w` and `\b` mean ASCII only. That keeps the search fast in text
/// that is not ASCII.
pub fn compile(form: &str) -> Regex {
    in_any_script(
        &form
            .replace(r"\b", r"(?-u:\b)")
            .replace(r"\w", "[[:word:]]"),
    )
}

/// Compiles a pattern with Unicode classes. Use this to extract names, which must not be cut at
/// their first letter outside ASCII.
pub fn in_any_script(form: &str) -> Regex {
    Regex::new(form).expect("the pattern is valid")
}

/// A regular expression that is compiled once.
#[macro_export]
macro_rules! pattern {
    ($text:expr) => {{
        static PATTERN: std::sync::LazyLock<$crate::pattern::Regex> =
            std::sync::LazyLock::new(|| $crate::pattern::compile($text));
        &*PATTERN
    }};
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    fn compiled_below(path: &Path) -> usize {
        if path.is_dir() {
            return std::fs::read_dir(path)
                .unwrap()
                .map(|entry| compiled_below(&entry.unwrap().path()))
                .sum();
        }
        let text = std::fs::read_to_string(path).unwrap_or_default();
        let literal = pattern!(r##"(?s)pattern!\(\s*r(?:"(?<plain>[^"]*)"|#"(?<marked>.*?)"#)"##);
        let forms = literal
            .captures_iter(&text)
            .filter_map(|found| found.name("plain").or(found.name("marked")));
        forms
            .inspect(|form| drop(super::compile(form.as_str())))
            .count()
    }

    /// A pattern is compiled when it is first used, which may be on rare input.
    #[test]
    fn every_pattern_in_the_workspace_compiles() {
        assert!(compiled_below(Path::new("..")) > 50);
    }
}
