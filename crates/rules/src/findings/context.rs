//! What every rule is given, and the questions that many of them ask.

use coderec_facts::Facts;
use coderec_semantic::FileId;
pub(crate) use coderec_source::pattern;
use coderec_source::prose::{code, count, some_of};
use coderec_source::{Commit, path, redact};
use coderec_syntax::{Kind, Node, Role};
use rustc_hash::FxHashMap;

use crate::code::Repo;
use crate::findings::copies::Copies;
use crate::findings::keys::Catalogs;
use coderec_facts::liveness::Liveness;
use coderec_facts::words::Words;

pub(crate) struct Context<'g> {
    facts: Facts<'g>,
    pub repo: Repo<'g>,
    pub words: Words,
    pub liveness: Liveness,
    pub catalogs: Catalogs,
    pub copies: Copies,
    pub documents: crate::check::Context<'g>,
    /// What the gates `refs`, `commands` and `routing` find, and nothing exempts.
    pub drift: Vec<crate::check::Problem>,
    /// By folder, its first licence file.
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
        let words = Words::of(&facts);
        let ((liveness, catalogs), copies) = rayon::join(
            || {
                rayon::join(
                    || Liveness::of(&facts, &words),
                    || Catalogs::of(&facts, &words),
                )
            },
            || Copies::of(&facts),
        );
        let documents = crate::check::Context::of(facts.graph, facts.log);
        let mut drift = Vec::new();
        for gate in crate::check::gates() {
            if ["refs", "commands", "routing"].contains(&gate.name) {
                drift.extend(crate::check::run(&documents, gate).findings);
            }
        }
        let files = facts.graph.project.listing().files().iter().rev();
        let licences = files
            .filter(|file| coderec_semantic::is_licence(file))
            .map(|it| (path::parent(it), it.as_str()))
            .collect();
        Self {
            facts,
            repo: Repo::of(facts),
            words,
            liveness,
            catalogs,
            copies,
            documents,
            drift,
            licences,
        }
    }

    /// The module of `file`, as a code span.
    pub(crate) fn module_of(&self, file: &str) -> String {
        code(
            self.modules
                .around(file)
                .map_or(".", |id| self.modules[id].path()),
        )
    }

    /// A sentence on when `file` last changed.
    pub(crate) fn last_change(&self, file: FileId) -> Option<String> {
        let last = self
            .log
            .of_file(self.path(file))
            .next()
            .filter(|it| !it.is_root)?;
        Some(format!(
            "{} last changed in {}.",
            code(self.path(file)),
            commit(last)
        ))
    }

    /// What a search for a name covers.
    pub fn searched(&self) -> String {
        format!(
            "the config, the scripts and {}",
            count(self.words.files, "source file")
        )
    }
}

/// Text of the repository as a code span.
pub(crate) fn shown(text: &str) -> String {
    code(redact::clean(text))
}

/// The first few of `items` as code spans.
pub(crate) fn listed<T: std::fmt::Display>(items: impl IntoIterator<Item = T>) -> String {
    some_of(items.into_iter().map(|it| shown(&it.to_string())), 4)
}

pub(crate) fn folder_of(file: &str) -> String {
    code(path::shown(path::parent(file)))
}

pub(crate) fn commit(commit: &Commit) -> String {
    format!(
        "commit {} of {}",
        code(commit.id.get(..8).unwrap_or_default()),
        commit.date
    )
}

/// The last name of what a call calls.
pub(crate) fn called(call: Node<'_>) -> Option<&str> {
    let callee = call
        .get(Role::Callee)
        .filter(|_| matches!(call.kind(), Kind::Call | Kind::New))?;
    match callee.kind() {
        Kind::Name | Kind::Key => Some(callee.identifier()),
        _ => callee.name(),
    }
}

/// The text of a string or a template, with `{}` for what is computed.
pub(crate) fn shape(node: Node) -> Option<String> {
    match node.kind() {
        Kind::Str | Kind::Text => node.string().map(String::from),
        Kind::Template => Some(
            node.children()
                .map(|it| shape(it).unwrap_or_else(|| "{}".to_owned()))
                .collect(),
        ),
        _ => None,
    }
}
