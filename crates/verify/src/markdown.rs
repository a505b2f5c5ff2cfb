//! A Markdown file as a list of statements, whatever an editor has done to its layout.

use std::sync::Arc;

use coderec_source::Anchor;
use coderec_source::text::Lines;
use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

/// Starts a paragraph that a model wrote. It is no claim of the CID, so that no model can change a
/// gate's result.
pub const MODEL_MARK: &str = "Inferred by a model";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Inline {
    Text(String),
    Code(String),
    /// Where a link leads. Its label follows.
    Link(String),
}

/// A heading, a paragraph, a list item, a table row or a code block.
#[derive(Debug, Default)]
pub(crate) struct Statement {
    pub line: u32,
    /// The title of the second-level heading above it.
    pub section: Arc<str>,
    /// For a row, the headings of its table.
    pub columns: Arc<[String]>,
    /// A row's cells. Anything else has one.
    pub cells: Vec<Vec<Inline>>,
    pub is_code_block: bool,
}

/// Words in curly quotes, and the anchor that follows them.
pub(crate) struct Quotation {
    pub text: String,
    pub anchor: Option<Anchor>,
}

/// The parts of a statement that can be checked against the source.
#[derive(Default)]
pub(crate) struct Parts<'s> {
    /// The code spans that are outside quotations.
    pub codes: Vec<&'s str>,
    pub quotations: Vec<Quotation>,
}

/// The text of `inlines`, without the targets of links.
pub(crate) fn plain(inlines: &[Inline]) -> String {
    inlines
        .iter()
        .filter_map(|inline| match inline {
            Inline::Text(text) | Inline::Code(text) => Some(text.as_str()),
            Inline::Link(_) => None,
        })
        .collect()
}

impl Statement {
    pub fn text(&self) -> String {
        self.cells
            .iter()
            .map(|cell| plain(cell))
            .collect::<Vec<_>>()
            .join(" | ")
    }

    /// The text in the column `name`.
    pub fn cell(&self, name: &str) -> Option<String> {
        Some(plain(self.inlines(name)?))
    }

    pub fn inlines(&self, column: &str) -> Option<&[Inline]> {
        Some(
            self.cells
                .get(self.columns.iter().position(|heading| heading == column)?)?,
        )
    }

    pub fn links(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().flatten().filter_map(|inline| {
            if let Inline::Link(to) = inline {
                Some(to.as_str())
            } else {
                None
            }
        })
    }

    pub fn parts(&self) -> Parts<'_> {
        if self.is_code_block {
            return Parts::default();
        }
        let mut codes = Vec::new();
        let mut quotations = Vec::<Quotation>::new();
        // The text so far of a quotation that is not yet closed.
        let mut open = None::<String>;
        // Whether only spaces have come since a quotation closed, so that a code span is its
        // anchor.
        let mut just_closed = false;
        for inline in self.cells.iter().flatten() {
            match (inline, &mut open) {
                (Inline::Code(code), Some(quoted)) => quoted.push_str(code),
                (Inline::Code(code), None) => {
                    if std::mem::take(&mut just_closed)
                        && let Some(last) = quotations.last_mut()
                    {
                        last.anchor = Anchor::parse(code);
                    }
                    codes.push(code.as_str());
                }
                (Inline::Text(text), _) => {
                    for c in text.chars() {
                        match (c, &mut open) {
                            ('“', None) => open = Some(String::new()),
                            ('”', Some(_)) => {
                                quotations.extend(
                                    open.take().map(|text| Quotation { text, anchor: None }),
                                );
                                just_closed = true;
                            }
                            (_, Some(quoted)) => quoted.push(c),
                            (_, None) => just_closed &= c == ' ',
                        };
                    }
                }
                (Inline::Link(_), _) => {}
            }
        }
        Parts { codes, quotations }
    }

    pub fn codes(&self) -> Vec<&str> {
        self.parts().codes
    }

    pub fn anchors(&self) -> Vec<Anchor> {
        self.codes().into_iter().filter_map(Anchor::parse).collect()
    }
}

/// Builds statements from the events of the Markdown parser.
#[derive(Default)]
struct Reader {
    statements: Vec<Statement>,
    current: Statement,
    section: Arc<str>,
    columns: Arc<[String]>,
}

impl Reader {
    /// Adds to the current statement. Adjacent pieces of text are joined, since the parser splits
    /// them at escapes and line breaks.
    fn push(&mut self, inline: Inline, line: impl FnOnce() -> u32) {
        if self.current.line == 0 {
            self.current.line = line();
        }
        if self.current.cells.is_empty() {
            self.current.cells.push(Vec::new());
        }
        let Some(cell) = self.current.cells.last_mut() else {
            return;
        };
        match (cell.last_mut(), inline) {
            (Some(Inline::Text(before)), Inline::Text(text)) => before.push_str(&text),
            (_, inline) => cell.push(inline),
        }
    }

    /// Finishes the current statement. It is dropped if it is empty, or if a model wrote it.
    fn end(&mut self) {
        let statement = std::mem::take(&mut self.current);
        let first_inline = statement.cells.first().and_then(|cell| cell.first());
        let is_by_model =
            matches!(first_inline, Some(Inline::Text(text)) if text.starts_with(MODEL_MARK));
        if statement.line != 0 && !is_by_model {
            self.statements.push(Statement {
                section: self.section.clone(),
                columns: self.columns.clone(),
                ..statement
            });
        }
    }
}

pub(crate) fn parse(text: &str) -> Vec<Statement> {
    let lines = Lines::new(text);
    let mut reader = Reader::default();
    for (event, range) in Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter() {
        let line = || lines.line_of(range.start);
        match event {
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                reader.push(Inline::Text(text.into_string()), line)
            }
            Event::SoftBreak | Event::HardBreak => reader.push(Inline::Text(" ".to_owned()), line),
            Event::Code(code) => reader.push(Inline::Code(code.into_string()), line),
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                reader.push(Inline::Link(dest_url.into_string()), line)
            }
            Event::Start(Tag::TableCell) => reader.current.cells.push(Vec::new()),
            Event::Start(Tag::CodeBlock(_)) => {
                reader.end();
                reader.current.is_code_block = true;
            }
            Event::End(TagEnd::TableHead) => {
                reader.columns = std::mem::take(&mut reader.current)
                    .cells
                    .iter()
                    .map(|cell| plain(cell))
                    .collect()
            }
            Event::End(TagEnd::Table) => reader.columns = Arc::default(),
            Event::End(TagEnd::Heading(HeadingLevel::H2)) => {
                reader.section = reader.current.text().into();
                reader.end();
            }
            Event::Start(Tag::List(_))
            | Event::End(
                TagEnd::Paragraph
                | TagEnd::Heading(_)
                | TagEnd::Item
                | TagEnd::TableRow
                | TagEnd::CodeBlock
                | TagEnd::HtmlBlock,
            ) => reader.end(),
            _ => {}
        }
    }
    reader.statements
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn layout_does_not_change_a_statement() {
        let cells = |text| {
            parse(text)
                .into_iter()
                .map(|statement| statement.cells)
                .collect::<Vec<_>>()
        };
        assert_eq!(
            cells("|A|B|\n|-|-|\n|`a\\|b`|c|\n\n- one two"),
            cells("| A | B |\n| :-- | --- |\n| `a\\|b`   | c |\n\n* one\n  two\n")
        );
    }

    #[test]
    fn an_anchor_inside_a_quotation_is_only_quoted() {
        let statement = parse("## Why\n\n“see `x.go:L9` first” `a.go:L1`").remove(1);
        let Parts { codes, quotations } = statement.parts();
        assert_eq!((&*statement.section, codes), ("Why", vec!["a.go:L1"]));
        assert_eq!(
            (quotations[0].text.as_str(), &quotations[0].anchor),
            ("see x.go:L9 first", &Some(Anchor::line("a.go", 1)))
        );
    }
}
