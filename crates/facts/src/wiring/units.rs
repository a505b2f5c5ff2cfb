//! The trees of the files that are looked into, each loaded once for all threads.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use coderec_semantic::{Body, FileId, Project};
use coderec_source::text::Lines;
use coderec_source::{Anchor, prose, redact};
use coderec_syntax::{Family, Node, Span};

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
    pub fn line(&self, span: Span) -> u32 {
        self.lines.line_of(span.start as usize)
    }

    /// The first character of a line that is no blank.
    pub fn span_of(&self, line: u32) -> Option<Span> {
        let bytes = self.lines.bytes_of(line, line)?;
        let start = (bytes.end - self.body.text()[bytes].trim_start().len()) as u32;
        Some(Span::new(start, start + 1))
    }

    pub fn anchor(&self, span: Span) -> Anchor {
        let (first, last) = self.lines.lines_of(span.range());
        Anchor::new(&self.path, first, last)
    }

    /// The text of `span`, fit to be shown.
    pub fn excerpt(&self, span: Span) -> String {
        redact::excerpt(self.body.text(), &self.secrets, span.range())
    }

    /// The same on one line, and cut after `most` bytes.
    pub fn brief(&self, span: Span, most: usize) -> String {
        prose::cut(&prose::flat_code(&self.excerpt(span)), most)
    }

    /// The content of a literal, with its secrets masked. An escape that is not known stays as it
    /// is written.
    pub(crate) fn string<'n>(&self, node: Node<'n>) -> Option<Cow<'n, str>> {
        let span = node.span().range();
        let quotes = ['"', '\''];
        let content = node.string().or_else(|| {
            Some(
                node.text()
                    .strip_prefix(quotes)?
                    .strip_suffix(quotes)?
                    .into(),
            )
        })?;
        let next = self
            .secrets
            .get(self.secrets.partition_point(|it| it.end <= span.start));
        if next.is_none_or(|secret| secret.start >= span.end) {
            return Some(content);
        }
        // With escapes, the content is not a part of the text, and the secret's place in it is not
        // known.
        let Some(offset) = node.text().find(&*content) else {
            return Some(redact::MASK.into());
        };
        let start = span.start + offset;
        Some(
            redact::excerpt(
                self.body.text(),
                &self.secrets,
                start..start + content.len(),
            )
            .into(),
        )
    }

    pub fn is_comment(&self, at: u32) -> bool {
        let comments = self.body.comments();
        comments[..comments.partition_point(|it| it.start <= at)]
            .last()
            .is_some_and(|it| at < it.end)
    }
}

pub struct Units(Vec<OnceLock<Option<Box<Unit>>>>);

impl Units {
    pub fn new(project: &Project) -> Self {
        Self(project.files().map(|_| OnceLock::new()).collect())
    }

    pub fn get(&self, project: &Project, id: FileId) -> Option<&Unit> {
        let load = || {
            let family = project[id].family()?;
            let body = project.body(id)?;
            let path = project[id].path.clone();
            let lines = Lines::new(body.text());
            Some(Box::new(Unit {
                secrets: project.secrets(id, body.text()),
                id,
                path,
                family,
                body,
                lines,
            }))
        };
        self.0[id.index()].get_or_init(load).as_deref()
    }
}

/// A node, with the file that it is in.
#[derive(Clone, Copy)]
pub(crate) struct Site<'g> {
    pub unit: &'g Unit,
    pub node: Node<'g>,
}

impl Site<'_> {
    pub fn key(self) -> (FileId, coderec_syntax::NodeId) {
        (self.unit.id, self.node.id())
    }

    pub fn line(self) -> u32 {
        self.unit.line(self.node.span())
    }

    pub fn anchor(self) -> Anchor {
        self.unit.anchor(self.node.span())
    }

    pub fn brief(self, most: usize) -> String {
        self.unit.brief(self.node.span(), most)
    }
}
