//! A static rule, and what it gives when it fires.

use crate::findings::Severity;
use coderec_semantic::{FileId, Graph};
use coderec_source::Anchor;
use coderec_syntax::{Family, Kind, Node};

use crate::hunt::Finder;
use crate::hunt::code::Code;
use crate::hunt::repo::Repo;

pub(crate) type OnNode = for<'g> fn(&Code<'g>, Node<'g>) -> Option<Hit>;

#[derive(Clone, Copy)]
pub(crate) enum Check {
    /// Is given each node of these kinds, in these languages. With no language, in all.
    Nodes(&'static [Kind], &'static [Family], OnNode),
    /// Is given the text of each file, parsed or not.
    Text(fn(&Repo, FileId, &str) -> Vec<Hit>),
    /// Is given each file, with the graphs from before and after a change. It runs only on a diff.
    Change(fn(&Graph, &Graph, FileId) -> Vec<Hit>),
    /// Is the coherence rule of the same name.
    Coherence {
        fix: &'static str,
        is_candidate: bool,
    },
}

pub struct Rule {
    pub name: &'static str,
    pub finder: Finder,
    /// That of its findings, unless one says otherwise.
    pub severity: Severity,
    /// What it reports, in Markdown.
    pub finds: &'static str,
    /// What it leaves alone, in Markdown.
    pub spares: &'static str,
    /// What linters call it, with blanks between. A comment that turns one of these off counts for
    /// this rule.
    pub(crate) aliases: &'static str,
    pub(crate) check: Check,
}

impl Rule {
    pub(crate) const fn new(
        name: &'static str,
        finder: Finder,
        severity: Severity,
        check: Check,
    ) -> Self {
        Self {
            name,
            finder,
            severity,
            finds: "",
            spares: "",
            aliases: "",
            check,
        }
    }

    pub(crate) const fn finds(self, finds: &'static str) -> Self {
        Self { finds, ..self }
    }

    pub(crate) const fn spares(self, spares: &'static str) -> Self {
        Self { spares, ..self }
    }

    pub(crate) const fn known_as(self, aliases: &'static str) -> Self {
        Self { aliases, ..self }
    }

    /// The languages that it reads. With none, all in which it makes sense.
    pub fn languages(&self) -> &'static [Family] {
        if let Check::Nodes(_, families, _) = self.check {
            families
        } else {
            &[]
        }
    }

    /// Whether it runs only on a diff.
    pub fn needs_change(&self) -> bool {
        matches!(self.check, Check::Change(_))
    }

    /// Whether `coderec findings` has it too.
    pub fn is_coherence(&self) -> bool {
        matches!(self.check, Check::Coherence { .. })
    }
}

/// Messages are plain text in which names are code spans.
pub(crate) struct Hit {
    pub line: u32,
    pub title: String,
    pub impact: String,
    pub fix: String,
    pub severity: Option<Severity>,
    /// Whether only a judge can confirm it.
    pub is_candidate: bool,
    pub related: Vec<Anchor>,
}

impl Hit {
    pub fn new(
        line: u32,
        title: impl Into<String>,
        impact: impl Into<String>,
        fix: impl Into<String>,
    ) -> Self {
        let title = title.into();
        let impact = impact.into();
        let fix = fix.into();
        Self {
            line,
            title,
            impact,
            fix,
            severity: None,
            is_candidate: false,
            related: Vec::new(),
        }
    }

    pub fn at(self, severity: Severity) -> Self {
        Self {
            severity: Some(severity),
            ..self
        }
    }

    pub fn low_if(self, condition: bool) -> Self {
        if condition {
            self.at(Severity::Low)
        } else {
            self
        }
    }

    pub fn candidate_if(self, is_candidate: bool) -> Self {
        Self {
            is_candidate,
            ..self
        }
    }

    pub fn see(mut self, anchor: Anchor) -> Self {
        self.related.push(anchor);
        self
    }
}

impl Code<'_> {
    pub fn hit(
        &self,
        node: Node,
        title: impl Into<String>,
        impact: impl Into<String>,
        fix: impl Into<String>,
    ) -> Hit {
        Hit::new(self.line(node), title, impact, fix)
    }
}

/// Lets `?` end a rule on a condition.
pub(crate) fn need(condition: bool) -> Option<()> {
    condition.then_some(())
}
