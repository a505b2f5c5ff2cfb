//! Markdown as GitHub renders it: CommonMark with tables, footnotes, front matter and HTML.
//!
//! Every list below is in the order of the text, and every range is in its bytes.

mod destination;
mod html;
mod reader;
#[cfg(test)]
mod tests;

use std::ops::Range;

use rustc_hash::FxHashMap;

pub use self::destination::Destination;
pub use self::reader::parse;

#[derive(Debug, Default)]
pub struct Markdown {
    /// The YAML between the two lines of dashes that the text starts with. It starts on line 2.
    pub front_matter: Option<Range<usize>>,
    pub headings: Vec<Heading>,
    /// Also the text of each item of a list, but not that of a table.
    pub paragraphs: Vec<Paragraph>,
    /// The targets of links and images, in Markdown or in HTML.
    pub links: Vec<Inline>,
    pub code_spans: Vec<Inline>,
    pub code_blocks: Vec<CodeBlock>,
    pub tables: Vec<Table>,
    /// The outermost lists.
    pub lists: Vec<List>,
    /// HTML comments, with their `<!--` and `-->`.
    pub comments: Vec<Inline>,
    /// The anchors that the text names itself: `<a id="x">`, `<a name="x">`, `{#x}` and `(x)=`.
    pub ids: Vec<Inline>,
    /// The first line of each table that is rendered as a paragraph, because its heading and the
    /// rule under it have different numbers of cells.
    pub unrendered_tables: Vec<u32>,
}

#[derive(Debug)]
pub struct Heading {
    /// From 1 to 6.
    pub level: u8,
    /// Without markup.
    pub text: String,
    pub line: u32,
    pub bytes: Range<usize>,
}

#[derive(Debug)]
pub struct Paragraph {
    pub line: u32,
    pub bytes: Range<usize>,
    /// Whether it stands in a list, a quotation or a footnote.
    pub is_nested: bool,
}

/// A link's target, a code span, a comment or an id.
#[derive(Debug)]
pub struct Inline {
    pub text: String,
    pub line: u32,
    pub bytes: Range<usize>,
    /// The paragraph, item, row, heading or block of HTML that it stands in.
    pub block: Range<usize>,
    pub parent: Parent,
}

/// What an [`Inline`] is a part of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parent {
    Text,
    LinkLabel,
    Heading,
}

#[derive(Debug)]
pub struct CodeBlock {
    /// The first word after the fence, in lower case. Empty if there is none.
    pub language: String,
    /// Without the fences, and without the indentation of a list or the marks of a quotation.
    pub text: String,
    /// The line on which `text` starts.
    pub line: u32,
    /// With the fences.
    pub bytes: Range<usize>,
}

#[derive(Debug)]
pub struct Table {
    pub head: Row,
    pub rows: Vec<Row>,
}

#[derive(Debug)]
pub struct Row {
    pub line: u32,
    pub bytes: Range<usize>,
    /// The text of each cell without Markdown's markup, as many as the heading has.
    pub cells: Vec<String>,
    /// How many cells are written. More than the heading has are not rendered.
    pub written_cells: usize,
    /// Whether a cell that is not rendered has any text.
    pub loses_text: bool,
    /// Whether it is one cell in bold, as people write to divide a table into sections.
    pub is_caption: bool,
}

#[derive(Debug)]
pub struct List {
    pub bytes: Range<usize>,
    /// Its items and those of the lists in it.
    pub items: Vec<Item>,
}

#[derive(Debug)]
pub struct Item {
    pub line: u32,
    /// With all that is nested in it.
    pub bytes: Range<usize>,
}

impl Markdown {
    /// The last heading at or above `line`.
    pub fn heading_above(&self, line: u32) -> Option<&Heading> {
        let count = self
            .headings
            .partition_point(|heading| heading.line <= line);
        self.headings[..count].last()
    }

    /// The comment that nothing but white space parts from the byte at `offset` of `text`.
    pub fn comment_before(&self, text: &str, offset: usize) -> Option<&Inline> {
        let count = self
            .comments
            .partition_point(|comment| comment.bytes.end <= offset);
        let comment = self.comments[..count].last()?;
        let between = &text[comment.bytes.end..offset];
        between.trim_start().is_empty().then_some(comment)
    }

    /// Every anchor that a link can lead to, in lower case: the slugs of the headings, where a
    /// repeated one is numbered, and the ids.
    pub fn anchors(&self) -> Vec<String> {
        let mut anchors = Vec::new();
        let mut counts = FxHashMap::<String, usize>::default();
        for heading in &self.headings {
            // A heading that starts or ends with an emoji or an image has a hyphen there on GitHub,
            // and none in most other renderers.
            let exact = slug(&heading.text);
            let trimmed = slug(heading.text.trim_matches(|c| c == ' ' || !is_in_slug(c)));
            let other = (trimmed != exact).then_some(trimmed);
            for slug in std::iter::once(exact).chain(other) {
                let earlier = counts.entry(slug.clone()).or_default();
                anchors.push(match *earlier {
                    0 => slug,
                    number => format!("{slug}-{number}"),
                });
                *earlier += 1;
            }
        }
        anchors.extend(self.ids.iter().map(|id| id.text.to_lowercase()));
        anchors
    }
}

/// The anchor that GitHub gives to a heading with this text.
pub fn slug(heading: &str) -> String {
    heading
        .to_lowercase()
        .replace(|c| !is_in_slug(c), "")
        .replace(' ', "-")
}

fn is_in_slug(character: char) -> bool {
    let is_combining_mark = ('\u{300}'..'\u{370}').contains(&character);
    character.is_alphanumeric() || " -_".contains(character) || is_combining_mark
}
