//! CSS custom properties, the variables of Sass and Less, and the theme of Tailwind.

use std::sync::LazyLock;

use coderec_facts::Facts;
use coderec_semantic::{FileId, Text};
use coderec_source::{Anchor, path, prose};
use coderec_syntax::{Kind, Node, Role, Span};
use regex::Regex;

/// A longer value is a picture or a font.
const MAX_VALUE_BYTES: usize = 400;
const MAX_SELECTOR_BYTES: usize = 80;

/// One piece of a style sheet: a comment, a string, an interpolation, a brace, a semicolon, or a
/// variable with its name and its value as groups.
static PIECE: LazyLock<Regex> = LazyLock::new(|| {
    let value = r#"(?:"[^"\n]*"|'[^'\n]*'|#\{[^{}]*\}|url\([^()]*\)|[^;{}"'])+"#;
    let source = format!(
        r#"(?s)/\*.*?\*/|(?:^|\s)//[^\n]*|"[^"\n]*"|#\{{[^{{}}]*\}}|((?:--|[$@])[\w-]+)[ \t]*:\s*({value})|[{{}};]"#
    );
    Regex::new(&source).expect("a valid pattern")
});

#[derive(Debug)]
pub struct Token {
    pub name: String,
    /// On one line.
    pub value: String,
    /// The selector that it is set under. There is none at the top of a file.
    pub selector: String,
    pub anchor: Anchor,
}

impl Token {
    /// The token whose declaration begins at `start`, unless its value is empty or too long.
    fn new(text: &Text, name: String, start: u32, value: Span, selector: String) -> Option<Self> {
        let anchor = text.anchor(Span::new(start, value.end));
        let value = text.flat(value).text;
        if value.is_empty() || value.len() > MAX_VALUE_BYTES {
            return None;
        }
        Some(Self {
            name,
            value,
            selector,
            anchor,
        })
    }
}

pub(crate) fn of_file(facts: Facts, id: FileId, text: &Text) -> Vec<Token> {
    let file = &facts.project()[id];
    let mut tokens = Vec::new();
    if matches!(path::extension(&file.path), "css" | "scss" | "less") {
        tokens = of_styles(text, 0);
    } else if file.is_source() && file.is_embedded() {
        if let Some(tag) = text.raw().find("\n<style")
            && let Some(length) = text.raw()[tag..].find('>')
        {
            tokens = of_styles(text, tag + length + 1);
        }
    } else if path::name(&file.path).starts_with("tailwind.config.")
        && let Some(unit) = facts.unit(id)
        && let Some(theme) = unit.body.root().walk().find_map(theme)
    {
        add_theme(text, theme, "theme", &mut tokens);
    }
    tokens
}

/// The variables of the style sheet that starts at `offset`.
fn of_styles(text: &Text, offset: usize) -> Vec<Token> {
    let styles = &text.raw()[offset..];
    let span = |start: usize, end: usize| Span::new((offset + start) as u32, (offset + end) as u32);
    let mut selectors: Vec<Span> = Vec::new();
    let mut statement_start = 0;
    let mut tokens = Vec::new();
    for groups in PIECE.captures_iter(styles) {
        let piece = groups.get_match();
        if let (Some(name), Some(value)) = (groups.get(1), groups.get(2)) {
            let starts_statement = styles[statement_start..name.start()].trim().is_empty();
            let is_selector = styles[piece.end()..].starts_with('{');
            // A variable of Sass or Less is local to its block.
            let is_global = selectors.is_empty() || name.as_str().starts_with("--");
            if starts_statement && !is_selector && is_global {
                let nested: Vec<String> = selectors
                    .iter()
                    .map(|selector| text.flat(*selector).text)
                    .collect();
                let selector = prose::cut(&nested.join(" "), MAX_SELECTOR_BYTES);
                let name = span(name.start(), name.end());
                let value = span(
                    value.start(),
                    value.start() + value.as_str().trim_end().len(),
                );
                tokens.extend(Token::new(
                    text,
                    text.excerpt(name),
                    name.start,
                    value,
                    selector,
                ));
            }
            continue;
        }
        match piece.as_str() {
            "{" => selectors.push(span(statement_start, piece.start())),
            "}" => {
                selectors.pop();
            }
            // A string or an interpolation is part of the statement around it.
            other if other.starts_with(['"', '#']) => continue,
            _ => {}
        }
        statement_start = piece.end();
    }
    tokens
}

/// The value of `node`, if that is the entry `theme`.
fn theme(node: Node<'_>) -> Option<Node<'_>> {
    if matches!(node.kind(), Kind::Pair | Kind::Export) && node.name() == Some("theme") {
        node.get(Role::Value)
    } else {
        None
    }
}

/// Adds each value of a nested table under its dotted path.
fn add_theme(text: &Text, table: Node, prefix: &str, tokens: &mut Vec<Token>) {
    for pair in table.children() {
        let (Some(key), Some(value)) = (pair.get(Role::Name), pair.get(Role::Value)) else {
            continue;
        };
        let name = match text.excerpt(key.span()).as_str() {
            "extend" => prefix.to_owned(),
            key => format!("{prefix}.{}", key.trim_matches(['"', '\''])),
        };
        if value.kind() == Kind::Map {
            add_theme(text, value, &name, tokens);
        } else {
            tokens.extend(Token::new(
                text,
                name,
                pair.span().start,
                value.span(),
                String::new(),
            ));
        }
    }
}
