//! Our own Markdown as a tree for the page: a text is a string, and an element is a list of its
//! name and its children.

use pulldown_cmark::{Event, Parser, Tag};
use serde_json::{Value, json};

/// The page up to the first section whose title is among `until`. A link has its target for its
/// first child.
pub(super) fn tree(markdown: &str, until: &[&str]) -> Value {
    let ends = until
        .iter()
        .filter_map(|title| markdown.find(&format!("\n## {title}\n")));
    let mut open: Vec<Vec<Value>> = vec![Vec::new()];
    for event in Parser::new(&markdown[..ends.min().unwrap_or(markdown.len())]) {
        let child = match event {
            Event::Start(tag) => {
                open.push(match tag {
                    Tag::Heading { level, .. } => vec![json!(level.to_string())],
                    Tag::Link { dest_url, .. } => vec![json!("a"), json!(*dest_url)],
                    Tag::Paragraph => vec![json!("p")],
                    Tag::List(_) => vec![json!("ul")],
                    Tag::Item => vec![json!("li")],
                    Tag::Strong => vec![json!("strong")],
                    Tag::Emphasis => vec![json!("em")],
                    _ => vec![json!("span")],
                });
                continue;
            }
            Event::End(_) => json!(open.pop()),
            Event::Text(text) => json!(*text),
            Event::Code(text) => json!(["code", *text]),
            Event::SoftBreak => json!(" "),
            _ => continue,
        };
        for (parent, child) in open.last_mut().into_iter().zip([child]) {
            parent.push(child);
        }
    }
    json!(open.pop())
}
