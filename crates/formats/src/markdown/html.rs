//! The links, ids and comments of the HTML in a document.

use std::ops::Range;

use coderec_source::text::Lines;
use html5gum::{DefaultEmitter, Token, Tokenizer};

use super::{Inline, Markdown, Parent};

/// A tag, or a line of a block of HTML.
pub(super) struct Fragment {
    pub bytes: Range<usize>,
    pub block: Range<usize>,
}

pub(super) fn read(text: &str, lines: &Lines, fragments: &[Fragment], markdown: &mut Markdown) {
    let Some(last) = fragments.last() else {
        return;
    };
    // A tag or a comment may span several fragments. So all are read at once, with spaces in place
    // of the Markdown between them, which keeps the offsets.
    let mut html = vec![b' '; last.bytes.end];
    for fragment in fragments {
        if let Some(place) = html.get_mut(fragment.bytes.clone()) {
            place.copy_from_slice(&text.as_bytes()[fragment.bytes.clone()]);
        }
    }
    let inline = |value: String, start: usize, end: usize| {
        let count = fragments.partition_point(|fragment| fragment.bytes.start <= start);
        Inline {
            text: value,
            line: lines.line_of(start),
            bytes: text.floor_char_boundary(start)..text.floor_char_boundary(end),
            block: fragments[count.saturating_sub(1)].block.clone(),
            parent: Parent::Text,
        }
    };
    let emitter = DefaultEmitter::<usize>::new_with_span();
    for token in Tokenizer::new_with_emitter(html.as_slice(), emitter).flatten() {
        match token {
            Token::StartTag(tag) => {
                for (name, value) in &tag.attributes {
                    let found = match (tag.name.as_slice(), name.as_slice()) {
                        (b"a", b"href") | (b"img", b"src") => &mut markdown.links,
                        (_, b"id" | b"name") => &mut markdown.ids,
                        _ => continue,
                    };
                    let written = String::from_utf8_lossy(&value.value).into_owned();
                    // JSX computes the value of `src={logo}`.
                    if !written.starts_with('{') {
                        found.push(inline(written, value.span.start, value.span.end));
                    }
                }
            }
            Token::Comment(comment) => {
                let written = text.get(comment.span.start..comment.span.end);
                if let Some(written) = written.filter(|written| written.starts_with("<!--")) {
                    let comment = inline(written.to_owned(), comment.span.start, comment.span.end);
                    markdown.comments.push(comment);
                }
            }
            _ => {}
        }
    }
    markdown.links.sort_by_key(|link| link.bytes.start);
    markdown.ids.sort_by_key(|id| id.bytes.start);
}
