//! Lowers Vue and Svelte components. The script blocks form one module, and the template becomes a
//! function in it.

use super::{Stencil, closing, element, find, identifiers, span, span_of};
use crate::lower::builder::{Builder, Lower};
use crate::lower::script;
use crate::{Dialect, Kind, Role, Span, Tag};

/// A piece of code in the markup.
enum MarkupPiece<'t> {
    Expression(&'t str),
    Component(&'t str),
    /// Names that the template declares and, for a loop, the expression that it iterates over.
    Variables(&'t str, Option<&'t str>),
}

struct ComponentScanner<'t> {
    text: &'t str,
    is_svelte: bool,
    scripts: Stencil<'t>,
    grammar: Dialect,
    pieces: Vec<MarkupPiece<'t>>,
}

pub(crate) fn lower(text: &str, dialect: Dialect) -> Builder {
    let is_svelte = dialect == Dialect::Svelte;
    let mut scan = ComponentScanner {
        text,
        is_svelte,
        scripts: Stencil::of(text),
        grammar: Dialect::JavaScript,
        pieces: Vec::new(),
    };
    scan.markup();
    let mut builder = Builder::default();
    builder.node(Kind::File, span(0..text.len()), |builder| {
        // The component is the default export, whether the script says so or not.
        if !script::program(builder, &scan.scripts.finish(), scan.grammar, is_svelte) {
            builder.node(Kind::Export, Span::default(), |builder| {
                builder.leaf_as(Role::Value, Kind::Opaque, Span::default())
            });
        }
        builder.is_lenient = true;
        builder.node(Kind::Lambda, span(0..text.len()), |builder| {
            builder.role(Role::Body, |builder| {
                builder.node(Kind::Block, span(0..text.len()), |builder| {
                    for piece in scan.pieces.iter() {
                        add(builder, text, piece, is_svelte);
                    }
                });
            });
        });
    });
    builder
}

fn add(builder: &mut Builder, text: &str, piece: &MarkupPiece, is_svelte: bool) {
    let value = |builder: &mut Builder, code: &str| {
        script::fragment(builder, text, span_of(text, code), is_svelte)
    };
    match *piece {
        MarkupPiece::Expression(code) => builder.node(Kind::List, span_of(text, code), |builder| {
            value(builder, code)
        }),
        MarkupPiece::Component(name) => element(builder, text, name),
        MarkupPiece::Variables(names, items) => {
            for (at, name) in identifiers(text, names).enumerate() {
                builder.tagged(Kind::Var, Tag::Each, name, |builder| {
                    // Only a plain first name takes the items. For a destructuring pattern, the
                    // expression is just evaluated.
                    if at == 0 {
                        let role = if names.contains(['{', '[']) {
                            Role::Init
                        } else {
                            Role::Value
                        };
                        builder.each(role, items, value);
                    }
                    builder.leaf_as(Role::Target, Kind::Binding, name);
                });
            }
        }
    }
}

impl<'t> ComponentScanner<'t> {
    fn markup(&mut self) {
        let text = self.text;
        let mut at = 0;
        while let Some(found) = text.get(at..).and_then(|rest| rest.find(['<', '{'])) {
            let start = at + found;
            let rest = &text[at + found..];
            at = match rest.as_bytes() {
                [b'<', b'!', b'-', b'-', ..] => find(text, start, "-->"),
                [b'<', first, ..] if first.is_ascii_alphabetic() => self.tag(start),
                [b'{', ..] if self.is_svelte => self.braces(start),
                [b'{', b'{', ..] => {
                    let end = find(text, start, "}}").max(start + 2);
                    self.pieces
                        .push(MarkupPiece::Expression(&text[start + 2..end]));
                    end
                }
                _ => start + 1,
            };
        }
    }

    /// Reads the tag that starts at `start`. Returns where it ends.
    fn tag(&mut self, start: usize) -> usize {
        let text = self.text;
        let word = |from: usize| {
            text[from..]
                .split(|c: char| c.is_whitespace() || "=>/{\"'".contains(c))
                .next()
                .unwrap_or_default()
        };
        let name = word(start + 1);
        if name.starts_with(char::is_uppercase)
            || name.contains('.')
            || name.contains('-') && !self.is_svelte
        {
            self.pieces.push(MarkupPiece::Component(name));
        }
        let mut at = start + 1 + name.len();
        let mut key = "";
        while let Some(next) = text
            .get(at..)
            .and_then(|rest| rest.chars().next())
            .filter(|c| *c != '>')
        {
            at = match next {
                '{' if self.is_svelte => self.braces(at),
                '"' | '\'' => {
                    let end = find(text, at + 1, &text[at..=at]);
                    self.attribute(name, key, &text[at + 1..end]);
                    end + 1
                }
                _ if word(at).is_empty() => at + next.len_utf8(),
                _ => {
                    key = word(at);
                    // Svelte's `use:name|modifier` and the like refer to a function.
                    if self.is_svelte
                        && let Some((verb, action)) = key.split_once(':')
                        && ["use", "transition", "in", "out", "animate"].contains(&verb)
                    {
                        let function = action.split('|').next().unwrap_or(action);
                        self.pieces.push(MarkupPiece::Expression(function));
                    }
                    at + key.len()
                }
            };
        }
        if !matches!(name, "script" | "style") || at >= text.len() || text[..at].ends_with('/') {
            return at;
        }
        let end = find(text, at, &format!("</{name}"));
        // An indented `<script>` belongs to the component only if no `<template>` is open around
        // it.
        let before = &text[..start];
        let is_top = start == 0
            || before.ends_with('\n')
            || before.trim_end().ends_with("</template>")
                && before.matches("<template").count() == before.matches("</template").count();
        if name == "script" && !text[start..at].contains("json") && is_top {
            self.scripts.keep(at + 1..end);
            self.scripts.put(end, "\n;");
        }
        end
    }

    fn attribute(&mut self, tag: &str, key: &str, value: &'t str) {
        match key {
            "lang" if tag == "script" && value.starts_with("ts") => {
                self.grammar = if value == "tsx" {
                    Dialect::Tsx
                } else {
                    Dialect::TypeScript
                };
            }
            _ if self.is_svelte => {
                let mut at = span_of(self.text, value).start as usize;
                let end = span_of(self.text, value).end as usize;
                while let Some(open) = self.text.get(at..end).and_then(|rest| rest.find('{')) {
                    at = self.braces(at + open);
                }
            }
            "v-for" => {
                let parts = value
                    .split_once(" in ")
                    .or_else(|| value.split_once(" of "));
                self.pieces
                    .extend(parts.map(|(names, items)| MarkupPiece::Variables(names, Some(items))));
            }
            _ if key.starts_with('#') || key.starts_with("v-slot") || key == "slot-scope" => {
                self.pieces.push(MarkupPiece::Variables(value, None))
            }
            _ if key.starts_with([':', '@']) || key.starts_with("v-") => {
                self.pieces.push(MarkupPiece::Expression(value))
            }
            _ => {}
        }
    }

    /// Reads one of Svelte's `{…}`. Returns where it ends.
    fn braces(&mut self, open: usize) -> usize {
        let Some(close) = closing(self.text, open) else {
            return open + 1;
        };
        let inside = self.text[open + 1..close].trim();
        let (verb, rest) = if inside.starts_with(['#', ':', '@', '/']) {
            inside
                .split_once(char::is_whitespace)
                .unwrap_or((inside, &inside[inside.len()..]))
        } else {
            ("", inside.trim_start_matches("..."))
        };
        let parted = |separator| rest.split_once(separator);
        match (
            verb,
            parted(" as ").or(parted(" then ")).or(parted(" catch ")),
        ) {
            ("#each", Some((items, names))) => self.pieces.push(MarkupPiece::Variables(
                names.split(" (").next().unwrap_or(names),
                Some(items),
            )),
            ("#await", Some((promise, names))) => self.pieces.extend([
                MarkupPiece::Expression(promise),
                MarkupPiece::Variables(names, None),
            ]),
            (":then" | ":catch" | "#snippet", _) => {
                self.pieces.push(MarkupPiece::Variables(rest, None))
            }
            ("@const", _) => {
                self.pieces
                    .extend(parted("=").into_iter().flat_map(|(names, value)| {
                        [
                            MarkupPiece::Expression(value),
                            MarkupPiece::Variables(names, None),
                        ]
                    }))
            }
            _ if rest.is_empty() => {}
            _ => self
                .pieces
                .push(MarkupPiece::Expression(rest.trim_start_matches("if "))),
        }
        close + 1
    }
}
