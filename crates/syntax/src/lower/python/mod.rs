//! Python, through ruff's parser.

mod expressions;
mod statements;

use ruff_python_ast::PySourceType;
use ruff_python_ast::token::TokenKind;
use ruff_text_size::{Ranged, TextRange};

use super::builder::{Builder, Lower};
use crate::{Kind, Span};

struct Python<'s> {
    builder: Builder,
    text: &'s str,
    /// Whether the statements being lowered are directly in the body of a class.
    in_class: bool,
}

impl Lower for Python<'_> {
    fn builder(&mut self) -> &mut Builder {
        &mut self.builder
    }
}

impl From<TextRange> for Span {
    fn from(range: TextRange) -> Self {
        Self::new(range.start().into(), range.end().into())
    }
}

pub(crate) fn lower(text: &str) -> Builder {
    let mut builder = Builder::default();
    if !builder.admits(text, crate::Family::Python) {
        return builder;
    }
    let parsed = ruff_python_parser::parse_unchecked_source(text, PySourceType::Python);
    let mut python = Python {
        builder,
        text,
        in_class: false,
    };
    for token in parsed
        .tokens()
        .iter()
        .filter(|token| token.kind() == TokenKind::Comment)
    {
        python.builder.comment(token.range().into());
    }
    for error in parsed.errors() {
        python.builder.error(error.location.start().into());
    }
    python.node(Kind::File, Span::new(0, text.len() as u32), |python| {
        python.documented(parsed.suite())
    });
    python.builder
}
