//! `state.json`: when and from which files a codemap was built, and what has changed since.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use super::store::Run;
use super::{Capabilities, Codemap, FileState};

pub(super) const BUILD_METHOD: &str = "coderec";

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Changes {
    /// Whether there was no earlier map to go on from.
    pub is_full_build: bool,
    /// Why the earlier map was not used, if there was one.
    pub rebuilt_because: Option<String>,
    pub added: Vec<String>,
    pub modified: Vec<String>,
    pub deleted: Vec<String>,
    /// Each as its old path and its new one.
    pub renamed: Vec<[String; 2]>,
    /// The files of the map that were written.
    pub written: Vec<&'static str>,
}

impl Changes {
    /// A new file with the contents of one that is gone counts as that one renamed.
    pub(super) fn between(
        old: &BTreeMap<String, FileState>,
        new: &BTreeMap<String, FileState>,
    ) -> Self {
        let mut gone_by_hash: BTreeMap<&str, VecDeque<&String>> = BTreeMap::new();
        for (path, state) in old {
            if !new.contains_key(path) {
                gone_by_hash
                    .entry(&state.content_hash)
                    .or_default()
                    .push_back(path);
            }
        }
        let mut changes = Self::default();
        for (path, state) in new {
            if let Some(old_state) = old.get(path) {
                if old_state.content_hash != state.content_hash {
                    changes.modified.push(path.clone());
                }
            } else if let Some(gone) = gone_by_hash.get_mut(state.content_hash.as_str())
                && let Some(old_path) = gone.pop_front()
            {
                changes.renamed.push([old_path.clone(), path.clone()]);
            } else {
                changes.added.push(path.clone());
            }
        }
        changes.deleted = gone_by_hash.into_values().flatten().cloned().collect();
        changes.deleted.sort();
        changes
    }
}

#[derive(Serialize, JsonSchema)]
struct BuildMetadata<'m> {
    files_processed: usize,
    /// How many were new or had changed, and how many were not.
    files_analyzed: usize,
    files_reused: usize,
    languages_detected: &'m BTreeSet<String>,
    build_method: &'m str,
    stages_run: &'m [&'m str],
}

/// `state.json`.
#[derive(Serialize, JsonSchema)]
pub struct State<'s> {
    cartographer_version: &'s str,
    created_at: &'s str,
    last_full_build_at: &'s str,
    last_full_build_commit: Option<&'s str>,
    last_refresh_at: &'s str,
    last_refresh_commit: Option<&'s str>,
    spec_config_hash: Option<&'s str>,
    build_metadata: BuildMetadata<'s>,
    capabilities: &'s Capabilities,
    per_file_state: &'s BTreeMap<String, FileState>,
}

impl<'s> State<'s> {
    /// `old` is the earlier `state.json`, or null.
    pub(super) fn new(map: &'s Codemap, run: &'s Run, changes: &Changes, old: &'s Value) -> Self {
        let files = map.files.len();
        let (files_analyzed, last_full_build_at, last_full_build_commit) = if changes.is_full_build
        {
            (files, run.now, run.commit)
        } else {
            (
                changes.added.len() + changes.modified.len(),
                old["last_full_build_at"].as_str().unwrap_or(run.now),
                old["last_full_build_commit"].as_str(),
            )
        };
        Self {
            cartographer_version: concat!("coderec ", env!("CARGO_PKG_VERSION")),
            created_at: old["created_at"].as_str().unwrap_or(run.now),
            last_full_build_at,
            last_full_build_commit,
            last_refresh_at: run.now,
            last_refresh_commit: run.commit,
            spec_config_hash: run.spec_config_hash.as_deref(),
            build_metadata: BuildMetadata {
                files_processed: files,
                files_analyzed,
                files_reused: files - files_analyzed,
                languages_detected: &map.structure.languages_detected,
                build_method: BUILD_METHOD,
                stages_run: map.stages,
            },
            capabilities: &map.capabilities,
            per_file_state: &map.files,
        }
    }

    /// Whether `old` was written by the same version with the same settings.
    pub(super) fn has_settings_of(&self, old: &Value) -> bool {
        old["cartographer_version"] == self.cartographer_version
            && old["spec_config_hash"] == json!(self.spec_config_hash)
            && old["capabilities"] == json!(self.capabilities)
    }
}
