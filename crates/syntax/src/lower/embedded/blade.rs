//! Blade: its echoes, directives and PHP blocks are made one program, with no nesting.

use super::{Stencil, closing, find, included, quoted, span, span_of, word_end};
use crate::Kind;
use crate::lower::builder::{Builder, Lower};
use crate::lower::{front, php, sitter};

/// Words after `@` that are CSS, or whose parentheses hold no expressions.
const SKIPPED: [&str; 7] = [
    "media",
    "supports",
    "import",
    "container",
    "layer",
    "for",
    "forelse",
];

pub(crate) fn lower(text: &str) -> Builder {
    let mut code = Stencil::of(text);
    let mut views = Vec::new();
    let mut at = 0;
    while let Some(found) = text.get(at..).and_then(|rest| rest.find(['{', '@', '<'])) {
        let start = at + found;
        let rest = &text[start..];
        let pairs = [
            ("{{--", "--}}"),
            ("@{{", "}}"),
            ("@verbatim", "@endverbatim"),
            ("{{", "}}"),
            ("{!!", "!!}"),
            ("<?php", "?>"),
            ("@php", "@endphp"),
        ];
        let pair = pairs
            .iter()
            .position(|(open, _)| rest.starts_with(open) && !rest.starts_with("@php("));
        at = start + 1;
        if let Some(index) = pair {
            let (open, close) = pairs[index];
            at = find(text, start + open.len(), close);
            if index >= 3 {
                code.put(start, ";");
                code.keep(start + open.len()..at);
                code.put(at, "\n;");
            }
        } else if rest.starts_with('@') && !text[..start].ends_with(char::is_alphanumeric) {
            let name = &text[at..word_end(text, at)];
            let open = text.len() - text[at + name.len()..].trim_start_matches(' ').len();
            let Some(close) = text[open..]
                .starts_with('(')
                .then(|| closing(text, open))
                .flatten()
            else {
                continue;
            };
            if name.starts_with("include") || ["extends", "component", "each"].contains(&name) {
                views.extend(quoted(&text[open + 1..close]).map(|view| span_of(text, view)));
            }
            if name == "foreach" || name == "forelse" {
                code.put(start, ";foreach");
                code.keep(open..close + 1);
            } else if !name.is_empty() && !SKIPPED.contains(&name) {
                code.put(start, ";");
                code.keep(open..close);
                code.put(open, "[");
                code.put(close, "]");
            }
            at = close;
        }
    }
    let tree = sitter::parse(
        &(code.finish() + "\n;"),
        tree_sitter_php::LANGUAGE_PHP_ONLY.into(),
    );
    let mut builder = Builder::default();
    builder.is_lenient = true;
    front::piece(builder, text, tree, php::rules, |f, root| {
        f.node(Kind::File, span(0..text.len()), |f| {
            f.lower(root);
            for view in views {
                included(f.builder(), view);
            }
        });
    })
}
