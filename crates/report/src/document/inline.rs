//! The text of a block, and the functions that build it.

use coderec_source::Anchor;
use coderec_source::prose::thousands;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Inline {
    /// Plain text on one line.
    Text(String),
    Code {
        text: String,
        /// How a message wrote the span. With `None`, the renderer chooses.
        delimiter: Option<Delimiter>,
    },
    /// A place in the source.
    Anchor(Anchor),
    Strong(Spans),
    Emphasis(Spans),
    /// Words that stand in the source. The gates look for them at the anchor that follows.
    Quotation(Spans),
    Link {
        label: Spans,
        target: String,
    },
    Image {
        description: &'static str,
        target: &'static str,
    },
    /// See [`stored_markdown`].
    StoredMarkdown(String),
}

/// The backticks around a code span. A quotation keeps those of its author.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Delimiter {
    pub backticks: usize,
    /// Whether a space stands between the backticks and the code, on each side.
    pub is_padded: bool,
}

/// A run of text with its formatting.
///
/// A string converts to plain text, an [`Anchor`] to a place in the source, and `None` to nothing.
/// [`spans!`](crate::spans) joins any of those.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Spans(pub(super) Vec<Inline>);

/// Joins values that convert to [`Spans`].
#[macro_export]
macro_rules! spans {
    ($($part:expr),+ $(,)?) => {{
        let mut spans = $crate::document::Spans::new();
        $(spans.push($part);)+
        spans
    }};
}

impl Spans {
    pub fn new() -> Self {
        Self::default()
    }

    pub(super) fn of(inline: Inline) -> Self {
        Self(vec![inline])
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn push(&mut self, more: impl Into<Self>) {
        self.0.append(&mut more.into().0);
    }

    /// These spans, or `fallback` if there are none.
    pub fn or(self, fallback: impl Into<Self>) -> Self {
        if self.is_empty() {
            fallback.into()
        } else {
            self
        }
    }

    /// The words without their formatting. They are not redacted.
    pub fn to_plain(&self) -> String {
        let mut plain = String::new();
        for inline in &self.0 {
            match inline {
                Inline::Text(text) | Inline::Code { text, .. } | Inline::StoredMarkdown(text) => {
                    plain.push_str(text);
                }
                Inline::Anchor(anchor) => plain.push_str(&anchor.to_string()),
                Inline::Strong(content)
                | Inline::Emphasis(content)
                | Inline::Link { label: content, .. } => plain.push_str(&content.to_plain()),
                Inline::Quotation(content) => plain.push_str(&format!("“{}”", content.to_plain())),
                Inline::Image { description, .. } => plain.push_str(description),
            }
        }
        plain
    }
}

impl From<String> for Spans {
    fn from(mut text: String) -> Self {
        if text.is_empty() {
            return Self::new();
        }
        // Curly quotes are kept for quotations, which the gates look for in the source.
        if text.contains(['\n', '\t', '“', '”']) {
            text = text.replace(['\n', '\t'], " ").replace(['“', '”'], "\"");
        }
        Self::of(Inline::Text(text))
    }
}

impl From<&str> for Spans {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<&String> for Spans {
    fn from(text: &String) -> Self {
        text.clone().into()
    }
}

impl From<Anchor> for Spans {
    fn from(anchor: Anchor) -> Self {
        Self::of(Inline::Anchor(anchor))
    }
}

impl From<&Anchor> for Spans {
    fn from(anchor: &Anchor) -> Self {
        anchor.clone().into()
    }
}

impl<T: Into<Self>> From<Option<T>> for Spans {
    fn from(content: Option<T>) -> Self {
        content.map(Into::into).unwrap_or_default()
    }
}

/// Plain text. Where an `impl Into<Spans>` is taken, the string alone does the same.
pub fn text(text: impl Into<String>) -> Spans {
    text.into().into()
}

/// A name, a path or a short piece of code.
pub fn code(code: impl ToString) -> Spans {
    Spans::of(Inline::Code {
        text: code.to_string(),
        delimiter: None,
    })
}

pub fn strong(content: impl Into<Spans>) -> Spans {
    Spans::of(Inline::Strong(content.into()))
}

pub fn emphasis(content: impl Into<Spans>) -> Spans {
    Spans::of(Inline::Emphasis(content.into()))
}

/// Words that stand in the source at `anchor`, followed by that anchor.
pub fn quotation(words: &str, anchor: &Anchor) -> Spans {
    let words = Spans::of(Inline::Quotation(super::message(words)));
    spans![words, " ", anchor]
}

/// `target` is the relative address of another file of the output.
pub fn link(label: impl Into<Spans>, target: impl Into<String>) -> Spans {
    Spans::of(Inline::Link {
        label: label.into(),
        target: target.into(),
    })
}

pub fn image(description: &'static str, target: &'static str) -> Spans {
    Spans::of(Inline::Image {
        description,
        target,
    })
}

/// Markdown that was read from a page which users edit, and that goes back into the same page. It
/// is neither escaped nor redacted there, so nothing from the repository may be passed here.
pub fn stored_markdown(markdown: &str) -> Spans {
    if markdown.is_empty() {
        return Spans::new();
    }
    Spans::of(Inline::StoredMarkdown(markdown.to_owned()))
}

pub fn join(items: impl IntoIterator<Item: Into<Spans>>, separator: &str) -> Spans {
    let mut joined = Spans::new();
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            joined.push(separator);
        }
        joined.push(item);
    }
    joined
}

/// The first `limit` of `items` with commas between them, and how many more there are.
pub fn some_of(items: impl IntoIterator<Item: Into<Spans>>, limit: usize) -> Spans {
    let mut items = items.into_iter();
    let mut shown = join(items.by_ref().take(limit), ", ");
    let rest = items.count();
    if rest > 0 {
        shown.push(format!(" and {} more", thousands(rest)));
    }
    shown
}

/// A list item for each value that is not empty, with its label before it.
pub fn labelled<'l>(facts: impl IntoIterator<Item = (&'l str, Spans)>) -> Vec<Spans> {
    facts
        .into_iter()
        .filter(|(_, value)| !value.is_empty())
        .map(|(label, value)| spans![strong(spans![label, ":"]), " ", value])
        .collect()
}
