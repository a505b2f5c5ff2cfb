//! Lowers Django, Jinja and Go templates, but only the names in them: other templates, tags,
//! filters and members.

use super::{find, identifiers, included, quoted, span, span_of};
use crate::lower::builder::{Builder, Lower};
use crate::{Flags, Kind, Role, Span, Tag};

pub(crate) fn lower(text: &str) -> Builder {
    let mut builder = Builder::default();
    builder.node(Kind::File, span(0..text.len()), |builder| {
        let mut at = find(text, 0, "{");
        while at < text.len() {
            let close = [("{{", "}}"), ("{%", "%}"), ("{#", "#}")]
                .into_iter()
                .find(|(open, _)| text[at..].starts_with(open));
            let end = close.map_or(at + 1, |(_, close)| find(text, at + 2, close));
            let inside = text
                .get(at + 2..end)
                .unwrap_or_default()
                .trim_matches([' ', '-', '\n', '\t']);
            let skipped = match close {
                Some(("{%", _)) if inside.starts_with("comment") => find(text, end, "endcomment"),
                Some((open @ ("{{" | "{%"), _))
                    if end < text.len() && !inside.starts_with("/*") =>
                {
                    tag(builder, text, inside, open == "{%");
                    end
                }
                // In a script or a style, a `{#` that is never closed is not a comment.
                _ if end == text.len() && !text[at..].starts_with("{{") => at + 1,
                _ => end,
            };
            at = find(text, skipped, "{");
        }
    });
    builder
}

fn call(builder: &mut Builder, name: Span, is_member: bool) {
    builder.node(Kind::Call, name, |builder| {
        builder.role(Role::Callee, |builder| {
            if is_member {
                builder.node(Kind::Member, name, |builder| {
                    builder.leaf_as(
                        Role::Receiver,
                        Kind::Opaque,
                        Span::new(name.start, name.start),
                    );
                    builder.leaf_as(Role::Name, Kind::Key, name);
                })
            } else {
                builder.leaf(Kind::Name, name)
            }
        });
    });
}

fn tag(builder: &mut Builder, text: &str, inside: &str, is_statement: bool) {
    let (verb, rest) = inside
        .split_once(char::is_whitespace)
        .unwrap_or((inside, &inside[inside.len()..]));
    let define = |builder: &mut Builder, name: Span| {
        builder.node(Kind::Function, span_of(text, inside), |builder| {
            builder.flag(Flags::PUBLIC);
            builder.leaf_as(Role::Name, Kind::Key, name);
        });
    };
    match (
        verb,
        is_statement,
        quoted(rest).map(|name| span_of(text, name)),
    ) {
        ("extends" | "include" | "import" | "from", true, Some(name)) => included(builder, name),
        ("load", true, _) => {
            for library in identifiers(text, rest.rsplit(" from ").next().unwrap_or(rest)) {
                builder.node(Kind::Import, library, |builder| {
                    builder.leaf_as(Role::Source, Kind::Key, library);
                    builder.tagged(Kind::ImportItem, Tag::Glob, library, |_| {});
                });
            }
        }
        ("macro", true, _) => {
            if let Some(name) = identifiers(text, rest).next() {
                define(builder, name);
            }
        }
        ("define" | "block", false, Some(name)) => define(builder, name),
        ("template", false, Some(name)) => call(builder, name, false),
        _ => {}
    }
    // Splitting at quotes alternates between code and strings, so every second part is skipped.
    for code in inside.split(['"', '\'', '`']).step_by(2) {
        for name in identifiers(text, code) {
            let before = &text[..name.start as usize];
            let after = &text[name.end as usize..];
            let is_first = is_statement && name.start == span_of(text, inside).start;
            if before.ends_with('.') {
                call(builder, name, true);
            } else if is_first
                || before.trim_end_matches(' ').ends_with('|')
                || after.starts_with('(') && verb != "macro"
            {
                call(builder, name, false);
            }
        }
    }
}
