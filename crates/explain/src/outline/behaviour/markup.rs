//! Tags and branches in HTML, in server-side templates, and in the templates of Vue and Svelte.

use std::sync::LazyLock;

use coderec_source::pattern::in_any_script;
use coderec_source::redact;
use coderec_syntax::{Kind, Node, Role, Span};
use regex::Regex;

/// Deeper elements are indented no further.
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

/// The matches that are no comments. Each pattern matches those too, in order to skip their content.
fn spans(pattern: &Regex, text: &str) -> Vec<Span> {
    pattern
        .find_iter(text)
        .filter(|found| !found.as_str().starts_with("<!--"))
        .map(|found| Span::new(found.start() as u32, found.end() as u32))
        .collect()
}

/// The opening tags of `<html>` and `<body>` that have attributes.
pub(super) fn documents(text: &str) -> Vec<Span> {
    spans(&DOCUMENT, text)
}

/// The conditions of Vue and Svelte.
pub(super) fn branches(text: &str) -> Vec<Span> {
    spans(&BRANCH, text)
}

/// Components and landmarks are the shape of a page. Other elements only lay it out.
fn is_structural(name: &str) -> bool {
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
        redact::clean(name)
    )
}

/// The render tree of a template, and where it stands.
pub(super) fn tree_of_template(text: &str) -> Option<(Span, String)> {
    let mut open: Vec<&str> = Vec::new();
    let mut lines = Vec::new();
    let mut span: Option<Span> = None;
    for groups in TAG.captures_iter(text) {
        let Some(name) = groups.get(2).map(|name| name.as_str()) else {
            continue;
        };
        let is_root = lines.is_empty() && name != "template";
        if !is_root && !is_structural(name) {
            continue;
        }
        let tag = groups.get_match();
        let start = span.map_or(tag.start() as u32, |span| span.start);
        span = Some(Span::new(start, tag.end() as u32));
        if &groups[1] == "/" {
            if let Some(depth) = open.iter().rposition(|outer| *outer == name) {
                open.truncate(depth);
            }
            continue;
        }
        lines.push(line(open.len(), name));
        if is_structural(name) && !tag.as_str().ends_with("/>") {
            open.push(name);
        }
    }
    Some((span?, lines.join("\n")))
}

/// The render tree of a JSX element.
pub(super) fn tree_of_element(root: Node) -> String {
    let mut open: Vec<Node> = Vec::new();
    let mut lines = Vec::new();
    for element in root.walk().filter(|node| node.kind() == Kind::Element) {
        open.retain(|outer| outer.after() > element.id());
        if let Some(name) = element.get(Role::Callee).map(Node::text)
            && (lines.is_empty() || is_structural(name))
        {
            lines.push(line(open.len(), name));
            open.push(element);
        }
    }
    lines.join("\n")
}
