//! The seven detectors of code that is not the code that runs.

mod copies;
mod names;
mod output;

use coderec_facts::{Facts, Reach};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::output::{built_files, output_folders, stale_output};
use coderec_facts::snapshot::{FileKind, Node, Snapshot};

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

impl Warnings {
    /// Each as its severity, its concern and its suggested action, the gravest first.
    pub fn all(&self) -> Vec<(Level, &str, &str)> {
        macro_rules! each {
            ($($list:ident),*) => { [$(self.$list.iter().map(|it| (it.severity, it.concern.as_str(), it.suggested_action.as_str())).collect::<Vec<_>>()),*].concat() };
        }
        let mut all = each!(
            backup_directories,
            canonical_designations,
            near_duplicates,
            duplicate_basenames,
            stale_build_output,
            suspicious_names,
            orphan_files
        );
        all.sort_by_key(|it| it.0);
        all
    }
}

/// The other files that import or use `file`, tests aside.
fn users(snapshot: &Snapshot, file: u32) -> Vec<u32> {
    // The codemap is made without the uses of fields, and its warnings must be those that a query
    // gives.
    let symbols = snapshot
        .symbols_in(file)
        .filter(|(_, symbol)| !symbol.kind.is_member());
    let nodes = [Node { file, symbol: None }]
        .into_iter()
        .chain(symbols.map(|(at, _)| snapshot.node(at)));
    let edges = nodes.flat_map(|it| snapshot.edges_to(it)).filter(|it| {
        it.via < coderec_facts::snapshot::Via::Dispatch
            && it.from.file != file
            && !snapshot.is_test(it.from)
    });
    let mut all: Vec<u32> = edges.map(|it| it.from.file).collect();
    all.sort_unstable();
    all.dedup();
    all
}

/// All warnings but those of [`stale_output`].
pub fn detect(snapshot: &Snapshot, facts: &Facts) -> Warnings {
    let backup_directories = names::backups(snapshot);
    let is_orphan = |(at, it): &(u32, &coderec_facts::snapshot::FileEntry)| {
        it.kind == FileKind::Source
            && it.reach == Reach::Nothing
            && it.lines > 0
            && !it.path.ends_with("__init__.py")
            && users(snapshot, *at).is_empty()
    };
    let orphan = |(_, it): (u32, &coderec_facts::snapshot::FileEntry)| Orphan {
        path: it.path.clone(),
        is_entry_point: false,
        severity: Level::Medium,
        concern: format!("Nothing imports {}, and it is no entry point.", it.path),
        suggested_action: "Delete it, or add it to entry_points in coderec.toml.".to_owned(),
    };
    let mut all = Warnings {
        suspicious_names: names::suspicious(snapshot),
        orphan_files: (0..)
            .zip(&snapshot.files)
            .filter(is_orphan)
            .map(orphan)
            .collect(),
        backup_directories,
        ..Warnings::default()
    };
    copies::add(snapshot, facts, &mut all);
    all
}
