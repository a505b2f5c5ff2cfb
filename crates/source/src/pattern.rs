//! Regular expressions that are compiled once.

pub use regex::Regex;

/// Words are those of ASCII, which keeps the search fast in text that is not.
pub fn compile(form: &str) -> Regex {
    Regex::new(&form.replace(r"\b", r"(?-u:\b)").replace(r"\w", "[[:word:]]")).expect("the pattern is valid")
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
