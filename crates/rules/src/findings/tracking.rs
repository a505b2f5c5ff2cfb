//! Finds the finding that a decision, an answer or an earlier run was about.
//!
//! An id alone is not enough. It changes when a namesake appears, and an unused `validate` in
//! another file has the same id as the one that was accepted. So a reference also has the file, and
//! a digest of the code.

use std::collections::HashMap;

use coderec_semantic::{FileId, Project};
use coderec_source::hash::Digest;
use coderec_source::path;
use coderec_syntax::Span;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How many lines, from that of the finding, go into its digest. One line is often the same in two
/// namesakes, and many would change with every edit nearby.
const DIGEST_LINES: u32 = 8;

/// Stands in a digest before the hash of the closure that the finding is in.
const CLOSURE_MARK: char = '.';

/// What a finding is known by, beside its id and its file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Tracking {
    /// The other ids under which a decision on it may have been recorded.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
    /// The paths that its file has had, the latest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub former_files: Vec<String>,
    /// Of its rule, its subject and its first lines. It is empty if another finding has the same.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub digest: String,
    /// Whether its subject belongs to the whole project, as a variable does, so that it can have no
    /// namesake.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_project_wide: bool,
}

impl Tracking {
    /// The digest of a finding at `line` of `file`. `subject` names its rule and what it is about.
    pub fn digest(project: &Project, file: FileId, line: u32, subject: &[&str]) -> String {
        let Some(text) = project.text(file) else {
            return String::new();
        };
        let lines = text
            .raw()
            .split_inclusive('\n')
            .map(|line| line.len() as u32);
        let start: u32 = lines.clone().take(line.saturating_sub(1) as usize).sum();
        let end: u32 = lines.take((line + DIGEST_LINES - 1) as usize).sum();
        let code: String = text
            .excerpt(Span::new(start, end))
            .split_whitespace()
            .collect();
        Digest::of(format!("{}\n{code}", subject.join("\n"))).short()
    }

    /// Records the closure that the finding is in. An id has only the names of the functions around
    /// it, so equal lines in the handlers of two routes would otherwise be one finding.
    pub fn set_closure(&mut self, label: &str) {
        self.digest = format!("{}{CLOSURE_MARK}{}", self.digest, Digest::of(label).short());
    }

    /// Clears each digest that several findings share, since it cannot tell them apart.
    pub fn clear_shared_digests<'t>(all: impl Iterator<Item = &'t mut Self>) {
        let mut by_digest: HashMap<String, Vec<&mut Self>> = HashMap::new();
        for tracking in all {
            by_digest
                .entry(tracking.digest.clone())
                .or_default()
                .push(tracking);
        }
        for sharing in by_digest.into_values().filter(|same| same.len() > 1) {
            for tracking in sharing {
                tracking.digest.clear();
            }
        }
    }
}

/// A finding as it was when something was recorded about it. What was not recorded is empty.
#[derive(Clone, Copy, Debug)]
pub struct Reference<'r> {
    pub id: &'r str,
    pub file: &'r str,
    pub digest: &'r str,
}

/// A finding that decisions can refer to.
pub trait Tracked {
    /// The id that decisions go by.
    fn stable_id(&self) -> &str;
    fn file(&self) -> &str;
    fn tracking(&self) -> &Tracking;

    /// Whether it also involves `file`, as a finding on two copies involves both.
    fn involves(&self, _file: &str) -> bool {
        false
    }

    /// Its id, and the others that it has had.
    fn ids(&self) -> Vec<&str> {
        self.tracking()
            .aliases
            .iter()
            .map(String::as_str)
            .chain([self.stable_id()])
            .collect()
    }

    fn reference(&self) -> Reference<'_> {
        Reference {
            id: self.stable_id(),
            file: self.file(),
            digest: &self.tracking().digest,
        }
    }
}

/// An id as coderec writes it, from one in any letter case.
pub fn normal_id(id: &str) -> String {
    match id.trim().split_once('-') {
        Some((prefix, hash)) => format!("{}-{}", prefix.to_uppercase(), hash.to_lowercase()),
        None => id.trim().to_owned(),
    }
}

/// Whether two paths differ in their extension alone.
fn is_converted(old: &str, new: &str) -> bool {
    (path::parent(old), path::stem(old)) == (path::parent(new), path::stem(new))
}

/// Whether `finding` is in the closure that `reference` was in, as far as that was recorded.
fn is_in_closure(finding: &impl Tracked, reference: Reference) -> bool {
    match (
        reference.digest.split_once(CLOSURE_MARK),
        finding.tracking().digest.split_once(CLOSURE_MARK),
    ) {
        (Some((_, then)), Some((_, now))) => then == now,
        _ => true,
    }
}

/// Says whether the source has a file.
pub type Exists<'e> = &'e (dyn Fn(&str) -> bool + Sync);

/// The present findings, indexed by all that an earlier reference may call them.
pub struct Tracker<'f, T> {
    by_id: HashMap<&'f str, Vec<&'f T>>,
    by_digest: HashMap<&'f str, &'f T>,
    exists: Exists<'f>,
}

impl<'f, T: Tracked> Tracker<'f, T> {
    pub fn new(findings: &'f [T], exists: Exists<'f>) -> Self {
        let mut tracker = Self {
            by_id: HashMap::new(),
            by_digest: HashMap::new(),
            exists,
        };
        for finding in findings {
            for id in finding.ids() {
                tracker.by_id.entry(id).or_default().push(finding);
            }
            let digest = &finding.tracking().digest;
            if !digest.is_empty() {
                tracker.by_digest.insert(digest, finding);
            }
        }
        tracker
    }

    /// Whether a present finding has `id` as its own.
    pub fn is_taken(&self, id: &str) -> bool {
        self.by_id
            .get(id)
            .is_some_and(|found| found.iter().any(|finding| finding.stable_id() == id))
    }

    /// The present finding that `reference` is about, if there is one.
    pub fn get(&self, reference: Reference) -> Option<&'f T> {
        let id = normal_id(reference.id);
        let candidates = self.by_id.get(id.as_str()).map_or(&[][..], Vec::as_slice);
        let first = |is_match: &dyn Fn(&T) -> bool| {
            candidates
                .iter()
                .copied()
                .find(|finding| is_in_closure(*finding, reference) && is_match(finding))
        };
        if reference.file.is_empty() {
            return first(&|finding| finding.stable_id() == id)
                .or_else(|| first(&|_| candidates.len() == 1));
        }
        let is_there = |finding: &T| finding.file() == reference.file;
        let was_there = |finding: &T| {
            finding
                .tracking()
                .former_files
                .iter()
                .any(|former| former == reference.file)
        };
        let same_code = self.by_digest.get(reference.digest).copied();
        same_code
            .filter(|finding| is_there(finding) || was_there(finding))
            .or_else(|| first(&|finding| is_there(finding) && finding.stable_id() == id))
            .or_else(|| first(&is_there))
            .or_else(|| first(&was_there))
            .or_else(|| {
                first(&|finding| finding.tracking().is_project_wide && finding.stable_id() == id)
            })
            .or_else(|| {
                first(&|finding| finding.involves(reference.file) && finding.stable_id() == id)
            })
            // Git sees no rename in a small file that is converted to another language.
            .or_else(|| {
                first(&|finding| {
                    is_converted(reference.file, finding.file()) && !(self.exists)(reference.file)
                })
            })
            // A shallow clone or a folder without git shows no rename, but the same code in place
            // of a file that is gone does.
            .or_else(|| same_code.filter(|_| !(self.exists)(reference.file)))
    }
}
