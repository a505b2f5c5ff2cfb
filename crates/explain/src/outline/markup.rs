//! Tags and branches in HTML, in server-side templates, and in the templates of Vue and Svelte.

use std::sync::LazyLock;

use coderec_source::pattern::in_any_script;
use coderec_syntax::{Kind, Node, Role, Span};
use regex::Regex;

const MAX_DEPTH: usize = 24;

/// What may stand in a tag, where a `>` in quotes or in a template's code does not end it.
const INSIDE: &str = r#"(?:<%.*?%>|\{\{.*?\}\}|\{[^{}]*\}|"[^"]*"|[^>"])"#;

static DOCUMENT: LazyLock<Regex> =
    LazyLock::new(|| in_any_script(&format!(r"(?s)<!--.*?-->|<(?:html|body)\s{INSIDE}+>")));
static TAG: LazyLock<Regex> = LazyLock::new(|| {
    in_any_script(&format!(
        r"(?s)<!--.*?-->|<script\b.*?</script>|<style\b.*?</style>|<(/?)([A-Za-z][\w.:-]*){INSIDE}*>"
    ))
});
static BRANCH: LazyLock<Regex> = LazyLock::new(|| {
    in_any_script(
        r#"(?s)<!--.*?-->|\bv-(?:if|else-if|show)="[^"]*"|\{(?:#|:else )if\s(?:[^{}]|\{[^{}]*\})*\}"#,
    )
});

fn spans(pattern: &Regex, text: &str) -> Vec<Span> {
    let found = pattern
        .find_iter(text)
        .filter(|it| !it.as_str().starts_with("<!--"));
    found
        .map(|it| Span::new(it.start() as u32, it.end() as u32))
        .collect()
}

/// The opening tags of `<html>` and `<body>` that have attributes.
pub(crate) fn documents(text: &str) -> Vec<Span> {
    spans(&DOCUMENT, text)
}

pub(crate) fn branches(text: &str) -> Vec<Span> {
    spans(&BRANCH, text)
}

/// Components and landmarks are the shape of a page. Other elements only lay it out.
fn is_telling(name: &str) -> bool {
    const LANDMARKS: [&str; 11] = [
        "html", "head", "body", "header", "main", "footer", "nav", "aside", "form", "slot",
        "article",
    ];
    name.contains(|c: char| c.is_uppercase() || c == '-' || c == '.') || LANDMARKS.contains(&name)
}

fn line(depth: usize, name: &str) -> String {
    format!(
        "{}<{}>",
        "  ".repeat(depth.min(MAX_DEPTH)),
        coderec_source::redact::clean(name)
    )
}

/// The render tree of a template, and where it stands.
pub(crate) fn tree(text: &str) -> Option<(Span, String)> {
    let mut open = Vec::<&str>::new();
    let mut lines = Vec::new();
    let mut span = None::<Span>;
    for groups in TAG.captures_iter(text) {
        let Some(name) = groups
            .get(2)
            .map(|it| it.as_str())
            .filter(|name| is_telling(name) || lines.is_empty() && *name != "template")
        else {
            continue;
        };
        let whole = groups.get_match();
        span = Some(Span::new(
            span.map_or(whole.start() as u32, |it| it.start),
            whole.end() as u32,
        ));
        if &groups[1] == "/" {
            open.truncate(
                open.iter()
                    .rposition(|it| *it == name)
                    .unwrap_or(open.len()),
            );
        } else {
            lines.push(line(open.len(), name));
            open.extend((is_telling(name) && !whole.as_str().ends_with("/>")).then_some(name));
        }
    }
    Some((span?, lines.join("\n")))
}

/// The render tree of a JSX element.
pub(crate) fn outline(element: Node) -> String {
    let mut open = Vec::<Node>::new();
    let mut lines = Vec::new();
    for node in element.walk().filter(|it| it.kind() == Kind::Element) {
        while open.pop_if(|it| it.after() <= node.id()).is_some() {}
        if let Some(name) = node
            .get(Role::Callee)
            .map(Node::text)
            .filter(|name| is_telling(name) || lines.is_empty())
        {
            lines.push(line(open.len(), name));
            open.push(node);
        }
    }
    lines.join("\n")
}
