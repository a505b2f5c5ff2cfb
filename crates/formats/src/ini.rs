//! Files of `key = value` lines under `[section]` headers.
//!
//! The libraries for this format give no lines, which every anchor needs.

/// How a value goes on in the next line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Continuation {
    /// It does not, as in uWSGI.
    None,
    /// The next line is indented further than the key, as in Python's `configparser`.
    Indent,
    /// The line ends with a backslash, as in systemd and in Java's properties.
    Backslash,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Entry<'t> {
    /// Empty before the first header.
    pub section: &'t str,
    pub key: &'t str,
    pub line: u32,
    /// Each line of the value that is not empty, with its number.
    pub lines: Vec<(u32, &'t str)>,
}

impl Entry<'_> {
    /// The value on one line.
    pub fn value(&self) -> String {
        let parts: Vec<&str> = self.lines.iter().map(|(_, part)| *part).collect();
        parts.join(" ")
    }
}

/// The entries in the order of the file. A key may repeat.
pub fn parse(text: &str, continuation: Continuation) -> Vec<Entry<'_>> {
    let mut entries: Vec<Entry> = Vec::new();
    let mut section = "";
    // The indentation of the last key, while its value may still go on.
    let mut open_indent = None;
    for (line, written) in (1..).zip(text.lines()) {
        let content = written.trim();
        if content.starts_with(['#', ';'])
            || content.is_empty() && continuation != Continuation::Backslash
        {
            continue;
        }
        let indent = written.len() - written.trim_start().len();
        let continues = open_indent
            .is_some_and(|open| continuation == Continuation::Backslash || indent > open);
        let mut value = content;
        if !continues {
            open_indent = None;
            if let Some(header) = content.strip_prefix('[') {
                section = header.split(']').next().unwrap_or_default().trim();
                continue;
            }
            let Some((key, rest)) = content.split_once('=') else {
                continue;
            };
            entries.push(Entry {
                section,
                key: key.trim(),
                line,
                lines: Vec::new(),
            });
            value = rest.trim();
            if continuation == Continuation::Indent {
                open_indent = Some(indent);
            }
        }
        if continuation == Continuation::Backslash {
            open_indent = value.ends_with('\\').then_some(indent);
            value = value.trim_end_matches('\\').trim_end();
        }
        if !value.is_empty()
            && let Some(entry) = entries.last_mut()
        {
            entry.lines.push((line, value));
        }
    }
    entries
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entries(text: &str, continuation: Continuation) -> Vec<String> {
        let shown = |entry: &Entry| {
            format!(
                "{} {}.{}: {}",
                entry.line,
                entry.section,
                entry.key,
                entry.value()
            )
        };
        parse(text, continuation).iter().map(shown).collect()
    }

    #[test]
    fn each_dialect_continues_values_in_its_own_way() {
        let indented = "[a]\nb =\n  c>=1\n  ; old\n\n  d\n[e]\nf = g";
        assert_eq!(
            entries(indented, Continuation::Indent),
            ["2 a.b: c>=1 d", "8 e.f: g"]
        );
        assert_eq!(
            entries("[a]\nb=c \\\n  --d=e\n  f=g", Continuation::Backslash),
            ["2 a.b: c --d=e", "4 a.f: g"]
        );
        assert_eq!(
            entries("a = b\n  a = c", Continuation::None),
            ["1 .a: b", "2 .a: c"]
        );
    }
}
