//! The shapes in which a document names a file.

use coderec_source::pattern;

/// A path as a document writes it, such as `src/`, `src/cart.py:12` or `cart.py::total()`.
pub(crate) struct PathMention<'t> {
    /// A folder with its closing slash, or a file with an extension.
    pub path: &'t str,
    /// The line or the symbol after the path. Empty if there is none.
    pub inside: &'t str,
}

impl<'t> PathMention<'t> {
    pub fn parse(text: &'t str) -> Option<Self> {
        // Most code spans are plain names, and this is much cheaper than the search.
        if !text.contains(['/', '.']) {
            return None;
        }
        let found = pattern!(
            r"^((?:[\w.@()\[\]-]+/)+|(?:[\w.@()\[\]-]+/)*[\w.@\[\]-]+\.[A-Za-z]\w{0,5})(?:(?:::?|#)([\w.-]+)(?:\(\))?)?$"
        )
        .captures(text)?;
        Some(Self {
            path: found.get(1)?.as_str(),
            inside: found.get(2).map_or("", |inside| inside.as_str()),
        })
    }

    /// Whether it is a file's path and no more. `Cart.Total` and `cart.amount` are not.
    pub fn is_plain_file(&self) -> bool {
        const MAX_EXTENSION: usize = 5;
        let extension = coderec_source::path::extension(self.path);
        self.inside.is_empty()
            && extension.starts_with(|c: char| c.is_ascii_lowercase())
            && extension.len() <= MAX_EXTENSION
            && !self.path.contains(['@', '(', '['])
    }
}

/// The number that `12`, `12-20` or `12C3` starts with.
pub(crate) fn leading_number(text: &str) -> Option<usize> {
    let digits = text.split(|c: char| !c.is_ascii_digit()).next()?;
    digits.parse().ok()
}
