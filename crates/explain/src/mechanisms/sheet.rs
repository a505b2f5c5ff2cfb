//! One file as the search sees it, and a place in it.

use coderec_facts::Facts;
use coderec_facts::Unit;
use coderec_packs::Per;
use coderec_semantic::{FileId, Symbol, Text};
use coderec_source::pattern;
use coderec_syntax::{DeclId, Family, Kind as Syntax, Node, Role, Span, Summary};

use crate::mechanisms::kinds::Kind;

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
    /// The position of its probe. Shapes come after all probes.
    pub rank: usize,
}

enum Content<'g> {
    Parsed(&'g Unit),
    Plain(Text),
}

pub(crate) struct Sheet<'g> {
    pub id: FileId,
    pub path: &'g str,
    pub summary: Option<&'g Summary>,
    content: Content<'g>,
}

impl<'g> Sheet<'g> {
    pub fn open(facts: Facts<'g>, id: FileId) -> Option<Self> {
        let project = &facts.graph.project;
        let parsed = project[id]
            .family()
            .filter(|it| *it != Family::Template)
            .and_then(|_| facts.units.get(project, id));
        let content = parsed
            .map(Content::Parsed)
            .or_else(|| project.text(id).map(Content::Plain))?;
        Some(Self {
            id,
            path: &project[id].path,
            summary: parsed.and(project[id].summary()),
            content,
        })
    }

    pub fn unit(&self) -> Option<&'g Unit> {
        if let Content::Parsed(unit) = self.content {
            Some(unit)
        } else {
            None
        }
    }

    /// With its secrets.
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

    pub fn line(&self, span: Span) -> u32 {
        match &self.content {
            Content::Parsed(unit) => unit.line(span),
            Content::Plain(text) => text.anchor(span).line,
        }
    }

    /// The whole lines that `span` touches.
    pub fn lines(&self, span: Span) -> Span {
        let text = self.raw();
        let range = span.range();
        let start = text[..range.start].rfind('\n').map_or(0, |at| at + 1);
        Span::new(
            start as u32,
            text[range.end..]
                .find('\n')
                .map_or(text.len(), |at| range.end + at) as u32,
        )
    }

    /// Whether `at` lies in a comment, a docstring or code that is compiled for tests alone.
    pub fn is_auxiliary(&self, at: u32) -> bool {
        let Some((unit, summary)) = self.unit().zip(self.summary) else {
            let line = self.lines(Span::new(at, at)).of(self.raw()).trim_start();
            return ["#", ";", "//", "--", "<%#", "{#", "<!--"]
                .iter()
                .any(|mark| line.starts_with(mark));
        };
        let point = Span::new(at, at + 1);
        let is_test = |it| summary.decl(it).flags.contains(coderec_syntax::Flags::TEST);
        unit.is_comment(at)
            || summary.comments.iter().any(|it| it.contains(point))
            || summary.outward(summary.around(point)).any(is_test)
    }

    pub fn symbol(&self, decl: DeclId) -> Symbol {
        Symbol {
            file: self.id,
            decl,
        }
    }

    pub fn place<'p>(&self, kind: &'static Kind, span: Span) -> Place<'p> {
        let (file, line, (subject, alias, definition, does, per)) =
            (self.id, self.line(span), Default::default());
        Place {
            kind,
            file,
            span,
            line,
            subject,
            alias,
            definition,
            names_code: false,
            does,
            per,
            rank: usize::MAX,
        }
    }

    /// The place that a declaration is.
    pub fn declared<'p>(&self, kind: &'static Kind, decl: DeclId) -> Option<Place<'p>> {
        let own = self.summary?.decl(decl);
        let place = self.place(kind, self.unit()?.span_of(own.line)?);
        Some(Place {
            definition: Some(self.symbol(decl)),
            per: Per::Subject,
            ..place
        })
    }

    /// What an argument or an item of a list names: a path, a class, a symbol or a short string.
    pub fn named(&self, node: Node) -> Option<String> {
        let name = match node.kind() {
            _ if pattern!(r"\A[\w\\]+::class\z").is_match(node.text()) => self
                .excerpt(node.span())
                .trim_end_matches("::class")
                .trim_start_matches('\\')
                .replace('\\', "."),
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
                path.retain(|it| !["class", "new", "self", "this", "$this", "bind"].contains(it));
                coderec_source::redact::clean(&path.join(".")).into_owned()
            }
        };
        Some(name).filter(|it| (1..100).contains(&it.len()) && !it.contains(char::is_whitespace))
    }
}

/// The last part of a name in any language.
pub(crate) fn last(name: &str) -> &str {
    name.rsplit(['.', '\\', ':', '/', '#'])
        .next()
        .unwrap_or(name)
}
