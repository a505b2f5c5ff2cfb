//! Lowers Blade templates. Their echoes, directives and PHP blocks become one flat PHP program.

use super::{Stencil, closing, find, included, quoted, span, span_of, word_end};
use crate::Kind;
use crate::lower::builder::{Builder, Lower};
use crate::lower::{front, php, sitter};

/// Words after `@` that are CSS, or whose parentheses do not hold expressions.
const IGNORED_DIRECTIVES: [&str; 7] = [
    "media",
    "supports",
    "import",
    "container",
    "layer",
    "for",
    "forelse",
];

/// The delimiters of regions that hold no code.
const LITERAL_REGIONS: [(&str, &str); 3] = [
    ("{{--", "--}}"),
    ("@{{", "}}"),
    ("@verbatim", "@endverbatim"),
];

/// The delimiters of regions that hold PHP.
const CODE_REGIONS: [(&str, &str); 4] = [
    ("{{", "}}"),
    ("{!!", "!!}"),
    ("<?php", "?>"),
    ("@php", "@endphp"),
];

pub(crate) fn lower(text: &str) -> Builder {
    let mut code = Stencil::of(text);
    let mut views = Vec::new();
    let mut at = 0;
    while let Some(found) = text.get(at..).and_then(|rest| rest.find(['{', '@', '<'])) {
        let start = at + found;
        let rest = &text[start..];
        // `@php(...)` is a directive with arguments, and has no `@endphp`.
        let opens = |(open, _): &(&str, &str)| rest.starts_with(open) && !rest.starts_with("@php(");
        at = start + 1;
        if let Some((open, close)) = LITERAL_REGIONS.into_iter().find(opens) {
            at = find(text, start + open.len(), close);
        } else if let Some((open, close)) = CODE_REGIONS.into_iter().find(opens) {
            at = find(text, start + open.len(), close);
            code.put(start, ";");
            code.keep(start + open.len()..at);
            code.put(at, "\n;");
        } else if rest.starts_with('@') && !text[..start].ends_with(char::is_alphanumeric) {
            let name = &text[at..word_end(text, at)];
            let open = text.len() - text[at + name.len()..].trim_start_matches(' ').len();
            if !text[open..].starts_with('(') {
                continue;
            }
            let Some(close) = closing(text, open) else {
                continue;
            };
            if name.starts_with("include") || ["extends", "component", "each"].contains(&name) {
                views.extend(quoted(&text[open + 1..close]).map(|view| span_of(text, view)));
            }
            if name == "foreach" || name == "forelse" {
                code.put(start, ";foreach");
                code.keep(open..close + 1);
            } else if !name.is_empty() && !IGNORED_DIRECTIVES.contains(&name) {
                // The arguments of any other directive become an array, which is valid PHP.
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
