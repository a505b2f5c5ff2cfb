//! CSS custom properties, the variables of Sass and Less, and the theme of Tailwind.

use std::sync::LazyLock;

use coderec_semantic::{FileId, Text};
use coderec_source::{Anchor, path, prose};
use coderec_syntax::{Kind, Node, Role, Span};
use regex::Regex;

use coderec_facts::Facts;

/// A longer value is a picture or a font.
const MAX_VALUE: usize = 400;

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

fn token(text: &Text, name: String, start: u32, value: Span, selector: String) -> Option<Token> {
    let anchor = text.anchor(Span::new(start, value.end));
    let value = text.flat(value).text;
    (value.len() <= MAX_VALUE && !value.is_empty()).then_some(Token {
        name,
        value,
        selector,
        anchor,
    })
}

fn of_styles(text: &Text, from: usize) -> Vec<Token> {
    let mut open = Vec::<Span>::new();
    let mut start = from;
    let mut tokens = Vec::new();
    let span = |start: usize, end: usize| Span::new((from + start) as u32, (from + end) as u32);
    for groups in PIECE.captures_iter(&text.raw()[from..]) {
        let whole = groups.get_match();
        match (whole.as_str(), groups.get(1).zip(groups.get(2))) {
            ("{", _) => open.push(Span::new(start as u32, (from + whole.start()) as u32)),
            ("}", _) => _ = open.pop(),
            (_, Some((name, value))) => {
                let starts_statement = text.raw()[start..from + name.start()].trim().is_empty();
                let is_selector = text.raw()[from + whole.end()..].starts_with('{');
                if starts_statement
                    && !is_selector
                    && (open.is_empty() || name.as_str().starts_with("--"))
                {
                    let selector = open
                        .iter()
                        .map(|it| text.flat(*it).text)
                        .collect::<Vec<_>>()
                        .join(" ");
                    let name = span(name.start(), name.end());
                    let value = span(
                        value.start(),
                        value.start() + value.as_str().trim_end().len(),
                    );
                    tokens.extend(token(
                        text,
                        text.excerpt(name),
                        name.start,
                        value,
                        prose::cut(&selector, 80),
                    ));
                }
                continue;
            }
            (other, _) if other.starts_with(['"', '#']) => continue,
            _ => {}
        }
        start = from + whole.end();
    }
    tokens
}

fn of_theme(text: &Text, table: Node, names: &str, tokens: &mut Vec<Token>) {
    for (pair, (key, value)) in table
        .children()
        .filter_map(|it| Some((it, it.get(Role::Name).zip(it.get(Role::Value))?)))
    {
        let key = text.excerpt(key.span());
        let name = if key == "extend" {
            names.to_owned()
        } else {
            format!("{names}.{}", key.trim_matches(['"', '\'']))
        };
        match value.kind() {
            Kind::Map => of_theme(text, value, &name, tokens),
            _ => tokens.extend(token(
                text,
                name,
                pair.span().start,
                value.span(),
                String::new(),
            )),
        }
    }
}

pub(crate) fn of_file(facts: Facts, file: FileId, text: &Text) -> Vec<Token> {
    let project = &facts.graph.project;
    let mut tokens = Vec::new();
    match path::extension(&project[file].path) {
        "css" | "scss" | "less" => return of_styles(text, 0),
        "vue" | "svelte" => {
            let start = text
                .raw()
                .find("\n<style")
                .and_then(|at| Some(at + text.raw()[at..].find('>')? + 1));
            return start
                .map(|start| of_styles(text, start))
                .unwrap_or_default();
        }
        _ if path::name(&project[file].path).starts_with("tailwind.config.") => {
            let nodes = facts
                .units
                .get(project, file)
                .into_iter()
                .flat_map(|unit| unit.body.root().walk());
            let theme = nodes
                .filter(|it| {
                    matches!(it.kind(), Kind::Pair | Kind::Export) && it.name() == Some("theme")
                })
                .find_map(|it| it.get(Role::Value));
            if let Some(theme) = theme {
                of_theme(text, theme, "theme", &mut tokens);
            }
        }
        _ => {}
    }
    tokens
}
