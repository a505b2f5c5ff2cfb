//! One file as the search sees it, and a place in it.

use coderec_facts::{Facts, Unit};
use coderec_packs::Per;
use coderec_semantic::{FileId, Symbol, Text};
use coderec_source::redact;
use coderec_syntax::{DeclId, Family, Flags, Kind as Syntax, Node, Role, Span, Summary};

use crate::mechanisms::kinds::Kind;

/// A longer string is a message, and names nothing.
const MAX_NAME: usize = 99;
/// How a line that is a comment starts, in the files that are not parsed.
const COMMENT_MARKS: [&str; 7] = ["#", ";", "//", "--", "<%#", "{#", "<!--"];
/// The parts of a path that do not say what it names.
const FILLER: [&str; 6] = ["class", "new", "self", "this", "$this", "bind"];

/// Where a mechanism shows.
#[derive(Clone)]
pub(crate) struct Place<'p> {
    pub kind: &'static Kind,
    pub file: FileId,
    pub span: Span,
    pub line: u32,
    /// What it is about, redacted.
    pub subject: Option<String>,
    /// Another name under which it is registered.
    pub alias: Option<String>,
    /// The code of the repository that it runs.
    pub definition: Option<Symbol>,
    /// Whether `subject` may be the name of such code.
    pub names_code: bool,
    pub does: Option<&'p str>,
    pub per: Per,
    /// The rank of its probe, or [`Place::NO_PROBE`].
    pub rank: usize,
    /// The calls of the application's own wrappers that lead to it.
    pub wrapper_calls: Vec<(FileId, u32)>,
}

impl Place<'_> {
    /// The rank of a place that a shape or a route gives, which comes after those of all probes.
    pub const NO_PROBE: usize = usize::MAX;
}

enum Content<'g> {
    Parsed(&'g Unit),
    Plain(Text),
}

pub(crate) struct SearchedFile<'g> {
    pub id: FileId,
    pub path: &'g str,
    pub summary: Option<&'g Summary>,
    content: Content<'g>,
}

impl<'g> SearchedFile<'g> {
    pub fn open(facts: Facts<'g>, id: FileId) -> Option<Self> {
        let project = &facts.graph.project;
        let unit = match project[id].family() {
            None | Some(Family::Template) => None,
            Some(_) => facts.units.get(project, id),
        };
        Some(Self {
            id,
            path: &project[id].path,
            summary: unit.and(project[id].summary()),
            content: match unit {
                Some(unit) => Content::Parsed(unit),
                None => Content::Plain(project.text(id)?),
            },
        })
    }

    pub fn unit(&self) -> Option<&'g Unit> {
        match self.content {
            Content::Parsed(unit) => Some(unit),
            Content::Plain(_) => None,
        }
    }

    /// The whole text, with its secrets.
    pub fn raw(&self) -> &str {
        match &self.content {
            Content::Parsed(unit) => unit.body.text(),
            Content::Plain(text) => text.raw(),
        }
    }

    pub fn excerpt(&self, span: Span) -> String {
        match &self.content {
            Content::Parsed(unit) => unit.excerpt(span),
            Content::Plain(text) => text.excerpt(span),
        }
    }

    fn line(&self, span: Span) -> u32 {
        match &self.content {
            Content::Parsed(unit) => unit.line(span),
            Content::Plain(text) => text.anchor(span).line,
        }
    }

    /// The start of a line, or all of it.
    pub fn span_of(&self, line: u32) -> Option<Span> {
        match &self.content {
            Content::Parsed(unit) => unit.span_of(line),
            Content::Plain(text) => text.span_of(&coderec_source::Anchor::line(self.path, line)),
        }
    }

    /// The whole lines that `span` touches.
    pub fn lines(&self, span: Span) -> Span {
        let text = self.raw();
        let range = span.range();
        let start = text[..range.start]
            .rfind('\n')
            .map_or(0, |newline| newline + 1);
        let end = text[range.end..]
            .find('\n')
            .map_or(text.len(), |newline| range.end + newline);
        Span::new(start as u32, end as u32)
    }

    /// Whether `offset` lies in a comment, a docstring or code that is compiled for tests alone.
    pub fn is_auxiliary(&self, offset: u32) -> bool {
        let (Some(unit), Some(summary)) = (self.unit(), self.summary) else {
            let line = self
                .lines(Span::new(offset, offset))
                .of(self.raw())
                .trim_start();
            return COMMENT_MARKS.iter().any(|mark| line.starts_with(mark));
        };
        let point = Span::new(offset, offset + 1);
        let is_test = |decl| summary.decl(decl).flags.contains(Flags::TEST);
        unit.is_comment(offset)
            || summary
                .comments
                .iter()
                .any(|comment| comment.contains(point))
            || summary.outward(summary.around(point)).any(is_test)
    }

    pub fn symbol(&self, decl: DeclId) -> Symbol {
        Symbol {
            file: self.id,
            decl,
        }
    }

    pub fn place<'p>(&self, kind: &'static Kind, span: Span) -> Place<'p> {
        Place {
            kind,
            file: self.id,
            span,
            line: self.line(span),
            subject: None,
            alias: None,
            definition: None,
            names_code: false,
            does: None,
            per: Per::Site,
            rank: Place::NO_PROBE,
            wrapper_calls: Vec::new(),
        }
    }

    /// The place that a declaration is.
    pub fn declared<'p>(&self, kind: &'static Kind, decl: DeclId) -> Option<Place<'p>> {
        let span = self.span_of(self.summary?.decl(decl).line)?;
        Some(Place {
            definition: Some(self.symbol(decl)),
            per: Per::Subject,
            ..self.place(kind, span)
        })
    }

    /// What an argument or an item of a list names: a path, a class, a symbol or a short string.
    pub fn named(&self, node: Node) -> Option<String> {
        let name = match node.kind() {
            // PHP's `App\Thing::class`
            _ if node.text().ends_with("::class") => {
                let written = self.excerpt(node.span());
                written
                    .trim_end_matches("::class")
                    .trim_start_matches('\\')
                    .replace('\\', ".")
            }
            Syntax::Str | Syntax::Key => self
                .excerpt(node.span())
                .trim_matches(['"', '\'', ':', '`'])
                .to_owned(),
            Syntax::Call | Syntax::New | Syntax::Record => {
                return self.named(node.get(Role::Callee).or(node.get(Role::Type))?);
            }
            Syntax::Unary | Syntax::Await => return self.named(node.get(Role::Value)?),
            Syntax::Function => node.name()?.to_owned(),
            _ => {
                let mut path = node.path().or_else(|| Some(vec![node.name()?]))?;
                path.retain(|part| !FILLER.contains(part));
                redact::clean(&path.join(".")).into_owned()
            }
        };
        let is_name = (1..=MAX_NAME).contains(&name.len()) && !name.contains(char::is_whitespace);
        is_name.then_some(name)
    }
}

/// The last part of a name in any language.
pub(crate) fn last_part(name: &str) -> &str {
    name.rsplit(['.', '\\', ':', '/', '#'])
        .next()
        .unwrap_or(name)
}
