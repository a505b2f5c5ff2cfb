//! Writes Markdown in which the repository's text stays text.

use std::fmt::Write;

use coderec_semantic::Quote;
use coderec_source::prose::{self, code};
use coderec_source::redact;

/// The last line of every page, by which coderec knows the files that it may replace.
pub(crate) const MARKER: &str = "<!-- Written by coderec. -->";

/// `raw` on one line, with nothing in it that Markdown or HTML would act on.
pub(crate) fn text(raw: &str) -> String {
    let mut escaped = String::with_capacity(raw.len());
    for (at, c) in raw.char_indices() {
        let before = raw[..at].chars().next_back();
        let after = raw[at + c.len_utf8()..].chars().next();
        let is_word = |side: Option<char>| side.is_some_and(char::is_alphanumeric);
        let is_active = match c {
            '\\' | '`' | '*' | '[' | ']' | '<' | '~' | '$' => true,
            '_' => !(is_word(before) && is_word(after)),
            '&' => after != Some(' '),
            '#' | '>' | '-' | '+' | '=' => at == 0,
            _ => false,
        };
        escaped.extend(is_active.then_some('\\'));
        escaped.push(match c {
            // Curly quotes mark a quotation, which the gates look for in the source.
            '“' | '”' => '"',
            '\n' | '\t' => ' ',
            _ if redact::is_unprintable(c) => '\u{fffd}',
            _ => c,
        });
    }
    escaped
}

/// A message whose code spans are kept, and whose other text is escaped.
pub(crate) fn message(raw: &str) -> String {
    let mut written = String::new();
    let mut rest = raw;
    let run = |text: &str| text.len() - text.trim_start_matches('`').len();
    while let Some(start) = rest.find('`') {
        let inside = start + run(&rest[start..]);
        let mut ends = rest[inside..].match_indices('`').map(|(at, _)| inside + at);
        match ends.find(|&at| !rest[..at].ends_with('`') && run(&rest[at..]) == inside - start) {
            Some(end) => {
                written += &text(&rest[..start]);
                written += &rest[start..end + inside - start].replace('\n', " ");
                rest = &rest[end + inside - start..];
            }
            None => {
                written += &text(&rest[..inside]);
                rest = &rest[inside..];
            }
        }
    }
    written + &text(rest)
}

pub(crate) fn quote(quote: &Quote) -> String {
    format!("“{}” {}", message(&quote.text), code(&quote.anchor))
}

/// The words of a commit. Curly quotes are kept for what stands in the source.
pub(crate) fn said(words: &str, commit: &str, date: &str) -> String {
    format!(
        "\"{}\" (commit {}, {})",
        text(words),
        code(commit.get(..8).unwrap_or(commit)),
        text(date)
    )
}

/// A model's words, with what it cites.
pub(crate) fn cited(words: &str, cited: &coderec_assist::models::Cited) -> String {
    format!(
        "{} It cites {} at {}.",
        text(words),
        code(&cited.quote),
        code(&cited.anchor)
    )
}

pub(crate) fn link(label: &str, target: &str) -> String {
    format!("[{label}]({target})")
}

/// A page under construction. What it is given must be escaped already.
pub(crate) struct Page(String);

impl Page {
    pub fn new(title: &str) -> Self {
        Self(format!("# {title}\n\n"))
    }

    pub fn section(&mut self, title: &str) {
        self.paragraph(format!("## {title}"));
    }

    pub fn subsection(&mut self, title: &str) {
        self.paragraph(format!("### {title}"));
    }

    pub fn paragraph(&mut self, text: impl AsRef<str>) {
        if !text.as_ref().is_empty() {
            self.0.extend([text.as_ref(), "\n\n"]);
        }
    }

    pub fn list(&mut self, items: impl IntoIterator<Item = String>) {
        self.paragraph(
            items
                .into_iter()
                .map(|item| format!("- {item}"))
                .collect::<Vec<_>>()
                .join("\n"),
        );
    }

    /// A section that is left out if it has no items.
    pub fn list_section(&mut self, title: &str, items: impl IntoIterator<Item = String>) {
        let mut items = items.into_iter().peekable();
        if items.peek().is_some() {
            self.section(title);
            self.list(items);
        }
    }

    /// A table that is left out if it has no rows. A heading that starts with `>` aligns its column
    /// to the right.
    pub fn table<const N: usize>(
        &mut self,
        headings: [&str; N],
        rows: impl IntoIterator<Item = [String; N]>,
    ) {
        let mut rows = rows.into_iter().peekable();
        if rows.peek().is_some() {
            self.row(headings.map(|heading| heading.trim_start_matches('>').to_owned()));
            self.row(headings.map(|heading| {
                if heading.starts_with('>') {
                    "--:"
                } else {
                    "---"
                }
                .to_owned()
            }));
            for row in rows {
                self.row(row);
            }
            self.0.push('\n');
        }
    }

    /// A section with a table, which is left out if that has no rows.
    pub fn table_section<const N: usize>(
        &mut self,
        title: &str,
        note: &str,
        headings: [&str; N],
        rows: impl IntoIterator<Item = [String; N]>,
    ) {
        let mut rows = rows.into_iter().peekable();
        if rows.peek().is_some() {
            self.section(title);
            self.paragraph(note);
            self.table(headings, rows);
        }
    }

    fn row<const N: usize>(&mut self, cells: [String; N]) {
        for cell in cells.iter() {
            let _ = write!(self.0, "| {} ", cell.replace('|', "\\|"));
        }
        self.0.push_str("|\n");
    }

    /// A code block that holds `text` to the byte.
    pub fn code(&mut self, language: &str, text: &str) {
        let fence = "`".repeat(prose::longest_backticks(text).max(2) + 1);
        self.paragraph(format!("{fence}{language}\n{text}\n{fence}"));
    }

    pub fn finish(self) -> String {
        self.0 + MARKER + "\n"
    }
}

#[cfg(test)]
mod tests {
    use pulldown_cmark::{Event, Options, Parser, Tag};

    use super::*;

    #[test]
    fn hostile_text_reads_back_as_itself_in_a_table() {
        for raw in [
            "<img src=x onerror=y>",
            "![a](http://b)",
            "a|b\\",
            "`` ` x",
            "__init__ *a* ~b~ &lt;",
            "# a",
        ] {
            let mut page = Page::new("T");
            page.table(["A", "B"], [[text(raw), code(raw)]]);
            let written = page.finish();
            let events =
                Parser::new_ext(&written, Options::all() - Options::ENABLE_SMART_PUNCTUATION);
            let row = events
                .skip_while(|event| *event != Event::Start(Tag::TableRow))
                .filter_map(|event| match event {
                    Event::Text(text) | Event::Code(text) => Some(text.into_string()),
                    Event::InlineHtml(_)
                    | Event::Start(
                        Tag::Link { .. } | Tag::Image { .. } | Tag::Emphasis | Tag::Strong,
                    ) => Some("!".to_owned()),
                    _ => None,
                });
            assert_eq!(row.collect::<String>(), raw.repeat(2));
        }
    }

    #[test]
    fn a_message_keeps_only_closed_code_spans() {
        assert_eq!(message("<a> `<b>` ``c`d`` `e"), "\\<a> `<b>` ``c`d`` \\`e");
    }
}
