//! A Markdown file, as the parts that gates ask for.

use std::ops::Range;

use coderec_source::text::Lines;
use coderec_source::{path, pattern};
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

/// A link's target, a code span or a heading.
pub(crate) struct Piece {
    pub text: String,
    pub line: u32,
    /// The bytes of the paragraph, the item or the row that it stands in.
    pub around: Range<usize>,
    /// For a code span, whether it is the label of a link.
    pub is_label: bool,
}

pub(crate) struct CodeBlock {
    pub language: String,
    /// That of its first line of code.
    pub line: u32,
    pub text: String,
}

/// A row of a table, or an item of a list.
pub(crate) struct Row {
    pub line: u32,
    pub bytes: Range<usize>,
    /// As they are written. An item has one.
    pub cells: Vec<String>,
}

/// A table, or a list with all that is nested in it.
pub(crate) struct Listing {
    pub start: usize,
    /// A list has none.
    pub head: Option<Row>,
    pub rows: Vec<Row>,
}

#[derive(Default)]
pub(crate) struct Document {
    pub path: String,
    pub text: String,
    pub links: Vec<Piece>,
    pub spans: Vec<Piece>,
    pub headings: Vec<Piece>,
    pub blocks: Vec<CodeBlock>,
    pub listings: Vec<Listing>,
    /// HTML comments.
    pub comments: Vec<Piece>,
    /// The lines that start what was meant as a table, and is shown as a paragraph.
    pub unrendered: Vec<u32>,
}

/// A list inside so many others is no index.
const MAX_LISTS: usize = 16;

/// The cells of a row, by the bars that are not escaped.
fn cells(row: &str) -> Vec<String> {
    let row = row.trim().replace("\\|", "\0");
    let inside = row.strip_prefix('|').unwrap_or(&row);
    inside
        .strip_suffix('|')
        .unwrap_or(inside)
        .split('|')
        .map(|it| it.trim().replace('\0', "|"))
        .collect()
}

/// The YAML between the two lines of dashes that a file starts with.
pub(crate) fn front_matter(text: &str) -> Option<&str> {
    Some(
        pattern!(r"(?s)\A---[ \t]*\n((?:.*?\n)??)---[ \t]*(?:\n|\z)")
            .captures(text)?
            .get(1)?
            .as_str(),
    )
}

impl Document {
    pub fn parse(path: &str, text: String) -> Self {
        let mut all = Self::default();
        let lines = Lines::new(&text);
        let mut around = 0..0;
        let mut lists = 0;
        let mut links = 0;
        let mut is_heading = false;
        let mut is_code = false;
        let options = Options::ENABLE_TABLES
            | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS
            | Options::ENABLE_FOOTNOTES;
        let comments: Vec<_> = pattern!(r"(?s)<!--.*?-->")
            .find_iter(&text)
            .map(|it| it.range())
            .collect();
        let is_hidden = |at: usize| {
            comments[..comments.partition_point(|it| it.start <= at)]
                .last()
                .is_some_and(|it| at < it.end)
        };
        for (event, range) in Parser::new_ext(&text, options).into_offset_iter() {
            let line = lines.line_of(range.start);
            let is_label = links > 0;
            if matches!(
                event,
                Event::Start(
                    Tag::Paragraph
                        | Tag::Item
                        | Tag::TableRow
                        | Tag::Heading { .. }
                        | Tag::HtmlBlock
                )
            ) {
                around = range.clone();
            }
            let piece = |text: &str| Piece {
                text: text.to_owned(),
                line,
                around: around.clone(),
                is_label,
            };
            let row = |cells| Row {
                line,
                bytes: range.clone(),
                cells,
            };
            match event {
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    links += 1;
                    all.links.push(piece(&dest_url));
                }
                Event::End(TagEnd::Link | TagEnd::Image) => links -= 1,
                Event::Start(Tag::Heading { .. }) => {
                    is_heading = true;
                    all.headings.push(piece(""));
                }
                Event::End(TagEnd::Heading(_)) => is_heading = false,
                Event::Start(Tag::CodeBlock(kind)) => {
                    is_code = true;
                    let (language, first) = match &kind {
                        CodeBlockKind::Fenced(info) => (
                            info.split([' ', ',', '{'])
                                .next()
                                .unwrap_or_default()
                                .to_lowercase(),
                            line + 1,
                        ),
                        CodeBlockKind::Indented => (String::new(), line),
                    };
                    all.blocks.push(CodeBlock {
                        language,
                        line: first,
                        text: String::new(),
                    });
                }
                Event::End(TagEnd::CodeBlock) => is_code = false,
                Event::Text(words) if is_code => all
                    .blocks
                    .last_mut()
                    .into_iter()
                    .for_each(|it| it.text += &words),
                Event::Text(words) | Event::Code(words) if is_heading => all
                    .headings
                    .last_mut()
                    .into_iter()
                    .for_each(|it| it.text += &words),
                Event::Code(words) => all.spans.push(piece(&words)),
                Event::Html(html) | Event::InlineHtml(html)
                    if html.trim_start().starts_with("<!--") =>
                {
                    all.comments.push(piece(html.trim()))
                }
                Event::Html(html) | Event::InlineHtml(html) if !is_hidden(range.start) => {
                    let targets = pattern!(r#"<(?:a|img)\b[^<>]*?\s(?:href|src)=["']([^"']*)"#)
                        .captures_iter(&html);
                    all.links.extend(targets.map(|it| piece(&it[1])));
                }
                Event::Start(Tag::Paragraph) => {
                    let rule = pattern!(r"(?m)^ *\|.*\n *\|(?: *:?-+:? *\|)+ *$")
                        .find(&text[range.clone()]);
                    all.unrendered
                        .extend(rule.map(|it| lines.line_of(range.start + it.start())));
                }
                Event::Start(Tag::TableHead) => all.listings.push(Listing {
                    start: range.start,
                    head: Some(row(cells(&text[range.clone()]))),
                    rows: Vec::new(),
                }),
                Event::Start(Tag::TableRow) => all
                    .listings
                    .last_mut()
                    .into_iter()
                    .for_each(|it| it.rows.push(row(cells(&text[range.clone()])))),
                Event::Start(Tag::List(_)) => {
                    all.listings.extend((lists == 0).then(|| Listing {
                        start: range.start,
                        head: None,
                        rows: Vec::new(),
                    }));
                    lists += 1;
                }
                Event::End(TagEnd::List(_)) => lists -= 1,
                // Each item of `- - - a` holds the rest of the line.
                Event::Start(Tag::Item) if lists <= MAX_LISTS => {
                    let first = text[range.clone()].lines().next().unwrap_or_default();
                    let item = Row {
                        line,
                        bytes: range.start..range.start + first.len(),
                        cells: vec![first.to_owned()],
                    };
                    for (list, item) in all
                        .listings
                        .iter_mut()
                        .rfind(|it| it.head.is_none())
                        .into_iter()
                        .zip([item])
                    {
                        list.rows.push(item);
                    }
                }
                _ => {}
            }
        }
        Self {
            path: path.to_owned(),
            text,
            ..all
        }
    }

    pub fn dir(&self) -> &str {
        path::parent(&self.path)
    }

    pub fn is_skill(&self) -> bool {
        path::name(&self.path) == "SKILL.md"
    }

    /// The heading above `line`.
    pub fn heading_at(&self, line: u32) -> &str {
        self.headings[..self.headings.partition_point(|it| it.line <= line)]
            .last()
            .map_or("", |it| &it.text)
    }

    /// The words around `piece`.
    pub fn words(&self, piece: &Piece) -> &str {
        &self.text[piece.around.clone()]
    }

    /// The anchors of its headings as GitHub makes them, and those that it names itself.
    pub fn anchors(&self) -> Vec<String> {
        let (mut all, mut seen) = (
            Vec::new(),
            rustc_hash::FxHashMap::<String, usize>::default(),
        );
        for heading in &self.headings {
            let kept = heading.text.to_lowercase().replace(
                |c: char| {
                    !c.is_alphanumeric()
                        && !" -_".contains(c)
                        && !('\u{300}'..'\u{370}').contains(&c)
                },
                "",
            );
            for slug in [kept.replace(' ', "-"), kept.trim().replace(' ', "-")]
                .into_iter()
                .collect::<std::collections::BTreeSet<_>>()
            {
                let earlier = seen.entry(slug.clone()).or_default();
                all.push(if *earlier == 0 {
                    slug
                } else {
                    format!("{slug}-{earlier}")
                });
                *earlier += 1;
            }
        }
        let named =
            pattern!(r#"\b(?:id|name)=["']?([^"'\s>]+)|\{:? *\\?#([^\s}]+)|^\(([\w-]+)\)="#)
                .captures_iter(&self.text);
        all.extend(
            named
                .filter_map(|it| Some(it.iter().skip(1).flatten().next()?.as_str().to_lowercase())),
        );
        all
    }
}
