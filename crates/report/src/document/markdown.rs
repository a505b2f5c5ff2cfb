//! Renders a document as GitHub's Markdown.

use coderec_source::Redacted;
use coderec_source::prose::longest_backticks;

use super::inline::Delimiter;
use super::{Block, Document, FieldValue, Inline, ListItem, Spans, Table};

/// The last line of every page, by which coderec knows the files that it may replace.
pub(crate) const MARKER: &str = "<!-- Written by coderec. -->";

/// A whole file of the output.
pub fn page(document: &Document) -> Redacted {
    page_of_parts(&[document])
}

/// A whole file of the output that has `parts` one after the other.
pub fn page_of_parts(parts: &[&Document]) -> Redacted {
    let mut writer = Writer::default();
    for part in parts {
        writer.document(part);
    }
    writer.out.push_literal(MARKER);
    writer.out.push_literal("\n");
    writer.out
}

/// A whole file that is no part of the output, and so has no marker.
pub fn unsigned_page(document: &Document) -> Redacted {
    let mut writer = Writer::default();
    for (index, block) in document.blocks.iter().enumerate() {
        if index > 0 {
            writer.out.push_literal("\n");
        }
        writer.block(block);
    }
    writer.out
}

/// The blocks of `document`, each followed by a blank line.
pub fn blocks(document: &Document) -> Redacted {
    let mut writer = Writer::default();
    writer.document(document);
    writer.out
}

pub fn inline(spans: &Spans) -> Redacted {
    let mut writer = Writer::default();
    writer.spans(spans);
    writer.out
}

#[derive(Default)]
struct Writer {
    out: Redacted,
    /// In a table a bar ends the cell, even inside a code span.
    is_in_table: bool,
}

impl Writer {
    fn document(&mut self, document: &Document) {
        for block in &document.blocks {
            self.block(block);
            self.out.push_literal("\n");
        }
    }

    /// Writes a block up to the end of its last line.
    fn block(&mut self, block: &Block) {
        match block {
            Block::Heading { level, title } => {
                self.repeat("#", *level);
                self.enclosed(" ", title, "\n");
            }
            Block::Paragraph(content) => self.enclosed("", content, "\n"),
            Block::Callout(content) => self.enclosed("> ", content, "\n"),
            Block::List { is_numbered, items } => self.list(items, *is_numbered, 0),
            Block::Table(table) => self.table(table),
            Block::Code { language, text } => self.code_block(language, text),
            Block::Diagram(diagram) => {
                self.out.push_literal("```mermaid\n");
                self.out.push(&diagram.mermaid());
                self.out.push_literal("```\n");
            }
            Block::Comment(comment) => {
                self.out.push_literal(comment);
                self.out.push_literal("\n");
            }
            Block::FrontMatter(fields) => self.front_matter(fields),
        }
    }

    fn repeat(&mut self, literal: &'static str, times: usize) {
        for _ in 0..times {
            self.out.push_literal(literal);
        }
    }

    fn enclosed(&mut self, before: &'static str, content: &Spans, after: &'static str) {
        self.out.push_literal(before);
        self.spans(content);
        self.out.push_literal(after);
    }

    fn list(&mut self, items: &[ListItem], is_numbered: bool, indent: usize) {
        for (number, item) in (1..).zip(items) {
            let bullet = if is_numbered {
                format!("{number}. ")
            } else {
                "- ".to_owned()
            };
            self.repeat(" ", indent);
            self.out.push_piece(&bullet);
            self.enclosed("", &item.content, "\n");
            self.list(&item.children, false, indent + bullet.len());
        }
    }

    fn table(&mut self, table: &Table) {
        self.is_in_table = true;
        for column in &table.columns {
            self.enclosed("| ", &column.heading.into(), " ");
        }
        self.out.push_literal("|\n");
        for column in &table.columns {
            let rule = if column.is_right_aligned {
                "| --: "
            } else {
                "| --- "
            };
            self.out.push_literal(rule);
        }
        self.out.push_literal("|\n");
        for row in &table.rows {
            for cell in row {
                self.enclosed("| ", cell, " ");
            }
            self.out.push_literal("|\n");
        }
        self.is_in_table = false;
    }

    fn code_block(&mut self, language: &str, text: &str) {
        const SHORTEST_FENCE: usize = 3;
        let fence = SHORTEST_FENCE.max(longest_backticks(text) + 1);
        self.repeat("`", fence);
        // The language may come from a file's name. With a backtick in it, no block would open.
        self.out.push_escaped(language, |language, out| {
            out.extend(language.split(['`', '\n']));
        });
        self.out.push_literal("\n");
        self.out.push_piece(text);
        self.out.push_literal("\n");
        self.repeat("`", fence);
        self.out.push_literal("\n");
    }

    /// JSON's strings and lists are valid YAML. Some viewers show front matter as Markdown, so the
    /// starts of tags and links are written as escapes.
    fn front_matter(&mut self, fields: &[(&'static str, FieldValue)]) {
        self.out.push_literal("---\n");
        for (key, value) in fields {
            let value = match value {
                FieldValue::Keyword(word) => Redacted::of(word),
                FieldValue::Text(text) => Redacted::compact_json(text),
                FieldValue::List(items) => Redacted::compact_json(items),
            };
            self.out.push_literal(key);
            self.out.push_literal(": ");
            self.out
                .push(&value.replace("<", "\\u003c").replace("](", "]\\u0028"));
            self.out.push_literal("\n");
        }
        self.out.push_literal("---\n");
    }

    fn spans(&mut self, spans: &Spans) {
        for inline in &spans.0 {
            self.inline(inline);
        }
    }

    fn inline(&mut self, inline: &Inline) {
        let is_in_table = self.is_in_table;
        match inline {
            Inline::Text(text) => self.out.push_escaped(text, |text, out| {
                write_text(text, is_in_table, out);
            }),
            Inline::Code { text, delimiter } => self.out.push_escaped(text, |code, out| {
                write_code(code, *delimiter, is_in_table, out);
            }),
            Inline::Anchor(anchor) => self.out.push_escaped(&anchor.to_string(), |anchor, out| {
                write_code(anchor, None, is_in_table, out);
            }),
            Inline::Strong(content) => self.enclosed("**", content, "**"),
            Inline::Emphasis(content) => self.enclosed("*", content, "*"),
            Inline::Quotation(content) => self.enclosed("“", content, "”"),
            Inline::Link { label, target } => {
                self.enclosed("[", label, "]");
                self.out.push_escaped(target, write_target);
            }
            Inline::Image {
                description,
                target,
            } => {
                self.enclosed("![", &(*description).into(), "]");
                self.out.push_escaped(target, write_target);
            }
            Inline::StoredMarkdown(markdown) => {
                let mut stored = Redacted::stored(markdown.clone());
                if is_in_table {
                    stored = stored.replace("|", "\\|");
                }
                self.out.push(&stored);
            }
        }
    }
}

/// Puts a backslash before each character that Markdown or HTML would act on.
fn write_text(text: &str, is_in_table: bool, out: &mut String) {
    let mut copied = 0;
    for (at, byte) in text.bytes().enumerate() {
        let is_active = match byte {
            b'\\' | b'`' | b'*' | b'[' | b']' | b'<' | b'~' | b'$' => true,
            // Inside a word, an underscore starts no emphasis.
            b'_' => {
                !text[..at].ends_with(char::is_alphanumeric)
                    || !text[at + 1..].starts_with(char::is_alphanumeric)
            }
            b'&' => !text[at + 1..].starts_with(' '),
            b'#' | b'>' | b'-' | b'+' | b'=' => at == 0,
            b'|' => is_in_table,
            _ => false,
        };
        if is_active {
            out.push_str(&text[copied..at]);
            out.push('\\');
            copied = at;
        }
    }
    out.push_str(&text[copied..]);
}

fn write_code(code: &str, delimiter: Option<Delimiter>, is_in_table: bool, out: &mut String) {
    let delimiter = delimiter.unwrap_or_else(|| Delimiter {
        backticks: longest_backticks(code) + 1,
        is_padded: code.is_empty()
            || code.starts_with(['`', ' ', '\n'])
            || code.ends_with(['`', ' ', '\n']),
    });
    let backticks = std::iter::repeat_n('`', delimiter.backticks);
    let padding = if delimiter.is_padded { " " } else { "" };
    out.extend(backticks.clone());
    out.push_str(padding);
    for character in code.chars() {
        match character {
            '\n' => out.push(' '),
            '|' if is_in_table => out.push_str("\\|"),
            _ => out.push(character),
        }
    }
    out.push_str(padding);
    out.extend(backticks);
}

/// Writes the address of a link in its brackets, with what could end it percent-encoded.
fn write_target(target: &str, out: &mut String) {
    out.push('(');
    for character in target.chars() {
        if character.is_ascii_whitespace() || "()<>\\|`".contains(character) {
            out.push_str(&format!("%{:02X}", u32::from(character)));
        } else {
            out.push(character);
        }
    }
    out.push(')');
}
