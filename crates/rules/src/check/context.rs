//! The documents of a repository, and what every gate needs beside them.

use coderec_formats::Format;
use coderec_packs::DocumentConventions;
use coderec_semantic::{File, FileRole, Graph, Project};
use coderec_source::history::Log;
use coderec_source::{path, pattern};
use rayon::prelude::*;

use crate::check::document::{Document, README_FILE, SKILL_FILE, Traits};
use crate::check::outcome::Look;
use crate::check::{Kind, Level, Paths, is_chronicle};
use crate::diagnostic::Diagnostic;

/// A generator's notice stands within this many bytes of the start of a file.
const NOTICE_BYTES: usize = 400;

pub struct Context<'g> {
    pub(crate) graph: &'g Graph,
    pub(crate) project: &'g Project,
    pub paths: Paths<'g>,
    /// Every Markdown file that people wrote and that is no fixture, sorted by path.
    pub(crate) documents: Vec<Document>,
    /// A warning for each document that could not be read in full.
    pub(crate) unread: Vec<Diagnostic>,
}

impl<'g> Context<'g> {
    pub fn of(graph: &'g Graph, log: &'g Log) -> Self {
        let project = &graph.project;
        let paths = Paths::new(graph, log);
        let files: Vec<&File> = project
            .files()
            .map(|(_, file)| file)
            .filter(|file| is_checked(graph, file))
            .collect();
        let skills = files
            .iter()
            .filter(|file| path::name(&file.path) == SKILL_FILE)
            .map(|file| path::parent(&file.path));
        let classifier = Classifier {
            graph,
            skills: skills.collect(),
            sites: site_folders(graph, &paths),
        };
        let (documents, unread): (Vec<_>, Vec<_>) =
            files.par_iter().map(|file| read(&classifier, file)).unzip();
        Self {
            graph,
            project,
            paths,
            documents: documents.into_iter().flatten().collect(),
            unread: unread.into_iter().flatten().collect(),
        }
    }

    pub(crate) fn document(&self, file: &str) -> Option<&Document> {
        let index = self
            .documents
            .binary_search_by(|document| document.path.as_str().cmp(file));
        Some(&self.documents[index.ok()?])
    }

    /// Whether `file` is in the tree, and in a programming language.
    pub(crate) fn is_source(&self, file: &str) -> bool {
        let id = self.project.id(file);
        id.is_some_and(|id| self.project[id].is_source())
    }

    /// Runs `look` on every document in parallel, and keeps their order.
    pub(crate) fn each<'c, T: Send>(
        &'c self,
        look: impl Fn(&'c Document) -> Vec<T> + Sync + Send,
    ) -> Vec<T> {
        self.documents.par_iter().flat_map_iter(look).collect()
    }

    /// The same, but a problem counts as not checked in a document whose kind excuses it.
    pub(crate) fn each_unless_excused(
        &self,
        look: impl Fn(&Document) -> Vec<Look> + Sync + Send,
    ) -> Vec<Look> {
        self.each(|document| {
            let mut looks = look(document);
            if let Some(excuse) = document.traits.excuse {
                for look in &mut looks {
                    if matches!(look, Look::Wrong(_)) {
                        *look = Look::Unchecked(excuse);
                    }
                }
            }
            looks
        })
    }
}

/// What each pack that applies says about documents.
pub(crate) fn conventions(graph: &Graph) -> impl Iterator<Item = &DocumentConventions> {
    let frameworks = graph.frameworks.iter();
    frameworks.map(|framework| &framework.pack.documents)
}

fn is_agent_file(graph: &Graph, file: &str) -> bool {
    let mut names = conventions(graph).flat_map(|pack| &pack.agent_files);
    names.any(|name| name == path::name(file))
}

fn is_checked(graph: &Graph, file: &File) -> bool {
    if !Format::Markdown.matches(&file.path) {
        return false;
    }
    let is_fixture = conventions(graph)
        .flat_map(|pack| &pack.fixtures)
        .any(|folder| {
            path::parent(&file.path)
                .split('/')
                .any(|name| name == folder)
        });
    // These are written for people or agents even where they lie among tests.
    let is_introduction = matches!(path::name(&file.path), SKILL_FILE | README_FILE)
        || is_agent_file(graph, &file.path);
    let is_own = match file.role {
        FileRole::Product => true,
        FileRole::Vendored => false,
        _ => is_introduction,
    };
    is_own && !is_fixture
}

/// The folders of which a generator makes a site.
fn site_folders<'g>(graph: &Graph, paths: &Paths<'g>) -> Vec<&'g str> {
    let mut folders = Vec::new();
    for marker in conventions(graph).flat_map(|pack| pack.sites.iter()) {
        for file in paths.ending_in(marker) {
            folders.push(file[..file.len() - marker.len()].trim_end_matches('/'));
        }
    }
    folders
}

fn read(classifier: &Classifier, file: &File) -> (Option<Document>, Option<Diagnostic>) {
    let warning = |line, message| {
        Diagnostic::in_document(&file.path, line, Kind::Input, "", message).level(Level::Warn)
    };
    let decoded = match classifier.graph.project.decode(&file.path) {
        Ok(decoded) => decoded,
        Err(cause) => return (None, Some(warning(1, format!("cannot be read: {cause}")))),
    };
    let malformed = decoded.malformed_line.map(|line| {
        let encoding = decoded.encoding.name();
        warning(line, format!("has bytes that are not valid {encoding}"))
    });
    let mut document = Document::parse(&file.path, decoded.text);
    document.traits = classifier.traits(&document);
    (Some(document), malformed)
}

struct Classifier<'g> {
    graph: &'g Graph,
    /// The folders that have a `SKILL.md`.
    skills: rustc_hash::FxHashSet<&'g str>,
    sites: Vec<&'g str>,
}

impl Classifier<'_> {
    fn traits(&self, document: &Document) -> Traits {
        let skill = path::ancestors(document.dir())
            .filter(|dir| self.skills.contains(dir))
            .last();
        let is_agent_file = is_agent_file(self.graph, &document.path);
        // A skill in a folder of its own is about the repository that it is installed in.
        let is_guide =
            skill.is_none_or(str::is_empty) && (is_agent_file || has_name_of_guide(document));

        let is_read_on_forge = document.dir().is_empty()
            || is_guide && !document.dir().contains("doc")
            || skill.is_some();
        let is_in_site = self
            .sites
            .iter()
            .any(|site| path::is_within(&document.path, site));
        let looks_like_page = document.path.ends_with(".mdx")
            || document.front_matter.is_some()
            || document.path.contains("templates/");
        Traits {
            skill: skill.map(str::to_owned),
            excuse: excuse(document, skill),
            is_agent_file,
            is_guide,
            is_site_page: !is_read_on_forge && (is_in_site || looks_like_page),
        }
    }
}

fn has_name_of_guide(document: &Document) -> bool {
    pattern!(
        r"(?i-u)(^|/)((readme|agents|contributing|develop\w*|hacking|architecture|testing|building|setup)\.[\w.-]+$|(dev|development|contributing|internals?)/)"
    )
    .is_match(&document.path)
}

fn excuse(document: &Document, skill: Option<&str>) -> Option<&'static str> {
    // A skill's folder is named for its subject, which may be plans or releases.
    let file = path::below(&document.path, skill.unwrap_or_default())?;
    let head = &document.text[..document.text.floor_char_boundary(NOTICE_BYTES)];
    if is_chronicle(file) {
        Some("in a changelog, a plan or a record")
    } else if pattern!(r"(?i-u)template|boilerplate|cookiecutter|\{\{").is_match(file)
        // An application may serve its own manual from its folder of templates.
        && !document.path.contains("templates/docs/")
    {
        Some("in a template")
    } else if pattern!(r"(?i-u)do not edit|auto-?generated|automatically generated").is_match(head)
    {
        Some("in a generated file")
    } else {
        None
    }
}
