//! What the gates need from an analysis of the source.

use std::collections::BTreeMap;

use coderec_source::Redacted;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ContractKind {
    Export,
    Type,
}

#[derive(Clone, Debug)]
pub struct ModuleFacts {
    pub path: String,
    pub sources_hash: String,
    pub footprint_hash: String,
    /// The behaviour contracts that the module's card must have, each as its file and its text.
    pub behaviours: Vec<(String, String)>,
}

/// How far the analysis itself can be trusted.
#[derive(Clone, Debug, Default)]
pub struct Quality {
    /// How many imports of the repository's own files are unresolved, and how many there are in
    /// all.
    pub unresolved: (usize, usize),
    /// The same for those that go through an alias.
    pub unresolved_aliases: (usize, usize),
    /// How many lines of source were not parsed, and how many there are in all.
    pub unparsed_lines: (usize, usize),
    /// For each manifest or lock file that could not be read, a sentence that says why.
    pub unread_manifests: Vec<String>,
    /// What the re-check of the module boundaries found.
    pub boundary_notes: Vec<String>,
    /// Why the callers of the modules in scope may not all be known, unless that was waived.
    pub unsure_scope: Option<String>,
    /// Symbolic links that were to be followed, but leave the root.
    pub escaping_links: Vec<String>,
}

/// What the analysis leaves out.
#[derive(Clone, Debug, Default)]
pub struct Coverage {
    /// How many witnesses were compared with what was found.
    pub witnesses: usize,
    /// The sentences for each surface that is plainly missed.
    pub gaps: Vec<String>,
    /// The same for the gaps that are minor, or that the config accepts.
    pub notes: Vec<String>,
}

/// An analysis of the source as it is now: the run's own in `full`, a fresh one in `verify`.
pub trait Analysis: Sync {
    fn quality(&self) -> Quality;

    fn coverage(&self) -> Coverage;

    fn modules(&self) -> Vec<ModuleFacts>;

    /// The digest of each file that the analysis depends on, by its path.
    fn digests(&self) -> BTreeMap<String, String>;

    /// Whether the file `from` imports the file `to`.
    fn imports(&self, from: &str, to: &str) -> bool;

    /// The lines on which the file `user` calls or first names the export `name` of `file`.
    fn uses(&self, user: &str, file: &str, name: &str) -> Vec<u32>;

    /// Whether `file` has a contract under `name` with this hash.
    fn has_contract(&self, kind: ContractKind, file: &str, name: &str, hash: &str) -> bool;

    /// Whether `file` sets the CSS token `name` to `value`.
    fn has_token(&self, file: &str, name: &str, value: &str) -> bool;

    /// The access of each endpoint that has this name: `public`, `protected` or `unknown`.
    fn access_of(&self, endpoint: &str) -> &[&'static str];

    /// Whether the environment variable `name` is read or set anywhere.
    fn has_variable(&self, name: &str) -> bool;

    /// The versions at which `workspace` depends on `name`.
    fn versions(&self, workspace: &str, name: &str) -> Vec<&str>;

    /// The files of a CID as they would be written now, by their names, except those that people or
    /// the gates write.
    ///
    /// Returns `None` if another build wrote the CID, since its wording may differ.
    fn documents(&self) -> Option<&BTreeMap<String, Redacted>>;
}
