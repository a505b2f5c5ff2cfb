//! What every rule is given, and the questions that many of them ask.

use std::borrow::Cow;
use std::collections::BTreeMap;

use coderec_facts::liveness::{Liveness, Reach};
use coderec_facts::words::Words;
use coderec_facts::{Facts, Unit};
use coderec_semantic::{File, FileId, is_licence};
use coderec_source::prose::{code, count, some_of};
use coderec_source::{Commit, path, redact};
use coderec_syntax::{Kind, Node};
use rustc_hash::FxHashMap;

use crate::check::{self, Problem};
use crate::code::{Code, Repo};
use crate::findings::catalogs::Catalogs;
use crate::findings::config_files::ConfigFiles;
use crate::findings::copies::Copies;
use crate::findings::libraries::Libraries;

/// The gates of `check` whose problems are findings too.
const DRIFT_GATES: [&str; 3] = ["refs", "commands", "routing"];

/// How many items a message lists before it counts the rest.
const LISTED_ITEMS: usize = 4;

pub(crate) struct Context<'g> {
    facts: Facts<'g>,
    pub repo: Repo<'g>,
    pub libraries: Libraries<'g>,
    pub words: Words,
    pub liveness: Liveness,
    pub catalogs: Catalogs,
    pub copies: Copies,
    pub config_files: ConfigFiles,
    pub documents: check::Context<'g>,
    /// The problems that the [`DRIFT_GATES`] find and that nothing exempts.
    pub drift: Vec<Problem>,
    /// The first licence file of each folder that has one.
    pub licences: FxHashMap<&'g str, &'g str>,
}

impl<'g> std::ops::Deref for Context<'g> {
    type Target = Facts<'g>;

    fn deref(&self) -> &Facts<'g> {
        &self.facts
    }
}

impl<'g> Context<'g> {
    pub fn of(facts: Facts<'g>) -> Self {
        let libraries = Libraries::of(facts.graph);
        let words = Words::of(&facts);
        let (liveness, (catalogs, copies)) = rayon::join(
            || Liveness::of(&facts, &words),
            || {
                rayon::join(
                    || Catalogs::of(&facts, &words, libraries),
                    || Copies::of(&facts),
                )
            },
        );
        let documents = check::Context::of(facts.graph, facts.log);
        let mut drift = Vec::new();
        for gate in check::gates() {
            if DRIFT_GATES.contains(&gate.name) {
                drift.extend(check::run(&documents, gate).findings);
            }
        }
        let mut licences = FxHashMap::default();
        for file in facts.project().listing().files() {
            if is_licence(file) {
                licences.entry(path::parent(file)).or_insert(file.as_str());
            }
        }
        Self {
            facts,
            repo: Repo::of(facts),
            libraries,
            words,
            liveness,
            catalogs,
            copies,
            config_files: ConfigFiles::of(facts.project()),
            documents,
            drift,
            licences,
        }
    }

    pub fn file(&self, file: FileId) -> &'g File {
        &self.project()[file]
    }

    /// The text of a file, with its secrets. It is empty if the file cannot be read.
    pub fn text(&self, file: FileId) -> Cow<'g, str> {
        self.repo.text(file).unwrap_or_default()
    }

    /// A parsed file, ready for questions about what its names mean.
    pub fn code<'c>(&'c self, unit: &'c Unit) -> Option<Code<'c>> {
        Code::of(&self.repo, unit)
    }

    /// Whether an entry point of the product leads to `file`.
    pub fn is_live(&self, file: FileId) -> bool {
        self.liveness.reach(file) == Reach::Product
    }

    /// The module of `file`, as a code span.
    pub fn module_of(&self, file: &str) -> String {
        let module = self.modules.around(file);
        code(module.map_or(".", |id| self.modules[id].path()))
    }

    /// A sentence on when `file` last changed, unless that was the first commit.
    pub fn last_change(&self, file: FileId) -> Option<String> {
        let last = self.log.of_file(self.path(file)).next()?;
        if last.is_root {
            return None;
        }
        let file = code(self.path(file));
        Some(format!("{file} last changed in {}.", describe_commit(last)))
    }

    /// A phrase for all that a search for a name covers.
    pub fn searched(&self) -> String {
        let sources = count(self.words.files, "source file");
        format!("the config, the scripts and {sources}")
    }
}

/// Text of the repository as a code span, with its secrets masked.
pub(crate) fn shown(text: &str) -> String {
    code(redact::clean(text))
}

/// The first few of `items` as code spans.
pub(crate) fn listed<T: std::fmt::Display>(items: impl IntoIterator<Item = T>) -> String {
    let spans = items.into_iter().map(|item| shown(&item.to_string()));
    some_of(spans, LISTED_ITEMS)
}

/// The folder of `file`, as a code span.
pub(crate) fn folder_of(file: &str) -> String {
    code(path::shown(path::parent(file)))
}

pub(crate) fn describe_commit(commit: &Commit) -> String {
    let short_id = commit.id.get(..8).unwrap_or_default();
    format!("commit {} of {}", code(short_id), commit.date)
}

/// Sorts `items` into lists by their keys. Each list keeps the order of its items.
pub(crate) fn group_by<T, K: Ord>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> BTreeMap<K, Vec<T>> {
    let mut groups: BTreeMap<K, Vec<T>> = BTreeMap::new();
    for item in items {
        groups.entry(key(&item)).or_default().push(item);
    }
    groups
}

/// The text of a string or a template, with `{}` for each part that is computed.
pub(crate) fn string_shape(node: Node) -> Option<String> {
    match node.kind() {
        Kind::Str | Kind::Text => node.string().map(String::from),
        Kind::Template => {
            let parts = node.children().map(string_shape);
            Some(parts.map(|part| part.unwrap_or("{}".to_owned())).collect())
        }
        _ => None,
    }
}
