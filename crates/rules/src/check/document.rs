//! A Markdown file of the repository, and what kind of document it is.

use std::ops::{Deref, Range};
use std::sync::OnceLock;

use coderec_formats::Format;
use coderec_formats::markdown::{self, Inline, Markdown, Parent};
use coderec_source::path;

use crate::check::Kind;
use crate::diagnostic::Diagnostic;

pub(crate) const SKILL_FILE: &str = "SKILL.md";
pub(crate) const README_FILE: &str = "README.md";

pub(crate) struct Document {
    pub path: String,
    pub text: String,
    markdown: Markdown,
    anchors: OnceLock<Vec<String>>,
    pub traits: Traits,
}

/// What decides how strictly a document is checked.
#[derive(Default)]
pub(crate) struct Traits {
    /// The outermost folder with a `SKILL.md` that it lies in.
    pub skill: Option<String>,
    /// Why what it names need not exist, such as "in a template".
    pub excuse: Option<&'static str>,
    /// Whether an agent loads it in every session.
    pub is_agent_file: bool,
    /// Whether it speaks of this repository, where another document may speak of its reader's.
    pub is_guide: bool,
    /// Whether a generator turns it into a page, with rules of its own for links and anchors.
    pub is_site_page: bool,
}

impl Deref for Document {
    type Target = Markdown;

    fn deref(&self) -> &Markdown {
        &self.markdown
    }
}

impl Document {
    pub fn parse(path: &str, text: String) -> Self {
        Self {
            path: path.to_owned(),
            markdown: markdown::parse(&text),
            text,
            anchors: OnceLock::new(),
            traits: Traits::default(),
        }
    }

    pub fn dir(&self) -> &str {
        path::parent(&self.path)
    }

    pub fn name(&self) -> &str {
        path::name(&self.path)
    }

    pub fn is_skill(&self) -> bool {
        self.name() == SKILL_FILE
    }

    /// Whether `file` is one of the documents that this `SKILL.md` has an agent load on demand.
    pub fn has_reference(&self, file: &str) -> bool {
        let inside = path::below(file, self.dir()).and_then(|inside| inside.split_once('/'));
        matches!(inside, Some(("reference" | "references", _))) && Format::Markdown.matches(file)
    }

    /// A problem at `line` that fails its gate. `message` is a clause about the document.
    pub fn problem(&self, line: u32, kind: Kind, subject: &str, message: String) -> Diagnostic {
        Diagnostic::in_document(&self.path, line, kind, subject, message)
    }

    /// Whether `target` lies in the document's skill. True for a document that is in none.
    pub fn is_within_skill(&self, target: &str) -> bool {
        let skill = self.traits.skill.as_deref();
        skill.is_none_or(|folder| path::is_within(target, folder))
    }

    /// The paths that `written` may mean: from the document's folder, or from any above it.
    pub fn candidates(&self, written: &str) -> Vec<String> {
        path::ancestors(self.dir())
            .filter_map(|dir| path::join(dir, written))
            .collect()
    }

    /// The text of the heading above `line`.
    pub fn heading_at(&self, line: u32) -> &str {
        self.heading_above(line).map_or("", |heading| &heading.text)
    }

    /// The code spans that are not in a heading, where they are titles and not statements.
    pub fn body_spans(&self) -> impl Iterator<Item = &Inline> {
        let spans = self.code_spans.iter();
        spans.filter(|span| span.parent != Parent::Heading)
    }

    /// The code spans that start within `bytes`.
    pub fn spans_in(&self, bytes: &Range<usize>) -> &[Inline] {
        within(&self.code_spans, bytes)
    }

    pub fn links_in(&self, bytes: &Range<usize>) -> &[Inline] {
        within(&self.links, bytes)
    }

    /// The source of the paragraph, item or row that `inline` stands in.
    pub fn block_of(&self, inline: &Inline) -> &str {
        &self.text[inline.block.clone()]
    }

    /// The source of `bytes` without its code spans.
    pub fn prose(&self, bytes: &Range<usize>) -> String {
        let mut prose = String::new();
        let mut start = bytes.start;
        for span in self.spans_in(bytes) {
            prose.push_str(&self.text[start..span.bytes.start]);
            start = span.bytes.end.min(bytes.end);
        }
        prose + &self.text[start..bytes.end]
    }

    pub fn anchors(&self) -> &[String] {
        self.anchors.get_or_init(|| self.markdown.anchors())
    }

    /// The argument of a comment `<!-- NAME: argument -->` that stands right before `offset`.
    pub fn directive_before(&self, offset: usize, name: &str) -> Option<&str> {
        let comment = &self.comment_before(&self.text, offset)?.text;
        let inside = comment.strip_prefix("<!--")?.strip_suffix("-->")?;
        let (written, argument) = inside.split_once(':')?;
        (written.trim() == name).then_some(argument.trim())
    }

    /// The Markdown files that an agent file imports by `@path`, each with its line. Agents do not
    /// look for imports in code.
    pub fn imports(&self) -> Vec<(u32, String)> {
        let mut imports = Vec::new();
        for paragraph in &self.paragraphs {
            for (line, text) in (paragraph.line..).zip(self.prose(&paragraph.bytes).lines()) {
                for word in text.split_whitespace() {
                    let word = word.trim_end_matches(|c: char| c.is_ascii_punctuation());
                    if let Some(written) = word.strip_prefix('@')
                        && path::extension(written) == "md"
                    {
                        imports.push((line, written.to_owned()));
                    }
                }
            }
        }
        imports
    }
}

fn within<'i>(inlines: &'i [Inline], bytes: &Range<usize>) -> &'i [Inline] {
    let first_from = |offset| inlines.partition_point(|inline| inline.bytes.start < offset);
    &inlines[first_from(bytes.start)..first_from(bytes.end)]
}
