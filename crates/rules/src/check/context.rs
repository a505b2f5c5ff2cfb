//! The documents of a repository, and what kind each is.

use coderec_semantic::{FileRole, Graph, Project};
use coderec_source::history::Log;
use coderec_source::{path, pattern};
use rayon::prelude::*;

use crate::check::document::Document;
use crate::check::outcome::Look;
use crate::check::{Kind, Level, Paths};
use crate::diagnostic::Diagnostic;

/// Whether a document tells of the past or of plans, and so may name what is not there.
pub fn is_chronicle(file: &str) -> bool {
    pattern!(r"(?i)change_?-?log|changes|history|news|releas|upgrad|migrat|\badrs?\b|decision|rfcs?\b|proposal|\bplans?\b|blog|posts/|archive|version|todo|\bspecs?/|\d{4}-\d\d|\bv\d").is_match(file)
}

/// Whether some words offer what they name as an example, or as something that the reader is to
/// make.
pub(crate) fn is_hypothetical(words: &str) -> bool {
    pattern!(r"(?i-u)\be\.g\b|\b(for example|for instance|examples?|such as|like|say|imagine|suppose|if|your|yours|own|creates?|created|creating|add|adds|added|new|generates?|generated|writes?|written|saves?|saved|produces?|outputs?|copy|rename[ds]?|will|would|optional|optionally|was|were|removed|deleted|no longer|former|formerly|old|legacy|not|no|never|don'?t|instead|bad|good)\b")
        .is_match(&pattern!(r"`[^`]*`").replace_all(words, ""))
}

/// Whether a name is one that people use for "any".
pub(crate) fn is_placeholder(written: &str) -> bool {
    pattern!(r"(?i)(^|[^a-z])(foo|bar|baz|my|your|xx+|xyz|some|example|sample|path/to|name|filename|yyyy|nnn+)([^a-z]|$)|\.\.\.|(^|/)(my|your)[a-z]").is_match(written)
        || pattern!(r"[<>{}*$|\[\]]|(^|/)([A-Z_]{3,}/|[a-zA-Z]\.\w+$|[A-Z]+_[A-Z_]+\.(?:[jt]sx?|py|rb|go|rs|vue)$)").is_match(written)
        || written.contains('…')
}

pub struct Context<'g> {
    pub(crate) graph: &'g Graph,
    pub(crate) project: &'g Project,
    pub paths: Paths<'g>,
    /// Every Markdown file that people wrote and that is no fixture, in order.
    pub(crate) documents: Vec<Document>,
    pub(crate) unread: Vec<Diagnostic>,
    /// The folders of which a generator makes a site.
    sites: Vec<&'g str>,
}

impl<'g> Context<'g> {
    pub fn of(graph: &'g Graph, log: &'g Log) -> Self {
        let project = &graph.project;
        let is_fixture =
            |file: &str| pattern!(r"(^|/)(fixtures?|testdata|__snapshots__)/").is_match(file);
        let files = project.par_files().map(|it| it.1).filter(|it| {
            let is_own = it.role == FileRole::Product
                || it.role != FileRole::Vendored
                    && ["SKILL.md", "README.md", "AGENTS.md", "CLAUDE.md"]
                        .contains(&path::name(&it.path));
            ["md", "mdx", "markdown"].contains(&path::extension(&it.path))
                && is_own
                && !is_fixture(&it.path)
        });
        let read = |file: &coderec_semantic::File| {
            let warning = |line, message| {
                Diagnostic::in_document(&file.path, line, Kind::Input, "", message)
                    .level(Level::Warn)
            };
            match project.decode(&file.path) {
                Ok(decoded) => {
                    let message =
                        format!("has bytes that are not valid {}", decoded.encoding.name());
                    let problem = decoded.malformed_line.map(|line| warning(line, message));
                    (Some(Document::parse(&file.path, decoded.text)), problem)
                }
                Err(cause) => (None, Some(warning(1, format!("cannot be read: {cause}")))),
            }
        };
        let (documents, unread): (Vec<_>, Vec<_>) = files.map(read).unzip();
        let documents = documents.into_iter().flatten().collect();
        let unread = unread.into_iter().flatten().collect();
        let generators = pattern!(
            r"(^|/)(mkdocs\.ya?ml|docusaurus\.config\.\w+|_config\.yml|hugo\.\w+|book\.toml|conf\.py|astro\.config\.\w+|docs\.json|mint\.json|_sidebar\.md|docfx\.json|contentlayer\.config\.\w+|\.vitepress/config\.\w+|\.vuepress/config\.\w+)$"
        );
        let sites = project
            .files()
            .filter_map(|(_, it)| Some(&it.path[..generators.find(&it.path)?.start()]))
            .collect();
        Self {
            graph,
            project,
            paths: Paths::new(project, log),
            documents,
            unread,
            sites,
        }
    }

    pub(crate) fn document(&self, file: &str) -> Option<&Document> {
        self.documents.get(
            self.documents
                .binary_search_by(|it| it.path.as_str().cmp(file))
                .ok()?,
        )
    }

    /// The outermost folder with a `SKILL.md` that `file` lies in.
    pub(crate) fn skill_of<'f>(&self, file: &'f str) -> Option<&'f str> {
        path::ancestors(file)
            .skip(1)
            .filter(|dir| self.document(&path::child(dir, "SKILL.md")).is_some())
            .last()
    }

    /// Why what a document names need not exist, if it need not.
    pub(crate) fn excuse(&self, document: &Document) -> Option<&'static str> {
        // A skill is named for its subject, which may be plans or releases.
        let own_part = self
            .skill_of(&document.path)
            .and_then(|dir| path::below(&document.path, dir))
            .unwrap_or(&document.path);
        let head = &document.text[..document.text.floor_char_boundary(400)];
        if is_chronicle(own_part) {
            Some("in a changelog, a plan or a record")
        } else if pattern!(r"(?i-u)template|boilerplate|cookiecutter|\{\{").is_match(own_part)
            && !document.path.contains("templates/docs/")
        {
            Some("in a template")
        } else {
            pattern!(r"(?i-u)do not edit|auto-?generated|automatically generated")
                .is_match(head)
                .then_some("in a generated file")
        }
    }

    /// `look`, unless it is a problem that the kind of its document excuses.
    pub(crate) fn excused(&self, document: &Document, look: Look) -> Look {
        if matches!(look, Look::Wrong(_)) {
            self.excuse(document).map_or(look, Look::Unchecked)
        } else {
            look
        }
    }

    /// Whether a document speaks of this repository, where another may speak of its reader's.
    pub(crate) fn is_guide(&self, document: &Document) -> bool {
        let names = pattern!(
            r"(?i-u)^(readme|contributing|develop\w*|hacking|agents|claude|gemini|architecture|testing|building|setup|copilot-instructions)\.|(^|/)(dev|development|contributing|internals?)/"
        );
        self.skill_of(&document.path).is_none_or(str::is_empty)
            && (names.is_match(path::name(&document.path)) || names.is_match(&document.path))
    }

    /// Whether a generator turns it into a page, with rules of its own for links and anchors.
    pub(crate) fn is_page(&self, document: &Document) -> bool {
        let is_shown_plain = document.dir().is_empty()
            || self.is_guide(document) && !document.dir().contains("doc")
            || self.skill_of(&document.path).is_some();
        let has_marks = document.path.ends_with(".mdx")
            || crate::check::document::front_matter(&document.text).is_some()
            || document.path.contains("templates/");
        !is_shown_plain
            && (has_marks
                || self
                    .sites
                    .iter()
                    .any(|it| path::is_within(&document.path, it)))
    }

    /// Where a relative path in a document may start: at its folder, or at any above.
    pub(crate) fn targets(&self, document: &Document, written: &str) -> Vec<String> {
        path::ancestors(document.dir())
            .filter_map(|dir| path::join(dir, written))
            .collect()
    }

    /// What `look` gives for each document, in order.
    pub(crate) fn each<T: Send>(&self, look: impl Fn(&Document) -> Vec<T> + Sync + Send) -> Vec<T> {
        self.documents.par_iter().flat_map_iter(look).collect()
    }
}
