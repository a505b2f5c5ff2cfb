//! The trees of the files that are looked into, each loaded once for all threads.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use coderec_source::text::Lines;
use coderec_source::{Anchor, prose, redact};
use coderec_syntax::{Family, Node, NodeId, Span};

use crate::{Body, FileId, Project};

/// A function, by its file and its node.
pub type FunctionId = (FileId, NodeId);

/// A parsed file.
pub struct Unit {
    pub id: FileId,
    pub path: String,
    pub family: Family,
    pub body: Body,
    lines: Lines,
    secrets: Arc<[Range<usize>]>,
}

impl Unit {
    /// Loads the tree of a file; `None` if it is in no language or cannot be parsed.
    pub(crate) fn load(project: &Project, id: FileId) -> Option<Self> {
        let family = project[id].family()?;
        let body = project.body(id)?;
        Some(Self {
            id,
            path: project[id].path.clone(),
            family,
            lines: Lines::new(body.text()),
            secrets: project.secrets(id, body.text()),
            body,
        })
    }

    pub fn site(&self, node: NodeId) -> Site<'_> {
        Site {
            unit: self,
            node: self.body.node(node),
        }
    }

    pub fn line(&self, span: Span) -> u32 {
        self.lines.line_of(span.start as usize)
    }

    /// The first character of a line that is not whitespace.
    pub fn span_of(&self, line: u32) -> Option<Span> {
        let bytes = self.lines.bytes_of(line, line)?;
        let start = (bytes.end - self.body.text()[bytes].trim_start().len()) as u32;
        Some(Span::new(start, start + 1))
    }

    pub fn anchor(&self, span: Span) -> Anchor {
        let (first, last) = self.lines.lines_of(span.range());
        Anchor::new(&self.path, first, last)
    }

    /// The text of `span`, with its secrets masked.
    pub fn excerpt(&self, span: Span) -> String {
        redact::excerpt(self.body.text(), &self.secrets, span.range())
    }

    /// The excerpt of `span` on one line, cut after `max_bytes`.
    pub fn brief(&self, span: Span, max_bytes: usize) -> String {
        prose::cut(&prose::flat_code(&self.excerpt(span)), max_bytes)
    }

    /// The content of a string literal, with its secrets masked. An unknown escape stays as it is
    /// written.
    pub fn string<'n>(&self, node: Node<'n>) -> Option<Cow<'n, str>> {
        const QUOTES: [char; 2] = ['"', '\''];
        let content = match node.string() {
            Some(content) => content,
            None => {
                let inner = node.text().strip_prefix(QUOTES)?.strip_suffix(QUOTES)?;
                inner.into()
            }
        };
        let span = node.span().range();
        let passed = self
            .secrets
            .partition_point(|secret| secret.end <= span.start);
        let next = self.secrets.get(passed);
        if next.is_none_or(|secret| secret.start >= span.end) {
            return Some(content);
        }
        // With escapes, the content is not a part of the text, and the secret's place in it is not
        // known.
        let Some(offset) = node.text().find(&*content) else {
            return Some(redact::MASK.into());
        };
        let start = span.start + offset;
        let bytes = start..start + content.len();
        Some(redact::excerpt(self.body.text(), &self.secrets, bytes).into())
    }

    /// Whether the byte at `offset` is inside a comment.
    pub fn is_comment(&self, offset: u32) -> bool {
        let comments = self.body.comments();
        let started = comments.partition_point(|comment| comment.start <= offset);
        comments[..started]
            .last()
            .is_some_and(|comment| offset < comment.end)
    }
}

/// A [`Unit`] for each file, loaded when it is first asked for.
pub struct Units(Vec<OnceLock<Option<Box<Unit>>>>);

impl Units {
    pub fn new(project: &Project) -> Self {
        Self(project.files().map(|_| OnceLock::new()).collect())
    }

    pub fn get(&self, project: &Project, id: FileId) -> Option<&Unit> {
        self.0[id.index()]
            .get_or_init(|| Unit::load(project, id).map(Box::new))
            .as_deref()
    }
}

/// A node, with the file that it is in.
#[derive(Clone, Copy)]
pub struct Site<'g> {
    pub unit: &'g Unit,
    pub node: Node<'g>,
}

impl<'g> Site<'g> {
    pub fn key(self) -> (FileId, NodeId) {
        (self.unit.id, self.node.id())
    }

    /// Another node of the same file.
    pub fn with(self, node: Node<'g>) -> Self {
        Self { node, ..self }
    }

    /// Whether `inner` is this node or lies below it.
    pub fn contains(self, inner: NodeId) -> bool {
        (self.node.id()..self.node.after()).contains(&inner)
    }

    /// The nodes from the root of the file down to this one.
    pub fn path_from_root(self) -> Vec<Self> {
        let inward = |outer: &Self| {
            let mut children = outer.node.children().map(|child| self.with(child));
            children.find(|child| child.contains(self.node.id()))
        };
        std::iter::successors(Some(self.with(self.unit.body.root())), inward).collect()
    }

    pub fn line(self) -> u32 {
        self.unit.line(self.node.span())
    }

    pub fn anchor(self) -> Anchor {
        self.unit.anchor(self.node.span())
    }

    pub fn brief(self, max_bytes: usize) -> String {
        self.unit.brief(self.node.span(), max_bytes)
    }
}
