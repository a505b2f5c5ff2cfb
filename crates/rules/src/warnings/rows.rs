//! The warnings as `warnings.json` has them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::diagnostic::{Detail, Diagnostic, Severity};

pub const DETECTORS: [&str; 7] = [
    "duplicate_basenames",
    "suspicious_names",
    "backup_directories",
    "orphan_files",
    "near_duplicates",
    "stale_build_output",
    "canonical_designations",
];

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    High,
    Medium,
    Low,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    ImportGraphReachability,
    MostRecentCommit,
    LocAndNaming,
    AlphabeticalTiebreak,
    Ambiguous,
}

/// Declares a warning with the fields that all have after its own.
macro_rules! warning {
    ($name:ident { $($field:ident: $type:ty),* }) => {
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
        pub struct $name {
            $(pub $field: $type,)*
            pub severity: Level,
            pub concern: String,
            pub suggested_action: String,
        }
    };
}

warning!(DuplicateBasename { basename: String, locations: Vec<String> });
warning!(SuspiciousName {
    path: String,
    pattern: String,
    imported_by_count: usize
});
warning!(BackupDirectory { path: String });
warning!(Orphan {
    path: String,
    is_entry_point: bool
});
warning!(NearDuplicate { files: Vec<String>, similarity: f64 });
warning!(StaleOutput {
    compiled_path: String,
    source_path: String,
    compiled_mtime: u64,
    source_mtime: u64
});
warning!(Designation { cluster: Vec<String>, canonical: String, stale_candidates: Vec<String>, designation_reason: Reason });

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Warnings {
    pub duplicate_basenames: Vec<DuplicateBasename>,
    pub suspicious_names: Vec<SuspiciousName>,
    pub backup_directories: Vec<BackupDirectory>,
    pub orphan_files: Vec<Orphan>,
    pub near_duplicates: Vec<NearDuplicate>,
    /// It rests on the times of files that git ignores, so a snapshot has none: see [`stale_output`].
    pub stale_build_output: Vec<StaleOutput>,
    pub canonical_designations: Vec<Designation>,
}

/// Which list a diagnostic goes in, with the fields that only that list has. Its files are its
/// anchors.
#[derive(Clone, Debug)]
pub(crate) enum Fields {
    DuplicateBasename,
    SuspiciousName {
        pattern: &'static str,
        users: usize,
    },
    BackupDirectory,
    Orphan,
    NearDuplicate {
        similarity: f64,
    },
    /// Its subject is the canonical file.
    Designation(Reason),
}

impl Warnings {
    pub(super) fn add(&mut self, diagnostic: Diagnostic) {
        let Detail::Warning(fields) = diagnostic.detail else {
            return;
        };
        let severity = match diagnostic.judgement.severity {
            Some(Severity::Critical | Severity::High) => Level::High,
            Some(Severity::Medium) | None => Level::Medium,
            Some(Severity::Low) => Level::Low,
        };
        let subject = diagnostic.subject;
        let concern = diagnostic.title;
        let suggested_action = diagnostic.fix;
        let files: Vec<String> = diagnostic
            .anchors
            .into_iter()
            .map(|anchor| anchor.file)
            .collect();
        match fields {
            Fields::DuplicateBasename => self.duplicate_basenames.push(DuplicateBasename {
                basename: subject,
                locations: files,
                severity,
                concern,
                suggested_action,
            }),
            Fields::SuspiciousName { pattern, users } => {
                self.suspicious_names.push(SuspiciousName {
                    path: subject,
                    pattern: pattern.to_owned(),
                    imported_by_count: users,
                    severity,
                    concern,
                    suggested_action,
                })
            }
            Fields::BackupDirectory => self.backup_directories.push(BackupDirectory {
                path: subject,
                severity,
                concern,
                suggested_action,
            }),
            Fields::Orphan => self.orphan_files.push(Orphan {
                path: subject,
                is_entry_point: false,
                severity,
                concern,
                suggested_action,
            }),
            Fields::NearDuplicate { similarity } => self.near_duplicates.push(NearDuplicate {
                files,
                similarity,
                severity,
                concern,
                suggested_action,
            }),
            Fields::Designation(reason) => self.canonical_designations.push(Designation {
                stale_candidates: files
                    .iter()
                    .filter(|file| **file != subject)
                    .cloned()
                    .collect(),
                cluster: files,
                canonical: subject,
                designation_reason: reason,
                severity,
                concern,
                suggested_action,
            }),
        }
    }

    /// Each warning as its severity, its concern and its suggested action, the gravest first.
    pub fn all(&self) -> Vec<(Level, &str, &str)> {
        let mut all = Vec::new();
        macro_rules! add {
            ($($list:ident),*) => {
                $(for warning in &self.$list {
                    all.push((warning.severity, warning.concern.as_str(), warning.suggested_action.as_str()));
                })*
            };
        }
        add!(
            backup_directories,
            canonical_designations,
            near_duplicates,
            duplicate_basenames,
            stale_build_output,
            suspicious_names,
            orphan_files
        );
        all.sort_by_key(|(severity, ..)| *severity);
        all
    }
}
