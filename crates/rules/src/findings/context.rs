//! What every rule is given, and the questions that many of them ask.

use coderec_graph::{
    Calls, Edge, File, FileId, Graph, Modules, Project, Symbol, is_sample_or_script,
};
use coderec_source::history::Log;
pub(crate) use coderec_source::pattern;
use coderec_source::prose::{code, count, some_of};
use coderec_source::{Anchor, Commit, path, redact};
use coderec_syntax::{Kind, Node, Role};
use coderec_wiring::{Unit, Units, Wiring};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::findings::copies::Copies;
use crate::findings::keys::Catalogs;
use crate::findings::liveness::Liveness;
use crate::findings::words::Words;

/// The layers that findings rest on.
#[derive(Clone, Copy)]
pub struct Inputs<'g> {
    pub graph: &'g Graph,
    pub modules: &'g Modules,
    pub calls: &'g Calls,
    pub wiring: &'g Wiring,
    pub units: &'g Units,
    pub log: &'g Log,
}

impl<'g> Inputs<'g> {
    pub(crate) fn project(&self) -> &'g Project {
        &self.graph.project
    }

    pub(crate) fn path(&self, file: FileId) -> &'g str {
        &self.project()[file].path
    }

    pub(crate) fn unit(&self, file: FileId) -> Option<&'g Unit> {
        self.units.get(self.project(), file)
    }

    pub(crate) fn at(&self, file: FileId, line: u32) -> Anchor {
        Anchor::line(self.path(file), line)
    }

    pub(crate) fn anchor(&self, edge: &Edge) -> Anchor {
        self.at(edge.from, edge.line)
    }

    pub(crate) fn declared_at(&self, symbol: Symbol) -> Anchor {
        self.at(symbol.file, symbol.get(self.project()).line)
    }

    /// The text of any file, with its secrets.
    pub(crate) fn read(&self, file: FileId) -> Option<String> {
        self.project().read_text(file)
    }

    /// Whether `form` is found within two lines of `line`.
    pub(crate) fn is_near(&self, file: FileId, line: u32, form: &regex::Regex) -> bool {
        let Some(unit) = self.unit(file) else {
            return false;
        };
        let starts = (line.saturating_sub(2)..=line + 2).filter_map(|it| unit.span_of(it));
        starts
            .filter_map(|it| unit.body.text()[it.start as usize..].lines().next())
            .any(|it| form.is_match(it))
    }

    /// What `find` gives for each parsed file of the product proper, in the order of files.
    pub(crate) fn in_units<T: Send>(
        &self,
        find: impl Fn(&'g Unit) -> Vec<T> + Sync + Send,
    ) -> Vec<T> {
        let files = self.project().par_files().filter(|(_, file)| is_core(file));
        files
            .filter_map(|(id, _)| self.unit(id))
            .flat_map_iter(find)
            .collect()
    }

    /// The name of the declaration around `node`, or nothing at the top level.
    pub(crate) fn around(&self, unit: &Unit, node: Node) -> &'g str {
        let summary = self.project()[unit.id].summary();
        summary
            .and_then(|it| Some(it.decl(it.around(node.span())?).name.as_str()))
            .unwrap_or_default()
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

    /// The declaration's decorators that may hand it to a framework, by their last names.
    pub(crate) fn decorators(&self, symbol: Symbol) -> Vec<&'g str> {
        const INERT: [&str; 16] = [
            "property",
            "staticmethod",
            "classmethod",
            "cached_property",
            "dataclass",
            "lru_cache",
            "cache",
            "contextmanager",
            "derive",
            "inline",
            "must_use",
            "doc",
            "final",
            "SuppressWarnings",
            "Serializable",
            "FunctionalInterface",
        ];
        let Some(unit) = self.unit(symbol.file) else {
            return Vec::new();
        };
        let name = |decorator: Node<'g>| {
            let value = decorator.get(Role::Value)?;
            value.get(Role::Callee).unwrap_or(value).path()?.pop()
        };
        let decorators = unit
            .body
            .node(symbol.get(self.project()).node)
            .all(Role::Decorator);
        decorators
            .map(|it| name(it).unwrap_or_default())
            .filter(|it| !INERT.contains(it))
            .collect()
    }
}

pub(crate) struct Context<'g> {
    inputs: Inputs<'g>,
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
    type Target = Inputs<'g>;

    fn deref(&self) -> &Inputs<'g> {
        &self.inputs
    }
}

impl<'g> Context<'g> {
    pub fn of(inputs: Inputs<'g>) -> Self {
        let words = Words::of(&inputs);
        let ((liveness, catalogs), copies) = rayon::join(
            || {
                rayon::join(
                    || Liveness::of(&inputs, &words),
                    || Catalogs::of(&inputs, &words),
                )
            },
            || Copies::of(&inputs),
        );
        let documents = crate::check::Context::of(inputs.graph, inputs.log);
        let gates = crate::check::GATES
            .iter()
            .filter(|it| ["refs", "commands", "routing"].contains(&it.name));
        let drift = gates.flat_map(|it| it.run(&documents).findings).collect();
        let files = inputs.graph.project.listing().files().iter().rev();
        let licences = files
            .filter(|file| coderec_graph::is_licence(file))
            .map(|it| (path::parent(it), it.as_str()))
            .collect();
        Self {
            inputs,
            words,
            liveness,
            catalogs,
            copies,
            documents,
            drift,
            licences,
        }
    }

    /// What a search for a name covers.
    pub fn searched(&self) -> String {
        format!(
            "the config, the scripts and {}",
            count(self.words.files, "source file")
        )
    }
}

/// Whether a file is the product's source, and no example or script.
pub(crate) fn is_core(file: &File) -> bool {
    file.is_product() && !is_sample_or_script(&file.path)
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
