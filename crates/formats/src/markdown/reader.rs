//! Collects the parts of a document from the events of `pulldown-cmark`.

use std::ops::Range;

use coderec_source::text::Lines;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::html::{self, Fragment};
use super::{CodeBlock, Heading, Inline, Item, List, Markdown, Paragraph, Parent, Row, Table};

/// Any text is Markdown, so this cannot fail.
pub fn parse(text: &str) -> Markdown {
    let mut reader = Reader {
        text,
        lines: Lines::new(text),
        markdown: Markdown::default(),
        html: Vec::new(),
        blocks: Vec::new(),
        sink: Sink::None,
        open_lists: 0,
        open_links: 0,
        is_in_bare_text: false,
    };
    let mut body = text.len() - text.trim_start_matches('\u{feff}').len();
    if let Some((yaml, end)) = front_matter(text, body) {
        reader.markdown.front_matter = Some(yaml);
        body = end;
    }
    let options = Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES;
    for (event, range) in Parser::new_ext(&text[body..], options).into_offset_iter() {
        reader.event(event, body + range.start..body + range.end);
    }
    html::read(text, &reader.lines, &reader.html, &mut reader.markdown);
    reader.markdown
}

/// The YAML of the front matter that opens at `start`, and the offset after its closing line. The
/// parser's own option would also take a rule in the middle of a document for front matter.
fn front_matter(text: &str, start: usize) -> Option<(Range<usize>, usize)> {
    let is_fence = |line: &str| line.trim_end() == "---";
    let mut lines = text[start..].split_inclusive('\n');
    let yaml_start = start + lines.next().filter(|line| is_fence(line))?.len();
    let mut yaml_end = yaml_start;
    for line in lines {
        if is_fence(line) {
            return Some((yaml_start..yaml_end, yaml_end + line.len()));
        }
        yaml_end += line.len();
    }
    None
}

/// Where the text of the present events goes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sink {
    None,
    Heading,
    CodeBlock,
    Cell,
}

struct Reader<'t> {
    text: &'t str,
    lines: Lines,
    markdown: Markdown,
    html: Vec<Fragment>,
    /// The open blocks, outermost first, and whether each is an item of a list.
    blocks: Vec<(Range<usize>, bool)>,
    sink: Sink,
    open_lists: usize,
    open_links: usize,
    /// Whether the last event was text of a tight list's item, which has no paragraph around it.
    is_in_bare_text: bool,
}

fn is_inline(tag: TagEnd) -> bool {
    matches!(
        tag,
        TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link | TagEnd::Image
    )
}

impl Reader<'_> {
    fn event(&mut self, event: Event, range: Range<usize>) {
        self.track_bare_text(&event, &range);
        match event {
            Event::Start(tag) => self.start(tag, range),
            Event::End(tag) => self.end(tag),
            Event::Text(words) => {
                self.write(&words);
                if self.sink != Sink::CodeBlock {
                    self.attribute_ids(&words, range);
                }
            }
            Event::Code(code) => {
                self.write(&code);
                let span = self.inline(&code, range);
                self.markdown.code_spans.push(span);
            }
            Event::SoftBreak => self.write(" "),
            Event::Html(html) | Event::InlineHtml(html) => {
                if self.sink == Sink::Cell {
                    self.write(&html);
                }
                self.html.push(Fragment {
                    bytes: range,
                    block: self.block(),
                });
            }
            _ => {}
        }
    }

    fn start(&mut self, tag: Tag, range: Range<usize>) {
        let line = self.lines.line_of(range.start);
        let bytes = range.clone();
        match &tag {
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                let link = self.inline(dest_url, bytes);
                self.markdown.links.push(link);
                self.open_links += 1;
            }
            Tag::Paragraph => self.paragraph(bytes),
            Tag::Heading { level, .. } => {
                self.sink = Sink::Heading;
                self.markdown.headings.push(Heading {
                    level: *level as u8,
                    text: String::new(),
                    line,
                    bytes,
                });
            }
            Tag::CodeBlock(kind) => {
                self.sink = Sink::CodeBlock;
                let (info, line) = match kind {
                    CodeBlockKind::Fenced(info) => (&**info, line + 1),
                    CodeBlockKind::Indented => ("", line),
                };
                let language = info.split([' ', '\t', ',', '{']).next().unwrap_or_default();
                self.markdown.code_blocks.push(CodeBlock {
                    language: language.to_lowercase(),
                    text: String::new(),
                    line,
                    bytes,
                });
            }
            Tag::TableHead => {
                let head = self.row(bytes, usize::MAX);
                let rows = Vec::new();
                self.markdown.tables.push(Table { head, rows });
            }
            Tag::TableRow => {
                if let Some(mut table) = self.markdown.tables.pop() {
                    table.rows.push(self.row(bytes, table.head.cells.len()));
                    self.markdown.tables.push(table);
                }
            }
            Tag::TableCell => {
                self.sink = Sink::Cell;
                if let Some(row) = self.last_row() {
                    row.cells.push(String::new());
                }
                return;
            }
            Tag::List(_) => {
                if self.open_lists == 0 {
                    let items = Vec::new();
                    self.markdown.lists.push(List { bytes, items });
                }
                self.open_lists += 1;
            }
            Tag::Item => {
                if let Some(list) = self.markdown.lists.last_mut() {
                    list.items.push(Item { line, bytes });
                }
            }
            _ => {}
        }
        if !is_inline(tag.to_end()) {
            self.blocks.push((range, tag == Tag::Item));
        }
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Link | TagEnd::Image => self.open_links -= 1,
            TagEnd::List(_) => self.open_lists -= 1,
            TagEnd::Heading(_) | TagEnd::CodeBlock | TagEnd::TableCell => self.sink = Sink::None,
            _ => {}
        }
        if !is_inline(tag) && tag != TagEnd::TableCell {
            self.blocks.pop();
        }
    }

    fn block(&self) -> Range<usize> {
        let innermost = self.blocks.last();
        innermost.map_or(0..0, |(bytes, _)| bytes.clone())
    }

    fn inline(&self, text: &str, bytes: Range<usize>) -> Inline {
        let parent = if self.sink == Sink::Heading {
            Parent::Heading
        } else if self.open_links > 0 {
            Parent::LinkLabel
        } else {
            Parent::Text
        };
        Inline {
            text: text.to_owned(),
            line: self.lines.line_of(bytes.start),
            bytes,
            block: self.block(),
            parent,
        }
    }

    fn last_row(&mut self) -> Option<&mut Row> {
        let table = self.markdown.tables.last_mut()?;
        Some(table.rows.last_mut().unwrap_or(&mut table.head))
    }

    fn write(&mut self, words: &str) {
        let markdown = &mut self.markdown;
        let text = match self.sink {
            Sink::None => None,
            Sink::Heading => markdown.headings.last_mut().map(|last| &mut last.text),
            Sink::CodeBlock => markdown.code_blocks.last_mut().map(|last| &mut last.text),
            Sink::Cell => self.last_row().and_then(|row| row.cells.last_mut()),
        };
        if let Some(text) = text {
            text.push_str(words);
        }
    }

    /// Makes a paragraph of each run of text that stands directly in an item.
    fn track_bare_text(&mut self, event: &Event, range: &Range<usize>) {
        let is_text = match event {
            Event::Start(tag) => is_inline(tag.to_end()),
            Event::End(tag) => is_inline(*tag),
            Event::Rule => false,
            _ => true,
        };
        let is_bare_text = is_text && self.blocks.last().is_some_and(|(_, is_item)| *is_item);
        if is_bare_text && !self.is_in_bare_text {
            self.markdown.paragraphs.push(Paragraph {
                line: self.lines.line_of(range.start),
                bytes: range.clone(),
                is_nested: true,
            });
        } else if is_bare_text && let Some(paragraph) = self.markdown.paragraphs.last_mut() {
            paragraph.bytes.end = paragraph.bytes.end.max(range.end);
        }
        self.is_in_bare_text = is_bare_text;
    }

    fn paragraph(&mut self, bytes: Range<usize>) {
        let line = self.lines.line_of(bytes.start);
        let source = &self.text[bytes.clone()];
        let mut pairs = source.lines().zip(source.lines().skip(1));
        if let Some(index) = pairs.position(|(head, rule)| is_table_start(head, rule)) {
            self.markdown.unrendered_tables.push(line + index as u32);
        }
        // MyST puts `(label)=` on the line before what it labels.
        let label = source.trim_end().strip_prefix('(');
        if let Some(label) = label.and_then(|rest| rest.strip_suffix(")=")) {
            let id = self.inline(label, bytes.clone());
            self.markdown.ids.push(id);
        }
        self.markdown.paragraphs.push(Paragraph {
            line,
            bytes,
            is_nested: !self.blocks.is_empty(),
        });
    }

    /// Finds the `{#id}` and `{: #id .class}` of Pandoc, kramdown and most site generators. The
    /// parser's own option would take them out of a heading, where GitHub keeps them in the slug.
    fn attribute_ids(&mut self, words: &str, range: Range<usize>) {
        if !words.contains(['{', '#']) {
            return;
        }
        // An escape or an underscore splits the text into several events, so the source is read.
        for (index, _) in self.text[range.clone()].match_indices('{') {
            let start = range.start + index;
            let attributes = self.text[start + 1..].trim_start_matches([':', ' ', '\\']);
            if let Some(rest) = attributes.strip_prefix('#') {
                let mut names = rest.split(|c: char| c.is_whitespace() || "{}\\".contains(c));
                let name = names.next().unwrap_or_default();
                let end = self.text.len() - rest.len() + name.len();
                let id = self.inline(name, start..end);
                self.markdown.ids.push(id);
            }
        }
    }

    /// A row of a table that has `width` columns. The parser pads and cuts a row to that width, so
    /// what is written is counted here.
    fn row(&self, bytes: Range<usize>, width: usize) -> Row {
        let cells = written_cells(&self.text[bytes.clone()]);
        let is_shown = |cell: &&str| !cell.is_empty() && !cell.starts_with("<!--");
        let is_bold = |cell: &str| cell.len() > 3 && cell.starts_with("**") && cell.ends_with("**");
        let filled: Vec<&str> = cells.iter().copied().filter(is_shown).collect();
        Row {
            line: self.lines.line_of(bytes.start),
            bytes,
            cells: Vec::new(),
            written_cells: cells.len(),
            loses_text: cells.iter().skip(width).any(is_shown),
            is_caption: matches!(filled[..], [only] if is_bold(only)),
        }
    }
}

/// Splits a row at the bars that are not escaped.
fn written_cells(row: &str) -> Vec<&str> {
    let row = row.trim();
    let row = row.strip_prefix('|').unwrap_or(row);
    let mut cells = Vec::new();
    let mut start = 0;
    for (bar, _) in row.match_indices('|') {
        if !row[..bar].ends_with('\\') {
            cells.push(row[start..bar].trim());
            start = bar + 1;
        }
    }
    if start < row.len() || cells.is_empty() {
        cells.push(row[start..].trim());
    }
    cells
}

/// Whether two lines look like the heading of a table and the rule under it.
fn is_table_start(head: &str, rule: &str) -> bool {
    let is_dashes = |cell: &&str| {
        let dashes = cell.trim_matches(':');
        !dashes.is_empty() && dashes.bytes().all(|byte| byte == b'-')
    };
    let rule = rule.trim();
    head.trim_start().starts_with('|')
        && rule.starts_with('|')
        && rule.ends_with('|')
        && written_cells(rule).iter().all(is_dashes)
}
