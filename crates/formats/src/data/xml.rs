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
        .filter(|it| it.is_element() && depth > 0)
        .collect();
    let text = node
        .children()
        .find(|it| it.is_text() && it.text().is_some_and(|text| !text.trim().is_empty()));
    if let Some((text, written)) = text
        .filter(|_| children.is_empty())
        .and_then(|it| Some((it, it.text()?)))
    {
        return scalar(
            text.range().start + written.len() - written.trim_start().len(),
            written,
        );
    }
    let attributes = node
        .attributes()
        .map(|it| (it.name().to_owned(), scalar(it.range().start, it.value())));
    let children = children.into_iter().map(|it| {
        (
            it.tag_name().name().to_owned(),
            element(it, line_of, depth - 1),
        )
    });
    Data {
        line: line_of(node.range().start),
        shape: Shape::Table(attributes.chain(children).collect()),
    }
}
