//! XML. The value is the root element: a table of its attributes and children, or else its text.

use coderec_source::text::Lines;
use roxmltree::{Document, Node};

use super::{Data, Malformed, Shape};

/// No manifest nests deeper.
const MAX_DEPTH: usize = 64;

pub fn parse(text: &str) -> Result<Data, Malformed> {
    // Editors leave blank lines before the declaration, and build tools put up with them.
    let skipped = text.len() - text.trim_start().len();
    let lines = Lines::new(text);
    let document = Document::parse(&text[skipped..]).map_err(|error| {
        let line = if error == roxmltree::Error::UnexpectedEndOfStream {
            lines.count()
        } else {
            error.pos().row + lines.line_of(skipped) - 1
        };
        Malformed::at(line, "not well-formed XML")
    })?;
    Ok(element(
        document.root_element(),
        &|offset| lines.line_of(offset + skipped),
        MAX_DEPTH,
    ))
}

fn element(node: Node, line_of: &dyn Fn(usize) -> u32, depth: usize) -> Data {
    let scalar = |offset, text: &str| Data {
        line: line_of(offset),
        shape: Shape::Scalar(text.trim().to_owned()),
    };
    let children: Vec<Node> = node
        .children()
        .filter(|child| child.is_element() && depth > 0)
        .collect();
    if children.is_empty() {
        for child in node.children().filter(Node::is_text) {
            let text = child.text().unwrap_or_default();
            if !text.trim().is_empty() {
                let indentation = text.len() - text.trim_start().len();
                return scalar(child.range().start + indentation, text);
            }
        }
    }
    let mut entries = Vec::new();
    for attribute in node.attributes() {
        let value = scalar(attribute.range().start, attribute.value());
        entries.push((attribute.name().to_owned(), value));
    }
    for child in children {
        let name = child.tag_name().name().to_owned();
        entries.push((name, element(child, line_of, depth - 1)));
    }
    Data {
        line: line_of(node.range().start),
        shape: Shape::Table(entries),
    }
}
