//! Renders a document as HTML elements, in the JSON form from which the page builds them.
//!
//! A text node is a string, and an element is a list of its tag and its children. A link has its
//! target before its children. The page's script creates each node with the DOM's own methods, so
//! no text is ever parsed as markup, and none needs escaping. The nodes are redacted with the rest
//! of the page's data.

use serde_json::{Value, json};

use super::{Block, Document, Inline, ListItem, Spans, Table};

/// The elements of the blocks of `document`.
pub fn render(document: &Document) -> Value {
    document.blocks.iter().filter_map(block).collect()
}

/// The nodes of `spans`.
pub fn inline(spans: &Spans) -> Value {
    Value::Array(nodes(spans))
}

fn element(tag: &str, children: impl IntoIterator<Item = Value>) -> Value {
    std::iter::once(Value::from(tag)).chain(children).collect()
}

fn nodes(spans: &Spans) -> Vec<Value> {
    let mut nodes = Vec::new();
    push_spans(spans, &mut nodes);
    nodes
}

fn block(block: &Block) -> Option<Value> {
    Some(match block {
        Block::Heading { level, title } => element(&format!("h{level}"), nodes(title)),
        Block::Paragraph(content) => element("p", nodes(content)),
        Block::Callout(content) => element("blockquote", nodes(content)),
        Block::List { is_numbered, items } => list(if *is_numbered { "ol" } else { "ul" }, items),
        Block::Table(content) => table(content),
        Block::Code { text, .. } => json!(["pre", text]),
        Block::Diagram(diagram) => json!(["pre", diagram.mermaid().as_str()]),
        Block::Comment(_) | Block::FrontMatter(_) => return None,
    })
}

fn list(tag: &str, items: &[ListItem]) -> Value {
    let items = items.iter().map(|item| {
        let mut children = nodes(&item.content);
        if !item.children.is_empty() {
            children.push(list("ul", &item.children));
        }
        element("li", children)
    });
    element(tag, items)
}

fn table(table: &Table) -> Value {
    let headings = table
        .columns
        .iter()
        .map(|column| json!(["th", column.heading]));
    let rows = table
        .rows
        .iter()
        .map(|row| element("tr", row.iter().map(|cell| element("td", nodes(cell)))));
    let head = element("thead", [element("tr", headings)]);
    element("table", [head, element("tbody", rows)])
}

fn push_text(text: &str, nodes: &mut Vec<Value>) {
    match nodes.last_mut() {
        Some(Value::String(previous)) => previous.push_str(text),
        _ => nodes.push(text.into()),
    }
}

fn push_spans(spans: &Spans, out: &mut Vec<Value>) {
    for inline in &spans.0 {
        match inline {
            Inline::Text(text) | Inline::StoredMarkdown(text) => push_text(text, out),
            Inline::Code { text, .. } => out.push(json!(["code", text])),
            // The script makes a link to the source of any code that has the form of an anchor.
            Inline::Anchor(anchor) => out.push(json!(["code", anchor.to_string()])),
            Inline::Strong(content) => out.push(element("strong", nodes(content))),
            Inline::Emphasis(content) => out.push(element("em", nodes(content))),
            Inline::Quotation(content) => {
                push_text("“", out);
                push_spans(content, out);
                push_text("”", out);
            }
            Inline::Link { label, target } => {
                let mut children = vec![Value::from(target.as_str())];
                children.extend(nodes(label));
                out.push(element("a", children));
            }
            // The page may load nothing, so an image is only described.
            Inline::Image { description, .. } => push_text(description, out),
        }
    }
}
