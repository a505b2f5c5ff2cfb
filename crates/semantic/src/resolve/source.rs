//! Where an import leads, or why it leads nowhere.

use coderec_source::{IgnoreRules, path};
use coderec_syntax::Name;
use schemars::JsonSchema;
use serde::Serialize;

use super::Target;
use crate::Project;

/// Why an import leads to no file, though it does not name an outside package.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum UnresolvedKind {
    /// It names a path or a module of this repository that is not there.
    Missing,
    /// It has the form of an alias, and no config makes it a file.
    Alias,
    /// It names a file that git ignores, which a build would write.
    Generated,
    /// It names a file that exists but is left out of the source.
    Excluded,
    /// It is missing, and the code expects that it may be.
    Optional,
}

impl UnresolvedKind {
    /// Whether the failure may hide a real edge between two files of the source.
    pub fn is_fault(self) -> bool {
        matches!(self, Self::Missing | Self::Alias)
    }
}

/// What the specifier of an import, such as `"./util"` or `os.path`, resolves to.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum ImportSource {
    Found {
        target: Target,
        by_alias: bool,
    },
    /// An external package. The name is empty for the language's standard library.
    External(Name),
    Unresolved(UnresolvedKind),
}

impl ImportSource {
    pub fn found(target: Target) -> Self {
        Self::Found {
            target,
            by_alias: false,
        }
    }

    pub fn target(&self) -> Option<Target> {
        match self {
            Self::Found { target, .. } => Some(*target),
            Self::External(_) => Some(Target::External),
            Self::Unresolved(_) => None,
        }
    }
}

/// Explains why a path that an import names is not among the listed files.
pub(super) struct Absences<'p> {
    project: &'p Project,
    ignored: IgnoreRules,
}

impl<'p> Absences<'p> {
    pub fn new(project: &'p Project) -> Self {
        Self {
            project,
            ignored: project.ignore_rules(),
        }
    }

    /// Says why there is no file at `stem` followed by any of `suffixes`.
    pub fn explain(&self, stem: &str, suffixes: &[&str]) -> UnresolvedKind {
        let listing = self.project.listing();
        let candidates: Vec<String> = suffixes
            .iter()
            .map(|suffix| format!("{stem}{suffix}"))
            .collect();
        let is_left_out = |file: &String| {
            listing
                .left_out()
                .iter()
                .any(|left| path::is_within(file, &left.path))
        };
        if candidates
            .iter()
            .any(|file| self.ignored.is_ignored(file, false))
        {
            UnresolvedKind::Generated
        } else if candidates
            .iter()
            .any(|file| listing.hidden().binary_search(file).is_ok() || is_left_out(file))
        {
            UnresolvedKind::Excluded
        } else {
            UnresolvedKind::Missing
        }
    }
}
