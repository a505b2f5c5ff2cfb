//! The tree that every page is built as, and its three renderers.
//!
//! A page is a [`Document`] of blocks, and the text of a block is [`Spans`]. A page never writes
//! markup: any string that it adds is plain text. The renderers ([`markdown`], [`terminal`] and
//! [`html`]) redact and escape that text, so nothing from a repository can become markup.
//!
//! ```ignore
//! let mut page = Document::titled("Tables");
//! page.paragraph(spans![strong("2"), " are written by ", code("shop")]);
//! let mut table = Table::new(["Table", "Columns"]).align_right(["Columns"]);
//! table.push(row![code("orders"), "12"]);
//! page.table_section("All tables", "", table);
//! let text = markdown::page(&page);
//! ```

mod diagram;
pub mod html;
mod inline;
pub mod markdown;
mod message;
mod table;
pub mod terminal;
#[cfg(test)]
mod tests;

pub use self::diagram::Diagram;
use self::inline::Inline;
pub use self::inline::{
    Spans, code, emphasis, image, join, labelled, link, quotation, some_of, stored_markdown,
    strong, text,
};
pub use self::message::message;
pub use self::table::Table;

#[derive(Clone, Debug)]
enum Block {
    Heading {
        level: usize,
        title: Spans,
    },
    Paragraph(Spans),
    /// A paragraph that is set off from the page, such as a warning.
    Callout(Spans),
    List {
        is_numbered: bool,
        items: Vec<ListItem>,
    },
    Table(Table),
    Code {
        language: String,
        text: String,
    },
    Diagram(Diagram),
    /// An HTML comment. Only Markdown has it.
    Comment(&'static str),
    /// Fields for other programs, at the top of a file. Only Markdown has them.
    FrontMatter(Vec<(&'static str, FieldValue)>),
}

/// A value in front matter.
#[derive(Clone, Debug)]
pub enum FieldValue {
    /// One word of coderec's own, which is written without quotes.
    Keyword(String),
    Text(String),
    List(Vec<String>),
}

/// An item of a list, with the items that are nested under it.
#[derive(Clone, Debug)]
pub struct ListItem {
    pub content: Spans,
    pub children: Vec<ListItem>,
}

impl<T: Into<Spans>> From<T> for ListItem {
    fn from(content: T) -> Self {
        Self {
            content: content.into(),
            children: Vec::new(),
        }
    }
}

/// A page, or a part of one. A paragraph, a list or a table with nothing in it is left out.
#[derive(Clone, Debug, Default)]
pub struct Document {
    blocks: Vec<Block>,
}

const SECTION_LEVEL: usize = 2;

impl Document {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn titled(title: impl Into<Spans>) -> Self {
        let mut document = Self::new();
        document.title(title);
        document
    }

    fn heading(&mut self, level: usize, title: Spans) {
        self.blocks.push(Block::Heading { level, title });
    }

    pub fn title(&mut self, title: impl Into<Spans>) {
        self.heading(SECTION_LEVEL - 1, title.into());
    }

    pub fn section(&mut self, title: impl Into<Spans>) {
        self.heading(SECTION_LEVEL, title.into());
    }

    pub fn subsection(&mut self, title: impl Into<Spans>) {
        self.heading(SECTION_LEVEL + 1, title.into());
    }

    pub fn paragraph(&mut self, content: impl Into<Spans>) {
        let content = content.into();
        if !content.is_empty() {
            self.blocks.push(Block::Paragraph(content));
        }
    }

    pub fn callout(&mut self, content: impl Into<Spans>) {
        self.blocks.push(Block::Callout(content.into()));
    }

    fn push_list(&mut self, is_numbered: bool, items: impl IntoIterator<Item: Into<ListItem>>) {
        let items: Vec<ListItem> = items.into_iter().map(Into::into).collect();
        if !items.is_empty() {
            self.blocks.push(Block::List { is_numbered, items });
        }
    }

    pub fn list(&mut self, items: impl IntoIterator<Item: Into<ListItem>>) {
        self.push_list(false, items);
    }

    pub fn numbered_list(&mut self, items: impl IntoIterator<Item: Into<ListItem>>) {
        self.push_list(true, items);
    }

    /// A section with a list. Without items, the heading is left out too.
    pub fn list_section(
        &mut self,
        title: impl Into<Spans>,
        items: impl IntoIterator<Item: Into<ListItem>>,
    ) {
        let mut items = items.into_iter().peekable();
        if items.peek().is_some() {
            self.section(title);
            self.list(items);
        }
    }

    pub fn table(&mut self, table: Table) {
        if !table.is_empty() {
            self.blocks.push(Block::Table(table));
        }
    }

    /// A section with a note and a table. Without rows, the heading and the note are left out too.
    pub fn table_section(&mut self, title: impl Into<Spans>, note: impl Into<Spans>, table: Table) {
        if !table.is_empty() {
            self.section(title);
            self.paragraph(note);
            self.table(table);
        }
    }

    /// A block that keeps the lines and the indentation of `text`.
    pub fn code_block(&mut self, language: &str, text: &str) {
        self.blocks.push(Block::Code {
            language: language.to_owned(),
            text: text.to_owned(),
        });
    }

    pub fn diagram(&mut self, diagram: Diagram) {
        self.blocks.push(Block::Diagram(diagram));
    }

    /// `comment` is a whole HTML comment, with its delimiters.
    pub fn comment(&mut self, comment: &'static str) {
        self.blocks.push(Block::Comment(comment));
    }

    pub fn front_matter(&mut self, fields: Vec<(&'static str, FieldValue)>) {
        self.blocks.insert(0, Block::FrontMatter(fields));
    }

    /// A copy that lacks the sections with one of these titles.
    pub fn without_sections(&self, titles: &[&str]) -> Self {
        let mut kept = Self::new();
        let mut is_skipping = false;
        for block in &self.blocks {
            if let Block::Heading { level, title } = block
                && *level <= SECTION_LEVEL
            {
                is_skipping =
                    *level == SECTION_LEVEL && titles.contains(&title.to_plain().as_str());
            }
            if !is_skipping {
                kept.blocks.push(block.clone());
            }
        }
        kept
    }
}
