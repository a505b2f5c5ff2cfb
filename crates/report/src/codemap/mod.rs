//! The five files of a codemap, without what only an earlier map and a clock can give.

mod dependencies;
mod functions;
mod state;
pub mod store;
mod structure;

use std::collections::{BTreeMap, BTreeSet};

use coderec_facts::Facts;
use coderec_facts::snapshot::Snapshot;
use coderec_rules::warnings::{DETECTORS, Level, Warnings};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::dependencies::Dependencies;
pub use self::functions::Functions;
pub use self::structure::Structure;

const STAGES: [&str; 4] = ["1_tags", "2_spec_refs", "3_qualified_names", "4_call_graph"];

pub fn stages(with_calls: bool) -> &'static [&'static str] {
    let [without_calls @ .., _] = &STAGES;
    if with_calls { &STAGES } else { without_calls }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Counts {
    pub high: usize,
    pub medium: usize,
    pub low: usize,
    pub total: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct WarningsFile {
    pub summary: Counts,
    detectors_run: [&'static str; 7],
    #[serde(flatten)]
    pub warnings: Warnings,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FileState {
    /// Of its bytes or, if it holds a secret, of its redacted text.
    pub content_hash: String,
    pub last_commit: Option<String>,
    /// In seconds since 1970.
    pub last_commit_ts: Option<i64>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Capabilities {
    incremental_refresh: bool,
    respects_gitignore: bool,
    function_extraction_languages: BTreeSet<String>,
    import_extraction_languages: BTreeSet<String>,
    import_resolution: &'static str,
    detectors_run: [&'static str; 7],
    /// How calls are found. It is null if they were left out.
    call_graph: Option<&'static str>,
    last_modified_commit: &'static str,
}

pub struct Codemap {
    pub structure: Structure,
    pub dependencies: Dependencies,
    pub functions: Functions,
    pub warnings: WarningsFile,
    pub capabilities: Capabilities,
    pub stages: &'static [&'static str],
    pub files: BTreeMap<String, FileState>,
}

impl Codemap {
    pub fn of(snapshot: &Snapshot, warnings: &Warnings, facts: &Facts, with_calls: bool) -> Self {
        let files: BTreeMap<String, FileState> = snapshot
            .files
            .par_iter()
            .filter_map(|file| Some((file.path.clone(), FileState::of(&file.path, facts)?)))
            .collect();
        let ((structure, dependencies), functions) = rayon::join(
            || (Structure::of(snapshot), Dependencies::of(snapshot, facts)),
            || Functions::of(snapshot, &files, with_calls),
        );
        Self {
            structure,
            dependencies,
            functions,
            warnings: WarningsFile {
                summary: Counts::of(warnings),
                detectors_run: DETECTORS,
                warnings: warnings.clone(),
            },
            capabilities: Capabilities::of(snapshot, with_calls),
            stages: stages(with_calls),
            files,
        }
    }
}

impl FileState {
    fn of(path: &str, facts: &Facts) -> Option<Self> {
        let project = &facts.graph.project;
        let digest = project.public_digest(project.id(path)?);
        let last_commit = facts.log.of_file(path).next();
        Some(Self {
            content_hash: format!("sha256:{digest}"),
            last_commit: last_commit.map(|commit| commit.id.clone()),
            last_commit_ts: last_commit.map(|commit| commit.time),
        })
    }
}

impl Counts {
    fn of(warnings: &Warnings) -> Self {
        let all = warnings.all();
        let total = |wanted| all.iter().filter(|(level, ..)| *level == wanted).count();
        Self {
            high: total(Level::High),
            medium: total(Level::Medium),
            low: total(Level::Low),
            total: all.len(),
        }
    }
}

impl Capabilities {
    fn of(snapshot: &Snapshot, with_calls: bool) -> Self {
        let parsed: BTreeSet<String> = snapshot
            .files
            .iter()
            .filter(|file| file.is_parsed)
            .filter_map(|file| file.language.clone())
            .collect();
        // Markup has imports, and no functions.
        let mut with_functions = parsed.clone();
        with_functions.remove("html");
        with_functions.remove("templates");
        Self {
            incremental_refresh: true,
            respects_gitignore: true,
            function_extraction_languages: with_functions,
            import_extraction_languages: parsed,
            import_resolution: "static: as each language resolves them, with the edges that \
                frameworks make by convention",
            detectors_run: DETECTORS,
            call_graph: with_calls.then_some(
                "static, by scope and type; a lower bound, since reflection, injection and events \
                 are not followed",
            ),
            last_modified_commit: "the last commit of the function's file",
        }
    }
}
